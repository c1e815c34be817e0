"""The pairs of a mark and a target that meet a criterion."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from recogstat.errors import check_limit
from recogstat.estimate import Array
from recogstat.froc.geometry.criteria import Criterion
from recogstat.froc.geometry.grid import Grid
from recogstat.froc.geometry.protocol import Shapes
from recogstat.parallel import in_threads

MARKS_AT_ONCE = 2**16
CANDIDATES_AT_ONCE = 2**20
MOST_CANDIDATES = 40_000_000  # in a batch of marks
MOST_PAIRS = 10_000_000  # in all, beyond one for each mark
REMEDY = "Each mark is near very many targets. Check the radius or IoU, and that each row names its image."


@dataclass(frozen=True)
class Pairs:
    """Rows of the marks and of the targets, and a cost that is lower for a closer pair. A pair may come twice."""

    mark: Array
    target: Array
    cost: Array

    def __len__(self) -> int:
        return len(self.mark)

    def __getitem__(self, rows: Array) -> "Pairs":
        return Pairs(self.mark[rows], self.target[rows], self.cost[rows])


@dataclass(frozen=True)
class Keyed:
    """Shapes, each with a whole number for its image and class. Only shapes with one key can meet."""

    shapes: Shapes
    keys: Array

    def __len__(self) -> int:
        return len(self.keys)


def find_pairs(marks: Keyed, targets: Keyed, criterion: Criterion, wraps: bool = False) -> Pairs:
    """Every pair that meets the criterion. If x `wraps`, it is a longitude, and repeats every 360."""
    if not len(marks) or not len(targets):
        return joined([])
    found = [Search(marks, targets, criterion).run()]
    if wraps:
        for turn in turns_that_meet(marks.shapes, targets.shapes):
            found.append(Search(marks, Keyed(shifted(targets.shapes, turn), targets.keys), criterion).run())
    return joined(found)


class Search:
    """The targets filed in a grid, through which the marks go a batch at a time."""

    def __init__(self, marks: Keyed, targets: Keyed, criterion: Criterion) -> None:
        self.marks = marks
        self.targets = targets
        self.criterion = criterion
        windows = criterion.target_windows(targets.shapes, marks.shapes)
        cell_size = windows.cell_size()
        self.marks_span_cells = criterion.mark_windows(marks.shapes[:1], targets.shapes).reach is not None
        if self.marks_span_cells:
            cell_size = max(cell_size, criterion.mark_windows(marks.shapes, targets.shapes).cell_size())
        self.grid = Grid(targets.keys, windows, cell_size)
        self.counts: list[int] = []  # of the pairs found in each batch so far

    def run(self) -> Pairs:
        batches = -(-len(self.marks) // MARKS_AT_ONCE)
        edges = [len(self.marks) * batch // batches for batch in range(batches + 1)]
        return joined(in_threads(self._batch, list(map(slice, edges, edges[1:]))))

    def _batch(self, rows: slice) -> Pairs:
        shapes, keys = self.marks.shapes[rows], self.marks.keys[rows]
        windows = self.criterion.mark_windows(shapes, self.targets.shapes)
        candidates = self.grid.neighbours(keys, windows)
        check_limit("nearby pairs", len(candidates), "matching", REMEDY, limit=MOST_CANDIDATES)
        check_limit("matching pairs", sum(self.counts), "matching", REMEDY, limit=MOST_PAIRS + len(self.marks))
        if len(candidates) > CANDIDATES_AT_ONCE and len(keys) > 1:
            middle = (rows.start + rows.stop) // 2
            return joined([self._batch(slice(rows.start, middle)), self._batch(slice(middle, rows.stop))])
        mark, target = self._worth_testing(keys, *candidates.pairs())
        passed, cost = self.criterion.test(shapes[mark], self.targets.shapes[target])
        found = Pairs(mark + rows.start, target, cost)[np.flatnonzero(passed)]
        self.counts.append(len(found))
        return found

    def _worth_testing(self, keys: Array, mark: Array, target: Array) -> tuple[Array, Array]:
        """Without the grid's collisions, and with shapes that share several cells paired once."""
        alike = np.flatnonzero(keys[mark] == self.targets.keys[target])
        mark, target = mark[alike], target[alike]
        if not self.marks_span_cells:
            return mark, target
        codes = np.sort(mark * len(self.targets) + target)
        return np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(self.targets))


def joined(parts: Iterable[Pairs]) -> Pairs:
    filled = [each for each in parts if len(each)]
    if not filled:
        return Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    if len(filled) == 1:
        return filled[0]
    return Pairs(
        np.concatenate([each.mark for each in filled]),
        np.concatenate([each.target for each in filled]),
        np.concatenate([each.cost for each in filled]),
    )


def turns_that_meet(marks: Shapes, targets: Shapes) -> list[float]:
    """The whole turns of longitude that would bring some targets among the marks."""
    mark_lows, mark_highs = marks.bounds()
    lows, highs = targets.bounds()
    return [
        turn
        for turn in (-360.0, 360.0)
        if lows[0].min() + turn <= mark_highs[0].max() and highs[0].max() + turn >= mark_lows[0].min()
    ]


def shifted(shapes: Shapes, east: float) -> Shapes:
    return shapes.moved(lambda at, _: [at[0] + east, *at[1:]])
