"""Where every mate of each probe stands among the templates."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array
from recogstat.gallery.scoring.all_pairs import AllPairs
from recogstat.parallel import in_threads
from recogstat.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class MateRanks(Result):
    """One entry for each score that a probe's mates take.

    Attributes
    ----------
    probe
        The probe's position among the mated probes.
    ahead, mates_ahead
        The templates that score higher, and how many of them are mates.
    tied, tied_mates
        The templates that have this score, and how many of them are mates.
    mates_each
        How many mates each mated probe has, those without a score included.
    """

    probe: Array
    ahead: Array
    mates_ahead: Array
    tied: Array
    tied_mates: Array
    mates_each: Array


def mate_ranks(all_pairs: AllPairs) -> MateRanks:
    blocks = in_threads(lambda rows: _rank_block(all_pairs, rows), all_pairs.source_blocks(), all_pairs.threads)
    row, ahead, mates_ahead, tied, tied_mates = np.hstack(list(blocks))
    mated = all_pairs.who.mate >= 0
    probe = (np.cumsum(mated) - 1)[row]
    return MateRanks(probe, ahead, mates_ahead, tied, tied_mates, all_pairs.pairs.mates_each[mated])


def _rank_block(all_pairs: AllPairs, rows: slice) -> Array:
    scores = np.require(all_pairs.source.block(rows), requirements=["C", "W"])
    marked = all_pairs.pairs.marked(rows)
    row, score, mates_ahead, tied_mates = _distinct_scores(marked.mates()[0], scores[marked.mates()])
    scores[marked.skipped()] = np.nan
    scores.sort(axis=1)  # NaN goes last
    scored = _count_up_to(scores, np.arange(len(scores)), np.full(len(scores), np.inf, scores.dtype))
    up_to = _count_up_to(scores, row, score)
    # Only a score that equals the one before it needs a second search.
    tied = np.ones(len(row), int)
    again = (up_to > 1) & (scores[row, up_to - 2] == score)
    just_under = np.nextafter(score[again], -np.inf)
    tied[again] = up_to[again] - np.where(just_under < score[again], _count_up_to(scores, row[again], just_under), 0)
    return np.array([rows.start + row, scored[row] - up_to, mates_ahead, tied, tied_mates])


def _distinct_scores(row: Array, score: Array) -> tuple[Array, Array, Array, Array]:
    """Each row's distinct mate scores, falling, with how many mates are above each and how many share it."""
    row, score = row[~np.isnan(score)], score[~np.isnan(score)]
    order = np.lexsort((-score, row))
    row, score = row[order], score[order]
    is_new = np.ones(len(row), bool)
    is_new[1:] = (row[1:] != row[:-1]) | (score[1:] != score[:-1])
    starts = np.flatnonzero(is_new)
    return row[starts], score[starts], starts - np.searchsorted(row, row[starts]), np.diff(starts, append=len(row))


def _count_up_to(ordered: Array, row: Array, level: Array) -> Array:
    """How many scores of each given row are at most its `level`: a binary search of all rows at once."""
    width, flat = ordered.shape[1], ordered.ravel()
    start = row * width
    last, span = start, width  # the last position that may still be at most the level lies in [last, last + span)
    while span > 1:
        half = span // 2
        last = last + half * (flat.take(last + half) <= level)
        span -= half
    return last - start + (flat.take(last) <= level)
