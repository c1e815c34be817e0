"""The FROC curve, and how it is read at a false-alarm rate."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from recogstat.estimate import Array
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.matches import Matches
from recogstat.memo import once_each
from recogstat.result import Result, read_only


@dataclass(frozen=True, repr=False)
class Curve(Result):
    """The counts at every threshold: one point for each distinct score, after the origin.

    Attributes
    ----------
    threshold : array
        Falling from infinity. A point keeps the marks that score at least its threshold.
    hits, false_alarms : array
        The targets found and the false alarms raised at each point.
    targets : int
        How many there are to find.
    exposure : float
        What was searched: km² if areas are known, else images.
    convention : Convention
        Says how the curve is read between its points.
    """

    threshold: Array
    hits: Array
    false_alarms: Array
    targets: int
    exposure: float
    convention: Convention = field(repr=False)

    @property
    def rate(self) -> Array:
        """False alarms per km², or per image."""
        return self.false_alarms / self.exposure

    @property
    def detection_probability(self) -> Array:
        """The share of the targets that is found; NaN if there are none."""
        return self.hits / (self.targets or np.nan)

    def index_at(self, rates: Array) -> Array:
        """The last point at or under each rate."""
        return np.searchsorted(self._rates_per(self.exposure), rates, side="right") - 1

    def index_of(self, thresholds: ArrayLike) -> Array:
        """The point that keeps the same marks as each threshold."""
        return len(self.threshold) - 1 - np.searchsorted(self.threshold[::-1], thresholds)

    def next_lower(self, threshold: float) -> float:
        """The highest score that `threshold` drops, or minus infinity if it drops none."""
        following = self.index_of(threshold) + 1
        return float(self.threshold[following]) if following < len(self.threshold) else -np.inf

    def read(self, rates: Array, exposure: float) -> Array:
        """The detection probability at each rate of false alarms, which are divided by `exposure`."""
        axis = self._rates_per(exposure)
        hits = read_curves(axis[:, None], self.hits[:, None], rates[:, None], self.convention.linear)
        return hits[:, 0] / (self.targets or np.nan)

    def _rates_per(self, exposure: float) -> Array:
        if self.convention.script_rounding:
            total = max(self.false_alarms[-1], 1)
            return self.false_alarms / total * total / exposure
        return self.false_alarms * ((1 - 1e-13) / exposure)  # a rate that is met but for rounding is met

    @cached_property
    def turns(self) -> Array:
        """The ends of the curve and the points where it changes direction."""
        rises = np.diff(self.hits) > 0
        advances = np.diff(self.false_alarms) > 0
        is_turn = np.ones(len(self.hits), bool)
        is_turn[1:-1] = (rises[1:] | rises[:-1]) & (advances[1:] | advances[:-1])
        return read_only(np.flatnonzero(is_turn))

    def corners(self, most: int) -> Array:
        """The turns, or if there are over `most`, a spread of them that keeps the curve's shape."""
        turns = self.turns
        if len(turns) <= most:
            return turns
        even_hits = np.linspace(0, self.hits[-1], most // 2)
        even_alarms = np.geomspace(1, self.false_alarms[-1], most // 2).round()
        by_hits = np.searchsorted(self.hits[turns], even_hits)
        by_alarms = np.searchsorted(self.false_alarms[turns], even_alarms)
        return turns[np.unique(np.concatenate([by_hits, by_alarms, [len(turns) - 1]]))]


@once_each
def curve(matches: Matches) -> Curve:
    """Count the hits and the false alarms at every threshold.

    Parameters
    ----------
    matches : Matches

    Returns
    -------
    Curve
        Equal scores make one point. Its arrays are read-only.

    Examples
    --------
    >>> from recogstat import froc
    >>> marks = {"score": [0.9, 0.8, 0.8, 0.4], "hit": [1, 1, 0, 0]}
    >>> traced = froc.curve(froc.match(marks, images={"image": ["A"], "targets": [3]}))
    >>> traced.hits.tolist(), traced.false_alarms.tolist()
    ([0, 1, 2, 2], [0, 0, 1, 2])
    """
    hit_scores = np.sort(matches.hits["score"])
    scores = np.concatenate([matches.marks["score"][matches.is_false_alarm], hit_scores, [np.inf]])
    scores.sort()
    starts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
    rising = scores[starts]
    rising += 0.0  # -0.0 and 0.0 are one score, whichever came first
    hits = np.bincount(np.searchsorted(rising, hit_scores), minlength=len(rising))[::-1].cumsum()
    kept = len(scores) - 1 - starts[::-1]
    return Curve(
        threshold=rising[::-1],
        hits=hits,
        false_alarms=kept - hits,
        targets=len(matches.targets["image"]),
        exposure=float(matches.exposure.sum()),
        convention=matches.convention,
    )


def read_curves(axis: Array, height: Array, places: Array, linear: bool) -> Array:
    """The height of curves at `places` along their axis: 0 before the start, and flat past the end.

    Each column of the three arrays is one curve.
    """
    curves = np.arange(axis.shape[1])
    last = last_at_or_under(axis, places)
    value = height[last, curves]
    if linear:
        following = np.minimum(last + 1, len(axis) - 1)
        gap = axis[following, curves] - axis[last, curves]
        progress = (places - axis[last, curves]) / np.where(gap > 0, gap, 1)
        value = value + progress * (height[following, curves] - value)
    return np.where(last >= 0, value, 0)


def last_at_or_under(axis: Array, places: Array) -> Array:
    """A binary search of all columns at once, which `searchsorted` cannot do. Gives -1 before the start."""
    columns = np.arange(axis.shape[1])
    last = np.full(places.shape, -1)
    for bit in reversed(range(len(axis).bit_length())):
        further = np.minimum(last + 2**bit, len(axis) - 1)
        last = np.where(axis[further, columns] <= places, further, last)
    return last
