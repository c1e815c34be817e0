"""The wording of the FROC report, with a module for each section. The notebook computes; these only present."""

from recogstat.report.findings.froc.averages import whole_curve
from recogstat.report.findings.froc.budgets import operating_points, working_thresholds
from recogstat.report.findings.froc.comparisons import comparison
from recogstat.report.findings.froc.errors import Errors, error_counts, error_tables, fate_files, too_many_to_list
from recogstat.report.findings.froc.evidence import Evidence
from recogstat.report.findings.froc.given_threshold import at_threshold
from recogstat.report.findings.froc.opening import answer
from recogstat.report.findings.froc.paper import error_bars, published, targets_rule
from recogstat.report.findings.froc.pictures import error_pictures
from recogstat.report.findings.froc.planning import more_data
from recogstat.report.findings.froc.power_law import power_laws
from recogstat.report.findings.froc.precision import average_precision
from recogstat.report.findings.froc.question import Question
from recogstat.report.findings.froc.ranking import rank
from recogstat.report.findings.froc.reader_study import modalities
from recogstat.report.findings.froc.reading import resampling, what_was_read
from recogstat.report.findings.froc.subgroup_curves import Retuned, retuned
from recogstat.report.findings.froc.subgroups import shared_threshold, side_by_side

__all__ = [
    "Errors",
    "Evidence",
    "Question",
    "Retuned",
    "answer",
    "at_threshold",
    "average_precision",
    "comparison",
    "error_bars",
    "error_counts",
    "error_pictures",
    "error_tables",
    "fate_files",
    "modalities",
    "more_data",
    "operating_points",
    "power_laws",
    "published",
    "rank",
    "resampling",
    "retuned",
    "shared_threshold",
    "side_by_side",
    "targets_rule",
    "too_many_to_list",
    "what_was_read",
    "whole_curve",
    "working_thresholds",
]
