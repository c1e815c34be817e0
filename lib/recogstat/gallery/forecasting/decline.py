"""Each probe's chance in a gallery larger than the observed one, from a model of the scores and one of the ranks."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, ndtr, ndtri

from recogstat.estimate import Array
from recogstat.gallery.forecasting.depths import mate_depths
from recogstat.gallery.ranks import exact_chances
from recogstat.gallery.scoring.standings import Standings
from recogstat.memo import once_each
from recogstat.result import read_only

RANKS_WEIGHT = 0.3  # the model of the scores has the rest


@dataclass(frozen=True)
class RankLine:
    """Rank 1 as a straight line on normal paper, through its exact values at the observed size and a quarter of it."""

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


def fit_line(standings: Standings) -> RankLine:
    size, quarter = standings.size, standings.size // 4
    scored = ~standings.failed
    accuracy = exact_chances(standings, np.array([size, quarter]))[:, scored].mean(axis=1)
    # Half a subject more on each side keeps the probit finite at 0% and 100%.
    subjects = len(np.unique(standings.subject[scored]))
    now, earlier = ndtri((subjects * accuracy + 0.5) / (subjects + 1))
    return RankLine(size, now, (now - earlier) / float(best_non_mate(size) - best_non_mate(quarter)))


@once_each
def fit(standings: Standings) -> tuple[Array, RankLine]:
    """The share of the non-mates above each probe's anchor that pass its mate, and the line through the ranks."""
    return read_only(np.exp(-mate_depths(standings))), fit_line(standings)


def larger_chances(standings: Standings, sizes: Array, rank: int) -> Array:
    """Sizes × mated probes: the chance of being within `rank`, at sizes from the observed one up."""
    passing, line = fit(standings)
    sizes = np.asarray(sizes)[:, None]
    chances = chances_from_place(standings, sizes, rank)
    for ahead in range(min(rank, 2)):
        # Where a mate is above its anchor, its score says more than its place does.
        modelled = (standings.ahead == ahead) & (standings.tied == 0) & (standings.mate > -np.inf)
        stays = chances_from_score(passing[modelled] * (sizes / standings.size - 1), rank - ahead)
        if ahead == 0:
            # To be within rank r among N is about as hard as to be first among N/r.
            stays += RANKS_WEIGHT * (line.kept(sizes / rank) - stays)
        chances[:, modelled] = stays
    return np.where(sizes <= rank, ~standings.failed, chances)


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
