"""Positions that come as geometries, not as columns: points become x and y, and polygons become outlines."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.readers.headings import ANGLE_COLUMNS, POSITION_COLUMNS, SPELLINGS
from recogstat.froc.readers.layer import Layer, short_name
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, read_table

OVERRULED = dict.fromkeys([*POSITION_COLUMNS, *ANGLE_COLUMNS, "width", "height", "depth"])  # by a geometry


def feature_table(properties: Mapping[str, Any], count: int, source: Source) -> Table:
    """The properties of a map's features. One with none is still a row."""
    numbers = "feature (number)"
    columns = {**properties, numbers: np.arange(count)} if count else {"score": np.zeros(0)}
    table = read_table(columns, SPELLINGS, source.options.renames, role=str(source.path))
    table.use(numbers)
    return table.described_by(lambda row: f"feature {row + 1}")


def placed(layer: Layer, geometries: Array) -> Layer:
    """The layer with its rows at these Shapely geometries, whatever its columns say. None marks an empty row."""
    import shapely

    kinds = shapely.GeometryType
    kind = shapely.get_type_id(geometries)
    empty = shapely.is_missing(geometries) | shapely.is_empty(geometries)
    is_point = np.isin(kind, [kinds.POINT, kinds.MULTIPOINT]) & (shapely.get_num_coordinates(geometries) == 1)
    is_polygon = np.isin(kind, [kinds.POLYGON, kinds.MULTIPOLYGON]) & ~empty
    table = layer.table
    table.refuse(
        ~(is_point | is_polygon | empty),
        lambda row: f"the geometry is a {geometries[row].geom_type}. Give a Point, a Polygon or a MultiPolygon.",
    )
    corners, owners = shapely.get_coordinates(geometries, include_z=True, return_index=True)
    broken = np.zeros(len(table), bool)
    broken[owners[~np.isfinite(corners[:, :2]).all(axis=1)]] = True
    table.refuse(broken, lambda _: "a coordinate is no finite number. Mend it, or delete the row.")
    layer = replace(layer, table=table.assign(OVERRULED), empty=empty)
    has_z = bool(np.nan_to_num(corners[:, 2]).any())
    if is_polygon.any():
        table.refuse(is_point, lambda _: "this is a point among polygons. Keep one kind of geometry in a file.")
        layer = replace(layer, outlines=shapely.force_2d(geometries) if shapely.has_z(geometries).any() else geometries)
    else:
        points = np.full((3, len(table)), np.nan)
        points[:, owners] = corners.T
        axes = "xyz" if has_z and layer.crs is None else "xy"  # on a map, a third number is only the ground's height
        layer = replace(layer, table=layer.table.with_columns(dict(zip(axes, points))))
    if has_z and not layer.table.has("z"):
        return layer.leaving(f"the altitudes in {short_name(table)}")
    return layer


def polygons(corners: Array, counts: Array) -> Array:
    """A polygon from each run of so many corners, which are rows of x and y. Each count is 3 or more."""
    import shapely

    if not len(counts):
        return np.zeros(0, object)
    return shapely.polygons(shapely.linearrings(corners, indices=np.repeat(np.arange(len(counts)), counts)))
