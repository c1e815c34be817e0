"""Where each probe's mate stands among the non-mates: all that is kept from a pass over the scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recogstat.estimate import Array

KEPT = 128


@dataclass(frozen=True, eq=False)
class Standings:
    """One entry for each mated probe, searched against `size` subjects. Higher scores are more similar.

    A failed probe has `mate` -inf and every non-mate `ahead`. A failed comparison is -inf in `top`.
    """

    size: int
    subject: Array  # the mate's position in the gallery; probes of one subject share it
    mate: Array
    ahead: Array  # non-mates that score above the mate
    tied: Array  # non-mates that score the same
    top: Array  # probes × min(KEPT, size - 1): the highest non-mate scores, falling
    failed: Array  # whether the mate has no score
    unmated_best: Array  # the highest score of each probe that has no mate

    @property
    def mates_look_like_copies(self) -> bool:
        """Whether many mates all come first with one score, to within rounding."""
        mate, first = self.mate[~self.failed], not (self.ahead + self.tied)[~self.failed].any()
        return first and len(mate) >= 20 and np.allclose(mate, mate[0], rtol=1e-5, atol=1e-6 * (mate.max() <= 0))

    @cached_property
    def subjects(self) -> int:
        """How many subjects have a probe."""
        return len(np.unique(self.subject))


def count_rows(mask: Array) -> Array:
    """True cells in each row; several times faster than `mask.sum(axis=1)`."""
    return np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int32)


def count_rivals(block: Array, mate: Array) -> Array:
    """For each row: the scores above `mate`, those equal to it (less the mate itself), and those that are NaN."""
    width = block.shape[1]
    behind = count_rows(block < mate[:, None])
    ahead, tied = np.zeros((2, len(block)), np.int32)
    # A mate above everything else settles its row, which in a good system is most rows.
    unsettled = np.flatnonzero(behind < width - 1)
    if len(unsettled):
        rows = block if len(unsettled) == len(block) else block[unsettled]
        ahead[unsettled] = count_rows(rows > mate[unsettled, None])
        tied[unsettled] = count_rows(rows == mate[unsettled, None]) - 1
    return np.array([ahead, tied, width - 1 - behind - ahead - tied])


def count_from_top(block: Array, mate: Array, leading: Array) -> Array:
    """As `count_rivals`, reading the block again only where its `leading` scores do not hold the mate or hold NaN."""
    counts = count_rivals(leading, mate)
    counts[2] = np.isnan(leading[:, 0])
    deep = (mate <= leading[:, -1]) | (counts[2] > 0)
    counts[:, deep] = count_rivals(block[deep], mate[deep])
    return counts


def highest(block: Array, count: int) -> Array:
    """The `count` highest scores of each row, falling, and NaN before them all."""
    rows, width = block.shape
    if width > 100 * count:
        # Deal a wide row into piles. Its highest scores all lie in the `count` piles with the highest maxima.
        depth = int((width / count) ** 0.5 / 2)
        piles = block[:, : width - width % depth].reshape(rows, depth, -1)
        chosen = np.argpartition(piles.max(axis=1), -count, axis=1)[:, -count:]
        block = np.hstack([[own[:, best].ravel() for own, best in zip(piles, chosen)], block[:, piles[0].size :]])
    return np.sort(np.partition(block, -count, axis=1)[:, -count:], axis=1)[:, ::-1]


def without_mate(top: Array, mate: Array) -> Array:
    """Drop the mate's score from each falling row, or the last score where the mate is not among them."""
    return np.where(top[:, :-1] > mate[:, None], top[:, :-1], top[:, 1:])
