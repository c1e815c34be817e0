"""What became of each mark and target."""

import json

import pytest

from recogstat import froc


def test_each_row_has_its_fate_file_and_class():
    images = {"image": ["B", "A"], "file_name": ["b.png", "a.png"]}
    targets = {"image": ["B", "A"], "x": [0, 10], "y": [0, 0], "class": ["car", "bus"]}
    marks = {"image": list("BBAA"), "x": [0, 50, 10, 90], "y": [0] * 4, "score": [0.5, 0.8, 0.1, 0.9]}
    marks["class"] = ["car", "car", "bus", "bus"]
    ignore = {"image": ["A"], "x": [90], "y": [0]}
    matches = froc.match(marks, targets, images, radius=1, ignore=ignore)
    assert froc.fates(matches, 0.5).select("kind", "fate", "file", "class", "row", "target_row", "x").rows() == [
        ("target", "found", "b.png", "car", 0, None, 0),
        ("target", "missed", "a.png", "bus", 1, None, 10),
        ("mark", "hit", "b.png", "car", 0, 0, 0),
        ("mark", "false alarm", "b.png", "car", 1, None, 50),
        ("mark", "below threshold", "a.png", "bus", 2, 1, 10),
        ("mark", "ignored", "a.png", "bus", 3, None, 90),
    ]
    assert froc.fates(matches, 0.5, kept_only=True).height == 5
    assert froc.fate_features(matches, 0.5) is None
    assert froc.top_false_alarms(matches, 1, detailed=True).select("class", "row").rows() == [("car", 1)]


def test_marks_that_came_matched_have_fates_too():
    matches = froc.match({"score": [2, 1], "hit": [1, 0]}, images={"image": ["A"], "targets": [2]})
    assert froc.fates(matches, 0)["fate"].to_list() == ["found", "missed", "hit", "false alarm"]


def test_projected_outlines_are_mapped_in_degrees(tmp_path):
    """In UTM zone 31 north, the easting 500,000 on the equator is 3° east."""
    clockwise = [[500_000, 0], [500_000, 10], [500_010, 10], [500_010, 0], [500_000, 0]]
    feature = {
        "type": "Feature",
        "properties": {"score": 1},
        "geometry": {"type": "Polygon", "coordinates": [clockwise]},
    }
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32631"}}
    for name in ("marks", "truth"):
        (tmp_path / f"{name}.geojson").write_text(
            json.dumps({"type": "FeatureCollection", "crs": crs, "features": [feature]})
        )
    matches = froc.match(tmp_path / "marks.geojson", tmp_path / "truth.geojson")
    target, mark = json.loads(json.dumps(froc.fate_features(matches, 1), allow_nan=False))["features"]
    assert (target["properties"]["fate"], mark["properties"]["fate"]) == ("found", "hit")
    first, second, *_ = mark["geometry"]["coordinates"][0]
    assert first == pytest.approx([3, 0], abs=1e-9)
    assert second[0] > first[0]  # anticlockwise
