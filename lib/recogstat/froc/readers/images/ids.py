"""Finding each row's image in the list, where files name one image by its id, its file's name or its path."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.pictures import LISTED_SUFFIXES
from recogstat.tables import Table, as_text

UNDRAWN_SUFFIXES = (".gif", ".pgm", ".ppm", ".dcm", ".dicom", ".mhd", ".mha", ".nii", ".nii.gz", ".svs", ".npy")
SUFFIX = "(?i)(" + "|".join(LISTED_SUFFIXES + UNDRAWN_SUFFIXES).replace(".", r"\.") + ")$"
FOLDERS_COMPARED = (20, 3, 2, 1, 0)  # the whole path first, and the bare name last


@dataclass(frozen=True)
class Lookup:
    """Where each of some distinct ids is in a list, or -1, and how they were compared if not as they stand."""

    positions: Array
    how: str = ""

    @property
    def found(self) -> int:
        return int((self.positions >= 0).sum())


def file_stems(names: pl.Series, folders: int = 0) -> pl.Series:
    """Each file's name without a picture's suffix, and with only so many of the folders above it."""
    paths = names.str.replace_all("\\", "/", literal=True).str.replace(SUFFIX, "")
    return paths.str.replace(rf"^.*/((?:[^/]*/){{{folders}}}[^/]*)$", "${1}")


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
    lookups = []
    for theirs in (listed_ids,) if pictures is None else (pictures, listed_ids):
        are_paths = pl.concat([names, theirs]).str.contains(r"[/\\]").any()
        for folders in FOLDERS_COMPARED if are_paths else [0]:
            positions = _positions(file_stems(names, folders), file_stems(theirs, folders))
            lookups.append(Lookup(positions, "by their file names"))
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
    rows = pl.DataFrame({"name": theirs}).with_row_index("row").unique("name", keep="none")
    found = pl.DataFrame({"name": ours}).join(rows, on="name", how="left", maintain_order="left")["row"]
    return np.where(ours.is_unique(), found.cast(pl.Int64).fill_null(-1), -1)
