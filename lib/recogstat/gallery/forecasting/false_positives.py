"""FPIR against the threshold, in a gallery of any size."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from recogstat.estimate import ROUNDING, Array, Estimate, critical_value
from recogstat.gallery.forecasting.margins import tenfolds
from recogstat.gallery.forecasting.scale import fit_scale
from recogstat.gallery.forecasting.searches import Searches, nearly_all

FITTED = 50  # independent searches, from the highest down, to which the tail is fitted
HEADROOM = 0.1  # how far past the highest score the tail reaches, on a scale that runs from 0 to 1
FEWEST_FITTED = 3
LONGEST_GAP = 12.0  # in median gaps; one exponential gap in 4,000 is longer
FEWEST_EXPECTED = 0.5  # false identifications in the present test: the fitted tail is not trusted under this
FEWEST_FOR_EXPONENT = 10  # independent searches that pass the threshold at which it is read

DISPERSION = 1.5  # the variance of a count of them over its mean, since two look-alikes often match both ways
SHAPE_ERROR = 0.25  # how much heavier the tail may be: a standard error, as a share of how far it is carried
EXPONENT_ERRORS = 0.05, 0.35  # of the power of the size by which the rate grows: near an FPIR of 0, and near 1
TABLE_ROWS = 200


@dataclass(frozen=True)
class FalsePositives:
    """A table along falling `thresholds`. A rate is held as log(-log(1 - FPIR)), in which errors are symmetric.

    The data reach an FPIR from `lowest` to `highest`. The table may go further, for the sake of the intervals.
    """

    thresholds: Array
    log_rate: Array
    error_below: Array
    error_above: Array
    lowest: float
    highest: float = 1.0

    def threshold(self, fpir: float, level: float) -> Estimate:
        wanted = float(to_log_rate(fpir))
        below, above = self.margins(wanted, level)
        value = np.interp(wanted, self.log_rate, self.thresholds)
        low = np.interp(wanted + below, self.log_rate, self.thresholds, right=-np.inf)
        high = np.interp(wanted - above, self.log_rate, self.thresholds, left=np.inf)
        return Estimate(value, low, high)

    def fpir(self, threshold: float, level: float) -> Estimate:
        """Past the data's reach there is no value, and the upper bound is that of the lowest rate in reach."""
        log_rate = float(np.interp(-threshold, -self.thresholds, self.log_rate))
        in_reach = max(log_rate, float(to_log_rate(self.lowest)))
        below, above = self.margins(in_reach, level)
        if log_rate < in_reach or threshold > self.thresholds[0]:
            return Estimate(np.nan, 0.0, to_fpir(in_reach + above))
        return Estimate(to_fpir(log_rate), to_fpir(log_rate - below), to_fpir(log_rate + above))

    def margins(self, log_rate: float, level: float) -> list[float]:
        """How far the true log rate may lie below and above."""
        errors = self.error_below, self.error_above
        return [critical_value(level) * np.interp(log_rate, self.log_rate, each) for each in errors]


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
    error = np.sqrt(len(searches) / searches.trials / passing / np.sqrt(1 - fpir))
    kept_enough = nearly_all(1 - searches.chance_of_none(size)[-1], 1)
    highest = 1.0 if kept_enough else float(fpir[-1])
    return FalsePositives(thresholds, to_log_rate(fpir), error, error, float(fpir[0]), highest)


def extended(searches: Searches, mates: Array, size: int) -> FalsePositives:
    """Beyond the observed size: the present rates, with a fitted tail, times the reach to a measured power."""
    thresholds, present, fitted = present_curve(searches, mates)
    log_reach = np.log(size / searches.rivals)
    log_rate = np.linspace(present[0], present[-1] + log_reach, TABLE_ROWS)
    fpir = to_fpir(log_rate)
    needed_now = np.maximum.accumulate(log_rate - log_reach * growth_exponent(searches, fpir))

    count = to_fpir(needed_now) * searches.trials
    carried = np.log(fitted / count).clip(0)
    sampling = DISPERSION * (1 + carried**2) / np.maximum(count, fitted)
    exponent_error = np.interp(fpir, (0, 1), EXPONENT_ERRORS) * tenfolds(size / searches.rivals)
    below = np.hypot(np.sqrt(sampling), exponent_error * log_reach)
    above = np.hypot(below, SHAPE_ERROR * carried)
    lowest = to_fpir(np.interp(FEWEST_EXPECTED, count, log_rate))
    return FalsePositives(np.interp(needed_now, present, thresholds), log_rate, below, above, float(lowest))


def present_curve(searches: Searches, mates: Array) -> tuple[Array, Array, float]:
    """Falling thresholds, their log rates at the observed size, and the independent searches that the tail rests on.

    The tail ends just past the highest score, and is exponential in the log of the distance from there.
    """
    thresholds, count = searches.counted_curve(searches.rivals)
    scale, end = fit_scale(mates, searches.top), 1 + HEADROOM
    heights = -np.log(end - scale.position(thresholds))
    design_effect = len(searches) / searches.trials
    wanted = min(FITTED * design_effect, len(searches) // 5)
    base, spread = fit_tail(heights, count, wanted, FEWEST_FITTED * design_effect)

    tail_count = np.geomspace(FEWEST_EXPECTED / 100, count[base], TABLE_ROWS, endpoint=False)
    # About spread × log(count[base] / tail_count). Allowing for the spread's error keeps the rate on new searches.
    fitted = count[base] / design_effect
    rise = spread * fitted * np.expm1(np.log(count[base] / tail_count) / max(fitted, 1))
    tail = np.maximum(scale.score(end - np.exp(-heights[base] - rise)), thresholds[base])
    rates = np.append(tail_count, count[base:]) / (len(searches) + 1)
    return np.append(tail, thresholds[base:]), to_log_rate(rates), fitted


def fit_tail(heights: Array, count: Array, wanted: float, fewest: float) -> tuple[int, float]:
    """Where among the falling `heights` an exponential tail starts, and its mean excess. `count` searches pass each."""
    base = min(max(int(np.searchsorted(count, max(wanted, fewest))), 1), len(count) - 1)
    spreads = -np.diff(heights[: base + 1]) / np.diff(digamma(count[: base + 1]))
    # Duplicates stand apart from the other non-mates. Above the gap between the two, they alone are the tail.
    gaps = np.flatnonzero((spreads > LONGEST_GAP * np.median(spreads)) & (count[:base] >= fewest))
    if len(gaps):
        base = max(int(gaps[spreads[gaps].argmax()]), 1)
    spreads = np.minimum(spreads[:base], LONGEST_GAP * np.median(spreads[:base]))
    return base, float(np.average(spreads, weights=np.diff(count[: base + 1])))


def growth_exponent(searches: Searches, fpir: Array) -> Array:
    """How fast -log(1 - FPIR) grows with the size, as a power, at the thresholds that give each `fpir` now.

    Taking one subject out of the gallery saves only a search that no second subject passes, so the slope at the
    observed size is the share of such searches (Good and Turing). It is 1 if false matches fall on all searches alike.
    """
    scored = searches.best[searches.best > -np.inf]
    passing = np.maximum(fpir, FEWEST_FOR_EXPONENT / searches.trials) * len(searches)
    thresholds = scored[np.minimum(passing, len(scored) // 2).astype(int)]
    once, twice = (
        np.searchsorted(np.sort(-searches.top[:, column]), -thresholds, side="right") / (len(searches) + 1)
        for column in (0, 1)
    )
    return np.minimum((once - twice) / (1 - once) / -np.log1p(-once), 1)
