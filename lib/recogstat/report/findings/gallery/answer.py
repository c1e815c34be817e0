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
from recogstat.report.findings.gallery.forecasts import Accuracy, at_sizes, basis, growth, how_to_read, show_figure
from recogstat.report.findings.gallery.given_threshold import errors_at
from recogstat.report.findings.gallery.groups import group_verdict
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.wanted_fpir import at_fpir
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
    names = [name for name, scores in scope.leaders.items() if not scores.at_chance]
    sentences = [at_chance(scope, results), *open_set_sentences(scope, names, results)]
    if scope.several:
        sentences += overall_verdict(scope, results.accuracy, results.pairs)
    if not (scope.several and scope.is_open_set):
        sentences += [accuracy_sentence(scope, name, results) for name in names]
    if scope.target:
        sentences += [growth(scope, name, scope.target, results.largest[name]) for name in names]
    if results.groups:
        sentences.append(group_verdict(scope, {name: results.groups[name] for name in scope.leaders}))

    finding = Finding()
    subject = count(len(scope.systems), "system") if len(scope.systems) > 2 else listed(scope.systems)
    finding.lead(title or f"Identification accuracy of {subject}", "Gallery study", sentences)
    main_figure(finding, scope, " ".join(filter(None, sentences)))
    for name in scope.systems:
        add_headlines(finding, scope, name, results)
    return finding


def at_chance(scope: Scope, results: Results) -> str:
    names = [name for name, scores in scope.systems.items() if scores.at_chance]
    if not names:
        return ""
    if len(names) > 1:
        return f"{listed(names)} have results that chance alone could give, so they get no forecast."
    return f"{observed(scope, names[0], results)}: a result that chance alone could give, so there is no forecast."


def observed(scope: Scope, name: str, results: Results) -> str:
    size = scope.systems[name].size
    now = scope.at(results.accuracy[name][1], size)
    clause = (
        f"Among {scope.counted(size)}, rank-1 accuracy{scope.of(name)} is {now.value:.1%} "
        f"(95% interval {now.low:.1%} to {now.high:.1%})"
    )
    if name in results.retrievals:
        clause += f", and mean average precision (mAP) is {results.retrievals[name].mean_average_precision:.1%}"
    return clause


def accuracy_sentence(scope: Scope, name: str, results: Results) -> str:
    """Rank-1 as observed and, unless open-set search takes the room, at the sizes asked for."""
    sentence = f"{observed(scope, name, results)}."
    sizes = [size for size in scope.headline_sizes if size != scope.systems[name].size]
    if scope.is_open_set or not sizes:
        return sentence
    measure = "rank-1" if name in results.retrievals else "it"
    return f"{sentence} {at_sizes(scope, name, sizes, results.accuracy[name][1], measure)}"


def open_set_sentences(scope: Scope, names: Sequence[str], results: Results) -> list[str]:
    """At each size and rate asked for or, where that would be long, at one rate, and then at the main size."""
    sizes, rates = scope.headline_sizes, list(scope.fpirs)
    if scope.threshold is not None and not scope.asked:
        sizes = sorted({scope.common_size, *sizes})
    room = 1 if scope.several else MOST_OPEN_SET_SENTENCES
    out_of_reach: set[float] = set()
    if rates and len(sizes) * len(rates) > room:
        held = [each for name in names for each in results.at_fpir[name] if each.size == scope.main_size]
        out_of_reach = {each.fpir for each in held if not each.resolvable}
        rates = [min(set(rates) - out_of_reach, default=max(rates))]
    if len(sizes) * (len(rates) + (scope.threshold is not None)) > room:
        sizes = [scope.main_size]
    sentences = []
    for name in names:
        judged = [each for each in results.at_threshold.get(name, []) if each.size in sizes]
        held = [each for each in results.at_fpir.get(name, []) if each.size in sizes and each.fpir in rates]
        sentences += [errors_at(scope, name, each) for each in judged]
        sentences += [at_fpir(scope, name, each, follows=each.fpir != rates[0]) for each in held]
    passed_over = out_of_reach - set(rates)
    if passed_over:
        whose = " with all the systems" if scope.several else ""
        sentences.append(
            f"At that size, these data are too few to reach an FPIR of {rate(max(passed_over))}{whose}; "
            "bounds are given below."
        )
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
