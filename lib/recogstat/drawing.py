"""The look that all figures share. Margins and ticks are set by hand, since Matplotlib's own are slow to compute."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from recogstat.words import number

P = ParamSpec("P")
R = TypeVar("R")

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and markers differ too, for print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
DASHES: tuple[Any, ...] = ("-", (0, (5, 1.5)), (0, (5, 1, 1, 1)), (0, (2, 1)))
OURS = "recogstat"
MARKERS = "osD^vPXh"
INK, GREY = "#1b2530", "#7a8591"
SETTINGS: dict[str, Any] = {
    "font.size": 10.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "recogstat",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8ecef",
    "legend.fontsize": 9.5,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.85,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
}


def style() -> AbstractContextManager[None]:
    return matplotlib.style.context(["default", SETTINGS])


def styled(plot: Callable[P, R]) -> Callable[P, R]:
    @wraps(plot)
    def in_style(*args: P.args, **options: P.kwargs) -> R:
        with style():
            return plot(*args, **options)

    return in_style


def axes(ax: Axes | None, x_label: str, y_label: str, height: float = 3.7, left: float = 0.125) -> Axes:
    if ax is None:
        (figure := Figure(figsize=(6.6, height))).set_label(OURS)
        ax = figure.add_axes((left, 0.58 / height, 0.955 - left, 1 - 0.8 / height))
    ax.set(xlabel=x_label, ylabel=y_label)
    return ax


def look(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def percent_axis(ax: Axes, low: float | None = None, high: float | None = None) -> None:
    ax.set_ylim(low, high)
    ax.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    ticks = ax.get_yticks()
    bottom, top = ax.get_ylim()
    ticks = ticks[(ticks >= max(bottom, 0) - 1e-9) & (ticks <= min(top, 1) + 1e-9)]
    ax.set_yticks(ticks, [percent(tick) for tick in ticks])


def log_axis(ax: Axes, which: str, low: float, high: float, label: Callable[[float], str] | None = None) -> None:
    ax.set(**{f"{which}scale": "log", f"{which}lim": (low, high)})
    decades = np.log10(high / low)
    digits = (
        (1,)
        if decades > 4
        else (1, 3)
        if decades > 2.5
        else (1, 2, 5)
        if decades > 0.8
        else (1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)
    )
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1, 1 + int(decades // 8))
    ticks = [tick for power in powers for digit in digits if low <= (tick := digit * 10.0**power) <= high * 1.0001]
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(ticks, [(label or compact)(tick) for tick in ticks])


def percent(share: float) -> str:
    return f"{round(100 * share, 8):zg}%"


def compact(value: float) -> str:
    return f"{value / 1e9:g}B" if value >= 1e9 else f"{value / 1e6:g}M" if value >= 1e6 else number(value)


def legend(ax: Axes, place: Any) -> None:
    """Inside the axes if it is short, and otherwise under them, in a figure made taller for it."""
    labels, figure = ax.get_legend_handles_labels()[1], ax.get_figure(root=True)
    if len(labels) > 4 and figure and figure.get_label() == OURS:
        height, more, frame = figure.get_figheight(), 0.22 * -(-len(labels) // 2) + 0.1, ax.get_position()
        figure.set_figheight(height + more)
        ax.set_position(
            (
                frame.x0,
                (frame.y0 * height + more) / (height + more),
                frame.width,
                frame.height * height / (height + more),
            )
        )
        figure.legend(loc="lower center", ncols=2, fontsize=9)
    elif labels:
        ax.legend(loc=place)


def shorten(name: str, most: int = 32) -> str:
    """A user's name for a legend, where Matplotlib would hide one that starts with an underscore."""
    name = " ".join(name.split())
    return "\u200b" * name.startswith("_") + (
        name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"
    )
