"""Choosing a threshold for a budget of false alarms, and judging one that was chosen elsewhere."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array, Estimate
from recogstat.froc import cluster_robust
from recogstat.froc.curves import curve
from recogstat.froc.matching.matches import Matches
from recogstat.froc.units import Units
from recogstat.result import Result

FEW_EVENTS = 10


@dataclass(frozen=True, repr=False)
class OperatingPoint(Result):
    """What a budget of false alarms buys.

    Attributes
    ----------
    rate : float
        The budget: false alarms per km², or per image.
    threshold : float
        The lowest score kept while these data stay within the budget; infinite if none is. On new data this threshold
        breaks the budget about half of the time.
    detection_probability : Estimate
        At the budget. Its interval includes not knowing which threshold meets that exactly.
    hits, false_alarms : int
        The counts at `threshold`.
    past_end : bool
        Whether the budget is more than the curve ever spends.
    few_events : bool
        Whether there are under 10 hits, misses or false alarms.
    safe_threshold : float
        The lowest score to keep if the true rate is to be within the budget at the level of confidence, 95% by
        default. It is infinite if the data can vouch for no threshold.
    safe_hits, safe_false_alarms : int
        The counts at `safe_threshold`.
    safe_detection_probability : Estimate
        At `safe_threshold`.
    safe_cost : float
        The share of the targets that `threshold` finds and `safe_threshold` does not.
    """

    rate: float
    threshold: float
    detection_probability: Estimate
    hits: int
    false_alarms: int
    past_end: bool
    few_events: bool
    safe_threshold: float
    safe_hits: int
    safe_false_alarms: int
    safe_detection_probability: Estimate
    safe_cost: float


@dataclass(frozen=True, repr=False)
class AtThreshold(Result):
    """What happens when the marks that score at least `threshold` are kept.

    Attributes
    ----------
    threshold : float
    targets, hits, false_alarms : int
    detection_probability : Estimate
        Hits over targets; NaN without targets.
    rate : Estimate
        False alarms per km², or per image.
    precision : Estimate
        Hits over hits and false alarms; NaN if no mark is kept. It holds only where targets are as common as here.
    """

    threshold: float
    targets: int
    hits: int
    false_alarms: int
    detection_probability: Estimate
    rate: Estimate
    precision: Estimate

    def expected_false_alarms(self, exposure: float) -> Estimate:
        """The mean number of false alarms on `exposure` km², or images, like these."""
        return Estimate(self.rate.value * exposure, self.rate.low * exposure, self.rate.high * exposure)


@dataclass(frozen=True)
class Tally:
    """Each unit's counts at one threshold."""

    targets: Array
    hits: Array
    false_alarms: Array
    exposure: Array


def tally_at(matches: Matches, units: Units, threshold: float) -> Tally:
    return Tally(
        targets=units.tally(matches.targets),
        hits=hits_at(matches, units, threshold),
        false_alarms=false_alarms_at(matches, units, threshold),
        exposure=units.total(matches.exposure),
    )


def hits_at(matches: Matches, units: Units, threshold: float) -> Array:
    return units.tally(matches.targets, matches.targets["score"] >= threshold)


def false_alarms_at(matches: Matches, units: Units, threshold: float) -> Array:
    return units.tally(matches.marks, matches.is_false_alarm & (matches.marks["score"] >= threshold))


def check_threshold(threshold: float) -> None:
    if np.isnan(threshold):
        raise InputError("The threshold is not a number. Give the lowest score to keep, such as 0.5.")


def judge_threshold(matches: Matches, units: Units, threshold: float, level: float) -> AtThreshold:
    check_threshold(threshold)
    tally = tally_at(matches, units, threshold)
    return AtThreshold(
        threshold=float(threshold),
        targets=int(tally.targets.sum()),
        hits=int(tally.hits.sum()),
        false_alarms=int(tally.false_alarms.sum()),
        detection_probability=cluster_robust.share_interval(tally.hits, tally.targets, units, level),
        rate=cluster_robust.rate_interval(tally.false_alarms, tally.exposure, units, level),
        precision=cluster_robust.share_interval(tally.hits, tally.hits + tally.false_alarms, units, level),
    )


def operating_points(
    matches: Matches, units: Units, rates: Array, found: Estimate, level: float
) -> list[OperatingPoint]:
    """`found` is the detection probability at each rate."""
    observed = curve(matches)
    targets = units.tally(matches.targets)
    points = []
    for rate, point, detection_probability in zip(rates, observed.index_at(rates), found):
        budget = rate * observed.exposure
        hits = int(observed.hits[point])
        safe = safe_point(matches, units, budget, point, level)
        safe_hits = hits_at(matches, units, observed.threshold[safe])
        points.append(
            OperatingPoint(
                rate=float(rate),
                threshold=float(observed.threshold[point]),
                detection_probability=detection_probability,
                hits=hits,
                false_alarms=int(observed.false_alarms[point]),
                past_end=bool(budget > observed.false_alarms[-1] * (1 + 1e-12)),
                few_events=bool(min(hits, observed.targets - hits, budget) < FEW_EVENTS),
                safe_threshold=float(observed.threshold[safe]),
                safe_hits=int(observed.hits[safe]),
                safe_false_alarms=int(observed.false_alarms[safe]),
                safe_detection_probability=cluster_robust.share_interval(safe_hits, targets, units, level),
                safe_cost=float((hits - observed.hits[safe]) / (observed.targets or np.nan)),
            )
        )
    return points


def safe_point(matches: Matches, units: Units, budget: float, at_budget: int, level: float) -> int:
    """The last point of the curve whose false alarms have an upper confidence limit within `budget`, a count.

    Clustering is measured at the budget, where the promise would be broken, and not at the fewer false alarms kept.
    """
    observed = curve(matches)
    alarms = false_alarms_at(matches, units, observed.threshold[at_budget])
    exposure = units.total(matches.exposure)
    measured = cluster_robust.count_design_effect(alarms, exposure, units)
    design_effect = cluster_robust.adjusted_design_effect(measured, exposure, units, level)

    def upper_limit(count: int) -> float:
        return cluster_robust.most_expected(count, design_effect, level)

    safe_points = bisect_right(observed.false_alarms, budget, hi=at_budget + 1, key=upper_limit)
    return max(safe_points - 1, 0)
