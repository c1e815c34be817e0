"""Whether some group of subjects fares worse than the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from recogstat import words
from recogstat.gallery.groups import GroupRates, Groups
from recogstat.gallery.readers.subjects import SubjectGroups
from recogstat.report.findings.blocks import UserHeading
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.thresholds import shortest_threshold
from recogstat.report.findings.gallery.wording import SIGNIFICANCE, bare_p_value, small_share

MOST_NAMED = 5  # differences that get a sentence


def groups(scope: Scope, subjects: SubjectGroups | None, split: Mapping[str, Groups]) -> Finding:
    finding = Finding()
    for name in scope.systems:
        finding.record(name, groups=split.get(name))
    if subjects is None:
        return finding
    heading = UserHeading(subjects.column)
    for name in scope.detailed:
        found = split[name]
        threshold = found.threshold
        if scope.threshold is None:
            threshold = shortest_threshold(scope.systems[name], threshold)
        finding.say(
            f"All groups share the threshold {words.exact(threshold)}, at which the "
            f"overall FPIR{scope.of(name)} is {small_share(found.overall_fpir)}.",
            "Each probe belongs to its subject's group, and searches the whole gallery.",
        )
        caption = f"The rates{scope.of(name)} in each group, with 95% intervals."
        finding.table("groups", caption, rate_rows(heading, found), dict.fromkeys(measures(found), small_share))
        finding.say(*(differences(found)[:MOST_NAMED] or [group_verdict(scope, {name: found})]))
        if len(found.names) > 1:
            caption = "Each group tested against all the others. The p-values allow for the number of tests."
            finding.table(
                "group-tests", caption, p_value_rows(heading, found), dict.fromkeys(measures(found), bare_p_value)
            )
        if found.ungrouped:
            left_out = f"{subjects.file} gives no {subjects.column} for {words.count(found.ungrouped, 'probe')}"
            finding.warn(scope.about(name, f"{left_out}, which the groups leave out. List their subjects there."))
    return finding


def measures(found: Groups) -> dict[str, GroupRates]:
    return {"Rank-1": found.rank_1, "FPIR": found.fpir, "FNIR": found.fnir}


def rate_rows(heading: UserHeading, found: Groups) -> list[dict[Any, Any]]:
    rows = []
    for index, group in enumerate(found.names):
        row = {heading: group, "Subjects": found.rank_1.subjects[index]}
        if not np.array_equal(found.fpir.subjects, found.rank_1.subjects):
            row["Unmated subjects"] = found.fpir.subjects[index]
        rows.append(row | {measure: rates.estimate[index] for measure, rates in measures(found).items()})
    return rows


def p_value_rows(heading: UserHeading, found: Groups) -> list[dict[Any, Any]]:
    return [
        {heading: group} | {measure: rates.p_value[index] for measure, rates in measures(found).items()}
        for index, group in enumerate(found.names)
    ]


def differences(found: Groups) -> list[str]:
    """A sentence for each significant difference. Groups that fare worse come first, the surest foremost."""
    sentences = []
    for measure, rates in measures(found).items():
        for index in np.flatnonzero(rates.p_value < SIGNIFICANCE):
            own, others = rates.estimate.value[index], rates.others[index]
            worse = own < others if measure == "Rank-1" else own > others
            if len(found.names) == 2 and not worse:
                continue  # the other group's sentence says the same
            rest = f"“{found.names[1 - index]}”" if len(found.names) == 2 else "the other groups"
            sentence = (
                f"{measure} is {'worse' if worse else 'better'} for “{found.names[index]}” than for {rest}: "
                f"{small_share(own)} against {small_share(others)} ({words.p_value(rates.p_value[index])})."
            )
            sentences.append((not worse, rates.p_value[index], sentence))
    return [sentence for _, _, sentence in sorted(sentences)]


def group_verdict(scope: Scope, split: Mapping[str, Groups]) -> str:
    """Each system's surest difference, or that none shows."""
    surest = [scope.about(name, differences(found)[0]) for name, found in split.items() if differences(found)]
    if surest:
        return " ".join(surest)
    if all(len(found.names) == 1 for found in split.values()):
        return "All probes are in one group, so there is none to compare it with."
    return "No group is shown to differ in rank-1, FPIR or FNIR, though the intervals leave room for differences."
