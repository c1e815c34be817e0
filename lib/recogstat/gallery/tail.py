"""The default forecast: exact up to the observed size, and a model of the highest non-mate scores beyond it."""

import numpy as np
from scipy.special import betainc

from recogstat.estimate import Array, Estimate, critical_value, wilson
from recogstat.gallery.cmc import exact_chances, independent_probes, mean_chance
from recogstat.gallery.extremes import ANCHOR, Depths, Unfit, leaders, mate_depths, window
from recogstat.gallery.standings import Standings

VALIDATED_REACH = 100
SHAPE_DRIFT = 0.03  # the standard deviation allowed for a change in the tail's shape past the scores that were fitted
STEPS_A_DOUBLING = 3


def obstacle(standings: Standings) -> str | None:
    """Why nothing can be forecast beyond the observed size, and the remedy. None if a forecast can be made."""
    try:
        leaders(standings)
    except Unfit as reason:
        return str(reason)
    return None


def chances(standings: Standings, sizes: Array, rank: int = 1) -> Array:
    """Sizes × mated probes: the chance of being within `rank`. NaN beyond the observed size if there is an obstacle."""
    sizes = np.asarray(sizes)
    if sizes.max() > standings.size and not obstacle(standings):
        return chances_at_depth(standings, mate_depths(standings).likely, sizes, rank)
    observed = exact_chances(standings, np.minimum(sizes, standings.size), rank)
    return np.where(sizes[:, None] > standings.size, np.nan, observed)


def accuracy(standings: Standings, sizes: Array, rank: int, level: float) -> Estimate:
    """The share of mated probes within `rank` at each size, with an interval for new subjects of the same kind.

    If there is an obstacle, the value beyond the observed size is NaN, and its bounds assume no model.
    """
    sizes = np.asarray(sizes)
    beyond = sizes > standings.size
    observed, position = np.unique(np.minimum(sizes, standings.size), return_inverse=True)
    result = mean_chance(exact_chances(standings, observed, rank), standings, level)[position]
    if not beyond.any():
        return result
    if obstacle(standings):
        # By Jensen's inequality, rank 1 falls fastest when all probes are alike. No rank does worse than rank 1.
        first = mean_chance(exact_chances(standings, observed[-1:]), standings, level)
        result.value[beyond] = np.nan
        result.low[beyond] = first.low ** ((sizes[beyond] - 1) / max(standings.size - 1, 1))
        return result
    depths = mate_depths(standings)
    value = chances_at_depth(standings, depths.likely, sizes[beyond], rank).mean(axis=1)
    low, high = bounds(standings, depths, sizes[beyond], rank, level, standings.subjects, standings.size)
    result.value[beyond], result.low[beyond], result.high[beyond] = (
        value,
        np.minimum(low, value),
        np.maximum(high, value),
    )
    return result


def planned_margin(standings: Standings, size: int, probed: int, gallery: int, level: float) -> float:
    """The half-width to expect for rank 1 at `size`, from probes of `probed` subjects in a gallery of `gallery`.

    Each subject is taken to bring as many probes as now. NaN where the answer needs a forecast that cannot be made.
    """
    sizes = np.array([size])
    if size <= gallery or obstacle(standings):
        expected = chances(standings, sizes)
        if size > gallery or np.isnan(expected).any():
            return np.nan
        interval = sampling_interval(expected, standings, probed, level)
        return float(interval.high[0] - interval.low[0]) / 2
    low, high = bounds(standings, mate_depths(standings), sizes, 1, level, probed, gallery)
    return float(high[0] - low[0]) / 2


def chances_at_depth(standings: Standings, depth: Array, sizes: Array, rank: int) -> Array:
    """Sizes × probes. Beyond the observed size, newcomers that pass a mate join those that are ahead of it now.

    The share of all non-mates that pass the j-th highest of a gallery of n is about Gamma(j)/n, whatever the law
    of the scores. So the count of such newcomers is negative binomial.
    """
    beyond = sizes > standings.size
    result = np.zeros((len(sizes), len(depth)))
    if not beyond.all():
        result[~beyond] = exact_chances(standings, sizes[~beyond], rank)
    growth = sizes[beyond, None] / standings.size - 1
    # One case for each place within `rank` that a mate can take when its ties are broken.
    cases = np.clip(rank - standings.ahead, 0, standings.tied + 1) * ~standings.failed
    probe, first = np.repeat(np.arange(len(depth)), cases), cases.cumsum() - cases
    ahead, tied = standings.ahead[probe] + np.arange(len(probe)) - first[probe], standings.tied[probe]
    # The place alone locates a mate that is tied or under the anchor: halfway to the next score, if it has no tie.
    modelled = (ahead < ANCHOR) & (tied == 0)
    order = np.where(modelled, ANCHOR, ahead + (tied + 1) / (tied + 2))
    odds = growth * np.where(modelled, np.exp(-depth[probe]), 1)
    stays = np.exp(-order * np.log1p(odds)) if rank == 1 else betainc(order, rank - ahead, 1 / (1 + odds))
    for row, weights in zip(np.flatnonzero(beyond), stays):
        result[row] = np.bincount(probe, weights, len(depth)) / (standings.tied + 1)
    result[sizes <= rank] = ~standings.failed
    return result


def bounds(
    standings: Standings, depths: Depths, sizes: Array, rank: int, level: float, probed: int, gallery: int
) -> tuple[Array, Array]:
    """The interval at sizes above `gallery`, for the present test or a planned one.

    It is worked out at fixed steps from `gallery`, so that it can be kept from rising or narrowing along them.
    """
    steps = np.arange(np.ceil(STEPS_A_DOUBLING * np.log2(sizes.max() / gallery)) + 1)
    reach = 2 ** (steps / STEPS_A_DOUBLING)

    def curve(at: Array, depth: Array = depths.likely) -> Array:
        return chances_at_depth(standings, depth, at, rank).mean(axis=1)

    sampled = sampling_interval(
        chances_at_depth(standings, depths.likely, gallery * reach, rank), standings, probed, level
    )
    # An error in every depth acts as an error in the number of newcomers.
    more = probed / standings.subjects
    gaps = depths.gaps * more * window(probed, gallery) / window(standings.subjects, standings.size)
    factor = np.exp(np.minimum(critical_value(level) * depth_error(reach, rank, gaps), 200))
    worse, better = (curve(gallery * (1 + (reach - 1) * each)) - sampled.value for each in (factor, 1 / factor))
    alike = standings.size * (1 + (reach - 1) / more)
    doubt = (curve(alike) - curve(alike, depths.cautious)) * critical_value(level) / critical_value(0.95)
    low = sampled.value - np.sqrt((sampled.value - sampled.low) ** 2 + worse**2 + doubt**2)
    high = sampled.value + np.hypot(sampled.high - sampled.value, better)
    low, high = np.minimum.accumulate(np.maximum(low, 0)), np.minimum.accumulate(np.minimum(high, 1))
    high = np.minimum(low + np.maximum.accumulate(high - low), high[0])
    wanted = STEPS_A_DOUBLING * np.log2(sizes / gallery)
    return np.interp(wanted, steps, low), np.interp(wanted, steps, high)


def depth_error(reach: Array, rank: int, gaps: float) -> Array:
    """The standard error of the depth at which mates are being overtaken, in a gallery `reach` times as large.

    The log scale and the shape each have variance 1/gaps, and move a depth d by d and by d²/2 times their error.
    """
    depth = np.log1p(ANCHOR * (reach - 1) / rank)
    return np.sqrt(depth**2 / gaps + (depth**2 / 2) ** 2 * (1 / gaps + SHAPE_DRIFT**2))


def sampling_interval(chances: Array, standings: Standings, probed: int, level: float) -> Estimate:
    """The luck of which `probed` subjects are tested. At the present count this is `mean_chance`."""
    trials = independent_probes(chances, standings) * probed / standings.subjects
    return wilson(np.clip(chances.mean(axis=1), 0, 1), trials, level, max(probed - 1, 1))
