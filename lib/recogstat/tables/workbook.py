"""Spreadsheets: which sheet is meant, and its cells as text."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import polars as pl

from recogstat.errors import InputError, examples
from recogstat.tables.cells import SEARCHED_LINES, Cells, HeaderScore, Sheet, find_header, rows_after
from recogstat.tables.files import read_bytes, reading, suffix
from recogstat.tables.roles import is_role, roles_named
from recogstat.tables.sheet_extents import check_extents

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def is_workbook(path: Path) -> bool:
    """Whether the suffix is a spreadsheet's."""
    return suffix(path) in WORKBOOK_SUFFIXES


def sheet_names(path: Path) -> list[str]:
    """The names of a workbook's sheets, in order."""
    return Workbook(path).names


class Workbook:
    """An open spreadsheet file. A sheet is parsed only when it is asked for."""

    def __init__(self, path: Path) -> None:
        import fastexcel

        self.path = path
        content = read_bytes(path)
        self._texts: dict[str, pl.DataFrame] = {}
        with self._reading():
            check_extents(path, content)
            self._book = fastexcel.read_excel(content)
        self.names: list[str] = self._book.sheet_names
        if not self.names:
            raise InputError(f"{path}: the workbook has no sheet. Copy or save it again.")

    def sheet_for(self, role: str, header_score: HeaderScore) -> str:
        """The only sheet, else the one that is named for the role, else the only one that could be the table."""
        if len(self.names) == 1:
            return self.names[0]
        named = [name for name in self.names if is_role(name, role)]
        named = named or [name for name in self.names if role in roles_named(name, role)]
        if len(named) == 1 and roles_named(named[0], role) == {role}:
            return named[0]

        filled = self.filled_sheets() or self.names[:1]
        if len(filled) == 1:
            return filled[0]
        scores = {name: max(map(header_score, self._first_rows(name))) for name in filled}
        # One known word does not make a sheet of notes a rival, but it is all that a list of images has.
        fewest = 2 if role != "images" and max(scores.values()) > 1 else 1
        headed = [name for name in filled if scores[name] >= fewest]
        if len(headed) == 1 and roles_named(headed[0], role) <= {role}:
            return headed[0]
        raise InputError(
            f"{self.path}: it is not clear which sheet holds the {role}: {examples(filled, 8)}. "
            f"Name that sheet {role!r}, or save it as a file of its own."
        )

    def filled_sheets(self) -> list[str]:
        """The sheets that have any cell."""
        return [name for name in self.names if self._text(name).height]

    def cells(self, name: str, header_score: HeaderScore) -> Cells:
        """One sheet's cells as text, with every digit of its numbers."""
        start, header = find_header(self._first_rows(name), header_score)
        text, numbers = self._text(name)[start:], self._load(name, "float")[start:]
        frame = pl.DataFrame([_with_all_digits(*columns) for columns in zip(text, numbers)])
        return Cells(frame, header, rows_after(start), sheet=Sheet(self.path, name, tuple(self.names)))

    def _first_rows(self, name: str) -> list[list[str]]:
        return [[(cell or "").strip() for cell in row] for row in self._text(name).head(SEARCHED_LINES).rows()]

    def _text(self, name: str) -> pl.DataFrame:
        if name not in self._texts:
            self._texts[name] = self._load(name, "string")
        return self._texts[name]

    def _load(self, name: str, kind: Literal["string", "float"]) -> pl.DataFrame:
        with self._reading():
            return self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        import fastexcel

        zip_faults = (zipfile.BadZipFile, RuntimeError, ValueError, SyntaxError)  # bad XML is a SyntaxError
        with reading(self.path, "spreadsheet", fastexcel.FastExcelError, pl.exceptions.PolarsError, *zip_faults):
            yield


def _with_all_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """A number that is read as text is rounded to nine decimals, so those that lost digits are written again."""
    if numbers.null_count() == len(numbers):
        return text
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, text)
