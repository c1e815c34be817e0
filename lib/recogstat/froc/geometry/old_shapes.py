"""Which columns place a mark or a target, and their values, checked."""

from dataclasses import dataclass

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.matching.conventions import Convention
from recogstat.tables import Table, simplify

Columns = dict[str, Array]
BOX = ("x_min", "y_min", "x_max", "y_max")
DEGREES = ("longitude", "latitude")
POSITIONS = {"x", "y", "z", *DEGREES, *BOX}


@dataclass(frozen=True)
class Rule:
    """What makes a hit: an IoU of at least `iou`, or a distance within `radius` (each target's own if None)."""

    axes: tuple[str, ...]
    iou: float | None = None
    radius: float | None = None


def has_box(table: Table) -> bool:
    return table.has(*BOX) or table.has("x_min", "y_min", "width", "height")


def has_centred_box(table: Table) -> bool:
    """Beside a width and a height, a bare x could be a box's corner, so it must be named or chosen as the centre."""
    if has_box(table) or not table.has("x", "y", "width", "height"):
        return False
    if simplify(table.column("x").name) == "x" and "x" not in table.renamed:
        raise InputError(
            f"{table.name}: x and y could be a box's corner or its centre. "
            "Add --columns x_min=x,y_min=y for the corner, or --columns x=x for the centre."
        )
    return True


def has_size(table: Table) -> bool:
    return table.has("radius") or table.has("diameter")


def choose_rule(marks: Table, targets: Table, radius: float | None, iou: float | None, convention: Convention) -> Rule:
    if radius is not None and iou is not None:
        raise InputError("Both a radius and an IoU are given. Give --radius for points or --iou for boxes.")
    if iou is not None and not 0 < iou <= 1:
        raise InputError(f"The IoU limit is {iou}. Give a number above 0 and at most 1, such as 0.5.")
    if radius is not None and not 0 <= radius < np.inf:
        raise InputError(f"The radius is {radius}. Give a distance of 0 or more.")
    boxes = None if convention.criterion is None else convention.criterion == "overlap"
    if radius is not None or iou is not None:
        boxes = iou is not None
    elif boxes is None:
        discs = has_size(targets) and targets.has("x", "y")
        boxes = not discs and all(has_box(table) or has_centred_box(table) for table in (marks, targets))
    if boxes:
        if marks.has("z") and targets.has("z"):
            raise InputError(f"{targets.name}: boxes are flat, so z would be passed over. Make each slice an image.")
        return Rule(BOX, iou=convention.iou_limits[0] if iou is None else iou)
    filled = [table for table in (marks, targets) if len(table)] or [targets]
    planar = all(table.has("x", "y") or (has_box(table) and not table.has(*DEGREES)) for table in filled)
    spherical = all(table.has(*DEGREES) for table in filled)
    if planar and spherical:
        chosen = {axis for table in filled for axis in table.renamed} & {"x", "longitude"}
        if len(chosen) != 1:
            raise InputError(
                f"{targets.name}: there are both x, y and longitude, latitude. "
                "Choose with --columns x=HEADING or --columns longitude=HEADING."
            )
        spherical = "longitude" in chosen
    if not planar and not spherical and any(table.has(*DEGREES) for table in filled) and len(filled) == 2:
        raise InputError(
            f"Only one of {marks.name} and {targets.name} is in longitude and latitude. "
            "Give both the same coordinates; if x and y are degrees, add --columns longitude=x,latitude=y."
        )
    axes = DEGREES if spherical else ("x", "y", "z") if any(table.has("z") for table in filled) else ("x", "y")
    if radius is None and not has_size(targets) and len(targets):
        for table in filled:
            read_shapes(table, axes)  # a missing coordinate is the likelier fault, so it is named first
        raise InputError(
            f"{targets.name} has no radius or diameter column. "
            "Say how near a hit must be with --radius, or give --iou for boxes."
        )
    return Rule(axes, radius=radius)


def read_shapes(table: Table, axes: tuple[str, ...]) -> Columns:
    if not len(table):
        return {axis: np.zeros(0) for axis in axes}
    if axes == BOX:
        return read_boxes(table)
    if axes == ("x", "y"):
        if has_box(table) and not table.has("x", "y"):
            return dict(zip(axes, centres(read_boxes(table))))
        has_centred_box(table)  # refuses an x and y that could be a corner
    if "z" in axes and table.has("x", "y") and not table.has("z"):
        raise InputError(f"{table.name} has 2-D points, and another file 3-D points. Give z in all files or in none.")
    columns = {axis: table.numbers(axis) for axis in axes}
    for axis, most in zip(DEGREES, (360, 90)) if axes == DEGREES else ():
        table.refuse(np.abs(columns[axis]) > most, lambda _: "this is no longitude and latitude. Are they swapped?")
    return columns


def read_boxes(table: Table) -> Columns:
    if table.has("z_min"):
        raise InputError(f"{table.name}: boxes are 3-D. Give their centres as x, y and z, with a radius.")
    if has_centred_box(table):
        left, top = (table.numbers(axis) - table.numbers(side) / 2 for axis, side in (("x", "width"), ("y", "height")))
    else:
        left, top = table.numbers("x_min"), table.numbers("y_min")
    if table.has("width", "height") and not table.has("x_max"):
        right, bottom = left + table.numbers("width"), top + table.numbers("height")
    else:
        right, bottom = table.numbers("x_max"), table.numbers("y_max")
    table.refuse(
        (right < left) | (bottom < top),
        lambda row: (
            f"the box runs backwards, from ({left[row]:g}, {top[row]:g}) to ({right[row]:g}, {bottom[row]:g}). "
            "Put the smaller corner first, and name widths and heights as such."
        ),
    )
    return dict(zip(BOX, (left, top, right, bottom)))


def read_radii(table: Table, radius: float | None, convention: Convention) -> Array:
    if radius is not None or not len(table):
        return np.full(len(table), radius or 0.0)
    if table.has("radius", "diameter") and len(table.renamed & {"radius", "diameter"}) != 1:
        raise InputError(f"{table.name} has both a radius and a diameter. Choose with --columns radius=HEADING.")
    halved = table.has("diameter") and "radius" not in table.renamed
    radii = table.numbers("diameter") / 2 if halved else table.numbers("radius")
    if convention.unknown_diameter is not None:
        return np.where(radii < 0, convention.unknown_diameter / 2, radii)
    table.refuse(radii < 0, lambda _: "the size is negative. Give the real one, or --preset luna16 to read it as 10.")
    return radii


def centres(columns: Columns) -> list[Array]:
    """Where each shape is, in its own coordinates."""
    if "x_min" in columns:
        return [(columns[f"{axis}_min"] + columns[f"{axis}_max"]) / 2 for axis in "xy"]
    return [columns[axis] for axis in (*DEGREES, "x", "y", "z") if axis in columns]


def in_space(columns: Columns) -> list[Array]:
    """Centres in coordinates where distance means something: degrees become metres on the WGS 84 ellipsoid."""
    if "longitude" not in columns:
        return centres(columns)
    longitude, latitude = np.radians(centres(columns))
    squared_eccentricity = 6.69437999014e-3
    normal = 6_378_137 / np.sqrt(1 - squared_eccentricity * np.sin(latitude) ** 2)
    ring = normal * np.cos(latitude)
    return [ring * np.cos(longitude), ring * np.sin(longitude), normal * (1 - squared_eccentricity) * np.sin(latitude)]
