"""Ids, which are always text: 007, 7 and NA are three."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.words import count


def as_text(column: pl.Series) -> pl.Series:
    """Cells as they would be typed: no spaces around, one spelling of each accent and space, and 7 for 7.0.

    Examples
    --------
    >>> as_text(pl.Series([7.0, 7.5, None])).to_list()
    ['7', '7.5', None]
    """
    if column.dtype.is_integer():
        return column.cast(pl.String)
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = column.cast(pl.String).str.strip_chars()
    is_ascii = (text.str.len_bytes() == text.str.len_chars()).all()  # far quicker to tell than to normalize
    return text if is_ascii else text.str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ")


def factorized(column: pl.Series) -> tuple[pl.Series, Callable[[Array], Array]]:
    """A column's distinct values, so that work is done once for each and not for each row.

    Returns
    -------
    distinct
        The values, in no fixed order.
    spread
        Turns one number for each distinct value into one for each row.

    Examples
    --------
    >>> distinct, spread = factorized(pl.Series(["ab", "c", "ab"]))
    >>> spread(distinct.str.len_chars().to_numpy()).tolist()
    [2, 1, 2]
    """
    if _holds_small_counts(column):  # a look-up table beats hashing
        values = column.to_numpy()
        present = np.zeros(int(values.max()) + 1, bool)
        present[values] = True
        return pl.Series(np.flatnonzero(present)), lambda numbers: numbers[present.cumsum() - 1].take(values)

    if column.dtype in (pl.Categorical, pl.Enum, pl.Null):
        column = column.cast(pl.String)
    distinct = column.unique()

    def spread(numbers: Array) -> Array:
        return column.replace_strict(distinct, numbers).to_numpy() if len(numbers) else numbers

    return distinct, spread


def _holds_small_counts(column: pl.Series) -> bool:
    if not column.dtype.is_signed_integer() or column.is_empty() or column.has_nulls():
        return False
    values = column.to_numpy()
    return bool(values.min() >= 0 and values.max() < 4 * len(values) + 1000)


def near_misses(ids: Iterable[Any], known: Iterable[Any]) -> dict[str, str]:
    """The ids that are not known, but would be but for leading zeros, a trailing `.0` or their case.

    Examples
    --------
    >>> near_misses(["7", "Tile_1", "8", "x"], ["007", "tile_01", "8"])
    {'7': '007', 'Tile_1': 'tile_01'}
    """
    given, listed = _distinct_text(ids), _distinct_text(known)
    absent = given.filter(~given.is_in(listed.implode()))
    if absent.is_empty():
        return {}
    ours = pl.DataFrame({"id": absent, "loose": _loosely(absent)})
    theirs = pl.DataFrame({"known": listed, "loose": _loosely(listed)}).sort("known").unique("loose", keep="first")
    pairs = ours.join(theirs, on="loose").sort("id")
    return dict(zip(pairs["id"], pairs["known"]))


def check_spelling(ids: Iterable[Any], known: Iterable[Any], name: str, known_name: str) -> None:
    """Stop if any id would be known but for zeros or case. `name` and `known_name` say where each list is from."""
    misses = near_misses(ids, known)
    if misses:
        ours, theirs = next(iter(misses.items()))
        raise InputError(
            f"{name}: {count(len(misses), 'id')} would match {known_name} but for zeros or letter case, such as "
            f"{ours[:80]!r} and {theirs[:80]!r}. Ids are text: spell them alike or, if they differ, rename one."
        )


def _distinct_text(ids: Iterable[Any]) -> pl.Series:
    if not isinstance(ids, pl.Series):
        is_typed = isinstance(ids, np.ndarray) and ids.dtype != object
        ids = pl.Series(ids if is_typed else list(ids), strict=False)
    return as_text(ids.unique()).drop_nulls()


def _loosely(ids: pl.Series) -> pl.Series:
    whole = ids.str.to_lowercase().str.replace(r"^(\d+)\.0+$", "${1}")
    return whole.str.replace_all(r"(^|[^\d.]|\D\.)0+(\d)", "${1}${2}")
