"""A batch file as jobs, checked whole before any runs."""

import re
import tomllib
from pathlib import Path
from typing import Any

from recogstat.errors import InputError, nearest
from recogstat.report import parameters
from recogstat.report.page import index
from recogstat.report.parameters import STUDIES
from recogstat.report.running.run import Job

NAME = re.compile(r"\w([\w .+-]*\w)?")


def read_batch(path: Path, out: Path) -> dict[str, Job]:
    try:
        text = path.read_text("utf-8-sig")
        content = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(
            f"{path}: {error}. Save it as TOML in UTF-8; write paths with / or in single quotes."
        ) from None

    def label(key: str, table: str = "") -> str:
        """The key with its line: in the data set's own table, or else in the defaults."""
        own = re.search(rf"(?m)^\s*\[datasets\.[\"']?{re.escape(table)}[\"']?\]", text)
        setting = rf"(?:(?!^\s*\[)[\s\S])*?^[ \t]*(\[+)?[\"']?{re.escape(key)}\b"
        found = re.compile(setting, re.M).match(text, own.end()) if own else None
        found = found or re.search(rf"(?m)^[ \t\[]*[\"']?{re.escape(key)}\b", text)
        line = f", line {text.count(chr(10), 0, found.end()) + 1}" if found else ""
        return f"{path}{line}: {f'{table}.' if table else ''}{key}"

    for key in content.keys() - {"format", "defaults", "datasets"}:
        raise InputError(f"{label(key)} is unknown. {nearest(key, ('defaults', 'datasets', 'format'))}")
    if content.get("format", 1) != 1:
        raise InputError(f"{label('format')} is {content['format']!r}, and this recogstat reads 1. Upgrade it.")
    defaults, datasets = content.get("defaults", {}), content.get("datasets")
    if not (isinstance(defaults, dict) and isinstance(datasets, dict) and datasets):
        raise InputError(f"{path}: no data set is listed. Give each a table such as [datasets.my-name].")
    known = ["study", *(parameter.name for declared in STUDIES.values() for parameter in declared)]
    for key in defaults.keys() - set(known):
        raise InputError(f"{label(key)} is no parameter of any study. {nearest(key, dict.fromkeys(known))}")
    jobs, taken = {}, set(index.FILES)
    for name, settings in datasets.items():
        if not NAME.fullmatch(name) or len(name) > 100 or name.casefold() in taken or not isinstance(settings, dict):
            raise InputError(
                f"{path}: {name!r} cannot name a folder. Write [datasets.NAME], with letters, digits and -."
            )
        taken.add(name.casefold())
        study = settings.get("study", defaults.get("study"))
        if not isinstance(study, str) or study not in STUDIES:
            typo = next((key for key in settings if key not in known), None)
            if typo and study is None:
                raise InputError(f"{label(typo, name)} is unknown. {nearest(typo, dict.fromkeys(known))}")
            raise InputError(f"{label('study', name)} is {study!r}. {nearest(str(study), STUDIES)}")
        given = inherited(study, defaults, settings) | {key: value for key, value in settings.items() if key != "study"}
        values = parameters.check(study, given, lambda key: label(key, name))  # noqa: B023
        jobs[name] = Job(study, values, (out / name).resolve(), path.parent.resolve())
        try:
            jobs[name].check()
        except InputError as error:
            raise InputError(f"{path}, data set {name}: {error}") from None
    return jobs


def inherited(study: str, defaults: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The defaults that this study knows. A data set's own radius or IoU replaces a default of either."""
    names = {parameter.name for parameter in STUDIES[study]}
    if settings.keys() & {"radius", "iou"}:
        names -= {"radius", "iou"}
    return {key: value for key, value in defaults.items() if key in names}
