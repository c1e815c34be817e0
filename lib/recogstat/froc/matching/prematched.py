"""Marks whose file already says which of them are hits."""

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import select
from recogstat.froc.matching.rows import any_flag, located, read_weights
from recogstat.froc.readers import Layer, Study

MOST_TARGETS = 100_000_000


def read_prematched(layer: Layer, study: Study, journal: Journal) -> tuple[Columns, Columns]:
    """The marks with their `outcome`, and the targets with the `score` that found each."""
    is_hit = layer.table.flags("hit")
    marks = located(layer) | {"score": layer.table.numbers("score"), "outcome": is_hit.view(np.int8)}
    marks["target"] = np.full(len(is_hit), -1, np.int32)
    hits = select(marks, is_hit)
    if study.targets is None:
        return marks, unnamed_targets(hits, counted_targets(study), layer, study)
    table = study.targets.table
    is_ignored = any_flag(table, "ignore", "iscrowd", "difficult")
    journal.counts["ignored_regions"] = int(is_ignored.sum())
    targets = select(located(study.targets), ~is_ignored)
    if not (table.has("lesion") and layer.table.has("lesion")):
        return marks, unnamed_targets(hits, targets, layer, study)
    found = named_targets(hits, targets, layer, study.targets)
    marks["target"][hits["row"]] = study.targets.rows[targets["row"][found]]
    targets["score"] = np.full(len(targets["row"]), np.nan)
    targets["score"][found] = hits["score"]
    if table.has("weight"):
        targets["weight"] = read_weights(table)[targets["row"]]
    return marks, targets


def counted_targets(study: Study) -> Columns:
    """A row for each target that the images' `targets` column counts."""
    table = study.images.table
    counts = table.numbers("targets")
    is_count = (counts >= 0) & (counts == np.round(counts)) & (np.cumsum(counts) < MOST_TARGETS)
    table.refuse(~is_count, lambda row: f"targets is {counts[row]:g}. Give a count.")
    return {"image": np.repeat(np.arange(len(counts)), counts[study.images.order].astype(np.int64))}


def unnamed_targets(hits: Columns, targets: Columns, layer: Layer, study: Study) -> Columns:
    """Where no hit names its target: one target for each hit, and as many missed ones as the truth has left over."""
    images = study.images.frame["image"]
    found, total = (np.bincount(rows["image"], minlength=len(images)) for rows in (hits, targets))
    if (found > total).any():
        image = int(np.argmax(found > total))
        raise InputError(
            f"{layer.table.name}: image {images[image]!r} has {found[image]} hits but {total[image]} targets. "
            "Mark one hit for each target found, or mend the count of targets."
        )
    missed = np.repeat(np.arange(len(images)), total - found)
    scores = np.append(hits["score"], np.full(len(missed), np.nan))
    return {"image": np.append(hits["image"], missed), "score": scores, "row": np.full(len(scores), -1)}


def named_targets(hits: Columns, targets: Columns, layer: Layer, truth: Layer) -> Array:
    """The position among `targets` of the one that each hit names by its image and lesion."""
    target_table, hit_table = truth.table.take(targets["row"]), layer.table.take(hits["row"])
    names, codes = target_table.ids("lesion")
    target_keys = targets["image"] * len(names) + codes
    target_table.refuse(is_repeat(target_keys), lambda _: "this lesion is listed twice. Give each its own id.")
    if not len(hit_table):
        return np.zeros(0, np.int64)
    codes = hit_table.ids("lesion", among=names)[1]
    hit_keys = hits["image"] * len(names) + codes
    hit_table.refuse(
        (codes < 0) | ~np.isin(hit_keys, target_keys),
        lambda row: (
            f"{truth.table.name} has no lesion {examples([hit_table.column('lesion')[row]])} on this image. "
            "List it there, or mend the id."
        ),
    )
    hit_table.refuse(is_repeat(hit_keys), lambda _: "this lesion is hit twice. Keep its highest rating.")
    order = np.argsort(target_keys)
    return order[np.searchsorted(target_keys[order], hit_keys)]


def is_repeat(keys: Array) -> Array:
    repeats = np.ones(len(keys), bool)
    repeats[np.unique(keys, return_index=True)[1]] = False
    return repeats
