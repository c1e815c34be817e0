"""A stored report against its rerun: numbers, tables, words and figures."""

import base64
import csv
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import zip_longest
from pathlib import Path
from typing import Any

from recogstat.report.revisions import revised_entries
from recogstat.report.running import folder, inputs
from recogstat.words import count

RELATIVE, ABSOLUTE = 1e-6, 1e-9
FIGURE_TOLERANCE = 0.02  # points
NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
PROVENANCE = {"format", "parameters", "inputs", "versions", "notebook"}
WORDING = {"title", "answer", "warnings", "verdicts", "headlines", "claims"}


@dataclass
class Verdict:
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    inputs: int = 0
    numbers: int = 0
    figures: int = 0
    revised: int = 0  # numbers that differ because their method does

    def summary(self) -> str:
        agreed = f"{count(self.inputs, 'input')} and {count(self.numbers, 'number')} agree"
        sentence = f"Verified: {agreed}, within {RELATIVE:g} of their size or {ABSOLUTE:g}."
        if self.figures:
            sentence += f" So do {count(self.figures, 'figure')}."
        if self.revised:
            sentence += f" Left out: {count(self.revised, 'value')} by methods that this release has revised."
        return sentence


def compare_folders(report: Path, again: Path, verdict: Verdict) -> None:
    """Other code may word, draw and lay out things differently, and add to them. The numbers must still hold."""
    old, new = (json.loads((each / "results.json").read_bytes()) for each in (report, again))
    same_release = old["versions"].get("recogstat") == new["versions"]["recogstat"]
    same_code = same_release and folder.manifest(report).get("code") in (None, inputs.code_fingerprint())
    if same_release and {each["sha256"] for each in new["inputs"]} - {each["sha256"] for each in old["inputs"]}:
        verdict.differences.append("input: the rerun read a file that the report does not list")
    compare_results(old, new, verdict, same_code)
    if same_release:
        compare_tables(report, again, verdict, same_code)
    if not same_code:
        verdict.notes.append("version: the report was made by other code, so its words and figures are not compared")
    elif (report / "report.html").is_file():
        compare_words(report, again, verdict)
        if old["versions"].get("matplotlib") == new["versions"]["matplotlib"]:
            compare_figures(report, again, verdict)
        else:
            verdict.notes.append("version: another Matplotlib drew the figures, so they are not compared")
    check_files(report, verdict)
    verdict.differences.sort(key=lambda line: not line.startswith("value: systems"))


def compare_results(old: dict[str, Any], new: dict[str, Any], verdict: Verdict, strict: bool) -> None:
    keys = (new | old).keys() - PROVENANCE if strict else old.keys() - PROVENANCE - WORDING
    patterns = revised_entries(old, new)
    examples: dict[str, str] = {}
    for key in sorted(keys):
        for where, change in differences(old.get(key), new.get(key), key, verdict, strict):
            pattern = next((each for each in patterns if fnmatchcase(where, each)), None)
            if pattern:
                verdict.revised += 1
                examples.setdefault(pattern, f"revised method: {where} {change}, for example")
            else:
                verdict.differences.append(f"value: {where} {change}")
    verdict.notes += examples.values()


def differences(old: Any, new: Any, where: str, verdict: Verdict, strict: bool) -> Iterator[tuple[str, str]]:
    """Each place where two JSON values differ, and how. Unless `strict`, text and additions are passed over."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old if strict else old:
            yield from differences(old.get(key), new.get(key), f"{where}.{key}", verdict, strict)
    elif isinstance(old, list) and isinstance(new, list) and (len(old) == len(new) or not strict):
        for index, (before, after) in enumerate(zip_longest(old, new[: len(old)])):
            yield from differences(before, after, f"{where}[{index}]", verdict, strict)
    elif isinstance(old, int | float) and isinstance(new, int | float):
        if old == new or (isinstance(new, float) and math.isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE)):
            verdict.numbers += 1
        else:
            yield where, f"was {old!r} and is {new!r}"
    elif old != new and (strict or not isinstance(old, str | None)):
        yield where, f"was {str(old)[:100]} and is {str(new)[:100]}"


def compare_tables(report: Path, again: Path, verdict: Verdict, strict: bool) -> None:
    for table in sorted((again / "tables").glob("*.csv")):
        stored = report / "tables" / table.name
        if not stored.is_file() or inputs.sha256(stored) == inputs.sha256(table):
            continue
        for where, change in differences(columns(stored), columns(table), f"tables/{table.name}", verdict, strict):
            verdict.differences.append(f"value: {where} {change}")


def columns(path: Path) -> dict[str, list[Any]]:
    def value(cell: str) -> Any:
        return float(cell) if re.fullmatch(NUMBER, cell) else cell

    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return {heading: list(map(value, cells)) for heading, *cells in zip_longest(*csv.reader(file), fillvalue="")}


def compare_words(report: Path, again: Path, verdict: Verdict) -> None:
    for said, says in zip_longest(visible(report), visible(again), fillvalue=""):
        if said != says:
            verdict.differences.append(f"report.html: it says {said[:200]!r}, and the rerun says {says[:200]!r}")
            return


def page_of(report: Path) -> str:
    return (report / "report.html").read_text("utf-8", "replace")


def visible(report: Path) -> list[str]:
    """The page's pieces of text, without its folded code, style and provenance."""
    hidden = r'(?s)<style>.*?</style>|<details>.*?</details>|<section class="provenance">.*?</section>'
    pieces = re.split(r"<[^>]*>", re.sub(hidden, "", page_of(report)))
    return [piece.strip() for piece in pieces if piece.strip()]


def compare_figures(report: Path, again: Path, verdict: Verdict) -> None:
    """Those in the page, and their copies in the folder."""
    for number, (stored, redrawn) in enumerate(zip_longest(embedded(report), embedded(again), fillvalue=""), 1):
        verdict.figures += 1
        if not look_alike(stored, redrawn):
            verdict.differences.append(f"report.html: figure {number} is not the one that the rerun draws")
    for figure in sorted((again / "figures").glob("*.svg")):
        copy = report / "figures" / figure.name
        if copy.is_file() and not look_alike(copy.read_text("utf-8", "replace"), figure.read_text("utf-8")):
            verdict.differences.append(f"figure: figures/{figure.name} is not the one that the rerun draws")


def embedded(report: Path) -> list[str]:
    encoded = re.findall(r"<img [^>]*?base64,([A-Za-z0-9+/]*)", page_of(report))
    return [base64.b64decode(each + "==").decode(errors="replace") for each in encoded if len(each) % 4 != 1]


def look_alike(one: str, other: str) -> bool:
    """Whether two SVG files say and draw the same. Processors differ in the last digits of coordinates."""
    if one == other:
        return True
    words = [re.findall(r"<text[^>]*>([^<]*)|base64,([^\"]*)", each) for each in (one, other)]
    # An id is a hash of coordinates, so it changes with their last digits.
    shapes = [re.sub(r"\b(image|[mph])[0-9a-f]{10}\b|base64,[^\"]*", "", each) for each in (one, other)]
    if words[0] != words[1] or re.sub(NUMBER, "0", shapes[0]) != re.sub(NUMBER, "0", shapes[1]):
        return False
    pairs = zip(re.findall(NUMBER, shapes[0]), re.findall(NUMBER, shapes[1]))
    return all(a == b or abs(float(a) - float(b)) <= FIGURE_TOLERANCE for a, b in pairs)


def check_files(report: Path, verdict: Verdict) -> None:
    known = folder.manifest(report)["files"]
    if not known:
        verdict.notes.append(f"file: {folder.MANIFEST} is missing, so an edited file could go unnoticed")
    if not (report / "report.html").is_file() and "report.html" not in known:
        verdict.differences.append("file: report.html is missing")
    for name in folder.changed_files(report):
        # JupyterLab rewrites a notebook that is only opened.
        found = verdict.notes if name == "report.ipynb" else verdict.differences
        found.append(f"file: {name} was edited or removed")
