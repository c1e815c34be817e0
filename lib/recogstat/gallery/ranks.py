"""What the scores show with no model: the CMC, and accuracy in any gallery up to the observed size."""

import numpy as np
from scipy.special import gammaln

from recogstat.estimate import Array, Estimate, clustered_variance, effective_trials, wilson
from recogstat.gallery.scoring.scores import Scores
from recogstat.gallery.scoring.standings import Ranks

FIRST_RANKS = 20  # intervals are worked out at each of these, and at a few ranks beyond
MOST_UNKNOWN = 0.002  # the share of probes that a candidate list may leave undecided before a value is withheld


def cmc(scores: Scores, *, level: float = 0.95) -> Estimate:
    """The cumulative match characteristic: the share of mated probes whose mate is within each rank.

    A mate tied with t non-mates takes each of its t+1 ranks with equal chance. A failed probe takes none.

    Parameters
    ----------
    scores
        The probes' scores against the gallery.
    level
        The confidence of Wilson's interval, for which subjects are the independent units.

    Returns
    -------
    Estimate
        Entry 0 is rank 1. It ends at the gallery's size, or at the length of a candidate list.
        The lower bound never falls as the rank rises.

    Examples
    --------
    >>> scores = Scores.from_matrix([[9, 1, 2], [8, 7, 3], [0, 4, 6]])
    >>> cmc(scores).value.round(2)
    array([0.67, 1.  , 1.  ])
    """
    ranks = scores.ranks
    value = share_within_each_rank(ranks)
    trials: Array | int = len(ranks.subject)
    if ranks.clusters < len(ranks.cluster):
        # How much a subject's probes are alike changes slowly with rank, so a few ranks are enough to measure it.
        measured = np.union1d(np.arange(1, FIRST_RANKS + 1), np.geomspace(1, ranks.depth, 40).round())
        measured = measured[measured <= ranks.depth]
        chances = within_rank(ranks, measured[:, None])
        trials = np.interp(np.arange(1, ranks.depth + 1), measured, independent_probes(chances, ranks))
    interval = wilson(value, trials, level, degrees_of_freedom(ranks))
    return Estimate(value, np.maximum.accumulate(interval.low), interval.high)


def share_within_each_rank(ranks: Ranks) -> Array:
    found = has_rank(ranks)
    first = ranks.ahead[found]
    places = ranks.tied[found] + 1
    # Each probe is spread evenly over its places: the density steps up at the first, and down after the last.
    steps = np.bincount(first, 1 / places, ranks.depth)[: ranks.depth]
    steps = steps - np.bincount(first + places, 1 / places, ranks.depth)[: ranks.depth]
    density = np.maximum(steps.cumsum(), 0) / len(found)
    share = np.minimum(density.cumsum(), found.mean())
    share[(first + places - 1).max(initial=0) :] = found.mean()  # free of rounding
    return share


def has_rank(ranks: Ranks) -> Array:
    """Whether each mate was returned at all: its probe did not fail, and it is not missing from a candidate list."""
    return ~(ranks.failed | ranks.unlisted)


def within_rank(ranks: Ranks, rank: int | Array = 1) -> Array:
    """Each mated probe's chance of being within `rank` in the observed gallery: 0 or 1, unless its mate is tied."""
    places = ranks.tied + 1
    return np.clip(rank - ranks.ahead, 0, places) / places * has_rank(ranks)


def exact_accuracy(ranks: Ranks, sizes: Array, rank: int, level: float) -> Estimate:
    """The share of mated probes within `rank`, averaged over all galleries of each size up to the observed one.

    A mate that is not in its candidate list may come first in a much smaller gallery. Where that leaves the share
    in doubt, the value is NaN, and the bounds allow for both outcomes.
    """
    interval = mean_chance(exact_chances(ranks, sizes, rank), ranks, level)
    low = interval.low
    if ranks.clusters < len(ranks.cluster):
        # A lower bound for one rank holds for all later ones, where too few errors may be left to narrow it.
        for earlier in range(1, min(rank, FIRST_RANKS + 1)):
            low = np.maximum(low, mean_chance(exact_chances(ranks, sizes, earlier), ranks, level).low)
    if not ranks.unlisted.any():
        return Estimate(interval.value, low, interval.high)
    unknown = ranks.unlisted.mean() * chance_behind(np.array([ranks.depth]), ranks.size, sizes, rank)[:, 0]
    value = np.where(unknown > MOST_UNKNOWN, np.nan, interval.value)
    return Estimate(value, low, np.minimum(interval.high + unknown, 1))


def exact_chances(ranks: Ranks, sizes: Array, rank: int = 1) -> Array:
    """Sizes × mated probes: the chance of being within `rank` in a random gallery of each size, up to the observed one.

    A failed probe is a miss, and so is a mate that is not in its candidate list.
    """
    if np.all(np.equal(sizes, ranks.size)):
        return np.tile(within_rank(ranks, rank), (len(sizes), 1))
    found = has_rank(ranks)
    first = ranks.ahead * found
    places = ranks.tied * found + 1
    # Only the places that some mate can take, when its ties are broken, need working out.
    closing = np.bincount(first + places)
    taken = np.flatnonzero((np.bincount(first, minlength=len(closing)) - closing).cumsum())
    running_total = np.zeros((len(sizes), len(taken) + 1))
    running_total[:, 1:] = chance_behind(taken, ranks.size, sizes, rank).cumsum(axis=1)
    start = np.searchsorted(taken, first)
    return (running_total[:, start + places] - running_total[:, start]) * (found / places)


def chance_behind(ahead: Array, observed: int, sizes: Array, rank: int) -> Array:
    """Sizes × `ahead`: the chance of being within `rank`, for a mate with so many non-mates ahead of it now.

    The number of those that a random gallery includes is hypergeometric.
    """
    rivals = observed - 1
    drawn = np.asarray(sizes)[:, None] - 1
    log_galleries = log_choose(rivals, drawn)
    chance = np.zeros((len(drawn), len(ahead)))
    for included in range(min(rank, observed)):
        chance += np.exp(log_choose(ahead, included) + log_choose(rivals - ahead, drawn - included) - log_galleries)
    return np.minimum(chance, 1)


def mean_chance(chances: Array, ranks: Ranks, level: float) -> Estimate:
    """The mean of each row of `chances`, with an interval for new subjects of the same kind."""
    value = np.clip(chances.mean(axis=1), 0, 1)
    return wilson(value, independent_probes(chances, ranks), level, degrees_of_freedom(ranks))


def independent_probes(chances: Array, ranks: Ranks) -> Array:
    """The effective sample size of each row of `chances`."""
    return effective_probes(chances, ranks.cluster)


def effective_probes(chances: Array, subject: Array) -> Array:
    """For each row, how many independent probes would pin its mean as well as these probes of their subjects do."""
    probes_each = np.bincount(subject)
    if probes_each.max() == 1:
        return np.full(len(chances), float(len(subject)))
    variance = clustered_variance(chances, subject)
    if np.ptp(probes_each[probes_each > 0]):
        # A few subjects with many probes decide that variance, and may by luck be unlike the rest.
        variance = np.maximum(variance, [exchangeable_variance(row, subject, probes_each) for row in chances])
    fewest = effective_subjects(subject)
    return np.clip(effective_trials(chances.mean(axis=1), variance, fewest), fewest, len(subject))


def exchangeable_variance(values: Array, subject: Array, probes_each: Array) -> float:
    """The variance of the mean, if any two probes of a subject have the covariance that the average subject's do."""
    residuals = values - values.mean()
    products = np.bincount(subject, residuals) ** 2 - np.bincount(subject, residuals**2)
    pairs = probes_each * (probes_each - 1)
    covariance = np.mean(products[pairs > 0] / pairs[pairs > 0])
    return (np.sum(residuals**2) + covariance * pairs.sum()) / len(values) ** 2


def effective_subjects(subject: Array) -> float:
    """Kish's count: all the subjects if they have equally many probes, and fewer if some have most of them."""
    return len(subject) ** 2 / float(np.square(np.bincount(subject)).sum())


def degrees_of_freedom(ranks: Ranks) -> float:
    return max(effective_subjects(ranks.cluster) - 1, 1)


def log_choose(n: Array | float, k: Array | float) -> Array:
    """log C(n, k), which is -inf unless 0 ≤ k ≤ n."""
    return gammaln(np.add(n, 1)) - gammaln(np.maximum(k, -1) + 1) - gammaln(np.maximum(np.subtract(n, k), -1) + 1)
