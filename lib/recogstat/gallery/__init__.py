"""Identification accuracy as the gallery grows."""

from recogstat.gallery import binomial
from recogstat.gallery.backtesting import backtest
from recogstat.gallery.binomial import paper_models
from recogstat.gallery.comparisons import compare, compare_all
from recogstat.gallery.experiment import paper_experiment
from recogstat.gallery.forecasting import tail
from recogstat.gallery.forecasting.differences import compare_forecasts
from recogstat.gallery.forecasting.forecasts import forecast, largest_gallery
from recogstat.gallery.forecasting.open_set_backtest import backtest_open_set, usual_rule
from recogstat.gallery.forecasting.open_set_forecasts import forecast_at_threshold, forecast_open_set
from recogstat.gallery.forecasting.planning import plan
from recogstat.gallery.groups import by_group
from recogstat.gallery.open_set import OpenSet, highest_non_mates
from recogstat.gallery.ranks import cmc
from recogstat.gallery.readers.formats import read
from recogstat.gallery.readers.subjects import read_groups
from recogstat.gallery.retrieval import compare_retrieval, retrieval
from recogstat.gallery.scoring.scores import Scores

__all__ = [
    "OpenSet",
    "Scores",
    "backtest",
    "backtest_open_set",
    "binomial",
    "by_group",
    "cmc",
    "compare",
    "compare_all",
    "compare_forecasts",
    "compare_retrieval",
    "forecast",
    "forecast_at_threshold",
    "forecast_open_set",
    "highest_non_mates",
    "largest_gallery",
    "paper_experiment",
    "paper_models",
    "plan",
    "read",
    "read_groups",
    "retrieval",
    "tail",
    "usual_rule",
]
