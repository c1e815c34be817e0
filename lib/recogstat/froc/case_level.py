"""Areas under the curves of medical reading: the weighted alternative FROC (wAFROC), and the ROC of whole cases.

Each is the chance that something on an image with targets outscores the highest false alarm on an image without any.
Ties count half, and what is not marked scores minus infinity, so two unmarked things tie.
"""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array, Difference, Estimate, difference, effective_trials, wilson
from recogstat.froc.cluster_robust import jackknife_variance
from recogstat.froc.matching.matches import Matches
from recogstat.froc.units import Units, degrees_of_freedom


@dataclass(frozen=True)
class Ratings:
    """Scores, each with the unit that it comes from. The weights on one image sum to 1."""

    score: Array
    unit: Array
    weight: Array

    def weight_below(self, scores: Array) -> Array:
        """For each of `scores`, the weight of the ratings that it beats, with half of those that it ties."""
        order = np.argsort(self.score)
        cumulative = np.append(0, self.weight[order].cumsum())
        beaten = cumulative[np.searchsorted(self.score[order], scores, side="left")]
        beaten_or_tied = cumulative[np.searchsorted(self.score[order], scores, side="right")]
        return (beaten + beaten_or_tied) / 2


@dataclass(frozen=True)
class Area:
    """An area under a curve, and its values as each unit is left out. NaN unless there are both kinds of image."""

    value: float
    left_out: Array
    scarcer: Array  # by unit, the images of the kind that fewer units hold

    def interval(self, level: float) -> Estimate:
        """Wilson's interval, at the number of trials that would give the jackknife's variance."""
        units = int(np.count_nonzero(self.scarcer))
        if units < 2:  # the jackknife cannot see how such images vary
            return wilson(np.float64(self.value), 1, level)
        trials = effective_trials(self.value, jackknife_variance(self.left_out), units)
        return wilson(self.value, trials, level, degrees_of_freedom(self.scarcer))

    def minus(self, other: "Area", level: float) -> Difference:
        variance = jackknife_variance(self.left_out - other.left_out)
        freedom = degrees_of_freedom(self.scarcer)
        return difference(self.value - other.value, variance, self.scarcer.sum(), level, freedom)


def wafroc(matches: Matches, units: Units) -> Area:
    """Each target is rated by the mark that found it. An image's targets weigh alike unless they have a `weight`."""
    image = matches.targets["image"]
    weight = matches.targets.get("weight", np.ones(len(image)))
    weight = np.where(np.bincount(image, weight)[image] > 0, weight, 1)
    score = np.where(np.isnan(matches.targets["score"]), -np.inf, matches.targets["score"])
    targets = Ratings(score, units.of_image[image], weight / np.bincount(image, weight)[image])
    return area_under(targets, image_ratings(top_false_alarm(matches), ~has_targets(matches), units), units.count)


def case_auc(matches: Matches, units: Units) -> Area:
    """Each image is rated by its highest score, whether of a hit or of a false alarm."""
    highest = top_false_alarm(matches)
    np.maximum.at(highest, matches.hits["image"], matches.hits["score"])
    occupied = has_targets(matches)
    return area_under(image_ratings(highest, occupied, units), image_ratings(highest, ~occupied, units), units.count)


def has_targets(matches: Matches) -> Array:
    return np.bincount(matches.targets["image"], minlength=matches.images.height) > 0


def top_false_alarm(matches: Matches) -> Array:
    highest = np.full(matches.images.height, -np.inf)
    np.maximum.at(highest, matches.marks["image"], np.where(matches.is_false_alarm, matches.marks["score"], -np.inf))
    return highest


def image_ratings(scores: Array, kept: Array, units: Units) -> Ratings:
    return Ratings(scores[kept], units.of_image[kept], np.ones(np.count_nonzero(kept)))


def area_under(positives: Ratings, negatives: Ratings, units: int) -> Area:
    """The share of the pairs that the positive wins. A unit that holds all of one kind cannot be left out."""
    positive_images = np.bincount(positives.unit, positives.weight, units).round()
    negative_images = np.bincount(negatives.unit, minlength=units)
    scarcer = min(positive_images, negative_images, key=np.count_nonzero)
    if not scarcer.any():
        return Area(np.nan, np.full(units, np.nan), scarcer)
    wins = positives.weight * negatives.weight_below(positives.score)
    losses = positives.weight.sum() - positives.weight_below(negatives.score)
    value = min(wins.sum() / (positive_images.sum() * negative_images.sum()), 1.0)
    # A pair within one unit is among both its wins and its losses.
    wins_abroad = wins - positives.weight * beaten_in_own_unit(positives, negatives)
    held = np.bincount(positives.unit, wins_abroad, units) + np.bincount(negatives.unit, losses, units)
    pairs_left = (positive_images.sum() - positive_images) * (negative_images.sum() - negative_images)
    left_out = np.divide(wins.sum() - held, pairs_left, out=np.full(units, value), where=pairs_left > 0)
    return Area(float(value), left_out, scarcer)


def beaten_in_own_unit(positives: Ratings, negatives: Ratings) -> Array:
    """Scores become ranks, and each unit's ranks are shifted clear of the others', so that one search serves all."""
    scores, ranks = np.unique(np.append(positives.score, negatives.score), return_inverse=True)
    positive_rank, negative_rank = np.split(ranks, [len(positives.score)])
    shifted = Ratings(negatives.unit * len(scores) + negative_rank, negatives.unit, negatives.weight)
    start = positives.unit * len(scores)
    return shifted.weight_below(start + positive_rank) - shifted.weight_below(start - 0.5)
