"""Accuracy at the sizes wanted, and the largest gallery that meets a target."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from recogstat import words
from recogstat.estimate import Estimate
from recogstat.gallery import cmc, plots, tail
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.wording import UNDEFINED, rate, share_or_bounds

Accuracy = Mapping[str, Mapping[int, Estimate]]  # by system and rank, at each of the scope's sizes
CLAIMS = {
    "exact": "{} is",
    "forecast": "{} is forecast to be",
    "not validated": "which is past the validated reach, the model puts {}",
    "bounds only": "the data show only that {} is",
}
VALIDATION = (
    f"On real scores the method was validated to {tail.VALIDATED_REACH} times the size of a test of 100 subjects, "
    "and to 10 times that of a test of 1,000."
)


def forecasts(scope: Scope, accuracy: Accuracy, largest: Mapping[str, Estimate]) -> Finding:
    finding = Finding()
    for name, by_rank in accuracy.items():
        finding.record(
            name,
            ranks={rank: entries(scope, estimates) for rank, estimates in by_rank.items()},
            largest_gallery={"target": scope.target, "subjects": largest.get(name, UNDEFINED)},
        )
        finding.warn(scope.about(name, tail.obstacle(scope.systems[name].standings) or ""))
    for name in scope.detailed:
        if scope.main_size != scope.systems[name].size and scope.main_size in scope.sizes_of(name):
            finding.say(at_sizes(scope, name, [scope.main_size], accuracy[name][1], f"rank-1{scope.of(name)}"))
        rows = [row_at(scope, name, size, accuracy[name]) for size in scope.sizes_of(name)]
        caption = f"The share of probes{scope.of(name)} whose mate is within each rank, with 95% intervals."
        finding.table("forecasts", caption, rows)
    if scope.is_open_set:  # another figure leads the report
        show_figure(finding, scope, "")
    if scope.target:
        finding.say(*(growth(scope, name, scope.target, size) for name, size in largest.items()))
    if scope.forecastable:
        finding.say(
            "A forecast adds distractors like the present non-mates, and holds for probes like those tested.",
            VALIDATION,
        )
    finding.warn(reach_warning(scope))
    return finding


def show_figure(finding: Finding, scope: Scope, summary: str) -> None:
    drawn = plots.forecasts(list(scope.detailed.values()), scope.wanted, others=scope.others)
    caption = f"Rank-1 accuracy as the gallery grows. {how_to_read(scope)}"
    finding.figure("forecast", drawn, caption, f"Rank-1 accuracy against gallery size. {summary}")


def how_to_read(scope: Scope) -> str:
    """For the caption of a figure against gallery size."""
    sentences = ["The solid line is the mean over random galleries, up to the marker at the observed size."]
    beyond = [name for name, scores in scope.detailed.items() if scope.sizes_of(name)[-1] > scores.size]
    if any(name in scope.forecastable for name in beyond):
        sentences.append("The dashed line is forecast.")
    elif beyond:
        sentences.append("Past it there is no forecast, only bounds that assume no model.")
    return " ".join([*sentences, "A band is a 95% interval for new subjects of the same kind."])


def entries(scope: Scope, estimates: Estimate) -> list[dict[str, Any]]:
    """For results.json."""
    return [{"size": size} | vars(scope.at(estimates, size)) for size in scope.recorded]


def row_at(scope: Scope, name: str, size: int, by_rank: Mapping[int, Estimate]) -> dict[str, Any]:
    row = {scope.size_heading: size, "Basis": basis(scope, name, size, scope.at(by_rank[1], size))}
    return row | {f"Rank {rank}": scope.printable(name, size, scope.at(by_rank[rank], size)) for rank in by_rank}


def basis(scope: Scope, name: str, size: int, estimate: Estimate) -> str:
    """What the figure at a size rests on."""
    observed = scope.systems[name].size
    if np.isnan(estimate.value):
        return "bounds only"
    if size == observed:
        return "observed"
    if size < observed:
        return "exact"
    return "forecast" if scope.is_validated(name, size) else "not validated"


def reach_warning(scope: Scope) -> str:
    """Only of a size that the user asked for."""
    names = scope.forecastable
    sizes = [size for size in scope.wanted if not all(scope.is_validated(name, size) for name in names)]
    if not sizes:
        return ""
    needed = math.ceil(sizes[-1] / tail.VALIDATED_REACH)
    return (
        f"No forecast is validated past {tail.VALIDATED_REACH} times the observed size, so for "
        f"{words.listed([f'{size:,}' for size in sizes])} {scope.unit}s there is only a range, which may not hold. "
        f"A test with {scope.counted(needed)} would reach that far."
    )


def at_sizes(scope: Scope, name: str, sizes: Sequence[int], rank_1: Estimate, measure: str = "it") -> str:
    """Rank-1 at sizes other than the observed one, in a sentence for each basis."""
    by_basis: dict[str, list[int]] = {}
    for size in sizes:
        by_basis.setdefault(basis(scope, name, size, scope.at(rank_1, size)), []).append(size)
    figures = {size: share_or_bounds(scope.printable(name, size, scope.at(rank_1, size))) for size in sizes}
    sentences = []
    for kind, (first, *later) in by_basis.items():
        clauses = [f"Among {first:,}, {CLAIMS[kind].format(measure)} {figures[first]}"]
        clauses += [f"among {size:,}, {figures[size]}" for size in later]
        sentences.append("; ".join(clauses) + ".")
    return " ".join(sentences)


def growth(scope: Scope, name: str, target: float, largest: Estimate) -> str:
    """How far the gallery can grow before rank-1 falls under the target."""
    observed = scope.systems[name].size
    reach = tail.VALIDATED_REACH * observed
    rank_1, goal = f"Rank-1{scope.of(name)}", rate(target)

    def size(value: float) -> str:
        return f"{max(value, 1):,.0f}" if value <= observed else words.about(value)

    if np.isnan(largest.value) and cmc(scope.systems[name]).value[0] >= target:
        return f"{rank_1} is at least {goal} up to the observed size, and cannot be forecast further."
    if np.isnan(largest.value):
        return f"The candidate lists{scope.of(name)} are too short to show up to what size rank-1 is {goal}."
    if largest.value < 2:
        return f"{rank_1} is under {goal} even with two {scope.unit}s."
    if largest.value > reach:
        sentence = f"{rank_1} is forecast to stay at or above {goal} up to the validated reach, {scope.counted(reach)}."
        if largest.low <= reach:
            sentence += f" The interval allows it to fall under that from {size(largest.low)}."
        return sentence
    most = size(largest.value) if largest.value <= observed else f"about {size(largest.value)}"
    upper = f"to {size(largest.high)}" if largest.high <= reach else "or more"
    return f"{rank_1} stays at or above {goal} up to {most} {scope.unit}s ({size(largest.low)} {upper})."
