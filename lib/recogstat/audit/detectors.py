"""One simulated detection study, repeated many times, so that an interval's coverage can be counted."""

from dataclasses import dataclass, replace

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.froc.simulate import Study


@dataclass(frozen=True)
class Counts:
    """What each run counted at one threshold, and what is true there.

    Attributes
    ----------
    targets, hits, false_alarms
        The paper's T, D and F, with one entry for each run.
    true_probability, true_false_alarms
        Its y and x: the detection probability, and the expected number of false alarms.
    """

    targets: Array
    hits: Array
    false_alarms: Array
    true_probability: float
    true_false_alarms: float


@dataclass(frozen=True)
class Repeats:
    """The runs of a simulated study."""

    study: Study
    runs: list[Matches]

    def counts_at(self, rate: float) -> Counts:
        """The counts at the threshold whose true rate is so many false alarms an image."""
        outcomes = [run.marks["outcome"][run.marks["score"] >= -rate] for run in self.runs]
        return Counts(
            targets=np.array([len(run.targets["image"]) for run in self.runs]),
            hits=np.array([np.count_nonzero(each == Outcome.HIT) for each in outcomes]),
            false_alarms=np.array([np.count_nonzero(each == Outcome.FALSE_ALARM) for each in outcomes]),
            true_probability=float(self.study.truth(np.array(rate))),
            true_false_alarms=rate * self.study.images,
        )

    def without_groups(self) -> "Repeats":
        """The same runs, as they would be if the user had not said which images belong together."""
        return Repeats(self.study, [replace(run, images=run.images.drop("group")) for run in self.runs])


def repeat(study: Study, runs: int, seed: int, group_size: int | None = None) -> Repeats:
    """Run a simulated study many times.

    Parameters
    ----------
    study
        The detector and the number of images.
    runs
        How many times to run it.
    seed
        For the random numbers.
    group_size
        If given, so many images share their clutter and difficulty, as one patient's do. They are scattered
        through the list, so that nothing but the `group` column tells of them.

    Examples
    --------
    >>> counts = repeat(Study(images=30), runs=100, seed=0).counts_at(rate=2)
    >>> counts.true_false_alarms, bool(abs(counts.false_alarms.mean() - 60) < 3)
    (60, True)
    """
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(study.images) // group_size) if group_size else None
    return Repeats(study, [study.run(rng, groups=groups) for _ in range(runs)])
