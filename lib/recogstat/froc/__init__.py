"""A detector's detection probability against its false alarms."""

from recogstat.froc import posterior
from recogstat.froc.clustering import dispersion, false_alarm_clustering
from recogstat.froc.comparisons import compare, compare_summaries
from recogstat.froc.correlate import correlation, detect
from recogstat.froc.curves import Curve, curve
from recogstat.froc.failures import image_errors, missed_targets, top_false_alarms
from recogstat.froc.fate_tables import fate_features, fates
from recogstat.froc.matching.matcher import match, match_systems
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.froc.power_law import PowerLaw, fit_power_law
from recogstat.froc.precision_recall import average_precision, precision_recall_curve
from recogstat.froc.reader_studies import reader_study
from recogstat.froc.splitting import subgroups
from recogstat.froc.subgroup_rates import by_subgroup, subgroup_differences
from recogstat.froc.summaries import Summary, detection_probability, usual_rates

__all__ = [
    "Curve",
    "Matches",
    "Outcome",
    "PowerLaw",
    "Summary",
    "average_precision",
    "by_subgroup",
    "compare",
    "compare_summaries",
    "correlation",
    "curve",
    "detect",
    "detection_probability",
    "dispersion",
    "false_alarm_clustering",
    "fate_features",
    "fates",
    "fit_power_law",
    "image_errors",
    "match",
    "match_systems",
    "missed_targets",
    "posterior",
    "precision_recall_curve",
    "reader_study",
    "subgroup_differences",
    "subgroups",
    "top_false_alarms",
    "usual_rates",
]
