"""Figures of the gallery study. Each takes an optional `ax` and returns the axes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.drawing import COLOURS, GREY, INK, styled
from recogstat.estimate import Array
from recogstat.gallery import binomial
from recogstat.gallery.backtesting import Backtest
from recogstat.gallery.forecasting import tail
from recogstat.gallery.forecasting.forecasts import forecast
from recogstat.gallery.open_set import OpenSet
from recogstat.gallery.ranks import cmc
from recogstat.gallery.scoring.scores import Scores

SIZE = "Gallery size (subjects)"


def size_grid(observed: int, largest: int) -> Array:
    smallest = 10 if observed > 40 else 2
    return np.unique(np.append(np.geomspace(smallest, max(largest, observed), 50).round(), observed)).astype(np.int64)


def score_label(scores: Scores) -> str:
    return "Distance" if scores.distance else "Similarity score"


@styled
def forecasts(systems: Sequence[Scores], sizes: Sequence[int], ax: Axes | None = None) -> Axes:
    """Rank-1 against size: solid where it is exact, dashed where it is forecast."""
    ax = drawing.axes(ax, SIZE, "Rank-1 accuracy")
    lowest, smallest, largest = 1.0, 10, max(*sizes, *(each.size for each in systems))
    for index, scores in enumerate(systems):
        grid, colour = size_grid(scores.size, largest), COLOURS[index % 8]
        estimate, seen, beyond = forecast(scores, grid), grid <= scores.size, grid >= scores.size
        ax.fill_between(
            grid, estimate.low, estimate.high, color=colour, alpha=0.16 if len(systems) <= 4 else 0, linewidth=0
        )
        alone, at = len(systems) == 1, [int(seen.sum()) - 1]
        label = "Observed" if alone else drawing.shorten(scores.name)
        ax.plot(
            grid[seen], estimate.value[seen], color=colour, marker=drawing.MARKERS[index % 8], markevery=at, label=label
        )
        if np.isfinite(estimate.value[~seen]).any():
            ax.plot(grid[beyond], estimate.value[beyond], "--", color=colour, label="Forecast" if alone else None)
        lowest, smallest = min(lowest, estimate.low.min()), min(smallest, grid[0])
    edge = tail.VALIDATED_REACH * min(each.size for each in systems)
    if edge < largest:
        ax.axvspan(
            edge,
            largest * 1.1,
            facecolor="none",
            edgecolor="#c3cad1",
            hatch="//",
            linewidth=0,
            zorder=0,
            label="Beyond the validated reach",
        )
    drawing.log_axis(ax, "x", smallest / 1.1, largest * 1.1)
    drawing.percent_axis(ax, max(0, lowest - 0.25 * (1 - lowest)), 1 + 0.02 * (1 - lowest))
    drawing.legend(ax, "lower left" if estimate.value[len(grid) // 4] > (1 + lowest) / 2.2 else "upper right")
    return ax


@styled
def models(scores: Scores, fitted: Mapping[str, binomial.Model], largest: int, ax: Axes | None = None) -> Axes:
    """The paper's models beside the exact curve and the default forecast."""
    ax = drawing.axes(ax, SIZE, "Rank-1 accuracy")
    grid = size_grid(scores.size, largest)
    estimate, seen = forecast(scores, grid), grid <= scores.size
    ax.fill_between(grid, estimate.low, estimate.high, color=COLOURS[0], alpha=0.12, linewidth=0)
    ax.plot(grid[seen], estimate.value[seen], color=INK, label="Observed")
    ax.plot(
        grid[grid >= scores.size], estimate.value[grid >= scores.size], "--", color=COLOURS[0], label="Default forecast"
    )
    for index, (name, model) in enumerate(fitted.items(), 1):
        ax.plot(
            grid,
            model.accuracy(grid),
            linewidth=1.2,
            marker=drawing.MARKERS[index],
            markevery=(index, 7),
            markersize=4,
            color=COLOURS[index],
            label=name,
        )
    drawing.log_axis(ax, "x", grid[0], grid[-1] * 1.05)
    drawing.percent_axis(ax, max(0, ax.get_ylim()[0] - 0.03), min(1.005, ax.get_ylim()[1]))
    drawing.legend(ax, "lower left" if estimate.value[len(grid) // 4] > np.mean(ax.get_ylim()) else "upper right")
    return ax


@styled
def cmc_curves(systems: Sequence[Scores], model: binomial.Model | None = None, ax: Axes | None = None) -> Axes:
    ax = drawing.axes(ax, "Rank", "Mates within that rank", 3.3)
    lowest = 1.0
    for index, scores in enumerate(systems):
        ranks = np.unique(np.geomspace(1, scores.size, 120).round()).astype(int)
        observed, look = cmc(scores)[ranks - 1], drawing.look(index)
        ax.fill_between(ranks, observed.low, observed.high, step="post", color=look["color"], alpha=0.16, linewidth=0)
        ax.step(
            ranks,
            observed.value,
            where="post",
            label=drawing.shorten(scores.name) if len(systems) > 1 else "Observed",
            **look,
        )
        lowest = min(lowest, observed.low[0])
    if model:
        some = np.unique(np.geomspace(1, scores.size, 20).round()).astype(int)
        ax.plot(
            some,
            [model.accuracy(np.array([scores.size]), rank)[0] for rank in some],
            label="The paper's model (Eq. 3)",
            **drawing.look(1),
        )
    drawing.log_axis(ax, "x", 1, max(each.size for each in systems))
    drawing.percent_axis(ax, max(0, lowest - 0.1 * (1 - lowest)), 1 + 0.02 * (1 - lowest))
    drawing.legend(ax, "lower right")
    return ax


@styled
def backtest_errors(test: Backtest, names: Mapping[str, str], ax: Axes | None = None) -> Axes:
    ax = drawing.axes(ax, "Forecast minus actual rank-1 (points)", "", 2.7, left=0.27)
    ax.axvline(0, color=INK, linewidth=1)
    for index, trial in enumerate(test.methods.values()):
        jitter = np.linspace(-0.25, 0.25, len(trial.errors))
        ax.plot(
            100 * trial.errors, index + jitter, ".", color=COLOURS[index], alpha=0.55, markeredgewidth=0, markersize=7
        )
        ax.plot([100 * trial.bias] * 2, [index - 0.36, index + 0.36], color=INK, linewidth=2.5)
    ax.set_yticks(range(len(test.methods)), [names[method] for method in test.methods])
    ax.yaxis.set_inverted(True)
    return ax


@styled
def open_set_curves(searches: Mapping[str, OpenSet], ax: Axes | None = None) -> Axes:
    ax = drawing.axes(ax, "False identifications (FPIR)", "Missed identifications (FNIR)", 3.3)
    for index, (name, search) in enumerate(searches.items()):
        allowed = np.unique(np.geomspace(1, len(search.impostors), 200).round()).astype(int)
        label = drawing.shorten(name) if len(searches) > 1 else None
        ax.step(
            allowed / len(search.impostors),
            search.fnir(search.threshold_for(allowed)),
            where="post",
            label=label,
            **drawing.look(index),
        )
    drawing.log_axis(ax, "x", 0.9 / max(len(each.impostors) for each in searches.values()), 1, drawing.percent)
    drawing.percent_axis(ax, -0.005, min(1.02, max(0.05, ax.get_ylim()[1] * 1.1)))
    drawing.legend(ax, "upper right")
    return ax


@styled
def distributions(scores: Scores, sample: Scores, ax: Axes | None = None) -> Axes:
    """Mates, each probe's best non-mate, and all non-mates of `sample`, which may be a draw from `scores`."""
    ax = drawing.axes(ax, score_label(scores), "Share of scores in each bin", 3.3)
    sign = scores.sign
    sets = {
        "Non-mates": np.concatenate(list(binomial.over_non_mate_sets(sample, lambda _, rows: rows.ravel()))),
        "Each probe's best non-mate": scores.standings.top[:, 0],
        "Mates": scores.standings.mate,
    }
    sets = {name: sign * values[np.isfinite(values)] for name, values in sets.items() if np.isfinite(values).any()}
    ends = np.array([np.quantile(values, [0.01, 0.99], method="nearest") for values in sets.values()], float)
    edges = np.histogram_bin_edges(ends, 50)
    if all((values[:1000] == values[:1000].round()).all() for values in sets.values()) and np.ptp(ends) < 1e9:
        edges = np.arange(ends.min() - 0.5, ends.max() + (step := np.ceil(np.ptp(ends) / 50) or 1), step)
    for (name, values), index in zip(sets.items(), (7, 1, 0)):
        shares = np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0] / len(values)
        ax.stairs(
            shares,
            edges,
            label=name,
            fill=index == 7,
            alpha=0.45 if index == 7 else 1,
            linewidth=1.6,
            **drawing.look(index),
        )
    drawing.percent_axis(ax, 0, ax.get_ylim()[1] * 1.45)
    drawing.legend(ax, "upper left" if scores.distance else "upper right")
    return ax


@styled
def counting_step(scores: Scores, ax: Axes | None = None) -> Axes:
    """The paper's Figure 1, over the 25 highest non-mates of the probe whose mate stands nearest the tenth non-mate."""
    standings, sign = scores.standings, scores.sign
    ax = drawing.axes(ax, score_label(scores), "Non-mates that it beats", 3.1)
    probe = np.lexsort((standings.mate, np.abs(standings.ahead - 9), ~np.isfinite(standings.mate)))[0]
    row = standings.top[probe, :25][::-1]
    finite = row[np.isfinite(row)]
    above = 1 - np.arange(len(finite))[::-1] / (scores.size - 1)
    ax.step(sign * finite, above, where="post", color=COLOURS[0], label="Counted")
    ax.plot(sign * finite, above, label="Interpolated", linewidth=1.3, **drawing.look(1))
    ax.axvline(sign * standings.mate[probe], color=GREY, linestyle=":", label="The mate's score")
    drawing.percent_axis(ax, None, 1.02)
    drawing.legend(ax, "upper right" if scores.distance else "upper left")
    return ax
