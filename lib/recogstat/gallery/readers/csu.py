"""Distance folders of the CSU Face Identification Evaluation System: one file for each probe image."""

from pathlib import Path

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
        if words[::2] != images or len(words) % 2:  # the files of one experiment usually list the same images
            images = words[::2]
            lines = _lines_of(templates, path)
        try:
            row[:] = [float(words[2 * line + 1]) for line in lines]
        except ValueError as error:
            raise InputError(f"{path}: {error}. Write an image's name, a tab and a distance on each line.") from None
    return distances


def _lines_of(templates: list[str], path: Path) -> list[int]:
    """Where each template stands among the file's images, whose names may have a suffix more."""
    position: dict[str, int] = {}
    lines = [(number, line.split()) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    for at, (number, words) in enumerate(lines):
        if len(words) != 2:
            raise InputError(f"{path}, line {number}: write an image's name, a tab and a distance.")
        name, bare_name = words[0], words[0].rsplit(".", 1)[0]
        if bare_name in position:
            raise InputError(f"{path}, line {number}: {name!r} is listed twice. Keep one line.")
        position[name] = position[bare_name] = at
    absent = [name for name in templates if name not in position]
    if absent:
        raise InputError(f"{path}: no distance to {examples(absent)}. Give the lists of this experiment.")
    return [position[name] for name in templates]
