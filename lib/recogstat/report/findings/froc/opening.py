"""The answer that opens a report: two or three sentences, and the main figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from recogstat.froc import plots
from recogstat.froc.comparisons import Comparison
from recogstat.froc.curves import curve
from recogstat.froc.plots.performance import MOST_BANDS, MOST_NAMED
from recogstat.froc.precision_recall import PrecisionRecall
from recogstat.froc.summaries import Summary
from recogstat.froc.thresholds import AtThreshold
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc import comparisons, given_threshold, precision, reader_study
from recogstat.report.findings.froc.question import AVERAGE_PRECISION, MEASURES, Figures, Points, Question, interval
from recogstat.report.findings.froc.ranking import Ranking
from recogstat.report.findings.froc.reading import interval_source
from recogstat.words import capital, count, exact, listed, number

MOST_RATES_QUOTED = 3


@dataclass(frozen=True)
class Evidence:
    """What the notebook has computed. Those that were not asked for are empty."""

    summaries: Mapping[str, Summary]
    points: Points
    figures: Figures
    ranking: Ranking
    precision_curves: Mapping[str, PrecisionRecall]
    comparisons: Sequence[Comparison]
    at_threshold: Mapping[str, AtThreshold]
    reader_studies: reader_study.Studies


def answer(question: Question, evidence: Evidence, title: str | None = None) -> Finding:
    """The title, the answer to what was asked, its figure, and the numbers that an index of reports shows."""
    finding = Finding()
    sentences = [chance_sentence(question), *answer_sentences(question, evidence)]
    kind = "Reader study" if evidence.reader_studies else "FROC study"
    finding.lead(title or default_title(question, evidence), kind, sentences)
    if question.targets:
        add_main_figure(finding, question, evidence)
    add_headlines(finding, question, evidence)
    return finding


def default_title(question: Question, evidence: Evidence) -> str:
    if evidence.reader_studies:
        study = next(iter(evidence.reader_studies.values()))
        readers = f"Detection performance of {count(len(study.readers), 'reader')}"
        return f"{readers} in {len(study.modalities)} modalities" if study.differences else readers
    if len(question.systems) > 2:
        return f"Detection performance of {len(question.systems)} systems"
    if list(question.systems) == ["detections"]:
        return "Detection performance"
    return f"Detection performance of {listed(question.systems)}"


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
        rates = listed(f"{question.subject(name)} raises {last_rate(question, name)}" for name in question.systems)
        sentences.append(f"At the lowest threshold, {rates} false alarms {question.first.unit}.")
    return sentences


def last_rate(question: Question, name: str) -> str:
    return number(curve(question.systems[name]).rate[-1])


def at_given_threshold(question: Question, evidence: Evidence) -> list[str]:
    name, result = next(iter(evidence.at_threshold.items()))
    if not question.several:
        return given_threshold.threshold_answer(question, name, result)
    featured = evidence.ranking.featured
    parts = "; ".join(given_threshold.brief_answer(question, name, evidence.at_threshold[name]) for name in featured)
    return [
        f"At a threshold of {exact(result.threshold)}, {parts}.",
        "Systems are compared at equal rates of false alarms, since one threshold may mean a different thing to each.",
        standing(question, evidence),
        *leaders_verdict(question, evidence),
    ]


def for_one_system(question: Question, evidence: Evidence) -> list[str]:
    ((name, matches),) = question.systems.items()
    own, lead = evidence.points[name], question.lead
    main = own[question.main]
    sentences = [f"At {question.false_alarms(main.rate)}, the detector {question.finds(main.detection_probability)}."]
    if question.rates_asked and len(own) > 1:
        quoted = own if len(own) <= MOST_RATES_QUOTED else [own[0], own[-1]]
        others = [
            f"{question.share(each.detection_probability):.1%} at {each.rate:,g}" for each in quoted if each is not main
        ]
        sentences.append(f"It {'misses' if question.misses else 'finds'} {listed(others)}.")
    if lead and matches.convention.lead:
        estimate = evidence.figures[lead.key][name]
        sentences.insert(0, f"The {lead.name} is {estimate.value:.1%} ({interval(estimate)}).")
    elif lead:
        sentences.append(f"Its {lead.name} is {evidence.figures[lead.key][name]:.1%}.")

    if not matches.counts["detections"]:
        return [*sentences, "It made no marks."]
    found = curve(matches).detection_probability[-1]
    last = f"misses {1 - found:.1%}" if question.misses else f"finds {found:.1%}"
    return [
        *sentences,
        f"At its lowest threshold, it {last} and raises {last_rate(question, name)} false alarms {matches.unit}.",
    ]


def standing(question: Question, evidence: Evidence) -> str:
    """Which of three or more systems lead. None leads one that it ties with."""
    ranking, total = evidence.ranking, len(question.systems)
    values = [estimate.value for estimate in ranking.estimates.values()]
    if total == 2:
        return ""
    if all(pair.identical for pair in evidence.comparisons):
        return f"All {total} systems give identical results."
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
        verb = "misses" if question.misses else "finds"
        shares = {name: question.share(evidence.points[name][question.main].detection_probability) for name in leaders}
        found = listed(f"{name} {verb} {share:.1%}" for name, share in shares.items())
        sentences.append(
            f"At {question.false_alarms(question.budget)}, {found} of the {count(question.targets, 'target')}."
        )
    return sentences


def add_main_figure(finding: Finding, question: Question, evidence: Evidence) -> None:
    if evidence.reader_studies:
        study = next(iter(evidence.reader_studies.values()))
        caption = (
            f"{capital(MEASURES[study.measure].name)} in each modality. Higher is better, and bars are 95% intervals."
        )
        alt = listed(f"{mean:.3f} with {modality}" for modality, mean in study.averages.items())
        finding.figure(
            "modalities", plots.modalities(study), caption.replace("WAFROC", "wAFROC"), f"The mean is {alt}."
        )
        return
    if question.lead == AVERAGE_PRECISION:
        precision.add_figure(finding, evidence.figures[AVERAGE_PRECISION.key], evidence.precision_curves)
    add_curves(finding, question, evidence)


def add_curves(finding: Finding, question: Question, evidence: Evidence) -> None:
    names = list(evidence.ranking.estimates if len(question.systems) > MOST_NAMED else question.systems)
    judged = [evidence.at_threshold[name] for name in names if evidence.at_threshold]
    positions = [(result.rate, result.detection_probability) for result in judged]
    summaries = [evidence.summaries[name] for name in names]

    fate = "missed" if question.misses else "found"
    caption = f"The FROC curve: the share of the targets that is {fate}, as more false alarms are allowed."
    caption += " The marker is the given threshold." if judged else " Markers are the budgets in the tables below."
    if len(names) <= MOST_BANDS:
        sources = dict.fromkeys(interval_source(summary.units) for summary in summaries)
        caption += f" The band is a 95% interval at each rate, from {' or '.join(sources)}."
    share = question.share(evidence.points[names[0]][question.main].detection_probability)
    alt = f"{capital(question.share_at(question.budget))} is {share:.1%} for {question.subject(names[0])}."
    finding.figure("froc", plots.curves(summaries, question.rates, question.misses, positions=positions), caption, alt)


def add_headlines(finding: Finding, question: Question, evidence: Evidence) -> None:
    if evidence.reader_studies:
        for key, study in evidence.reader_studies.items():
            for modality, mean in study.averages.items():
                finding.headline(modality, MEASURES[key].name, mean)
        return
    measures = [question.lead] if question.lead == AVERAGE_PRECISION else question.averages
    for name, own in evidence.points.items():
        if evidence.at_threshold:
            result = evidence.at_threshold[name]
            finding.headline(
                name, f"detection at a threshold of {exact(result.threshold)}", result.detection_probability
            )
        detection = own[question.main].detection_probability
        finding.headline(name, f"detection at {question.false_alarms(question.budget)}", detection)
        for measure in measures:
            finding.headline(name, measure.name, evidence.figures[measure.key][name])
