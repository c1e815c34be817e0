"""Benchmarks' rules, and average precision against pycocotools."""

import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from recogstat import InputError, froc
from recogstat.froc.matching.conventions import PRESETS
from recogstat.froc.precision_recall import area, average_precision, precision_recall_curve
from recogstat.report.parameters import froc as parameters


def saved(folder, results, annotations, images, names):
    categories = [{"id": number, "name": name} for number, name in enumerate(names, 1)]
    annotations = [
        {"id": number, "iscrowd": 0, "area": each["bbox"][2] * each["bbox"][3]} | each
        for number, each in enumerate(annotations, 1)
    ]
    truth = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    (folder / "results.json").write_text(json.dumps(results))
    (folder / "truth.json").write_text(json.dumps(truth))
    return folder / "results.json", folder / "truth.json"


def box(bbox, image=1, kind=1, **more):
    return {"image_id": image, "category_id": kind, "bbox": bbox, **more}


def simulated_coco(folder, seed):
    """Small whole numbers, so that IoUs tie and meet limits exactly; crowds, flat boxes, and images over the cap."""
    rng = np.random.default_rng(seed)

    def anywhere(image, kinds, **more):
        bbox = [*rng.integers(1, 12, 2).tolist(), *rng.integers(0, 12, 2).tolist()]
        return box(bbox, image, int(rng.choice(kinds)), **more)

    truth = [anywhere(image, [1, 2, 3], iscrowd=int(rng.random() < 0.1)) for image in range(1, 9) for _ in range(12)]
    results = [each | {"bbox": (each["bbox"] + rng.integers(0, 2, 4)).tolist()} for each in truth * 2]
    results += [anywhere(image, [1, 1, 1, 2, 4]) for image in range(1, 10) for _ in range(200 if image < 3 else 9)]
    results = [box(each["bbox"], each["image_id"], each["category_id"], score=rng.random()) for each in results]
    return saved(folder, results, truth, [{"id": image} for image in range(1, 11)], "abcde")


@pytest.mark.parametrize("seed", range(5))
def test_average_precision_equals_pycocotools(tmp_path, seed):
    results, truth = simulated_coco(tmp_path, seed)
    peer = COCOeval(COCO(str(truth)), COCO(str(truth)).loadRes(str(results)), "bbox")
    peer.evaluate()
    peer.accumulate()
    expected = peer.eval["precision"][:, :, :3, 0, -1]
    matches = froc.match(results, truth, preset="coco")
    curves = precision_recall_curve(matches)
    assert matches.counts["capped"] and matches.counts["ignored"]
    assert curves.class_names == ("a", "b", "c")
    assert curves.precision == pytest.approx(expected.transpose(2, 0, 1), abs=1e-9)
    assert average_precision(matches) == pytest.approx(expected.mean(), abs=1e-9)
    at_75 = average_precision(froc.match(results, truth, preset="coco", iou=0.75))
    assert at_75 == pytest.approx(expected[5].mean(), abs=1e-9)


def test_equal_scores_make_one_point_of_the_precision_recall_curve():
    matches = froc.match({"x": [0, 10, 50, 60], "y": [0] * 4, "score": [1] * 4}, {"x": [0, 10], "y": [0, 0]}, radius=1)
    assert average_precision(matches) == 0.5


def test_average_precision_without_marks_or_targets():
    some, none = {"x": [0], "y": [0], "score": [1]}, {"x": [], "y": [], "score": []}
    assert average_precision(froc.match(none, some, radius=1)) == 0
    assert np.isnan(average_precision(froc.match(some, none, radius=1)))


def test_area_of_several_curves():
    hits, false_alarms = np.array([[0, 1], [1, 1], [2, 1]]), np.array([[0, 0], [1, 3], [1, 4]])
    assert area(hits, false_alarms, [2, 4]) == pytest.approx([2 / 3, 26 / 101])


def test_published_coco_and_voc_figures(reference):
    folder = reference / "froc"
    matches = froc.match(folder / "coco100/results.json", folder / "coco100/instances.json", preset="coco")
    assert {"hits": 649, "false_alarms": 85, "targets": 830}.items() <= matches.counts.items()
    assert average_precision(matches) == pytest.approx(0.5036473, abs=1e-3)  # some scores tie
    matches = froc.match(folder / "voc100/predictions", folder / "voc100/labels", preset="coco")
    assert average_precision(matches) == pytest.approx(0.3469582, abs=1e-7)
    assert precision_recall_curve(matches).precision[:, 0].mean() == pytest.approx(0.6100297, abs=1e-7)


def test_kaist_as_published(reference):
    files = reference / "froc/kaist/MLPD_result.json", reference / "froc/kaist/KAIST_annotation.json"
    matches = froc.match(*files, preset="kaist")
    assert {"targets": 1455, "hits": 1407, "false_alarms": 1755, "ignored": 2777}.items() <= matches.counts.items()
    assert froc.Summary(matches).log_average_miss_rate().value == pytest.approx(0.07575611246270622, abs=1e-9)
    assert matches.images["group"].n_unique() == 16
    assert not matches.log.warnings
    with pytest.raises(InputError, match="Use --preset kaist"):
        froc.match(*files, preset="caltech")


def test_caltech(tmp_path):
    truth = [
        box([100, 100, 100, 100]),  # as wide as it is high, but found once both boxes are narrowed
        box([300, 100, 20, 49]),
        box([2, 100, 41, 100]),
        box([400, 100, 41, 100], visibility=0.6),
        box([100, 300, 300, 100], kind=2),
    ]
    results = [box(each["bbox"], score=1) for each in truth[1:4]]
    results += [box(bbox, score=1) for bbox in ([140, 100, 20, 100], [150, 310, 30, 70], [500, 300, 16, 40])]
    results += [box([550, 300, 16, 39], score=1)]
    frames = [{"id": 1, "width": 640, "height": 480}]
    counts = froc.match(*saved(tmp_path, results, truth, frames, ["person", "people"]), preset="caltech").counts
    assert {
        "targets": 1,
        "hits": 1,
        "ignored": 4,
        "false_alarms": 1,
        "filtered_detections": 1,
    }.items() <= counts.items()


@pytest.mark.parametrize(
    ("person", "size", "preset", "cause"),
    [
        (box([100, 100, 41, 100]), (2048, 1024), "caltech", "frames of 640 by 480"),
        (box([100, 100, 41, 100], occlusion=1), (640, 480), "caltech", "visibility"),
        (box([100, 100, 10, 10]), (640, 480), "caltech", "leaves no target"),
        (box([100, 100, 41, 100]), (640, 512), "kaist", "occlusion"),
    ],
)
def test_a_pedestrian_preset_stops_where_its_rules_cannot_apply(tmp_path, person, size, preset, cause):
    files = saved(tmp_path, [], [person], [{"id": 1, "width": size[0], "height": size[1]}], ["person"])
    with pytest.raises(InputError, match=cause):
        froc.match(*files, preset=preset)
    assert froc.match(*files).counts["targets"] == 1


def test_lvis(tmp_path):
    """Class 1 is annotated in full, 2 in part, 3 is known to be absent, and 4 was never checked."""
    images = [{"id": 1, "neg_category_ids": [3], "not_exhaustive_category_ids": [2]}]
    truth = [box([0, 0, 9, 9], kind=1), box([0, 0, 9, 9], kind=2)]
    results = [box([left, 0, 9, 9], kind=kind, score=1) for kind in (1, 2, 3, 4) for left in (0, 50)]
    results += [box([100 + left, 0, 9, 9], score=left / 1000) for left in range(300)]
    matches = froc.match(*saved(tmp_path, results, truth, images, "abcd"), preset="coco")
    assert matches.marks["outcome"][:8].tolist() == [1, 0, 1, 3, 0, 0, 3, 3]
    assert matches.counts["capped"] == 8


def test_a_difficult_object_is_neither_a_target_nor_a_region():
    truth = {"x_min": [0], "y_min": [0], "x_max": [10], "y_max": [10], "difficult": [1]}
    marks = {"x_min": [0, 0], "y_min": [0, 0], "x_max": [9, 2], "y_max": [9, 2], "score": [2, 1]}
    matches = froc.match(marks, truth)
    assert (matches.counts["targets"], matches.marks["outcome"].tolist()) == (0, [3, 0])


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ({}, "FALSE_ALARM"),
        ({"second_marks": "drop"}, "DUPLICATE"),
        ({"preset": "luna16"}, "DUPLICATE"),
        ({"preset": "luna16", "second_marks": "count"}, "FALSE_ALARM"),
    ],
)
def test_second_marks(options, outcome):
    matches = froc.match({"x": [1, 0], "y": [0, 0], "score": [2, 1]}, {"x": [0], "y": [0]}, radius=2, **options)
    assert [froc.Outcome(each).name for each in matches.marks["outcome"]] == ["HIT", outcome]
    wording = "dropped" if outcome == "DUPLICATE" else "a false alarm"
    assert f"A second mark on a target is {wording}." in " ".join(matches.log.notes)


def test_the_command_offers_every_preset():
    assert set(parameters.PRESETS) == set(PRESETS)
