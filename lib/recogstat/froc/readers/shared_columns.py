"""Columns under unknown headings that hold the same few words in the marks and the targets.

Such a column is likely an image, a view or a class, and passing over it would let marks hit the wrong targets.
"""

import re
from dataclasses import replace
from itertools import product

import polars as pl

from recogstat.errors import InputError, examples
from recogstat.froc.readers.classes import class_headings, folded
from recogstat.froc.readers.layer import Layer, short_name
from recogstat.tables import Table, as_text, simplify

CLASS_HEADING = re.compile(r"class|categ|label|species|genus|taxon|^(object|lesion|target|defect)?(type|kind|name)$")
# These tell who made a row and how its object looks, in which a mark may well differ from its target.
REMARK_HEADING = re.compile(
    r"note|comment|remark|descr|annot|author|user|rater|status|check|verif|review|quality|track|size|occlu|trunc|pose"
    r"|colou?r|^id$|^index$|^unnamed|^column\d"
)
NUMBER = re.compile(r"-?\d*[.,]?\d+")
FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")


def with_shared_classes(targets: Layer, marks: Layer) -> tuple[Layer, Layer]:
    """Where a file has no class column, take one such as `species` that has the other file's words."""
    if class_headings(targets) and class_headings(marks):
        return targets, marks
    for ours, theirs in product(_like_classes(targets), _like_classes(marks)):
        names = {folded(targets.class_names.get(word, word)) for word in _words(targets.table, ours)}
        if _overlap(names, set(map(folded, _words(marks.table, theirs)))):
            return _classed_by(targets, ours), _classed_by(marks, theirs)
    return targets, marks


def check_one_scene(targets: Table, marks: Table) -> None:
    """For files with no image column: stop if they share a column that may be it."""
    shared = shared_headings(targets, marks)
    if shared:
        raise InputError(
            f"{targets.name} and {marks.name} have no image column, but the same values in {examples(shared[0])}. "
            f"If those name the images, add --columns {as_choice('image', shared[0])} and list them with --images; if "
            f"classes, --columns {as_choice('class', shared[0])}; if neither, --columns image=none."
        )


def shared_headings(targets: Table, marks: Table) -> list[list[str]]:
    """The heading of each such column, or its two headings. Numbers agree by chance, so they must have one."""
    shared = []
    our_words = _possible_keys(targets)
    their_words = _possible_keys(marks) if our_words else {}
    for ours, theirs in product(our_words, their_words):
        repeats = len(our_words[ours]) <= len(targets) / 2 or len(their_words[theirs]) <= len(marks) / 2
        varies = len(our_words[ours] | their_words[theirs]) > 1
        if not (repeats and varies and _overlap(our_words[ours], their_words[theirs])):
            continue
        if ours == theirs:
            shared.append([ours])
        elif simplify(ours) == simplify(theirs) or not all(map(NUMBER.fullmatch, our_words[ours])):
            shared.append([ours, theirs])
    return shared


def _possible_keys(table: Table) -> dict[str, set[str]]:
    """The words of each unknown column that is no remark and no measurement."""
    words = {each: _words(table, each) for each in _unknown(table) if not REMARK_HEADING.search(simplify(each))}
    return {each: set(map(str.lower, words[each])) for each in words if not any(map(FRACTION.fullmatch, words[each]))}


def _unknown(table: Table) -> list[str]:
    known = {heading for found in (*table.candidates.values(), *table.passed_over.values()) for heading in found}
    columns = [table.frame[heading] for heading in table.frame.columns if heading not in known]
    return [each.name for each in columns if each.dtype.is_integer() or each.dtype in (pl.String, pl.Categorical)]


def _like_classes(layer: Layer) -> list[str]:
    """The class columns, or else those that could be. A `name` that each row has to itself is no class."""
    table = layer.table
    headings = [heading for heading in _unknown(table) if CLASS_HEADING.search(simplify(heading))]
    most = max(len(table) / 2, 2)
    return class_headings(layer) or [heading for heading in headings if table.frame[heading].n_unique() <= most]


def _words(table: Table, heading: str) -> list[str]:
    """A column's distinct values, or none if a row lacks one."""
    words = as_text(table.frame[heading].unique()).to_list()
    return words if all(words) else []


def _overlap(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours & theirs) and len(ours & theirs) >= min(len(ours), len(theirs)) / 2


def as_choice(plain: str, headings: list[str]) -> str:
    """What to write after `--columns`."""
    return ",".join(f"{plain}={heading}" for heading in headings)


def _classed_by(layer: Layer, heading: str) -> Layer:
    if class_headings(layer):
        return layer
    layer = replace(layer, table=layer.table.assign({"class": heading}))
    return layer.noting(f"The classes of {short_name(layer.table)} are taken from the column {examples([heading])}.")
