"""Files that do not line up are stopped with their cause, and sound ones never are. All data here is simulated."""

import json

import numpy as np
import polars as pl
import pytest

from recogstat import InputError, froc

WIDTH, HEIGHT = 640, 480
X, Y = pl.col("x"), pl.col("y")


def simulated(images=30, each=6, found=0.8, alarms=10, lift=1.5, noise=1.5, seed=0):
    """Marks, targets and images. `each` targets and `alarms` false alarms fall on an image, on average."""
    rng = np.random.default_rng(seed)

    def scattered(count):
        spots = {"x": rng.uniform(0, WIDTH, count), "y": rng.uniform(0, HEIGHT, count)}
        sides = {"w": rng.uniform(15, 60, count), "h": rng.uniform(15, 60, count)}
        return pl.DataFrame({"image": rng.integers(1, images + 1, count), **spots, **sides})

    targets = scattered(int(images * each))
    hits = targets.filter(rng.random(targets.height) < found)
    hits = hits.with_columns(X + rng.normal(0, noise, hits.height), Y + rng.normal(0, noise, hits.height))
    marks = pl.concat([hits, scattered(int(images * alarms))])
    scores = rng.normal(size=marks.height) + lift * (np.arange(marks.height) < hits.height)
    return marks.with_columns(score=scores), targets, list(range(images + 2))


def as_points(marks, targets, images, **options):
    return froc.match(marks.drop("w", "h"), targets.drop("w", "h"), images, **{"radius": 6} | options)


def as_boxes(marks, targets, images, **options):
    centred = {"x": "cx", "y": "cy"}
    return froc.match(marks.rename(centred), targets.rename(centred), images, **options)


def as_rotated_boxes(marks, targets, images, **options):
    square = {"h": pl.col("w"), "angle": 45}
    return as_boxes(marks.with_columns(**square), targets.with_columns(**square), images, **options)


SCENES = {"usual": {}, "sparse": {"images": 200, "each": 0.4, "alarms": 1}, "one": {"images": 1, "each": 80}}
FAULTS = {
    "swapped": {"x": Y, "y": X},
    "flipped": {"y": HEIGHT - Y},
    "scaled": {"x": X * 1.6, "y": Y * 2.13, "w": pl.col("w") * 1.6, "h": pl.col("h") * 2.13},
    "lowered by one": {"image": pl.col("image") + 1},
    "raised by one": {"image": pl.col("image") - 1},
}


@pytest.mark.parametrize("match", [as_points, as_boxes, as_rotated_boxes])
@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_decisive_repair_is_named(match, scene, fault):
    marks, targets, images = simulated(**SCENES[scene])
    if match is as_rotated_boxes and fault == "scaled":
        marks = marks.with_columns(X * 2, Y * 2, pl.col("w") * 2)
    else:
        marks = marks.with_columns(**FAULTS[fault])
    with pytest.raises(InputError, match=fault):
        match(marks, targets, images)
    assert any(fault in warning for warning in match(marks, targets, images, as_given=True).log.warnings)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"x": X - pl.col("w") / 2, "y": Y - pl.col("h") / 2}, "centre taken as its corner"),
        ({"x": X + pl.col("w") / 2, "y": Y + pl.col("h") / 2}, "corner taken as its centre"),
        ({"score": -pl.col("score")}, "reversed"),
        ({"label": pl.col("label") + 1}, "class ids lowered by one"),
    ],
)
def test_other_habits_of_box_files(change, cause):
    marks, targets, images = simulated()
    marks, targets = (rows.with_columns(label=(pl.col("w") * 7).cast(int) % 5) for rows in (marks, targets))
    with pytest.raises(InputError, match=cause):
        as_boxes(marks.with_columns(**change), targets, images)


def test_far_corners_given_as_widths():
    marks, targets, images = simulated()
    corner = {"x": "x_min", "y": "y_min"}
    marks = marks.with_columns(pl.col("w") + X, pl.col("h") + Y)
    with pytest.raises(InputError, match="taken as its far corner"):
        froc.match(marks.rename(corner), targets.rename(corner), images)


def test_axes_in_the_order_z_y_x():
    marks, targets, images = (simulated()[index] for index in range(3))
    marks, targets = (rows.with_columns(z=pl.col("w") * 9) for rows in (marks, targets))
    with pytest.raises(InputError, match="x and z swapped"):
        as_points(marks.with_columns(x="z", z="x"), targets, images)


def test_a_scene_too_full_for_votes_is_fitted_by_its_extent():
    marks, targets, images = simulated(images=1, each=60_000, alarms=100, noise=0.02)
    with pytest.raises(InputError, match="scaled"):
        as_points(marks.with_columns(X / 2, Y / 2), targets, images, radius=0.3)


def test_reversed_ratings_of_marks_that_are_already_matched():
    hit = np.arange(200) < 100
    ratings = np.random.default_rng(0).integers(1, 4, 200) + 2 * ~hit
    with pytest.raises(InputError, match="reversed"):
        froc.match({"hit": hit, "score": ratings}, images={"image": ["a"], "targets": [100]})


def test_a_constant_offset_only_warns():
    marks, targets, images = simulated()
    matches = as_points(marks.with_columns(X + 25), targets, images)
    assert matches.at_chance
    assert "each moved by about (-2" in matches.log.warnings[0]


@pytest.mark.parametrize("match", [as_points, as_boxes])
@pytest.mark.parametrize("scene", [*SCENES.values(), {"each": 300, "alarms": 300}])
def test_a_blind_detector_is_at_chance_and_is_not_stopped(match, scene):
    assert match(*simulated(**{"alarms": 50} | scene | {"found": 0})).at_chance


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("match", [as_points, as_boxes])
@pytest.mark.parametrize(
    "scene",
    [
        *SCENES.values(),
        {"found": 0.15, "lift": 0},
        {"found": 0.9, "lift": 0, "alarms": 150},
        {"images": 5, "each": 1500, "alarms": 2000, "found": 0.5},
        {"images": 4, "each": 3, "alarms": 2},
    ],
)
def test_sound_files_pass_without_a_word(match, scene, seed):
    matches = match(*simulated(**scene, seed=seed))
    assert not matches.at_chance
    assert not matches.log.warnings


@pytest.mark.parametrize("speed", [0, 0.5, 3])
@pytest.mark.parametrize("found", [0.3, 0.95])
def test_frames_of_a_video_are_sound(speed, found):
    rng = np.random.default_rng(0)
    frame, track = np.divmod(np.arange(300), 3)
    targets = pl.DataFrame({"image": frame, "x": 100 * track + speed * frame, "y": 50.0 + 70 * track})
    marks = targets.with_columns(X + rng.normal(0, 3, 300), Y + 50 * (rng.random(300) > found), score=rng.random(300))
    assert not froc.match(marks, targets, range(100), radius=6).at_chance


def test_marks_missing_from_too_many_images_are_named():
    marks, targets, images = simulated()
    (warning,) = as_points(marks.filter(pl.col("image") <= 26), targets, images).log.warnings
    assert "4 with targets ('27', '28', '29', …)" in warning
    truth = {"image": range(10), "x": [0] * 10, "y": [0] * 10}
    matches = froc.match({"image": [0], "x": [0], "y": [0], "score": [1]}, truth, range(10), radius=1)
    assert matches.log.warnings[0].startswith("9 of 10 images have no mark")


@pytest.mark.parametrize(
    ("change", "radius"),
    [
        ({"x": X.clip(0, WIDTH) / WIDTH, "y": Y.clip(0, HEIGHT) / HEIGHT}, 1),
        ({"x": X / WIDTH - 0.5, "y": Y / HEIGHT - 0.5}, 6),
        ({"x": X / 1e5 - 117 + pl.col("image"), "y": Y / 1e5 + 34}, 4),
        ({}, 0.01),
        ({"x": X + 4e5, "y": Y + 3e6}, 5e-5),
    ],
)
def test_a_radius_that_is_absurd_for_the_coordinates(change, radius):
    marks, targets, images = simulated()
    with pytest.raises(InputError, match=f"The radius is {radius}"):
        as_points(marks.with_columns(**change), targets.with_columns(**change), images, radius=radius)


def test_degrees_with_one_target_an_image():
    image = np.arange(30)
    targets = {"image": image, "x": image / 10 - 117, "y": image / 20 + 34}
    with pytest.raises(InputError, match="--crs EPSG:4326"):
        froc.match(targets | {"x": targets["x"] + 0.003, "score": image}, targets, image, radius=5)


def test_degrees_under_x_and_y_have_a_way_through():
    marks, targets, images = simulated()
    expected = as_points(marks, targets, images).counts["hits"]
    marks, targets = (rows.with_columns(X / 111_319.5, Y / 110_574.3) for rows in (marks, targets))
    assert as_points(marks, targets, images, crs="EPSG:4326").counts["hits"] == expected
    with pytest.raises(InputError, match="Give it in metres"):
        as_points(marks, targets, images, crs="EPSG:4326", radius=5e-5)


def test_pixels_that_pass_for_degrees(tmp_path):
    marks, targets, _ = simulated(images=1, each=40, noise=4)
    for name, rows in (("marks", marks), ("targets", targets.with_columns(score=1))):
        features = [
            {
                "type": "Feature",
                "geometry": {"type": "Point", "coordinates": [x / 8, y / 8]},
                "properties": {"score": s},
            }
            for x, y, s in rows.select("x", "y", "score").rows()
        ]
        (tmp_path / f"{name}.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    files = tmp_path / "marks.geojson", tmp_path / "targets.geojson"
    with pytest.raises(InputError, match="--crs pixels"):
        froc.match(*files, radius=2)
    expected = as_points(marks, targets, [1], radius=16).counts["hits"]
    assert froc.match(*files, radius=2, crs="pixels").counts["hits"] == expected


@pytest.mark.parametrize(
    ("mark_headings", "target_headings"),
    [
        (("x_px", "y_px"), ("x", "y", "diameter_mm")),
        (("x_px", "y_px"), ("x_mm", "y_mm", "radius")),
        (("lon", "lat"), ("lon", "lat", "radius_px")),
    ],
)
def test_headings_in_two_units(mark_headings, target_headings):
    with pytest.raises(InputError, match="Two units meet"):
        froc.match({name: [1] for name in (*mark_headings, "score")}, {name: [1] for name in target_headings})


def test_marks_far_outside_their_image():
    marks, targets, ids = simulated(found=0)
    images = {"image": ids, "width": [WIDTH] * len(ids), "height": [HEIGHT] * len(ids), "gsd_m": [1] * len(ids)}
    with pytest.raises(InputError, match="far outside their image"):
        as_points(marks.with_columns(X * 2), targets, images)
    on_a_map = (rows.with_columns(X + 4e5, Y + 3e6) for rows in (marks, targets))
    assert as_points(*on_a_map, images).y_up


def test_wholesale_repeats():
    marks, targets, images = simulated()
    with pytest.raises(InputError, match="100% of the targets of targets come twice"):
        as_points(marks, pl.concat([targets, targets]), images)
    with pytest.raises(InputError, match="of the marks of detections come twice"):
        as_boxes(pl.concat([marks, marks.head(150)]), targets, images)
    with pytest.raises(InputError, match="They differ in 'annotator'"):
        as_points(marks, pl.concat(targets.with_columns(annotator=each) for each in (1, 2)), images)
    assert "row 181 repeats row 1" in as_points(marks, pl.concat([targets, targets.head(1)]), images).log.warnings[0]


@pytest.mark.parametrize("heading", ["depth", "Z position (mm)", "Slice Location"])
def test_a_depth_in_both_files_is_used_or_stops_the_run(heading):
    marks = {"image": ["a"], "x": [0], "y": [0], heading: [30], "score": [1]}
    targets = {"image": ["a"], "x": [0], "y": [0], heading: [1]}
    with pytest.raises(InputError, match="would be passed over"):
        froc.match(marks, targets, ["a"], radius=2)
    assert froc.match(marks, targets, ["a"], radius=2, columns={"z": heading}).counts["hits"] == 0
    assert froc.match(marks, targets, ["a"], radius=2, columns="z=none").counts["hits"] == 1


def test_an_unread_angle_or_corner_stops_the_run():
    box = {"cx": [0], "cy": [0], "w": [10], "h": [1]}
    marks = box | {"box_orientation": [90], "score": [1]}
    with pytest.raises(InputError, match="--columns angle=box_orientation"):
        froc.match(marks, box)
    assert froc.match(marks, box, columns="angle=box_orientation").counts["hits"] == 0
    assert froc.match(marks, box, columns="angle=none").counts["hits"] == 1
    three_corners = box | {"corner3_x": [4], "corner3_y": [5]}
    with pytest.raises(InputError, match="another corner in 'corner3_x'"):
        froc.match(three_corners | {"score": [1]}, box)


def test_where_a_target_faces_is_no_angle_of_its_box():
    box = {"x_min": [0], "y_min": [0], "x_max": [10], "y_max": [20]}
    assert froc.match(box | {"score": [1]}, box | {"orientation": [270]}).counts["hits"] == 1
    with pytest.raises(InputError, match="upright"):
        froc.match(box | {"score": [1], "orientation": [10]}, box | {"orientation": [270]})


def test_other_columns_are_listed_and_change_nothing():
    marks = {"x": [0], "y": [0], "score": [1], "notes": ["faint"], "matched": [0]}
    targets = {"x": [0], "y": [0], "radius": [1], "depth": [3], "angle": [30], "weight": ["heavy"]}
    matches = froc.match(marks, targets)
    assert matches.counts["hits"] == 1
    assert {entry.split("'")[1] for entry in matches.log.unused} == {"notes", "matched", "depth", "angle", "weight"}


def test_a_code_for_none_is_no_position():
    with pytest.raises(InputError, match=r"row 2: a coordinate of 3\.4e\+38"):
        froc.match({"x": [0], "y": [0], "score": [1]}, {"x": [0, -3.4e38], "y": [0, -3.4e38]}, radius=1)


def test_a_hit_column_beside_positions_has_a_way_through():
    marks, targets = {"x": [0], "y": [0], "score": [1], "matched": [0]}, {"x": [0], "y": [0]}
    with pytest.raises(InputError, match=r"--radius.*'matched'.*--columns x=none"):
        froc.match(marks, targets)
    assert froc.match(marks, targets, columns="x=none").counts["false_alarms"] == 1


def test_reference_sets_are_sound_and_their_faults_are_found(reference):
    folder = reference / "froc/naip_trees"
    marks, truth = pl.read_csv(folder / "detections.csv"), (folder / "targets.csv", folder / "images.csv")
    matches = froc.match(marks, *truth, radius=6)
    assert not matches.at_chance
    for cause, change in {
        "swapped": {"x": Y, "y": X},
        "flipped": {"y": 255 - Y},
        "scaled": {"x": X * 0.6, "y": Y * 0.6},
        "reversed": {"score": 1 - pl.col("score")},
    }.items():
        with pytest.raises(InputError, match=cause):
            froc.match(marks.with_columns(**change), *truth, radius=6)
    ids = marks["image"].unique().sort()
    assert froc.match(marks.with_columns(pl.col("image").replace(ids, ids.reverse())), *truth, radius=6).at_chance


def test_targets_that_two_people_drew_stop():
    spots = {"x": [50.0 * each for each in range(12)], "y": [7.0] * 12}
    marks = spots | {"score": [0.5] * 12}
    twice = {"x": spots["x"] * 2, "y": [7.0] * 12 + [8.0] * 12, "annotator": ["ann"] * 12 + ["bob"] * 12}
    with pytest.raises(InputError, match="under another 'annotator'"):
        froc.match(marks, twice, radius=3)
    assert froc.match(marks, spots | {"annotator": ["ann", "bob"] * 6}, radius=3).counts["hits"] == 12


@pytest.mark.parametrize(("unmarked", "is_named"), [(range(40, 50), True), (range(0, 50, 5), False)])
def test_marks_that_stop_before_the_last_images_are_named(unmarked, is_named):
    marked = [image for image in range(50) if image not in unmarked]
    marks = {"image": marked, "score": [0.5] * 40, "hit": [True] * 40}
    matches = froc.match(marks, images={"image": list(range(50)), "targets": [1] * 50})
    assert any("have no mark" in warning for warning in matches.log.warnings) == is_named


def test_one_file_in_both_roles_is_named(tmp_path):
    (tmp_path / "marks.csv").write_text("x,y,score\n5,5,0.9\n")
    assert "finds itself" in froc.match(tmp_path / "marks.csv", tmp_path / "marks.csv", radius=2).log.warnings[0]
