"""Putting finished files into a folder, whole, without harming anything that is not ours."""

import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from recogstat.errors import InputError
from recogstat.report.running.inputs import sha256
from recogstat.report.running.seal import sealed_files

MANIFEST = ".recogstat.json"


def manifest(folder: Path) -> dict[str, Any]:
    """What we last wrote here: `files` maps each name to its hash. A sealed page speaks for itself."""
    written, sealed = stored_manifest(folder), sealed_files(folder)
    if not written["files"]:
        return {"files": sealed}
    if all(sealed.values()) and not sealed.items() <= written["files"].items():  # as after a `git pull`
        return {"files": written["files"] | sealed}
    return written


def stored_manifest(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        content = json.loads((folder / MANIFEST).read_bytes())
        names = [name for name in content["files"] if (folder / name).resolve().is_relative_to(folder)]
        return content | {"files": {name: content["files"][name] for name in names}}
    return {"files": {}}


def changed_files(folder: Path) -> list[str]:
    """Our files that were edited or removed since we wrote them."""
    files = manifest(folder)["files"]
    return [name for name, digest in files.items() if not (folder / name).is_file() or sha256(folder / name) != digest]


def refuse_foreign(folder: Path, names: Collection[str]) -> None:
    ours = manifest(folder)["files"]
    if ours and not ours.keys() & names:
        held = "an index" if "index.html" in ours else "a report"
        raise InputError(f"{folder} holds {held}. Change --out.")
    for path in (folder / name for name in names):
        in_the_way = [each for each in path.parents if os.path.lexists(each) and not each.is_dir()]
        if os.path.lexists(path) and path.relative_to(folder).as_posix() not in ours:
            in_the_way.append(path)
        if in_the_way:
            raise InputError(
                f"{in_the_way[0]} is in the way, and recogstat did not write it. Move it, or change --out."
            )


def refuse_unwritable(folder: Path) -> None:
    """By trying, since permissions do not tell of a read-only disk."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    for each in (nearest, folder / "tables", folder / "figures"):
        try:
            if each == nearest or each.is_dir():
                tempfile.TemporaryFile(dir=each).close()
        except OSError as error:
            raise InputError(f"{folder}: cannot write there ({error.strerror}). Change --out.") from None


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty folder on the same file system. Runs on one report take turns, and mend what a killed one left."""
    beside = not folder.is_dir() or (os.access(folder.parent, os.W_OK) and not os.path.ismount(folder))
    workshop = (folder.parent if beside else folder) / f".{folder.name}.recogstat"
    lock = workshop / "lock"
    while True:
        try:
            workshop.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot write there ({error.strerror}). Change --out.") from None
        held = FileLock(lock)
        with suppress(FileNotFoundError):
            held.acquire()
            if lock.exists():  # the run before may have cleared the workshop away while this one waited
                break
            held.release()
    try:
        recover(workshop, folder)
        yield Path(tempfile.mkdtemp(dir=workshop)) / "new"
    finally:
        recover(workshop, folder)
        shutil.rmtree(workshop, ignore_errors=True)
        held.release()


def recover(workshop: Path, folder: Path) -> None:
    if (workshop / "old").is_dir() and not folder.exists():
        (workshop / "old").rename(folder)
    if (workshop / "ready").is_dir():
        move_in(workshop / "ready", folder)
    for leftover in workshop.iterdir():
        shutil.rmtree(leftover, ignore_errors=True)


def install(new: Path, folder: Path, **notes: str) -> None:
    """Make the files in `new` those of `folder`. One of ours that was edited since is kept under another name."""
    workshop = new.parents[1]
    files = {name: sha256(new / name) for name in files_in(new)}
    (new / MANIFEST).write_text(json.dumps({**notes, "files": files}, indent=1) + "\n")
    refuse_foreign(folder, files)
    if not folder.exists():
        new.rename(folder)
    elif workshop.parent != folder and can_be_swapped(folder):
        shutil.copymode(folder, new)
        folder.rename(workshop / "old")
        new.rename(folder)
    else:
        # Others use this folder, so it stays. From this rename on, even a killed run's files are all moved in.
        move_in(new.rename(workshop / "ready"), folder)


def can_be_swapped(folder: Path) -> bool:
    """Whether it holds only our files as we wrote them, and is not where the user's shell stands."""
    if folder in (Path.cwd(), Path(os.environ.get("PWD", "")).resolve()):
        return False
    ours = manifest(folder)["files"]
    expected = {MANIFEST, *ours, *(parent.as_posix() for name in ours for parent in Path(name).parents)}
    present = {each.relative_to(folder).as_posix() for each in folder.rglob("*")}
    return present <= expected and not changed_files(folder)


def move_in(ready: Path, folder: Path) -> None:
    if not (ready / MANIFEST).exists():
        return
    coming, changed = stored_manifest(ready)["files"], changed_files(folder)
    for name in manifest(folder)["files"]:
        path = folder / name
        if name in changed and path.is_file() and sha256(path) != coming.get(name):
            keep_edited(path)
        elif name not in coming:
            path.unlink(missing_ok=True)
    for name in [*files_in(ready), MANIFEST]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (ready / name).replace(folder / name)


def keep_edited(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    path.rename(next(name for name in names if not name.exists()))


def files_in(folder: Path) -> list[str]:
    return sorted(
        each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file() and each.name != MANIFEST
    )
