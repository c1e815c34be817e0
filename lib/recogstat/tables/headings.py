"""Which heading means what: the usual spellings of each column, and the user's own choices."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from recogstat.errors import InputError, nearest

# Each plain name, and its other spellings between spaces. Those after a `|` give way to those before it.
Spellings = Mapping[str, str]
# What `--columns` gives: {"score": "conf"}, or ["score=conf"].
Renames = Mapping[str, str] | Sequence[str] | None

NO_COLUMN = "none"  # `--columns class=none` says that no column is the class
SEARCHED_COLUMNS = 500
CHOSEN, EXACT = 0, 1  # the first two ranks; the tiers of other spellings follow
PUNCTUATION = re.compile(r"[\W_]+")


@lru_cache(4096)
def simplify(name: str) -> str:
    """A heading without its case, spaces and punctuation.

    Examples
    --------
    >>> simplify("Area (km²)") == simplify("area_km2")
    True
    """
    return PUNCTUATION.sub("", unicodedata.normalize("NFKC", name).casefold())


def parse_renames(renames: Renames, spellings: Spellings) -> list[tuple[str, str]]:
    """Each plain name with the heading that the user chose for it."""
    if isinstance(renames, str):
        renames = renames.split(",")
    if isinstance(renames, Mapping):
        pairs = list(renames.items())
    else:
        pairs = [each.partition("=")[::2] for each in renames or ()]
    pairs = [(plain.strip(), heading.strip()) for plain, heading in pairs]
    for plain, heading in pairs:
        if plain not in spellings:
            raise InputError(f"--columns: {plain!r} is no column that is read. {nearest(plain, spellings)}")
        if not heading:
            raise InputError(f"--columns: {plain} has no heading after it. Write {plain}=HEADING.")
    return pairs


@dataclass(frozen=True)
class Meanings:
    """The headings of one table, by plain name. `Table` documents the fields."""

    candidates: dict[str, list[str]]
    passed_over: dict[str, list[str]]
    renamed: frozenset[str]
    dismissed: frozenset[str]


class Vocabulary:
    """The headings that a reader knows, each with a rank: the lower, the surer its meaning."""

    def __init__(self, spellings: Spellings, renames: Renames, least: int) -> None:
        self._least = least
        choices = parse_renames(renames, spellings)
        self._dismissed = frozenset(plain for plain, heading in choices if simplify(heading) == NO_COLUMN)
        chosen: dict[str, dict[str, int]] = {}
        for plain, heading in choices:
            if plain not in self._dismissed:
                chosen.setdefault(simplify(heading), {})[plain] = CHOSEN
        self._ranks = _usual_ranks(tuple(spellings.items())) | chosen  # a chosen heading loses its usual meaning

    def header_score(self, row: Sequence[str]) -> int:
        """How many different known columns a row names, or 0 if they are too few for a header."""
        words = map(simplify, row[:SEARCHED_COLUMNS])
        named = {next(iter(self._ranks[word])) for word in words if word in self._ranks}
        return len(named) if len(named) >= self._least else 0

    def meanings(self, headings: Mapping[str, str]) -> Meanings:
        """What each column could be. `headings` maps a column's distinct name to its heading as written."""
        claims: dict[str, dict[str, int]] = {}
        for name, heading in headings.items():
            for plain, rank in self._ranks.get(simplify(heading), {}).items():
                if plain not in self._dismissed:
                    claims.setdefault(plain, {})[name] = rank

        candidates, passed_over, renamed = {}, {}, set()
        for plain, ranks in claims.items():
            best = min(ranks.values())
            candidates[plain] = [name for name in ranks if ranks[name] == best]
            if best == CHOSEN:
                renamed.add(plain)
            elif len(candidates[plain]) < len(ranks):
                passed_over[plain] = [name for name in ranks if ranks[name] > best]
        return Meanings(candidates, passed_over, frozenset(renamed), self._dismissed)


@lru_cache(32)
def _usual_ranks(spellings: tuple[tuple[str, str], ...]) -> dict[str, dict[str, int]]:
    """For each simplified heading, the plain names that it may mean, and its rank for each."""
    ranks: dict[str, dict[str, int]] = {}
    for plain, others in spellings:
        for rank, tier in enumerate([plain, *others.split("|")], EXACT):
            for word in tier.split():
                ranks.setdefault(simplify(word), {}).setdefault(plain, rank)
    return ranks


def distinct_names(header: Iterable[str]) -> list[str]:
    """A name for each column: its heading, with its number where the heading alone would not do."""
    names: dict[str, None] = {}
    for number, heading in enumerate(header, 1):
        is_polars_pattern = heading == "*" or (heading.startswith("^") and heading.endswith("$"))
        if not heading or heading in names or is_polars_pattern:
            heading = f"{heading} (column {number})".strip()
        names[heading] = None
    return list(names)
