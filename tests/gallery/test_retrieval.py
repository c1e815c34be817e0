"""Ranks among templates and average precision, against a count over every order of the ties."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recogstat import InputError, gallery
from recogstat.gallery import Scores
from recogstat.gallery.retrieval import compare_retrieval, retrieval


def by_sorting(scores, is_mate, order):
    """Whether a mate is within each rank, and average precision by steps and by trapezoids."""
    ranked = sorted(order, key=lambda each: -np.nan_to_num(scores[each], nan=-99))
    hits = np.array([is_mate[column] and not np.isnan(scores[column]) for column in ranked])
    ranks, found = np.flatnonzero(hits) + 1, np.arange(1, hits.sum() + 1)
    before = np.where(ranks > 1, (found - 1) / np.maximum(ranks - 1, 1), 1)
    steps = (found / ranks).sum() / is_mate.sum()
    return [*(hits.cumsum() > 0), steps, (steps + before.sum() / is_mate.sum()) / 2]


@given(st.integers(0, 10**6))
def test_against_every_order_of_the_ties(seed):
    rng, probes, templates = np.random.default_rng(seed), list("abab"), list("aaabb")
    matrix = rng.choice([0, 1, 2, 3.5], (4, 5))
    matrix[:, rng.integers(5)] = rng.choice([np.nan, 1])
    is_mate = np.equal.outer(probes, templates)
    expected = np.mean([by_sorting(*row, order) for row in zip(matrix, is_mate) for order in permutations(range(5))], 0)
    result = retrieval(Scores.from_matrix(matrix, probes, templates))
    figures = [*result.cmc.value, result.mean_average_precision.value, result.trapezoid_mean_average_precision.value]
    assert figures == pytest.approx(expected)


def test_skipped_pairs_take_no_rank():
    cameras = {"probe_cameras": [1], "gallery_cameras": [1, 2, 2, 2, 2]}
    result = retrieval(Scores.from_matrix([[9, 8, 7, 6, 5]], [4], [4, -1, 5, 4, 4], **cameras))
    assert (result.cmc.value.tolist(), result.templates, result.mates_each) == ([0, 1, 1, 1], 4, 2)
    assert result.average_precision == pytest.approx([(1 / 2 + 2 / 3) / 2])


def simulated(rng, subjects, lift=2):
    """Subjects differ in how easy they are, so their probes are alike."""
    ids = np.repeat(np.arange(subjects), 4)
    ease = rng.normal(lift, 1, subjects)[ids, None]
    return rng.normal(size=(len(ids), len(ids))) + ease * np.equal.outer(ids, ids), ids, ids


def test_the_interval_covers_the_mean_of_new_subjects():
    rng = np.random.default_rng(0)
    runs = [retrieval(Scores.from_matrix(*simulated(rng, 30))).mean_average_precision for _ in range(300)]
    truth = np.mean([each.value for each in runs])
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in runs]) <= 0.98


def test_a_comparison_is_paired_by_subject_whatever_the_order():
    rng = np.random.default_rng(0)
    matrix, ids, _ = simulated(rng, 40)
    order = rng.permutation(len(ids))
    first = Scores.from_matrix(matrix, ids, ids)
    second = Scores.from_matrix((matrix - 0.2 * np.equal.outer(ids, ids))[order], ids[order], ids)
    ahead, behind = (retrieval(each).mean_average_precision for each in (first, second))
    difference = compare_retrieval(first, second).mean_average_precision
    assert difference.estimate.value == pytest.approx(ahead.value - behind.value)
    assert difference.p_value < 0.05 and ahead.low < behind.high
    assert compare_retrieval(first, first).mean_average_precision.p_value == pytest.approx(1)
    assert compare_retrieval(first, Scores.from_matrix(matrix[:80, :80], ids[:80], ids[:80])) is None


def test_candidate_lists_have_no_average_precision():
    lists = Scores.from_candidates([1], [[1, 2]], [[2, 1]], enrolled=9)
    assert not lists.several_mates
    with pytest.raises(InputError, match="every pair"):
        retrieval(lists)


def test_a_published_re_identification_result(reference):
    result = retrieval(gallery.read(reference / "gallery/protocols/reid_sketch/pytorch_result.mat"))
    assert result.cmc.value[[0, 4, 9, 19]] == pytest.approx([0.14, 0.36, 0.48, 0.58])
    assert result.mean_average_precision.value == pytest.approx(0.2171366, abs=1e-7)
    assert result.trapezoid_mean_average_precision.value == pytest.approx(0.1779997, abs=1e-7)
