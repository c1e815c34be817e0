"""nbval passes a notebook without outputs whatever it computes, so these guard the guard."""

import re
import subprocess
import sys

import nbformat
import pytest

from recogstat.report.running.inputs import NOTEBOOKS, ROOT


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_every_notebook_is_committed_executed_with_its_figures(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert {output.output_type for output in outputs} == {"display_data"}
    assert sum("image/png" in output.data for output in outputs) >= 5


def test_nbval_fails_when_a_number_changes(tmp_path):
    text = (NOTEBOOKS / "froc.ipynb").read_text("utf-8")
    changed = re.sub(
        r"(the detector finds \d+\.)(\d)", lambda found: found[1] + str((int(found[2]) + 1) % 10), text, count=1
    )
    (tmp_path / "changed.ipynb").write_text(changed, "utf-8")
    options = ["--nbval", "--nbval-current-env", "--nbval-sanitize-with", ROOT / "tests/nbval.cfg"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "changed.ipynb"], cwd=tmp_path, capture_output=True, text=True
    )
    assert re.search(r"\b1 failed, \d+ passed", done.stdout), done.stdout
