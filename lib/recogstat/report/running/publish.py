"""The last steps of a report, the same for the command and for Run All: its page, and its place."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from recogstat.report.parameters import STUDIES, Values
from recogstat.report.running import folder, inputs, stopping
from recogstat.report.running.seal import write_sealed

REPORTS = Path("reports")


def write_page(notebook: Any, into: Path) -> None:
    """Write `report.ipynb` and `report.html`, beside the results and figures that the notebook wrote."""
    import nbformat

    from recogstat.report.page.document import render

    results = json.loads((into / "results.json").read_bytes())
    nbformat.write(notebook, os.fspath(into / "report.ipynb"))
    write_sealed(into / "report.html", render(notebook, into, results["warnings"]))


def default_folder(study: str, values: Values) -> Path:
    """Under `reports`, named after the first input and its folder."""
    first = values[STUDIES[study][0].name]
    if not isinstance(first, list):
        return REPORTS / study
    files = [Path(os.path.normpath(Path(each).absolute())) for each in first]
    stems = "+".join(Path(each.name.removesuffix(".gz")).stem for each in files)
    name = f"{files[0].parent.name}-{stems}".lstrip("-.")
    return REPORTS / (name.encode(errors="replace")[:120].decode(errors="ignore") or study)


def install(new: Path, report: Path, replace: bool, key: str = "") -> Path:
    """Move a report from its staging folder into `report`, and give the folder that it is in.

    Without `replace`, another study's report is left alone, and this one goes into the first of NAME-2, NAME-3 and
    so on that is free. Only now are the inputs' hashes known, which tell one study from another.
    """
    notes = {"key": key, "code": inputs.code_fingerprint()}
    if replace or is_free_for(new, report):
        with stopping.installing(report):
            folder.install(new, report, **notes)
        return report
    number = 1
    while True:
        number += 1
        beside = report.with_name(f"{report.name}-{number}")
        if is_free_for(new, beside):
            with folder.staging(beside) as moved:
                if is_free_for(new, beside):  # another run may have taken it while this one waited
                    return install(new.rename(moved), beside, replace=True, key=key)


def is_free_for(new: Path, report: Path) -> bool:
    return not os.path.lexists(report) or identity(report) == identity(new)


def identity(report: Path) -> list[Any] | None:
    """What two runs share if one only repeats the other."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        results = json.loads((report / "results.json").read_bytes())
        return [results["versions"]["recogstat"], *map(results.get, ("study", "parameters", "inputs", "notebook"))]
    return None
