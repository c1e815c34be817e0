"""A matrix of numbers alone. Its first row or column may still be ids."""

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.protocol import with_labels, with_protocol
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.enrolment import LabelledInput
from recogstat.gallery.scoring.samples import Samples
from recogstat.gallery.scoring.sources import Matrix
from recogstat.read_log import ReadLog

JUDGED = 200  # rows and columns
FEWEST_IDS = 3
SURELY_IDS = 10  # so many different whole numbers along an edge of fractions are no scores


def bare_matrix(matrix: Matrix, options: Options, place: str) -> Contents:
    if options.labels:
        return with_labels(LabelledInput(matrix.values, Samples()), options, place)
    if options.mask or options.probe_list or options.gallery_list or min(matrix.shape) < FEWEST_IDS:
        return with_protocol(FullInput(matrix), options, place)
    values = matrix.values
    top, side = _edges_with_ids(values)
    if top and side:
        return _split(values[1:, 1:], values[1:, 0], values[0, 1:], matrix.distance, "row and the first column")
    if top and len(values) == values.shape[1] + 1:
        return _split(values[1:], values[0], values[0], matrix.distance, "row")
    if side and len(values) + 1 == values.shape[1]:
        return _split(values[:, 1:], values[:, 0], values[:, 0], matrix.distance, "column")
    edge = values[0] if top else values[:, 0]
    if (top or side) and len(np.unique(edge)) >= SURELY_IDS:
        raise InputError(
            f"{place}: the first {'row' if top else 'column'} looks like ids, but the other side has none. Give ids "
            "along both edges. If these are embeddings, save the labels apart and give --labels."
        )
    return Contents(FullInput(matrix))


def _split(scores: Array, probe_ids: Array, gallery_ids: Array, distance: bool, edges: str) -> Contents:
    given = FullInput(Matrix(scores, distance), Samples(probe_ids), Samples(gallery_ids))
    return Contents(given, ReadLog(notes=(f"The matrix holds ids, not scores, in the first {edges}.",)))


def _edges_with_ids(values: Array) -> tuple[bool, bool]:
    """Whether the first row, and whether the first column, is ids."""
    corner = values[:JUDGED, :JUDGED].astype(float)
    top, side = _could_be_ids(corner[0, 1:]), _could_be_ids(corner[1:, 0])
    if not top and not side:
        return False, False
    body = corner[1:, 1:]
    if not _is_whole(body[np.isfinite(body)]):
        return top, side
    # Among whole numbers, ids show only by each appearing once. A symmetric matrix also has equal edges.
    across, down = np.sort(values[0, 1:]), np.sort(values[1:, 0])
    same_ids = np.array_equal(np.unique(down), across) and len(across) >= FEWEST_IDS
    if same_ids and not (body.diagonal() == corner[0, 0]).all():
        return True, True
    rows, columns = values.shape
    return rows > columns and _counts_up(values[0]), rows < columns and _counts_up(values[:, 0])


def _could_be_ids(edge: Array) -> bool:
    return _is_whole(edge) and len(np.unique(edge)) >= min(FEWEST_IDS, len(edge))


def _is_whole(values: Array) -> bool:
    return bool((np.isfinite(values) & (values == np.round(values))).all())


def _counts_up(edge: Array) -> bool:
    return edge[0] in (0, 1) and bool((np.diff(edge) == 1).all())
