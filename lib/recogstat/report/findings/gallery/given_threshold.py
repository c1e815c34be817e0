"""What a threshold that was chosen elsewhere does at each size."""

from collections.abc import Mapping, Sequence

from recogstat import words
from recogstat.gallery import Scores
from recogstat.gallery.forecasting.open_set_forecasts import ThresholdForecast
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.thresholds import (
    deciding_similarities,
)
from recogstat.report.findings.gallery.wording import BOUNDS, share_or_bounds, small_share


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
