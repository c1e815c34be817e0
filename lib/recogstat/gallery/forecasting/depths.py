"""The model of the scores: how far each mate lies beyond its probe's non-mates.

A probe's anchor is its second-best non-mate. Of all the non-mates that pass the anchor, a share exp(-depth) also
pass the mate. The best non-mate is one such score, so its step above the anchor shows how fast that share falls.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from recogstat.estimate import Array
from recogstat.gallery.forecasting.obstacles import scored_subjects
from recogstat.gallery.forecasting.scale import fit_scale
from recogstat.gallery.scoring.standings import Standings
from recogstat.memo import once_each
from recogstat.result import read_only

SLOPE_SD = 0.2  # of the normal prior on each slope of the regression
SHAPE_WEIGHT = 0.25  # the share of the steps' heaviness that is carried out to the mates
OUTLYING_STEP = 10.0  # in mean steps; one exponential step in 22,000 is longer
HIGHEST_POOLED = 10  # subjects whose best non-mates show where all non-mates end


@dataclass(frozen=True)
class Depths:
    passing: Array  # exp(-depth) for each mated probe, which is 1 where the mate is under the anchor
    heaviness: float  # above 0 where the steps vary more than exponential ones, as with a few look-alikes


@once_each
def mate_depths(standings: Standings) -> Depths:
    scored = ~standings.failed
    mate, top = standings.mate[scored], standings.top[scored, :2]
    scale = fit_scale(mate, top)
    own, best, anchor = scale.position(np.array([mate, top[:, 0], top[:, 1]]))
    step = best - anchor
    lead = (own - anchor).clip(0)

    fitted = (top[:, 1] >= scale.lowest) & (top[:, 0] <= scale.highest)
    traits = np.column_stack([np.ones(len(mate)), normal_scores(top[:, 1]), normal_scores(mate)])
    mean_step = np.exp(traits @ exponential_regression(step[fitted], traits[fitted]))
    heaviness = excess_variation(step[fitted] / mean_step[fitted])
    weibull_shape = np.exp(-SHAPE_WEIGHT * heaviness)
    passing = np.ones(len(scored))
    passing[scored] = np.minimum(
        np.exp(-((lead / mean_step) ** weibull_shape)), past_all_non_mates(own, best, scored_subjects(standings))
    )
    return Depths(read_only(passing), heaviness)


def past_all_non_mates(own: Array, best: Array, subjects: int) -> Array:
    """The most that can pass a mate which no probe's best non-mate has reached; 1 for the other mates.

    Look-alikes make long steps, even where they all stop well short of the mates. The bound starts from the rule of
    three, and falls as the highest of all the non-mates thin out.
    """
    highest = np.sort(best)[::-1][: HIGHEST_POOLED * len(best) // subjects + 1]
    mean_excess = (highest[:-1] - highest[-1]).mean() + 1e-12
    beyond = (own - highest[0]).clip(0)
    return np.where(beyond > 0, 3 / subjects * np.exp(-beyond / mean_excess), 1)


def exponential_regression(steps: Array, traits: Array) -> Array:
    """The coefficients of log mean step = traits · coefficients, by Fisher scoring. The first trait is constant."""
    precision = np.array([0, SLOPE_SD**-2, SLOPE_SD**-2])
    inverse_information = np.linalg.inv(traits.T @ traits + np.diag(precision))
    coefficients = np.array([np.log(steps.mean() + 1e-12), 0, 0])
    for _ in range(10):
        ratios = np.minimum(steps * np.exp(-traits @ coefficients), OUTLYING_STEP)
        coefficients += inverse_information @ (traits.T @ (ratios - 1) - precision * coefficients)
    return coefficients


def excess_variation(ratios: Array) -> float:
    """The log of the mean square over that of an exponential law with the same mean."""
    ratios = np.minimum(ratios, OUTLYING_STEP) + 1e-12
    return float(np.log(np.square(ratios).mean() / (2 * ratios.mean() ** 2)))


def normal_scores(values: Array) -> Array:
    """The normal quantile of each value's rank. Equal values share theirs."""
    ordered = np.sort(values)
    doubled_rank = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return ndtri(doubled_rank / (2 * len(values)))
