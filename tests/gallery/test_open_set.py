"""Open-set thresholds and forecasts, on simulated scores whose true rates have a closed form."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from recogstat import InputError, gallery
from recogstat.gallery import Scores

MATE_MEAN = 4.5


def normal_scores(probes=400, size=400, seed=0):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(probes, size))
    np.fill_diagonal(matrix, rng.normal(MATE_MEAN, 1, min(probes, size)))
    return matrix


def scores_of(matrix, **keywords):
    return Scores.from_matrix(matrix, np.arange(len(matrix)), np.arange(matrix.shape[1]), **keywords)


def true_fpir(threshold, size):
    return -np.expm1(size * stats.norm.logcdf(threshold))


def true_threshold(fpir, size):
    return stats.norm.isf(-np.expm1(np.log1p(-fpir) / size))


def true_fnir(threshold, size):
    mates = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000, MATE_MEAN)
    return 1 - np.mean((mates >= threshold) * stats.norm.cdf(mates) ** (size - 1))


def ends(estimate):
    return np.array([estimate.value, estimate.low, estimate.high], float)


def holds(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@pytest.fixture(scope="module")
def tests():
    return [scores_of(normal_scores(seed=seed)) for seed in range(60)]


@pytest.mark.parametrize(("searches", "fpir", "step"), [(100, 0.01, None), (150, 0.01, None), (100, 0.02, 0.25)])
def test_a_threshold_keeps_its_promise_on_new_searches(searches, fpir, step):
    rates = []
    for seed in range(300):
        matrix = normal_scores(searches + 20, 20, seed)
        threshold = gallery.OpenSet(scores_of(step * np.floor(matrix / step) if step else matrix)).at(fpir).threshold
        rates.append(true_fpir(threshold, 20))
    assert np.mean(rates) < fpir + 2.5 * stats.sem(rates)
    assert np.mean(rates) > fpir / (4 if step else 2)


def test_the_searches_needed_resolve_the_rate_and_one_fewer_does_not():
    needed = gallery.OpenSet(scores_of(normal_scores(30, 20))).at(0.01).searches_needed
    points = [gallery.OpenSet(scores_of(normal_scores(20 + count, 20))).at(0.01) for count in (needed - 1, needed)]
    assert [point.resolvable for point in points] == [False, True]


@pytest.mark.parametrize(("size", "fpir"), [(100, 0.1), (400, 0.1), (400, 0.01), (4000, 0.1), (4000, 0.03)])
def test_forecasts_hold_the_closed_form(tests, size, fpir):
    forecasts = [gallery.forecast_open_set(each, size, fpir) for each in tests]
    threshold = true_threshold(fpir, size)
    assert np.mean([true_fpir(each.threshold.value, size) for each in forecasts]) == pytest.approx(fpir, rel=0.25)
    assert np.mean([each.fnir.value for each in forecasts]) == pytest.approx(true_fnir(threshold, size), abs=0.03)
    assert holds([each.threshold for each in forecasts], threshold) >= 0.9
    assert holds([each.fnir for each in forecasts], true_fnir(threshold, size)) >= 0.9


@pytest.mark.parametrize(("size", "threshold"), [(100, 3), (400, 3.5), (4000, 4), (4000, 3.3), (4000, -10)])
def test_rates_at_a_threshold_hold_the_closed_form(tests, size, threshold):
    forecasts = [gallery.forecast_at_threshold(each, size, threshold) for each in tests]
    assert np.mean([each.fpir.value for each in forecasts]) == pytest.approx(true_fpir(threshold, size), rel=0.25)
    assert holds([each.fpir for each in forecasts], true_fpir(threshold, size)) >= 0.9
    assert holds([each.fnir for each in forecasts], true_fnir(threshold, size)) >= 0.9


def test_rates_at_the_observed_size_are_counted():
    matrix = normal_scores()
    best = np.where(np.eye(400), -np.inf, matrix).max(axis=1)
    counted = gallery.forecast_at_threshold(scores_of(matrix), 400, 3.4)
    assert counted.fpir.value == pytest.approx(np.mean(best >= 3.4))
    assert counted.fnir.value == pytest.approx(np.mean(matrix.diagonal() < np.maximum(best, 3.4)))


def test_each_forecast_undoes_the_other(tests):
    point = gallery.forecast_open_set(tests[0], 4000, 0.05)
    back = gallery.forecast_at_threshold(tests[0], 4000, point.threshold.value)
    assert (back.fpir.value, back.fnir.value) == pytest.approx((0.05, point.fnir.value))


def test_a_threshold_that_all_pass_misses_what_rank_one_misses(tests):
    missed = gallery.forecast_at_threshold(tests[0], 4000, -10).fnir.value
    assert missed == pytest.approx(1 - gallery.forecast(tests[0], [4000]).value[0])


def test_a_larger_gallery_needs_a_stricter_threshold_and_misses_more(tests):
    forecasts = [gallery.forecast_open_set(tests[0], size, 0.1) for size in (50, 200, 400, 800, 4000, 20_000)]
    assert np.diff([(each.threshold.value, each.fnir.value) for each in forecasts], axis=0).min() > 0


def test_false_matches_that_cluster_on_some_probes_fool_the_usual_rule():
    # One probe in 25 scores 1.5 higher against everyone, and draws nearly all false matches.
    matrix = normal_scores(1000, 1000)
    matrix[::25] += 1.5 * (1 - np.eye(1000)[::25])
    given = [
        0.96 * true_fpir(each.threshold.value, 10_000) + 0.04 * true_fpir(each.threshold.value - 1.5, 10_000)
        for each in (
            method(scores_of(matrix), 10_000, 0.1) for method in (gallery.forecast_open_set, gallery.usual_rule)
        )
    ]
    assert given[0] == pytest.approx(0.1, rel=0.4)
    assert given[1] < 0.05


@pytest.mark.parametrize("fpir", [0.3, 0.05])
def test_duplicates_far_above_the_other_non_mates_set_the_threshold(fpir):
    # One pair in 20,000 is one person enrolled twice, and scores as mates do.
    given = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        matrix = normal_scores(seed=seed) + 8 * (rng.random((400, 400)) < 1 / 20_000)
        np.fill_diagonal(matrix, rng.normal(8, 1, 400))
        threshold = gallery.forecast_open_set(scores_of(matrix), 4000, fpir).threshold.value
        given.append(-np.expm1(-4000 * (stats.norm.sf(threshold) + stats.norm.sf(threshold - 8) / 20_000)))
    assert np.mean(given) == pytest.approx(fpir, rel=0.4)


def test_the_usual_rule_admits_the_share_of_pairs_that_its_formula_gives():
    matrix = normal_scores()
    rule = gallery.usual_rule(scores_of(matrix), 2000, 0.1)
    non_mates = matrix[~np.eye(400, dtype=bool)]
    assert (non_mates >= rule.threshold.value).sum() == int((1 - 0.9 ** (1 / 2000)) * len(non_mates))
    assert rule.fnir.value == np.mean(matrix.diagonal() < rule.threshold.value)


def test_a_rate_out_of_reach_gets_bounds_and_a_remedy_that_works(tests):
    size, fpir = 100_000, 0.03
    forecasts = [gallery.forecast_open_set(each, size, fpir) for each in tests]
    first, threshold = forecasts[0], true_threshold(fpir, size)
    assert (first.resolvable, first.obstacle) == (False, None)
    assert np.isnan([first.threshold.value, first.fnir.value]).all()
    assert holds([each.threshold for each in forecasts], threshold) >= 0.95
    assert holds([each.fnir for each in forecasts], true_fnir(threshold, size)) >= 0.95
    assert first.fnir.low > 0.1
    assert gallery.forecast_open_set(tests[0], size, first.lowest_fpir).resolvable
    larger = normal_scores(first.subjects_needed, first.subjects_needed)
    assert gallery.forecast_open_set(scores_of(larger), size, fpir).resolvable


def test_the_bound_on_a_threshold_does_not_loosen_in_a_larger_gallery(tests):
    loosest = [gallery.forecast_open_set(tests[0], size, 0.1).threshold.low for size in (4000, 10**5, 10**7)]
    assert min(loosest) == loosest[0]


def test_a_threshold_out_of_reach_gets_an_upper_bound(tests):
    forecast = gallery.forecast_at_threshold(tests[0], 4000, 6.5)
    assert not forecast.resolvable
    assert forecast.fpir.low <= true_fpir(6.5, 4000) < forecast.fpir.high < 0.2
    assert forecast.fnir.low < true_fnir(6.5, 4000) < forecast.fnir.high


def test_distances_give_the_mirrored_threshold():
    matrix = normal_scores()
    scores, distances = scores_of(matrix), scores_of(10 - matrix, distance=True)
    for fpir in (0.1, 1e-5):
        one, other = (gallery.forecast_open_set(each, 4000, fpir) for each in (scores, distances))
        assert ends(other.threshold) == pytest.approx(10 - ends(one.threshold)[[0, 2, 1]], nan_ok=True)
        assert ends(other.fnir) == pytest.approx(ends(one.fnir), nan_ok=True)
    one, other = gallery.forecast_at_threshold(scores, 4000, 4), gallery.forecast_at_threshold(distances, 4000, 6)
    assert ends(other.fpir) == pytest.approx(ends(one.fpir))


@pytest.mark.parametrize("scale", [np.exp, lambda score: expit(score - 3)], ids=["lognormal", "bounded"])
def test_the_scale_of_the_scores_matters_little(scale):
    matrix = normal_scores(1000, 1000)
    plain, rescaled = (gallery.forecast_open_set(scores_of(each), 10_000, 0.03) for each in (matrix, scale(matrix)))
    assert rescaled.fnir.value == pytest.approx(plain.fnir.value, abs=0.04)


def test_probes_with_no_mate_give_the_false_identifications():
    matrix = normal_scores(800, 400)
    matrix[400:] -= 1
    threshold = gallery.forecast_open_set(scores_of(matrix), 4000, 0.2).threshold
    assert threshold.low < true_threshold(0.2, 4000) - 1 < threshold.high


def test_a_stray_probe_with_no_mate_does_not_displace_the_others():
    matrix = normal_scores(401, 400)
    with_stray, without = (gallery.forecast_open_set(scores_of(each), 4000, 0.1) for each in (matrix, matrix[:400]))
    assert ends(with_stray.threshold) == pytest.approx(ends(without.threshold))


def test_copies_of_a_probe_add_no_reach_and_no_certainty():
    matrix = normal_scores()
    copied = Scores.from_matrix(np.tile(matrix, (5, 1)), np.tile(np.arange(400), 5), np.arange(400))
    once, five_times = (gallery.forecast_open_set(each, 4000, 0.1) for each in (scores_of(matrix), copied))
    assert five_times.lowest_fpir == pytest.approx(once.lowest_fpir, rel=0.1)
    assert ends(five_times.fnir) == pytest.approx(ends(once.fnir), abs=0.02)


def test_candidate_lists_give_the_forecast_of_the_full_matrix():
    matrix = normal_scores()
    candidates = np.argsort(-matrix, axis=1)[:, :20]
    lists = Scores.from_candidates(np.arange(400), candidates, np.take_along_axis(matrix, candidates, 1), enrolled=400)
    one, other = (gallery.forecast_open_set(each, 4000, 0.1) for each in (lists, scores_of(matrix)))
    assert ends(one.fnir) == pytest.approx(ends(other.fnir), abs=0.01)
    assert "so small a gallery" in gallery.forecast_open_set(lists, 2, 0.5).obstacle


SMALL = normal_scores(100, 100)
AWKWARD = {
    "few probes": normal_scores(6, 5000),
    "ten subjects": normal_scores(10, 10),
    "two subjects": normal_scores(2, 2),
    "integers": np.round(2 * SMALL),
    "all tied": np.eye(50),
    "mostly cut off": np.where(SMALL > 1.5, SMALL, -np.inf) - np.diag([np.inf, *np.zeros(99)]),
    "failed probes": np.where(np.arange(100)[:, None] < 70, np.nan, SMALL),
    "infinite": np.where(np.eye(100, k=97), np.inf, SMALL),
    "outlier": np.where(np.eye(100, k=99), 1e30, SMALL),
    "no error": SMALL + 50 * np.eye(100),
}


@pytest.mark.parametrize("matrix", AWKWARD.values(), ids=AWKWARD)
def test_awkward_scores_get_ordered_bounds(matrix):
    scores = scores_of(matrix)
    for size in (1, 2, scores.size, scores.size + 1, 3 * scores.size, 10**10):
        for fpir in (1e-6, 0.3, 0.999):
            point = gallery.forecast_open_set(scores, size, fpir)
            rates = gallery.forecast_at_threshold(scores, size, 2 / fpir)
            assert point.resolvable == (not np.isnan(point.fnir.value))
            for value, low, high in map(ends, (point.threshold, point.fnir, rates.fpir, rates.fnir)):
                assert low <= high
                assert np.isnan(value) or low <= value <= high
            assert min(point.fnir.low, rates.fpir.low) >= 0
            assert max(point.fnir.high, rates.fpir.high) <= 1


def test_a_system_at_chance_gets_a_reason():
    forecast = gallery.forecast_open_set(scores_of(normal_scores() - MATE_MEAN * np.eye(400)), 4000, 0.1)
    assert "no better than chance" in forecast.obstacle
    assert np.isnan(forecast.fnir.value)


@pytest.mark.parametrize(("size", "fpir"), [(1000, 0), (1000, 1), (1000, 10), (1000, np.nan), (0, 0.1), (10.5, 0.1)])
def test_bad_sizes_and_rates_are_refused(tests, size, fpir):
    with pytest.raises(InputError, match="Give"):
        gallery.forecast_open_set(tests[0], size, fpir)


def test_the_back_test_finds_both_methods_sound_where_scores_are_independent():
    tested = gallery.backtest_open_set(scores_of(normal_scores(1500, 1500)), 0.1)
    assert tested.truth == pytest.approx(true_fnir(true_threshold(0.1, 1500), 1500), abs=0.03)
    for errors in tested.methods.values():
        assert errors.bias == pytest.approx(0, abs=0.04)
        assert errors.fpir_given == pytest.approx(0.1, rel=0.5)
    assert tested.methods["forecast"].coverage >= 0.9
    assert np.isnan(tested.methods["usual_rule"].coverage)


@pytest.mark.parametrize(("subjects", "fpir"), [(60, 0.1), (400, 0.001)])
def test_a_set_too_small_for_the_rate_has_no_back_test(subjects, fpir):
    assert gallery.backtest_open_set(scores_of(normal_scores(subjects, subjects)), fpir) is None
