"""A folder of small text files as one list of rows, each of fields between spaces."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.readers.layer import fixed_table
from recogstat.tables import Table, read_text, reading

SMALL_FILE_BYTES = 1 << 16
END_OF_FILE = b"\0"
BREAKS = b" \t\n" + END_OF_FILE
ALL_BUT_BREAKS = bytes(set(range(256)) - set(BREAKS))
BREAKS_TO_LINES = bytes.maketrans(BREAKS, b"\n" * len(BREAKS))


def first_fields(folder: Path, names: list[str]) -> list[str]:
    """The first row of the first file that has any."""
    for name in names:
        text = read_text(folder / name).strip()
        if text:
            return text.partition("\n")[0].split()
    return []


@dataclass(frozen=True)
class TextRows:
    """The rows that are not blank. The fields of all rows stand end to end, since rows differ in length."""

    folder: Path
    names: list[str]
    fields: pl.Series
    starts: Array  # where each row's fields start
    counts: Array  # how many it has
    file: Array  # its position in `names`
    line: Array

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def stems(self) -> pl.Series:
        """Each file's name without `.txt`."""
        return pl.Series(self.names, dtype=pl.String).str.head(-len(".txt"))

    def describe(self, row: int) -> str:
        return f"{self.names[self.file[row]]}, line {self.line[row]}"

    def table(self, columns: dict[str, Any]) -> Table:
        """A table of these columns, whose messages name the file and line of a row."""
        return fixed_table(self.folder, columns, self.describe)

    def refuse(self, bad: Array, message: Callable[[int], str]) -> None:
        self.table({}).refuse(bad, message)

    def field(self, index: int) -> pl.Series:
        """One field of each row, or null where a row is too short."""
        positions = pl.Series(self.starts + index).scatter(np.flatnonzero(self.counts <= index), None)
        return self.fields.gather(positions)

    def numbers(self) -> Array:
        """All the fields, each of which must be a number."""

        def describe_field(index: int) -> str:
            return self.describe(int(np.searchsorted(self.starts, index, side="right")) - 1)

        return fixed_table(self.folder, {"a field": self.fields}, describe_field).numbers("a field")

    def select(self, kept: Array) -> "TextRows":
        return replace(self, **{name: getattr(self, name)[kept] for name in ("starts", "counts", "file", "line")})


def read_rows(folder: Path, names: list[str], are_numbers: bool = False) -> TextRows:
    """All fields are parsed as one long column. The byte after each then tells where its row and its file end."""
    text = END_OF_FILE.join([*_read_all(folder, names), b""])
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    breaks = np.frombuffer(text.translate(None, ALL_BUT_BREAKS), np.uint8)
    fields = _parse_column(text.translate(BREAKS_TO_LINES), are_numbers)

    line_ends = np.flatnonzero((breaks == ord("\n")) | (breaks == ord(END_OF_FILE))) + 1
    blanks = fields.is_null().arg_true().to_numpy()
    row_ends = line_ends - np.searchsorted(blanks, line_ends)
    counts = np.diff(row_ends, prepend=0)
    lines_per_file = np.diff(np.flatnonzero(breaks[line_ends - 1] == ord(END_OF_FILE)), prepend=-1)
    file = np.repeat(np.arange(len(names)), lines_per_file)
    line = np.arange(1, len(file) + 1) - (np.cumsum(lines_per_file) - lines_per_file)[file]
    return TextRows(folder, names, fields.drop_nulls(), row_ends - counts, counts, file, line).select(counts > 0)


def _parse_column(lines: bytes, are_numbers: bool) -> pl.Series:
    """A blank line gives a null. Numbers that do not parse stay text, so that a message can show the wrong one."""

    def parse(kind: type[pl.DataType]) -> pl.Series:
        return pl.read_csv(b"field\n" + lines, separator="\t", quote_char=None, schema={"field": kind}).to_series()

    if are_numbers:
        with suppress(pl.exceptions.ComputeError):
            return parse(pl.Float64)
    return parse(pl.String)


def _read_all(folder: Path, names: list[str]) -> list[bytes]:
    """With bare descriptors, as Python's file objects cost more than reading a small file does."""
    contents = []
    prefix = f"{folder}{os.sep}"
    flags = os.O_RDONLY | getattr(os, "O_BINARY", 0)
    with reading(folder, "text"):
        for name in names:
            descriptor = os.open(prefix + name, flags)
            try:
                content = os.read(descriptor, SMALL_FILE_BYTES)
            finally:
                os.close(descriptor)
            is_plain = len(content) < SMALL_FILE_BYTES and content.isascii() and END_OF_FILE not in content
            contents.append(content if is_plain else read_text(folder / name).encode())
    return contents
