"""A detector's detection probability against its false alarms."""

from recogstat.froc import posterior
from recogstat.froc.correlate import correlation, detect
from recogstat.froc.curves import Curve, curve
from recogstat.froc.failures import image_errors, missed_targets, subgroups, top_false_alarms
from recogstat.froc.matching.matcher import match
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.froc.power_law import PowerLaw, fit_power_law
from recogstat.froc.resampling import dispersion
from recogstat.froc.summaries import Summary, compare, detection_probability, usual_rates

__all__ = [
    "Curve",
    "Matches",
    "Outcome",
    "PowerLaw",
    "Summary",
    "compare",
    "correlation",
    "curve",
    "detect",
    "detection_probability",
    "dispersion",
    "fit_power_law",
    "image_errors",
    "match",
    "missed_targets",
    "posterior",
    "subgroups",
    "top_false_alarms",
    "usual_rates",
]
