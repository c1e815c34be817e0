"""Missing scores. A probe or a template with none has failed. Any other gap would count as a win, so it is refused."""

from collections.abc import Iterable

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.pairs import Pairs

WHICH_KIND = (
    "If these are each search's best candidates, give the gallery's size with --enrolled N. If they are a random "
    "sample of trials, that is one-to-one verification, which bob.measure and pyeer serve; a rank needs every pair."
)


def refuse_gaps(pairs: Pairs, blocks: Iterable[tuple[Array, Array]], some_row_is_whole: bool, place: str) -> None:
    """Stop where a subject has scores against some probes but not others. Each block is some rows, and their scores."""
    who, no_gap = pairs.who, len(pairs.who.mate)
    is_scored = np.full(len(who.subjects), some_row_is_whole)
    first_gap = np.full(len(who.subjects), no_gap)
    for rows, scores in blocks:
        missing = np.isnan(scores)
        is_scored |= ~missing.all(axis=0)
        missing[missing.all(axis=1)] = False
        marked = pairs.marked(rows)
        missing[marked.row, who.owner[marked.column]] = False
        gapped = np.flatnonzero(missing.any(axis=0))
        first_gap[gapped] = np.minimum(first_gap[gapped], rows[missing[:, gapped].argmax(axis=0)])
    first_gap[~is_scored] = no_gap
    subject = first_gap.argmin()
    if first_gap[subject] < no_gap:
        raise InputError(
            f"{place}: probe {examples([who.probes[first_gap[subject]]])} has no score against subject "
            f"{examples([who.subjects[subject]])}, though both have other scores. A missing score would count as "
            f"a win. Score the pair, or make all of that probe's scores NaN to count it as failed. {WHICH_KIND}"
        )
