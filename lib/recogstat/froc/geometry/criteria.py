"""What it takes for a mark to be on a target: a distance, an overlap, or lying inside it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import Boxes, boxes_around
from recogstat.froc.geometry.grid import Windows
from recogstat.froc.geometry.points import Points, squared_distances
from recogstat.froc.geometry.protocol import Shapes

ROUNDING = 1e-9  # so that an overlap which equals its limit meets it, whatever the units of the coordinates


class Criterion(Protocol):
    """A test of pairs, and windows outside which no pair can pass it."""

    def target_windows(self, targets: Shapes, marks: Shapes) -> Windows: ...

    def mark_windows(self, marks: Shapes, targets: Shapes) -> Windows: ...

    def test(self, marks: Shapes, targets: Shapes) -> tuple[Array, Array]:
        """Row by row: whether the pair passes, and a cost that is lower for a closer pair."""


@dataclass(frozen=True)
class WithinRadius:
    """A point is within the target's radius. The cost is the squared distance."""

    edge_hits: bool = True

    def target_windows(self, targets: Shapes, marks: Shapes) -> Windows:
        centre = Points(targets.columns).in_space()
        return Windows(centre, [targets.columns["radius"]] * len(centre))

    def mark_windows(self, marks: Shapes, targets: Shapes) -> Windows:
        return Windows(Points(marks.columns).in_space())

    def test(self, marks: Shapes, targets: Shapes) -> tuple[Array, Array]:
        squared = Points(marks.columns).squared_distances(Points(targets.columns))
        limit = np.square(targets.columns["radius"])
        return (squared <= limit if self.edge_hits else squared < limit), squared


@dataclass(frozen=True)
class Inside:
    """A mark's centre is inside the target, or on its edge. The cost is the squared distance between their centres."""

    def target_windows(self, targets: Shapes, marks: Shapes) -> Windows:
        return windows_around(targets)

    def mark_windows(self, marks: Shapes, targets: Shapes) -> Windows:
        return Windows(marks.centres())

    def test(self, marks: Shapes, targets: Shapes) -> tuple[Array, Array]:
        positions = marks.centres()
        return targets.covers(positions), squared_distances(positions, targets.centres())


@dataclass(frozen=True)
class Overlap:
    """Two shapes share at least `limit` of their union, or of the mark alone. The cost is minus that share."""

    limit: float
    of_mark: bool = False

    def target_windows(self, targets: Shapes, marks: Shapes) -> Windows:
        if not both_upright(marks, targets):
            return windows_around(targets)
        # No box whose centre is farther off than this many of the target's sides can overlap it enough.
        return windows_around(targets, max(0.5, (1 - self.limit) / (2 * self.limit)))

    def mark_windows(self, marks: Shapes, targets: Shapes) -> Windows:
        return Windows(marks.centres()) if both_upright(marks, targets) else windows_around(marks)

    def test(self, marks: Shapes, targets: Shapes) -> tuple[Array, Array]:
        if both_upright(marks, targets):
            share = self._share(marks.shared_with(targets), marks.sizes(), targets.sizes())
        else:
            share = self._share_of_outlines(marks, targets)
        return reaches(share, self.limit), -share

    def _share_of_outlines(self, marks: Shapes, targets: Shapes) -> Array:
        """Intersecting is slow, so a pair whose bounds and sizes show that it must fail gets 0."""
        mark_sizes, target_sizes = marks.sizes(), targets.sizes()
        at_most = np.minimum(boxes_around(marks).shared_with(boxes_around(targets)), mark_sizes)
        at_most = np.minimum(at_most, target_sizes)
        possible = np.flatnonzero(reaches(self._share(at_most, mark_sizes, target_sizes), self.limit))
        shared = np.zeros(len(marks))
        shared[possible] = marks[possible].shared_with(targets[possible])
        return self._share(shared, mark_sizes, target_sizes)

    def _share(self, shared: Array, mark_sizes: Array, target_sizes: Array) -> Array:
        whole = mark_sizes if self.of_mark else mark_sizes + target_sizes - shared
        return shared / np.where(whole > 0, whole, 1)


def reaches(share: Array, limit: float) -> Array:
    return share >= limit * (1 - ROUNDING)


def both_upright(marks: Shapes, targets: Shapes) -> bool:
    return isinstance(marks, Boxes) and isinstance(targets, Boxes)


def windows_around(shapes: Shapes, reach: float = 0.5) -> Windows:
    """Windows that reach so many sides of each shape's bounds from the middle of those."""
    boxes = boxes_around(shapes)
    return Windows(boxes.centres(), [reach * side for side in boxes.sides()])
