"""Where each probe's mate stands among the non-mates: all that is kept from a pass over the scores."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array

KEPT = 128


@dataclass(frozen=True)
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
    unmated_best: Array  # the highest score of each probe that has no mate

    @property
    def failed(self) -> Array:
        return self.mate == -np.inf

    @property
    def subjects(self) -> int:
        """How many subjects have a probe."""
        return len(np.unique(self.subject))


def count_rows(mask: Array) -> Array:
    """True cells in each row; several times faster than `mask.sum(axis=1)`."""
    return np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int32)


def count_rivals(block: Array, mate: Array) -> tuple[Array, Array, Array]:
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
    return ahead, tied, width - 1 - behind - ahead - tied


def highest(block: Array, count: int) -> Array:
    """The `count` highest scores of each row, falling. The block holds no NaN."""
    sample = int((block.shape[1] * count) ** 0.5)
    if block.shape[1] > 100 * count:
        # The count-th highest of a slice is a floor that rules out nearly all of a wide row in one comparison.
        floors = np.partition(block[:, :sample], -count, axis=1)[:, -count]
        kept = [np.partition(row.compress(row >= floor), -count)[-count:] for row, floor in zip(block, floors)]
        return np.sort(kept, axis=1)[:, ::-1]
    return np.sort(np.partition(block, -count, axis=1)[:, -count:], axis=1)[:, ::-1]


def without_mate(top: Array, mate: Array) -> Array:
    """Drop the mate's score from each falling row, or the last score where the mate is not among them."""
    return np.where(top[:, :-1] > mate[:, None], top[:, :-1], top[:, 1:])
