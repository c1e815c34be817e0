"""Upright boxes, flat or 3-D."""

from functools import reduce
from typing import Self

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Move, Shapes

LOWS = ("x_min", "y_min", "z_min")
HIGHS = ("x_max", "y_max", "z_max")


class Boxes(Shapes):
    """Boxes from `x_min` and `y_min` to `x_max` and `y_max`; in 3-D, from `z_min` to `z_max` too."""

    noun = "boxes"
    names = (*LOWS, *HIGHS)

    @classmethod
    def between(cls, lows: list[Array], highs: list[Array]) -> Self:
        return cls(dict(zip(LOWS, lows)) | dict(zip(HIGHS, highs)))

    def bounds(self) -> tuple[list[Array], list[Array]]:
        edges = list(self.columns.values())
        dimensions = len(edges) // 2
        return edges[:dimensions], edges[dimensions:]

    def centres(self) -> list[Array]:
        return [(low + high) / 2 for low, high in zip(*self.bounds())]

    def sides(self) -> list[Array]:
        return [high - low for low, high in zip(*self.bounds())]

    def sizes(self) -> Array:
        return reduce(np.multiply, self.sides())

    def geometries(self) -> Array:
        import shapely

        lows, highs = self.bounds()
        return shapely.box(*lows[:2], *highs[:2])

    def moved(self, move: Move) -> Self:
        first, second = (move(corner, self.every_row()) for corner in self.bounds())
        return self.between(list(map(np.minimum, first, second)), list(map(np.maximum, first, second)))

    def shared_with(self, other: Shapes) -> Array:
        if not isinstance(other, Boxes):
            return super().shared_with(other)
        sides = [
            np.maximum(np.minimum(high, other_high) - np.maximum(low, other_low), 0)
            for low, high, other_low, other_high in zip(*self.bounds(), *other.bounds())
        ]
        return reduce(np.multiply, sides)

    def covers(self, positions: list[Array]) -> Array:
        between = [(low <= at) & (at <= high) for low, high, at in zip(*self.bounds(), positions)]
        return reduce(np.logical_and, between)


def boxes_around(shapes: Shapes) -> Boxes:
    return Boxes.between(*shapes.bounds())
