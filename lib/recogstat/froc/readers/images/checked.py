"""Every image that was searched, with its size, its area and its picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.froc.readers.images.ids import file_stems, look_up
from recogstat.froc.readers.layer import Layer, short_name
from recogstat.tables import Table, as_text, check_spelling, factorized

USUAL_ID_TYPES = (pl.String, pl.Int64, pl.Int32)


@dataclass(frozen=True, eq=False)
class Images:
    """The images of a study, sorted by id."""

    table: Table  # the list as it was read
    frame: pl.DataFrame  # `image` and its `file_row`; where known, `width`, `height`, `area_km2`, `picture`, `group`
    grouped_by: str | None = None  # the heading that the groups come from

    @cached_property
    def order(self) -> Array:
        """Each image's row in the table."""
        return self.frame["file_row"].to_numpy()

    def labels(self) -> dict[str, pl.Series]:
        """Every column that the images can be split by."""
        return {name: column[self.order] for name, column in self.table.labels().items()}

    def locate(self, layer: Layer, skip_unlisted: bool) -> Layer:
        """The layer with each row's image, which is -1 for one that is not listed."""
        table = layer.table
        layer = replace(layer, rows=np.arange(len(table), dtype=np.int32))
        if not len(table) or (not table.has("image") and self.frame.height == 1):
            return replace(layer, image=np.zeros(len(table), np.int64))
        has_own_names = layer.named_by_file or (layer.listing and layer.listing.table is not self.table)
        if not has_own_names and table.column("image").dtype in USUAL_ID_TYPES:
            # Usually each cell is in the list just as it stands, which is quick to find.
            cells, spread = factorized(table.column("image"))
            positions = [self._position_of_cell.get(cell) for cell in cells.to_list()]
            if None not in positions:
                return replace(layer, image=spread(np.array(positions)))
        return self._locate_by_any_name(layer, skip_unlisted)

    @cached_property
    def _position_of_cell(self) -> dict[object, int]:
        cells = self.table.column("image")[self.order].to_list()
        return dict(zip(cells, range(len(cells))))

    def _locate_by_any_name(self, layer: Layer, skip_unlisted: bool) -> Layer:
        table = layer.table
        ids, id_of_row = _ids_by_run(table) if layer.named_by_file else table.ids("image")
        lookup = look_up(ids, layer, self.table)
        image = np.where(lookup.positions < 0, -1, np.argsort(self.order)[lookup.positions])[id_of_row]
        if lookup.found < len(ids):
            absent = ids.filter(lookup.positions < 0)
            names = self.frame["picture" if "picture" in self.frame else "image"]
            check_spelling(absent, self.frame["image"], table.name, self.table.name)
            check_spelling(file_stems(absent), file_stems(names), table.name, self.table.name)
            if not skip_unlisted or not lookup.found:
                row = int(np.argmax(image < 0))
                table.fail(
                    row,
                    f"image {examples([ids[int(id_of_row[row])]])} is not in {self.table.name}, which lists "
                    f"{examples(self.frame['image'])}. List it there, or spell the ids alike.",
                )
        layer = replace(layer, image=image)
        if lookup.how and not ids.equals(as_text(self.table.column("image")).gather(lookup.positions.clip(0))):
            return layer.noting(f"The images of {short_name(table)} were found in the list {lookup.how}.")
        return layer


def _ids_by_run(table: Table) -> tuple[pl.Series, Array]:
    """As `table.ids`, but quicker where each image's rows stand together, as those of a file do."""
    lengths = table.column("image").rle().struct.field("len").to_numpy().astype(np.int64)
    ids, id_of_run = table.take(np.cumsum(lengths) - lengths).ids("image")
    return ids, np.repeat(id_of_run, lengths)


def read_images(table: Table, area_km2: float | None) -> Images:
    """Check a list of images, and work out their areas. `area_km2` is that of all together."""
    if not len(table):
        raise InputError(f"{table.name}: no image is listed. List every image that was searched.")
    ids, order = _sorted_ids(table)
    if not table.has("picture") and table.has("file") and table.candidates["file"] != table.candidates["image"]:
        table = table.assign({"picture": table.candidates["file"][0]})

    columns: dict[str, Array | pl.Series] = {"image": ids, "file_row": order}
    columns |= {side: sizes[order] for side, sizes in _sizes(table).items()}
    areas = _areas(table, area_km2)
    if areas is not None:
        columns["area_km2"] = areas[order]
    if table.has("picture"):
        columns["picture"] = as_text(table.column("picture"))[order]
    return Images(table, pl.DataFrame(columns))


def _sorted_ids(table: Table) -> tuple[pl.Series, Array]:
    """The ids, and the row of each."""
    cells = table.column("image")
    if not cells.dtype.is_integer() or cells.has_nulls():
        table.ids("image")  # refuses a cell that is no id
    text = as_text(cells)
    order = text.arg_sort().to_numpy().astype(np.int64)
    ids = text[order]
    if (ids[1:] == ids[:-1]).any():
        table.refuse(
            ~text.is_first_distinct(),
            lambda row: (
                f"image {text[row]!r} is listed twice. List each image once or, if two columns tell them apart, add "
                "--columns image=FIRST+SECOND."
            ),
        )
    return ids, order


def _sizes(table: Table) -> dict[str, Array]:
    """Labelling tools write 0 for a size that they do not know, so then there are none."""
    if not table.has("width", "height"):
        return {}
    sizes = {side: table.numbers(side, gaps=True) for side in ("width", "height")}
    return sizes if all((np.isfinite(values) & (values > 0)).all() for values in sizes.values()) else {}


def _areas(table: Table, total: float | None) -> Array | None:
    if total is not None:
        if not 0 < total < np.inf:
            raise InputError(f"The area is {total} km². Give a number above 0.")
        pixels = _pixels(table) if table.has("width", "height") else np.ones(len(table))
        return total * pixels / pixels.sum()
    if table.has("area_km2"):
        return _positive(table, "area_km2")
    if table.has("gsd_m"):
        return _pixels(table) * _positive(table, "gsd_m") ** 2 / 1e6
    return None


def _pixels(table: Table) -> Array:
    return _positive(table, "width") * _positive(table, "height")


def _positive(table: Table, plain: str) -> Array:
    values = table.numbers(plain)
    table.refuse(values <= 0, lambda row: f"{plain} is {values[row]:g}. Give a number above 0.")
    return values
