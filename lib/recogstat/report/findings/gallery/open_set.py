"""Searches that must also reject strangers: at the observed size, at a wanted FPIR, and at a given threshold."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from recogstat import words
from recogstat.estimate import Array, Estimate
from recogstat.gallery import OpenSet, Scores, plots
from recogstat.gallery.forecasting.open_set_forecasts import OpenSetForecast, ThresholdForecast
from recogstat.gallery.open_set import OpenSetPoint
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.wording import rate, share_or_bounds, small_share

BOUNDS = "Intervals are 95%, and a dash means that there are only bounds."
ROUNDING_ROOM = 0.25  # of the way from a threshold to the next score that it rejects


def open_set(scope: Scope, searches: Mapping[str, OpenSet], points: Mapping[str, Sequence[OpenSetPoint]]) -> Finding:
    finding = Finding()
    rows = []
    for name, search in searches.items():
        finding.record(name, open_set=points[name])
        rows += [point_row(scope, name, point) for point in points[name] if point.resolvable]
        if name in scope.detailed:
            finding.say(unmated_searches(scope, name, search), *rates_reached(search, points[name]))
    if rows:
        drawn = plots.open_set_curves({name: searches[name] for name in scope.detailed})
        caption = "Missed against false identifications, at the observed gallery size. Lower is better."
        alt = f"FNIR against FPIR. At an FPIR of {rate(rows[0]['FPIR'])}, FNIR is {rows[0]['FNIR'].value:.1%}."
        finding.figure("open-set", drawn, caption, alt)
    if scope.forecastable and not scope.is_open_set:
        finding.say("These figures hold at the observed size only. The option --fpir forecasts them for other sizes.")
    caption = "Operating points at the observed size, with 95% intervals that include the threshold's own uncertainty."
    finding.table("open-set", caption, rows, {"FPIR": rate, "Threshold": words.exact})
    return finding


def point_row(scope: Scope, name: str, point: OpenSetPoint) -> dict[str, Any]:
    return scope.column(name) | {
        "FPIR": point.fpir,
        "FNIR": point.fnir,
        "Threshold": shortest_threshold(scope.systems[name], point.threshold),
        "False identifications": point.false_positives,
    }


def shortest_threshold(scores: Scores, threshold: float) -> float:
    """The threshold in few digits that accept the same searches, and would accept hardly more of new ones."""
    if not np.isfinite(threshold):
        return threshold
    similarities = deciding_similarities(scores)
    rejected = similarities[similarities < scores.sign * threshold].max(initial=-np.inf)
    loosest = threshold + ROUNDING_ROOM * (scores.sign * rejected - threshold)
    return float(words.threshold(threshold, loosest).replace("−", "-"))


def deciding_similarities(scores: Scores) -> Array:
    """Those of the mates and of each search's best non-mate."""
    standings = scores.standings
    similarities = np.concatenate([standings.mate, standings.top[:, 0], standings.unmated_best])
    return similarities[np.isfinite(similarities)]


def unmated_searches(scope: Scope, name: str, search: OpenSet) -> str:
    if search.mates_left_out:
        few = "Too few probes{} are" if scope.systems[name].counts["unmated"] else "No probe{} is"
        return f"{few.format(scope.of(name))} unmated, so each also searched the gallery with its mate left out."
    return f"FPIR{scope.of(name)} rests on {words.count(len(search.impostors), 'unmated probe')}."


def rates_reached(search: OpenSet, points: Sequence[OpenSetPoint]) -> list[str]:
    """FNIR at the lowest FPIR where it is well bounded, and the first FPIR that is too low to measure."""
    resolved = [point for point in points if point.resolvable]
    unresolved = [point for point in points if not point.resolvable]
    sentences = []
    if resolved:
        best = min((point for point in resolved if point.fnir.high < 1), key=lambda p: p.fpir, default=resolved[0])
        sentences.append(f"At an FPIR of {rate(best.fpir)}, FNIR is {best.fnir:.1%}.")
    if unresolved:
        highest = max(unresolved, key=lambda point: point.fpir)
        searches = words.count(len(search.impostors), "search", "searches")
        sentences.append(
            f"An FPIR of {rate(highest.fpir)} is not resolvable: no false identification in {searches} would show "
            f"only that it is under {small_share(highest.fpir_bound)}."
        )
    return sentences


def open_set_forecasts(scope: Scope, forecasts: Mapping[str, Sequence[OpenSetForecast]]) -> Finding:
    finding = Finding()
    for name, made in forecasts.items():
        finding.record(name, open_set_forecasts=[each for each in made if scope.is_recorded(each.size)])
        shown = [each for each in made if each.size in scope.wanted]
        if not shown:
            continue
        rows = [
            {
                scope.size_heading: each.size,
                "FPIR": each.fpir,
                "Threshold": scope.printable(name, each.size, each.threshold),
                "FNIR": scope.printable(name, each.size, each.fnir),
            }
            for each in shown
        ]
        caption = f"The threshold{scope.of(name)} that holds each FPIR, and the misses that it costs. {BOUNDS}"
        written = partial(strictly, scope.systems[name].sign, max(decimals_earned(each.threshold) for each in shown))
        finding.table("open-set-forecasts", caption, rows, {"FPIR": rate, "Threshold": written})
        out_of_reach = [each for each in shown if not each.resolvable]
        if out_of_reach:
            finding.say(at_fpir(scope, name, out_of_reach[0]))
    return finding


def decimals_earned(threshold: Estimate) -> int:
    """Enough decimals that rounding moves a threshold by little of its interval's width."""
    width = threshold.high - threshold.low
    if not 0 < width < np.inf:
        ends = np.abs([threshold.low, threshold.value, threshold.high])
        width = ends[np.isfinite(ends)].max(initial=0) / 10 or 1
    return int(np.clip(2 - math.floor(math.log10(width)), 0, 16))


def strictly(sign: int, decimals: int, threshold: float) -> str:
    """A threshold rounded to the strict side, so that it admits no score that the exact one rejects."""
    rounded = round(float(threshold), decimals)
    if sign * rounded < sign * threshold:
        rounded += sign * 10**-decimals
    return f"{rounded:z.{decimals}f}".replace("inf", "∞").replace("-", "−")


def at_fpir(scope: Scope, name: str, forecast: OpenSetForecast, follows: bool = False) -> str:
    """The threshold and FNIR, or their bounds. A sentence that `follows` one on the same size names only its rate."""
    scores, threshold = scope.systems[name], forecast.threshold
    goal = f"To hold them at {rate(forecast.fpir)}"
    if not follows:
        among = f"among {scope.counted(forecast.size)}"
        goal = f"To hold false identifications (FPIR){scope.of(name)} at {rate(forecast.fpir)} {among}"
    written = partial(strictly, scores.sign, decimals_earned(threshold))
    if not forecast.resolvable:
        loosest = threshold.high if scores.distance else threshold.low
        if not np.isfinite(loosest):
            return f"{goal}, these data give no threshold. {remedy(forecast)}"
        bounds = f"the threshold must be {'at most' if scores.distance else 'at least'} {written(loosest)}"
        if forecast.fnir.low >= 0.001:
            bounds += f", and misses (FNIR) are at least {forecast.fnir.low:.1%}"
        return f"{goal}, these data give only bounds: {bounds}. {remedy(forecast)}"
    fnir = share_or_bounds(scope.printable(name, forecast.size, forecast.fnir))
    if not scope.is_validated(name, forecast.size):
        return f"{goal}, which is past the validated reach, the model puts the misses (FNIR) {fnir}."
    setting = f"{written(threshold.value)} ({written(threshold.low)} to {written(threshold.high)})"
    verb = "are then forecast to be" if forecast.size > scores.size else "are then"
    return f"{goal}, set the threshold to {setting}; misses (FNIR) {verb} {fnir}."


def remedy(forecast: OpenSetForecast) -> str:
    needed = words.about(forecast.subjects_needed)
    return forecast.obstacle or f"To say more would take a test of about {needed} subjects."


def at_threshold(scope: Scope, forecasts: Mapping[str, Sequence[ThresholdForecast]]) -> Finding:
    finding = Finding()
    for name in scope.systems:
        made = forecasts.get(name, [])
        finding.record(name, at_threshold=[each for each in made if scope.is_recorded(each.size)] or None)
        if not made:
            continue
        rows = [
            {
                scope.size_heading: each.size,
                "FPIR": scope.printable(name, each.size, each.fpir),
                "FNIR": scope.printable(name, each.size, each.fnir),
            }
            for each in made
        ]
        caption = f"Errors{scope.of(name)} at the threshold {words.exact(made[0].threshold)}. {BOUNDS}"
        finding.table("at-threshold", caption, rows, {"FPIR": small_share})
        finding.warn(scope.about(name, outside_the_scores(scope.systems[name], made[0].threshold)))
    return finding


def outside_the_scores(scores: Scores, threshold: float) -> str:
    """A threshold that accepts every search or none is most likely on another scale."""
    seen = scores.sign * deciding_similarities(scores)
    if not len(seen) or seen.min() <= threshold <= seen.max():
        return ""
    return (
        f"The threshold {words.exact(threshold)} lies outside the mates' and best non-mates' scores, which run from "
        f"{words.number(seen.min())} to {words.number(seen.max())}. Check that it is on their scale."
    )


def errors_at(scope: Scope, name: str, forecast: ThresholdForecast) -> str:
    """FPIR and FNIR at one size."""
    fpir = share_or_bounds(scope.printable(name, forecast.size, forecast.fpir), small_share)
    fnir = share_or_bounds(scope.printable(name, forecast.size, forecast.fnir))
    where = f"At the threshold {words.exact(forecast.threshold)} among {scope.counted(forecast.size)}"
    verb = "are"
    if not scope.is_validated(name, forecast.size):
        where += ", which is past the validated reach"
        verb = "may be"
    elif forecast.size > scope.systems[name].size and forecast.obstacle is None:
        verb = "are forecast to be"
    return f"{where}, false identifications (FPIR){scope.of(name)} {verb} {fpir}, and misses (FNIR) {fnir}."
