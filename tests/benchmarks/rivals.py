"""Other published ways to forecast rank 1. Each takes a square matrix with the mates on its diagonal.

KDE and ClassExReg are written from descriptions of them, not from their authors' code, which may do better or worse.
"""

import warnings
from functools import cache

import numpy as np
from scipy.optimize import nnls
from scipy.special import log_ndtr, ndtr, ndtri

from recogstat import gallery
from recogstat.estimate import Array

BANDWIDTHS = np.arange(1, 11) / 10
HALVINGS = 25


def kernel_density(matrix: Array, sizes: list[int]) -> Array:
    """Kay et al. (2008): smooth each probe's non-mate scores, and raise the share under its mate to the N-1.

    The Gaussian kernel has the oversmoothed bandwidth, 1.144 sd / m^(1/5) for m scores.
    """
    count = len(matrix)
    non_mates = matrix[~np.eye(count, dtype=bool)].reshape(count, -1).astype(float)
    bandwidth = 1.144 * non_mates.std(axis=1, ddof=1, keepdims=True) * (count - 1) ** -0.2
    beaten = ndtr((np.diag(matrix)[:, None] - non_mates) / np.maximum(bandwidth, 1e-12)).mean(axis=1)
    return (beaten ** (np.array(sizes)[:, None] - 1)).mean(axis=1)


def class_ex_reg(matrix: Array, sizes: list[int]) -> Array:
    """Zheng, Achanta and Benjamini (2018): regress the observed curve on the curves of Gaussian bumps in probit space.

    The weights are non-negative. The bandwidth is the one that best forecasts the whole gallery from random halves.
    """
    count, rng = len(matrix), np.random.default_rng(0)
    whole = observed_curve(matrix)
    halves = [rng.choice(count, count // 2, replace=False) for _ in range(HALVINGS)]
    curves = [observed_curve(matrix[np.ix_(half, half)]) for half in halves]

    def error(bandwidth: float) -> float:
        return sum((extend(curve, bandwidth, (count,))[0] - whole[-1]) ** 2 for curve in curves)

    return extend(whole, min(BANDWIDTHS, key=error), tuple(sizes))


def extend(curve: Array, bandwidth: float, sizes: tuple[int, ...]) -> Array:
    count = len(curve) + 1
    weights, _ = nnls(bump_curves(bandwidth, count, tuple(range(2, count + 1))), curve, maxiter=100_000)
    return np.clip(bump_curves(bandwidth, count, sizes) @ weights, 0, 1)


@cache
def bump_curves(bandwidth: float, count: int, sizes: tuple[int, ...]) -> Array:
    """Sizes × bumps: the mean of Φ(z)^(N-1) for normal z. The bumps reach the resolution of count² scores."""
    reach = -ndtri(1 / count**2)
    centres = bandwidth * np.arange(-np.ceil(reach / bandwidth), np.ceil(reach / bandwidth) + 1)
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    log_beaten = log_ndtr(centres[:, None] + bandwidth * nodes)
    return np.exp((np.array(sizes)[:, None, None] - 1) * log_beaten) @ (weights / weights.sum())


def pitman_yor(matrix: Array, sizes: list[int]) -> Array:
    """The Pitman-Yor model of the package `pydataless`, fitted to the observed curve at up to 20 log-spaced sizes."""
    from dataless.extrapolate import PYPExtrapolation

    known = np.unique(np.geomspace(2, len(matrix), 20).round().astype(int))
    with warnings.catch_warnings(action="ignore"):  # its search passes through invalid parameters
        return PYPExtrapolation(known, correctness=observed_curve(matrix)[known - 2]).predict(np.array(sizes))


def observed_curve(matrix: Array) -> Array:
    """Exact rank 1 at every size from 2 to the observed one."""
    return gallery.forecast(gallery.Scores.from_matrix(matrix), np.arange(2, len(matrix) + 1)).value
