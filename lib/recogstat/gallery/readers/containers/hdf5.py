"""HDF5 files, MATLAB's `-v7.3` among them. A dataset in a group is named with its path, as in "query/labels"."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.readers.containers.stored import Stored, check_size, matlab_object
from recogstat.gallery.scoring.samples import text_array
from recogstat.tables import reading

SIGNATURE = b"\x89HDF"
MATLAB_HEADER_BYTES = 512
FAULTS = (ValueError, TypeError, KeyError, RuntimeError, OverflowError)


def owns(path: Path) -> bool:
    if path.suffix.lower() != ".mat":
        return path.suffix.lower() in (".h5", ".hdf5", ".hdf", ".he5")
    with reading(path, ".mat"), path.open("rb") as file:
        start = file.read(MATLAB_HEADER_BYTES + len(SIGNATURE))
    return start.startswith(SIGNATURE) or start[MATLAB_HEADER_BYTES:] == SIGNATURE


def arrays(path: Path) -> dict[str, Stored]:
    import h5py

    found = {}

    def visit(name: str, item: Any) -> None:
        if name.startswith("#") or not isinstance(item, h5py.Dataset) or item.shape is None:
            return  # MATLAB keeps the contents of cells under #refs#
        if "MATLAB_object_decode" in item.attrs:
            found[name] = matlab_object(path, name, _matlab_class(item))
        else:
            shape = item.shape[::-1] if _matlab_class(item) else item.shape
            found[name] = Stored(shape[:1] if _matlab_class(item) == "char" else shape, partial(_load, path, name))

    with reading(path, "HDF5", *FAULTS), path.open("rb") as stream, h5py.File(stream) as file:
        file.visititems(visit)
    return found


def _matlab_class(dataset: Any) -> str:
    kind = dataset.attrs.get("MATLAB_class", "")
    return kind.decode() if isinstance(kind, bytes) else str(kind)


def _load(path: Path, name: str) -> Array:
    import h5py

    with reading(path, "HDF5", *FAULTS), path.open("rb") as stream, h5py.File(stream) as file:
        return _values(path, file[name])


def _values(path: Path, dataset: Any) -> Array:
    if dataset.external or dataset.is_virtual:
        raise InputError(f"{path}: {dataset.name} is kept in other files, which are not read. Save it in this one.")
    check_size(path, dataset.shape, dataset.dtype.itemsize)
    values, kind = np.asarray(dataset[()]), _matlab_class(dataset)
    if not kind:
        return text_array(values) if values.dtype == object else values
    if dataset.attrs.get("MATLAB_empty"):
        return np.array([""])
    values = values.T  # MATLAB stores by columns
    if kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in np.atleast_2d(values)])
    if kind == "cell":
        cells = [_values(path, dataset.file[reference]).flat[0] for reference in values.flat]
        return text_array(np.array(cells, object)).reshape(values.shape)
    return values
