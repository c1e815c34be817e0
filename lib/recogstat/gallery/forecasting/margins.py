"""The model's share of an interval, and how it is joined to the others."""

import numpy as np

from recogstat.estimate import ROUNDING, Array, Estimate, critical_value

# Standard errors of the log of the decline, which more probes do not lessen. The model more often errs high.
FASTER_ERROR = 0.08
SLOWER_ERROR = 0.04
SLOWER_ERROR_PAST_RANK_1 = 0.16  # many mates are then judged by their place alone, which errs low


def decline_range(
    now: float, later: Array, reach: Array | float, level: float, *, rank: int = 1, worse: float = 0
) -> Estimate:
    """The range of `later`, given the model's error in the decline from `now`. `worse` adds a one-sided error."""
    kept = np.minimum(later / max(now, ROUNDING), 1)
    errors = critical_value(level) * tenfolds(reach)
    faster = np.exp(errors * np.hypot(FASTER_ERROR, worse))
    slower = np.exp(-errors * (SLOWER_ERROR if rank == 1 else SLOWER_ERROR_PAST_RANK_1))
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
