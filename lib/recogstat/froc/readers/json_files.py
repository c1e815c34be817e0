"""Decoding of COCO and GeoJSON files, and their records as columns."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from recogstat.errors import InputError
from recogstat.tables import read_text

Record = dict[str, Any]


class Annotation(msgspec.Struct, gc=False):
    image_id: int | float | str
    bbox: tuple[float, float, float, float]
    category_id: int | float | str | None = None
    score: float | None = None


class Feature(msgspec.Struct):
    geometry: Record
    properties: Record | None = None


class Document(msgspec.Struct):
    """A COCO data set, or a GeoJSON feature collection."""

    annotations: list[Record] | None = None
    images: list[Record] | None = None
    categories: list[Record] = []
    features: list[Feature] | None = None
    crs: Record | None = None


def decode(path: Path) -> Document | list[Annotation]:
    text = read_text(path)
    try:
        document = msgspec.json.decode(text, type=Document | list[Annotation])
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}. Mend that entry, so that the file is COCO or GeoJSON.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        byte = re.search(r"byte (\d+)", str(error))
        line = text.encode().count(b"\n", 0, int(byte[1]) if byte else None) + 1
        raise InputError(f"{path}, line {line}: {error}. Export it again as strict JSON, with no NaN.") from None
    if isinstance(document, Document) and document.annotations is None and document.features is None:
        raise InputError(f"{path}: neither COCO nor GeoJSON. Give a file with annotations, results or features.")
    return document


def properties(records: Sequence[Record]) -> dict[str, pl.Series]:
    """A column for each key whose values are not lists or objects."""
    columns = {key: [record.get(key) for record in records] for key in dict.fromkeys(chain.from_iterable(records))}
    return {key: cells(values) for key, values in columns.items() if not {list, dict} & set(map(type, values))}


def cells(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {float} or kinds == {str} or (kinds == {int} and all(abs(each or 0) < 2**63 for each in set(values))):
        return pl.Series(values)
    return pl.Series([None if each is None else str(each).removesuffix(".0") for each in values], dtype=pl.String)
