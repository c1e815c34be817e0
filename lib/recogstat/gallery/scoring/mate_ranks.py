"""Where every mate of each probe stands among the templates."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array
from recogstat.gallery.scoring.all_pairs import AllPairs
from recogstat.parallel import in_threads
from recogstat.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class MateRanks(Result):
    """One entry for each score that a probe's mates take."""

    probe: Array  # the probe's position among the mated probes
    ahead: Array  # the templates that score higher,
    mates_ahead: Array  # and how many of them are mates
    tied: Array  # the templates that have this score,
    tied_mates: Array  # and how many of them are mates
    mates_each: Array  # for each mated probe, with the mates that have no score


def mate_ranks(all_pairs: AllPairs) -> MateRanks:
    blocks = in_threads(lambda rows: _rank_block(all_pairs, rows), all_pairs.source_blocks(), all_pairs.threads)
    row, ahead, mates_ahead, tied, tied_mates = np.hstack(list(blocks))
    mated = all_pairs.who.mate >= 0
    probe = (np.cumsum(mated) - 1)[row]
    return MateRanks(probe, ahead, mates_ahead, tied, tied_mates, all_pairs.pairs.mates_each[mated])


def _rank_block(all_pairs: AllPairs, rows: slice) -> Array:
    scores = all_pairs.source.block(rows)
    marked = all_pairs.pairs.marked(rows)
    row, score, mates_ahead, tied_mates = _distinct_scores(marked.mates()[0], scores[marked.mates()])
    # Only scores that reach a row's lowest mate can come before a mate, and they are usually few to sort.
    probes, starts, counts = np.unique(row, return_index=True, return_counts=True)
    lowest = np.full(len(scores), np.nan, scores.dtype)
    lowest[probes] = score[starts + counts - 1]
    reaches_a_mate = scores >= lowest[:, None]
    reaches_a_mate[marked.skipped()] = False

    ahead, tied = np.empty((2, len(row)), int)
    for probe, start, end in zip(probes.tolist(), starts.tolist(), (starts + counts).tolist()):
        rivals = scores[probe].compress(reaches_a_mate[probe])
        rivals.sort()
        up_to = rivals.searchsorted(score[start:end], "right")
        ahead[start:end] = len(rivals) - up_to
        tied[start:end] = up_to - rivals.searchsorted(score[start:end])
    return np.array([rows.start + row, ahead, mates_ahead, tied, tied_mates])


def _distinct_scores(row: Array, score: Array) -> tuple[Array, Array, Array, Array]:
    """Each row's distinct mate scores, falling, with how many mates are above each and how many share it."""
    row, score = row[~np.isnan(score)], score[~np.isnan(score)]
    order = np.lexsort((-score, row))
    row, score = row[order], score[order]
    is_new = np.ones(len(row), bool)
    is_new[1:] = (row[1:] != row[:-1]) | (score[1:] != score[:-1])
    starts = np.flatnonzero(is_new)
    return row[starts], score[starts], starts - np.searchsorted(row, row[starts]), np.diff(starts, append=len(row))
