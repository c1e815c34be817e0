"""How each subgroup fares at one shared threshold, and whether the groups differ by more than chance."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array, Difference, Estimate, difference, holm
from recogstat.froc import cluster_robust
from recogstat.froc.comparisons import shared_units
from recogstat.froc.contrasts import Counts, Test, rate_test, share_test
from recogstat.froc.splitting import split_by, tally_subgroups, units_within
from recogstat.froc.summaries import Summary
from recogstat.froc.thresholds import Tally, check_threshold
from recogstat.froc.units import Units, degrees_of_freedom
from recogstat.result import Result

FEWEST_TARGETS = 10


@dataclass(frozen=True, repr=False)
class Subgroup(Result):
    """One group at the shared threshold.

    Attributes
    ----------
    images, targets, hits, false_alarms : int
    detection_probability, rate : Estimate
        The rate is of false alarms per km², or per image.
    p_value, rate_p_value : float
        For each of the two, the chance of so large a gap from all the other groups together if there were none,
        adjusted for the number of groups. NaN where no test can be made.
    few_targets : bool
        Whether it has under 10 targets. Its detection probability is then neither tested nor ranked.
    few_units : bool
        Whether its targets lie in under five independent units. These say little of how units differ, so its
        intervals may be too narrow.
    """

    images: int
    targets: int
    hits: int
    false_alarms: int
    detection_probability: Estimate
    rate: Estimate
    p_value: float
    rate_p_value: float
    few_targets: bool
    few_units: bool


@dataclass(frozen=True, repr=False)
class Breakdown(Result):
    """All the groups at one threshold.

    Attributes
    ----------
    by : str
    threshold : float
    groups : dict of Subgroup
    p_value, rate_p_value : float
        Of the hypothesis that all groups have one detection probability, or one rate: the least of theirs.
    lowest : str or None
        Among two or more groups with enough targets, the one that has the lowest detection probability.
    worst : str or None
        The same group, but only if it lies below the others beyond chance.
    noisiest : str or None
        The group with the highest rate, if it lies above the others beyond chance.
    shares_false_alarms : bool
        Whether these are groups of targets, to none of which a false alarm belongs. Each then shows them all.
    """

    by: str
    threshold: float
    groups: dict[str, Subgroup]
    p_value: float
    rate_p_value: float
    lowest: str | None
    worst: str | None
    noisiest: str | None
    shares_false_alarms: bool


def by_subgroup(summary: Summary, by: str, threshold: float) -> Breakdown:
    """Each subgroup's detection probability and false-alarm rate at the one threshold that would be deployed.

    Each group is tested against the rest, allowing for clustering, and Holm's method allows for their number.

    Parameters
    ----------
    summary : Summary
    by : str
        A column of the targets or of the images, as for `subgroups`.
    threshold : float
        The lowest score kept.

    Returns
    -------
    Breakdown

    Examples
    --------
    >>> from recogstat import froc
    >>> images = {"image": range(30), "targets": [1] * 30, "light": ["day", "night"] * 15}
    >>> matches = froc.match({"image": range(0, 30, 2), "score": [1] * 15, "hit": [1] * 15}, images=images)
    >>> by_subgroup(froc.Summary(matches), "light", threshold=0.5).worst
    'night'
    """
    check_threshold(threshold)
    matches, level = summary.matches, summary.level
    split = split_by(matches, by)
    units = units_within(matches, summary.units, split)
    tallies = tally_subgroups(matches, units, split, threshold)
    detections = [Counts(each.hits, each.targets) for each in tallies]
    alarms = [Counts(each.false_alarms, each.exposure) for each in tallies]
    enough = [bool(each.targets.sum() >= FEWEST_TARGETS) for each in tallies]
    p_values = against_the_rest(share_test, detections, units, tested=enough)
    rate_p_values = against_the_rest(rate_test, alarms, units, tested=[split.of_mark is not None] * len(alarms))
    groups = {}
    for index, (label, tally) in enumerate(zip(split.labels, tallies)):
        groups[label] = Subgroup(
            images=matches.images.height if split.of_image is None else int(np.sum(split.of_image == index)),
            targets=int(tally.targets.sum()),
            hits=int(tally.hits.sum()),
            false_alarms=int(tally.false_alarms.sum()),
            detection_probability=cluster_robust.share_interval(tally.hits, tally.targets, units, level),
            rate=cluster_robust.rate_interval(tally.false_alarms, tally.exposure, units, level),
            p_value=float(p_values[index]),
            rate_p_value=float(rate_p_values[index]),
            few_targets=not enough[index],
            few_units=not units.can_resample(tally.targets),
        )
    lowest = lowest_group(groups)
    highest = max(groups, key=lambda label: groups[label].rate.value, default=None)
    return Breakdown(
        by=by,
        threshold=float(threshold),
        groups=groups,
        p_value=float(np.fmin.reduce(p_values, initial=np.nan)),
        rate_p_value=float(np.fmin.reduce(rate_p_values, initial=np.nan)),
        lowest=lowest,
        worst=lowest if lowest and is_below_the_rest(groups, lowest, level) else None,
        noisiest=highest if highest and groups[highest].rate_p_value < 1 - level else None,
        shares_false_alarms=split.of_mark is None,
    )


def subgroup_differences(
    first: Summary, second: Summary, by: str, thresholds: tuple[float, float]
) -> dict[str, Difference]:
    """In each subgroup, the first system's detection probability minus the second's, paired.

    Parameters
    ----------
    first, second : Summary
        Of two systems that were matched against the same targets.
    by : str
        As for `subgroups`.
    thresholds : pair of float
        Each system's own, which all its groups share.

    Returns
    -------
    dict of Difference
        For the groups that have targets. The p-values, but not the intervals, are adjusted for their number.

    Examples
    --------
    >>> from recogstat import froc
    >>> images = {"image": ["A", "B"], "targets": [2, 2], "light": ["day", "night"]}
    >>> one, other = (froc.match({"image": [id], "score": [1], "hit": [1]}, images=images) for id in "AB")
    >>> gaps = subgroup_differences(froc.Summary(one), froc.Summary(other), "light", (0.5, 0.5))
    >>> {label: float(gap.estimate.value) for label, gap in gaps.items()}
    {'day': 0.5, 'night': -0.5}
    """
    shared = shared_units([first, second])
    splits = [split_by(each.matches, by) for each in (first, second)]
    candidates = [units_within(each.matches, shared, split) for each, split in zip((first, second), splits)]
    units = min(candidates, key=lambda each: each.count)
    ones = tally_subgroups(first.matches, units, splits[0], thresholds[0])
    others = tally_subgroups(second.matches, units, splits[1], thresholds[1])
    gaps = {
        label: detection_gap(one, other, units, first.level)
        for label, one, other in zip(splits[0].labels, ones, others)
        if one.targets.any()
    }
    adjusted = holm([gap.p_value for gap in gaps.values()])
    return {label: Difference(gap.estimate, float(p_value)) for (label, gap), p_value in zip(gaps.items(), adjusted)}


def against_the_rest(test: Test, groups: list[Counts], units: Units, tested: list[bool]) -> Array:
    events, size = sum(each.events for each in groups), sum(each.size for each in groups)
    p_values = np.full(len(groups), np.nan)
    for index in np.flatnonzero(tested):
        group = groups[index]
        p_values[index] = test(group, Counts(events - group.events, size - group.size), units)
    if sum(each.size.any() for each in groups) == 2:  # the two tests are then one
        return p_values
    return holm(p_values)


def lowest_group(groups: dict[str, Subgroup]) -> str | None:
    shares = {label: group.detection_probability.value for label, group in groups.items() if not group.few_targets}
    if len(set(shares.values())) < 2:
        return None
    return min(shares, key=lambda label: shares[label])


def is_below_the_rest(groups: dict[str, Subgroup], label: str, level: float) -> bool:
    overall = sum(each.hits for each in groups.values()) / sum(each.targets for each in groups.values())
    return groups[label].p_value < 1 - level and groups[label].detection_probability.value < overall


def detection_gap(one: Tally, other: Tally, units: Units, level: float) -> Difference:
    targets = one.targets.sum()
    gap = (one.hits.sum() - other.hits.sum()) / targets
    if units.can_resample(one.targets):
        variance = cluster_robust.ratio_variance(one.hits - other.hits, one.targets)
        return difference(gap, variance, targets, level, degrees_of_freedom(one.targets))
    shares = np.array([one.hits.sum(), other.hits.sum()]) / targets
    return difference(gap, np.sum(shares * (1 - shares)) / targets, targets, level, np.inf)
