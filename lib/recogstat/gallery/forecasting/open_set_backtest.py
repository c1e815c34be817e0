"""The usual rule for a larger gallery, and a back-test of the open-set forecast beside it."""

import math
from dataclasses import dataclass

import numpy as np

from recogstat import progress
from recogstat.estimate import Estimate
from recogstat.gallery.forecasting import false_positives
from recogstat.gallery.forecasting.forecasts import gallery_sizes
from recogstat.gallery.forecasting.open_set_forecasts import (
    OpenSetForecast,
    fnir_near,
    forecast_open_set,
    subjects_needed,
)
from recogstat.gallery.forecasting.searches import Searches, mates_left_out, non_mated_searches
from recogstat.gallery.open_set import check_fpir
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

FEWEST_PROBED = 50  # subjects in a draw
FEWEST_COUNTED = 5  # false identifications in the whole set, from which the truth is read
LISTED_IN_A_DRAW = 8  # candidates that a draw from lists must keep, on average
PROBES_IN_A_DRAW = 1000  # unless the rate needs more


@dataclass(frozen=True, repr=False)
class OpenSetErrors(Result):
    """How one method did on the draws that it could forecast from.

    Attributes
    ----------
    bias, rmse
        Of its FNIR.
    coverage
        The share of its intervals that held the true FNIR; NaN if it gives none.
    fpir_given
        The mean FPIR that its thresholds gave in the whole set.
    """

    bias: float
    rmse: float
    coverage: float
    fpir_given: float


@dataclass(frozen=True, repr=False)
class OpenSetBacktest(Result):
    """Forecasts from `draws` random galleries of `small` subjects to the whole set's `size`, at the rate `fpir`.

    Attributes
    ----------
    truth
        The FNIR that the whole set has at that rate.
    methods
        The errors of "forecast" and of "usual_rule".
    """

    small: int
    size: int
    fpir: float
    truth: float
    draws: int
    methods: dict[str, OpenSetErrors]


def usual_rule(scores: Scores, size: int, fpir: float) -> OpenSetForecast:
    """The threshold from FPIR = 1 - (1 - FMR)^size, and the share of mate scores under it.

    The rule takes false matches to fall on all searches alike. Where they cluster, its threshold is too strict.

    Parameters
    ----------
    scores, size, fpir
        As in `forecast_open_set`.

    Returns
    -------
    A forecast whose bounds are NaN. If it is not `resolvable`, its threshold is just above every non-mate.

    Examples
    --------
    >>> from recogstat import gallery
    >>> print(f"{usual_rule(gallery.read('data/simulated-faces-1.npz'), 10_000, 0.1).fnir:.0%}")
    44%
    """
    size = int(gallery_sizes([size])[0])
    check_fpir(fpir)
    searches = non_mated_searches(scores, size)
    pairs = len(searches) * searches.rivals
    allowed = min(int(-np.expm1(np.log1p(-fpir) / size) * pairs), searches.top.size - 1)
    barred = -np.partition(-searches.top, allowed, axis=None)[allowed]
    threshold = math.nextafter(barred, math.inf)
    return OpenSetForecast(
        size=size,
        fpir=fpir,
        threshold=Estimate(scores.sign * threshold, np.nan, np.nan),
        fnir=Estimate(np.mean(scores.standings.mate < threshold), np.nan, np.nan),
        resolvable=allowed > 0,
        lowest_fpir=-np.expm1(-size / pairs),
        subjects_needed=subjects_needed(searches, size, fpir),
    )


def backtest_open_set(
    scores: Scores, fpir: float, *, small: int | None = None, draws: int = 40, seed: int = 0
) -> OpenSetBacktest | None:
    """Forecast the whole set's threshold and FNIR from random parts of it, by our method and by the usual rule.

    Parameters
    ----------
    scores
        Its mated probes are used, with their mates left out for the false identifications.
    fpir
        The rate to aim at.
    small
        Subjects in each part. By default a tenth of the gallery, or as many more as the rate needs.
    draws, seed
        How many parts, and which.

    Returns
    -------
    None if the set is too small: half of it must reach the rate, and the whole must show five false identifications.

    Examples
    --------
    >>> from recogstat import gallery
    >>> tested = backtest_open_set(gallery.read("data/simulated-faces-1.npz"), 0.1)
    >>> tested.small, tested.size, list(tested.methods)
    (100, 1005, ['forecast', 'usual_rule'])
    """
    check_fpir(fpir)
    searches = mates_left_out(scores)
    pairs_needed = scores.size / -np.log1p(-fpir)
    most_probed = searches.subjects // 2
    if most_probed < FEWEST_PROBED or fpir * len(searches) < FEWEST_COUNTED:
        return None
    small = small or default_part(scores, pairs_needed, most_probed)
    if small is None:
        return None
    most_probes = max(PROBES_IN_A_DRAW, int(4 * pairs_needed / small))
    probed = min(small, most_probed, most_probes)

    rng = np.random.default_rng(seed)
    ours, usual = [], []
    for done in range(draws):
        progress.announce(f"open-set back-test {done / draws:.0%}")
        drawn = scores.draw(small, rng, probed, most_probes)
        forecast = forecast_open_set(drawn, scores.size, fpir)
        if forecast.resolvable:
            ours.append(forecast)
            usual.append(usual_rule(drawn, scores.size, fpir))
    if not ours:
        return None
    threshold = false_positives.counted(searches, scores.size).threshold(fpir, 0.95)
    truth = float(fnir_near(scores.standings, scores.size, threshold, 0.95).value)
    methods = {
        "forecast": errors_of(ours, truth, searches, scores.sign),
        "usual_rule": errors_of(usual, truth, searches, scores.sign),
    }
    return OpenSetBacktest(small, scores.size, fpir, truth, len(ours), methods)


def default_part(scores: Scores, pairs_needed: float, most_probed: int) -> int | None:
    """The size of a part that holds enough pairs to reach the rate; None if it would be over half of the gallery."""
    small = max(
        min(scores.size // 10, PROBES_IN_A_DRAW),
        FEWEST_PROBED,
        pairs_needed**0.5,
        pairs_needed / most_probed,
        0 if scores.complete else LISTED_IN_A_DRAW * scores.size / scores.depth,
    )
    return int(np.ceil(small)) if small <= scores.size / 2 else None


def errors_of(forecasts: list[OpenSetForecast], truth: float, searches: Searches, sign: int) -> OpenSetErrors:
    value, low, high = np.transpose([(each.fnir.value, each.fnir.low, each.fnir.high) for each in forecasts])
    coverage = np.nan if np.isnan(low).all() else np.mean((low <= truth) & (truth <= high))
    given = np.mean([searches.best >= sign * each.threshold.value for each in forecasts])
    errors = value - truth
    return OpenSetErrors(float(errors.mean()), float(np.sqrt(np.mean(errors**2))), float(coverage), float(given))
