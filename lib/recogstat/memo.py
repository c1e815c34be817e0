"""Remember a result for as long as the object that it was computed from lives."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")
R = TypeVar("R")


def once_each(compute: Callable[[T], R]) -> Callable[[T], R]:
    known: WeakKeyDictionary[T, R] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(source: T) -> R:
        if source not in known:
            known[source] = compute(source)
        return known[source]

    return remembered
