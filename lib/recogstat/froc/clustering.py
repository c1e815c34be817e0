"""Whether false alarms are independent, as the paper's Gamma posterior assumes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from recogstat.froc.matching.matches import Matches
from recogstat.froc.units import ungrouped_units
from recogstat.result import Result

SIGNIFICANCE = 0.025


@dataclass(frozen=True, repr=False)
class Clustering(Result):
    """Fisher's test of dispersion. Its null hypothesis is that false alarms fall independently, at one rate.

    Attributes
    ----------
    dispersion : float
        The variance of the counts over their mean, allowing for area. Independent false alarms give about 1.
        NaN without false alarms, or with one unit.
    unit : str
        What was counted: each "image", or where images are few, each spatial "block".
    count : int
        How many units there are.
    p_value : float
        The chance of so large a dispersion under the null hypothesis.
    clustered : bool
        Whether `p_value` is under 0.025.
    bar_factor : float
        By how many times the paper's horizontal bar is too short at the end of the curve.
    """

    dispersion: float
    unit: str
    count: int
    p_value: float
    clustered: bool
    bar_factor: float


def false_alarm_clustering(matches: Matches) -> Clustering:
    """Test whether the false alarms cluster, with every mark kept.

    Parameters
    ----------
    matches : Matches

    Returns
    -------
    Clustering

    Examples
    --------
    >>> from recogstat import froc
    >>> marks = {"image": ["A"] * 9, "score": range(9), "hit": [0] * 9}
    >>> false_alarm_clustering(froc.match(marks, images={"image": ["A", "B", "C"], "targets": [0, 0, 0]})).clustered
    True
    """
    units = ungrouped_units([matches])
    ratio = np.nan
    if units.count > 1 and matches.counts["false_alarms"]:
        counts = units.tally(matches.marks, matches.is_false_alarm)
        exposure = units.total(matches.exposure)
        expected = exposure * counts.sum() / exposure.sum()
        ratio = float((np.square(counts - expected) / expected).sum() / (units.count - 1))
    p_value = float(chdtrc(units.count - 1, ratio * (units.count - 1)))
    unit = "block" if units.kind == "blocks" else "image"
    return Clustering(ratio, unit, units.count, p_value, clustered=p_value < SIGNIFICANCE, bar_factor=ratio**0.5)


def dispersion(matches: Matches) -> float:
    """The variance over the mean of the false alarms in each image, or block, allowing for area.

    Parameters
    ----------
    matches : Matches

    Returns
    -------
    float
        About 1 for independent false alarms. `false_alarm_clustering` tests it.

    Examples
    --------
    >>> from recogstat import froc
    >>> marks = {"image": ["A"] * 4, "score": range(4), "hit": [0] * 4}
    >>> froc.dispersion(froc.match(marks, images={"image": ["A", "B"], "targets": [0, 0]}))
    4.0
    """
    return false_alarm_clustering(matches).dispersion
