"""The wording of the gallery report, a module for each section. Results go in, and a `Finding` comes out."""

from recogstat.report.findings.gallery.answer import Results, answer
from recogstat.report.findings.gallery.backtests import backtests, open_set_backtests
from recogstat.report.findings.gallery.comparisons import comparisons, pair_up
from recogstat.report.findings.gallery.forecasts import forecasts
from recogstat.report.findings.gallery.given_threshold import at_threshold
from recogstat.report.findings.gallery.groups import groups
from recogstat.report.findings.gallery.inputs import inputs
from recogstat.report.findings.gallery.observed import cmc, retrieval
from recogstat.report.findings.gallery.open_set import open_set
from recogstat.report.findings.gallery.paper import experiments, paper_models
from recogstat.report.findings.gallery.plans import plans
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.scores import scores
from recogstat.report.findings.gallery.wanted_fpir import open_set_forecasts

__all__ = [
    "Results",
    "Scope",
    "answer",
    "at_threshold",
    "backtests",
    "cmc",
    "comparisons",
    "experiments",
    "forecasts",
    "groups",
    "inputs",
    "open_set",
    "open_set_backtests",
    "open_set_forecasts",
    "pair_up",
    "paper_models",
    "plans",
    "retrieval",
    "scores",
]
