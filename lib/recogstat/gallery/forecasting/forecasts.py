"""Accuracy at other gallery sizes, by the default method or one of the paper's."""

import warnings
from collections.abc import Sequence

import numpy as np

from recogstat.errors import InputError, check_limit, nearest
from recogstat.estimate import ROUNDING, Array, Estimate
from recogstat.gallery import binomial
from recogstat.gallery.forecasting import tail
from recogstat.gallery.scoring.scores import Scores

METHODS = ("tail", *binomial.MODELS)


def forecast(
    scores: Scores, sizes: Sequence[int] | Array, *, method: str = "tail", rank: int = 1, level: float = 0.95
) -> Estimate:
    """The share of mated probes whose mate is within `rank`, in a gallery of each size.

    Parameters
    ----------
    scores
        The test to forecast from.
    sizes
        Subjects in the gallery, the mate included.
    method
        "tail" is exact up to the observed size and modelled beyond it, as docs/forecast.md describes. The others
        are the models in `binomial`, which have no interval.
    rank
        The worst rank that counts as a hit.
    level
        The interval's confidence.

    Returns
    -------
    One entry for each size. Where `tail.obstacle` gives a reason, values past the observed size are NaN.

    Examples
    --------
    >>> from recogstat import gallery
    >>> for estimate in forecast(gallery.read("data/simulated-faces-1.npz"), [1005, 10_000]):
    ...     print(f"{estimate:.0%}")
    82% (79% to 84%)
    68% (64% to 72%)
    """
    wanted = gallery_sizes(sizes)
    if method not in METHODS:
        raise InputError(f"The method {method!r} is unknown. {nearest(method, METHODS)}")
    if rank < 1 or rank != int(rank):
        raise InputError(f"The rank is {rank}. Give a whole number from 1.")
    if method != "tail":
        return paper_forecast(scores, wanted, method, int(rank))
    if scores.whole and wanted.max() > scores.size and tail.obstacle(scores.standings):
        warnings.warn(f"There is no forecast past the observed size. {tail.obstacle(scores.standings)}", stacklevel=2)
    return tail.accuracy(scores.standings, wanted, int(rank), level)


def paper_forecast(scores: Scores, sizes: Array, method: str, rank: int) -> Estimate:
    value = np.zeros(len(sizes))
    if not scores.ranks.failed.all():  # as they may have in a small draw
        value = np.minimum(binomial.MODELS[method](scores).accuracy(sizes, rank), 1)
    return Estimate(value, np.full_like(value, np.nan), np.full_like(value, np.nan))


def gallery_sizes(sizes: Sequence[int] | Array) -> Array:
    """The sizes as whole numbers. Raises `InputError` if they are not."""
    wanted = np.atleast_1d(np.asarray(sizes, float))
    if not (wanted.size and np.all(wanted >= 1) and np.all(wanted == np.round(wanted))):
        raise InputError(f"The sizes are {wanted.tolist()}. Give whole numbers of subjects, such as 500 and 1005.")
    check_limit("gallery size", wanted.max(), "sizes", "Ask for a smaller gallery.")
    return wanted.astype(np.int64)


def largest_gallery(scores: Scores, target: float, *, level: float = 0.95) -> Estimate:
    """The most subjects at which rank 1 still meets a target, by the forecast and by each end of its interval.

    Parameters
    ----------
    scores
        The test to forecast from.
    target
        The least rank 1 that is acceptable.
    level
        The interval's confidence.

    Returns
    -------
    Numbers of subjects. One is infinite where the target is still met at `tail.VALIDATED_REACH` times the observed
    size, past which nothing is claimed. The value is NaN where it would need a forecast that cannot be made.

    Examples
    --------
    >>> from recogstat import gallery
    >>> print(f"{largest_gallery(gallery.read('data/simulated-faces-1.npz'), 0.8):,.0f}")
    1,368 (882 to 2,181)
    """
    if not 0 < target < 1:
        raise InputError(f"The target is {target}. Give a share between 0 and 1, such as 0.9.")
    farthest = tail.VALIDATED_REACH * scores.size
    # For the value and for each bound: the largest size known to meet the target, and the least known to miss it.
    meets, misses = np.zeros(3, np.int64), np.full(3, farthest + 1)
    unknown_at = np.zeros(0)
    while (misses - meets > 1).any():
        sizes = np.unique(np.geomspace(meets + 1, np.maximum(misses - 1, meets + 1), 8).round()).astype(np.int64)
        estimate = tail.accuracy(scores.standings, sizes, 1, level)
        unknown_at = np.append(unknown_at, sizes[np.isnan(estimate.value)])
        # Where candidate lists leave the value open, it is at least that of the mates that they hold.
        at_least = tail.chances(scores.standings, sizes).mean(axis=1)
        for end, accuracy in enumerate((at_least, estimate.low, estimate.high)):
            met = accuracy >= target - ROUNDING
            misses[end] = sizes[~met & (sizes > meets[end])].min(initial=misses[end])
            meets[end] = sizes[met & (sizes < misses[end])].max(initial=meets[end])
    value, low, high = np.where(meets >= farthest, np.inf, meets)
    return Estimate(np.nan if misses[0] in unknown_at else value, low, high)
