"""The published method on this data: its error bars, its rule for a study's size, and its printed counts."""

import math
from collections.abc import Mapping
from typing import Any

from recogstat.froc import plots, posterior
from recogstat.froc.clustering import Clustering
from recogstat.froc.curves import curve
from recogstat.froc.posterior import Posteriors
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import Question
from recogstat.report.findings.froc.ranking import Ranking
from recogstat.report.findings.published import printed
from recogstat.words import count, number

CROWDED = 1000  # targets, past which the bars are shorter than the crosses


def error_bars(
    question: Question, ranking: Ranking, posteriors: Mapping[str, Posteriors], clustering: Mapping[str, Clustering]
) -> Finding:
    """The paper's Figures 2 and 3, its posteriors at the end of the curve, and whether its bars are long enough."""
    finding = Finding()
    for name in question.systems:
        finding.record(name, paper=posteriors[name], dispersion=clustering[name].dispersion)
    for name in ranking.illustrated:
        where = f"for {name}" if question.several else "here"
        finding.heading(f"How good are its error bars {where}?")
        if question.targets:
            add_figures(finding, question, name, posteriors[name])
        add_posteriors(finding, posteriors[name])
        finding.say(*clustering_verdict(clustering[name]))
    return finding


def add_figures(finding: Finding, question: Question, name: str, end: Posteriors) -> None:
    matches = question.systems[name]
    finding.figure(
        "paper-curve",
        plots.paper_curve(matches, bars=False),
        "The paper's Figure 2: the curve on linear axes, with a cross at each sampled threshold.",
        f"The curve ends at {count(end.hits, 'hit')} and {count(end.false_alarms.value, 'false alarm')}.",
    )
    caption = "The paper's Figure 3: the same points with its ±1σ bars both ways. These are not 95% intervals."
    if end.targets > CROWDED:
        caption += " With this many events, most are hidden by the crosses."
    alt = f"At the end of the curve, σ is {end.sigma_y:.4f} up and {end.sigma_x:.2f} false alarms across."
    finding.figure("paper-bars", plots.paper_curve(matches, bars=True), caption, alt)


def add_posteriors(finding: Finding, end: Posteriors) -> None:
    observed = "Observed (95% credible interval)"
    rows: list[dict[str, Any]] = [{"Quantity": "False alarms, F", observed: end.false_alarms, "σ": end.sigma_x}]
    if end.targets:
        detection = {"Quantity": "Detection probability, D/T", observed: end.detection_probability, "σ": end.sigma_y}
        rows.append(detection | {"Rival\u00a0σ": math.sqrt(end.rival_variance)})
    caption = (
        f"The paper's posteriors with every mark kept: D = {end.hits:,} of T = {end.targets:,} targets found, and "
        f"F = {end.false_alarms.value:,.0f}. The paper gives σ; the credible intervals are ours, from its posteriors."
    )
    if not end.false_alarms.value or (end.targets and end.hits in (0, end.targets)):
        caption += " An equal-tailed interval does not reach an observed 0 or 1."
    finding.table("posteriors", caption, rows, {observed: lambda value: number(value, 4)})


def clustering_verdict(clustering: Clustering) -> list[str]:
    if not math.isfinite(clustering.dispersion):
        return []
    spread = (
        f"From {clustering.unit} to {clustering.unit}, the variance of the false alarms is "
        f"{clustering.dispersion:.1f} times their mean; for independent ones it would be about 1."
    )
    if clustering.clustered:
        shortfall = f"{clustering.bar_factor:.1f} times too short"
        return [spread, f"They cluster, so the paper's horizontal bar at the end of the curve is {shortfall}."]
    return [
        spread,
        "That shows no clear clustering, so nothing here says that the paper's horizontal bars are too short.",
    ]


def targets_rule(question: Question, needed: int, precision: float) -> Finding | None:
    """The number of targets that the paper's rule asks for."""
    if not question.targets:
        return None
    finding = Finding()
    finding.heading("How many targets does it ask for?")
    finding.say(
        f"The paper's rule asks for {count(needed, 'target')} to keep 2σ within {100 * precision:g} points anywhere on "
        f"the curve; this study has {question.targets:,}.",
        "The rule leaves out that targets share images, and that the threshold is itself uncertain.",
    )
    return finding


def published(
    question: Question, posteriors: Mapping[str, Posteriors], name: str | None, simulated: bool
) -> Finding | None:
    """The counts that the paper prints under `name`, beside those of the first system."""
    if name is None:
        return None
    theirs, ours = printed()[name], next(iter(posteriors.values()))
    area = curve(question.first).exposure if question.first.has_area else None
    pairs = {
        "Targets": (theirs["targets"], ours.targets),
        "Hits at the lowest threshold": (theirs["hits"], ours.hits),
        "False alarms at the lowest threshold": (theirs["false_alarms"], int(ours.false_alarms.value)),
        "Area (km²); the paper's is slightly more": (theirs["area_km2"], area),
        "σ of the detection probability": (posterior.detection_sigma(theirs["hits"], theirs["targets"]), ours.sigma_y),
        "σ of the false-alarm count": (posterior.false_alarm_sigma(theirs["false_alarms"]), ours.sigma_x),
    }
    here = "Here (simulated)" if simulated else "Here"
    rows = [{"Quantity": label, "The paper": paper, here: own} for label, (paper, own) in pairs.items()]
    finding = Finding()
    finding.heading("How do these counts compare with the paper's?")
    caption = "The paper's printed counts, and what its formulas give for them, beside those"
    finding.table("published", f"{caption}{question.of(question.first.name) or ' of this study'}.", rows)
    if simulated:
        finding.say(
            "These scenes are simulated, and the bundled ones are tuned so that their counts land near the paper's.",
            "Any agreement shows the methods at work on a study of the same size.",
            "It says nothing about the paper's satellite images, its detector or the shape of its curve.",
        )
    return finding
