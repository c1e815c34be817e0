"""Each study's parameters, declared once. Flags, batch files and the notebooks' own check all come from here."""

import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from recogstat.errors import LIMITS, InputError, nearest

Values = dict[str, Any]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type  # str, float, int or bool
    metavar: str
    help: str
    default: Any = None
    many: bool = False
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] = (0, math.inf)  # inclusive, except that a float must be above the lower one

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def is_path(self) -> bool:
        return self.metavar in ("FILE", "DIR", "SCORES")


COLUMNS = Parameter("columns", str, "NAME=HEADING,...", "columns whose headings are not recognized", many=True)
PRECISION = Parameter("precision", float, "P", "half-width wanted of an interval", 0.02, bounds=(1e-6, 0.5))
SEED = Parameter("seed", int, "N", "seed of everything random", 0, bounds=(0, 2**32))
LABELS = (
    Parameter("title", str, "TEXT", "the report's title"),
    Parameter("simulated", bool, "", "label the data as simulated", False),
)
STUDIES = {
    "froc": (
        Parameter("detections", str, "FILE", "scored marks; repeat the flag to compare systems", many=True),
        Parameter("targets", str, "FILE", "the true targets"),
        Parameter("images", str, "FILE", "every image searched; COCO truth and GeoJSON folders list their own"),
        Parameter("radius", float, "R", "a mark this near a target hits it"),
        Parameter("iou", float, "X", "a box that overlaps a target this much hits it", bounds=(0, 1)),
        Parameter("ignore", str, "FILE", "regions where a mark is no false alarm"),
        Parameter("area_km2", float, "A", "area of all the images together"),
        Parameter(
            "rates", float, "R,...", "false-alarm budgets: per km² if areas are known, else per image", many=True
        ),
        Parameter("preset", str, "NAME", "a benchmark's matching rules", choices=("luna16", "caltech")),
        Parameter("by", str, "COLUMN", "split the results by a column of the targets or images"),
        Parameter("pictures", str, "DIR", "the images, named by their ids, to draw the marks on"),
        COLUMNS,
        PRECISION,
        Parameter("resamples", int, "N", "resamples behind each interval", 1000, bounds=(100, LIMITS["resamples"])),
        Parameter("published", str, "NAME", "show the paper's numbers beside these", choices=("chevrons",)),
        *LABELS,
        SEED,
    ),
    "gallery": (
        Parameter("scores", str, "SCORES", "score files, one for each system", many=True),
        Parameter("sizes", int, "N,...", "gallery sizes to forecast", many=True, bounds=(2, LIMITS["gallery size"])),
        Parameter("distance", bool, "", "lower scores are more similar", False),
        Parameter("metric", str, "NAME", "how embeddings are compared", "cosine", choices=("cosine", "euclidean")),
        Parameter("target", float, "P", "the rank-1 accuracy that the gallery must keep", bounds=(0, 0.999999)),
        Parameter("mask", str, "FILE", "the mask of a BEE matrix"),
        Parameter("probe_list", str, "FILE", "whose probe each row is: .srt, signature set, or one id a line"),
        Parameter("gallery_list", str, "FILE", "whose template each column is"),
        COLUMNS,
        PRECISION,
        Parameter(
            "published", str, "NAME", "show the paper's numbers beside these", choices=("technique-1", "technique-2")
        ),
        *LABELS,
        SEED,
    ),
    "audit": (SEED,),
}


def check(study: str, given: Mapping[str, Any], label: Callable[[str], str] = str) -> Values:
    """Every parameter of the study as a JSON type, with defaults filled in. `label` names one for a message."""
    declared = {parameter.name: parameter for parameter in STUDIES[study]}
    for name in given:
        if name not in declared:
            raise InputError(f"{label(name)} is no parameter of the {study} study. {nearest(name, declared)}")
    values = {name: convert(parameter, given.get(name), label(name)) for name, parameter in declared.items()}
    if values.get("radius") and values.get("iou"):
        raise InputError(f"{label('radius')} is for points and {label('iou')} for boxes. Give one of them.")
    if STUDIES[study][0].is_path and not values[STUDIES[study][0].name]:
        raise InputError(f"{label(STUDIES[study][0].name)} is missing. Name a file, or try: recogstat demo")
    return values


def convert(parameter: Parameter, value: Any, label: str) -> Any:
    if value is None or (isinstance(value, list | tuple) and not value):
        return parameter.default
    if not parameter.many:
        return convert_one(parameter, value, label)
    if isinstance(value, Mapping):
        value = [f"{key}={each}" for key, each in value.items()]
    items = list(value) if isinstance(value, list | tuple | range) else [value]
    if not parameter.is_path:
        items = [part for item in items for part in (item.split(",") if isinstance(item, str) else [item])]
    converted = [convert_one(parameter, item, label) for item in items]
    if len(converted) > 200:
        raise InputError(f"{label} has {len(converted)} values, and the limit is 200. Give fewer.")
    if parameter.is_path and len(set(map(os.path.realpath, converted))) < len(converted):
        raise InputError(f"{label} names one file twice. Name each system once.")
    return list(dict.fromkeys(converted))


def convert_one(parameter: Parameter, value: Any, label: str) -> Any:
    if parameter.kind is bool:
        if not isinstance(value, bool):
            raise InputError(f"{label} is {value!r}. Give true or false.")
        return value
    if parameter.kind is str:
        if isinstance(value, bool) or not isinstance(value, str | os.PathLike | int | float) or not str(value).strip():
            raise InputError(f"{label} is {value!r}. Give one piece of text.")
        if parameter.choices and value not in parameter.choices:
            raise InputError(f"{label} is {value!r}. {nearest(str(value), parameter.choices)}")
        return str(value)
    try:
        # A piece such as 005 is what a thousands separator leaves of 1,005.
        number = math.nan if isinstance(value, bool) or re.match(r"0\d", str(value)) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    low, high = parameter.bounds
    if parameter.kind is int and low <= number <= high and number == int(number):
        return int(number)
    if parameter.kind is float and low < number <= high and math.isfinite(number):
        return number
    wanted = f"a whole number from {low:,} to {high:,}, with no separators"
    if parameter.kind is float:
        wanted = f"a number above {low:g}" + (f" and at most {high:g}" if high < math.inf else "")
    raise InputError(f"{label} is {value!r}. Give {wanted}.")


def paths_in(study: str, values: Values) -> Iterator[str]:
    for parameter in STUDIES[study]:
        if parameter.is_path and values[parameter.name]:
            yield from values[parameter.name] if parameter.many else [values[parameter.name]]


def with_paths(study: str, values: Values, change: Callable[[str], str]) -> Values:
    changed = dict(values)
    for parameter in STUDIES[study]:
        if parameter.is_path and (value := values[parameter.name]):
            changed[parameter.name] = [change(each) for each in value] if parameter.many else change(value)
    return changed
