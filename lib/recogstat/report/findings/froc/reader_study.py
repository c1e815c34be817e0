"""A reader study: whether readers do better in one modality than in another."""

import math
from collections.abc import Mapping
from typing import Any

from recogstat.froc import plots
from recogstat.froc.reader_studies import ModalityDifference, ReaderStudy
from recogstat.report.findings.blocks import UserHeading
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.averages import MEANINGS, heading
from recogstat.report.findings.froc.question import MEASURES, SIGNIFICANCE, Question
from recogstat.words import count, listed, number, p_value

Studies = Mapping[str, ReaderStudy]  # by the key of a measure


def modalities(question: Question, studies: Studies) -> Finding | None:
    """For each measure, every reader in every modality, and the test of the modalities' difference."""
    if not studies:
        return None
    finding = Finding()
    finding.results["reader_study"] = dict(studies)
    finding.say(*design(next(iter(studies.values()))))
    for key, study in studies.items():
        measure = MEASURES[key]
        finding.heading(heading(measure))
        finding.say(MEANINGS[measure])
        caption = f"{heading(measure)} of each reader, and the mean over readers with its 95% interval."
        formats = {UserHeading(named(modality)): ".3f" for modality in study.modalities}
        finding.table(f"readers-{key}".replace("_", "-"), caption, reader_rows(study), formats)
        if len(study.differences) > 1:
            add_differences(finding, study)
        finding.say(*verdict(study), test_statistic(study))
    finding.verdicts.append(" ".join(verdict(next(iter(studies.values())))))
    finding.figure(
        "reader-curves",
        plots.reader_curves(list(question.systems.values())),
        "The FROC curve of each reader: the share of lesions found against false alarms, as lower ratings count.",
        f"{count(len(question.systems), 'curve')}, one for each reader in each modality.",
    )
    return finding


def named(modality: str) -> str:
    """A modality in a sentence, where a bare number would be taken for a result."""
    return f"modality {modality}" if modality.isdecimal() else modality


def design(study: ReaderStudy) -> list[str]:
    sentences = []
    if not study.complete:
        sentences.append("Not every reader read every modality; a dash marks those that were not read.")
    if study.resampled == "groups":
        sentences.append("Cases of one group are taken together.")
    return [*sentences, scope(study)]


def reader_rows(study: ReaderStudy) -> list[dict[Any, Any]]:
    columns = [UserHeading(named(modality)) for modality in study.modalities]
    rows: list[dict[Any, Any]] = [
        {"Reader": reader, **dict(zip(columns, values))} for reader, values in zip(study.readers, study.values.T)
    ]
    return [*rows, {"Reader": "Mean", **dict(zip(columns, study.averages.values()))}]


def add_differences(finding: Finding, study: ReaderStudy) -> None:
    rows = [
        {
            "Modalities": f"{named(gap.first)} minus {named(gap.second)}",
            "Difference": gap.estimate,
            "Test": p_value(gap.p_value),
        }
        for gap in study.differences
    ]
    caption = "Each two modalities, with 95% intervals. The p-values are not adjusted for the number of rows."
    finding.table(f"modalities-{study.measure}".replace("_", "-"), caption, rows, {"Difference": "+z.3f"})


def verdict(study: ReaderStudy) -> list[str]:
    """Names a better modality only if the test of all of them allows it."""
    measure = MEASURES[study.measure].name
    if not study.differences:
        return []
    if len(study.differences) == 1:
        return [pair_verdict(study.differences[0], measure)]
    modalities = f"the {len(study.modalities)} modalities"
    if not study.p_value < SIGNIFICANCE:
        return [f"These data do not show that {modalities} differ in {measure} ({test_result(study.p_value)})."]
    best, runner_up = sorted(study.averages, key=lambda modality: -study.averages[modality].value)[:2]
    gap = next(each for each in study.differences if {each.first, each.second} == {best, runner_up})
    return [f"In {measure}, {modalities} differ ({p_value(study.p_value)}).", pair_verdict(gap, measure)]


def pair_verdict(gap: ModalityDifference, measure: str) -> str:
    first, second = named(gap.first), named(gap.second)
    value, low, high = (signed(each) for each in (gap.estimate.value, gap.estimate.low, gap.estimate.high))
    evidence = (
        f"in {measure}, {first} minus {second} is {value} (95% interval {low} to {high}; {test_result(gap.p_value)})"
    )
    if not gap.p_value < SIGNIFICANCE:
        return f"These data do not show that readers do better with either {first} or {second}: {evidence}."
    better, worse = (first, second) if gap.estimate.value > 0 else (second, first)
    return f"Readers do better with {better} than with {worse}: {evidence}."


def signed(difference: float) -> str:
    return f"{difference:+z.3f}".replace("-", "−")


def test_result(p: float) -> str:
    return "no test is possible" if math.isnan(p) else p_value(p)


def test_statistic(study: ReaderStudy) -> str:
    if math.isnan(study.p_value):
        return ""
    freedom = listed(number(each) if math.isfinite(each) else "unlimited" for each in study.degrees_of_freedom)
    return f"The Obuchowski-Rockette test gives F = {number(study.f_statistic)} on {freedom} degrees of freedom."


def scope(study: ReaderStudy) -> str:
    if study.readers_random:
        return "Readers and cases are both taken as random, so the result speaks for other readers on other cases."
    return "With one reader, the result speaks for that reader on other cases, and not for other readers."


def reader_answer(studies: Studies) -> list[str]:
    """The sentences that lead the report."""
    study = next(iter(studies.values()))
    measure = MEASURES[study.measure].name
    means = listed(
        f"{mean:.3f} with {named(modality)}" if study.differences else f"{mean:.3f}"
        for modality, mean in study.averages.items()
    )
    size = f"{count(len(study.readers), 'reader')} and {count(study.cases, 'case')}"
    return [*verdict(study), f"Over {size}, the mean {measure} is {means}.", scope(study)]


def add_main_figure(finding: Finding, studies: Studies) -> None:
    study = next(iter(studies.values()))
    measure = MEASURES[study.measure]
    caption = f"{MEANINGS[measure]} Bars are 95% intervals."
    means = listed(f"{mean:.3f} with {named(modality)}" for modality, mean in study.averages.items())
    finding.figure("modalities", plots.modalities(study), caption, f"The mean {measure.name} is {means}.")
