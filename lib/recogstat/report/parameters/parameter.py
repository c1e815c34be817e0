"""How a parameter is declared, and those that several studies share."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Parameter:
    """One flag of the command, key of a batch file and line of a notebook's parameters cell."""

    name: str
    kind: type  # str, float, int or bool
    metavar: str  # FILE, DIR and SCORES are paths
    help: str
    example: Any  # shown in the notebook
    default: Any = None
    many: bool = False
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] = (0, math.inf)  # inclusive, except that a float must be above the lower one
    for_reader: bool = False  # whether it is a keyword of `froc.match` or `gallery.read`

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def is_path(self) -> bool:
        return self.metavar in ("FILE", "DIR", "SCORES")


ANY_NUMBER = (-math.inf, math.inf)
COLUMNS = Parameter(
    "columns",
    str,
    "NAME=HEADING,...",
    "headings that are not recognized",
    {"score": "p_hit"},
    many=True,
    for_reader=True,
)
PRECISION = Parameter(
    "precision", float, "P", "half-width wanted of an interval", 0.01, default=0.02, bounds=(1e-6, 0.5)
)
TITLE = Parameter("title", str, "TEXT", "the report's title", "Spring trial")
SIMULATED = Parameter("simulated", bool, "", "label the data as simulated", True, default=False)
SEED = Parameter("seed", int, "N", "seed of everything random", 1, default=0, bounds=(0, 2**32))
