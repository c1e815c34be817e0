"""Figures of the FROC study. Each takes an optional `ax` and returns the axes."""

from recogstat.froc.plots.errors import crop_sheet, scene
from recogstat.froc.plots.paper import log_fit, paper_curve, residuals
from recogstat.froc.plots.performance import curves, precision_recall
from recogstat.froc.plots.reader_studies import modalities, reader_curves

__all__ = [
    "crop_sheet",
    "curves",
    "log_fit",
    "modalities",
    "paper_curve",
    "precision_recall",
    "reader_curves",
    "residuals",
    "scene",
]
