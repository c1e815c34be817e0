"""What every kind of shape offers. A new kind is one subclass, and one line in `shapes.KINDS`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np

from recogstat.estimate import Array

Columns = dict[str, Array]

# Given positions, one array an axis, and the row that each belongs to: the new positions.
Move = Callable[[list[Array], Array], list[Array]]


class Shapes(ABC):
    """The shapes of some marks or targets, one a row.

    Methods that take other shapes compare them row by row. Shapely is imported only where a method needs it, since
    points and upright boxes do without.

    Parameters
    ----------
    rows
        Equally long arrays. Those that are not among the kind's `names` are left out.
    """

    noun: ClassVar[str]
    names: ClassVar[tuple[str, ...]]

    def __init__(self, rows: Columns) -> None:
        self.columns = {name: rows[name] for name in self.names if name in rows}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)({name: values[rows] for name, values in self.columns.items()})

    @abstractmethod
    def centres(self) -> list[Array]:
        """Where each shape is, one array an axis."""

    @abstractmethod
    def bounds(self) -> tuple[list[Array], list[Array]]:
        """The lowest and the highest coordinates of each shape, one array an axis."""

    @abstractmethod
    def sizes(self) -> Array:
        """Each shape's area, or its volume in 3-D."""

    @abstractmethod
    def geometries(self) -> Array:
        """Each shape as a flat Shapely geometry."""

    @abstractmethod
    def moved(self, move: Move) -> Self:
        """The same shapes with each of their corners moved."""

    def coordinates(self) -> Columns:
        """The numbers that place each shape, as a table would list them."""
        return self.columns

    def rings(self) -> list[Array]:
        """The outlines of all the shapes and of their holes, to draw. Each is an array of x and y."""
        import shapely

        rings = shapely.get_rings(shapely.get_parts(self.geometries()))
        return [shapely.get_coordinates(ring) for ring in rings]

    def shared_with(self, other: "Shapes") -> Array:
        """The size of what each shape has in common with the other."""
        import shapely

        return shapely.area(shapely.intersection(self.geometries(), other.geometries()))

    def covers(self, positions: list[Array]) -> Array:
        """Whether each position is inside its shape, or on its edge."""
        import shapely

        return shapely.intersects_xy(self.geometries(), positions[0], positions[1])

    def every_row(self) -> Array:
        return np.arange(len(self))
