"""From a path or a frame to a `Table`."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.tables.cells import Cells
from recogstat.tables.delimited import read_delimited
from recogstat.tables.files import suffix
from recogstat.tables.foreign import check_foreign
from recogstat.tables.frames import read_frame
from recogstat.tables.headings import Renames, Spellings, Vocabulary, distinct_names
from recogstat.tables.parquet import PARQUET_SUFFIXES, read_parquet
from recogstat.tables.table import Table
from recogstat.tables.totals import find_summary_row
from recogstat.tables.workbook import Workbook, is_workbook


def read_table(source: Any, spellings: Spellings, renames: Renames = None, *, role: str, least: int = 2) -> Table:
    """Read delimited text, a workbook, Parquet, a data frame or a dict of arrays.

    Parameters
    ----------
    source
        A path, a polars or pandas frame, or a dict of arrays.
    spellings
        Each plain column name, and its other spellings between spaces. The plain name wins over them, and those
        before a `|` win over those after it.
    renames
        The user's own choice of headings, such as `{"score": "conf"}`. It wins over all.
    role
        What the table is for, such as "targets". It chooses a workbook's sheet, and names a frame in messages.
    least
        The header is the row that names the most known columns, and at least this many.

    Returns
    -------
    Table
        Without its blank rows.

    Examples
    --------
    >>> marks = {"Image ID": ["007", "7"], "conf": ["0,25", "0,5"], "notes": ["", "faint"]}
    >>> table = read_table(marks, {"image": "image_id", "score": "conf"}, role="detections")
    >>> table.ids("image")[0].to_list(), table.numbers("score").tolist(), table.unused()
    (['007', '7'], [0.25, 0.5], ['notes'])
    """
    vocabulary = Vocabulary(spellings, renames, least)
    if not isinstance(source, str | os.PathLike):
        return _to_table(read_frame(source, role), role, vocabulary)

    path = Path(source)
    check_foreign(path, suffix(path))
    if is_workbook(path):
        workbook = Workbook(path)
        cells = workbook.cells(workbook.sheet_for(role, vocabulary.header_score), vocabulary.header_score)
    elif suffix(path) in PARQUET_SUFFIXES:
        cells = read_parquet(path)
    else:
        cells = read_delimited(path, vocabulary.header_score)
    return _file_table(cells, str(source), vocabulary)


def read_sheets(path: Path, spellings: Spellings, renames: Renames = None, *, least: int = 2) -> dict[str, Table]:
    """Read every sheet of a workbook that is not empty, by its name. The parameters are those of `read_table`."""
    vocabulary = Vocabulary(spellings, renames, least)
    workbook = Workbook(path)
    return {
        name: _file_table(workbook.cells(name, vocabulary.header_score), str(path), vocabulary)
        for name in workbook.filled_sheets()
    }


def _file_table(cells: Cells, name: str, vocabulary: Vocabulary) -> Table:
    """A table with the checks that a file needs, and a frame that a program made does not."""
    if cells.sheet and len(cells.sheet.all_names) > 1:
        name = f"{name}, sheet {cells.sheet.name!r}"
    table = _to_table(cells, name, vocabulary)
    if cells.header and cells.separator:
        table = _without_repeated_headers(table, cells.header)
    if not table.headed:
        if table.frame.is_empty():
            raise InputError(f"{name}: the file is empty. A table needs at least its header row.")
        table.frame = _without_last_empty_columns(table.frame)

    summary = find_summary_row(table.frame)
    if summary is not None:
        row, label = summary
        table.fail(row, f"{label!r} looks like a summary row. Delete it or, if it is data, rename it.")
    return table


def _to_table(cells: Cells, name: str, vocabulary: Vocabulary) -> Table:
    frame = cells.frame
    headings = {}
    if cells.header:
        headings = dict(zip(distinct_names(cells.header), cells.header))
        frame = frame.clone()  # it may be the caller's own
        frame.columns = list(headings)
    meanings = vocabulary.meanings(headings)
    table = Table(
        name,
        frame,
        meanings.candidates,
        cells.describe_row,
        headed=bool(headings),
        separator=cells.separator,
        renamed=meanings.renamed,
        dismissed=meanings.dismissed,
        passed_over=meanings.passed_over,
        sheet=cells.sheet,
    )
    blank = _blank_rows(frame)
    return table.take(~blank) if blank.any() else table


def _blank_rows(frame: pl.DataFrame) -> pl.Series:
    if any(kind != pl.String and not frame[name].has_nulls() for name, kind in frame.schema.items()):
        return pl.Series([False])
    blank = pl.Series(np.full(frame.height, True))
    for name in reversed(frame.columns):  # the last column is seldom empty, which ends the search at once
        column = frame[name]
        if column.dtype == pl.String:
            blank &= column.str.strip_chars().fill_null("") == ""
        else:
            blank &= column.is_null()
        if not blank.any():
            break
    return blank


def _without_repeated_headers(table: Table, header: list[str]) -> Table:
    """Files that were joined end to end have their header more than once."""
    repeated = pl.Series(np.full(len(table), True))
    for column, heading in zip(table.frame, header):
        repeated &= column.eq_missing(heading or None)
        if not repeated.any():
            return table
    return table.take(~repeated)


def _without_last_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """A separator at the end of each line makes such a column."""
    width = frame.width
    while frame.to_series(width - 1).null_count() == frame.height:
        width -= 1
    return frame[:, :width]
