"""GeoJSON points and polygons: one file, or a folder with a file for each image."""

import re
from dataclasses import replace
from itertools import chain

import msgspec
import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.readers.coordinates import one_crs
from recogstat.froc.readers.formats.json_records import Record, as_columns, decode
from recogstat.froc.readers.geometries import at_points, feature_table, placed, polygons
from recogstat.froc.readers.layer import Layer, listing_of
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, stem

GEOJSON_KEY = re.compile(rb'"features"\s*:|"type"\s*:\s*"Feature')
SEARCHED_BYTES = 10_000
Position = list[float]
COORDINATES = {
    "Point": Position,
    "MultiPoint": list[Position],
    "Polygon": list[list[Position]],
    "MultiPolygon": list[list[list[Position]]],
}


class Geometry(msgspec.Struct, gc=False):
    type: str
    coordinates: msgspec.Raw = msgspec.Raw(b"[]")


class Feature(msgspec.Struct, gc=False):
    geometry: Geometry | None
    properties: Record | None = None


class Collection(msgspec.Struct):
    features: list[Feature]
    crs: Record | None = None


def owns(source: Source) -> bool:
    if source.file_suffix == ".json":
        return bool(GEOJSON_KEY.search(source.content[:SEARCHED_BYTES]))
    return source.file_suffix == ".geojson" or bool(source.files("JSON"))


def read(source: Source) -> Layer:
    files = [replace(source, given=source.path / name) for name in source.files("JSON")] or [source]
    collections = [_decode(file) for file in files]
    features = [feature for collection in collections for feature in collection.features]
    counts = [len(collection.features) for collection in collections]
    file_of_row = np.repeat(np.arange(len(files)), counts)
    first_rows = np.cumsum([0, *counts])

    def describe_row(row: int) -> str:
        place = f"feature {row - first_rows[file_of_row[row]] + 1}"
        return f"{files[file_of_row[row]].path.name}, {place}" if source.is_folder else place

    properties = as_columns([feature.properties or {} for feature in features])
    table = feature_table(properties, len(features), source).described_by(describe_row)
    named = {str(file.path): _crs_of(each) for file, each in zip(files, collections) if each.features}
    crs = source.options.crs or one_crs({file: name for file, name in named.items() if name})
    layer = Layer(table, "GeoJSON", crs=crs)
    if source.is_folder:
        images = pl.Series([stem(file.path) for file in files])
        table = table.with_columns({"image": images.gather(file_of_row)})
        layer = replace(layer, table=table, named_by_file=True, listing=listing_of(source.path, images))
    return _with_positions(layer, [feature.geometry for feature in features])


def _decode(file: Source) -> Collection:
    if not owns(file):
        raise InputError(
            f"{file.path}: this is not GeoJSON, and a folder of other JSON files, such as LabelMe's, is not read. "
            "Move it out of the folder, or export the folder as one COCO file."
        )
    document = decode(file.content, Collection | list[Feature], file.path, "a GeoJSON feature collection")
    return Collection(document) if isinstance(document, list) else document  # QuPath can write a bare list


def _crs_of(collection: Collection) -> str:
    properties = (collection.crs or {}).get("properties")
    if not isinstance(properties, dict):
        return ""
    return f"EPSG:{properties['code']}" if "code" in properties else str(properties.get("name") or "")


def _with_positions(layer: Layer, geometries: list[Geometry | None]) -> Layer:
    points = np.full((len(geometries), 3), np.nan)
    parts: dict[int, list[list[list[Position]]]] = {}  # each row's polygons, each a shell and its holes
    for row, geometry in enumerate(geometries):
        coordinates = _coordinates(layer.table, row, geometry) if geometry else None
        if not geometry or not coordinates:
            continue
        if geometry.type.endswith("Polygon"):
            parts[row] = [coordinates] if geometry.type == "Polygon" else coordinates
            continue
        position, *others = [coordinates] if geometry.type == "Point" else coordinates
        if others or len(position) < 2:
            layer.table.fail(row, f"the {geometry.type} is not one position. Give each point a feature, with x and y.")
        points[row, : len(position)] = position[:3]
    if not parts:
        return at_points(layer, points)
    return placed(layer, _as_shapely(layer.table, parts, points))


def _coordinates(table: Table, row: int, geometry: Geometry) -> list:
    if geometry.type not in COORDINATES:
        table.fail(row, f"the geometry is a {geometry.type[:40]}. Give a Point, a Polygon or a MultiPolygon.")
    try:
        return msgspec.json.decode(geometry.coordinates, type=COORDINATES[geometry.type])
    except ValueError:
        table.fail(row, f"the {geometry.type}'s coordinates are broken. Export it again.")


def _as_shapely(table: Table, parts: dict[int, list[list[list[Position]]]], points: Array) -> Array:
    """Built in bulk. Shapely's own GeoJSON parser is slower, and refuses a ring that is not closed."""
    import shapely

    rings: list[list[Position]] = []
    part_of_ring: list[int] = []
    row_of_part: list[int] = []
    for row, row_parts in parts.items():
        for part in filter(None, row_parts):
            if any(len(ring) < 3 or min(map(len, ring)) < 2 for ring in part):
                table.fail(row, "the Polygon's coordinates are broken. Give each ring three corners or more.")
            rings += part
            part_of_ring += [len(row_of_part)] * len(part)
            row_of_part.append(row)
    geometries = np.full(len(table), None, object)
    is_point = ~np.isnan(points[:, 0])
    geometries[is_point] = shapely.points(points[is_point, :2])
    if rings:
        corners = np.array([position[:2] for position in chain.from_iterable(rings)])
        shells = shapely.get_exterior_ring(polygons(corners, np.array([len(ring) for ring in rings])))
        pieces = shapely.polygons(shells, indices=part_of_ring)
        shapely.multipolygons(pieces, indices=row_of_part, out=geometries)
        is_alone = np.bincount(row_of_part)[row_of_part] == 1
        geometries[np.array(row_of_part)[is_alone]] = pieces[is_alone]
    return geometries
