"""The model's share of an interval, and how it is joined to the others."""

import numpy as np

from recogstat.estimate import Array, Estimate, critical_value

DECLINE_ERROR = 0.15  # the model's standard error in the log of the decline, which no number of probes removes


def decline_range(now: Array | float, later: Array, level: float) -> Estimate:
    """Where `later` would be if its decline from `now`, on a log scale, were as wrong as the model's can be."""
    kept = np.minimum(later / np.maximum(now, 1e-12), 1)
    factor = np.exp(critical_value(level) * DECLINE_ERROR)
    return Estimate(later, now * kept**factor, now * kept ** (1 / factor))


def joined(*intervals: Estimate) -> Estimate:
    """Independent intervals around one share, with their margins added in squares on each side."""
    value = intervals[0].value
    below = np.sqrt(sum(np.square(value - each.low) for each in intervals))
    above = np.sqrt(sum(np.square(each.high - value) for each in intervals))
    return Estimate(value, np.maximum(value - below, 0), np.minimum(value + above, 1))
