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

MANIFEST = ".recogstat.json"


def manifest(folder: Path) -> dict[str, Any]:
    """What we last wrote here: `files` maps each name to its hash."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        content = json.loads((folder / MANIFEST).read_bytes())
        inside = {
            name: digest
            for name, digest in content["files"].items()
            if (folder / name).resolve().is_relative_to(folder)
        }
        return content | {"files": inside}
    return {"files": {}}


def changed_files(folder: Path) -> list[str]:
    """Our files that were edited or removed since we wrote them."""
    files = manifest(folder)["files"]
    return [name for name, digest in files.items() if not (folder / name).is_file() or sha256(folder / name) != digest]


def refuse_foreign(folder: Path, names: Collection[str]) -> None:
    ours = manifest(folder)["files"]
    if ours and not ours.keys() & names:
        raise InputError(f"{folder} holds {'an index' if 'index.html' in ours else 'a report'}. Change --out.")
    for path in (folder / name for name in names):
        in_the_way = [each for each in path.parents if os.path.lexists(each) and not each.is_dir()]
        if os.path.lexists(path) and path.relative_to(folder).as_posix() not in ours:
            in_the_way.append(path)
        if in_the_way:
            raise InputError(
                f"{in_the_way[0]} is in the way, and recogstat did not write it. Move it, or change --out."
            )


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
    ours = manifest(folder)["files"]
    parents = {parent.as_posix() for name in ours for parent in Path(name).parents}
    if not folder.exists():
        new.rename(folder)
    elif (
        workshop.parent != folder
        and Path(os.environ.get("PWD", "")).resolve() != folder != Path.cwd()
        and all(each.relative_to(folder).as_posix() in {*ours, *parents, MANIFEST} for each in folder.rglob("*"))
        and not changed_files(folder)
    ):
        shutil.copymode(folder, new)
        folder.rename(workshop / "old")
        new.rename(folder)
    else:
        # Others use this folder, so it stays. From this rename on, even a killed run's files are all moved in.
        move_in(new.rename(workshop / "ready"), folder)


def move_in(ready: Path, folder: Path) -> None:
    if not (ready / MANIFEST).exists():
        return
    coming, changed = manifest(ready)["files"], changed_files(folder)
    for name in manifest(folder)["files"]:
        path = folder / name
        if name in changed and path.is_file() and sha256(path) != coming.get(name):
            path.rename(
                next(kept for n in count(1) if not (kept := path.with_stem(f"{path.stem}.edited-{n}")).exists())
            )
        elif name not in coming:
            path.unlink(missing_ok=True)
    for name in [*files_in(ready), MANIFEST]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (ready / name).replace(folder / name)


def files_in(folder: Path) -> list[str]:
    return sorted(
        each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file() and each.name != MANIFEST
    )
