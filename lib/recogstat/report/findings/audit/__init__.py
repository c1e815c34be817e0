"""The audit in words: each claim, the verdict on it, and the answer that names the failures first."""

from recogstat.report.findings.audit.figures import chi_squares, coverages, forecast_errors, forecasts
from recogstat.report.findings.audit.ledger import Ledger

__all__ = ["Ledger", "chi_squares", "coverages", "forecast_errors", "forecasts"]
