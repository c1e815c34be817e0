"""The audit's figures and tables, with their captions. All show simulated data."""

from collections.abc import Mapping

from recogstat.audit import plots
from recogstat.audit.populations import DRAWS, TESTED, Population
from recogstat.estimate import Array
from recogstat.report.findings.finding import Finding
from recogstat.words import listed, points

PAPERS_LARGEST = 1005


def coverages(shares: Mapping[str, Mapping[str, float]], runs: int) -> Finding:
    """How often each interval held the truth, under each condition."""
    figures = [f"{interval}: {listed(f'{share:.0%}' for share in each.values())}." for interval, each in shares.items()]
    caption = f"Coverage in {runs} simulated studies of each kind, with the paper's bars at ±1.96σ. The line is at 95%."
    finding = Finding()
    finding.figure("coverage", plots.coverages(shares), caption, " ".join(figures), simulated=True)
    return finding


def chi_squares(per_freedom: Array, freedom: int) -> Finding:
    """The χ² of fits to a true power law."""
    caption = f"χ² in {len(per_freedom):,} simulated studies of the paper's size, each fitted at {freedom + 2} points."
    alt = f"χ² per degree of freedom averages {per_freedom.mean():.2f}. Independent points would give 1."
    finding = Finding()
    finding.figure("chi-square", plots.chi_squares(per_freedom, freedom), caption, alt, simulated=True)
    return finding


def forecasts(name: str, population: Population) -> Finding:
    """Each method's mean forecast for one population, beside the truth."""
    caption = f"The simulated population “{name}”: each method's mean forecast from {DRAWS} draws of {TESTED} subjects."
    errors = [
        f"{label} {points(population.bias(method, PAPERS_LARGEST), signed=True)}"
        for method, label in plots.METHODS.items()
    ]
    alt = f"Mean errors at {PAPERS_LARGEST:,} subjects, in points: {'; '.join(errors)}."
    finding = Finding()
    finding.figure(f"forecasts-{name.lower()}", plots.forecasts(population), caption, alt, simulated=True)
    return finding


def forecast_errors(populations: Mapping[str, Population]) -> Finding:
    """A table of each method's error on each population, at the paper's largest size."""
    rows = [
        {"Method": label} | {name: each.rmse(method, PAPERS_LARGEST) for name, each in populations.items()}
        for method, label in plots.METHODS.items()
    ]
    caption = f"Root mean squared error in points, from {TESTED} simulated subjects to {PAPERS_LARGEST:,}."
    finding = Finding()
    finding.table("forecast-errors", caption, rows, dict.fromkeys(populations, points))
    return finding
