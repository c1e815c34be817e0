"""Each subject's mate scores and sorted non-mate scores, a few subjects at a time: what the paper's models read."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.scores import Scores
from recogstat.memo import once_each
from recogstat.parallel import in_threads
from recogstat.result import Result

SCORES_A_PIECE = 2**20
MOST_HELD = 40_000_000  # up to so many scores are sorted once and kept; more are sorted again for each use
SAMPLED_SUBJECTS = 2000
T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class ScoreSets(Result):
    """The paper's y and k for subjects with equally many probes, one subject a row. Failed probes are left out."""

    mates: Array
    non_mates: Array  # rising; a failed comparison is -inf


def can_be_held(scores: Scores) -> bool:
    return scores.size * len(scores.ranks.subject) <= MOST_HELD


def affordable_part(scores: Scores, seed: int = 0) -> Scores:
    """The scores themselves, or if they are too many to sort quickly, those of some random subjects."""
    check_complete(scores)
    return scores if can_be_held(scores) else scores.sample(SAMPLED_SUBJECTS, seed=seed)


def sorted_mates(scores: Scores) -> Array:
    """In the precision of the scores, so that comparing converts nothing."""
    check_complete(scores)
    mates = np.sort(scores.ranks.mate[~scores.ranks.failed])
    return mates.astype(scores.by_subject(slice(0)).dtype)


def over_score_sets(scores: Scores, work: Callable[[ScoreSets], T]) -> Iterator[T]:
    """The results of `work` on each piece, which together hold each subject once."""
    check_complete(scores)
    if can_be_held(scores):
        return in_threads(work, held_sets(scores))
    return in_threads(lambda probes: work(sets_of(scores, probes)), pieces(scores))


def check_complete(scores: Scores) -> None:
    if not scores.complete:
        raise InputError(f"{scores.place}: the paper's models need every score, not lists. Use the default method.")


@once_each
def held_sets(scores: Scores) -> tuple[ScoreSets, ...]:
    return tuple(in_threads(partial(sets_of, scores), pieces(scores)))


def pieces(scores: Scores) -> list[Array]:
    """Tables of row numbers, subjects × their probes."""
    mate = scores.who.mate
    probes = np.flatnonzero(mate >= 0)[~scores.ranks.failed]
    probes = probes[np.argsort(mate[probes], kind="stable")]
    _, first, counts = np.unique(mate[probes], return_index=True, return_counts=True)
    tables = []
    for count in np.unique(counts):
        table = probes[first[counts == count, None] + np.arange(count)]
        tables += np.array_split(table, min(math.ceil(table.size * scores.size / SCORES_A_PIECE), len(table)))
    return tables


def sets_of(scores: Scores, probes: Array) -> ScoreSets:
    subjects, each = probes.shape
    rows = probes.ravel()
    block = np.fmax(scores.by_subject(rows), -np.inf)  # a copy, in which NaN ranks last
    own = np.arange(len(rows)), scores.who.mate[rows]
    mates = block[own].reshape(subjects, each)
    block[own] = np.inf  # so that the mates sort to the end, and can be cut off
    block = block.reshape(subjects, -1)
    block.sort(axis=1)
    return ScoreSets(mates, block[:, :-each])
