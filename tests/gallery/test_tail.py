"""The default forecast, on simulated scores whose true accuracy has a closed form or is counted by brute force."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import expit

from recogstat.gallery import Scores, largest_gallery
from recogstat.gallery.forecasting import decline, tail

SIZES = np.array([2, 9, 20, 60, 100, 101, 150, 1000, 10**4, 10**6, 10**10])


def normal_scores(probes=100, size=100, mean=3.5, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(probes, size))
    np.fill_diagonal(matrix, rng.normal(mean, spread, probes))
    return matrix


def normal_truth(size, rank=1, mean=3.5, spread=1.0):
    """The binomial chance of fewer than `rank` non-mates above the mate, averaged over the mates' quantiles."""
    mates = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000, mean, spread)
    return stats.binom.cdf(rank - 1, size - 1, stats.norm.sf(mates)).mean()


def standings_of(matrix, probe_ids=None, gallery_ids=None):
    probe_ids = np.arange(len(matrix)) if probe_ids is None else probe_ids
    gallery_ids = np.arange(matrix.shape[1]) if gallery_ids is None else gallery_ids
    return Scores.from_matrix(matrix, probe_ids, gallery_ids).standings


def forecast(matrix, sizes=SIZES, rank=1, level=0.95, **ids):
    """Rows of value, low and high."""
    estimate = tail.accuracy(standings_of(matrix, **ids), np.array(sizes), rank, level)
    return np.array([estimate.value, estimate.low, estimate.high])


def changed(matrix, where, value):
    matrix[where] = value
    return matrix


AWKWARD = {
    "normal": normal_scores(),
    "weak": normal_scores(mean=1),
    "no error": normal_scores(mean=50),
    "twenty subjects": normal_scores(20, 20),
    "ten subjects": normal_scores(10, 10),
    "few probes, many distractors": normal_scores(6, 20_000, mean=4.5),
    "integers": np.round(3 * normal_scores()),
    "heavy tail": np.exp(2 * normal_scores()),
    "bounded": expit(3 * normal_scores()),
    "mostly zero": np.maximum(normal_scores() - 1.4, 0),
    "mostly cut off": changed(np.where(normal_scores() > 1.2, normal_scores(), -np.inf), (0, 0), -np.inf),
    "failed probes": changed(normal_scores(), np.s_[:7], np.nan),
    "failed templates": changed(normal_scores(20, 20), np.s_[:, :7], np.nan),
    "largest float": changed(changed(normal_scores(), (0, 1), np.finfo(float).max), 2, -1e38),
    "infinite": changed(changed(normal_scores(), (0, 1), np.inf), (5, 5), np.inf),
}
awkward = pytest.mark.parametrize("matrix", AWKWARD.values(), ids=AWKWARD)


@awkward
def test_accuracy_falls_with_size_and_rises_with_rank_inside_a_widening_interval(matrix):
    size = matrix.shape[1]
    sizes = np.unique(np.append(np.geomspace(size, 1e10, 50).round(), size + 1)).astype(int)
    assert tail.obstacle(standings_of(matrix)) is None
    by_rank = np.array([forecast(matrix, sizes, rank) for rank in (1, 2, 5, 20)])
    value, low, high = by_rank.swapaxes(0, 1)
    assert np.all((low >= 0) & (low <= value) & (value <= high) & (high <= 1) & (low < high))
    assert np.diff(by_rank).max() < 1e-9
    assert np.diff(value, axis=0).min() > -1e-9
    assert np.diff(high - low).min() > -1e-9


@awkward
def test_the_order_of_rows_and_columns_and_the_unit_of_the_scores_do_not_matter(matrix):
    rng = np.random.default_rng(1)
    rows, columns = (rng.permutation(length) for length in matrix.shape)
    moved = 0.037 * matrix[np.ix_(rows, columns)] - 12
    expected = forecast(matrix, rank=2)
    assert forecast(moved, rank=2, probe_ids=-rows, gallery_ids=-columns) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("rank", [1, 5])
def test_a_size_gets_the_same_answer_whatever_else_is_asked(rank):
    matrix = normal_scores()
    alone = np.hstack([forecast(matrix, [size], rank) for size in SIZES])
    assert forecast(matrix, SIZES[::-1], rank)[:, ::-1] == pytest.approx(alone, abs=1e-12)
    assert tail.chances(standings_of(matrix), SIZES, rank).mean(axis=1) == pytest.approx(alone[0], abs=1e-12)


@pytest.mark.parametrize("rank", [1, 5])
def test_the_forecast_joins_the_counted_accuracy(rank):
    matrix = normal_scores(300, 300, mean=3)
    counted = np.mean((matrix > np.diag(matrix)[:, None]).sum(axis=1) < rank)
    observed, next_size = forecast(matrix, [300, 301], rank).T
    assert observed[0] == pytest.approx(counted)
    assert next_size == pytest.approx(observed, abs=0.001)


@pytest.mark.parametrize("rank", [1, 10])
@pytest.mark.parametrize("scale", [np.positive, np.exp, expit], ids=["normal", "lognormal", "bounded"])
def test_a_large_test_comes_close_to_the_closed_form(scale, rank):
    value = forecast(scale(normal_scores(1500, 1500, mean=4)), [15_000], rank)[0, 0]
    assert value == pytest.approx(normal_truth(15_000, rank, mean=4), abs=0.03)


@pytest.mark.parametrize("rank", [1, 5, 20])
def test_the_model_gives_chance_to_scores_that_carry_no_information(rank):
    tests = [standings_of(normal_scores(mean=0, seed=seed)) for seed in range(200)]
    values = [decline.combined(each, *decline.by_each_model(each, [400], rank)).mean() for each in tests]
    assert np.mean(values) == pytest.approx(rank / 400, rel=0.75 if rank == 1 else 0.35)


def test_intervals_hold_the_closed_form():
    sizes = [1000, 100 * tail.VALIDATED_REACH]
    truth = np.array([normal_truth(size) for size in sizes])
    value, low, high = np.swapaxes([forecast(normal_scores(seed=seed), sizes) for seed in range(200)], 0, 1)
    assert np.mean((low <= truth) & (truth <= high), axis=0).min() >= 0.9
    assert np.all(np.mean(high - low, axis=0) < 5 * np.sqrt(np.mean((value - truth) ** 2, axis=0)))
    assert value[:, 0].mean() == pytest.approx(truth[0], abs=0.03)


def test_rounded_scores_are_forecast_with_ties_broken_at_random():
    # A mate whose step holds a share `level` of non-mates, under a share `above`, wins with the mean of (1-u)^(N-1).
    size, edges = 2000, np.arange(-20.5, 40) / 3
    mates, above = np.diff(stats.norm.cdf(edges, 3.5)), stats.norm.sf(edges[1:])
    level = stats.norm.sf(edges[:-1]) - above
    shares = above[:, None] + level[:, None] * (np.arange(200) + 0.5) / 200
    truth = mates @ ((1 - shares) ** (size - 1)).mean(axis=1)
    values = [forecast(np.round(3 * normal_scores(200, 200, seed=seed)), [size])[0, 0] for seed in range(30)]
    assert np.mean(values) == pytest.approx(truth, abs=0.03)


def test_scores_that_span_orders_of_magnitude_are_forecast_like_their_logarithm():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(3000, 10))
    probes, templates = centres + 0.4 * rng.normal(size=(2, 3000, 10))
    similarity = np.exp(-cdist(probes, templates, "sqeuclidean"))
    counted = np.mean(similarity.argmax(axis=1) == np.arange(3000))
    values = [
        forecast(similarity[start : start + 150, start : start + 150], [3000])[0] for start in range(0, 3000, 150)
    ]
    assert np.mean(values) == pytest.approx(counted, abs=0.05)


def test_look_alikes_that_never_come_near_a_mate_are_not_taken_for_a_heavy_tail():
    # One non-mate in 100 is drawn around 8, and the mates around 14: the true accuracy at 1,000 is above 99.9%.
    look_alike = np.random.default_rng(1).random((100, 100)) < 0.01
    np.fill_diagonal(look_alike, False)
    assert forecast(normal_scores(mean=14) + 8 * look_alike, [1000])[0, 0] > 0.97


def test_with_no_error_observed_the_interval_still_widens():
    _, low, high = forecast(normal_scores(mean=50), [100, 1000, 10**4, 10**6, 10**10])
    assert np.all(np.diff(high - low) > 0)
    assert low[0] < 0.05 ** (1 / 100)  # the one-sided exact bound for 100 of 100


def test_a_higher_level_gives_a_wider_interval():
    narrow, wide = (forecast(normal_scores(), [1000], level=level)[:, 0] for level in (0.8, 0.99))
    assert wide[1] < narrow[1] < narrow[0] == wide[0] < narrow[2] < wide[2]


def test_copies_of_a_probe_add_no_certainty():
    matrix = normal_scores()
    once = forecast(matrix, [100, 1000])
    copied = forecast(np.tile(matrix, (8, 1)), [100, 1000], probe_ids=np.tile(np.arange(100), 8))
    assert copied[2] - copied[1] == pytest.approx(once[2] - once[1], rel=0.15)


def test_failed_probes_are_misses_at_every_size_and_rank():
    matrix = changed(normal_scores(), np.s_[80:], np.nan)
    assert not tail.chances(standings_of(matrix), SIZES, 20)[:, 80:].any()
    assert forecast(matrix)[0] == pytest.approx(0.8 * forecast(matrix[:80])[0])


def test_a_gallery_no_larger_than_the_rank_always_holds_the_mate():
    assert forecast(normal_scores(12, 12, mean=2), [13, 20], rank=20)[0] == pytest.approx([1, 1])


@pytest.mark.parametrize("outlier", [8, 1e3, 1e30])
def test_one_outlying_score_costs_little_more_than_its_own_probe(outlier):
    clean = forecast(normal_scores(), [1000])[0]
    assert forecast(changed(normal_scores(), (0, 1), outlier), [1000])[0] == pytest.approx(clean, abs=0.04)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (normal_scores(2, 2), "gallery is too small"),
        (normal_scores(6, 6), "gallery is too small"),
        (normal_scores(3, 500), "Too few subjects"),
        (np.eye(50), "mostly tied"),
        (np.full((50, 50), 0.5), "mostly tied"),
        (np.minimum(np.round(normal_scores(300, 300)), 1), "mostly tied"),
        (normal_scores(mean=0), "no better than chance"),
    ],
)
def test_thin_or_coarse_data_gets_a_reason_and_bounds_that_need_no_model(matrix, cause):
    size, standings = matrix.shape[1], standings_of(matrix)
    assert cause in tail.obstacle(standings)
    value, low, high = forecast(matrix, [size, 2 * size - 1])
    assert np.isnan(value).tolist() == [False, True]
    # Twice the rivals: at worst the two halves are beaten independently, and at best the second costs nothing.
    assert (low[1], high[1]) == pytest.approx((low[0] ** 2, high[0]))
    assert np.isnan(tail.chances(standings, np.array([size, size + 1]))).all(axis=1).tolist() == [False, True]
    assert np.isnan(tail.planned_margin(standings, 1000 * size, 100, 100, 0.95))


@pytest.mark.parametrize("size", [50, 100, 1000, 10**5])
def test_planning_the_present_test_gives_its_margin(size):
    _, low, high = forecast(normal_scores(), [size])[:, 0]
    assert tail.planned_margin(standings_of(normal_scores()), size, 100, 100, 0.95) == pytest.approx((high - low) / 2)


def test_a_plan_that_enrols_the_whole_gallery_has_the_binomial_margin():
    share = normal_truth(3000)
    margin = tail.planned_margin(standings_of(normal_scores(500, 500)), 3000, 2000, 3000, 0.95)
    assert margin == pytest.approx(1.96 * np.sqrt(share * (1 - share) / 2000), rel=0.03)


@pytest.mark.parametrize(("probed", "size"), [(30, 100), (100, 800), (400, 400)])
def test_planned_margins_match_those_of_the_planned_tests(probed, size):
    pilots = [standings_of(normal_scores(seed=seed)) for seed in range(15)]
    planned = np.mean([tail.planned_margin(pilot, 5000, probed, size, 0.95) for pilot in pilots])
    _, low, high = np.mean([forecast(normal_scores(probed, size, seed=seed), [5000]) for seed in range(15)], axis=0)
    assert planned == pytest.approx((high - low)[0] / 2, rel=0.2)


def as_lists(matrix, length):
    candidates = np.argsort(-matrix, axis=1)[:, :length]
    scores = np.take_along_axis(matrix, candidates, axis=1)
    return Scores.from_candidates(np.arange(len(matrix)), candidates, scores, enrolled=matrix.shape[1])


@pytest.mark.parametrize("mean", [2, 3.5])
@pytest.mark.parametrize("length", [5, 20])
def test_candidate_lists_give_the_forecast_of_the_full_matrix(length, mean):
    matrix = normal_scores(600, 600, mean=mean)
    from_lists = tail.accuracy(as_lists(matrix, length).standings, np.array([6000]), 1, 0.95)
    assert [from_lists.value, from_lists.low, from_lists.high] == pytest.approx(forecast(matrix, [6000]), abs=0.015)


def test_lists_of_two_get_a_reason():
    assert "lists are too short" in tail.obstacle(as_lists(normal_scores(), 2).standings)


def test_real_lists_of_twenty_are_within_a_point_and_a_half_of_their_matrix(reference):
    matrix = np.load(reference / "gallery/lfw1680_dlib.npz")["scores"]
    from_lists = tail.accuracy(as_lists(matrix, 20).standings, np.array([16_800]), 1, 0.95)
    assert from_lists.value == pytest.approx(forecast(matrix, [16_800])[0], abs=0.015)


def test_no_gallery_is_named_past_the_validated_reach():
    scores = Scores.from_matrix(normal_scores(mean=5))
    farthest = tail.VALIDATED_REACH * scores.size
    target = normal_truth(10 * farthest, mean=5) - 0.1
    assert largest_gallery(scores, target).value == np.inf
    assert scores.size < largest_gallery(scores, 0.9).low < farthest


def test_the_largest_gallery_needs_no_forecast_where_it_is_under_the_observed_size():
    # Each probe has one non-mate ahead, which a gallery of k holds with chance (k - 1)/49.
    order = np.random.default_rng(0).permutation(50)
    scores = Scores.from_matrix(changed(np.eye(50), (order, np.roll(order, 1)), 2))
    assert largest_gallery(scores, 0.8).value == 10
    assert np.isnan(largest_gallery(Scores.from_matrix(np.eye(50)), 0.8).value)


def test_candidate_lists_give_the_largest_gallery_where_they_decide_it():
    matrix = normal_scores(600, 600, mean=3)
    lists, full = as_lists(matrix, 20), Scores.from_matrix(matrix)
    target = forecast(matrix, [300])[0, 0]
    assert largest_gallery(lists, target).value == pytest.approx(largest_gallery(full, target).value, abs=1)
    assert np.isnan(largest_gallery(lists, 0.97).value)
