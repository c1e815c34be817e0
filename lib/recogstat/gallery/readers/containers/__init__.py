"""Files of named arrays, one module a format. None is unpickled, and sizes are checked before memory is taken."""

from pathlib import Path

from recogstat.gallery.readers.containers import hdf5, matlab, numpy_files, safetensors
from recogstat.gallery.readers.containers.stored import Stored

CONTAINERS = (numpy_files, hdf5, matlab, safetensors)  # the first that owns a path reads it


def holds_arrays(path: Path) -> bool:
    return any(each.owns(path) for each in CONTAINERS)


def stored_arrays(path: Path) -> dict[str, Stored]:
    """The arrays of a file by name, none of them loaded yet."""
    return next(each for each in CONTAINERS if each.owns(path)).arrays(path)
