"""Distance folders of the CSU Face Identification Evaluation System: one file for each probe image."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from recogstat.errors import InputError, check_limit, examples
from recogstat.gallery.readers.lists import read_list
from recogstat.gallery.scoring.scores import Scores
from recogstat.read_log import ReadLog
from recogstat.tables import read_text


def read_csu(folder: Path, probe_list: Path | None, gallery_list: Path | None) -> Scores:
    probes, templates = (read_list(path) if path else None for path in (probe_list, gallery_list))
    if not (probes and probes.names and templates and templates.names):
        raise InputError(f"{folder}: a folder of distances needs --probe-list and --gallery-list, as .srt files.")
    check_limit("scores in memory", len(probes.names) * len(templates.names), str(folder), "List fewer probes.")
    files = {path.stem: path for path in sorted(folder.iterdir())}
    if absent := [name for name in probes.names if name not in files]:
        raise InputError(f"{folder}: no file for {examples(absent)}, listed in {probe_list}. Give the whole folder.")
    matrix = np.empty((len(probes.names), len(templates.names)))
    listed: list[str] | None = None
    for row, probe in zip(matrix, probes.names):
        path = files[probe]
        words = read_text(path).split()
        if words[::2] != listed:  # the files of one experiment usually list the same images in the same order
            listed = words[::2]
            position = {name.rsplit(".", 1)[0]: 2 * index + 1 for index, name in enumerate(listed)}
            if len(position) < len(listed) or (absent := [name for name in templates.names if name not in position]):
                refuse_lines(path)
                raise InputError(f"{path}: no distance to {examples(absent)}. Give the lists of this experiment.")
            wanted = [position[name] for name in templates.names]
        try:
            row[:] = [float(words[index]) for index in wanted]
        except (ValueError, IndexError):
            refuse_lines(path)
    scores = Scores.from_matrix(
        matrix,
        probes.subjects,
        templates.subjects,
        probe_samples=probes.names,
        gallery_samples=templates.names,
        distance=True,
        name=str(folder),
    )
    return replace(scores, log=scores.log + ReadLog(files=tuple(filter(None, (probe_list, gallery_list)))))


def refuse_lines(path: Path) -> None:
    """Name the first line that is not a new image and a distance."""
    seen = set()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            name, distance = line.split()
            float(distance)
        except ValueError:
            raise InputError(f"{path}, line {number}: write an image's name, a tab and a distance.") from None
        if (image := name.rsplit(".", 1)[0]) in seen:
            raise InputError(f"{path}, line {number}: {name!r} is listed twice. Keep one line.")
        seen.add(image)
