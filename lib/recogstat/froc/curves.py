"""The FROC curve, and how it is read at a false-alarm rate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.matches import Matches
from recogstat.memo import once_each


@dataclass(frozen=True)
class Curve:
    """One point for each distinct score, after the origin, whose threshold is infinite.

    A point keeps the marks that score at least its threshold.
    """

    threshold: Array
    hits: Array
    false_alarms: Array
    targets: int
    exposure: float  # km² if known, else images
    convention: Convention

    @property
    def rate(self) -> Array:
        return self.false_alarms / self.exposure

    @property
    def detection_probability(self) -> Array:
        """NaN if there are no targets."""
        return self.hits / (self.targets or np.nan)

    def index_at(self, rates: Array) -> Array:
        """The last point at or under each rate."""
        return np.searchsorted(self._axis(self.exposure), rates, side="right") - 1

    def read(self, rates: Array, exposure: float) -> Array:
        """The detection probability at each rate of false alarms, which are divided by `exposure`."""
        return read_at(self._axis(exposure), self.hits, rates, self.convention.linear) / (self.targets or np.nan)

    def _axis(self, exposure: float) -> Array:
        if self.convention.script_rounding:
            total = max(self.false_alarms[-1], 1)
            return self.false_alarms / total * total / exposure
        return self.false_alarms * ((1 - 1e-13) / exposure)  # a rate that is met but for rounding is met

    @cached_property
    def turns(self) -> Array:
        """The ends of the curve and the points where it changes direction."""
        rises, runs = np.diff(self.hits) > 0, np.diff(self.false_alarms) > 0
        straight = (~rises[1:] & ~rises[:-1]) | (~runs[1:] & ~runs[:-1])
        return np.unique(np.concatenate([[0], np.flatnonzero(~straight) + 1, [len(rises)]]))

    def corners(self, most: int) -> Array:
        """The turns, or if there are over `most`, a spread of them that keeps the curve's shape."""
        turns = self.turns
        if len(turns) <= most:
            return turns
        by_hits = np.searchsorted(self.hits[turns], np.linspace(0, self.hits[-1], most // 2))
        by_alarms = np.searchsorted(self.false_alarms[turns], np.geomspace(1, self.false_alarms[-1], most // 2).round())
        return turns[np.unique(np.concatenate([by_hits, by_alarms, [len(turns) - 1]]))]


@once_each
def curve(matches: Matches) -> Curve:
    hit_scores = np.sort(matches.hits["score"])
    scores = np.concatenate([matches.marks["score"][matches.is_false_alarm], hit_scores, [np.inf]])
    scores.sort()
    firsts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
    threshold = scores[firsts]
    threshold += 0.0  # -0.0 and 0.0 are one score, whichever came first
    hits = np.bincount(np.searchsorted(threshold, hit_scores), minlength=len(threshold))[::-1].cumsum()
    false_alarms = len(scores) - 1 - firsts[::-1] - hits
    targets, exposure = len(matches.targets["image"]), float(matches.exposure.sum())
    return Curve(threshold[::-1], hits, false_alarms, targets, exposure, matches.convention)


def read_at(axis: Array, height: Array, rates: Array, linear: bool) -> Array:
    """The height of a curve at each rate: 0 before its start, and flat past its end."""
    last = np.searchsorted(axis, rates, side="right") - 1
    value = height[last]
    if linear:
        following = np.minimum(last + 1, len(height) - 1)
        gap = axis[following] - axis[last]
        value = value + (rates - axis[last]) / np.where(gap > 0, gap, 1) * (height[following] - value)
    return np.where(last >= 0, value, 0)
