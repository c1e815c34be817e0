"""Lets a long computation say how far it is, without knowing who listens."""

import sys
from collections.abc import Callable

PREFIX = "progress: "
listeners: list[Callable[[str], None]] = []


def announce(message: str) -> None:
    for listener in listeners:
        listener(message)


def to_stderr(message: str) -> None:
    """The listener of a kernel that the command started, which picks these lines out."""
    print(PREFIX + message, file=sys.stderr)
