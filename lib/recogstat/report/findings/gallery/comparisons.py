"""Whether one system is better than another: now, at later ranks, and in a larger gallery."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from recogstat import words
from recogstat.estimate import Difference
from recogstat.gallery.comparisons import Comparison
from recogstat.gallery.forecasting.differences import ForecastComparison
from recogstat.gallery.retrieval import RetrievalComparison
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.forecasts import Accuracy
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.wording import SIGNIFICANCE, bare_p_value, gap, signed

SLIGHT = 0.01  # a forecast lead under this is not worth a sentence, unless it is significant
Paired = TypeVar("Paired", ForecastComparison, RetrievalComparison)


@dataclass(frozen=True)
class Pair:
    """All that is known of the difference between two systems."""

    observed: Comparison
    forecast: ForecastComparison | None
    retrieval: RetrievalComparison | None

    @property
    def names(self) -> tuple[str, str]:
        return self.observed.first, self.observed.second

    def ahead(self, difference: Difference) -> str:
        return self.names[0] if difference.estimate.value > 0 else self.names[1]

    def behind(self, difference: Difference) -> str:
        return self.names[1] if difference.estimate.value > 0 else self.names[0]


def pair_up(
    observed: Sequence[Comparison],
    forecast: Sequence[ForecastComparison | None] = (),
    retrieval: Sequence[RetrievalComparison | None] = (),
) -> list[Pair]:
    """Gather the comparisons of each two systems."""
    return [Pair(each, of_pair(each, forecast), of_pair(each, retrieval)) for each in observed]


def comparisons(scope: Scope, accuracy: Accuracy, pairs: Sequence[Pair]) -> Finding | None:
    if not scope.several:
        return None
    finding = Finding()
    finding.results["comparisons"] = [
        vars(pair.observed) | {"forecast": pair.forecast, "retrieval": pair.retrieval} for pair in pairs
    ]
    caption = (
        "The systems at equal gallery sizes, with 95% intervals. Past a system's own size, its figure is a forecast."
    )
    finding.table("systems", caption, [system_row(scope, name, accuracy) for name in scope.ranking])
    for pair in pairs:
        if set(pair.names) <= set(scope.detailed):
            show_pair(finding, scope, pair)
    if len(pairs) < len(scope.systems) * (len(scope.systems) - 1) // 2:
        which = "Some systems" if pairs else "The systems"
        finding.say(f"{which} are not known to share subjects and a gallery, so they have no paired comparison.")
    if scope.others:
        against_best = [against(scope.ranking[0], pair.observed) for pair in pairs]
        finding.table(
            "against-best",
            f"Rank-1 of each system minus that of {scope.ranking[0]}. The tests allow for all {len(pairs):,} pairs.",
            sorted(filter(None, against_best), key=lambda row: scope.ranking.index(row["System"])),
            {"Difference (points)": signed, "p": bare_p_value},
        )
        finding.say(f"Other sections show {words.listed(scope.leaders)} in detail. results.json has every system.")
    finding.verdicts.append(" ".join(overall_verdict(scope, accuracy, pairs)))
    return finding


def overall_verdict(scope: Scope, accuracy: Accuracy, pairs: Sequence[Pair]) -> list[str]:
    """Which systems lead, and the verdict on the best two."""
    sentences = []
    if len(scope.systems) > 2:
        sentences.append(who_leads(scope, accuracy))
    verdicts = [verdict(scope, pair) for pair in pairs if set(pair.names) == set(scope.leaders)]
    unpaired = f"{words.listed(scope.leaders)} are not known to share subjects, so their difference is not tested."
    return sentences + (verdicts or [unpaired])


def who_leads(scope: Scope, accuracy: Accuracy) -> str:
    """The two best of many, unless a tie leaves them no lead."""
    rank_1 = {name: scope.at(accuracy[name][1], scope.common_size).value for name in scope.ranking}
    best, second, *_ = rank_1.values()
    systems = len(scope.systems)
    tied = [name for name, value in rank_1.items() if np.isclose(value, second)]
    if len(tied) == systems:
        return f"All {systems} systems have the same rank-1."
    if np.isclose(best, second):
        return f"Of {systems} systems, {words.listed(tied)} tie for the highest rank-1."
    if len(tied) > 1:
        return (
            f"Of {systems} systems, {scope.ranking[0]} has the highest rank-1, and {words.listed(tied)} tie for second."
        )
    return f"Of {systems} systems, {words.listed(scope.leaders)} lead."


def of_pair(pair: Comparison, others: Sequence[Paired | None]) -> Paired | None:
    return next((each for each in others if each and (each.first, each.second) == (pair.first, pair.second)), None)


def system_row(scope: Scope, name: str, accuracy: Accuracy) -> dict[str, Any]:
    row: dict[str, Any] = {"System": name}
    for size in sorted({scope.common_size, scope.main_size}):
        if size == scope.common_size or size in scope.sizes_of(name):
            row[f"Rank-1 among {size:,}"] = scope.printable(name, size, scope.at(accuracy[name][1], size))
    return row


def against(best: str, pair: Comparison) -> dict[str, Any] | None:
    estimate = pair.accuracy[0].estimate
    if best == pair.first:
        return {"System": pair.second, "Difference (points)": -estimate, "p": pair.adjusted_p_value}
    if best == pair.second:
        return {"System": pair.first, "Difference (points)": estimate, "p": pair.adjusted_p_value}
    return None


def show_pair(finding: Finding, scope: Scope, pair: Pair) -> None:
    observed = pair.observed
    measures = {f"Rank {rank}": observed.accuracy[index] for index, rank in enumerate(observed.ranks)}
    if pair.retrieval:
        measures["mAP"] = pair.retrieval.mean_average_precision
    measures |= {f"Rank 1 among {size:,}": each for size, each in forecast_gaps(pair).items()}
    finding.table(
        "comparison",
        f"{observed.first} minus {observed.second}, paired over {observed.subjects:,} subjects, in a gallery of "
        f"{observed.size:,}. Larger ones are forecast. Intervals are 95%, and each p-value stands alone.",
        [
            {"Measure": measure, "Difference (points)": each.estimate, "p": each.p_value}
            for measure, each in measures.items()
        ],
        {"Difference (points)": signed, "p": bare_p_value},
    )
    finding.say(verdict(scope, pair))


def forecast_gaps(pair: Pair) -> dict[int, Difference]:
    """The differences that could be forecast, by size."""
    if pair.forecast is None:
        return {}
    gaps = {int(size): pair.forecast.accuracy[index] for index, size in enumerate(pair.forecast.sizes)}
    return {size: each for size, each in gaps.items() if size > pair.observed.size and np.isfinite(each.estimate.value)}


def verdict(scope: Scope, pair: Pair) -> str:
    """Which system is better in rank-1, and where the other is."""
    observed = pair.observed
    first, second = pair.names
    among = f"among the {scope.counted(observed.size)} that they share"
    if any(observed.subjects < scope.systems[name].ranks.subjects for name in pair.names):
        among += f" ({observed.subjects:,} with probes in both)"
    rank_1 = Difference(observed.accuracy[0].estimate, observed.adjusted_p_value)
    reversals = [each for each in (rank_reversal(pair), retrieval_reversal(pair), size_reversal(scope, pair)) if each]
    if not observed.disagreements[0]:
        alike = "at rank 1" if observed.disagreements.any() else "at every rank compared"
        return " ".join([f"{first} and {second} do equally well on every subject {alike}, {among}.", *reversals])
    ahead, behind = pair.ahead(rank_1), pair.behind(rank_1)
    evidence = f"in rank-1 {among}, it is ahead by {lead(rank_1)}"
    if rank_1.p_value >= SIGNIFICANCE:
        opening = "These data do not show which is better" + (" without a threshold" if scope.is_open_set else "")
        evidence = f"in rank-1 {among}, {first} minus {second} is {gap(rank_1)}"
    elif scope.is_open_set:
        opening = f"Without a threshold, {ahead} leads {behind}"
    elif rank_reversal(pair) or retrieval_reversal(pair) or is_surely_overtaken(pair):
        opening = f"{ahead} leads {behind}, but not by every measure"
    else:
        opening = f"{ahead} is better than {behind}"
    sentences = [f"{opening}: {evidence}."]
    if len(scope.systems) > 2:
        sentences.append(f"That p-value allows for there being {len(scope.systems)} systems.")
    return " ".join(sentences + reversals)


def contradicts(pair: Pair, difference: Difference) -> bool:
    """Whether a difference is significant, and not in favour of the system that is ahead in rank-1."""
    rank_1 = pair.observed.accuracy[0].estimate.value
    return bool(difference.p_value < SIGNIFICANCE and difference.estimate.value * rank_1 <= 0)


def rank_reversal(pair: Pair) -> str:
    gaps = {rank: pair.observed.accuracy[index] for index, rank in enumerate(pair.observed.ranks)}
    reversed_at = [rank for rank in gaps if contradicts(pair, gaps[rank])]
    if not reversed_at:
        return ""
    rank = max(reversed_at, key=lambda each: abs(gaps[each].estimate.value))
    how = "cross" if pair.observed.accuracy[0].estimate.value else "part"
    return f"Their curves {how}: at rank {rank}, {pair.ahead(gaps[rank])} is ahead by {lead(gaps[rank])}."


def retrieval_reversal(pair: Pair) -> str:
    if pair.retrieval is None or not contradicts(pair, pair.retrieval.mean_average_precision):
        return ""
    difference = pair.retrieval.mean_average_precision
    return f"In mAP, {pair.ahead(difference)} is ahead by {lead(difference)}."


def is_surely_overtaken(pair: Pair) -> bool:
    """Whether, at some larger size, the system that is behind now is ahead beyond chance."""
    now = pair.observed.accuracy[0].estimate.value
    return any(each.estimate.value * now < 0 and each.p_value < SIGNIFICANCE for each in forecast_gaps(pair).values())


def size_reversal(scope: Scope, pair: Pair) -> str:
    gaps = forecast_gaps(pair)
    if pair.forecast is None or pair.forecast.crossing is None or not gaps:
        return ""
    size, last = max(gaps.items())
    reversed_there = last.estimate.value * pair.observed.accuracy[0].estimate.value < 0
    if not reversed_there or (abs(last.estimate.value) < SLIGHT and last.p_value >= SIGNIFICANCE):
        return ""
    certainty = "is forecast to change" if last.p_value < SIGNIFICANCE else "may change"
    return (
        f"Their order {certainty} at about {words.about(pair.forecast.crossing)} {scope.unit}s: "
        f"among {size:,}, the forecast puts {pair.ahead(last)} ahead by {lead(last)}."
    )


def lead(difference: Difference) -> str:
    """A difference as the system that is ahead sees it."""
    estimate = difference.estimate if difference.estimate.value > 0 else -difference.estimate
    return gap(Difference(estimate, difference.p_value)).removeprefix("+")
