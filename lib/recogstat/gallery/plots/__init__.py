"""Figures of the gallery study. Each takes an optional `ax` and returns the axes."""

from recogstat.gallery.plots.accuracy import backtest_errors, cmc_curves, forecasts
from recogstat.gallery.plots.open_set import open_set_curves, open_set_forecasts, threshold_forecasts
from recogstat.gallery.plots.paper import counting_step, models
from recogstat.gallery.plots.scores import distributions

__all__ = [
    "backtest_errors",
    "cmc_curves",
    "counting_step",
    "distributions",
    "forecasts",
    "models",
    "open_set_curves",
    "open_set_forecasts",
    "threshold_forecasts",
]
