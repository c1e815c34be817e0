from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from recogstat import InputError, gallery
from recogstat.gallery import Scores, binomial
from recogstat.gallery.scoring.standings import KEPT


@st.composite
def small_sets(draw):
    """Whole-number scores with ties, unequal numbers of probes, and distractors."""
    size = draw(st.integers(3, 6))
    owners = np.array(draw(st.lists(st.integers(0, size - 1), min_size=1, max_size=7)))
    matrix = np.array(
        draw(
            st.lists(
                st.lists(st.integers(0, 6), min_size=size, max_size=size), min_size=len(owners), max_size=len(owners)
            )
        )
    )
    matrix[0, (owners[0] + 1) % size] = -1  # never symmetric
    return matrix, owners, Scores.from_matrix(matrix, owners, np.arange(size))


def eq_2(beaten, size, rank):
    return sum(
        comb(size - 1, r - 1) * (1 - beaten) ** (r - 1) * beaten ** (size - r) for r in range(1, min(rank, size) + 1)
    )


@given(small_sets(), st.integers(2, 40), st.integers(1, 4))
def test_the_papers_models_against_literal_loops(data, size, rank):
    matrix, owners, scores = data
    mates = matrix[np.arange(len(owners)), owners]
    non_mates = {i: np.delete(matrix[owners == i], i, axis=1).ravel() for i in set(owners)}
    everything = np.concatenate(list(non_mates.values()))

    def joined(k, x):
        return np.interp(x, np.unique(k), [np.mean(k <= each) for each in np.unique(k)], left=0)

    expected = {
        "own_mates": [
            np.mean([eq_2(np.mean(k < y), size, rank) for y in mates[owners == i]]) for i, k in non_mates.items()
        ],
        "counting": [eq_2(np.mean(k < x), size, rank) for k in non_mates.values() for x in mates],
        "interpolated": [eq_2(joined(k, x), size, rank) for k in non_mates.values() for x in mates],
        "pooled": [eq_2(np.mean(everything < x), size, rank) for x in mates],
    }
    for method, terms in expected.items():
        assert gallery.forecast(scores, [size], method=method, rank=rank).value[0] == pytest.approx(
            np.mean(terms), abs=1e-7
        )
    assert binomial.non_match_only(scores, 4).accuracy([size]) == pytest.approx([np.mean(everything < 4) ** (size - 1)])


@given(small_sets(), st.integers(1, 3))
def test_exact_accuracy_against_every_gallery(data, rank):
    matrix, owners, scores = data
    for size in range(2, scores.size + 1):
        chances = [
            np.clip((rank - np.sum(drawn > row[i])) / (1 + np.sum(drawn == row[i])), 0, 1)
            for row, i in zip(matrix, owners)
            for drawn in map(np.array, combinations(np.delete(row, i), size - 1))
        ]
        assert gallery.forecast(scores, [size], rank=rank).value[0] == pytest.approx(np.mean(chances))
    assert gallery.cmc(scores).value[rank - 1] == pytest.approx(np.mean(chances))


def test_eq_7_on_a_larger_set_against_a_loop(simulated_scores):
    matrix = simulated_scores(700).round(2).astype(np.float32)
    beaten = [np.searchsorted(np.sort(np.delete(row, i)), matrix.diagonal()) / 699 for i, row in enumerate(matrix)]
    forecast = gallery.forecast(Scores.from_matrix(matrix), [2, 5000], method="counting")
    assert forecast.value == pytest.approx([np.mean(beaten), np.mean(np.power(beaten, 4999))])


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_blocks_of_a_wide_gallery_against_a_full_sort(metric):
    rng = np.random.default_rng(0)
    templates = rng.normal(size=(14_000, 6)) + 100 * (metric == "euclidean")
    probes = templates[:600] + 0.2 * rng.normal(size=(600, 6))
    standings = Scores.from_embeddings(probes, templates, range(600), range(14_000), metric=metric).standings
    for row in (0, 300, 599):
        lengths = np.linalg.norm(templates, axis=1) * np.linalg.norm(probes[row])
        scores = (
            templates @ probes[row] / lengths
            if metric == "cosine"
            else -np.linalg.norm(templates - probes[row], axis=1)
        )
        assert standings.ahead[row] == np.sum(scores > scores[row])
        assert standings.top[row] == pytest.approx(np.sort(np.delete(scores, row))[::-1][:KEPT])


def test_the_interval_counts_subjects_not_probes(simulated_scores):
    matrix = simulated_scores(200)
    once = gallery.cmc(Scores.from_matrix(matrix))[0]
    wilson = stats.binomtest(round(200 * once.value), 200).proportion_ci(method="wilson")
    assert (once.low, once.high) == pytest.approx(tuple(wilson), abs=0.001)
    repeated = gallery.cmc(
        Scores.from_matrix(np.repeat(matrix, 5, axis=0), np.repeat(np.arange(200), 5), np.arange(200))
    )[0]
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high), abs=0.001)


@pytest.mark.parametrize("target", [0.9, 0.6, 0.35])
def test_the_largest_gallery_is_the_last_size_that_meets_the_target(simulated_scores, target):
    scores = Scores.from_matrix(simulated_scores(100))
    largest = gallery.largest_gallery(scores, target)
    assert largest.low <= largest.value <= largest.high
    for end in ("value", "low", "high") if np.isfinite(largest.high) else ("value", "low"):
        size = getattr(largest, end)
        here, next_one = getattr(gallery.forecast(scores, [size, size + 1]), end)
        assert here >= target > next_one


def test_backtest_and_experiment_do_not_depend_on_row_order(simulated_scores):
    matrix, ids = simulated_scores(240), np.arange(240)
    rows, columns = (np.random.default_rng(seed).permutation(240) for seed in (1, 2))
    pair = Scores.from_matrix(matrix, ids, ids), Scores.from_matrix(matrix[np.ix_(rows, columns)], rows, columns)
    one, other = (gallery.backtest(each, draws=10) for each in pair)
    assert one.truth == pytest.approx(np.mean(matrix.argmax(axis=1) == ids))
    for method, trial in one.methods.items():
        assert trial.errors == pytest.approx(other.methods[method].errors)
    one, other = map(gallery.paper_experiment, pair)
    assert one.sizes == [100, 240]
    assert one.actual == pytest.approx(other.actual)


def test_a_plan_needs_about_four_times_the_subjects_for_half_the_margin(simulated_scores):
    scores = Scores.from_matrix(simulated_scores(200))
    now = gallery.cmc(scores)[0]
    assert gallery.plan(scores, 200, (now.high - now.low) / 4).probed == pytest.approx(800, rel=0.12)


def test_the_highest_non_mate_pair_is_found(simulated_scores):
    matrix = simulated_scores(50)
    matrix[7, 31] = 20
    assert gallery.highest_non_mates(Scores.from_matrix(matrix))[0] == ("7", "31", 20, matrix[7, 7])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [10**12]}, "past the limit"),
        ({"sizes": [1.5]}, "whole numbers"),
        ({"sizes": [5], "method": "pool"}, "Did you mean pooled"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        gallery.forecast(Scores.from_matrix(np.eye(3)), **options)


@pytest.mark.parametrize("width", [50, 300, 13_001])
def test_both_passes_agree_with_counting_among_ties_failures_and_unmated_probes(width):
    matrix = np.random.default_rng(0).normal(size=(40, width)).round(1)
    matrix[np.arange(40), np.arange(40)] = np.linspace(-1, 5, 40).round(1)
    matrix[:, -1], matrix[3], matrix[:, 7], matrix[9, 9] = 3.0, np.nan, np.nan, np.nan
    filled, mated = np.nan_to_num(matrix, nan=-np.inf), np.arange(38)
    rivals, mates = np.array([np.delete(filled[row], row) for row in mated]), filled[mated, mated, None]
    ranks, standings = (
        getattr(Scores.from_matrix(matrix, [*mated, -1, -2], np.arange(width)), each) for each in ("ranks", "standings")
    )
    for found in (ranks, standings):
        assert found.failed.nonzero()[0].tolist() == [3, 7, 9]
        assert (found.ahead == (rivals > mates).sum(axis=1))[~found.failed].all()
        assert (found.tied == (rivals == mates).sum(axis=1))[~found.failed].all()
    np.testing.assert_array_equal(standings.top, np.sort(rivals)[:, ::-1][:, :KEPT])
    np.testing.assert_array_equal(standings.unmated_best, filled[38:].max(axis=1))


def test_too_little_data_says_so():
    with pytest.warns(UserWarning, match="too small to forecast from"):
        assert np.isnan(gallery.forecast(Scores.from_matrix(np.eye(3)), [100]).value).all()


@pytest.mark.filterwarnings("error")
def test_a_backtest_does_not_warn_that_the_whole_set_has_no_forecast(simulated_scores):
    matrix = simulated_scores(600, 4)
    scores = Scores.from_matrix(np.where(matrix < 2.5, -np.inf, matrix))
    assert np.isfinite(gallery.forecast(scores, [5000]).value).all()
    assert set(gallery.backtest(scores, draws=3).methods) == {"counting", "interpolated", "pooled"}


def test_a_lower_bound_never_falls_as_the_rank_rises():
    """At rank 3 no probe is wrong, which leaves nothing to show that a subject's probes are independent."""
    owners = np.repeat(np.arange(20), 5)
    matrix = np.random.default_rng(0).uniform(size=(100, 20))
    matrix[np.arange(100), owners] = 2
    matrix[[0, 50], 19] = matrix[0, 18] = 3
    scores = Scores.from_matrix(matrix, owners, np.arange(20))
    curve = gallery.cmc(scores)
    assert curve.value[:3] == pytest.approx([0.98, 0.99, 1])
    assert (np.diff(curve.low) >= 0).all()
    assert [gallery.forecast(scores, [20], rank=rank).low[0] for rank in range(1, 6)] == pytest.approx(curve.low[:5])
    assert (np.diff([gallery.forecast(scores, [15], rank=rank).low[0] for rank in range(1, 6)]) >= 0).all()


def best_candidates(matrix, length):
    best = np.argsort(-matrix, axis=1)[:, :length]
    return Scores.from_candidates(range(len(matrix)), best, np.take_along_axis(matrix, best, 1), enrolled=len(matrix))


def test_candidate_lists_give_what_they_can_of_the_full_matrix(simulated_scores):
    matrix = simulated_scores(400, 2)
    full, lists = Scores.from_matrix(matrix), best_candidates(matrix, 20)
    assert gallery.cmc(lists).value == pytest.approx(gallery.cmc(full).value[:20])
    true, known = (gallery.forecast(scores, [10, 200, 400]) for scores in (full, lists))
    assert known.value[1:] == pytest.approx(true.value[1:])
    assert np.isnan(known.value[0])
    assert known.low[0] < true.value[0] < known.high[0]


def test_candidate_lists_are_back_tested_as_far_as_they_allow(simulated_scores):
    matrix = simulated_scores(400, 3)
    test = gallery.backtest(best_candidates(matrix, 20), draws=30)
    assert (test.small, list(test.methods)) == (160, ["tail"])
    assert abs(test.methods["tail"].bias) < 0.04
    with pytest.raises(InputError, match="Export longer lists"):
        gallery.backtest(best_candidates(matrix, 5))
    with pytest.raises(InputError, match="need every score"):
        gallery.paper_models(best_candidates(matrix, 20))


def test_a_backtest_by_hand(simulated_scores):
    scores = Scores.from_matrix(simulated_scores(200))
    test, rng = gallery.backtest(scores, small=50, draws=12, seed=3), np.random.default_rng(3)
    forecasts = [gallery.forecast(scores.draw(50, rng), [200])[0] for _ in range(12)]
    errors = np.array([each.value - test.truth for each in forecasts])
    trial = test.methods["tail"]
    assert (trial.bias, trial.rmse) == pytest.approx((errors.mean(), np.mean(errors**2) ** 0.5))
    assert trial.coverage == np.mean([each.low <= test.truth <= each.high for each in forecasts])
    assert np.isnan(test.methods["counting"].coverage)


def test_the_published_size_is_the_mean_over_galleries_of_a_larger_set(simulated_scores):
    matrix = simulated_scores(1100, 3)
    experiment = gallery.paper_experiment(Scores.from_matrix(matrix), published_size=True)
    ahead = np.sum(matrix > matrix.diagonal()[:, None], axis=1)
    assert experiment.sizes == [100, 500, 1005, 1100]
    assert experiment.actual[2] == pytest.approx(stats.hypergeom.pmf(0, 1099, ahead, 1004).mean())


def test_the_interval_holds_where_a_few_subjects_have_most_probes():
    rng, held = np.random.default_rng(0), 0
    for _ in range(200):
        owners = np.repeat(np.arange(100), np.minimum(rng.zipf(1.8, 100), 200))
        matrix = np.zeros((len(owners), 100))
        matrix[np.arange(len(owners)), owners] = rng.normal(1.2, 1, 100)[owners] + rng.normal(size=len(owners))
        rank_1 = gallery.forecast(Scores.from_matrix(matrix, owners, np.arange(100)), [100])[0]
        held += rank_1.low <= stats.norm.cdf(1.2 / 2**0.5) <= rank_1.high
    assert held >= 184
