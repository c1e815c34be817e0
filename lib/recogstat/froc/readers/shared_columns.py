"""Columns under unknown headings that hold the same few words in the marks and the targets.

Such a column is likely an image or a class, and passing over it would let marks hit the wrong targets.
"""

import re
from dataclasses import replace

import polars as pl

from recogstat.errors import InputError, examples
from recogstat.froc.readers.headings import CLASS_COLUMNS
from recogstat.froc.readers.layer import Layer, distinct_pairs, short_name
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, simplify

CLASS_HEADING = re.compile(r"class|categ|label|species|genus|taxon|^(object|lesion|target|defect)?(type|kind|name)$")
REMARK_HEADING = re.compile(r"note|comment|remark|descr|^id$|^index$|^unnamed|^column\d")


def with_shared_classes(targets: Layer, marks: Layer) -> tuple[Layer, Layer]:
    """Where a file has no class column, take one such as `species` that has the other file's words."""
    if _class_headings(targets.table) and _class_headings(marks.table):
        return targets, marks
    for ours in _class_headings(targets.table) or _like_classes(targets.table):
        for theirs in _class_headings(marks.table) or _like_classes(marks.table):
            if _share_words(_words(targets.table, ours).replace(targets.class_names), _words(marks.table, theirs)):
                return _classed_by(targets, ours), _classed_by(marks, theirs)
    return targets, marks


def check_shared_columns(targets: Layer, marks: Layer, is_one_scene: bool) -> ReadLog:
    """Stop where such a column may be all that tells images apart. Warn where it splits an image's rows."""
    theirs = {simplify(heading): heading for heading in _unknown(marks.table)}
    warnings = []
    for heading in _unknown(targets.table):
        if simplify(heading) not in theirs or REMARK_HEADING.search(simplify(heading)):
            continue
        ours, other = _words(targets.table, heading), _words(marks.table, theirs[simplify(heading)])
        if not _are_keys(ours) or not _are_keys(other) or not _share_words(ours, other):
            continue
        if is_one_scene:
            raise InputError(
                f"{targets.table.name} and {marks.table.name} both have {examples([heading])}, and no image column. "
                f"If it names the images, add --columns image={heading} and list them with --images; if classes, "
                f"--columns class={heading}; if neither, --columns image=none."
            )
        splits_images = distinct_pairs([(targets.image, ours)])["image"].is_duplicated().any()
        if splits_images and ours.cast(pl.Float64, strict=False).has_nulls():
            warnings.append(
                f"{short_name(targets.table)} and {short_name(marks.table)} both have {examples([heading])}, which "
                f"was not used. If a mark should only hit a target that agrees in it, add --columns class={heading}."
            )
    return ReadLog(warnings=tuple(warnings))


def _class_headings(table: Table) -> list[str]:
    return [heading for plain in CLASS_COLUMNS for heading in table.candidates.get(plain, [])]


def _unknown(table: Table) -> list[str]:
    known = {heading for found in (*table.candidates.values(), *table.passed_over.values()) for heading in found}
    schema = table.frame.schema
    flat = [heading for heading, kind in schema.items() if kind.is_integer() or kind in (pl.String, pl.Categorical)]
    return [heading for heading in flat if heading not in known]


def _like_classes(table: Table) -> list[str]:
    """A `name` that each row has to itself is no class."""
    headings = [heading for heading in _unknown(table) if CLASS_HEADING.search(simplify(heading))]
    return [heading for heading in headings if table.frame[heading].n_unique() <= max(len(table) / 2, 2)]


def _words(table: Table, heading: str) -> pl.Series:
    return as_text(table.frame[heading]).fill_null("")


def _are_keys(words: pl.Series) -> bool:
    """Whether every row has one, and they repeat. Measurements and the rows' own ids do not."""
    is_fraction = words.str.contains(r"^-?\d*[.,]\d+$")
    return "" not in words and 1 < words.n_unique() <= len(words) / 2 and not is_fraction.any()


def _share_words(ours: pl.Series, theirs: pl.Series) -> bool:
    ours, theirs = ours.str.to_lowercase(), theirs.str.to_lowercase()
    if "" in ours or "" in theirs or ours.is_empty() or theirs.is_empty():
        return False
    return theirs.is_in(ours.unique().implode()).sum() > len(theirs) / 2


def _classed_by(layer: Layer, heading: str) -> Layer:
    if _class_headings(layer.table):
        return layer
    layer = replace(layer, table=layer.table.assign({"class": heading}))
    return layer.noting(f"The classes of {short_name(layer.table)} are taken from the column {examples([heading])}.")
