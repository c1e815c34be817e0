"""The binomial models of Johnson, Sun and Bobick (2003), and the two earlier ones that they discuss.

Here `beaten` is the share of a subject's non-mate scores that a mate score is above: the paper's 1 - A, as its
Eq. 7 uses it. Subjects weigh the same, however many probes each has. A failed probe is a miss.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import bdtr

from recogstat.estimate import Array
from recogstat.gallery.scoring.scores import Scores
from recogstat.parallel import in_threads

FINEST = 2**16
T = TypeVar("T")
Part = tuple[Array, Array]  # values of `beaten`, and how much each weighs


@dataclass(frozen=True)
class Model:
    """A distribution of `beaten`. Its weights add up to the share of probes that did not fail."""

    beaten: Array
    weight: Array

    @property
    def floor(self) -> float:
        """What rank-1 levels off at: the share of pairs in which the mate beats every observed non-mate."""
        return float(self.weight[self.beaten == 1].sum())

    def accuracy(self, sizes: Array, rank: int = 1) -> Array:
        """Eq. 1 summed to `rank` and averaged, at each gallery size. At rank 1 that is the mean of beaten^(N-1)."""
        if rank == 1:
            return np.array([self.weight @ self.beaten ** (size - 1.0) for size in sizes])
        return np.array([self.weight @ bdtr(min(rank, size) - 1, int(size) - 1, 1 - self.beaten) for size in sizes])


def counting(scores: Scores) -> Model:
    """Eq. 7: every mate score is counted against every subject's own non-mate scores. A tie is not beaten."""
    mates = sorted_mates(scores)

    def tally(_: Array, rows: Array) -> Part:
        # Only a mate that is no higher than a subject's best non-mate needs looking up.
        contested = np.searchsorted(mates, rows[:, -1], side="right")
        beaten = np.concatenate([row.searchsorted(mates[:count]) for row, count in zip(rows, contested)])
        weight = np.bincount(beaten, minlength=rows.shape[1] + 1)
        weight[-1] = len(rows) * len(mates) - len(beaten)
        return np.arange(len(weight)) / rows.shape[1], weight

    return mixture(over_non_mate_sets(scores, tally), scores)


def interpolated(scores: Scores) -> Model:
    """Eq. 7 with straight lines between the sample points of each subject's distribution (the paper's 3.3)."""
    mates = sorted_mates(scores)

    def tally(_: Array, rows: Array) -> Part:
        contested = np.searchsorted(mates, rows[:, -1])
        beaten = np.concatenate(
            [*(interpolate(row, mates[:count]) for row, count in zip(rows, contested) if count), [1]]
        )
        return beaten, np.append(np.ones(len(beaten) - 1), len(rows) * len(mates) - contested.sum())

    return mixture(over_non_mate_sets(scores, tally), scores)


def interpolate(non_mates: Array, mates: Array) -> Array:
    """The sample distribution function, joined by straight lines: 0 under the lowest score, 1 from the highest."""
    last = np.flatnonzero(np.append(non_mates[1:] > non_mates[:-1], True) & np.isfinite(non_mates))
    floor = non_mates.searchsorted(-np.inf, "right") / len(non_mates)
    if not len(last):
        return np.full(len(mates), floor)
    return np.interp(mates, non_mates[last], (last + 1) / len(non_mates), left=floor)


def pooled(scores: Scores) -> Model:
    """One non-mate set for all subjects, as the paper describes the model of Phillips et al."""
    mates = sorted_mates(scores)
    return mixture([(share_under(scores, mates), np.ones(len(mates)))], scores)


def own_mates(scores: Scores) -> Model:
    """Eq. 3: each subject's mate scores are counted against that subject's non-mates only."""

    def tally(mates: Array, rows: Array) -> Part:
        beaten = np.concatenate([row.searchsorted(own) for row, own in zip(rows, mates)]) / rows.shape[1]
        return beaten, np.full(mates.size, 1 / mates.shape[1])

    return mixture(over_non_mate_sets(scores, tally), scores)


def non_match_only(scores: Scores, threshold: float | None = None) -> Model:
    """The chance that no non-mate reaches `threshold`, as the paper describes the models of Wayman and Daugman.

    The paper names no threshold. The default is the highest that accepts 95% of the mates.
    """
    if threshold is None:
        threshold = np.quantile(sorted_mates(scores), 0.05, method="lower")
    else:
        threshold = scores.sign * threshold
    return mixture([(share_under(scores, np.array([threshold])), np.ones(1))], scores)


def share_under(scores: Scores, levels: Array) -> Array:
    """The share of all non-mate scores that lie under each level."""

    def tally(_: Array, rows: Array) -> Array:
        return np.append(np.sort(rows, axis=None).searchsorted(levels), rows.size)

    counts = np.sum(list(over_non_mate_sets(scores, tally)), axis=0)
    return counts[:-1] / counts[-1]


def sorted_mates(scores: Scores) -> Array:
    """In the precision of the scores, so that comparing converts nothing."""
    mates = np.sort(scores.ranks.mate[~scores.ranks.failed])
    return mates.astype(scores.source.block(slice(0)).dtype)


def over_non_mate_sets(scores: Scores, work: Callable[[Array, Array], T]) -> Iterator[T]:
    """Call `work` on a few subjects at a time: a row of mate scores for each, and a sorted row of non-mate scores."""
    probes = np.flatnonzero(scores.who.mate >= 0)[~scores.ranks.failed]
    probes = probes[np.argsort(scores.who.mate[probes], kind="stable")]
    _, first, counts = np.unique(scores.who.mate[probes], return_index=True, return_counts=True)
    pieces = []
    for count in np.unique(counts):
        alike = probes[first[counts == count, None] + np.arange(count)]  # subjects × their probes
        pieces += np.array_split(alike, min(-(-alike.size * scores.size // 2**20), len(alike)))

    def visit(piece: Array) -> T:
        rows = piece.ravel()
        block, own = scores.by_subject(rows), (np.arange(len(rows)), scores.who.mate[rows])  # a copy, by its indexing
        mates, block[own] = block[own], np.inf
        block = block.reshape(len(piece), -1)
        block.sort(axis=1)
        if np.isnan(block[:, -1]).any():  # failed templates, which rank last
            block = np.sort(np.fmax(block, -np.inf), axis=1)
        return work(mates.reshape(piece.shape), block[:, : -piece.shape[1]])

    return in_threads(visit, pieces)


def mixture(parts: Iterable[Part], scores: Scores) -> Model:
    """Parts are merged as they come, so that memory does not grow with the number of pairs."""
    beaten, weight = np.zeros((2, 0))
    for more, more_weight in parts:
        beaten, weight = np.append(beaten, more[more_weight > 0]), np.append(weight, more_weight[more_weight > 0])
        if len(beaten) > FINEST:
            # Bins narrow towards 1, where the power is steep; each stands at the mean of what fell in it.
            bins = np.ceil(np.sqrt(np.sqrt(1 - beaten)) * FINEST).astype(np.intp)
            total, held = np.bincount(bins, beaten * weight), np.bincount(bins, weight).astype(float)
            beaten, weight = total[held > 0] / held[held > 0], held[held > 0]
    beaten, same = np.unique(beaten, return_inverse=True)
    return Model(beaten, np.bincount(same, weight) / weight.sum() * (1 - scores.ranks.failed.mean()))
