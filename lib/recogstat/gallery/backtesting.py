"""Forecasts from small draws of a score set, checked against the whole of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recogstat import progress
from recogstat.errors import InputError
from recogstat.estimate import Array, Estimate
from recogstat.gallery.forecasting.forecasts import forecast
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

METHODS = ("tail", "counting", "interpolated", "pooled")
FEWEST = 60  # subjects with probes; half of fewer is too little to forecast from
USUAL_SIZE, LARGEST_SIZE = 100, 1000  # of a drawn gallery
CANDIDATES_NEEDED = 8  # of each search's list, so many must be expected to fall in a drawn gallery
MOST_PROBES = 2000  # in a draw
FEWEST_DRAWS, MOST_DRAWS = 20, 100
SCORES_A_DRAW, SCORES_IN_ALL = 10**5, 4 * 10**6  # these keep the time about constant


@dataclass(frozen=True, repr=False)
class Trial(Result):
    """How one method did, over the draws that it could forecast from.

    Attributes
    ----------
    errors
        Each draw's forecast minus the actual rank-1.
    bias, rmse
        Their mean, and their root mean square.
    coverage
        The share of draws whose interval held the actual figure; NaN if the method gives no interval.
    """

    errors: Array
    bias: float
    rmse: float
    coverage: float


@dataclass(frozen=True, repr=False)
class Backtest(Result):
    """Rank-1 at the observed size, as forecast from smaller galleries.

    Attributes
    ----------
    small, probed
        The subjects in each drawn gallery, and how many of them brought their probes.
    size, truth
        The observed size, and the actual rank-1 there.
    draws
        How many galleries were drawn.
    methods
        A `Trial` for each method that could forecast from at least one.
    """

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
    methods: Sequence[str] = METHODS,
    seed: int = 0,
) -> Backtest:
    """Forecast rank-1 at the full size from random smaller galleries, and measure the errors.

    Parameters
    ----------
    scores
        They need 60 subjects with probes; `backtest_obstacle` says whether they suffice.
    small
        The subjects in each drawn gallery. By default 100, but at least a hundredth of the whole (up to 1,000) and
        at most half. Candidate lists need galleries large enough to keep several candidates of each search.
    draws
        By default 100, or as few as 20 where each is large. A draw keeps at most 2,000 probes.
    methods
        As for `forecast`. Candidate lists allow only the default.
    seed
        Of the random draws.

    Returns
    -------
    Backtest

    Examples
    --------
    >>> from recogstat import gallery
    >>> test = backtest(gallery.read("data/simulated-faces-1.npz"), draws=10)
    >>> bool(test.methods["counting"].bias > 0.05)
    True
    """
    reason = backtest_obstacle(scores)
    if reason:
        raise InputError(f"{scores.place}: {reason}")
    if not scores.complete:
        methods = [method for method in methods if method == "tail"]
    ranks = scores.ranks
    small = small or drawn_size(scores)
    scores_a_probe = min(small, scores.depth)
    probed = min(small, ranks.subjects // 2, max(USUAL_SIZE, SCORES_A_DRAW // scores_a_probe))
    probes = min(probed * len(ranks.subject) / ranks.subjects, MOST_PROBES)
    draws = draws or int(np.clip(SCORES_IN_ALL / (probes * scores_a_probe), FEWEST_DRAWS, MOST_DRAWS))

    rng = np.random.default_rng(seed)
    forecasts: dict[str, list[Estimate]] = {method: [] for method in methods}
    for done in range(draws):
        progress.announce(f"back-test {done / draws:.0%}")
        drawn = scores.draw(small, rng, probed, most_probes=MOST_PROBES)
        for method in methods:
            estimate = forecast(drawn, [scores.size], method=method)[0]
            if not np.isnan(estimate.value):
                forecasts[method].append(estimate)
    truth = float(ranks.first.mean())
    trials = {method: judge(estimates, truth) for method, estimates in forecasts.items() if estimates}
    return Backtest(small, probed, scores.size, truth, draws, trials)


def backtest_obstacle(scores: Scores) -> str | None:
    """Why `scores` cannot be back-tested, or None if they can.

    Examples
    --------
    >>> backtest_obstacle(Scores.from_matrix(np.eye(3)))
    'A back-test needs 60 subjects with probes, and there are 3. Score more subjects.'
    """
    subjects = scores.ranks.subjects
    if subjects < FEWEST:
        return f"A back-test needs {FEWEST} subjects with probes, and there are {subjects}. Score more subjects."
    if scores.depth < 2 * CANDIDATES_NEEDED:
        needed = 2 * CANDIDATES_NEEDED
        return f"A back-test needs lists of {needed} candidates, and these hold {scores.depth}. Export longer lists."
    return None


def drawn_size(scores: Scores) -> int:
    usual = max(min(USUAL_SIZE, scores.size // 2), min(scores.size // 100, LARGEST_SIZE))
    return max(usual, math.ceil(CANDIDATES_NEEDED * scores.size / scores.depth))


def judge(forecasts: list[Estimate], truth: float) -> Trial:
    errors = np.array([each.value for each in forecasts]) - truth
    coverage = np.nan
    if not np.isnan(forecasts[0].low):
        coverage = float(np.mean([each.low <= truth <= each.high for each in forecasts]))
    return Trial(errors, errors.mean(), np.sqrt(np.square(errors).mean()), coverage)
