"""Paired differences between systems, on the subjects that they share."""

from collections.abc import Callable, Iterable, Sequence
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
    probed = probed_in_both(first, second)
    if probed is None:
        return None
    if first.complete and second.complete:
        first, second, probed = in_shared_gallery(first, second, probed)
    if first.size != second.size:
        return None
    kept = [rank for rank in ranks if rank < first.size and rank <= min(first.depth, second.depth)]
    at_ranks = np.array(kept, int)[:, None]
    contributions, weights = difference_by_subject(
        first, second, probed, lambda each: within_rank(each.ranks, at_ranks)
    )
    accuracy = paired_by_cluster(first, probed, contributions, weights, level)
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


def probed_in_both(first: Scores, second: Scores) -> Array | None:
    """The subjects by which two systems can be paired. None if under two, or if pairing them would be a guess."""
    if first.who.anonymous != second.who.anonymous or (first.who.anonymous and first.size != second.size):
        return None
    probed = shared_ids(first.who.subjects[first.who.probed], second.who.subjects[second.who.probed])
    return probed if len(probed) >= 2 else None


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


def difference_by_subject(
    first: Scores, second: Scores, subjects: Array, measure: Callable[[Scores], Array]
) -> tuple[Array, Array]:
    """Each subject's part of the difference in each mean, and its share of the probes, as `paired_difference` takes.

    `measure` gives a system's outcomes: a row for each mean, and a column for each mated probe.
    """
    first_parts, first_weights = mean_by_subject(first, subjects, measure(first))
    second_parts, second_weights = mean_by_subject(second, subjects, measure(second))
    # A subject with more probes in one system than in the other is no sign that the systems differ.
    mean_of_both = (first_parts.sum(axis=1) + second_parts.sum(axis=1)) / 2
    contributions = first_parts - second_parts - np.outer(mean_of_both, first_weights - second_weights)
    return contributions, (first_weights + second_weights) / 2


def paired_by_cluster(first: Scores, subjects: Array, contributions: Array, weights: Array, level: float) -> Difference:
    """The interval for what `difference_by_subject` gives. Places are first summed over each run of neighbours."""
    runs, run = np.unique(first.who.cluster_of(positions(subjects, first.who.subjects)), return_inverse=True)
    if 1 < len(runs) < len(subjects):
        contributions = np.reshape([np.bincount(run, row) for row in contributions], (-1, len(runs)))
        weights = np.bincount(run, weights)
    return paired_difference(contributions, weights, level)


def mean_by_subject(scores: Scores, subjects: Array, outcomes: Array) -> tuple[Array, Array]:
    owner = positions(scores.who.subjects, subjects)[scores.ranks.subject]
    included = owner >= 0
    parts = np.zeros((len(outcomes), len(subjects)))
    for part, row in zip(parts, outcomes):
        part += np.bincount(owner[included], row[included], len(subjects))
    probes = np.bincount(owner[included], minlength=len(subjects))
    return parts / probes.sum(), probes / probes.sum()
