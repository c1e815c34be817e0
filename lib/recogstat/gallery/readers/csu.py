"""Distance folders of the CSU Face Identification Evaluation System: one file for each probe image."""

from pathlib import Path
from typing import NoReturn

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.lists import read_list
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.sources import Matrix
from recogstat.tables import check_memory, read_text


def owns(path: Path) -> bool:
    return path.is_dir()


def read(folder: Path, options: Options) -> Contents:
    needs_lists = f"{folder}: a folder of distances needs --probe-list and --gallery-list, as .srt files."
    if not (options.probe_list and options.gallery_list):
        raise InputError(needs_lists)
    probes, probe_log = read_list(options.probe_list)
    templates, gallery_log = read_list(options.gallery_list)
    if probes.names is None or templates.names is None:
        raise InputError(needs_lists)
    check_memory(8 * len(probes.names) * len(templates.names), str(folder), "List fewer probes.")

    files = {key: path for path in sorted(folder.iterdir()) for key in (path.stem, path.name)}
    absent = [name for name in probes.names if name not in files]
    if absent:
        raise InputError(
            f"{folder}: no file for {examples(absent)}, listed in {options.probe_list}. Give the whole folder."
        )
    distances = _read_distances([files[name] for name in probes.names], list(templates.names))
    return Contents(FullInput(Matrix(distances, distance=True), probes, templates), probe_log + gallery_log)


def _read_distances(paths: list[Path], templates: list[str]) -> Array:
    distances = np.empty((len(paths), len(templates)))
    images: list[str] | None = None
    for row, path in zip(distances, paths):
        words = read_text(path).split()
        if words[::2] != images:  # the files of one experiment usually list the same images in the same order
            images = words[::2]
            lines = _lines_of(templates, images, path)
        try:
            row[:] = [float(words[2 * line + 1]) for line in lines]
        except (ValueError, IndexError):
            _refuse(path, "write an image's name, a tab and a distance on each line.")
    return distances


def _lines_of(templates: list[str], images: list[str], path: Path) -> list[int]:
    line_of = {_without_suffix(name): line for line, name in enumerate(images)}
    if len(line_of) < len(images):
        _refuse(path, "an image is listed twice. Keep one line.")
    line_of |= {name: line for line, name in enumerate(images)}
    absent = [name for name in templates if name not in line_of]
    if absent:
        _refuse(path, f"no distance to {examples(absent)}. Give the lists of this experiment.")
    return [line_of[name] for name in templates]


def _without_suffix(name: str) -> str:
    return name.rsplit(".", 1)[0]


def _refuse(path: Path, fault_of_file: str) -> NoReturn:
    """Name the first line that is not a new image and a distance, or else the fault of the file as a whole."""
    seen = set()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            name, distance = line.split()
            float(distance)
        except ValueError:
            raise InputError(f"{path}, line {number}: write an image's name, a tab and a distance.") from None
        if _without_suffix(name) in seen:
            raise InputError(f"{path}, line {number}: {name!r} is listed twice. Keep one line.")
        seen.add(_without_suffix(name))
    raise InputError(f"{path}: {fault_of_file}")
