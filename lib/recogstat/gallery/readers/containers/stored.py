"""An array in a file, which is read only if it is wanted."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.tables import check_memory, check_unpacked_size


@dataclass(frozen=True)
class Stored:
    shape: tuple[int, ...]
    load: Callable[[], Array]
    obstacle: str = ""  # why it cannot be loaded, and the remedy

    @property
    def is_matrix(self) -> bool:
        return sum(length > 1 for length in self.shape) == 2


def matlab_object(path: Path, name: str, kind: str) -> Stored:
    """A `string`, `categorical` or `table`, which MATLAB saves in a form that it has not published."""
    obstacle = f"{name} is a MATLAB {kind}, which only MATLAB reads. Save ids as {name} = cellstr({name})."

    def refuse() -> NoReturn:
        raise InputError(f"{path}: {obstacle}")

    return Stored((), refuse, obstacle)


def check_size(path: Path, shape: tuple[int, ...], item_bytes: int) -> None:
    """Refuse an array that would not fit in memory, or that is out of all proportion to its file."""
    size, remedy = math.prod(shape) * item_bytes, "Save it uncompressed, with np.save or np.savez."
    check_unpacked_size(path, size, remedy)
    check_memory(size, str(path), remedy)
