"""A value with its interval, and the interval formulas that both studies share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtr, stdtrit

from recogstat.errors import InputError

Array = NDArray[Any]


@dataclass(frozen=True, repr=False)
class Estimate:
    """`value` lies between `low` and `high`. All three are floats, or arrays of one shape; NaN is undefined."""

    value: Any
    low: Any
    high: Any

    def __getitem__(self, index: Any) -> "Estimate":
        return Estimate(self.value[index], self.low[index], self.high[index])

    def __iter__(self) -> Iterator["Estimate"]:
        return map(Estimate, self.value, self.low, self.high)

    def __format__(self, spec: str) -> str:
        """`f"{estimate:.1%}"` gives `88.4% (85.3% to 90.9%)`."""
        spec = spec or ".4g"
        if np.ndim(self.value):
            return "[" + ", ".join(format(each, spec) for each in self[:8]) + (", …]" if len(self.value) > 8 else "]")
        if np.isnan(self.value):
            return "undefined"
        value, low, high = (format(number, spec).replace("-", "−") for number in (self.value, self.low, self.high))
        return value if np.isnan(self.low) else f"{value} ({low} to {high})"

    def __repr__(self) -> str:
        return f"Estimate {self}"


@dataclass(frozen=True)
class Difference:
    """The first system minus the second, with the two-sided p-value of no difference."""

    estimate: Estimate
    p_value: Any

    def __getitem__(self, index: Any) -> "Difference":
        return Difference(self.estimate[index], self.p_value[index])


def critical_value(level: float, freedom: ArrayLike = np.inf) -> Any:
    """Half the width of a two-sided interval, in standard errors: Student's t, or the normal law by default."""
    if not 0 < level < 1:
        raise InputError(f"level is {level}. Give a share between 0 and 1, such as 0.95.")
    return np.where(np.isinf(freedom), ndtri(0.5 + level / 2), stdtrit(freedom, 0.5 + level / 2))[()]


def symmetric(value: Any, error: Any, level: float, freedom: float = np.inf) -> Estimate:
    margin = critical_value(level, freedom) * error
    return Estimate(value, value - margin, value + margin)


def wilson(share: Any, trials: Any, level: float, freedom: float = np.inf) -> Estimate:
    """Wilson's score interval. It stays inside [0, 1] and has width even at a share of 0 or 1."""
    pull = critical_value(level, freedom) ** 2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(np.maximum(pull * share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return Estimate(share, np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1))


def effective_trials(share: Any, variance: Any, units: float) -> Any:
    """How many independent trials would give `share` this variance; `units` where no variation was seen."""
    seen = (variance > 1e-18) & (share > 1e-12) & (share < 1 - 1e-12)
    return np.where(seen, share * (1 - share) / np.where(seen, variance, 1), units)[()]


def clustered_variance(values: Array, cluster: Array) -> Array:
    """Variance of the mean of each row of `values` when whole clusters of its columns are resampled.

    This closed form is what the bootstrap tends to, times G/(G-1) for G clusters. It needs no random numbers.
    """
    _, codes = np.unique(cluster, return_inverse=True)
    clusters = codes.max() + 1
    squares = [np.square(np.bincount(codes, row - row.mean())).sum() for row in values]
    return np.array(squares) / len(codes) ** 2 * clusters / max(clusters - 1, 1)


def difference(value: Any, variance: Any, trials: float, level: float, freedom: float) -> Difference:
    """A difference of two shares. One discordant trial's variance is added, so agreement never gives zero width."""
    error = np.sqrt(variance + 1 / (trials + 1) ** 2)
    interval = symmetric(value, error, level, freedom)
    bounded = Estimate(value, np.maximum(interval.low, -1), np.minimum(interval.high, 1))
    return Difference(bounded, 2 * stdtr(freedom, -np.abs(value) / error))
