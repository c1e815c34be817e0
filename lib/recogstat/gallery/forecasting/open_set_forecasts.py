"""Open-set search in a gallery of another size: the threshold for a rate, or the rates at a threshold."""

from dataclasses import dataclass, replace

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import ROUNDING, Estimate
from recogstat.gallery.forecasting import false_positives, tail
from recogstat.gallery.forecasting.false_positives import FalsePositives
from recogstat.gallery.forecasting.forecasts import gallery_sizes
from recogstat.gallery.forecasting.margins import decline_range, joined
from recogstat.gallery.forecasting.obstacles import NO_TAIL, shows_a_tail
from recogstat.gallery.forecasting.searches import Searches, non_mated_searches
from recogstat.gallery.open_set import check_fpir
from recogstat.gallery.ranks import mean_chance
from recogstat.gallery.scoring.scores import Scores
from recogstat.gallery.scoring.standings import Standings
from recogstat.result import Result

SURER_REACH = 10  # the threshold for so many times the observed size bounds those of all larger galleries
TOO_FEW_KEPT = "Each search's highest scores say too little about so small a gallery; ask for a larger size."


@dataclass(frozen=True, repr=False)
class OpenSetForecast(Result):
    """The threshold that gives `fpir` in a gallery of `size`, and the share of mated searches that then fail.

    Attributes
    ----------
    threshold
        In the input's own units. A score equal to it passes.
    fnir
        The share of mated searches whose mate is not first, or does not pass.
    resolvable
        False if the data cannot reach the rate. Both values are then NaN, and what remains are bounds: the
        threshold is at least as strict as the finite end of its interval, and the FNIR is at least `fnir.low`.
    lowest_fpir
        The lowest rate that the data reach at this size.
    subjects_needed
        How many subjects, searched like the present ones and enrolled, are sure to bring the rate within reach.
    obstacle
        Why there is no value, where the cause is not a want of subjects; else None.
    """

    size: int
    fpir: float
    threshold: Estimate
    fnir: Estimate
    resolvable: bool
    lowest_fpir: float
    subjects_needed: int
    obstacle: str | None = None


@dataclass(frozen=True, repr=False)
class ThresholdForecast(Result):
    """The error rates of `threshold` in a gallery of `size`.

    Attributes
    ----------
    fpir
        The share of searches with no mate that return someone.
    fnir
        The share of mated searches whose mate is not first, or does not pass.
    resolvable
        False if the data say too little about this threshold. `fpir.value` is then NaN, and its bounds remain.
    obstacle
        Why nothing can be forecast at this size; else None.
    """

    size: int
    threshold: float
    fpir: Estimate
    fnir: Estimate
    resolvable: bool
    obstacle: str | None = None


def forecast_open_set(scores: Scores, size: int, fpir: float, *, level: float = 0.95) -> OpenSetForecast:
    """With `size` subjects enrolled, which threshold gives `fpir`, and how many mates will be missed?

    Rates are counted up to the observed size and modelled beyond it, as docs/open-set.md describes.

    Parameters
    ----------
    scores
        Its probes that have no mate give the false identifications. Where there are none, or under 20 for a larger
        gallery, the others do, with their mates left out.
    size
        Subjects in the gallery.
    fpir
        The share of searches with no mate that may return someone.
    level
        The intervals' confidence.

    Examples
    --------
    >>> from recogstat import gallery
    >>> scores = gallery.read("data/simulated-faces-1.npz")
    >>> print(f"{forecast_open_set(scores, 10_000, 0.1).fnir:.0%}")
    45% (40% to 53%)
    >>> too_rare = forecast_open_set(scores, 1_000_000, 0.001)
    >>> too_rare.resolvable, too_rare.subjects_needed
    (False, 31616)
    """
    size = int(gallery_sizes([size])[0])
    check_fpir(fpir)
    searches = non_mated_searches(scores, size)
    obstacle = open_set_obstacle(scores, searches, size)
    # A larger gallery needs a threshold at least as strict, and misses at least as many: that bounds the answer.
    known_size = min(size, scores.size) if obstacle else size
    curve = fpir_curve(scores, searches, known_size)
    threshold = curve.threshold(max(fpir, curve.lowest), level)
    if known_size > SURER_REACH * scores.size:
        nearer = fpir_curve(scores, searches, SURER_REACH * scores.size)
        at_least = nearer.threshold(max(fpir, nearer.lowest), level).low
        threshold = replace(threshold, low=np.clip(at_least, threshold.low, threshold.value))
    fnir = fnir_near(scores.standings, known_size, threshold, level)

    resolvable = not obstacle and curve.lowest - ROUNDING <= fpir <= curve.highest
    if not obstacle and fpir > curve.highest:
        obstacle = TOO_FEW_KEPT
        threshold, fnir = Estimate(np.nan, -np.inf, threshold.high), Estimate(np.nan, fnir.low, fnir.high)
    elif not resolvable:
        threshold, fnir = Estimate(np.nan, threshold.low, np.inf), Estimate(np.nan, fnir.low, 1.0)
    if scores.distance:
        threshold = Estimate(-threshold.value, -threshold.high, -threshold.low)
    lowest = np.nan if obstacle else curve.lowest
    needed = subjects_needed(searches, size, fpir)
    return OpenSetForecast(size, fpir, threshold, fnir, resolvable, lowest, needed, obstacle)


def forecast_at_threshold(scores: Scores, size: int, threshold: float, *, level: float = 0.95) -> ThresholdForecast:
    """With `size` subjects enrolled, what FPIR and FNIR will a threshold give?

    Parameters
    ----------
    scores, size, level
        As in `forecast_open_set`.
    threshold
        In the input's own units: the least score that passes, or the greatest distance.

    Examples
    --------
    >>> from recogstat import gallery
    >>> scores = gallery.read("data/simulated-faces-1.npz")
    >>> for size in (1005, 10_000):
    ...     print(f"{forecast_at_threshold(scores, size, 0.83).fpir:.1%}")
    1.8% (1.1% to 2.8%)
    15.5% (8.4% to 31.9%)
    """
    size = int(gallery_sizes([size])[0])
    if not np.isfinite(threshold):
        raise InputError(f"The threshold is {threshold}. Give a score, such as 0.6.")
    similarity = scores.sign * threshold
    searches = non_mated_searches(scores, size)
    obstacle = open_set_obstacle(scores, searches, size)
    if obstacle:
        now = forecast_at_threshold(scores, scores.size, threshold, level=level)
        # At worst, every newcomer is as likely to pass as one of the present gallery, for every search alike.
        at_most = 1 - (1 - now.fpir.high) ** (size / searches.rivals)
        fpir, fnir = Estimate(np.nan, now.fpir.low, at_most), Estimate(np.nan, now.fnir.low, 1.0)
        return ThresholdForecast(size, threshold, fpir, fnir, False, obstacle)
    if size <= scores.size:
        fpir = searches.counted_fpir(similarity, size, level)
    else:
        fpir = fpir_curve(scores, searches, size).fpir(similarity, level)
    fnir = fnir_near(scores.standings, size, Estimate(similarity, similarity, similarity), level)
    return ThresholdForecast(size, threshold, fpir, fnir, not np.isnan(fpir.value))


def open_set_obstacle(scores: Scores, searches: Searches, size: int) -> str | None:
    if size <= scores.size:
        return None
    if tail.obstacle(scores.standings) or shows_a_tail(searches.top):
        return tail.obstacle(scores.standings)
    return NO_TAIL


def fpir_curve(scores: Scores, searches: Searches, size: int) -> FalsePositives:
    if size <= scores.size:
        return false_positives.counted(searches, size)
    standings = scores.standings
    return false_positives.extended(searches, standings.mate[~standings.failed], size)


def fnir_near(standings: Standings, size: int, threshold: Estimate, level: float) -> Estimate:
    """The FNIR at a threshold. Its interval joins the errors of the mated searches, the model and the threshold."""
    now, later = tail.chances(standings, np.array([min(size, standings.size), size]))
    ends = np.array([threshold.value, threshold.high, threshold.low])
    passes = standings.mate >= ends[:, None]
    by_threshold = Estimate(*(later * passes).mean(axis=1))
    by_searches = mean_chance(later * passes[:1], standings, level)[0]
    by_model = decline_range((now * passes[0]).mean(), by_threshold.value, size / standings.size, level)
    found = joined(by_threshold, by_searches, by_model)
    return Estimate(1 - found.value, 1 - found.high, 1 - found.low)


def subjects_needed(searches: Searches, size: int, fpir: float) -> int:
    """Enough that one false identification is expected, even if they grow in full proportion to the gallery."""
    trials_each = searches.trials / searches.subjects
    pairs = size / (trials_each * -np.log1p(-fpir))
    enrolled = max(searches.rivals, min(size, pairs**0.5))
    return int(np.ceil(pairs / enrolled)) + 1
