"""The notebooks stay readable, are what the command runs, and are committed with outputs for nbval to check."""

import re
import subprocess
import sys

import nbformat
import pytest

from recogstat.report.parameters import STUDIES
from recogstat.report.running import templates
from recogstat.report.running.inputs import ROOT


def committed(study):
    return nbformat.read(ROOT / f"notebooks/{study}.ipynb", 4)


def code_cells(study):
    return [cell for cell in committed(study).cells if cell.cell_type == "code"]


@pytest.mark.parametrize("study", STUDIES)
def test_the_command_runs_the_notebook_that_people_read(study):
    assert templates.cleaned(committed(study), study) == templates.stock(study), "run: make notebooks"


@pytest.mark.parametrize("study", STUDIES)
def test_every_notebook_is_committed_executed_with_its_figures(study):
    """nbval passes a notebook without outputs whatever it computes."""
    cells = code_cells(study)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert "error" not in {output.output_type for output in outputs}
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3


@pytest.mark.parametrize(
    ("study", "in_all", "in_a_cell"), [("froc", 150, 15), ("gallery", 150, 15), ("audit", 999, 30)]
)
def test_cells_are_short_and_none_is_folded(study, in_all, in_a_cell):
    lines = {cell.id: len(cell.source.splitlines()) for cell in code_cells(study)}
    assert sum(lines.values()) <= in_all
    for cell in code_cells(study):
        assert lines[cell.id] <= in_a_cell or templates.has_tag(cell, "parameters")  # Papermill takes only one
        assert "jupyter" not in cell.metadata


def test_nbval_fails_when_a_number_changes(tmp_path):
    text = (ROOT / "notebooks/froc.ipynb").read_text("utf-8")
    changed = re.sub(r"( finds \d+\.)(\d)", lambda found: found[1] + str((int(found[2]) + 1) % 10), text, count=1)
    (tmp_path / "changed.ipynb").write_text(changed, "utf-8")
    options = ["--nbval", "--nbval-current-env", "--nbval-sanitize-with", ROOT / "tests/nbval.cfg"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "changed.ipynb"], cwd=tmp_path, capture_output=True, text=True
    )
    assert re.search(r"\b1 failed, \d+ passed", done.stdout), done.stdout
