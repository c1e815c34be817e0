"""Which images belong together, as those of one patient or one video do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples, nearest
from recogstat.estimate import Array
from recogstat.froc.readers.images.checked import Images
from recogstat.froc.readers.layer import Layer, distinct_pairs
from recogstat.read_log import ReadLog
from recogstat.tables import Table, simplify
from recogstat.words import count

# The columns that make groups without being asked to, the widest first.
GROUP_COLUMNS = ("patient", "video", "sequence", "scene", "study", "case", "scan")

Column = tuple[Table, str, Array]  # a table, a heading of it, and each row's image


def with_groups(images: Images, layers: Sequence[Layer], chosen: str | None) -> tuple[Images, ReadLog]:
    """The images with a `group` column, from the list of images or else from the rows on them."""
    if chosen:
        columns = _columns(images, layers, chosen, is_chosen=True)
        if not columns:
            headings = images.table.frame.columns + [name for layer in layers for name in layer.table.frame.columns]
            raise InputError(f"--group {chosen}: no file has that column. {nearest(chosen, headings)}")
        pairs = _pairs(columns)
        _check_one_group_each(pairs, images, chosen)
        return _grouped(images, pairs, columns)
    for plain in GROUP_COLUMNS:
        columns = _columns(images, layers, plain, is_chosen=False)
        if columns:
            pairs = _pairs(columns)
            if pairs["image"].is_unique().all() and 1 < pairs["value"].n_unique() < pairs.height:
                return _grouped(images, pairs, columns)
    return images, ReadLog()


def _columns(images: Images, layers: Sequence[Layer], name: str, is_chosen: bool) -> list[Column]:
    heading = _heading(images.table, name, is_chosen)
    if heading:
        return [(images.table, heading, np.argsort(images.order))]
    headings = [_heading(layer.table, name, is_chosen) for layer in layers]
    return [(layer.table, heading, layer.image) for layer, heading in zip(layers, headings) if heading]


def _heading(table: Table, name: str, is_chosen: bool) -> str | None:
    known = table.candidates.get(name, [])
    if is_chosen:
        known = [heading for heading in table.frame.columns if simplify(heading) == simplify(name)] + known
    elif known == table.candidates.get("image"):  # then each image would be a group
        return None
    return known[0] if known else None


def _pairs(columns: list[Column]) -> pl.DataFrame:
    return distinct_pairs([(image, table.frame[heading]) for table, heading, image in columns])


def _check_one_group_each(pairs: pl.DataFrame, images: Images, heading: str) -> None:
    clashes = pairs.filter(pl.col("image").is_duplicated()).sort("image", "value")
    if clashes.height:
        raise InputError(
            f"--group {heading}: image {examples([images.frame['image'][clashes['image'][0]]])} is in the groups "
            f"{examples(clashes['value'][:2])}. Choose a column that has one value for each image."
        )


def _grouped(images: Images, pairs: pl.DataFrame, columns: list[Column]) -> tuple[Images, ReadLog]:
    """An image whose group is not given is a group of its own."""
    for table, heading, _ in columns:
        table.use(heading)
    heading = columns[0][1]
    groups = ("image " + images.frame["image"]).alias("group").scatter(pairs["image"], pairs["value"])
    grouped = replace(images, frame=images.frame.with_columns(groups), grouped_by=heading)
    alone = images.frame.height - pairs.height
    if not alone:
        return grouped, ReadLog()
    warning = (
        f"No {examples([heading])} is given for {count(alone, 'image')}, so each of those counts as a group of its "
        "own, and the intervals may be too narrow. Give that column for every image in --images."
    )
    return grouped, ReadLog(warnings=(warning,))
