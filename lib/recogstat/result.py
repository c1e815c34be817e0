"""What all results share: they cannot be changed, and they display themselves in a notebook."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

from recogstat.words import escape

T = TypeVar("T")
ITEMS_SHOWN = 4


def read_only(value: T) -> T:
    """An array, or a dict of arrays, as views that refuse writing. The arrays that were passed in stay writable."""
    if isinstance(value, np.ndarray):
        view: Any = value.view()
        view.flags.writeable = False
        return view
    if isinstance(value, dict):
        views: Any = {key: read_only(each) for key, each in value.items()}
        return views
    return value


class Result:
    """The base of a result. Declare one with `@dataclass(frozen=True, repr=False)`."""

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            object.__setattr__(self, name, read_only(value))

    def _shown(self) -> Mapping[str, Any]:
        """What to display, by name. A result overrides this where its fields say too much or too little."""
        if not is_dataclass(self):
            return {}
        return {field.name: getattr(self, field.name) for field in fields(self) if field.repr}

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={brief(value)}" for name, value in self._shown().items())
        return f"{type(self).__name__}({shown})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{escape(name)}</th><td style="text-align: left">{escape(brief(value))}</td></tr>'
            for name, value in self._shown().items()
        )
        return f"<table><caption>{type(self).__name__}</caption>{rows}</table>"


def brief(value: Any) -> str:
    """One short line, with four significant digits and the first few items of anything long."""
    if isinstance(value, float | np.floating):
        return f"{value:.4g}"
    if isinstance(value, np.ndarray) and not value.ndim:
        return brief(value[()])
    if isinstance(value, Mapping):
        items, brackets = [f"{key}: {brief(value[key])}" for key in list(value)[:ITEMS_SHOWN]], "{}"
    elif isinstance(value, list | tuple | np.ndarray):
        items, brackets = [brief(each) for each in value[:ITEMS_SHOWN]], "[]"
    else:
        return format(value)
    if len(value) > ITEMS_SHOWN:
        items.append(f"… {len(value):,} in all")
    return brackets[0] + ", ".join(items) + brackets[1]
