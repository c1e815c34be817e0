"""Lets a long computation say how far it is, without knowing who listens."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def announce(message: str) -> None:
    for listener in listeners:
        listener(message)
