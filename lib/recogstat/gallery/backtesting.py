"""Forecasts from small draws of a score set, checked against the whole of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recogstat import progress
from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.forecasting.forecasts import forecast
from recogstat.gallery.ranks import exact_chances
from recogstat.gallery.scoring.scores import Scores

FEWEST = 60  # subjects with probes; half of fewer is too little to forecast from
PAPER_SIZE = 100


@dataclass(frozen=True)
class Trial:
    """One method's errors over the draws that it could forecast from. Coverage is NaN if it gives no interval."""

    errors: Array
    bias: float
    rmse: float
    coverage: float


@dataclass(frozen=True)
class Backtest:
    small: int
    probed: int
    size: int
    truth: float
    draws: int
    methods: dict[str, Trial]


def backtest(
    scores: Scores,
    *,
    small: int | None = None,
    draws: int | None = None,
    methods: Sequence[str] = ("tail", "counting", "interpolated", "pooled"),
    seed: int = 0,
) -> Backtest:
    """Forecast rank-1 at the full size from random galleries of `small` subjects, 100 where there is room."""
    standings, rng = scores.ranks, np.random.default_rng(seed)
    if standings.subjects < FEWEST:
        raise InputError(f"{scores.place}: a back-test needs {FEWEST} subjects with probes. Score more subjects.")
    small = small or max(min(PAPER_SIZE, scores.size // 2), min(scores.size // 100, 1000))
    probed = min(small, standings.subjects // 2, max(PAPER_SIZE, 10**5 // small))
    # Fewer draws where each is large keep the time about constant.
    draws = draws or int(np.clip(4e6 * standings.subjects / (probed * small * len(standings.mate)), 20, 100))
    truth, runs = rank_one(scores), []
    for done in range(draws):
        progress.announce(f"back-test {done / draws:.0%}")
        drawn = scores.draw(small, rng, probed)
        estimates = [forecast(drawn, [scores.size], method=method)[0] for method in methods]
        runs.append([(each.value, each.low, each.high) for each in estimates])
    trials = {}
    for method, (value, low, high) in zip(methods, np.transpose(runs, (1, 2, 0))):
        given = ~np.isnan(value)
        if given.any():
            errors = value[given] - truth
            coverage = np.nan if np.isnan(low).all() else np.mean(((low <= truth) & (truth <= high))[given])
            trials[method] = Trial(errors, errors.mean(), np.sqrt(np.square(errors).mean()), coverage)
    return Backtest(small, probed, scores.size, truth, draws, trials)


@dataclass(frozen=True)
class Experiment:
    """The paper's Tables 1 to 3. As there, the second draw changes the actual figures and keeps the estimates."""

    fitted: Scores
    sizes: list[int]
    actual: Array
    second_actual: Array
    estimates: dict[str, Array]


def paper_experiment(scores: Scores, *, seed: int = 0) -> Experiment:
    """Fit on 100 random subjects; measure on those, on a random 500 and on all."""
    if scores.ranks.subjects <= PAPER_SIZE:
        raise InputError(f"{scores.place}: the paper's experiment needs over 100 subjects with probes. Score more.")
    rng = np.random.default_rng(seed)
    sizes = [size for size in (PAPER_SIZE, 500) if size < scores.size]
    first, second = ([scores.draw(size, rng) for size in sizes] + [scores] for _ in range(2))
    sizes.append(scores.size)
    estimates = {
        method: forecast(first[0], sizes, method=method).value for method in ("counting", "interpolated", "tail")
    }
    actual, again = (np.array([rank_one(each) for each in draw]) for draw in (first, second))
    return Experiment(first[0], sizes, actual, again, estimates)


def rank_one(scores: Scores) -> float:
    return float(exact_chances(scores.ranks, np.array([scores.size])).mean())
