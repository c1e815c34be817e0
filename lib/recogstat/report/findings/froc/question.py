"""What a report was asked, and the phrases that all its sections share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from recogstat import words
from recogstat.estimate import Estimate
from recogstat.froc.curves import curve
from recogstat.froc.matching.conventions import CPM_RATES, MISS_RATES
from recogstat.froc.matching.matches import Matches
from recogstat.froc.plots.performance import miss_rate
from recogstat.froc.thresholds import OperatingPoint

SIGNIFICANCE = 0.05
BUDGET_FORMAT = ",.7g"
MOST_IN_DETAIL = 3  # with more systems, a table has one row for each, and only the best two get figures
Points = Mapping[str, Sequence[OperatingPoint]]  # by system, one for each rate
Figures = Mapping[str, Mapping[str, Estimate]]  # by the key of a measure, then by system


@dataclass(frozen=True)
class Measure:
    """One number for a whole curve. `key` is its name in results.json, and `rates` are those that it averages."""

    key: str
    name: str
    lower_is_better: bool = False
    rates: Sequence[float] = ()


CPM = Measure("cpm", "CPM", rates=CPM_RATES)
MISS_RATE = Measure("log_average_miss_rate", "log-average miss rate", lower_is_better=True, rates=MISS_RATES)
AVERAGE_PRECISION = Measure("average_precision", "average precision")
WAFROC = Measure("wafroc", "wAFROC")
CASE_AUC = Measure("case_auc", "case-level AUC")
MEASURES = {measure.key: measure for measure in (CPM, MISS_RATE, AVERAGE_PRECISION, WAFROC, CASE_AUC)}


@dataclass(frozen=True)
class Question:
    """The systems to report on, and the false-alarm budgets at which to read them.

    Attributes
    ----------
    systems
        The matches of each system, by its name.
    rates
        The budgets, rising. The middle one is the main one.
    rates_asked
        Whether the user chose them.
    threshold_given
        A threshold that the user chose elsewhere, to be judged here.
    """

    systems: Mapping[str, Matches]
    rates: Sequence[float]
    rates_asked: bool = False
    threshold_given: float | None = None

    @property
    def first(self) -> Matches:
        """Any system, for what all share: the images, the targets and the conventions."""
        return next(iter(self.systems.values()))

    @property
    def several(self) -> bool:
        return len(self.systems) > 1

    @property
    def many(self) -> bool:
        return len(self.systems) > MOST_IN_DETAIL

    @property
    def targets(self) -> int:
        return self.first.counts["targets"]

    @cached_property
    def is_reader_study(self) -> bool:
        """Whether there are readers to average over, each with the diseased and normal cases that wAFROC needs."""
        return self.several and all(map(suits_reader_study, self.systems.values()))

    @property
    def reader_measures(self) -> list[str]:
        """The keys of the measures by which to compare modalities: none, unless this is a reader study."""
        return [WAFROC.key, CASE_AUC.key] if self.is_reader_study else []

    @property
    def compares_systems(self) -> bool:
        """Whether to test pairs of systems. A reader study compares its modalities instead."""
        return self.several and self.targets > 0 and not self.is_reader_study

    @property
    def main(self) -> int:
        """The position of the main budget among the rates."""
        return len(self.rates) // 2

    @property
    def budget(self) -> float:
        return self.rates[self.main]

    @property
    def lead(self) -> Measure | None:
        """The measure that ranks the systems. None stands for detection at the main budget."""
        if self.first.convention.lead:
            return MEASURES[self.first.convention.lead]
        if tuple(self.rates) == CPM_RATES and not self.first.has_area:
            return CPM
        return None

    @property
    def averages(self) -> list[Measure]:
        """The averages over rates that are worth showing."""
        if self.first.convention.lead:
            return [measure for measure in (CPM, MISS_RATE) if measure == self.lead]
        # They count false alarms by image, which says little where images are tiles of any size.
        return [] if self.first.has_area else [CPM, MISS_RATE]

    @property
    def misses(self) -> bool:
        """Whether the field speaks of miss rates rather than of detection."""
        return self.lead == MISS_RATE

    @property
    def share_name(self) -> str:
        return "miss rate" if self.misses else "detection probability"

    @property
    def verb(self) -> str:
        return "misses" if self.misses else "finds"

    def share(self, detection: Estimate) -> Estimate:
        """A detection probability, or its miss rate if the field speaks of those."""
        return miss_rate(detection) if self.misses else detection

    def finds(self, detection: Estimate) -> str:
        """As in "finds 52.2% of the 136 targets (95% interval 41.1% to 63.9%)"."""
        share = self.share(detection)
        return f"{self.verb} {share.value:.1%} of the {words.count(self.targets, 'target')} ({interval(share)})"

    def share_at(self, rate: float) -> str:
        """As in "detection at 1 false alarm per image"."""
        return f"{'miss rate' if self.misses else 'detection'} at {self.false_alarms(rate)}"

    def false_alarms(self, *rates: float) -> str:
        """Budgets, as in "1 and 2 false alarms per image"."""
        noun = "false alarm" if rates == (1,) else "false alarms"
        return f"{words.listed(format(rate, BUDGET_FORMAT) for rate in rates)} {noun} {self.first.unit}"

    def raised(self, rate: float) -> str:
        """An observed rate, as in "0.85 false alarms per image"."""
        text = rate_text(rate)
        return f"{text} {'false alarm' if text == '1' else 'false alarms'} {self.first.unit}"

    def subject(self, name: str) -> str:
        """A system as the subject of a sentence."""
        return name if self.several else "the detector"

    def of(self, name: str) -> str:
        """The words " of NAME", where there is more than one system."""
        return f" of {name}" if self.several else ""

    def threshold(self, name: str, threshold: float) -> str:
        """A threshold in the fewest digits that select the same marks of that system."""
        return words.threshold(threshold, curve(self.systems[name]).next_lower(threshold))


def suits_reader_study(matches: Matches) -> bool:
    if matches.reader is None and matches.modality is None:
        return False
    diseased = len(np.unique(matches.targets["image"]))
    return min(diseased, matches.counts["images"] - diseased) >= 2


def interval(share: Estimate) -> str:
    return f"95% interval {share.low:.1%} to {share.high:.1%}"


def rate_text(rate: float) -> str:
    """A false-alarm rate, which under 1 has seldom earned a third digit."""
    return words.number(rate, 3 if rate >= 1 else 2)


def stacked(frames: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Each system's table as one, with a column of their names if there are several."""
    if len(frames) == 1:
        return next(iter(frames.values()))
    named = [frame.select(pl.lit(name).alias("system"), pl.all()) for name, frame in frames.items()]
    return pl.concat(named, how="diagonal_relaxed")


def signed_points(share: float) -> str:
    return words.points(share, signed=True)
