"""What is resampled: groups, runs of neighbours, or images."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from recogstat import froc
from recogstat.froc.runs import natural_order
from recogstat.froc.simulate import Study

ALIKE = {"targets": 3, "clustering": 0.5, "difficulty": 0.4}


def patients(rng, count=30, size=6):
    return Study(count * size, **ALIKE).run(rng, groups=np.repeat(np.arange(count), size))


def with_images(matches, **columns):
    return replace(matches, images=matches.images.drop("group", strict=False).with_columns(**columns))


def test_groups_are_resampled_whole():
    """Five copies of each image tell no more than one, if they are known to be copies."""
    single = Study(60, **ALIKE).run(np.random.default_rng(0))
    marks, targets = (
        {key: np.repeat(values, 5) for key, values in rows.items()}
        | {"image": (5 * rows["image"][:, None] + np.arange(5)).ravel()}
        for rows in (single.marks, single.targets)
    )
    images = pl.DataFrame({"image": np.arange(300).astype(str), "group": (np.arange(300) // 5).astype(str)})
    copied = froc.Summary(replace(single, images=images, marks=marks, targets=targets))
    assert (copied.units.kind, copied.units.count) == ("groups", 60)
    for figure in (froc.Summary.cpm, froc.Summary.average_precision, lambda each: each.at_threshold(-4).rate):
        expected, found = figure(froc.Summary(single)), figure(copied)
        assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.15)


def test_intervals_hold_with_a_few_skewed_groups():
    """A quick version of the benchmark. The limit is three standard errors under 95%."""
    rng, held = np.random.default_rng(0), []
    for seed in range(200):
        groups = np.repeat(np.arange(12), np.ceil(rng.lognormal(1, 1, 12)).astype(int))
        study = Study(len(groups), **ALIKE)
        found = froc.detection_probability(study.run(rng, groups=groups), [4], resamples=200, seed=seed)[0]
        held.append(found.low <= study.truth(4.0) <= found.high)
    assert 0.90 < np.mean(held) < 0.995


@pytest.mark.parametrize(
    ("groups", "kind", "count", "unused"),
    [
        (list("aabbccddeeff"), "groups", 6, 0),
        ([*"aabbccdd", None, None, "", ""], "groups", 8, 0),
        (list("aaaabbbbcccc"), "images", 12, 3),
        (list("abcdefghijkl"), "images", 12, 0),
    ],
)
def test_blank_few_and_single_groups(groups, kind, count, unused):
    units = froc.Summary(with_images(Study(12).run(np.random.default_rng(0)), group=pl.Series(groups))).units
    assert (units.kind, units.count, units.unused_groups) == (kind, count, unused)


def test_alike_neighbours_are_found_by_id_or_by_file_order():
    rng = np.random.default_rng(0)
    matches = patients(rng, 10, 20)
    frames = pl.Series([f"frame_{number}.png" for number in range(200)])
    shuffled = frames.gather(rng.permutation(200))
    by_id = froc.Summary(with_images(matches, image=frames))
    by_file = froc.Summary(with_images(matches, image=shuffled, file_row=np.arange(200)))
    hidden = froc.Summary(with_images(matches, image=shuffled))
    assert (by_id.units.kind, by_id.units.ordered_by) == ("runs", "id")
    assert (by_file.units.kind, by_file.units.ordered_by) == ("runs", "file")
    assert hidden.units.kind == "images"
    assert (np.diff(by_id.units.of_image) >= 0).all()
    assert by_id.cpm().high - by_id.cpm().low > 1.3 * (hidden.cpm().high - hidden.cpm().low)


def test_numbers_in_ids_are_ordered_as_numbers():
    ids = ["v1_f9", "v1_f010", "v1_f11", "v2_f1", "v10_f1"]
    assert pl.Series(ids[::-1]).gather(natural_order(pl.Series(ids[::-1]))).to_list() == ids


@pytest.mark.parametrize("design", [ALIKE, {"targets": 0.1, "last_rate": 0.1}, {"clustering": 10}])
def test_independent_images_are_seldom_taken_for_runs(design):
    rng = np.random.default_rng(0)
    assert sum(froc.Summary(Study(120, **design).run(rng)).units.kind == "runs" for _ in range(100)) <= 2


def test_listing_the_empty_images_first_makes_no_runs():
    rng = np.random.default_rng(0)
    alarms = np.repeat(np.arange(1000), rng.poisson(np.repeat([4, 1], 500)))
    hits = 500 + np.flatnonzero(rng.random(500) < 0.7)
    marks = {"image": np.append(alarms, hits), "hit": np.repeat([0, 1], [len(alarms), len(hits)])}
    marks["score"] = rng.random(len(marks["hit"]))
    matches = froc.match(marks, images={"image": range(1000), "targets": np.repeat([0, 1], 500)})
    assert froc.Summary(matches).units.kind == "images"


def test_the_user_can_say_that_each_image_stands_alone():
    marks = {"image": range(50), "score": [1] * 50, "hit": [1] * 50}
    images = {"image": range(100), "targets": [1] * 100}
    assert froc.Summary(froc.match(marks, images=images)).units.kind == "runs"
    assert froc.Summary(froc.match(marks, images=images, group="image")).units.kind == "images"


def test_kaist_is_resampled_by_video_or_else_in_runs(reference):
    """By video, the jackknife's t interval is 4.7% to 10.4%. Taking frames as independent gives 6.3% to 9.2%."""
    folder = reference / "froc" / "kaist"
    matches = froc.match(folder / "MLPD_result.json", folder / "KAIST_annotation.json", preset="kaist")
    by_video, in_runs = froc.Summary(matches), froc.Summary(with_images(matches))
    assert (by_video.units.kind, by_video.units.count, in_runs.units.kind) == ("groups", 16, "runs")
    video, runs = by_video.log_average_miss_rate(), in_runs.log_average_miss_rate()
    assert (video.low, video.high) == pytest.approx((0.047, 0.104), abs=0.004)
    assert runs.low < 0.047 and 0.104 < runs.high < runs.low + 2 * (0.104 - 0.047)
