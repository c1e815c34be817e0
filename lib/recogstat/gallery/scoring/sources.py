"""Where scores come from: a stored matrix, or embeddings compared on demand. Both hand out blocks of rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from recogstat.errors import InputError, nearest
from recogstat.estimate import Array
from recogstat.result import read_only

Rows = Array | slice
METRICS = ("cosine", "euclidean")
LOWEST = -3.4e38  # OpenBR writes the lowest float32, just under this, where it has no score
CACHE_BYTES = 2**22  # a block of this size stays in the processor's cache
TILE_CELLS = 2**14


@dataclass(frozen=True, eq=False)
class Matrix:
    """Stored scores, with probes in rows."""

    values: Array
    distance: bool = False
    failed_rows: Array | None = None  # rows and columns that hold a code for failure, and are handed out as NaN
    failed_columns: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def block_rows(self) -> int:
        return max(1, CACHE_BYTES // (self.shape[1] * self.values.itemsize))

    def block(self, rows: Rows, columns: Array | None = None) -> Array:
        """Similarities of some probes to some templates (all by default). A slice may give a read-only view."""
        picked = _pick(read_only(self.values), rows, columns)
        scores = picked.astype(np.result_type(picked.dtype, np.float32), copy=False)
        if self.distance:
            scores = -scores
        if self.failed_rows is not None and self.failed_columns is not None:
            failed_columns = self.failed_columns if columns is None else self.failed_columns[columns]
            scores = np.where(self.failed_rows[rows, None] | failed_columns, np.nan, scores)
        return scores

    def part(self, rows: Array, columns: Array) -> "Matrix":
        """The rows and columns at these positions."""
        if self.values.flags.f_contiguous:
            return Matrix(_part(self.values.T, columns, rows).T, self.distance)
        return Matrix(_part(self.values, rows, columns), self.distance)

    def with_failures_marked(self) -> "Matrix":
        """A whole row or column of -inf, or of the lowest float32, is a sample that could not be enrolled."""
        if self.values.dtype.kind != "f":
            return self
        sign = -1 if self.distance else 1
        failed_rows = _rows_of_lowest(self.values, sign)
        failed_columns = _rows_of_lowest(self.values.T, sign)
        if not failed_rows.any() and not failed_columns.any():
            return self
        return replace(self, failed_rows=failed_rows, failed_columns=failed_columns)


def _part(values: Array, rows: Array, columns: Array) -> Array:
    if len(rows) < len(values):
        values = values[rows]
    return values.take(columns, axis=1) if len(columns) < values.shape[1] else values


def _pick(values: Array, rows: Rows, columns: Array | None) -> Array:
    if columns is None:
        return _in_row_order(values[rows])
    if 4 * len(columns) > values.shape[1]:
        return _in_row_order(values[rows]).take(columns, axis=1)
    return values[rows, columns] if isinstance(rows, slice) else values[np.ix_(rows, columns)]


def _in_row_order(values: Array) -> Array:
    """MATLAB stores by columns. Copying such rows a tile at a time is four times as fast as all at once."""
    if values.strides[1] <= values.strides[0]:
        return values
    ordered, step = np.empty(values.shape, values.dtype), max(1, TILE_CELLS // max(len(values), 1))
    for start in range(0, values.shape[1], step):
        ordered[:, start : start + step] = values[:, start : start + step]
    return ordered


def _rows_of_lowest(values: Array, sign: int) -> Array:
    """Only rows that start with the code are read on, so a sound matrix costs one column."""
    failed = sign * values[:, 0].astype(float) <= LOWEST
    if failed.any():
        step = max(1, CACHE_BYTES // int(failed.sum()))
        for start in range(0, values.shape[1], step):
            failed[failed] = ~(sign * values[failed, start : start + step].astype(float) > LOWEST).any(axis=1)
    return failed


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Cosine similarity, or Euclidean distance with its sign turned. A vector that is not finite has failed."""

    probes: Array
    templates: Array
    metric: str

    @property
    def distance(self) -> bool:
        return self.metric == "euclidean"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.probes), len(self.templates)

    @property
    def block_rows(self) -> int:
        """Enough for a fast matrix product, in under a gigabyte."""
        return min(max(3 * 2**26 // len(self.templates), 1), 512)

    def block(self, rows: Rows, columns: Array | None = None) -> Array:
        """Similarities of some probes to some templates (all by default)."""
        probes, templates = self._prepared
        picked = slice(None) if columns is None else columns
        if self.metric == "cosine":
            return probes[rows] @ templates[picked].T
        scores = -2 * probes[rows] @ templates[picked].T
        template_squares = self._template_squares[picked]
        for row, square in zip(scores, _squares(probes[rows])):  # a row at a time stays in the cache
            row += template_squares
            row += square
            np.abs(row, out=row)
            np.sqrt(row, out=row)
            np.negative(row, out=row)
        return scores

    def part(self, rows: Array, columns: Array) -> "Embeddings":
        """The probes and templates at these positions."""
        return Embeddings(self.probes[rows], self.templates[columns], self.metric)

    @cached_property
    def _prepared(self) -> list[Array]:
        # Double precision gives the same figures on every machine. Only a large set needs the speed of single.
        small = len(self.probes) * len(self.templates) <= 10**8 and self.templates.size <= 10**7
        kind = np.result_type(self.probes.dtype, self.templates.dtype, np.float64 if small else np.float32)
        sides = [vectors.astype(kind, copy=False) for vectors in (self.probes, self.templates)]
        if self.metric == "cosine":
            return [_of_unit_length(vectors) for vectors in sides]
        # Centring keeps |p|² + |t|² - 2p·t from cancelling; a whole-number centre keeps exact ties exact.
        usable = np.isfinite(self.templates).all(axis=1, keepdims=True)
        centre = np.round(self.templates.sum(axis=0, where=usable, dtype=float) / max(usable.sum(), 1))
        sides = [vectors - centre.astype(kind) for vectors in sides]
        for vectors in sides:
            vectors[~np.isfinite(_squares(vectors))] = np.nan
        return sides

    @cached_property
    def _template_squares(self) -> Array:
        return _squares(self._prepared[1])


Source = Matrix | Embeddings


def _squares(vectors: Array) -> Array:
    return np.einsum("ij,ij->i", vectors, vectors)


def _of_unit_length(vectors: Array) -> Array:
    squares = _squares(vectors)
    usable = (squares > 0) & np.isfinite(squares)
    return vectors / np.sqrt(np.where(usable, squares, np.nan))[:, None]


def checked_embeddings(probes: Any, templates: Any, metric: str, place: str) -> Embeddings:
    if metric not in METRICS:
        raise InputError(f"The metric {metric!r} is unknown. {nearest(metric, METRICS)}")
    probes = numbers(probes, "the probe embeddings", place)
    templates = numbers(templates, "the gallery embeddings", place)
    if probes.shape[1] != templates.shape[1]:
        raise InputError(
            f"{place}: probes have {probes.shape[1]} dimensions and templates {templates.shape[1]}. "
            "Save both from the same model, one vector a row."
        )
    return Embeddings(probes, templates, metric)


def numbers(values: Any, what: str, place: str) -> Array:
    """A table of numbers as an array, without a copy."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{place}: the rows of {what} differ in length. Give a full table.") from None
    if array.ndim > 2 and array.size == len(array) * max(array.shape[1:]):  # a network's batch or pooling axes of 1
        array = array.reshape(len(array), max(array.shape[1:]))
    if array.ndim != 2 or array.dtype.kind not in "fiub" or not array.size:
        raise InputError(
            f"{place}: {what} must be a table of numbers, but has shape {array.shape} and type {array.dtype}. "
            "Save it with one row for each sample."
        )
    return array


def spread_rows(count: int, most: int) -> Array:
    """Up to `most` of `count` rows, evenly spaced: enough to judge a fault that runs through all of them."""
    return np.arange(min(count, most)) * count // min(count, most)
