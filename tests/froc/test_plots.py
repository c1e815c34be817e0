"""The figures show the numbers that they are given, the right way up."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from recogstat import froc
from recogstat.froc import plots, posterior, simulate
from recogstat.froc.matching.matches import select
from recogstat.froc.plots import errors


def simulated(seed=0):
    return simulate.Study(images=20).run(np.random.default_rng(seed))


@pytest.mark.parametrize("misses", [False, True])
def test_markers_lie_at_the_detection_probability_or_the_miss_rate(misses):
    marks = {"x": [0, 50, 10, 60], "y": [0, 0, 0, 0], "score": [4, 3, 2, 1]}
    matches = froc.match(marks, {"x": [0, 10, 20, 30], "y": [0, 0, 0, 0]}, radius=1)
    ax = plots.curves([froc.Summary(matches)], [0.5, 1], misses)
    (markers,) = (line for line in ax.lines if line.get_marker() == "o")
    assert markers.get_xydata().tolist() == [[0.5, 0.75 if misses else 0.25], [1, 0.5]]


def test_many_curves_have_no_band_and_a_legend_clear_of_the_axes():
    ax = plots.curves([froc.Summary(simulated(seed), resamples=100) for seed in range(11)], [1])
    ax.figure.draw_without_rendering()
    (legend,) = ax.figure.legends
    assert not ax.collections
    assert [text.get_text() for text in legend.texts][7:9] == ["simulated", "3 more"]
    assert not legend.get_window_extent().overlaps(ax.get_tightbbox())


def test_the_papers_bars_are_one_sigma_each_way():
    matches = simulated()
    counts = matches.counts
    across, up = (bars.get_segments()[-1] for bars in plots.paper_curve(matches, bars=True).collections)
    assert np.ptp(across[:, 0]) == pytest.approx(2 * (counts["false_alarms"] + 1) ** 0.5 / 20)
    assert np.ptp(up[:, 1]) == pytest.approx(2 * posterior.detection_sigma(counts["hits"], counts["targets"]))


def test_a_polygon_is_drawn_by_its_outline_on_the_axes_given():
    triangle = "POLYGON ((0 0, 10 0, 0 20, 0 0))"
    matches = froc.match({"wkt": [triangle], "score": [1]}, {"wkt": [triangle]})
    ax = Figure().add_subplot()
    assert plots.scene(matches, matches.images["image"][0], 0, ax=ax) is ax
    assert {(x, y) for x, y in ax.lines[0].get_xydata() if not np.isnan(x)} == {(0, 0), (10, 0), (0, 20)}
    assert ax.yaxis_inverted()


@pytest.mark.parametrize("longitudes", [[10, 10.01], [179.995, -179.995]])
def test_a_map_has_north_up_and_is_not_torn_at_the_antimeridian(longitudes):
    places = {"longitude": longitudes, "latitude": [-60, -60.005]}
    matches = froc.match(places | {"score": [1, 2]}, places, radius=5)
    ax = plots.scene(matches, matches.images["image"][0], 0)
    assert not ax.yaxis_inverted()
    assert np.ptp(ax.get_xlim()) < 0.1
    assert ax.get_aspect() == pytest.approx(2, abs=0.01)  # a degree of longitude is half as long there


def test_a_crop_is_centred_on_its_box_and_outlines_it():
    box = {"x_min": [100], "y_min": [40], "x_max": [140], "y_max": [60]}
    matches = froc.match(box | {"score": [1]}, box)
    window = errors.window_around(select(matches.targets, np.array([0])), matches, (640, 480))
    assert window.edges == (88, 18, 152, 82)
    crop = errors.outlined(np.zeros((64, 64), np.uint8), window, errors.MISSES, 64)
    rows, columns = np.nonzero(crop[..., 0] > 200)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == pytest.approx((22, 42, 12, 52), abs=1)
