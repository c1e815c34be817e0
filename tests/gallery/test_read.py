import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from recogstat import InputError, gallery
from recogstat.gallery.readers.containers import numpy_files

from .writers import bee, lines, signatures


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(3, 7))
def test_every_format_gives_the_cmc_of_a_brute_force_count(tmp_path_factory, seed, size):
    folder, rng = tmp_path_factory.mktemp("formats"), np.random.default_rng(seed)
    subjects = [f"{number:05}" for number in rng.permutation(size)]
    templates, probes = [*subjects, subjects[0]], [subjects[0], *rng.choice(subjects, 4), "99999"]
    same = np.equal.outer(probes, templates)
    matrix = (rng.normal(size=same.shape) + same).astype(np.float32).astype(float)
    best = np.column_stack([matrix[:, [0, -1]].max(axis=1), matrix[:, 1:-1]])
    ranks = [np.sum(row >= row[subjects.index(probe)]) for row, probe in zip(best, probes[:-1])]
    expected = [np.mean(np.array(ranks) <= rank) for rank in range(1, size + 1)]

    probe_names, template_names = (
        [f"{s}{side}{n}.sfi" for n, s in enumerate(ids)] for side, ids in (("fb", probes), ("fa", templates))
    )
    pairs = [
        (templates[g], template_names[g], probes[p], probe_names[p], matrix[p, g]) for p, g in np.ndindex(same.shape)
    ]
    pairs = [pairs[index] for index in rng.permutation(len(pairs))]
    ids = {"probe_ids": probes, "gallery_ids": templates}
    np.savez(folder / "s.npz", scores=matrix, **ids)
    np.savez_compressed(folder / "d.npz", distances=-matrix, **ids)
    np.save(folder / "s.npy", np.asfortranarray(matrix))
    savemat(folder / "text.mat", {"S": matrix, **{key: np.array(value, object) for key, value in ids.items()}})
    savemat(folder / "numbers.mat", {"scores": matrix, **{key: np.array(value, float) for key, value in ids.items()}})
    (folder / "csu").mkdir()
    for name, row in zip(probe_names, matrix):
        lines(folder / "csu" / name, [(name, 0), *zip(template_names, -row)], "\t")
    lists = {
        "probe_list": lines(folder / "p.srt", zip(probe_names)),
        "gallery_list": lines(folder / "g.srt", zip(template_names)),
    }
    signatures(folder / "p.xml", probes, probe_names)
    signatures(folder / "g.xml", templates, template_names)
    mask = bee(folder / "m.mask", np.where(same, 255, 127).astype(np.uint8))
    rows = [(probe, *row) for probe, row in zip(probes, matrix)]
    sources = [
        *((folder / name, {}) for name in ("s.npz", "d.npz", "text.mat", "numbers.mat")),
        (
            folder / "s.npy",
            {
                "probe_list": lines(folder / "p.txt", zip(probes)),
                "gallery_list": lines(folder / "g.txt", zip(templates)),
            },
        ),
        (folder / "csu", lists),
        (bee(folder / "named.mtx", matrix), {}),
        (bee(folder / "big-endian.mtx", -matrix, "D2", ">"), {"mask": mask}),
        (lines(folder / "long.csv", [("gallery_subject", "template", "probe_subject", "probe", "score"), *pairs]), {}),
        (
            lines(folder / "bob.csv", [("bio_ref_subject_id", "x", "probe_subject_id", "probe_key", "score"), *pairs]),
            {},
        ),
        (lines(folder / "5col", pairs, " "), {}),
        (lines(folder / "4col.txt", [(row[0], *row[2:]) for row in pairs], " "), {}),
        (lines(folder / "edges.csv", [("A title",), ("", *templates), *rows]), {}),
        (lines(folder / "corner.tsv", [("probe", *templates), *rows], "\t"), {}),
        (lines(folder / "from-r.txt", [templates, *rows], " "), {}),
    ]
    for path, options in sources:
        scores = gallery.read(path, **options)
        assert gallery.cmc(scores).value == pytest.approx(expected), path.name
        assert scores.counts["unmated"] == 1


@pytest.mark.parametrize("size", [3, 4, 5, 6])
@pytest.mark.parametrize("separator", [",", " "])
def test_a_bare_square_matrix_has_its_mates_on_the_diagonal(tmp_path, simulated_scores, size, separator):
    matrix = simulated_scores(size, 1)
    scores = gallery.read(lines(tmp_path / "m.txt", matrix, separator))
    assert (scores.size, gallery.cmc(scores).value[0]) == (
        size,
        pytest.approx(np.mean(matrix.argmax(axis=1) == np.arange(size))),
    )


def test_a_large_npz_is_mapped_not_loaded(tmp_path, monkeypatch, simulated_scores):
    monkeypatch.setattr(numpy_files, "MAPPED_FROM", 100)
    np.savez(tmp_path / "s.npz", scores=(matrix := simulated_scores(20)))
    values = gallery.read(tmp_path / "s.npz").all_pairs.source.values
    assert isinstance(values.base, np.memmap)
    np.testing.assert_array_equal(values, matrix)


def test_a_mask_that_skips_the_diagonal_is_a_set_against_itself(tmp_path):
    same = np.equal.outer(list("AABBC"), list("AABBC"))
    bee(tmp_path / "s.mask", np.where(np.eye(5), 0, np.where(same, 255, 127)).astype(np.uint8))
    scores = gallery.read(bee(tmp_path / "s.mtx", 2 * np.eye(5) + same * [[1], [1], [1], [-1], [0]]))
    assert (gallery.cmc(scores).value[0], scores.counts["unmated"]) == (0.75, 1)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_no_pickle_is_loaded(tmp_path):
    trap = np.array([Trap(tmp_path / "sprung")])
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "b.npz", scores=np.eye(2), probe_ids=trap, gallery_ids=trap)
    for name in ("c.pkl", "d.npy", "e.npz"):
        (tmp_path / name).write_bytes(pickle.dumps(trap))
    for path in list(tmp_path.iterdir()):
        with pytest.raises(InputError, match=path.name):
            gallery.read(path)
    assert not (tmp_path / "sprung").exists()


def test_a_header_that_claims_too_much_is_refused_before_memory_is_taken(tmp_path):
    with (tmp_path / "huge.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**6, 10**6)})
    (tmp_path / "huge.mtx").write_bytes(b"S2\na\nb\nMF 1000000 1000000 xV4\x12\n")
    for path in list(tmp_path.iterdir()):
        with pytest.raises(InputError, match="truncated"):
            gallery.read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"scores": np.ones((2, 3))}, "have no ids"),
        ({"scores": np.ones(3)}, "must be a table of numbers"),
        ({"scores": np.eye(2), "probe_ids": [1], "gallery_ids": [1, 2]}, "probe_ids has 1 entries where 2"),
        ({"scores": np.eye(2), "labels": [2, 1]}, "none is probe_ids"),
        ({"probe_embeddings": np.ones((2, 3)), "gallery_embeddings": np.ones((2, 4))}, "3 dimensions and templates 4"),
        ({"a": np.eye(2), "b": np.eye(2)}, "holds 'a', 'b'"),
    ],
)
def test_unusable_arrays(tmp_path, content, message):
    np.savez(tmp_path / "s.npz", **content)
    with pytest.raises(InputError, match=f"s.npz.*{message}"):
        gallery.read(tmp_path / "s.npz")


def test_a_labelled_pandas_matrix_keeps_its_ids():
    frame = pd.DataFrame([[0.1, 0.9], [0.8, 0.2]], index=["b", "a"], columns=["a", "b"])
    assert gallery.cmc(gallery.Scores.from_matrix(frame)).value[0] == 1
    numbered = pd.DataFrame(frame.to_numpy(), index=pd.RangeIndex(2, 0, -1), columns=pd.RangeIndex(1, 3))
    assert gallery.cmc(gallery.Scores.from_matrix(numbered)).value[0] == 1


@pytest.mark.parametrize("columns", [None, list("abcdef")])
def test_a_matrix_that_pandas_saved_without_its_index(tmp_path, simulated_scores, columns):
    pd.DataFrame(simulated_scores(6, 9), columns=columns).to_csv(tmp_path / "m.csv", index=False)
    assert gallery.cmc(gallery.read(tmp_path / "m.csv")).value.tolist() == [1] * 6
