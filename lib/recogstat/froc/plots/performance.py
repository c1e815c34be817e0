"""The FROC curve with its band, and the precision-recall curve."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.drawing import INK, styled
from recogstat.estimate import Array, Estimate
from recogstat.froc.curves import curve
from recogstat.froc.matching.matches import Matches
from recogstat.froc.precision_recall import PrecisionRecall
from recogstat.froc.summaries import Summary

DETECTION = "Detection probability"
MOST_BANDS = 4  # more would hide one another
MOST_NAMED = len(drawing.COLOURS)
UNNAMED: dict[str, Any] = {"color": "#c3cad1", "linewidth": 0.8, "zorder": 1}
Position = tuple[Estimate, Estimate]  # a false-alarm rate, and a detection probability


def rate_label(matches: Matches) -> str:
    return f"False alarms {matches.unit}"


def miss_rate(detection: Estimate) -> Estimate:
    return Estimate(1 - detection.value, 1 - detection.high, 1 - detection.low)


def line_style(index: int, names: Sequence[str]) -> dict[str, Any]:
    """The first few lines each have a colour and a name. The rest are grey, under one entry of the legend."""
    if len(names) == 1:
        return drawing.look(index)
    if index < MOST_NAMED:
        return drawing.look(index) | {"label": drawing.label(names[index])}
    if index == MOST_NAMED:
        return UNNAMED | {"label": f"{len(names) - MOST_NAMED} more"}
    return UNNAMED


@styled
def curves(
    summaries: Sequence[Summary],
    rates: Sequence[float],
    misses: bool = False,
    ax: Axes | None = None,
    *,
    positions: Sequence[Position] = (),
) -> Axes:
    """FROC curves on a logarithmic axis of false alarms. Up to four have a band: the interval at each rate.

    Parameters
    ----------
    summaries
        One for each curve. The first eight are named, and the rest are grey.
    rates
        The false-alarm rates that must be in view. Each gets a marker, unless there are `positions`.
    misses
        Whether to draw the miss rate, on a logarithmic axis, in place of the detection probability.
    ax
        Where to draw. By default, in a new figure.
    positions
        For each curve, the false-alarm rate and the detection probability of one threshold, to mark with bars.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from recogstat.froc import simulate
    >>> summary = Summary(simulate.Study(images=20).run(np.random.default_rng(0)))
    >>> curves([summary], [0.5, 1, 2], misses=True).get_ylabel()
    'Miss rate'
    """
    ax = drawing.axes(ax, rate_label(summaries[0].matches), "Miss rate" if misses else DETECTION)
    names = [summary.matches.name for summary in summaries]
    ends = [curve(summary.matches).rate[-1] for summary in summaries]
    wanted = [*rates, *(rate.value for rate, _ in positions if rate.value > 0)]
    left = min(wanted) / 3
    right = min(max(*ends, *wanted), max(wanted) * 16)

    drawn = []
    for index, (summary, end) in enumerate(zip(summaries, ends)):
        grid = np.union1d(np.geomspace(left, right, 240), [*rates, np.clip(end, left, right)])
        heights = heights_at(summary, grid, with_band=len(summaries) <= MOST_BANDS)
        drawn.append(miss_rate(heights) if misses else heights)
        draw_curve(ax, grid, drawn[-1], end, line_style(index, names))
        if index < MOST_NAMED and not positions:
            marked = drawn[-1].value[np.searchsorted(grid, rates)]
            ax.plot(rates, marked, drawing.MARKERS[index], color=drawing.COLOURS[index])
    for index, (rate, detection) in enumerate(positions[:MOST_NAMED]):
        draw_position(ax, rate, miss_rate(detection) if misses else detection, index)
    if min(ends) < right:
        ax.plot([], [], ":", color=INK, linewidth=1, label="Past the last mark")

    drawing.log_axis(ax, "x", left, right * 1.1)
    scale_heights(ax, drawn, misses)
    drawing.legend(ax)
    return ax


def heights_at(summary: Summary, rates: Array, with_band: bool) -> Estimate:
    if with_band:
        return summary.detection_probability(rates)
    observed = curve(summary.matches)
    heights = observed.read(rates, observed.exposure)
    return Estimate(heights, heights, heights)


def draw_curve(ax: Axes, rates: Array, heights: Estimate, end: float, style: Mapping[str, Any]) -> None:
    """One curve and its band, dotted past the rate at which its marks run out."""
    if (heights.low < heights.high).any():
        ax.fill_between(rates, heights.low, heights.high, color=style["color"], alpha=0.16, linewidth=0)
    ax.plot(rates[rates <= end], heights.value[rates <= end], **style)
    ax.plot(rates[rates >= end], heights.value[rates >= end], ":", color=style["color"], linewidth=1)


def draw_position(ax: Axes, rate: Estimate, height: Estimate, index: int) -> None:
    colour = drawing.COLOURS[index]
    ax.plot([rate.low, rate.high], [height.value] * 2, color=colour, linewidth=1)
    ax.plot([rate.value] * 2, [height.low, height.high], color=colour, linewidth=1)
    ax.plot(rate.value, height.value, drawing.MARKERS[index], color=colour, markeredgecolor=INK, markersize=7, zorder=3)


def scale_heights(ax: Axes, drawn: Sequence[Estimate], misses: bool) -> None:
    top = max(heights.high.max() for heights in drawn) or 1
    if misses:
        bottom = max(min(heights.low.min() for heights in drawn), top / 1000)
        drawing.log_axis(ax, "y", bottom / 1.3, top * 1.2, drawing.percent)
    else:
        drawing.percent_axis(ax, 0, min(1.02, 1.15 * top))


@styled
def precision_recall(results: Mapping[str, PrecisionRecall], ax: Axes | None = None) -> Axes:
    """Precision against recall, averaged over classes and IoU limits. The area under a curve is its average precision.

    Parameters
    ----------
    results
        What `froc.precision_recall` gives for each system, by its name.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from recogstat import froc
    >>> from recogstat.froc import simulate
    >>> matches = simulate.Study(images=20).run(np.random.default_rng(0))
    >>> precision_recall({"simulated": froc.precision_recall_curve(matches)}).get_ylabel()
    'Precision'
    """
    ax = drawing.axes(ax, "Recall (detection probability)", "Precision", 3.1)
    for index, result in enumerate(results.values()):
        ax.plot(result.recall, result.mean_curve, **line_style(index, list(results)))
    ticks = np.linspace(0, 1, 6)
    ax.set_xlim(0, 1)
    ax.set_xticks(ticks, [drawing.percent(tick) for tick in ticks])
    drawing.percent_axis(ax, 0, 1.02)
    drawing.legend(ax)
    return ax
