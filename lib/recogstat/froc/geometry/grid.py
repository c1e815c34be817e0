"""Which shapes are near each other, found without looking at all pairs."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from recogstat.estimate import Array

# Large primes that scatter the cells of each key and axis over the table.
KEY_STRIDE = 1_000_003
AXIS_STRIDES = (2_654_435_761, 805_459_861, 3_674_653_429)
REACHES_A_CELL = 3  # finer cells cost more to fill, and coarser ones give more candidates


@dataclass(frozen=True)
class Windows:
    """Upright boxes, as their centres and how far they reach along each axis. With no `reach`, they are points."""

    centre: list[Array]
    reach: list[Array] | None = None

    def cell_size(self) -> float:
        """A size of cell at which the windows cover few cells each on average, even if some are huge."""
        extent = max(np.abs(axis).max() for axis in self.centre)
        size = max(1e-9 * extent, 1e-100)
        if self.reach is None:
            return size
        dimensions = len(self.reach)
        return max(size, REACHES_A_CELL * np.mean(reduce(np.maximum, self.reach) ** dimensions) ** (1 / dimensions))


@dataclass(frozen=True)
class Neighbours:
    """For each of some `rows`, a run of entries in `filed`. They can be counted before they take up memory."""

    rows: Array
    first: Array
    counts: Array
    filed: Array

    def __len__(self) -> int:
        return int(self.counts.sum())

    def pairs(self) -> tuple[Array, Array]:
        """Each row with each of its entries. A pair may come more than once."""
        source, entries = ranges(self.first, self.counts)
        return self.rows[source], self.filed[entries]


class Grid:
    """Windows filed under each cell that they touch.

    The cells are hashed into a table, so that empty space costs nothing. A collision only adds candidates.

    Parameters
    ----------
    keys
        A whole number for each window. Windows with different keys are kept apart.
    windows
        What to file.
    cell_size
        The side of a cell.
    """

    def __init__(self, keys: Array, windows: Windows, cell_size: float) -> None:
        self.cell_size = cell_size
        rows, cells = self._cells(keys, windows)
        self.mask = (1 << int(3 * len(cells)).bit_length()) - 1
        buckets = self._buckets(cells)
        self.rows = np.sort((buckets << 32) | rows) & 0xFFFF_FFFF  # in the order of their buckets
        self.starts = np.bincount(buckets + 1, minlength=self.mask + 2).cumsum(dtype=np.int32)

    def neighbours(self, keys: Array, windows: Windows) -> Neighbours:
        """The filed windows that share a cell with each of these."""
        rows, cells = self._cells(keys, windows)
        buckets = self._buckets(cells)
        first = self.starts.take(buckets)
        counts = self.starts[1:].take(buckets) - first
        occupied = np.flatnonzero(counts > 0)
        return Neighbours(rows[occupied], first[occupied], counts[occupied], self.rows)

    def _cells(self, keys: Array, windows: Windows) -> tuple[Array, Array]:
        """The hash of each cell that a window touches, and that window's row."""
        rows, cells = np.arange(len(keys)), keys * KEY_STRIDE
        if windows.reach is None:
            for centre, stride in zip(windows.centre, AXIS_STRIDES):
                cells += self._index(centre) * stride
            return rows, cells
        for centre, reach, stride in zip(windows.centre, windows.reach, AXIS_STRIDES):
            margin = reach + 1e-12 * (np.abs(centre) + reach)  # for rounding
            first, last = self._index(centre - margin)[rows], self._index(centre + margin)[rows]
            source, index = ranges(first, last - first + 1)
            rows, cells = rows[source], cells[source] + index * stride
        return rows, cells

    def _index(self, coordinates: Array) -> Array:
        with np.errstate(invalid="ignore", over="ignore"):  # a point too far off to number may land in any cell
            return np.floor(coordinates * (1 / self.cell_size)).astype(np.int64)

    def _buckets(self, cells: Array) -> Array:
        return (cells ^ (cells >> 23)) & self.mask


def ranges(first: Array, counts: Array) -> tuple[Array, Array]:
    """For each i, `counts[i]` whole numbers from `first[i]`; and before them, the i that each came from."""
    source = np.repeat(np.arange(len(first)), counts)
    return source, np.arange(len(source)) + (first - np.cumsum(counts) + counts)[source]
