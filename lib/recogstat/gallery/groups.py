"""Rank-1, FPIR and FNIR for each group of subjects, at one threshold that all share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from recogstat.errors import InputError, check_limit, examples
from recogstat.estimate import Array, Estimate, holm, wilson
from recogstat.gallery.open_set import OpenSet
from recogstat.gallery.ranks import effective_probes, log_choose
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

USUAL_RATES = (0.001, 0.01, 0.1)
FALSE_POSITIVES_A_GROUP = 10  # the default FPIR is the lowest of the usual ones at which a group expects so many


@dataclass(frozen=True, repr=False)
class GroupRates(Result):
    """One measure in each group. It is NaN in a group that has no search of the kind that it needs.

    Attributes
    ----------
    estimate
        The rate in each group.
    others
        The rate in all other groups together.
    searches, subjects
        How many each group's rate rests on.
    p_value
        Two-sided, for the hypothesis that the group's rate is that of the others. It is adjusted by Holm's method
        for all the groups and all three measures.
    """

    estimate: Estimate
    others: Array
    searches: Array
    subjects: Array
    p_value: Array


@dataclass(frozen=True, repr=False)
class Groups(Result):
    """How a system treats each group of subjects.

    Attributes
    ----------
    names
        The groups, sorted.
    threshold
        The one that all groups share, in the scores' own units.
    overall_fpir
        The FPIR that it gives over all searches.
    rank_1, fpir, fnir
        Each measure by group. Every search is against the whole gallery.
    ungrouped
        Probes whose subject is in no group, which are left out.
    """

    names: list[str]
    threshold: float
    overall_fpir: float
    rank_1: GroupRates
    fpir: GroupRates
    fnir: GroupRates
    ungrouped: int


def by_group(
    scores: Scores,
    groups: Mapping[str, str],
    *,
    fpir: float | None = None,
    threshold: float | None = None,
    level: float = 0.95,
) -> Groups:
    """Split the probes by their subject's group, and test whether any group fares differently from the rest.

    The test is Fisher's exact one, on counts reduced to allow for the likeness of a subject's probes.

    Parameters
    ----------
    scores
        The probes' scores against the gallery.
    groups
        The group of each subject id, as from `read_groups`.
    fpir
        The shared threshold is the one for this FPIR over all searches. By default, or if the searches are too few
        for it, that is the lowest of 0.1%, 1% and 10% at which a group can expect ten false identifications.
    threshold
        The shared threshold itself, in place of `fpir`. A score equal to it is accepted.
    level
        The intervals' confidence.

    Returns
    -------
    Groups

    Examples
    --------
    >>> scores = Scores.from_matrix([[9, 1, 2], [8, 7, 3], [0, 4, 6]], list("abc"), list("abc"))
    >>> by_group(scores, {"a": "old", "b": "young", "c": "young"}).rank_1.estimate.value
    array([1. , 0.5])
    """
    ids, subject = np.unique(scores.who.probes, return_inverse=True)
    names, group = group_codes(ids, groups, scores.place)
    search = OpenSet(scores)
    if threshold is None:
        threshold = shared_threshold(search, fpir, len(names))

    standings = scores.standings
    similarity = scores.sign * threshold
    mated = subject[scores.who.mate >= 0]
    cluster = np.arange(len(ids))
    if scores.who.runs is not None:
        cluster[mated] = len(ids) + standings.cluster
    if search.mates_left_out:
        unmated, best_non_mate = mated, standings.top[:, 0]
    else:
        unmated, best_non_mate = subject[scores.who.mate < 0], standings.unmated_best
    false_positive = best_non_mate >= similarity
    missed = 1 - standings.first * (standings.mate >= similarity)
    rank_1, fpirs, fnirs = adjusted(
        rates(standings.first, mated, group, cluster, level),
        rates(false_positive, unmated, group, cluster, level),
        rates(missed, mated, group, cluster, level),
    )
    ungrouped = int(np.sum(group[subject] < 0))
    return Groups(names, float(threshold), float(false_positive.mean()), rank_1, fpirs, fnirs, ungrouped)


def group_codes(ids: Array, groups: Mapping[str, str], place: str) -> tuple[list[str], Array]:
    """The groups that occur, and each subject's position among them; -1 if it is in none."""
    labels = [groups.get(each) for each in ids.tolist()]
    names = sorted({label for label in labels if label is not None})
    if not names:
        raise InputError(
            f"{place}: no probe's subject is in a group. Probe subjects are {examples(ids)}; those with a group are "
            f"{examples(groups)}. Give a subject the same id in both, as text."
        )
    check_limit("subgroups", len(names), place, "Put the values into a few bands, and split by those.")
    position: dict[str | None, int] = {name: index for index, name in enumerate(names)}
    return names, np.array([position.get(label, -1) for label in labels])


def shared_threshold(search: OpenSet, fpir: float | None, groups: int) -> float:
    if fpir is not None:
        point = search.at(fpir)
        if point.resolvable:
            return point.threshold
    searches_a_group = len(search.impostors) / groups
    measurable = [rate for rate in USUAL_RATES if rate * searches_a_group >= FALSE_POSITIVES_A_GROUP]
    return search.at(min(measurable, default=max(USUAL_RATES))).threshold


def rates(outcome: Array, subject: Array, group: Array, cluster: Array, level: float) -> GroupRates:
    """The mean outcome of each group's searches. `group` and `cluster` have an entry for each subject."""
    count = group.max() + 1
    grouped = group[subject] >= 0
    outcome, subject = outcome[grouped].astype(float), subject[grouped]
    searches = np.bincount(group[subject], minlength=count)
    subjects = np.bincount(group[np.unique(subject)], minlength=count)
    events = np.bincount(group[subject], outcome, count)
    share = ratio(events, searches)
    others = ratio(events.sum() - events, searches.sum() - searches)

    units, unit = np.unique(cluster[subject] * count + group[subject], return_inverse=True)
    siblings = np.bincount(unit)[unit] - 1  # each search's fellows from the same cluster and group
    mean_siblings = ratio(np.bincount(group[subject], siblings, count), searches)
    trials = searches / (1 + mean_siblings * intraclass_correlation(outcome, unit, siblings))
    p_values = [fisher_test(*each) for each in zip(share, trials, others, np.nansum(trials) - trials)]
    estimate = wilson(share, trials, level, np.maximum(np.bincount(units % count, minlength=count) - 1, 1))
    return GroupRates(estimate, others, searches, subjects, np.array(p_values))


def intraclass_correlation(outcome: Array, subject: Array, siblings: Array) -> float:
    """How alike the outcomes of one subject's searches are, from 0 to 1. It is 1 if the outcomes never vary."""
    if not siblings.any():
        return 0
    design_effect = len(outcome) / effective_probes(outcome[None], subject)[0]
    return float((design_effect - 1) / siblings.mean())


def fisher_test(share: float, trials: float, other_share: float, other_trials: float) -> float:
    """Twice the smaller tail of Fisher's exact test that two shares are equal; NaN if either is."""
    if np.isnan(share) or np.isnan(other_share):
        return np.nan
    own, other = round(trials), round(other_trials)
    seen = round(share * own)
    events = seen + round(other_share * other)
    possible = np.arange(min(own, events) + 1)
    chance = np.exp(log_choose(own, possible) + log_choose(other, events - possible) - log_choose(own + other, events))
    return float(min(2 * chance[: seen + 1].sum(), 2 * chance[seen:].sum(), 1))


def adjusted(*measures: GroupRates) -> list[GroupRates]:
    """The same measures, with p-values that allow for all the tests."""
    p_values = np.array([each.p_value for each in measures])
    if p_values.shape[1] == 2:  # each of two groups against the other is one test
        p_values = p_values[:, :1]
    return [replace(each, p_value=np.resize(row, len(each.p_value))) for each, row in zip(measures, holm(p_values))]


def ratio(part: Array, whole: Array) -> Array:
    return np.where(whole > 0, part, np.nan) / np.maximum(whole, 1)
