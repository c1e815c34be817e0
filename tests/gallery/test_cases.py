"""Small cases worked out by hand, each a kind of fault that evaluation tools have had."""

import numpy as np
import pytest

from recogstat import InputError, gallery
from recogstat.gallery import Scores


def rank_one(scores):
    return gallery.cmc(scores).value[0]


def test_ties_are_broken_at_random():
    scores = Scores.from_matrix(np.full((4, 4), 0.5))
    assert gallery.cmc(scores).value == pytest.approx([0.25, 0.5, 0.75, 1])
    assert scores.counts["tied"] == 4


def test_distances_are_never_flipped_silently(simulated_scores):
    assert rank_one(Scores.from_matrix([[0.1, 0.9], [0.8, 0.2]], distance=True)) == 1
    assert rank_one(Scores.from_matrix([[0.1, 0.9], [0.8, 0.2]])) == 0
    with pytest.raises(InputError, match="Add --distance"):
        rank_one(Scores.from_matrix(-simulated_scores(30)))
    with pytest.raises(InputError, match="Leave out --distance"):
        rank_one(Scores.from_matrix(simulated_scores(30), distance=True))


def test_unsigned_distances_do_not_wrap():
    assert rank_one(Scores.from_matrix(np.array([[0, 9], [8, 2]], np.uint8), distance=True)) == 1


def test_an_unmated_probe_is_no_miss():
    scores = Scores.from_matrix([[0.9, 0.1], [0.2, 0.8], [0.5, 0.4]], list("ABC"), list("AB"))
    assert (rank_one(scores), scores.counts["unmated"]) == (1, 1)


def test_no_mates_at_all():
    with pytest.raises(InputError, match="Probe subjects are '007'; gallery subjects are '7', '8'"):
        Scores.from_matrix([[1, 0]], ["007"], [7, 8])


def test_a_subject_takes_its_best_template():
    assert gallery.cmc(Scores.from_matrix([[0.6, 0.9, 0.8, 0.7]], ["A"], list("ABBB"))).value.tolist() == [0, 1]


def test_a_sample_is_never_compared_with_itself():
    # Each of the first four is nearer to a sample of the other subject; C has no second sample.
    vectors, ids = np.array([[0.0], [10], [1], [11], [30]]), list("AABBC")
    matrix, names = -np.abs(vectors - vectors.T), list("vwxyz")
    table = [(ids[p], ids[g], names[p], names[g], matrix[p, g]) for p in range(5) for g in range(5)]
    headings = ("probe_subject", "gallery_subject", "probe", "template", "score")
    for scores in (
        Scores.from_matrix(matrix, ids, ids),
        Scores.from_matrix(matrix[::-1], ids[::-1], ids, probe_samples=names[::-1], gallery_samples=names),
        Scores.from_embeddings(vectors, vectors, ids, ids, metric="euclidean"),
        gallery.read(dict(zip(headings, zip(*table)))),
        gallery.read(dict(zip(headings, zip(*(row for row in table if row[2] != row[3]))))),
    ):
        assert (rank_one(scores), scores.counts["unmated"], scores.counts["self_comparisons"]) == (0, 1, 5)


def test_a_set_of_single_samples_scored_against_itself_is_refused():
    vectors = np.random.default_rng(0).normal(size=(30, 4))
    with pytest.raises(InputError, match="only mate is itself"):
        Scores.from_embeddings(vectors, vectors)
    with pytest.raises(InputError, match="only mate is itself"):
        Scores.from_matrix(np.corrcoef(vectors))
    with pytest.raises(InputError, match="only mate is itself"):
        Scores.from_matrix(vectors @ vectors.T)


def test_a_failed_probe_is_a_miss_at_every_rank():
    matrix = np.eye(4)
    matrix[3] = np.nan
    scores = Scores.from_matrix(matrix)
    assert (gallery.cmc(scores).value.tolist(), scores.counts["failed"]) == ([0.75] * 4, 1)
    assert gallery.forecast(scores, [2], method="counting").value == pytest.approx([0.75])


def test_a_failed_template_ranks_last_but_a_stray_gap_is_refused():
    matrix = np.eye(4)
    matrix[:, 3] = np.nan
    assert rank_one(Scores.from_matrix(matrix)) == 0.75
    matrix[0, 1] = np.nan
    with pytest.raises(InputError, match="probe '0' has no score against subject '1'"):
        rank_one(Scores.from_matrix(matrix))


def test_open_set():
    search = gallery.OpenSet(
        Scores.from_matrix([[0.9, 0.1, 0.1], [0.2, 0.1, 0.1], [0.7, 0.8, 0.1]], list("XYA"), list("ABC"))
    )
    assert (search.fpir(0.5), search.fnir(0.5), search.mates_left_out) == (0.5, 1, False)


def test_an_fpir_finer_than_the_searches_is_not_resolvable(simulated_scores):
    search = gallery.OpenSet(Scores.from_matrix(simulated_scores(100)))
    point = search.at(0.001)
    assert (point.resolvable, point.false_positives, search.mates_left_out) == (False, 0, True)
    assert point.fpir_bound == pytest.approx(0.0295, abs=5e-5)


@pytest.mark.parametrize("sign", [1, -1])
def test_open_set_point_against_counting(simulated_scores, sign):
    matrix = simulated_scores(100)
    point = gallery.OpenSet(Scores.from_matrix(sign * matrix, distance=sign < 0)).at(0.1)
    best = np.where(np.eye(100), -np.inf, matrix).max(axis=1)
    assert (best >= sign * point.threshold).sum() == point.false_positives == 10
    assert point.fnir.value == pytest.approx(np.mean(matrix.diagonal() <= np.maximum(best, np.sort(best)[-10])))


def test_exact_rank_one_in_smaller_galleries():
    scores = Scores.from_matrix([[9, 1, 2, 3], [1, 9, 2, 3], [1, 2, 3, 4], [2, 3, 4, 1]])
    assert gallery.forecast(scores, [2, 3, 4]).value == pytest.approx([2 / 3, 7 / 12, 1 / 2])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("AA AB BB", "row 3: this probe, of subject 'B', has no score against 'A'"),
        ("AA AB BA BB AB", "row 5: 'A' is scored against 'B' a second"),
    ],
)
def test_a_long_table_must_hold_each_pair_once(rows, message):
    probes, subjects = zip(*rows.split())
    with pytest.raises(InputError, match=message):
        gallery.read({"probe_subject": probes, "gallery_subject": subjects, "score": range(len(probes))})


@pytest.mark.parametrize("sentinel", [-1e9, -np.finfo(float).max])
def test_a_sentinel_score_does_not_pass_for_symmetry(simulated_scores, sentinel):
    matrix = simulated_scores(40)
    matrix[0, 1] = matrix[1, 0] = sentinel
    assert rank_one(Scores.from_matrix(matrix)) == pytest.approx(np.mean(matrix.argmax(axis=1) == np.arange(40)))


def test_probes_picked_from_the_gallery_are_not_compared_with_themselves():
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(30), 3)
    vectors = rng.normal(size=(30, 8))[ids] + rng.normal(size=(90, 8))
    picked, matrix = rng.permutation(90)[:40], -np.linalg.norm(vectors[:, None] - vectors, axis=2)
    expected = np.mean(ids[np.argsort(matrix[picked])[:, -2]] == ids[picked])
    scores = Scores.from_embeddings(vectors[picked], vectors, ids[picked], ids, metric="euclidean")
    assert rank_one(scores) == pytest.approx(expected)
    with pytest.raises(InputError, match="compared with itself"):
        rank_one(Scores.from_matrix(matrix[picked], ids[picked], ids))


def test_a_mate_that_is_cut_off_ranks_last_and_has_not_failed():
    scores = Scores.from_matrix([[-np.inf, 1, -np.inf], [0, 2, 1], [1, 0, 2]])
    assert gallery.cmc(scores).value == pytest.approx([2 / 3, 5 / 6, 1])
    assert scores.counts["failed"] == 0
