import numpy as np
import pytest
from scipy import stats

from recogstat import InputError, gallery
from recogstat.gallery import Scores


def simulated(lifts, probes_each=1, spread=0.0, seed=0):
    """Subject i's mates are raised by lifts[i], and by an amount of its own with the given spread."""
    rng = np.random.default_rng(seed)
    ids = np.arange(len(lifts))
    owners = np.repeat(ids, probes_each)
    matrix = rng.normal(size=(len(owners), len(ids)))
    matrix[np.arange(len(owners)), owners] += (lifts + spread * rng.normal(size=len(ids)))[owners]
    return matrix, Scores.from_matrix(matrix, owners, ids)


def in_turn(subjects, groups):
    return {str(subject): f"g{subject % groups}" for subject in range(subjects)}


@pytest.mark.parametrize("distance", [False, True])
def test_rates_at_a_shared_threshold_against_counting(distance):
    matrix, _ = simulated(np.tile([2.0, 3.5], 100))
    sign, ids = -1 if distance else 1, np.arange(200)
    scores = Scores.from_matrix(sign * matrix[:, :150], ids, ids[:150], distance=distance)
    found = gallery.by_group(scores, in_turn(200, 2), threshold=sign * 2.6)
    for group in (0, 1):
        mated, unmated = ids[group:150:2], ids[150 + group :: 2]
        first = matrix[mated, :150].argmax(axis=1) == mated
        assert found.rank_1.estimate.value[group] == pytest.approx(first.mean())
        assert found.fnir.estimate.value[group] == pytest.approx(1 - np.mean(first & (matrix[mated, mated] >= 2.6)))
        assert found.fpir.estimate.value[group] == pytest.approx(np.mean(matrix[unmated, :150].max(axis=1) >= 2.6))
        wilson = stats.binomtest(int(first.sum()), 75).proportion_ci(method="wilson")
        assert found.rank_1.estimate.low[group] == pytest.approx(wilson.low, abs=0.003)


def test_the_strongest_difference_is_fishers_times_the_number_of_tests():
    matrix, scores = simulated(np.tile([2.0, 3.5, 3.5], 80))
    found = gallery.by_group(scores, in_turn(240, 3), threshold=100)  # only rank-1 can differ
    first = matrix.argmax(axis=1) == np.arange(240)
    own, others = first[::3].sum(), first.sum() - first[::3].sum()
    fisher = stats.fisher_exact([[own, 80 - own], [others, 160 - others]], alternative="less")
    assert found.rank_1.p_value[0] == pytest.approx(9 * 2 * fisher.pvalue)


@pytest.mark.parametrize(("groups", "probes_each"), [(2, 8), (10, 1), (10, 8)])
def test_groups_that_are_alike_seldom_differ(groups, probes_each):
    alarms = 0
    for seed in range(100):
        _, scores = simulated(np.full(100, 2.5), probes_each, spread=1.5, seed=seed)
        found = gallery.by_group(scores, in_turn(100, groups))
        alarms += min(each.p_value.min() for each in (found.rank_1, found.fpir, found.fnir)) < 0.05
    assert alarms <= 7


def test_a_group_with_no_unmated_probe_has_no_fpir_and_an_unlisted_subject_is_left_out():
    matrix, _ = simulated(np.full(40, 3.0))
    scores = Scores.from_matrix(matrix[:, :30], range(40), range(30))
    found = gallery.by_group(scores, {str(subject): "ab"[subject >= 20] for subject in range(1, 40)})
    assert np.isnan(found.fpir.estimate.value).tolist() == [True, False]
    assert (found.rank_1.searches.tolist(), found.ungrouped) == ([19, 10], 1)


@pytest.mark.parametrize(
    ("text", "by"),
    [
        ("subject,age\n007,old\n7,young\n9,\n", "age"),
        ("Age Band;Person ID;notes\r\nold;007;\r\nyoung;7;x\r\nold;007;again\r\n", "age_band"),
        ("subject,age\n007,old\n007,Old \n7,young\n", "age"),
        ("who,id\n007,old\n7,young\n", "id"),
    ],
)
def test_tables_of_subjects(tmp_path, text, by):
    (tmp_path / "s.csv").write_text(text)
    assert dict(gallery.read_groups(tmp_path / "s.csv", by)) == {"007": "old", "7": "young"}


@pytest.mark.parametrize(
    ("text", "by", "message"),
    [
        ("subject,age\n1,old\n1,young\n", "age", "line 3: subject '1' has the age 'young' here and 'old' above"),
        ("subject,age\n1,old\n", "ages", "Did you mean age"),
        ("subject,age\n01,old\n02,young\n", "age", "but for zeros"),
        ("1,old\n2,young\n", "age", "header row"),
    ],
)
def test_bad_tables_of_subjects(tmp_path, text, by, message):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        gallery.read_groups(tmp_path / "s.csv", by, [Scores.from_matrix(np.eye(3), range(3), range(3))])


def test_subjects_are_never_guessed():
    with pytest.raises(InputError, match="have no ids"):
        gallery.read_groups({"subject": ["0", "1"], "age": ["a", "b"]}, "age", [Scores.from_matrix(np.eye(2))])
    with pytest.raises(InputError, match="no probe's subject is in a group"):
        gallery.by_group(Scores.from_matrix(np.eye(2), list("ab"), list("ab")), {"x": "old"})
