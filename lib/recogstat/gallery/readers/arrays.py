"""NumPy and MATLAB files as named arrays. Nothing is ever unpickled, and sizes are checked before memory is taken."""

import math
import struct
import warnings
import zipfile
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np

from recogstat.errors import InputError, check_limit
from recogstat.estimate import Array
from recogstat.tables import reading

MAPPED_FROM = 2**28  # smaller members of an .npz are read whole, which also checks their CRC
HEADER_FAULTS = (ValueError, TypeError, SyntaxError, TokenError)


def read_npy(path: Path) -> Array:
    with reading(path, ".npy", *HEADER_FAULTS), path.open("rb") as file:
        return mapped(path, 0, file, path.stat().st_size, "the array")


def read_npz(path: Path, wanted: tuple[str, ...]) -> tuple[dict[str, Array], list[str]]:
    """The arrays whose names are `wanted`, or the only array as `scores`; and the names of all."""
    arrays = {}
    with (
        reading(path, ".npz", zipfile.BadZipFile, RuntimeError, struct.error, *HEADER_FAULTS),
        zipfile.ZipFile(path) as archive,
    ):
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        for name, member in members.items():
            if name not in wanted and len(members) > 1:
                continue
            with archive.open(member) as file:
                if member.compress_type == zipfile.ZIP_STORED and member.file_size > MAPPED_FROM:
                    array = mapped(path, data_offset(path, member), file, member.file_size, name)
                else:
                    shape, _, _ = header(path, file, member.file_size, name)
                    check_limit("scores in memory", math.prod(shape), str(path), "Save it uncompressed, with np.savez.")
                    file.seek(0)
                    array = np.lib.format.read_array(file, allow_pickle=False)
            arrays[name if name in wanted else "scores"] = array
    return arrays, list(members)


def header(path: Path, file: IO[bytes], size: int, name: str) -> tuple[tuple[int, ...], bool, np.dtype]:
    first = np.lib.format.read_magic(file) == (1, 0)
    shape, fortran, dtype = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        raise InputError(
            f"{path}: {name} is pickled, and pickles can run code. Save it with .astype(str) or as numbers."
        )
    if min(shape, default=0) < 0 or file.tell() + math.prod(shape) * dtype.itemsize != size:
        raise InputError(
            f"{path}: {name} is truncated or damaged: its bytes do not fill {shape}. Copy or save it again."
        )
    return shape, fortran, dtype


def mapped(path: Path, start: int, file: IO[bytes], size: int, name: str) -> Array:
    shape, fortran, dtype = header(path, file, size, name)
    return np.asarray(np.memmap(path, dtype, "r", start + file.tell(), shape, "F" if fortran else "C"))


def data_offset(path: Path, member: zipfile.ZipInfo) -> int:
    with path.open("rb") as file:
        file.seek(member.header_offset + 26)
        return member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))


def read_mat(path: Path, wanted: tuple[str, ...]) -> tuple[dict[str, Array], list[str]]:
    """As `read_npz`. A lone matrix is taken for `scores`, whatever its name."""
    from scipy.io import loadmat, matlab, whosmat

    faults = (matlab.MatReadError, Warning, ValueError, TypeError, IndexError, KeyError)
    with reading(path, ".mat", *faults), path.open("rb") as file, warnings.catch_warnings(action="error"):
        if matlab.matfile_version(file)[0] == 2:
            raise InputError(f"{path}: this is MATLAB's HDF5 format. Save it again with save(..., '-v7').")
        found = {name: shape for name, shape, _ in whosmat(file)}
        names = {name: name for name in found if name in wanted}
        matrices = [name for name, shape in found.items() if name not in wanted and min(shape) > 1]
        if len(matrices) == 1 and not {"scores", "probe_embeddings"} & found.keys():
            names["scores"] = matrices[0]
        for name in names.values():
            check_limit("scores in memory", math.prod(found[name]), str(path), "Save it as .npy.")
        loaded = loadmat(file, variable_names=list(names.values()))
        return {plain: without_cells(loaded[name]) for plain, name in names.items()}, list(found)


def without_cells(array: Array) -> Array:
    if array.dtype != object:
        return array
    return np.array([str(np.ravel(cell)[0]).removesuffix(".0") if np.size(cell) else "" for cell in array.ravel()])
