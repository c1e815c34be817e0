"""Finding each row's image in the list, where files name one image by its id, its file's name or its path."""

from collections.abc import Iterator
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
    """Positions in the list's rows, by the one way of comparing names that finds the most. Ways are never mixed."""
    best = Lookup(np.full(len(ids), -1))
    for ours, theirs, how in _comparisons(ids, layer, listed):
        if ours.n_unique() < len(ours):
            continue  # two of the layer's images would become one
        lookup = Lookup(_positions(ours, theirs), how)
        if lookup.found > best.found:
            best = lookup
        if best.found == len(ids):
            break
    return best


def _comparisons(ids: pl.Series, layer: Layer, listed: Table) -> Iterator[tuple[pl.Series, pl.Series, str]]:
    """Each way to compare, the surest first. An id means nothing outside its own file, if a file name stands by it."""
    listed_ids = as_text(listed.column("image"))
    pictures = as_text(listed.column("picture")) if listed.has("picture") else None
    file_names = own_pictures(ids, layer, listed)
    files_come_first = pictures is not None and (layer.named_by_file or file_names is not None)
    if not files_come_first:
        yield ids, listed_ids, ""
    names = ids if file_names is None else file_names
    for theirs in (pictures, listed_ids):
        if theirs is not None:
            yield without_suffix(names), without_suffix(theirs), "by their file names"
            yield file_stems(names), file_stems(theirs), "by their file names, without the folders"
    if files_come_first:
        yield ids, listed_ids, ""
    if layer.format == "COCO" and layer.table.column("image").dtype.is_integer():
        # Ultralytics writes the picture 000139.jpg as the number 139, which can have no zeros.
        stems = file_stems(listed_ids if pictures is None else pictures)
        yield ids, stems.str.replace(r"^0+(\d+)$", "${1}"), "by the numbers in their file names"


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
    """-1 for a name that the list lacks, or has twice."""
    if ours.equals(theirs):
        return np.arange(len(ours))
    rows = pl.DataFrame({"name": theirs}).with_row_index("row").unique("name", keep="none")
    found = pl.DataFrame({"name": ours}).join(rows, on="name", how="left", maintain_order="left")
    return found["row"].cast(pl.Int64).fill_null(-1).to_numpy()
