"""WKT, GeoJSON's geometries, GIS files and coordinate systems."""

import json
import sys

import numpy as np
import pyogrio.raw
import pytest
import shapely

from recogstat import InputError, froc

SQUARE = shapely.box(0, 0, 10, 10)
RING = SQUARE - shapely.box(2, 2, 8, 8)  # 64% of the square
ISLANDS = shapely.box(0, 0, 10, 2) | shapely.box(0, 8, 10, 10)  # 40%


def geojson(path, geometries, crs=None, **properties):
    features = [
        {
            "type": "Feature",
            "geometry": each and shapely.geometry.mapping(each),
            "properties": {"score": 1} | properties,
        }
        for each in geometries
    ]
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features} | named))
    return path


def gis_file(path, geometries, crs="EPSG:32616", layer=None):
    scores = [np.ones(len(geometries))]
    kind = geometries[0].geom_type
    pyogrio.raw.write(path, shapely.to_wkb(geometries), scores, ["score"], crs=crs, geometry_type=kind, layer=layer)
    return path


def hits(*inputs, **options):
    return froc.match(*inputs, **options).counts["hits"]


@pytest.mark.parametrize(("shape", "overlap"), [(RING, 0.64), (ISLANDS, 0.4)])
@pytest.mark.parametrize("form", ["geojson", "wkt", "wkb", "gpkg", "shp", "fgb"])
def test_holes_and_parts_survive_every_format(tmp_path, shape, overlap, form):
    if form == "geojson":
        marks = geojson(tmp_path / "marks.json", [None, shape])
    elif form in ("wkt", "wkb"):
        marks = {"geometry": [getattr(shape, form), None], "score": [1, 1]}
    else:
        marks = gis_file(tmp_path / f"marks.{form}", [shape])
    targets = {"wkt": [SQUARE.wkt]}
    assert [hits(marks, targets, iou=overlap + step, crs="pixels") for step in (-0.01, 0.01)] == [1, 0]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("corners", [3, 4, 6])
def test_numbered_corners_are_all_read(first, corners):
    turns = 2 * np.pi * np.arange(corners) / corners
    points = np.column_stack([np.cos(turns), np.sin(turns)]) * 10
    marks = {f"{axis}{first + n}": [value] for n, point in enumerate(points) for axis, value in zip("xy", point)}
    assert hits(marks | {"score": [1]}, {"wkt": [shapely.Polygon(points).wkt]}, iou=0.999) == 1


def test_spacenet(reference):
    folder = reference / "froc/spacenet"
    names = ("images", "targets", "hits", "false_alarms")
    found = froc.match(folder / "pred.geojson", folder / "gt.geojson").counts
    assert [found[name] for name in names] == [1, 28, 8, 20]
    found = froc.match(folder / "SN2_sample_preds.csv", folder / "SN2_sample_truth.csv").counts
    assert [found[name] for name in names] == [6, 171, 87, 57]


@pytest.mark.parametrize(
    ("crs", "hit"), [("EPSG:3824", 0), ("urn:ogc:def:crs:OGC:1.3:CRS84", 0), ("ESRI:104199", 0), ("EPSG:4087", 1)]
)
def test_pyproj_says_whether_a_system_is_in_degrees(tmp_path, crs, hit):
    marks, targets = (geojson(tmp_path / f"{x}.geojson", [shapely.Point(x, 24)], crs) for x in (121, 122))
    assert hits(marks, targets, radius=4) == hit


def test_small_pixel_coordinates_have_a_way_through(tmp_path):
    spots = np.random.default_rng(0).integers(0, 64, (30, 2))
    marks, targets = (geojson(tmp_path / f"{step}.geojson", shapely.points(spots + step)) for step in (0, 1))
    with pytest.raises(InputError, match="--crs pixels"):
        froc.match(marks, targets, radius=2)
    assert hits(marks, targets, radius=2, crs="pixels") >= 29


def test_a_table_beside_a_map_says_what_it_is_in(tmp_path):
    targets = geojson(tmp_path / "targets.geojson", [shapely.Point(10, 60)])
    marks = {"x": [10.0001], "y": [60], "score": [1]}  # 5.58 m east
    with pytest.raises(InputError, match="--crs EPSG:4326"):
        froc.match(marks, targets, radius=5)
    assert [hits(marks, targets, radius=radius, crs="EPSG:4326") for radius in (5.5, 5.7)] == [0, 1]


def test_two_systems_are_refused_however_each_is_spelt(tmp_path):
    spot = [shapely.Point(4e5, 3e6)]
    marks = geojson(tmp_path / "marks.geojson", spot, "urn:ogc:def:crs:EPSG::32616")
    assert hits(marks, gis_file(tmp_path / "same.shp", spot), radius=1) == 1
    other = gis_file(tmp_path / "other.gpkg", spot, "EPSG:32617")
    with pytest.raises(InputError, match=r"EPSG:32617 and .* EPSG:32616"):
        froc.match(marks, other, radius=1)
    assert hits(marks, other, radius=1, crs="EPSG:32616") == 1


def test_a_geopackage_has_a_layer_for_each_role(tmp_path):
    for layer, shape in {"roads": SQUARE, "predictions": RING, "ground_truth": SQUARE}.items():
        path = gis_file(tmp_path / "study.gpkg", [shape], layer=layer)
    matches = froc.match(path, path, iou=0.7)
    assert (matches.counts["hits"], matches.counts["false_alarms"]) == (0, 1)
    assert [entry for entry in matches.log.unused if entry.startswith("sheet")] == ["sheet 'roads' of study.gpkg"]
    with pytest.raises(InputError, match="which layer holds the ignore"):
        froc.match(path, path, ignore=path)


def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch):
    path = gis_file(tmp_path / "marks.gpkg", [SQUARE])
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(InputError, match="pip install"):
        froc.match(path, path)


def test_qupath_writes_a_bare_list_with_nested_classes(tmp_path):
    path = geojson(tmp_path / "cells.json", [shapely.box(0, 0, 500, 500)], classification={"name": "Tumor"})
    path.write_text(json.dumps(json.loads(path.read_text())["features"]))
    assert list(froc.match(path, path).class_names) == ["Tumor"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["POLYGON ((0 0, 1 0"], "row 1: wkt is not whole WKT"),
        (["LINESTRING (0 0, 1 1)"], "is a LineString"),
        ([SQUARE.wkt, "POINT (1 1)"], "row 2: this is a point among polygons"),
        (["POINT (1 inf)"], "no finite number"),
    ],
)
def test_other_geometries_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        froc.match({"wkt": [SQUARE.wkt], "score": [1]}, {"wkt": cells})


def test_qupath_keeps_its_score_among_the_measurements(tmp_path):
    properties = {"classification": {"name": "Tumor"}, "measurements": {"Detection probability": 0.75}}
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [500, 500]}, "properties": properties}
    (tmp_path / "cells.geojson").write_text(json.dumps([feature]))
    matches = froc.match(tmp_path / "cells.geojson", {"x": [501], "y": [500], "class": ["tumor"]}, radius=2)
    assert matches.hits["score"].tolist() == [0.75]
