"""GeoJSON points and polygons: one file, or a folder with a file for each image."""

import re
from dataclasses import replace

import msgspec
import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.readers.coordinates import one_crs
from recogstat.froc.readers.formats.geometries import feature_table, placed
from recogstat.froc.readers.formats.json_records import Record, as_columns, decode, flattened
from recogstat.froc.readers.layer import Layer, listing_of
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, stem

GEOJSON_KEY = re.compile(rb'"features"\s*:|"type"\s*:\s*"Feature')
SEARCHED_BYTES = 10_000


class Feature(msgspec.Struct, gc=False):
    geometry: msgspec.Raw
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

    properties = as_columns([flattened(feature.properties or {}, "measurements") for feature in features])
    table = feature_table(properties, len(features), source).described_by(describe_row)
    named = {str(file.path): _crs_of(each) for file, each in zip(files, collections) if each.features}
    crs = source.options.crs or one_crs({file: name for file, name in named.items() if name})
    layer = Layer(table, "GeoJSON", crs=crs)
    if source.is_folder:
        images = pl.Series([stem(file.path) for file in files])
        table = table.with_columns({"image": images.gather(file_of_row)})
        layer = replace(layer, table=table, named_by_file=True, listing=listing_of(source.path, images))
    return placed(layer, _parse_geometries(table, features))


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


def _parse_geometries(table: Table, features: list[Feature]) -> Array:
    import shapely

    texts = [bytes(feature.geometry) for feature in features]
    geometries = shapely.from_geojson(np.array(texts, object), on_invalid="ignore")
    for row in np.flatnonzero(shapely.is_missing(geometries)).tolist():
        if texts[row] == b"null":
            continue
        try:  # slower, but it closes a ring that is left open, as slide viewers leave them
            geometries[row] = shapely.geometry.shape(msgspec.json.decode(texts[row]))
        except (shapely.errors.ShapelyError, ValueError, TypeError, LookupError, AttributeError, OverflowError):
            table.fail(row, "the geometry's coordinates are broken. Export it again.")
    return geometries
