"""The figures of Johnson, Sun and Bobick's method."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.gallery import binomial
from recogstat.gallery.forecasting.forecasts import forecast
from recogstat.gallery.plots import by_size
from recogstat.gallery.plots.scores import score_label
from recogstat.gallery.scoring.scores import Scores

STEPS_SHOWN, STEP_OF_MATE = 25, 10


@drawing.styled
def models(scores: Scores, fitted: Mapping[str, binomial.Model], largest: int, ax: Axes | None = None) -> Axes:
    """The `fitted` models, by their labels, beside the exact curve and the default forecast."""
    ax = by_size.size_axes(ax, scores, "Rank-1 accuracy")
    grid = by_size.size_grid(scores, by_size.smallest_drawn(scores), largest)
    accuracy = forecast(scores, grid)
    by_size.draw_band(ax, grid, accuracy, 0)
    by_size.draw_curve(ax, scores.size, grid, accuracy.value, 0, "Exact, then default")
    for index, (label, model) in enumerate(fitted.items(), 1):
        markers: dict[str, Any] = {"marker": drawing.MARKERS[index], "markevery": (index, 6), "markersize": 4}
        ax.plot(grid, model.accuracy(grid), linewidth=1.2, color=drawing.COLOURS[index], label=label, **markers)
    by_size.finish_size_axis(ax, [scores], [grid])
    bottom, top = ax.get_ylim()
    drawing.percent_axis(ax, max(0, bottom), min(1.005, top))
    drawing.legend(ax)
    return ax


@drawing.styled
def counting_step(scores: Scores, ax: Axes | None = None) -> Axes:
    """The paper's Figure 1, over the 25 highest non-mates of the probe whose mate stands nearest the tenth."""
    ax = drawing.axes(ax, score_label(scores), "Non-mates that it beats", height=3.0)
    standings = scores.standings
    distance_from_step = np.abs(standings.ahead + 1 - STEP_OF_MATE)
    probe = np.lexsort((standings.mate, distance_from_step, ~np.isfinite(standings.mate)))[0]
    highest = standings.top[probe, :STEPS_SHOWN]
    highest = highest[np.isfinite(highest)]
    x = scores.sign * highest[::-1]
    beaten = 1 - np.arange(len(highest))[::-1] / (scores.size - 1)
    ax.step(x, beaten, where="post", label="Counted", **drawing.look(0))
    ax.plot(x, beaten, label="Interpolated", linewidth=1.3, **drawing.look(1))
    ax.axvline(scores.sign * standings.mate[probe], color=drawing.GREY, linestyle=":", label="The mate")
    ax.locator_params(axis="x", nbins=6)
    drawing.percent_axis(ax, None, 1.02)
    drawing.legend(ax)
    return ax
