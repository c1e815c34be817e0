"""The files' rows as marks and truth, under one rule."""

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.assignment import Truth
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import select
from recogstat.froc.matching.pedestrians import Benchmark
from recogstat.froc.matching.positions import has_area, has_radius, has_solid_box, read_areas, read_points, read_radii
from recogstat.froc.matching.rules import Rule
from recogstat.froc.readers import Layer, Study
from recogstat.froc.readers.layer import short_name
from recogstat.tables import Table, as_text
from recogstat.words import count

LARGEST_COORDINATE = 1e15


def located(layer: Layer) -> Columns:
    """Each row's image and class, and under `row` its position in the layer."""
    rows = {"image": layer.image, "row": np.arange(len(layer.table), dtype=np.int32)}
    if layer.classes is not None:
        rows["class"] = layer.classes
    return rows


def read_marks(layer: Layer, rule: Rule, convention: Convention, journal: Journal) -> Columns:
    read = read_areas if rule.criterion == "overlap" else read_points
    scores = layer.table.numbers("score") if len(layer.table) else np.zeros(0)
    marks = located(layer) | {"score": scores} | read(layer, rule, journal).columns
    if rule.criterion != "overlap" or convention.as_pycocotools:
        return marks
    # A box clipped to a line is still a detector's claim. One shrunk to a point is a way to write "nothing here".
    lows, highs = shapes_of(marks).bounds()
    is_empty = (lows[0] == highs[0]) & (lows[1] == highs[1])
    return without_empty(marks, is_empty, layer.table, "detections", journal)


def read_truth(
    study: Study, rule: Rule, convention: Convention, benchmark: Benchmark | None, journal: Journal
) -> Truth:
    """The truth's rows sorted into targets and what is ignored, with the regions that have a file of their own."""
    targets, regions = study.targets, study.regions
    assert targets is not None
    rows = located(targets) | target_shapes(targets, rule, convention, journal)
    check_in_range(rows, targets.table)
    if has_weights(targets.table):
        rows["weight"] = read_weights(targets.table)
        journal.notes.append(f"In wAFROC, targets count by their {targets.table.column('weight').name!r}.")
    if rule.criterion != "distance" and not convention.as_pycocotools:
        rows = without_empty(rows, shapes_of(rows).sizes() == 0, targets.table, "targets", journal)
    is_region = flagged_as_region(targets, convention, journal)[rows["row"]]
    if benchmark:
        rows, is_region = benchmark.sort_truth(rows, is_region, journal)
    is_difficult = any_flag(targets.table, "difficult")[rows["row"]] & ~is_region

    ignored = [select(rows, is_region)] if is_region.any() else []
    if ignored and rule.criterion == "distance" and is_whole_area(targets, rule):  # a region is more than its centre
        whole = located(targets) | read_areas(targets, rule, Journal()).columns
        ignored = [select(whole, ignored[0]["row"])]
    if regions is not None:
        ignored.append(read_regions(regions, rule, convention, journal))
    optional = [select(rows, is_difficult)] if is_difficult.any() else []
    journal.counts["ignored_regions"] = sum(len(each["image"]) for each in ignored)
    journal.count("difficult_targets", is_difficult.sum())
    return Truth(select(rows, ~is_region & ~is_difficult), ignored, optional)


def target_shapes(layer: Layer, rule: Rule, convention: Convention, journal: Journal) -> Columns:
    if rule.criterion != "distance":
        return read_areas(layer, rule, journal).columns
    return read_points(layer, rule, journal).columns | {"radius": read_radii(layer.table, rule.radius, convention)}


def read_regions(layer: Layer, rule: Rule, convention: Convention, journal: Journal) -> Columns:
    if rule.criterion == "overlap" or is_whole_area(layer, rule):
        return located(layer) | read_areas(layer, rule, journal).columns
    radius = None if has_radius(layer.table) else rule.radius
    points = read_points(layer, rule, journal)
    return located(layer) | points.columns | {"radius": read_radii(layer.table, radius, convention)}


def is_whole_area(layer: Layer, rule: Rule) -> bool:
    """Whether the rows have areas that can hold the marks, which flat ones cannot in 3-D."""
    return has_area(layer) and (rule.dimensions == 2 or has_solid_box(layer.table))


def flagged_as_region(layer: Layer, convention: Convention, journal: Journal) -> Array:
    if not (convention.as_pycocotools and layer.format == "COCO"):
        return any_flag(layer.table, "ignore", "iscrowd")
    is_crowd = any_flag(layer.table, "iscrowd")
    overruled = int(np.count_nonzero(any_flag(layer.table, "ignore") & ~is_crowd))
    if overruled:
        journal.warnings.append(
            f"As in pycocotools, only iscrowd makes a region, so the targets include "
            f"{count(overruled, 'box', 'boxes')} with ignore set. Leave out --preset coco to ignore those."
        )
    return is_crowd


def any_flag(table: Table, *names: str) -> Array:
    flagged = np.zeros(len(table), bool)
    for name in names:
        if table.has(name):
            flagged |= table.flags(name, empty_is_no=True)
    return flagged


def check_in_range(rows: Columns, table: Table) -> None:
    """No coordinate is this large but a code for "none", such as the lowest float32."""
    farthest = np.abs(list(shapes_of(rows).coordinates().values())).max(axis=0)
    table.refuse(
        farthest > LARGEST_COORDINATE,
        lambda row: f"a coordinate of {farthest[row]:g} is no position. Give the real one, or leave it empty.",
    )


def has_weights(table: Table) -> bool:
    """A `weight` with gaps or words is some other trait of the targets, unless the user chose it."""
    if not table.has("weight") or "weight" in table.renamed:
        return table.has("weight")
    return bool((loose_numbers(table.frame[table.candidates["weight"][0]]).fill_null(-1) >= 0).all())


def loose_numbers(column: pl.Series) -> pl.Series:
    """A look at a column that may not be meant for us: null for each cell that is no number, and never an error."""
    return as_text(column).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)


def read_weights(table: Table) -> Array:
    weights = table.numbers("weight")
    table.refuse(
        weights < 0,
        lambda _: "the weight is negative. Give 0 or more, or leave weights unread with --columns weight=none.",
    )
    return weights


def without_empty(rows: Columns, is_empty: Array, table: Table, role: str, journal: Journal) -> Columns:
    """The rows that have an area. The images of the others stay listed."""
    empty = int(np.count_nonzero(is_empty))
    if not empty:
        return rows
    if empty == len(is_empty) and len(np.unique(shapes_of(rows).centres()[0])) > 1:
        raise InputError(f"{table.name}: no shape has any area. If they stand for points, give --radius.")
    journal.count(f"empty_{role}", empty)
    journal.notes.append(
        f"Left out, having no area: {count(empty, 'row')} of {short_name(table)}, the first at "
        f"{table.describe_row(int(is_empty.argmax()))}."
    )
    return select(rows, ~is_empty)
