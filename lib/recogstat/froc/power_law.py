"""The power law P = exp(a) · rate^b, fitted by the paper's χ², with intervals and a verdict that hold."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from recogstat.errors import InputError
from recogstat.estimate import Array, Estimate, symmetric
from recogstat.froc import posterior
from recogstat.froc.curves import Curve, curve
from recogstat.froc.matching.matches import Matches
from recogstat.froc.resampling import RESAMPLES, Resamples

POINTS = 20


@dataclass(frozen=True)
class PowerLaw:
    """log P = `intercept` + `exponent` · log rate, in natural logarithms.

    The `paper_` intervals and `chi_square` treat the points as independent, which they are not. `p_value` is the
    chance of so large a χ² if the law is true, given how the points move together when the study is resampled.
    """

    exponent: Estimate
    intercept: Estimate
    paper_exponent: Estimate
    paper_intercept: Estimate
    chi_square: float
    p_value: float
    points: Array  # positions on the curve
    residuals: Estimate  # of log P at those points

    def __call__(self, rate: Array) -> Array:
        return np.exp(self.intercept.value) * np.asarray(rate) ** self.exponent.value


def fit_points(observed: Curve, count: int = POINTS) -> Array:
    """Thresholds whose false-alarm counts are evenly spaced in the logarithm. The paper drops counts of zero."""
    usable = np.flatnonzero((observed.hits > 0) & (observed.false_alarms > 0))
    if not len(usable):
        return usable
    last = observed.false_alarms[-1]
    first = max(observed.false_alarms[usable[0]], min(5, last // 10))  # the logarithm of a few is far from normal
    points = np.searchsorted(observed.false_alarms, np.geomspace(first, last, count).round())
    points = np.maximum(points, usable[0])
    return points[np.unique(observed.false_alarms[points], return_index=True)[1]]


def can_fit(matches: Matches) -> bool:
    return has_slope(curve(matches), fit_points(curve(matches)))


def has_slope(observed: Curve, points: Array) -> bool:
    return len(np.unique(observed.false_alarms[points])) >= 3 and len(np.unique(observed.hits[points])) >= 2


def fit_line(x: Array, y: Array, x_variance: Array, y_variance: Array) -> tuple[Array, Array, Array]:
    """Minimize Σ (y - a - bx)² / (var y + b² var x) along the last axis, by York's iteration. Gives a, b, weights."""
    slope = np.zeros((*x.shape[:-1], 1))
    for _ in range(200):
        weight = 1 / (y_variance + slope**2 * x_variance)
        x_mean, y_mean = (np.sum(weight * v, -1, keepdims=True) / weight.sum(-1, keepdims=True) for v in (x, y))
        lever = weight**2 * ((x - x_mean) * y_variance + slope * (y - y_mean) * x_variance)
        previous, slope = (
            slope,
            np.sum(lever * (y - y_mean), -1, keepdims=True) / np.sum(lever * (x - x_mean), -1, keepdims=True),
        )
        if np.abs(slope - previous).max() < 1e-12:
            break
    return (y_mean - slope * x_mean)[..., 0], slope[..., 0], weight


def fit_power_law(
    matches: Matches,
    *,
    thresholds: Array | None = None,
    level: float = 0.95,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> PowerLaw:
    """Fit at `thresholds`, each keeping the marks that score at least that much, or else at 20 chosen ones."""
    observed = curve(matches)
    if thresholds is None:
        points = fit_points(observed)
    else:
        points = np.sort(np.searchsorted(-observed.threshold, -np.asarray(thresholds), side="right") - 1)
        points = points[(observed.hits[points] > 0) & (observed.false_alarms[points] > 0)]
    hits, alarms = observed.hits[points], observed.false_alarms[points]
    if not has_slope(observed, points):
        raise InputError(
            f"{matches.name}: a power law needs hits that rise over three counts of false alarms. "
            "Keep lower scores too."
        )
    x, y = np.log(alarms / observed.exposure), np.log(hits / observed.targets)
    variances = posterior.log_false_alarm_variance(alarms), posterior.log_detection_variance(hits, observed.targets)
    intercept, exponent, weight = fit_line(x, y, *variances)
    residuals = y - intercept - exponent * x
    paper_errors = np.sqrt(np.linalg.inv([[weight.sum(), weight @ x], [weight @ x, weight @ x**2]]).diagonal())

    drawn = Resamples(matches, resamples, seed)
    heights, counts = drawn.at(observed.threshold[points])
    xs, ys = np.log(counts / drawn.exposure()[:, None]), np.log(heights)
    intercepts, exponents, _ = fit_line(xs, ys, *variances)
    drawn_residuals = ys - intercepts[:, None] - exponents[:, None] * xs

    def spread(value: Array, draws: Array) -> Estimate:
        return symmetric(value[()], np.sqrt(draws.var(axis=0) * drawn.inflation), level, drawn.freedom)

    chi_square = float(weight @ residuals**2)
    return PowerLaw(
        spread(exponent, exponents),
        spread(intercept, intercepts),
        symmetric(exponent[()], paper_errors[1], level),
        symmetric(intercept[()], paper_errors[0], level),
        chi_square,
        chance_of(chi_square, np.cov(drawn_residuals * weight**0.5, rowvar=False), drawn.freedom),
        points,
        spread(residuals, drawn_residuals),
    )


def chance_of(chi_square: float, covariance: Array, freedom: float) -> float:
    """A sum of squares of correlated terms is nearly a scaled χ² with fewer degrees of freedom (Satterthwaite)."""
    mean = np.trace(covariance)
    terms = mean**2 / np.square(covariance).sum()
    return float(fdtrc(terms, terms * min(freedom, 1e6), chi_square / mean))
