"""Matrices that carry their ids along their edges."""

from typing import Any

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.samples import as_text
from recogstat.tables import summary_columns

MOST_SUMMARIES = 8  # at either end of the rows or the columns
ROWS_JUDGED = 200


def split_labels(matrix: Any, place: str) -> tuple[Any, Any, Any]:
    """The scores of a pandas or polars frame, with its probe ids and gallery ids; None for ids that it lacks."""
    if not hasattr(matrix, "columns"):
        return matrix, None, None
    columns = as_text(np.array(list(matrix.columns), object))
    index = getattr(matrix, "index", None)
    first_column = np.asarray(matrix[matrix.columns[0]])
    if first_column.dtype.kind in "OU" and isinstance(first_column.flat[0], str):
        index, columns = first_column, columns[1:]
        matrix = matrix[list(matrix.columns[1:])]
    if index is None or (_only_numbers_rows(index) and not np.isin(as_text(np.asarray(index)), columns).all()):
        # Nothing says whose the rows are. In a square matrix they follow the columns.
        named = len(columns) == len(matrix) and not columns[0].startswith("column_")
        return (matrix, columns, columns) if named else (matrix, None, None)
    if _only_numbers_rows(index) and _only_numbers_rows(matrix.columns):
        return matrix, None, None
    rows, values = as_text(np.array(list(index), object)), np.asarray(matrix)
    if values.dtype.kind in "fiu":
        refuse_totals(values, rows, columns, place)
    return values, rows, columns


def _only_numbers_rows(labels: Any) -> bool:
    """Whether these are the labels that pandas gives by default."""
    return type(labels).__name__ == "RangeIndex" and labels.name is None and list(labels) == list(range(len(labels)))


def refuse_totals(values: Array, probe_ids: Any, gallery_ids: Any, place: str) -> None:
    """Stop if a row or column is labelled as a total or a mean of the others, and is one."""
    for kind, lines, given in (("column", values, gallery_ids), ("row", values.T, probe_ids)):
        ids = np.ravel([] if given is None else given)
        if ids.dtype.kind not in "OSU" or len(ids) != lines.shape[1]:
            continue
        # A summary stands at an end and has no digit in its label, which spares a large gallery the full test.
        ends = as_text(np.append(ids[:MOST_SUMMARIES], ids[-MOST_SUMMARIES:])).tolist()
        if all(any(map(str.isdigit, each)) for each in ends):
            continue
        labels = as_text(ids).tolist()
        totals = summary_columns(lines[:ROWS_JUDGED], labels)
        if totals:
            raise InputError(
                f"{place}: the {kind} {labels[totals[0]]!r} sums up the others, and would be ranked as a subject. "
                "Delete it or, if it is a subject, rename it."
            )
