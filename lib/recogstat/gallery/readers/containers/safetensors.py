"""Safetensors: the length of a JSON header in eight bytes, the header, then each tensor's little-endian bytes."""

import math
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.readers.containers.stored import Stored
from recogstat.tables import reading

LONGEST_HEADER = 100_000_000  # as in the format's own reader
DTYPES = {"BOOL": "?", "BF16": "<u2", "F16": "<f2", "F32": "<f4", "F64": "<f8"} | {
    f"{kind}{bits}": f"<{kind.lower()}{bits // 8}" for kind in "IU" for bits in (8, 16, 32, 64)
}


class Tensor(msgspec.Struct):
    dtype: str
    shape: tuple[int, ...]
    data_offsets: tuple[int, int]


def owns(path: Path) -> bool:
    return path.suffix.lower() in (".safetensors", ".safetensor")


def arrays(path: Path) -> dict[str, Stored]:
    with reading(path, "safetensors", msgspec.MsgspecError, UnicodeError, RecursionError), path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = msgspec.json.decode(file.read(min(length, LONGEST_HEADER)), type=dict[str, msgspec.Raw])
        header.pop("__metadata__", None)
        tensors = {name: msgspec.json.decode(entry, type=Tensor) for name, entry in header.items()}
    return {name: Stored(each.shape, partial(_load, path, 8 + length, each)) for name, each in tensors.items()}


def _load(path: Path, data_start: int, tensor: Tensor) -> Array:
    if tensor.dtype not in DTYPES:
        raise InputError(f"{path}: tensors of type {tensor.dtype[:20]} are not read. Save them as float32.")
    dtype, (start, end) = np.dtype(DTYPES[tensor.dtype]), tensor.data_offsets
    with reading(path, "safetensors", ValueError, OverflowError):
        if start < 0 or end - start != math.prod(tensor.shape) * dtype.itemsize:
            raise ValueError("a tensor's bytes do not fill its shape")
        values = np.asarray(np.memmap(path, dtype, "r", data_start + start, tensor.shape))
    if tensor.dtype == "BF16":  # the upper half of a float32
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values
