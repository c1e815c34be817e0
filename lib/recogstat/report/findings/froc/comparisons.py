"""Whether one system is better than another."""

from collections.abc import Sequence
from typing import Any

from recogstat.estimate import Difference, Estimate
from recogstat.froc.comparisons import Comparison
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import AVERAGE_PRECISION, SIGNIFICANCE, Question, signed_points
from recogstat.report.findings.froc.ranking import Ranking
from recogstat.words import capital, number, p_value, points

NOTABLE_GAP = 0.05  # a lead of this much for the loser is named, even if it could be chance
GAP = "Difference (points)"


def comparison(question: Question, ranking: Ranking, pairs: Sequence[Comparison]) -> Finding:
    """Paired differences and a verdict for each two systems, or if they are many, for each against the best."""
    finding = Finding()
    finding.results["comparisons"] = list(pairs)
    if not pairs:
        return finding
    if question.many:
        add_league_table(finding, question, ranking, pairs)
        pairs = [pair_of(pairs, *ranking.best_two)]
    for pair in pairs:
        if not pair.identical:
            rows = [{"Measure": capital(name)} | gap_cells(gap) for name, gap in differences(question, pair).items()]
            caption = f"{pair.first} minus {pair.second}, with 95% intervals."
            finding.table("comparison", caption, rows, {GAP: signed_points})
        sentences = verdict(question, ranking, pair)
        finding.say(*sentences)
        finding.verdicts.append(" ".join(sentences))
    return finding


def add_league_table(finding: Finding, question: Question, ranking: Ranking, pairs: Sequence[Comparison]) -> None:
    best, *others = ranking.estimates
    rows: list[dict[str, Any]] = [{"System": best, capital(ranking.measure): ranking.estimates[best]}]
    for name in others:
        pair = pair_of(pairs, name, best)
        gap = differences(question, pair)[ranking.measure]
        cells = gap_cells(gap if pair.first == name else negated(gap))
        rows.append({"System": name, capital(ranking.measure): ranking.estimates[name]} | cells)
    caption = f"Each system, and its difference from {best}, with 95% intervals. Every pair is in results.json."
    finding.table("ranking", caption, rows, {GAP: signed_points})


def pair_of(pairs: Sequence[Comparison], one: str, other: str) -> Comparison:
    return next(pair for pair in pairs if {pair.first, pair.second} == {one, other})


def gap_cells(gap: Difference) -> dict[str, Any]:
    return {GAP: gap.estimate, "Test": p_value(gap.p_value)}


def negated(gap: Difference) -> Difference:
    return Difference(Estimate(-gap.estimate.value, -gap.estimate.high, -gap.estimate.low), gap.p_value)


def differences(question: Question, pair: Comparison) -> dict[str, Difference]:
    """The first system minus the second, by the name of each measure that the report shows."""
    gaps = {measure.name: getattr(pair, measure.key) for measure in (*question.averages, AVERAGE_PRECISION)}
    for index, rate in enumerate(question.rates):
        gap = pair.detection_probability[index]
        gaps[question.share_at(rate)] = negated(gap) if question.misses else gap
    return gaps


def verdict(question: Question, ranking: Ranking, pair: Comparison) -> list[str]:
    """Which of two systems is better in the leading measure, and where the other is ahead."""
    if pair.identical:
        return [f"{pair.first} and {pair.second} have identical curves."]
    gap = differences(question, pair)[ranking.measure]
    ends = f"{signed_points(gap.estimate.low)} to {signed_points(gap.estimate.high)}"
    evidence = (
        f"in {ranking.measure}, {pair.first} minus {pair.second} is {signed_points(gap.estimate.value)} points "
        f"(95% interval {ends}; {p_value(gap.p_value)})"
    )
    leads = {pair.first: list(pair.first_leads_at), pair.second: list(pair.second_leads_at)}
    if all(leads.values()):
        where = ", and ".join(f"{name} finds more at {question.false_alarms(*rates)}" for name, rates in leads.items())
        return [
            f"The curves cross near {number(pair.crossing, 2)} false alarms {question.first.unit}, so neither system "
            f"is better throughout: {where}.",
            f"{capital(evidence)}.",
        ]
    if not gap.p_value < SIGNIFICANCE:
        partial = [
            f"{name} finds more at {question.false_alarms(*rates)}, though several budgets were tested."
            for name, rates in leads.items()
            if rates
        ]
        return [f"These data do not show which is better: {evidence}.", *partial]

    winner, loser = (name for name in ranking.estimates if name in leads)
    exception = losers_lead(question, pair, loser, leads[loser])
    if exception:
        return [f"{winner} is ahead of {loser}, but not throughout: {evidence}.", exception]
    return [f"{winner} is better than {loser}: {evidence}."]


def losers_lead(question: Question, pair: Comparison, loser: str, clear_at: Sequence[float]) -> str:
    """Where the system that lost on the leading measure finds more, if that is clear or large."""
    leads = pair.detection_probability.estimate.value * (1 if loser == pair.first else -1)
    opening = "The curves cross:" if leads.min() < 0 else "But"
    if clear_at:
        return f"{opening} {loser} finds more at {question.false_alarms(*clear_at)}."
    if leads.max() < NOTABLE_GAP:
        return ""
    where = question.false_alarms(question.rates[leads.argmax()])
    return f"{opening} {loser} finds {points(leads.max())} points more at {where}, though that could be chance."
