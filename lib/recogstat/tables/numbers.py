"""Cells as numbers, whichever decimal sign they were written with."""

from collections.abc import Callable
from typing import NoReturn

import polars as pl

from recogstat.errors import examples

GAPS = ("", "nan", "na", "n/a", "#n/a", "none", "null")  # how people write that there is no number
THOUSANDS = r"^[+-]?[1-9]\d{0,2},\d{3}$"
TYPOGRAPHY = {"−": "-", "\u00a0": " ", "\u202f": " "}  # a true minus, and spaces that do not break
GROUPINGS = ((",", "."), (".", ","), (" ", ".,"), ("'", ".,"))  # a thousands separator, and its decimal signs

# Stops the run with a message about a row.
Fail = Callable[[int, str], NoReturn]


class NumberParser:
    """Parses the columns of one file, which must agree on a point or a comma as the decimal sign."""

    def __init__(self) -> None:
        self._example_of_sign: dict[str, str] = {}

    def parse(self, column: pl.Series, separator: str, fail: Fail) -> pl.Series:
        """Floats, and null for a cell that is no number."""
        if column.dtype.is_numeric() or column.dtype == pl.Boolean:
            return column.cast(pl.Float64)
        text = column.cast(pl.String)
        values = text.cast(pl.Float64, strict=False)
        expects_commas = separator == ";" or "," in self._example_of_sign

        if values.null_count() > text.null_count():
            text = _without_grouping(text.str.strip_chars().str.replace_many(TYPOGRAPHY))
            values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            with_comma = _numbers_with(",", text, values)
            if with_comma.any() and not expects_commas and text.filter(with_comma).str.contains(THOUSANDS).all():
                row = with_comma.arg_true()[0]
                fail(row, f"the comma in {text[row]!r} could mark decimals or thousands. Use a point.")
            self._note_sign(",", text, with_comma, fail)

        if expects_commas or self._example_of_sign:
            self._note_sign(".", text, _numbers_with(".", text, values), fail)
        return values

    def _note_sign(self, sign: str, text: pl.Series, with_sign: pl.Series, fail: Fail) -> None:
        if not with_sign.any():
            return
        row = with_sign.arg_true()[0]
        self._example_of_sign.setdefault(sign, text[row])
        if len(self._example_of_sign) > 1:
            both = examples(self._example_of_sign.values())
            fail(row, f"numbers hold both commas and points ({both}). Use one, and no thousands separator.")


def _without_grouping(text: pl.Series) -> pl.Series:
    """Drop the thousands separators, if a number such as 1,234.5 or 1 234,5 shows which sign that is."""
    for separator, decimal_sign in GROUPINGS:
        whole = rf"^[+-]?[1-9]\d{{0,2}}([{separator}]\d{{3}})+"
        if text.str.contains(rf"{whole}[{decimal_sign}]\d+$").any():
            is_grouped = text.str.contains(rf"{whole}([{decimal_sign}]\d+)?$").fill_null(False)
            return text.str.replace_all(separator, "", literal=True).zip_with(is_grouped, text)
    return text


def _numbers_with(sign: str, text: pl.Series, values: pl.Series) -> pl.Series:
    return text.str.contains(sign, literal=True) & values.is_not_null()


def split_vectors(column: pl.Series) -> pl.Series:
    """A column of lists, from one of lists, arrays, or text such as "[0.1, 0.2]" and NumPy's "[0.1 0.2]"."""
    if column.dtype == pl.Array:
        return column.arr.to_list()
    if column.dtype == pl.List:
        return column
    return column.cast(pl.String).str.extract_all(r"[^\s,;\[\](){}]+")
