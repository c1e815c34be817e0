"""NIST BEE similarity matrices and masks, as OpenBR writes them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from recogstat.errors import InputError, check_limit
from recogstat.estimate import Array
from recogstat.gallery.readers.lists import Samples, read_list
from recogstat.gallery.scoring.scores import Scores
from recogstat.read_log import ReadLog
from recogstat.tables import reading

MATE, NON_MATE, SKIPPED = 0xFF, 0x7F, 0
HEADER = re.compile(rb"([SD])2\r?\n(.*)\n(.*)\nM([FB]) (\d{1,18}) (\d{1,18}) (xV4\x12|\x124Vx)\n")


@dataclass(frozen=True)
class Bee:
    values: Array
    distance: bool
    gallery_list: str
    probe_list: str


def read_matrix(path: Path, kind: bytes) -> Bee:
    with reading(path, "BEE"), path.open("rb") as file:
        header = HEADER.match(file.read(2**14))
    if not header or header[4] != kind:
        raise InputError(
            f"{path}, lines 1 to 4: not the header of a BEE {'matrix' if kind == b'F' else 'mask'}. It must read S2 or "
            f"D2, the two signature sets, then M{kind.decode()}, the rows, the columns and the byte-order mark."
        )
    shape = int(header[5]), int(header[6])
    dtype = np.dtype("u1" if kind == b"B" else "<f4" if header[7].startswith(b"x") else ">f4")
    if not min(shape) or header.end() + shape[0] * shape[1] * dtype.itemsize != path.stat().st_size:
        raise InputError(
            f"{path}, line 4: the file is truncated or damaged: its size does not fit {shape[0]:,} × {shape[1]:,} "
            "values. Copy it again, in binary mode."
        )
    lists = (PureWindowsPath(line.decode(errors="replace").strip()).name for line in header.group(2, 3))
    return Bee(np.asarray(np.memmap(path, dtype, "r", header.end(), shape)), header[1] == b"D", *lists)


def read_bee(
    path: Path, distance: bool, mask: Path | None, probe_list: Path | None, gallery_list: Path | None
) -> Scores:
    """With nothing given, the mask of the same stem and the signature sets named in the header are looked for."""
    bee = read_matrix(path, b"F")
    beside = {each.name: each for each in path.parent.iterdir()}
    if not (mask or probe_list or gallery_list):
        mask = beside.get(path.stem + ".mask")
        if all(name in beside and name.lower().endswith(".xml") for name in (bee.probe_list, bee.gallery_list)):
            probe_list, gallery_list = beside[bee.probe_list], beside[bee.gallery_list]
    values, marks = bee.values, read_mask(mask, bee.values) if mask else None
    if probe_list and gallery_list:
        probes, templates = read_list(probe_list), read_list(gallery_list)
        if (len(probes.subjects), len(templates.subjects)) != values.shape:
            raise InputError(
                f"{path}, line 4: the matrix is {len(values):,} × {values.shape[1]:,}, but {probe_list} and "
                f"{gallery_list} list {len(probes.subjects):,} and {len(templates.subjects):,}. "
                "Give the lists that it was made from."
            )
    elif marks is not None:
        probes, templates = subjects_in(marks)
    else:
        raise InputError(f"{path}: the mates are unknown. Give --mask, or --probe-list and --gallery-list.")
    rows, columns = np.ones(len(values), bool), np.ones(values.shape[1], bool)
    if marks is not None:
        used = marks != SKIPPED
        codes = np.unique([*probes.subjects, *templates.subjects], return_inverse=True)[1]
        same_subject = codes[: len(rows), None] == codes[len(rows) :]
        for row, column in np.argwhere(used & ((marks == MATE) != same_subject))[:1]:
            raise InputError(
                f"{mask}, row {row + 1}, column {column + 1}: this pair contradicts who the subjects are. "
                "Give the mask that was made for this matrix."
            )
        if not used.all():
            rows, columns = used.any(axis=1), used.any(axis=0)
            values = np.where(used, values, np.nan)[np.ix_(rows, columns)]
    scores = Scores.from_matrix(
        values,
        np.compress(rows, probes.subjects),
        np.compress(columns, templates.subjects),
        probe_samples=np.compress(rows, probes.names) if probes.names else None,
        gallery_samples=np.compress(columns, templates.names) if templates.names else None,
        distance=bee.distance or distance,
        name=str(path),
    )
    skipped = {"masked_probes": int((~rows).sum()), "masked_templates": int((~columns).sum())}
    return replace(scores, log=scores.log + ReadLog(files=tuple(filter(None, (mask, probe_list, gallery_list)))), read_counts=skipped)


def read_mask(path: Path, values: Array) -> Array:
    marks = read_matrix(path, b"B").values
    check_limit("scores in memory", marks.size, str(path), "Give the signature sets instead of a mask.")
    if marks.shape != values.shape:
        raise InputError(f"{path}, line 4: the mask is {marks.shape} and the matrix {values.shape}. Give its own mask.")
    for row, column in np.argwhere((marks != MATE) & (marks != NON_MATE) & (marks != SKIPPED))[:1]:
        raise InputError(f"{path}, row {row + 1}, column {column + 1}: not 0xff, 0x7f or 0. Make the mask again.")
    return marks


def subjects_in(marks: Array) -> tuple[Samples, Samples]:
    """Name each subject after its first column. A skipped diagonal is a set compared with itself."""
    mates, names = marks == MATE, None
    if marks.shape[0] == marks.shape[1] and (marks.diagonal() == SKIPPED).all():
        np.fill_diagonal(mates, True)
        names = [f"sample {row + 1}" for row in range(len(marks))]
    of_row = np.where(mates.any(axis=1), mates.argmax(axis=1), -1 - np.arange(len(mates)))
    of_column = np.where(mates.any(axis=0), of_row[mates.argmax(axis=0)], np.arange(mates.shape[1]))
    probes, templates = (
        [f"column {at + 1}" if at >= 0 else f"row {-at}" for at in side] for side in (of_row, of_column)
    )
    return Samples(probes, names), Samples(templates, names)
