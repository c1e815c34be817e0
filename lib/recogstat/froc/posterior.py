"""The paper's posteriors, for D of T targets found and F false alarms, each taken as independent.

The detection probability y is Beta(D+1, T-D+1), and the expected count of false alarms x is Gamma(F+1, 1).
The functions take numbers or arrays: `hits` is D, `targets` is T and `false_alarms` is F.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv, betaln, gammaincinv, gammaln, poch, xlog1py, xlogy, zeta

from recogstat.errors import InputError
from recogstat.estimate import Estimate
from recogstat.froc.curves import Curve
from recogstat.result import Result


@dataclass(frozen=True, repr=False)
class Posteriors(Result):
    """The paper's figures for one point of a curve. Those of the detection probability are NaN without targets.

    Attributes
    ----------
    hits, targets : int
    false_alarms, detection_probability : Estimate
        As observed, with equal-tailed credible intervals.
    sigma_x, sigma_y : float
        The posteriors' standard deviations, which the paper draws as bars.
    rival_variance : float
        See `rival_variance`.
    """

    hits: int
    targets: int
    false_alarms: Estimate
    sigma_x: float
    detection_probability: Estimate
    sigma_y: float
    rival_variance: float


def at_end(curve: Curve, level: float = 0.95) -> Posteriors:
    """The posteriors with every mark kept.

    Parameters
    ----------
    curve : Curve
    level : float
        Of the credible intervals.

    Returns
    -------
    Posteriors

    Examples
    --------
    >>> from recogstat import froc
    >>> matches = froc.match({"score": [3, 2, 1], "hit": [1, 0, 0]}, images={"image": ["A"], "targets": [2]})
    >>> print(f"{at_end(froc.curve(matches)).sigma_x ** 2:.0f}")
    3
    """
    hits, alarms = int(curve.hits[-1]), int(curve.false_alarms[-1])
    targets = curve.targets or np.nan
    return Posteriors(
        hits=hits,
        targets=curve.targets,
        false_alarms=false_alarm_interval(alarms, level),
        sigma_x=false_alarm_sigma(alarms),
        detection_probability=detection_interval(hits, targets, level),
        sigma_y=detection_sigma(hits, targets),
        rival_variance=rival_variance(hits, targets),
    )


def detection_density(y: Any, hits: Any, targets: Any) -> Any:
    """The posterior density of the detection probability at `y`.

    >>> print(f"{detection_density(0.5, hits=1, targets=2):.1f}")
    1.5
    """
    return np.exp(xlogy(hits, y) + xlog1py(targets - hits, -y) - betaln(hits + 1, targets - hits + 1))


def detection_moment(order: float, hits: Any, targets: Any) -> Any:
    """The posterior mean of y to the power `order`.

    >>> print(f"{detection_moment(1, hits=2, targets=2):.2f}")
    0.75
    """
    return poch(hits + 1, order) / poch(targets + 2, order)


def detection_sigma(hits: Any, targets: Any) -> Any:
    """The posterior standard deviation of y: the paper's vertical bar.

    >>> print(f"{detection_sigma(hits=99, targets=136):.4f}")
    0.0379
    """
    return np.sqrt((hits + 1.0) * (targets - hits + 1) / ((targets + 2.0) ** 2 * (targets + 3)))


def rival_variance(hits: Any, targets: Any) -> Any:
    """The variance of Edwards et al. and Irvine et al., as the paper quotes it. It is 0 at D = 0 and D = T.

    >>> rival_variance(hits=2, targets=4)
    0.0625
    """
    share = hits / targets
    return share * (1 - share) / targets


def detection_interval(hits: Any, targets: Any, level: float = 0.95) -> Estimate:
    """D/T with the exact equal-tailed credible interval, which does not reach D/T when that is 0 or 1.

    >>> print(f"{detection_interval(hits=99, targets=136):.0%}")
    73% (65% to 80%)
    """
    low = betaincinv(hits + 1, targets - hits + 1, 0.5 - level / 2)
    high = betaincinv(hits + 1, targets - hits + 1, 0.5 + level / 2)
    return Estimate(hits / targets, low, high)


def log_detection_variance(hits: Any, targets: Any) -> Any:
    """The posterior variance of log y, which weighs a point in the fit.

    >>> print(f"{log_detection_variance(hits=99, targets=136):.6f}")
    0.002777
    """
    return trigamma(hits + 1) - trigamma(targets + 2)


def false_alarm_density(x: Any, false_alarms: Any) -> Any:
    """The posterior density of the expected count of false alarms at `x`.

    >>> print(f"{false_alarm_density(1, false_alarms=0):.4f}")
    0.3679
    """
    return np.exp(xlogy(false_alarms, x) - x - gammaln(false_alarms + 1))


def false_alarm_moment(order: float, false_alarms: Any) -> Any:
    """The posterior mean of x to the power `order`.

    >>> print(f"{false_alarm_moment(1, false_alarms=5):.0f}")
    6
    """
    return poch(false_alarms + 1, order)


def false_alarm_sigma(false_alarms: Any) -> Any:
    """The posterior standard deviation of x: the paper's horizontal bar, before it is divided by the area.

    >>> print(f"{false_alarm_sigma(3688):.2f}")
    60.74
    """
    return np.sqrt(false_alarms + 1)


def false_alarm_interval(false_alarms: Any, level: float = 0.95) -> Estimate:
    """F with the exact equal-tailed credible interval, which does not reach F when that is 0.

    >>> print(f"{false_alarm_interval(100):.0f}")
    100 (82 to 122)
    """
    low = gammaincinv(false_alarms + 1, 0.5 - level / 2)
    high = gammaincinv(false_alarms + 1, 0.5 + level / 2)
    return Estimate(false_alarms, low, high)


def log_false_alarm_variance(false_alarms: Any) -> Any:
    """The posterior variance of log x, which weighs a point in the fit.

    >>> print(f"{log_false_alarm_variance(3688):.6f}")
    0.000271
    """
    return trigamma(false_alarms + 1)


def targets_needed(two_sigma: float) -> int:
    """The fewest targets for which 2σ is at most `two_sigma` everywhere. The largest σ is 1/(2√(T+3)).

    >>> targets_needed(0.1)
    97
    """
    if not two_sigma > 0:
        raise InputError(f"The precision is {two_sigma}. Give a share above 0, such as 0.1.")
    return max(math.ceil(round(two_sigma**-2, 9)) - 3, 1)


def trigamma(z: Any) -> Any:
    return zeta(2, z)
