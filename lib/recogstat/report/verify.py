"""Rerun a report with the installed notebooks, and name whatever differs. Nothing in its folder is executed."""

import csv
import glob
import json
import math
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from recogstat.errors import InputError
from recogstat.report import parameters
from recogstat.report.running import folder, inputs
from recogstat.report.running.run import Progress, execute

RELATIVE, ABSOLUTE = 1e-6, 1e-9


@dataclass
class Verdict:
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    inputs: int = 0
    numbers: int = 0


def load(report: Path) -> dict[str, Any]:
    path = report / "results.json"
    try:
        results = json.loads(path.read_bytes())
        if results["format"] > inputs.FORMAT:
            raise InputError(f"{path} has format {results['format']}, from a later recogstat. Upgrade to verify it.")
        results["parameters"] = parameters.check(results["study"], results["parameters"], f"{path}: ".__add__)
        results["inputs"] = {each["path"] + "": each["sha256"] for each in results["inputs"]}
        results["versions"] = dict(results["versions"])
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is missing or damaged ({error!r}). Name a folder that recogstat wrote.") from None
    return results


def verify(report: Path, search: Path | None = None, progress: Progress | None = None) -> Verdict:
    """Inputs that are not where the report says are sought by name and hash under `search`, or beside the report."""
    recorded, verdict, found = load(report), Verdict(), {}
    for name, version in inputs.versions().items():
        if recorded["versions"].get(name, version) != version:
            verdict.notes.append(f"version: {name} was {recorded['versions'][name]} and is {version}")
    for name, digest in recorded["inputs"].items():
        path = found[name] = inputs.locate(name, report)
        verdict.inputs += 1
        if (path.is_file() or path.is_dir()) and not search:
            if inputs.sha256(path) != digest:
                verdict.differences.append(f"input: {inputs.shown(name)} has changed")
            continue
        others = chain([path], (search or report.parent).rglob(glob.escape(Path(name).name)))
        if same := next((each for each in others if each.exists() and inputs.sha256(each) == digest), None):
            found[name] = same
        else:
            verdict.differences.append(
                f"input: {inputs.shown(name)} is missing or changed. Say where it is with --inputs DIR"
            )
    if verdict.differences:
        return verdict
    places = {
        name: str(place_of(name, found, report))
        for name in parameters.paths_in(recorded["study"], recorded["parameters"])
    }
    with tempfile.TemporaryDirectory() as scratch:
        again = Path(scratch) / "report"
        execute(recorded["study"], recorded["parameters"], places, report, Path(scratch), again, progress)
        compare_folders(report, again, recorded["study"], verdict)
    return verdict


def place_of(name: str, found: dict[str, Path], report: Path) -> Path:
    """A folder of pictures is known by the pictures in it."""
    for inner, path in found.items():
        if Path(inner).is_relative_to(name) and (inner == name or name not in found):
            return [path, *path.parents][len(Path(inner).relative_to(name).parts)].absolute()
    return inputs.locate(name, report)


def compare_folders(report: Path, again: Path, study: str, verdict: Verdict) -> None:
    # Another release may word things differently and add to them. The numbers that were recorded must still hold.
    written = folder.manifest(report)
    same_code = written.get("code") in (None, inputs.code_fingerprint(study))
    if not same_code:
        verdict.notes.append("version: the report was made by other code, so its wording is not compared")
    old, new = (json.loads((each / "results.json").read_bytes()) for each in (report, again))
    if {each["sha256"] for each in new["inputs"]} - {each["sha256"] for each in old["inputs"]}:
        verdict.differences.append("input: the rerun read a file that the report does not list")
    for key in (new | old if same_code else old).keys() - {"format", "parameters", "inputs", "versions"}:
        verdict.differences += differences(old.get(key), new.get(key), key, verdict, same_code)
    for table in sorted((again / "tables").glob("*.csv")):
        if (report / "tables" / table.name).exists():
            before, after = (columns(each / "tables" / table.name) for each in (report, again))
            verdict.differences += differences(before, after, f"tables/{table.name}", verdict, same_code)
    if same_code and (report / "report.html").exists():
        for said, says in zip_longest(visible(report), visible(again), fillvalue=""):
            if said != says:
                verdict.differences.append(f"report.html: it says {said[:200]!r}, and the rerun says {says[:200]!r}")
                break
    if not written["files"]:
        verdict.notes.append(f"file: {folder.MANIFEST} is missing, so an edited figure would go unnoticed")
        verdict.differences += [
            f"file: {name} is missing" for name in folder.files_in(again) if not (report / name).exists()
        ]
    for name in folder.changed_files(report):
        # JupyterLab rewrites a notebook that is only opened.
        (verdict.notes if name == "report.ipynb" else verdict.differences).append(f"file: {name} was edited or removed")
    verdict.differences.sort(key=lambda line: not line.startswith("value: systems"))


def differences(old: Any, new: Any, where: str, verdict: Verdict, strict: bool) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old if strict else old:
            yield from differences(old.get(key), new.get(key), f"{where}.{key}", verdict, strict)
    elif isinstance(old, list) and isinstance(new, list) and (len(old) == len(new) or not strict):
        for index, (before, after) in enumerate(zip_longest(old, new[: len(old)])):
            yield from differences(before, after, f"{where}[{index}]", verdict, strict)
    elif isinstance(old, int | float) and isinstance(new, int | float):
        verdict.numbers += 1
        if not (old == new if isinstance(new, int) else math.isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE)):
            yield f"value: {where} was {old!r} and is {new!r}"
    elif old != new and (strict or not isinstance(old, str)):
        yield f"value: {where} was {str(old)[:100]} and is {str(new)[:100]}"


def columns(path: Path) -> dict[str, list[Any]]:
    def value(cell: str) -> Any:
        return float(cell) if re.fullmatch(r"-?\d+(\.\d+)?([eE][+-]?\d+)?", cell) else cell

    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return {heading: list(map(value, cells)) for heading, *cells in zip_longest(*csv.reader(file), fillvalue="")}


def visible(report: Path) -> list[str]:
    """The page's pieces of text, without its code, style and provenance."""
    page = (report / "report.html").read_text("utf-8", "replace")
    page = re.sub(r'(?s)<style>.*?</style>|<details>.*?</details>|<section class="provenance">.*?</section>', "", page)
    return [piece for piece in map(str.strip, re.split(r"<[^>]*>", page)) if piece]
