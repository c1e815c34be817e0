"""Other curves that the same study might have given, by resampling whatever in it is independent.

Each resample weighs every unit by an exponential random number (the Bayesian bootstrap), so clustered false alarms
and images of unequal difficulty widen the intervals as they should. So that what was never seen is not taken to be
impossible, half a found target, half a missed one (Jeffreys' prior) and a quarter of a top false alarm are added.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit, ndtr

from recogstat.errors import InputError, check_limit
from recogstat.estimate import Array, Estimate, critical_value
from recogstat.froc.curves import curve, read_curves
from recogstat.froc.matching.matches import Matches
from recogstat.froc.units import Units, degrees_of_freedom
from recogstat.result import Result, read_only

RESAMPLES = 1000
FEWEST_RESAMPLES = 100
MOST_RESAMPLES = 20_000
MOST_UNITS = 2500
MOST_POINTS = 1500


@dataclass(frozen=True, repr=False)
class Weights(Result):
    """The random numbers of each resample, which run along the last axis."""

    units: Array
    unseen_alarms: Array
    unseen_hits: Array
    unseen_misses: Array


@dataclass(frozen=True, repr=False)
class Resampled(Result):
    """A figure as observed, and in each resample. The resamples run along the last axis of `draws`."""

    value: Array
    draws: Array


@lru_cache(maxsize=1)  # all the systems and classes of a report share one set
def draw_weights(units: int, resamples: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    alarms = rng.standard_gamma(0.25, resamples)
    hits, misses = rng.standard_gamma(0.5, (2, resamples))
    return Weights(rng.standard_exponential((resamples, units)).T.copy(), alarms, hits, misses)


def check_resamples(count: int) -> None:
    check_limit("resamples", count, "resamples", "A few thousand are enough.", limit=MOST_RESAMPLES)
    if count < FEWEST_RESAMPLES:
        raise InputError(f"{count} resamples are too few for an interval. Ask for {FEWEST_RESAMPLES} or more.")


class Resamples:
    """Resampled curves of one system.

    Systems with the same `units` and `seed` get the same weights. Events that are drawn on their own, and not by
    unit, get other weights for each `stream`.
    """

    def __init__(self, matches: Matches, units: Units, count: int, seed: int, stream: int = 0) -> None:
        check_resamples(count)
        self.matches = matches
        self.units = units.at_most(MOST_UNITS)
        self.count = count
        self.seed = seed
        self.stream = stream
        targets = self.units.tally(matches.targets)
        self.alarms_by_unit = units.kind != "posteriors"
        self.targets_by_unit = units.can_resample(targets)
        self.degrees_of_freedom = degrees_of_freedom(targets) if self.targets_by_unit else np.inf

    @property
    def weights(self) -> Weights:
        return draw_weights(self.units.count, self.count, self.seed)

    @property
    def inflation(self) -> float:
        """The variance of the draws is too small by (G-1)/(G+1) for G units. This makes it good."""
        return 1 + 2 / self.degrees_of_freedom

    def variance(self, draws: Array, ddof: int = 0) -> Array:
        return draws.var(axis=-1, ddof=ddof) * self.inflation

    def interval(self, share: Resampled, level: float) -> Estimate:
        """Percentiles of the draws, moved outwards as Student's t moves a normal interval when units are few."""
        student = critical_value(level, self.degrees_of_freedom)
        if self.units.kind in ("groups", "runs"):
            low, high = stretched_percentiles(share.draws, level, student * self.inflation**0.5)
        else:
            low, high = np.quantile(share.draws, ndtr([-student, student]), axis=-1)
        return Estimate(share.value[()], np.minimum(low, share.value), np.maximum(high, share.value))

    def read(self, rates: Array, per_image: bool = False) -> Resampled:
        """The detection probability at each rate of false alarms."""
        observed = curve(self.matches)
        value = observed.read(rates, self.matches.images.height if per_image else observed.exposure)
        # Between the corners of a thinned curve, a line is nearer the truth than a step.
        linear = self.matches.convention.linear or len(observed.turns) > MOST_POINTS
        found, alarms = self._curves
        budgets = np.outer(rates, self.exposure(per_image))
        return Resampled(value, read_curves(alarms, found, budgets, linear))

    def exposure(self, per_image: bool = False) -> Array:
        """What each resample searched."""
        if per_image and self.matches.has_area:
            return self._total(np.ones(self.matches.images.height))
        return self._exposure

    def at(self, thresholds: Array) -> tuple[Array, Array]:
        """Falling thresholds × resamples: the detection probability, and the weighted count of false alarms."""
        rng = np.random.default_rng([self.seed, 1, self.stream])
        marks, targets, is_false_alarm = self.matches.marks, self.matches.targets, self.matches.is_false_alarm
        target_units = self.units.of(targets) if self.targets_by_unit else None
        alarm_units = self.units.of(marks)[is_false_alarm] if self.alarms_by_unit else None
        hits = self._weigh(targets["score"], target_units, thresholds, rng)
        alarms = self._weigh(marks["score"][is_false_alarm], alarm_units, thresholds, rng)
        hits += self.weights.unseen_hits
        hits /= hits[-1] + self.weights.unseen_misses
        alarms += self.weights.unseen_alarms
        return read_only(hits[:-1]), read_only(alarms[:-1])

    def _total(self, per_image: Array) -> Array:
        if not self.alarms_by_unit:
            return np.full(self.count, per_image.sum())
        return self.units.total(per_image) @ self.weights.units

    @cached_property
    def _exposure(self) -> Array:
        return read_only(self._total(self.matches.exposure))

    @cached_property
    def _curves(self) -> tuple[Array, Array]:
        observed = curve(self.matches)
        return self.at(observed.threshold[observed.corners(MOST_POINTS)])

    def _weigh(self, scores: Array, unit: Array | None, thresholds: Array, rng: np.random.Generator) -> Array:
        """The weight of the events at or above each threshold, and last of them all."""
        step = np.searchsorted(-thresholds, -scores)  # NaN, a miss, sorts last
        steps = len(thresholds) + 1
        if unit is None:
            return rng.standard_gamma(np.bincount(step, minlength=steps), (self.count, steps)).T.cumsum(axis=0)
        return cumulative_weights(step, steps, unit, self.weights.units)


def stretched_percentiles(draws: Array, level: float, standard_errors: float) -> Array:
    """The draws of a few large units have short tails, so their limits are stretched, not read further out.

    On the scale of logits they move further away from 0 and 1 than towards those, as the errors of a share do.
    """
    percentiles = np.quantile(draws, [(1 - level) / 2, 0.5, (1 + level) / 2], axis=-1, method="weibull")
    low, median, high = logit(np.clip(percentiles, 1e-9, 1 - 1e-9))
    stretch = standard_errors / critical_value(level)
    return expit(median + stretch * np.array([low - median, high - median])).round(8)


def cumulative_weights(step: Array, steps: int, unit: Array, weights: Array) -> Array:
    """Steps × resamples: the total weight of the events up to each step, where `weights` is units × resamples."""
    units = len(weights)
    if len(step) > steps * units / 20:  # this full, a dense product is the faster
        counts = np.bincount(step * units + unit, minlength=steps * units).reshape(steps, units)
        totals = counts.astype(weights.dtype) @ weights
    else:
        totals = csr_array((np.ones(len(step), weights.dtype), (step, unit)), (steps, units)) @ weights
    return np.cumsum(totals, axis=0, out=totals)
