"""Whether a share, or a rate, differs between two parts of a study whose events come in clusters.

The statistic is the likelihood ratio, which stays near its χ² law where counts are small and lopsided. As in Rao and
Scott's tests, each part's counts are first divided by their design effect. That is itself an estimate, so the root of
the statistic is read against Student's t, with Welch's degrees of freedom.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, xlogy

from recogstat.estimate import Array
from recogstat.froc.cluster_robust import count_design_effect, ratios_without_each, share_design_effect
from recogstat.froc.units import Units, effective_count


@dataclass(frozen=True)
class Counts:
    """By unit: the events, and the trials or the exposure that they came from."""

    events: Array
    size: Array


Test = Callable[[Counts, Counts, Units], float]


def share_test(one: Counts, other: Counts, units: Units) -> float:
    """The two-sided p-value of equal shares; NaN if a part is empty, or lies in one unit."""
    if not can_test(one, other, units):
        return np.nan
    parts = (one, other)
    design_effects = np.array([share_design_effect(part.events, part.size, units) for part in parts])
    design_effects = np.maximum(design_effects * overlap_factor(one, other), 1)
    trials = np.array([part.size.sum() for part in parts]) / design_effects
    successes = np.array([part.events.sum() for part in parts]) / design_effects
    statistic = deviance(successes, trials) + deviance(np.maximum(trials - successes, 0), trials)
    return tail_probability(statistic, 1 / trials, parts, units)


def rate_test(one: Counts, other: Counts, units: Units) -> float:
    """The two-sided p-value of equal rates; NaN if a part is empty, or lies in one unit."""
    if not can_test(one, other, units):
        return np.nan
    parts = (one, other)
    # A small part that happens to lack a cluttered unit seems both quiet and unclustered. The other part knows better.
    design_effect = max(1, *(count_design_effect(part.events, part.size, units) for part in parts))
    exposure = np.array([part.size.sum() for part in parts])
    events = np.array([part.events.sum() for part in parts])
    return tail_probability(deviance(events, exposure) / design_effect, 1 / exposure, parts, units)


def can_test(one: Counts, other: Counts, units: Units) -> bool:
    fewest = 1 if units.kind == "posteriors" else 2
    return all(np.count_nonzero(part.size) >= fewest for part in (one, other))


def overlap_factor(one: Counts, other: Counts) -> float:
    """The variance of the gap over the sum of the parts' variances. Sharing hard and easy units makes it under 1."""
    first, second = (ratios_without_each(part.events, part.size) for part in (one, other))
    apart = first.var() + second.var()
    return float((first - second).var() / apart) if apart > 1e-20 else 1.0


def deviance(counts: Array, sizes: Array) -> float:
    """Twice the log of the likelihood ratio against counts that are in proportion to the sizes."""
    if not counts.any():
        return 0.0
    expected = sizes * counts.sum() / sizes.sum()
    return float(2 * xlogy(counts, counts / expected).sum())


def tail_probability(statistic: float, variances: Array, parts: tuple[Counts, Counts], units: Units) -> float:
    freedom = np.inf
    if units.kind != "posteriors":
        own_freedom = np.array([max(effective_count(part.size) - 1, 1) for part in parts])
        freedom = variances.sum() ** 2 / (variances**2 / own_freedom).sum()
    return float(2 * stdtr(freedom, -np.sqrt(max(statistic, 0))))
