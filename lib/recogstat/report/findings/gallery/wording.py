"""Phrases that several sections use."""

import math
from collections.abc import Callable

import numpy as np

from recogstat import words
from recogstat.estimate import Difference, Estimate

SIGNIFICANCE = 0.05
BOUNDS = "Intervals are 95%, and a dash means that there are only bounds."
UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def signed(share: float) -> str:
    return words.points(share, signed=True)


def off_by(error: float) -> str:
    """As in "0.8 points too high"."""
    if abs(error) < 0.0005:
        return "off by under 0.1 points"
    return f"{words.points(abs(error))} points too {'low' if error < 0 else 'high'}"


def gap(difference: Difference) -> str:
    """As in "+2.3 points (−1.0 to +5.6; p = 0.170)"."""
    estimate = difference.estimate
    interval = f"{signed(estimate.low)} to {signed(estimate.high)}"
    return f"{signed(estimate.value)} points ({interval}; {words.p_value(difference.p_value)})"


def bare_p_value(p: float) -> str:
    """For a column that is headed as one of p-values."""
    return words.p_value(p).removeprefix("p ").removeprefix("= ").replace(" ", "")


def rate(share: float) -> str:
    """A rate that was chosen, with all its digits."""
    return f"{np.format_float_positional(round(100 * share, 10), trim='-')}%"


def small_share(share: float) -> str:
    """A measured share, with a second digit however small it is."""
    decimals = 1
    if 0 < share < 0.01:
        decimals = min(-math.floor(math.log10(share)) - 1, 6)
    return f"{share:.{decimals}%}"


def share_or_bounds(estimate: Estimate, percent: Callable[[float], str] = "{:.1%}".format) -> str:
    """As in "88.4% (85.3% to 90.9%)", or "between 40.1% and 70.2%" where there is no value."""
    value, low, high = map(percent, (estimate.value, estimate.low, estimate.high))
    if np.isnan(estimate.value):
        return f"between {low} and {high}"
    return f"{value} ({low} to {high})"
