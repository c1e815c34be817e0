"""Totals and means that a spreadsheet adds at the edges of its data."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.tables.ids import as_text

# A label that is a total wherever it stands, and those that are a summary only at a table's edge.
QUALIFIER = r"((grand|sub|row|column)[ _-]?)?"
TOTAL = rf"(?i)^{QUALIFIER}(totals?|totale|totaal|gesamt|summe|somme|合计|合計)\s*:?$"
SUMMARY = rf"(?i)^{QUALIFIER}(totals?|sum|mean|average|avg|median)\b[\s:]*(\(.*\)|[a-z ]*:?)$"
# These are names and words too, so they count only beside a summary, or where the numbers bear them out.
STATISTIC = r"(?i)^(all|overall|count|min(imum)?|max(imum)?|sd|std|stdev|std\.? ?dev\.?)\s*:?$"

LAST_ROWS = 8  # how far up from the end a block of summaries may start
LABEL_COLUMNS = 20  # and how far in its label may stand
STATISTICS = (np.nansum, np.nanmean, np.nanmedian, np.nanmax, np.nanmin)


def is_summary_label(text: str) -> bool:
    """Whether a label is such as Total, Mean or "Sum of scores".

    Examples
    --------
    >>> is_summary_label("Grand total"), is_summary_label("summer")
    (True, False)
    """
    return any(re.match(pattern, text.strip()) for pattern in (TOTAL, SUMMARY))


def find_summary_row(frame: pl.DataFrame) -> tuple[int, str] | None:
    """The number and label of a row that sums up others, if there is one."""
    texts = frame.select(pl.col(pl.String))
    if texts.is_empty():
        return None
    return _closing_summary(texts) or _subtotal(texts)


def _closing_summary(texts: pl.DataFrame) -> tuple[int, str] | None:
    for row in reversed(range(max(texts.height - LAST_ROWS, 0), texts.height)):
        label = _label_of(texts.row(row))
        if is_summary_label(label):
            is_also_data = any((as_text(column[:row]) == label).any() for column in texts)
            return None if is_also_data else (row, label)
        if not re.match(STATISTIC, label):
            break
    return None


def _label_of(row: tuple[str | None, ...]) -> str:
    """The first cell that is filled, or the second if the rows are numbered and it says Total."""
    cells = [cell.strip() for cell in row[:LABEL_COLUMNS] if cell and cell.strip()]
    if len(cells) > 1 and cells[0].isdigit() and re.match(TOTAL, cells[1]):
        return cells[1]
    return cells[0] if cells else ""


def _subtotal(texts: pl.DataFrame) -> tuple[int, str] | None:
    """A total at the top or after a group. Unlike a row about something called Total, it has empty cells."""
    first = texts.to_series(0)
    suspects = first.str.ends_with("otal") | first.str.ends_with("OTAL")  # far quicker than a pattern
    for row in suspects.arg_true()[:LAST_ROWS]:
        label = first[row].strip()
        after_its_group = row > 0 and label.casefold() == f"{(first[row - 1] or '').strip()} total".casefold()
        filled_elsewhere = [column.null_count() < len(column) / 2 for column in texts]
        has_gaps = any(cell is None and filled for cell, filled in zip(texts.row(row), filled_elsewhere))
        if after_its_group or (re.match(TOTAL, label) and has_gaps):
            return row, label
    return None


def summary_columns(matrix: Array, ids: Sequence[str]) -> list[int]:
    """The positions of the columns of a matrix that sum up the others. Pass its transpose for the rows.

    A column counts if it is labelled like a summary and holds the sum, mean, median, maximum or minimum of the
    columns that are not. So a subject called Max stays. A last column called Total counts whatever it holds.

    Examples
    --------
    >>> summary_columns(np.array([[1, 2, 1.5], [5, 3, 4]]), ["Max", "Ann", "Mean"])
    [2]
    """
    labels = [str(each).strip() for each in ids]
    suspects = [at for at, label in enumerate(labels) if is_summary_label(label) or re.match(STATISTIC, label)]
    found: list[int] = []
    for suspect in reversed(suspects):
        closing_total = suspect == len(labels) - 1 - len(found) and re.match(TOTAL, labels[suspect])
        # Either the other suspects are summaries too, or those still to be judged are data.
        others = (np.delete(matrix, left_out, axis=1) for left_out in (suspects, [suspect, *found]))
        if closing_total or any(_sums_up(matrix[:, suspect], data) for data in others):
            found.append(suspect)
    return sorted(found)


def _sums_up(column: Array, data: Array) -> bool:
    """Whether the column is a statistic of each row of the data, within the rounding of printed numbers."""
    rows = np.flatnonzero(np.isfinite(column) & np.isfinite(data).any(axis=1))[:200]
    if not len(rows):
        return False
    given, values = column[rows], np.where(np.isfinite(data[rows]), data[rows], np.nan)
    tolerance = 0.02 * np.nanstd(values)
    for statistic in STATISTICS:
        close = np.isclose(given, statistic(values, axis=1), rtol=1e-3, atol=tolerance)
        if close.mean() >= 0.9:  # the corner where two summaries meet may hold anything
            return True
    return False
