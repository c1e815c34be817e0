"""MATLAB files up to `-v7`. Those of `-v7.3` are HDF5."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from recogstat.estimate import Array
from recogstat.gallery.readers.containers.stored import Stored, check_size, matlab_object
from recogstat.gallery.scoring.samples import text_array
from recogstat.tables import reading

OBJECT = "None"  # what SciPy calls a variable that is an object, such as a string array


def owns(path: Path) -> bool:
    return path.suffix.lower() == ".mat"


def arrays(path: Path) -> dict[str, Stored]:
    from scipy.io import loadmat, matlab, whosmat

    with _reading(path), path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 0:  # -v4, which has no objects
            whole = BytesIO(path.read_bytes())
            return {name: Stored(shape, partial(_load, path, whole, name, shape)) for name, shape, _ in whosmat(whole)}
        # One object keeps SciPy from listing a file, so take the variables one by one.
        found = {}
        for name, variable in matlab.varmats_from_mat(file):
            if name == OBJECT:
                name, _, kind = (part.decode() for part in loadmat(variable)[OBJECT][0].tolist()[:3])
                found[name] = matlab_object(path, name, kind)
            elif name:
                _, shape, kind = whosmat(variable)[0]
                if kind == "struct" and shape == (1, 1):
                    found |= _fields(path, name, loadmat(variable, spmatrix=False)[name])
                else:
                    found[name] = Stored(shape, partial(_load, path, variable, name, shape))
        return found


def _fields(path: Path, name: str, struct: Array) -> dict[str, Stored]:
    """Named as in HDF5, where a struct is a group."""
    fields = {f"{name}/{field}": struct[field].item() for field in struct.dtype.names or ()}
    return {field: Stored(values.shape, partial(_plain, path, values)) for field, values in fields.items()}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from scipy.io.matlab import MatReadError

    faults = (MatReadError, Warning, ValueError, TypeError, IndexError, KeyError, AttributeError)
    with reading(path, ".mat", *faults), warnings.catch_warnings(action="error"):
        yield


def _load(path: Path, file: BytesIO, name: str, shape: tuple[int, ...]) -> Array:
    from scipy.io import loadmat

    check_size(path, shape, 1)
    with _reading(path):
        values = loadmat(file, variable_names=[name], spmatrix=False)[name]
    return _plain(path, values)


def _plain(path: Path, values: Any) -> Array:
    if hasattr(values, "toarray"):
        check_size(path, values.shape, values.dtype.itemsize)
        return values.toarray()
    if values.dtype == object:  # a cell array
        cells = [np.ravel(cell)[0] if np.size(cell) else None for cell in values.flat]
        return text_array(np.array(cells, object)).reshape(values.shape)
    return values
