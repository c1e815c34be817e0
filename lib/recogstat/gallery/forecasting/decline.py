"""Each probe's chance in a gallery larger than the observed one, from a model of the scores and one of the ranks."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, ndtr, ndtri

from recogstat.estimate import ROUNDING, Array
from recogstat.gallery.forecasting.depths import mate_depths
from recogstat.gallery.forecasting.obstacles import scored_subjects
from recogstat.gallery.ranks import exact_chances
from recogstat.gallery.scoring.standings import Standings
from recogstat.memo import once_each

MOST_WEIGHT = 0.55  # of the ranks, in a very large test
HALF_WEIGHT_AT = 85  # subjects with which the ranks get half of that
SPAN = 20  # the line starts at a gallery so many times smaller than the observed one


@dataclass(frozen=True)
class RankLine:
    """Rank 1 as a straight line on normal paper, through its exact values at the observed size and at a smaller one."""

    size: int
    probit: float
    slope: float

    def kept(self, sizes: Array) -> Array:
        """Of the mates that are first now, the share that still are at each size."""
        rise = best_non_mate(np.maximum(sizes, self.size)) - best_non_mate(self.size)
        return ndtr(self.probit + self.slope * rise) / ndtr(self.probit)


def best_non_mate(size: Array | int) -> Array:
    """The median of the highest among so many standard normal scores."""
    return -ndtri(np.log(2) / size)


@once_each
def fit_line(standings: Standings) -> RankLine:
    size = standings.size
    # In a far smaller gallery, a mate past the end of its candidate list could come first unseen.
    span = min(max(standings.depth // 5, 4), SPAN) if standings.unlisted.any() else SPAN
    smaller = max(size // span, 2)
    scored = ~standings.failed
    accuracy = exact_chances(standings, np.array([size, smaller]))[:, scored].mean(axis=1)
    # Half an error more keeps the probit finite where none was seen.
    subjects = scored_subjects(standings)
    now, earlier = ndtri(np.maximum(accuracy, ROUNDING) * subjects / (subjects + 0.5))
    return RankLine(size, now, (now - earlier) / float(best_non_mate(size) - best_non_mate(smaller)))


def by_each_model(standings: Standings, sizes: Array, rank: int) -> tuple[Array, Array]:
    """Sizes × mated probes, by the scores and by the ranks: the chance of being within `rank` in a larger gallery."""
    passing = mate_depths(standings).passing
    sizes = np.asarray(sizes)[:, None]
    by_scores = chances_from_place(standings, sizes, rank)
    # Where a mate stands alone above its anchor, its score says more than its place does.
    alone = (standings.tied == 0) & (standings.mate > -np.inf)
    first, second = alone & (standings.ahead == 0), alone & (standings.ahead == 1)
    growth = sizes / standings.size - 1
    by_scores[:, first] = chances_from_score(growth * passing[first], rank)
    if rank > 1:
        by_scores[:, second] = chances_from_score(growth * passing[second], rank - 1)

    by_ranks = by_scores.copy()
    # To be within rank r among N is about as hard as to be first among N/r.
    by_ranks[:, first] = safest(passing[first], fit_line(standings).kept(sizes / rank))
    all_within = sizes[:, 0] <= rank
    by_scores[all_within] = by_ranks[all_within] = standings.mate > -np.inf
    return by_scores, by_ranks


def combined(standings: Standings, by_scores: Array, by_ranks: Array) -> Array:
    """The ranks count only errors, of which a small test has few. So their weight grows with the test."""
    subjects = scored_subjects(standings)
    weight = MOST_WEIGHT * subjects / (subjects + HALF_WEIGHT_AT)
    return by_scores + weight * (by_ranks - by_scores)


def safest(passing: Array, share: Array) -> Array:
    """The ranks say how many mates stay, and the scores say which: 1 for that `share`, and 0 for the others."""
    ordered = np.sort(passing)
    safer = np.searchsorted(ordered, passing)
    equal = np.searchsorted(ordered, passing, side="right") - safer
    return np.clip((share * len(passing) - safer) / equal, 0, 1)


def chances_from_score(odds: Array, too_many: int) -> Array:
    """The chance that fewer than `too_many` newcomers pass a mate.

    Whatever the law of the scores, about Gamma(2)/n of all non-mates pass the second best of n. So the number of
    newcomers that pass the mate is negative binomial, of order 2 and with mean 2 × `odds`.
    """
    passes = odds / (1 + odds)
    return 1 - passes**too_many * (1 + too_many * (1 - passes))


def chances_from_place(standings: Standings, sizes: Array, rank: int) -> Array:
    """A mate with j ahead stays within `rank` if over j of the larger gallery's best `rank` are enrolled already."""
    places = np.arange(min(rank, standings.size))
    by_place = bdtrc(places, rank, standings.size / sizes)
    running = np.pad(by_place.cumsum(axis=1), ((0, 0), (1, 0)))
    first = np.minimum(standings.ahead, len(places))
    past_last = np.minimum(standings.ahead + standings.tied + 1, len(places))
    return (running[:, past_last] - running[:, first]) / (standings.tied + 1) * (standings.mate > -np.inf)
