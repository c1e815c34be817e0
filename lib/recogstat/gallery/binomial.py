"""The binomial models of Johnson, Sun and Bobick (2003), and the two earlier ones that they discuss.

Here `beaten` is the share of a subject's non-mate scores that a mate score is above: the paper's 1 - A, as its
Eq. 7 uses it. Subjects weigh the same, however many probes each has. A failed probe is a miss.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtr

from recogstat.estimate import Array
from recogstat.gallery.score_sets import ScoreSets, affordable_part, over_score_sets, sorted_mates
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

MOST_VALUES = 2**16  # a model with more values of `beaten` is binned


@dataclass(frozen=True, repr=False)
class Model(Result):
    """A distribution of `beaten`, from which accuracy follows at any gallery size.

    Attributes
    ----------
    beaten
        The values that the share of non-mates beaten takes.
    weight
        How much each weighs. In a fitted model they add up to the share of probes that did not fail.

    Examples
    --------
    A mate that beats nine non-mates in ten comes first among three subjects with chance 0.9².

    >>> Model(np.array([0.9]), np.ones(1)).accuracy([3])
    array([0.81])
    """

    beaten: Array
    weight: Array

    @property
    def floor(self) -> float:
        """What rank-1 levels off at: the share of pairs in which the mate beats every observed non-mate."""
        return float(self.weight[self.beaten == 1].sum())

    def accuracy(self, sizes: Sequence[int] | Array, rank: int = 1) -> Array:
        """Eq. 1 summed to `rank` and averaged, at each gallery size. At rank 1 that is the mean of beaten^(N-1)."""
        if rank == 1:
            return np.array([self.weight @ self.beaten ** (size - 1.0) for size in sizes])
        return np.array([self.weight @ bdtr(min(rank, size) - 1, int(size) - 1, 1 - self.beaten) for size in sizes])


def counting(scores: Scores) -> Model:
    """Eq. 7: every mate score is counted against every subject's own non-mate scores. A tie is not beaten."""
    mates = sorted_mates(scores)

    def tally(sets: ScoreSets) -> Model:
        subjects, each = sets.non_mates.shape
        # Only a mate that is no higher than a subject's best non-mate needs looking up.
        contested = np.searchsorted(mates, sets.non_mates[:, -1], side="right")
        counts = np.concatenate([row.searchsorted(mates[:count]) for row, count in zip(sets.non_mates, contested)])
        pairs = np.bincount(counts, minlength=each + 1)
        pairs[each] = subjects * len(mates) - len(counts)
        return Model(np.arange(each + 1) / each, pairs)

    return mixture(over_score_sets(scores, tally), scores)


def interpolated(scores: Scores) -> Model:
    """Eq. 7 with straight lines between the sample points of each subject's distribution (the paper's 3.3)."""
    mates = sorted_mates(scores)

    def tally(sets: ScoreSets) -> Model:
        rows = sets.non_mates
        share_at_most = np.arange(1, rows.shape[1] + 1) / rows.shape[1]
        corners = np.isfinite(rows)
        corners[:, :-1] &= rows[:, :-1] < rows[:, 1:]  # of equal scores, the last
        share_failed = np.mean(rows == -np.inf, axis=1)
        contested = np.searchsorted(mates, rows[:, -1]) * corners.any(axis=1)
        beaten = [
            np.interp(mates[:count], row[corner], share_at_most[corner], left=lowest)
            for row, corner, lowest, count in zip(rows, corners, share_failed, contested)
            if count
        ]
        uncontested = len(rows) * len(mates) - contested.sum()
        return Model(np.concatenate([*beaten, [1]]), np.append(np.ones(contested.sum()), uncontested))

    return mixture(over_score_sets(scores, tally), scores)


def pooled(scores: Scores) -> Model:
    """One non-mate set for all subjects, as the paper describes the model of Phillips et al."""
    mates = sorted_mates(scores)
    return mixture([Model(share_under(scores, mates), np.ones(len(mates)))], scores)


def own_mates(scores: Scores) -> Model:
    """Eq. 3: each subject's mate scores are counted against that subject's non-mates only."""

    def tally(sets: ScoreSets) -> Model:
        counts = np.concatenate([row.searchsorted(own) for row, own in zip(sets.non_mates, sets.mates)])
        return Model(counts / sets.non_mates.shape[1], np.full(len(counts), 1 / sets.mates.shape[1]))

    return mixture(over_score_sets(scores, tally), scores)


def non_match_only(scores: Scores, threshold: float | None = None) -> Model:
    """The chance that no non-mate reaches `threshold`, as the paper describes the models of Wayman and Daugman.

    The paper names no threshold. The default is the highest that accepts 95% of the mates.
    """
    if threshold is None:
        similarity = np.quantile(sorted_mates(scores), 0.05, method="lower")
    else:
        similarity = scores.sign * threshold
    return mixture([Model(share_under(scores, np.array([similarity])), np.ones(1))], scores)


MODELS = {
    "counting": counting,
    "interpolated": interpolated,
    "pooled": pooled,
    "own_mates": own_mates,
    "non_match_only": non_match_only,
}


@dataclass(frozen=True, repr=False)
class PaperModels(Result):
    """All five models.

    Attributes
    ----------
    fitted
        The scores that they were fitted to.
    models
        Each `Model`, by the name that `forecast` takes as its method.
    """

    fitted: Scores = field(repr=False)
    models: dict[str, Model]


def paper_models(scores: Scores, *, seed: int = 0) -> PaperModels:
    """Fit the paper's three models and the two earlier ones that it discusses.

    Parameters
    ----------
    scores
        All scores; candidate lists do not suffice. The models sort every score, so of more than 40 million they
        get those of a random 2,000 subjects.
    seed
        Of that random part.

    Returns
    -------
    PaperModels

    Examples
    --------
    >>> scores = Scores.from_matrix([[3, 1, 2], [11, 13, 12], [21, 22, 23]])
    >>> paper_models(scores).models["counting"].accuracy([3]).round(3)
    array([0.667])
    """
    part = affordable_part(scores, seed)
    return PaperModels(part, {method: fit(part) for method, fit in MODELS.items()})


def share_under(scores: Scores, similarities: Array) -> Array:
    """The share of all non-mate scores that lie under each of `similarities`."""

    def count(sets: ScoreSets) -> tuple[Array, int]:
        return np.sort(sets.non_mates, axis=None).searchsorted(similarities), sets.non_mates.size

    under, total = np.zeros(len(similarities)), 0
    for more_under, more in over_score_sets(scores, count):
        under += more_under
        total += more
    return under / total


def mixture(parts: Iterable[Model], scores: Scores) -> Model:
    """Parts are merged as they come, so that memory does not grow with the number of pairs."""
    beaten, weight = np.zeros((2, 0))
    for part in parts:
        occurs = part.weight > 0
        beaten = np.append(beaten, part.beaten[occurs])
        weight = np.append(weight, part.weight[occurs])
        if len(beaten) > MOST_VALUES:
            beaten, weight = binned(beaten, weight)
    processed = 1 - scores.ranks.failed.mean()
    beaten, position = np.unique(beaten, return_inverse=True)
    return Model(beaten, np.bincount(position, weight) / weight.sum() * processed)


def binned(beaten: Array, weight: Array) -> tuple[Array, Array]:
    """Bins narrow towards 1, where the power is steep. Each stands at the mean of what fell in it."""
    bins = np.ceil(np.sqrt(np.sqrt(1 - beaten)) * MOST_VALUES).astype(np.intp)
    held = np.bincount(bins, weight)
    used = held > 0
    return np.bincount(bins, beaten * weight)[used] / held[used], held[used]
