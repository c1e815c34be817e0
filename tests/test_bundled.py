"""The bundled data is what its scripts make, and lands near the papers' printed numbers."""

import runpy

import numpy as np
import pytest

from recogstat import froc, gallery
from recogstat.report.findings.published import printed
from recogstat.report.running.inputs import DATA


def chevrons(folder):
    return froc.match(folder / "correlation.csv", folder / "targets.csv", folder / "images.csv", radius=6)


def test_chevrons(tmp_path):
    runpy.run_path(DATA / "make_chevrons.py")["main"](tmp_path)
    for matches in (chevrons(DATA / "simulated-chevrons"), chevrons(tmp_path)):
        assert matches.counts["targets"] == printed()["chevrons"]["targets"]
        assert 7 < froc.curve(matches).exposure < 7.3
        for key in ("hits", "false_alarms"):
            assert matches.counts[key] == pytest.approx(printed()["chevrons"][key], rel=0.04)


@pytest.mark.parametrize("number", [1, 2])
def test_faces(tmp_path, number):
    name, table = f"simulated-faces-{number}.npz", printed()[f"technique-{number}"]
    runpy.run_path(DATA / "make_faces.py")["main"](tmp_path)
    np.testing.assert_allclose(*(np.load(each / name)["probe_embeddings"] for each in (tmp_path, DATA)), rtol=1e-6)
    scores = gallery.read(DATA / name)
    assert 100 * gallery.forecast(scores, table["sizes"]).value == pytest.approx(table["actual"], abs=2)
    assert 100 * gallery.paper_experiment(scores).actual == pytest.approx(table["actual"], abs=2)


def test_the_data_is_small():
    assert sum(path.stat().st_size for path in DATA.rglob("*")) < 5e6
