"""Polygons, rotated boxes, 3-D boxes and points inside shapes, against closed forms and Shapely over all pairs."""

import json

import numpy as np
import pytest
import shapely
from shapely import affinity

from recogstat import InputError, froc
from recogstat.froc.geometry import pairs
from recogstat.froc.geometry.shapes import shapes_of

SQUARE = "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))"
RING = "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (2 2, 8 2, 8 8, 2 8, 2 2))"
CORNERS = [f"{axis}{corner}" for corner in range(1, 5) for axis in "xy"]


def one(**columns):
    return {name: [value] for name, value in columns.items()}


def assert_iou(mark, target, iou, **options):
    """The mark hits at a limit just under `iou`, and not at one just over."""
    hits = [
        froc.match(mark | {"score": [1]}, target, iou=iou + step, **options).counts["hits"] for step in (-1e-4, 1e-4)
    ]
    assert hits == [1, 0]


def turned(angle, heading="angle"):
    return one(cx=0, cy=0, w=10, h=10, **{heading: angle})


@pytest.mark.parametrize(
    ("mark", "target", "iou"),
    [
        (one(wkt="POLYGON ((0 0, 10 0, 0 10, 0 0))"), one(wkt=SQUARE), 0.5),
        (one(wkt=RING), one(wkt=SQUARE), 0.64),
        (
            one(wkt="MULTIPOLYGON (((0 0, 2 0, 2 10, 0 10, 0 0)), ((9 0, 10 0, 10 10, 9 10, 9 0)))"),
            one(wkt=SQUARE),
            0.3,
        ),
        (one(wkt=RING), one(x_min=0, y_min=0, x_max=10, y_max=10), 0.64),
        (turned(45), turned(0), 2**-0.5),
        (turned(np.pi / 4, "angle_radians"), one(x_min=-5, y_min=-5, x_max=5, y_max=5), 2**-0.5),
        (one(cx=0, cy=0, w=100, h=10, angle=90), one(cx=0, cy=0, w=100, h=10, angle=0), 1 / 19),
        (one(**dict(zip(CORNERS, [5, 0, 10, 5, 5, 10, 0, 5]))), one(wkt=SQUARE), 0.5),
        (one(**dict(zip(CORNERS, [0, 0, 10, 0, 2, 2, 0, 10]))), one(wkt=SQUARE), 0.2),
        (
            one(x_min=0, y_min=0, z_min=0, x_max=2, y_max=2, z_max=2),
            one(cx=1, cy=1, cz=2, width=2, height=2, depth=2),
            1 / 3,
        ),
        (
            one(x_min=0, y_min=0, z=0, width=2, height=2, depth=1),
            one(x_min=0, y_min=0, z_min=0, x_max=2, y_max=2, z_max=2),
            0.5,
        ),
    ],
)
def test_true_iou(mark, target, iou):
    assert_iou(mark, target, iou)


def test_an_angle_turns_from_x_towards_y():
    mark = one(cx=0, cy=0, w=10 * 2**0.5, h=2**0.5, angle=45, score=1)
    target = one(wkt="POLYGON ((-4.5 -5.5, 5.5 4.5, 4.5 5.5, -5.5 -4.5, -4.5 -5.5))")
    assert froc.match(mark, target, iou=1).counts["hits"] == 1


@pytest.mark.parametrize("limit", [0.05, 0.5])
def test_rotated_boxes_and_polygons_equal_shapely_over_all_pairs(limit):
    rng = np.random.default_rng(0)
    sides = rng.lognormal(2.5, 0.8, (2, 60))
    truth = {"cx": rng.uniform(0, 200, 60), "cy": rng.uniform(0, 200, 60), "w": sides[0], "h": sides[1]}
    truth["angle"] = rng.uniform(-90, 90, 60)
    marks = {name: np.tile(values, 3) * rng.normal(1, 0.03, 180) for name, values in truth.items()}
    scores = rng.random(180)

    def outlines(rows):
        return np.array(
            [
                affinity.rotate(shapely.box(x - w / 2, y - h / 2, x + w / 2, y + h / 2), angle)
                for x, y, w, h, angle in zip(*rows.values())
            ]
        )

    here, there = outlines(marks)[:, None], outlines(truth)
    iou = shapely.area(shapely.intersection(here, there)) / shapely.area(shapely.union(here, there))
    expected = np.full(60, np.nan)
    for mark in np.argsort(-scores):
        if iou[mark].max() >= limit:
            expected[iou[mark].argmax()] = scores[mark]
            iou[:, iou[mark].argmax()] = 0
    assert np.isfinite(expected).sum() > 20
    for source in (marks, {"wkt": shapely.to_wkt(here[:, 0], rounding_precision=-1).tolist()}):
        matches = froc.match(source | {"score": scores}, truth, iou=limit)
        np.testing.assert_array_equal(matches.targets["score"], expected)


def test_the_unit_of_small_angles_is_asked_for():
    with pytest.raises(InputError, match="could be degrees or radians"):
        froc.match(turned(0.7) | {"score": [1]}, turned(0))
    assert_iou(turned(np.pi / 4), turned(0), 2**-0.5, columns="angle_radians=angle")
    assert froc.match(turned(0.7) | {"score": [1]}, turned(0), iou=0.98, columns="angle_degrees=angle").counts["hits"]
    with pytest.raises(InputError, match="too large for radians"):
        froc.match(turned(0.7) | {"score": [1]}, turned(45), columns="angle_radians=angle")


def test_an_angle_beside_a_corner_is_refused_unless_dismissed():
    box = one(x_min=0, y_min=0, width=10, height=2, angle=30)
    with pytest.raises(InputError, match="corner or their centre"):
        froc.match(box | {"score": [1]}, box)
    assert_iou(box, one(cx=5, cy=1, w=10, h=1, angle=30), 0.5, columns="angle=angle")
    assert froc.match(box | {"score": [1]}, box, columns="angle=none").counts["hits"] == 1


def test_outlines_that_cross_themselves_are_repaired_and_counted():
    bow_tie = one(wkt="POLYGON ((0 0, 10 10, 10 0, 0 10, 0 0))")
    assert_iou(bow_tie, one(wkt=SQUARE), 0.5)
    rows_first = one(**dict(zip(CORNERS, [0, 0, 10, 0, 0, 10, 10, 10])), score=1)
    matches = froc.match(rows_first, bow_tie)
    assert matches.counts["repaired_outlines"] == 2
    assert shapes_of(matches.marks).sizes() == [100]
    assert sum("1 self-crossing outline" in note for note in matches.log.notes) == 2


def feature_file(path, outline):
    geometry = shapely.geometry.mapping(shapely.from_wkt(outline))
    feature = {"type": "Feature", "geometry": geometry, "properties": {"score": 1}}
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    return path


@pytest.mark.parametrize(
    "target",
    [
        "POLYGON ((179.9 0, -179.9 0, -179.9 0.1, 179.9 0.1, 179.9 0))",
        "MULTIPOLYGON (((179.9 0, 180 0, 180 0.1, 179.9 0.1, 179.9 0)), "
        "((-180 0, -179.9 0, -179.9 0.1, -180 0.1, -180 0)))",
    ],
)
def test_the_antimeridian(tmp_path, target):
    truth = feature_file(tmp_path / "truth.geojson", target)
    western_half = feature_file(tmp_path / "half.geojson", shapely.box(-180, 0, -179.9, 0.1).wkt)
    assert [froc.match(western_half, truth, iou=limit).counts["hits"] for limit in (0.49, 0.51)] == [1, 0]
    counts = froc.match({"lon": [0, -179.95], "lat": [0.05, 0.05], "score": [2, 1]}, truth).counts
    assert (counts["hits"], counts["false_alarms"]) == (1, 1)
    assert "repaired_outlines" not in counts
    assert froc.match(one(lon=180, lat=0.05, score=1), truth, radius=10).counts["hits"] == 1


@pytest.mark.parametrize(
    ("target", "outcomes"),
    [
        (one(wkt=RING), [0, 0, 1, 0]),
        (one(x_min=0, y_min=0, x_max=10, y_max=10), [0, 1, 0, 0]),
        (one(cx=5, cy=5, w=1, h=30, angle=135), [0, 1, 0, 0]),
    ],
)
def test_a_point_hits_the_shape_that_it_lies_inside(target, outcomes):
    matches = froc.match({"x": [11, 5, 1, 9], "y": [5, 5, 1, 9], "score": [4, 3, 2, 1]}, target)
    assert matches.rule.criterion == "inside"
    assert matches.marks["outcome"].tolist() == outcomes


def test_points_inside_3d_boxes():
    box = one(x_min=0, y_min=0, z_min=0, x_max=2, y_max=2, z_max=2)
    marks = {"x": [1, 1], "y": [1, 1], "z": [3, 2], "score": [2, 1]}
    assert froc.match(marks, box).marks["outcome"].tolist() == [0, 1]
    with pytest.raises(InputError, match="2-D points, and another file 3-D"):
        froc.match(one(x=1, y=1, score=1), box)
    with pytest.raises(InputError, match="flat boxes, and another file 3-D"):
        froc.match(one(x_min=0, y_min=0, x_max=2, y_max=2, score=1), box)


def test_points_have_no_iou():
    with pytest.raises(InputError, match="Leave out --iou"):
        froc.match(one(x=1, y=1, score=1), one(wkt=SQUARE), iou=0.5)


def test_a_polygon_ignores_only_what_lies_in_it():
    marks = {"x": [1, 5], "y": [1, 5], "score": [2, 1]}
    assert froc.match(marks, one(x=50, y=50), ignore=one(wkt=RING), radius=1).marks["outcome"].tolist() == [3, 0]


def test_shapes_of_no_area():
    boxes = {"x_min": [0, 20, 7], "y_min": [0, 20, 7], "x_max": [10, 20, 7], "y_max": [10, 30, 7]}
    counts = froc.match(boxes | {"score": [3, 2, 1]}, boxes).counts
    wanted = {"targets": 1, "empty_targets": 2, "hits": 1, "false_alarms": 1, "empty_detections": 1}
    assert wanted.items() <= counts.items()
    points = {"x_min": [1, 7], "y_min": [1, 7], "x_max": [1, 7], "y_max": [1, 7]}
    with pytest.raises(InputError, match="give --radius"):
        froc.match(points | {"score": [2, 1]}, points)
    assert froc.match(points | {"score": [2, 1]}, points, radius=1).counts["hits"] == 2


def test_outlines_to_draw():
    matches = froc.match(one(x_min=0, y_min=0, x_max=4, y_max=2, score=1), one(wkt=RING))
    assert [len(ring) for ring in shapes_of(matches.targets).rings()] == [5, 5]
    assert set(map(tuple, shapes_of(matches.marks).rings()[0].tolist())) == {(0, 0), (4, 0), (4, 2), (0, 2)}


def test_batches_are_split_to_bound_memory_and_too_many_pairs_are_refused(monkeypatch):
    rng = np.random.default_rng(0)
    marks, targets = ({"x": rng.uniform(0, 9, 200), "y": rng.uniform(0, 9, 200)} for _ in range(2))
    marks["score"] = rng.random(200)
    expected = froc.match(marks, targets, radius=3).targets["score"]
    monkeypatch.setattr(pairs, "CANDIDATES_AT_ONCE", 5000)
    np.testing.assert_array_equal(froc.match(marks, targets, radius=3).targets["score"], expected)
    monkeypatch.setattr(pairs, "MOST_PAIRS", 2000)
    with pytest.raises(InputError, match="limit for matching pairs"):
        froc.match(marks, targets, radius=3)


def test_7000_by_7000_points_within_the_radius_are_refused():
    points = dict(zip(("x", "y", "score"), np.random.default_rng(0).uniform(0, 100, (3, 7000))))
    with pytest.raises(InputError, match="limit for nearby pairs"):
        froc.match(points, points, radius=150, as_given=True)


def test_spacenet(reference):
    folder = reference / "froc/spacenet"
    for marks, truth, expected in (
        ("pred.geojson", "gt.geojson", (8, 20, 28)),
        ("SN2_sample_preds.csv", "SN2_sample_truth.csv", (87, 57, 171)),
    ):
        counts = froc.match(folder / marks, folder / truth).counts
        assert (counts["hits"], counts["false_alarms"], counts["targets"]) == expected
