"""COCO, GeoJSON and tables agree, and what is ambiguous is refused."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recogstat import InputError, froc

TRUTH = {
    "images": [{"id": 1, "file_name": "one.jpg"}, {"id": 2}, {"id": 3}],
    "categories": [{"id": 1, "name": "car"}, {"id": 2, "name": "bus"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 10], "iscrowd": 0, "segmentation": [[1, 2]]},
        {"image_id": 1, "category_id": 2, "bbox": [20, 0, 10, 10]},
        {"image_id": 2, "category_id": 1, "bbox": [0, 0, 100, 100], "iscrowd": 1},
        {"image_id": 3, "category_id": 1, "bbox": [0, 0, 10, 10], "ignore": True},
    ],
}
RESULTS = [
    {"image_id": image, "category_id": 1.0, "bbox": [left, 0, 10, 10], "score": 0.5}
    for image, left in ((1, 1), (1, 20), (2, 40), (3, 0))
]


def dump(path, content):
    path.write_text(json.dumps(content, indent=1))
    return path


def collection(*geometries, crs=None, **properties):
    features = [{"type": "Feature", "geometry": each, "properties": properties} for each in geometries]
    return {"type": "FeatureCollection", "features": features} | ({"crs": {"properties": {"name": crs}}} if crs else {})


def point(x, y):
    return {"type": "Point", "coordinates": [x, y]}


def polygon(left, top, right, bottom):
    return {
        "type": "Polygon",
        "coordinates": [[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]],
    }


def test_coco(tmp_path):
    matches = froc.match(dump(tmp_path / "results.json", RESULTS), dump(tmp_path / "truth.json", TRUTH))
    assert {"images": 3, "targets": 2, "hits": 1, "false_alarms": 1, "ignored": 2}.items() <= matches.counts.items()
    assert list(froc.subgroups(matches, "class")) == ["bus", "car"]
    assert froc.match(dump(tmp_path / "none.json", []), tmp_path / "truth.json").counts["detections"] == 0


@given(st.lists(st.tuples(st.integers(1, 3), *[st.integers(0, 30)] * 4, st.floats(-1, 1)), min_size=1, max_size=12))
def test_boxes_give_one_result_as_coco_geojson_and_a_table(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("boxes")
    truth = {"image": [1, 1, 2], "x_min": [0, 9, 5], "y_min": [0, 9, 5], "x_max": [20, 30, 25], "y_max": [20, 30, 25]}
    coco = [{"image_id": image, "bbox": box, "score": score} for image, *box, score in rows]
    features = [
        collection(polygon(x, y, x + w, y + h), image=i, confidence=s)["features"][0] for i, x, y, w, h, s in rows
    ]
    table = dict(zip(("image", "left", "top", "width", "height", "score"), zip(*rows)))
    sources = table, dump(folder / "coco.json", coco), dump(folder / "marks.geojson", {"features": features})
    first, *others = (froc.curve(froc.match(each, truth, [1, 2, 3], iou=0.2)) for each in sources)
    for other in others:
        assert (other.threshold.tolist(), other.hits.tolist()) == (first.threshold.tolist(), first.hits.tolist())


def test_a_geojson_folder_lists_its_images_and_takes_metres(tmp_path):
    (tmp_path / "truth").mkdir()
    dump(tmp_path / "truth" / "north.geojson", collection(point(10, 60)))
    dump(tmp_path / "truth" / "empty.geojson", collection())
    marks = dump(tmp_path / "marks.geojson", collection(point(10.0001, 60), image="north", score=1))  # 5.58 m east
    counts = [froc.match(marks, tmp_path / "truth", radius=radius).counts for radius in (5.5, 5.7)]
    assert [(each["images"], each["hits"]) for each in counts] == [(2, 0), (2, 1)]


def test_geojson_in_two_systems_is_refused(tmp_path):
    marks = dump(tmp_path / "marks.geojson", collection(point(10, 60), score=1))
    truth = dump(tmp_path / "truth.geojson", collection(point(4e5, 3e6), crs="urn:ogc:def:crs:EPSG::26911"))
    with pytest.raises(InputError, match=r"EPSG:26911 and .* degrees"):
        froc.match(marks, truth, radius=5)


POINTS, MARKS = {"x": [0], "y": [0]}, {"x": [0], "y": [0], "score": [1]}
BOX = {"x_min": [0], "y_min": [0], "x_max": [5], "y_max": [5]}


@pytest.mark.parametrize(
    ("marks", "targets", "options", "message"),
    [
        (BOX | {"x_max": [-1], "score": [1]}, BOX, {}, "row 1: the box runs backwards"),
        (MARKS | {"z": [1]}, POINTS, {"radius": 1}, "2-D points, and another file 3-D"),
        (MARKS | {"w": [1], "h": [1]}, BOX, {"iou": 0.5}, "corner or its centre"),
        (MARKS, POINTS, {}, "--radius"),
        (MARKS | {"w": [1], "h": [1]}, POINTS, {"radius": 1}, "corner or its centre"),
        (BOX | {"z": [1], "score": [1]}, BOX | {"z": [2]}, {}, "z would be passed over"),
        (MARKS, POINTS | {"diameter": [-1]}, {}, "size is negative"),
        (POINTS | {"confidence": [1], "probability": [1]}, POINTS, {"radius": 1}, "could each be the score"),
        (MARKS | {"image": ["a"]}, POINTS | {"image": ["a"]}, {"radius": 1}, "--images"),
        (MARKS | {"class": ["car"]}, POINTS | {"class": [1]}, {"radius": 1}, "Name them alike"),
        (MARKS, {"lon": [0], "lat": [0]}, {"radius": 1}, "Only one of"),
        (MARKS, POINTS, {"radius": 1, "preset": "luna"}, "Did you mean luna16"),
        (MARKS, POINTS, {"radius": 1, "columns": {"score": "p"}}, "no file has that column"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused(marks, targets, options, message):
    with pytest.raises(InputError, match=message):
        froc.match(marks, targets, **options)


def test_an_unknown_heading_is_not_counted_as_an_image(tmp_path):
    (tmp_path / "images.txt").write_text("which\nimg1\nimg2\n")
    marks, targets = (each | {"image": ["img2"]} for each in (MARKS, POINTS))
    with pytest.raises(InputError, match="line 1: 'which' could be a heading"):
        froc.match(marks, targets, tmp_path / "images.txt", radius=1)
    (tmp_path / "images.txt").write_text("img1\nimg2\n")
    assert froc.match(marks, targets, tmp_path / "images.txt", radius=1).counts["images"] == 2


@pytest.mark.parametrize("crs", [None, "EPSG:4167"])
def test_polygons_in_degrees_take_metres_whatever_their_properties(tmp_path, crs):
    crown = collection(polygon(9.9999, 59.9999, 10.0001, 60.0001), crs=crs, longitude=0, lat=0, X=0)
    marks = dump(tmp_path / "marks.geojson", collection(point(10.0001, 60), crs=crs, score=1, longitude=0, latitude=0))
    truth = dump(tmp_path / "truth.geojson", crown)
    assert [froc.match(marks, truth, radius=radius).counts["hits"] for radius in (5.5, 5.7)] == [0, 1]
    assert froc.match(dump(tmp_path / "none.geojson", collection()), truth, radius=5).counts["targets"] == 1


@pytest.mark.parametrize(
    ("marks", "targets", "options", "hits", "ignored"),
    [
        (BOX | {"x_min": [2], "x_max": [3]}, BOX | {"diameter": [9]}, {}, 0, 0),
        ({"cx": [2.5], "cy": [2.5], "w": [5], "h": [5]}, BOX, {}, 1, 0),
        (POINTS | {"w": [5], "h": [5]}, BOX, {"columns": "x_min=x,y_min=y"}, 1, 0),
        (POINTS | {"matched": [0]}, POINTS | {"diameter": [2]}, {"preset": "luna16"}, 1, 0),
        (POINTS | {"label": ["cat"]}, {"x": [0, 9], "y": [0, 9], "label": ["dog", "cat"]}, {"radius": 1}, 0, 0),
        (POINTS, BOX | {"iscrowd": [1]}, {"radius": 1}, 0, 1),
    ],
)
def test_an_extra_column_does_not_change_the_rule(marks, targets, options, hits, ignored):
    counts = froc.match(marks | {"score": [1]}, targets, **options).counts
    assert (counts["hits"], counts["ignored"]) == (hits, ignored)


def test_marks_may_give_cocos_classes_by_name(tmp_path):
    marks = {"image": [1], "class": ["car"], "score": [1], "x_min": [0], "y_min": [0], "x_max": [10], "y_max": [10]}
    assert froc.match(marks, dump(tmp_path / "truth.json", TRUTH)).counts["hits"] == 1


@pytest.mark.parametrize(("scale", "targets"), [(100, 1), (1, 2)])
def test_the_corner_pixel_lists_an_empty_image_unless_it_is_the_whole_picture(scale, targets):
    box = np.array([[0.2, 0.2, 0.6, 0.6], [0, 0, 1, 1]]) * [[scale], [1]]
    truth = {"image": ["a", "b"], **dict(zip(("x_min", "y_min", "x_max", "y_max"), box.T))}
    counts = froc.match(truth | {"score": [0.9, 1]}, truth, ["a", "b"]).counts
    assert (counts["targets"], counts["detections"], counts["hits"]) == (targets,) * 3


def test_the_heading_that_pandas_gives_a_list_is_no_image(tmp_path):
    (tmp_path / "images.csv").write_text("0\n139\n285\n")
    spots = {"image": [139], "x": [1], "y": [1], "score": [1]}
    with pytest.raises(InputError, match="could be a heading"):
        froc.match(spots, spots, tmp_path / "images.csv", radius=1)
