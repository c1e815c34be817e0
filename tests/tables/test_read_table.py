"""A table as people save it reads as the clean one does, or is refused with its line."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from recogstat import InputError
from recogstat.tables import read_table

SPELLINGS = {"image": "image_id", "x": "coord_x", "score": "probability confidence"}
CLEAN = "image,x,score\n007,1.5,0.25\n7,-2,1e-12\nNA,3,0.75\nRéunion,4,1\n"
EXPECTED = (["007", "7", "NA", "Réunion"], [1.5, -2, 3, 4], [0.25, 1e-12, 0.75, 1])


def content(source, renames=None):
    table = read_table(source, SPELLINGS, renames, role="marks")
    ids, codes = table.ids("image")
    return ids[codes].to_list(), table.numbers("x").tolist(), table.numbers("score").tolist()


SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces around": CLEAN.replace(",", " , "),
    "headings": CLEAN.replace("image,x,score", " Image ID ,coordX,PROBABILITY"),
    "blank rows": "\n" + CLEAN.replace("\n7", "\n\n,,\n  \n7") + "\n,,\n",
    "title": 'Results, by image and "score"\nexported today,,\n\n' + CLEAN,
    "extra columns": CLEAN.replace("\n", ',"a, b\nc",\n').replace('"a, b\nc"', "note", 1),
    "two files end to end": CLEAN.replace("\nNA", "\nimage,x,score\nNA"),
    "a bare quote": CLEAN.replace("\n", ',5" tile\n').replace('5" tile', "note", 1),
    "quoted": "".join(", ".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "decomposed accents and a true minus": CLEAN.replace("é", "e\u0301").replace("-2", "−2"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_as_people_save_it(tmp_path, text):
    path = tmp_path / "my {marks} [1].csv"
    path.write_bytes(text.encode())
    assert content(path) == EXPECTED


@given(
    st.lists(
        st.tuples(
            st.from_regex(r'[0-9a-cé<$=,;"][0-9a-c ,;"]{0,4}[0-9]', fullmatch=True),
            *[st.floats(-1e9, 1e9, width=32)] * 2,
        ),
        min_size=1,
        max_size=8,
    )
)
def test_every_format_round_trips(tmp_path_factory, rows):
    folder, frame = tmp_path_factory.mktemp("formats"), pl.DataFrame(rows, ["image", "x", "score"], orient="row")
    frame.write_csv(folder / "t.csv")
    frame.write_csv(folder / "t.tsv", separator="\t")
    frame.write_parquet(folder / "t.parquet")
    (folder / "t.csv.gz").write_bytes(gzip.compress(frame.write_csv().encode()))
    with xlsxwriter.Workbook(folder / "t.xlsx", {"strings_to_formulas": False}) as book:
        book.add_worksheet("About").write(0, 0, "Nothing here")
        sheet = book.add_worksheet()
        sheet.write(0, 0, "A title")
        for number, row in enumerate([frame.columns, *rows], 2):
            sheet.write_row(number, 1, row)
    ids, xs, scores = map(list, zip(*rows))
    columns = frame.to_dict(as_series=False)
    for source in (
        *folder.iterdir(),
        frame,
        frame.lazy(),
        columns,
        pd.DataFrame(columns),
        pd.DataFrame(columns).set_index("image"),
    ):
        assert content(source) == (ids, pytest.approx(xs, rel=1e-15, abs=0), pytest.approx(scores, rel=1e-15, abs=0))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN + "Total,6.5,2\n", "line 6: 'Total' looks like a summary row"),
        (CLEAN.replace("0.75", "high"), "line 4: score is 'high'"),
        (CLEAN.replace("0.75", "nan"), "line 4: score is 'nan'"),
        ("A title\n\n" + CLEAN.replace("\n7", '\n\n"7\n"').replace("0.75", ""), "line 8: score is empty"),
        (CLEAN.replace("NA", " "), "line 4: image is empty"),
        (CLEAN.replace("0.75", "0,75"), "line 4: more cells"),
        (CLEAN.replace("NA", '"NA'), "line 4: a quote is not closed"),
        (CLEAN.replace("1.5", '"1,500"'), "line 2: the comma in '1,500' could mark decimals or thousands"),
        ("image;x;score\na;1.500;0,5\n", "line 2: numbers hold both commas and points"),
        (CLEAN.encode("cp1252"), "line 5: the text is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1: the text is not UTF-8"),
        (CLEAN.encode("utf-16-le").replace(b"\xe9", b"e"), "line 1: this is binary or UTF-16"),
        ("image,x,probability,confidence\na,1,2,3\n", "'probability', 'confidence' could each be the score column"),
        (",image,x,score\n0,a,1,1\n1,Gesamt,1,1\n", "line 3: 'Gesamt' looks like a summary row"),
        (CLEAN + "Mean,1.6,0.5\nSD,2,0.4\nMax,4,1\n", "line 6: 'Mean' looks like a summary row"),
        (CLEAN.replace("\n7", "\n007 Total,1.5,0.25\n7"), "line 3: '007 Total' looks like a summary row"),
        (CLEAN.replace("\n007", "\nTOTAL,,2\n007"), "line 2: 'TOTAL' looks like a summary row"),
        ("image,x,score,score\na,1,2,3\n", "could each be the score column"),
        ("image,x,p\na,1,2\n", "no score column among 'image', 'x', 'p'"),
        ("", "the file is empty"),
    ],
)
def test_refusals_name_the_file_and_line(tmp_path, data, message):
    (tmp_path / "marks.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    with pytest.raises(InputError, match=f"marks.csv.*{message}"):
        content(tmp_path / "marks.csv")


def test_a_flag_maps_any_heading_and_settles_a_choice():
    frame = {"file": [7.0], "x": [1], "score": [2], "confidence": [3]}
    assert content(frame, ["image=file", "score=Confidence"]) == (["7"], [1], [3])
    with pytest.raises(InputError, match="Did you mean score"):
        content(frame, {"scor": "confidence"})


@pytest.mark.parametrize("name", ["Max", "Sum Ting", "total", "totally_dark", "summer"])
def test_an_id_that_sounds_like_a_summary_is_data(tmp_path, name):
    (tmp_path / "marks.csv").write_text(f"image,x,score\n{name},1,1\nb,2,2\n{name},3,3\n")
    assert content(tmp_path / "marks.csv")[0] == [name, "b", name]


def test_every_named_level_of_a_pandas_index_is_a_column():
    frame = pd.DataFrame({"image": ["a"], "x": [1], "score": [2]}).set_index(["image", "x"])
    assert content(frame) == (["a"], [1], [2])


@pytest.mark.parametrize("container", [list, lambda cells: pd.Series(cells, dtype=object)])
def test_mixed_types_lose_nothing(container):
    columns = {"image": [np.int64(7), "a\xa0b"], "x": [3, 2.5], "score": [np.int64(3), np.float64(2.5)]}
    assert content({name: container(cells) for name, cells in columns.items()}) == (["7", "a b"], [3, 2.5], [3, 2.5])


def test_what_is_no_table_is_refused():
    with pytest.raises(InputError, match="marks: a list is no table"):
        content([1, 2])


@pytest.mark.parametrize(
    "cells", [("1,234.5", "-1,200", "0.25"), ("1.234,5", "-1.200", "0,25"), ("1\xa0234,5", "-1 200", "0,25")]
)
def test_thousands_separators_are_read_where_a_decimal_sign_tells_them_apart(cells):
    assert content({"image": list("abc"), "x": cells, "score": [1, 1, 1]})[1] == [1234.5, -1200, 0.25]
