"""A scale for the scores on which distances, similarities and likelihood ratios all look alike."""

from dataclasses import dataclass

import numpy as np
from scipy.special import exprel, log_ndtr, ndtri

from recogstat.estimate import Array

BENDS = np.arange(-7.0, 12.0)
BEND_SD = 3.0  # of the normal prior around 0, which leaves the scores as they are
OUTLYING_SHARE = 0.02
MOST_MATES = 200  # evenly spaced quantiles say as much about the bend as all the mates do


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
    """The scale on which the mates are nearest to normal, as Box and Cox choose theirs.

    It spans from the low end of the second-best non-mates in `top` to the highest score that is no outlier.
    """
    second = top[:, 1]
    lowest = quantile(second[np.isfinite(second)], OUTLYING_SHARE)
    leaders = np.append(mates, top[:, 0])
    leaders = leaders[np.isfinite(leaders) & (leaders > lowest)]
    highest = leaders[leaders - lowest <= 4 * (quantile(leaders, 1 - OUTLYING_SHARE) - lowest)].max()
    shares = Scale(lowest, highest, 0).position(mates)
    return Scale(lowest, highest, most_normal_bend(shares))


def most_normal_bend(shares: Array) -> float:
    """The posterior mean of the bend. A mate at 0 is known only to lie under the scale."""
    count = min(len(shares), MOST_MATES)
    levels = (np.arange(count) + 0.5) / count
    shares = np.sort(shares)[(levels * len(shares)).astype(int)]
    seen = shares > 0
    shares, normal = shares[seen], ndtri(levels[seen])
    if len(np.unique(shares)) < 3:
        return 0.0
    positions = bent(shares, BENDS[:, None])
    centred = normal - normal.mean()
    spread = positions @ centred / (centred @ centred)
    mean = positions.mean(axis=1) - spread * normal.mean()
    log_slope = np.log(exprel(BENDS)) - np.log1p(np.expm1(BENDS) * shares[:, None]).mean(axis=0)
    misfit = np.square((positions - mean[:, None]) / spread[:, None]).mean(axis=1) / 2
    log_posterior = (
        len(shares) * (log_slope - np.log(spread) - misfit)
        + (count - len(shares)) * log_ndtr(-mean / spread)
        - (BENDS / BEND_SD) ** 2 / 2
    )
    weights = np.exp(log_posterior - log_posterior.max())
    return float(weights @ BENDS / weights.sum())


def bent(shares: Array, bend: Array | float) -> Array:
    """log(1 + (e^bend - 1) × share) / bend, which is the share itself at a bend of 0."""
    bend = np.where(bend == 0, 1e-100, bend)
    return np.log1p(np.expm1(bend) * shares) / bend


def quantile(values: Array, level: float) -> float:
    """One of the values, rounding towards the middle, so that even among few the most extreme is passed over."""
    place = level * (len(values) - 1)
    index = int(np.ceil(place) if level < 0.5 else place)
    return float(np.partition(values, index)[index])
