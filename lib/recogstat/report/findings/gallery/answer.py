"""The top of the report: the answer to what was asked, and the main figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from recogstat.estimate import Estimate
from recogstat.gallery import plots
from recogstat.gallery.forecasting.open_set_forecasts import OpenSetForecast, ThresholdForecast
from recogstat.gallery.groups import Groups
from recogstat.gallery.retrieval import Retrieval
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.comparisons import Pair, overall_verdict
from recogstat.report.findings.gallery.forecasts import Accuracy, at_size, basis, growth, how_to_read, show_figure
from recogstat.report.findings.gallery.groups import group_verdict
from recogstat.report.findings.gallery.open_set import at_fpir, errors_at
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.wording import rate
from recogstat.words import count, listed

MOST_OPEN_SET_SENTENCES = 4


@dataclass(frozen=True)
class Results:
    """What the answer draws on, by system. All but `accuracy` are empty unless they apply."""

    accuracy: Accuracy
    largest: Mapping[str, Estimate] = field(default_factory=dict)
    retrievals: Mapping[str, Retrieval] = field(default_factory=dict)
    pairs: Sequence[Pair] = ()
    at_fpir: Mapping[str, Sequence[OpenSetForecast]] = field(default_factory=dict)
    at_threshold: Mapping[str, Sequence[ThresholdForecast]] = field(default_factory=dict)
    groups: Mapping[str, Groups] = field(default_factory=dict)


def answer(scope: Scope, results: Results, title: str | None = None) -> Finding:
    """A result at chance comes first, and then whatever was asked of open-set search."""
    sentences = [at_chance(scope, results)]
    sentences += open_set_sentences(scope, results)
    if scope.several:
        sentences += overall_verdict(scope, results.accuracy, results.pairs)
    for name, scores in scope.leaders.items():
        if not scores.at_chance:
            sentences += accuracy_sentences(scope, name, results)
    sentences += [scope.about(name, group_verdict(results.groups[name])) for name in scope.leaders if results.groups]

    finding = Finding()
    subject = count(len(scope.systems), "system") if len(scope.systems) > 2 else listed(scope.systems)
    finding.lead(title or f"Identification accuracy of {subject}", "Gallery study", sentences)
    main_figure(finding, scope, " ".join(filter(None, sentences)))
    for name in scope.systems:
        add_headlines(finding, scope, name, results)
    return finding


def observed_rank_1(scope: Scope, name: str, results: Results) -> str:
    size = scope.systems[name].size
    now = scope.at(results.accuracy[name][1], size)
    return (
        f"Among {scope.counted(size)}, rank-1 accuracy{scope.of(name)} is {now.value:.1%} "
        f"(95% interval {now.low:.1%} to {now.high:.1%})"
    )


def at_chance(scope: Scope, results: Results) -> str:
    names = [name for name, scores in scope.systems.items() if scores.at_chance]
    if not names:
        return ""
    if len(names) > 1:
        return f"{listed(names)} rank the mates no better than chance would, and get no forecast."
    return (
        f"{observed_rank_1(scope, names[0], results)}: the mates rank no better than chance, so there is no forecast."
    )


def accuracy_sentences(scope: Scope, name: str, results: Results) -> list[str]:
    sentences = [f"{observed_rank_1(scope, name, results)}."]
    if name in results.retrievals:
        mean = results.retrievals[name].mean_average_precision
        sentences[0] = f"{observed_rank_1(scope, name, results)}, and mean average precision (mAP) is {mean:.1%}."
    sizes = [scope.main_size] if scope.is_open_set else scope.headline_sizes
    for size in sizes:
        if size != scope.systems[name].size:
            sentences.append(at_size(scope, name, size, results.accuracy[name][1]))
    if scope.target:
        sentences.append(growth(scope, name, scope.target, results.largest[name]))
    return sentences


def open_set_sentences(scope: Scope, results: Results) -> list[str]:
    """At each size asked for or, where that would be long, at the main one."""
    names = [name for name, scores in scope.leaders.items() if not scores.at_chance]
    questions = len(scope.fpirs) + (scope.threshold is not None)
    sizes = scope.headline_sizes
    if len(sizes) * questions * len(names) > MOST_OPEN_SET_SENTENCES:
        sizes = [scope.main_size]
    sentences = []
    for name in names:
        judged = [each for each in results.at_threshold.get(name, []) if each.size in sizes]
        sentences += [errors_at(scope, name, each) for each in judged]
        held = [each for each in results.at_fpir.get(name, []) if each.size in sizes]
        sentences += [at_fpir(scope, name, each) for each in held]
    return sentences


def main_figure(finding: Finding, scope: Scope, answer: str) -> None:
    leaders = list(scope.leaders.values())
    lines = how_to_read(scope)
    if scope.threshold is not None:
        drawn = plots.threshold_forecasts(leaders, scope.wanted, scope.threshold)
        caption = f"Errors at the given threshold, as the gallery grows. {lines}"
        finding.figure("at-threshold", drawn, caption, f"FPIR and FNIR against gallery size. {answer}")
    elif scope.fpirs:
        drawn = plots.open_set_forecasts(leaders, scope.wanted, scope.fpirs)
        caption = f"Misses as the gallery grows, with the threshold moved to hold the FPIR. {lines}"
        finding.figure("open-set-forecast", drawn, caption, f"FNIR against gallery size. {answer}")
    else:
        show_figure(finding, scope, answer)


def add_headlines(finding: Finding, scope: Scope, name: str, results: Results) -> None:
    main_size = [size for size in scope.sizes_of(name) if size == scope.main_size]
    for size in dict.fromkeys([scope.systems[name].size, *main_size]):
        estimate = scope.at(results.accuracy[name][1], size)
        measure = f"rank-1 among {size:,}, {basis(scope, name, size, estimate)}"
        finding.headline(name, measure, scope.printable(name, size, estimate))
    if name in results.retrievals:
        finding.headline(name, "mAP", results.retrievals[name].mean_average_precision)
    for each in results.at_fpir.get(name, []):
        if each.size == scope.main_size:
            measure = f"FNIR among {each.size:,} at an FPIR of {rate(each.fpir)}"
            finding.headline(name, measure, scope.printable(name, each.size, each.fnir))
