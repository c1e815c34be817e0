"""Missed against false identifications, at the observed gallery size and as it grows."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.estimate import Array, Estimate
from recogstat.gallery.forecasting.open_set_forecasts import forecast_at_threshold, forecast_open_set
from recogstat.gallery.open_set import OpenSet
from recogstat.gallery.plots import by_size
from recogstat.gallery.scoring.scores import Scores

FNIR = "Missed (FNIR)"
POINTS = 10


@drawing.styled
def open_set_curves(searches: Mapping[str, OpenSet], ax: Axes | None = None) -> Axes:
    """FNIR against FPIR at the observed size, for each system by its name."""
    ax = drawing.axes(ax, "False identifications (FPIR)", FNIR, height=3.1)
    for index, (name, search) in enumerate(searches.items()):
        unmated = len(search.impostors)
        allowed = np.unique(np.geomspace(1, unmated, 200).round()).astype(int)
        fnir = search.fnir(search.threshold_for(allowed))
        ax.step(allowed / unmated, fnir, where="post", label=drawing.label(name), **drawing.look(index))
    lowest = 0.9 / max(len(search.impostors) for search in searches.values())
    drawing.log_axis(ax, "x", lowest, 1, drawing.percent)
    scale_errors(ax)
    if len(searches) > 1:
        drawing.legend(ax)
    return ax


@drawing.styled
def open_set_forecasts(
    systems: Sequence[Scores], sizes: Sequence[int], rates: Sequence[float], ax: Axes | None = None
) -> Axes:
    """FNIR against gallery size, with the threshold raised to hold each FPIR of `rates`."""
    curves = []
    for scores in systems:
        grid = grid_over(scores, sizes)
        for rate in rates:
            fnir = [forecast_open_set(scores, int(size), rate).fnir for size in grid]
            curves.append((scores, grid, fnir, f"FPIR {drawing.percent(rate)}"))
    return draw_errors(by_size.size_axes(ax, systems[0], FNIR), systems, curves)


@drawing.styled
def threshold_forecasts(
    systems: Sequence[Scores], sizes: Sequence[int], threshold: float, ax: Axes | None = None
) -> Axes:
    """FPIR and FNIR against gallery size, at a fixed threshold."""
    curves = []
    for scores in systems:
        grid = grid_over(scores, sizes)
        errors = [forecast_at_threshold(scores, int(size), threshold) for size in grid]
        curves.append((scores, grid, [each.fpir for each in errors], "False identifications (FPIR)"))
        curves.append((scores, grid, [each.fnir for each in errors], FNIR))
    return draw_errors(by_size.size_axes(ax, systems[0], "Share of searches"), systems, curves)


def grid_over(scores: Scores, sizes: Sequence[int]) -> Array:
    smallest = max(min(*sizes, scores.size // 2), by_size.smallest_drawn(scores))
    grid = by_size.size_grid(scores, smallest, max(sizes), POINTS)
    return np.union1d(grid, np.clip(sizes, grid[0], grid[-1]))


def draw_errors(
    ax: Axes, systems: Sequence[Scores], curves: Sequence[tuple[Scores, Array, list[Estimate], str]]
) -> Axes:
    for index, (scores, grid, estimates, label) in enumerate(curves):
        errors = Estimate(*np.transpose([(each.value, each.low, each.high) for each in estimates]))
        bounded = np.isfinite(errors.value) | (errors.high < 1)  # a band with no upper end would hide the rest
        if len(curves) <= by_size.MOST_BANDS:
            by_size.draw_band(ax, grid[bounded], errors[bounded], index)
        if len(systems) > 1:
            label = f"{scores.name}: {label}"
        by_size.draw_curve(ax, scores.size, grid, errors.value, index, label)
    by_size.finish_size_axis(ax, systems, [grid for _, grid, _, _ in curves])
    scale_errors(ax)
    drawing.legend(ax)
    return ax


def scale_errors(ax: Axes) -> None:
    top = float(np.clip(ax.get_ylim()[1], 0.05, 1.02))
    drawing.percent_axis(ax, -0.01 * top, top)
