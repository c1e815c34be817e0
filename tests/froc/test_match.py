"""The matcher against a brute-force one. Coordinates are whole numbers, so ties and edge cases are common."""

import math

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from recogstat import InputError, froc

BOX = ["x_min", "y_min", "x_max", "y_max"]
image, klass, score, position = st.sampled_from("AB"), st.sampled_from("pq"), st.integers(0, 4), st.integers(-4, 6)
box = st.tuples(position, position, st.integers(0, 7), st.integers(0, 7)).map(
    lambda b: (b[0], b[1], b[0] + b[2], b[1] + b[3])
)
point = st.tuples(position, position, st.integers(0, 2))


def overlap(a, b, of_mark=False):
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    area_a, area_b = ((c[2] - c[0]) * (c[3] - c[1]) for c in (a, b))
    return shared and shared / (area_a if of_mark else area_a + area_b - shared)


def brute_force(marks, targets, cost, ignores):
    """Hits and false alarms. Rows are (image, class, shape), then a mark's score or whether a target is ignored."""
    pairs = sorted(
        (-mark[3], cost(mark, target), mark[2], target[2], target[4:], m, t)
        for m, mark in enumerate(marks)
        for t, target in enumerate(targets)
        if mark[:2] == target[:2] and not target[3] and cost(mark, target) is not None
    )
    spent, found = set(), set()
    for *_, m, t in pairs:
        if m not in spent and t not in found:
            spent.add(m)
            found.add(t)
    rest = [mark for m, mark in enumerate(marks) if m not in spent]
    return len(found), sum(not any(t[3] and m[:2] == t[:2] and ignores(m, t) for t in targets) for m in rest)


def check(marks, targets, axes, extra, cost, ignores, **options):
    def frame(rows, more):
        return pl.DataFrame(
            [(*row[:2], *row[2], *row[3:]) for row in rows], ["image", "class", *axes, *more], orient="row"
        )

    options["as_given"] = True  # drawn rows often repeat, or line up by luck
    try:
        curves = [
            froc.curve(
                froc.match(frame(marks[::step], ["score"]), frame(targets[::step], extra), ["A", "B"], **options)
            )
            for step in (1, -1)
        ]
    except InputError:
        assert not {mark[1] for mark in marks} & {target[1] for target in targets}
        return
    for curve in curves:
        for threshold, hits, alarms in zip(curve.threshold, curve.hits, curve.false_alarms):
            assert (hits, alarms) == brute_force(
                [mark for mark in marks if mark[3] >= threshold], targets, cost, ignores
            )
        assert (curve.hits[-1], curve.false_alarms[-1]) == brute_force(marks, targets, cost, ignores)


@given(
    st.lists(st.tuples(image, klass, point, score), min_size=6, max_size=30),
    st.lists(st.tuples(image, klass, point, st.sampled_from([0, 0, 0, 1]), st.integers(0, 6)), min_size=4, max_size=15),
)
def test_points(marks, targets):
    def cost(mark, target):
        squared = sum((a - b) ** 2 for a, b in zip(mark[2], target[2]))
        return squared if squared <= target[4] ** 2 else None

    check(marks, targets, ["x", "y", "z"], ["ignore", "radius"], cost, lambda m, t: cost(m, t) is not None)


@given(
    st.lists(st.tuples(image, klass, box, score), min_size=6, max_size=30),
    st.lists(st.tuples(image, klass, box, st.sampled_from([0, 0, 0, 1])), min_size=4, max_size=15),
    st.sampled_from([0.01, 0.1, 0.25, 0.5, 1]),
)
def test_boxes(marks, targets, limit):
    def cost(mark, target):
        return -overlap(mark[2], target[2]) if overlap(mark[2], target[2]) >= limit else None

    marks = [mark for mark in marks if mark[2][:2] != mark[2][2:]]  # a box shrunk to a point is no mark
    assume(marks and any(overlap(target[2], target[2]) for target in targets))
    check(marks, targets, BOX, ["ignore"], cost, lambda m, t: overlap(m[2], t[2], True) >= limit, iou=limit)


def test_a_crowded_scene_far_from_the_origin_with_one_huge_target():
    rng = np.random.default_rng(0)
    marks, targets = (rng.uniform(0, 300, (count, 2)) + 4e6 for count in (3000, 400))
    radii, scores = np.append(rng.uniform(0, 6, 399), 150), rng.random(3000)
    distance = np.linalg.norm(marks[:, None] - targets, axis=2)
    distance[distance > radii] = np.inf
    expected = np.full(400, np.nan)
    for mark in np.argsort(-scores):
        if np.isfinite(distance[mark]).any():
            expected[nearest := distance[mark].argmin()] = scores[mark]
            distance[:, nearest] = np.inf
    matches = froc.match(
        {"x": marks[:, 0], "y": marks[:, 1], "score": scores}, {"x": targets[:, 0], "y": targets[:, 1], "radius": radii}
    )
    np.testing.assert_array_equal(matches.targets["score"], expected)


def test_luna16_rules():
    targets = {"image": ["A"] * 3, "x": [0, 2, 20], "y": [0] * 3, "diameter": [4, 4, -1]}
    marks = {"image": ["A"] * 4 + ["Z"], "x": [1, 0, 24.9, 25, 0], "y": [0] * 5, "score": [5, 4, 3, 2, 1]}
    counts = froc.match(marks, targets, ["A"], preset="luna16").counts
    wanted = {"hits": 3, "hit_marks": 2, "dropped_duplicates": 1, "false_alarms": 1, "unlisted_detections": 1}
    assert wanted.items() <= counts.items()
    crowd = {"x": [99] * 102, "y": [0] * 102, "score": [*range(3, 102), 2, 2, 1]}
    assert froc.match(crowd, targets, ["A"], preset="luna16").counts["capped"] == 3


@pytest.mark.parametrize("latitude", [0, 60])
def test_radii_are_metres_in_longitude_and_latitude(latitude):
    """Along a parallel, a degree is 111,320 m at the equator and 55,800 m at 60° (WGS 84). This one spans 180°."""
    step = 5 / {0: 111_320, 60: 55_800}[latitude]
    marks = {"lon": [-180 + step], "lat": [latitude], "score": [1]}
    hits = [froc.match(marks, {"lon": [180 - step], "lat": [latitude]}, radius=r).counts["hits"] for r in (9.99, 10.01)]
    assert hits == [0, 1]


def test_marks_in_other_units_are_refused():
    spread = np.arange(30.0)
    with pytest.raises(InputError, match="same coordinates"):
        froc.match({"x": spread, "y": spread, "score": spread}, {"x": spread + 4e5, "y": spread}, radius=math.pi)
    with pytest.raises(InputError, match="same coordinates"):
        froc.match({"x": spread / 30, "y": spread / 30, "score": spread}, {"x": spread, "y": spread}, radius=1)


def test_each_mark_and_target_keeps_its_row_and_each_hit_its_target():
    targets = {"image": list("AABB"), "x": [0, None, 0, 9], "y": [0, None, 0, 0], "ignore": [0, 0, 1, 0]}
    targets["image"][1] = "C"
    marks = {"image": list("BBA"), "x": [9, 50, 0], "y": [0, 0, 0], "score": [3, 2, 1]}
    matches = froc.match(marks, targets, list("CBA"), radius=1)
    assert matches.targets["row"].tolist() == [0, 3]
    assert matches.marks["target"].tolist() == [3, -1, 0]
    assert matches.images["file_row"].to_list() == [2, 1, 0]


def test_results_cannot_be_changed_and_inputs_stay_as_they_were():
    marks = {"x": np.zeros(1), "y": np.zeros(1), "score": np.ones(1)}
    matches = froc.match(marks, {"x": [0], "y": [0]}, radius=1)
    for array in (*matches.marks.values(), *matches.hits.values(), matches.is_false_alarm, matches.outcomes):
        assert not array.flags.writeable
    matches.counts["hits"] = 9
    assert matches.counts["hits"] == 1
    assert marks["score"].flags.writeable


def test_several_systems_share_one_rule_and_keep_their_own_logs():
    truth = {"x_min": [0], "y_min": [0], "x_max": [4], "y_max": [4]}
    systems = {"boxes": truth | {"score": [1], "notes": ["x"]}, "points": {"x": [3], "y": [2], "score": [1]}}
    with pytest.raises(InputError, match="--radius"):
        froc.match_systems(systems, truth)
    boxes, points = froc.match_systems(systems, truth, radius=0.5).values()
    assert (boxes.counts["hits"], points.counts["hits"]) == (1, 0)
    assert (len(boxes.log.unused), len(points.log.unused)) == (1, 0)


READINGS = {
    "reader": ["ann", "ann", "bob", "bob"],
    "modality": ["ct"] * 4,
    "image": list("AAAB"),
    "lesion": [2, None, 1, None],
    "hit": [1, 0, 1, 0],
    "score": [5, 4, 3, 2],
}
LESIONS = {"image": ["A", "A"], "lesion": [1, 2], "weight": [0.3, 0.7]}


def test_a_reader_study_gives_each_hit_the_lesion_that_it_names():
    ann, bob = froc.match_systems({"study": READINGS}, LESIONS, ["A", "B"]).values()
    assert (ann.reader, bob.reader, bob.modality) == ("ann", "bob", "ct")
    assert (ann.hits["weight"].tolist(), bob.hits["weight"].tolist()) == ([0.7], [0.3])
    with pytest.raises(InputError, match="match_systems"):
        froc.match(READINGS, LESIONS, ["A", "B"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"lesion": [3, None, 1, None]}, "no lesion '3'"), ({"lesion": [2, 2, 1, None], "hit": [1, 1, 1, 0]}, "twice")],
)
def test_a_hit_must_name_a_lesion_of_its_own(change, cause):
    with pytest.raises(InputError, match=cause):
        froc.match_systems({"study": READINGS | change}, LESIONS, ["A", "B"])


def test_a_longitude_beside_a_box_is_only_a_trait():
    box = {"x_min": [500], "y_min": [500], "x_max": [600], "y_max": [600], "lon": [10], "lat": [50]}
    matches = froc.match(box | {"score": [1]}, box)
    assert (matches.counts["hits"], matches.geographic) == (1, False)


def test_a_system_without_classes_beside_one_with_them():
    spots = {"x": np.arange(20.0) ** 2, "y": np.arange(20.0), "score": np.arange(20)}
    named = spots | {"class": ["oak"] * 19 + ["elm"]}
    systems = froc.match_systems({"named": named, "bare": spots}, spots | {"class": ["oak"] * 20}, radius=0.5)
    assert [each.counts["hits"] for each in systems.values()] == [19, 20]
    assert froc.average_precision(systems["bare"]) == 1
