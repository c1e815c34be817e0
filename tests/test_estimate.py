from itertools import product

import numpy as np
import pytest
from scipy import stats

from recogstat.estimate import Estimate, holm, paired_difference, sign_test


@pytest.mark.parametrize(("better", "worse"), [(5, 0), (0, 5), (1, 0), (3, 3), (9, 2), (40, 61)])
def test_the_sign_test_is_mcnemars_exact_test(better, worse):
    differences = np.repeat([0.01, -0.01, 0], [better, worse, 50])
    assert sign_test(differences) == pytest.approx(stats.binomtest(better, better + worse).pvalue)


def test_no_disagreement_is_no_evidence():
    assert sign_test(np.zeros((2, 9))) == pytest.approx([1, 1])


@pytest.mark.parametrize("differences", [[1, 2, 3, 4, 5, 6], [9, 1, 1, 1, 1, 1, 1], [4, 4, 3, 5, 2, 4, 3, -1]])
def test_unequal_clusters_are_no_bolder_than_flipping_every_sign(differences):
    sums = np.array(list(product([-1, 1], repeat=len(differences)))) @ differences
    assert sign_test(np.array(differences, float)) >= np.mean(np.abs(sums) >= sum(differences))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("better", range(1, 10))
def test_a_paired_interval_holds_zero_just_when_the_test_does_not_reject(better, sign):
    found = paired_difference(sign * np.repeat([0.005, 0], [better, 200 - better]), np.full(200, 0.005), 0.95)
    assert (found.estimate.low <= 0 <= found.estimate.high) == (found.p_value >= 0.05) == (better < 6)


def test_holms_adjustment_by_hand():
    adjusted = holm([[0.04, np.nan], [0.01, 0.03], [0.6, np.nan]])
    np.testing.assert_allclose(adjusted, [[0.09, np.nan], [0.04, 0.09], [0.6, np.nan]])
    assert not len(holm([]))


def test_negating_an_estimate_swaps_its_ends():
    assert -Estimate(2, 1, 4) == Estimate(-2, -4, -1)
