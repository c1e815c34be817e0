"""What makes a hit in one study."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.criteria import Criterion, Inside, Overlap, WithinRadius
from recogstat.froc.geometry.pairs import Keyed, Pairs, find_pairs
from recogstat.froc.geometry.points import Points
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of


@dataclass(frozen=True)
class Rule:
    """When a mark is on a target.

    Attributes
    ----------
    criterion
        "distance": the mark is within `radius` of the target. "overlap": their IoU is at least `iou`.
        "inside": the mark is a point inside the target.
    iou
        The lowest IoU limit.
    radius
        The radius of all targets, or None if each has its own.
    degrees
        Whether coordinates are longitude and latitude. A radius is then in metres.
    dimensions
        2, or 3 if marks and targets have a z.
    edge_hits
        Whether a mark exactly one radius away is on the target.
    """

    criterion: str
    iou: float | None = None
    radius: float | None = None
    degrees: bool = False
    dimensions: int = 2
    edge_hits: bool = True

    def on_targets(self, marks: Columns, targets: Columns) -> Pairs:
        """Each mark with each target of its image and class that it is on."""
        return self._pairs(marks, targets, of_mark=False)

    def in_regions(self, marks: Columns, regions: Columns) -> Pairs:
        """As `on_targets`, but an overlap is a share of the mark alone, so that a region may be of any size."""
        return self._pairs(marks, regions, of_mark=True)

    def _pairs(self, marks: Columns, others: Columns, of_mark: bool) -> Pairs:
        shapes = shapes_of(others)
        criterion: Criterion
        if self.iou is not None:
            criterion = Overlap(self.iou, of_mark)
        elif isinstance(shapes, Points):
            criterion = WithinRadius(self.edge_hits)
        else:
            criterion = Inside()
        by_class = "class" in marks and "class" in others
        wraps = self.degrees and not isinstance(shapes, Points)
        return find_pairs(keyed(marks, by_class), keyed(others, by_class), criterion, wraps)


def keyed(rows: Columns, by_class: bool) -> Keyed:
    keys = pair_keys(rows["image"], rows["class"]) if by_class else rows["image"]
    return Keyed(shapes_of(rows), keys)


def pair_keys(images: Array, classes: Array) -> Array:
    """One whole number for each image and class."""
    return images + (classes << 32)


def placed(rows: Columns, chosen: Array | slice = slice(None)) -> Columns:
    """Only the columns that a rule reads, of all rows or of the chosen ones."""
    names = [name for name in ("image", "class", *shapes_of(rows).columns) if name in rows]
    return {name: rows[name][chosen] for name in names}


def on_images(rows: Columns, images: Array) -> Array:
    """The positions of the rows that lie on any of these images."""
    wanted = np.append(np.bincount(images) > 0, False)
    return np.flatnonzero(wanted.take(rows["image"], mode="clip"))
