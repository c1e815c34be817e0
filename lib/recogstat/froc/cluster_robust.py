"""Shares and rates at a fixed threshold, with intervals that allow for events that come in clusters.

These need no resampling. The jackknife over units says how much clustering inflates the variance (the design effect),
and the usual interval is then taken with the counts divided by that, as Korn and Graubard do for surveys.
"""

import numpy as np
from scipy.special import gammaincinv

from recogstat.estimate import Array, Estimate, critical_value, wilson
from recogstat.froc.units import Units, degrees_of_freedom, effective_count


def jackknife_variance(left_out: Array) -> Array:
    """From the values that a figure takes as each unit, along the first axis, is left out."""
    return (len(left_out) - 1) * left_out.var(axis=0)


def ratios_without_each(events: Array, size: Array) -> Array:
    """Σ events / Σ size with each unit left out in turn. A unit that holds everything changes nothing."""
    rest = size.sum() - size
    whole = np.full(len(size), events.sum() / size.sum())
    return np.divide(events.sum() - events, rest, out=whole, where=rest > 1e-12 * size.sum())


def ratio_variance(events: Array, size: Array) -> float:
    held = size > 0
    return float(jackknife_variance(ratios_without_each(events[held], size[held])))


def share_design_effect(successes: Array, trials: Array, units: Units) -> float:
    """The variance of the overall share over that of a binomial share."""
    if units.kind == "posteriors":
        return 1.0
    total = trials.sum()
    share = successes.sum() / total
    if share in (0, 1):  # nothing shows how alike a unit's trials are, so they count as one
        return total / effective_count(trials)
    return ratio_variance(successes, trials) * total / (share * (1 - share))


def count_design_effect(events: Array, exposure: Array, units: Units) -> float:
    """The variance of the total count over that of a Poisson count."""
    if units.kind == "posteriors" or not events.any():
        return 1.0
    return ratio_variance(events, exposure) * exposure.sum() ** 2 / events.sum()


def adjusted_design_effect(design_effect: float, sizes: Array, units: Units, level: float) -> float:
    """Raised as Student's t raises a variance that is estimated, and never under that of independent events."""
    if units.kind == "posteriors":
        return 1.0
    student = critical_value(level, degrees_of_freedom(sizes)) / critical_value(level)
    return max(design_effect * student**2, 1.0)


def share_interval(successes: Array, trials: Array, units: Units, level: float) -> Estimate:
    """Wilson's interval at the effective number of trials. Both arrays count by unit."""
    total = trials.sum()
    if not total:
        return Estimate(np.nan, np.nan, np.nan)
    design_effect = 1.0
    if np.count_nonzero(trials) > 1:
        design_effect = adjusted_design_effect(share_design_effect(successes, trials, units), trials, units, level)
    return wilson(successes.sum() / total, total / design_effect, level)


def most_expected(count: float, design_effect: float, confidence: float) -> float:
    """The upper limit of a Poisson mean (Garwood's), where events come `design_effect` at a time."""
    return design_effect * gammaincinv(count / design_effect + 1, confidence)


def rate_interval(events: Array, exposure: Array, units: Units, level: float) -> Estimate:
    """The interval of a Poisson rate at the effective count, with Jeffreys' lower limit. Both arrays count by unit."""
    count = events.sum()
    design_effect = adjusted_design_effect(count_design_effect(events, exposure, units), exposure, units, level)
    low = design_effect * gammaincinv(count / design_effect + 0.5, (1 - level) / 2) if count else 0.0
    high = most_expected(count, design_effect, (1 + level) / 2)
    return Estimate(count / exposure.sum(), low / exposure.sum(), high / exposure.sum())
