"""Identification accuracy as the gallery grows."""

from recogstat.gallery import binomial, tail
from recogstat.gallery.backtest import backtest, paper_experiment
from recogstat.gallery.cmc import cmc
from recogstat.gallery.compare import compare
from recogstat.gallery.forecast import forecast, largest_gallery
from recogstat.gallery.open_set import OpenSet, highest_non_mates
from recogstat.gallery.plan import plan
from recogstat.gallery.read import read
from recogstat.gallery.scores import Scores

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
