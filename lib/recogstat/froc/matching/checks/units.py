"""Signs that lengths or positions are in different units."""

import re

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import HIGHS, LOWS
from recogstat.froc.geometry.points import DEGREES
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import centres
from recogstat.froc.matching.checks.chance import evenly
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.positions import AXES, SIDES
from recogstat.froc.matching.rules import Rule
from recogstat.froc.readers.layer import short_name
from recogstat.tables import Table

SAMPLED = 2000
FEWEST_ROWS = 20
FEWEST_OUTSIDE = 5
LENGTHS = (*AXES, *SIDES, *LOWS, *HIGHS, "radius", "diameter")
DEPTHS = ("z", "depth", "z_min", "z_max")
UNITS = {
    "pixels": "px pix pixel pixels vox voxel voxels",
    "µm": "um µm μm micron microns",
    "mm": "mm",
    "cm": "cm",
    "m": "m metre metres meter meters",
    "km": "km",
    "feet": "ft feet",
    "shares of the image": "norm normalized normalised rel",
}
UNIT_OF_WORD = {word: unit for unit, words in UNITS.items() for word in words.split()}


def check_heading_units(tables: list[Table], rule: Rule, journal: Journal) -> None:
    """Doubt headings that name two units for lengths that are compared. Call it once the shapes are read."""
    first_of_unit: dict[bool, dict[str, str]] = {False: {}, True: {}}
    if rule.degrees and rule.criterion == "distance":
        first_of_unit[False]["m"] = "a distance between longitudes and latitudes"
    for table in tables:
        unused = table.unused()
        for plain in LENGTHS:
            for heading in table.candidates.get(plain, []):
                unit = unit_of(heading)
                if unit and heading not in unused:
                    stands_apart = plain in DEPTHS and rule.criterion != "distance"  # an IoU is the same at any scale
                    first_of_unit[stands_apart].setdefault(unit, f"{heading!r} of {short_name(table)}")
    for units in first_of_unit.values():
        if len(units) > 1:
            (unit, what), (other_unit, other) = list(units.items())[:2]
            journal.doubt(f"Two units meet: {what} is in {unit}, and {other} in {other_unit}. Convert one of them.")


def unit_of(heading: str) -> str | None:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-zµμ]+", heading)
    return UNIT_OF_WORD.get(words[-1].lower()) if len(words) > 1 else None


def check_same_ground(marks: Columns, targets: Columns, names: tuple[str, str], journal: Journal) -> None:
    """Doubt many marks that all lie apart from many targets: they would pass for a blind detector."""
    if min(len(marks["image"]), len(targets["image"])) < FEWEST_ROWS:
        return
    axes = DEGREES if "longitude" in marks else ("x", "y")
    for axis, here, there in zip(axes, centres(evenly(marks, SAMPLED)), centres(evenly(targets, SAMPLED))):
        low, high, least, most = here.min(), here.max(), there.min(), there.max()
        narrower = min(high - low, most - least)
        lie_apart = max(low - most, least - high) > 10 * narrower
        marks_are_shares = max(-low, high) <= 1 and most - least > 20
        targets_are_shares = max(-least, most) <= 1 and high - low > 20
        if narrower > 0 and (lie_apart or marks_are_shares or targets_are_shares):
            journal.doubt(
                f"{axis} runs from {low:g} to {high:g} in {names[0]}, but from {least:g} to {most:g} in {names[1]}. "
                f"Give both the same coordinates, and check that {axes[0]} and {axes[1]} are not swapped."
            )
            return


def check_within_images(marks: Columns, targets: Columns, images: pl.DataFrame, name: str, journal: Journal) -> None:
    """Doubt many marks far outside their image's stated size.

    If the targets lie outside too, the coordinates may be a map's or a scanner's. That is doubted only where they
    start at the image's corner and its size gives the area.
    """
    if "width" not in images or "height" not in images or not len(marks["image"]) or "longitude" in marks:
        return
    some = evenly(marks, SAMPLED)
    outside = is_far_outside(some, images)
    if outside.sum() < max(FEWEST_OUTSIDE, 0.15 * len(outside)):
        return
    targets_outside = is_far_outside(evenly(targets, SAMPLED), images)
    targets_fit = len(targets_outside) > 0 and targets_outside.mean() < 0.05
    share_a_corner = "area_km2" in images and not outside.all() and np.min(centres(some)[:2]) >= 0
    if targets_fit or share_a_corner:
        row = int(outside.argmax())
        x, y = (axis[row] for axis in centres(some)[:2])
        image = images.row(int(some["image"][row]), named=True)
        journal.doubt(
            f"{outside.mean():.0%} of the marks of {name} lie far outside their image, such as ({x:g}, {y:g}) on "
            f"{image['image']!r}, whose size is {image['width']:g} by {image['height']:g}. Scale them to the images' "
            "pixels, check that x and y are not swapped, or mend the sizes."
        )


def is_far_outside(rows: Columns, images: pl.DataFrame) -> Array:
    """Whether each centre is beyond an edge by more than a tenth of the image."""
    outside = np.zeros(len(rows["image"]), bool)
    for position, side in zip(centres(rows), ("width", "height")):
        size = images[side].to_numpy()[rows["image"]]
        outside |= (position < -0.1 * size) | (position > 1.1 * size)
    return outside
