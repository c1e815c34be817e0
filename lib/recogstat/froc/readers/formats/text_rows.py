"""A folder of small text files as one list of rows, each of fields between spaces."""

import codecs
import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.readers.layer import fixed_table
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, read_bytes, read_text, reading

NOT_ANNOTATIONS = re.compile(r"(?i)(classes|labels|readme.*|license|train|val|valid|test)\.txt")
SMALL_FILE_BYTES = 1 << 16


def annotation_files(source: Source) -> list[str]:
    """A folder's text files, without the lists and notes that tools leave among them."""
    return [name for name in source.files("text") if not NOT_ANNOTATIONS.fullmatch(name)]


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

    def field(self, index: int) -> pl.Series:
        """One field of each row, or null where a row is too short."""
        positions = pl.Series(self.starts + index).set(pl.Series(self.counts <= index), None)
        return self.fields.gather(positions)

    def numbers(self) -> Array:
        """All the fields, each of which must be a number."""

        def describe_field(index: int) -> str:
            return self.describe(int(np.searchsorted(self.starts, index, side="right")) - 1)

        return fixed_table(self.folder, {"a field": self.fields}, describe_field).numbers("a field")

    def select(self, kept: Array) -> "TextRows":
        return replace(
            self, starts=self.starts[kept], counts=self.counts[kept], file=self.file[kept], line=self.line[kept]
        )


def read_rows(folder: Path, names: list[str]) -> TextRows:
    contents = _read_all(folder, names)
    text = b"\n".join(contents)
    if not text.isascii() or b"\r" in text or b"\0" in text:
        contents = [_plain_text(folder / name, content) for name, content in zip(names, contents)]
        text = b"\n".join(contents)
    if b"\t" in text or b"  " in text:
        text = re.sub(rb"[ \t]+", b" ", text)
    lines = pl.Series([text.decode()]).str.split("\n")[0].str.strip_chars(" ")
    is_filled = lines != ""
    fields = lines.filter(is_filled).str.split(" ")
    counts = fields.list.len().to_numpy().astype(np.int64)

    lines_per_file = np.array([content.count(b"\n") + 1 for content in contents], np.int64)
    first_lines = np.cumsum(lines_per_file) - lines_per_file
    filled = is_filled.arg_true().to_numpy().astype(np.int64)
    file = np.repeat(np.arange(len(names)), lines_per_file)[filled]
    flat = fields.explode() if len(fields) else pl.Series(dtype=pl.String)
    return TextRows(folder, names, flat, np.cumsum(counts) - counts, counts, file, filled - first_lines[file] + 1)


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
            contents.append(content if len(content) < SMALL_FILE_BYTES else read_bytes(folder / name))
    return contents


def _plain_text(path: Path, content: bytes) -> bytes:
    """UTF-8 with no byte order mark, and with a line feed at each line's end."""
    content = content.removeprefix(codecs.BOM_UTF8)
    if content.isascii() and b"\0" not in content:
        return b"\n".join(content.splitlines())
    return read_text(path).encode()
