"""Two systems compared at a forecast size, on simulated scores whose true accuracy has a closed form."""

import numpy as np
import pytest
from scipy import stats

from recogstat import gallery
from recogstat.gallery import Scores

STEADY, UNEVEN = (3.9, 0.5), (4.6, 2.0)  # the mean and spread of the mates: the first leads only in small galleries


def system(mates, seed=0, subjects=300):
    """Systems with one seed share their easy and hard subjects, and differ in their non-mates."""
    quality = np.random.default_rng(seed).normal(size=subjects)
    matrix = np.random.default_rng([seed, int(10 * mates[0])]).normal(size=(subjects, subjects))
    np.fill_diagonal(matrix, mates[0] + mates[1] * quality)
    return Scores.from_matrix(matrix)


def truth(mates, size):
    scores = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000, *mates)
    return np.mean(stats.norm.cdf(scores) ** (size - 1))


def test_intervals_hold_the_true_difference():
    sizes = [300, 3000, 30_000]
    true = np.array([truth(STEADY, size) - truth(UNEVEN, size) for size in sizes])
    pairs = [gallery.compare_forecasts(system(STEADY, seed), system(UNEVEN, seed), sizes) for seed in range(40)]
    held = [(each.accuracy.estimate.low <= true) & (true <= each.accuracy.estimate.high) for each in pairs]
    assert np.mean(held, axis=0).min() >= 0.85


def test_the_order_changes_where_the_forecasts_cross():
    first, second = system(STEADY), system(UNEVEN)
    crossing = gallery.compare_forecasts(first, second, [30_000]).crossing
    around = [int(0.9 * crossing), crossing]
    assert np.sign(gallery.forecast(first, around).value - gallery.forecast(second, around).value).tolist() == [1, -1]
    assert gallery.compare_forecasts(first, second, [crossing // 2]).crossing is None


def test_the_observed_size_gives_the_plain_comparison():
    first, second = system(STEADY), system(UNEVEN)
    plain, ours = (
        gallery.compare(first, second).accuracy[0],
        gallery.compare_forecasts(first, second, [300]).accuracy[0],
    )
    assert vars(ours.estimate) == pytest.approx(vars(plain.estimate))
    assert ours.p_value == pytest.approx(plain.p_value)


def test_a_system_does_not_differ_from_itself():
    same = gallery.compare_forecasts(system(STEADY), system(STEADY), [3000])
    assert (same.accuracy.estimate.value[0], same.accuracy.p_value[0], same.crossing) == (0, 1, None)


def test_a_system_with_no_forecast_leaves_the_difference_unknown():
    tied = Scores.from_matrix(np.eye(300))
    difference = gallery.compare_forecasts(system(STEADY), tied, [300, 3000]).accuracy
    assert np.isnan(difference.estimate.value).tolist() == np.isnan(difference.p_value).tolist() == [False, True]


def test_rows_without_ids_are_not_paired_across_sizes():
    assert gallery.compare_forecasts(system(STEADY), system(STEADY, subjects=200), [3000]) is None


def test_the_face_leads_the_finger_as_tested_and_trails_it_at_fifty_thousand(reference):
    face, finger = (gallery.read(reference / f"gallery/bssr1_517_{name}.npz") for name in ("face_c", "finger_li"))
    pair = gallery.compare_forecasts(face, finger, [517, 50_000])
    assert np.sign(pair.accuracy.estimate.value).tolist() == [1, -1]
    assert 517 < pair.crossing < 50_000
