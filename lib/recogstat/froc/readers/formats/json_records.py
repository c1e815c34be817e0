"""What COCO and GeoJSON share: decoding, and records as columns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from recogstat.errors import InputError

Record = dict[str, Any]


def decode(content: bytes, kind: Any, path: Path, format_name: str) -> Any:
    """A JSON document as the given type, or a message that says where it departs from it."""
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}. Mend that entry, so that the file is {format_name}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is not UTF-8. Save it as UTF-8.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        byte = re.search(r"byte (\d+)", str(error))
        line = content.count(b"\n", 0, int(byte[1]) if byte else None) + 1
        raise InputError(
            f"{path}, line {line}: {error}. Export it again as one strict JSON document in UTF-8, with no NaN."
        ) from None


def flattened(record: Record, key: str) -> Record:
    """The record with the keys of an inner one as its own, as CVAT's `attributes` and QuPath's `measurements`."""
    inner = record.get(key)
    return inner | record | {key: None} if isinstance(inner, dict) else record


def as_columns(records: Sequence[Record], but: Sequence[str] = ()) -> dict[str, pl.Series]:
    """A column for each key that any record has."""
    keys = dict.fromkeys(chain.from_iterable(records))
    return {key: as_column([record.get(key) for record in records]) for key in keys if key not in but}


def as_column(values: list[Any]) -> pl.Series:
    """Values of one type keep it, and mixed ones become text. Of a list or an object, only a name is kept."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({float}, {str}, {bool}):
        return pl.Series(values)
    if kinds == {int}:
        with suppress(OverflowError, TypeError):
            return pl.Series(values, dtype=pl.Int64)
    return pl.Series(list(map(as_word, values)), dtype=pl.String)


def as_word(value: Any) -> str | None:
    if isinstance(value, dict):  # QuPath writes a class as {"name": "Tumor", "color": [200, 0, 0]}
        return str(value.get("name", "{…}"))
    if isinstance(value, list):
        return "[…]"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return None if value is None else str(value)
