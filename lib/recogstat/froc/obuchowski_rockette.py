"""The Obuchowski-Rockette analysis of figures of merit, with readers and cases both random.

The variance of a mean over readers has two parts. The spread of the readers' values shows how readers differ, and
whatever error is each one's own. It cannot show the error that they share by reading the same cases: that is the
covariance between different readers, which the jackknife gives.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, fdtrc

from recogstat.estimate import ROUNDING, Array, Estimate, symmetric
from recogstat.froc.cluster_robust import jackknife_variance


@dataclass(frozen=True)
class Mean:
    """A mean over readers. Of its variance, `spread` is estimated from the readers, and `shared` is taken as known."""

    value: float
    spread: float
    spread_freedom: float
    shared: float

    @property
    def standard_error(self) -> float:
        return (self.spread + max(self.shared, 0)) ** 0.5

    @property
    def degrees_of_freedom(self) -> float:
        """Hillis's, by Satterthwaite's approximation."""
        if self.spread < ROUNDING**2:
            return np.inf
        return self.spread_freedom * (self.standard_error**2 / self.spread) ** 2

    @property
    def p_value(self) -> float:
        return f_tail(ratio(self.value, self.standard_error) ** 2, 1, self.degrees_of_freedom)

    def interval(self, level: float, lowest: float) -> Estimate:
        """Student's interval, cut to the values that are possible."""
        limits = symmetric(self.value, self.standard_error, level, self.degrees_of_freedom)
        return Estimate(self.value, max(limits.low, lowest), min(limits.high, 1.0))


@dataclass(frozen=True)
class Design:
    """Figures of merit as modalities × readers, NaN where unread. `left_out` adds an axis for the jackknife."""

    values: Array
    left_out: Array

    @property
    def was_read(self) -> Array:
        return ~np.isnan(self.values)

    @property
    def complete(self) -> bool:
        return bool(self.was_read.all())

    def average(self, modality: int) -> Mean:
        readers = self.was_read[modality]
        return mean_over_readers(self.values[modality, readers], self.left_out[modality, readers])

    def readers_for(self, first: int, second: int) -> Array:
        """Those who read both modalities, if two or more did; else those who read either."""
        both = self.was_read[first] & self.was_read[second]
        return both if both.sum() > 1 else self.was_read[first] | self.was_read[second]

    def difference(self, first: int, second: int) -> Mean:
        readers = self.readers_for(first, second)
        if not self.was_read[[first, second]][:, readers].all():
            return self._unpaired(first, second)
        gap = self._paired(first, second, readers)
        if not self.complete:
            return gap
        # The analysis of variance pools the error term over all the pairs of modalities.
        pairs = [self._paired(*pair, readers) for pair in combinations(range(len(self.values)), 2)]
        return Mean(
            value=gap.value,
            spread=float(np.mean([pair.spread for pair in pairs])),
            spread_freedom=gap.spread_freedom * (len(self.values) - 1),
            shared=float(np.mean([pair.shared for pair in pairs])),
        )

    def _paired(self, first: int, second: int, readers: Array) -> Mean:
        return mean_over_readers(
            self.values[first, readers] - self.values[second, readers],
            self.left_out[first, readers] - self.left_out[second, readers],
        )

    def _unpaired(self, first: int, second: int) -> Mean:
        """Other readers in each modality, as in Welch's test. The error from cases that both share cancels."""
        one, other = self.average(first), self.average(second)
        one_left_out, other_left_out = np.nanmean(self.left_out[[first, second]], axis=1)
        covariance = (len(one_left_out) - 1) * np.cov(one_left_out, other_left_out, bias=True)[0, 1]
        spread = one.spread + other.spread
        uncertainty = one.spread**2 / one.spread_freedom + other.spread**2 / other.spread_freedom
        freedom = spread**2 / uncertainty if uncertainty else np.inf
        return Mean(one.value - other.value, spread, freedom, one.shared + other.shared - 2 * covariance)


def mean_over_readers(values: Array, left_out: Array) -> Mean:
    """With one reader, only the cases are random."""
    readers = len(values)
    own_variances = jackknife_variance(left_out.T)
    if readers == 1:
        return Mean(float(values[0]), 0.0, np.inf, float(own_variances[0]))
    covariances = jackknife_variance(left_out.sum(axis=0)) - own_variances.sum()
    between_readers = covariances / (readers * (readers - 1))
    return Mean(float(values.mean()), float(values.var(ddof=1)) / readers, readers - 1, float(between_readers))


def ratio(value: float, standard_error: float) -> float:
    """The t statistic. No difference is none, even where it has no error."""
    if abs(value) < ROUNDING:
        return 0.0
    return value / standard_error if standard_error else np.inf


def f_tail(statistic: float, numerator_freedom: float, denominator_freedom: float) -> float:
    if np.isinf(denominator_freedom):
        return float(chdtrc(numerator_freedom, statistic * numerator_freedom))
    return float(fdtrc(numerator_freedom, denominator_freedom, statistic))
