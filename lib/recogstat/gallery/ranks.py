"""What the scores show with no model: the CMC, and accuracy in any gallery up to the observed size."""

import numpy as np
from scipy.special import gammaln

from recogstat.estimate import Array, Estimate, clustered_variance, effective_trials, wilson
from recogstat.gallery.scoring.scores import Scores
from recogstat.gallery.scoring.standings import Standings


def cmc(scores: Scores, *, level: float = 0.95) -> Estimate:
    """The share of mated probes whose mate is within each rank; `.value[0]` is rank 1.

    A mate tied with t non-mates takes each of its t+1 ranks with equal chance. A failed probe takes none.
    """
    standings = scores.ranks
    size, share = standings.size, ~standings.failed / (standings.tied + 1)
    steps = np.bincount(standings.ahead, share, size + 1)
    steps -= np.bincount(standings.ahead + standings.tied + 1, share, size + 1)
    processed = 1 - standings.failed.mean()
    value = np.clip(np.maximum(steps[:size].cumsum(), 0).cumsum() / len(share), 0, processed)
    value[(standings.ahead + standings.tied)[~standings.failed].max(initial=0) :] = processed  # free of rounding
    trials: Array | int = len(share)
    if standings.subjects < len(share):
        # How much a subject's probes are alike changes slowly with rank, so a few ranks are enough to measure it.
        ranks = np.unique(np.geomspace(1, size, 60).round())
        within = np.clip(ranks[:, None] - standings.ahead, 0, standings.tied + 1) * share
        trials = np.interp(np.arange(1, size + 1), ranks, independent_probes(within, standings))
    return wilson(value, trials, level, max(standings.subjects - 1, 1))


def exact_chances(standings: Standings, sizes: Array, rank: int = 1) -> Array:
    """Sizes × probes: the chance of being within `rank` in a random gallery of each size, up to the observed one.

    With j of the m non-mates ahead, the number drawn into a gallery of k is hypergeometric.
    """
    rivals, first, last = standings.size - 1, standings.ahead, standings.ahead + standings.tied
    edges = np.bincount(first, minlength=rivals + 2) - np.bincount(last + 1, minlength=rivals + 2)
    ahead = np.flatnonzero(edges.cumsum())  # every j that some probe can take when its ties are broken
    drawn = np.asarray(sizes)[:, None] - 1
    chance = sum(
        np.exp(log_choose(ahead, x) + log_choose(rivals - ahead, drawn - x) - log_choose(rivals, drawn))
        for x in range(min(rank, standings.size))
    )
    total = np.pad(np.cumsum(np.minimum(chance, 1), axis=1), ((0, 0), (1, 0)))
    start = np.searchsorted(ahead, first)
    return (total[:, start + standings.tied + 1] - total[:, start]) / (standings.tied + 1) * ~standings.failed


def mean_chance(chances: Array, standings: Standings, level: float) -> Estimate:
    """The mean of each row of `chances`, with an interval for new subjects of the same kind."""
    value = np.clip(chances.mean(axis=1), 0, 1)
    return wilson(value, independent_probes(chances, standings), level, max(standings.subjects - 1, 1))


def independent_probes(chances: Array, standings: Standings) -> Array:
    """What the probes are worth as independent trials, when whole subjects are resampled. Never more than there are."""
    trials = effective_trials(chances.mean(axis=1), clustered_variance(chances, standings.subject), standings.subjects)
    return np.clip(trials, standings.subjects, len(standings.subject))


def log_choose(n: Array | int, k: Array | int) -> Array:
    """log C(n, k), which is -inf unless 0 ≤ k ≤ n."""
    return gammaln(np.add(n, 1)) - gammaln(np.maximum(k, -1) + 1) - gammaln(np.maximum(np.subtract(n, k), -1) + 1)
