"""A batch file as jobs, checked whole before any runs."""

import os
import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recogstat.errors import InputError, check_limit, nearest
from recogstat.report import parameters
from recogstat.report.page import index
from recogstat.report.parameters import NOTEBOOK, STUDIES
from recogstat.report.running import inputs
from recogstat.report.running.run import Job

NAME = re.compile(r"\w([\w .+-]*\w)?")
SECTIONS = ("defaults", "datasets", "format")
KEYS = dict.fromkeys(["study", "notebook", *(each.name for declared in STUDIES.values() for each in declared)])
MOST_BYTES, MOST_DEPTH = 10_000_000, 100


@dataclass(frozen=True)
class BatchFile:
    path: Path
    text: str

    def label(self, key: str, dataset: str = "") -> str:
        """The key with its line: in the data set's own table, or else the first place where it is set."""
        lines = self.text.split("\n")
        heading = re.compile(rf"\s*\[datasets\.[\"']?{re.escape(dataset)}[\"']?\]")
        setting = re.compile(rf"[ \t\[]*[\"']?{re.escape(key)}\b")
        found, in_dataset = None, False
        for number, line in enumerate(lines, 1):
            if line.lstrip().startswith("["):
                in_dataset = bool(heading.match(line))
            if setting.match(line) and (in_dataset or found is None):
                found = number
        place = f"{self.path}, line {found}" if found else str(self.path)
        return f"{place}: {dataset}.{key}" if dataset else f"{place}: {key}"

    def refuse_unknown(self, keys: Iterable[str], known: Collection[str], fault: str, dataset: str = "") -> None:
        for key in keys:
            if key not in known:
                raise InputError(f"{self.label(key, dataset)} is {fault}. {nearest(key, known)}")


def read_batch(path: Path, out: Path) -> dict[str, Job]:
    file, content = load(path)
    file.refuse_unknown(content, SECTIONS, "unknown")
    if content.get("format", 1) != 1:
        raise InputError(f"{file.label('format')} is {content['format']!r}, and this recogstat reads 1. Upgrade it.")
    defaults, datasets = content.get("defaults", {}), content.get("datasets")
    if not (isinstance(defaults, dict) and isinstance(datasets, dict) and datasets):
        raise InputError(f"{path}: no data set is listed. Give each a table such as [datasets.my-name].")
    file.refuse_unknown(defaults, KEYS, "no parameter of any study")
    jobs, taken = {}, set(index.FILES)
    for name, settings in datasets.items():
        if not NAME.fullmatch(name) or len(name) > 100 or name.casefold() in taken or not isinstance(settings, dict):
            raise InputError(
                f"{path}: {name!r} cannot name a folder. Write [datasets.NAME], with letters, digits and -."
            )
        taken.add(name.casefold())
        jobs[name] = job_of(file, name, settings, defaults, out)
        try:
            jobs[name].check()
        except InputError as error:
            raise InputError(f"{path}, data set {name}: {error}") from None
    return jobs


def load(path: Path) -> tuple[BatchFile, dict[str, Any]]:
    inputs.check_exists(str(path), Path.cwd())
    check_limit("bytes of a batch file", path.stat().st_size, str(path), "Split it.", MOST_BYTES)
    try:
        text = path.read_text("utf-8-sig")
        refuse_deep_keys(path, text)
        return BatchFile(path, text), tomllib.loads(text)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except RecursionError:
        raise InputError(
            f"{path}: its lists or tables are nested too deeply. Give each key a value or one list."
        ) from None
    except ValueError as error:
        raise InputError(
            f"{path}: {error}. Save it as TOML in UTF-8; write paths with / or in single quotes."
        ) from None


def refuse_deep_keys(path: Path, text: str) -> None:
    """The parser's time and memory grow with the square of the parts in a key such as a.b.c."""
    for number, line in enumerate(text.split("\n"), 1):
        unquoted = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", line)
        if any(piece.count(".") > MOST_DEPTH for piece in re.split("[,=]", unquoted)):
            raise InputError(f"{path}, line {number}: the key is nested too deeply. Write [datasets.NAME], then keys.")


def job_of(file: BatchFile, name: str, settings: dict[str, Any], defaults: dict[str, Any], out: Path) -> Job:
    study = settings.get("study", defaults.get("study"))
    if study is None:
        file.refuse_unknown(settings, KEYS, "unknown", name)
    if not isinstance(study, str) or study not in STUDIES:
        raise InputError(f"{file.label('study', name)} is {study!r}. {nearest(str(study), STUDIES)}")
    own = {key: value for key, value in settings.items() if key not in ("study", "notebook")}
    values = parameters.check(study, inherited(study, defaults, own) | own, lambda key: file.label(key, name))
    values = parameters.with_paths(study, values, inputs.expanded)
    start = Path(os.path.normpath(file.path.absolute().parent))
    if start.resolve() != file.path.parent.resolve():  # a ".." came after a link
        start = file.path.parent.resolve()
    # A notebook serves one study, so a default one does not reach the data sets that name another.
    shared = defaults.get("notebook") if defaults.get("study", study) == study else None
    notebook = parameters.convert(NOTEBOOK, settings.get("notebook", shared), file.label("notebook", name))
    return Job(study, values, (out / name).resolve(), start, start / inputs.expanded(notebook) if notebook else None)


def inherited(study: str, defaults: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The defaults that this study knows. A data set's own radius or IoU replaces a default of either."""
    names = {parameter.name for parameter in STUDIES[study]}
    if settings.keys() & {"radius", "iou"}:
        names -= {"radius", "iou"}
    return {key: value for key, value in defaults.items() if key in names}
