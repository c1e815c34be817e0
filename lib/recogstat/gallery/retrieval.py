"""Ranks among images and mean average precision, as re-identification and place recognition report them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import digamma

from recogstat.estimate import Array, Difference, Estimate, clustered_variance, effective_trials, wilson
from recogstat.gallery.comparisons import difference_by_subject, paired_by_cluster, probed_in_both
from recogstat.gallery.ranks import degrees_of_freedom, mean_chance
from recogstat.gallery.scoring.mate_ranks import MateRanks, mate_ranks
from recogstat.gallery.scoring.scores import Scores
from recogstat.memo import once_each
from recogstat.result import Result

DEEPEST_RANK = 100
DEFINITION = (
    "A probe's average precision (AP) is the mean of the precision at the rank of each of its mates, with no "
    "interpolation. The figure by trapezoids averages the precision just before and at each mate, as some "
    "re-identification code does, and is never higher."
)


@dataclass(frozen=True, eq=False, repr=False)
class Retrieval(Result):
    """Every template is ranked by itself. Intervals are for new subjects of the same kind.

    Attributes
    ----------
    cmc
        The share of mated probes with a mate among the first templates, for ranks 1 to 100; `.value[0]` is rank 1.
    mean_average_precision, trapezoid_mean_average_precision
        The mean over the mated probes, by the two definitions that `definition` words.
    templates
        How many templates are ranked.
    mates_each
        The mean number of mates of a mated probe.
    average_precision, subject
        Each mated probe's average precision, and its subject's id.
    """

    cmc: Estimate
    mean_average_precision: Estimate
    trapezoid_mean_average_precision: Estimate
    templates: int
    mates_each: float
    average_precision: Array = field(repr=False)
    subject: Array = field(repr=False)
    definition: str = field(default=DEFINITION, repr=False)


@dataclass(frozen=True, repr=False)
class RetrievalComparison(Result):
    """The system `first` minus `second`, on the probes of the `subjects` that both have. `cmc` is at `ranks`."""

    first: str
    second: str
    subjects: int
    ranks: list[int]
    cmc: Difference
    mean_average_precision: Difference


def retrieval(scores: Scores, *, level: float = 0.95) -> Retrieval:
    """Rank the templates, not the subjects, and measure how early each probe's mates come.

    Skipped pairs take no rank. Ties count as broken at random, by the exact mean over their orders.
    A mate with no score is never found.

    Parameters
    ----------
    scores
        Scores of every pair; candidate lists do not say how many mates a probe has.
    level
        The intervals' confidence.

    Returns
    -------
    Retrieval

    Examples
    --------
    The first probe's mates come first and third, and the second probe's second:

    >>> scores = Scores.from_matrix([[0.9, 0.5, 0.7], [0.8, 0.1, 0.6]], ["ann", "bob"], ["ann", "ann", "bob"])
    >>> retrieval(scores).average_precision.round(3)
    array([0.833, 0.5  ])
    """
    ranks, mates = scores.ranks, _mate_ranks(scores)
    templates = len(scores.who.owner)
    within = np.array(list(_found_within(mates, min(templates, DEEPEST_RANK))))
    at_each_mate, just_before = _precisions(mates)
    means = np.array([at_each_mate, (at_each_mate + just_before) / 2])
    value = means.mean(axis=1)
    trials = effective_trials(value, clustered_variance(means, ranks.cluster), ranks.clusters)
    plain, trapezoid = wilson(value, trials, level, degrees_of_freedom(ranks))
    return Retrieval(
        cmc=mean_chance(within, ranks, level),
        mean_average_precision=plain,
        trapezoid_mean_average_precision=trapezoid,
        templates=templates,
        mates_each=float(mates.mates_each.mean()),
        average_precision=at_each_mate,
        subject=scores.who.subjects[ranks.subject],
    )


def compare_retrieval(
    first: Scores, second: Scores, ranks: Sequence[int] = (1, 5, 10, 20), *, level: float = 0.95
) -> RetrievalComparison | None:
    """Paired differences in the ranks among templates and in mean average precision.

    Parameters
    ----------
    first, second
        Two systems' scores on one gallery. Their probes are paired by subject id.
    ranks
        The ranks to compare, of which those short of the gallery's size are kept.
    level
        The intervals' confidence.

    Returns
    -------
    RetrievalComparison or None
        None if the galleries differ, or if fewer than two subjects have probes in both.

    Examples
    --------
    >>> ids = ["ann", "bob"], ["ann", "ann", "bob"]
    >>> better = Scores.from_matrix([[0.9, 0.8, 0.7], [0.2, 0.1, 0.6]], *ids)
    >>> worse = Scores.from_matrix([[0.9, 0.5, 0.7], [0.8, 0.1, 0.6]], *ids)
    >>> print(f"{compare_retrieval(better, worse).mean_average_precision.estimate.value:.3f}")
    0.333
    """
    shared = probed_in_both(first, second)
    same_gallery = np.array_equal(np.sort(first.who.templates_each), np.sort(second.who.templates_each))
    if shared is None or not (first.complete and second.complete and same_gallery):
        return None
    kept = sorted(rank for rank in ranks if rank < len(first.who.owner))

    def outcomes(scores: Scores) -> Array:
        mates = _mate_ranks(scores)
        within = enumerate(_found_within(mates, max(kept, default=0)), 1)
        average_precision, _ = _precisions(mates)
        return np.array([*(chance for rank, chance in within if rank in kept), average_precision])

    contributions, weights = difference_by_subject(first, second, shared, outcomes)
    difference = paired_by_cluster(first, shared, contributions, weights, level)
    return RetrievalComparison(first.name, second.name, len(shared), kept, difference[:-1], difference[-1])


@once_each
def _mate_ranks(scores: Scores) -> MateRanks:
    return mate_ranks(scores.all_pairs)


def _found_within(mates: MateRanks, deepest: int) -> Iterator[Array]:
    """For each rank from 1, each probe's chance that a mate is within it."""
    is_best = mates.mates_ahead == 0
    probe, ahead = mates.probe[is_best], mates.ahead[is_best]
    tied, tied_mates = mates.tied[is_best], mates.tied_mates[is_best]
    none_yet = np.ones(len(mates.mates_each))
    for rank in range(1, deepest + 1):
        passed = rank - 1 - ahead  # how many of the tied templates came before this rank
        reached = (passed >= 0) & (passed < tied)
        none_yet[probe[reached]] *= np.maximum(1 - tied_mates[reached] / (tied - passed)[reached], 0)
        yield 1 - none_yet


def _precisions(mates: MateRanks) -> tuple[Array, Array]:
    """Each probe's mean precision at its mates, and just before them.

    Each of n tied places holds one of their r mates with chance r/n. If it does, each earlier one of them holds
    another with chance (r - 1)/(n - 1).
    """
    ahead, tied, found = mates.ahead, mates.tied, mates.mates_ahead
    density = mates.tied_mates / tied
    growth = (mates.tied_mates - 1) / np.maximum(tied - 1, 1)
    at_mate = _sum_of_ratios(found + 1, growth, ahead + 1, tied)
    # Before rank 1 there is nothing to divide by, and the precision counts as 1.
    at_top = ahead == 0
    before = at_top + _sum_of_ratios(found + growth * at_top, growth, ahead + at_top, tied - at_top)
    probes = len(mates.mates_each)
    at_mate, before = (
        np.bincount(mates.probe, density * each, probes) / mates.mates_each for each in (at_mate, before)
    )
    return np.clip(at_mate, 0, 1), np.clip(before, 0, 1)


def _sum_of_ratios(top: Array, growth: Array, bottom: Array, terms: Array) -> Array:
    """The sum of (top + j·growth) / (bottom + j) for j from 0 to terms - 1."""
    harmonic = 1 / bottom
    several = terms != 1
    harmonic[several] = digamma((bottom + terms)[several]) - digamma(bottom[several])
    return growth * terms + (top - growth * bottom) * harmonic
