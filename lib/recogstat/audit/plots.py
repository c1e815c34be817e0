"""The audit's figures."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from scipy.special import chdtr

from recogstat import drawing
from recogstat.audit.populations import SIZES, Population
from recogstat.estimate import Array

METHODS = {
    "counting": "Eq. 7, counting",
    "interpolated": "Eq. 7, interpolated",
    "pooled": "Pooled non-mates",
    "tail": "Our default",
}


@drawing.styled
def coverages(shares: Mapping[str, Mapping[str, float]], ax: Axes | None = None) -> Axes:
    """A row for each condition, with a marker for the coverage of each interval in it, and a line at 95%."""
    conditions = list(next(iter(shares.values())))
    ax = drawing.axes(ax, "Runs in which it held the truth", "", 0.9 + 0.5 * len(conditions), left=0.27)
    for index, (interval, by_condition) in enumerate(shares.items()):
        rows = np.arange(len(conditions)) + 0.22 * (index - (len(shares) - 1) / 2)
        marker, colour = drawing.MARKERS[index], drawing.COLOURS[index]
        ax.plot([by_condition[each] for each in conditions], rows, marker, color=colour, label=interval, markersize=7)
    ax.axvline(0.95, color=drawing.INK, linewidth=1)
    ax.set_yticks(range(len(conditions)), [textwrap.fill(each, 14) for each in conditions])
    ax.set(xlim=(0.4, 1.01), ylim=(len(conditions) - 0.4, -0.6))
    ax.xaxis.set_major_formatter("{x:.0%}")
    drawing.legend(ax)
    return ax


@drawing.styled
def chi_squares(found: Array, freedom: int, ax: Axes | None = None) -> Axes:
    """The fits' χ² for each degree of freedom, beside the law that it would have if the points were independent."""
    ax = drawing.axes(ax, "χ² per degree of freedom", "Simulated studies", 2.9)
    edges = np.linspace(0, 2.2, 34)
    expected = len(found) * np.diff(chdtr(freedom, edges * freedom))
    ax.stairs(np.histogram(found, edges)[0], edges, label="As found", linewidth=1.6, **drawing.look(0))
    ax.stairs(expected, edges, label="If independent", linewidth=1.6, **drawing.look(1))
    drawing.legend(ax)
    return ax


@drawing.styled
def forecasts(population: Population, ax: Axes | None = None) -> Axes:
    """The true rank-1 at each size, and each method's mean forecast."""
    ax = drawing.axes(ax, "Gallery size (subjects)", "Rank-1", 3.1)
    truth = np.array([population.truth[size] for size in SIZES])
    ax.plot(SIZES, truth, color=drawing.INK, linewidth=3, label="Truth")
    for index, (method, label) in enumerate(METHODS.items()):
        means = truth + [population.bias(method, size) for size in SIZES]
        ax.plot(SIZES, means, marker=drawing.MARKERS[index], linewidth=1.3, label=label, **drawing.look(index))
    drawing.log_axis(ax, "x", 0.9 * SIZES[0], 1.15 * SIZES[-1])
    drawing.percent_axis(ax)
    drawing.legend(ax)
    return ax
