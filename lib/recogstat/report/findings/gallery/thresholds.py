"""Thresholds in no more digits than they need, and never rounded to where they would let more through."""

import math

import numpy as np

from recogstat import words
from recogstat.estimate import Array, Estimate
from recogstat.gallery import Scores

ROUNDING_ROOM = 0.25  # of the way from a threshold to the next score that it rejects


def shortest_threshold(scores: Scores, threshold: float) -> float:
    """The threshold in few digits that accept the same searches, and would accept hardly more of new ones."""
    if not np.isfinite(threshold):
        return threshold
    similarities = deciding_similarities(scores)
    rejected = similarities[similarities < scores.sign * threshold].max(initial=-np.inf)
    loosest = threshold + ROUNDING_ROOM * (scores.sign * rejected - threshold)
    return float(words.threshold(threshold, loosest).replace("−", "-"))


def deciding_similarities(scores: Scores) -> Array:
    """Those of the mates and of each search's best non-mate."""
    standings = scores.standings
    similarities = np.concatenate([standings.mate, standings.top[:, 0], standings.unmated_best])
    return similarities[np.isfinite(similarities)]


def decimals_earned(threshold: Estimate) -> int:
    """Enough decimals that rounding moves a threshold by little of its interval's width."""
    width = threshold.high - threshold.low
    if not 0 < width < np.inf:
        ends = np.abs([threshold.low, threshold.value, threshold.high])
        width = ends[np.isfinite(ends)].max(initial=0) / 10 or 1
    return int(np.clip(2 - math.floor(math.log10(width)), 0, 16))


def strictly(sign: int, decimals: int, threshold: float) -> str:
    """A threshold rounded to the strict side, so that it admits no score that the exact one rejects."""
    rounded = round(float(threshold), decimals)
    if sign * rounded < sign * threshold:
        rounded += sign * 10**-decimals
    return f"{rounded:z.{decimals}f}".replace("inf", "∞").replace("-", "−")
