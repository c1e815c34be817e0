"""Points in a plane, in space, or on the globe."""

from typing import Self

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns, Move, Shapes

DEGREES = ("longitude", "latitude")

# The WGS 84 ellipsoid.
EQUATORIAL_RADIUS_M = 6_378_137
SQUARED_ECCENTRICITY = 6.69437999014e-3


class Points(Shapes):
    """Points at `x`, `y` and perhaps `z`, or at a `longitude` and `latitude`. A target also has its `radius`."""

    noun = "points"
    names = (*DEGREES, "x", "y", "z", "radius")

    def coordinates(self) -> Columns:
        return {name: values for name, values in self.columns.items() if name != "radius"}

    def centres(self) -> list[Array]:
        return list(self.coordinates().values())

    def bounds(self) -> tuple[list[Array], list[Array]]:
        return self.centres(), self.centres()

    def sizes(self) -> Array:
        return np.zeros(len(self))

    def geometries(self) -> Array:
        import shapely

        return shapely.points(*self.centres()[:2])

    def moved(self, move: Move) -> Self:
        positions = move(self.centres(), self.every_row())
        return type(self)(self.columns | dict(zip(self.coordinates(), positions)))

    def in_space(self) -> list[Array]:
        """Positions between which distance means something: degrees become metres from the Earth's centre."""
        if "longitude" not in self.columns:
            return self.centres()
        longitude, latitude = np.radians(self.centres())
        normal = EQUATORIAL_RADIUS_M / np.sqrt(1 - SQUARED_ECCENTRICITY * np.sin(latitude) ** 2)
        from_axis = normal * np.cos(latitude)
        above_equator = normal * (1 - SQUARED_ECCENTRICITY) * np.sin(latitude)
        return [from_axis * np.cos(longitude), from_axis * np.sin(longitude), above_equator]

    def squared_distances(self, other: "Points") -> Array:
        return squared_distances(self.in_space(), other.in_space())


def squared_distances(first: list[Array], second: list[Array]) -> Array:
    """Between positions, row by row, along the axes that both have."""
    return sum((np.square(a - b) for a, b in zip(first, second)), start=np.zeros(len(first[0])))
