"""GeoPackage, shapefile and FlatGeobuf, through pyogrio."""

from recogstat.errors import InputError, examples
from recogstat.froc.readers.formats.geometries import feature_table, placed
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.source import Source, missing_geo_extra
from recogstat.read_log import ReadLog
from recogstat.tables import reading, roles_named
from recogstat.tables.cells import Sheet

# Each format's name, and its first bytes. GDAL goes by content, and could take another file for a link to follow.
FORMATS = {
    ".gpkg": ("GeoPackage", b"SQLite format 3"),
    ".shp": ("shapefile", b"\0\0\x27\x0a"),
    ".fgb": ("FlatGeobuf", b"fgb"),
}
SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")


def owns(source: Source) -> bool:
    return source.file_suffix in FORMATS


def read(source: Source) -> Layer:
    path = source.path
    format_name, signature = FORMATS[str(source.file_suffix)]
    with reading(path, format_name), path.open("rb") as file:
        if file.read(len(signature)) != signature:
            raise InputError(f"{path}: this is not a {format_name}. Export it again.")
    try:
        import pyogrio
        import pyogrio.raw
    except ImportError:
        raise missing_geo_extra(path, f"a {format_name}") from None
    import shapely

    with reading(path, format_name, RuntimeError, ValueError, shapely.errors.ShapelyError):
        names = [name for name, geometry_type in pyogrio.list_layers(path.absolute()) if geometry_type]
        chosen = _layer_for(source, names)
        meta, _, wkb, fields = pyogrio.raw.read(path.absolute(), layer=chosen, datetime_as_string=True)
        geometries = shapely.from_wkb(wkb, on_invalid="fix")
    table = feature_table(dict(zip(meta["fields"], fields)), len(geometries), source)
    if len(names) > 1:
        table.sheet = Sheet(path, chosen, tuple(names))  # so that the other layers are listed if they go unused
    parts = [path.with_suffix(ending) for ending in SHAPEFILE_PARTS] if format_name == "shapefile" else []
    log = ReadLog(files=tuple(part for part in parts if part.is_file()))
    return placed(Layer(table, format_name, crs=meta["crs"] or "", log=log), geometries)


def _layer_for(source: Source, names: list[str]) -> str:
    """The only layer, or the one that is named for the role."""
    if not names:
        raise InputError(f"{source.path}: no layer has points or polygons. Give one that has.")
    fitting = names if len(names) == 1 else [name for name in names if roles_named(name, source.role) == {source.role}]
    if len(fitting) != 1:
        raise InputError(
            f"{source.path}: it is not clear which layer holds the {source.role}: {examples(names, 8)}. "
            f"Name that layer {source.role!r}, or export it as a file of its own."
        )
    return fitting[0]
