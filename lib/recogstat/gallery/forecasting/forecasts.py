"""Accuracy at other gallery sizes, by the default method or one of the paper's."""

import warnings
from collections.abc import Sequence

import numpy as np

from recogstat.errors import LIMITS, InputError, check_limit, nearest
from recogstat.estimate import Array, Estimate
from recogstat.gallery import binomial
from recogstat.gallery.forecasting import tail
from recogstat.gallery.scoring.scores import Scores

PAPER_MODELS = {
    "counting": binomial.counting,
    "interpolated": binomial.interpolated,
    "pooled": binomial.pooled,
    "own_mates": binomial.own_mates,
    "non_match_only": binomial.non_match_only,
}
METHODS = ("tail", *PAPER_MODELS)


def forecast(
    scores: Scores, sizes: Sequence[int] | Array, *, method: str = "tail", rank: int = 1, level: float = 0.95
) -> Estimate:
    """The share of mated probes within `rank` in a gallery of each size. A size counts subjects, the mate included.

    `tail` is exact up to the observed size and modelled beyond it. The paper gives its models no interval, so
    their `low` and `high` are NaN.
    """
    wanted = gallery_sizes(sizes)
    if method not in METHODS:
        raise InputError(f"The method {method!r} is unknown. {nearest(method, METHODS)}")
    if rank < 1 or rank != int(rank):
        raise InputError(f"The rank is {rank}. Give a whole number from 1.")
    if method == "tail":
        if scores.whole and wanted.max() > scores.size and (reason := tail.obstacle(scores.standings)):
            warnings.warn(f"There is no forecast past the observed size. {reason}", stacklevel=2)
        return tail.accuracy(scores.standings, wanted, int(rank), level)
    value = np.zeros(len(wanted))
    if not scores.ranks.failed.all():  # as they may have in a small draw
        value = np.minimum(PAPER_MODELS[method](scores).accuracy(wanted, int(rank)), 1)
    return Estimate(value, np.full_like(value, np.nan), np.full_like(value, np.nan))


def gallery_sizes(sizes: Sequence[int] | Array) -> Array:
    wanted = np.atleast_1d(np.asarray(sizes, float))
    if not (wanted.size and np.all(wanted >= 1) and np.all(wanted == np.round(wanted))):
        raise InputError(f"The sizes are {wanted.tolist()}. Give whole numbers of subjects, such as 500 and 1005.")
    check_limit("gallery size", wanted.max(), "sizes", "Ask for a smaller gallery.")
    return wanted.astype(np.int64)


def largest_gallery(scores: Scores, target: float, *, level: float = 0.95) -> Estimate:
    """The most subjects at which rank-1 is still at least `target`, by the forecast and by the ends of its interval.

    Infinite where it stays above the target at any size that can be asked for; NaN where there is no forecast.
    """
    if not 0 < target < 1:
        raise InputError(f"The target is {target}. Give a share between 0 and 1, such as 0.9.")
    low, high = np.zeros(3, np.int64), np.full(3, LIMITS["gallery size"] + 1)
    unknown = False
    while (high - low > 1).any():
        sizes = np.unique(
            np.geomspace(low + 1, np.maximum(high - 1, low + 1), 8).round().clip(1, LIMITS["gallery size"])
        )
        estimate = forecast(scores, sizes, level=level)
        for end, accuracy in enumerate((estimate.value, estimate.low, estimate.high)):
            high[end] = sizes[~(accuracy >= target - 1e-12) & (sizes > low[end])].min(initial=high[end])
            low[end] = sizes[(accuracy >= target - 1e-12) & (sizes < high[end])].max(initial=low[end])
        unknown = bool(np.isnan(estimate.value).any()) or unknown
    value, least, most = np.where(low >= LIMITS["gallery size"], np.inf, low)
    return Estimate(np.nan if unknown and value >= scores.size else value, least, most)
