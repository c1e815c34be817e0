"""Which columns of a file make which shape, and their values, checked."""

import re

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import HIGHS, LOWS, Boxes
from recogstat.froc.geometry.points import DEGREES, Points
from recogstat.froc.geometry.polygons import sound_polygons
from recogstat.froc.geometry.protocol import Shapes
from recogstat.froc.geometry.quadrilaterals import CORNERS, Quadrilaterals
from recogstat.froc.matching.angles import angle_column, read_radians
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.rules import Rule
from recogstat.froc.readers import Layer
from recogstat.froc.readers.layer import short_name
from recogstat.tables import Table, simplify
from recogstat.words import count

AXES = ("x", "y", "z")
SIDES = ("width", "height", "depth")


def has_corner_box(table: Table) -> bool:
    return table.has("x_min", "y_min") and (table.has("x_max", "y_max") or table.has("width", "height"))


def has_area(layer: Layer) -> bool:
    """Whether the rows have a box or an outline."""
    table = layer.table
    if layer.outlines is not None or table.has(*CORNERS):
        return True
    return has_corner_box(table) or table.has("x", "y", "width", "height")


def has_point(layer: Layer) -> bool:
    return layer.table.has("x", "y") or layer.table.has(*DEGREES)


def has_solid_box(table: Table) -> bool:
    return table.has("z_min") or table.has("z", *SIDES)


def has_radius(table: Table) -> bool:
    return table.has("radius") or table.has("diameter")


def read_points(layer: Layer, rule: Rule, journal: Journal) -> Points:
    """Each row's point, or the centre of its box or outline."""
    table = layer.table
    names = DEGREES if rule.degrees else AXES[: rule.dimensions]
    if not len(table):
        return Points({name: np.zeros(0) for name in names})
    if rule.degrees and table.has(*DEGREES):
        positions = [table.numbers(axis) for axis in DEGREES]
    elif table.has("x", "y") or not has_area(layer):
        if table.has("x", "y", "width", "height") and not has_corner_box(table):
            check_is_centre(table)
        positions = [table.numbers("x"), table.numbers("y")]
    else:
        positions = read_areas(layer, rule, journal).centres()
    if len(positions) < rule.dimensions:
        if not table.has("z"):
            raise InputError(
                f"{table.name} has 2-D points, and another file 3-D points. "
                "Give z in all files, or leave it unread with --columns z=none."
            )
        positions.append(table.numbers("z"))
    points = Points(dict(zip(names, positions)))
    if rule.degrees:
        check_are_degrees(table, points)
    return points


def read_areas(layer: Layer, rule: Rule, journal: Journal) -> Shapes:
    """Each row's outline, corners or box: the first of those that the file has."""
    table = layer.table
    shapes: Shapes
    repaired = 0
    if not len(table):
        nothing = [np.zeros(0)] * rule.dimensions
        return Boxes.between(nothing, nothing)
    if layer.outlines is not None:
        shapes, repaired = sound_polygons(layer.outlines, rule.degrees)
    elif table.has(*CORNERS):
        shapes, repaired = Quadrilaterals({name: table.numbers(name) for name in CORNERS}).repaired()
    else:
        shapes = turned(read_boxes(table, rule), table, rule, journal)
    if repaired:
        journal.count("repaired_outlines", repaired)
        journal.notes.append(
            f"In {short_name(table)}, {count(repaired, 'self-crossing outline')} had to be repaired before matching."
        )
    if rule.criterion != "distance" and len(shapes[:1].centres()) != rule.dimensions:
        raise InputError(
            f"{table.name} has flat {shapes.noun}, and another file 3-D boxes. Give z_min and z_max in all files, "
            "or leave them unread with --columns z_min=none."
        )
    if rule.degrees:
        check_are_degrees(table, shapes)
    return shapes


def read_boxes(table: Table, rule: Rule) -> Boxes:
    dimensions = 3 if has_solid_box(table) else 2
    centred = table.has("x", "y", "width", "height") and not has_corner_box(table)
    if centred:
        check_is_centre(table)
    lows, highs = [], []
    for axis, side, low_name, high_name in list(zip(AXES, SIDES, LOWS, HIGHS))[:dimensions]:
        if table.has(axis, side) and not table.has(low_name):
            low = table.numbers(axis)
            if centred or names_centre(table, axis):  # beside a corner's x and y, a bare z is that corner's too
                low = low - table.numbers(side) / 2
        else:
            low = table.numbers(low_name)
        if table.has(side) and (centred or not table.has(high_name)):
            high = low + table.numbers(side)
        else:
            high = table.numbers(high_name)
        if rule.degrees and axis == "x":
            high = np.where(low - high > 180, high + 360, high)  # across the antimeridian
        check_runs_forwards(table, axis, low, high)
        lows.append(low)
        highs.append(high)
    return Boxes.between(lows, highs)


def turned(boxes: Boxes, table: Table, rule: Rule, journal: Journal) -> Shapes:
    """The boxes turned by the table's angles, if it has any that matter."""
    plain = angle_column(table)
    is_centred = not has_corner_box(table)
    if plain is None or (rule.criterion == "distance" and is_centred) or not table.numbers(plain).any():
        return boxes
    if not is_centred and plain not in table.renamed:
        raise InputError(
            f"{table.name}: the boxes have an angle, but could turn about their corner or their centre. For the "
            f"centre, add --columns {plain}={table.column(plain).name}. For a corner, give the centre in its place. If "
            f"the angle does not turn them, add --columns {plain}=none."
        )
    if has_solid_box(table):
        raise InputError(
            f"{table.name}: 3-D boxes with an angle cannot be intersected. Match their centres with --radius, or "
            "their footprints with --columns z=none."
        )
    return Quadrilaterals.from_angles(boxes.centres(), boxes.sides(), read_radians(table, plain, journal))


def read_radii(table: Table, radius: float | None, convention: Convention) -> Array:
    """The `radius` for all rows, or else each one's own."""
    if radius is not None or not len(table):
        return np.full(len(table), float(radius or 0))
    if table.has("radius", "diameter") and len(table.renamed & {"radius", "diameter"}) != 1:
        raise InputError(f"{table.name} has both a radius and a diameter. Choose with --columns radius=HEADING.")
    is_diameter = table.has("diameter") and "radius" not in table.renamed
    radii = table.numbers("diameter") / 2 if is_diameter else table.numbers("radius")
    if convention.unknown_diameter is not None:
        return np.where(radii < 0, convention.unknown_diameter / 2, radii)
    table.refuse(radii < 0, lambda _: "the size is negative. Give the real one, or --preset luna16 to read it as 10.")
    return radii


def names_centre(table: Table, axis: str) -> bool:
    """Whether the heading says more than the axis and a unit, as `cx` and `x_center` do."""
    return not re.fullmatch(rf"{axis}(p\w*|.?m|ft)?", simplify(table.column(axis).name))


def check_is_centre(table: Table) -> None:
    """Beside a width and a height, a bare x could be a box's corner, so it must be named or chosen as the centre."""
    if not names_centre(table, "x") and "x" not in table.renamed:
        heading, y_heading = table.column("x").name, table.column("y").name
        raise InputError(
            f"{table.name}: {heading} and {y_heading} could be a box's corner or its centre. Add "
            f"--columns x_min={heading},y_min={y_heading} for the corner, or --columns x={heading} for the centre."
        )


def check_runs_forwards(table: Table, axis: str, low: Array, high: Array) -> None:
    table.refuse(
        high < low,
        lambda row: (
            f"the box runs backwards, from {axis} = {low[row]:g} to {high[row]:g}. "
            "Put the smaller corner first, and name widths and heights as such."
        ),
    )


def check_are_degrees(table: Table, shapes: Shapes) -> None:
    longitude, latitude = shapes.centres()[:2]
    table.refuse(
        (np.abs(longitude) > 360) | (np.abs(latitude) > 90),
        lambda _: "this is no longitude and latitude. Are they swapped? Give all files the same coordinates.",
    )
