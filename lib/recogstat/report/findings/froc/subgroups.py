"""Whether one threshold serves every kind of image or target alike."""

import math
from collections.abc import Mapping
from typing import Any

from recogstat.estimate import Difference, Estimate
from recogstat.froc.subgroup_rates import Breakdown, Subgroup
from recogstat.report.findings.blocks import UserHeading
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.budgets import Threshold
from recogstat.report.findings.froc.comparisons import GAP, gap_cells
from recogstat.report.findings.froc.question import SIGNIFICANCE, Question, rate_text, signed_points, stacked
from recogstat.report.findings.froc.ranking import Ranking
from recogstat.report.page.tables import as_frame
from recogstat.words import capital, count, listed, p_value

MOST_ROWS = 20
MOST_COLUMNS = 5
MOST_QUOTED = 4


def shared_threshold(
    question: Question, ranking: Ranking, thresholds: Mapping[str, Threshold], breakdowns: Mapping[str, Breakdown]
) -> Finding:
    """Each subgroup at the one threshold that the system would be run at, with tests of the differences."""
    finding = Finding()
    for name, breakdown in breakdowns.items():
        finding.record(name, shared_threshold=breakdown)
    if not breakdowns:
        return finding
    if any(breakdown.shares_false_alarms for breakdown in breakdowns.values()):
        finding.say("These are groups of targets, which share the false alarms. A hit in another group is not one.")
    rows = {
        name: [group_row(question, breakdown, label) for label in lowest_first(breakdown)]
        for name, breakdown in breakdowns.items()
    }
    if ranking.featured != list(question.systems):
        finding.export("subgroups-of-every-system", stacked({name: as_frame(rows[name]) for name in rows}))
    for name in ranking.featured:
        if question.several:
            finding.heading(name)
        caption = table_caption(question, name, thresholds[name], breakdowns[name])
        finding.table("subgroups", caption, rows[name], {rate_heading(question): rate_text}, most=MOST_ROWS)
        if not question.systems[name].at_chance:
            finding.say(
                *detection_verdict(question, breakdowns[name]), *false_alarm_verdict(question, breakdowns[name])
            )
    return finding


def table_caption(question: Question, name: str, threshold: Threshold, breakdown: Breakdown) -> str:
    caption = f"Results{question.of(name)} by {breakdown.by} {threshold.when}, with 95% intervals."
    if len(breakdown.groups) > MOST_ROWS:
        caption += " The lowest detection comes first, and groups with few targets last."
    if not math.isnan(breakdown.p_value):
        caption += " Each test sets a group's detection against the rest, and is adjusted for the number of groups."
    if any(group.few_units and not group.few_targets for group in breakdown.groups.values()):
        caption += " Where a group's targets lie on very few images, its interval speaks for those images only."
    return caption


def lowest_first(breakdown: Breakdown) -> list[str]:
    """The groups in their own order, or if the table cannot hold them all, those that do worst first."""
    groups = breakdown.groups
    if len(groups) <= MOST_ROWS:
        return list(groups)
    return sorted(groups, key=lambda label: (groups[label].few_targets, groups[label].detection_probability.value))


def rate_heading(question: Question) -> str:
    return f"False alarms {question.first.unit}"


def group_row(question: Question, breakdown: Breakdown, label: str) -> dict[str, Any]:
    group = breakdown.groups[label]
    return {
        "Group": label,
        "Targets": group.targets,
        capital(question.share_name): share(question, group),
        rate_heading(question): None if breakdown.shares_false_alarms else group.rate,
        "Test": test_cell(group),
    }


def test_cell(group: Subgroup) -> str:
    if group.few_targets:
        return "few targets"
    return "–" if math.isnan(group.p_value) else p_value(group.p_value)


def detection_verdict(question: Question, breakdown: Breakdown) -> list[str]:
    """Which group does worst, among those with enough targets."""
    if not question.targets:
        return []
    ranked = [group for group in breakdown.groups.values() if not group.few_targets]
    if len(ranked) < 2:
        return ["There are not two groups with enough targets to compare, so none is named the worst."]
    if breakdown.lowest is None:
        sentences = [f"Detection is {ranked[0].detection_probability.value:.1%} in every group that is ranked."]
    else:
        sentences = lowest_verdict(question, breakdown, breakdown.lowest)
    if len(ranked) < len(breakdown.groups):
        sentences.append(f"Not ranked, for having few targets: {count(len(breakdown.groups) - len(ranked), 'group')}.")
    return sentences


def lowest_verdict(question: Question, breakdown: Breakdown, label: str) -> list[str]:
    """The lowest group is called the worst only if it lies below the rest beyond chance."""
    group = breakdown.groups[label]
    fate = "missed" if question.misses else "found"
    result = f"{share(question, group).value:.1%} of its {count(group.targets, 'target')} are {fate}"
    if label == breakdown.worst:
        evidence = f"That is worse than the rest beyond chance ({p_value(group.p_value)})."
        return [f"The worst group is “{label}”: {result}.", evidence]
    lowest = f"Detection is lowest for “{label}”, where {result}, but"
    if math.isnan(breakdown.p_value):
        return [f"{lowest} there are too few images in the groups to test whether that is chance."]
    if breakdown.p_value < SIGNIFICANCE:
        differ = f"The groups do differ ({p_value(breakdown.p_value)})."
        return [differ, f"{lowest} these data do not single it out as worse than the rest."]
    return [f"{lowest} the differences between the groups could be chance ({p_value(breakdown.p_value)})."]


def false_alarm_verdict(question: Question, breakdown: Breakdown) -> list[str]:
    if breakdown.shares_false_alarms:
        return []
    sentences = []
    if breakdown.noisiest is not None:
        group = breakdown.groups[breakdown.noisiest]
        sentences.append(
            f"“{breakdown.noisiest}” has the most false alarms, {rate_text(group.rate.value)} {question.first.unit}, "
            f"which is more than the rest beyond chance ({p_value(group.rate_p_value)})."
        )
    rates = {label: group.rate.value for label, group in breakdown.groups.items()}
    over = sorted((label for label in rates if rates[label] > question.budget), key=lambda label: -rates[label])
    if over and question.threshold_given is None:
        named = [f"“{label}” at {rate_text(rates[label])}" for label in over[:MOST_QUOTED]]
        if len(over) > MOST_QUOTED:
            named.append(f"{len(over) - MOST_QUOTED:,} more")
        sentences.append(f"Over the budget of {question.false_alarms(question.budget)} here: {listed(named)}.")
    return sentences


def side_by_side(
    question: Question, ranking: Ranking, breakdowns: Mapping[str, Breakdown], gaps: Mapping[str, Difference]
) -> Finding | None:
    """The systems within each group. `gaps` is the best system minus the next, if systems are compared."""
    if len(breakdowns) < 2 or not question.targets:
        return None
    finding = Finding()
    finding.heading("Side by side")
    by = next(iter(breakdowns.values())).by
    caption = f"{capital(question.share_name)} by {by}, each system at its threshold, with 95% intervals."
    if ranking.featured != list(question.systems):
        add_every_system(finding, question, breakdowns, caption)
    if not gaps:
        return finding

    best, second = ranking.best_two
    rows = [
        {
            "Group": label,
            **{UserHeading(name): share(question, breakdowns[name].groups[label]) for name in ranking.featured},
            **gap_cells(gaps[label]),
        }
        for label in lowest_first(breakdowns[best])
        if label in gaps
    ]
    caption += f" The difference is how many more of the targets {best} finds than {second}."
    caption += " Its tests are paired, and adjusted for the number of groups."
    finding.table("subgroups-side-by-side", caption, rows, {GAP: signed_points}, most=MOST_ROWS)
    return finding


def add_every_system(finding: Finding, question: Question, breakdowns: Mapping[str, Breakdown], caption: str) -> None:
    """A row for each system, if the groups fit across the page."""
    if any(len(breakdown.groups) > MOST_COLUMNS for breakdown in breakdowns.values()):
        finding.say("Every system in every group is in tables/subgroups-of-every-system.csv.")
        return
    rows = [
        {"System": name, **{UserHeading(label): share(question, group) for label, group in breakdown.groups.items()}}
        for name, breakdown in breakdowns.items()
    ]
    finding.table("subgroups-by-system", caption, rows)


def share(question: Question, group: Subgroup) -> Estimate:
    return question.share(group.detection_probability)
