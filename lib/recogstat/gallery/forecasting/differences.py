"""Two systems compared at other gallery sizes, on the subjects that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from recogstat.estimate import ROUNDING, Array, Difference, Estimate, critical_value, paired_difference
from recogstat.gallery.comparisons import shared_ids
from recogstat.gallery.forecasting import tail
from recogstat.gallery.forecasting.forecasts import gallery_sizes
from recogstat.gallery.ranks import mean_chance
from recogstat.gallery.scoring.samples import positions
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
    16% (7% to 25%)
    """
    wanted = gallery_sizes(sizes)
    shared = shared_ids(first.who.subjects[first.who.probed], second.who.subjects[second.who.probed])
    if len(shared) < 2 or first.who.anonymous != second.who.anonymous:
        return None
    if first.who.anonymous and first.size != second.size:
        return None
    contributions, weights = difference_by_subject(first, second, shared, wanted)
    paired = paired_difference(np.nan_to_num(contributions), weights, level)
    margin = np.hypot(margin_of_model(first, wanted, level), margin_of_model(second, wanted, level))
    # Systems that agree on every subject have one forecast, whose error cancels.
    margin[(np.abs(contributions) < ROUNDING).all(axis=1)] = 0
    crossing = first_crossing(first, second, shared, int(wanted.max()))
    return ForecastComparison(first.name, second.name, wanted, len(shared), widened(paired, margin, level), crossing)


def difference_by_subject(first: Scores, second: Scores, subjects: Array, sizes: Array) -> tuple[Array, Array]:
    """Sizes × `subjects`: each one's part of the difference in rank 1. Also each one's share of the probes."""
    first_parts, first_weights = rank_one_by_subject(first, subjects, sizes)
    second_parts, second_weights = rank_one_by_subject(second, subjects, sizes)
    # A subject with more probes in one system than in the other is no sign that the systems differ.
    level_of_both = (first_parts.sum(axis=1) + second_parts.sum(axis=1)) / 2
    contributions = first_parts - second_parts - np.outer(level_of_both, first_weights - second_weights)
    return contributions, (first_weights + second_weights) / 2


def rank_one_by_subject(scores: Scores, subjects: Array, sizes: Array) -> tuple[Array, Array]:
    owner = positions(scores.who.subjects, subjects)[scores.ranks.subject]
    included = owner >= 0
    chances = tail.chances(scores.standings, sizes)[:, included]
    parts = np.array([np.bincount(owner[included], row, len(subjects)) for row in chances])
    probes = np.bincount(owner[included], minlength=len(subjects))
    return parts / probes.sum(), probes / probes.sum()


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
    lead = difference_by_subject(first, second, subjects, sizes)[0].sum(axis=1)
    reversed_at = np.flatnonzero((lead * lead[0] < 0) & (abs(lead[0]) > ROUNDING))
    return int(sizes[reversed_at[0]]) if len(reversed_at) else None
