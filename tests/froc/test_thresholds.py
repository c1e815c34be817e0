"""Safe thresholds, and thresholds that were chosen elsewhere."""

import numpy as np
import pytest
from scipy import stats

from recogstat import InputError, froc
from recogstat.froc.simulate import Study


def one_image(alarm_scores, hit_scores, targets):
    marks = {"score": [*alarm_scores, *hit_scores], "hit": [0] * len(alarm_scores) + [1] * len(hit_scores)}
    return froc.Summary(froc.match(marks, images={"image": ["A"], "targets": [targets]}))


def test_independent_false_alarms_get_poissons_exact_limit():
    summary = one_image(-np.arange(1.0, 101), -np.arange(0.5, 100), 200)
    (point,) = summary.operating_points([50])
    allowed = max(count for count in range(50) if stats.poisson.cdf(count, 50) <= 0.05)
    assert (point.false_alarms, point.safe_false_alarms) == (50, allowed)
    assert point.safe_threshold == -allowed - 0.5
    assert point.safe_cost == pytest.approx((50 - allowed) / 200)
    assert point.safe_detection_probability.value == point.safe_hits / 200 == (allowed + 1) / 200


def test_a_budget_of_under_three_false_alarms_cannot_be_vouched_for():
    small, enough, endless = one_image([1], [2, 0], 2).operating_points([2.9, 3, 1000])
    assert (small.safe_threshold, small.safe_hits, small.safe_cost) == (np.inf, 0, 1)
    assert (enough.safe_threshold, endless.safe_threshold) == (2, 0)


def test_a_safe_threshold_keeps_its_promise_and_the_plain_one_does_not():
    """A simulated score is minus the true rate there. The limits are three standard errors from 95% and 50%."""
    rng, study = np.random.default_rng(0), Study(40, clustering=1)
    points = [froc.Summary(study.run(rng), resamples=100).operating_points([4])[0] for _ in range(300)]
    assert 0.91 < np.mean([-point.safe_threshold <= 4 for point in points]) < 0.99
    assert 0.41 < np.mean([-point.threshold <= 4 for point in points]) < 0.59


def test_a_fixed_threshold_keeps_equal_scores_and_has_the_textbook_intervals():
    judged = one_image([1] * 10 + [0] * 5, [1] * 30 + [0] * 3, 40).at_threshold(1)
    assert (judged.hits, judged.false_alarms, judged.targets) == (30, 10, 40)
    wilson = stats.binomtest(30, 40).proportion_ci(method="wilson")
    for share in (judged.detection_probability, judged.precision):
        assert (share.value, share.low, share.high) == pytest.approx((0.75, *wilson))
    assert judged.rate.high == pytest.approx(stats.chi2.ppf(0.975, 22) / 2)
    assert judged.expected_false_alarms(7).value == 70


def test_a_fixed_thresholds_intervals_hold_where_events_cluster():
    rng, study, held = np.random.default_rng(0), Study(40, clustering=0.5, difficulty=0.4), []
    found = study.truth(4.0)
    for _ in range(300):
        judged = froc.Summary(study.run(rng)).at_threshold(-4)
        truths = {"detection_probability": found, "rate": 4, "precision": 5 * found / (5 * found + 4)}
        held.append([getattr(judged, key).low <= truth <= getattr(judged, key).high for key, truth in truths.items()])
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.038)


def test_a_threshold_above_every_score_and_one_that_is_no_number():
    summary = froc.Summary(Study(20).run(np.random.default_rng(0)))
    judged = summary.at_threshold(1)
    assert judged.rate.value == judged.rate.low == 0 < judged.rate.high
    assert judged.detection_probability.value == 0 < judged.detection_probability.high
    assert np.isnan(judged.precision.value)
    with pytest.raises(InputError, match="not a number"):
        summary.at_threshold(np.nan)
