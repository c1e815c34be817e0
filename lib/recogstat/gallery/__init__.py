"""Identification accuracy as the gallery grows."""

from recogstat.gallery import binomial
from recogstat.gallery.backtesting import backtest, paper_experiment
from recogstat.gallery.comparisons import compare
from recogstat.gallery.forecasting import tail
from recogstat.gallery.forecasting.forecasts import forecast, largest_gallery
from recogstat.gallery.forecasting.planning import plan
from recogstat.gallery.open_set import OpenSet, highest_non_mates
from recogstat.gallery.ranks import cmc
from recogstat.gallery.readers.formats import read
from recogstat.gallery.scoring.scores import Scores

__all__ = [
    "OpenSet",
    "Scores",
    "backtest",
    "binomial",
    "cmc",
    "compare",
    "forecast",
    "highest_non_mates",
    "largest_gallery",
    "paper_experiment",
    "plan",
    "read",
    "tail",
]
