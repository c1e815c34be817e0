"""Which pairs count. Every pair of a probe and a template is a mate, a non-mate or skipped."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.identities import Identities
from recogstat.gallery.scoring.samples import ranges
from recogstat.gallery.scoring.sources import Rows

MATE, NON_MATE, SKIPPED = 0xFF, 0x7F, 0  # as NIST's BEE masks write them
PAIRS_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Marked:
    """The pairs that are mates or skipped, ordered by row. All others are non-mates."""

    row: Array
    column: Array
    is_mate: Array

    @classmethod
    def from_codes(cls, codes: Array) -> "Marked":
        """From a matrix of `MATE`, `NON_MATE` and `SKIPPED`."""
        row, column = np.nonzero(codes != NON_MATE)
        return cls(row, column, codes[row, column] == MATE)

    def of_rows(self, rows: Array) -> "Marked":
        """The pairs of some rows, which are numbered afresh."""
        starts = np.searchsorted(self.row, rows)
        counts = np.searchsorted(self.row, rows, side="right") - starts
        picked = ranges(starts, counts)
        return Marked(np.repeat(np.arange(len(rows)), counts), self.column[picked], self.is_mate[picked])

    def mates(self) -> tuple[Array, Array]:
        return self.row[self.is_mate], self.column[self.is_mate]

    def skipped(self) -> tuple[Array, Array]:
        return self.row[~self.is_mate], self.column[~self.is_mate]


def mask_codes(mask: Any, place: str) -> Array:
    """A mask as a matrix of `MATE`, `NON_MATE` and `SKIPPED`, from true and false, or from those codes."""
    values = np.asarray(mask)
    if values.ndim != 2 or values.dtype.kind not in "fiub":
        raise InputError(f"{place}: the mask has shape {values.shape}. Give one true or false for each score.")
    is_zero = values == 0
    if (is_zero | (values == 1)).all():
        return np.where(is_zero, np.uint8(NON_MATE), np.uint8(MATE))
    unknown = ~is_zero & (values != MATE) & (values != NON_MATE)
    if unknown.any():
        row, column = np.unravel_index(unknown.argmax(), unknown.shape)
        raise InputError(
            f"{place}: row {row + 1}, column {column + 1} of the mask is {values[row, column]}. "
            "Write true and false, or 255 for a mate, 127 for a non-mate and 0 for a pair to skip."
        )
    return values.astype(np.uint8, copy=False)


@dataclass(frozen=True, eq=False)
class Pairs:
    """A probe's mates are the templates of its subject, or those that a mask gives.

    Of these, its own sample is skipped, and so are those from its camera.
    """

    who: Identities
    mask: Marked | None = None
    itself: Array | None = None  # the template that is the same sample as each probe, or -1
    probe_cameras: Array | None = None
    template_cameras: Array | None = None

    @property
    def overlapping(self) -> bool:
        """Whether the mask's mates form no subjects, so that each template stands alone."""
        return self.mask is not None and self.who.runs is not None

    @property
    def may_skip(self) -> bool:
        return self.mask is not None or self.itself is not None or self.probe_cameras is not None

    def marked(self, rows: Rows) -> Marked:
        """The mates and the skipped pairs of some probes, which are numbered from 0."""
        probes = np.arange(*rows.indices(len(self.who.mate))) if isinstance(rows, slice) else rows
        pairs = self._of_own_subject(probes) if self.mask is None else self.mask.of_rows(probes)
        probe, is_mate = probes[pairs.row], pairs.is_mate
        if self.itself is not None:
            is_mate = is_mate & (self.itself[probe] != pairs.column)
        if self.probe_cameras is not None and self.template_cameras is not None:
            is_mate = is_mate & (self.probe_cameras[probe] != self.template_cameras[pairs.column])
        return Marked(pairs.row, pairs.column, is_mate)

    def _of_own_subject(self, probes: Array) -> Marked:
        enrolled = np.flatnonzero(self.who.mate[probes] >= 0)
        subjects = self.who.mate[probes[enrolled]]
        columns, _ = self.who.templates_of(subjects)
        return Marked(np.repeat(enrolled, self.who.templates_each[subjects]), columns, np.ones(len(columns), bool))

    @property
    def mates_each(self) -> Array:
        """How many mates each probe has."""
        return self._counted[0]

    @property
    def skipped_each(self) -> Array:
        """How many of each probe's pairs are skipped."""
        return self._counted[1]

    @cached_property
    def _counted(self) -> tuple[Array, Array]:
        mate = self.who.mate
        if not self.may_skip:
            return np.where(mate >= 0, self.who.templates_each[mate], 0), np.zeros(len(mate), int)
        mates, skipped = np.zeros((2, len(mate)), int)
        step = max(1, PAIRS_AT_ONCE // int(self.who.templates_each.max()))
        for start in range(0, len(mate), step):
            rows = slice(start, start + step)
            pairs, count = self.marked(rows), len(mate[rows])
            mates[rows] = np.bincount(pairs.mates()[0], minlength=count)
            skipped[rows] = np.bincount(pairs.skipped()[0], minlength=count)
        return mates, skipped
