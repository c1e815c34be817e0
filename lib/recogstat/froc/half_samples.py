"""Intervals for average precision, from random halves of the study.

Average precision is biased upwards in a small sample: each hit adds to its own precision, and interpolation keeps the
lucky peaks. A mean over many rare classes keeps that bias while its variance shrinks, so an interval around the
observed value would miss. Halves show both. They vary about the whole as the whole does about the truth, and how far
they overshoot the whole says how far the whole overshoots the truth.
"""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array, Difference, Estimate, difference, wilson
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.froc.precision_recall import area, precision_recall_curve, rows_by_class
from recogstat.froc.resampling import FEWEST_RESAMPLES, MOST_UNITS, Resamples, cumulative_weights
from recogstat.result import Result

BIAS_DECAY = 0.75  # the bias falls as this power of the size: between 2/3 for interpolation and 1 for the hit itself
BIAS_ERROR = 1 / 3  # the doubt about that power, as a share of the estimated bias
MOST_STEPS = 500  # of one curve
MOST_WORK = 300_000  # halves × targets, unless that leaves too few halves


@dataclass(frozen=True, repr=False)
class HalfSampled(Result):
    """An average precision, and by how much each half of the study differs from it."""

    value: float
    shifts: Array
    biases: Array  # of each class that it averages
    targets: int
    degrees_of_freedom: float

    def interval(self, level: float) -> Estimate:
        """Wilson's interval about the value less its bias, stretched if need be to hold the value."""
        centre = float(np.clip(self.value - self.biases.mean(), 0, 1))
        # Halves that all agree must not give zero width. At 0 or 1 this leaves as many trials as targets.
        prior = 0.5 / (self.targets + 1)
        trials = (centre * (1 - centre) + prior) / (variance(self.shifts, self.biases) + prior / (self.targets + 1))
        return stretched_to(self.value, wilson(centre, trials, level, self.degrees_of_freedom))

    def minus(self, other: "HalfSampled", level: float) -> Difference:
        """The paired difference; both must come from the same halves."""
        gap = self.value - other.value
        biases = self.biases - other.biases
        centre = gap - biases.mean()
        spread = variance(self.shifts - other.shifts, biases)
        corrected = difference(centre, spread, self.targets, level, self.degrees_of_freedom)
        changes_sign = gap * centre <= 0
        return Difference(stretched_to(gap, corrected.estimate), 1.0 if changes_sign else corrected.p_value)


@dataclass(frozen=True, repr=False)
class PrecisionSamples(Result):
    """The average precision of each class that has a target, and their mean."""

    by_class: dict[str, HalfSampled]
    mean: HalfSampled


@dataclass(frozen=True)
class Halves:
    """`kept` is units × halves, 1 where a unit is kept. A first column, before the halves, keeps them all."""

    kept: Array
    target_unit: Array
    mark_unit: Array


def sample_precision(resamples: Resamples) -> PrecisionSamples:
    """Systems whose resamples have the same weights are scored on the same halves."""
    matches, freedom = resamples.matches, resamples.degrees_of_freedom
    halves = draw_halves(resamples)
    classes = max(matches.classes, 1)
    rows = zip(rows_by_class(matches.targets, classes), rows_by_class(matches.marks, classes))
    with_targets = [(targets, marks) for targets, marks in rows if len(targets)]
    observed = precision_recall_curve(matches)
    by_class = {}
    for (name, value), (targets, marks) in zip(observed.by_class.items(), with_targets):
        shifts = class_shifts(matches, targets, marks, halves)
        by_class[name] = HalfSampled(value, shifts, np.array([bias_from(shifts)]), len(targets), freedom)
    return PrecisionSamples(by_class, mean_of(list(by_class.values()), observed.mean, freedom))


def draw_halves(resamples: Resamples) -> Halves:
    matches, units = resamples.matches, resamples.units
    count = int(np.clip(MOST_WORK // max(matches.counts["targets"], 1), FEWEST_RESAMPLES, resamples.count))
    if resamples.targets_by_unit:
        kept = random_halves(units.count, count, np.random.default_rng([resamples.seed, 2]))
        return Halves(kept, units.of(matches.targets), units.of(matches.marks))
    rng = np.random.default_rng([resamples.seed, 3, resamples.stream])
    kept = random_halves(MOST_UNITS, count, rng)
    return Halves(kept, random_units(matches.targets, rng), random_units(matches.marks, rng))


def random_halves(units: int, count: int, rng: np.random.Generator) -> Array:
    alternate = (np.arange(count)[:, None] + np.arange(units)) % 2
    return np.vstack([np.ones(units), rng.permuted(alternate, axis=1)]).T.astype(np.float32, order="C")


def random_units(rows: Columns, rng: np.random.Generator) -> Array:
    """Units for events that are taken as independent, drawn in an order that the rows' own does not change."""
    order = np.lexsort([rows[key] for key in ("score", "class") if key in rows])
    return rng.integers(MOST_UNITS, size=len(order))[np.argsort(order)]


def class_shifts(matches: Matches, targets: Array, marks: Array, halves: Halves) -> Array:
    """Each half's average precision for one class, less the whole's. NaN where a half has none of its targets."""
    kept, target_unit, mark_unit = halves.kept, halves.target_unit[targets], halves.mark_unit[marks]
    to_find = np.bincount(target_unit, minlength=len(kept)).astype(kept.dtype) @ kept
    mark_scores = matches.marks["score"][marks]
    areas = np.zeros(kept.shape[1])
    for found_scores, outcomes in zip(matches.found_scores[:, targets], matches.outcomes[:, marks]):
        thresholds = hit_thresholds(found_scores)
        if len(thresholds):
            is_hit = found_scores >= thresholds[-1]
            is_alarm = (outcomes == Outcome.FALSE_ALARM.value) & (mark_scores >= thresholds[-1])
            hits = counts_above(thresholds, found_scores[is_hit], target_unit[is_hit], kept)
            alarms = counts_above(thresholds, mark_scores[is_alarm], mark_unit[is_alarm], kept)
            areas += area(hits, alarms, to_find.astype(float)) / len(matches.outcomes)
    return np.where(to_find > 0, areas - areas[0], np.nan)[1:]


def hit_thresholds(found_scores: Array) -> Array:
    """The falling scores at which targets are found, thinned evenly where there are many."""
    rising = np.sort(found_scores[~np.isnan(found_scores)])
    return np.unique(rising[:: len(rising) // MOST_STEPS + 1])[::-1]


def counts_above(thresholds: Array, scores: Array, unit: Array, kept: Array) -> Array:
    return cumulative_weights(np.searchsorted(-thresholds, -scores), len(thresholds), unit, kept)


def bias_from(shifts: Array) -> float:
    """A half's bias is 2^BIAS_DECAY times the whole's, and the mean shift is their difference.

    A rare class is missing from some halves, and is less than halved in the others. Its shift is scaled up for that.
    """
    return float(np.nanmean(shifts) / share_present(shifts) / (2**BIAS_DECAY - 1))


def share_present(shifts: Array) -> float:
    return float(np.mean(~np.isnan(shifts)))


def variance(shifts: Array, biases: Array) -> float:
    """That of the value, and that of its estimated bias: from class to class, and in all classes alike."""
    return float(np.nanvar(shifts) + biases.var() / len(biases) + (BIAS_ERROR * biases.mean()) ** 2)


def stretched_to(value: float, limits: Estimate) -> Estimate:
    return Estimate(value, min(limits.low, value), max(limits.high, value))


def mean_of(classes: list[HalfSampled], value: float, freedom: float) -> HalfSampled:
    """A half's mean is over the classes that it holds, and a rare one there stands also for those that it lacks.

    So a class with one target, whose own variance no half can show, adds the variance between classes.
    """
    if not classes:
        return HalfSampled(np.nan, np.zeros(1), np.zeros(1), 0, freedom)
    in_halves = np.array([each.value + each.shifts for each in classes])
    weights = np.array([~np.isnan(each.shifts) / share_present(each.shifts) for each in classes])
    total = weights.sum(axis=0)
    shifts = np.nansum(weights * in_halves, axis=0) / np.where(total > 0, total, np.nan) - value
    biases = np.concatenate([each.biases for each in classes])
    return HalfSampled(value, shifts, biases, sum(each.targets for each in classes), freedom)
