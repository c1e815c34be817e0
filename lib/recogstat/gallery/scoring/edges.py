"""The edges of a matrix, which may hold ids or totals and not scores."""

from functools import partial
from typing import Any

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.samples import text_array
from recogstat.tables import summary_columns

MOST_SUMMARIES = 8  # at either end of the rows or the columns
ROWS_JUDGED = 200
FEWEST_SUMMED = 3


def split_labels(matrix: Any, place: str) -> tuple[Any, Any, Any]:
    """The scores of a pandas or polars frame, with its probe ids and gallery ids; None for ids that it lacks."""
    if not hasattr(matrix, "columns"):
        return matrix, None, None
    columns = text_array(np.array(list(matrix.columns), object))
    index = getattr(matrix, "index", None)
    first_column = np.asarray(matrix[matrix.columns[0]])
    if first_column.dtype.kind in "OU" and isinstance(first_column.flat[0], str):
        index, columns = first_column, columns[1:]
        matrix = matrix[list(matrix.columns[1:])]
    if index is None or (_only_numbers_rows(index) and not np.isin(text_array(np.asarray(index)), columns).all()):
        # Nothing says whose the rows are. In a square matrix they follow the columns.
        named = len(columns) == len(matrix) and not columns[0].startswith("column_")
        return (matrix, columns, columns) if named else (matrix, None, None)
    if _only_numbers_rows(index) and _only_numbers_rows(matrix.columns):
        return matrix, None, None
    return matrix, text_array(np.array(list(index), object)), columns


def _only_numbers_rows(labels: Any) -> bool:
    """Whether these are the labels that pandas gives by default."""
    return type(labels).__name__ == "RangeIndex" and labels.name is None and list(labels) == list(range(len(labels)))


def refuse_totals(values: Array, probe_ids: Array | None, gallery_ids: Array | None, place: str) -> None:
    """Stop if a row or a column sums up the others."""
    for kind, lines, ids in (("column", values, gallery_ids), ("row", values.T, probe_ids)):
        total = _labelled_total(lines[:ROWS_JUDGED], ids)
        if total is None and _ends_in_total(lines[:ROWS_JUDGED]):
            total = -1
        if total is not None:
            which = f"last {kind}" if ids is None else f"{kind} {examples([ids[total]])}"
            raise InputError(
                f"{place}: the {which} is a total of the others, or some such summary, and would be ranked. "
                "Delete it or, if it is a subject called like a summary, rename it."
            )


def _labelled_total(lines: Array, ids: Array | None) -> int | None:
    if ids is None:
        return None
    # A summary stands at an end and has no digit in its label, which spares a large gallery the full test.
    ends = np.append(ids[:MOST_SUMMARIES], ids[-MOST_SUMMARIES:]).tolist()
    if all(any(map(str.isdigit, each)) for each in ends):
        return None
    return next(iter(summary_columns(lines, ids.tolist())), None)


def _ends_in_total(lines: Array) -> bool:
    """Whether the last column, under whatever label, is the sum, the highest or the lowest of the others."""
    last, others = lines[:, -1].astype(float), lines[:, :-1]
    if others.shape[1] < FEWEST_SUMMED or len(np.unique(last)) <= FEWEST_SUMMED:
        return False
    with np.errstate(all="ignore"):
        for statistic, rounding in ((partial(np.sum, dtype=float), 1e-3), (np.max, 0), (np.min, 0)):
            starts_so = np.isclose(last[0], statistic(others[0]), rounding, atol=0)
            if starts_so and np.allclose(last, statistic(others, axis=1), rounding, atol=0):
                return True
    return False
