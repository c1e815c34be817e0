"""Which threshold meets a false-alarm budget, and which one can be promised to."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from recogstat.froc.curves import curve
from recogstat.froc.thresholds import FEW_EVENTS, OperatingPoint
from recogstat.report.findings.blocks import Format
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import BUDGET_FORMAT, Points, Question
from recogstat.report.page.tables import as_frame
from recogstat.words import capital, count, exact, listed, points


@dataclass(frozen=True)
class Threshold:
    """The threshold at which a system's errors are shown. `when` words it, as in "at the advised threshold of 0.5"."""

    score: float
    when: str


def operating_points(question: Question, by_system: Points) -> Finding:
    """Each system at each budget, and the threshold to use."""
    finding = Finding()
    for name, own in by_system.items():
        finding.record(name, operating_points=own, safe_threshold=own[question.main].safe_threshold)
    if not question.targets or (question.is_reader_study and not question.rates_asked):
        return finding
    if question.many:
        add_overview(finding, question, by_system)
    else:
        for name, own in by_system.items():
            add_system(finding, question, name, own)
    for name, own in by_system.items():
        finding.warn(past_end_warning(question, name, own))
    return finding


def add_system(finding: Finding, question: Question, name: str, own: Sequence[OperatingPoint]) -> None:
    if question.several:
        finding.heading(name)
    budget, shortest = f"Budget {question.first.unit}", partial(question.threshold, name)
    formats: dict[str, Format] = {
        budget: BUDGET_FORMAT,
        "Threshold": shortest,
        "Safe threshold": shortest,
        "Cost (points)": points,
    }
    rows = [{budget: point.rate} | point_cells(question, point) for point in own]
    caption = "What each budget gives on these images, with 95% intervals."
    caption += cautions({format(point.rate, BUDGET_FORMAT): point for point in own})
    finding.table("operating-points", caption, rows, formats)

    if can_advise(question, name) and any(point.safe_hits for point in own):
        rows = [{budget: point.rate} | safe_cells(question, point) for point in own]
        caption = (
            "A threshold that just meets a budget here will often break it on new images. A safe threshold keeps "
            "the true rate within it with 95% confidence. Its cost is the share of targets given up."
        )
        finding.table("safe-thresholds", caption, rows, formats)
    finding.say(*advice(question, name, own[question.main]))


def add_overview(finding: Finding, question: Question, by_system: Points) -> None:
    """One row for each system, at the main budget. The other budgets are exported."""
    rows, exported = [], []
    for name, own in by_system.items():
        point = own[question.main]
        row = {"System": name} | point_cells(question, point) | {"Threshold": question.threshold(name, point.threshold)}
        if can_advise(question, name):
            row["Safe threshold"] = question.threshold(name, point.safe_threshold if point.safe_hits else math.inf)
        rows.append(row)
        exported += [
            {"System": name, "Budget": each.rate} | safe_cells(question, each) | point_cells(question, each)
            for each in own
        ]
    caption = f"At {question.false_alarms(question.budget)}, with 95% intervals."
    if any("Safe threshold" in row for row in rows):
        caption += " Use the safe threshold: it keeps the true rate within the budget with 95% confidence."
    caption += cautions({name: own[question.main] for name, own in by_system.items()})
    finding.table("main-budget", f"{caption} Every budget is in tables/operating-points.csv.", rows)
    finding.export("operating-points", as_frame(exported))


def point_cells(question: Question, point: OperatingPoint) -> dict[str, Any]:
    return {
        capital(question.share_name): question.share(point.detection_probability),
        "Threshold": point.threshold,
        "Hits": point.hits,
        "False alarms": point.false_alarms,
    }


def safe_cells(question: Question, point: OperatingPoint) -> dict[str, Any]:
    if not point.safe_hits:
        return {"Safe threshold": None}
    return {
        "Safe threshold": point.safe_threshold,
        f"Its {question.share_name}": question.share(point.safe_detection_probability),
        "Cost (points)": point.safe_cost,
    }


def cautions(rows: Mapping[str, OperatingPoint]) -> str:
    """Sentences for a caption, on the rows that lie past the end of the curve or rest on few events."""
    late = [label for label, point in rows.items() if point.past_end]
    thin = [label for label, point in rows.items() if point.few_events and not point.past_end]
    text = ""
    if late:
        text += f" Past the end of the curve, so that keeping every mark does not use up the budget: {listed(late)}."
    if thin:
        text += f" With under {FEW_EVENTS} hits, misses or false alarms: {listed(thin)}."
    return text


def can_advise(question: Question, name: str) -> bool:
    """No threshold is worth using at chance, and a human reader has none to set."""
    return not question.systems[name].at_chance and not question.is_reader_study


def advice(question: Question, name: str, point: OperatingPoint) -> list[str]:
    budget, of = question.false_alarms(point.rate), question.of(name)
    if question.systems[name].at_chance:
        return [f"No threshold{of} is advised, since its marks do no better than chance."]
    if not point.hits:
        return [f"No threshold{of} finds a target within {budget}."]
    if not can_advise(question, name):
        return []
    if not point.safe_hits:
        return [
            f"On these images a threshold of {question.threshold(name, point.threshold)} stays within {budget}, but "
            "they are too few to promise that on new ones at any useful threshold.",
            "Test on more images, or allow a larger budget.",
        ]
    given_up = point.hits - point.safe_hits
    cost = "The margin of safety costs no hit."
    if given_up:
        cost = (
            f"The margin of safety costs {count(given_up, 'hit')}, or {points(point.safe_cost)} points, against "
            f"the threshold of {question.threshold(name, point.threshold)} that only just meets the budget here."
        )
    return [
        f"To stay within {budget} on new images like these, with 95% confidence, keep the marks{of} that score "
        f"{question.threshold(name, point.safe_threshold)} or more.",
        f"Here that gives {count(point.safe_hits, 'hit')} and {count(point.safe_false_alarms, 'false alarm')}.",
        cost,
    ]


def past_end_warning(question: Question, name: str, own: Sequence[OperatingPoint]) -> str:
    late = [point.rate for point in own if point.past_end]
    if not (late and question.rates_asked):
        return ""
    end = question.raised(curve(question.systems[name]).rate[-1])
    return (
        f"The curve{question.of(name)} ends at {end}, so at "
        f"{question.false_alarms(*late)} it has only its last value. Supply marks with lower scores, or ask for "
        "lower rates."
    )


def working_thresholds(question: Question, by_system: Points) -> dict[str, Threshold]:
    """For each system, the threshold that was given, or else the one advised for the main budget."""
    given = question.threshold_given
    if given is not None:
        return dict.fromkeys(by_system, Threshold(given, f"at the given threshold of {exact(given)}"))
    return {name: working_threshold(question, name, own[question.main]) for name, own in by_system.items()}


def working_threshold(question: Question, name: str, point: OperatingPoint) -> Threshold:
    if not point.hits or (question.is_reader_study and not question.rates_asked):
        return Threshold(-math.inf, "with every mark kept")
    if point.safe_hits and can_advise(question, name):
        score = question.threshold(name, point.safe_threshold)
        return Threshold(point.safe_threshold, f"at the advised threshold of {score}")
    return Threshold(point.threshold, f"at a threshold of {question.threshold(name, point.threshold)}")
