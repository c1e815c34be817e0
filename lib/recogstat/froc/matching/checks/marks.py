"""Signs of trouble in one system's marks: scores that run backwards, and images or classes that they miss."""

import numpy as np
from scipy.special import bdtrc

from recogstat.errors import examples
from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching.checks.chance import evenly
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import Matches
from recogstat.words import count

SCORES_COMPARED = 1000
FEWEST_SCORES = 20
FEWEST_DISTINCT_SCORES = 4
REVERSED_SHARE = 0.35
MISSING_LEVEL = 1e-3
MARKS_AN_IMAGE = 20  # enough, as a rule, to show that every image has one
FEWEST_AFTER_THE_END = 5
USUAL_STRAY_SHARE = 0.1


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
    """Warn if most images with targets have no mark, or all the last, or over twice as many as the others explain."""
    images, targets = matches.images, per_image(matches, matches.targets)
    has_target = targets > 0
    if per_image(matches, evenly(matches.marks, MARKS_AN_IMAGE * images.height))[has_target].all():
        return
    marks = per_image(matches, matches.marks)
    unmarked = has_target & (marks == 0)
    observed, tried = int(unmarked.sum()), int(has_target.sum())
    if not observed:
        return
    orders = (np.arange(images.height), np.argsort(images["file_row"].to_numpy()))
    if observed <= tried / 2 and not any(stop_early(marks[order], has_target[order]) for order in orders):
        marked = has_target & ~unmarked
        hits = per_image(matches, matches.hits)
        all_missed = (1 - detection_probability(hits[marked], targets[marked])) ** targets[has_target]
        chance = min(chance_of_none(marks[marked]), all_missed.mean())
        if observed <= 2 * chance * tried or bdtrc(observed - 1, tried, chance) > MISSING_LEVEL:
            return
    if images.height == 1:
        journal.warnings.append("The only image has no mark. Check that the detector ran on it.")
        return
    journal.warnings.append(
        f"{np.count_nonzero(marks == 0):,} of {images.height:,} images have no mark, among them {observed:,} with "
        f"targets ({examples(images['image'].filter(unmarked))}). Check that the detector ran on all of them."
    )


def stop_early(marks: Array, has_target: Array) -> bool:
    """Whether more images with targets follow the last mark than the images before it explain, as if a run died."""
    end = np.flatnonzero(marks)[-1] + 1
    before, after = has_target[:end], int(has_target[end:].sum())
    chance = (np.count_nonzero(marks[:end][before] == 0) + 1) / (before.sum() + 2)
    return after >= FEWEST_AFTER_THE_END and chance**after < MISSING_LEVEL


def per_image(matches: Matches, rows: Columns) -> Array:
    return np.bincount(rows["image"], minlength=matches.images.height)


def detection_probability(hits: Array, targets: Array) -> float:
    """From images that have a mark. The first hit on each is set aside, since it may be why the image is here."""
    first = np.count_nonzero(hits)
    return float((hits.sum() - first) / (targets.sum() - first + 1))


def chance_of_none(counts: Array) -> float:
    """The chance of 0 under a negative binomial with the mean and variance of these counts, which are all above 0."""
    mean = counts.mean() - 1  # leaving the zeros out raised the mean, by less than 1
    excess = counts.var() - mean
    if mean == 0 or excess <= 0:
        return float(np.exp(-mean))
    shape = mean**2 / excess
    return float((1 + mean / shape) ** -shape)


def note_stray_classes(matches: Matches, classes_are_listed: bool, journal: Journal) -> None:
    """Tell of false alarms in classes that no target has. A few are usual where the truth lists more than it shows."""
    if not matches.classes or not len(matches.targets["image"]):
        return
    is_stray = np.bincount(matches.targets["class"], minlength=matches.classes) == 0
    if not is_stray.any():
        return
    strays = np.bincount(matches.marks["class"][matches.is_false_alarm], minlength=matches.classes) * is_stray
    if not strays.any():
        return
    names = [matches.class_names[each] for each in np.flatnonzero(strays)]
    sentence = f"No target shares the class of {count(strays.sum(), 'mark')} ({examples(names)})."
    if classes_are_listed and strays.sum() < USUAL_STRAY_SHARE * len(matches.marks["class"]):
        journal.notes.append(f"{sentence} Such marks are false alarms, but have no part in average precision.")
    else:
        journal.warnings.append(f"{sentence} Check that both files name the classes alike.")
