"""The curve in one number: CPM, the log-average miss rate, wAFROC and case-level AUC."""

import math
from collections.abc import Mapping

from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import CASE_AUC, CPM, MISS_RATE, WAFROC, Figures, Measure, Question
from recogstat.words import capital, listed

MEANINGS = {
    CPM: "CPM, the competition performance metric, is the mean detection probability at seven budgets from 1/8 to 8 "
    "false alarms per image.",
    MISS_RATE: "The log-average miss rate is the typical share of targets missed at nine budgets from 0.01 to 1 false "
    "alarm per image. Lower is better.",
    WAFROC: "wAFROC is the chance that a target outscores every mark on an image that has no target. Each image with "
    "targets counts equally.",
    CASE_AUC: "Case-level AUC is the chance that an image with a target has a higher top score than one without, "
    "wherever the marks lie.",
}


def whole_curve(question: Question, figures: Figures, unrounded_cpm: Mapping[str, float]) -> Finding:
    """A table of the measures that suit this study, and what each means. All are recorded."""
    finding = Finding()
    for key, by_system in figures.items():
        for name, estimate in by_system.items():
            finding.record(name, **{key: estimate})
    shown = question.averages + [each for each in (WAFROC, CASE_AUC) if is_defined(figures, each)]
    if not question.targets or not shown or question.is_reader_study:
        return finding

    finding.bullets([MEANINGS[measure] for measure in shown])
    rows = [
        {"System": name} | {heading(measure): figures[measure.key][name] for measure in shown}
        for name in question.systems
    ]
    formats = {heading(WAFROC): ".3f", heading(CASE_AUC): ".3f"}
    finding.table("averages", "The curve in one number, with 95% intervals.", rows, formats)
    late = [note for measure in question.averages for note in past_end_notes(question, measure)]
    if late:
        finding.say(*late, "The curve's last value is used there; marks with lower scores could only improve on it.")
    if CPM in shown:
        finding.say(*(rounding_note(question, name, figures, cpm) for name, cpm in unrounded_cpm.items()))
    return finding


def heading(measure: Measure) -> str:
    return measure.name if measure == WAFROC else capital(measure.name)


def is_defined(figures: Figures, measure: Measure) -> bool:
    return any(not math.isnan(estimate.value) for estimate in figures[measure.key].values())


def past_end_notes(question: Question, measure: Measure) -> list[str]:
    """An average counts the curve's last value at each rate past its end, which undersells a system cut short."""
    names_by_count: dict[int, list[str]] = {}
    for name, matches in question.systems.items():
        late = sum(rate * matches.counts["images"] > matches.counts["false_alarms"] for rate in measure.rates)
        if late:
            names_by_count.setdefault(late, []).append(name)
    return [
        f"Behind the {measure.name}{question.of(listed(names))}, {late} of {len(measure.rates)} rates "
        f"{'lies' if late == 1 else 'lie'} past the end of the curve."
        for late, names in names_by_count.items()
    ]


def rounding_note(question: Question, name: str, figures: Figures, unrounded: float) -> str:
    cpm = figures[CPM.key][name].value
    if math.isclose(cpm, unrounded, abs_tol=1e-9):
        return ""
    return (
        f"The LUNA16 script's rounding, which this preset follows, lowers the CPM{question.of(name)} from "
        f"{unrounded:.2%} to {cpm:.2%}."
    )
