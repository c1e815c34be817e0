"""The binomial models of Johnson, Sun and Bobick (2003), and the two earlier ones that they discuss.

Here `beaten` is the share of a subject's non-mate scores that a mate score is above: the paper's 1 - A, as its
Eq. 7 uses it. Subjects weigh the same, however many probes each has. A failed probe is a miss.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from recogstat.estimate import Array
from recogstat.gallery.scores import Scores

FINEST = 2**16


@dataclass(frozen=True)
class Model:
    """A distribution of `beaten`. Its weights add up to the share of probes that did not fail."""

    beaten: Array
    weight: Array

    @property
    def floor(self) -> float:
        """What rank-1 levels off at: the share of pairs in which the mate beats every observed non-mate."""
        return float(self.weight[self.beaten == 1].sum())

    def accuracy(self, sizes: Array, rank: int = 1) -> Array:
        """Eq. 1 summed to `rank` and averaged, at each gallery size. At rank 1 that is the mean of beaten^(N-1)."""
        if rank == 1:
            return np.array([self.weight @ self.beaten ** (size - 1.0) for size in sizes])
        return np.array([self.weight @ bdtr(min(rank, size) - 1, int(size) - 1, 1 - self.beaten) for size in sizes])


def counting(scores: Scores) -> Model:
    """Eq. 7: every mate score is counted against every subject's own non-mate scores. A tie is not beaten."""
    mates, parts = sorted_mates(scores), []
    for _, rows in non_mate_sets(scores):
        # Mates that are at most the (v+1)-th lowest non-mate beat v or fewer; no subject-by-mate table is needed.
        pooled = np.sort(rows.T, axis=1)
        at_most = np.array([count_at_most(column, mates) for column in pooled])
        parts.append((np.linspace(0, 1, rows.shape[1] + 1), np.diff(at_most, prepend=0, append=len(rows) * len(mates))))
    return mixture(parts, scores)


def count_at_most(scores: Array, mates: Array) -> int:
    """Pairs of one of the sorted `scores` and one of the sorted `mates` in which the mate is no higher."""
    below, reached = np.searchsorted(mates, scores[[0, -1]], side="right")
    return len(scores) * reached - np.searchsorted(scores, mates[below:reached]).sum()


def interpolated(scores: Scores) -> Model:
    """Eq. 7 with straight lines between the sample points of each subject's distribution (the paper's 3.3)."""
    mates, weight = sorted_mates(scores), np.zeros(FINEST + 1)
    shift = np.zeros(FINEST + 1)
    for _, rows in non_mate_sets(scores):
        for some in np.array_split(rows, -(-len(rows) // 64)):
            beaten = np.concatenate([interpolate(row, mates) for row in some])
            # Bins narrow towards 1, where the power is steep; each stands at the mean of what fell in it.
            bins = np.ceil(np.sqrt(np.sqrt(1 - beaten)) * FINEST).astype(np.intp)
            weight += np.bincount(bins, minlength=FINEST + 1)
            shift += np.bincount(bins, beaten, FINEST + 1)
    return mixture([(shift / np.maximum(weight, 1), weight)], scores)


def interpolate(non_mates: Array, mates: Array) -> Array:
    """The sample distribution function, joined by straight lines: 0 under the lowest score, 1 from the highest."""
    last = np.flatnonzero(np.append(non_mates[1:] > non_mates[:-1], True) & np.isfinite(non_mates))
    floor = np.isneginf(non_mates).mean()
    if not len(last):
        return np.full(len(mates), floor)
    return np.interp(mates, non_mates[last], (last + 1) / len(non_mates), left=floor)


def pooled(scores: Scores) -> Model:
    """One non-mate set for all subjects, as the paper describes the model of Phillips et al."""
    mates = sorted_mates(scores)
    non_mates = np.sort(np.concatenate([rows.ravel() for _, rows in non_mate_sets(scores)]))
    return Model(np.searchsorted(non_mates, mates) / len(non_mates), np.full(len(mates), 1 / len(scores.ranks.mate)))


def own_mates(scores: Scores) -> Model:
    """Eq. 3: each subject's mate scores are counted against that subject's non-mates only."""
    standings, parts = scores.ranks, []
    for subjects, rows in non_mate_sets(scores):
        for subject, row in zip(subjects, rows):
            mates = standings.mate[(standings.subject == subject) & ~standings.failed]
            parts.append((np.searchsorted(row, mates) / len(row), np.full(len(mates), 1 / len(mates))))
    return mixture(parts, scores)


def non_match_only(scores: Scores, threshold: float | None = None) -> Model:
    """The chance that no non-mate reaches `threshold`, as the paper describes the models of Wayman and Daugman.

    The paper names no threshold. The default is the highest that accepts 95% of the mates.
    """
    if threshold is None:
        threshold = np.quantile(sorted_mates(scores), 0.05, method="lower")
    elif scores.distance:
        threshold = -threshold
    counts = np.sum([((rows < threshold).sum(), rows.size) for _, rows in non_mate_sets(scores)], axis=0)
    return mixture([(np.array([counts[0] / counts[1]]), np.ones(1))], scores)


def sorted_mates(scores: Scores) -> Array:
    return np.sort(scores.ranks.mate[~scores.ranks.failed])


def non_mate_sets(scores: Scores) -> Iterator[tuple[Array, Array]]:
    """Subjects with the same number of probes, and for each a sorted row of all its probes' non-mate scores."""
    standings = scores.ranks
    probes = np.flatnonzero(scores.who.mate >= 0)[~standings.failed]
    probes = probes[np.argsort(scores.who.mate[probes], kind="stable")]
    subjects, first, counts = np.unique(scores.who.mate[probes], return_index=True, return_counts=True)
    for count in np.unique(counts):
        for some in np.array_split(
            np.flatnonzero(counts == count), -(-(counts == count).sum() * count * scores.size // 2**26)
        ):
            rows = probes[(first[some, None] + np.arange(count)).ravel()]
            block = scores.by_subject(rows)
            np.fmax(block, -np.inf, out=block)  # indexing by an array made this a copy
            block[np.arange(len(rows)), scores.who.mate[rows]] = np.inf
            block = block.reshape(len(some), -1)
            block.sort(axis=1)
            yield subjects[some], block[:, :-count]


def mixture(parts: list[tuple[Array, Array]], scores: Scores) -> Model:
    beaten, weight = (np.concatenate(column) for column in zip(*parts))
    used = weight > 0
    return Model(beaten[used], weight[used] / weight.sum() * (1 - scores.ranks.failed.mean()))
