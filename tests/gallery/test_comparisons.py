import numpy as np
import pytest
from scipy import stats

from recogstat import gallery
from recogstat.gallery import Scores


def missing(subjects, name, probes_each=1, size=100):
    """A system that is right for all but `subjects`."""
    matrix = np.random.default_rng(0).normal(size=(size, size)) + 20 * np.eye(size)
    matrix[subjects, subjects] = -20
    owners = np.repeat(np.arange(size), probes_each)
    return Scores.from_matrix(matrix[owners], owners, np.arange(size), name=name)


def test_a_paired_difference_against_scipy(simulated_scores):
    weak, strong = simulated_scores(300, 2.4), simulated_scores(300, 2.8)
    right = [matrix[:250, :250].argmax(axis=1) == np.arange(250) for matrix in (weak, strong)]
    expected = stats.ttest_rel(*np.array(right, float)).confidence_interval()
    pair = gallery.compare(
        Scores.from_matrix(weak, range(300), range(300), name="b"),
        Scores.from_matrix(strong[:250, :250], range(250), range(250), name="a"),
    )
    assert (pair.first, pair.second, pair.size) == ("b", "a", 250)
    assert (pair.accuracy.estimate.low[0], pair.accuracy.estimate.high[0]) == pytest.approx(tuple(expected), abs=0.001)


def test_systems_that_are_not_known_to_share_subjects_are_not_paired(simulated_scores):
    matrix = simulated_scores(30)
    anonymous = Scores.from_matrix(matrix)
    assert gallery.compare(anonymous, Scores.from_matrix(np.eye(2), list("xy"), list("xy"))) is None
    assert gallery.compare(anonymous, Scores.from_matrix(matrix[:25, :25])) is None
    assert gallery.compare(anonymous, Scores.from_matrix(matrix, range(30), range(30))) is None


@pytest.mark.parametrize("probes_each", [1, 4])
def test_five_subjects_to_none_is_not_significant(probes_each):
    pair = gallery.compare(missing([], "a", probes_each), missing(range(5), "b", probes_each))
    assert (pair.accuracy.estimate.value[0], pair.accuracy.p_value[0]) == pytest.approx((0.05, 0.0625))
    assert pair.disagreements[0] == 5


def test_many_pairs_are_allowed_for():
    pairs = gallery.compare_all([missing([], "a"), missing(range(6), "b"), missing([], "c")])
    assert [(pair.first, pair.second) for pair in pairs] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert [pair.adjusted_p_value for pair in pairs] == pytest.approx([3 / 32, 1, 3 / 32])
