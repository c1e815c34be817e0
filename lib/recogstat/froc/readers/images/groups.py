"""Which images belong together, as those of one patient or one video do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples, nearest
from recogstat.froc.readers.images.checked import Images
from recogstat.froc.readers.layer import Layer
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, simplify
from recogstat.words import count

# The columns that make groups without being asked to, the widest first.
GROUP_COLUMNS = ("patient", "video", "sequence", "scene", "study", "case", "scan")


def with_groups(images: Images, layers: Sequence[Layer], chosen: str | None) -> tuple[Images, ReadLog]:
    """The images with a `group` column, from the list of images or else from the rows on them."""
    tables = [(images.table, np.argsort(images.order)), *((layer.table, layer.image) for layer in layers)]
    for name in [chosen] if chosen else GROUP_COLUMNS:
        found = [(table, image, heading) for table, image in tables if (heading := _heading(table, name, bool(chosen)))]
        if chosen and not found:
            headings = [heading for table, _ in tables for heading in table.frame.columns]
            raise InputError(f"--group {chosen}: no file has that column. {nearest(chosen, headings)}")
        if not found:
            continue
        if found[0][0] is images.table:
            found = found[:1]
        pairs = [
            pl.DataFrame({"row": image, "group": as_text(table.frame[heading])}) for table, image, heading in found
        ]
        known = pl.concat(pairs).filter(pl.col("group") != "").unique().sort("row", "group")
        heading = found[0][2]
        if chosen:
            _check_one_group_each(known, images, heading)
        elif known["row"].is_duplicated().any() or not 1 < known["group"].n_unique() < known.height:
            continue
        for table, _, each in found:
            table.use(each)
        return _grouped(images, known, heading)
    return images, ReadLog()


def _heading(table: Table, name: str, by_heading: bool) -> str | None:
    headings = [each for each in table.frame.columns if by_heading and simplify(each) == simplify(name)]
    return next(iter(headings or table.candidates.get(name, [])), None)


def _check_one_group_each(known: pl.DataFrame, images: Images, heading: str) -> None:
    clashes = known.filter(pl.col("row").is_duplicated())
    if clashes.height:
        raise InputError(
            f"--group {heading}: image {examples([images.frame['image'][clashes['row'][0]]])} is in the groups "
            f"{examples(clashes['group'][:2])}. Choose a column that has one value for each image."
        )


def _grouped(images: Images, known: pl.DataFrame, heading: str) -> tuple[Images, ReadLog]:
    """An image whose group is not given is a group of its own."""
    groups = ("image " + images.frame["image"]).alias("group").scatter(known["row"], known["group"])
    grouped = replace(images, frame=images.frame.with_columns(groups), grouped_by=heading)
    alone = images.frame.height - known.height
    if not alone:
        return grouped, ReadLog()
    warning = (
        f"No {examples([heading])} is given for {count(alone, 'image')}, so each of those counts as a group of its "
        "own, and the intervals may be too narrow. Give that column for every image in --images."
    )
    return grouped, ReadLog(warnings=(warning,))
