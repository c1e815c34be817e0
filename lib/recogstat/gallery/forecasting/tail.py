"""The default forecast and its interval: exact up to the observed size, and modelled beyond it."""

import numpy as np

from recogstat.estimate import Array, Estimate, critical_value, wilson
from recogstat.gallery.forecasting.decline import by_each_model, combined
from recogstat.gallery.forecasting.margins import decline_range, joined
from recogstat.gallery.ranks import exact_accuracy, exact_chances, independent_probes
from recogstat.gallery.scoring.standings import Standings
from recogstat.memo import once_each

VALIDATED_REACH = 100  # the largest ratio of forecast size to observed size at which real scores were tested
FEWEST_IN_GALLERY = 10
FEWEST_PROBED = 5
FEWEST_CANDIDATES = 3  # in a list: the mate and two non-mates

VARIANCE_GROWTH = 0.25  # the sampling variance grows as this power of the reach

STEPS_A_DOUBLING = 2

NO_TAIL = (
    "The highest non-mate scores are mostly tied or missing, so they show no tail to forecast from; "
    "export the scores unrounded and with no cut-off."
)


@once_each
def obstacle(standings: Standings) -> str | None:
    """Why nothing can be forecast beyond the observed size, and the remedy.

    Parameters
    ----------
    standings
        `scores.standings`.

    Returns
    -------
    A sentence, or None if a forecast can be made.

    Examples
    --------
    >>> from recogstat.gallery import Scores
    >>> obstacle(Scores.from_matrix(np.eye(6)).standings)
    'The gallery is too small to forecast from; enrol at least 10 subjects, and better 100.'
    """
    scored = ~standings.failed
    if standings.size < FEWEST_IN_GALLERY:
        return (
            f"The gallery is too small to forecast from; enrol at least {FEWEST_IN_GALLERY} subjects, and better 100."
        )
    if len(np.unique(standings.subject[scored])) < FEWEST_PROBED:
        return f"Too few subjects have a scored probe to forecast from; probe at least {FEWEST_PROBED}, and better 100."
    if standings.depth < FEWEST_CANDIDATES:
        return (
            f"The lists are too short to forecast from; export at least {FEWEST_CANDIDATES} candidates, and better 20."
        )
    if not shows_a_tail(standings.top[scored]):
        return NO_TAIL
    if standings.at_chance:
        return "Mates rank no better than chance, so there is nothing to forecast; check that the ids match the scores."
    return None


def shows_a_tail(top: Array) -> bool:
    """Whether half the probes have two non-mates with true scores, and for a quarter these two differ."""
    best, second = top[:, 0], top[:, 1]
    # Many matchers give every weak comparison one lowest score.
    scored = (second > top.min()) & (best < np.inf)
    return bool(scored.mean() >= 0.5 and (scored & (best > second)).mean() >= 0.25)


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
        method = without_model if obstacle(standings) else modelled
        larger = method(standings, sizes[beyond], rank, level)
        figures[:, beyond] = larger.value, larger.low, larger.high
    return Estimate(*figures)


def without_model(standings: Standings, sizes: Array, rank: int, level: float) -> Estimate:
    """No value, and bounds that assume nothing: by Jensen's inequality rank 1 falls fastest if all probes are alike."""
    observed = np.array([standings.size])
    first, within = (exact_accuracy(standings, observed, each, level) for each in (1, rank))
    low = first.low ** ((sizes - 1) / max(standings.size - 1, 1))
    return Estimate(np.full(len(sizes), np.nan), low, np.repeat(within.high, len(sizes)))


def modelled(standings: Standings, sizes: Array, rank: int, level: float) -> Estimate:
    """The interval is worked out at fixed steps, so that it can be kept from rising or narrowing along them."""
    wanted = STEPS_A_DOUBLING * np.log2(sizes / standings.size)
    steps = np.arange(np.ceil(wanted.max()) + 1)
    interval = at_reach(standings, 2 ** (steps / STEPS_A_DOUBLING), rank, level, standings.subjects, standings.size)
    low = np.minimum.accumulate(interval.low)
    high = np.minimum.accumulate(interval.high)
    high = np.clip(low + np.maximum.accumulate(high - low), high, high[0])
    value = chances(standings, sizes, rank).mean(axis=1).clip(0, 1)
    low, high = np.interp(wanted, steps, low), np.interp(wanted, steps, high)
    return Estimate(value, np.minimum(low, value), np.maximum(high, value))


def at_reach(standings: Standings, reach: Array, rank: int, level: float, probed: int, gallery: int) -> Estimate:
    """The forecast at `reach` times `gallery`, with the interval that a test of `probed` subjects in it would give."""
    by_scores, by_ranks = (each.mean(axis=1) for each in by_each_model(standings, standings.size * reach, rank))
    value = combined(standings, by_scores, by_ranks).clip(0, 1)
    more_probes = probed / standings.subjects
    # A planned test starts from its own gallery, and its two models differ less as its probes grow in number.
    apart = (np.array([by_scores, by_ranks]) - value) / more_probes**0.5
    if gallery != standings.size:
        value = chances(standings, np.round(gallery * reach), rank).mean(axis=1).clip(0, 1)
    start = chances(standings, np.array([gallery]), rank)
    trials = independent_probes(start, standings) * more_probes / reach**VARIANCE_GROWTH
    apart *= critical_value(level) / critical_value(0.95)
    return joined(
        wilson(value, trials, level, max(probed - 1, 1)),
        decline_range(start.mean(), value, reach, level),
        Estimate(value, value + apart.min(axis=0), value + apart.max(axis=0)),
    )


def planned_margin(standings: Standings, size: int, probed: int, gallery: int, level: float) -> float:
    """The half-width to expect for rank 1 at `size`, from probes of `probed` subjects in a gallery of `gallery`.

    Each subject is taken to bring as many probes as now. NaN where the answer needs a forecast that cannot be made.
    """
    sizes = np.array([size])
    if size > min(gallery, standings.size) and obstacle(standings):
        return np.nan
    if size > gallery:
        interval = at_reach(standings, sizes / gallery, 1, level, probed, gallery)
    else:
        expected = chances(standings, sizes)
        trials = independent_probes(expected, standings) * probed / standings.subjects
        interval = wilson(expected.mean(axis=1), trials, level, max(probed - 1, 1))
    return float(interval.high[0] - interval.low[0]) / 2
