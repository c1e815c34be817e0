"""Figures of a reader study."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.drawing import GREY, styled
from recogstat.froc.curves import curve
from recogstat.froc.matching.matches import Matches
from recogstat.froc.plots.performance import DETECTION, rate_label
from recogstat.froc.reader_studies import ReaderStudy

MEASURE_NAMES = {"wafroc": "wAFROC", "case_auc": "Case-level AUC"}


@styled
def modalities(study: ReaderStudy, ax: Axes | None = None) -> Axes:
    """Each modality's mean over readers with its interval, and a grey line through each reader's own figures.

    Parameters
    ----------
    study
        What `reader_study` gives.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = drawing.axes(ax, "Modality", MEASURE_NAMES[study.measure])
    places = np.arange(len(study.modalities))
    lines = ax.plot(places, study.values, "o-", color=GREY, linewidth=0.9, markersize=3.5)
    lines[0].set_label("One reader")
    for index, modality in enumerate(study.modalities):
        average, colour = study.averages[modality], drawing.look(index)["color"]
        beside = index + 0.12
        ax.plot([beside, beside], [average.low, average.high], color=colour)
        ax.plot(beside, average.value, "D", color=colour, markersize=7)
    ax.plot([], [], "D-", color=drawing.INK, label="Mean, with its interval")

    characters = max(drawing.LEGEND_CHARACTERS // len(places) - 4, 3)
    ax.set_xticks(places, drawing.distinct(list(study.modalities), characters))
    ax.set_xlim(-0.5, len(places) - 0.5)
    ax.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    drawing.legend(ax)
    return ax


@styled
def reader_curves(systems: Sequence[Matches], ax: Axes | None = None) -> Axes:
    """The FROC curve of each reader on linear axes, coloured by modality.

    Parameters
    ----------
    systems
        One for each reader in each modality, from `match_systems`.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = drawing.axes(ax, rate_label(systems[0]), DETECTION)
    names = list(dict.fromkeys(str(matches.modality) for matches in systems))
    entries = {}
    for matches in systems:
        observed, name = curve(matches), str(matches.modality)
        corners = observed.corners(400)
        style = drawing.look(names.index(name))
        (line,) = ax.plot(observed.rate[corners], observed.detection_probability[corners], linewidth=1.3, **style)
        entries[f"Modality {name}"] = line
    ax.set_xlim(left=0)
    ax.locator_params(axis="x", nbins=6)
    drawing.percent_axis(ax, 0)
    if len(names) > 1:
        drawing.legend(ax, entries=entries)
    return ax
