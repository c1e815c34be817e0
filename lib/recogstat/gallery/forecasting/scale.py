"""A scale for the scores on which distances, similarities and likelihood ratios all look alike."""

from dataclasses import dataclass

import numpy as np
from scipy.special import exprel, log_ndtr, ndtri

from recogstat.estimate import Array

BENDS = np.arange(-7.0, 12.0)
BEND_SD = 3.0  # of the normal prior around 0, which leaves the scores as they are
OUTLYING_SHARE = 0.02
NON_MATE_WEIGHT = 0.1  # they count for little, since look-alikes skew them on any scale
MOST_QUANTILES = 200  # so many say as much about the bend as all the scores do


@dataclass(frozen=True)
class Scale:
    """Maps `lowest` to 0 and `highest` to 1, along a logarithm that is concave where `bend` is positive."""

    lowest: float
    highest: float
    bend: float

    def position(self, scores: Array) -> Array:
        share = (np.clip(scores, self.lowest, self.highest) - self.lowest) / (self.highest - self.lowest)
        return bent(share, self.bend)

    def score(self, positions: Array) -> Array:
        share = positions * exprel(self.bend * positions) / exprel(self.bend)
        return self.lowest + share * (self.highest - self.lowest)


def fit_scale(mates: Array, top: Array) -> Scale:
    """The scale on which the mates, and less so the second-best non-mates, are nearest to normal (Box and Cox).

    It spans from the low end of those non-mates to the highest score but one, outliers aside.
    """
    second = top[:, 1]
    lowest = quantile(second[is_measured(second)], OUTLYING_SHARE)
    leaders = np.append(mates, top[:, 0])
    leaders = leaders[is_measured(leaders) & (leaders > lowest)]
    ordinary = leaders[leaders - lowest <= 4 * (quantile(leaders, 1 - OUTLYING_SHARE) - lowest)]
    highest = np.sort(ordinary)[-2:][0]
    linear = Scale(lowest, highest, 0)
    log_posterior = (
        normal_log_likelihood(linear.position(mates))
        + NON_MATE_WEIGHT * normal_log_likelihood(linear.position(second))
        - (BENDS / BEND_SD) ** 2 / 2
    )
    weights = np.exp(log_posterior - log_posterior.max())
    return Scale(lowest, highest, float(weights @ BENDS / weights.sum()))


def is_measured(scores: Array) -> Array:
    """Infinity and the largest float stand for a failure or a certainty, and have no place on a scale."""
    return np.abs(scores) < 1e300


def normal_log_likelihood(shares: Array) -> Array:
    """For each of `BENDS`, of the line on a normal probability plot. A share of 0 is censored."""
    count = min(len(shares), MOST_QUANTILES)
    levels = (np.arange(count) + 0.5) / count
    shares = np.sort(shares)[(levels * len(shares)).astype(int)]
    seen = shares > 0
    shares, normal = shares[seen], ndtri(levels[seen])
    if len(np.unique(shares)) < 3:
        return np.zeros(len(BENDS))
    positions = bent(shares, BENDS[:, None])
    centred = normal - normal.mean()
    spread = positions @ centred / (centred @ centred)
    mean = positions.mean(axis=1) - spread * normal.mean()
    log_jacobian = np.log(exprel(BENDS)) - BENDS * positions.mean(axis=1)
    misfit = np.square((positions - mean[:, None]) / spread[:, None]).mean(axis=1) / 2
    return len(shares) * (log_jacobian - np.log(spread) - misfit) + (count - len(shares)) * log_ndtr(-mean / spread)


def bent(shares: Array, bend: Array | float) -> Array:
    """log(1 + (e^bend - 1) × share) / bend, which is the share itself at a bend of 0."""
    bend = np.where(bend == 0, 1e-100, bend)
    return np.log1p(np.expm1(bend) * shares) / bend


def quantile(values: Array, level: float) -> float:
    """One of the values, rounding towards the middle, so that even among few the most extreme is passed over."""
    place = level * (len(values) - 1)
    index = int(np.ceil(place) if level < 0.5 else place)
    return float(np.partition(values, index)[index])
