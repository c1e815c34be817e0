"""Which marks lie on which targets, found through a grid so that no step looks at all pairs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recogstat.errors import check_limit
from recogstat.estimate import Array
from recogstat.froc.geometry.shapes import BOX, POSITIONS, Columns, centres, in_space
from recogstat.parallel import in_threads

CHUNK = 2**16
STRIDES = (2_654_435_761, 805_459_861, 3_674_653_429)

# Given marks, and a target by index for each: which pairs qualify, and a cost that is lower for a closer pair.
Test = Callable[[Columns, Array], tuple[Array, Array]]


@dataclass(frozen=True)
class Pairs:
    mark: Array
    target: Array
    cost: Array


def within_radius(marks: Columns, targets: Columns, edge_hits: bool) -> Pairs:
    there, radius = in_space(targets), targets["radius"]

    def test(mark: Columns, target: Array) -> tuple[Array, Array]:
        squared = np.sum([np.square(a - b[target]) for a, b in zip(in_space(mark), there)], axis=0)
        return (np.less_equal if edge_hits else np.less)(squared, np.square(radius[target])), squared

    return search(marks, targets["group"], there, [radius] * len(there), test)


def overlapping(marks: Columns, targets: Columns, limit: float, of_mark: bool = False) -> Pairs:
    """Pairs whose intersection is at least `limit` of their union, or of the mark alone."""
    sides = [targets[f"{axis}_max"] - targets[f"{axis}_min"] for axis in "xy"]

    def test(mark: Columns, target: Array) -> tuple[Array, Array]:
        a, b = [mark[edge] for edge in BOX], [targets[edge][target] for edge in BOX]
        across, down = (np.maximum(np.minimum(a[i + 2], b[i + 2]) - np.maximum(a[i], b[i]), 0) for i in (0, 1))
        shared, whole = across * down, (a[2] - a[0]) * (a[3] - a[1])
        if not of_mark:
            whole += (b[2] - b[0]) * (b[3] - b[1]) - shared
        overlap = shared / np.where(whole > 0, whole, 1)
        return overlap >= limit, -overlap

    # No box whose centre is farther off than this share of the target's side can overlap it enough.
    reach = max(0.5, (1 - limit) / (2 * limit))
    return search(marks, targets["group"], centres(targets), [reach * side for side in sides], test)


def inside(marks: Columns, boxes: Columns) -> Pairs:
    def test(mark: Columns, box: Array) -> tuple[Array, Array]:
        (x, y), (left, top, right, bottom) = centres(mark), (boxes[edge][box] for edge in BOX)
        return (left <= x) & (x <= right) & (top <= y) & (y <= bottom), np.zeros(len(box))

    reach = [(boxes[f"{axis}_max"] - boxes[f"{axis}_min"]) / 2 for axis in "xy"]
    flat = dict(zip("xy", centres(marks)), group=marks["group"])  # boxes in degrees are flat too
    return search(flat, boxes["group"], centres(boxes), reach, test)


def search(marks: Columns, target_group: Array, there: list[Array], reach: list[Array], test: Test) -> Pairs:
    """Each target is filed under every cell that it reaches; each mark looks in the one cell where it lies."""
    if not (len(target_group) and len(marks["group"])):
        return Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    grid = Grid(target_group, there, reach)

    def look(start: int) -> tuple[Array, Array, Array]:
        some = {name: values[start : start + CHUNK] for name, values in marks.items()}
        mark, target = grid.candidates(some["group"], in_space(some))
        passed, cost = test({name: some[name][mark] for name in some.keys() & POSITIONS}, target)
        kept = np.flatnonzero(passed & (some["group"][mark] == target_group[target]))
        return mark[kept] + start, target[kept], cost[kept]

    return Pairs(*map(np.concatenate, zip(*in_threads(look, range(0, len(marks["group"]), CHUNK)))))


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
        self.mask = (1 << int(3 * len(key)).bit_length()) - 1
        bucket = self.bucket(key)
        self.owner = np.sort(bucket * len(group) + owner) % len(group)
        self.starts = np.bincount(bucket + 1, minlength=self.mask + 2).cumsum(dtype=np.int32)

    def index(self, coordinate: Array) -> Array:
        return np.floor(np.clip(coordinate / self.cell, -(2.0**60), 2.0**60)).astype(np.int64)

    def bucket(self, key: Array) -> Array:
        return (key ^ (key >> 23)) & self.mask

    def candidates(self, group: Array, here: list[Array]) -> tuple[Array, Array]:
        bucket = self.bucket(group * 1_000_003 + sum(self.index(axis) * stride for axis, stride in zip(here, STRIDES)))
        first = self.starts.take(bucket)
        count = self.starts[1:].take(bucket) - first
        check_limit(
            "nearby pairs", count.sum(), "matching", "Check the radius or IoU: marks reach thousands of targets."
        )
        busy = np.flatnonzero(count > 0)
        mark, entry = spread(first[busy], count[busy])
        return busy[mark], self.owner[entry]


def spread(first: Array, count: Array) -> tuple[Array, Array]:
    """For each i, `count[i]` whole numbers from `first[i]`; and with each number, its i."""
    source = np.repeat(np.arange(len(first)), count)
    return source, np.arange(len(source)) + (first - np.cumsum(count) + count)[source]
