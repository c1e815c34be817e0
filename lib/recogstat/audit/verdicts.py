"""The verdicts that a claim can get, and the two standards of evidence behind them."""

from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from recogstat.estimate import Estimate

AGREEMENT = 1e-7
DISCRETENESS = 0.02  # counts are whole numbers, so no interval for one holds exactly its level


class Verdict(Enum):
    """From the gravest to the best."""

    FAILS = "fails"
    CONDITIONAL = "conditional"
    SLIP = "slip"  # wrong as printed, in a way that changes no result
    UNCHECKED = "unchecked"
    HOLDS = "holds"


def judge(holds: object, *, on_condition: object = False, otherwise: Verdict = Verdict.FAILS) -> Verdict:
    """The verdict on a claim, from whether it holds in every case tried and whether it holds on its condition.

    Examples
    --------
    >>> judge(False, on_condition=True)
    <Verdict.CONDITIONAL: 'conditional'>
    """
    if holds:
        return Verdict.HOLDS
    return Verdict.CONDITIONAL if on_condition else otherwise


def agree(ours: ArrayLike, reference: ArrayLike) -> bool:
    """Whether two computations give the same values, to seven digits."""
    return np.shape(ours) == np.shape(reference) and np.allclose(ours, reference, rtol=AGREEMENT, atol=1e-12)


def coverage(intervals: list[Estimate], truth: ArrayLike) -> float:
    """The share of the intervals that hold the truth. One that is undefined does not."""
    return float(np.mean([(each.low <= truth) & (truth <= each.high) for each in intervals]))


def reaches(share: float, level: float, runs: int) -> bool:
    """Whether a simulated coverage is its nominal `level`, less two points and three standard errors of the runs.

    Examples
    --------
    >>> reaches(0.93, 0.95, runs=400), reaches(0.85, 0.95, runs=400)
    (True, False)
    """
    standard_error = np.sqrt(level * (1 - level) / runs)
    return bool(share >= level - DISCRETENESS - 3 * standard_error)
