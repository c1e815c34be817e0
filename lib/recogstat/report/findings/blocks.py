"""The pieces that a finding is made of. All their text is plain, so nothing in it is ever markup."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing


@dataclass(frozen=True)
class Link:
    """Text that leads somewhere. Only our own code chooses `href`."""

    text: str
    href: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Strong:
    """A sentence that stands out in its paragraph."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class UserHeading:
    """The key of a column that is headed by a user's name. It never equals a heading of ours."""

    text: str

    def __str__(self) -> str:
        return self.text


Text = str | Link | Strong
Row = Mapping[Any, Any]  # cells by heading: a str or a UserHeading
Format = str | Callable[[Any], str]  # a format specification, or a function


@dataclass(frozen=True)
class Lead:
    """The title of a report, and its answer."""

    title: str
    kind: str
    sentences: Sequence[str]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    sentences: Sequence[Text]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Table:
    """The first `most` rows are shown, and all are exported unrounded."""

    name: str
    caption: str
    rows: Sequence[Row] | pl.DataFrame
    formats: Mapping[Any, Format]
    most: int

    @property
    def shown(self) -> Sequence[Row]:
        if isinstance(self.rows, pl.DataFrame):
            return self.rows.head(self.most).to_dicts()
        return self.rows[: self.most]


@dataclass(frozen=True)
class Figure:
    """`alt` carries the figure's key numbers, since nbval and screen readers cannot see the picture."""

    name: str
    drawn: Axes | Drawing
    caption: str
    alt: str
    simulated: bool


Block = Lead | Heading | Paragraph | Bullets | Table | Figure
