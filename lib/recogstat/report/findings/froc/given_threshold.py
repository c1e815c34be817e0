"""How a threshold that was chosen elsewhere does here."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from recogstat.froc.curves import curve
from recogstat.froc.thresholds import AtThreshold
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import Question, rate_text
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
    rate, expected = f"False alarms {question.first.unit}", f"False alarms to expect on {search_size(question)}"
    rows: list[dict[str, Any]] = []
    for name, result in judged.items():
        rows.append(
            {
                "System": name,
                capital(question.share_name): question.share(result.detection_probability),
                rate: result.rate,
                "Precision": result.precision,
                expected: result.expected_false_alarms(larger_search(question)),
            }
        )
        finding.record(name, at_threshold=result)
        finding.warn(out_of_range_warning(question, name, result.threshold))
    caption = f"Keeping the marks that score {threshold} or more, with 95% intervals."
    finding.table("at-threshold", caption, rows, {rate: rate_text, expected: partial(about, digits=3)})
    if not question.many:
        finding.say(*(tally(question, name, result) for name, result in judged.items()))
    return finding


def tally(question: Question, name: str, result: AtThreshold) -> str:
    events = f"{count(result.hits, 'hit')} and {count(result.false_alarms, 'false alarm')}"
    return f"Here {question.subject(name)} has {events}."


def out_of_range_warning(question: Question, name: str, threshold: float) -> str:
    scores = curve(question.systems[name]).threshold[1:]
    if not len(scores) or threshold <= scores[0]:
        return ""
    return (
        f"The scores{question.of(name)} run from {number(scores[-1])} to {number(scores[0])}, so the threshold of "
        f"{exact(threshold)} keeps no mark. Check that it is on the same scale."
    )


def threshold_answer(question: Question, name: str, result: AtThreshold) -> list[str]:
    """The sentences that lead a report on one system."""
    does = raises(question, result)
    if question.targets:
        does = f"{question.finds(result.detection_probability)} and {does}"
    sentences = [f"At a threshold of {exact(result.threshold)}, {question.subject(name)} {does}."]
    if question.targets and not math.isnan(result.precision.value):
        sentences.append(f"Of the marks that it keeps, {result.precision:.1%} are hits.")
    ground = "of ground like this" if question.first.has_area else "like these"
    return [*sentences, f"On {search_size(question)} {ground}, expect {to_expect(question, result)}."]


def brief_answer(question: Question, name: str, result: AtThreshold) -> str:
    """One system's part of the answer where there are several."""
    finds = f"{question.verb} {question.share(result.detection_probability):.1%} of the targets"
    return f"{name} {finds} and {raises(question, result)}"


def raises(question: Question, result: AtThreshold) -> str:
    return (
        f"raises {question.raised(result.rate.value)} ({rate_text(result.rate.low)} to {rate_text(result.rate.high)})"
    )


def to_expect(question: Question, result: AtThreshold) -> str:
    expected = result.expected_false_alarms(larger_search(question))
    if not result.false_alarms:
        return f"at most about {about(expected.high)} false alarms"
    # Two digits, unless the interval is so narrow that its ends would then meet.
    short = partial(about, digits=3 if expected.high < 1.3 * expected.low else 2)
    return f"about {short(expected.value)} false alarms ({short(expected.low)} to {short(expected.high)})"
