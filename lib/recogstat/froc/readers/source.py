"""One input of a study, with what each format needs to tell whether it is its own."""

import codecs
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from recogstat.errors import InputError
from recogstat.froc.readers.options import Options
from recogstat.tables import read_bytes, reading, suffix

# What a folder of annotations may consist of. Pictures and other files may lie among them.
KINDS = {"text": r"(?i)\.txt$", "XML": r"(?i)\.xml$", "JSON": r"(?i)\.(geo)?json(\.gz)?$"}
NOT_ANNOTATIONS = r"(?i)^(classes|labels|readme.*|license|train|val|valid|test)\.txt$"


@dataclass(frozen=True, eq=False)
class Source:
    """A path, a data frame or a dict of arrays, and its role: detections, targets, ignore or images."""

    given: Any
    role: str
    options: Options

    @cached_property
    def is_path(self) -> bool:
        return isinstance(self.given, str | os.PathLike)

    @cached_property
    def path(self) -> Path:
        return Path(self.given)

    @cached_property
    def is_folder(self) -> bool:
        return self.is_path and self.path.is_dir()

    @cached_property
    def file_suffix(self) -> str | None:
        """None unless the source is a file."""
        return suffix(self.path) if self.is_path and not self.is_folder else None

    @cached_property
    def content(self) -> bytes:
        """A file's bytes."""
        return read_bytes(self.path).removeprefix(codecs.BOM_UTF8)

    @cached_property
    def folder(self) -> "Folder":
        return list_folder(self.path) if self.is_folder else Folder([], [])

    def files(self, kind: str) -> list[str]:
        """A folder's files of one of the `KINDS`, if no other kind has more. Otherwise none."""
        return self._commonest_files.get(kind, [])

    @cached_property
    def _commonest_files(self) -> dict[str, list[str]]:
        if not self.is_folder:
            return {}
        names = pl.Series(self.folder.files, dtype=pl.String)
        names = names.filter(~names.str.contains(NOT_ANNOTATIONS))
        files = {kind: names.filter(names.str.contains(pattern)) for kind, pattern in KINDS.items()}
        most = max(map(len, files.values()))
        return {kind: each.to_list() for kind, each in files.items() if len(each) == most}


class Folder(NamedTuple):
    """The names in a folder, sorted, but for hidden ones."""

    files: list[str]
    folders: list[str]


def list_folder(folder: Path) -> Folder:
    with reading(folder, "folder"), os.scandir(folder) as scan:
        entries = [entry for entry in scan if entry.name[0] != "."]
        files = sorted([entry.name for entry in entries if entry.is_file()])
        folders = sorted([entry.name for entry in entries if entry.is_dir()])
    try:
        "".join(files + folders).encode()
    except UnicodeEncodeError:
        raise InputError(f"{folder}: the name of a file in it is not UTF-8. Rename that file.") from None
    return Folder(files, folders)


def absolute_as_typed(path: Path) -> Path:
    """Links are not followed: what lies beside one is what the user sees, and its target is theirs to keep private."""
    return Path(os.path.normpath(path.absolute()))


def missing_geo_extra(path: Path, what: str) -> InputError:
    return InputError(f"{path}: reading {what} needs recogstat's geo extra. Run: pip install pyogrio imagecodecs")
