"""Parquet files."""

from pathlib import Path

import polars as pl

from recogstat.tables.cells import Cells, rows_after
from recogstat.tables.files import reading
from recogstat.tables.limits import check_table_size

PARQUET_SUFFIXES = (".parquet", ".pq")


def read_parquet(path: Path) -> Cells:
    """Every column with the type that it was saved in."""
    # An open file, since Polars would take the brackets and stars of a name as a pattern.
    with reading(path, "Parquet", pl.exceptions.PolarsError, pl.exceptions.PanicException), path.open("rb") as file:
        scan = pl.scan_parquet(file)
        check_table_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), str(path))
        frame = pl.read_parquet(file)
    return Cells(frame, frame.columns, rows_after(0))
