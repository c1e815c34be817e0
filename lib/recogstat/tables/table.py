"""The one reader of tables: finds columns by their usual names, and turns cells into ids, numbers and flags."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples, nearest
from recogstat.estimate import Array
from recogstat.tables.cells import Grid, frame_grid, read_grid

Spellings = Mapping[str, str]  # a plain column name, and its other spellings between spaces
Renames = Mapping[str, str] | Sequence[str] | None  # {"score": "conf"}, or ["score=conf"]

YES, NO = ("1", "true", "yes", "y", "t", "tp", "hit"), ("0", "false", "no", "n", "f", "fp", "fa")
NO_SCORE = ("", "nan", "na", "n/a", "#n/a", "none", "null")
SUMMARY_ROW = r"(?i)^((grand|sub)[ -]?)?(totals?|sum|mean|average)\b[\s:]*(\(.*\)|[a-z ]*:?)$"


@lru_cache(4096)
def simplify(name: str) -> str:
    """`Area (km²)` and `area_km2` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass
class Table:
    """Rows with columns under their own headings. `candidates` gives the headings that could be each plain column."""

    name: str
    frame: pl.DataFrame
    candidates: dict[str, list[str]]
    place: Callable[[int], str]
    headed: bool = True
    separator: str = ""
    renamed: frozenset[str] = frozenset()  # plain names that the user chose a column for
    _decimal_signs: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.frame.height

    def has(self, *plain: str) -> bool:
        return all(name in self.candidates for name in plain)

    def fail(self, row: int, message: str) -> NoReturn:
        raise InputError(f"{self.name}, {self.place(int(row))}: {message}")

    def refuse(self, bad: Array | pl.Series, message: Callable[[int], str]) -> None:
        """Stop at the first bad row, if there is one."""
        if bad.any():
            row = int(np.argmax(bad) if isinstance(bad, np.ndarray) else bad.arg_true()[0])
            self.fail(row, message(row))

    def column(self, plain: str) -> pl.Series:
        found = self.candidates.get(plain, [])
        if len(found) > 1:
            raise InputError(
                f"{self.name}: {examples(found)} could each be the {plain} column. "
                f"Choose one with --columns {plain}=NAME."
            )
        if not found:
            first = self.frame.columns if self.headed or not len(self) else self.frame.row(0)
            raise InputError(
                f"{self.name}: no {plain} column among {examples(first, 12)}. "
                f"Name it in a header row, or point to it with --columns {plain}=NAME."
            )
        return self.frame[found[0]]

    def ids(self, plain: str, among: pl.Series | None = None) -> tuple[pl.Series, Array]:
        """The distinct ids as text, sorted, and each row's position among them.

        Given other sorted ids to look `among`, the positions are in those, and -1 for an id that is absent.
        """
        column = self.column(plain)
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
            raise InputError(f"{self.name}: the column {column.name!r} holds {column.dtype}. Give ids as text.")
        distinct, spread = factorized(column)
        text = as_text(distinct)
        if text.null_count() or "" in text:
            self.refuse(as_text(column).fill_null("") == "", lambda _: f"{column.name} is empty. Fill it in.")
        ids = text.unique().sort() if among is None else among
        found = ids.search_sorted(text).to_numpy().astype(np.int64)
        if among is not None:
            found[(ids[np.minimum(found, len(ids) - 1)] != text).to_numpy()] = -1
        return ids, spread(found)

    def numbers(self, plain: str, *, gaps: bool = False) -> Array:
        """Floats. With `gaps`, an empty cell is NaN and infinities are allowed."""
        column = self.column(plain)
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
            raise InputError(f"{self.name}: the column {column.name!r} holds {column.dtype}. Give one number a cell.")
        values = self.parse(column).to_numpy()
        if not np.isfinite(values).all():
            bad = ~np.isfinite(values)
            if gaps:
                bad = np.isnan(values) & ~as_text(column).fill_null("").str.to_lowercase().is_in(NO_SCORE).to_numpy()
            self.refuse(bad, lambda row: not_a_number(column.name if self.headed else "a cell", column[row]))
        return values

    def parse(self, column: pl.Series) -> pl.Series:
        if column.dtype.is_numeric() or column.dtype == pl.Boolean:
            return column.cast(pl.Float64)
        text = column.cast(pl.String)
        values = text.cast(pl.Float64, strict=False)
        if values.null_count() > text.null_count():
            text = text.str.strip_chars().str.replace("−", "-", literal=True)
            values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            commas = text.str.contains(",", literal=True) & values.is_not_null()
            if commas.any():
                self._check_commas(text, commas)
        if self.separator == ";" or self._decimal_signs:
            self._note_sign(".", text, text.str.contains(".", literal=True) & values.is_not_null())
        return values

    def _check_commas(self, text: pl.Series, commas: pl.Series) -> None:
        known = self.separator == ";" or "," in self._decimal_signs
        if not known and text.filter(commas).str.contains(r"^[+-]?[1-9]\d{0,2},\d{3}$").all():
            self.refuse(
                commas, lambda row: f"the comma in {text[row]!r} could mark decimals or thousands. Use a point."
            )
        self._note_sign(",", text, commas)

    def _note_sign(self, sign: str, text: pl.Series, used: pl.Series) -> None:
        if used.any():
            row = used.arg_true()[0]
            self._decimal_signs.setdefault(sign, text[row])
            if len(self._decimal_signs) > 1:
                both = examples(self._decimal_signs.values())
                self.fail(row, f"numbers hold both commas and points ({both}). Use one, and no thousands separator.")

    def flags(self, plain: str, *, empty_is_no: bool = False) -> Array:
        column = self.column(plain)
        if column.dtype == pl.Boolean or column.dtype.is_integer():
            values = column.to_numpy()
            if ((values == 0) | (values == 1)).all():
                return values.astype(bool)
        text = as_text(column).fill_null("").str.to_lowercase().str.replace(r"[.,]0+$", "")
        known = text.is_in(YES + NO + (("", "nan") if empty_is_no else ()))
        self.refuse(~known, lambda row: f"{column.name} is {text[row][:80]!r}. Write 1 or 0, or true or false.")
        return text.is_in(YES).to_numpy()

    def labels(self) -> dict[str, pl.Series]:
        """Every column under its simplified heading, and under its plain name."""
        plain = {simplify(name): self.frame[found[0]] for name, found in self.candidates.items() if len(found) == 1}
        return plain | {simplify(column.name): column for column in self.frame}


def factorized(column: pl.Series) -> tuple[pl.Series, Callable[[Array], Array]]:
    """A column's distinct values, and a function that turns one number for each of those into one for each row."""
    if column.dtype.is_signed_integer() and len(column) and not column.null_count():
        values = column.to_numpy()
        if values.min() >= 0 and (largest := int(values.max())) < 4 * len(values) + 1000:  # a table beats hashing
            present = np.zeros(largest + 1, bool)
            present[values] = True
            return pl.Series(np.flatnonzero(present)), lambda numbers: numbers[present.cumsum() - 1].take(values)
    column = column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum, pl.Null) else column
    distinct = column.unique()
    return distinct, lambda numbers: column.replace_strict(distinct, numbers).to_numpy() if len(numbers) else numbers


def not_a_number(what: str, cell: object) -> str:
    shown = "empty" if cell is None or cell == "" else f"{examples([cell])}, which is no finite number"
    return f"{what} is {shown}. Write a number, or delete the row."


def as_text(column: pl.Series) -> pl.Series:
    """Cells as they would be typed: no spaces around them, one spelling of each accent, and 7 for the float 7.0."""
    if column.dtype.is_integer():
        return column.cast(pl.String)
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).str.strip_chars().str.normalize("NFC")


def rename_pairs(renames: Renames, spellings: Spellings) -> list[tuple[str, str]]:
    renames = renames.split(",") if isinstance(renames, str) else renames
    pairs = renames.items() if isinstance(renames, Mapping) else (each.partition("=")[::2] for each in renames or ())
    cleaned = [(plain.strip(), theirs.strip()) for plain, theirs in pairs]
    for plain, theirs in cleaned:
        if plain not in spellings:
            raise InputError(f"--columns: {plain!r} is no column that is read. {nearest(plain, spellings)}")
        if not theirs:
            raise InputError(f"--columns: {plain} has no heading after it. Write {plain}=HEADING.")
    return cleaned


def check_renames(renames: Renames, spellings: Spellings, tables: Sequence[Table]) -> None:
    headings = [heading for table in tables for heading in table.frame.columns]
    for plain in {plain for plain, _ in rename_pairs(renames, spellings)}:
        if not any(plain in table.renamed for table in tables):
            theirs = dict(rename_pairs(renames, spellings))[plain]
            raise InputError(f"--columns {plain}={theirs}: no file has that column. {nearest(theirs, headings)}")


def read_table(source: Any, spellings: Spellings, renames: Renames = None, *, role: str, least: int = 2) -> Table:
    """Read a path, a data frame or a dict of arrays. A header is the row with most known names, `least` at least."""
    known = {simplify(word): plain for plain, others in spellings.items() for word in (plain, *others.split())}
    chosen = {simplify(theirs): plain for plain, theirs in rename_pairs(renames, spellings)}

    def score(row: Sequence[str]) -> int:
        count = len({chosen.get(word) or known.get(word) for word in map(simplify, row[:500])} - {None})
        return count if count >= least else 0

    is_file = isinstance(source, str | os.PathLike)
    grid = read_grid(Path(source), score) if is_file else frame_grid(source, role)
    frame = grid.cells
    if grid.header is not None:
        frame = frame.rename(dict(zip(frame.columns, distinct_headings(grid.header))))
    words = dict(zip(frame.columns, map(simplify, grid.header or [])))
    renamed = frozenset(chosen[word] for word in words.values() if word in chosen)
    candidates: dict[str, list[str]] = {}
    for heading, word in words.items():
        if word in chosen or (word in known and known[word] not in renamed):
            candidates.setdefault(chosen.get(word) or known[word], []).append(heading)
    frame, place = without_blank_rows(frame, grid)
    if is_file and not words and frame.is_empty():
        raise InputError(f"{source}: the file is empty. A table needs at least its header row.")
    while is_file and not words and frame[:, -1].null_count() == frame.height:  # trailing separators
        frame = frame[:, :-1]
    table = Table(str(source) if is_file else role, frame, candidates, place, bool(words), grid.separator, renamed)
    first = (
        next((cell.strip() for cell in frame.row(-1) if isinstance(cell, str)), "") if is_file and len(table) else ""
    )
    if re.match(SUMMARY_ROW, first) and not any(
        (as_text(each[:-1]) == first).any() for each in frame.select(pl.col(str))
    ):
        table.fail(len(table) - 1, f"{first!r} looks like a summary row. Delete it, or move it up if it is data.")
    return table


def distinct_headings(header: list[str]) -> list[str]:
    seen: dict[str, None] = {}
    for number, heading in enumerate(header, 1):
        seen[heading if heading and heading not in seen else f"{heading} (column {number})".strip()] = None
    return list(seen)


def without_blank_rows(frame: pl.DataFrame, grid: Grid) -> tuple[pl.DataFrame, Callable[[int], str]]:
    if any(column.dtype != pl.String and not column.null_count() for column in frame):
        return frame, grid.place
    blank = pl.Series(np.full(frame.height, True))
    for column in reversed(frame.get_columns()):  # the last column is seldom empty, which ends the search at once
        blank &= column.str.strip_chars().fill_null("") == "" if column.dtype == pl.String else column.is_null()
        if not blank.any():
            return frame, grid.place
    kept = (~blank).arg_true()
    return frame[kept] if frame.width else frame, lambda row: grid.place(kept[row])
