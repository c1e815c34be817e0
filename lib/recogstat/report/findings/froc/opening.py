"""What opens a report: its title, the answer and the main figure."""

from recogstat.froc import plots
from recogstat.froc.plots.performance import MOST_BANDS, MOST_NAMED
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc import precision, reader_study
from recogstat.report.findings.froc.answer_text import answer_sentences, chance_sentence
from recogstat.report.findings.froc.evidence import Evidence
from recogstat.report.findings.froc.question import AVERAGE_PRECISION, MEASURES, Question
from recogstat.report.findings.froc.reading import interval_source
from recogstat.words import capital, count, exact, listed

PLAIN_NAMES = ("detections", "marks", "predictions", "pred", "results")  # of files; they would add nothing to a title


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
    if not question.several and question.first.name.lower() in PLAIN_NAMES:
        return "Detection performance"
    return f"Detection performance of {listed(question.systems)}"


def add_main_figure(finding: Finding, question: Question, evidence: Evidence) -> None:
    if evidence.reader_studies:
        reader_study.add_main_figure(finding, evidence.reader_studies)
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
                finding.headline(reader_study.named(modality), MEASURES[key].name, mean)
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
