"""What the first release wrote still opens whole. The folders in format-1/ are its own output."""

import json
import shutil
from pathlib import Path

import pytest

from recogstat.report.batch import read_batch


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "stored")


def test_a_froc_report_verifies_and_a_changed_number_does_not(recogstat, stored):
    assert "Verified: 3 inputs" in recogstat("verify", "froc", cwd=stored).stdout
    results = json.loads((stored / "froc/results.json").read_bytes())
    results["systems"]["marks"]["cpm"]["low"] += 0.001
    (stored / "froc/results.json").write_text(json.dumps(results))
    assert "value: systems.marks.cpm.low was" in recogstat("verify", "froc", cwd=stored, status=1).stdout


def test_a_gallery_report_verifies_and_names_the_revised_forecast(recogstat, stored):
    said = recogstat("verify", "gallery", cwd=stored).stdout
    assert "Verified: 1 input" in said
    assert "revised method: systems.scores.forecasts.tail[1].value was" in said


def test_the_batch_file_is_read_and_its_folders_are_known_as_ours(stored):
    jobs = read_batch(stored / "datasets.toml", stored)
    assert (jobs["froc"].parameters["radius"], jobs["gallery"].parameters["sizes"]) == (4, [50, 1000])
