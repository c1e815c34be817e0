"""The default forecast: exact up to the observed size, and a model of the highest non-mate scores beyond it.

`extremes` says how deep in its probe's tail each mate lies. This module turns depths into accuracy and its interval.
"""

import numpy as np
from scipy.special import betainc

from recogstat.estimate import Array, Estimate, critical_value, wilson
from recogstat.gallery.forecasting.extremes import ANCHOR, Depths, Unfit, mate_depths, select, window
from recogstat.gallery.ranks import exact_chances, independent_probes, mean_chance
from recogstat.gallery.scoring.standings import Standings

VALIDATED_REACH = 100  # the largest ratio of forecast size to observed size at which coverage was measured
SHAPE_DRIFT = 0.03  # the standard deviation allowed for a change in the tail's shape past the scores that were fitted
STEPS_A_DOUBLING = 3


def obstacle(standings: Standings) -> str | None:
    """Why nothing can be forecast beyond the observed size, and the remedy. None if a forecast can be made."""
    try:
        select(standings)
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
    value = np.clip(chances_at_depth(standings, depths.likely, sizes[beyond], rank).mean(axis=1), 0, 1)
    low, high = bounds(standings, depths, sizes[beyond], rank, level, standings.subjects, standings.size)
    result.value[beyond] = value
    result.low[beyond], result.high[beyond] = np.minimum(low, value), np.maximum(high, value)
    return result


def planned_margin(standings: Standings, size: int, probed: int, gallery: int, level: float) -> float:
    """The half-width to expect for rank 1 at `size`, from probes of `probed` subjects in a gallery of `gallery`.

    Each subject is taken to bring as many probes as now. NaN where the answer needs a forecast that cannot be made.
    """
    sizes = np.array([size])
    if size > min(gallery, standings.size) and obstacle(standings):
        return np.nan
    if size > gallery:
        low, high = bounds(standings, mate_depths(standings), sizes, 1, level, probed, gallery)
        return float(high[0] - low[0]) / 2
    expected = chances(standings, sizes)
    trials = independent_probes(expected, standings) * probed / standings.subjects
    interval = wilson(expected.mean(axis=1), trials, level, max(probed - 1, 1))
    return float(interval.high[0] - interval.low[0]) / 2


def chances_at_depth(standings: Standings, depth: Array, sizes: Array, rank: int) -> Array:
    """Sizes × probes. Beyond the observed size, newcomers that pass a mate join those that are ahead of it now.

    The share of all non-mates that pass the j-th highest in a gallery of n is about Gamma(j)/n, whatever the law
    of the scores. So the count of such newcomers is negative binomial.
    """
    beyond = sizes > standings.size
    result = np.zeros((len(sizes), len(depth)))
    if not beyond.all():
        result[~beyond] = exact_chances(standings, sizes[~beyond], rank)
    # One case for each place within `rank` that a mate can take when its ties are broken.
    cases = np.clip(rank - standings.ahead, 0, standings.tied + 1) * ~standings.failed
    probe, first = np.repeat(np.arange(len(depth)), cases), cases.cumsum() - cases
    ahead, tied = standings.ahead[probe] + np.arange(len(probe)) - first[probe], standings.tied[probe]
    # Its place alone locates a mate that is tied or under the anchor: halfway to the next score, if it has no tie.
    modelled = (ahead < ANCHOR) & (tied == 0)
    order = np.where(modelled, ANCHOR, ahead + (tied + 1) / (tied + 2))
    passing = np.where(modelled, np.exp(-depth[probe]), 1)
    for row in np.flatnonzero(beyond):
        odds = (sizes[row] / standings.size - 1) * passing
        stays = np.exp(-order * np.log1p(odds)) if rank == 1 else betainc(order, rank - ahead, 1 / (1 + odds))
        result[row] = np.bincount(probe, stays, len(depth)) / (standings.tied + 1)
    result[sizes <= rank] = ~standings.failed
    return result


def bounds(
    standings: Standings, depths: Depths, sizes: Array, rank: int, level: float, probed: int, gallery: int
) -> tuple[Array, Array]:
    """The interval at sizes above `gallery`, for the present test or for a planned one.

    It is worked out at fixed steps from `gallery`, along which it is kept from rising or narrowing.
    """

    def curve(at: Array, depth: Array = depths.likely) -> Array:
        return chances_at_depth(standings, depth, at, rank).mean(axis=1)

    wanted = STEPS_A_DOUBLING * np.log2(sizes / gallery)
    steps = np.arange(np.ceil(wanted.max()) + 1)
    growth = 2 ** (steps / STEPS_A_DOUBLING) - 1
    more_probes = probed / standings.subjects
    expected = chances_at_depth(standings, depths.likely, gallery * (1 + growth), rank)
    value = np.clip(expected.mean(axis=1), 0, 1)

    # An error in every depth acts as an error in the number of newcomers.
    gaps = depths.gaps * more_probes * window(probed, gallery) / window(standings.subjects, standings.size)
    factor = np.exp(np.minimum(critical_value(level) * depth_error(growth / rank, depths.shape, gaps), 200))
    rise, fall = curve(gallery * (1 + growth / factor)) - value, value - curve(gallery * (1 + growth * factor))
    # The other depths part from the likely ones where all probes' scores end, which more probes push further out.
    alike = standings.size * (1 + growth / more_probes)
    likely = value if (probed, gallery) == (standings.subjects, standings.size) else curve(alike)
    weight = critical_value(level) / critical_value(0.95)
    fall += weight * (likely - curve(alike, depths.cautious))
    rise += weight * (curve(alike, depths.hopeful) - likely)

    trials, freedom = independent_probes(expected, standings) * more_probes, max(probed - 1, 1)
    luck, lowered = (wilson(share, trials, level, freedom) for share in (value, np.clip(value - fall, 0, 1)))
    low = value - np.hypot(np.maximum(value - luck.low, lowered.value - lowered.low), fall)
    high = value + np.hypot(luck.high - value, rise)
    low, high = np.minimum.accumulate(np.maximum(low, 0)), np.minimum.accumulate(np.minimum(high, 1))
    high = np.clip(low + np.maximum.accumulate(high - low), high, high[0])
    return np.interp(wanted, steps, low), np.interp(wanted, steps, high)


def depth_error(growth: Array, shape: float, gaps: float) -> Array:
    """The standard error of the depth at which mates are overtaken when the gallery gains `growth` times its size.

    The tail's log scale and its shape each have variance 1/gaps, and move a depth d by d and by d²/2 times their
    error. A light tail packs depths closer together, so the same error in the scores is worth more of them.
    """
    depth = np.log1p(ANCHOR * growth)
    packing = 1 + max(-shape, 0) * depth / 2
    return np.sqrt(packing**2 * (depth**2 + depth**4 / 4) / gaps + (SHAPE_DRIFT * depth**2 / 2) ** 2)
