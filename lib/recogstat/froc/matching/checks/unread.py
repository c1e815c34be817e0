"""Columns that went unread, though they plainly bear on where a shape is: a depth, an angle, or more corners."""

import re

import polars as pl

from recogstat.froc.geometry.boxes import Boxes
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.rules import Rule
from recogstat.froc.readers.layer import short_name
from recogstat.tables import Table, as_text, simplify

# Each is matched against a whole heading, without its case and punctuation.
UNIT = r"(mm|cm|m|um|px|vox|deg|degs|degrees|rad|rads|radians)?"
DEPTH = re.compile(
    r"((coord|pos|position|loc|world|voxel|center|centre|centroid)?z(coord|pos|position|index|idx|slice|min|max|[012])?"
    rf"|depth|slice(index|idx|number|num|no|id|location)?|instancenumber){UNIT}"
)
ANGLE = re.compile(
    rf"(box|bbox|obb|rbox)?(angle|ang|rot|rotation|rotationangle|theta|yaw|heading|orientation|phi){UNIT}"
)
CORNER = re.compile(r"[a-z]*([xy][3-9]|[3-9][xy])")


def check_unread_depth(marks: Table, targets: Table, rule: Rule, journal: Journal) -> None:
    """A depth bears on a match only if both files have one."""
    if rule.dimensions == 3 or {"z", "z_min", "depth", "slice"} & marks.dismissed:
        return
    here, there = unread(marks, DEPTH, "z", "z_min"), unread(targets, DEPTH, "z", "z_min")
    if here is None or there is None or pl.concat([as_text(here), as_text(there)]).n_unique() == 1:
        return
    image = f"{marks.candidates['image'][0]}+" if marks.has("image") else ""
    if rule.criterion != "distance":
        as_depth = "give z_min and z_max, or z and depth, for 3-D boxes"
    elif rule.degrees:
        as_depth = "give x, y and z in metres"
    else:
        as_depth = f"add --columns z={here.name} for distances in 3-D"
    journal.doubt(
        f"{short_name(marks)} and {short_name(targets)} both have a depth, and {here.name} would be passed over. To "
        f"use it, {as_depth}, or make each slice an image with --columns image={image}{here.name}. To leave it "
        "unread, add --columns z=none."
    )


def check_unread_outline(rows: Columns, table: Table, journal: Journal) -> None:
    """Doubt upright boxes beside an angle or a third corner."""
    if not isinstance(shapes_of(rows), Boxes):
        return
    angle, corner = unread(table, ANGLE), unread(table, CORNER)
    if angle is not None and not any(name.startswith("angle") for name in table.dismissed):
        journal.doubt(
            f"The boxes of {short_name(table)} would be read as upright, though it has the column {angle.name!r}. If "
            f"that turns them, add --columns angle={angle.name}; if not, add --columns angle=none."
        )
    if corner is not None:
        journal.doubt(
            f"The shapes of {short_name(table)} would be read as upright boxes, though it has another corner in "
            f"{corner.name!r}. Head the corners x1, y1, x2, y2, x3, y3, x4, y4."
        )


def unread(table: Table, pattern: re.Pattern[str], *plain: str) -> pl.Series | None:
    """An unread column of numbers, not all 0, whose heading fits the pattern or has one of the plain names."""
    known = [heading for name in plain for heading in table.candidates.get(name, [])]
    for heading in table.unused():
        column = table.frame[heading]
        if (heading in known or pattern.fullmatch(simplify(heading))) and not column.dtype.is_nested():
            text = as_text(column).str.replace(",", ".", literal=True)
            if (text.cast(pl.Float64, strict=False).fill_null(0) != 0).any() or pattern is DEPTH:
                return column
    return None
