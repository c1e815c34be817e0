"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from recogstat.errors import InputError, check_limit
from recogstat.tables.cells import SEARCHED_LINES, Cells, DescribeRow, HeaderScore, find_header
from recogstat.tables.files import read_utf8, reading
from recogstat.tables.limits import BYTES_PER_TEXT_CELL, check_table_size

SEPARATORS = ("\t", ";", "|", ",", " ")
SEARCHED_CHARACTERS = 20_000  # of each line, for its separator
STRUCTURED_TEXT = re.compile(rb'\s*(\{\s*"|\[\s*[\[{]|<\?xml)')
MOST_COLUMNS = 1_000_000
LONGEST_LINE = 50_000_000  # bytes


def read_delimited(path: Path, header_score: HeaderScore) -> Cells:
    """Every cell as text. The separator is the one that best splits a header, or else the data."""
    content = read_utf8(path)
    lines = _first_lines(path, content)
    if STRUCTURED_TEXT.match(content):
        raise InputError(f"{path}: this is JSON or XML, where a table is needed. Export it as CSV or Parquet.")
    with reading(path, "text", csv.Error):
        separator = _choose_separator([line[:SEARCHED_CHARACTERS] for line in lines], header_score)
        rows = [_split(line, separator) for line in lines]
    start, header = find_header(rows, header_score)
    width = len(header) if header else max(map(len, rows[start:]), default=0)
    check_limit("columns", width, str(path), "Save the numbers as .npy.", limit=MOST_COLUMNS)
    height = content.count(b"\n")
    check_table_size(height, width, height * width * BYTES_PER_TEXT_CELL + len(content), str(path))

    if separator == " ":
        content = _single_spaced(content)
    # One column more than the header has catches the rows that are too long.
    schema = {str(column): pl.String for column in range(width + 1)}
    space_before_quote = any(f'{separator} "' in line for line in lines)
    frame = None if space_before_quote else _parse_quickly(content, separator, start, schema)
    if frame is None:
        # Given an iterator, Polars takes the rows in batches, so they are never all held as Python lists.
        frame = pl.DataFrame(_parse_leniently(path, content, separator, start, len(schema)), schema, orient="row")

    describe_row = _lines_after(start, frame)
    too_long = frame[:, -1].str.strip_chars() != ""
    if too_long.any():
        raise InputError(
            f"{path}, {describe_row(too_long.arg_true()[0])}: more cells than the {width} columns above. "
            f"Put quotes around any value that holds {separator!r}, or name the extra column."
        )
    return Cells(frame[:, :-1], header, describe_row, separator)


def _first_lines(path: Path, content: bytes) -> list[str]:
    lines = list(islice(io.BytesIO(content), SEARCHED_LINES))
    longest = max(map(len, lines), default=0)
    check_limit("bytes in a line", longest, str(path), "Give a table with one row a line.", limit=LONGEST_LINE)
    return [line.decode().removesuffix("\n") for line in lines]


def _choose_separator(lines: list[str], header_score: HeaderScore) -> str:
    scores = {
        separator: max((header_score(_split(line, separator)) for line in lines), default=0) for separator in SEPARATORS
    }
    # Spaces come last: "probe subject,score" has names between its spaces too, and the comma is meant.
    best = max(SEPARATORS[:-1], key=scores.__getitem__)
    if scores[best]:
        return best
    if scores[" "]:
        return " "
    last_line = next((line for line in reversed(lines) if line.strip()), "")
    return next((separator for separator in SEPARATORS if len(_split(last_line, separator)) > 1), ",")


def _split(line: str, separator: str) -> list[str]:
    if separator not in line:
        return [line.strip().strip('"')]
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    elif separator == " ":
        cells = line.split()
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _single_spaced(content: bytes) -> bytes:
    """Columns that are lined up with spaces, as columns one space apart."""
    if content.startswith(b" ") or any(extra in content for extra in (b"  ", b" \n", b"\n ")):
        return re.sub(rb"(?m)^ +| +$| (?= )", b"", content)
    return content


def _parse_quickly(
    content: bytes, separator: str, skipped: int, schema: dict[str, type[pl.String]]
) -> pl.DataFrame | None:
    """The cells by Polars, or None if it cannot take the quotes."""
    try:
        return pl.read_csv(
            content,
            has_header=False,
            separator=separator,
            skip_lines=skipped,
            schema=schema,
            truncate_ragged_lines=True,
            missing_columns="insert",
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError:
        return None


def _parse_leniently(
    path: Path, content: bytes, separator: str, skipped: int, width: int
) -> Iterator[list[str | None]]:
    """For a space before a quote, or a bare one as in 5" tile. It is slow, but it names the line of a fault."""
    lines = islice(map(bytes.decode, io.BytesIO(content)), skipped, None)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    lines_read = 0
    try:
        for row in reader:
            yield [cell or None for cell in row[:width]] + [None] * (width - len(row))
            lines_read = reader.line_num
    except csv.Error:
        line = skipped + lines_read + 1
        raise InputError(f"{path}, line {line}: a quote is not closed. Close it or remove it.") from None


def _lines_after(skipped: int, frame: pl.DataFrame) -> DescribeRow:
    def describe_row(row: int) -> str:
        breaks_in_cells = frame.head(row).select(pl.all().str.count_matches("\n").sum()).sum_horizontal().item()
        return f"line {skipped + row + breaks_in_cells + 1}"

    return describe_row
