"""Paired differences between systems, on the subjects that they share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from recogstat.estimate import ROUNDING, Array, Difference, holm, paired_difference
from recogstat.gallery.ranks import within_rank
from recogstat.gallery.scoring.samples import positions
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

RANKS = (1, 5, 10, 20)
MOST_SHARED = 10_000  # where galleries differ, the shared part is held in memory


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """One system's accuracy minus another's.

    Attributes
    ----------
    first, second
        The systems' names.
    size
        The size of the gallery in which they were compared.
    subjects
        How many subjects have probes in both.
    ranks
        The ranks at which they were compared.
    accuracy
        `first` minus `second` at each rank.
    disagreements
        At each rank, the subjects for whom the two differ.
    adjusted_p_value
        The p-value at the first rank, allowing for all the pairs that were compared along with this one.
    """

    first: str
    second: str
    size: int
    subjects: int
    ranks: list[int]
    accuracy: Difference
    disagreements: Array
    adjusted_p_value: float


def compare(first: Scores, second: Scores, ranks: Sequence[int] = RANKS, *, level: float = 0.95) -> Comparison | None:
    """Compare two systems subject by subject, in the part of the gallery that both hold.

    Parameters
    ----------
    first, second
        The systems' scores. Subjects are paired by id.
    ranks
        Those past the gallery's size or a candidate list's length are left out.
    level
        The intervals' confidence.

    Returns
    -------
    Comparison or None
        None if fewer than two subjects have probes in both, if only one system has ids, or if the galleries differ
        in size and cannot be cut down to the same subjects. A p-value is never below McNemar's exact one.

    Examples
    --------
    >>> right = Scores.from_matrix([[9, 1, 2], [3, 7, 3], [0, 4, 6]])
    >>> once_wrong = Scores.from_matrix([[9, 1, 2], [8, 7, 3], [0, 4, 6]])
    >>> compare(right, once_wrong).accuracy.estimate.value.round(2)
    array([0.33])
    """
    probed = shared_ids(first.who.subjects[first.who.probed], second.who.subjects[second.who.probed])
    if len(probed) < 2 or first.who.anonymous != second.who.anonymous:
        return None
    if first.complete and second.complete and not first.who.anonymous:
        first, second, probed = in_shared_gallery(first, second, probed)
    if first.size != second.size:
        return None
    kept = [rank for rank in ranks if rank < first.size and rank <= min(first.depth, second.depth)]
    first_parts, first_weights = accuracy_by_subject(first, probed, kept)
    second_parts, second_weights = accuracy_by_subject(second, probed, kept)
    # A subject with more probes in one system than in the other is no sign that the systems differ.
    level_of_both = (first_parts.sum(axis=1) + second_parts.sum(axis=1)) / 2
    contributions = first_parts - second_parts - np.outer(level_of_both, first_weights - second_weights)
    accuracy = paired_difference(contributions, (first_weights + second_weights) / 2, level)
    disagreements = np.count_nonzero(np.abs(contributions) > ROUNDING, axis=1)
    p_value = float(accuracy.p_value[0]) if kept else np.nan
    return Comparison(first.name, second.name, first.size, len(probed), kept, accuracy, disagreements, p_value)


def compare_all(systems: Iterable[Scores], ranks: Sequence[int] = RANKS, *, level: float = 0.95) -> list[Comparison]:
    """Compare each system with each later one, and adjust the p-values for the number of pairs by Holm's method.

    Parameters
    ----------
    systems
        The systems' scores.
    ranks, level
        As for `compare`.

    Returns
    -------
    list of Comparison
        Without the pairs that cannot be compared.

    Examples
    --------
    >>> systems = [Scores.from_matrix(np.eye(3), name=name) for name in "abc"]
    >>> [pair.first + pair.second for pair in compare_all(systems)]
    ['ab', 'ac', 'bc']
    """
    attempts = [compare(first, second, ranks, level=level) for first, second in combinations(systems, 2)]
    pairs = [pair for pair in attempts if pair is not None]
    adjusted = holm([pair.adjusted_p_value for pair in pairs])
    return [replace(pair, adjusted_p_value=float(p_value)) for pair, p_value in zip(pairs, adjusted)]


def shared_ids(one: Array, other: Array) -> Array:
    return one if np.array_equal(one, other) else np.intersect1d(one, other)


def in_shared_gallery(first: Scores, second: Scores, probed: Array) -> tuple[Scores, Scores, Array]:
    """Both systems cut down to the subjects that both enrol, and those of `probed` that remain."""
    shared = shared_ids(first.who.subjects, second.who.subjects)
    if first.size == second.size == len(shared):
        return first, second, probed
    enrolled = np.append(probed, np.setdiff1d(shared, probed))[:MOST_SHARED]
    probed = probed[:MOST_SHARED]

    def cut_down(scores: Scores) -> Scores:
        return scores.subset(positions(enrolled, scores.who.subjects), positions(probed, scores.who.subjects))

    return cut_down(first), cut_down(second), probed


def accuracy_by_subject(scores: Scores, subjects: Array, ranks: list[int]) -> tuple[Array, Array]:
    """Ranks × `subjects`: each one's part of the accuracy on their probes. Also each one's share of those probes."""
    owner = positions(scores.who.subjects, subjects)[scores.ranks.subject]
    included = owner >= 0
    parts = np.zeros((len(ranks), len(subjects)))
    for row, rank in enumerate(ranks):
        parts[row] = np.bincount(owner[included], within_rank(scores.ranks, rank)[included], len(subjects))
    probes = np.bincount(owner[included], minlength=len(subjects))
    return parts / probes.sum(), probes / probes.sum()
