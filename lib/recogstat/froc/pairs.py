"""Which marks lie on which targets, found through a grid so that no step looks at all pairs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.json_files import BOX
from recogstat.froc.shapes import Columns, centres, in_space

CHUNK = 2**15
STRIDES = (2_654_435_761, 805_459_861, 3_674_653_429)

# Given marks and targets by index: which of these pairs qualify, and a cost that is lower for a closer pair.
Test = Callable[[Array, Array], tuple[Array, Array]]


@dataclass(frozen=True)
class Pairs:
    mark: Array
    target: Array
    cost: Array


def within_radius(marks: Columns, targets: Columns, edge_hits: bool) -> Pairs:
    here, there, radius = in_space(marks), in_space(targets), targets["radius"]

    def test(mark: Array, target: Array) -> tuple[Array, Array]:
        squared = sum(np.square(a[mark] - b[target]) for a, b in zip(here, there))
        return (np.less_equal if edge_hits else np.less)(squared, np.square(radius[target])), np.asarray(squared)

    return search(marks["group"], here, targets["group"], there, [radius] * len(there), test)


def overlapping(marks: Columns, targets: Columns, limit: float, of_mark: bool = False) -> Pairs:
    """Pairs whose intersection is at least `limit` of their union, or of the mark alone."""
    sides = [targets[f"{axis}_max"] - targets[f"{axis}_min"] for axis in "xy"]

    def test(mark: Array, target: Array) -> tuple[Array, Array]:
        a, b = [marks[edge][mark] for edge in BOX], [targets[edge][target] for edge in BOX]
        across, down = (np.maximum(np.minimum(a[i + 2], b[i + 2]) - np.maximum(a[i], b[i]), 0) for i in (0, 1))
        shared, whole = across * down, (a[2] - a[0]) * (a[3] - a[1])
        if not of_mark:
            whole += sides[0][target] * sides[1][target] - shared
        overlap = shared / np.where(whole > 0, whole, 1)
        return overlap >= limit, -overlap

    # No box whose centre is farther off than this share of the target's side can overlap it enough.
    reach = max(0.5, (1 - limit) / (2 * limit))
    return search(marks["group"], centres(marks), targets["group"], centres(targets), [reach * s for s in sides], test)


def inside(marks: Columns, boxes: Columns) -> Pairs:
    here = centres(marks)[:2]

    def test(mark: Array, box: Array) -> tuple[Array, Array]:
        x, y = here[0][mark], here[1][mark]
        left, top, right, bottom = (boxes[edge][box] for edge in BOX)
        return (left <= x) & (x <= right) & (top <= y) & (y <= bottom), np.zeros(len(mark))

    reach = [(boxes[f"{axis}_max"] - boxes[f"{axis}_min"]) / 2 for axis in "xy"]
    return search(marks["group"], here, boxes["group"], centres(boxes), reach, test)


def search(
    mark_group: Array, here: list[Array], target_group: Array, there: list[Array], reach: list[Array], test: Test
) -> Pairs:
    """Each target is filed under every cell that it reaches; each mark looks in the one cell where it lies."""
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    if len(target_group):
        grid = Grid(target_group, there, reach)
        for mark, target in grid.candidates(mark_group, here):
            passed, cost = test(mark, target)
            kept = np.flatnonzero(passed & (mark_group[mark] == target_group[target]))
            found.append((mark[kept], target[kept], cost[kept]))
    return Pairs(*map(np.concatenate, zip(*found)))


class Grid:
    """Cells hashed into a table, so that empty space costs nothing. A collision only adds candidates."""

    def __init__(self, group: Array, centre: list[Array], reach: list[Array]) -> None:
        extent = max(np.abs(axis).max() for axis in centre)
        # This mean keeps the cells few even if some targets are huge.
        self.cell = max(2 * np.mean(np.max(reach, axis=0) ** len(reach)) ** (1 / len(reach)), 1e-9 * extent, 1e-100)
        owner, key = np.arange(len(group)), group * 1_000_003
        for axis, half, stride in zip(centre, reach, STRIDES):
            margin = half + 1e-12 * (extent + half)
            first, last = self.index(axis - margin)[owner], self.index(axis + margin)[owner]
            source, cell = spread(first, last - first + 1)
            owner, key = owner[source], key[source] + cell * stride
        self.mask = (1 << int(8 * len(key)).bit_length()) - 1
        bucket = self.bucket(key)
        self.owner = np.sort(bucket * len(group) + owner) % len(group)
        self.starts = np.append(0, np.bincount(bucket, minlength=self.mask + 1).cumsum()).astype(np.int32)

    def index(self, coordinate: Array) -> Array:
        return np.floor(np.clip(coordinate / self.cell, -(2.0**60), 2.0**60)).astype(np.int64)

    def bucket(self, key: Array) -> Array:
        return (key ^ (key >> 23)) & self.mask

    def candidates(self, group: Array, here: list[Array]) -> Iterator[tuple[Array, Array]]:
        for start in range(0, len(group), CHUNK):
            part = slice(start, start + CHUNK)
            key = group[part] * 1_000_003 + sum(self.index(axis[part]) * stride for axis, stride in zip(here, STRIDES))
            bucket = self.bucket(key)
            first = self.starts[bucket]
            mark, entry = spread(first, self.starts[bucket + 1] - first)
            yield mark + start, self.owner[entry]


def spread(first: Array, count: Array) -> tuple[Array, Array]:
    """For each i, `count[i]` whole numbers from `first[i]`; and with each number, its i."""
    source = np.repeat(np.arange(len(first)), count)
    return source, np.arange(len(source)) + (first - np.cumsum(count) + count)[source]
