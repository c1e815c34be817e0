"""Differences between systems that were run on the same images, paired so that hard images cancel out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array, Difference, difference
from recogstat.froc import case_level
from recogstat.froc.curves import curve
from recogstat.froc.half_samples import HalfSampled
from recogstat.froc.matching.conventions import CPM_RATES
from recogstat.froc.matching.matches import Matches
from recogstat.froc.resampling import RESAMPLES, Resampled, Resamples
from recogstat.froc.summaries import Rates, Summary, checked_rates, resampled_cpm, resampled_miss_rate
from recogstat.froc.units import Units, units_for, whole_images
from recogstat.result import Result


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The system named `first` minus the one named `second`. No p-value is adjusted for the number of tests.

    Attributes
    ----------
    first, second : str
    resampled : str
        The kind of `Units`. Under "posteriors" the differences are not paired.
    rates : array
    detection_probability : Difference
        One entry a rate.
    cpm, log_average_miss_rate, average_precision, wafroc : Difference
        The last is NaN unless some images have targets and some have none.
    first_leads_at, second_leads_at : array
        The rates at which that system finds more, beyond chance. Where rates are per image, CPM's are tried too.
    crossing : float
        If each leads somewhere, the rate at which the curves change order in between; else NaN.
    identical : bool
        Whether the two curves have the same hits and false alarms at every point.
    """

    first: str
    second: str
    resampled: str
    rates: Array
    detection_probability: Difference
    cpm: Difference
    log_average_miss_rate: Difference
    average_precision: Difference
    wafroc: Difference
    first_leads_at: Array
    second_leads_at: Array
    crossing: float
    identical: bool


@dataclass(frozen=True)
class Readings:
    """One system's figures, ready to be subtracted from another's."""

    resamples: Resamples
    at_rates: Resampled
    at_scanned: Resampled
    cpm: Resampled
    miss_rate: Resampled
    average_precision: HalfSampled
    wafroc: case_level.Area


def compare(
    systems: Sequence[Matches], rates: Rates, *, level: float = 0.95, resamples: int = RESAMPLES, seed: int = 0
) -> list[Comparison]:
    """Differences between each two systems. A resample weighs an image the same for all of them.

    Parameters
    ----------
    systems : sequence of Matches
        Matched against the same targets on the same images.
    rates : sequence of float
        False alarms per km² where areas are known, and else per image.
    level, resamples, seed
        As for `Summary`.

    Returns
    -------
    list of Comparison
        One for each pair, in the order of `systems`.

    Examples
    --------
    >>> from recogstat import froc
    >>> images = {"image": range(40), "targets": [1] * 40}
    >>> good = froc.match({"image": range(40), "score": [1] * 40, "hit": [1] * 40}, images=images, name="good")
    >>> poor = froc.match({"image": [3, 22], "score": [1, 1], "hit": [1, 1]}, images=images, name="poor")
    >>> (pair,) = froc.compare([good, poor], rates=[1])
    >>> print(f"{pair.first} minus {pair.second}: {pair.cpm.estimate.value:.0%}")
    good minus poor: 95%
    """
    return compare_summaries([Summary(each, level=level, resamples=resamples, seed=seed) for each in systems], rates)


def compare_summaries(summaries: Sequence[Summary], rates: Rates) -> list[Comparison]:
    """As `compare`, but reusing the resamples of each `Summary`. The first sets the level and the seed."""
    units = shared_units(summaries)
    level = summaries[0].level
    wanted = checked_rates(rates)
    scanned = np.unique(wanted) if summaries[0].matches.has_area else np.union1d(wanted, CPM_RATES)
    readings = [
        read_all(paired(summary, summaries[0], units, stream), wanted, scanned)
        for stream, summary in enumerate(summaries)
    ]
    return [compare_pair(first, second, wanted, scanned, level) for first, second in combinations(readings, 2)]


def compare_pair(first: Readings, second: Readings, rates: Array, scanned: Array, level: float) -> Comparison:
    drawn = second.resamples
    one, other = first.resamples.matches, drawn.matches

    def subtract(minuend: Resampled, subtrahend: Resampled) -> Difference:
        variance = drawn.variance(minuend.draws - subtrahend.draws, ddof=1)
        gap = minuend.value - subtrahend.value
        return difference(gap, variance, one.counts["targets"], level, drawn.degrees_of_freedom)

    gaps = subtract(first.at_scanned, second.at_scanned).estimate
    first_leads_at, second_leads_at = scanned[gaps.low > 0], scanned[gaps.high < 0]
    return Comparison(
        first=one.name,
        second=other.name,
        resampled=drawn.units.kind,
        rates=rates,
        detection_probability=subtract(first.at_rates, second.at_rates),
        cpm=subtract(first.cpm, second.cpm),
        log_average_miss_rate=subtract(first.miss_rate, second.miss_rate),
        average_precision=first.average_precision.minus(second.average_precision, level),
        wafroc=first.wafroc.minus(second.wafroc, level),
        first_leads_at=first_leads_at,
        second_leads_at=second_leads_at,
        crossing=crossing(one, other, first_leads_at, second_leads_at),
        identical=same_curve(one, other),
    )


def shared_units(summaries: Sequence[Summary]) -> Units:
    systems = [summary.matches for summary in summaries]
    if not systems:
        raise InputError("There is no system to compare. Give two or more.")
    for other in systems[1:]:
        if not other.images.equals(systems[0].images) or other.counts["targets"] != systems[0].counts["targets"]:
            raise InputError(
                "The systems were run on different images or targets. Match them all against the same files."
            )
    return units_for(systems)


def paired(summary: Summary, first: Summary, units: Units, stream: int) -> Summary:
    """A summary that weighs each unit as the other systems do: the one given, if it already does."""
    count, seed = first.resamples.count, first.resamples.seed
    same_weights = summary.units.same_as(units) and (summary.resamples.count, summary.resamples.seed) == (count, seed)
    if same_weights and not summary.targets_independent:
        return summary
    return Summary(summary.matches, resamples=count, seed=seed, units=units, stream=stream)


def read_all(summary: Summary, rates: Array, scanned: Array) -> Readings:
    drawn = summary.resamples
    return Readings(
        resamples=drawn,
        at_rates=drawn.read(rates),
        at_scanned=drawn.read(scanned),
        cpm=resampled_cpm(drawn),
        miss_rate=resampled_miss_rate(drawn),
        average_precision=summary.precision_samples.mean,
        wafroc=case_level.wafroc(summary.matches, whole_images(summary.units)),
    )


def crossing(first: Matches, second: Matches, first_leads_at: Array, second_leads_at: Array) -> float:
    """The rate at which the system that leads at the lowest rates is first overtaken, after its last clear lead."""
    if not (len(first_leads_at) and len(second_leads_at)):
        return np.nan
    if second_leads_at[0] < first_leads_at[0]:
        return crossing(second, first, second_leads_at, first_leads_at)
    behind = second_leads_at[0]
    ahead = first_leads_at[first_leads_at < behind][-1]
    leader, chaser = curve(first), curve(second)
    rates = np.append(chaser.rate[(chaser.rate > ahead) & (chaser.rate < behind)], behind)
    overtaken = chaser.read(rates, chaser.exposure) > leader.read(rates, leader.exposure)
    return float(rates[np.argmax(overtaken)])


def same_curve(first: Matches, second: Matches) -> bool:
    one, other = curve(first), curve(second)
    return np.array_equal(one.hits, other.hits) and np.array_equal(one.false_alarms, other.false_alarms)
