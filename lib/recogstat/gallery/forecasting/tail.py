"""The default forecast and its interval: exact up to the observed size, and modelled beyond it."""

import numpy as np

from recogstat.estimate import Array, Estimate, critical_value, wilson
from recogstat.gallery.forecasting.decline import by_each_model, combined
from recogstat.gallery.forecasting.depths import mate_depths
from recogstat.gallery.forecasting.margins import decline_range, joined
from recogstat.gallery.forecasting.obstacles import obstacle
from recogstat.gallery.ranks import exact_accuracy, exact_chances, independent_probes
from recogstat.gallery.scoring.standings import Standings

VALIDATED_REACH = 100  # the largest ratio of forecast size to observed size at which real scores were tested
STEPS_A_DOUBLING = 2
VARIANCE_GROWTH = 0.15  # the sampling variance grows as this power of the reach
LOOK_ALIKE_ERROR = 9.0  # in the log of the decline, for each unit of heaviness, over the root of the subjects


def chances(standings: Standings, sizes: Array, rank: int = 1) -> Array:
    """Sizes × mated probes: the chance of being within `rank`. NaN beyond the observed size if there is an obstacle."""
    sizes = np.asarray(sizes)
    beyond = sizes > standings.size
    result = np.full((len(sizes), len(standings.mate)), np.nan)
    if not beyond.all():
        result[~beyond] = exact_chances(standings, sizes[~beyond], rank)
    if beyond.any() and not obstacle(standings):
        result[beyond] = combined(standings, *by_each_model(standings, sizes[beyond], rank))
    return result


def accuracy(standings: Standings, sizes: Array, rank: int, level: float) -> Estimate:
    """The share of mated probes within `rank` at each size, with an interval for new subjects of the same kind."""
    sizes = np.asarray(sizes)
    beyond = sizes > standings.size
    figures = np.empty((3, len(sizes)))
    if not beyond.all():
        exact = exact_accuracy(standings, sizes[~beyond], rank, level)
        figures[:, ~beyond] = exact.value, exact.low, exact.high
    if beyond.any():
        if obstacle(standings):
            larger = without_model(standings, sizes[beyond], rank, level)
        else:
            larger = modelled(standings, sizes[beyond], rank, level, standings.subjects, standings.size)
        figures[:, beyond] = larger.value, larger.low, larger.high
    return Estimate(*figures)


def without_model(standings: Standings, sizes: Array, rank: int, level: float) -> Estimate:
    """No value, and bounds that assume nothing: by Jensen's inequality rank 1 falls fastest if all probes are alike."""
    observed = np.array([standings.size])
    first, within = (exact_accuracy(standings, observed, each, level) for each in (1, rank))
    low = first.low ** ((sizes - 1) / max(standings.size - 1, 1))
    return Estimate(np.full(len(sizes), np.nan), low, np.repeat(within.high, len(sizes)))


def modelled(standings: Standings, sizes: Array, rank: int, level: float, probed: int, gallery: int) -> Estimate:
    """The forecast at sizes above `gallery`, with the interval that a test of `probed` subjects in it would give."""
    # The interval is worked out at fixed steps, so that it can be kept from rising or narrowing along them.
    wanted = STEPS_A_DOUBLING * np.log2(sizes / gallery)
    steps = np.arange(np.ceil(wanted.max()) + 1)
    interval = at_reach(standings, 2 ** (steps / STEPS_A_DOUBLING), rank, level, probed, gallery)
    low = np.minimum.accumulate(interval.low)
    high = np.minimum.accumulate(interval.high)
    high = np.clip(low + np.maximum.accumulate(high - low), high, high[0])
    value = chances(standings, sizes, rank).mean(axis=1).clip(0, 1)
    low, high = np.interp(wanted, steps, low), np.interp(wanted, steps, high)
    return Estimate(value, np.minimum(low, value), np.maximum(high, value))


def at_reach(standings: Standings, reach: Array, rank: int, level: float, probed: int, gallery: int) -> Estimate:
    """The interval at `reach` times `gallery`, joined from its three sources."""
    start = chances(standings, np.array([gallery]), rank)
    models = np.array([each.mean(axis=1) for each in by_each_model(standings, standings.size * reach, rank)])
    value = combined(standings, *models).clip(0, 1)
    more_probes = probed / standings.subjects
    apart = (models - value) / more_probes**0.5 * critical_value(level) / critical_value(0.95)
    if gallery != standings.size:  # a planned test, which starts further along the same curve
        value = chances(standings, np.round(gallery * reach), rank).mean(axis=1).clip(0, 1)

    trials = independent_probes(start, standings) * more_probes / reach**VARIANCE_GROWTH
    by_luck = wilson(value, trials, level, max(probed - 1, 1))
    # Look-alikes that are too rare to beat a mate in a small test still show as long steps among its non-mates.
    look_alikes = LOOK_ALIKE_ERROR * max(mate_depths(standings).heaviness, 0) / probed**0.5
    by_model = decline_range(start.mean(), value, reach, level, rank=rank, worse=look_alikes)
    by_disagreement = Estimate(value, value + apart.min(axis=0), value + apart.max(axis=0))
    return joined(by_luck, by_model, by_disagreement)


def planned_margin(standings: Standings, size: int, probed: int, gallery: int, level: float) -> float:
    """The half-width to expect for rank 1 at `size`, from probes of `probed` subjects in a gallery of `gallery`.

    Each subject is taken to bring as many probes as now. NaN where the answer needs a forecast that cannot be made.
    """
    sizes = np.array([size])
    if size > min(gallery, standings.size) and obstacle(standings):
        return np.nan
    if size > gallery:
        interval = modelled(standings, sizes, 1, level, probed, gallery)
    else:
        expected = chances(standings, sizes)
        trials = independent_probes(expected, standings) * probed / standings.subjects
        interval = wilson(expected.mean(axis=1), trials, level, max(probed - 1, 1))
    return float(interval.high[0] - interval.low[0]) / 2
