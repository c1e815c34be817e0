"""The threshold that holds a wanted FPIR at each size, and the misses that it costs."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from recogstat import words
from recogstat.gallery.forecasting.open_set_forecasts import OpenSetForecast
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.thresholds import (
    decimals_earned,
    strictly,
)
from recogstat.report.findings.gallery.wording import BOUNDS, rate, share_or_bounds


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
