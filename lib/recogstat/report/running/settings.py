"""A notebook's parameters, taken from its variables and checked."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from recogstat.errors import InputError
from recogstat.report import parameters
from recogstat.report.parameters import STUDIES, Values
from recogstat.report.running import inputs
from recogstat.tables import stem


def from_variables(study: str, variables: Mapping[str, Any], example: str | None) -> Values:
    """If no file is named, those of the bundled `example` are used, with its settings where none are given."""
    given = {each.name: variables.get(each.name) for each in STUDIES[study]}
    refuse_misspelt(given, variables)
    if example and not any(given[each.name] for each in STUDIES[study] if each.is_path):
        chosen = {name: value for name, value in given.items() if value is not None}
        given = example_values(study, example) | chosen
    return parameters.check(study, given)


def example_values(study: str, example: str) -> Values:
    settings = tomllib.loads((inputs.DATA / "datasets.toml").read_text("utf-8"))["datasets"][example]
    values = parameters.check(study, {name: value for name, value in settings.items() if name != "study"})
    return parameters.with_paths(study, values, lambda name: inputs.BUNDLED + name)


def refuse_misspelt(given: Values, variables: Mapping[str, Any]) -> None:
    """Python and Papermill accept any name, so a slip would leave a default in force, or report on the example.

    Only variables that were made before the import of `Report` can be parameters. The later ones are results.
    """
    unset = [name for name, value in given.items() if value is None]
    for name, value in variables.items():
        if name == "Report":
            return
        if name in given or name.startswith("_") or not isinstance(value, str | int | float | list | tuple | Path):
            continue
        meant = get_close_matches(name.lower(), unset, n=1, cutoff=0.8)
        if meant:
            raise InputError(
                f"{name} is no parameter. Did you mean {meant[0]}? If not, rename it and restart the kernel."
            )


def system_names(paths: list[str]) -> list[str]:
    """The files' stems; where those are alike, with the folder, and failing that with a number.

    >>> system_names(["old/marks.csv", "new/marks.csv", "other.csv"])
    ['old/marks', 'new/marks', 'other']
    """
    files = [Path(path).absolute() for path in paths]
    stems = Counter(map(stem, files))
    names = [f"{file.parent.name}/{stem(file)}" if stems[stem(file)] > 1 else stem(file) for file in files]
    repeats = Counter(names)
    for index, file in enumerate(files):
        if repeats[names[index]] > 1:
            names[index] = f"{stem(file)} ({index + 1})"
    return names
