"""Forecasts from simulated scores: small tests, as a back-test makes them, and long candidate lists."""

import numpy as np
import rivals
from measure import of_function, row
from scipy import stats

from recogstat import gallery

MATE_MEAN = 6.0


def small_tests(_):
    rng = np.random.default_rng(0)
    matrices = [rng.normal(size=(100, 100)) + np.diag(rng.normal(3.5, 1, 100)) for _ in range(100)]
    ours, cost = of_function(
        lambda: [gallery.forecast(gallery.Scores.from_matrix(each), [1000]).value for each in matrices]
    )
    theirs, their_cost = of_function(lambda: [rivals.class_ex_reg(each, [1000]) for each in matrices], 1)
    assert abs(np.mean(ours) - np.mean(theirs)) < 0.1
    row("100 forecasts from 100 subjects, with intervals", cost, "ClassExReg, with none", their_cost)


def candidate_lists(_, searches=100_000, length=50, enrolled=10_000_000):
    rng = np.random.default_rng(0)
    # The highest of many normal scores have tail shares that are sums of exponential steps.
    scores = stats.norm.isf(rng.exponential(size=(searches, length)).cumsum(axis=1) / enrolled)
    candidates = searches + np.arange(searches * length).reshape(searches, length)
    mates = rng.normal(MATE_MEAN, 1, searches)
    listed = np.flatnonzero(mates > scores[:, -1])
    scores[listed, -1], candidates[listed, -1] = mates[listed], listed
    size = 10 * enrolled

    def forecasts():
        lists = gallery.Scores.from_candidates(np.arange(searches), candidates, scores, enrolled=enrolled)
        return gallery.forecast(lists, [size])[0], gallery.forecast_open_set(lists, size, 0.01).threshold

    (rank_1, threshold), cost = of_function(forecasts, 3)
    assert rank_1.low < np.exp(size * stats.norm.logcdf(mates)).mean() < rank_1.high
    assert threshold.low < stats.norm.isf(0.01 / size) < threshold.high
    row("Rank-1 and open-set forecasts from 100,000 lists of 50 among 10 million", cost)


BENCHMARKS = (small_tests, candidate_lists)
