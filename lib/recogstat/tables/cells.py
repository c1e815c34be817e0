"""What each format's reader gives: cells under a header, before any column has a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

SEARCHED_LINES = 60  # how far down the header may stand

# How many known columns a row names; 0 if it is no header.
HeaderScore = Callable[[Sequence[str]], int]
# Where a row, counted from 0, stands in its file: "line 7", "row 7" or "box 7".
DescribeRow = Callable[[int], str]


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook, and the names of all that workbook's sheets."""

    workbook: Path
    name: str
    all_names: tuple[str, ...]


@dataclass(frozen=True)
class Cells:
    """The rows under the header. `header` is None where no row looked like one."""

    frame: pl.DataFrame
    header: list[str] | None
    describe_row: DescribeRow
    separator: str = ""
    sheet: Sheet | None = None


def rows_after(skipped: int) -> DescribeRow:
    """Rows counted as a spreadsheet counts them, where `skipped` rows stand above the first."""
    return lambda row: f"row {skipped + row + 1}"


def find_header(rows: list[list[str]], header_score: HeaderScore) -> tuple[int, list[str] | None]:
    """The number of the first row of data, and the header above it. Titles and notes are passed over."""
    scores = [header_score(row) for row in rows]
    if any(scores):
        best = scores.index(max(scores))
        return best + 1, rows[best]

    # With no header, the data start at the first row that is more than half as full as the fullest.
    filled = [sum(map(bool, row)) for row in rows]
    half = max(filled, default=0) // 2
    return next((number for number, count in enumerate(filled) if count > half), 0), None
