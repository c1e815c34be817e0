"""How many more images a narrower interval would take."""

from collections.abc import Mapping

from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import Points, Question
from recogstat.words import about, points


def more_data(question: Question, by_system: Points, needed: Mapping[str, float], precision: float) -> Finding:
    """The width of the interval at the main budget, and the images that would bring it to ±`precision`."""
    finding = Finding()
    margins = {}
    for name, own in by_system.items():
        point = own[question.main]
        # With nothing found, or nothing but luck, the width says little of what more images would bring.
        usable = point.hits > 0 and not question.systems[name].at_chance
        finding.record(name, images_needed=needed[name] if usable else None)
        if usable:
            margins[name] = (point.detection_probability.high - point.detection_probability.low) / 2
    if not margins or question.is_reader_study:
        return finding

    neediest = max(margins, key=needed.__getitem__)
    subject = f"the widest interval, that of {neediest}," if question.several else "the interval"
    have = question.first.counts["images"]
    if needed[neediest] > have:
        plan = f"For ±{100 * precision:g}, it would take about {about(needed[neediest])} images like these"
        plan += f", where the study has {have:,}."
    else:
        plan = f"That is already within ±{100 * precision:g}."
    finding.say(
        f"At {question.false_alarms(question.budget)}, {subject} is ±{points(margins[neediest])} points.",
        plan,
        "They must come from new groups." if needed[neediest] > have and question.first.grouped_by else "",
    )
    return finding
