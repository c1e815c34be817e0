"""Splitting a study by a column of its targets or its images."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from recogstat.errors import InputError, check_limit, nearest
from recogstat.estimate import Array
from recogstat.froc.matching.matches import Matches, select
from recogstat.froc.resampling import MOST_UNITS
from recogstat.froc.runs import find_runs_within
from recogstat.froc.thresholds import Tally
from recogstat.froc.units import Units, single_images
from recogstat.tables import as_text, simplify

MOST_SUBGROUPS = 100
MOST_VALUES = 8  # with more different numbers, a column is a measurement
MOST_CODES = 24  # the same, if all are whole
NEVER_MEASUREMENTS = ("class", "category", "categoryid", "classid", "image")


@dataclass(frozen=True)
class Split:
    """Each row's subgroup, as an index of `labels`."""

    labels: list[str]
    of_target: Array
    of_mark: Array | None  # None if all subgroups share the marks; -1 for a mark that belongs to none
    of_image: Array | None  # None if all share the images


def subgroups(matches: Matches, by: str) -> dict[str, Matches]:
    """Split by a column of the targets or of the images.

    A subgroup of targets keeps all false alarms, and a hit on another group's target is not one of them.
    If the groups are classes that were matched apart, each keeps only its own.

    Parameters
    ----------
    matches : Matches
    by : str
        The column's heading. Where both files have it, write `targets.NAME` or `images.NAME`. A column of many numbers
        is cut into thirds.

    Returns
    -------
    dict of Matches
        By label, in order.

    Examples
    --------
    >>> from recogstat import froc
    >>> images = {"image": ["A", "B"], "targets": [1, 2], "light": ["day", "night"]}
    >>> matches = froc.match({"image": ["A"], "score": [1], "hit": [1]}, images=images)
    >>> {label: part.counts["hits"] for label, part in froc.subgroups(matches, "light").items()}
    {'day': 1, 'night': 0}
    """
    split = split_by(matches, by)
    return {label: part_of(matches, split, index) for index, label in enumerate(split.labels)}


def part_of(matches: Matches, split: Split, index: int) -> Matches:
    images = matches.images
    targets = select(matches.targets, split.of_target == index)
    marks = matches.marks if split.of_mark is None else select(matches.marks, split.of_mark == index)
    image_labels = matches.image_labels
    if split.of_image is not None:
        kept = split.of_image == index
        renumbered = np.cumsum(kept) - 1
        images = images.filter(kept)
        image_labels = {key: column.filter(kept) for key, column in image_labels.items()}
        marks = marks | {"image": renumbered[marks["image"]]}
        targets = targets | {"image": renumbered[targets["image"]]}
    return replace(
        matches,
        name=split.labels[index],
        images=images,
        marks=marks,
        targets=targets,
        left_out={},
        target_labels={},
        image_labels=image_labels,
    )


def split_by(matches: Matches, by: str) -> Split:
    home, key, column = find_column(matches, by)
    labels, group = label_rows(column, may_cut=key not in NEVER_MEASUREMENTS)
    check_limit("subgroups", len(labels), f"--by {by}", "Choose a column with fewer values.", limit=MOST_SUBGROUPS)
    if home == "images":
        return Split(labels, group[matches.targets["image"]], group[matches.marks["image"]], group)
    if matches.classes > 1:
        of_class = np.full(matches.classes, -1)
        of_class[matches.targets["class"]] = group
        if np.array_equal(of_class[matches.targets["class"]], group):  # no class lies in two subgroups
            return Split(labels, group, of_class[matches.marks["class"]], None)
    return Split(labels, group, None, None)


def find_column(matches: Matches, by: str) -> tuple[str, str, pl.Series]:
    """Whether `by` names a column of the "targets" or of the "images", its simplified heading, and the column."""
    homes = {"targets": matches.target_labels, "images": matches.image_labels}
    key = simplify(by)
    prefix, _, rest = by.partition(".")
    if prefix in homes and rest:
        homes = {prefix: homes[prefix]}
        key = simplify(rest)
    found = {home: labels[key] for home, labels in homes.items() if key in labels}
    if not found:
        headings = dict.fromkeys(column.name for labels in homes.values() for column in labels.values())
        raise InputError(f"--by {by}: neither the targets nor the images have that column. {nearest(by, headings)}")
    varying = [home for home, column in found.items() if column.n_unique() > 1]
    if len(varying) > 1 and key != "image":
        raise InputError(f"--by {by}: both targets and images have that column. Write targets.{by} or images.{by}.")
    home = varying[-1] if varying else next(iter(found))
    return home, key, found[home]


def label_rows(column: pl.Series, may_cut: bool) -> tuple[list[str], Array]:
    """The column's labels, in the order of their numbers or else of their text, and each row's index among them."""
    if column.dtype.is_nested():
        raise InputError(f"--by {column.name}: that column holds lists. Choose one with one value in each row.")
    text = as_text(column).replace("", None)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)
    numeric = numbers.null_count() == text.null_count()
    if may_cut and numeric and is_measurement(numbers):
        text = thirds(numbers).set(text.is_null(), None)
    frame = pl.DataFrame({"label": text.fill_null("(blank)"), "order": numbers if numeric else text})
    labels = frame.group_by("label").agg(pl.col("order").min()).sort("order", "label", nulls_last=True)["label"]
    return labels.to_list(), frame["label"].cast(pl.Enum(labels)).to_physical().to_numpy().astype(np.int64)


def is_measurement(numbers: pl.Series) -> bool:
    distinct = numbers.filter(numbers.is_finite()).unique()
    all_whole = (distinct == distinct.round()).all()
    return len(distinct) > (MOST_CODES if all_whole else MOST_VALUES)


def thirds(numbers: pl.Series) -> pl.Series:
    """The name of the third in which each number lies. The cuts keep three digits of the numbers' spread."""
    finite = numbers.filter(numbers.is_finite()).to_numpy()
    spread = np.ptp(np.quantile(finite, [0.1, 0.9])) or np.ptp(finite)
    decimals = 2 - int(np.floor(np.log10(spread)))
    edges = np.unique(np.quantile(finite, [1 / 3, 2 / 3], method="nearest").round(decimals))
    cuts = [f"{edge:.12g}" for edge in edges]
    names = [f"under {cuts[0]}", *(f"{low} to under {high}" for low, high in pairwise(cuts)), f"{cuts[-1]} or more"]
    return pl.Series(np.array(names)[np.searchsorted(edges, numbers.to_numpy(), side="right")])


def units_within(matches: Matches, units: Units, split: Split) -> Units:
    """The units by which to compare subgroups. Where images are listed subgroup by subgroup, runs may be only that."""
    if units.kind == "runs" and split.of_image is not None and not find_runs_within(matches, split.of_image):
        units = single_images(matches.images.height)
    return units.at_most(MOST_UNITS)


def tally_subgroups(matches: Matches, units: Units, split: Split, threshold: float) -> list[Tally]:
    is_alarm = matches.is_false_alarm & (matches.marks["score"] >= threshold)
    is_hit = matches.targets["score"] >= threshold
    target_unit = units.of(matches.targets)
    alarm_unit = units.of(matches.marks)[is_alarm]
    alarm_group = None if split.of_mark is None else split.of_mark[is_alarm]
    tallies = []
    for index in range(len(split.labels)):
        in_group = split.of_target == index
        own_alarms = alarm_unit if alarm_group is None else alarm_unit[alarm_group == index]
        exposure = matches.exposure if split.of_image is None else matches.exposure * (split.of_image == index)
        tally = Tally(
            targets=np.bincount(target_unit[in_group], minlength=units.count),
            hits=np.bincount(target_unit[in_group & is_hit], minlength=units.count),
            false_alarms=np.bincount(own_alarms, minlength=units.count),
            exposure=units.total(exposure),
        )
        tallies.append(tally)
    return tallies
