"""What a format's reader gives: rows of marks, targets or ignored regions, and what else their file tells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.readers.headings import POSITION_COLUMNS
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, simplify


def fixed_table(name: object, columns: Mapping[str, Any], describe_row: Callable[[int], str]) -> Table:
    """A table of columns whose meanings the format settles, so that they count as chosen."""
    frame = pl.DataFrame([pl.Series(plain, values) for plain, values in columns.items()])
    table = Table(str(name), frame, {plain: [plain] for plain in columns}, describe_row, renamed=frozenset(columns))
    table.use(*columns)
    return table


def with_cvat_rotation(table: Table, heading: str) -> Table:
    """CVAT's rotation is in degrees and about the box's centre, so the user need not be asked."""
    if heading not in table.frame or "angle" in table.dismissed:
        return table
    table = table.assign({"angle": None, "angle_degrees": heading})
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


def listing_of(name: object, images: Any, **columns: Any) -> Listing:
    """A list of image ids that a reader made, with any other columns of the images."""
    ids = pl.Series(images, dtype=pl.String)
    return Listing(fixed_table(name, {"image": ids, **columns}, lambda row: f"image {ids[row]!r}"))


@dataclass(frozen=True, eq=False)
class Layer:
    """Marks, targets or ignored regions, with whatever else their file tells.

    Attributes
    ----------
    table
        One row for each, under the plain column names of `headings.SPELLINGS`.
    format
        The format's name, such as "COCO".
    outlines
        A Shapely polygon for each row, not yet repaired. None where the columns give the positions.
    crs
        The coordinate system as the file names it. It is "" in a map format that names none, and None in others.
    normalized
        Whether coordinates are shares of the picture's width and height.
    named_by_file
        Whether the image column holds names of files, as against ids.
    class_names
        The name of each class id, where the file has them. Once `classes` is filled in, of each of those.
    listing
        The images, where the input lists them.
    targets
        The truth, where a file of marks holds it too.
    empty
        True for each row that only says that its image has nothing on it.
    lvis_lists
        The `image` and `class` ids in each `list` that LVIS keeps of an image's classes.
    other_tables
        The sheets that `table` was put together from.
    log
        The reader's own notes. The table keeps the record of unused columns.
    image, classes
        Each row's position among the study's images and classes. `read_study` fills in these and the rest.
    rows
        Each row's position among those that were read from the file.
    unlisted
        How many rows were left out because their image is not listed.
    reader, modality
        Whose marks these are in a reader study.
    """

    table: Table
    format: str
    outlines: Array | None = None
    crs: str | None = None
    normalized: bool = False
    named_by_file: bool = False
    class_names: Mapping[str, str] = field(default_factory=dict)
    listing: Listing | None = None
    targets: "Layer | None" = None
    empty: Array | None = None
    lvis_lists: pl.DataFrame | None = None
    other_tables: tuple[Table, ...] = ()
    log: ReadLog = field(default_factory=ReadLog)

    image: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    classes: Array | None = None
    rows: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    unlisted: int = 0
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


def has_positions(layer: Layer) -> bool:
    return layer.outlines is not None or any(map(layer.table.has, POSITION_COLUMNS))
