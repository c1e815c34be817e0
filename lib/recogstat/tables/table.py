"""A table whose columns are asked for by plain name, and given as ids, numbers or flags."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.tables.cells import DescribeRow, Sheet
from recogstat.tables.headings import simplify
from recogstat.tables.ids import as_text, factorized
from recogstat.tables.numbers import GAPS, NumberParser, split_vectors

YES = ("1", "true", "yes", "y", "t", "tp", "hit")
NO = ("0", "false", "no", "n", "f", "fp", "fa")


@dataclass
class Table:
    """Rows with columns under their own headings. It records which columns are used.

    Tables that are derived from it by `take`, `assign`, `with_columns` and `described_by` share that record.

    Attributes
    ----------
    name
        The file or role, for messages.
    frame
        The cells.
    candidates
        The headings that could be each plain column. Asking for one that has several stops the run.
    describe_row
        Where a row stands in its file.
    headed
        Whether a header row was found.
    separator
        What stands between the cells of a text file.
    renamed, dismissed
        The plain names for which the user chose a column, or said that there is none.
    passed_over
        The headings that could have been each plain column, but gave way to a surer spelling.
    sheet
        The sheet, if the file is a workbook.
    """

    name: str
    frame: pl.DataFrame
    candidates: dict[str, list[str]]
    describe_row: DescribeRow
    headed: bool = True
    separator: str = ""
    renamed: frozenset[str] = frozenset()
    dismissed: frozenset[str] = frozenset()
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    sheet: Sheet | None = None
    _used: set[str] = field(default_factory=set, repr=False)
    _parser: NumberParser = field(default_factory=NumberParser, repr=False)

    def __len__(self) -> int:
        return self.frame.height

    def has(self, *plain: str) -> bool:
        """Whether all these columns are there."""
        return all(name in self.candidates for name in plain)

    def where(self, row: int) -> str:
        """The file and line of a row."""
        return f"{self.name}, {self.describe_row(int(row))}"

    def fail(self, row: int, message: str) -> NoReturn:
        """Stop with a message about a row."""
        raise InputError(f"{self.where(row)}: {message}")

    def refuse(self, bad: Array | pl.Series, message: Callable[[int], str]) -> None:
        """Stop at the first bad row, if there is one, with the message for that row."""
        if bad.any():
            row = int(np.argmax(bad) if isinstance(bad, np.ndarray) else bad.arg_true()[0])
            self.fail(row, message(row))

    def use(self, *headings: str) -> None:
        """Record that these columns were used by way of `frame`."""
        self._used.update(headings)

    def unused(self) -> list[str]:
        """The headings of the columns that hold something and have not been used."""
        left = (column for column in self.frame if column.name not in self._used)
        return [column.name for column in left if column.null_count() < len(column)]

    def peek(self) -> "Table":
        """The same table, for a look at its columns that is not recorded as a use."""
        return replace(self, _used=set())

    def take(self, rows: Array | pl.Series | Sequence[int] | slice) -> "Table":
        """Some rows, by number, mask or slice. Messages still name their lines in the file."""
        kept = np.arange(len(self))[rows if isinstance(rows, slice) else _as_index(rows)]
        frame = self.frame[rows] if isinstance(rows, slice) else self.frame[kept]
        return replace(self, frame=frame, describe_row=lambda row: self.describe_row(int(kept[row])))

    def assign(self, headings: Mapping[str, str | None]) -> "Table":
        """The table with each plain name given to a heading, or to no column."""
        kept = {plain: found for plain, found in self.candidates.items() if plain not in headings}
        given = {plain: [heading] for plain, heading in headings.items() if heading is not None}
        return replace(self, candidates=kept | given)

    def with_columns(self, columns: Mapping[str, Any]) -> "Table":
        """The table with computed columns under these plain names. The file's own columns stay in `frame`."""
        headings = {plain: f"{plain} (computed)" if plain in self.frame else plain for plain in columns}
        self.use(*headings.values())
        frame = self.frame.with_columns(pl.Series(headings[plain], values) for plain, values in columns.items())
        return replace(self, frame=frame).assign(headings)

    def described_by(self, describe_row: DescribeRow) -> "Table":
        """The table with another way to say where a row stands."""
        return replace(self, describe_row=describe_row)

    def column(self, plain: str) -> pl.Series:
        """The cells of a column as they were read. It stops if no column, or more than one, could be meant."""
        found = self.candidates.get(plain, [])
        if len(found) > 1:
            raise InputError(
                f"{self.name}: {examples(found)} could each be the {plain} column. "
                f"Choose one with --columns {plain}=NAME."
            )
        if not found:
            first_row = self.frame.columns if self.headed or not len(self) else self.frame.row(0)
            raise InputError(
                f"{self.name}: no {plain} column among {examples(first_row, 12)}. "
                f"Name it in a header row, or point to it with --columns {plain}=NAME."
            )
        self.use(found[0])
        return self.frame[found[0]]

    def labels(self) -> dict[str, pl.Series]:
        """Every column under its simplified heading, and under its plain name. None is recorded as used."""
        by_plain = {simplify(name): self.frame[found[0]] for name, found in self.candidates.items() if len(found) == 1}
        return by_plain | {simplify(column.name): column for column in self.frame}

    def blank(self, plain: str) -> Array:
        """Whether each cell is empty, or a word for that such as NaN."""
        return _is_gap(self._flat_column(plain))

    def ids(self, plain: str, among: pl.Series | None = None) -> tuple[pl.Series, Array]:
        """The distinct ids as text, sorted, and each row's position among them.

        Given other sorted ids to look `among`, the positions are in those, and -1 for an id that is absent.
        """
        column = self._flat_column(plain)
        distinct, spread = factorized(column)
        text = as_text(distinct)
        if text.has_nulls() or "" in text:
            self.refuse(as_text(column).fill_null("") == "", lambda _: f"{column.name} is empty. Fill it in.")
        ids = text.unique().sort() if among is None else among
        positions = ids.search_sorted(text).to_numpy().astype(np.int64)
        if among is not None:
            positions[~text.is_in(among.implode()).to_numpy()] = -1
        return ids, spread(positions)

    def numbers(self, plain: str, *, gaps: bool = False) -> Array:
        """Finite floats. With `gaps`, an empty cell is NaN and infinities are allowed."""
        column = self._flat_column(plain)
        return self._floats(column, column.name if self.headed else "a cell", gaps, row_of=int)

    def matrix(self, headings: Sequence[str], *, gaps: bool = False) -> Array:
        """The numbers under several headings, with one row for each row of the table."""
        self.use(*headings)
        columns = self.frame[list(headings)]
        if len(set(columns.dtypes)) > 1:
            columns = columns.cast(pl.Float64 if all(kind.is_numeric() for kind in columns.dtypes) else pl.String)
        cells = pl.concat(columns.get_columns(), rechunk=True)  # one long column parses faster than many short ones
        values = self._floats(cells, "a cell", gaps, row_of=lambda cell: cell % len(self))
        return np.ascontiguousarray(values.reshape(len(headings), len(self)).T)

    def vectors(self, plain: str) -> Array:
        """A column with a list of numbers in each cell, as a matrix."""
        lists = split_vectors(self.column(plain))
        lengths = lists.list.len().fill_null(0).to_numpy()
        length = int(np.median(lengths)) if len(self) else 0
        self.refuse(lengths == 0, lambda _: f"{lists.name} is empty. Fill it in, or delete the row.")
        self.refuse(
            lengths != length,
            lambda row: f"{lists.name} has {lengths[row]} numbers, and most have {length}. Give all one length.",
        )
        cells = lists.explode() if len(self) else pl.Series(dtype=pl.Float64)
        self._check_flat(cells)
        values = self._floats(cells, f"a number of {lists.name}", False, row_of=lambda cell: cell // length)
        return values.reshape(len(self), length)

    def flags(self, plain: str, *, empty_is_no: bool = False) -> Array:
        """Booleans, from 1 and 0, true and false, or yes and no."""
        column = self._flat_column(plain)
        if column.dtype == pl.Boolean or column.dtype.is_integer():
            values = column.to_numpy()
            if ((values == 0) | (values == 1)).all():
                return values.astype(bool)
        text = as_text(column).fill_null("").str.to_lowercase().str.replace(r"[.,]0+$", "")
        known = YES + NO + GAPS if empty_is_no else YES + NO
        self.refuse(
            ~text.is_in(known), lambda row: f"{column.name} is {text[row][:80]!r}. Write 1 or 0, or true or false."
        )
        return text.is_in(YES).to_numpy()

    def _flat_column(self, plain: str) -> pl.Series:
        column = self.column(plain)
        self._check_flat(column)
        return column

    def _check_flat(self, column: pl.Series) -> None:
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
            raise InputError(
                f"{self.name}: the column {column.name!r} holds {column.dtype}. Give one number or id a cell."
            )

    def _floats(self, cells: pl.Series, what: str, gaps: bool, row_of: Callable[[int], int]) -> Array:
        """`row_of` gives the row of the table that each of the cells is from."""

        def fail(cell: int, message: str) -> NoReturn:
            self.fail(row_of(cell), message)

        values = self._parser.parse(cells, self.separator, fail).to_numpy()
        if np.isfinite(values).all():
            return values
        suspects = np.flatnonzero(np.isnan(values) if gaps else ~np.isfinite(values))
        if gaps:
            suspects = suspects[~_is_gap(cells[suspects])]
        if len(suspects):
            cell = cells[int(suspects[0])]
            shown = "empty" if cell in (None, "") else f"{examples([cell])}, which is no finite number"
            fail(int(suspects[0]), f"{what} is {shown}. Write a number, or delete the row.")
        return values


def _is_gap(cells: pl.Series) -> Array:
    if cells.dtype.is_numeric():
        return np.isnan(cells.cast(pl.Float64).to_numpy())
    text = cells.cast(pl.String).str.strip_chars().fill_null("")
    return text.str.to_lowercase().is_in(GAPS).to_numpy()


def _as_index(rows: Array | pl.Series | Sequence[int]) -> Array:
    return np.asarray(rows) if len(rows) else np.zeros(0, np.int64)
