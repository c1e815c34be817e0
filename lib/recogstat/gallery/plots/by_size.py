"""What the figures against gallery size share."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.estimate import Array, Estimate
from recogstat.gallery.forecasting.tail import VALIDATED_REACH
from recogstat.gallery.scoring.scores import Scores

MOST_BANDS = 4
BAND_OPACITY = 0.16
PALE = "#c3cad1"


def size_axes(ax: Axes | None, scores: Scores, y_label: str) -> Axes:
    return drawing.axes(ax, f"Gallery size ({scores.unit}s)", y_label)


def size_grid(scores: Scores, smallest: int, largest: int, points: int = 40) -> Array:
    """Sizes evenly spaced on a log scale, with the observed one and the end of the validated reach among them."""
    if scores.at_chance:
        largest = scores.size
    largest = max(largest, scores.size)
    landmarks = [scores.size, min(VALIDATED_REACH * scores.size, largest)]
    return np.union1d(np.geomspace(min(smallest, scores.size), largest, points).round(), landmarks).astype(np.int64)


def smallest_drawn(scores: Scores) -> int:
    if not scores.complete:  # a much smaller gallery would keep few of a list's candidates
        return max(2 * scores.size // scores.depth, 2)
    return 10 if scores.size > 40 else 2


def draw_curve(ax: Axes, observed: int, sizes: Array, values: Array, index: int, label: str) -> None:
    """Solid up to a marker at the observed size, and dashed from there to the end of the validated reach."""
    colour = drawing.look(index)["color"]
    marker = drawing.MARKERS[index % len(drawing.MARKERS)]
    seen = sizes <= observed
    forecast = (sizes >= observed) & (sizes <= VALIDATED_REACH * observed)
    ax.plot(sizes[seen], values[seen], color=colour, marker=marker, markevery=[-1], label=drawing.label(label))
    ax.plot(sizes[forecast], values[forecast], "--", color=colour)


def draw_band(ax: Axes, x: Array, estimate: Estimate, index: int, step: Literal["post"] | None = None) -> None:
    colour = drawing.look(index)["color"]
    ax.fill_between(x, estimate.low, estimate.high, step=step, color=colour, alpha=BAND_OPACITY, linewidth=0)


def finish_size_axis(ax: Axes, systems: Sequence[Scores], grids: Sequence[Array]) -> None:
    """Scale the axis to the sizes drawn, and hatch what lies past the validated reach."""
    left = min(grid[0] for grid in grids) / 1.1
    largest = max(grid[-1] for grid in grids)
    right = largest * max((largest / left) ** 0.035, 1.05)  # room for the last tick's label
    edge = VALIDATED_REACH * min(scores.size for scores in systems)
    if edge < largest:
        label = "Past the validated reach"
        ax.axvspan(edge, right, label=label, facecolor="none", edgecolor=PALE, hatch="//", linewidth=0, zorder=0)
    drawing.log_axis(ax, "x", left, right)
