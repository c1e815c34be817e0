"""Other curves that the same study might have given, by resampling whatever in it is independent.

Each resample weighs every image by an exponential random number (the Bayesian bootstrap), so clustered false alarms
and images of unequal difficulty widen the intervals as they should. So that what was never seen is not taken to be
impossible, half a found target, half a missed one (Jeffreys' prior) and a quarter of a top false alarm are added.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from recogstat.errors import InputError, check_limit
from recogstat.estimate import Array, Estimate, critical_value
from recogstat.froc.curves import curve, read_at
from recogstat.froc.geometry.shapes import Columns, centres
from recogstat.froc.matching.matches import Matches, select

RESAMPLES = 1000
FEWEST_IMAGES = 10
FEWEST_WITH_TARGETS = 5
BLOCKS = 36
MOST_UNITS = 2500
MOST_POINTS = 1500


@dataclass(frozen=True)
class Units:
    """What is resampled. `kind` is images, blocks or posteriors; the last draws each event on its own."""

    kind: str
    of_image: Array  # each image's first unit
    count: int
    side: int = 1  # blocks along each side of an image
    bounds: Array | None = None  # axis × (low, high) × image

    def of(self, rows: Columns) -> Array:
        unit = self.of_image[rows["image"]]
        if self.bounds is not None:
            for position, (low, high), stride in zip(centres(rows), self.bounds[:, :, rows["image"]], (1, self.side)):
                block = (position - low) / np.where(high > low, high - low, 1) * self.side
                unit = unit + stride * np.clip(block.astype(np.int64), 0, self.side - 1)
        return unit

    def total(self, per_image: Array) -> Array:
        if self.bounds is None:
            return np.bincount(self.of_image, per_image, self.count)
        return np.repeat(per_image / self.side**2, self.side**2)


def units_for(systems: Sequence[Matches]) -> Units:
    first, count = systems[0], systems[0].images.height
    if count >= FEWEST_IMAGES:
        # Random groups of independent images are independent too, and bound the work.
        groups = np.arange(count) if count <= MOST_UNITS else np.random.default_rng(0).permutation(count) % MOST_UNITS
        return Units("images", groups, min(count, MOST_UNITS))
    if any(each.rule is None or each.counts["targets"] + each.counts["false_alarms"] < BLOCKS for each in systems):
        return Units("posteriors", np.arange(count), count)
    bounds = np.tile(np.array([np.inf, -np.inf])[:, None], (2, 1, count))
    for rows in (first.targets, *(each.marks for each in systems)):
        for position, (low, high) in zip(centres(rows), bounds):
            np.minimum.at(low, rows["image"], position)
            np.maximum.at(high, rows["image"], position)
    side = int(np.ceil((BLOCKS / count) ** 0.5))
    return Units("blocks", np.arange(count) * side**2, count * side**2, side, bounds)


class Resamples:
    """Resampled curves of one system. Systems given the same `units` and `seed` get the same weights."""

    def __init__(
        self, matches: Matches, count: int = RESAMPLES, seed: int = 0, units: Units | None = None, stream: int = 0
    ) -> None:
        check_limit("resamples", count, "resamples", "A few thousand are enough.")
        if count < 100:
            raise InputError(f"{count} resamples are too few for an interval. Ask for 100 or more.")
        self.matches, self.count, self.seed, self.stream = matches, count, seed, stream
        self.units = units or units_for([matches])
        shared = np.random.default_rng(seed)
        self.unseen_alarms = shared.standard_gamma(0.25, (count, 1))
        self.unseen_hits, self.unseen_misses = shared.standard_gamma(0.5, (2, count, 1))
        self.weights = shared.standard_exponential((count, self.units.count))
        self.targets = np.bincount(self.units.of(matches.targets), minlength=self.units.count)
        self.alarms_by_unit = self.units.kind != "posteriors"
        self.targets_by_unit = self.alarms_by_unit and int(np.count_nonzero(self.targets)) >= FEWEST_WITH_TARGETS

    @cached_property
    def freedom(self) -> float:
        """One less than the number of equally large units that the targets are worth."""
        if not self.targets_by_unit:
            return np.inf
        return max(float(self.targets.sum()) ** 2 / np.square(self.targets, dtype=float).sum(), FEWEST_WITH_TARGETS) - 1

    @property
    def inflation(self) -> float:
        """Resampled variances are too small by (G-1)/(G+1) for G units."""
        return 1 + 2 / self.freedom

    def at(self, thresholds: Array) -> tuple[Array, Array]:
        """Resamples × falling thresholds: the detection probability, and the weighted count of false alarms."""
        own = np.random.default_rng([self.seed, 1, self.stream])
        marks = (
            self.matches.marks
            if self.units.bounds is not None
            else {n: self.matches.marks[n] for n in ("image", "score")}
        )
        hits = self.tally(self.matches.targets, thresholds, self.targets_by_unit, own) + self.unseen_hits
        alarms = self.tally(select(marks, self.matches.is_false_alarm), thresholds, self.alarms_by_unit, own)
        return hits[:, :-1] / (hits[:, -1:] + self.unseen_misses), alarms[:, :-1] + self.unseen_alarms

    def tally(self, rows: Columns, thresholds: Array, by_unit: bool, rng: np.random.Generator) -> Array:
        """The weight of the rows at or above each threshold, and last of them all."""
        step, steps = np.searchsorted(-thresholds, -rows["score"]), len(thresholds) + 1  # NaN, a miss, sorts last
        if not by_unit:
            return rng.standard_gamma(np.bincount(step, minlength=steps), (self.count, steps)).cumsum(axis=1)
        counts = np.bincount(self.units.of(rows) * steps + step, minlength=self.units.count * steps)
        return self.weights @ counts.reshape(-1, steps).cumsum(axis=1, dtype=float)

    def exposure(self, per_image: bool = False) -> Array:
        amounts = np.ones(self.matches.images.height) if per_image else self.matches.exposure
        return self.weights @ self.units.total(amounts) if self.alarms_by_unit else np.full(self.count, amounts.sum())

    @cached_property
    def _curves(self) -> tuple[Array, Array, bool]:
        observed = curve(self.matches)
        corners = observed.corners(MOST_POINTS)
        # Between the corners of a thinned curve, a line is nearer the truth than a step.
        thinned = len(corners) < len(observed.turns)
        return *self.at(observed.threshold[corners]), self.matches.convention.linear or thinned

    def read(self, rates: Array, per_image: bool = False) -> tuple[Array, Array]:
        """The detection probability at each rate: as observed, and in each resample."""
        observed = curve(self.matches)
        value = observed.read(rates, self.matches.images.height if per_image else observed.exposure)
        heights, alarms, linear = self._curves
        budgets = np.outer(self.exposure(per_image), rates)
        return value, np.array([read_at(*each, linear) for each in zip(alarms, heights, budgets)])

    def interval(self, value: Array, draws: Array, level: float) -> Estimate:
        """Percentiles of the draws, moved outwards as Student's t moves a normal interval when units are few."""
        tail = ndtr(-critical_value(level, self.freedom))
        low, high = np.quantile(draws, [tail, 1 - tail], axis=0)  # with no targets, the NaN value spreads to both
        return Estimate(value, np.minimum(low, value), np.maximum(high, value))


def dispersion(matches: Matches) -> float:
    """Variance over mean of the false alarms in each image (or block), allowing for area. Poisson counts give 1."""
    units = units_for([matches])
    if units.kind == "images":
        units = Units("images", np.arange(matches.images.height), matches.images.height)
    if units.count < 2 or not matches.counts["false_alarms"]:
        return np.nan
    counts, exposure = (
        np.bincount(units.of(matches.marks), matches.is_false_alarm, units.count),
        units.total(matches.exposure),
    )
    expected = exposure * counts.sum() / exposure.sum()
    return float((np.square(counts - expected) / expected).sum() / (units.count - 1))
