"""The usual ways in which marks fail to line up with targets, each with the change that would undo it."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import Boxes, boxes_around
from recogstat.froc.geometry.grid import ranges
from recogstat.froc.geometry.points import Points
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import centres, shapes_of
from recogstat.froc.matching.checks.chance import Sample, evenly, moved
from recogstat.froc.matching.rules import keyed

MOST_VOTES = 50_000
SAME_COORDINATES = "Give both files the same coordinates."


@dataclass(frozen=True)
class Repair:
    """A sample of marks after a `change`, in words, and the `remedy` by which the user can make that change."""

    change: str
    remedy: str
    marks: Columns


def renumberings(marks: Columns, images: pl.DataFrame, classes: int) -> list[Repair]:
    """Images or classes that are counted from 0 in one file and from 1 in the other."""
    remedy = "One file may count from 0 and the other from 1. Number them alike."
    repairs = []
    if images.height > 1:
        # Ids are sorted as text, so sorting them again by length puts 9 before 10.
        in_order = np.argsort(images["image"].str.len_bytes().to_numpy(), kind="stable")
        position = np.empty_like(in_order)
        position[in_order] = np.arange(images.height)
        for step, way in ((-1, "lowered"), (1, "raised")):
            image = in_order[(position[marks["image"]] + step) % images.height]
            repairs.append(Repair(f"their image ids {way} by one", remedy, marks | {"image": image}))
    if classes > 1:
        for step, way in ((-1, "lowered"), (1, "raised")):
            renumbered = marks | {"class": (marks["class"] + step) % classes}
            repairs.append(Repair(f"their class ids {way} by one", remedy, renumbered))
    return repairs


def rereadings(sample: Sample, images: pl.DataFrame) -> list[Repair]:
    """Coordinates that follow another habit. None of these has a constant to fit."""
    marks = sample.marks
    names = ("longitude", "latitude") if sample.rule.degrees else ("x", "y", "z")
    repairs = [
        Repair(f"{names[a]} and {names[b]} swapped", "Swap them in one file.", swapped(marks, a, b))
        for a, b in combinations(range(len(centres(marks))), 2)
    ]
    repairs.append(Repair("the signs of x and y changed", SAME_COORDINATES, stretched(marks, [-1, -1])))
    if "width" in images and "height" in images:
        width, height = (images[side].to_numpy()[marks["image"]].astype(float) for side in ("width", "height"))
        if np.isfinite(width + height).all():
            flipped = stretched(marks, [1, -1], [0, height])
            repairs.append(Repair("y flipped, to count from the other edge", SAME_COORDINATES, flipped))
            in_pixels = stretched(marks, [width, height])
            repairs.append(Repair("x and y scaled by the image's size", SAME_COORDINATES, in_pixels))
    if not isinstance(shapes_of(marks), Points):
        repairs += box_rereadings(marks)
    return repairs


def box_rereadings(marks: Columns) -> list[Repair]:
    remedy = "Head each column by what it holds: x_min, x_center, x_max or width, and likewise for y."
    boxes = boxes_around(shapes_of(marks))
    halves = [side / 2 for side in boxes.sides()]
    repairs = [
        Repair("each box's centre taken as its corner", remedy, stretched(marks, [1] * len(halves), halves)),
        Repair(
            "each box's corner taken as its centre",
            remedy,
            stretched(marks, [1] * len(halves), [-half for half in halves]),
        ),
    ]
    if isinstance(shapes_of(marks), Boxes):
        lows = boxes.bounds()[0]
        highs = list(map(np.maximum, lows, boxes.sides()))
        change = "each box's width and height taken as its far corner"
        repairs.append(Repair(change, remedy, marks | Boxes.between(lows, highs).columns))
    return repairs


class Fits:
    """Changes whose constants are fitted to the data.

    Each mark votes, with each target of its image and class, for the constant that would bring the two together.
    Wrong pairs scatter their votes and right pairs agree. A scene with too many targets for that is well filled by
    them, so there the extents of the marks and of the targets give the constants.
    """

    def __init__(self, sample: Sample, all_marks: Columns) -> None:
        self.marks = sample.marks
        self.width = max(sample.reach / 2, 1e-100)
        mark, target = voting_pairs(sample)
        self.here = np.array(centres(sample.marks))[:, mark]
        self.there = np.array(centres({name: values[target] for name, values in sample.targets.items()}))
        self.mark_extent = extent(evenly(all_marks, MOST_VOTES))
        self.target_extent = extent(evenly(sample.targets, MOST_VOTES))

    def shift(self) -> Repair:
        steps = most_voted(self.there - self.here, self.width)
        shifted = stretched(self.marks, np.ones(len(steps)), steps)
        return Repair(f"each moved by {numbers(steps)}", "Check that both files share an origin.", shifted)

    def scalings(self) -> list[Repair]:
        usable = (self.here * self.there > 0).all(axis=0)
        typical = np.abs(self.target_extent).max() / 2
        voted = np.exp(most_voted(np.log(self.there[:, usable] / self.here[:, usable]), self.width / (typical or 1)))
        farthest = np.abs(self.mark_extent).max(axis=0)
        by_extent = np.abs(self.target_extent).max(axis=0) / np.where(farthest > 0, farthest, 1)
        return [
            Repair(f"their coordinates scaled by {numbers(factors)}", SAME_COORDINATES, stretched(self.marks, factors))
            for factors in (voted, by_extent)
        ]

    def flips(self) -> list[Repair]:
        repairs = []
        for axis, name in zip(range(len(self.here)), "xyz"):
            is_flipped = np.arange(len(self.here)) == axis
            signs = np.where(is_flipped, -1, 1)
            voted = most_voted(self.there - signs[:, None] * self.here, self.width)[axis]
            by_extent = (self.mark_extent[:, axis].sum() + self.target_extent[:, axis].sum()) / 2
            for edge in (voted, by_extent):
                flipped = stretched(self.marks, signs, edge * is_flipped)
                repairs.append(Repair(f"{name} flipped, to about {edge:.4g} − {name}", SAME_COORDINATES, flipped))
        return repairs


def voting_pairs(sample: Sample) -> tuple[Array, Array]:
    """Marks with every target of their image and class, for as many marks as `MOST_VOTES` allows."""
    mark_keys, target_keys = (keyed(rows, "class" in sample.marks).keys for rows in (sample.marks, sample.targets))
    order = np.argsort(target_keys)
    first = np.searchsorted(target_keys[order], mark_keys)
    counts = np.searchsorted(target_keys[order], mark_keys, side="right") - first
    counts[np.cumsum(counts) > MOST_VOTES] = 0
    mark, entry = ranges(first, counts)
    return mark, order[entry]


def most_voted(votes: Array, width: float) -> Array:
    """The middle of the densest clump of votes, which have a row for each axis."""
    if not votes.size:
        return np.zeros(len(votes))
    cells = np.random.default_rng(0).uniform(1, 2, len(votes)) @ np.floor(votes / width)  # one number for each cell
    distinct, counts = np.unique(cells, return_counts=True)
    middle = votes[:, cells == distinct[counts.argmax()]].mean(axis=1)
    near = (np.abs(votes - middle[:, None]) <= 1.5 * width).all(axis=0)
    return np.median(votes[:, near], axis=1) if near.any() else middle


def extent(rows: Columns) -> Array:
    """The lowest and the highest centre, with a column for each axis."""
    positions = np.array(centres(rows))
    return np.array([positions.min(axis=1), positions.max(axis=1)])


def stretched(marks: Columns, factors: Array | list, steps: Array | list | None = None) -> Columns:
    """The first axes multiplied by their factors, and then moved. Each is one number, or one for each mark."""

    def move(at: list[Array], rows: Array) -> list[Array]:
        result = list(at)
        for axis, factor in enumerate(factors):
            step = 0 if steps is None else steps[axis]
            result[axis] = at[axis] * of_rows(factor, rows) + of_rows(step, rows)
        return result

    return moved(marks, move)


def of_rows(value: Array | float, rows: Array) -> Array | float:
    return value[rows] if isinstance(value, np.ndarray) else value


def swapped(marks: Columns, first: int, second: int) -> Columns:
    def move(at: list[Array], _: Array) -> list[Array]:
        result = list(at)
        result[first], result[second] = at[second], at[first]
        return result

    return moved(marks, move)


def numbers(values: Array) -> str:
    return "about (" + ", ".join(f"{each:.3g}" for each in values) + ")"
