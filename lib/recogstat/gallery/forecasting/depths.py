"""The model of the scores: how far each mate lies beyond its probe's non-mates.

A probe's anchor is its second-best non-mate. Of all the non-mates that pass the anchor, a share exp(-depth) also
pass the mate. The best non-mate is one such score, so its step above the anchor shows how fast that share falls.
"""

import numpy as np
from scipy.special import ndtri

from recogstat.estimate import Array
from recogstat.gallery.forecasting.scale import fit_scale
from recogstat.gallery.scoring.standings import Standings

HEADROOM = 0.6  # how far above its own mate a probe's non-mates can reach, on a scale that runs from 0 to 1
SLOPE_SD = 0.2  # of the normal prior on each slope of the regression
SHAPE_WEIGHT = 0.35  # the share of the steps' departure from an exponential law that is carried out to the mates
OUTLYING_STEP = 10.0  # in mean steps; one exponential step in 22,000 is longer


def mate_depths(standings: Standings) -> Array:
    """One depth for each mated probe, which is 0 where the mate is under the anchor."""
    scored = ~standings.failed
    mate, top = standings.mate[scored], standings.top[scored, :2]
    scale = fit_scale(mate, top)
    own, best, anchor = scale.position(np.array([mate, top[:, 0], top[:, 1]]))

    # A look-alike can score about as well as the mate, and little better: steps count for more as they near that end.
    end = np.maximum(own, best) + HEADROOM
    step = np.log((end - anchor) / (end - best))
    lead = np.log((end - anchor) / (end - own)).clip(0)

    fitted = anchor > 0
    traits = np.column_stack([np.ones(len(mate)), normal_scores(top[:, 1]), normal_scores(mate)])
    mean_step = np.exp(traits @ exponential_regression(step[fitted], traits[fitted]))
    depths = np.zeros(len(scored))
    depths[scored] = (lead / mean_step) ** weibull_shape(step[fitted] / mean_step[fitted])
    return depths


def exponential_regression(steps: Array, traits: Array) -> Array:
    """The coefficients of log mean step = traits · coefficients, by Fisher scoring. The first trait is constant."""
    precision = np.array([0, SLOPE_SD**-2, SLOPE_SD**-2])
    inverse_information = np.linalg.inv(traits.T @ traits + np.diag(precision))
    coefficients = np.array([np.log(steps.mean() + 1e-12), 0, 0])
    for _ in range(10):
        ratios = np.minimum(steps * np.exp(-traits @ coefficients), OUTLYING_STEP)
        coefficients += inverse_information @ (traits.T @ (ratios - 1) - precision * coefficients)
    return coefficients


def weibull_shape(ratios: Array) -> float:
    """Under 1 where the steps vary more than exponential ones, whose mean square is twice their squared mean."""
    ratios = np.minimum(ratios, OUTLYING_STEP) + 1e-12
    return float((2 * ratios.mean() ** 2 / np.square(ratios).mean()) ** SHAPE_WEIGHT)


def normal_scores(values: Array) -> Array:
    """The normal quantile of each value's rank. Equal values share theirs."""
    ordered = np.sort(values)
    doubled_rank = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return ndtri(doubled_rank / (2 * len(values)))
