"""A notebook's side of a run: its checked parameters, its inputs' hashes, and `results.json`."""

import ast
import json
import math
import os
import shlex
import tomllib
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from recogstat import progress
from recogstat.report import parameters, show
from recogstat.report.parameters import STUDIES
from recogstat.report.running import inputs
from recogstat.tables import stem


class Record:
    """Checks the notebook's parameters, and falls back on the bundled `example` if no file is named.

    `given` holds them with real paths. What is written down uses paths that do not reveal the machine.
    """

    def __init__(self, study: str, namespace: dict[str, Any], example: str | None = None) -> None:
        self.study, self.warnings = study, list[str]()
        names = [parameter.name for parameter in STUDIES[study]]
        values = {name: namespace.get(name) for name in (*names, *injected_names(namespace))}
        if example and not any(values[each.name] for each in STUDIES[study] if each.is_path):
            bundled = tomllib.loads((inputs.DATA / "datasets.toml").read_text("utf-8"))["datasets"][example]
            bundled = parameters.check(study, {name: value for name, value in bundled.items() if name != "study"})
            values = parameters.with_paths(study, bundled, inputs.BUNDLED.__add__) | {
                name: value for name, value in values.items() if value is not None or name not in names
            }
        context = json.loads(os.environ.get(inputs.CONTEXT, "{}"))
        self.home, places = Path(context.get("home", Path.cwd())), context.get("places", {})
        checked = parameters.check(study, values)
        real = parameters.with_paths(study, checked, lambda name: places.get(name) or str(inputs.locate(name, Path())))
        self.recorded = checked if context else parameters.with_paths(study, real, self.portable)
        self.given = SimpleNamespace(**real)
        pairs = list(zip(parameters.paths_in(study, self.recorded), parameters.paths_in(study, real)))
        self.simulated = bool(real.get("simulated")) or any(name.startswith(inputs.BUNDLED) for name, _ in pairs)
        self._hasher, self._hashes = ThreadPoolExecutor(1), dict[Path, tuple[str, Future[str]]]()
        for name, path in pairs:
            if path != real.get("pictures"):  # of a folder of pictures, only those shown are inputs
                self._hash(name, Path(path))
        show.begin(Path(context["into"]) if context else None, self.simulated)
        progress.listeners[:] = [print] if context else []

    def portable(self, path: str | Path) -> str:
        return inputs.portable(Path(path), self.home)

    def _hash(self, name: str, path: Path) -> None:
        """In the background, since a large file takes as long to hash as to analyse."""
        if path not in self._hashes:
            self._hashes[path] = name, self._hasher.submit(inputs.sha256, path)

    def add_inputs(self, paths: Iterable[Path]) -> None:
        """Files that a reader found by itself."""
        for path in paths:
            self._hash(self.portable(path), path)

    def add_picture(self, path: Path) -> None:
        inner = path.relative_to(Path(self.given.pictures).resolve()).as_posix()
        self._hash(f"{self.recorded['pictures']}/{inner}", path)

    def system_names(self, paths: list[str]) -> list[str]:
        """The files' stems; where those are alike, with the folder, and failing that with a number."""
        stems = [stem(Path(path).absolute()) for path in paths]
        names = [
            f"{Path(path).absolute().parent.name}/{own}" if stems.count(own) > 1 else own
            for path, own in zip(paths, stems)
        ]
        return [
            f"{own} ({number})" if names.count(name) > 1 else name
            for number, (name, own) in enumerate(zip(names, stems), 1)
        ]

    def command(self) -> str:
        words = ["recogstat", self.study]
        values = parameters.with_paths(self.study, self.recorded, inputs.shown)
        for parameter in STUDIES[self.study]:
            value = values[parameter.name]
            if value == parameter.default:
                continue
            items = [str(each) for each in (value if parameter.many else [value])]
            if parameter.metavar == "SCORES":
                words += ["./" + item if item.startswith("-") else item for item in items]
            elif parameter.kind is bool:
                words.append(parameter.flag)
            else:
                for item in items if parameter.is_path else [",".join(items)]:
                    words += [f"{parameter.flag}={item}"] if item.startswith("-") else [parameter.flag, item]
        return shlex.join(words)

    def finish(self, answer: list[str], headlines: list[dict[str, Any]], systems: dict[str, Any], **more: Any) -> None:
        """Show the provenance and write `results.json`. A headline has a `system`, a `measure` and an `estimate`."""
        files = [{"path": name, "sha256": digest.result()} for name, digest in self._hashes.values()]
        settings = {
            name: value
            for name, value in parameters.with_paths(self.study, self.recorded, inputs.shown).items()
            if value is not None
        }
        show.provenance(
            [(inputs.shown(each["path"]), each["sha256"]) for each in files],
            settings,
            inputs.versions(),
            self.command(),
        )
        results = {
            "format": inputs.FORMAT,
            "study": self.study,
            "simulated": self.simulated,
            "parameters": self.recorded,
            "inputs": files,
            "versions": inputs.versions(),
            "warnings": self.warnings,
            "answer": answer,
            "headlines": headlines,
            "systems": systems,
            "comparisons": [],
        } | more
        show.save("results.json", json.dumps(plain(results), indent=1, allow_nan=False, ensure_ascii=False) + "\n")


def injected_names(namespace: dict[str, Any]) -> list[str]:
    """The names that Papermill set. It only warns of a misspelt one, which would leave a default in force."""
    cells = [source for source in namespace.get("In", []) if source.startswith("# Parameters\n")]
    nodes = (node for source in cells for node in ast.walk(ast.parse(source)))
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def plain(value: Any) -> Any:
    """JSON types only. NaN and infinity become null."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def published() -> dict[str, Any]:
    """The numbers that the papers print."""
    return tomllib.loads((inputs.DATA / "published.toml").read_text("utf-8"))
