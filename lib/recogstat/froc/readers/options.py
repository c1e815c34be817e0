"""The user's choices that bear on reading."""

import os
from dataclasses import dataclass
from functools import cached_property

from recogstat.froc.readers.headings import SPELLINGS
from recogstat.tables import Renames
from recogstat.tables.headings import NO_COLUMN, parse_renames


@dataclass(frozen=True)
class Options:
    """The keywords of `froc.match` that the readers need, and what its preset implies."""

    columns: Renames = None
    area_km2: float | None = None
    classes: str | os.PathLike[str] | None = None
    pictures: str | os.PathLike[str] | None = None
    crs: str | None = None
    group: str | None = None
    radius: float | None = None  # distances need pixels, where overlaps do not
    skip_unlisted: bool = False  # whether rows on images that are not listed are left out, instead of refused
    benchmark: str | None = None  # the preset's name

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
