"""The kinds of shape, and which of them some rows hold."""

from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import Boxes
from recogstat.froc.geometry.points import Points
from recogstat.froc.geometry.polygons import Polygons
from recogstat.froc.geometry.protocol import Columns, Shapes
from recogstat.froc.geometry.quadrilaterals import Quadrilaterals

KINDS: tuple[type[Shapes], ...] = (Polygons, Quadrilaterals, Boxes)  # each is known by the first of its names


def shapes_of(rows: Columns) -> Shapes:
    """The shapes of some marks or targets.

    Parameters
    ----------
    rows
        `Matches.marks` or `Matches.targets`, or a selection of them.

    Returns
    -------
    Shapes
        Polygons, quadrilaterals, boxes or points, whichever the rows hold.

    Examples
    --------
    >>> import numpy as np
    >>> boxes = shapes_of({"x_min": np.zeros(1), "y_min": np.zeros(1), "x_max": np.full(1, 4), "y_max": np.full(1, 2)})
    >>> boxes.noun, boxes.sizes().tolist()
    ('boxes', [8.0])
    """
    for kind in KINDS:
        if kind.names[0] in rows:
            return kind(rows)
    return Points(rows)


def centres(rows: Columns) -> list[Array]:
    """Where each mark or target is, in its own coordinates, one array an axis."""
    return shapes_of(rows).centres()
