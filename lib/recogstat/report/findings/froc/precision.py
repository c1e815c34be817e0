"""Average precision: its mean, each class, and the precision-recall curve."""

from collections.abc import Mapping
from typing import Any

from recogstat.estimate import Estimate
from recogstat.froc import plots
from recogstat.froc.precision_recall import PrecisionRecall
from recogstat.report.findings.blocks import UserHeading
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import AVERAGE_PRECISION, Question
from recogstat.report.page.tables import as_frame
from recogstat.words import count, listed

MOST_CLASSES_SHOWN = 100


def average_precision(
    question: Question,
    means: Mapping[str, Estimate],
    by_class: Mapping[str, Mapping[str, Estimate]],
    curves: Mapping[str, PrecisionRecall],
) -> Finding:
    """The mean of each system and the figure of each class, with intervals."""
    finding = Finding()
    for name in question.systems:
        finding.record(name, average_precision=means[name], average_precision_by_class=by_class[name])
    if not question.targets or question.is_reader_study:
        return finding

    finding.say("AP is read at 101 levels of recall, as COCO reads it.", what_is_averaged(next(iter(curves.values()))))
    if question.several:
        rows = [{"System": name, "AP": mean} for name, mean in means.items()]
        finding.table("average-precision", "Average precision, with 95% intervals.", rows)
    else:
        mean = next(iter(means.values()))
        finding.say(f"The average precision is {mean.value:.1%} (95% interval {mean.low:.1%} to {mean.high:.1%}).")
    finding.say(*caveats(question, means))
    if question.lead != AVERAGE_PRECISION:  # if it leads, the figure is the report's first
        add_figure(finding, means, curves)
    add_classes(finding, question, by_class, next(iter(curves.values())))
    return finding


def caveats(question: Question, means: Mapping[str, Estimate]) -> list[str]:
    sentences = []
    if any(map(is_lopsided, means.values())):
        sentences.append(
            "A small study tends to overstate AP, most of all in rare classes. The interval is for what a large study "
            "would give, so it reaches further down than up."
        )
    if question.lead == AVERAGE_PRECISION:
        sentences.append("Where scores tie, COCO's own scorer goes by the file's order, so its last digit may differ.")
    return sentences


def is_lopsided(mean: Estimate) -> bool:
    return bool(mean.value - mean.low > 1.5 * (mean.high - mean.value) and mean.high < 1)


def what_is_averaged(result: PrecisionRecall) -> str:
    over = []
    if len(result.class_names) > 1:
        over.append(f"the {len(result.class_names):,} classes that have targets")
    if len(result.iou_limits) > 1:
        limits = result.iou_limits
        over.append(f"{len(limits)} IoU limits from {limits[0]:g} to {limits[-1]:g}")
    return f"It is a mean over {listed(over)}." if over else ""


def add_figure(finding: Finding, means: Mapping[str, Estimate], curves: Mapping[str, PrecisionRecall]) -> None:
    best_first = sorted(means, key=lambda name: -means[name].value)
    order = best_first if len(curves) > plots.performance.MOST_NAMED else list(curves)
    caption = "The best precision to be had at each recall or beyond. The area under a curve is its average precision."
    finding.figure(
        "precision-recall",
        plots.precision_recall({name: curves[name] for name in order}),
        f"{caption} {what_is_averaged(curves[order[0]])}".strip(),
        f"Precision against recall. The largest area is {means[best_first[0]].value:.1%}.",
    )


def add_classes(
    finding: Finding, question: Question, by_class: Mapping[str, Mapping[str, Estimate]], result: PrecisionRecall
) -> None:
    """A row for each class, those with most targets first."""
    if len(result.class_names) < 2:
        return
    rows: list[dict[Any, Any]] = []
    for label, targets in sorted(zip(result.class_names, result.targets.tolist()), key=lambda pair: -pair[1]):
        cells = {UserHeading(name) if question.several else "AP": own[label] for name, own in by_class.items()}
        rows.append({"Class": label, "Targets": targets, **cells})
    if question.many:
        finding.export("average-precision-by-class", as_frame(rows))
        finding.say(
            f"The AP of each of the {count(len(rows), 'class', 'classes')} is in tables/average-precision-by-class.csv."
        )
        return
    caption = "Average precision by class, with 95% intervals. The classes with most targets come first."
    finding.table("average-precision-by-class", caption, rows, most=MOST_CLASSES_SHOWN)
