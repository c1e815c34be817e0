"""Two systems compared at other gallery sizes, on the subjects that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from recogstat.estimate import ROUNDING, Array, Difference, Estimate, critical_value
from recogstat.gallery.comparisons import difference_by_subject, paired_by_cluster, probed_in_both
from recogstat.gallery.forecasting import tail
from recogstat.gallery.forecasting.forecasts import gallery_sizes
from recogstat.gallery.ranks import mean_chance
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

CROSSING_STEPS = 60


@dataclass(frozen=True, repr=False)
class ForecastComparison(Result):
    """Rank 1 of the system `first` minus that of `second`, at each of `sizes`.

    Attributes
    ----------
    subjects
        How many have probes in both.
    accuracy
        The differences. They are NaN at a size at which either system has no forecast.
    crossing
        About the least size at which the forecasts change order, from the observed size to the largest of `sizes`
        or the validated reach; None if they do not. The intervals say whether either order is sure.
    """

    first: str
    second: str
    sizes: Array
    subjects: int
    accuracy: Difference
    crossing: int | None


def compare_forecasts(
    first: Scores, second: Scores, sizes: Sequence[int] | Array, *, level: float = 0.95
) -> ForecastComparison | None:
    """The paired difference in rank 1 at each size. Each system is forecast from its own gallery.

    Pairing removes the luck that the systems share. Their models' errors are taken as independent, and added.

    Parameters
    ----------
    first, second
        Subjects are paired by id.
    sizes
        Subjects in the gallery.
    level
        The intervals' confidence.

    Returns
    -------
    None if under two subjects have probes in both, or if ids are lacking where they are needed to pair them.

    Examples
    --------
    >>> from recogstat import gallery
    >>> from recogstat.gallery.simulate import embeddings
    >>> probes, templates = embeddings(500, 64, 0.9, 0.2, np.random.default_rng(0))
    >>> one = gallery.Scores.from_embeddings(probes, templates)
    >>> other = gallery.Scores.from_embeddings(probes[:, :48], templates[:, :48])
    >>> print(f"{compare_forecasts(one, other, [10_000]).accuracy.estimate[0]:.0%}")
    17% (10% to 25%)
    """
    wanted = gallery_sizes(sizes)
    shared = probed_in_both(first, second)
    if shared is None:
        return None
    contributions, weights = rank_one_differences(first, second, shared, wanted)
    paired = paired_by_cluster(first, shared, np.nan_to_num(contributions), weights, level)
    margin = np.hypot(margin_of_model(first, wanted, level), margin_of_model(second, wanted, level))
    # Systems that agree on every subject have one forecast, whose error cancels.
    margin[(np.abs(contributions) < ROUNDING).all(axis=1)] = 0
    crossing = first_crossing(first, second, shared, int(wanted.max()))
    return ForecastComparison(first.name, second.name, wanted, len(shared), widened(paired, margin, level), crossing)


def rank_one_differences(first: Scores, second: Scores, subjects: Array, sizes: Array) -> tuple[Array, Array]:
    return difference_by_subject(first, second, subjects, lambda scores: tail.chances(scores.standings, sizes))


def margin_of_model(scores: Scores, sizes: Array, level: float) -> Array:
    """What the forecast's margin holds besides the luck of the draw: 0 up to the observed size."""
    standings = scores.standings
    whole = tail.accuracy(standings, sizes, 1, level)
    luck = mean_chance(np.nan_to_num(tail.chances(standings, sizes)), standings, level)
    squared = (np.square(whole.high - whole.low) - np.square(luck.high - luck.low)).clip(0) / 4
    return np.where(np.isnan(whole.value), np.nan, np.sqrt(squared) * (sizes > standings.size))


def widened(paired: Difference, margin: Array, level: float) -> Difference:
    """With an independent margin added in squares. A margin of NaN leaves nothing known."""
    value = np.where(np.isnan(margin), np.nan, paired.estimate.value)
    below = np.hypot(value - paired.estimate.low, margin)
    above = np.hypot(paired.estimate.high - value, margin)
    towards_zero = np.where(value > 0, below, above)
    p_value = np.where(margin == 0, paired.p_value, 2 * ndtr(-critical_value(level) * np.abs(value) / towards_zero))
    estimate = Estimate(value, np.maximum(value - below, -1), np.minimum(value + above, 1))
    return Difference(estimate, np.maximum(p_value, paired.p_value))


def first_crossing(first: Scores, second: Scores, subjects: Array, largest: int) -> int | None:
    observed = min(first.size, second.size)
    largest = min(largest, tail.VALIDATED_REACH * observed)
    if largest <= observed:
        return None
    sizes = np.geomspace(observed, largest, CROSSING_STEPS).round().astype(np.int64)
    lead = rank_one_differences(first, second, subjects, sizes)[0].sum(axis=1)
    reversed_at = np.flatnonzero((lead * lead[0] < 0) & (abs(lead[0]) > ROUNDING))
    return int(sizes[reversed_at[0]]) if len(reversed_at) else None
