"""Parquet files."""

from pathlib import Path

import polars as pl

from recogstat.tables.cells import Cells, rows_after
from recogstat.tables.files import reading
from recogstat.tables.limits import BYTES_PER_TEXT_CELL, check_table_size

PARQUET_SUFFIXES = (".parquet", ".pq")
BYTES_PER_NUMBER = 6  # most have 4 or 8


def read_parquet(path: Path) -> Cells:
    """Every column with the type that it was saved in."""
    # An open file, since Polars would take the brackets and stars of a name as a pattern.
    with reading(path, "Parquet", pl.exceptions.PolarsError, pl.exceptions.PanicException), path.open("rb") as file:
        scan = pl.scan_parquet(file)
        rows, kinds = scan.select(pl.len()).collect().item(), scan.collect_schema().dtypes()
        row_bytes = sum(BYTES_PER_NUMBER if kind.is_numeric() else BYTES_PER_TEXT_CELL for kind in kinds)
        check_table_size(rows, len(kinds), rows * row_bytes, str(path))
        frame = pl.read_parquet(file)
    return Cells(frame, frame.columns, rows_after(0))
