"""Identification accuracy as the gallery grows."""

from recogstat.gallery.cmc import cmc
from recogstat.gallery.forecast import forecast
from recogstat.gallery.scores import Scores

__all__ = ["Scores", "cmc", "forecast"]
