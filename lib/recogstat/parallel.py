"""Array work on several cores. NumPy releases the interpreter's lock, so threads are enough."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_threads(work: Callable[[T], R], pieces: Sequence[T], most: int = 8) -> Iterator[R]:
    """As `map`, in order, so that no result depends on the number of cores."""
    workers = min(len(pieces), os.cpu_count() or 1, most)
    if workers < 2:
        yield from map(work, pieces)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, pieces)
