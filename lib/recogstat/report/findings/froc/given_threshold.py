"""How a threshold that was chosen elsewhere does here."""

import math
from collections.abc import Mapping
from typing import Any

from recogstat.froc.curves import curve
from recogstat.froc.thresholds import AtThreshold
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import Question, amount
from recogstat.words import about, capital, count, exact, number


def larger_search(question: Question) -> float:
    """A round area in km², or count of images, well beyond that of the study."""
    fewest = 100 if question.first.has_area else 1000
    return max(fewest, 10 ** math.ceil(math.log10(5 * curve(question.first).exposure)))


def search_size(question: Question) -> str:
    return f"{larger_search(question):,} {'km²' if question.first.has_area else 'images'}"


def at_threshold(question: Question, judged: Mapping[str, AtThreshold]) -> Finding | None:
    """Detection, false alarms and precision at the given threshold, and the false alarms of a larger search."""
    if not judged:
        return None
    finding = Finding()
    threshold = exact(next(iter(judged.values())).threshold)
    finding.say(
        f"The threshold of {threshold} was chosen elsewhere, so these images are a fair test of it.",
        "Precision is the share of the kept marks that are hits; it holds only where targets are as common as here.",
    )
    rate, expected = f"False alarms {question.first.unit}", f"False alarms to expect on {search_size(question)}"
    rows: list[dict[str, Any]] = []
    for name, result in judged.items():
        to_expect = result.expected_false_alarms(larger_search(question))
        rows.append(
            {
                "System": name,
                capital(question.share_name): question.share(result.detection_probability),
                rate: result.rate,
                "Precision": result.precision,
                expected: to_expect,
            }
        )
        finding.record(name, at_threshold=result)
        finding.warn(out_of_range_warning(question, name, result.threshold))
    caption = f"Keeping the marks that score {threshold} or more, with 95% intervals."
    finding.table("at-threshold", caption, rows, {rate: number, expected: about})
    if not question.many:
        finding.say(*(tally(question, name, result) for name, result in judged.items()))
    return finding


def tally(question: Question, name: str, result: AtThreshold) -> str:
    events = f"{count(result.hits, 'hit')} and {count(result.false_alarms, 'false alarm')}"
    return f"Here {question.subject(name)} has {events}."


def out_of_range_warning(question: Question, name: str, threshold: float) -> str:
    scores = curve(question.systems[name]).threshold[1:]
    if not len(scores):
        return ""
    span = f"The scores{question.of(name)} run from {number(scores[-1])} to {number(scores[0])}"
    if threshold > scores[0]:
        return f"{span}, so the threshold of {exact(threshold)} keeps no mark. Check that it is on the same scale."
    return ""


def threshold_answer(question: Question, name: str, result: AtThreshold) -> list[str]:
    """The sentences that lead a report on one system."""
    alarms = f"raises {number(result.rate.value)} false alarms {question.first.unit}"
    alarms += f" ({number(result.rate.low)} to {number(result.rate.high)})"
    does = f"{question.finds(result.detection_probability)} and {alarms}" if question.targets else alarms
    sentences = [f"At a threshold of {exact(result.threshold)}, {question.subject(name)} {does}."]
    if question.targets and not math.isnan(result.precision.value):
        sentences.append(f"Of the marks that it keeps, {result.precision:.1%} are hits.")
    expected = result.expected_false_alarms(larger_search(question))
    ground = "of ground like this" if question.first.has_area else "like these"
    sentences.append(
        f"On {search_size(question)} {ground}, expect about {about(expected.value)} false alarms "
        f"({about(expected.low)} to {about(expected.high)})."
    )
    return sentences


def brief_answer(question: Question, name: str, result: AtThreshold) -> str:
    """One system's part of the answer where there are several."""
    share, verb = question.share(result.detection_probability), "misses" if question.misses else "finds"
    expected = about(result.expected_false_alarms(larger_search(question)).value)
    return (
        f"{name} {verb} {share:.1%} of the targets with {amount(result.rate)} false alarms {question.first.unit}, "
        f"or about {expected} on {search_size(question)}"
    )
