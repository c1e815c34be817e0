"""Outlines of any form, with holes and several parts."""

from typing import Self

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns, Move, Shapes


class Polygons(Shapes):
    """Shapely polygons and multipolygons under `outline`, with their centroids under `x` and `y`."""

    noun = "polygons"
    names = ("outline", "x", "y")

    @classmethod
    def from_outlines(cls, outlines: Array) -> Self:
        import shapely

        centroids = shapely.centroid(outlines)
        return cls({"outline": outlines, "x": shapely.get_x(centroids), "y": shapely.get_y(centroids)})

    def coordinates(self) -> Columns:
        return {"x": self.columns["x"], "y": self.columns["y"]}

    def centres(self) -> list[Array]:
        return list(self.coordinates().values())

    def bounds(self) -> tuple[list[Array], list[Array]]:
        import shapely

        left, top, right, bottom = shapely.bounds(self.geometries()).T
        return [left, top], [right, bottom]

    def sizes(self) -> Array:
        import shapely

        return shapely.area(self.geometries())

    def geometries(self) -> Array:
        return self.columns["outline"].copy()  # Shapely locks the arrays that it works on, and threads share this one

    def moved(self, move: Move) -> Self:
        return self.from_outlines(moved_outlines(self.geometries(), move))


def sound_polygons(outlines: Array, degrees: bool) -> tuple[Polygons, int]:
    """Outlines made fit to intersect, and the number that crossed themselves.

    Such an outline becomes all the ground that it encloses, less its holes. In `degrees`, one that lies across the
    antimeridian is made whole, and then runs past 180.
    """
    import shapely

    given = shapely.force_2d(outlines)
    outlines = across_antimeridian(given) if degrees else given.copy()
    broken = np.flatnonzero(~shapely.is_valid(outlines))
    mended = shapely.make_valid(outlines[broken], method="structure", keep_collapsed=False)
    has_area = ~shapely.is_empty(mended)
    outlines[broken[has_area]] = mended[has_area]
    # Parts that meet at the antimeridian need joining too, but were no fault of the file's.
    repaired = np.count_nonzero(~shapely.is_valid(given[broken[has_area]]))
    return Polygons.from_outlines(outlines), int(repaired)


def across_antimeridian(outlines: Array) -> Array:
    """With 360 added to the western longitudes of each outline that this brings together."""
    wide = np.flatnonzero(widths(outlines) > 180)
    joined = moved_outlines(outlines[wide], lambda at, _: [np.where(at[0] < 0, at[0] + 360, at[0]), at[1]])
    narrowed = (widths(joined) > 0) & (widths(joined) < 180)
    result = outlines.copy()
    result[wide[narrowed]] = joined[narrowed]
    return result


def widths(outlines: Array) -> Array:
    import shapely

    bounds = shapely.bounds(outlines)
    return bounds[:, 2] - bounds[:, 0]


def moved_outlines(outlines: Array, move: Move) -> Array:
    import shapely

    corners, rows = shapely.get_coordinates(outlines, return_index=True)
    return shapely.set_coordinates(outlines.copy(), np.column_stack(move(list(corners.T), rows)))
