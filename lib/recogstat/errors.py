"""The one exception for bad input, and the limits past which input is refused."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

LIMITS = {
    "resamples": 20_000,
    "gallery size": 10_000_000_000,
    "subgroups": 100,
}


class InputError(ValueError):
    """Something the user can mend. The message names the place, the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback, which would only hide the message."""
        return [str(self)]


def check_limit(what: str, count: float, place: str, remedy: str, limit: int | None = None) -> None:
    """Refuse a `count` past its `limit`, which is by default the one in `LIMITS`."""
    limit = LIMITS[what] if limit is None else limit
    if count > limit:
        raise InputError(f"{place}: {count:,} is past the limit for {what}, {limit:,}. {remedy}")


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the valid name closest to `word`."""
    names = list(known)
    close = get_close_matches(word.lower(), names, n=1, cutoff=0.5)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(names)}."


def examples(values: Iterable[object], most: int = 3) -> str:
    """The first few values, quoted, for a message."""
    shown = [repr(str(value)[:80]) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "") or "none"
