"""Counting and picking within the rows of a block of scores, without sorting them."""

from typing import NamedTuple

import numpy as np

from recogstat.estimate import Array


class Ranked(NamedTuple):
    """What is kept of each row."""

    mate: Array  # the mate's score, or NaN; the two counts then mean nothing
    ahead: Array
    tied: Array
    top: Array  # the highest non-mate scores, falling
    has_gaps: Array  # false only if the row holds no NaN


def rank_rows(block: Array, mate_column: Array, keep: int) -> Ranked:
    """Rank each row's mate, whose column is -1 if it has none, and keep the `keep` highest of its other scores."""
    mate = np.where(mate_column >= 0, block[np.arange(len(block)), mate_column], np.nan)
    if not keep:
        return _count_rivals(block, mate)
    leading = _highest(block, keep + 1)
    ranked, has_gaps = _count_rivals(leading, mate), np.isnan(leading[:, 0])
    # The block is read again only where the leading scores hold NaN, or not the mate.
    deep = (mate <= leading[:, -1]) | has_gaps
    recounted = _count_rivals(block[deep], mate[deep])
    ranked.ahead[deep] = recounted.ahead
    ranked.tied[deep] = recounted.tied
    if has_gaps.any():
        leading = _highest(np.fmax(block, -np.inf), keep + 1)
    beats_mate = leading[:, :-1] > np.fmax(mate, -np.inf)[:, None]
    return ranked._replace(top=np.where(beats_mate, leading[:, :-1], leading[:, 1:]), has_gaps=has_gaps)


def _count_rivals(block: Array, mate: Array) -> Ranked:
    others = block.shape[1] - 1
    behind = _count_true(block < mate[:, None])
    ahead, tied = np.zeros((2, len(block)), np.int32)
    # A mate above everything else settles its row, which in a good system is most rows.
    unsettled = np.flatnonzero(behind < others)
    if len(unsettled):
        rows = block if len(unsettled) == len(block) else block[unsettled]
        ahead[unsettled] = _count_true(rows > mate[unsettled, None])
        tied[unsettled] = _count_true(rows == mate[unsettled, None]) - 1
    return Ranked(mate, ahead, tied, np.empty((len(block), 0)), behind + ahead + tied < others)


def _count_true(mask: Array) -> Array:
    """Several times faster than `mask.sum(axis=1)`."""
    return np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int32)


def _highest(block: Array, count: int) -> Array:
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
