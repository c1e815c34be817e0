"""Tables that are already in memory: polars and pandas frames, and dicts of arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.tables.cells import Cells, rows_after


def read_frame(source: Any, name: str) -> Cells:
    """The columns with their own types. A named pandas index is a column too."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    frame = source if isinstance(source, pl.DataFrame) else _to_polars(source, name)
    return Cells(frame, frame.columns, rows_after(0))


def _to_polars(source: Any, name: str) -> pl.DataFrame:
    is_pandas = hasattr(source, "columns") and hasattr(source, "index")
    if is_pandas:
        levels = [level for level in source.index.names if level is not None and level not in source.columns]
        source = source.reset_index(levels) if levels else source
    elif not isinstance(source, Mapping):
        raise InputError(f"{name}: a {type(source).__name__} is no table. Give a path, a data frame or a dict.")
    try:
        return pl.DataFrame([_to_series(str(heading), values) for heading, values in source.items()])
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}. Give columns of one length, each named once.") from None


def _to_series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values.alias(name)
    if isinstance(values, list | tuple):
        return _from_objects(name, values)
    array = np.asarray(values)
    if array.dtype != object:
        return pl.Series(name, array)
    if hasattr(values, "isna"):  # pandas has several marks for a missing value
        array = values.to_numpy(object, na_value=None)
    return _from_objects(name, list(array))


def _from_objects(name: str, cells: Sequence[Any]) -> pl.Series:
    """Polars finds a common type for Python's own values, but would cut NumPy's to the type of the first."""
    kinds = set(map(type, cells))
    if kinds == {np.ndarray} and len({cell.dtype for cell in cells}) == 1:
        return pl.Series(name, cells)
    if any(issubclass(kind, np.generic | np.ndarray) for kind in kinds):
        cells = [cell.tolist() if isinstance(cell, np.generic | np.ndarray) else cell for cell in cells]
    return pl.Series(name, cells, strict=False)
