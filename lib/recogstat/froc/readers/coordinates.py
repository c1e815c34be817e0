"""One coordinate system for a whole study. Nothing is reprojected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.readers.layer import Layer, short_name
from recogstat.read_log import ReadLog

PIXELS = "pixels"
WGS_84 = "OGC:CRS84"  # what GeoJSON is in, unless it says otherwise
PIXEL_FORMATS = ("COCO", "YOLO", "Pascal VOC", "DOTA", "KAIST")
MAP_METRES = 10_000  # coordinates this large are not those of a picture in which others stay under 180


@dataclass(frozen=True)
class Coordinates:
    """What a study's coordinates mean."""

    name: str = ""  # the coordinate system's, such as "EPSG:32616"; empty unless they are on a map
    crs: str = ""  # the same, as pyproj takes it
    degrees: bool = False  # whether they are longitude and latitude
    normalized: bool = False  # whether they are shares of the picture's width and height

    def to_degrees(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Longitude and latitude on WGS 84, for coordinates that are on a map."""
        if self.crs == WGS_84:
            return x, y
        from pyproj import Transformer

        return Transformer.from_crs(self.crs, WGS_84, always_xy=True).transform(x, y)


DEGREES = Coordinates("WGS 84", WGS_84, degrees=True)


def one_crs(crs_of_file: Mapping[str, str]) -> str:
    """The coordinate system that all these files name, however they spell it, or "" if there are none."""
    file_of_crs = {crs: file for file, crs in crs_of_file.items()}
    first, *others = file_of_crs or [""]
    for other in others:
        one, two = (_parse(crs, file_of_crs[crs]) for crs in (first, other))
        if not one.equals(two, ignore_axis_order=True):
            raise InputError(
                f"{file_of_crs[first]} is in {_short_name(one)} and {file_of_crs[other]} is in {_short_name(two)}. "
                "Reproject one or, if one is only mislabelled, name the system of both with --crs."
            )
    return first


def with_one_system(layers: Sequence[Layer], chosen: str | None) -> tuple[list[Layer], Coordinates, ReadLog]:
    """Settle the coordinate system. If it is in degrees, each x and y becomes a longitude and latitude."""
    filled = [layer for layer in layers if len(layer.table)]
    unnamed = [layer for layer in filled if layer.crs == ""]
    named = {layer.table.name: layer.crs for layer in filled if layer.crs}
    notes = []
    if chosen:
        coordinates = Coordinates() if chosen.lower() == PIXELS else _described(chosen, "--crs")
    elif named:
        coordinates = _described(one_crs(named), next(iter(named)))
        _check_all_on_the_map(filled, coordinates, next(iter(named)))
    elif unnamed:
        coordinates = _guessed(unnamed, filled)
        meaning = "longitude and latitude, as they fit that range" if coordinates.degrees else "pixels or other lengths"
        notes.append(
            f"{short_name(unnamed[0].table)} names no coordinate system. Its coordinates are taken as {meaning}."
        )
    else:
        in_degrees = [layer.table.has("longitude") and not layer.table.has("x") for layer in filled]
        return list(layers), DEGREES if in_degrees and all(in_degrees) else Coordinates(), ReadLog()

    if coordinates.name and not notes:
        notes.append(f"The coordinates are in {coordinates.name}, whose unit is the {_unit(coordinates)}.")
    if coordinates.degrees:
        layers = [_in_degrees(layer, is_told=bool(chosen or named)) for layer in layers]
    return list(layers), coordinates, ReadLog(notes=tuple(notes))


def _parse(crs: str, place: str) -> Any:
    import pyproj

    try:
        return pyproj.CRS.from_user_input(crs).to_2d()
    except (pyproj.exceptions.CRSError, ValueError):
        raise InputError(
            f"{place}: the coordinate system {crs[:80]!r} is unknown. Give a code such as --crs EPSG:32616, or --crs "
            "pixels."
        ) from None


def _short_name(system: Any) -> str:
    authority = system.to_authority(min_confidence=100)
    return ":".join(authority) if authority else system.name


def _unit(coordinates: Coordinates) -> str:
    return _parse(coordinates.crs, coordinates.name).axis_info[0].unit_name


def _described(crs: str, place: str) -> Coordinates:
    system = _parse(crs, place)
    if not system.is_geographic and not system.is_projected:  # a site's own grid, or GeoPackage's "undefined"
        return Coordinates()
    coordinates = Coordinates(_short_name(system), crs, degrees=system.is_geographic)
    if coordinates.degrees and not _unit(coordinates).lower().startswith("degree"):
        raise InputError(f"{place}: {coordinates.name} counts in {_unit(coordinates)}s. Reproject it to EPSG:4326.")
    return coordinates


def _reach(layer: Layer) -> tuple[Array, Array]:
    """How far each row lies from the origin along x and along y."""
    if layer.outlines is None:
        return np.abs(layer.table.numbers("x")), np.abs(layer.table.numbers("y"))
    import shapely

    bounds = np.abs(shapely.bounds(layer.outlines))
    return bounds[:, ::2].max(axis=1), bounds[:, 1::2].max(axis=1)


def _fits_degrees(layer: Layer) -> bool:
    x, y = _reach(layer)
    return bool(x.max() <= 180 and y.max() <= 90)


def _check_all_on_the_map(layers: list[Layer], coordinates: Coordinates, named_file: str) -> None:
    if not coordinates.name:
        return
    for layer in layers:
        start = f"{named_file} is in {coordinates.name} and {layer.table.name} seems to be in"
        if layer.format in PIXEL_FORMATS:
            raise InputError(f"{start} pixels. Give both in the same coordinates or, if they are, add --crs pixels.")
        if layer.crs == "" and not coordinates.degrees and _fits_degrees(layer):
            raise InputError(f"{start} degrees. Reproject one or, if both are in it, add --crs {coordinates.name}.")


def _guessed(unnamed: list[Layer], layers: list[Layer]) -> Coordinates:
    """GeoJSON means degrees unless it says otherwise, but slide viewers write pixels without saying so."""
    if any(layer.format in PIXEL_FORMATS for layer in layers):
        return Coordinates()
    fitting = [layer for layer in unnamed if _fits_degrees(layer)]
    if len(fitting) == len(unnamed):
        return DEGREES
    far = [layer for layer in unnamed if max(reach.max() for reach in _reach(layer)) > MAP_METRES]
    if fitting and far:
        raise InputError(
            f"{fitting[0].table.name} seems to be in degrees, and {far[0].table.name} is not. Reproject one or, if "
            "both are in pixels, add --crs pixels."
        )
    return Coordinates()


def _in_degrees(layer: Layer, is_told: bool) -> Layer:
    """A table's x and y are taken for degrees only if the user or another file says so."""
    table = layer.table
    has_points = table.has("x", "y") and not table.has("longitude") and not table.has("width")
    if has_points and len(table) and layer.crs is None and not is_told:
        raise InputError(
            f"{table.name} has x and y, and another file is in longitude and latitude. If both are in degrees, "
            "add --crs EPSG:4326; if both are in pixels, --crs pixels."
        )
    if has_points or layer.outlines is not None:
        x, y = _reach(layer)
        table.refuse(
            (x > 360) | (y > 90),
            lambda _: (
                "this is no longitude and latitude. Are they swapped? If they are pixels, add --crs pixels; if they "
                "are in another system, name it with --crs."
            ),
        )
    if not has_points:
        return layer
    axes = {"longitude": table.column("x").name, "latitude": table.column("y").name, "x": None, "y": None}
    return replace(layer, table=table.assign(axes))
