import numpy as np
import pytest
from PIL import Image

from recogstat import InputError, froc
from recogstat.report.running.inputs import DATA

TEMPLATE = Image.open(DATA / "simulated-chevrons/template.png")


def test_each_turned_chevron_gets_one_mark_at_its_centre():
    scene = Image.new("L", (61 * 5, 61))
    for index, heading in enumerate([0, 35, 90, 180, 250]):
        tile = Image.new("L", (61, 61))
        tile.paste(TEMPLATE, (17, 22))
        scene.paste(tile.rotate(heading, Image.Resampling.BILINEAR), (61 * index, 0))
    noisy = np.asarray(scene) + np.random.default_rng(0).normal(0, 3, (61, 305))
    marks = froc.detect(noisy, np.asarray(TEMPLATE), threshold=0.85, spacing=8, headings=range(0, 360, 5))
    assert sorted(marks["x"]) == pytest.approx(30 + 61 * np.arange(5), abs=0.5)
    assert marks["y"] == pytest.approx([30] * 5, abs=0.5)


def test_headings_run_anticlockwise():
    pattern = np.asarray(TEMPLATE)
    scene = np.pad(np.asarray(TEMPLATE.rotate(30, Image.Resampling.BILINEAR, expand=True)), 15)
    found = [len(froc.detect(scene, pattern, threshold=0.9, headings=[each])["x"]) for each in (30, -30)]
    assert found == [1, 0]


def test_a_flat_peak_gets_one_mark():
    assert len(froc.detect(np.zeros((6, 6)), np.eye(2), threshold=0)["x"]) == 1


def test_headings_are_checked():
    with pytest.raises(InputError, match="angles in degrees"):
        froc.detect(np.eye(9), np.eye(3), headings=[])
