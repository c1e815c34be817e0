"""GeoJSON points and polygons as a table."""

import re
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.froc.geometry.shapes import BOX, DEGREES, POSITIONS
from recogstat.froc.readers.json_files import Document, Record, properties
from recogstat.tables import Renames, Spellings, Table, read_table, stem


def features(
    documents: dict[Path, Document], source: Path, spellings: Spellings, renames: Renames
) -> tuple[Table, str]:
    """The features as rows, and the name of their coordinate system. Geometry overrules any property of position."""
    rows, boxes, places, systems, in_folder = [], [], [], {}, source.is_dir()
    for path, document in documents.items():
        if document.features:
            systems[system_of(document)] = path
        for number, feature in enumerate(document.features or [], 1):
            rows.append(feature.properties or {})
            boxes.append(box_around(feature.geometry, path, number))
            places.append((path, number))
    if len(systems) > 1:
        (first, one), (second, other), *_ = systems.items()
        raise InputError(f"{one} is in {first or 'no system'} and {other} in {second or 'none'}. Reproject one.")
    corners, system = np.reshape(boxes, (-1, 4)).T, next(iter(systems), "")
    # GeoJSON means degrees unless it says otherwise, but slide viewers write pixels without saying so.
    # EPSG's geographic systems have codes from 4000 to 9999, among projected ones whose coordinates are large.
    fits = (np.abs(corners[::2]) <= (360 if system else 180)).all() and (np.abs(corners[1::2]) <= 90).all()
    if rows and fits and re.fullmatch(r"|EPSG:([4-9]\d{3}|CRS\d+)", system):
        system = "degrees"
    kinds = {feature.geometry["type"] for document in documents.values() for feature in document.features or []}
    polygons = kinds != {"Point"}
    own: Record = dict(zip(BOX, corners)) if polygons else {}
    if system == "degrees" or not polygons:
        own |= dict(zip(DEGREES if system == "degrees" else "xy", (corners[:2] + corners[2:]) / 2))
    if in_folder:
        names = {path: stem(path) for path in documents}
        own["image"] = pl.Series([names[path] for path, _ in places], dtype=pl.String)
    columns = {f"{name} (GeoJSON)": values for name, values in own.items()}
    table = read_table(
        {**(properties(rows) if rows else {"score": pl.Series([])}), **columns}, spellings, renames, role=str(source)
    )
    table.candidates = {name: found for name, found in table.candidates.items() if name not in POSITIONS}
    table.candidates |= {name: [heading] for name, heading in zip(own, columns)}
    table.place = lambda row: f"{places[row][0].name}, " * in_folder + f"feature {places[row][1]}"
    return table, system


def system_of(document: Document) -> str:
    code = re.search(r"(\w+)['\"]?\W*$", str((document.crs or {}).get("properties", "")))
    return "" if not code else "degrees" if code[1] in ("4326", "CRS84") else f"EPSG:{code[1]}"


def box_around(geometry: Record, path: Path, number: int) -> tuple[float, ...]:
    kind, coordinates = geometry.get("type"), geometry.get("coordinates")
    try:
        if kind == "Point":
            x, y, *_ = msgspec.convert(coordinates, list[float])
            return x, y, x, y
        if kind in ("Polygon", "MultiPolygon"):
            polygons = msgspec.convert(
                [coordinates] if kind == "Polygon" else coordinates, list[list[list[list[float]]]]
            )
            xs, ys = zip(*(corner[:2] for polygon in polygons for corner in polygon[0]), strict=True)
            return min(xs), min(ys), max(xs), max(ys)
    except (ValueError, IndexError):
        raise InputError(f"{path}, feature {number}: the {kind}'s coordinates are broken. Export it again.") from None
    raise InputError(f"{path}, feature {number}: the geometry is {kind!r}. Give a Point or a Polygon.")
