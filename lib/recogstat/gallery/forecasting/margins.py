"""The model's share of an interval, and how it is joined to the others."""

import numpy as np

from recogstat.estimate import Array, Estimate, critical_value

DECLINE_ERROR = 0.12  # the standard error of the log of the decline, for each tenfold; more probes do not lessen it


def decline_range(now: Array | float, later: Array, reach: Array | float, level: float) -> Estimate:
    """Where `later` would be if its decline from `now`, on a log scale, were as wrong as the model's can be."""
    kept = np.minimum(later / np.maximum(now, 1e-12), 1)
    factor = np.exp(critical_value(level) * DECLINE_ERROR * np.maximum(np.log10(reach), 1))
    return Estimate(later, now * kept**factor, now * kept ** (1 / factor))


def joined(*intervals: Estimate) -> Estimate:
    """Independent intervals around one share, with their margins added in squares on each side."""
    value = intervals[0].value
    below = np.sqrt(sum(np.square(value - each.low) for each in intervals))
    above = np.sqrt(sum(np.square(each.high - value) for each in intervals))
    return Estimate(value, np.maximum(value - below, 0), np.minimum(value + above, 1))
