"""Single figures from a curve, with intervals: operating points, CPM, the log-average miss rate, and differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array, Difference, Estimate, difference
from recogstat.froc.curves import curve
from recogstat.froc.matching.conventions import CPM_RATES, MISS_RATES
from recogstat.froc.matching.matches import Matches
from recogstat.froc.resampling import RESAMPLES, Resamples, units_for

FEW_EVENTS = 10
Rates = Sequence[float] | Array


@dataclass(frozen=True)
class OperatingPoint:
    """`threshold` is the lowest score kept (infinite if none is), and the counts are those at that threshold."""

    rate: float
    threshold: float
    detection_probability: Estimate
    hits: int
    false_alarms: int
    past_end: bool
    few_events: bool


class Summary:
    """All the figures of one system, from one set of resamples. Rates are per km² if areas are known."""

    def __init__(self, matches: Matches, *, level: float = 0.95, resamples: int = RESAMPLES, seed: int = 0) -> None:
        self.matches, self.level, self.resamples = matches, level, Resamples(matches, resamples, seed)

    def detection_probability(self, rates: Rates) -> Estimate:
        return self.resamples.interval(*self.resamples.read(checked(rates)), self.level)

    def operating_points(self, rates: Rates) -> list[OperatingPoint]:
        observed, rates, points = curve(self.matches), checked(rates), []
        for rate, estimate, index in zip(rates, self.detection_probability(rates), observed.index_at(rates)):
            hits, alarms = int(observed.hits[index]), int(observed.false_alarms[index])
            past_end = bool(rate * observed.exposure > observed.false_alarms[-1] * (1 + 1e-12))
            few = min(hits, observed.targets - hits, rate * observed.exposure) < FEW_EVENTS
            points.append(OperatingPoint(float(rate), observed.threshold[index], estimate, hits, alarms, past_end, few))
        return points

    def cpm(self) -> Estimate:
        """The mean detection probability at 1/8 to 8 false alarms an image."""
        return self.resamples.interval(*mean_detection(self.resamples), self.level)

    def log_average_miss_rate(self) -> Estimate:
        """The geometric mean of the miss rate at nine rates from 0.01 to 1 false alarm an image."""
        return self.resamples.interval(*mean_miss_rate(self.resamples), self.level)

    def images_needed(self, rate: float, margin: float) -> float:
        """Images like these that would bring the interval at `rate` to ±`margin`. Width falls as 1/√images."""
        now = self.detection_probability([rate])[0]
        return float(np.ceil(self.matches.images.height * ((now.high - now.low) / 2 / margin) ** 2))


def detection_probability(
    matches: Matches, rates: Rates, *, level: float = 0.95, resamples: int = RESAMPLES, seed: int = 0
) -> Estimate:
    """The detection probability at each false-alarm rate: per km² where areas are known, else per image."""
    return Summary(matches, level=level, resamples=resamples, seed=seed).detection_probability(rates)


def mean_detection(resamples: Resamples) -> tuple[Array, Array]:
    value, draws = resamples.read(np.array(CPM_RATES), per_image=True)
    return value.mean(), draws.mean(axis=1)


def mean_miss_rate(resamples: Resamples) -> tuple[Array, Array]:
    value, draws = resamples.read(np.array(MISS_RATES), per_image=True)
    return np.prod(1 - value) ** (1 / len(MISS_RATES)), np.prod(1 - draws, axis=1) ** (1 / len(MISS_RATES))


@dataclass(frozen=True)
class Comparison:
    """`first` minus `second`."""

    first: str
    second: str
    resampled: str
    rates: Array
    detection_probability: Difference
    cpm: Difference
    log_average_miss_rate: Difference


def compare(
    systems: Sequence[Matches], rates: Rates, *, level: float = 0.95, resamples: int = RESAMPLES, seed: int = 0
) -> list[Comparison]:
    """Differences between each two systems, paired: a resample weighs an image the same for all of them."""
    if any(
        not each.images.equals(systems[0].images) or each.counts["targets"] != systems[0].counts["targets"]
        for each in systems
    ):
        raise InputError("The systems were run on different images or targets. Match them all against the same files.")
    units, wanted, readings = units_for(systems), checked(rates), []
    for stream, matches in enumerate(systems):
        drawn = Resamples(matches, resamples, seed, units, stream)
        readings.append((matches.name, (drawn.read(wanted), mean_detection(drawn), mean_miss_rate(drawn))))

    def subtract(one: tuple[Array, Array], other: tuple[Array, Array]) -> Difference:
        variance = np.var(one[1] - other[1], axis=0, ddof=1) * drawn.inflation
        return difference(one[0] - other[0], variance, systems[0].counts["targets"], level, drawn.freedom)

    return [
        Comparison(a, b, units.kind, wanted, *map(subtract, one, other))
        for (a, one), (b, other) in combinations(readings, 2)
    ]


def usual_rates(matches: Matches) -> list[float]:
    """The preset's rates, or CPM's, or round numbers along the curve where those would miss it."""
    end = curve(matches).rate[-1]
    if not matches.has_area and (matches.convention.rates or end < 32):
        return list(matches.convention.rates or CPM_RATES)
    ladder = [float(f"{digit}e{power}") for power in range(-9, 16) for digit in (1, 2, 5)]
    ladder = [rate for rate in ladder if rate * curve(matches).exposure >= 1]  # a budget of under one says nothing
    return ladder[: max(sum(rate <= end for rate in ladder), 5)][-7:]


def checked(rates: Rates) -> Array:
    wanted = np.atleast_1d(np.asarray(rates, float))
    if not (wanted.size and np.all(np.isfinite(wanted)) and np.all(wanted >= 0)):
        raise InputError(f"The rates are {wanted.tolist()}. Give numbers of 0 or more, such as 0.5, 1 and 2.")
    return wanted
