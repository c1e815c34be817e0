"""Missing scores. A probe or a template with none has failed. Any other gap would count as a win, so it is refused."""

from threading import Lock

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.pairs import Pairs

WHICH_KIND = (
    "If these are each search's best candidates, give the gallery's size with --enrolled N. If they are a random "
    "sample of trials, that is one-to-one verification, which bob.measure and pyeer serve; a rank needs every pair."
)


class Gaps:
    """Gathers, block by block, where a subject has scores against some probes but not against others."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        self._probes = len(pairs.who.mate)
        self._is_scored = np.zeros(len(pairs.who.subjects), bool)
        self._first_gap = np.full(len(pairs.who.subjects), self._probes)
        self._some_row_is_whole = False
        self._lock = Lock()

    def note(self, block: Array, rows: slice, may_have_gaps: Array) -> None:
        """Take in the scores of some probes against all subjects."""
        if not may_have_gaps.any():
            self._some_row_is_whole = True
            return
        missing = np.isnan(block)
        is_scored = ~missing.all(axis=0)
        missing[missing.all(axis=1)] = False
        marked = self._pairs.marked(rows)
        missing[marked.row, self._pairs.who.owner[marked.column]] = False
        gapped = np.flatnonzero(missing.any(axis=0))
        with self._lock:
            self._is_scored |= is_scored
            np.minimum.at(self._first_gap, gapped, rows.start + missing[:, gapped].argmax(axis=0))

    def refuse_scattered(self, place: str) -> None:
        first_gap = np.where(self._is_scored | self._some_row_is_whole, self._first_gap, self._probes)
        subject, who = first_gap.argmin(), self._pairs.who
        if first_gap[subject] < self._probes:
            raise InputError(
                f"{place}: probe {examples([who.probes[first_gap[subject]]])} has no score against subject "
                f"{examples([who.subjects[subject]])}, though both have other scores. A missing score would count as "
                f"a win. Score the pair, or make all of that probe's scores NaN to count it as failed. {WHICH_KIND}"
            )
