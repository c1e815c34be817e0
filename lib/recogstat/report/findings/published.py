"""The numbers that the two papers print."""

import tomllib
from typing import Any

from recogstat.report.running.inputs import DATA


def printed() -> dict[str, Any]:
    """The contents of `data/published.toml`."""
    return tomllib.loads((DATA / "published.toml").read_text("utf-8"))
