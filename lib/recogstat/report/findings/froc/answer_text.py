"""The two or three sentences that answer what was asked."""

from collections.abc import Sequence

from recogstat.froc.curves import curve
from recogstat.froc.thresholds import OperatingPoint
from recogstat.report.findings.froc import comparisons, given_threshold, reader_study
from recogstat.report.findings.froc.evidence import Evidence
from recogstat.report.findings.froc.question import BUDGET_FORMAT, Question, interval
from recogstat.words import count, exact, listed

MOST_RATES_QUOTED = 3


def chance_sentence(question: Question) -> str:
    names = [name for name, matches in question.systems.items() if matches.at_chance]
    if not names:
        return ""
    subject = f"The marks of {listed(names)}" if question.several else "The marks"
    return (
        f"{subject} do no better than chance: they hit targets about as often as they would if shuffled, so check "
        "that the files belong together."
    )


def answer_sentences(question: Question, evidence: Evidence) -> list[str]:
    if not question.targets:
        return without_targets(question, evidence)
    if evidence.reader_studies:
        return reader_study.reader_answer(evidence.reader_studies)
    if evidence.at_threshold:
        return at_given_threshold(question, evidence)
    if question.several:
        return [
            standing(question, evidence),
            *leaders_verdict(question, evidence),
            *leaders_figures(question, evidence),
        ]
    return for_one_system(question, evidence)


def without_targets(question: Question, evidence: Evidence) -> list[str]:
    sentences = ["There are no targets, so the detection probability is undefined."]
    for name, result in evidence.at_threshold.items():
        sentences += given_threshold.threshold_answer(question, name, result)
    if not evidence.at_threshold:
        ends = {name: question.raised(curve(matches).rate[-1]) for name, matches in question.systems.items()}
        raised = listed(f"{question.subject(name)} raises {end}" for name, end in ends.items())
        sentences.append(f"At the lowest threshold, {raised}.")
    return sentences


def at_given_threshold(question: Question, evidence: Evidence) -> list[str]:
    name, result = next(iter(evidence.at_threshold.items()))
    if not question.several:
        return given_threshold.threshold_answer(question, name, result)
    judged = {name: evidence.at_threshold[name] for name in evidence.ranking.featured}
    parts = "; ".join(given_threshold.brief_answer(question, name, each) for name, each in judged.items())
    expected = listed(f"{given_threshold.to_expect(question, each)} from {name}" for name, each in judged.items())
    return [
        f"At a threshold of {exact(result.threshold)}, {parts}.",
        f"On {given_threshold.search_size(question)}, expect {expected}.",
        "One threshold may mean a different thing to each system, so they are compared on their curves.",
        standing(question, evidence),
        *leaders_verdict(question, evidence),
    ]


def for_one_system(question: Question, evidence: Evidence) -> list[str]:
    """The curve at the main budget and at its end. A benchmark's own measure comes before them."""
    name, lead = question.first.name, question.lead
    sentences = along_the_curve(question, evidence.points[name])
    if lead is None:
        return sentences
    estimate = evidence.figures[lead.key][name]
    if question.first.convention.lead:
        return [f"The {lead.name} is {estimate.value:.1%} ({interval(estimate)}).", *sentences]
    return [*sentences, f"Its {lead.name} is {estimate:.1%}."]


def along_the_curve(question: Question, own: Sequence[OperatingPoint]) -> list[str]:
    """The main budget and then the curve's end, but the end first if a budget of our choosing finds nothing."""
    matches, main = question.first, own[question.main]
    if not matches.counts["detections"]:
        return [f"The detector made no marks, so it {question.finds(main.detection_probability)}."]
    budget, observed = question.false_alarms(main.rate), curve(matches)
    iou = f" and an IoU of {matches.iou_limits[0]:g}" if len(matches.iou_limits) > 1 else ""
    at_budget = f"At {budget}{iou}, the detector {question.finds(main.detection_probability)}."
    raises = f"raises {question.raised(observed.rate[-1])}"
    if main.past_end:
        return [at_budget, f"That is at its lowest threshold, where it {raises}.", other_rates(question, own)]

    last = observed.detection_probability[-1]
    at_end = f"{question.verb} {1 - last if question.misses else last:.1%}"
    if last and not main.detection_probability.value and not question.rates_asked:
        targets = count(question.targets, "target")
        return [
            f"At its lowest threshold{iou}, the detector {at_end} of the {targets} and {raises}.",
            f"No threshold finds a target within {budget}.",
            "Every mark has the same score." if len(observed.threshold) == 2 else "",
        ]
    return [at_budget, other_rates(question, own), f"At its lowest threshold, it {at_end} and {raises}."]


def other_rates(question: Question, own: Sequence[OperatingPoint]) -> str:
    """The other budgets that were asked for, or the lowest and the highest of many."""
    if not question.rates_asked or len(own) == 1:
        return ""
    quoted = own if len(own) <= MOST_RATES_QUOTED else [own[0], own[-1]]
    others = [point for point in quoted if point is not own[question.main]]
    shares = listed(
        f"{question.share(point.detection_probability):.1%} at {point.rate:{BUDGET_FORMAT}}" for point in others
    )
    return f"It {question.verb} {shares}."


def standing(question: Question, evidence: Evidence) -> str:
    """Which of three or more systems lead. None leads one that it ties with."""
    ranking, total = evidence.ranking, len(question.systems)
    values = [estimate.value for estimate in ranking.estimates.values()]
    if total == 2:
        return ""
    if all(pair.identical for pair in evidence.comparisons):
        return f"All {total} systems have identical curves."
    if len(ranking.best) == total:
        return f"All {total} systems have the same {ranking.measure}."
    if len(ranking.best) > 1:
        return f"Of {total} systems, {listed(ranking.best)} tie for the best {ranking.measure}."
    if values[1] == values[2]:
        return f"Of {total} systems, {ranking.best[0]} has the best {ranking.measure}."
    return f"Of {total} systems, {listed(name for name in question.systems if name in ranking.best_two)} lead."


def leaders_verdict(question: Question, evidence: Evidence) -> list[str]:
    if len(question.systems) > 2 and all(pair.identical for pair in evidence.comparisons):
        return []
    pair = comparisons.pair_of(evidence.comparisons, *evidence.ranking.best_two)
    return comparisons.verdict(question, evidence.ranking, pair)


def leaders_figures(question: Question, evidence: Evidence) -> list[str]:
    leaders, sentences = evidence.ranking.best_two, []
    if question.lead:
        figures = listed(f"{evidence.ranking.estimates[name]:.1%} for {name}" for name in leaders)
        sentences.append(f"The {question.lead.name} is {figures}.")
    if question.rates_asked or not question.lead:
        shares = {name: question.share(evidence.points[name][question.main].detection_probability) for name in leaders}
        found = listed(f"{name} {question.verb} {share:.1%}" for name, share in shares.items())
        sentences.append(
            f"At {question.false_alarms(question.budget)}, {found} of the {count(question.targets, 'target')}."
        )
    return sentences
