"""The figures of one system, each with its interval."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array, Estimate
from recogstat.froc import case_level, thresholds
from recogstat.froc.curves import curve
from recogstat.froc.half_samples import PrecisionSamples, sample_precision
from recogstat.froc.matching.conventions import CPM_RATES, MISS_RATES
from recogstat.froc.matching.matches import Matches
from recogstat.froc.resampling import RESAMPLES, Resampled, Resamples
from recogstat.froc.splitting import subgroups
from recogstat.froc.thresholds import AtThreshold, OperatingPoint
from recogstat.froc.units import Units, units_for, whole_images
from recogstat.result import Result

Rates = Sequence[float] | Array


class Summary(Result):
    """All the figures of one system, from one set of resamples.

    Rates are false alarms per km² where areas are known, and else per image.

    Parameters
    ----------
    matches : Matches
    level : float
        The confidence of each interval, and of each safe threshold.
    resamples : int
        From 100 to 20,000.
    seed : int
    units : Units, optional
        What is independent. By default that is found from the data.
    stream : int
        Where events are drawn on their own, systems that are compared need different streams of random numbers.

    Examples
    --------
    >>> from recogstat import froc
    >>> from recogstat.froc.simulate import Study
    >>> summary = froc.Summary(Study(images=100).run(np.random.default_rng(0)))
    >>> summary.units.kind
    'images'
    >>> print(f"{summary.cpm():.0%}")
    30% (27% to 34%)
    """

    def __init__(
        self,
        matches: Matches,
        *,
        level: float = 0.95,
        resamples: int = RESAMPLES,
        seed: int = 0,
        units: Units | None = None,
        stream: int = 0,
    ) -> None:
        self.matches = matches
        self.level = level
        self.units = units or units_for([matches])
        self.resamples = Resamples(matches, self.units, resamples, seed, stream)

    def _shown(self) -> Mapping[str, Any]:
        return {
            "name": self.matches.name,
            "resampled": f"{self.units.count:,} {self.units.kind}",
            "resamples": self.resamples.count,
            "level": self.level,
        }

    @property
    def targets_independent(self) -> bool:
        """Whether the intervals take each target on its own, because too few units hold any."""
        return not self.resamples.targets_by_unit

    def detection_probability(self, rates: Rates) -> Estimate:
        """The share of the targets that is found at each false-alarm rate."""
        return self.resamples.interval(self.resamples.read(checked_rates(rates)), self.level)

    def operating_points(self, rates: Rates) -> list[OperatingPoint]:
        """For each budget in `rates`: the threshold that meets it here, one that is safe, and what each finds."""
        wanted = checked_rates(rates)
        found = self.detection_probability(wanted)
        return thresholds.operating_points(self.matches, self.units, wanted, found, self.level)

    def at_threshold(self, threshold: float) -> AtThreshold:
        """Judge a threshold that was chosen on other data. A mark that scores exactly `threshold` is kept."""
        return thresholds.judge_threshold(self.matches, self.units, threshold, self.level)

    def cpm(self) -> Estimate:
        """The mean detection probability at 1/8, 1/4, 1/2, 1, 2, 4 and 8 false alarms an image."""
        return self.resamples.interval(resampled_cpm(self.resamples), self.level)

    def cpm_without_rounding(self) -> float:
        """The CPM as it would be if the luna16 preset did not follow the rounding of that benchmark's script."""
        exact = replace(curve(self.matches), convention=replace(self.matches.convention, script_rounding=False))
        return float(exact.read(np.array(CPM_RATES), self.matches.images.height).mean())

    def log_average_miss_rate(self) -> Estimate:
        """The geometric mean of the miss rate at nine rates from 0.01 to 1 false alarm an image."""
        return self.resamples.interval(resampled_miss_rate(self.resamples), self.level)

    def wafroc(self) -> Estimate:
        """The chance that a target outscores every false alarm on an image without targets.

        Each image with targets weighs the same, and ties count half. NaN unless there are both kinds of image.
        """
        return case_level.wafroc(self.matches, whole_images(self.units)).interval(self.level)

    def case_auc(self) -> Estimate:
        """The chance that an image with targets has a higher top score than one without, wherever the marks lie.

        Ties count half. NaN unless there are both kinds of image.
        """
        return case_level.case_auc(self.matches, whole_images(self.units)).interval(self.level)

    def average_precision(self) -> Estimate:
        """The mean average precision of the classes that have a target; see `froc.average_precision`.

        The interval is for the value that a very large study would give. A small study overstates that, most of all
        with many rare classes, so the interval may lie mostly below the value.
        """
        return self.precision_samples.mean.interval(self.level)

    def average_precision_by_class(self) -> dict[str, Estimate]:
        """The average precision of each class that has a target."""
        return {name: each.interval(self.level) for name, each in self.precision_samples.by_class.items()}

    @cached_property
    def precision_samples(self) -> PrecisionSamples:
        """What the intervals of average precision, and its differences between systems, are made from."""
        return sample_precision(self.resamples)

    def subgroups(self, by: str) -> dict[str, "Summary"]:
        """A summary for each value of a column of the targets or the images. See `froc.subgroups`."""
        summaries = {}
        for label, part in subgroups(self.matches, by).items():
            shares_units = part.images is self.matches.images and self.units.kind != "blocks"
            summaries[label] = Summary(
                part,
                level=self.level,
                resamples=self.resamples.count,
                seed=self.resamples.seed,
                units=self.units if shares_units else None,
            )
        return summaries

    def images_needed(self, rate: float, margin: float) -> float:
        """Images like these that would bring the interval at `rate` to ±`margin`. Width falls as 1/√images."""
        now = self.detection_probability([rate])[0]
        half_width = (now.high - now.low) / 2
        return float(np.ceil(self.matches.images.height * (half_width / margin) ** 2))


def detection_probability(
    matches: Matches, rates: Rates, *, level: float = 0.95, resamples: int = RESAMPLES, seed: int = 0
) -> Estimate:
    """The share of the targets that is found at each false-alarm rate.

    Parameters
    ----------
    matches : Matches
    rates : sequence of float
        False alarms per km² where areas are known, and else per image.
    level, resamples, seed
        As for `Summary`.

    Returns
    -------
    Estimate
        One entry a rate. The interval includes not knowing which threshold gives that rate.

    Examples
    --------
    >>> from recogstat import froc
    >>> from recogstat.froc.simulate import Study
    >>> matches = Study(images=100).run(np.random.default_rng(0))
    >>> print(f"{froc.detection_probability(matches, [1, 8]):.0%}")
    [29% (24% to 33%), 54% (49% to 58%)]
    """
    return Summary(matches, level=level, resamples=resamples, seed=seed).detection_probability(rates)


def resampled_cpm(resamples: Resamples) -> Resampled:
    found = resamples.read(np.array(CPM_RATES), per_image=True)
    return Resampled(found.value.mean(), found.draws.mean(axis=0))


def resampled_miss_rate(resamples: Resamples) -> Resampled:
    found = resamples.read(np.array(MISS_RATES), per_image=True)
    return Resampled(geometric_mean(1 - found.value), geometric_mean(1 - found.draws))


def geometric_mean(values: Array) -> Array:
    return np.prod(values, axis=0) ** (1 / len(values))


def usual_rates(matches: Matches, *others: Matches) -> list[float]:
    """Budgets of false alarms to report when none are asked for.

    Parameters
    ----------
    matches, *others : Matches
        Of several systems, the one with the most false alarms decides.

    Returns
    -------
    list of float
        The preset's rates, or CPM's, or up to seven round numbers along the curve where those would miss it.

    Examples
    --------
    >>> from recogstat import froc
    >>> from recogstat.froc.simulate import Study
    >>> froc.usual_rates(Study(images=10, last_rate=300).run(np.random.default_rng(0)))
    [2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0]
    """
    observed = max(map(curve, (matches, *others)), key=lambda each: each.false_alarms[-1])
    end = observed.rate[-1]
    if not matches.has_area and (matches.convention.rates or end < 4 * CPM_RATES[-1]):
        return list(matches.convention.rates or CPM_RATES)
    ladder = [float(f"{digit}e{power}") for power in range(-9, 16) for digit in (1, 2, 5)]
    affordable = [rate for rate in ladder if rate * observed.exposure >= 1]  # a budget of under one says nothing
    on_curve = [rate for rate in affordable if rate <= end]
    return on_curve[-7:] if len(on_curve) >= 5 else affordable[:5]


def checked_rates(rates: Rates) -> Array:
    wanted = np.atleast_1d(np.array(rates, float))
    if not (wanted.size and np.all(np.isfinite(wanted)) and np.all(wanted >= 0)):
        raise InputError(f"The rates are {wanted.tolist()}. Give numbers of 0 or more, such as 0.5, 1 and 2.")
    return wanted
