"""Notebooks as people use them: open in JupyterLab, under plain Papermill, and adapted."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import unquote

import nbformat
import pytest
from jupyter_core.utils import run_sync

from recogstat import InputError
from recogstat.report.running import templates
from recogstat.report.running.kernel import kernel

FILES = 'detections = "marks.csv"\ntargets = "truth.csv"\nimages = "images.csv"\nradius = 2'
FLAGS = "froc --detections marks.csv --targets truth.csv --images images.csv --radius 2".split()  # noqa: SIM905


def filled(settings, *own_cells):
    """The FROC notebook with lines added to its parameters, and cells added before its last."""
    notebook = templates.stock("froc")
    (parameters,) = (cell for cell in notebook.cells if templates.has_tag(cell, "parameters"))
    parameters.source += "\n" + settings
    notebook.cells[-1:-1] = own_cells
    return notebook


@contextmanager
def lab(path):
    """Gives a function that runs cells as JupyterLab does, with their ids, and returns the last one's outputs."""
    with kernel({"JPY_SESSION_NAME": str(path)}, path.parent) as manager:
        client = manager.client()
        client.start_channels()
        run_sync(client.wait_for_ready)(60)

        def run(cells):
            for cell in (each for each in cells if each.cell_type == "code"):
                content = {"code": cell.source, "silent": False}
                client.shell_channel.send(client.session.msg("execute_request", content, metadata={"cellId": cell.id}))
                outputs, started = [], False
                while True:
                    message = run_sync(client.get_iopub_msg)(timeout=120)
                    started = started or message["msg_type"] == "execute_input"
                    if started and message["content"].get("execution_state") == "idle":
                        break
                    if message["msg_type"] in ("error", "display_data"):
                        outputs.append(message["content"])
                if outputs and "traceback" in outputs[-1]:
                    break
            return outputs

        yield run


def linked(outputs, start):
    return start / unquote(re.search(r'href="([^"]*)"', outputs[-1]["data"]["text/html"])[1])


def test_run_all_writes_the_report_that_the_command_writes(recogstat, write_study, tmp_path):
    write_study(tmp_path)
    notebook = filled(FILES.replace('"marks', f'"{tmp_path}/marks'))
    nbformat.write(notebook, tmp_path / "open.ipynb")
    with lab(tmp_path / "open.ipynb") as run:
        (mistake,) = run(filled(FILES.replace("truth", "thruth")).cells)
        message = f"thruth.csv: no such file or folder. Check the path. Relative paths start at {tmp_path}."
        assert mistake["traceback"] == [message]

        run(notebook.cells[:-1])
        run([nbformat.v4.new_code_cell("print('tried, then deleted')")])
        run([cell for cell in notebook.cells if "report.show" in cell.source][1:2])  # one cell, a second time
        page = linked(run(notebook.cells[-1:]), tmp_path)

        outputs = run([*notebook.cells[:5], notebook.cells[-1]])
        assert "choose Run All" in outputs[-1]["traceback"][0]
    recogstat(*FLAGS, "--out", "reports/by-command", cwd=tmp_path)
    assert page.read_text("utf-8") == (tmp_path / "reports/by-command/report.html").read_text("utf-8")
    assert not any(str(tmp_path) in path.read_text("utf-8") for path in page.parent.rglob("*.*"))
    cited = re.findall(r"tables/[\w-]+\.csv", page.read_text("utf-8"))
    assert all((page.parent / name).is_file() for name in cited)


def test_an_adapted_notebook(recogstat, results, write_study, tmp_path):
    write_study(tmp_path)
    recogstat("new", "froc", "mine.ipynb", cwd=tmp_path)
    assert "already there" in recogstat("new", "froc", "mine.ipynb", cwd=tmp_path, status=2).stderr
    own = nbformat.v4.new_code_cell('open("ran", "w").close()\nprint("Limit:", limit)')
    left_behind = f'folder = "{tmp_path}"\ntitle = "Left behind"\nby = folder\nby = None\nlimit = 7'
    notebook = filled(f"{FILES}\n{left_behind}", nbformat.v4.new_markdown_cell("## Our own question"), own)
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    with lab(tmp_path / "mine.ipynb") as run:
        by_run_all = linked(run(notebook.cells), tmp_path).parent
    files = FILES.replace("radius = 2", 'radius = 3\nnotebook = "mine.ipynb"')
    (tmp_path / "b.toml").write_text(f'[datasets.one]\nstudy = "froc"\n{files}')
    recogstat("batch", "b.toml", "--out", "out", cwd=tmp_path)
    page = (tmp_path / "out/one/report.html").read_text("utf-8")
    assert re.search(r"Our own question</h2>\s*<pre>Limit: 7", page)
    written = "".join(path.read_text("utf-8") for path in (tmp_path / "out").rglob("*.*"))
    assert "Left behind" not in written
    assert str(tmp_path) not in written
    assert results(tmp_path / "out/one")["notebook"] == results(by_run_all)["notebook"]

    (tmp_path / "ran").unlink()
    assert "--notebook FILE" in recogstat("verify", by_run_all, cwd=tmp_path, status=2).stderr
    own.source += "  # changed"
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    assert (
        "was not run" in recogstat("verify", by_run_all, "--notebook", "changed.ipynb", cwd=tmp_path, status=1).stdout
    )
    assert not (tmp_path / "ran").exists()
    recogstat("verify", by_run_all, "--notebook", "mine.ipynb", cwd=tmp_path)
    assert (tmp_path / "ran").exists()


def test_plain_papermill_runs_and_refuses_a_misspelt_parameter(recogstat, write_study, tmp_path):
    write_study(tmp_path)
    files = "-p detections marks.csv -p targets truth.csv -p images images.csv -p rates 0.5,1 -p radius 2 -p out r"
    command = [sys.executable, "-m", "papermill", templates.FOLDER / "froc.ipynb", "out.ipynb"]
    subprocess.run([*command, *files.split()], cwd=tmp_path, check=True, capture_output=True)
    assert "50.0% of the 4 targets" in (tmp_path / "out.ipynb").read_text("utf-8")
    assert "Verified" in recogstat("verify", "r", cwd=tmp_path).stdout
    typo = subprocess.run([*command, "-p", "detection", "marks.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert typo.returncode
    assert "Did you mean detections?" in typo.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a whole Jupyter notebook"),
        ("[1]", "not a whole Jupyter notebook"),
        (json.dumps(nbformat.v4.new_notebook()), "no cell with the tag"),
        (json.dumps(nbformat.v4.new_notebook(metadata={"recogstat": {"study": "gallery"}})), "of the gallery study"),
        (json.dumps(filled("radius = = 2")), "of the parameters cell"),
    ],
    ids=["empty", "list", "untagged", "other study", "syntax"],
)
def test_a_notebook_that_cannot_be_run_is_named(tmp_path, content, message):
    (tmp_path / "mine.ipynb").write_text(content)
    with pytest.raises(InputError, match=message):
        templates.adapted(tmp_path / "mine.ipynb", "froc")
