"""Each subgroup on its own curve, as if it had a threshold to itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recogstat.estimate import Estimate
from recogstat.froc import plots
from recogstat.froc.plots.performance import MOST_BANDS, MOST_NAMED
from recogstat.froc.subgroup_rates import Breakdown
from recogstat.froc.summaries import Summary
from recogstat.froc.thresholds import OperatingPoint
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import Question
from recogstat.report.findings.froc.ranking import Ranking
from recogstat.report.findings.froc.subgroups import MOST_ROWS, lowest_first
from recogstat.words import capital, listed


@dataclass(frozen=True)
class Retuned:
    """A subgroup on its own, with thresholds chosen for it alone."""

    summary: Summary
    operating_points: Sequence[OperatingPoint]
    cpm: Estimate
    log_average_miss_rate: Estimate


def retuned(
    question: Question, ranking: Ranking, breakdowns: Mapping[str, Breakdown], parts: Mapping[tuple[str, str], Retuned]
) -> Finding:
    """Each subgroup's own curve, by system and group, and where the shared threshold falls on it."""
    finding = Finding()
    for name in question.systems:
        own = {label: part for (system, label), part in parts.items() if system == name}
        finding.record(name, subgroups={label: recorded(part) for label, part in own.items()})
        if own and question.targets and name in ranking.featured:
            finding.heading(f"If each group{question.of(name)} had its own threshold")
            add_retuned_table(finding, question, breakdowns[name], own)
            add_curves(finding, question, breakdowns[name], own)
    return finding


def recorded(part: Retuned) -> dict[str, Any]:
    counts = part.summary.matches.counts
    return {
        "counts": {key: counts[key] for key in ("images", "targets", "hits", "false_alarms")},
        "operating_points": part.operating_points,
        "cpm": part.cpm,
        "log_average_miss_rate": part.log_average_miss_rate,
    }


def add_retuned_table(finding: Finding, question: Question, breakdown: Breakdown, own: Mapping[str, Retuned]) -> None:
    rows = []
    for label in lowest_first(breakdown):
        point = own[label].operating_points[question.main]
        row: dict[str, Any] = {"Group": label}
        if breakdown.groups[label].images < question.first.counts["images"]:
            row["Images"] = breakdown.groups[label].images
        row[capital(question.share_at(question.budget))] = question.share(point.detection_probability)
        if question.lead in question.averages:
            row[capital(question.lead.name)] = getattr(own[label], question.lead.key)
        rows.append(row)
    caption = "Each group read on its own curve, with 95% intervals."
    if not breakdown.shares_false_alarms:
        caption += " Every group is given the whole budget, so no single threshold gives these figures."
    finding.table("subgroups-retuned", caption, rows, most=MOST_ROWS)


def add_curves(finding: Finding, question: Question, breakdown: Breakdown, own: Mapping[str, Retuned]) -> None:
    groups = {label: group for label, group in breakdown.groups.items() if group.targets}
    if not 2 <= len(groups) <= MOST_NAMED:
        return
    positions = [(group.rate, group.detection_probability) for group in groups.values()]
    drawn = plots.curves([own[label].summary for label in groups], question.rates, question.misses, positions=positions)
    caption = f"The curve of each group by {breakdown.by}. A marker shows where the shared threshold puts it."
    caption += " Bars and bands are 95% intervals." if len(groups) <= MOST_BANDS else " Bars are 95% intervals."
    shares = listed(f"{group.detection_probability.value:.1%} for {label}" for label, group in groups.items())
    finding.figure("subgroups", drawn, caption, f"At the shared threshold, detection is {shares}.")
