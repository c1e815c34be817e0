"""A workbook gives the sheet that is meant, or stops."""

import zipfile

import pytest
import xlsxwriter

from recogstat import InputError
from recogstat.tables import check_sheets, log_of, read_sheets, read_table, sheet_names

SPELLINGS = {"image": "", "x": "", "score": ""}
MARKS = [["image", "x", "score"], ["a", 1, 0.5]]
TRUTH = [["image", "x"], ["a", 2]]
NOTES = [["Exported on Monday"]]


def workbook(folder, sheets):
    with xlsxwriter.Workbook(folder / "study.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return folder / "study.xlsx"


def read(path, role):
    return read_table(path, SPELLINGS, role=role)


@pytest.mark.parametrize(
    ("marks", "truth"),
    [("detections", "targets"), ("Predictions", "GroundTruth"), ("model results", "GT"), ("Marks", "annotations_v2")],
)
def test_a_sheet_is_chosen_by_its_role(tmp_path, marks, truth):
    path = workbook(tmp_path, {"About": NOTES, truth: TRUTH, marks: MARKS, "annotations_excluded": TRUTH})
    tables = {role: read(path, role) for role in ("detections", "targets")}
    check_sheets(tables)
    assert [table.numbers("x")[0] for table in tables.values()] == [1, 2]
    assert log_of(tables.values()).unused[:3] == (
        "sheet 'About' of study.xlsx",
        "sheet 'annotations_excluded' of study.xlsx",
        f"column 'image' of study.xlsx, sheet {marks!r}",
    )


@pytest.mark.parametrize(
    "sheets",
    [
        {"Sheet1": MARKS, "Sheet2": TRUTH},
        {"targets A": TRUTH, "targets B": TRUTH},
        {"detections": MARKS, "other": [["a", 2]]},
    ],
)
def test_an_unclear_choice_stops_and_the_remedy_works(tmp_path, sheets):
    with pytest.raises(InputError, match=r"not clear which sheet holds the targets.*Name that sheet 'targets'"):
        read(workbook(tmp_path, sheets), "targets")
    assert read(workbook(tmp_path, sheets | {"targets": TRUTH}), "targets").sheet.name == "targets"


def test_a_lone_table_is_read_whatever_its_name_but_only_once(tmp_path):
    path = workbook(tmp_path, {"Results": MARKS, "Sheet2": []})
    tables = {role: read(path, role) for role in ("detections", "targets")}
    with pytest.raises(InputError, match="'Results' would be read as both the detections and the targets"):
        check_sheets(tables)


def test_every_sheet_by_name(tmp_path):
    path = workbook(tmp_path, {"TP": MARKS, "Empty": [], "Truth": TRUTH})
    assert sheet_names(path) == ["TP", "Empty", "Truth"]
    tables = read_sheets(path, SPELLINGS)
    assert {name: table.numbers("x")[0] for name, table in tables.items()} == {"TP": 1, "Truth": 2}
    assert tables["Truth"].where(0).endswith("study.xlsx, sheet 'Truth', row 2")


@pytest.mark.parametrize("cells", [["XFD1048576"], ["XFD3", "A1048576"], ["Z1000000"]])
def test_stray_cells_are_refused_but_formatting_is_not(tmp_path, cells):
    def write(value):
        with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(TRUTH):
                sheet.write_row(number, 0, row)
            for cell in cells:
                sheet.write(cell, value, book.add_format({"bold": True}))
        return tmp_path / "stray.xlsx"

    assert len(read(write(None), "targets")) == 1
    with pytest.raises(
        InputError,
        match=r"reaches to row (1,048,576 and column 16,384|1,000,000 and column 26).*Delete the stray cells",
    ):
        read(write("oops"), "targets")


def test_a_sheet_of_more_than_a_thousand_columns(tmp_path):
    table = read(workbook(tmp_path, {"scores": [[0.5] * 1200, [1e-12] * 1200]}), "scores")
    assert table.matrix(table.frame.columns).tolist() == [[0.5] * 1200, [1e-12] * 1200]


def test_a_stray_cell_in_an_open_document_file(tmp_path):
    def row(cells, gap=1, repeats=1):
        text = "".join(
            f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>' for c in cells
        )
        empty = f'<table:table-cell table:number-columns-repeated="{gap}"/>'
        return f'<table:table-row table:number-rows-repeated="{repeats}">{empty}{text}</table:table-row>'

    def write(last_cells):
        rows = "".join(map(row, TRUTH)) + row([], repeats=1_000_000) + row(last_cells, gap=90)
        with zipfile.ZipFile(tmp_path / "study.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            spaces = 'xmlns:office="o" xmlns:table="t" xmlns:text="x"'
            archive.writestr("content.xml", f'<d {spaces}><table:table table:name="S">{rows}</table:table></d>')
        return tmp_path / "study.ods"

    assert read(write([]), "targets").numbers("x").tolist() == [2]
    with pytest.raises(InputError, match="row 1,000,003 and column 91"):
        read(write(["oops"]), "targets")


def test_a_sheet_that_explains_the_columns_is_no_rival(tmp_path):
    path = workbook(tmp_path, {"Key": [["image", "the tile"], ["x", "pixels"]], "Sheet1": MARKS})
    assert read_table(path, SPELLINGS, role="detections", least=1).sheet.name == "Sheet1"


@pytest.mark.parametrize(("other", "warnings"), [("Targets (2)", 1), ("About", 0)])
def test_a_sheet_that_may_continue_the_table_is_warned_of(tmp_path, other, warnings):
    table = read(workbook(tmp_path, {"targets": TRUTH, other: TRUTH}), "targets")
    assert len(log_of([table]).warnings) == warnings
