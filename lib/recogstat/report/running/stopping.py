"""Ending the work on Ctrl-C, and knowing which reports were replaced before it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recogstat.words import listed

requested = threading.Event()
on_cluster = threading.Event()  # Ctrl-C here does not reach a job that a Dask worker has begun
_installing = threading.Lock()
_installed: list[Path] = []


@contextmanager
def installing(report: Path) -> Iterator[None]:
    """Around the step that changes a report's folder, which does not begin once a stop is requested."""
    with _installing:
        if requested.is_set():
            raise InterruptedError
        _installed.append(report)
        yield


def stop() -> str:
    """Let no further report be installed, and say what became of the earlier ones."""
    requested.set()
    if on_cluster.is_set():
        return "Jobs that have begun on the cluster go on, and replace their reports when they finish."
    with _installing:
        if not _installed:
            return "Earlier reports are as they were."
        return f"Already written: {listed(each.name for each in _installed)}. No other report was changed."
