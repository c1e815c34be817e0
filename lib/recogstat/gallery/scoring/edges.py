"""The edges of a matrix, which may hold ids, totals or other data, and not scores."""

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
FEWEST_CONTRASTED = 20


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


def refuse_other_data(values: Array, probe_ids: Array | None, gallery_ids: Array | None, place: str) -> None:
    """Stop if a row or a column at an edge holds no scores."""
    for kind, whole, ids in (("column", values, gallery_ids), ("row", values.T, probe_ids)):
        lines = whole[:ROWS_JUDGED]
        for line, fault in (
            (_labelled_total(lines, ids), "is a total of the others. If it is a subject, rename it"),
            (_unlabelled_total(lines), "is a total of the others, or their highest or lowest"),
            (_whole_among_fractions(lines), "holds whole numbers among fractions, as ids, ranks or flags would"),
        ):
            if line is not None:
                label = line + 1 if ids is None else examples([ids[line]])
                raise InputError(f"{place}: delete {kind} {label}, which would be ranked as scores. It {fault}.")


def _labelled_total(lines: Array, ids: Array | None) -> int | None:
    if ids is None:
        return None
    # A summary stands at an end and has no digit in its label, which spares a large gallery the full test.
    ends = np.append(ids[:MOST_SUMMARIES], ids[-MOST_SUMMARIES:]).tolist()
    if all(any(map(str.isdigit, each)) for each in ends):
        return None
    return next(iter(summary_columns(lines, ids.tolist())), None)


def _unlabelled_total(lines: Array) -> int | None:
    """The last column, if it is the sum, the highest or the lowest of the others."""
    last, others = lines[:, -1].astype(float), lines[:, :-1]
    if others.shape[1] < FEWEST_SUMMED or len(np.unique(last)) <= FEWEST_SUMMED:
        return None
    with np.errstate(all="ignore"):
        for statistic, rounding in ((partial(np.sum, dtype=float), 1e-3), (np.max, 0), (np.min, 0)):
            starts_so = np.isclose(last[0], statistic(others[0]), rounding, atol=0)
            if starts_so and np.allclose(last, statistic(others, axis=1), rounding, atol=0):
                return others.shape[1]
    return None


def _whole_among_fractions(lines: Array) -> int | None:
    width = lines.shape[1]
    if min(lines.shape) < FEWEST_CONTRASTED or lines.dtype.kind != "f":
        return None
    ends = np.r_[:MOST_SUMMARIES, width - MOST_SUMMARIES : width]
    is_whole = lines[:, ends] == np.round(lines[:, ends])
    all_whole = is_whole.all(axis=0)
    if all_whole.all() or is_whole[:, ~all_whole].mean() > 0.15:
        return None
    has_failed = (lines[:, ends] == lines[:, :1]).all(axis=1)
    for column in ends[all_whole]:
        _, repeats = np.unique(lines[~has_failed, column], return_counts=True)
        if repeats.sum() - repeats.max(initial=0) > 1:  # one number throughout is a template that failed
            return int(column)
    return None
