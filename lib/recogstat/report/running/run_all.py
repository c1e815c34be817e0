"""The notebook that Run All has just executed, put together from its saved cells and the kernel's transcript."""

from dataclasses import dataclass
from typing import Any

import nbformat
from jupyter_client.jsonutil import json_default

from recogstat.errors import InputError
from recogstat.report.running import templates
from recogstat.report.running.templates import Notebook, has_tag
from recogstat.report.running.transcript import CellRun, Transcript


@dataclass(frozen=True)
class Layout:
    """The cells of a notebook in order, each with its run if it has one."""

    cells: list[tuple[Any, CellRun | None]]
    unsaved: int = 0  # cells that ran, but are not in the notebook's file

    @property
    def runs(self) -> list[CellRun]:
        return [run for _, run in self.cells if run]

    def notebook(self) -> Notebook:
        cells = []
        for cell, run in self.cells:
            if cell.cell_type == "code":
                source = run.source if run else cell.source
                cell = nbformat.v4.new_code_cell(source, metadata=cell.metadata)
                cell.outputs = nbformat.from_dict([encoded(each) for each in run.outputs] if run else [])
            cells.append(cell)
        return nbformat.from_dict({"cells": cells})


def encoded(output: dict[str, Any]) -> dict[str, Any]:
    """With pictures in base 64, as a notebook's file holds them."""
    if "data" not in output:
        return output
    data = {kind: json_default(each) if isinstance(each, bytes) else each for kind, each in output["data"].items()}
    return output | {"data": data}


def lay_out(transcript: Transcript, study: str) -> Layout:
    path = transcript.notebook_path()
    if path:
        saved = templates.read(path).cells
        if any(is_run_of(cell, transcript.runs[0]) for cell in saved):  # the kernel may have been another's
            return from_saved(saved, transcript.runs)
    return from_stock(templates.stock(study).cells, transcript.runs)


def is_run_of(cell: Any, run: CellRun) -> bool:
    return cell.cell_type == "code" and (cell.get("id") == run.id or cell.source == run.source)


def from_saved(saved: list[Any], runs: list[CellRun]) -> Layout:
    """Only cells of the file count, so that one that was tried and deleted leaves no trace."""
    cells: list[tuple[Any, CellRun | None]] = []
    left = list(runs)
    for cell in saved:
        candidates = [run for run in left if is_run_of(cell, run)]
        run = max(candidates, key=lambda each: each.id == cell.get("id"), default=None)
        left = [each for each in left if each is not run]
        cells.append((cell, run))
    ran = [index for index, (_, run) in enumerate(cells) if run]
    for cell, run in cells[ran[0] : ran[-1]]:
        if cell.cell_type == "code" and cell.source.strip() and (run is None or run.failed):
            raise InputError(
                "A cell above failed, or has not run since the parameters were read, so no report was written. "
                "Mend it, save the notebook, and choose Run All."
            )
    return Layout(cells, sum(bool(run.source.strip()) for run in left))


def from_stock(stock: list[Any], runs: list[CellRun]) -> Layout:
    """Under Papermill or nbconvert, the file is unknown, but each cell ran once and in order. The prose is ours."""
    sources = {run.source for run in runs}
    cells: list[tuple[Any, CellRun | None]] = []
    waiting = [run for run in runs if not run.failed]
    for cell in stock:
        if cell.cell_type != "code" or has_tag(cell, "parameters"):
            cells.append((cell, None))
            continue
        while waiting and cell.source in sources and waiting[0].source != cell.source:  # cells that the user added
            cells.append((nbformat.v4.new_code_cell(), waiting.pop(0)))
        was_changed = bool(waiting) and all(waiting[0].source != other.source for other in stock)
        if waiting and (cell.source in sources or was_changed):
            cells.append((cell, waiting.pop(0)))
    return Layout(cells + [(nbformat.v4.new_code_cell(), run) for run in waiting])
