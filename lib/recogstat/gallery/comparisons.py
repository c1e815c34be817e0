"""Paired differences between two systems, on the subjects that they share."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array, Difference, difference
from recogstat.gallery.ranks import exact_chances
from recogstat.gallery.scoring.identities import positions
from recogstat.gallery.scoring.scores import Scores

MOST_SHARED = 10_000  # where galleries differ, the shared part is held in memory


@dataclass(frozen=True)
class Comparison:
    """`first` minus `second` at each rank, in a gallery of `size` subjects of whom `subjects` have probes in both."""

    first: str
    second: str
    size: int
    subjects: int
    ranks: list[int]
    accuracy: Difference


def compare(
    first: Scores, second: Scores, ranks: tuple[int, ...] = (1, 5, 10, 20), *, level: float = 0.95
) -> Comparison | None:
    """Subjects are paired by id. None if fewer than two have probes in both, or if sizes differ and ids are lacking."""
    shared = np.intersect1d(first.who.subjects, second.who.subjects)
    probed = np.intersect1d(first.who.subjects[first.who.probed], second.who.subjects[second.who.probed])
    if len(probed) < 2 or (first.size != second.size and (first.who.anonymous or second.who.anonymous)):
        return None
    pair = [first, second]
    if any(each.size > len(shared) for each in pair):
        probed, shared = probed[:MOST_SHARED], np.append(probed, np.setdiff1d(shared, probed))[:MOST_SHARED]
        pair = [
            each.subset(positions(shared, each.who.subjects), positions(probed, each.who.subjects)) for each in pair
        ]
    kept = [rank for rank in ranks if rank < len(shared)]
    (one, one_pull), (other, other_pull) = (influence(each, probed, kept) for each in pair)
    variance = np.square(one_pull - other_pull).sum(axis=1) * len(probed) / (len(probed) - 1)
    accuracy = difference(one - other, variance, len(probed), level, len(probed) - 1)
    return Comparison(first.name, second.name, len(shared), len(probed), kept, accuracy)


def influence(scores: Scores, subjects: Array, ranks: list[int]) -> tuple[Array, Array]:
    """Accuracy at each rank on the probes of `subjects`, and how far each of these subjects pulls it."""
    subject = positions(scores.who.subjects[scores.ranks.subject], subjects)
    chances = np.array([exact_chances(scores.ranks, np.array([scores.size]), rank)[0, subject >= 0] for rank in ranks])
    pulls = [np.bincount(subject[subject >= 0], row - row.mean(), len(subjects)) / len(row) for row in chances]
    return chances.mean(axis=1), np.array(pulls)
