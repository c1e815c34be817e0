"""Rotated boxes and other shapes with four corners."""

from functools import reduce
from typing import Self

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Move, Shapes

CORNERS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")


class Quadrilaterals(Shapes):
    """Shapes with the corners `x1`, `y1` to `x4`, `y4`, in order around them.

    They stay plain numbers until two of them may overlap, because making a Shapely polygon costs more than all else.
    """

    noun = "rotated boxes"
    names = CORNERS

    @classmethod
    def from_corners(cls, xs: list[Array], ys: list[Array]) -> Self:
        return cls(dict(zip(CORNERS[::2], xs)) | dict(zip(CORNERS[1::2], ys)))

    @classmethod
    def from_angles(cls, centres: list[Array], sides: list[Array], radians: Array) -> Self:
        """Boxes whose width is turned from the x axis towards the y axis, about their centre."""
        x, y = centres
        half_width, half_height = sides[0] / 2, sides[1] / 2
        cos, sin = np.cos(radians), np.sin(radians)
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        xs = [x + along * half_width * cos - across * half_height * sin for along, across in signs]
        ys = [y + along * half_width * sin + across * half_height * cos for along, across in signs]
        return cls.from_corners(xs, ys)

    def corners(self) -> tuple[list[Array], list[Array]]:
        """The four x and the four y."""
        values = list(self.columns.values())
        return values[::2], values[1::2]

    def centres(self) -> list[Array]:
        return [reduce(np.add, axis) / 4 for axis in self.corners()]

    def bounds(self) -> tuple[list[Array], list[Array]]:
        lows = [reduce(np.minimum, axis) for axis in self.corners()]
        highs = [reduce(np.maximum, axis) for axis in self.corners()]
        return lows, highs

    def sizes(self) -> Array:
        """Half the cross product of the diagonals."""
        x, y = self.corners()
        return np.abs((x[2] - x[0]) * (y[3] - y[1]) - (x[3] - x[1]) * (y[2] - y[0])) / 2

    def geometries(self) -> Array:
        import shapely

        return shapely.polygons(np.column_stack(list(self.columns.values())).reshape(-1, 4, 2))

    def moved(self, move: Move) -> Self:
        corners = [move([x, y], self.every_row()) for x, y in zip(*self.corners())]
        return self.from_corners([x for x, _ in corners], [y for _, y in corners])

    def repaired(self) -> tuple[Self, int]:
        """With the corners put in order where two sides cross, and the number of such shapes."""
        x, y = (np.array(axis) for axis in self.corners())
        step_x, step_y = np.roll(x, -1, axis=0) - x, np.roll(y, -1, axis=0) - y
        turns = step_x * np.roll(step_y, -1, axis=0) - step_y * np.roll(step_x, -1, axis=0)
        left, right = (turns > 0).sum(axis=0), (turns < 0).sum(axis=0)
        # A sound outline turns one way only, or the other way at a single dent.
        crossed = np.flatnonzero((left > 0) & (right > 0) & (np.maximum(left, right) < 3))
        some_x, some_y = x[:, crossed], y[:, crossed]
        order = np.argsort(np.arctan2(some_y - some_y.mean(axis=0), some_x - some_x.mean(axis=0)), axis=0)
        x[:, crossed] = np.take_along_axis(some_x, order, axis=0)
        y[:, crossed] = np.take_along_axis(some_y, order, axis=0)
        return self.from_corners(list(x), list(y)), len(crossed)
