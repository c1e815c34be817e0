"""What an input says of the samples along one side of its scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from recogstat.errors import InputError
from recogstat.estimate import Array


@dataclass(frozen=True, eq=False)
class Samples:
    """The probes or the templates. A field has one entry a sample, or is None where the input does not give it."""

    subjects: Any = None
    names: Any = None
    cameras: Any = None
    junk: Any = None  # whether the format marks the sample as one to leave out

    def checked(self, count: int, side: str, place: str) -> "Samples":
        """The same as arrays of text, with `count` entries each. `side` starts their names in a message."""
        subjects = None if self.subjects is None else as_ids(self.subjects, count, f"{side}ids", place)
        names = None if self.names is None else as_ids(self.names, count, f"{side}samples", place)
        cameras = None if self.cameras is None else as_ids(self.cameras, count, f"{side}cameras", place)
        return Samples(subjects, names, cameras, self.junk)

    def take(self, picked: Array) -> "Samples":
        return Samples(*(None if values is None else values[picked] for values in vars(self).values()))

    def updated(self, other: "Samples") -> "Samples":
        """These samples, with whatever `other` gives in place of their own."""
        given = {field: values for field, values in vars(other).items() if values is not None}
        return Samples(**(vars(self) | given))


def as_ids(values: ArrayLike, count: int, what: str, place: str) -> Array:
    """Ids as text, after checking that there are `count` of them and that none is empty."""
    is_text_column = isinstance(values, pl.Series) and values.dtype == pl.String and not values.has_nulls()
    ids = text_array(np.ravel(values).astype(str) if is_text_column else np.ravel(values))
    if len(ids) != count:
        raise InputError(f"{place}: {what} has {len(ids):,} entries where {count:,} are needed. Give one for each.")
    empty = ids == ""
    if empty.any():
        raise InputError(
            f"{place}: entry {empty.argmax() + 1:,} of {what} is empty or NaN. Fill it in. "
            "A distractor, or a probe without a mate, takes an id that no other sample has."
        )
    return ids


def text_array(values: Array) -> Array:
    """Whole numbers stored as floats, as MATLAB stores them, lose their `.0`. NaN and None become empty."""
    if values.dtype == object:
        return np.array([_cell_text(value) for value in values.flat], str).reshape(values.shape)
    if values.dtype.kind == "f":
        if not ((np.abs(values) < 2**53) & (values == np.round(values))).all():
            return np.where(np.isnan(values), "", values.astype(str))
        values = values.astype(np.int64)
    if values.dtype.kind in "iu" and values.size:
        # As narrow as they fit, since sorting text costs by its width.
        return values.astype(f"U{max(len(str(values.min())), len(str(values.max())))}")
    if values.dtype.kind == "S":
        values = np.strings.decode(values, "utf-8", "replace")
    return np.strings.strip(values.astype(str))


def _cell_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace").strip()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    is_missing = value is None or type(value).__name__ == "NAType"  # pandas' own missing value
    return "" if is_missing else str(value).strip()


def positions(wanted: Array, among: Array) -> Array:
    """Where each of `wanted` stands in `among`, whose entries are distinct; -1 if it is absent."""
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among, wanted, sorter=order) % len(among)]
    return np.where(among[found] == wanted, found, -1)


def ranges(starts: Array, lengths: Array) -> Array:
    """The runs `start, start + 1, …` of the given lengths, end to end."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum())
