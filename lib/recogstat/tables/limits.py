"""The sizes past which a file is refused, before it can take all the memory."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from recogstat.errors import check_limit

MOST_ROWS = 200_000_000
MOST_TEXT_BYTES = 16_000_000_000

# Real tables unpack to 3 to 15 times their size. A small file may unpack to more, since it can do no harm.
MOST_EXPANSION = 25
ALWAYS_UNPACKED_BYTES = 250_000_000

BYTES_PER_TEXT_CELL = 16  # what Polars takes, beside the text of a long cell
CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")


def most_unpacked_bytes(path: Path) -> int:
    """How many bytes a compressed file may unpack to."""
    return max(ALWAYS_UNPACKED_BYTES, MOST_EXPANSION * path.stat().st_size)


def check_unpacked_size(path: Path, size: int, remedy: str = "If it is sound, unpack it first.") -> None:
    """Refuse a compressed file that unpacks to `size` bytes, if that is out of all proportion to its own size."""
    check_limit("bytes unpacked from a file of this size", size, str(path), remedy, limit=most_unpacked_bytes(path))


def check_memory(size: int, name: str, remedy: str) -> None:
    """Refuse the input called `name` if the `size` bytes that it needs are more than this process can have."""
    if size > ALWAYS_UNPACKED_BYTES:
        check_limit("bytes of memory here", size, name, remedy, limit=usable_memory())


def check_table_size(rows: int, columns: int, size: int, name: str) -> None:
    """Refuse a table with too many rows, or whose cells take `size` bytes and so cannot be held."""
    check_limit("rows", rows, name, "Split the file.", limit=MOST_ROWS)
    remedy = f"The table has {rows:,} rows of {columns:,} columns. Save fewer, or use a machine with more memory."
    check_memory(size, name, remedy)


def usable_memory() -> int:
    """Half of the least of the machine's memory, the container's and `ulimit -v`. The other half is for the work."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    caps = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        caps.append(address_space)
    with suppress(OSError, ValueError):  # there is no container, or its cap is "max"
        caps.append(int(CONTAINER_MEMORY.read_text("ascii")))
    return min(caps) // 2
