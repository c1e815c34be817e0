"""The FROC paper's Figures 2 to 5, and the residuals of its fit."""

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.drawing import COLOURS, GREY, INK, styled
from recogstat.estimate import Array
from recogstat.froc import posterior
from recogstat.froc.curves import Curve, curve
from recogstat.froc.matching.matches import Matches
from recogstat.froc.plots.performance import DETECTION, rate_label
from recogstat.froc.power_law import PowerLaw

CROSSES = 20
HEIGHT = 3.1  # inches


def sampled_points(observed: Curve) -> Array:
    """Positions spread evenly along the curve as it looks on linear axes, with its last point."""
    evenly = np.linspace(0, len(observed.hits) - 1, 200).astype(int)
    candidates = np.union1d(observed.corners(2000), evenly)
    up = observed.hits[candidates] / max(observed.hits[-1], 1)
    across = observed.false_alarms[candidates] / max(observed.false_alarms[-1], 1)
    travelled = up + across
    stops = np.linspace(0, travelled[-1], CROSSES + 1)[1:]
    return np.unique(candidates[np.searchsorted(travelled, stops).clip(0, len(candidates) - 1)])


@styled
def paper_curve(matches: Matches, bars: bool, law: PowerLaw | None = None, ax: Axes | None = None) -> Axes:
    """The curve on linear axes, with a cross at each of 20 thresholds: the paper's Figure 2, 3 or 5.

    Parameters
    ----------
    matches
        The system to draw.
    bars
        Whether to add one standard deviation of each posterior, both ways (Figure 3).
    law
        A fitted power law to draw through the crosses (Figure 5).
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from recogstat.froc import simulate
    >>> matches = simulate.Study(images=20).run(np.random.default_rng(0))
    >>> paper_curve(matches, bars=True).get_xlabel()
    'False alarms per image'
    """
    ax = drawing.axes(ax, rate_label(matches), DETECTION, HEIGHT)
    observed = curve(matches)
    points = sampled_points(observed)
    rates, heights = observed.rate[points], observed.detection_probability[points]
    if bars:
        across = posterior.false_alarm_sigma(observed.false_alarms[points]) / observed.exposure
        up = posterior.detection_sigma(observed.hits[points], observed.targets)
        ax.errorbar(rates, heights, yerr=up, xerr=across, fmt="none", ecolor=COLOURS[0], elinewidth=1)
    if law is None:
        corners = observed.corners(400)
        ax.plot(observed.rate[corners], observed.detection_probability[corners], color=GREY, linewidth=0.8)
        ax.plot(rates, heights, "x", color=INK)
    else:
        grid = np.linspace(0, 1, 120)[1:] ** 3 * rates[-1]  # dense near zero, where the law is steep
        ax.plot(grid, law(grid), label="Power law", **drawing.look(1))
        ax.plot(rates, heights, "x", color=INK, label="Observed")
    drawing.percent_axis(ax, min(0, ax.get_ylim()[0]))
    ax.locator_params(axis="x", nbins=6)
    ax.xaxis.set_major_formatter(lambda value, _: drawing.compact(value))
    drawing.legend(ax)
    return ax


@styled
def log_fit(matches: Matches, law: PowerLaw, ax: Axes | None = None) -> Axes:
    """The fitted points on logarithmic axes, with one standard deviation of their logarithms: the paper's Figure 4.

    Parameters
    ----------
    matches
        The system to draw.
    law
        Its fit, from `fit_power_law`.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from recogstat.froc import fit_power_law, simulate
    >>> matches = simulate.Study(images=20).run(np.random.default_rng(0))
    >>> log_fit(matches, fit_power_law(matches)).get_yscale()
    'log'
    """
    ax = drawing.axes(ax, rate_label(matches), DETECTION, HEIGHT)
    observed = curve(matches)
    hits, false_alarms = observed.hits[law.points], observed.false_alarms[law.points]
    rates, heights = false_alarms / observed.exposure, hits / observed.targets
    left, right = log_bar(rates, posterior.log_false_alarm_variance(false_alarms))
    bottom, top = log_bar(heights, posterior.log_detection_variance(hits, observed.targets))

    ax.plot(rates, law(rates), label="Power law", **drawing.look(1))
    ax.hlines(heights, left, right, color=COLOURS[0], linewidth=1)
    ax.vlines(rates, bottom, top, color=COLOURS[0], linewidth=1)
    ax.plot(rates, heights, "x", color=INK, label="Observed")

    drawn = np.concatenate([bottom, top, law(rates)])
    drawing.log_axis(ax, "x", left.min() / 1.1, right.max() * 1.2)
    drawing.log_axis(ax, "y", drawn.min() / 1.1, drawn.max() * 1.1, drawing.percent)
    drawing.legend(ax)
    return ax


def log_bar(values: Array, log_variance: Array) -> tuple[Array, Array]:
    """The ends of a bar that reaches one standard deviation of the logarithm each way."""
    factor = np.exp(np.sqrt(log_variance))
    return values / factor, values * factor


@styled
def residuals(matches: Matches, law: PowerLaw, ax: Axes | None = None) -> Axes:
    """How far each fitted point lies from the power law, with its interval as a band.

    Parameters
    ----------
    matches
        The system to draw.
    law
        Its fit, from `fit_power_law`.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from recogstat.froc import fit_power_law, simulate
    >>> matches = simulate.Study(images=20).run(np.random.default_rng(0))
    >>> residuals(matches, fit_power_law(matches)).get_ylabel()
    'log (observed ÷ law)'
    """
    ax = drawing.axes(ax, rate_label(matches), "log (observed ÷ law)", 2.6, left=0.18)
    rates = curve(matches).rate[law.points]
    ax.axhline(0, linewidth=1.2, **drawing.look(1))
    ax.fill_between(rates, law.residuals.low, law.residuals.high, color=COLOURS[0], alpha=0.16, linewidth=0)
    ax.plot(rates, law.residuals.value, "o-", color=COLOURS[0], markersize=3.5, linewidth=1)
    drawing.log_axis(ax, "x", rates[0] / 1.2, rates[-1] * 1.2)
    return ax
