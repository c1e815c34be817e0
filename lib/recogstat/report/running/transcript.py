"""What the cells of an open notebook have shown. A kernel cannot see its own notebook, so it takes notes."""

import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from IPython.core.getipython import get_ipython

from recogstat.errors import InputError
from recogstat.report.findings.finding import Finding

SECONDS_FOR_CELLS_TO_ARRIVE = 2


@dataclass
class CellRun:
    """The last run of one cell."""

    source: str = ""
    id: str | None = None  # JupyterLab sends one, and Papermill does not
    outputs: list[dict[str, Any]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    files: dict[str, Any] = field(default_factory=dict)  # text or a frame, by its path in the report's folder
    failed: bool = False


class Transcript:
    """Follows the kernel from the cell that creates it. A cell that is run again replaces its earlier run."""

    following: ClassVar["Transcript | None"] = None

    def __init__(self) -> None:
        self.finished: list[CellRun] = []
        self.current = CellRun()
        self.shell: Any = get_ipython()
        if Transcript.following:
            Transcript.following.stop()
        if hasattr(self.shell, "kernel"):
            self.start()

    @property
    def runs(self) -> list[CellRun]:
        return [*self.finished, self.current]

    def start(self) -> None:
        Transcript.following = self
        self.shell.events.register("pre_run_cell", self.before_cell)
        self.shell.events.register("post_run_cell", self.after_cell)
        self.shell.display_pub.register_hook(self.on_display)

    def stop(self) -> None:
        Transcript.following = None
        self.shell.events.unregister("pre_run_cell", self.before_cell)
        self.shell.events.unregister("post_run_cell", self.after_cell)
        self.shell.display_pub.unregister_hook(self.on_display)
        self.stop_copying_prints()

    def before_cell(self, cell: Any) -> None:
        self.current = CellRun(cell.raw_cell, cell.cell_id)
        if cell.cell_id:
            self.finished = [run for run in self.finished if run.id != cell.cell_id]
        sys.stdout = Copying(sys.stdout, self.current)

    def after_cell(self, result: Any) -> None:
        self.stop_copying_prints()
        run = self.current
        run.source, run.id, run.failed = result.info.raw_cell, result.info.cell_id, not result.success
        if result.result is not None:
            data, metadata = self.shell.display_formatter.format(result.result)
            run.outputs.append({"output_type": "display_data", "data": data, "metadata": metadata})
        self.finished.append(run)
        self.current = CellRun()

    def on_display(self, message: dict[str, Any]) -> dict[str, Any]:
        if message["msg_type"] == "display_data":
            shown = {key: message["content"][key] for key in ("data", "metadata")}
            self.current.outputs.append({"output_type": "display_data", **shown})
        return message

    def stop_copying_prints(self) -> None:
        if isinstance(sys.stdout, Copying):
            sys.stdout = sys.stdout.stream

    def notebook_path(self) -> Path | None:
        """The file of the open notebook, where JupyterLab or VS Code tells it."""
        variables = self.shell.user_ns if self.shell else {}
        name = variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
        if not (name and self.current.id):
            return None
        return next((path for path in (Path(name), Path(Path(name).name)) if path.is_file()), None)


def halt_after_errors() -> None:
    """JupyterLab sends Run All's cells one by one, and a kernel skips only those that have arrived when one fails.

    A mistake in a parameter fails so soon that the later cells would still run, on the results of the run before.
    """
    shell = get_ipython()
    if shell:
        shell.events.register("post_run_cell", wait_for_later_cells)


def wait_for_later_cells(result: Any) -> None:
    if isinstance(result.error_in_exec, InputError) and result.info.cell_id:
        time.sleep(SECONDS_FOR_CELLS_TO_ARRIVE)


class Copying:
    """Stands in for stdout, and copies what is printed into a cell's run."""

    def __init__(self, stream: Any, run: CellRun) -> None:
        self.stream, self.run = stream, run

    def write(self, text: str) -> int:
        outputs = self.run.outputs
        if not outputs or outputs[-1]["output_type"] != "stream":
            outputs.append({"output_type": "stream", "name": "stdout", "text": ""})
        outputs[-1]["text"] += text
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
