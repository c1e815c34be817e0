"""Searches that must also reject strangers, at the observed size."""

from collections.abc import Mapping, Sequence
from typing import Any

from recogstat import words
from recogstat.gallery import OpenSet, plots
from recogstat.gallery.forecasting.searches import FEWEST_UNMATED
from recogstat.gallery.open_set import OpenSetPoint
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.thresholds import (
    shortest_threshold,
)
from recogstat.report.findings.gallery.wording import rate, small_share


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


def unmated_searches(scope: Scope, name: str, search: OpenSet) -> str:
    if search.mates_left_out:
        return f"No probe{scope.of(name)} is unmated, so each also searched the gallery with its mate left out."
    sentence = f"FPIR{scope.of(name)} rests on {words.count(len(search.impostors), 'unmated probe')}."
    if scope.is_open_set and len(search.impostors) < FEWEST_UNMATED:
        sentence += " They are so few that the forecasts use the other probes, with their mates left out."
    return sentence


def rates_reached(search: OpenSet, points: Sequence[OpenSetPoint]) -> list[str]:
    """FNIR at the lowest FPIR where it is well bounded, and the first FPIR that is too low to measure."""
    resolved = [point for point in points if point.resolvable]
    unresolved = [point for point in points if not point.resolvable]
    sentences = []
    if resolved:
        best = min(
            (point for point in resolved if point.fnir.high < 1), key=lambda point: point.fpir, default=resolved[0]
        )
        sentences.append(f"At an FPIR of {rate(best.fpir)}, FNIR is {best.fnir:.1%}.")
    if unresolved:
        highest = max(unresolved, key=lambda point: point.fpir)
        searches = words.count(len(search.impostors), "search", "searches")
        sentences.append(
            f"An FPIR of {rate(highest.fpir)} is not resolvable: no false identification in {searches} would show "
            f"only that it is under {small_share(highest.fpir_bound)}."
        )
    return sentences
