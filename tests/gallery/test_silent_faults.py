"""Inputs that would give a confident wrong number, and sound ones that look like them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.io import savemat

from recogstat import InputError, gallery
from recogstat.gallery import Scores

from .writers import bee, lines, signatures

SIZE = 60
IDS = np.arange(1, SIZE + 1)
NAMES = [f"s{each}" for each in IDS]
MATRIX = (np.random.default_rng(0).normal(size=(SIZE, SIZE)) + 3.5 * np.eye(SIZE)).astype(np.float32)
FIRST = MATRIX.argmax(axis=1) == np.arange(SIZE)
ORDER = np.random.default_rng(1).permutation(SIZE)
OFFSET = (np.arange(SIZE) - np.arange(SIZE)[:, None]) % SIZE


def rank_one(scores):
    return gallery.cmc(scores).value[0]


def read_arrays(folder, options=None, **arrays):
    np.savez(folder / "s.npz", **arrays)
    return gallery.read(folder / "s.npz", **options or {})


def long_table(**more):
    probes, subjects = np.indices(MATRIX.shape).reshape(2, -1)
    return {"probe_subject": probes, "gallery_subject": subjects, "score": MATRIX.ravel()} | more


# Nothing goes unread.


def test_unused_arrays_and_columns_are_listed(tmp_path):
    scores = read_arrays(tmp_path, scores=MATRIX, probe_ids=IDS, gallery_ids=IDS, ages=IDS, version=3)
    assert scores.log.unused == ("array 'ages' of s.npz", "array 'version' of s.npz")
    assert read_arrays(tmp_path, scores=MATRIX, model="campus-net").log.unused == ("array 'model' of s.npz",)
    assert gallery.read(long_table(campaign=np.ones(SIZE**2))).log.unused == ("column 'campaign' of scores",)


@pytest.mark.parametrize("name", ["camsA", "junk", "ignore_mask", "srcCam"])
def test_what_says_which_pairs_count_is_not_passed_over(tmp_path, name):
    arrays = {"scores": MATRIX, "probe_ids": IDS, "gallery_ids": IDS, name: IDS}
    with pytest.raises(InputError, match=f"'{name}'.*--columns mask=none"):
        read_arrays(tmp_path, **arrays)
    assert rank_one(read_arrays(tmp_path, {"columns": ["mask=none"]}, **arrays)) == FIRST.mean()
    with pytest.raises(InputError, match=f"'{name}'.*--columns camera=none"):
        gallery.read(long_table(**{name: np.ones(SIZE**2)}))
    assert gallery.read(long_table(**{name: np.ones(SIZE**2)}), columns=["camera=none"]).size == SIZE


def test_two_arrays_that_could_be_the_ids(tmp_path):
    arrays = {"scores": MATRIX, "probe_ids": IDS, "gallery_ids": ORDER, "gallery_labels": IDS}
    with pytest.raises(InputError, match="could each be the gallery_ids"):
        read_arrays(tmp_path, **arrays)
    assert rank_one(read_arrays(tmp_path, {"columns": ["gallery_ids=gallery_labels"]}, **arrays)) == FIRST.mean()


@pytest.mark.parametrize(
    ("option", "message"), [("enrol", "--enrolled"), ("enrolled", "--sizes"), ("labels", "--labels")]
)
def test_an_option_that_would_do_nothing(tmp_path, option, message):
    value = lines(tmp_path / "labels.txt", zip(IDS)) if option == "labels" else 1000
    with pytest.raises(InputError, match=message):
        read_arrays(tmp_path, {option: value}, scores=MATRIX, probe_ids=IDS, gallery_ids=IDS)


# Edges and codes for "none" are not data.


@pytest.mark.parametrize("corner", [0, -1, np.nan])
@pytest.mark.parametrize("scale", [None, 100], ids=["fractions", "whole numbers"])
def test_ids_along_both_edges_of_a_matrix_of_numbers(tmp_path, corner, scale):
    matrix = MATRIX if scale is None else np.round(scale * MATRIX)
    edged = np.block([[corner, IDS], [IDS[ORDER, None], matrix[ORDER]]])
    np.savetxt(tmp_path / "s.csv", edged, delimiter=",")
    savemat(tmp_path / "s.mat", {"S": edged})
    for name in ("s.csv", "s.mat"):
        scores = gallery.read(tmp_path / name)
        assert (scores.size, rank_one(scores)) == (SIZE, FIRST.mean())


def test_ids_along_one_edge(tmp_path):
    for rows in (
        [IDS, *MATRIX],
        [NAMES, *MATRIX],
        *([(n, *row) for n, row in zip(ids, MATRIX)] for ids in (IDS, NAMES)),
    ):
        assert rank_one(gallery.read(lines(tmp_path / "s.csv", rows))) == FIRST.mean()
    with pytest.raises(InputError, match="first column looks like ids"):
        gallery.read(lines(tmp_path / "s.csv", np.column_stack([IDS, MATRIX[:, 1:]])))


def test_whole_number_scores_are_not_taken_for_ids(tmp_path):
    distances = np.abs(np.arange(12)[:, None] - np.arange(12)) + 2 * np.tri(12, k=-1, dtype=int)
    for matrix, distance in ((np.round(100 * MATRIX), False), (np.eye(SIZE), False), (distances, True)):
        assert gallery.read(lines(tmp_path / "s.csv", matrix), distance=distance).size == len(matrix)


def test_totals(tmp_path):
    frame = pd.DataFrame(MATRIX + 10, NAMES, NAMES)
    for name, edged in (
        ("Total", frame.assign(Total=frame.sum(axis=1))),
        ("All", frame.assign(All=frame.mean(axis=1))),
        ("best", frame.assign(best=frame.max(axis=1))),
    ):
        for each in (edged, edged.T):
            each.to_csv(tmp_path / "s.csv")
            with pytest.raises(InputError, match=name):
                gallery.read(tmp_path / "s.csv")
            with pytest.raises(InputError, match=name):
                Scores.from_matrix(each)
            with pytest.raises(InputError, match=name):
                read_arrays(tmp_path, scores=each.values, probe_ids=list(each.index), gallery_ids=list(each.columns))
    unlabelled = np.column_stack([MATRIX, MATRIX.sum(axis=1)])
    with pytest.raises(InputError, match="total of the others"):
        read_arrays(tmp_path, scores=np.vstack([unlabelled, unlabelled.sum(axis=0)]))
    for name, values in (("bound", frame.max(axis=1) + 1), ("age", 20.5 + IDS)):
        frame.assign(**{name: values}).loc[NAMES * 3].add(np.arange(180)[:, None]).to_csv(tmp_path / "s.csv")
        with pytest.raises(InputError, match=f"'{name}' has no probe"):
            rank_one(gallery.read(tmp_path / "s.csv"))
    assert Scores.from_matrix(frame.rename(index={"s60": "Max"}, columns={"s60": "Max"})).size == SIZE


@pytest.mark.parametrize("empty", ["", " ", None, np.nan, pd.NA])
def test_empty_ids_are_no_subject(empty):
    ids = np.array([*NAMES[:-2], empty, empty], object)
    with pytest.raises(InputError, match="entry 59 of probe_ids is empty"):
        Scores.from_matrix(MATRIX, ids, ids)


@pytest.mark.parametrize("code", [np.finfo(np.float32).min, -np.inf])
def test_a_sample_that_could_not_be_enrolled_has_failed(tmp_path, code):
    matrix = MATRIX.copy()
    matrix[:5], matrix[:, -3:] = code, code
    bee(tmp_path / "s.mask", np.where(np.eye(SIZE), 255, 127).astype(np.uint8))
    for scores in (gallery.read(bee(tmp_path / "s.mtx", matrix)), Scores.from_matrix(-matrix, distance=True)):
        assert (scores.counts["failed"], scores.counts["tied"], scores.log.warnings) == (8, 0, ())
        assert gallery.cmc(scores).value[-1] == pytest.approx(52 / 60)


def test_openbr_leaves_label_minus_1_out(tmp_path):
    signatures(tmp_path / "p.xml", [-1] * 5 + NAMES[5:], IDS)
    signatures(tmp_path / "g.xml", [-1] * 5 + NAMES[5:], -IDS)
    scores = gallery.read(bee(tmp_path / "s.mtx", MATRIX))
    assert (scores.size, rank_one(scores)) == (55, np.mean(MATRIX[5:, 5:].argmax(axis=1) == np.arange(55)))


@pytest.mark.parametrize(
    ("lump", "lumped", "probed"), [("background", 40, False), ("-1", 5, True), ("Unknown", 3, True), ("0", 20, True)]
)
def test_an_id_that_lumps_strangers_is_not_one_subject(lump, lumped, probed):
    ids = [lump] * lumped + NAMES[lumped:]
    start = 0 if probed else lumped
    scores = Scores.from_matrix(MATRIX[start:], ids[start:], ids)
    assert (scores.size, rank_one(scores)) == (SIZE, pytest.approx(FIRST[lumped:].mean()))
    assert repr(lump) in scores.log.warnings[0]


def test_a_frame_s_labels_are_its_ids(tmp_path):
    frame = pd.DataFrame(MATRIX, NAMES, NAMES).iloc[ORDER]
    pivoted = pd.DataFrame(long_table()).pivot(index="probe_subject", columns="gallery_subject", values="score")
    as_polars = pl.DataFrame({"probe": list(frame.index), **{name: frame[name].to_numpy() for name in NAMES}})
    as_polars.write_parquet(tmp_path / "s.parquet")
    for each in (frame, frame.reset_index(), pivoted.iloc[:, ORDER], pd.DataFrame(MATRIX).iloc[:, ORDER], as_polars):
        assert rank_one(Scores.from_matrix(each)) == FIRST.mean()
    assert rank_one(gallery.read(tmp_path / "s.parquet")) == FIRST.mean()
    assert Scores.from_matrix(pd.DataFrame(MATRIX)).who.anonymous


@pytest.mark.parametrize("code", [-np.inf, np.finfo(np.float32).min, -1e9, -9, np.nan])
def test_padding_is_no_win(code):
    with pytest.raises(InputError, match=r"--enrolled N.*pyeer") as stop:
        rank_one(Scores.from_matrix(np.where(OFFSET <= 10, MATRIX, code)))
    assert "write -inf" not in str(stop.value)


@pytest.mark.parametrize(("code", "scored"), [(0, 0.1), (-1, 0.5), (-1e9, 0.7)])
def test_padding_with_a_number_is_no_win(code, scored):
    is_scored = (OFFSET == 0) | (np.random.default_rng(0).random(OFFSET.shape) < scored)
    with pytest.raises(InputError, match="unscored"):
        Scores.from_matrix(np.where(is_scored, MATRIX + 8, code))


def test_a_few_probes_best_scores_in_a_large_gallery():
    matrix = np.random.default_rng(0).normal(size=(10, 5000)) + 4 * np.eye(10, 5000)
    with pytest.raises(InputError, match="unscored"):
        Scores.from_matrix(np.where(matrix >= np.sort(matrix)[:, [-5]], matrix, -np.inf), range(10), range(5000))


def test_half_a_matrix():
    with pytest.raises(InputError, match="triangle"):
        Scores.from_matrix(np.triu(MATRIX @ MATRIX.T), IDS // 3, IDS // 3)


def test_a_mask_of_the_pairs_to_keep_is_no_mask_of_mates():
    with pytest.raises(InputError, match="98% of the pairs as mates"):
        Scores.from_matrix(MATRIX, mask=OFFSET > 0)


def test_notes_and_row_numbers_beside_a_matrix(tmp_path):
    frame = pd.DataFrame(MATRIX, pd.Index(NAMES, name="who"), NAMES).assign(notes=["blurred"] + [None] * 59)
    frame.reset_index().to_csv(tmp_path / "s.csv")
    scores = gallery.read(tmp_path / "s.csv")
    assert (scores.size, rank_one(scores)) == (SIZE, FIRST.mean())
    assert scores.log.unused == ("column 1 of s.csv", "column 63 of s.csv")


def test_padding_at_random_is_no_win():
    rng = np.random.default_rng(0)
    matrix = np.where(
        (OFFSET == 0) | (rng.random(OFFSET.shape) < 0.5), rng.random(OFFSET.shape) + (OFFSET == 0), -np.inf
    )
    with pytest.raises(InputError, match="unscored"):
        Scores.from_matrix(matrix)


def test_a_matcher_s_own_floor_is_no_padding():
    assert Scores.from_matrix(np.maximum(MATRIX, 1)).log.warnings == ()
    assert Scores.from_matrix(np.where((IDS[:, None] < 9) | (IDS > 55), -1, MATRIX + 99)).log.warnings == ()
    only_mates = np.hstack([np.diag(9 + MATRIX[row]) for row in range(3)])
    assert rank_one(Scores.from_matrix(only_mates, IDS, np.tile(IDS, 3))) == 1
    assert "cut off" in Scores.from_matrix(np.where(MATRIX > 2, MATRIX, -np.inf)).log.notes[-1]
    assert "counts as a win" in Scores.from_matrix(np.where(OFFSET == 1, -np.inf, MATRIX)).log.warnings[0]


def test_numbered_columns_without_a_heading_for_the_labels(tmp_path):
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    pd.DataFrame(rng.normal(size=(20, 32))[labels] + rng.normal(size=(60, 32)), labels).to_csv(tmp_path / "s.csv")
    with pytest.raises(InputError, match="may be embeddings"):
        gallery.read(tmp_path / "s.csv")
    scores = rng.normal(size=(60, 32)) + 3 * np.eye(32)[labels]
    for corner in (None, "subject"):
        pd.DataFrame(scores, pd.Index(labels, name=corner)).to_csv(tmp_path / "s.csv")
        assert rank_one(gallery.read(tmp_path / "s.csv")) == np.mean(scores.argmax(axis=1) == labels)


# Two spellings of one thing.


@pytest.mark.parametrize("spelling", ["S{}", "s{:03}"])
def test_ids_that_would_match_but_for_zeros_or_case(spelling):
    with pytest.raises(InputError, match="5 ids would match the gallery but for zeros or letter case"):
        Scores.from_matrix(MATRIX, [spelling.format(each) for each in IDS[:5]] + NAMES[5:], NAMES)


def test_rows_that_were_saved_twice(tmp_path):
    with pytest.raises(InputError, match="most probes appear 2 times"):
        read_arrays(tmp_path, scores=np.tile(MATRIX, (2, 1)), probe_ids=np.tile(IDS, 2), gallery_ids=IDS)
    with pytest.raises(InputError, match="most templates appear 3 times"):
        read_arrays(tmp_path, scores=np.tile(MATRIX, 3), probe_ids=IDS, gallery_ids=np.tile(IDS, 3))
    table = long_table(probe=np.repeat(NAMES, SIZE))
    with pytest.raises(InputError, match="a second time"):
        gallery.read({name: np.tile(values, 2) for name, values in table.items()})
    vectors = np.vstack([MATRIX, MATRIX + 0.1] * 2)
    with pytest.raises(InputError, match="appear 2 times"):
        read_arrays(tmp_path, embeddings=vectors, labels=np.tile(IDS, 4))


def test_perfect_or_coarse_scores_are_no_repeats(tmp_path):
    ids = np.repeat(IDS, 2)
    assert rank_one(read_arrays(tmp_path, scores=np.equal.outer(ids, IDS), probe_ids=ids, gallery_ids=IDS)) == 1


def test_ids_on_one_side_are_never_paired_with_numbers():
    with pytest.raises(InputError, match="only one side has ids"):
        Scores.from_matrix(MATRIX, IDS - 1)
    assert gallery.compare(Scores.from_matrix(MATRIX), Scores.from_matrix(MATRIX, IDS, IDS)) is None


@pytest.mark.parametrize("pattern", ["{:06}_{}.sfi", "lab7_{:02}_{}.sfi", "subject{}{}.sfi"])
def test_csu_names_that_are_not_feret_s(tmp_path, pattern):
    probes, templates = ([pattern.format(each, side) for each in IDS] for side in "ba")
    (tmp_path / "distances").mkdir()
    for probe, row in zip(probes, MATRIX):
        lines(tmp_path / "distances" / probe, zip(templates, -row), "\t")
    lists = lines(tmp_path / "p.srt", zip(probes)), lines(tmp_path / "g.srt", zip(templates))
    scores = gallery.read(tmp_path / "distances", probe_list=lists[0], gallery_list=lists[1])
    assert (scores.size, rank_one(scores)) == (SIZE, FIRST.mean())

    lines(lists[1], zip(templates[::2], templates[1::2]), " ")
    with pytest.raises(InputError, match=r"each line is a subject.*columns sample and subject"):
        gallery.read(tmp_path / "distances", probe_list=lists[0], gallery_list=lists[1])
    lists = [
        lines(tmp_path / f"{n}.csv", [("sample", "subject"), *zip(x, IDS)]) for n, x in enumerate((probes, templates))
    ]
    assert rank_one(gallery.read(tmp_path / "distances", probe_list=lists[0], gallery_list=lists[1])) == FIRST.mean()


# Results that chance would give.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.roll(MATRIX, 1, axis=1),), "next column"),
        ((np.roll(MATRIX, 1, axis=0),), "previous column"),
        ((MATRIX[ORDER], IDS[ORDER] - 1, IDS), "raised by one"),
        ((MATRIX[ORDER], np.roll(IDS[ORDER], 1), IDS), "id of the next one"),
        ((MATRIX[ORDER].T, IDS[ORDER], IDS), "transposed"),
        ((MATRIX[:40].T, IDS[:40], IDS), "Transpose"),
        ((9 * np.eye(SIZE)[ORDER] + MATRIX[ORDER],), "diagonal.*different orders"),
    ],
)
def test_a_repair_that_does_decisively_better_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        rank_one(Scores.from_matrix(*arguments))


def test_pairs_that_are_meant_as_they_are_can_be_given_as_a_mask():
    assert Scores.from_matrix(np.roll(MATRIX, 1, axis=1), mask=np.eye(SIZE, dtype=bool)).at_chance


@pytest.mark.parametrize("size", [30, 300])
def test_chance_is_told_from_a_weak_system(simulated_scores, size):
    assert sum(Scores.from_matrix(simulated_scores(size, 0, seed)).at_chance for seed in range(40)) >= 39
    lift = 1.5 if size == 30 else 0.4
    assert not any(Scores.from_matrix(simulated_scores(size, lift, seed)).at_chance for seed in range(40))
    assert not Scores.from_matrix(np.eye(3)).at_chance


# Formats and headings.


@pytest.mark.parametrize(
    "rows",
    [
        [(0.1 * n,) for n in range(9)],
        [(n % 2, 0.1 * n) for n in range(9)],
        [(n % 2, f"a{n}.wav", f"b{n}.wav") for n in range(9)],
        [(f"a{n}", f"b{n}", 0.1 * n) for n in range(9)],
        [(f"a{n}", f"b{n}", 0.1 * n, "target") for n in range(9)],
        [("label", "score"), *((n % 2, 0.1 * n) for n in range(9))],
        [("img1", "img2", "same", "distance"), *((f"a{n}", f"b{n}", n % 2, 0.1 * n) for n in range(9))],
    ],
)
def test_one_to_one_lists_are_pointed_to_the_tools_for_them(tmp_path, rows):
    with pytest.raises(InputError, match=r"one-to-one.*bob.measure (or|and) pyeer"):
        gallery.read(lines(tmp_path / "trials.txt", rows, " "))


@pytest.mark.parametrize(("name", "kind"), [("s.pt", "PyTorch"), ("s.nii.gz", "NIfTI"), ("s.mtx", "Matrix Market")])
def test_a_format_that_is_not_read_is_named(tmp_path, name, kind):
    (tmp_path / name).write_bytes(b"%%MatrixMarket\xff")
    with pytest.raises(InputError, match=kind):
        gallery.read(tmp_path / name)


@pytest.mark.parametrize(("heading", "sign"), [("scores", 1), ("distances", -1)])
def test_plural_headings(heading, sign):
    table = long_table(**{heading: sign * MATRIX.ravel()})
    del table["score"]
    assert rank_one(gallery.read(table)) == FIRST.mean()


def test_complex_signatures(tmp_path):
    part = '<presentation-component><data file-name="{0}{1}"/></presentation-component>'
    entry = f"<complex-presentation>{part}{part}</complex-presentation>"
    for side, content in (("p", entry), ("g", '<presentation file-name="{0}{1}"/>')):
        signature = f'<complex-biometric-signature name="{{1}}">{content}</complex-biometric-signature>'
        (tmp_path / f"{side}.xml").write_text(f"<set>{''.join(signature.format(side, name) for name in NAMES)}</set>")
    assert rank_one(gallery.read(bee(tmp_path / "s.mtx", MATRIX))) == FIRST.mean()


# What is remembered.


def test_no_result_depends_on_the_order_of_access():
    first, second = Scores.from_matrix(MATRIX), Scores.from_matrix(MATRIX)
    ranks, standings = first.ranks, first.standings
    for one, other in ((standings, second.standings), (ranks, second.ranks)):
        assert type(one) is type(other)
        for name in one.__dataclass_fields__:
            np.testing.assert_array_equal(getattr(one, name), getattr(other, name))


def test_what_is_remembered_is_read_only():
    matrix = np.tile(MATRIX, 2)
    scores = Scores.from_matrix(matrix, IDS, np.tile(IDS, 2))
    standings = scores.standings
    for array in (standings.top, standings.first, scores.ranks.ahead, scores.who.mate, scores.by_subject(slice(3))):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert matrix.flags.writeable


def test_two_systems_in_one_table_are_not_two_templates():
    first = pd.DataFrame(long_table(probe=np.repeat(NAMES, SIZE), algorithm="a"))
    both = pd.concat([first, first.assign(algorithm="b", score=first.score - 1)])
    with pytest.raises(InputError, match=r"under another algorithm.*--columns template=algorithm"):
        gallery.read(both)
    assert rank_one(gallery.read(both, columns=["template=algorithm"])) == rank_one(gallery.read(first)) == FIRST.mean()


def test_cameras_spelt_in_two_ways():
    with pytest.raises(InputError, match=r"cameras.*letter case"):
        Scores.from_matrix(MATRIX, IDS, IDS, probe_cameras=["C1"] * SIZE, gallery_cameras=["c1", "c2"] * (SIZE // 2))


def test_matrices_as_r_matlab_and_numpy_save_them(tmp_path):
    for prefix in "VX":
        pd.DataFrame(MATRIX, IDS, [f"{prefix}{each}" for each in IDS]).to_csv(tmp_path / f"{prefix}.csv", quoting=2)
    savemat(tmp_path / "s.mat", {"run": {"scores": MATRIX[:, ORDER], "probe_ids": IDS, "gallery_ids": IDS[ORDER]}})
    np.savez(tmp_path / "s.npz", scores=np.asfortranarray(MATRIX))
    for name in ("V.csv", "X.csv", "s.mat", "s.npz"):
        assert rank_one(gallery.read(tmp_path / name)) == FIRST.mean()


def test_labels_as_pandas_r_and_json_save_them(tmp_path):
    labels = np.tile(IDS, 2)
    np.save(tmp_path / "e.npy", np.vstack([np.eye(SIZE), MATRIX])[:, None, :])
    pd.Series(labels).to_csv(tmp_path / "pandas.csv")
    pd.Series(NAMES * 2, np.arange(1, 121), name="x").to_csv(tmp_path / "r.csv", quoting=1)
    (tmp_path / "labels.json").write_text(str(labels.tolist()))
    for name in ("pandas.csv", "r.csv", "labels.json"):
        assert rank_one(gallery.read(tmp_path / "e.npy", labels=tmp_path / name)) == FIRST.mean()


def test_a_count_of_queries_splits_the_embeddings(tmp_path):
    scores = read_arrays(tmp_path, feats=np.vstack([MATRIX, np.eye(SIZE)]), pids=np.tile(IDS, 2), num_query=SIZE)
    assert (rank_one(scores), scores.log.unused) == (FIRST.mean(), ())


def test_a_mask_with_ids_along_its_edges(tmp_path):
    pd.DataFrame(np.eye(SIZE, dtype=bool), NAMES, NAMES).iloc[ORDER].to_csv(tmp_path / "mask.csv")
    options = {"mask": tmp_path / "mask.csv"}
    assert rank_one(read_arrays(tmp_path, options, scores=MATRIX, probe_ids=NAMES, gallery_ids=NAMES)) == FIRST.mean()
    with pytest.raises(InputError, match="not those of the scores"):
        read_arrays(tmp_path, options, scores=MATRIX)


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("correct", FIRST.astype(int), "'correct'.*whole numbers"),
        ("Unnamed: 0", IDS - 100, "'Unnamed: 0'.*whole numbers"),
        ("s1.1", MATRIX[ORDER, 0], "second column of 's1'"),
        ("S1", MATRIX[ORDER, 0], "letter case"),
    ],
)
def test_a_column_that_is_no_distractor(tmp_path, column, values, message):
    pd.DataFrame(MATRIX, NAMES, NAMES).assign(**{column: values}).to_csv(tmp_path / "s.csv")
    with pytest.raises(InputError, match=message):
        gallery.read(tmp_path / "s.csv")


def test_a_negative_code_among_distances():
    with pytest.raises(InputError, match="code for failure"):
        Scores.from_matrix(np.where(IDS == 5, -1, 20 - MATRIX), distance=True)
    assert Scores.from_matrix(np.where(IDS == 5, np.nan, 20 - MATRIX), distance=True).counts["failed"] == 1


def test_embeddings_with_a_column_of_row_numbers_or_labels():
    vectors, labels = np.vstack([np.eye(SIZE), MATRIX]), np.tile(IDS, 2)
    for columns in ([np.arange(120), vectors], [vectors, labels]):
        with pytest.raises(InputError, match="row numbers or labels"):
            Scores.from_labels(np.column_stack(columns), labels)


def test_lists_of_labels_with_several_columns(tmp_path):
    files, labels = [f"{each}.jpg" for each in range(120)], np.tile(IDS, 2)
    pd.DataFrame(np.vstack([np.eye(SIZE), MATRIX])).assign(file=files).to_csv(tmp_path / "e.csv", index=False)
    rows = sorted(zip(labels, files, labels % 2))
    for content, message in (
        ([("identity", "file", "class"), *rows], "Head the right one subject"),
        ([row[::2] for row in rows], "Head the columns"),
    ):
        with pytest.raises(InputError, match=message):
            gallery.read(tmp_path / "e.csv", labels=lines(tmp_path / "l.csv", content))
    by_name = lines(tmp_path / "l.csv", [("subject", "file", "class"), *rows])
    assert rank_one(gallery.read(tmp_path / "e.csv", labels=by_name)) == FIRST.mean()


def test_what_only_sounds_like_a_rule_is_passed_over(tmp_path):
    savemat(tmp_path / "s.mat", {"scores": MATRIX, "num_cams": 6})
    assert gallery.read(tmp_path / "s.mat").size == gallery.read(long_table(wearing_mask=np.ones(SIZE**2))).size == SIZE
