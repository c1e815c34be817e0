"""Files and frames as grids of cells, before any column has a meaning."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import LIMITS, InputError, check_limit

SEPARATORS = ("\t", ";", "|", ",", " ")
SEARCHED_LINES = 60

# How many known column names a row holds; 0 if it is no header.
HeaderScore = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Grid:
    """The rows under the header. `header` is None where no row looked like one."""

    cells: pl.DataFrame
    header: list[str] | None
    place: Callable[[int], str]  # where a row stands in its file
    separator: str = ""


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem(path: Path) -> str:
    return path.name if path.is_dir() else Path(re.sub(r"\.gz$", "", path.name, flags=re.I)).stem


@contextmanager
def reading(path: Path, kind: str, *faults: type[BaseException]) -> Iterator[None]:
    """Turn a missing file, and a library's complaint about a damaged one, into one message."""
    damage: tuple[type[BaseException], ...] = (OSError, EOFError, zlib.error, *faults)
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {(error.strerror or 'no such file').lower()}. Check the path.") from None
    except damage as error:
        cause = str(error).partition("\n")[0][:160]
        raise InputError(f"{path}: not a whole {kind} file ({cause}). Copy or save it again.") from None


def read_text(path: Path) -> str:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with reading(path, "text"), opener(path, "rt", encoding="utf-8-sig") as file:
        check_limit("bytes of text", path.stat().st_size, str(path), "Save it as Parquet or .npy.")
        try:
            text = file.read()
        except UnicodeDecodeError as error:
            line = len((error.object[: error.start] + b".").splitlines())
            raise InputError(f'{path}, line {line}: the text is not UTF-8. Save it as UTF-8 ("CSV UTF-8").') from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f'{path}, line {line}: this is binary or UTF-16. Save it as UTF-8 text ("CSV UTF-8").')
    return text


def read_grid(path: Path, score: HeaderScore) -> Grid:
    if suffix(path) in (".xlsx", ".xlsm", ".xls", ".ods"):
        return sheet_grid(path, score)
    if suffix(path) not in (".parquet", ".pq"):
        return text_grid(path, score)
    with reading(path, "Parquet", pl.exceptions.PolarsError, pl.exceptions.PanicException), path.open("rb") as file:
        check_limit("rows", pl.scan_parquet(file).select(pl.len()).collect().item(), str(path), "Split the file.")
        return frame_grid(pl.read_parquet(file), str(path))


def text_grid(path: Path, score: HeaderScore) -> Grid:
    text = read_text(path)
    head = re.match(rf"(?:.*\n?){{0,{SEARCHED_LINES}}}", text)
    lines = head[0].split("\n") if head else []
    with reading(path, "text", csv.Error):
        splits = {separator: [split(line, separator) for line in lines] for separator in SEPARATORS}
    # "probe subject,score" has names both between commas and between spaces, and commas are meant.
    separator = max(SEPARATORS, key=lambda each: max(map(score, splits[each])) * (0.01 if each == " " else 1))
    if not any(map(score, splits[separator])):
        last = max((index for index, line in enumerate(lines) if line.strip()), default=0)
        separator = next((each for each in SEPARATORS if len(splits[each][last]) > 1), ",")
    start, header = find_start(splits[separator], score)
    width = max(map(len, splits[separator][start - 1 : start] if header else splits[separator][start:]), default=0)
    if len(text) > LIMITS["rows"]:
        check_limit("rows", text.count("\n"), str(path), "Split the file.")
    if separator == " " and (text.startswith(" ") or any(extra in text for extra in ("  ", " \n", "\n "))):
        text = re.sub(r"(?m)^ +| +$| (?= )", "", text)
    # One column more than the header has catches rows that are too long.
    schema, cells = {str(column): pl.String for column in range(width + 1)}, None
    if not any(f'{separator} "' in line for line in lines):
        with suppress(pl.exceptions.PolarsError):
            ragged: dict[str, Any] = {
                "truncate_ragged_lines": True,
                "missing_columns": "insert",
                "raise_if_empty": False,
            }
            cells = pl.read_csv(
                text.encode(), has_header=False, separator=separator, skip_lines=start, schema=schema, **ragged
            )
    if cells is None:
        cells = pl.DataFrame(list(loosely_quoted(text, separator, len(schema), path, start)), schema, orient="row")

    def place(row: int) -> str:
        inner = cells.head(row).select(pl.all().str.count_matches("\n").sum()).sum_horizontal().item()
        return f"line {start + row + inner + 1}"

    for row in (cells[:, -1].str.strip_chars() != "").arg_true()[:1]:
        raise InputError(
            f"{path}, {place(row)}: more cells than the {width} columns above. "
            f"Put quotes around any value that holds {separator!r}, or name the extra column."
        )
    return Grid(cells[:, :-1], header, place, separator)


def split(line: str, separator: str) -> list[str]:
    if separator not in line:
        return [line.strip().strip('"')]
    if '"' not in line:
        return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def loosely_quoted(text: str, separator: str, width: int, path: Path, skipped: int) -> Iterator[list[str | None]]:
    """For what Polars cannot take: a space before a quote, or a bare one as in 5" tile. Slow, but it names a line."""
    lines = islice(io.StringIO(text), skipped, None)
    reader, line = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True), 0
    try:
        for row in reader:
            yield [cell or None for cell in row[:width]] + [None] * (width - len(row))
            line = reader.line_num
    except csv.Error:
        raise InputError(f"{path}, line {skipped + line + 1}: a quote is not closed. Close it or remove it.") from None


def find_start(rows: list[list[str]], score: HeaderScore) -> tuple[int, list[str] | None]:
    """The first row of data, and the header above it. Titles and notes before it are passed over."""
    scores = [score(row) for row in rows]
    if any(scores):
        best = scores.index(max(scores))
        return best + 1, rows[best]
    filled = [sum(map(bool, row)) for row in rows]
    least = max(max(filled, default=0) // 2 + 1, 1)
    return next((index for index, count in enumerate(filled) if count >= least), 0), None


def sheet_grid(path: Path, score: HeaderScore) -> Grid:
    import fastexcel

    def cells_of(name: str, kind: Any) -> pl.DataFrame:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()

    with reading(path, "spreadsheet", fastexcel.FastExcelError, pl.exceptions.PolarsError):
        book = fastexcel.read_excel(path.read_bytes())
        sheets = {name: cells for name in book.sheet_names if (cells := cells_of(name, "string")).height}
        heads = {
            name: [[(cell or "").strip() for cell in row] for row in cells.head(SEARCHED_LINES).rows()]
            for name, cells in sheets.items()
        }
        scores = {name: max(map(score, head)) for name, head in heads.items()}
        names = [name for name in scores if scores[name] == max(scores.values())]
        if len(names) != 1:
            raise InputError(f"{path}: {len(names)} sheets could be the table {names}. Save one sheet to each file.")
        cells = sheets[names[0]]
        # A number read as text is rounded to nine decimals, so take those that lost digits from a second reading.
        cells = pl.DataFrame(
            exact.cast(pl.String).zip_with((text.cast(pl.Float64, strict=False) != exact).fill_null(False), text)
            for text, exact in zip(cells, cells_of(names[0], "float"))
        )
    start, header = find_start(heads[names[0]], score)
    return Grid(cells[start:], header, lambda row: f"row {start + row + 1}")


def frame_grid(source: Any, name: str) -> Grid:
    """A polars or pandas frame, or a dict of arrays."""
    if not isinstance(source, pl.DataFrame):
        if not isinstance(source, Mapping) and not hasattr(source, "columns"):
            raise InputError(f"{name}: a {type(source).__name__} is no table. Give a path, a data frame or a dict.")
        if getattr(getattr(source, "index", None), "name", None) not in (None, *source):
            source = source.reset_index()
        try:
            source = pl.DataFrame([as_series(str(key), values) for key, values in source.items()])
        except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
            raise InputError(f"{name}: {error}. Give flat columns of one length, each named once.") from None
    return Grid(source, source.columns, lambda row: f"row {row + 1}")


def as_series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values.alias(name)
    if hasattr(values, "isna") and np.asarray(values).dtype == object:
        values = values.to_numpy(object, na_value=None)
    if isinstance(values, list | tuple) or np.asarray(values).dtype == object:
        return pl.Series(name, list(values), strict=False)
    return pl.Series(name, np.asarray(values))
