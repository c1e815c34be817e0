"""Each study's parameters, declared once. Flags, batch files and the notebooks' own check all come from here."""

import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from recogstat.errors import InputError, nearest
from recogstat.report.parameters import froc, gallery
from recogstat.report.parameters.parameter import SEED, Parameter

Values = dict[str, Any]
STUDIES = {"froc": froc.PARAMETERS, "gallery": gallery.PARAMETERS, "audit": (SEED,)}
# These say how a report is made, and are not recorded in it.
OUT = Parameter("out", str, "DIR", "the folder to write the report in", "my-report")
NOTEBOOK = Parameter("notebook", str, "FILE", "an adapted notebook to run; recogstat new makes one", "mine.ipynb")
MOST_VALUES = 200


def check(study: str, given: Mapping[str, Any], label: Callable[[str], str] = str) -> Values:
    """Every parameter of the study as a JSON type, with defaults filled in. `label` names one for a message."""
    declared = {parameter.name: parameter for parameter in STUDIES[study]}
    for name in given:
        if name not in declared:
            raise InputError(f"{label(name)} is no parameter of the {study} study. {nearest(name, declared)}")
    values = {name: convert(parameter, given.get(name), label(name)) for name, parameter in declared.items()}
    if values.get("radius") and values.get("iou"):
        raise InputError(f"{label('radius')} is for points and {label('iou')} for boxes. Give one of them.")
    if study == "gallery" and bool(values["by"]) != bool(values["subjects"]):
        raise InputError(f"{label('by')} names a column of the table in {label('subjects')}. Give both.")
    if STUDIES[study][0].is_path and not values[STUDIES[study][0].name]:
        raise InputError(f"{label(STUDIES[study][0].name)} is missing. Name a file, or try: recogstat demo")
    return values


def convert(parameter: Parameter, value: Any, label: str) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        value = value.tolist()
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
    if len(converted) > MOST_VALUES:
        raise InputError(f"{label} has {len(converted)} values, and the limit is {MOST_VALUES}. Give fewer.")
    if parameter.is_path and len(set(map(os.path.realpath, converted))) < len(converted):
        raise InputError(f"{label} names one file twice. Name each system once.")
    return list(dict.fromkeys(converted))


def convert_one(parameter: Parameter, value: Any, label: str) -> Any:
    if parameter.kind is bool:
        if not isinstance(value, bool):
            raise InputError(f"{label} is {value!r}. Give true or false.")
        return value
    if parameter.kind is str:
        return convert_text(parameter, value, label)
    return convert_number(parameter, value, label)


def convert_text(parameter: Parameter, value: Any, label: str) -> str:
    is_text = isinstance(value, str | os.PathLike | int | float) and not isinstance(value, bool)
    if not is_text or not str(value).strip() or "\0" in str(value):
        raise InputError(f"{label} is {value!r}. Give one piece of text.")
    if parameter.choices and value not in parameter.choices:
        raise InputError(f"{label} is {value!r}. {nearest(str(value), parameter.choices)}")
    return str(value)


def convert_number(parameter: Parameter, value: Any, label: str) -> float:
    number = math.nan
    # A piece such as 005 is what a thousands separator leaves of 1,005.
    if not isinstance(value, bool) and not re.match(r"0\d", str(value)):
        with suppress(TypeError, ValueError, OverflowError):
            number = float(value.replace("−", "-") if isinstance(value, str) else value)  # as a report prints it
    low, high = parameter.bounds
    if parameter.kind is int:
        if low <= number <= high and number.is_integer():
            return int(number)
        raise InputError(f"{label} is {value!r}. Give a whole number from {low:,} to {high:,}, with no separators.")
    if low < number <= high and math.isfinite(number):
        return number
    wanted = f"a number above {low:g}" if math.isfinite(low) else "a number"
    if math.isfinite(high):
        wanted += f" and at most {high:g}"
    raise InputError(f"{label} is {value!r}. Give {wanted}.")


def paths_in(study: str, values: Values) -> Iterator[str]:
    for parameter in STUDIES[study]:
        if parameter.is_path and values[parameter.name]:
            yield from values[parameter.name] if parameter.many else [values[parameter.name]]


def with_paths(study: str, values: Values, change: Callable[[str], str]) -> Values:
    changed = dict(values)
    for parameter in STUDIES[study]:
        value = values[parameter.name]
        if parameter.is_path and value:
            changed[parameter.name] = [change(each) for each in value] if parameter.many else change(value)
    return changed
