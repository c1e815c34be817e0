"""Figures of the FROC study. Each takes an optional `ax` and returns the axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from recogstat import drawing
from recogstat.drawing import COLOURS, GREY, INK, styled
from recogstat.errors import InputError
from recogstat.estimate import Array, Estimate
from recogstat.froc import posterior
from recogstat.froc.curves import curve
from recogstat.froc.geometry.shapes import BOX, centres
from recogstat.froc.matching.matches import Matches, select
from recogstat.froc.power_law import PowerLaw
from recogstat.froc.summaries import Summary

MOST_MARKS = 500
HEIGHT = "Detection probability"


def rate_label(matches: Matches) -> str:
    return f"False alarms {matches.unit}"


@styled
def curves(summaries: Sequence[Summary], rates: Sequence[float], misses: bool = False, ax: Axes | None = None) -> Axes:
    """Each curve with its pointwise band, and markers at `rates`. With `misses`, the miss rate on a log scale."""
    ax = drawing.axes(ax, rate_label(summaries[0].matches), "Miss rate" if misses else HEIGHT)
    ends = [curve(each.matches).rate[-1] for each in summaries]
    low, high = min(rates) / 3, min(max(*ends, *rates), max(rates) * 16)
    bottom, top = 1.0, 0.0
    for index, (summary, end) in enumerate(zip(summaries, ends)):
        grid = np.unique(np.append(np.geomspace(low, high, 240), [*rates, np.clip(end, low, high)]))
        band, look = summary.detection_probability(grid), drawing.look(index)
        if misses:
            band = Estimate(1 - band.value, 1 - band.high, 1 - band.low)
        if len(summaries) <= 4:
            ax.fill_between(grid, band.low, band.high, color=look["color"], alpha=0.16, linewidth=0)
        label = drawing.shorten(summary.matches.name) if len(summaries) > 1 else None
        ax.plot(grid[grid <= end], band.value[grid <= end], label=label, **look)
        ax.plot(grid[grid >= end], band.value[grid >= end], ":", color=look["color"], linewidth=1)
        ax.plot(rates, band.value[np.searchsorted(grid, rates)], drawing.MARKERS[index % 8], color=look["color"])
        bottom, top, late = min(bottom, band.low.min()), max(top, band.high.max()), band.value[-len(grid) // 4]
    if min(ends) < high:
        ax.plot([], [], ":", color=INK, linewidth=1, label="Past the curve's end")
    drawing.log_axis(ax, "x", low, high * 1.1)
    if misses:
        drawing.log_axis(ax, "y", max(bottom, top / 1000) / 1.3, top * 1.2, drawing.percent)
    else:
        drawing.percent_axis(ax, 0, min(1.02, 1.15 * top))
    drawing.legend(ax, "lower left" if misses else "lower right" if late > 0.55 * top else "upper left")
    return ax


def paper_points(matches: Matches, count: int = 20) -> Array:
    """Thresholds spread along the curve on linear axes, with its last point."""
    observed = curve(matches)
    corners = np.union1d(observed.corners(2000), np.linspace(0, len(observed.hits) - 1, 200).astype(int))
    along = observed.hits[corners] / max(observed.hits[-1], 1) + observed.false_alarms[corners] / max(
        observed.false_alarms[-1], 1
    )
    return np.unique(corners[np.searchsorted(along, np.linspace(0, along[-1], count + 1)[1:]).clip(0, len(along) - 1)])


@styled
def paper_curve(matches: Matches, bars: bool, law: PowerLaw | None = None, ax: Axes | None = None) -> Axes:
    """The paper's Figure 2; with its ±1σ `bars`, Figure 3; with the `law` too, Figure 5."""
    ax = drawing.axes(ax, rate_label(matches), HEIGHT, 3.3)
    observed, points = curve(matches), paper_points(matches)
    x, y = observed.rate[points], observed.detection_probability[points]
    if bars:
        across = posterior.false_alarm_sigma(observed.false_alarms[points]) / observed.exposure
        ax.errorbar(
            x,
            y,
            posterior.detection_sigma(observed.hits[points], observed.targets),
            across,
            "none",
            ecolor=COLOURS[0],
            elinewidth=1,
        )
    if law is None:
        corners = observed.corners(400)
        ax.plot(observed.rate[corners], observed.detection_probability[corners], color=GREY, linewidth=0.8)
    else:
        grid = np.linspace(0, 1, 120) ** 3 * x[-1]
        ax.plot(grid[1:], law(grid[1:]), label="Power law", **drawing.look(1))
    ax.plot(x, y, "x", color=INK, label="Observed" if law else None)
    drawing.percent_axis(ax, min(0, ax.get_ylim()[0]))
    ax.xaxis.set_major_formatter(lambda value, _: drawing.compact(value))
    drawing.legend(ax, "lower right")
    return ax


@styled
def log_fit(matches: Matches, law: PowerLaw, ax: Axes | None = None) -> Axes:
    """The paper's Figure 4: the fitted points on logarithmic axes, with ±1σ of their logarithms."""
    ax = drawing.axes(ax, rate_label(matches), HEIGHT, 3.3)
    observed = curve(matches)
    hits, alarms = observed.hits[law.points], observed.false_alarms[law.points]
    x, y = alarms / observed.exposure, hits / observed.targets
    across, up = (
        np.exp(np.sqrt(v))
        for v in (posterior.log_false_alarm_variance(alarms), posterior.log_detection_variance(hits, observed.targets))
    )
    ax.errorbar(
        x,
        y,
        (y - y / up, y * up - y),
        (x - x / across, x * across - x),
        "x",
        color=INK,
        ecolor=COLOURS[0],
        elinewidth=1,
        label="Observed",
    )
    ax.plot(x, law(x), label="Power law", **drawing.look(1))
    drawing.log_axis(ax, "x", (x / across).min() / 1.1, (x * across).max() * 1.2)
    heights = np.concatenate([y / up, y * up, law(x)])
    drawing.log_axis(ax, "y", heights.min() / 1.1, heights.max() * 1.1, drawing.percent)
    drawing.legend(ax, "lower right")
    return ax


@styled
def residuals(matches: Matches, law: PowerLaw, ax: Axes | None = None) -> Axes:
    ax = drawing.axes(ax, rate_label(matches), "log (observed ÷ law)", 2.6)
    x = curve(matches).rate[law.points]
    ax.axhline(0, linewidth=1.2, **drawing.look(1))
    ax.fill_between(x, law.residuals.low, law.residuals.high, color=COLOURS[0], alpha=0.16, linewidth=0)
    ax.plot(x, law.residuals.value, "o-", color=COLOURS[0], markersize=3.5, linewidth=1)
    drawing.log_axis(ax, "x", x[0] / 1.2, x[-1] * 1.2)
    return ax


@styled
def scene(
    matches: Matches,
    image: str,
    threshold: float,
    picture: tuple[Array, tuple[int, int]] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The paper's Figure 1: hits as green circles, misses as red squares and false alarms as yellow triangles."""
    row = matches.images["image"].index_of(image)
    targets = select(matches.targets, matches.targets["image"] == row)
    marks = matches.marks
    alarms = select(marks, (marks["image"] == row) & matches.is_false_alarm & (marks["score"] >= threshold))
    found = targets["score"] >= threshold
    if ax is None:
        height = 6.2 * min(picture[1][1] / picture[1][0], 1) + 0.5 if picture else 4.6
        frame = (0.02, 0.45 / height, 0.96, 1 - 0.65 / height) if picture else (0.14, 0.2, 0.82, 0.75)
        ax = Figure(figsize=(6.6, height)).add_axes(frame)
    kinds = (
        ("Hits", select(targets, found), "o", "#19d36b"),
        ("Misses", select(targets, ~found), "s", "#ff3b30"),
        ("False alarms", alarms, "^", "#ffd400"),
    )
    keys: dict[str, Any] = {}
    for label, rows, marker, colour in kinds:
        shown = select(rows, np.lexsort((*centres(rows), -rows["score"]))[:MOST_MARKS])
        x, y = centres(shown)[:2]
        label = f"{label} ({len(rows['score']):,})"
        # A black edge under each marker keeps it visible on any ground.
        keys[label] = tuple(
            ax.plot(x, y, marker, color=ink, markersize=8, markerfacecolor="none", markeredgewidth=width)[0]
            for ink, width in (("black", 2.6), (colour, 1.5))
        )
        if "x_min" in shown:
            left, top, right, bottom = (shown[edge] for edge in BOX)
            boxes = np.transpose([[left, top], [right, top], [right, bottom], [left, bottom]], (2, 0, 1))
            ax.add_collection(PolyCollection(list(boxes), facecolors="none", edgecolors=colour, linewidths=1.2))
    if picture:
        pixels, (width, tall) = picture
        x, y = (np.concatenate(axis) for axis in zip(centres(targets)[:2], centres(alarms)[:2]))
        if len(x) and ("longitude" in targets or np.mean((x >= -1) & (x <= width) & (y >= -1) & (y <= tall)) < 0.5):
            raise InputError(
                f"--pictures: the marks of image {image!r} lie off its picture. Give coordinates in its pixels."
            )
        ax.imshow(pixels, "gray", vmin=0, vmax=255, extent=(-0.5, width - 0.5, tall - 0.5, -0.5), interpolation="none")
        ax.set(xlim=(-0.5, width - 0.5), ylim=(tall - 0.5, -0.5))
        ax.set_axis_off()
    else:
        ax.set(
            xlabel="Longitude (°)" if "longitude" in targets else "x (the files' units)",
            ylabel="Latitude (°)" if "longitude" in targets else "y (the files' units)",
        )
        ax.set_aspect("equal", "datalim")
        ax.yaxis.set_inverted("longitude" not in targets and ax.get_ylim()[0] < 1e5)  # pixels count down, maps up
    ax.figure.legend(list(keys.values()), list(keys), loc="lower center", ncols=3)
    return ax
