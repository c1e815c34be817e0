"""Counting and picking within the rows of a block of scores, without sorting them."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array


@dataclass(frozen=True)
class Rivals:
    """For each row of a block: the scores above its mate's, those equal to it, and whether any is NaN."""

    ahead: Array
    tied: Array
    has_gaps: Array


def count_rivals(block: Array, mate: Array) -> Rivals:
    """`mate` is the mate's score in each row. Where it is NaN, the counts mean nothing and `has_gaps` is true."""
    others = block.shape[1] - 1
    behind = _count_true(block < mate[:, None])
    ahead, tied = np.zeros((2, len(block)), np.int32)
    # A mate above everything else settles its row, which in a good system is most rows.
    unsettled = np.flatnonzero(behind < others)
    if len(unsettled):
        rows = block if len(unsettled) == len(block) else block[unsettled]
        ahead[unsettled] = _count_true(rows > mate[unsettled, None])
        tied[unsettled] = _count_true(rows == mate[unsettled, None]) - 1
    return Rivals(ahead, tied, behind + ahead + tied < others)


def count_from_top(block: Array, mate: Array, leading: Array) -> Rivals:
    """As `count_rivals`, reading the block again only where its `leading` scores hold NaN or not the mate."""
    rivals = count_rivals(leading, mate)
    rivals.has_gaps[:] = np.isnan(leading[:, 0])
    deep = (mate <= leading[:, -1]) | rivals.has_gaps
    recounted = count_rivals(block[deep], mate[deep])
    rivals.ahead[deep] = recounted.ahead
    rivals.tied[deep] = recounted.tied
    return rivals


def _count_true(mask: Array) -> Array:
    """Several times faster than `mask.sum(axis=1)`."""
    return np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int32)


def highest(block: Array, count: int) -> Array:
    """The `count` highest scores of each row, falling, and NaN before them all."""
    if block.shape[1] > 100 * count:
        block = _best_piles(block, count)
    if block.shape[1] > 4 * count:
        block = np.partition(block, -count, axis=1)[:, -count:]
    return np.sort(block, axis=1)[:, : -count - 1 : -1]


def _best_piles(block: Array, count: int) -> Array:
    """Deal each row into piles. Its highest scores all lie in the `count` piles with the highest maxima."""
    rows, width = block.shape
    height = int((width / count) ** 0.5 / 2)
    dealt = width - width % height
    piles = block[:, :dealt].reshape(rows, height, -1)
    chosen = np.argpartition(piles.max(axis=1), -count, axis=1)[:, -count:]
    kept = [of_row[:, best].ravel() for of_row, best in zip(piles, chosen)]
    return np.hstack([kept, block[:, dealt:]])


def without_mate(leading: Array, mate: Array) -> Array:
    """Drop the mate's score from each falling row, or the last score where the mate is not among them."""
    return np.where(leading[:, :-1] > mate[:, None], leading[:, :-1], leading[:, 1:])
