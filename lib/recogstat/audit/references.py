"""The papers' quantities by brute force. Nothing here shares code with what it is compared with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import comb

import numpy as np
from scipy.integrate import quad
from scipy.optimize import LinearConstraint, milp, minimize

from recogstat.estimate import Array

PRINTED_ROUNDING = 0.0005  # of an accuracy that is printed as a percentage with one decimal


@dataclass(frozen=True)
class Likelihood:
    """A likelihood between two bounds. Normalized by numerical integration, it is the posterior under a flat prior.

    Examples
    --------
    >>> round(binomial_likelihood(hits=1, targets=3).mean(lambda y: y), 9)
    0.4
    """

    height: Callable[[float], float]
    low: float
    high: float

    def density(self, value: float) -> float:
        """The posterior's density at a value."""
        return self.height(value) / self._integral(lambda _: 1)

    def mean(self, function: Callable[[float], float]) -> float:
        """The posterior mean of a function of the parameter."""
        return self._integral(function) / self._integral(lambda _: 1)

    def moment(self, order: int) -> float:
        """The posterior mean of a power of the parameter."""
        return self.mean(lambda value: value**order)

    def variance(self, function: Callable[[float], float] = float) -> float:
        """The posterior variance of the parameter, or of a function of it."""
        centre = self.mean(function)
        return self.mean(lambda value: (function(value) - centre) ** 2)

    def _integral(self, function: Callable[[float], float]) -> float:
        def integrand(value: float) -> float:
            return function(value) * self.height(value)

        return quad(integrand, self.low, self.high, epsabs=0, epsrel=1e-11, limit=200)[0]


def binomial_likelihood(hits: int, targets: int) -> Likelihood:
    """Of the detection probability y: y^D (1 − y)^(T − D)."""
    return Likelihood(lambda y: y**hits * (1 - y) ** (targets - hits), 0, 1)


def poisson_likelihood(false_alarms: int) -> Likelihood:
    """Of the expected number x of false alarms: x^F e^−x, divided by its peak so that it cannot overflow."""
    peak = max(false_alarms, 1)
    reach = 40 * np.sqrt(false_alarms + 1)
    return Likelihood(lambda x: np.exp(false_alarms * np.log(x / peak) - x + peak), max(peak - reach, 0), peak + reach)


def least_chi_square(x: Array, y: Array, x_variance: Array, y_variance: Array) -> float:
    """The least of Σ (y − a − bx)² / (var y + b² var x) over a and b, by a general minimizer."""

    def chi_square(line: Array) -> float:
        intercept, slope = line
        return np.sum((y - intercept - slope * x) ** 2 / (y_variance + slope**2 * x_variance))

    return minimize(chi_square, [0, 0], method="Nelder-Mead", options={"xatol": 1e-10, "fatol": 1e-12}).fun


def binomial_cmc(beaten: float, size: int, rank: int) -> float:
    """Eq. 1 of the gallery paper, summed to a rank, for a mate that beats the share `beaten` of non-mates."""
    rivals = size - 1
    return sum(comb(rivals, ahead) * (1 - beaten) ** ahead * beaten ** (rivals - ahead) for ahead in range(rank))


def listed_cmc(mate: float, non_mates: Array, size: int, rank: int = 1, *, repeats: bool) -> float:
    """The share of all galleries of a size in which the mate is within a rank, by listing every one.

    With `repeats`, a non-mate may be drawn more than once, as the binomial model assumes.

    Examples
    --------
    >>> listed_cmc(2.5, np.array([1, 2, 3]), size=3, repeats=False)
    0.3333333333333333
    """
    galleries = product(non_mates, repeat=size - 1) if repeats else combinations(non_mates, size - 1)
    return float(np.mean([sum(score > mate for score in rivals) < rank for rivals in galleries]))


def scores_that_pool_to(accuracies: Sequence[float], sizes: Sequence[int], subjects: int = 100) -> Array | None:
    """A score matrix, mates on its diagonal, for which the pooled model gives these accuracies as they are printed.

    An integer programme chooses how many mates lose to 0, 1, 2 and so on of the pooled non-mates. It gives None if
    no choice will do.
    """
    pool = subjects * (subjects - 1)
    losses = np.unique([0, *np.geomspace(1, pool, 60).round()])
    chances = np.array([(1 - losses / pool) ** (size - 1) for size in sizes])
    wanted, slack = subjects * np.array(accuracies), 0.9 * subjects * PRINTED_ROUNDING
    constraints = [
        LinearConstraint(chances, wanted - slack, wanted + slack),
        LinearConstraint(np.ones(len(losses)), subjects, subjects),
    ]
    solution = milp(np.zeros(len(losses)), constraints=constraints, integrality=np.ones(len(losses)))
    if not solution.success:
        return None

    is_mate = np.eye(subjects, dtype=bool)
    matrix = np.empty((subjects, subjects))
    matrix[~is_mate] = np.arange(pool)
    matrix[is_mate] = pool - 0.5 - np.repeat(losses, solution.x.round().astype(int))
    return matrix
