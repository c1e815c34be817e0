"""Whether the curve is the power law that the paper fits."""

import math
from collections.abc import Mapping

from recogstat.estimate import Estimate
from recogstat.froc import plots
from recogstat.froc.matching.matches import Matches
from recogstat.froc.power_law import PowerLaw
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import SIGNIFICANCE, Question
from recogstat.report.findings.froc.ranking import Ranking
from recogstat.words import number, p_value

NO_FIT = {"exponent": Estimate(math.nan, math.nan, math.nan)}


def power_laws(question: Question, ranking: Ranking, laws: Mapping[str, PowerLaw]) -> Finding:
    """The fit, its test, and the paper's Figures 4 and 5, for each featured system that has a fit."""
    finding = Finding()
    for name in question.systems:
        finding.record(name, power_law=laws.get(name, NO_FIT))
    for name in ranking.illustrated:
        if name in laws:
            finding.heading(f"Is the curve{question.of(name)} a power law?")
            add_fit(finding, question.systems[name], laws[name])
            add_figures(finding, question.systems[name], laws[name])
    return finding


def formula(law: PowerLaw) -> str:
    return f"P = {number(math.exp(law.intercept.value))} × rate^{law.exponent.value:.3f}"


def verdict(law: PowerLaw) -> str:
    if law.p_value < SIGNIFICANCE:
        return (
            f"No: a true power law would seldom leave residuals this large ({p_value(law.p_value)}). "
            "Read the curve, not the fit."
        )
    return (
        f"It could be: the residuals are no larger than a true power law often leaves ({p_value(law.p_value)}). "
        "That does not prove the law, least of all outside the fitted range."
    )


def add_fit(finding: Finding, matches: Matches, law: PowerLaw) -> None:
    finding.say(
        verdict(law),
        f"The best fit is {formula(law)}, with the rate in false alarms {matches.unit}.",
        f"Its χ² is {law.chi_square:,.1f} on {len(law.points)} points.",
    )
    resampled, independent = "By resampling", "If the points were independent"
    rows = [
        {"Parameter": "Exponent, b", resampled: law.exponent, independent: law.paper_exponent},
        {"Parameter": "Intercept, a", resampled: law.intercept, independent: law.paper_intercept},
    ]
    caption = (
        "The fit, with 95% intervals. The paper gives a best-fit line only, so the test and both intervals are ours. "
        "Quote the first: the points are cumulative, and so are not independent."
    )
    finding.table("power-law", caption, rows, {resampled: "z.3f", independent: "z.3f"})


def add_figures(finding: Finding, matches: Matches, law: PowerLaw) -> None:
    caption = "The paper's Figure 4: the fit on logarithmic axes, with ±1σ bars."
    finding.figure("log-fit", plots.log_fit(matches, law), caption, f"The fitted line, {formula(law)}.")
    caption = "The paper's Figure 5: the fit on linear axes, with ±1σ bars."
    finding.figure("linear-fit", plots.paper_curve(matches, True, law), caption, f"The fitted curve, {formula(law)}.")
    finding.figure(
        "residuals",
        plots.residuals(matches, law),
        "Residuals, with a 95% band from resampling. Neighbouring points share their events and wander together; it "
        "is a long run of the band clear of zero that tells against the law.",
        f"Residuals from {law.residuals.value.min():.3f} to {law.residuals.value.max():.3f}.",
    )
