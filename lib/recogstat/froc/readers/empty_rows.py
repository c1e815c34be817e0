"""Rows that only say that an image has nothing on it: blank, with no geometry, or with a code such as zeros."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.readers.headings import CORNERS, POSITION_COLUMNS
from recogstat.froc.readers.layer import Layer, short_name
from recogstat.tables import Table
from recogstat.words import count

CODES_FOR_NONE = (0, -1)
FEWEST_AT_ORIGIN = 3  # one point at (0, 0) may be real
CORNER_PIXEL = (0, 0, 1, 1)  # the box of "No finding" in Kaggle's contests
POSITIONS = [plain for plain in POSITION_COLUMNS if plain != "outline"]
POINT = ("x", "y")
SHAPES = (
    ("x_min", "y_min", "x_max", "y_max"),
    ("x_min", "y_min", "width", "height"),
    ("x", "y", "width", "height"),
    CORNERS,
    POINT,
)


def with_empty_rows_found(layer: Layer) -> Layer:
    """In COCO's files a box of zeros is a box like any other, and its own scorer counts it."""
    if layer.empty is not None or layer.format == "COCO":
        return layer
    table = layer.table.peek()
    shape = next((columns for columns in SHAPES if _usable(table, columns) == list(columns)), ())
    telling = _usable(table, [*shape[-1:], *POSITIONS, "hit"])
    if not telling:
        return layer
    codes: tuple[int, ...] = CODES_FOR_NONE if shape else ()
    if len(shape) == len(CORNER_PIXEL):
        codes += CORNER_PIXEL[-1:]
    suspects = _suspects(table.column(telling[0]), codes)
    if not len(suspects):
        return layer
    is_coded = _coded(table.take(suspects), shape)
    if shape == POINT and is_coded.any():
        is_coded[is_coded] = _are_codes_for_no_point(table, suspects[is_coded])
    if len(shape) == len(CORNER_PIXEL):
        is_coded |= _are_corner_pixels(table, suspects, shape)
    empty = np.zeros(len(table), bool)
    empty[suspects] = _blank(table.take(suspects)) | is_coded
    return replace(layer, empty=empty)


def without_empty_rows(layer: Layer, are_targets: bool) -> Layer:
    if layer.empty is None or not layer.empty.any():
        return layer
    empty = layer.empty
    if are_targets and layer.format == "table" and layer.outlines is None and layer.table.has("image"):
        beside_targets = layer.table.take(empty & np.isin(layer.image, layer.image[~empty]) & (layer.image >= 0))
        beside_targets.refuse(
            _blank(beside_targets.peek()),
            lambda _: "the position is empty, but other rows give this image targets. Fill it in, or delete the row.",
        )
    if layer.format != "JAFROC":
        layer = layer.noting(
            f"{short_name(layer.table)} has {count(int(empty.sum()), 'row')} with no position. "
            "Such a row only says that its image was looked at."
        )
    return layer.select(~empty)


def _suspects(cells: pl.Series, codes: Sequence[int]) -> Array:
    """Few rows are empty, so one quick look at one column picks those that could be."""
    if cells.dtype == pl.Boolean and not cells.has_nulls():
        return np.zeros(0, np.int64)
    if not cells.dtype.is_numeric() and cells.dtype != pl.String:
        return cells.is_null().arg_true().to_numpy()
    glance = cells.cast(pl.Float64, strict=False).to_numpy()
    return np.flatnonzero(np.isnan(glance) | np.isin(glance, codes))


def _usable(table: Table, names: Sequence[str]) -> list[str]:
    return [plain for plain in names if len(table.candidates.get(plain, ())) == 1]


def _blank(table: Table) -> Array:
    """A mark with a score and no position has lost it, and is left to be refused."""
    return np.all([_unscored(table), *map(table.blank, _usable(table, [*POSITIONS, "hit"]))], axis=0)


def _unscored(table: Table) -> Array:
    if not _usable(table, ["score"]):
        return np.ones(len(table), bool)
    return table.blank("score") | np.isin(table.numbers("score", gaps=True), CODES_FOR_NONE)


def _are_codes_for_no_point(table: Table, rows: Array) -> Array:
    """Of these rows at (0, 0) or (-1, -1), those that are alone on their image, in a file of positive coordinates."""
    x = table.numbers("x", gaps=True)
    others = np.delete(x, rows)
    if not table.has("image") or not (others > 0).any() or (others < 0).any():
        return np.zeros(len(rows), bool)
    is_alone = table.column("image").is_unique().to_numpy()[rows] & _unscored(table.take(rows))
    return is_alone & ((x[rows] < 0) | (is_alone.sum() >= FEWEST_AT_ORIGIN))


def _are_corner_pixels(table: Table, rows: Array, shape: Sequence[str]) -> Array:
    """Where coordinates are shares of the picture, the same numbers are the whole of it."""
    values = np.column_stack([table.take(rows).numbers(plain, gaps=True) for plain in shape])
    is_corner = (values == CORNER_PIXEL).all(axis=1)
    if not is_corner.any():
        return is_corner
    others = np.delete(table.numbers(shape[-1], gaps=True), rows)
    are_in_pixels = np.count_nonzero(others > 10) > len(others) / 2
    return is_corner & are_in_pixels


def _coded(table: Table, shape: Sequence[str]) -> Array:
    if not shape:
        return np.zeros(len(table), bool)
    values = np.array([table.numbers(plain, gaps=True) for plain in shape])
    return np.isin(values[0], CODES_FOR_NONE) & (values == values[0]).all(axis=0)
