"""Whether the marks line up with the targets, or a simple change would make them do decisively better."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching.checks.chance import Sample
from recogstat.froc.matching.checks.radius import check_radius_unit
from recogstat.froc.matching.checks.repairs import Fits, Repair, renumberings, rereadings
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.froc.matching.rules import placed
from recogstat.words import count

FEWEST_ROWS = 10  # of marks and of targets, to judge anything by
BEST_MARKS = 300
ANY_MARKS = 20_000
LEAST_GAIN = 8  # targets
LEAST_GAIN_SHARE = 0.1  # of the marks tried


@dataclass(frozen=True)
class Trial:
    """How many targets a repair finds, and how many of them it gains and loses."""

    repair: Repair
    on_target: Array
    found: int
    gained: int
    lost: int


def check_alignment(matches: Matches, on_target: Array, names: tuple[str, str], journal: Journal) -> bool:
    """Doubt the files if a repair does decisively better. Return whether the result is what chance would give.

    `on_target` tells which marks are on a target, and `names` are those of the files of marks and of targets.
    """
    outcome = matches.marks["outcome"]
    counted = outcome < Outcome.IGNORED.value
    targets = len(matches.targets["image"])
    if matches.rule is None or min(targets, int(np.count_nonzero(counted))) < FEWEST_ROWS:
        return False
    rows = best_marks(matches.marks["score"], counted, targets)
    sample = Sample(placed(matches.marks, rows), placed(matches.targets), matches.rule)
    at_chance = not sample.beats_chance(on_target[rows])
    if at_chance:  # the best marks are few, and a weak detector's scores may say nothing
        more = some_of(np.flatnonzero(counted), ANY_MARKS)
        wider = replace(sample, marks=placed(matches.marks, more))
        at_chance = not wider.beats_chance(on_target[more])
    if at_chance or on_target[rows].mean() < 1 - LEAST_GAIN_SHARE:
        try_repairs(Trials(sample, at_chance, names), matches, journal)
    return at_chance


class Trials:
    """Repairs, tried on one sample of marks."""

    def __init__(self, sample: Sample, at_chance: bool, names: tuple[str, str]) -> None:
        self.sample = sample
        self.at_chance = at_chance
        self.names = names
        self.found = 0  # targets, by the marks as given; known after the first call of `best`

    def best(self, repairs: list[Repair]) -> Trial | None:
        """The repair that finds most targets, if it does decisively better than the marks as given, and than chance."""
        given, *repaired = self.sample.targets_reached([self.sample.marks, *(each.marks for each in repairs)])
        before = set(given.tolist()) - {-1}
        self.found = len(before)
        trials = []
        for repair, reached in zip(repairs, repaired):
            after = set(reached.tolist()) - {-1}
            trials.append(Trial(repair, reached >= 0, len(after), len(after - before), len(before - after)))
        best = max(trials, key=lambda trial: trial.found, default=None)
        return best if best and self._is_decisive(best) else None

    def _is_decisive(self, trial: Trial) -> bool:
        gain = trial.gained - trial.lost
        if gain < max(LEAST_GAIN, LEAST_GAIN_SHARE * len(self.sample)):
            return False
        # A sign test at four standard errors, and a wide margin: in a video, the next frame is nearly as good.
        if not self.at_chance and (gain < 4 * np.sqrt(trial.gained + trial.lost) or trial.gained < 3 * trial.lost):
            return False
        repaired = replace(self.sample, marks=trial.repair.marks)
        return repaired.beats_chance(trial.on_target, strictly=True)

    def sentence(self, trial: Trial) -> str:
        marks, targets = self.names
        return (
            f"{marks} does not line up with {targets}. A sample of {len(self.sample):,} of its best marks finds "
            f"{count(self.found, 'target')}, and would find {trial.found:,} with {trial.repair.change}. "
            f"{trial.repair.remedy}"
        )


def try_repairs(trials: Trials, matches: Matches, journal: Journal) -> None:
    sample = trials.sample
    best = trials.best(renumberings(sample.marks, matches.images, matches.classes))
    if best is None and (trials.at_chance or trials.found < len(sample) / 2):
        best = best_move(trials, matches.images, placed(matches.marks), journal)
    if best is not None:
        journal.doubt(trials.sentence(best))
    elif trials.at_chance and sample.rule.criterion == "distance":
        check_radius_unit(sample, trials.names[0], journal)


def best_move(trials: Trials, images: pl.DataFrame, all_marks: Columns, journal: Journal) -> Trial | None:
    """The decisive change of coordinates, if there is one.

    A detector may really be off by a constant step, so that only earns a warning. A fitted scale or flip can mimic
    such a step, and so must do clearly better than it.
    """
    fits = Fits(trials.sample, all_marks)
    reread = trials.best(rereadings(trials.sample, images))
    fitted = trials.best(fits.scalings() + fits.flips())
    shifted = trials.best([fits.shift()])
    if fitted and shifted and shifted.found >= 0.9 * fitted.found:
        fitted = None
    most = max((each.found for each in (reread, fitted, shifted) if each), default=0)
    if reread and reread.found >= 0.9 * most:
        return reread
    if shifted and not fitted:
        journal.warnings.append(trials.sentence(shifted))
    return fitted


def best_marks(scores: Array, counted: Array, targets: int) -> Array:
    """A sample of the rows that score highest, from about as many as there are targets."""
    step = -(-len(scores) // ANY_MARKS)
    ranked = np.sort(scores[::step][counted[::step]])[::-1]
    lowest = ranked[targets // step] if targets // step < len(ranked) else -np.inf
    return some_of(np.flatnonzero(counted & (scores >= lowest)), BEST_MARKS)


def some_of(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)
