"""The paper's posteriors, for D of T targets found and F false alarms. All take numbers or arrays.

The detection probability y is Beta(D+1, T-D+1), and the expected false-alarm count x is Gamma(F+1, 1).
"""

import math
from typing import Any

import numpy as np
from scipy.special import betaincinv, betaln, gammaincinv, gammaln, poch, xlog1py, xlogy, zeta

from recogstat.errors import InputError
from recogstat.estimate import Estimate


def detection_density(y: Any, hits: Any, targets: Any) -> Any:
    return np.exp(xlogy(hits, y) + xlog1py(targets - hits, -y) - betaln(hits + 1, targets - hits + 1))


def detection_moment(order: float, hits: Any, targets: Any) -> Any:
    return poch(hits + 1, order) / poch(targets + 2, order)


def detection_sigma(hits: Any, targets: Any) -> Any:
    return np.sqrt((hits + 1.0) * (targets - hits + 1) / ((targets + 2.0) ** 2 * (targets + 3)))


def rival_variance(hits: Any, targets: Any) -> Any:
    """The variance of Edwards et al. and Irvine et al., as the paper quotes it. It is 0 at D = 0 and D = T."""
    return hits / targets * (1 - hits / targets) / targets


def detection_interval(hits: Any, targets: Any, level: float = 0.95) -> Estimate:
    """D/T with the exact equal-tailed credible interval, which does not reach D/T when that is 0 or 1."""
    low, high = (betaincinv(hits + 1, targets - hits + 1, 0.5 + side * level / 2) for side in (-1, 1))
    return Estimate(hits / targets, low, high)


def log_detection_variance(hits: Any, targets: Any) -> Any:
    return trigamma(hits + 1) - trigamma(targets + 2)


def false_alarm_density(x: Any, false_alarms: Any) -> Any:
    return np.exp(xlogy(false_alarms, x) - x - gammaln(false_alarms + 1))


def false_alarm_moment(order: float, false_alarms: Any) -> Any:
    return poch(false_alarms + 1, order)


def false_alarm_sigma(false_alarms: Any) -> Any:
    return np.sqrt(false_alarms + 1)


def false_alarm_interval(false_alarms: Any, level: float = 0.95) -> Estimate:
    return Estimate(false_alarms, *(gammaincinv(false_alarms + 1, 0.5 + side * level / 2) for side in (-1, 1)))


def log_false_alarm_variance(false_alarms: Any) -> Any:
    return trigamma(false_alarms + 1)


def targets_needed(two_sigma: float) -> int:
    """The fewest targets for which 2σ is at most `two_sigma` everywhere. The largest σ is 1/(2√(T+3))."""
    if not two_sigma > 0:
        raise InputError(f"The precision is {two_sigma}. Give a share above 0, such as 0.1.")
    return max(math.ceil(round(two_sigma**-2, 9)) - 3, 1)


def trigamma(z: Any) -> Any:
    return zeta(2, z)
