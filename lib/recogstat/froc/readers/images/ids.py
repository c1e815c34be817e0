"""Finding each row's image in the list, where files name one image by its id, its file's name or its path."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.pictures import LISTED_SUFFIXES
from recogstat.tables import Table, as_text

SUFFIXES = (
    *LISTED_SUFFIXES,
    ".gif",
    ".pgm",
    ".ppm",
    ".dcm",
    ".dicom",
    ".mhd",
    ".mha",
    ".nii",
    ".nii.gz",
    ".svs",
    ".npy",
)
SUFFIX = "(?i)(" + "|".join(SUFFIXES).replace(".", r"\.") + ")$"


@dataclass(frozen=True)
class Lookup:
    """Where each of some distinct ids is in a list, or -1, and how they were compared if not as they stand."""

    positions: Array
    how: str = ""

    @property
    def found(self) -> int:
        return int((self.positions >= 0).sum())


def without_suffix(names: pl.Series) -> pl.Series:
    return names.str.replace_all("\\", "/", literal=True).str.replace(SUFFIX, "")


def file_stems(names: pl.Series) -> pl.Series:
    return without_suffix(names).str.replace(r"^.*/", "")


def look_up(ids: pl.Series, layer: Layer, listed: Table) -> Lookup:
    """Positions in the list's rows, by the surest way of comparing names that finds any. Ways are never mixed."""
    listed_ids = as_text(listed.column("image"))
    pictures = as_text(listed.column("picture")) if listed.has("picture") else None
    file_names = own_pictures(ids, layer, listed)
    # An id means nothing outside its own file, so file names come first where both sides have them.
    has_file_names = pictures is not None and (layer.named_by_file or file_names is not None)
    by_id = Lookup(_positions(ids, listed_ids))
    if by_id.found == len(ids) and not has_file_names:
        return by_id

    names = ids if file_names is None else file_names
    lookups = [
        Lookup(_positions(shorten(names), shorten(theirs)), "by their file names")
        for theirs in (pictures, listed_ids)
        for shorten in (without_suffix, file_stems)
        if theirs is not None
    ]
    by_file = max(lookups, key=lambda lookup: lookup.found)
    to_beat = 0 if has_file_names else by_id.found
    best = by_file if by_file.found > to_beat else by_id
    if layer.format == "COCO" and layer.table.column("image").dtype.is_integer() and best.found < len(ids):
        # Ultralytics writes the picture 000139.jpg as the number 139, which can have no zeros.
        numbers = file_stems(listed_ids if pictures is None else pictures).str.replace(r"^0+(\d+)$", "${1}")
        by_number = Lookup(_positions(ids, numbers), "by the numbers in their file names")
        return by_number if by_number.found > best.found else best
    return best


def own_pictures(ids: pl.Series, layer: Layer, listed: Table) -> pl.Series | None:
    """The file names that a COCO file gives its ids, unless that file is the list."""
    if layer.named_by_file or not layer.listing or layer.listing.table is listed:
        return None
    own = layer.listing.table
    if not own.has("image", "picture"):
        return None
    positions = _positions(ids, as_text(own.column("image")))
    return as_text(own.column("picture")).gather(positions) if (positions >= 0).all() else None


def _positions(ours: pl.Series, theirs: pl.Series) -> Array:
    """-1 for a name that either side has twice, so that two images never become one, or that the list lacks."""
    row_of: dict[str, int] = {}
    for row, name in enumerate(theirs.to_list()):
        row_of[name] = -1 if name in row_of else row
    row_of |= {name: -1 for name, uses in Counter(ours.to_list()).items() if uses > 1 or name is None}
    return np.array([row_of.get(name, -1) for name in ours.to_list()], np.int64)
