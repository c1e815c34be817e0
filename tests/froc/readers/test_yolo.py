import json

import numpy as np
import pytest
from PIL import Image

from recogstat import InputError, froc

SIZE = np.array([200, 100])


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for stem, rows in files.items():
        (folder / f"{stem}.txt").write_text("".join(" ".join(f"{each:g}" for each in row) + "\n" for row in rows))
    return folder


def pictures(folder, stems):
    folder.mkdir(parents=True, exist_ok=True)
    for stem in stems:
        Image.new("L", tuple(SIZE)).save(folder / f"{stem}.png")
    return folder


def counts(*inputs, **options):
    found = froc.match(*inputs, **options).counts
    return found["images"], found["targets"], found["hits"], found["false_alarms"]


def scattered(shape, count=40):
    """A box or a diamond on each image, and a score for each."""
    rng = np.random.default_rng(0)
    diamond = 0.06 * np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])
    centres = rng.uniform(0.1, 0.9, (count, 2))
    shapes = [[*centre, 0.1, 0.1] if shape == "box" else (centre + diamond).ravel() for centre in centres]
    return shapes, rng.uniform(0.05, 1, count).round(3)


BOX = [0, 0.5, 0.5, 0.2, 0.2]


def test_voc_sample_in_both_formats(reference):
    folder = reference / "froc/voc100"
    assert counts(folder / "predictions", folder / "labels") == (100, 273, 226, 226)
    assert counts(folder / "predictions", folder / "labels", folder / "sizes.csv") == (100, 273, 226, 226)
    assert counts(folder / "predictions", folder / "voc_xml")[:2] == (100, 273 - 38)
    all_count = counts(folder / "predictions", folder / "voc_xml", columns={"difficult": "none"})
    assert all_count == (100, 273, 226, 226)


@pytest.mark.parametrize(
    ("labels", "place", "origin"),
    [
        ("data/labels/val", "data/images/val", "images folder"),
        ("data/val/labels", "data/val/images", "images folder"),
        ("data/obj", "data/obj", "folder of labels"),
        ("data/labels", "photos", "--pictures"),
    ],
)
def test_pictures_list_the_background_images(tmp_path, labels, place, origin):
    truth = write(tmp_path / labels, {"a": [BOX]})
    marks = write(tmp_path / "out", {"a": [[*BOX, 0.9]], "b": [[*BOX, 0.8]]})
    folder = pictures(tmp_path / place, "abcd")
    matches = froc.match(marks, truth, pictures=folder if place == "photos" else None)
    assert (matches.counts["images"], matches.counts["false_alarms"]) == (4, 1)
    assert any(origin in note and "4 pictures" in note for note in matches.log.notes)


def test_without_pictures_the_files_list_the_images(tmp_path):
    truth = write(tmp_path / "labels", {"a": [BOX], "empty": []})
    matches = froc.match(write(tmp_path / "out", {"a": [[*BOX, 0.9]], "b": [[*BOX, 0.8]], "c": []}), truth)
    assert matches.images["image"].to_list() == ["a", "b", "c", "empty"]
    assert any("that the files name" in note for note in matches.log.notes)


@pytest.mark.parametrize(("stems", "message"), [(["7", "8"], "zeros"), (["x", "y"], "none of them")])
def test_files_that_are_named_differently_add_no_images(tmp_path, stems, message):
    truth = write(tmp_path / "labels", {"007": [BOX], "8": [BOX]})
    with pytest.raises(InputError, match=message):
        froc.match(write(tmp_path / "out", {stem: [[*BOX, 0.9]] for stem in stems}), truth)


@pytest.mark.parametrize("shape", ["box", "diamond"])
@pytest.mark.parametrize("layout", ["last", "second", "tracked"])
def test_the_score_is_never_a_coordinate(tmp_path, shape, layout):
    shapes, scores = scattered(shape)
    truth = write(tmp_path / "labels", {index: [[0, *each]] for index, each in enumerate(shapes)})
    rows = {
        index: [
            {"last": [0, *each, score], "second": [0, score, *each], "tracked": [0, *each, score, index + 1]}[layout]
        ]
        for index, (each, score) in enumerate(zip(shapes, scores))
    }
    matches = froc.match(write(tmp_path / "out", rows), truth, iou=0.99)
    assert sorted(matches.hits["score"]) == sorted(scores)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (BOX, "line 1: the row has 5 numbers, so no score"),
        ([0.9, *BOX], "no class id"),
        ([0, 100, 100, 20, 20, 0.9], "far outside 0 to 1"),
        ([*BOX, 17], "no score from 0 to 1"),
        ([0, 0.95, 0.5, 0.5, 0.2, 0.2], "if the second number were the score"),
    ],
)
def test_a_row_of_another_layout_stops(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        froc.match(write(tmp_path / "out", {"a": [row]}), write(tmp_path / "labels", {"a": [BOX]}))


def test_corners_are_not_taken_for_a_centre_and_size(tmp_path):
    rows = [[0, x, y, x + 0.05, y + 0.05] for x, y in np.random.default_rng(0).uniform(0, 0.95, (50, 2))]
    with pytest.raises(InputError, match="may be corners"):
        froc.match(write(tmp_path / "out", {"a": [[*BOX, 1]]}), write(tmp_path / "labels", {"a": rows}))


def test_outlines_and_boxes_in_one_folder_have_their_true_overlap(tmp_path):
    triangle = [0, 0.4, 0.4, 0.6, 0.4, 0.4, 0.6]  # half of BOX
    truth = write(tmp_path / "labels", {"a": [triangle], "b": [BOX]})
    marks = write(tmp_path / "out", {stem: [[*BOX, 0.9]] for stem in "ab"})
    sizes = {"image": ["a", "b"], "width": [200, 50], "height": [100, 300]}
    for images in (None, sizes):
        assert [counts(marks, truth, images, iou=iou)[2] for iou in (0.49, 0.51)] == [2, 1]


def test_a_radius_is_in_pixels_where_there_are_pictures(tmp_path):
    truth = write(tmp_path / "labels", {"a": [BOX]})
    marks = write(tmp_path / "out", {"a": [[0, 0.55, 0.5, 0.2, 0.2, 0.9]]})  # 10 pixels to the right
    assert any("longer side" in each for each in froc.match(marks, truth, radius=0.06).log.warnings)
    pictures(tmp_path / "images", "a")
    assert [counts(marks, truth, radius=radius)[2] for radius in (9.9, 10.1)] == [0, 1]


def test_against_coco_by_file_name_and_class_name(tmp_path):
    coco = {
        "images": [{"id": 2 - n, "file_name": f"val/{n}.jpg", "width": 200, "height": 100} for n in (1, 2)],
        "categories": [{"id": 0, "name": "bus"}, {"id": 1, "name": "Car"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [80, 40, 40, 20]}],
    }
    (tmp_path / "truth.json").write_text(json.dumps(coco))
    marks = write(tmp_path / "out", {"1": [[*BOX, 0.9]]})
    with pytest.raises(InputError, match="--classes"):
        froc.match(marks, tmp_path / "truth.json")
    for name, text in {
        "a.txt": "car\nbus\n",
        "b.yaml": "names: [car, bus]",
        "c.yml": "names:\n  1: bus\n  0: car",
    }.items():
        (tmp_path / name).write_text(text)
        assert counts(marks, tmp_path / "truth.json", classes=tmp_path / name, iou=0.99) == (2, 1, 1, 0)


def test_against_a_table_in_pixels_the_sizes_are_needed(tmp_path):
    truth = write(tmp_path / "labels", {"a": [BOX]})
    marks = {"file": ["x/a.png"], "x1": [80], "y1": [40], "x2": [120], "y2": [60], "score": [1]}
    with pytest.raises(InputError, match="--pictures"):
        froc.match(marks, truth)
    assert counts(marks, truth, pictures=pictures(tmp_path / "photos", "a"), iou=0.99) == (1, 1, 1, 0)


def test_ultralytics_json_numbers_its_images_by_their_stems(tmp_path):
    truth = write(tmp_path / "labels", {"000139": [BOX]})
    pictures(tmp_path / "images", ["000139", "000140"])
    (tmp_path / "predictions.json").write_text(
        '[{"image_id": 139, "category_id": 0, "bbox": [80,40,40,20], "score": 1}]'
    )
    assert counts(tmp_path / "predictions.json", truth) == (2, 1, 1, 0)


def test_keypoints_are_no_outline(tmp_path):
    (tmp_path / "data.yaml").write_text("kpt_shape: [2, 2]\nnames: [no]")
    keypoints = [0.45, 0.45, 0.55, 0.55]
    truth = write(tmp_path / "labels", {"a": [BOX + keypoints]})
    matches = froc.match(write(tmp_path / "out", {"a": [[*BOX, *keypoints, 0.7]]}), truth, iou=0.99)
    assert (matches.hits["score"].tolist(), list(matches.class_names)) == ([0.7], ["no"])
    assert "the keypoints in labels" in matches.log.unused


def test_keypoints_without_their_data_yaml_stop_the_run(tmp_path):
    rows = [[0, x, 0.6, 0.1, 0.2, x - 0.04, 0.55, x + 0.04, 0.65, 0, 0] for x in (0.3, 0.4, 0.5, 0.6, 0.7)]
    truth = write(tmp_path / "labels", {"a": rows})
    with pytest.raises(InputError, match="kpt_shape"):
        froc.match(write(tmp_path / "out", {"a": [[*BOX, 0.7]]}), truth)


def test_files_as_editors_save_them(tmp_path):
    truth = write(tmp_path / "labels", {"a": [BOX], "b": [BOX]})
    (truth / "classes.txt").write_text("café\n")
    marks = write(tmp_path / "out", {})
    (marks / "a.txt").write_bytes(b"\xef\xbb\xbf0\t0.5  0.5 0.2 0.2 0.9 \r\n\r\n")
    (marks / "b.TXT").write_bytes(b"\r0.0 .5 .5 2e-1 0.2 0.8\r0 0.1 0.1 0.1 0.1 0.1")
    assert counts(marks, truth) == (2, 2, 2, 1)
    (marks / "b.TXT").write_text("0 .5 .5 .2 .2 .8\n\n0 .5 nan .2 .2 .8")
    with pytest.raises(InputError, match=r"b\.TXT, line 3"):
        froc.match(marks, truth)


def test_a_folder_of_splits_names_them(tmp_path):
    write(tmp_path / "labels" / "val", {"a": [BOX]})
    with pytest.raises(InputError, match="folders in it: 'val'"):
        froc.match(tmp_path / "labels", tmp_path / "labels")


def test_only_some_frames_have_track_ids(tmp_path):
    marks = write(tmp_path / "out", {"a": [[*BOX, 0.9]], "b": [[*BOX, 0.8, 3]]})
    assert sorted(froc.match(marks, write(tmp_path / "labels", {"a": [BOX], "b": [BOX]})).hits["score"]) == [0.8, 0.9]


@pytest.mark.parametrize("class_id", [0, 1])
def test_ultralytics_json_counts_classes_from_0_or_from_1(tmp_path, class_id):
    truth = write(tmp_path / "labels", {"007": [BOX]})
    (tmp_path / "data.yaml").write_text("names: [car]")
    result = {"image_id": 7, "category_id": class_id, "bbox": [40, 40, 20, 20], "score": 0.9}
    (tmp_path / "predictions.json").write_text(json.dumps([result]))
    images = {"image": ["007"], "width": [100], "height": [100]}
    assert froc.match(tmp_path / "predictions.json", truth, images).counts["hits"] == 1


def test_a_folder_among_the_labels_is_listed_as_unused(tmp_path):
    truth = write(tmp_path / "labels", {"a": [BOX]})
    write(truth / "more", {"b": [BOX]})
    assert "the folder more in labels" in froc.match(write(tmp_path / "out", {"a": [[*BOX, 1]]}), truth).log.unused
