"""The model's share of an interval, and how it is joined to the others."""

import numpy as np

from recogstat.estimate import ROUNDING, Array, Estimate, critical_value

DECLINE_ERROR = 0.1  # the standard error of the log of the decline, for each tenfold; more probes do not lessen it


def decline_range(now: float, later: Array, reach: Array | float, level: float, worse: float = 0) -> Estimate:
    """The range of `later`, given the model's error in the decline from `now`. `worse` adds a one-sided error."""
    kept = np.minimum(later / max(now, ROUNDING), 1)
    errors = critical_value(level) * tenfolds(reach)
    faster = np.exp(errors * np.hypot(DECLINE_ERROR, worse))
    slower = np.exp(-errors * DECLINE_ERROR)
    return Estimate(later, now * kept**faster, now * kept**slower)


def tenfolds(reach: Array | float) -> Array:
    """A model's errors are stated for a tenfold reach. They are no less for a shorter one, and grow with a longer."""
    return np.maximum(np.log10(reach), 1)


def joined(*intervals: Estimate) -> Estimate:
    """Independent intervals around one share, with their margins added in squares on each side."""
    value = intervals[0].value
    below = np.sqrt(sum(np.square(value - each.low) for each in intervals))
    above = np.sqrt(sum(np.square(each.high - value) for each in intervals))
    return Estimate(value, np.maximum(value - below, 0), np.minimum(value + above, 1))
