"""A value with its interval, and the interval formulas and tests that both studies share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, ndtri, stdtr, stdtrit

from recogstat.errors import InputError
from recogstat.result import Result

Array = NDArray[Any]
ENTRIES_PRINTED = 8
ROUNDING = 1e-12  # shares closer than this are equal


@dataclass(frozen=True, repr=False)
class Estimate(Result):
    """A value and its confidence interval. One that holds arrays can be indexed, and iterated over.

    Attributes
    ----------
    value, low, high
        Floats, or arrays of one shape. NaN is undefined.

    Examples
    --------
    >>> f"{Estimate(0.884, 0.853, 0.909):.1%}"
    '88.4% (85.3% to 90.9%)'
    """

    value: Any
    low: Any
    high: Any

    def __getitem__(self, index: Any) -> "Estimate":
        return Estimate(self.value[index], self.low[index], self.high[index])

    def __iter__(self) -> Iterator["Estimate"]:
        return map(Estimate, self.value, self.low, self.high)

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)

    def __format__(self, spec: str) -> str:
        spec = spec or ".4g"
        if np.ndim(self.value):
            entries = [format(each, spec) for each in self[:ENTRIES_PRINTED]]
            if len(self.value) > ENTRIES_PRINTED:
                entries.append("…")
            return f"[{', '.join(entries)}]"
        if np.isnan(self.value):
            return "undefined"
        value, low, high = (format(number, spec).replace("-", "−") for number in (self.value, self.low, self.high))
        if np.isnan(self.low):
            return value
        return f"{value} ({low} to {high})"

    def __repr__(self) -> str:
        return f"Estimate {self}"


@dataclass(frozen=True, repr=False)
class Difference(Result):
    """The first system minus the second. One that holds arrays can be indexed.

    Attributes
    ----------
    estimate
        The difference and its interval.
    p_value
        Two-sided, for the hypothesis of no difference.
    """

    estimate: Estimate
    p_value: Any

    def __getitem__(self, index: Any) -> "Difference":
        return Difference(self.estimate[index], self.p_value[index])


def critical_value(level: float, freedom: ArrayLike = np.inf) -> Any:
    """Half the width of a two-sided interval, in standard errors: Student's t, or the normal law by default."""
    if not 0 < level < 1:
        raise InputError(f"level is {level}. Give a share between 0 and 1, such as 0.95.")
    upper = 0.5 + level / 2
    return np.where(np.isinf(freedom), ndtri(upper), stdtrit(freedom, upper))[()]


def symmetric(value: Any, error: Any, level: float, freedom: float = np.inf) -> Estimate:
    """`value` plus and minus so many standard errors as `level` needs."""
    margin = critical_value(level, freedom) * error
    return Estimate(value, value - margin, value + margin)


def wilson(share: Any, trials: Any, level: float, freedom: ArrayLike = np.inf) -> Estimate:
    """Wilson's score interval. It stays inside [0, 1] and has width even at a share of 0 or 1."""
    shrinkage = critical_value(level, freedom) ** 2 / trials
    centre = (share + shrinkage / 2) / (1 + shrinkage)
    margin = np.sqrt(np.maximum(shrinkage * share * (1 - share), 0) + shrinkage**2 / 4) / (1 + shrinkage)
    return Estimate(share, np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1))


def effective_trials(share: Any, variance: Any, units: float) -> Any:
    """How many independent trials would give `share` this variance; `units` where no variation was seen."""
    varies = (variance > 1e-18) & (share > ROUNDING) & (share < 1 - ROUNDING)
    trials = share * (1 - share) / np.where(varies, variance, 1)
    return np.where(varies, trials, units)[()]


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


def paired_difference(contributions: Array, weights: Array, level: float) -> Difference:
    """A difference of two shares that were measured on the same clusters, such as subjects.

    The interval is Student's. With few disagreements that is too bold, so the p-value is never below the sign
    test's, and the interval holds 0 unless both tests reject it.

    Parameters
    ----------
    contributions
        Each cluster's part of the difference, along the last axis. The parts add up to it.
    weights
        Each cluster's share of the trials.
    level
        The interval's confidence.

    Examples
    --------
    Of 100 subjects, five favour the first system and none the second:

    >>> parts = np.repeat([0.01, 0], [5, 95])
    >>> print(f"{paired_difference(parts, np.full(100, 0.01), 0.95).p_value:.4f}")
    0.0625
    """
    clusters = contributions.shape[-1]
    value = contributions.sum(axis=-1)
    residuals = contributions - np.multiply.outer(value, weights)
    variance = np.square(residuals).sum(axis=-1) * clusters / (clusters - 1)
    student = difference(value, variance, clusters, level, clusters - 1)
    p_value = np.maximum(student.p_value, sign_test(contributions))
    undecided = p_value >= 1 - level
    low = np.where(undecided, np.minimum(student.estimate.low, 0), student.estimate.low)
    high = np.where(undecided, np.maximum(student.estimate.high, 0), student.estimate.high)
    return Difference(Estimate(value, low[()], high[()]), p_value)


def sign_test(differences: Array) -> Any:
    """The two-sided p-value that each difference along the last axis is as likely to be negative as positive.

    Where those that are not 0 have one size, this is McNemar's exact test. Where sizes differ, they count as the
    number of equal ones that would give their sum the same variance.
    """
    sizes = np.where(np.abs(differences) > ROUNDING, np.abs(differences), 0)
    total = sizes.sum(axis=-1)
    typical_size = np.square(sizes).sum(axis=-1) / np.maximum(total, ROUNDING) + (total == 0)
    disagreements = total / typical_size
    minority = np.sum(sizes, axis=-1, where=differences < 0) / typical_size
    minority = np.minimum(minority, disagreements - minority).clip(0)
    binomial_tail = betainc(np.maximum(disagreements - minority, ROUNDING), minority + 1, 0.5)
    return np.minimum(2 * binomial_tail, 1)


def holm(p_values: ArrayLike) -> Array:
    """Holm's adjustment: the chance that any true hypothesis gets an adjusted value under α is at most α.

    A NaN stands for a test that was not made. It stays NaN, and is not counted.

    Examples
    --------
    >>> holm([0.01, 0.04, 0.03])
    array([0.03, 0.06, 0.06])
    """
    given = np.asarray(p_values, float)
    order = np.argsort(given, axis=None)[: np.count_nonzero(~np.isnan(given))]
    remaining = np.arange(len(order), 0, -1)
    adjusted = np.full(given.shape, np.nan)
    adjusted.flat[order] = np.minimum(np.maximum.accumulate(given.flat[order] * remaining), 1)
    return adjusted
