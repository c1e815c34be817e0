"""The look that all figures share. Margins and ticks are set by hand, since Matplotlib's own are slow to compute."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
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
# In inches. At this width, the text is still legible when a phone shrinks the figure.
WIDTH, LEGEND_LINE = 5.4, 0.23
LEGEND_CHARACTERS, LEGEND_LINES = 48, 3  # across the figure, and for one name
INK, GREY = "#1b2530", "#7a8591"
SETTINGS: dict[str, Any] = {
    "font.size": 11,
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
    "legend.fontsize": 10.5,
    "legend.frameon": False,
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


def axes(ax: Axes | None, x_label: str, y_label: str, height: float = 3.4, left: float = 0.15) -> Axes:
    """Labelled axes: those given, or those of a new figure `height` inches high, with a share `left` as margin."""
    if ax is None:
        figure = Figure(figsize=(WIDTH, height))
        figure.set_label(OURS)
        ax = figure.add_axes((left, 0.58 / height, 0.955 - left, 1 - 0.82 / height))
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
    ticks = log_ticks(low, high)
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(ticks, [(label or compact)(tick) for tick in ticks])


def log_ticks(low: float, high: float) -> list[float]:
    """Round numbers, no more than fit across a figure."""
    decades = np.log10(high / low)
    digits: tuple[float, ...] = (1,)
    if decades <= 0.8:
        digits = (1, 1.5, 2, 3, 4, 5, 6, 8)
    elif decades <= 2.3:
        digits = (1, 2, 5)
    elif decades <= 3.3:
        digits = (1, 3)
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1, 1 + int(decades // 7))
    ticks = [digit * 10.0**power for power in powers for digit in digits]
    return [tick for tick in ticks if low <= tick <= high * 1.0001]


def percent(share: float) -> str:
    return f"{round(100 * share, 8):zg}%"


def compact(value: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M")):
        if value >= size:
            return f"{value / size:g}{letter}"
    return number(value)


def label(name: str) -> str:
    """A user's name as an artist's label. Matplotlib would hide one that starts with an underscore."""
    name = " ".join(name.split())
    return "\u200b" + name if name.startswith("_") else name


def legend(ax: Axes, entries: Mapping[str, Any] | None = None) -> None:
    """Put the legend under the axes, where it covers nothing. `entries` maps labels to handles, if not those drawn."""
    handles, labels = ax.get_legend_handles_labels()
    if entries is not None:
        handles, labels = list(entries.values()), list(entries)
    if not labels:
        return
    labels = [textwrap.fill(each, LEGEND_CHARACTERS) for each in distinct(labels, LEGEND_LINES * LEGEND_CHARACTERS)]
    handle_characters = 6
    fitting = (LEGEND_CHARACTERS + handle_characters) // (max(map(len, labels)) + handle_characters)
    columns = int(np.clip(fitting, 1, len(labels)))
    spacing: dict[str, Any] = {"ncols": columns, "columnspacing": 1.2, "handletextpad": 0.5, "borderaxespad": 0.1}
    figure = ax.get_figure(root=True)
    if figure is None or figure.get_label() != OURS:
        ax.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.16), **spacing)
        return
    lines = sum(each.count("\n") + 1 for each in labels)
    extend_downwards(figure, LEGEND_LINE * math.ceil(lines / columns) + 0.08)
    figure.legend(handles, labels, loc="lower center", **spacing)


def extend_downwards(figure: Figure, inches: float) -> None:
    """Add room at the foot of a figure, and leave its axes their size."""
    before = figure.get_figheight()
    after = before + inches
    figure.set_figheight(after)
    for ax in figure.axes:
        frame = ax.get_position(original=True)
        ax.set_position((frame.x0, (frame.y0 * before + inches) / after, frame.width, frame.height * before / after))


def distinct(names: Sequence[str], most: int) -> list[str]:
    """The names in at most about `most` characters. One that is cut keeps the part where it differs from the rest.

    >>> distinct(["model_resnet_seed_1_final_scores", "model_resnet_seed_2_final_scores", "baseline"], 15)
    ['…seed_1_final_sc…', '…seed_2_final_sc…', 'baseline']
    """
    shortened = []
    for name in names:
        shared = max((shared_start(name, other) for other in names if other != name), default=0)
        start = max(0, min(shared - most // 3, len(name) - most))
        before = "…" if start else ""
        after = "…" if start + most < len(name) else ""
        shortened.append(before + name[start : start + most] + after)
    if len(set(shortened)) < len(set(names)):
        return [f"{number}. {name}" for number, name in enumerate(shortened, 1)]
    return shortened


def shared_start(one: str, other: str) -> int:
    """How many first characters two names have in common."""
    return next((index for index, (a, b) in enumerate(zip(one, other)) if a != b), min(len(one), len(other)))
