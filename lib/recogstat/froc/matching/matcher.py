"""The one matcher."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat import progress
from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.froc.geometry import old_shapes as shapes
from recogstat.froc.geometry.old_shapes import Columns, Rule
from recogstat.froc.matching import rules
from recogstat.froc.matching.assignment import Truth, assign
from recogstat.froc.matching.conventions import Convention, convention_named
from recogstat.froc.matching.matches import Matches, Outcome, select
from recogstat.froc.readers.layers import SPELLINGS, Images, Layer, read_images, read_layer
from recogstat.tables import Renames, Table, check_renames, stem


def match(
    detections: Any,
    targets: Any = None,
    images: Any = None,
    *,
    radius: float | None = None,
    iou: float | None = None,
    ignore: Any = None,
    area_km2: float | None = None,
    preset: str | None = None,
    columns: Renames = None,
    name: str | None = None,
) -> Matches:
    """Decide which marks are hits. Each input is a path, a data frame or a dict of arrays.

    By default marks go, by falling score, to the nearest free target at most `radius` away or with an IoU of at
    least `iou`. Among equal scores the closest pair goes first, so row order never matters.
    """
    convention = convention_named(preset, iou)
    if area_km2 is not None and not 0 < area_km2 < np.inf:
        raise InputError(f"The area is {area_km2} km². Give a number above 0.")
    given = {"targets": targets, "detections": detections, "ignore": ignore}
    layers = {role: read_layer(source, role, columns) for role, source in given.items() if source is not None}
    listed = read_images(images, list(layers.values()), area_km2, columns)
    check_renames(columns, SPELLINGS, [listed.table, *(layer.table for layer in layers.values())])
    check_systems(list(layers.values()))
    tables = {role: layer.table for role, layer in layers.items()}
    rows = {role: {"image": listed.locate(table, convention.skips_unlisted)} for role, table in tables.items()}
    rows["detections"]["score"] = tables["detections"].numbers("score")
    rows["detections"]["row"] = np.arange(len(tables["detections"]))
    prematched = tables["detections"].has("hit") and all(each is None for each in (radius, iou, ignore, preset))
    rule, final, classes = None, None, ()
    if prematched:
        rows["detections"]["outcome"] = tables["detections"].flags("hit").astype(np.int8)
    elif targets is None:
        raise InputError(
            "There are no targets to match. Give --targets, or a hit column and no --radius, --iou or --preset."
        )
    else:
        rule = shapes.choose_rule(tables["detections"], tables["targets"], radius, iou, convention)
        classes = add_classes(tables, rows)
        for role, table in tables.items():
            rows[role] |= read_geometry(table, role, rule, convention)
    left_out = {f"unlisted_{role}": int(np.count_nonzero(rows[role]["image"] < 0)) for role in rows}
    if targets is not None:
        rows["targets"] |= {"row": np.arange(len(tables["targets"])), "ignore": is_ignored(tables["targets"])}
    if any(left_out.values()):
        rows = {role: select(each, each["image"] >= 0) for role, each in rows.items()}
    marks, regions, labels = rows["detections"], [rows["ignore"]] if ignore is not None else [], {}
    if targets is not None:
        regions.append(select(rows["targets"], rows["targets"]["ignore"]))
        if rule and rule.iou is None and is_flat_box(tables["targets"], rule):  # a region keeps its whole box
            regions[-1] = regions[-1] | select(shapes.read_shapes(tables["targets"], shapes.BOX), regions[-1]["row"])
        truth = select(rows["targets"], ~rows["targets"]["ignore"])
        left_out["ignored_regions"] = sum(len(each["image"]) for each in regions)
    if rule is None:
        truth = counted_targets(marks, truth if targets is not None else None, listed, tables["detections"])
    else:
        progress.announce("matching")
        check_same_ground(marks, truth, tables)
        criterion = "distance" if rule.iou is None else "overlap"
        final = rules.Rule(criterion, rule.iou, rule.radius, "longitude" in rule.axes, convention.edge_hits, rule.axes)
        regions = [{k: v for k, v in each.items() if k not in ("x", "y") or "x_min" not in each} for each in regions]
        done = assign(marks, Truth(truth, regions), final, convention, None)
        scores = np.append(marks["score"], np.nan)[done.takers]
        marks |= {"outcome": done.outcomes[0], "outcome_by_limit": done.outcomes.T}
        truth |= {"score": scores[0], "score_by_limit": scores.T}
        labels = {key: column[truth["row"]] for key, column in tables["targets"].labels().items()}
    name = name or (stem(Path(detections)) if isinstance(detections, str | os.PathLike) else "detections")
    image_labels = {key: column[listed.order] for key, column in listed.table.labels().items()}
    return Matches(
        listed.frame.with_columns(file_row=listed.order),
        marks,
        truth,
        convention,
        final,
        name,
        classes,
        left_out,
        labels,
        image_labels,
    )


def is_flat_box(table: Table, rule: Rule) -> bool:
    return shapes.has_box(table) and "z" not in rule.axes


def read_geometry(table: Table, role: str, rule: Rule, convention: Convention) -> Columns:
    if role == "ignore" and is_flat_box(table, rule):
        return shapes.read_shapes(table, shapes.BOX)
    columns = shapes.read_shapes(table, rule.axes)
    if role != "detections" and rule.iou is None:
        own_size = role == "ignore" and shapes.has_size(table)
        columns["radius"] = shapes.read_radii(table, None if own_size else rule.radius, convention)
    return columns


def is_ignored(table: Table) -> Array:
    flags = [table.flags(name, empty_is_no=True) for name in ("ignore", "iscrowd") if table.has(name)]
    return np.any([np.zeros(len(table), bool), *flags], axis=0)


def add_classes(tables: dict[str, Table], rows: dict[str, Columns]) -> tuple[str, ...]:
    """Give rows a `class` if both marks and targets have one, and say how many classes there are."""
    if not (tables["detections"].has("class") and tables["targets"].has("class")):
        return ()
    ids = {role: table.ids("class") for role, table in tables.items() if table.has("class")}
    if "category" in tables["targets"].frame and not set(ids["detections"][0]) & set(ids["targets"][0]):
        tables["targets"].candidates["class"] = ["category"]  # marks may give COCO's classes by name
        ids["targets"] = tables["targets"].ids("class")
    marked, true = ids["detections"][0], ids["targets"][0]
    if len(marked) and len(true) and not set(marked) & set(true):
        raise InputError(
            f"{tables['detections'].name} has the classes {examples(marked)} and {tables['targets'].name} has "
            f"{examples(true)}. Name them alike, or remove the column from one file."
        )
    classes = pl.concat([names for names, _ in ids.values()]).unique().sort()
    for role, (names, codes) in ids.items():
        rows[role]["class"] = classes.search_sorted(names).to_numpy().astype(np.int64)[codes]
    return tuple(classes)


def counted_targets(marks: Columns, truth: Columns | None, listed: Images, detections: Table) -> Columns:
    """For marks that are already matched: a target for each hit, and as many missed ones as the counts leave."""
    count = listed.frame.height
    if truth is None:
        given = listed.table.numbers("targets")
        whole = (given >= 0) & (given < 1e8) & (given == np.round(given))
        listed.table.refuse(~whole, lambda row: f"targets is {given[row]:g}. Give a count.")
        totals = given[listed.order].astype(np.int64)
    else:
        totals = np.bincount(truth["image"], minlength=count)
    hits = select(marks, marks["outcome"] == Outcome.HIT.value)
    missed = totals - np.bincount(hits["image"], minlength=count)
    for image in np.flatnonzero(missed < 0)[:1].tolist():
        raise InputError(
            f"{detections.name}: image {listed.frame['image'][image]!r} has {totals[image] - missed[image]} hits but "
            f"{totals[image]} targets. Mark one hit for each target found, or mend the count of targets."
        )
    return {
        "image": np.append(hits["image"], np.repeat(np.arange(count), missed)),
        "score": np.append(hits["score"], np.full(missed.sum(), np.nan)),
    }


def check_systems(layers: list[Layer]) -> None:
    systems = {layer.system: layer.table.name for layer in layers if layer.system}
    if len(systems) > 1:
        raise InputError(
            " and ".join(f"{file} is in {system}" for system, file in systems.items()) + ". Reproject one."
        )


def check_same_ground(marks: Columns, targets: Columns, tables: dict[str, Table]) -> None:
    """Many marks that all lie apart from many targets are in other units, and would pass for a blind detector."""
    if min(len(marks["image"]), len(targets["image"])) < 20:
        return
    for axis in sorted(marks.keys() & {"x", "y", "x_min", "y_min", *shapes.DEGREES}):
        (low, high), (least, most) = ((each[axis].min(), each[axis].max()) for each in (marks, targets))
        one_is_normalized = max(-low, high) <= 1 < 20 < most - least or max(-least, most) <= 1 < 20 < high - low
        if max(low - most, least - high) > 10 * min(high - low, most - least) > 0 or (one_is_normalized and high > low):
            raise InputError(
                f"{axis} runs from {low:g} to {high:g} in {tables['detections'].name}, but from {least:g} to {most:g} "
                f"in {tables['targets'].name}. Give both in the same coordinates."
            )
