"""FPIR against the threshold, in a gallery of any size."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import ROUNDING, Array, Estimate, critical_value
from recogstat.gallery.forecasting.scale import fit_scale
from recogstat.gallery.forecasting.searches import Searches, nearly_all

FITTED = 50  # independent searches, from the highest down, to which the tail is fitted
HEADROOM = 0.1  # how far past the highest score the tail reaches, on a scale that runs from 0 to 1
FEWEST_EXPECTED = 0.5  # false identifications in the present test: the fitted tail is not trusted under this

DISPERSION = 1.5  # the variance of a count of them over its mean, since two look-alikes often match both ways
SHAPE_ERROR = 0.18  # the standard error of the tail's log rate, as a share of how far it is carried
EXPONENT_ERRORS = 0.05, 0.35  # of the power of the size by which the rate grows: near an FPIR of 0, and near 1
TABLE_ROWS = 60  # in the fitted part of the curve, and again in the counted part


@dataclass(frozen=True)
class FalsePositives:
    """A table along falling `thresholds`. A rate is held as log(-log(1 - FPIR)), in which errors are symmetric.

    The data reach an FPIR from `lowest` to `highest`. The table may go further, for the sake of the intervals.
    """

    thresholds: Array
    log_rate: Array
    standard_error: Array
    lowest: float
    highest: float = 1.0

    def threshold(self, fpir: float, level: float) -> Estimate:
        wanted = to_log_rate(fpir)
        margin = critical_value(level) * np.interp(wanted, self.log_rate, self.standard_error)
        value = np.interp(wanted, self.log_rate, self.thresholds)
        low = np.interp(wanted + margin, self.log_rate, self.thresholds, right=-np.inf)
        high = np.interp(wanted - margin, self.log_rate, self.thresholds, left=np.inf)
        return Estimate(value, low, high)

    def fpir(self, threshold: float, level: float) -> Estimate:
        """Past the data's reach there is no value, and the upper bound is that of the lowest rate in reach."""
        log_rate = float(np.interp(-threshold, -self.thresholds, self.log_rate))
        in_reach = max(log_rate, float(to_log_rate(self.lowest)))
        margin = critical_value(level) * np.interp(in_reach, self.log_rate, self.standard_error)
        if log_rate < in_reach or threshold > self.thresholds[0]:
            return Estimate(np.nan, 0.0, to_fpir(in_reach + margin))
        return Estimate(to_fpir(log_rate), to_fpir(log_rate - margin), to_fpir(log_rate + margin))


def to_log_rate(fpir: Array | float) -> Array:
    return np.log(-np.log1p(-np.minimum(fpir, 1 - ROUNDING)))


def to_fpir(log_rate: Array | float) -> Array:
    return -np.expm1(-np.exp(log_rate))


def counted(searches: Searches, size: int) -> FalsePositives:
    """Up to the observed size, with no model. A new search passes the j-th highest of m with chance j/(m + 1)."""
    thresholds, count = searches.counted_curve(size)
    fpir = count / (len(searches) + 1)
    # A smaller gallery has a lower rate at the same threshold, but as many searches bear on it.
    passing = np.searchsorted(-searches.best, -thresholds, side="right")
    variance = len(searches) / searches.trials / passing / np.sqrt(1 - fpir)
    kept_enough = nearly_all(1 - searches.chance_of_none(size)[-1], 1)
    highest = 1.0 if kept_enough else float(fpir[-1])
    return FalsePositives(thresholds, to_log_rate(fpir), np.sqrt(variance), float(fpir[0]), highest)


def extended(searches: Searches, mates: Array, size: int) -> FalsePositives:
    """Beyond the observed size: the present rates, with a fitted tail, times the reach to a measured power."""
    design_effect = len(searches) / searches.trials
    thresholds, count, fitted = present_curve(searches, mates, design_effect)
    count = count / design_effect
    log_reach = np.log(size / searches.rivals)
    # Too few searches pass a strict threshold to measure the exponent, so it is read at a looser one.
    looser = np.minimum(4 * count + 8, np.maximum(count, 1.5 * FITTED))
    exponent = growth_exponent(searches, looser * design_effect)
    present_rate = to_log_rate(count * design_effect / (len(searches) + 1))
    log_rate = np.maximum.accumulate(present_rate + exponent * log_reach)

    carried = np.log(fitted / count).clip(0)
    sampling = DISPERSION * (1 + carried**2) / np.maximum(count, fitted)
    exponent_error = np.interp(to_fpir(log_rate), (0, 1), EXPONENT_ERRORS)
    variance = sampling + (SHAPE_ERROR * carried) ** 2 + (exponent_error * log_reach) ** 2
    lowest = to_fpir(np.interp(np.log(FEWEST_EXPECTED), np.log(count), log_rate))
    return FalsePositives(thresholds, log_rate, np.sqrt(variance), float(lowest))


def present_curve(searches: Searches, mates: Array, design_effect: float) -> tuple[Array, Array, float]:
    """Falling thresholds, the searches expected to pass each, and the independent searches that the tail rests on."""
    thresholds, count = searches.counted_curve(searches.rivals)
    wanted = max(min(FITTED * design_effect, len(searches) // 5), 4)
    base = min(int(np.searchsorted(count, wanted)), len(count) - 1)
    tail_count = np.geomspace(FEWEST_EXPECTED / 100, count[base], TABLE_ROWS, endpoint=False)
    tail_thresholds = fitted_tail(searches, mates, thresholds[base], tail_count)
    rows = np.unique(np.geomspace(base + 1, len(count), TABLE_ROWS).round().astype(int)) - 1
    return np.append(tail_thresholds, thresholds[rows]), np.append(tail_count, count[rows]), count[base] / design_effect


def fitted_tail(searches: Searches, mates: Array, base: float, counts: Array) -> Array:
    """The thresholds above `base` that so many searches are expected to pass.

    The tail ends just past the highest score, and is exponential in the log of the distance from there. Averaged
    over the error of its fitted mean, it keeps its rate on new searches.
    """
    scale = fit_scale(mates, searches.top)
    end = 1 + HEADROOM
    start = scale.position(np.array(base))
    excess = np.log((end - start) / (end - scale.position(searches.best[searches.best >= base])))
    # Of equal scores at the base, about half would lie above it if they were not rounded.
    above = (np.count_nonzero(excess) + len(excess) - 1) / 2
    depth = excess.sum() * ((len(excess) / counts) ** (1 / max(above, 1)) - 1)
    return np.maximum(scale.score(end - (end - start) * np.exp(-depth)), base)


def growth_exponent(searches: Searches, counts: Array) -> Array:
    """How fast -log(1 - FPIR) grows with the size, as a power, at the thresholds that so many searches pass.

    Taking one subject out of the gallery saves only a search that no second subject passes, so the slope at the
    observed size is the share of such searches (Good and Turing). It is 1 if false matches fall on all searches alike.
    """
    places = np.minimum(counts, len(searches) // 2).astype(int)
    thresholds = np.maximum(searches.best[places], searches.best[np.isfinite(searches.best)][-1])
    once, twice = (
        np.searchsorted(np.sort(-searches.top[:, column]), -thresholds, side="right") / (len(searches) + 1)
        for column in (0, 1)
    )
    return np.minimum((once - twice) / (1 - once) / -np.log1p(-once), 1)
