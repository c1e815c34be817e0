"""The refusal of a file that needs an optional package."""

from pathlib import Path

from recogstat.errors import InputError


def missing_geo_extra(path: Path, what: str) -> InputError:
    return InputError(
        f"{path}: reading {what} needs recogstat's geo extra. Install its packages with: "
        "pip install pyogrio imagecodecs"
    )
