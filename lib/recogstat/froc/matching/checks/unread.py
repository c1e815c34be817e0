"""Columns that went unread, though they plainly bear on a match: a depth, an angle, more corners, a view or a class."""

import re

import polars as pl

from recogstat.errors import examples
from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import Boxes
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.positions import has_corner_box
from recogstat.froc.matching.rows import loose_numbers
from recogstat.froc.matching.rules import Rule
from recogstat.froc.readers.headings import IMAGE_KEYS
from recogstat.froc.readers.layer import short_name
from recogstat.froc.readers.shared_columns import as_choice, shared_headings
from recogstat.tables import Table, as_text, simplify
from recogstat.words import count

# Each is matched against a whole heading, without its case and punctuation.
UNIT = r"(mm|cm|m|um|px|vox|deg|degs|degrees|rad|rads|radians)?"
DEPTH = re.compile(
    r"((coord|pos|position|loc|world|voxel|center|centre|centroid)?z(coord|pos|position|index|idx|slice|min|max|[012])?"
    rf"|depth|slice(index|idx|number|num|no|id|location)?|instancenumber){UNIT}"
)
ANGLE = re.compile(rf"(box|bbox|obb|rbox|rot|rotation)?(angle|ang|rot|rotation|theta|yaw){UNIT}")
DIRECTION = re.compile(rf"(box|bbox|obb|rbox)?(r|phi|heading|orientation|direction|azimuth|bearing|tilt)(angle)?{UNIT}")
CORNER = re.compile(r"[a-z]*([xy][3-9]|[3-9][xy])")
DETAIL = re.compile(r".*((source|creat|date|stamp|area).*|id|no|num|number|index|idx|rank|count)")  # of one row alone


def check_unread_depth(marks: Table, targets: Table, rule: Rule, journal: Journal) -> None:
    """A depth bears on a match only if both files have one."""
    if rule.dimensions == 3 or {"z", "z_min", "depth", "slice"} & marks.dismissed:
        return
    here, there = unread(marks, DEPTH), unread(targets, DEPTH)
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


def check_unread_outline(rows: Columns, table: Table, other: Table, journal: Journal) -> None:
    """Doubt upright boxes beside an angle or a third corner. `other` is the file that they are matched with."""
    if not isinstance(shapes_of(rows), Boxes):
        return
    angle = unread_angle(table, other)
    if angle is not None:
        journal.doubt(
            f"The boxes of {short_name(table)} would be read as upright, though it has the column {angle.name!r}. If "
            f"that turns them, add --columns angle={angle.name}; if not, add --columns angle=none."
        )
    corner = unread(table, CORNER)
    if corner is not None and has_numbers(corner):
        journal.doubt(
            f"The shapes of {short_name(table)} would be read as upright boxes, though it has another corner in "
            f"{corner.name!r}. Head the corners x1, y1, x2, y2, x3, y3, x4, y4."
        )


def check_hits_agree(marks: Table, targets: Table, rows: tuple[Array, Array], journal: Journal) -> None:
    """Doubt an unknown column of both files in which a mark differs from its target. `rows` pairs the two."""
    if marks.dismissed & {*IMAGE_KEYS, "class", "z"}:  # the user has answered already
        return
    for headings in shared_headings(targets, marks):
        here = as_text(marks.frame[headings[-1]][rows[0]]).str.to_lowercase()
        there = as_text(targets.frame[headings[0]][rows[1]]).str.to_lowercase()
        crossed = int((here != there).sum())
        if crossed and not DETAIL.fullmatch(simplify(headings[0])):
            journal.doubt(
                f"In {count(crossed, 'hit')}, {short_name(marks)} differs from {short_name(targets)} in "
                f"{examples(headings)}, which was not used. If it is a class, add --columns "
                f"{as_choice('class', headings)}. If it tells images apart, add --columns "
                f"{as_choice('view', headings)}."
            )


def unread_angle(table: Table, other: Table) -> pl.Series | None:
    """A direction that only one file has, beside a box's corners, is more likely where the object faces."""
    if any(name.startswith("angle") for name in table.dismissed):
        return None
    angle = unread(table, ANGLE)
    if angle is None and (not has_corner_box(table) or unread(other, DIRECTION) is not None):
        angle = unread(table, DIRECTION)
    return angle if angle is not None and has_numbers(angle) else None


def unread(table: Table, pattern: re.Pattern[str]) -> pl.Series | None:
    """The first unread column whose heading, or the plain name that it stands for, fits the pattern."""
    plain_name = {heading: plain for plain, headings in table.candidates.items() for heading in headings}
    for heading in table.unused():
        fits = any(pattern.fullmatch(simplify(name)) for name in (heading, plain_name.get(heading, "")))
        if fits and not table.frame[heading].dtype.is_nested():
            return table.frame[heading]
    return None


def has_numbers(column: pl.Series) -> bool:
    """Whether any cell is a number other than 0."""
    return bool((loose_numbers(column).fill_null(0) != 0).any())
