"""What a report was made from, and the commands that check it and make it again."""

import html
import shlex
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from recogstat.report import parameters
from recogstat.report.parameters import STUDIES, Values
from recogstat.report.running import inputs
from recogstat.words import escape, printable


class Provenance:
    """`real` holds the parameters with paths that can be opened, and `recorded` with those that a report may show."""

    def __init__(self, study: str, real: Values, recorded: Values, home: Path) -> None:
        self.study, self.recorded, self.home = study, recorded, home
        self.named = dict(zip(map(Path, parameters.paths_in(study, real)), parameters.paths_in(study, recorded)))
        self.notebook: str | None = None  # the hash of an adapted notebook
        self._hasher = ThreadPoolExecutor(1)
        self._hashes: dict[str, Future[str]] = {}
        for path, name in self.named.items():
            if name != recorded.get("pictures"):  # of a folder of pictures, only those shown are inputs
                self._hash(name, path)

    def add_input(self, path: Path) -> None:
        """A file that a reader found by itself. If it lies in a named folder, it is recorded through that."""
        for folder, name in self.named.items():
            if path.resolve().is_relative_to(folder.resolve()):
                self._hash((name / path.resolve().relative_to(folder.resolve())).as_posix(), path)
                return
        self._hash(inputs.portable(path, self.home), path)

    def _hash(self, name: str, path: Path) -> None:
        """In the background, since a large file takes as long to hash as to analyse."""
        if name not in self._hashes:
            self._hashes[name] = self._hasher.submit(inputs.sha256, path)

    def files(self) -> list[dict[str, str]]:
        return [{"path": name, "sha256": digest.result()} for name, digest in self._hashes.items()]

    def results(self) -> dict[str, Any]:
        entries = {"parameters": self.recorded, "inputs": self.files(), "versions": inputs.versions()}
        if self.notebook:
            entries["notebook"] = {"sha256": self.notebook}
        return entries

    def commands(self) -> list[str]:
        """To be run in the report's folder."""
        notebook = ["--notebook", "report.ipynb"] if self.notebook else []
        again = ["recogstat", self.study, *flags(self.study, self.recorded), *notebook, "--out", "."]
        return [shlex.join(["recogstat", "verify", ".", *notebook]), shlex.join(again)]

    def html(self) -> str:
        hashed = [(inputs.shown(each["path"]), each["sha256"]) for each in self.files()]
        advice = "In this report's folder, the first command checks it, and the second makes it again."
        if any(each["path"].startswith(inputs.ELSEWHERE) for each in self.files()):
            advice += " Only the machine that made it knows where “elsewhere” is; on another, verify with --inputs DIR."
        if self.notebook:
            hashed.append(("The cells of report.ipynb", self.notebook))
            advice += " The notebook was adapted by its user, and both commands run its code, so read that first."
        parts = []
        if hashed:
            parts.append("<h3>Inputs, with their SHA-256</h3>")
            parts += [f"<p>{escape(name)}<br><code>{digest}</code></p>" for name, digest in hashed]
        versions = ", ".join(f"{name} {version}" for name, version in inputs.versions().items())
        commands = html.escape(printable("\n".join(self.commands())))
        parts.append(f"<h3>Parameters</h3><p>{escape(settings(self.study, self.recorded))}</p>")
        parts.append(f"<h3>Versions</h3><p>{escape(versions)}</p>")
        parts.append(f"<h3>To rerun</h3><p>{advice}</p><pre><code>{commands}</code></pre>")
        return f'<section class="provenance">{"".join(parts)}</section>'


def settings(study: str, recorded: Values) -> str:
    pairs = []
    for name, value in parameters.with_paths(study, recorded, inputs.shown).items():
        if value is not None:
            pairs.append(f"{name} = {', '.join(map(str, value)) if isinstance(value, list) else value}")
    return "; ".join(pairs)


def flags(study: str, values: Values) -> list[str]:
    """The words of a command line that gives these values."""
    words = []
    for parameter in STUDIES[study]:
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
    return words
