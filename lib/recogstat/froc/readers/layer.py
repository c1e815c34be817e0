"""What a format's reader gives: rows of marks, targets or ignored regions, and what else their file tells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.readers.headings import ATTRIBUTE_COLUMNS, POSITION_COLUMNS
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, simplify


def fixed_table(name: object, columns: Mapping[str, Any], describe_row: Callable[[int], str]) -> Table:
    """A table of columns whose meanings the format settles, so that they count as chosen."""
    frame = pl.DataFrame([pl.Series(plain, values) for plain, values in columns.items()])
    table = Table(str(name), frame, {plain: [plain] for plain in columns}, describe_row, renamed=frozenset(columns))
    table.use(*columns)
    return table


def with_fixed_meanings(table: Table, meanings: Mapping[str, str | None], rotation: str) -> Table:
    """For a format that settles what its usual keys mean. Of the others, a `height` or a `frame` is only a label.

    CVAT writes the `rotation` key in degrees, about the box's centre, so the user need not be asked.
    """
    meanings = {**dict.fromkeys(table.candidates.keys() - ATTRIBUTE_COLUMNS.keys()), **meanings}
    table = table.assign({plain: heading for plain, heading in meanings.items() if plain not in table.renamed})
    if rotation not in table.frame or "angle" in table.dismissed:
        return table
    degrees = table.assign({"angle": rotation}).numbers("angle", gaps=True)  # only its boxes have one
    table = table.assign({"angle": None}).with_columns({"angle_degrees": np.where(np.isnan(degrees), 0, degrees)})
    table.renamed |= {"angle_degrees"}
    return table


def distinct_pairs(columns: Sequence[tuple[Array | pl.Series, pl.Series]]) -> pl.DataFrame:
    """Each `image` with each `value` that it has in any of these columns, as text. Blanks are left out."""
    parts = [pl.DataFrame({"image": image, "value": values}).unique() for image, values in columns]
    return (
        pl.concat([part.with_columns(as_text(part["value"])) for part in parts]).filter(pl.col("value") != "").unique()
    )


def short_name(table: Table) -> str:
    """Without the folder, since a report is sent to other people."""
    return Path(table.name).name


@dataclass(frozen=True)
class Listing:
    """The images that an input itself names."""

    table: Table
    complete: bool = True  # if not, an image with nothing on it may be missing
    pictures: Path | None = None  # the folder that it was made from
    log: ReadLog = field(default_factory=ReadLog)  # says where it came from


def listing_of(name: object, images: Any, note: str = "", **columns: Any) -> Listing:
    """A list of image ids that a reader made, with any other columns of the images."""
    ids = pl.Series(images, dtype=pl.String)
    table = fixed_table(name, {"image": ids, **columns}, lambda row: f"image {ids[row]!r}")
    return Listing(table, log=ReadLog(notes=(note,) if note else ()))


def listing_of_pictures(folder: Path, pictures: Mapping[str, str], note: str = "") -> Listing:
    """`pictures` has each file's name by its stem."""
    return replace(listing_of(folder, list(pictures), note, picture=list(pictures.values())), pictures=folder)


@dataclass(frozen=True, eq=False)
class Layer:
    """Marks, targets or ignored regions, with whatever else their file tells."""

    table: Table  # one row for each, under the plain names of `headings.SPELLINGS`
    format: str  # such as "COCO"
    outlines: Array | None = None  # Shapely's polygons, not yet repaired; None where columns give the positions
    crs: str | None = None  # as the file names it; "" in a map format that names none, and None in other formats
    normalized: bool = False  # whether coordinates are shares of the picture's width and height
    named_by_file: bool = False  # whether the image column holds names of files, as against ids
    class_names: Mapping[str, str] = field(default_factory=dict)  # by the file's ids, and later by `classes`
    listing: Listing | None = None
    targets: "Layer | None" = None  # where a file of marks holds the truth too
    empty: Array | None = None  # true for each row that only says that its image has nothing on it
    lvis_lists: Sequence[list[tuple[str, str]]] = ()  # pairs of an image's and a class's id, as in `LvisLists`
    other_tables: tuple[Table, ...] = ()  # the sheets that `table` was put together from
    log: ReadLog = field(default_factory=ReadLog)

    # `read_study` fills in the rest.
    image: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # each row's position among the images
    classes: Array | None = None  # and among the classes
    rows: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # and among the rows of the file
    unlisted: int = 0  # how many rows were left out because their image is not listed
    reader: str | None = None
    modality: str | None = None

    def labels(self) -> dict[str, pl.Series]:
        """Every column that the rows can be split by, with the classes by name."""
        labels = self.table.labels()
        if self.classes is not None:
            names = pl.Series("class", list(self.class_names.values()), pl.String)
            labels["class"] = names.gather(self.classes)
            for heading in self.table.candidates.get("class", []):
                if self.table.frame[heading].dtype == pl.String:  # it may spell one class in two ways
                    labels[simplify(heading)] = labels["class"]
            labels.setdefault("category", labels["class"])
        return labels

    def select(self, kept: Array) -> "Layer":
        """The rows where `kept` is true, once they have their images."""
        if kept.all():
            return self
        arrays = {name: getattr(self, name) for name in ("outlines", "empty", "image", "classes", "rows")}
        selected = {name: values[kept] for name, values in arrays.items() if values is not None}
        return replace(self, table=self.table.take(kept), **selected)

    def noting(self, *notes: str) -> "Layer":
        return replace(self, log=self.log + ReadLog(notes=notes))

    def leaving(self, *unused: str) -> "Layer":
        return replace(self, log=self.log + ReadLog(unused=unused)) if unused else self


def has_positions(layer: Layer) -> bool:
    return layer.outlines is not None or any(map(layer.table.has, POSITION_COLUMNS))
