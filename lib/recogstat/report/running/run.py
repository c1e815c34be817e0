"""Running a study's notebook with Papermill, into a report folder."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from recogstat import progress
from recogstat.errors import InputError
from recogstat.report.parameters import Values, paths_in, with_paths
from recogstat.report.running import folder, inputs, publish
from recogstat.report.running.kernel import kernel

Progress = Callable[[float | None, str], None]  # the share of cells done, or None with word from inside a cell


@dataclass(frozen=True)
class Job:
    """A report to make. Paths among the parameters are relative to `cwd`, and the others are absolute."""

    study: str
    parameters: Values
    folder: Path
    cwd: Path
    notebook: Path | None = None  # an adapted one
    replace: bool = True  # whether another study's report in `folder` gives way

    def check(self) -> None:
        """What can be refused before a kernel starts."""
        for name in paths_in(self.study, self.parameters):
            inputs.check_exists(name, self.cwd)
        if self.notebook:
            inputs.check_exists(str(self.notebook), self.cwd)
            notebook_sha256(self.notebook, self.study)
        if self.replace:
            folder.refuse_foreign(self.folder, ("report.html", "report.ipynb", "results.json"))
        folder.refuse_unwritable(self.folder if self.replace else self.folder.parent)


@dataclass(frozen=True)
class Execution:
    """One run of a notebook, for a report that will live in `home`."""

    study: str
    recorded: Values  # the parameters as the report shows them
    real_paths: dict[str, str]  # by their recorded names
    home: Path
    cwd: Path
    notebook: Path | None


@dataclass(frozen=True)
class Built:
    results: dict[str, Any]
    folder: Path
    skipped: bool


def build(job: Job, listener: Progress | None = None, skip_unchanged: bool = False) -> Built:
    recorded = with_paths(job.study, job.parameters, lambda name: inputs.portable(job.cwd / name, job.folder))
    real_paths = dict(zip(paths_in(job.study, recorded), paths_in(job.study, job.parameters)))
    made_from: list[Any] = [job.study, recorded, inputs.code_fingerprint(), inputs.versions()]
    if job.notebook:
        made_from.append(notebook_sha256(job.notebook, job.study))
    key = hashlib.sha256(json.dumps(made_from).encode()).hexdigest()
    with folder.staging(job.folder) as new:
        skipped = skip_unchanged and is_current(job.folder, key)
        report = job.folder
        if not skipped:
            job.check()
            execute(Execution(job.study, recorded, real_paths, job.folder, job.cwd, job.notebook), new, listener)
            report = publish.install(new, job.folder, job.replace, key)
        return Built(json.loads((report / "results.json").read_bytes()), report, skipped)


def notebook_sha256(path: Path, study: str) -> str | None:
    """The hash of an adapted notebook, or None if it is ours unchanged."""
    from recogstat.report.running import templates

    return templates.sha256_if_adapted(templates.adapted(path, study), study)


def is_current(report: Path, key: str) -> bool:
    if folder.manifest(report).get("key") != key or folder.changed_files(report):
        return False
    recorded = json.loads((report / "results.json").read_bytes())["inputs"]
    found = [(inputs.locate(each["path"], report), each["sha256"]) for each in recorded]
    return all(path.exists() and inputs.sha256(path) == digest for path, digest in found)


def execute(run: Execution, into: Path, listener: Progress | None) -> None:
    """Write a report's files `into` a new folder."""
    into.mkdir()
    digest = notebook_sha256(run.notebook, run.study) if run.notebook else None
    context = {"into": str(into), "home": str(run.home), "real_paths": run.real_paths, "notebook": digest}
    with kernel({inputs.CONTEXT: json.dumps(context)}, run.cwd) as manager:
        from recogstat.report.running import templates  # it loads while the kernel boots

        source = templates.adapted(run.notebook, run.study) if run.notebook else templates.stock(run.study)
        executed = run_cells(source, run, manager, listener or (lambda share, message: None))
    if not (into / "results.json").exists():
        raise RuntimeError("The notebook wrote no results. Its last cell must call report.finish().")
    publish.write_page(templates.cleaned(executed, run.study, run.recorded, keep_outputs=True), into)


def run_cells(notebook: Any, run: Execution, manager: Any, listener: Progress) -> Any:
    import papermill

    def on_stderr(text: str) -> None:
        for line in text.splitlines():
            if line.startswith(progress.PREFIX):
                listener(None, line.removeprefix(progress.PREFIX))

    try:
        return papermill.execute_notebook(
            notebook,
            None,
            run.recorded,
            kernel_name="python3",
            progress_bar=False,
            km=manager,
            stderr_file=SimpleNamespace(write=on_stderr, flush=lambda: None),
            on_cell_start=lambda cell, cell_index: listener(cell_index / len(notebook.cells), ""),
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        if error.ename == MemoryError.__name__:
            raise RuntimeError(f"The machine ran out of memory. {error.evalue}") from None
        details = re.sub(r"\x1b\[[\d;]*m", "", str(error))  # without the traceback's colours
        raise RuntimeError(f"{run.notebook or f'The {run.study} notebook'} failed. {details}") from None
