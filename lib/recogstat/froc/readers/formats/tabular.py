"""Tables with headings: delimited text, workbooks, Parquet and data frames. SpaceNet's CSV files are among them."""

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.readers.formats.geometries import placed, polygons
from recogstat.froc.readers.headings import BOX, CORNERS, SPELLINGS
from recogstat.froc.readers.layer import Layer, has_positions
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, read_table, simplify

WKT = r"(?i)^\s*(multi|geometry)?(point|polygon|linestring|collection)\s*[zm]*\s*(\(|empty)"


def owns(source: Source) -> bool:
    return not source.is_folder


def read(source: Source) -> Layer:
    table = read_table(source.given, SPELLINGS, source.options.renames, role=source.role, least=1)
    table = _with_names_of_ids(table)
    if table.has("z", "width", "height") and not table.has("depth") and "d" in table.frame:  # elsewhere, a diameter
        table = table.assign({"depth": "d"})
    if _is_placed_by_geometry(table, source.options.radius):
        return _with_geometry_column(table)
    layer = _with_numbered_corners(table)
    if source.role == "detections" and "bbox" in table.frame and not has_positions(layer) and not table.has("hit"):
        raise InputError(f"{table.name}: split bbox into four columns, such as x_min, y_min, width and height.")
    return layer


def _with_names_of_ids(table: Table) -> Table:
    """Ultralytics' tables have the class's id under `class`, and its name under `name`."""
    if "name" not in table.frame or table.has("class_name") or table.candidates.get("class") != ["class"]:
        return table
    pairs = table.frame["class", "name"].unique()
    is_one_to_one = pairs["class"].is_unique().all() and pairs["name"].is_unique().all()
    return table.assign({"class_name": "name"}) if is_one_to_one else table


def _is_placed_by_geometry(table: Table, radius: float | None) -> bool:
    """Whether a geometry column gives the positions. Beside other coordinates, only polygons to overlap do."""
    if not table.has("outline") or not len(table):
        return False
    if "outline" in table.renamed or not any(table.has(plain) for plain in ("x", "longitude", "x_min", "x1")):
        return True
    if table.renamed & {"x", "longitude", "x_min"} or (radius is not None and table.has("x")):
        return False
    cells = table.frame[table.candidates["outline"][0]].drop_nulls()
    if cells.dtype != pl.String:
        return cells.dtype in (pl.Binary, pl.Object)
    return bool((cells.str.contains(WKT) & cells.str.contains("(?i)polygon")).any())


def _with_geometry_column(table: Table) -> Layer:
    column = table.column("outline")
    heading = simplify(column.name)
    is_spacenet = heading.startswith("polygonwkt")
    crs = "OGC:CRS84" if heading == "polygonwktgeo" else None
    return placed(Layer(table, "SpaceNet" if is_spacenet else "table", crs=crs), _parse_geometries(table, column))


def _parse_geometries(table: Table, column: pl.Series) -> Array:
    """Shapely's geometries from WKT, WKB or a GeoPandas column, with None for an empty cell."""
    import shapely

    if column.dtype == pl.Object:
        cells = np.array(column.to_list(), object)
        blank = shapely.is_missing(cells)
        geometries = np.where(shapely.is_geometry(cells), cells, np.array(None))
    elif column.dtype == pl.Binary:
        blank = column.is_null().to_numpy()
        geometries = shapely.from_wkb(column.to_numpy(), on_invalid="fix")
    else:
        blank = table.blank("outline")
        with np.errstate(invalid="ignore", over="ignore"):
            geometries = shapely.from_wkt(column.cast(pl.String).to_numpy(), on_invalid="fix")
    table.refuse(
        shapely.is_missing(geometries) & ~blank,
        lambda _: f"{column.name} is not whole WKT. Write it as in POLYGON ((0 0, 4 0, 4 3, 0 0)).",
    )
    return geometries


def _with_numbered_corners(table: Table) -> Layer:
    """Two numbered corners make an upright box, four a quadrilateral, and any other number an outline."""
    headings = {simplify(heading): heading for heading in table.frame.columns}
    headings |= {plain: found[0] for plain, found in table.candidates.items() if plain[-1].isdigit()}
    first = 0 if "x0" in headings and "y0" in headings else 1
    last = first
    while f"x{last + 1}" in headings and f"y{last + 1}" in headings:
        last += 1
    corners = [headings.get(f"{axis}{number}") for number in range(first, last + 1) for axis in "xy"]
    table = table.assign({f"{axis}{number}": None for number in range(5) for axis in "xyz"})
    if None in corners or ("x_min" in table.renamed and len(corners) > 4):
        return Layer(table, "table")
    if len(corners) <= 4:
        ends = dict(zip(BOX, corners)) | {"z_min": headings.get(f"z{first}"), "z_max": headings.get(f"z{first + 1}")}
        return Layer(table.assign({plain: ends[plain] for plain in ends if not table.has(plain)}), "table")
    table = table.assign(dict.fromkeys(BOX))
    if len(corners) == len(CORNERS):
        return Layer(table.assign(dict(zip(CORNERS, corners))), "table")
    return _with_outline_columns(table, [str(heading) for heading in corners])


def _with_outline_columns(table: Table, headings: list[str]) -> Layer:
    """An outline with fewer corners than there are columns leaves the last ones empty."""
    corners = table.matrix(headings, gaps=True).reshape(len(table), len(headings) // 2, 2)
    given = np.isfinite(corners[..., 0]) & np.isfinite(corners[..., 1])
    counts = given.sum(axis=1)
    table.refuse(
        ((counts > 0) & (counts < 3)) | (~given & ~np.isnan(corners).all(axis=2)).any(axis=1),
        lambda _: "the outline lacks a corner or half of one. Give x and y of three corners or more.",
    )
    outlines = np.full(len(table), None, object)
    outlines[counts > 0] = polygons(corners[given], counts[counts > 0])
    return placed(Layer(table, "table"), outlines)
