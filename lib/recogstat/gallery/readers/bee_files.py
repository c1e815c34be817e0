"""The layout that NIST's BEE matrices and masks share: four lines of text, then the values row by row."""

import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.tables import reading

HEADER = re.compile(
    rb"(?P<direction>[SDM])2\r?\n(?P<gallery>.*)\n(?P<probes>.*)\n"
    rb"M(?P<kind>[FB]) (?P<rows>\d{1,18}) (?P<columns>\d{1,18}) (?P<order>xV4\x12|\x124Vx)\n"
)
LONGEST_HEADER = 2**14
KINDS = {"matrix": b"F", "mask": b"B"}


@dataclass(frozen=True)
class BeeFile:
    values: Array
    distance: bool
    gallery_list: str  # the names of the signature sets, without their folders
    probe_list: str


def is_bee(path: Path) -> bool:
    with reading(path, "BEE"), path.open("rb") as file:
        return HEADER.match(file.read(LONGEST_HEADER)) is not None


def read_bee_file(path: Path, kind: str) -> BeeFile:
    """`kind` is "matrix" or "mask"."""
    with reading(path, "BEE"), path.open("rb") as file:
        start = file.read(LONGEST_HEADER)
    header = HEADER.match(start)
    if start.startswith(b"%%MatrixMarket"):
        raise InputError(f"{path}: this is a Matrix Market file, a format that is not read here. Save it as .npy.")
    if not header or header["kind"] != KINDS[kind]:
        raise InputError(
            f"{path}, lines 1 to 4: not the header of a BEE {kind}. It must read S2 or D2, the two signature sets, "
            f"then M{KINDS[kind].decode()}, the rows, the columns and the byte-order mark."
        )
    rows, columns = int(header["rows"]), int(header["columns"])
    byte_order = "<" if header["order"].startswith(b"x") else ">"
    dtype = np.dtype(byte_order + ("f4" if kind == "matrix" else "u1"))
    if not rows * columns or header.end() + rows * columns * dtype.itemsize != path.stat().st_size:
        raise InputError(
            f"{path}, line 4: the file is truncated or damaged: its size does not fit {rows:,} × {columns:,} values. "
            "Copy it again, in binary mode."
        )
    values = np.asarray(np.memmap(path, dtype, "r", header.end(), (rows, columns)))
    return BeeFile(values, header["direction"] == b"D", _file_name(header["gallery"]), _file_name(header["probes"]))


def _file_name(line: bytes) -> str:
    return PureWindowsPath(line.decode(errors="replace").strip()).name
