"""Precision against recall for each class, and average precision."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.memo import once_each
from recogstat.parallel import in_threads
from recogstat.result import Result, read_only

RECALLS = read_only(np.linspace(0, 1, 101))
ONLY_CLASS = "all"
MARKS_A_THREAD = 100_000


@dataclass(frozen=True, repr=False)
class PrecisionRecall(Result):
    """The precision-recall curve of each class that has a target.

    Attributes
    ----------
    class_names
        Those classes, or "all" if classes were not matched apart.
    targets
        The number of targets in each.
    iou_limits
        The IoU limits, if marks were matched by overlap.
    recall
        0, 0.01, ..., 1.
    precision
        For each class, limit and recall: the highest precision at that recall or above, or 0 if it is never reached.
    """

    class_names: tuple[str, ...]
    targets: Array
    iou_limits: tuple[float, ...]
    recall: Array
    precision: Array

    @property
    def by_class(self) -> dict[str, float]:
        """Each class's average precision, over all the limits."""
        return {name: float(curves.mean()) for name, curves in zip(self.class_names, self.precision)}

    @property
    def mean(self) -> float:
        """The mean over the classes, or NaN if there is no target."""
        return float(self.mean_curve.mean())

    @property
    def mean_curve(self) -> Array:
        """The precision at each recall, averaged over the classes and the limits."""
        return self.precision.mean(axis=(0, 1)) if self.class_names else np.full(len(self.recall), np.nan)


def average_precision(matches: Matches) -> float:
    """The mean, over the classes that have a target, of their average precision.

    A class's average precision is the mean of its interpolated precision at 101 recalls from 0 to 1, as in COCO
    (Lin et al. 2014). Marks with equal scores make one point of the curve. pycocotools ranks them by their order in
    the file, so the two agree where no scores tie.

    Parameters
    ----------
    matches
        From `match`. Under the preset "coco", the result is also the mean over its ten IoU limits.

    Returns
    -------
    float
        From 0 to 1, or NaN if there is no target. `Summary.average_precision` gives it with an interval.

    Examples
    --------
    A hit, a false alarm, and a hit on the other target: precision is 1 up to a recall of 0.5, and then 2/3.

    >>> from recogstat import froc
    >>> marks = {"x": [0, 50, 10], "y": [0, 0, 0], "score": [0.9, 0.8, 0.7]}
    >>> round(average_precision(froc.match(marks, {"x": [0, 10], "y": [0, 0]}, radius=1)), 3)
    0.835
    """
    return precision_recall_curve(matches).mean


@once_each
def precision_recall_curve(matches: Matches) -> PrecisionRecall:
    """The curves behind `average_precision`.

    Parameters
    ----------
    matches
        From `match`.

    Returns
    -------
    PrecisionRecall

    Examples
    --------
    >>> from recogstat import froc
    >>> marks = {"x": [0, 50], "y": [0, 0], "score": [0.9, 0.8], "class": ["car", "bus"]}
    >>> targets = {"x": [0, 10], "y": [0, 0], "class": ["car", "bus"]}
    >>> sorted(precision_recall_curve(froc.match(marks, targets, radius=1)).by_class.items())
    [('bus', 0.0), ('car', 1.0)]
    """
    names = matches.class_names or (ONLY_CLASS,)
    found_scores, false_alarms = matches.found_scores, FalseAlarms(matches)
    targets = rows_by_class(matches.targets, len(names))
    present = [code for code in range(len(names)) if len(targets[code])]

    def curves_of(code: int) -> Array:
        scores = np.sort(-found_scores.take(targets[code], axis=1))  # negated, so that the best are first and NaN last
        return interpolated_precision(~np.isnan(scores), false_alarms.above(scores, code))

    curves = list(in_threads(curves_of, present, most=1 + len(matches.marks["score"]) // MARKS_A_THREAD))
    return PrecisionRecall(
        class_names=tuple(names[code] for code in present),
        targets=np.array([len(targets[code]) for code in present], int),
        iou_limits=matches.iou_limits,
        recall=RECALLS,
        precision=np.reshape(curves, (len(present), len(found_scores), len(RECALLS))),
    )


def area(hits: Array, false_alarms: Array, targets: ArrayLike) -> Array:
    """The average precision of curves that are given as counts.

    Parameters
    ----------
    hits, false_alarms
        Cumulative counts along the first axis, by falling score. Other axes hold other curves.
    targets
        The number of targets of each curve.

    Returns
    -------
    Array
        One value for each curve; 0 where it has no target.

    Examples
    --------
    >>> float(area(np.array([1, 2]), np.array([0, 1]), 2).round(3))
    0.835
    """
    recall = hits / np.where(np.greater(targets, 0), targets, 1)
    newly_reached = np.diff(np.searchsorted(RECALLS, recall, side="right"), axis=0, prepend=0)
    return (best_from_here(hits, false_alarms) * newly_reached).sum(axis=0) / len(RECALLS)


def best_from_here(hits: Array, false_alarms: Array) -> Array:
    """The highest precision at each point or at any after it, along the first axis."""
    marks = hits + false_alarms
    precision = hits / np.where(marks > 0, marks, 1)
    return np.maximum.accumulate(precision[::-1], axis=0)[::-1]


def rows_by_class(rows: Columns, classes: int) -> list[Array]:
    if classes == 1:
        return [np.arange(len(rows["image"]))]
    order = np.argsort(rows["class"].astype(np.min_scalar_type(classes)), kind="stable")  # small types sort by radix
    return np.split(order, np.bincount(rows["class"], minlength=classes).cumsum()[:-1])


class FalseAlarms:
    """Counts of each class's false alarms at each IoU limit.

    Most false alarms are so at every limit. Those are kept apart, and counted once for all the limits.
    """

    def __init__(self, matches: Matches) -> None:
        self.is_alarm = matches.outcomes == Outcome.FALSE_ALARM.value
        self.is_steady = self.is_alarm.all(axis=0)
        self.scores = matches.marks["score"]
        self.rows = rows_by_class(matches.marks, max(matches.classes, 1))

    def above(self, negated_scores: Array, code: int) -> Array:
        """For each limit and hit: how many false alarms of the class score at least as high."""
        rows = self.rows[code]
        is_steady = self.is_steady.take(rows)
        steady = np.sort(-self.scores.take(rows.compress(is_steady)))
        others = rows.compress(~is_steady)
        others = others[np.argsort(-self.scores[others])]
        ranked = -self.scores[others]
        counts = np.zeros((len(self.is_alarm), len(others) + 1), np.int32)
        np.cumsum(self.is_alarm.take(others, axis=1), axis=1, out=counts[:, 1:])
        counts[:, 1:] += np.searchsorted(steady, ranked, side="right").astype(np.int32)
        # Every hit's mark is among the others, so the last of those that ties with it has the whole count.
        return np.take_along_axis(counts, np.searchsorted(ranked, negated_scores, side="right"), axis=1)


def interpolated_precision(is_found: Array, false_alarms: Array) -> Array:
    """For each limit, the precision at `RECALLS`, from the targets in the order in which they are found.

    Hits with equal scores have the same false alarms above them, so the last has the best precision of them all, and
    interpolation gives it to the others.
    """
    ranks = np.arange(1, is_found.shape[1] + 1)
    best = best_from_here(np.where(is_found, ranks, 0).T, false_alarms.T)
    return best[np.searchsorted(ranks / len(ranks), RECALLS)].T
