"""The power law P = exp(a) · rate^b, fitted by the paper's χ². The paper stops at the line; the intervals are ours."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc

from recogstat.errors import InputError
from recogstat.estimate import Array, Estimate, symmetric
from recogstat.froc import posterior
from recogstat.froc.curves import Curve, curve
from recogstat.froc.matching.matches import Matches
from recogstat.froc.resampling import RESAMPLES, Resamples
from recogstat.froc.units import units_for
from recogstat.result import Result

POINTS = 20
MOST_ITERATIONS = 200


@dataclass(frozen=True, repr=False)
class PowerLaw(Result):
    """log P = `intercept` + `exponent` · log rate, in natural logarithms. Call it with rates to get P.

    Attributes
    ----------
    exponent, intercept : Estimate
        With intervals from resampling. Quote these.
    paper_exponent, paper_intercept : Estimate
        The same values, with the intervals that we derive from the paper's χ² under its assumption of independent
        points. The paper itself gives no interval. The points are cumulative, so these are too narrow.
    chi_square : float
        The paper's χ² at the best fit.
    p_value : float
        The chance of so large a χ² if the law is true, given how the points move together in the resamples.
    points : array
        The positions on the `Curve` that were fitted.
    residuals : Estimate
        Of log P at those points.
    """

    exponent: Estimate
    intercept: Estimate
    paper_exponent: Estimate
    paper_intercept: Estimate
    chi_square: float
    p_value: float
    points: Array
    residuals: Estimate

    def __call__(self, rate: ArrayLike) -> Array:
        return np.exp(self.intercept.value) * np.asarray(rate) ** self.exponent.value


@dataclass(frozen=True)
class Line:
    """A fit, or one for each resample. `weights` and `residuals` have the points along their last axis."""

    intercept: Array
    slope: Array
    weights: Array
    residuals: Array


def fit_power_law(
    matches: Matches,
    *,
    thresholds: ArrayLike | None = None,
    level: float = 0.95,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> PowerLaw:
    """Fit a straight line to the curve on logarithmic axes, and test whether that is its shape.

    The line minimizes the paper's χ² = Σ (log P - a - b log rate)² / (var log P + b² var log rate), whose variances
    are those of its Beta and Gamma posteriors. As there, points with no hit or no false alarm are left out.

    Parameters
    ----------
    matches : Matches
    thresholds : array, optional
        Where to read the curve; each keeps the marks that score at least that much. By default up to 20, evenly
        spaced in the logarithm of the false alarms.
    level, resamples, seed
        As for `Summary`.

    Returns
    -------
    PowerLaw

    Examples
    --------
    >>> from recogstat import froc
    >>> from recogstat.froc.simulate import Study
    >>> law = froc.fit_power_law(Study(images=100, exponent=0.35).run(np.random.default_rng(0)))
    >>> print(f"{law.exponent:.2f}")
    0.34 (0.30 to 0.39)
    """
    observed = curve(matches)
    points = fit_points(observed) if thresholds is None else points_at(observed, thresholds)
    if not has_slope(observed, points):
        raise InputError(
            f"{matches.name}: a power law needs hits that rise over three counts of false alarms. "
            "Keep lower scores too."
        )
    x_variance = posterior.log_false_alarm_variance(observed.false_alarms[points])
    y_variance = posterior.log_detection_variance(observed.hits[points], observed.targets)
    x = np.log(observed.rate[points])
    line = fit_line(x, np.log(observed.detection_probability[points]), x_variance, y_variance)
    chi_square = float(line.weights @ line.residuals**2)
    intercept_error, slope_error = errors_if_independent(x, line.weights)

    drawn = Resamples(matches, units_for([matches]), resamples, seed)
    found, alarms = drawn.at(observed.threshold[points])
    refitted = fit_line(np.log(alarms / drawn.exposure()).T, np.log(found).T, x_variance, y_variance)
    covariance = np.cov(refitted.residuals * line.weights**0.5, rowvar=False)

    def with_interval(value: Array, draws: Array) -> Estimate:
        return symmetric(value[()], np.sqrt(drawn.variance(draws.T)), level, drawn.degrees_of_freedom)

    return PowerLaw(
        exponent=with_interval(line.slope, refitted.slope),
        intercept=with_interval(line.intercept, refitted.intercept),
        paper_exponent=symmetric(line.slope[()], slope_error, level),
        paper_intercept=symmetric(line.intercept[()], intercept_error, level),
        chi_square=chi_square,
        p_value=tail_probability(chi_square, covariance, drawn.degrees_of_freedom),
        points=points,
        residuals=with_interval(line.residuals, refitted.residuals),
    )


def can_fit(matches: Matches) -> bool:
    """Whether the curve has enough points for `fit_power_law`."""
    return has_slope(curve(matches), fit_points(curve(matches)))


def has_slope(observed: Curve, points: Array) -> bool:
    return len(np.unique(observed.false_alarms[points])) >= 3 and len(np.unique(observed.hits[points])) >= 2


def fit_points(observed: Curve, count: int = POINTS) -> Array:
    """Points whose counts of false alarms are evenly spaced in the logarithm."""
    usable = np.flatnonzero((observed.hits > 0) & (observed.false_alarms > 0))
    if not len(usable):
        return usable
    last = observed.false_alarms[-1]
    first = max(observed.false_alarms[usable[0]], min(5, last // 10))  # the logarithm of a few is far from normal
    points = np.searchsorted(observed.false_alarms, np.geomspace(first, last, count).round())
    points = np.maximum(points, usable[0])
    _, distinct = np.unique(observed.false_alarms[points], return_index=True)
    return points[distinct]


def points_at(observed: Curve, thresholds: ArrayLike) -> Array:
    points = np.sort(observed.index_of(thresholds))
    return points[(observed.hits[points] > 0) & (observed.false_alarms[points] > 0)]


def fit_line(x: Array, y: Array, x_variance: Array, y_variance: Array) -> Line:
    """Minimize Σ (y - a - bx)² / (var y + b² var x) along the last axis, by York's iteration."""

    def total(values: Array) -> Array:
        return values.sum(axis=-1, keepdims=True)

    slope = np.zeros((*x.shape[:-1], 1))
    for _ in range(MOST_ITERATIONS):
        weights = 1 / (y_variance + slope**2 * x_variance)
        x_mean = total(weights * x) / total(weights)
        y_mean = total(weights * y) / total(weights)
        leverage = weights**2 * ((x - x_mean) * y_variance + slope * (y - y_mean) * x_variance)
        previous = slope
        slope = total(leverage * (y - y_mean)) / total(leverage * (x - x_mean))
        if np.abs(slope - previous).max() < 1e-12:
            break
    intercept = y_mean - slope * x_mean
    return Line(intercept[..., 0], slope[..., 0], weights, y - intercept - slope * x)


def errors_if_independent(x: Array, weights: Array) -> Array:
    """The standard errors of the intercept and the slope that weighted least squares gives."""
    information = [[weights.sum(), weights @ x], [weights @ x, weights @ x**2]]
    return np.sqrt(np.linalg.inv(information).diagonal())


def tail_probability(chi_square: float, covariance: Array, degrees_of_freedom: float) -> float:
    """A sum of squares of correlated terms is nearly a scaled χ² with fewer degrees of freedom (Satterthwaite)."""
    mean = np.trace(covariance)
    terms = mean**2 / np.square(covariance).sum()
    return float(fdtrc(terms, terms * min(degrees_of_freedom, 1e6), chi_square / mean))
