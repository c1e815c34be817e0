"""Accuracy in the gallery as it was tested: the CMC, and retrieval where a probe has several mates."""

from collections.abc import Mapping

from recogstat.estimate import Estimate
from recogstat.gallery import plots
from recogstat.gallery.comparisons import RANKS
from recogstat.gallery.retrieval import Retrieval
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope

MOST_RANKS = 10_000  # in results.json


def cmc(scope: Scope, curves: Mapping[str, Estimate]) -> Finding:
    finding = Finding()
    rows = []
    for name, curve in curves.items():
        finding.record(name, cmc=curve.value[:MOST_RANKS])
        size = {scope.size_heading: scope.systems[name].size}
        rows.append(scope.column(name) | size | {f"Rank {rank}": curve[rank - 1] for rank in scope.ranks})
    in_words = [within_ranks(scope, name, curves[name]) for name in scope.detailed]
    finding.say(*in_words)
    caption = "The share of probes whose mate is within each rank, with 95% intervals."
    if scope.with_several_mates and scope.unit == "subject":
        caption += " Here a subject takes one rank, however many images it has; the next section ranks images."
    finding.table("cmc", caption, rows)
    caption = "The cumulative match characteristic (CMC), with a 95% band."
    if not all(scores.complete for scores in scope.detailed.values()):
        caption += " It ends where the candidate lists do."
    drawn = plots.cmc_curves(list(scope.detailed.values()), others=scope.others)
    finding.figure("cmc", drawn, caption, " ".join(["The CMC.", *in_words]))
    return finding


def within_ranks(scope: Scope, name: str, curve: Estimate) -> str:
    system = name if scope.several else "The system"
    sentence = f"{system} puts the mate first for {curve.value[0]:.1%} of probes"
    last = scope.ranks[-1]
    if curve.value[last - 1] > curve.value[0]:
        sentence += f", and within the first {last} for {curve.value[last - 1]:.1%}"
    return f"{sentence}."


def retrieval(scope: Scope, retrievals: Mapping[str, Retrieval]) -> Finding:
    finding = Finding()
    for name in scope.systems:
        finding.record(name, retrieval=None)
    rows = []
    for name, found in retrievals.items():
        summary = {
            "cmc": found.cmc.value[:MOST_RANKS],
            "mean_average_precision": found.mean_average_precision,
            "trapezoid_mean_average_precision": found.trapezoid_mean_average_precision,
        }
        finding.record(name, retrieval=summary)
        ranks = {f"Rank {rank}": found.cmc[rank - 1] for rank in RANKS if rank <= len(found.cmc.value)}
        rows.append(scope.column(name) | {"mAP": found.mean_average_precision} | ranks)
    finding.table("retrieval", "Retrieval, in which each image of the gallery takes a rank. Intervals are 95%.", rows)
    sentences = list(dict.fromkeys(found.definition for found in retrievals.values()))
    for name, found in retrievals.items():
        if name in scope.detailed:
            sentences.append(f"By trapezoids, mAP{scope.of(name)} is {found.trapezoid_mean_average_precision:.1%}.")
    finding.say(*sentences)
    return finding
