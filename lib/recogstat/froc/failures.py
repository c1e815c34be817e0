"""Where a detector fails: by subgroup, by image, and mark by mark."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from recogstat.errors import InputError, check_limit, nearest
from recogstat.estimate import Array
from recogstat.froc.geometry.shapes import Columns
from recogstat.froc.matching.matches import Matches, select
from recogstat.tables import as_text, simplify

MOST_VALUES, MOST_CODES = 8, 24  # with more different numbers, or whole numbers, a column is a measurement


def subgroups(matches: Matches, by: str) -> dict[str, Matches]:
    """Split by a column of the targets or of the images. A column of many numbers is cut into thirds.

    A subgroup of targets keeps all false alarms, and a hit on another group's target is not one of them.
    If the groups are classes that were matched apart, each keeps only its own.
    """
    key, homes = simplify(by), {"targets": matches.target_labels, "images": matches.image_labels}
    home, _, rest = by.partition(".")
    if home in homes and rest:
        key, homes = simplify(rest), {home: homes[home]}
    found = [name for name, labels in homes.items() if key in labels]
    if not found:
        headings = dict.fromkeys(each.name for labels in homes.values() for each in labels.values())
        raise InputError(f"--by {by}: neither the targets nor the images have that column. {nearest(by, headings)}")
    found = [name for name in found if homes[name][key].n_unique() > 1] or found[:1]
    if len(found) > 1 and key != "image":
        raise InputError(f"--by {by}: both targets and images have that column. Write targets.{by} or images.{by}.")
    column = homes[found[-1]][key]
    names, group = groups_of(column, cut=key not in ("class", "category", "categoryid", "classid", "image"))
    check_limit("subgroups", len(names), f"--by {by}", "Choose a column with fewer values.")
    if found[-1] == "images":
        return {name: on_images(matches, group == index, name) for index, name in enumerate(names)}
    by_class = matches.classes > 1 and len(np.unique(matches.targets["class"] * len(names) + group)) == len(
        np.unique(matches.targets["class"])
    )
    parts = {}
    for index, name in enumerate(names):
        targets, marks = select(matches.targets, group == index), matches.marks
        if by_class:
            marks = select(marks, np.isin(marks["class"], targets["class"]))
        parts[name] = replace(matches, marks=marks, targets=targets, name=name, target_labels={})
    return parts


def groups_of(column: pl.Series, cut: bool) -> tuple[list[str], Array]:
    if column.dtype.is_nested():
        raise InputError(f"--by {column.name}: that column holds lists. Choose one with one value in each row.")
    text = as_text(column).replace("", None)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)
    numeric = numbers.null_count() == text.null_count()
    finite = numbers.filter(numbers.is_finite()).to_numpy()
    if cut and numeric and len(np.unique(finite)) > (MOST_CODES if (finite == finite.round()).all() else MOST_VALUES):
        decimals = 2 - int(np.floor(np.log10(np.ptp(np.quantile(finite, [0.1, 0.9])) or np.ptp(finite))))
        edges = np.unique(np.quantile(finite, [1 / 3, 2 / 3], method="nearest").round(decimals))
        cuts = [f"{edge:.12g}" for edge in edges]
        bands = [f"under {cuts[0]}", *(f"{a} to under {b}" for a, b in pairwise(cuts)), f"{cuts[-1]} or more"]
        text = pl.Series(np.array(bands)[np.searchsorted(edges, numbers.to_numpy(), "right")]).set(text.is_null(), None)
    frame = pl.DataFrame({"name": text.fill_null("(blank)"), "order": numbers if numeric else text})
    names = frame.group_by("name").agg(pl.col("order").min()).sort("order", "name", nulls_last=True)["name"]
    return names.to_list(), frame["name"].cast(pl.Enum(names)).to_physical().to_numpy()


def on_images(matches: Matches, kept: Array, name: str) -> Matches:
    renumbered = np.cumsum(kept) - 1
    marks, targets = (select(rows, kept[rows["image"]]) for rows in (matches.marks, matches.targets))
    marks, targets = (rows | {"image": renumbered[rows["image"]]} for rows in (marks, targets))
    return Matches(matches.images.filter(kept), marks, targets, matches.convention, matches.rule, name, matches.classes)


def image_errors(matches: Matches, threshold: float) -> pl.DataFrame:
    """Each image's counts when marks that score at least `threshold` are kept; most errors first."""
    marks, targets, count = matches.marks, matches.targets, matches.images.height
    return pl.DataFrame(
        {
            "image": matches.images["image"],
            "targets": np.bincount(targets["image"], minlength=count),
            "missed": np.bincount(targets["image"][~(targets["score"] >= threshold)], minlength=count),
            "false_alarms": np.bincount(
                marks["image"][matches.is_false_alarm & (marks["score"] >= threshold)], minlength=count
            ),
        }
    ).sort(-(pl.col("missed") + pl.col("false_alarms")), "image")


def missed_targets(matches: Matches, threshold: float) -> pl.DataFrame:
    """Targets not found at `threshold`. `score` is where a lower threshold finds one; those never found come first."""
    frame = listing(matches, select(matches.targets, ~(matches.targets["score"] >= threshold)))
    return frame.sort("score", pl.exclude("score"))


def top_false_alarms(matches: Matches, count: int) -> pl.DataFrame:
    observed = matches.marks["score"][matches.is_false_alarm]
    floor = np.partition(observed, -count)[-count] if len(observed) > count else -np.inf
    frame = listing(matches, select(matches.marks, matches.is_false_alarm & (matches.marks["score"] >= floor)))
    return frame.sort(-pl.col("score"), pl.exclude("score")).head(count)


def listing(matches: Matches, rows: Columns) -> pl.DataFrame:
    place = {axis: rows[axis] for axis in (matches.rule.axes if matches.rule else ())}
    if "radius" in rows and matches.rule and matches.rule.radius is None:
        place["radius"] = rows["radius"]
    return pl.DataFrame(
        {"image": matches.images["image"][rows["image"]], **place, "score": rows["score"]}, nan_to_null=True
    )
