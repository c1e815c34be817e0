"""The angles of rotated boxes, whose unit files seldom state."""

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.matching.journal import Journal
from recogstat.froc.readers.layer import short_name
from recogstat.tables import Table

ANGLES = ("angle_degrees", "angle_radians", "angle")
MOST_RADIANS = 7  # a whole turn, and a little more


def angle_column(table: Table) -> str | None:
    """The plain name of the table's angle. One that the user chose comes first."""
    present = [name for name in ANGLES if table.has(name)]
    chosen = [name for name in present if name in table.renamed]
    return next(iter(chosen + present), None)


def read_radians(table: Table, plain: str, journal: Journal) -> Array:
    """The angles in radians. Without a unit in the heading, they are degrees if they cannot be radians."""
    angles = table.numbers(plain)
    heading = table.column(plain).name
    too_large = np.abs(angles) > MOST_RADIANS
    if plain == "angle" and not too_large.any():
        raise InputError(
            f"{table.name}: {heading} runs from {angles.min():g} to {angles.max():g}, which could be degrees or "
            f"radians. Add --columns angle_radians={heading} or --columns angle_degrees={heading}."
        )
    unit = "radians" if plain == "angle_radians" else "degrees"
    if unit == "radians":
        table.refuse(
            too_large,
            lambda row: (
                f"{heading} is {angles[row]:g}, which is too large for radians. "
                "If this file's angles are degrees, head them angle_degrees."
            ),
        )
    journal.notes.append(
        f"The angles of {short_name(table)} are in {unit}. Each turns a box about its centre, from the x axis "
        "towards the y axis: clockwise in a picture."
    )
    return angles if unit == "radians" else np.radians(angles)
