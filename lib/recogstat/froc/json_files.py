"""COCO and GeoJSON files as tables."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from recogstat.cells import read_text, stem
from recogstat.errors import InputError
from recogstat.tables import Table

Record = dict[str, Any]
BOX = ("x_min", "y_min", "x_max", "y_max")
DEGREES = ("4326", "CRS84", "4269", "4258", "4979", "4283", "7844", "4490", "4617", "4674", "6668")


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


def coco_boxes(document: Document | list[Annotation], path: Path) -> Table:
    records = (document.annotations or []) if isinstance(document, Document) else []
    try:
        boxes = msgspec.convert(records, list[Annotation]) if isinstance(document, Document) else document
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error} of the annotations. Give each an image_id and a bbox.") from None
    corners = np.fromiter(chain.from_iterable(box.bbox for box in boxes), float, 4 * len(boxes)).reshape(-1, 4)
    columns = {
        "image": cells([box.image_id for box in boxes]),
        "score": pl.Series([box.score for box in boxes], dtype=pl.Float64),
        **{name: pl.Series(values) for name, values in zip(("x_min", "y_min", "width", "height"), corners.T)},
    }
    if any(box.category_id is not None for box in boxes):
        columns["class"] = cells([box.category_id for box in boxes])
    extras = properties(records)
    flags: list[str] = [name for name in ("iscrowd", "ignore") if name in extras]
    if isinstance(document, Document) and "class" in columns:
        names = {str(each.get("id")): str(each.get("name")) for each in document.categories}
        extras["category"] = extras["class"] = columns["class"].cast(pl.String).replace(names)
    # The file's own `height` or `class` stays within reach of --by, beside the columns made here.
    frame = pl.DataFrame(extras | {f"{name} (COCO)": column for name, column in columns.items()})
    candidates = {name: [f"{name} (COCO)"] for name in columns} | {name: [name] for name in flags}
    return Table(str(path), frame, candidates, lambda row: f"box {row + 1}")


def coco_images(document: Document, path: Path) -> Table:
    frame = pl.DataFrame(properties(document.images or []))
    headings = {"image": "id", "picture": "file_name"} | {n: n for n in ("width", "height", "gsd_m", "area_km2")}
    candidates = {plain: [heading] for plain, heading in headings.items() if heading in frame}
    return Table(str(path), frame, candidates, lambda row: f"image {row + 1}")


def geojson(documents: dict[Path, Document], in_folder: bool) -> tuple[pl.DataFrame, Callable[[int], str], str]:
    """The features as rows, where each row came from, and the name of their coordinate system."""
    rows: list[Record] = []
    places: list[tuple[str, int]] = []
    systems = {}
    for path, document in documents.items():
        if document.features:
            systems[system_of(document)] = path
        for number, feature in enumerate(document.features or [], 1):
            own = {"image": stem(path)} if in_folder else {}
            rows.append((feature.properties or {}) | own | shape(feature.geometry, path, number))
            places.append((f"{path.name}, " if in_folder else "", number))
    if len(systems) > 1:
        (first, one), (second, other), *_ = systems.items()
        raise InputError(
            f"{one} is in {first or 'no system'} and {other} in {second or 'none'}. Reproject them to one."
        )
    empty: Record = {name: [] for name in ("image", "score", "x", "y", *BOX)}
    frame, system = pl.DataFrame(properties(rows) or empty), next(iter(systems), "")
    if rows and "x" in frame and "x_min" not in frame and system in ("", "degrees"):
        # GeoJSON means degrees unless it says otherwise, but slide viewers write pixels without saying so.
        x, y = (frame[axis].cast(pl.Float64).abs() for axis in "xy")
        if system or ((x <= 180).all() and (y <= 90).all()):
            frame, system = frame.rename({"x": "longitude", "y": "latitude"}), "degrees"
    return frame, lambda row: "{}feature {}".format(*places[row]), system


def system_of(document: Document) -> str:
    code = re.search(r"(\w+)['\"]?\W*$", str((document.crs or {}).get("properties", "")))
    return "" if not code else "degrees" if code[1] in DEGREES else f"EPSG:{code[1]}"


def shape(geometry: Record, path: Path, number: int) -> dict[str, float]:
    """A point, or the box around a polygon."""
    kind, coordinates = geometry.get("type"), geometry.get("coordinates")
    try:
        if kind == "Point":
            x, y, *_ = msgspec.convert(coordinates, list[float])
            return {"x": x, "y": y}
        if kind in ("Polygon", "MultiPolygon"):
            polygons = msgspec.convert(
                [coordinates] if kind == "Polygon" else coordinates, list[list[list[list[float]]]]
            )
            xs, ys = zip(*(corner[:2] for polygon in polygons for corner in polygon[0]), strict=True)
            return dict(zip(BOX, (min(xs), min(ys), max(xs), max(ys))))
    except (ValueError, IndexError):
        raise InputError(f"{path}, feature {number}: the {kind}'s coordinates are broken. Export it again.") from None
    raise InputError(f"{path}, feature {number}: the geometry is {kind!r}. Give a Point or a Polygon.")


def properties(records: Sequence[Record]) -> dict[str, pl.Series]:
    """A column for each key whose values are not lists or objects."""
    columns = {key: [record.get(key) for record in records] for key in dict.fromkeys(chain.from_iterable(records))}
    return {key: cells(values) for key, values in columns.items() if not {list, dict} & set(map(type, values))}


def cells(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {float} or kinds == {str} or (kinds == {int} and all(abs(each or 0) < 2**63 for each in set(values))):
        return pl.Series(values)
    return pl.Series([None if each is None else str(each).removesuffix(".0") for each in values], dtype=pl.String)
