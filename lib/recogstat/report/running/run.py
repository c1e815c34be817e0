"""Running a study's notebook with Papermill, into a report folder."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from recogstat.errors import InputError
from recogstat.report.parameters import Values, paths_in, with_paths
from recogstat.report.running import folder, inputs
from recogstat.report.running.kernel import kernel

Progress = Callable[[float | None, str], None]  # the share of cells done, or None with word from inside a cell


@dataclass(frozen=True)
class Job:
    """Paths among the parameters are relative to `cwd`. `folder` is absolute."""

    study: str
    parameters: Values
    folder: Path
    cwd: Path

    def check(self) -> None:
        """What can be refused before a kernel starts."""
        for name in paths_in(self.study, self.parameters):
            if not (self.cwd / name).exists():
                raise InputError(f"{name}: no such file or folder. Check the path.")
        folder.refuse_foreign(self.folder, ("report.html", "report.ipynb", "results.json"))


def build(job: Job, progress: Progress | None = None, skip_unchanged: bool = False) -> tuple[dict[str, Any], bool]:
    """The report's results, and whether it had to be made anew."""
    recorded = with_paths(job.study, job.parameters, lambda name: inputs.portable(job.cwd / name, job.folder))
    places = dict(zip(paths_in(job.study, recorded), paths_in(job.study, job.parameters)))
    code = inputs.code_fingerprint(job.study)
    key = hashlib.sha256(json.dumps([job.study, recorded, code, inputs.versions()]).encode()).hexdigest()
    with folder.staging(job.folder) as new:
        fresh = not (skip_unchanged and is_current(job.folder, key))
        if fresh:
            job.check()
            execute(job.study, recorded, places, job.folder, job.cwd, new, progress)
            folder.install(new, job.folder, key=key, code=code)
        return json.loads((job.folder / "results.json").read_bytes()), fresh


def is_current(report: Path, key: str) -> bool:
    if folder.manifest(report).get("key") != key or folder.changed_files(report):
        return False
    recorded = json.loads((report / "results.json").read_bytes())["inputs"]
    found = [(inputs.locate(each["path"], report), each["sha256"]) for each in recorded]
    return all(path.exists() and inputs.sha256(path) == digest for path, digest in found)


def execute(
    study: str, recorded: Values, places: dict[str, str], home: Path, cwd: Path, into: Path, progress: Progress | None
) -> None:
    """Write a report's files `into` a new folder. `places` gives the real path behind each recorded one."""
    into.mkdir()
    context = {"into": str(into), "home": str(home), "places": places}
    with kernel({inputs.CONTEXT: json.dumps(context)}, cwd) as manager:
        # These load while the kernel boots.
        import nbformat
        import papermill

        from recogstat.report.page import html

        source = nbformat.read(inputs.NOTEBOOKS / f"{study}.ipynb", as_version=4)
        for cell in source.cells:
            if cell.cell_type == "code":
                cell.outputs = []
        tell = progress or (lambda share, message: None)
        words = SimpleNamespace(write=lambda text: tell(None, text.strip().rpartition("\n")[2]), flush=lambda: None)
        try:
            notebook = papermill.execute_notebook(
                source,
                None,
                recorded,
                kernel_name="python3",
                progress_bar=False,
                km=manager,
                stdout_file=words,
                on_cell_start=lambda cell, cell_index: tell(cell_index / len(source.cells), ""),
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            raise RuntimeError(f"The {study} notebook failed. {error}") from None
    if not (into / "results.json").exists():
        raise RuntimeError(f"The {study} notebook stopped before its last cell.")
    tidy(notebook)
    nbformat.write(notebook, os.fspath(into / "report.ipynb"))
    (into / "report.html").write_text(html.render(notebook), encoding="utf-8", newline="\n")


def tidy(notebook: Any) -> None:
    """Drop timings, progress and library warnings, which differ between runs and can hold local paths."""
    notebook.metadata.pop("papermill", None)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {key: cell.metadata[key] for key in ("jupyter", "tags") if cell.metadata.get(key)}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
