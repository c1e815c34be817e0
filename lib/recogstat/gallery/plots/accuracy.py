"""Accuracy against gallery size and against rank, and the back-test's errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.estimate import Array
from recogstat.gallery import binomial
from recogstat.gallery.backtesting import Backtest
from recogstat.gallery.forecasting.forecasts import forecast
from recogstat.gallery.plots import by_size
from recogstat.gallery.ranks import cmc
from recogstat.gallery.scoring.scores import Scores

OTHERS: dict[str, Any] = {"color": by_size.PALE, "linewidth": 0.9, "zorder": 1}


@drawing.styled
def forecasts(
    systems: Sequence[Scores], sizes: Sequence[int], ax: Axes | None = None, *, others: Sequence[Scores] = ()
) -> Axes:
    """Rank-1 against size, out to the largest of `sizes`: solid where it is exact, dashed where it is forecast.

    `others` are drawn faintly behind `systems`, up to their observed sizes.
    """
    ax = by_size.size_axes(ax, systems[0], "Rank-1 accuracy")
    largest = max(*sizes, *(scores.size for scores in systems))
    grids, lowest = [], 1.0
    for index, scores in enumerate(systems):
        grid = by_size.size_grid(scores, by_size.smallest_drawn(scores), largest)
        accuracy = forecast(scores, grid)
        if len(systems) <= by_size.MOST_BANDS:
            by_size.draw_band(ax, grid, accuracy, index)
        by_size.draw_curve(ax, scores.size, grid, accuracy.value, index, scores.name if len(systems) > 1 else "")
        grids.append(grid)
        lowest = min(lowest, accuracy.low.min())
    for index, scores in enumerate(others):
        grid = by_size.size_grid(scores, by_size.smallest_drawn(scores), scores.size, points=15)
        value = forecast(scores, grid).value
        ax.plot(grid, value, label=None if index else "The other systems", **OTHERS)
        lowest = min(lowest, value[-1])
    by_size.finish_size_axis(ax, systems, grids)
    scale_accuracy(ax, lowest)
    drawing.legend(ax)
    return ax


@drawing.styled
def cmc_curves(
    systems: Sequence[Scores],
    model: binomial.Model | None = None,
    ax: Axes | None = None,
    *,
    others: Sequence[Scores] = (),
) -> Axes:
    """The observed CMC of each system, with `others` faintly behind, and the CMC of `model` for the first."""
    ax = drawing.axes(ax, "Rank", "Mates within that rank", height=3.1)
    lowest = 1.0
    for index, scores in enumerate(systems):
        ranks = rank_grid(scores, 120)
        observed = cmc(scores)[ranks - 1]
        if len(systems) <= by_size.MOST_BANDS:
            by_size.draw_band(ax, ranks, observed, index, step="post")
        label = drawing.label(scores.name) if len(systems) > 1 else "Observed"
        ax.step(ranks, observed.value, where="post", label=label, **drawing.look(index))
        lowest = min(lowest, observed.low[0])
    for index, scores in enumerate(others):
        ranks = rank_grid(scores, 40)
        value = cmc(scores).value[ranks - 1]
        ax.step(ranks, value, where="post", label=None if index else "The other systems", **OTHERS)
        lowest = min(lowest, value[0])
    if model:
        ranks = rank_grid(systems[0], 20)
        modelled = [model.accuracy([systems[0].size], rank)[0] for rank in ranks]
        ax.plot(ranks, modelled, label="Eq. 3, own mates", **drawing.look(len(systems)))
        lowest = min(lowest, modelled[0])
    drawing.log_axis(ax, "x", 1, max(2, *(scores.depth for scores in systems)))
    scale_accuracy(ax, lowest)
    if len(systems) > 1 or model:
        drawing.legend(ax)
    return ax


@drawing.styled
def backtest_errors(test: Backtest, names: Mapping[str, str], ax: Axes | None = None) -> Axes:
    """Each draw's error, in a row for each method, labelled from `names`."""
    height = 1.1 + 0.4 * len(test.methods)
    ax = drawing.axes(ax, "Forecast minus actual rank-1 (points)", "", height, left=0.22)
    ax.axvline(0, color=drawing.INK, linewidth=1)
    for row, trial in enumerate(test.methods.values()):
        jitter = np.linspace(-0.25, 0.25, len(trial.errors))
        colour = drawing.look(row)["color"]
        ax.plot(100 * trial.errors, row + jitter, ".", color=colour, alpha=0.55, markeredgewidth=0, markersize=7)
        ax.plot([100 * trial.bias] * 2, [row - 0.36, row + 0.36], color=drawing.INK, linewidth=2.5)
    ax.set_yticks(range(len(test.methods)), [names[method].replace(" ", "\n", 1) for method in test.methods])
    ax.yaxis.set_inverted(True)
    return ax


def rank_grid(scores: Scores, points: int) -> Array:
    return np.unique(np.geomspace(1, scores.depth, points).round()).astype(int)


def scale_accuracy(ax: Axes, lowest: float) -> None:
    span = 1 - lowest
    drawing.percent_axis(ax, max(0, lowest - 0.1 * span), 1 + 0.02 * span)
