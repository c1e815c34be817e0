"""Rows that only say that an image has nothing on it: blank, with no geometry, or with a box of zeros."""

from dataclasses import replace

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.readers.headings import CORNERS, POSITION_COLUMNS
from recogstat.froc.readers.layer import Layer, short_name
from recogstat.tables import Table
from recogstat.words import count

CODES_FOR_NONE = (0, -1)
SHAPES = (
    ("x_min", "y_min", "x_max", "y_max"),
    ("x_min", "y_min", "width", "height"),
    ("x", "y", "width", "height"),
    CORNERS,
)


def with_empty_rows_found(layer: Layer) -> Layer:
    """In COCO's files a box of zeros is a box like any other, and its own scorer counts it."""
    if layer.empty is not None or layer.format == "COCO" or not len(layer.table):
        return layer
    return replace(layer, empty=_blank(layer.table) | _coded(layer.table))


def without_empty_rows(layer: Layer, are_targets: bool) -> Layer:
    if layer.empty is None or not layer.empty.any():
        return layer
    empty = layer.empty
    if are_targets and layer.format == "table" and layer.outlines is None and layer.table.has("image"):
        layer.table.refuse(
            _blank(layer.table) & np.isin(layer.image, layer.image[~empty & (layer.image >= 0)]),
            lambda _: "the position is empty, but other rows give this image targets. Fill it in, or delete the row.",
        )
    if layer.format != "JAFROC":
        layer = layer.noting(
            f"{short_name(layer.table)} has {count(int(empty.sum()), 'row')} with no position. "
            "Such a row only says that its image was looked at."
        )
    return layer.select(~empty)


def _usable(table: Table, plain: str) -> bool:
    return len(table.candidates.get(plain, ())) == 1


def _blank(table: Table) -> Array:
    """A mark with a score and no position has lost it, and is left to be refused."""
    positions = [plain for plain in POSITION_COLUMNS if _usable(table, plain) and plain != "outline"]
    outcomes = [plain for plain in ("score", "hit") if _usable(table, plain)]
    if not positions and not table.has("hit"):
        return np.zeros(len(table), bool)
    peek = table.peek()
    blank = np.ones(len(table), bool)
    for plain in positions + outcomes:
        blank &= peek.blank(plain)
        if not blank.any():
            break
    return blank


def _coded(table: Table) -> Array:
    shape = next((columns for columns in SHAPES if all(_usable(table, plain) for plain in columns)), None)
    if shape is None:
        return np.zeros(len(table), bool)
    peek = table.peek()
    last = peek.numbers(shape[-1], gaps=True)
    coded = np.isin(last, CODES_FOR_NONE)
    for plain in shape[:-1]:
        if coded.any():
            coded &= peek.numbers(plain, gaps=True) == last
    return coded
