"""Intervals and differences of average precision."""

from dataclasses import replace

import numpy as np
import pytest

from recogstat import froc
from recogstat.froc import half_samples
from recogstat.froc.matching.matches import select
from recogstat.froc.simulate import Study

STUDY = Study(100, targets=3, last_rate=4, exponent=None, clustering=0.5, difficulty=0.3)


def in_classes(matches, classes, rng):
    """Classes are dealt at random, so each has the curve of the whole, and the same true average precision."""
    marks, targets = (
        rows | {"class": rng.integers(classes, size=len(rows["image"]))} for rows in (matches.marks, matches.targets)
    )
    marks["class"][~matches.is_false_alarm] = targets["class"][~np.isnan(targets["score"])]
    return replace(matches, marks=marks, targets=targets, class_names=tuple(map(str, range(classes))))


def true_average_precision(study):
    recall = np.linspace(0, 1, 101).clip(1e-9)
    hits = study.targets * recall
    return np.nan_to_num(hits / (hits + study.rate_at(recall))).mean()


def test_a_half_is_scored_as_that_half_would_be():
    rng = np.random.default_rng(0)
    matches = in_classes(STUDY.run(rng), 4, rng)
    summary = froc.Summary(matches)
    kept = half_samples.draw_halves(summary.resamples).kept[:, 1] > 0
    marks, targets = (select(rows, kept[rows["image"]]) for rows in (matches.marks, matches.targets))
    whole = summary.precision_samples.mean
    assert kept.sum() == 50
    assert whole.value == froc.average_precision(matches)
    expected = froc.average_precision(replace(matches, marks=marks, targets=targets))
    assert whole.value + whole.shifts[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("classes", [1, 30])
def test_intervals_hold_even_with_rare_classes(classes):
    """A quick version of the benchmark. The limit is three standard errors under 95%."""
    rng, truth = np.random.default_rng(0), true_average_precision(STUDY)
    found = [
        froc.Summary(in_classes(STUDY.run(rng), classes, rng), resamples=100, seed=seed).average_precision()
        for seed in range(120)
    ]
    assert all(each.low <= each.value <= each.high for each in found)
    assert np.mean([each.low <= truth <= each.high for each in found]) > 0.89
    error = np.sqrt(np.mean([(each.value - truth) ** 2 for each in found]))
    assert np.mean([each.high - each.low for each in found]) < 5 * error


def test_a_class_with_two_targets_is_not_sure_of_itself():
    targets = {"x": [0, 10, 20], "y": [0] * 3, "class": ["car", "car", "bus"]}
    marks = {"x": [0, 10, 50], "y": [0] * 3, "score": [1] * 3, "class": ["car", "car", "van"]}
    by_class = froc.Summary(froc.match(marks, targets, radius=1)).average_precision_by_class()
    assert by_class.keys() == {"car", "bus"}
    assert by_class["car"].value == 1 and by_class["car"].low < 0.5
    assert by_class["bus"].value == 0 and by_class["bus"].high > 0.5


def test_differences_are_paired():
    """Losing one hit in twelve is far less than either system's own doubt, and still plain."""
    rng = np.random.default_rng(0)
    matches = STUDY.run(rng)
    scores = matches.targets["score"]
    worse = replace(
        matches, targets=matches.targets | {"score": np.where(rng.random(len(scores)) < 1 / 12, np.nan, scores)}
    )
    lost, same, _ = froc.compare([matches, worse, matches], [1])
    gap, own = lost.average_precision.estimate, froc.Summary(matches).average_precision()
    assert gap.value == pytest.approx(froc.average_precision(matches) - froc.average_precision(worse))
    assert lost.average_precision.p_value < 0.01 and gap.high - gap.low < own.high - own.low
    assert same.average_precision.p_value == 1 and same.identical and not lost.identical
