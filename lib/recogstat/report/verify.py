"""Rerun a report, and name whatever differs. Nothing in its folder is executed unless the user names it."""

import glob
import json
import tempfile
from itertools import chain
from pathlib import Path
from typing import Any

from recogstat.errors import InputError
from recogstat.report import parameters
from recogstat.report.comparing import Verdict, compare_folders
from recogstat.report.running import inputs
from recogstat.report.running.run import Execution, Progress, execute, notebook_sha256


def verify(
    report: Path, search: Path | None = None, notebook: Path | None = None, listener: Progress | None = None
) -> Verdict:
    """Inputs that are not where the report says are sought by name and hash under `search`, or beside the report."""
    recorded, verdict = load(report), Verdict()
    study = recorded["study"]
    for name, version in inputs.versions().items():
        if recorded["versions"].get(name, version) != version:
            verdict.notes.append(f"version: {name} was {recorded['versions'][name]} and is {version}")
    if recorded["notebook"] and not notebook:
        raise InputError(
            f"{report} was made by an adapted notebook, which may hold any code and is not run unasked. "
            "Read it, then name it with --notebook FILE."
        )
    if notebook and notebook_sha256(notebook, study) != recorded["notebook"]:
        verdict.differences.append(f"notebook: the hash of {notebook.name} is not the report's, so it was not run")
    found = find_inputs(recorded["inputs"], report, search, verdict)
    if verdict.differences:
        return verdict
    names = parameters.paths_in(study, recorded["parameters"])
    real_paths = {name: str(real_path(name, found, report)) for name in names}
    with tempfile.TemporaryDirectory() as scratch:
        again = Path(scratch) / "report"
        # An adapted notebook may read files of its own, by paths that start where it was run.
        cwd = Path.cwd() if notebook else Path(scratch)
        execute(Execution(study, recorded["parameters"], real_paths, report, cwd, notebook), again, listener)
        compare_folders(report, again, verdict)
    return verdict


def load(report: Path) -> dict[str, Any]:
    """What is needed to rerun a report, checked."""
    path = report / "results.json"
    try:
        results = json.loads(path.read_bytes())
        if results["format"] > inputs.FORMAT:
            raise InputError(f"{path} has format {results['format']}, from a later recogstat. Upgrade to verify it.")
        return {
            "study": results["study"],
            "parameters": parameters.check(results["study"], results["parameters"], lambda name: f"{path}: {name}"),
            "inputs": {str(each["path"]): each["sha256"] for each in results["inputs"]},
            "versions": dict(results["versions"]),
            "notebook": results.get("notebook", {}).get("sha256"),
        }
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is missing or damaged ({error!r}). Name a folder that recogstat wrote.") from None


def find_inputs(hashes: dict[str, str], report: Path, search: Path | None, verdict: Verdict) -> dict[str, Path]:
    found = {}
    for name, digest in hashes.items():
        path = inputs.locate(name, report)
        verdict.inputs += 1
        if is_readable(path) and not search:
            candidates, fault = iter([path]), "has changed"
        else:
            candidates = chain([path], (search or report.parent).rglob(glob.escape(Path(name).name)))
            fault = "is missing or changed. Say where it is with --inputs DIR"
        same = next((each for each in candidates if is_readable(each) and inputs.sha256(each) == digest), None)
        if same:
            found[name] = same
        else:
            verdict.differences.append(f"input: {inputs.shown(name)} {fault}")
    return found


def is_readable(path: Path) -> bool:
    """A pipe would be waited on for ever."""
    return path.is_file() or path.is_dir()


def real_path(name: str, found: dict[str, Path], report: Path) -> Path:
    """A folder of pictures has no hash of its own, and is known by the pictures in it."""
    if name in found:
        return found[name].absolute()
    for inner, path in found.items():
        if Path(inner).is_relative_to(name):
            depth = len(Path(inner).relative_to(name).parts)
            return path.parents[depth - 1].absolute()
    return inputs.locate(name, report)
