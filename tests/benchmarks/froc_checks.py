"""For one simulated study, which of its intervals hold the truth. froc_coverage.py counts them."""

import froc_designs as designs
import numpy as np

from recogstat import froc
from recogstat.froc import posterior
from recogstat.froc.matching.conventions import CPM_RATES, MISS_RATES

RATES = np.array([0.125, 0.5, 2, 8])


def holds(estimate, truth):
    return (estimate.low <= truth) & (truth <= estimate.high)


def curve_checks(study, summary):
    found = holds(summary.detection_probability(RATES), study.truth(RATES))
    seen = {f"P at {rate:g}": held for rate, held in zip(RATES, found)}
    if not summary.matches.has_area:
        seen["CPM"] = holds(summary.cpm(), study.truth(np.array(CPM_RATES)).mean())
        miss = np.exp(np.log1p(-study.truth(np.array(MISS_RATES))).mean())
        seen["miss rate"] = holds(summary.log_average_miss_rate(), miss)
    return seen


def threshold_checks(study, summary):
    """A simulated score is minus the true rate of a threshold there."""
    fixed, found = summary.at_threshold(-2), study.truth(2.0)
    seen = {
        "fixed: P": holds(fixed.detection_probability, found),
        "fixed: rate": holds(fixed.rate, 2),
        "fixed: precision": holds(fixed.precision, study.targets * found / (study.targets * found + 2)),
    }
    for point in summary.operating_points([0.5, 4]):
        seen[f"safe at {point.rate:g}"] = -point.safe_threshold <= point.rate
    return seen | {"plain at 4": -point.threshold <= point.rate}


def paper_checks(study, matches, options):
    law, curve = froc.fit_power_law(matches, **options), froc.curve(matches)
    seen = {}
    if study.exponent is not None:
        seen["b"] = holds(law.exponent, study.exponent)
        seen["a"] = holds(law.intercept, np.log(study.truth(1.0)))
        seen["b, if independent"] = holds(law.paper_exponent, study.exponent)
    # The paper's bars belong to a fixed threshold, here the one whose true rate is 2, and are stretched to 95%.
    hits, alarms = curve.hits[curve.index_of(-2)], curve.false_alarms[curve.index_of(-2)]
    error = abs(hits / curve.targets - study.truth(2.0))
    seen["paper: P"] = error <= 1.96 * posterior.detection_sigma(hits, curve.targets)
    seen["paper: rate"] = abs(alarms - 2 * study.images) <= 1.96 * posterior.false_alarm_sigma(alarms)
    return seen | {"law rejected": law.p_value < 0.05}


def difference_check(study, matches, other, rng, options):
    (pair,) = froc.compare([matches, designs.equal_rival(study, matches, rng, other)], [2], **options)
    return {"difference at 2": holds(pair.detection_probability.estimate[0], 0)}


def precision_checks(summary, truth):
    by_class = summary.average_precision_by_class()
    true_by_class = truth.average_precision_by_class()
    return {
        "AP": holds(summary.average_precision(), truth.average_precision().value),
        "AP of a class": np.mean([holds(by_class[name], true_by_class[name].value) for name in by_class]),
    }
