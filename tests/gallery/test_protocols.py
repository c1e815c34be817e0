"""Which pairs count: cameras, masks and true pairs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat

from recogstat import InputError, gallery
from recogstat.gallery import Scores
from recogstat.gallery.retrieval import retrieval
from recogstat.gallery.scoring import all_pairs

from .writers import bee, lines, signatures


def rank_one(scores):
    return gallery.cmc(scores).value[0]


def first_is_a_mate(matrix, is_mate, skipped=False):
    """Rank-1 by brute force, over the probes that have a mate."""
    is_mate = is_mate & ~np.asarray(skipped)
    best = np.where(skipped, -np.inf, matrix).argmax(axis=1)
    return is_mate[np.arange(len(matrix)), best][is_mate.any(axis=1)].mean()


def re_identification(seed):
    rng = np.random.default_rng(seed)
    probes, templates = np.arange(1, 9), np.append(rng.integers(-1, 9, 40), [1, 1, 0, 0, -1])
    probe_cameras, template_cameras = rng.integers(3, size=8), np.append(rng.integers(3, size=40), [0, 1, 0, 0, 0])
    same = np.equal.outer(probes, templates)
    skipped = same & np.equal.outer(probe_cameras, template_cameras) | (templates == -1)
    matrix = rng.normal(size=same.shape) + 2 * same + 3 * skipped
    return matrix, probes, templates, probe_cameras, template_cameras, same, skipped


@given(st.integers(0, 10**6), st.sampled_from([0, 2**25]))
def test_cameras_and_the_equal_mask_against_brute_force(seed, remembered):
    matrix, probes, templates, probe_cameras, template_cameras, same, skipped = re_identification(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(all_pairs, "MOST_REMEMBERED", remembered)
        scores = Scores.from_matrix(
            matrix, probes, templates, probe_cameras=probe_cameras, gallery_cameras=template_cameras
        )
        masked = Scores.from_matrix(matrix, mask=np.where(skipped, 0, np.where(same, 255, 127)))
        assert [rank_one(scores), rank_one(masked)] == pytest.approx([first_is_a_mate(matrix, same, skipped)] * 2)
    assert scores.size == len(set(templates[templates > 0])) + np.sum(templates == 0)
    assert scores.counts["junk_templates"] == np.sum(templates == -1)
    assert retrieval(masked).average_precision == pytest.approx(retrieval(scores).average_precision)
    assert "re-identification" in scores.log.notes[0]


def test_cameras_in_a_table_and_in_lists(tmp_path):
    matrix, probes, templates, probe_cameras, template_cameras, same, skipped = re_identification(0)
    headings = ("query_pid", "query_cam", "gallery_pid", "gallery_cam", "gallery_image", "score")
    rows = [
        (probes[p], probe_cameras[p], templates[g], template_cameras[g], g, matrix[p, g])
        for p, g in np.ndindex(matrix.shape)
    ]
    np.save(tmp_path / "s.npy", matrix)
    lists = {
        "probe_list": lines(tmp_path / "p.csv", [("pid", "camid"), *zip(probes, probe_cameras)]),
        "gallery_list": lines(tmp_path / "g.csv", [("pid", "camid"), *zip(templates, template_cameras)]),
    }
    for scores in (
        gallery.read(lines(tmp_path / "s.csv", [headings, *rows])),
        gallery.read(tmp_path / "s.npy", **lists),
    ):
        assert rank_one(scores) == pytest.approx(first_is_a_mate(matrix, same, skipped))


def test_ids_0_and_minus_1_are_subjects_where_no_cameras_are_given():
    scores = Scores.from_matrix(np.eye(3).repeat(2, axis=1), [-1, 0, 1], [-1, -1, 0, 0, 1, 1])
    assert (scores.size, scores.counts["mated"], rank_one(scores)) == (3, 3, 1)


def test_id_0_is_a_subject_if_it_has_a_probe():
    scores = Scores.from_matrix([[3, 2, 1]], [0], [0, 0, 1], probe_cameras=[1], gallery_cameras=[2, 2, 2])
    assert (scores.size, rank_one(scores)) == (2, 1)


@pytest.mark.parametrize(
    ("cameras", "message"),
    [
        ({"probe_cameras": [0, 0]}, "only one side"),
        ({"probe_cameras": [0, 0], "gallery_cameras": [0, 0]}, "placeholders"),
    ],
)
def test_unusable_cameras(cameras, message):
    with pytest.raises(InputError, match=message):
        Scores.from_matrix(np.eye(2), [1, 2], [1, 2], **cameras)


def test_market_1501_as_published(reference):
    folder = reference / "gallery/protocols/market1501"
    names = ("queryID", "testID", "queryCam", "testCam")
    probes, templates, *cameras = (list(loadmat(folder / f"{name}.mat").values())[-1] for name in names)
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(1503, 4))
    vectors = (centres[ids.ravel().astype(int)] + rng.normal(size=(len(ids), 4)) / 9 for ids in (probes, templates))
    scores = Scores.from_embeddings(*vectors, probes, templates, probe_cameras=cameras[0], gallery_cameras=cameras[1])
    expected = {"probes": 3368, "junk_templates": 3819, "distractors": 2798, "skipped_pairs": 13115, "templates": 15913}
    assert expected.items() <= scores.counts.items()


def test_a_draw_is_as_hard_as_the_whole_where_distractors_have_one_image():
    rng = np.random.default_rng(0)
    probes, templates = np.arange(100), np.append(np.repeat(np.arange(100), 10), np.arange(100, 1000))
    scores = Scores.from_matrix(rng.normal(size=(100, 1900)) + np.equal.outer(probes, templates), probes, templates)
    drawn = np.mean([rank_one(scores.draw(50, rng)) for _ in range(100)])
    assert drawn == pytest.approx(gallery.forecast(scores, [50]).value[0], abs=0.02)


def test_places_within_a_tolerance(tmp_path):
    rng, frames = np.random.default_rng(0), np.arange(60)
    is_mate = np.abs(frames[:, None] - frames) <= 2
    matrix = rng.normal(size=is_mate.shape) + is_mate
    ranks = [np.argmax(mates[np.argsort(-row)]) + 1 for row, mates in zip(matrix, is_mate)]
    expected = [np.mean(np.array(ranks) <= rank) for rank in range(1, 61)]
    np.save(tmp_path / "mates.npy", is_mate)
    np.savez(tmp_path / "both.npz", scores=matrix, ground_truth=is_mate)
    pd.DataFrame(matrix, [f"q{n}" for n in frames], [f"r{n}" for n in frames]).to_csv(tmp_path / "s.csv")
    masks = [
        tmp_path / "mates.npy",
        lines(tmp_path / "flags.csv", is_mate),
        lines(tmp_path / "pairs.txt", [(f"q{p}", f"r{g}") for p, g in np.argwhere(is_mate)], " "),
        lines(tmp_path / "pairs.csv", [("query", "reference"), *((f"q{p}", f"r{g}") for p, g in np.argwhere(is_mate))]),
    ]
    for scores in [
        gallery.read(tmp_path / "both.npz"),
        *(gallery.read(tmp_path / "s.csv", mask=each) for each in masks),
    ]:
        assert gallery.cmc(scores).value == pytest.approx(expected)
        assert retrieval(scores).cmc.value == pytest.approx(expected)
        assert (scores.unit, scores.several_mates, scores.counts["distractors"]) == ("template", True, 0)
    drawn = np.mean([rank_one(scores.draw(20, rng)) for _ in range(200)])
    assert drawn == pytest.approx(gallery.forecast(scores, [20]).value[0], abs=0.025)


@pytest.mark.parametrize(("name", "found"), [("netvlad", [75, 104, 110, 111]), ("hog", [53, 80, 92, 99])])
def test_published_place_recognition(reference, name, found):
    folder = reference / "gallery/protocols/vpr_corridor"
    scores = gallery.read(folder / f"{name}.npy", mask=folder / "mates.npy")
    assert 111 * gallery.cmc(scores).value[[0, 4, 9, 19]] == pytest.approx(found)


def test_pyeer_s_example(reference):
    folder = reference / "gallery/protocols/pyeer"
    scores = gallery.read(folder / "exp1_scores.txt", mask=folder / "exp1_tp.txt")
    assert 85 * gallery.cmc(scores).value[[0, 4, 9, 19]] == pytest.approx([21, 29, 34, 40])
    with pytest.raises(InputError, match="--mask"):
        gallery.read(folder / "exp1_scores.txt")


def test_a_mask_whose_probes_are_part_of_the_gallery(tmp_path):
    rng, ids = np.random.default_rng(0), np.append(np.repeat(np.arange(10), 3), 10)
    picked = np.append(rng.permutation(30)[:15], 30)
    itself, same = picked[:, None] == np.arange(31), ids[picked, None] == ids
    matrix = rng.normal(size=same.shape) + same + 9 * itself
    bee(tmp_path / "s.mask", np.where(itself, 0, np.where(same, 255, 127)).astype(np.uint8))
    scores = gallery.read(bee(tmp_path / "s.mtx", matrix))
    assert rank_one(scores) == pytest.approx(first_is_a_mate(matrix, same, itself))
    assert (scores.unit, scores.counts["unmated"]) == ("subject", 1)


def test_a_mask_that_contradicts_the_signature_sets(tmp_path):
    signatures(tmp_path / "p.xml", "abc", "123")
    signatures(tmp_path / "g.xml", "abc", "456")
    bee(tmp_path / "s.mask", np.where(np.eye(3)[[0, 2, 1]], 255, 127).astype(np.uint8))
    with pytest.raises(InputError, match="contradicts the ids on who the mates of probe 2"):
        gallery.read(bee(tmp_path / "s.mtx", np.eye(3)))


def test_a_mask_of_chosen_trials_is_no_identification(simulated_scores):
    offset = (np.arange(50) - np.arange(50)[:, None]) % 50
    with pytest.raises(InputError, match=r"skips 90% .* pyeer"):
        Scores.from_matrix(simulated_scores(50), mask=np.select([offset == 0, offset < 5], [255, 127], 0))


def test_true_pairs_are_never_matched_to_row_numbers(tmp_path):
    np.save(tmp_path / "s.npy", np.eye(3))
    with pytest.raises(InputError, match="true pairs need ids"):
        gallery.read(tmp_path / "s.npy", mask=lines(tmp_path / "pairs.csv", [(1, 1), (2, 2)]))


def test_a_column_of_mates():
    table = {"probe": list("ppqq"), "template": list("abab"), "score": [1, 2, 4, 3], "genuine": [0, 1, 0, 1]}
    assert rank_one(gallery.read(table)) == 0.5
    with pytest.raises(InputError, match="row 1: genuine contradicts"):
        gallery.read(table | {"probe_subject": list("aabb")})


def test_intervals_for_places_allow_for_neighbours_that_fail_together():
    rng, size = np.random.default_rng(0), 300
    frames = rng.permutation(size)
    is_mate = np.abs(frames[:, None] - frames) <= 2

    def system():
        """Half of the frames succeed, in stretches."""
        succeeds = np.convolve(rng.normal(size=size + 7), np.ones(8), "valid")[frames] > 0
        return Scores.from_matrix(
            rng.random(is_mate.shape) + is_mate * np.where(succeeds, 1, -0.1)[:, None], mask=is_mate
        )

    covered = []
    for _ in range(60):
        one, other = system(), system()
        intervals = (gallery.cmc(one)[0], retrieval(one).cmc[0], gallery.compare(one, other).accuracy.estimate[0])
        covered.append([each.low <= truth <= each.high for each, truth in zip(intervals, (0.5, 0.5, 0))])
    assert (np.mean(covered, axis=0) >= 0.88).all()
    assert "runs of them" in one.log.notes[-1]
