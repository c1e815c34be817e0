"""Small cases worked out by hand, each a kind of fault that evaluation tools have had."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import polars as pl
import pytest

from recogstat import InputError, froc
from recogstat.froc import posterior


def study(marks, targets, images=("A",), **options):
    """Marks are (image, x, score) and targets (image, x), all on one line."""
    return froc.match(
        {
            "image": [m[0] for m in marks],
            "x": [m[1] for m in marks],
            "y": [0] * len(marks),
            "score": [m[2] for m in marks],
        },
        {"image": [t[0] for t in targets], "x": [t[1] for t in targets], "y": [0] * len(targets)},
        list(images),
        radius=1,
        **options,
    )


def points(matches):
    curve = froc.curve(matches)
    return list(zip(curve.rate, curve.detection_probability))


@pytest.mark.parametrize(
    "marks", list(permutations([("A", 0, 0.9), ("A", 10, 0.5), ("A", 50, 0.5), ("A", 60, 0.5)]))[::5]
)
def test_equal_scores_make_one_point_in_any_order(marks):
    matches = study(marks, [("A", 0), ("A", 10)])
    assert points(matches) == [(0, 0), (0, 0.5), (2, 1)]
    assert froc.Summary(matches).cpm().value == pytest.approx(5 / 7)
    linear = replace(matches, convention=replace(matches.convention, linear=True))
    assert froc.Summary(linear).cpm().value == pytest.approx(0.78125)


def test_the_higher_score_takes_the_target_whatever_the_overlap():
    box = {"x_min": [0], "y_min": [0], "x_max": [10], "y_max": [10]}
    marks = {"x_min": [0, 0], "y_min": [0, 0], "x_max": [10, 10], "y_max": [3, 8], "score": [0.95, 0.1]}
    assert points(froc.match(marks, box, iou=0.1)) == [(0, 0), (0, 1), (1, 1)]


def test_an_image_without_targets_counts():
    assert points(study([("A", 0, 0.9), ("B", 0, 0.8)], [("A", 0)], "AB"))[-1] == (0.5, 1)


def test_no_detections():
    matches = study([], [("A", 0), ("A", 10), ("A", 20)])
    assert points(matches) == [(0, 0)]
    assert (posterior.detection_sigma(0, 3), posterior.false_alarm_sigma(0)) == pytest.approx((0.1633, 1), abs=1e-4)
    found = froc.detection_probability(matches, [1])[0]
    assert found.value == found.low == 0 < found.high


def test_no_targets():
    matches = study([("A", 0, 0.9), ("A", 9, 0.8), ("B", 0, 0.7)], [], "AB")
    assert froc.curve(matches).rate[-1] == 1.5
    assert np.isnan(froc.detection_probability(matches, [1]).value).all()


def test_no_false_alarms():
    assert points(study([("A", 0, 0.9), ("A", 10, 0.6)], [("A", 0), ("A", 10)]))[-1] == (0, 1)


def test_negative_scores():
    assert points(study([("A", 0, -1), ("A", 50, -2)], [("A", 0), ("A", 10)]))[-1] == (1, 0.5)


@pytest.mark.parametrize(
    "region",
    [
        {"x": [50], "y": [0]},
        {"x": [45], "y": [0], "radius": [6]},
        {"x_min": [40], "y_min": [-1], "x_max": [55], "y_max": [1]},
    ],
)
def test_ignored_region(region):
    matches = study([("A", 0, 0.6), ("A", 50, 0.9)], [("A", 0)], ignore={"image": ["A"], **region})
    assert points(matches) == [(0, 0), (0, 1)]
    assert matches.counts["ignored"] == 1


def test_images_without_marks_still_hold_targets():
    assert points(study([("0", 0, 0.9)], [(i, 0) for i in "0123456789"], "0123456789"))[-1] == (0, 0.1)


@pytest.mark.parametrize(("mark", "target"), [("B", "A"), ("A", "B")])
def test_an_unlisted_image_is_refused_with_ids_from_both_files(mark, target):
    with pytest.raises(InputError, match="'B' is not in images, which lists 'A'"):
        study([(mark, 0, 0.9)], [(target, 0)])


def test_rates_past_the_end():
    matches = study([("A", 0, 0.9), ("A", 50, 0.8), ("B", 0, 0.7)], [(i, x) for i in "AB" for x in (0, 10)], "AB")
    summary = froc.Summary(matches)
    assert points(matches)[-1] == (0.5, 0.5)
    assert summary.cpm().value == pytest.approx(3 / 7)
    assert [each.past_end for each in summary.operating_points(froc.usual_rates(matches))] == [False] * 3 + [True] * 4


def test_log_average_miss_rate():
    matches = study([("A", 50, 0.9), ("A", 0, 0.8), ("A", 10, 0.7)], [("A", x) for x in (0, 10, 20, 30)])
    assert froc.Summary(matches).log_average_miss_rate().value == pytest.approx(0.5 ** (1 / 9))


def test_a_hit_in_another_subgroup_is_no_false_alarm():
    matches = froc.match(
        {"x": [0, 10], "y": [0, 0], "score": [0.9, 0.8]},
        {"x": [0, 10], "y": [0, 0], "size": ["large", "small"]},
        radius=1,
    )
    assert points(froc.subgroups(matches, "size")["small"]) == [(0, 0), (0, 1)]


def test_subgroups_by_image_and_by_class_keep_only_their_own_false_alarms():
    marks = {
        "image": ["A", "A", "B"],
        "x": [0, 50, 0],
        "y": [0] * 3,
        "score": [3, 2, 1],
        "class": ["car", "bus", "car"],
    }
    targets = {"image": ["A", "B"], "x": [0, 0], "y": [0, 0], "class": ["car", "bus"]}
    matches = froc.match(marks, targets, {"image": ["B", "A"], "time": ["night", "day"]}, radius=1)
    assert (matches.counts["hits"], matches.counts["false_alarms"]) == (1, 2)
    assert {name: points(each)[-1] for name, each in froc.subgroups(matches, "time").items()} == {
        "day": (1, 1),
        "night": (1, 0),
    }
    assert {name: points(each)[-1] for name, each in froc.subgroups(matches, "class").items()} == {
        "bus": (0.5, 0),
        "car": (0.5, 1),
    }
    with pytest.raises(InputError, match="Did you mean time"):
        froc.subgroups(matches, "tme")


def test_a_column_of_many_numbers_is_cut_into_thirds():
    matches = froc.match(
        {"x": [0], "y": [0], "score": [1]}, {"x": range(0, 300, 10), "y": [0] * 30, "size": range(30)}, radius=1
    )
    groups = froc.subgroups(matches, "size")
    assert {name: each.counts["targets"] for name, each in groups.items()} == {
        "under 10": 10,
        "10 to under 19": 9,
        "19 or more": 11,
    }


def test_a_difference_keeps_its_names_and_sign():
    images = [f"i{number}" for number in range(12)]
    targets = [(image, 0) for image in images]
    b, a = study([(image, 0, 1) for image in images], targets, images, name="b"), study([], targets, images, name="a")
    (pair,) = froc.compare([b, a], [1])
    assert (pair.first, pair.second, pair.cpm.estimate.value) == ("b", "a", 1)
    assert pair.cpm.p_value < 0.001
    same = froc.compare([b, b], [1])[0].cpm
    assert same.estimate.low < same.estimate.value == 0 < same.estimate.high


def test_failures_are_listed():
    matches = study([("A", 0, 0.9), ("B", 50, 0.8), ("B", 0, 0.2)], [("A", 0), ("B", 0), ("B", 10)], "AB")
    assert froc.image_errors(matches, 0.5).rows() == [("B", 2, 2, 1), ("A", 1, 0, 0)]
    assert froc.missed_targets(matches, 0.5).rows() == [("B", 10, 0, None), ("B", 0, 0, 0.2)]
    assert froc.top_false_alarms(matches, 5).rows() == [("B", 50, 0, 0.8)]


def test_rates_are_per_km2_where_areas_are_known():
    for images, options in (
        ({"image": ["A"], "area_km2": [4]}, {}),
        ({"image": ["A"], "width": [1000], "height": [1000], "gsd_m": [2]}, {}),
        ({"image": ["A"]}, {"area_km2": 4}),
    ):
        matches = froc.match(
            {"x": [9, 0], "y": [0, 0], "score": [2, 1]}, {"x": [0], "y": [0]}, images, radius=1, **options
        )
        assert froc.detection_probability(matches, [0.24, 0.25]).value.tolist() == [0, 1]


def test_already_matched_marks():
    marks = pl.DataFrame({"image": ["A", "A", "B"], "score": [0.9, 0.8, 0.7], "hit": ["yes", "no", "TRUE"]})
    assert points(froc.match(marks, images={"image": ["B", "A"], "targets": [3, 1]}))[-1] == (0.5, 0.5)
    with pytest.raises(InputError, match="'B' has 1 hits but 0 targets"):
        froc.match(marks, images={"image": ["B", "A"], "targets": [0, 1]})


@pytest.mark.parametrize(("values", "groups"), [(range(20240101, 20240131), 3), (range(2015, 2025), 10)])
def test_large_or_few_whole_numbers_are_not_merged(values, groups):
    matches = froc.match({"x": [0], "y": [0], "score": [1]}, {"x": values, "y": values, "when": values}, radius=1)
    assert len(froc.subgroups(matches, "when")) == groups


def test_the_usual_budgets_each_allow_a_false_alarm():
    assert froc.usual_rates(study([("A", 0, 1)], [("A", 0)], area_km2=0.25)) == [5, 10, 20, 50, 100]
