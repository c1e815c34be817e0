"""The distributions of the scores."""

from collections.abc import Collection

import numpy as np
from matplotlib.axes import Axes

from recogstat import drawing
from recogstat.estimate import Array
from recogstat.gallery.score_sets import affordable_part, over_score_sets
from recogstat.gallery.scoring.scores import Scores

BINS = 50
MOST_NON_MATES = 500_000  # of more, evenly spaced quantiles are drawn
LARGEST = 1e30  # past this, a score is a code for a failure, and the distance between two could overflow


def score_label(scores: Scores) -> str:
    return "Distance" if scores.distance else "Similarity score"


@drawing.styled
def distributions(scores: Scores, sample: Scores | None = None, ax: Axes | None = None) -> Axes:
    """Histograms of the mates, of each probe's best non-mate, and of all non-mates, unless only lists are known.

    The non-mates are those of `sample`, a draw from `scores`. By default that is all, or of very many a random part.
    """
    ax = drawing.axes(ax, score_label(scores), "Share in each bin", height=3.1)
    similarities = {"Mates": scores.standings.mate, "Each probe's best non-mate": scores.standings.top[:, 0]}
    if scores.complete:
        similarities["All non-mates"] = non_mates(sample or affordable_part(scores))
    finite = {name: values[np.abs(values) < LARGEST].astype(float) for name, values in similarities.items()}
    shown = {name: scores.sign * values for name, values in finite.items() if len(values)}
    edges = bin_edges(shown.values())
    for index, (name, values) in enumerate(shown.items()):
        shares = np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0] / len(values)
        if name == "All non-mates":
            ax.stairs(shares, edges, label=name, fill=True, color=drawing.GREY, alpha=0.35, zorder=0.6)
        else:
            ax.stairs(shares, edges, label=name, linewidth=1.6, **drawing.look(index))
    ax.locator_params(axis="x", nbins=6)
    drawing.percent_axis(ax, 0)
    drawing.legend(ax)
    return ax


def non_mates(scores: Scores) -> Array:
    step = 1 + scores.size * len(scores.ranks.subject) // MOST_NON_MATES
    pieces = over_score_sets(scores, lambda sets: sets.non_mates.flat[step // 2 :: step])
    return np.concatenate([[], *pieces])


def bin_edges(sets: Collection[Array]) -> Array:
    """From the lowest first percentile to the highest 99th. Whole-number scores get bins of a whole width."""
    ends = [np.quantile(values, [0.01, 0.99], method="nearest") for values in sets] or [np.zeros(1)]
    low, high = np.min(ends), np.max(ends)
    whole = all((values[:1000] % 1 == 0).all() for values in sets)
    if whole and max(-low, high) < 1e9:
        width = max(np.ceil((high - low) / BINS), 1)
        return np.arange(low - 0.5, high + width, width)
    # Bins must be wider than the rounding of their edges, however close the scores are.
    narrowest = 1e-9 * max(-low, high, 1e-200)
    margin = max(narrowest - (high - low), 0) / 2
    return np.linspace(low - margin, high + margin, BINS + 1)
