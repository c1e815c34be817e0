"""The user's choices that bear on reading."""

import os
from dataclasses import dataclass
from functools import cached_property

from recogstat.froc.readers.headings import SPELLINGS
from recogstat.tables import Renames
from recogstat.tables.headings import NO_COLUMN, parse_renames


@dataclass(frozen=True)
class Options:
    """The keywords of `froc.match` that the readers need.

    Attributes
    ----------
    columns
        Headings that are not recognized. `image=study+view` makes a key of several, and `class=none` leaves a
        column unread.
    area_km2
        The area of all the images together.
    classes
        A file that names the class ids.
    pictures
        The folder of pictures.
    crs
        The coordinate system, whatever the files say: "pixels", or anything that pyproj knows.
    group
        The heading of the column that says which images belong together.
    radius
        The radius of a hit, if one is given. Distances need pixels, where overlaps do not.
    skip_unlisted
        Whether to leave out rows on images that are not listed, instead of refusing them.
    benchmark
        The preset's name.
    """

    columns: Renames = None
    area_km2: float | None = None
    classes: str | os.PathLike[str] | None = None
    pictures: str | os.PathLike[str] | None = None
    crs: str | None = None
    group: str | None = None
    radius: float | None = None
    skip_unlisted: bool = False
    benchmark: str | None = None

    @cached_property
    def renames(self) -> list[str]:
        """`columns` with one heading an entry, as the table reader takes them."""
        entries = []
        for plain, heading in parse_renames(self.columns, SPELLINGS):
            parts = heading.split("+") if plain == "image" else [heading]
            entries += [f"{plain}={part}" for part in parts]
        return entries

    def dismisses(self, plain: str) -> bool:
        """Whether the user said that no column is this one."""
        return f"{plain}={NO_COLUMN}" in map(str.lower, self.renames)
