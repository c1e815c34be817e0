"""Which heading means what, what is recorded as used, and the kinds of column."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from recogstat import InputError
from recogstat.tables import check_renames, check_spelling, log_of, read_table, summary_columns
from recogstat.tables.ids import near_misses

SPELLINGS = {"image": "image_id | scene", "group": "scene", "class": "label", "x": "", "embedding": ""}


def table_of(columns, renames=None):
    return read_table(columns, SPELLINGS, renames, role="targets")


def saved(folder, text):
    (folder / "marks.csv").write_text(text)
    return table_of(folder / "marks.csv")


@pytest.mark.parametrize(
    ("headings", "renames", "image"),
    [
        (["scene", "image_id", "Image"], None, "Image"),
        (["scene", "image_id"], None, "image_id"),
        (["scene"], None, "scene"),
        (["scene", "image"], ["image=scene"], "scene"),
    ],
)
def test_the_surest_heading_wins(headings, renames, image):
    assert table_of({heading: ["a"] for heading in headings}, renames).column("image").name == image


def test_one_heading_may_serve_two_names_unless_the_user_chose_it():
    assert table_of({"scene": ["a"]}).has("image", "group")
    assert not table_of({"scene": ["a"]}, {"image": "scene"}).has("group")


def test_none_leaves_a_column_unread():
    table = table_of({"label": ["a"]}, ["class=none"])
    check_renames(["class=none"], SPELLINGS, [table])
    assert not table.has("class")


def test_the_log_names_unused_columns_without_the_folder(tmp_path):
    table = saved(tmp_path, "image,scene,x,notes,empty,\na,s,1,faint,,\n")
    table.take([0]).ids("image")
    table.with_columns({"x": table.numbers("x") + 1}).numbers("x")
    table.peek().column("group")
    assert table.has("group") and "notes" in table.labels()
    log = log_of([table])
    assert log.unused == ("column 'scene' of marks.csv", "column 'notes' of marks.csv")
    assert log.notes == ("In marks.csv, the image is taken from the column 'image', not from 'scene'.",)


def test_the_log_counts_columns_that_are_too_many_to_name():
    unused = log_of([table_of({f"f{number}": [1] for number in range(100)})]).unused
    assert (len(unused), unused[-1]) == (31, "70 more columns of targets")


@pytest.mark.parametrize("rows", [[1, 2], np.array([False, True, True]), pl.Series([1, 2]), slice(1, None)])
def test_taken_rows_keep_their_lines(tmp_path, rows):
    table = saved(tmp_path, "image,x\na,1\n\nb,2\nc,high\n").take(rows)
    with pytest.raises(InputError, match="line 5: x is 'high'"):
        table.numbers("x")


def test_assigning_names_leaves_the_first_table_alone():
    table = table_of({"image": ["a"], "other": [1]})
    assigned = table.assign({"x": "other", "image": None})
    assert (assigned.has("x"), assigned.has("image"), table.has("x"), table.has("image")) == (True, False, False, True)


def test_blank_cells(tmp_path):
    assert saved(tmp_path, "image,x\na,\nb, \nc,NaN\nd,0\n").blank("x").tolist() == [True, True, True, False]


def test_a_matrix_names_the_line_of_a_bad_cell(tmp_path):
    table = saved(tmp_path, "image,x,^y$\na,1,2\nb,3,\n")
    assert np.array_equal(table.matrix(["^y$ (column 3)", "x"], gaps=True), [[2, 1], [np.nan, 3]], equal_nan=True)
    with pytest.raises(InputError, match="line 3: a cell is empty"):
        table.matrix(["x", "^y$ (column 3)"])


def test_vectors_in_every_container(tmp_path):
    vectors = np.array([[1, -2.5, 3e-5], [4, 5, 6]])
    columns = {"class": ["a", "b"], "embedding": list(vectors)}
    pl.DataFrame({"class": ["a", "b"], "embedding": vectors.tolist()}).write_parquet(tmp_path / "lists.parquet")
    pd.DataFrame(columns).to_csv(tmp_path / "arrays.csv", index=False)
    pd.DataFrame(columns | {"embedding": vectors.tolist()}).to_csv(tmp_path / "lists.csv", index=False)
    for source in (*tmp_path.iterdir(), columns, pd.DataFrame(columns), columns | {"embedding": vectors}):
        assert np.array_equal(table_of(source).vectors("embedding"), vectors)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("[1, 2]", "has 2 numbers, and most have 3"), ("", "is empty"), ("[1 ... 9]", r"is '\.\.\.'")],
)
def test_a_bad_vector_names_its_row(cell, message):
    with pytest.raises(InputError, match=f"row 2: .*embedding {message}"):
        table_of({"class": list("abc"), "embedding": ["[1, 2, 3]", cell, "[4, 5, 6]"]}).vectors("embedding")


@pytest.mark.parametrize(
    ("given", "known", "is_near"),
    [
        (7, "007", True),
        ("7.0", "7", True),
        ("IMG_7.png", "img_0007.PNG", True),
        ("000", "0", True),
        ("7", "7", False),
        ("70", "7", False),
        ("107", "17", False),
        ("1.05", "1.5", False),
    ],
)
def test_near_misses(given, known, is_near):
    assert near_misses(np.array([given]), [known, "other"]) == ({str(given): known} if is_near else {})


def test_near_misses_stop_only_ids_that_are_unmatched():
    check_spelling(["7", "007", "new"], ["007", "7"], "probes", "the gallery")
    with pytest.raises(InputError, match=r"probes: 1 id would match the gallery but for zeros.*'7' and '007'"):
        check_spelling(["7", "8"], ["007", "8"], "probes", "the gallery")


def test_summary_columns_are_told_from_subjects_by_their_numbers():
    scores = np.random.default_rng(0).normal(size=(30, 4))
    ids = ["Max", "Sum", "c", "d"]
    assert summary_columns(scores, ids) == []
    edged = np.column_stack([scores, scores.mean(axis=1), scores.sum(axis=1)]).round(3)
    assert summary_columns(edged, [*ids, "Average", "Total"]) == [4, 5]
    edged = np.column_stack([scores, scores.max(axis=1), scores.mean(axis=1)])
    assert summary_columns(edged, [*"abcd", "max", "mean"]) == [4, 5]


@pytest.mark.parametrize("vectors", [[[1, 2], [0.5, 3]], [np.array([1, 2]), np.array([0.5, 3])]])
def test_a_first_vector_of_whole_numbers_does_not_round_the_rest(vectors):
    assert table_of({"embedding": vectors}).vectors("embedding").tolist() == [[1, 2], [0.5, 3]]
