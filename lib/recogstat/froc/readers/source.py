"""One input of a study, with what each format needs to tell whether it is its own."""

import codecs
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from recogstat.errors import InputError
from recogstat.froc.readers.options import Options
from recogstat.tables import read_bytes, reading, suffix

# What a folder of annotations may consist of. Pictures and other files may lie among them.
KINDS = {"text": (".txt",), "XML": (".xml",), "JSON": (".json", ".geojson", ".json.gz", ".geojson.gz")}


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
    def names(self) -> list[str]:
        """The files in a folder."""
        return file_names(self.path) if self.is_folder else []

    def files(self, kind: str) -> list[str]:
        """A folder's files of one of the `KINDS`, if no other kind has more. Otherwise none."""
        most = max(map(len, self._files_by_kind.values()))
        return self._files_by_kind[kind] if len(self._files_by_kind[kind]) == most else []

    @cached_property
    def _files_by_kind(self) -> dict[str, list[str]]:
        return {kind: [name for name in self.names if name.lower().endswith(KINDS[kind])] for kind in KINDS}


def file_names(folder: Path) -> list[str]:
    """The names of the files in a folder, sorted, but for hidden ones."""
    with reading(folder, "folder"), os.scandir(folder) as entries:
        names = sorted([entry.name for entry in entries if entry.name[0] != "." and entry.is_file()])
    try:
        "".join(names).encode()
    except UnicodeEncodeError:
        raise InputError(f"{folder}: the name of a file in it is not UTF-8. Rename that file.") from None
    return names


def absolute_as_typed(path: Path) -> Path:
    """Links are not followed: what lies beside one is what the user sees, and its target is theirs to keep private."""
    return Path(os.path.normpath(path.absolute()))
