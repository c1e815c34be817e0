"""NumPy's `.npy` and `.npz` files. Large arrays that are not compressed are mapped, so they may exceed memory."""

import math
import struct
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO, Literal

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.readers.containers.stored import Stored, check_size
from recogstat.tables import reading

MAPPED_FROM = 2**28  # smaller members of an .npz are read whole, which also checks their CRC
HEADER_FAULTS = (ValueError, TypeError, SyntaxError, TokenError)
ARCHIVE_FAULTS = (zipfile.BadZipFile, RuntimeError, struct.error, *HEADER_FAULTS)
LOCAL_HEADER_BYTES = 30  # of a zip member, before its name and extra field, whose lengths are its last four bytes
SAVE_WITHOUT_PICKLE = "np.savez('arrays.npz', embeddings=np.stack(vectors), labels=np.array(labels, dtype=str))"


@dataclass(frozen=True)
class Header:
    shape: tuple[int, ...]
    order: Literal["C", "F"]
    dtype: np.dtype
    length: int  # in bytes


def owns(path: Path) -> bool:
    return path.suffix.lower() in (".npy", ".npz")


def arrays(path: Path) -> dict[str, Stored]:
    if path.suffix.lower() == ".npy":
        with reading(path, ".npy", *HEADER_FAULTS), path.open("rb") as file:
            header = _read_header(path, file)
        return {"array": Stored(header.shape, partial(_load_npy, path, header))}
    found = {}
    with reading(path, ".npz", *ARCHIVE_FAULTS), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.endswith((".pkl", ".pickle")):
                raise InputError(_pickled(path, member.filename))
            with archive.open(member) as file:
                header = _read_header(path, file)
            found[member.filename.removesuffix(".npy")] = Stored(header.shape, partial(_load, path, member, header))
    return found


def _read_header(path: Path, file: IO[bytes]) -> Header:
    if file.read(1) == b"\x80":
        raise InputError(_pickled(path, "the file"))
    file.seek(0)
    if np.lib.format.read_magic(file) == (1, 0):
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
    else:
        shape, fortran, dtype = np.lib.format.read_array_header_2_0(file)
    return Header(shape, "F" if fortran else "C", dtype, file.tell())


def _pickled(path: Path, name: str) -> str:
    return f"{path}: {name} is pickled, and pickles can run code. Save numbers and text: {SAVE_WITHOUT_PICKLE}."


def _check_whole(path: Path, name: str, header: Header, size: int) -> None:
    if header.dtype.hasobject:
        raise InputError(_pickled(path, name))
    if min(header.shape, default=0) < 0 or header.length + math.prod(header.shape) * header.dtype.itemsize != size:
        raise InputError(
            f"{path}: {name} is truncated or damaged: its bytes do not fill {header.shape}. Copy or save it again."
        )


def _load_npy(path: Path, header: Header) -> Array:
    with reading(path, ".npy", *HEADER_FAULTS):
        _check_whole(path, "the array", header, path.stat().st_size)
        return _mapped(path, 0, header)


def _load(path: Path, member: zipfile.ZipInfo, header: Header) -> Array:
    _check_whole(path, member.filename.removesuffix(".npy"), header, member.file_size)
    with reading(path, ".npz", *ARCHIVE_FAULTS):
        if member.compress_type == zipfile.ZIP_STORED and member.file_size > MAPPED_FROM:
            return _mapped(path, _data_offset(path, member), header)
        check_size(path, header.shape, header.dtype.itemsize)
        with zipfile.ZipFile(path) as archive, archive.open(member) as file:
            return np.lib.format.read_array(file, allow_pickle=False)


def _mapped(path: Path, start: int, header: Header) -> Array:
    return np.asarray(np.memmap(path, header.dtype, "r", start + header.length, header.shape, header.order))


def _data_offset(path: Path, member: zipfile.ZipInfo) -> int:
    with path.open("rb") as file:
        file.seek(member.header_offset + LOCAL_HEADER_BYTES - 4)
        return member.header_offset + LOCAL_HEADER_BYTES + sum(struct.unpack("<HH", file.read(4)))
