"""Signs of trouble in one system's marks: scores that run backwards, and images or classes that they miss."""

import numpy as np
from scipy.special import bdtrc

from recogstat.errors import examples
from recogstat.estimate import Array
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import Matches
from recogstat.words import count

SCORES_COMPARED = 1000
FEWEST_SCORES = 20
FEWEST_DISTINCT_SCORES = 4
REVERSED_SHARE = 0.35
MISSING_LEVEL = 1e-3


def check_score_order(matches: Matches, on_target: Array, name: str, journal: Journal) -> None:
    """Doubt scores under which a mark on a target mostly ranks below a mark on nothing (a Mann-Whitney test)."""
    scores = matches.marks["score"]
    right = scores[spaced(np.flatnonzero(on_target))]
    step = -(-len(scores) // (4 * SCORES_COMPARED)) or 1
    wrong = np.sort(scores[::step][matches.is_false_alarm[::step] & ~on_target[::step]])
    if min(len(right), len(wrong)) < FEWEST_SCORES:
        return
    beaten = np.searchsorted(wrong, right, side="left") + np.searchsorted(wrong, right, side="right")
    share = beaten.mean() / (2 * len(wrong))
    standard_error = np.sqrt((1 / len(right) + 1 / len(wrong)) / 12)
    if share > min(REVERSED_SHARE, 0.5 - 5 * standard_error):
        return
    if len(np.unique(np.append(right, wrong))) >= FEWEST_DISTINCT_SCORES:
        journal.doubt(
            f"The scores of {name} seem reversed: a mark on a target scores below a false alarm {1 - share:.0%} of "
            "the time. Higher must mean surer, so negate a distance, a rank or a p-value."
        )


def spaced(rows: Array) -> Array:
    return rows[:: -(-len(rows) // SCORES_COMPARED) or 1]


def note_unmarked_images(matches: Matches, journal: Journal) -> None:
    """Warn if the images with targets lack marks more often than the counts of marks on the others explain."""
    images = matches.images
    marks_on = np.bincount(matches.marks["image"], minlength=images.height)
    has_target = np.bincount(matches.targets["image"], minlength=images.height) > 0
    unmarked = has_target & (marks_on == 0)
    if not unmarked.any():
        return
    if unmarked.sum() > has_target.sum() / 2 or are_too_many_empty(marks_on[has_target]):
        journal.warnings.append(
            f"{np.count_nonzero(marks_on == 0):,} of {count(images.height, 'image')} have no mark, among them "
            f"{unmarked.sum():,} with targets ({examples(images['image'].filter(unmarked))}). "
            "Check that the detector ran on all of them."
        )


def are_too_many_empty(counts: Array) -> bool:
    """Whether there are twice the zeros of a negative binomial fitted to the other counts, and beyond chance."""
    others = counts[counts > 0]
    mean = others.mean() - 1  # leaving the zeros out raised the mean, by less than 1
    excess = others.var() - mean
    if mean > 0 and excess > 0:
        shape = mean**2 / excess
        zero_chance = (1 + mean / shape) ** -shape
    else:
        zero_chance = np.exp(-mean)
    zeros = len(counts) - len(others)
    return bool(zeros > 2 * zero_chance * len(counts) and bdtrc(zeros - 1, len(counts), zero_chance) < MISSING_LEVEL)


def note_stray_classes(matches: Matches, journal: Journal) -> None:
    """Warn of marks in classes that no target has."""
    if not matches.classes or not len(matches.targets["image"]):
        return
    is_stray = np.bincount(matches.targets["class"], minlength=matches.classes) == 0
    if not is_stray.any():
        return
    strays = np.bincount(matches.marks["class"][matches.is_false_alarm], minlength=matches.classes) * is_stray
    if strays.any():
        names = [matches.class_names[each] for each in np.flatnonzero(strays)]
        journal.warnings.append(
            f"No target shares the class of {count(strays.sum(), 'mark')} ({examples(names)}). "
            "Check that both files name the classes alike."
        )
