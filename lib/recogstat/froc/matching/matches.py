"""Marks and targets after matching: what every FROC statistic starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import centres
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.rules import Rule
from recogstat.froc.readers import Coordinates
from recogstat.read_log import ReadLog
from recogstat.result import Result, read_only

# Without a named system, a y this large is a northing on a map, not a row of pixels.
LOWEST_NORTHING = 100_000


class Outcome(IntEnum):
    """What became of a mark. Only false alarms and hits count in a curve.

    Examples
    --------
    >>> Outcome(1).name
    'HIT'
    """

    FALSE_ALARM = 0
    HIT = 1
    DUPLICATE = 2
    IGNORED = 3
    CAPPED = 4


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Result):
    """One system's marks, matched to the targets.

    Attributes
    ----------
    images
        A row for each image, sorted by its id, `image`. `file_row` is its position in the list as given. Where they
        are known, there are also `area_km2`, `width`, `height`, `picture` and `group`.
    marks
        Equally long arrays: `image` (a row of `images`), `score`, `outcome` (an `Outcome`), `row` (the position among
        the rows that were read), `target` (the `row` of the target that it hit, or -1), `class` (a position in
        `class_names`) if classes were matched apart, and the columns of its shape, for `geometry.shapes.shapes_of`.
    targets
        Likewise `image`, `row`, `class` and a shape, with a `weight` if one was given. `score` is that of the mark
        that found the target, or NaN. A target that is known only from a count has the `row` -1.
    convention
        The rules that were followed.
    rule
        What made a hit. None if the marks came already matched; they then have no shapes.
    name
        The system's.
    class_names
        The classes, if they were matched apart.
    left_out
        The number of rows that are neither marks nor targets, by reason, and of outlines that were repaired.
    target_labels, image_labels
        The files' own columns, for subgroups.
    log
        A sentence for each convention that was applied, warnings, and what went unread.
    at_chance
        Whether the marks are on targets no more often than a shuffled pairing puts them there.
    grouped_by
        What the images' `group` was taken from.
    modality, reader
        In a reader study, whose marks these are.
    coordinates
        The coordinate system.
    pictures
        The folder of pictures, if one was given or found.

    Examples
    --------
    >>> from recogstat import froc
    >>> matches = froc.match({"x": [1, 50], "y": [0, 0], "score": [0.9, 0.8]}, {"x": [0], "y": [0]}, radius=2)
    >>> matches
    Matches(name=detections, images=1, targets=1, detections=2, hits=1, hit_marks=1, false_alarms=1)
    >>> [froc.Outcome(each).name for each in matches.marks["outcome"]]
    ['HIT', 'FALSE_ALARM']
    """

    images: pl.DataFrame
    marks: Columns
    targets: Columns
    convention: Convention
    rule: Rule | None
    name: str = "detections"
    class_names: tuple[str, ...] = ()
    left_out: dict[str, int] = field(default_factory=dict)
    target_labels: dict[str, pl.Series] = field(default_factory=dict)
    image_labels: dict[str, pl.Series] = field(default_factory=dict)
    log: ReadLog = field(default_factory=ReadLog)
    at_chance: bool = False
    grouped_by: str | None = None
    modality: str | None = None
    reader: str | None = None
    coordinates: Coordinates = field(default_factory=Coordinates)
    pictures: Path | None = None

    def _shown(self) -> Mapping[str, Any]:
        return {"name": self.name} | {name: count for name, count in self.counts.items() if count}

    @property
    def counts(self) -> dict[str, int]:
        """`hits` counts targets found, and `hit_marks` the marks that found them, fewer if one mark finds two."""
        outcomes = self._outcome_counts
        return {
            "images": self.images.height,
            "targets": len(self.targets["image"]),
            "detections": len(self.marks["image"]),
            "hits": len(self._hits["score"]),
            "hit_marks": outcomes[Outcome.HIT],
            "false_alarms": outcomes[Outcome.FALSE_ALARM],
            "dropped_duplicates": outcomes[Outcome.DUPLICATE],
            "ignored": outcomes[Outcome.IGNORED],
            "capped": outcomes[Outcome.CAPPED],
        } | self.left_out

    @cached_property
    def _outcome_counts(self) -> tuple[int, ...]:
        return tuple(int(np.count_nonzero(self.marks["outcome"] == each.value)) for each in Outcome)

    @cached_property
    def is_false_alarm(self) -> Array:
        """Whether each mark is a false alarm."""
        return read_only(self.marks["outcome"] == Outcome.FALSE_ALARM.value)

    @property
    def hits(self) -> Columns:
        """The targets that were found."""
        return dict(self._hits)

    @cached_property
    def _hits(self) -> Columns:
        return read_only(select(self.targets, ~np.isnan(self.targets["score"])))

    @property
    def classes(self) -> int:
        """How many classes were matched apart."""
        return len(self.class_names)

    @property
    def iou_limits(self) -> tuple[float, ...]:
        """The IoU limits at which marks were matched, if they were by overlap."""
        return self.convention.iou_limits if self.rule and self.rule.iou is not None else ()

    @property
    def outcomes(self) -> Array:
        """Each mark's outcome, with a row for each IoU limit, or one row if there is none."""
        return np.atleast_2d(self.marks.get("outcome_by_limit", self.marks["outcome"]).T)

    @property
    def found_scores(self) -> Array:
        """The score at which each target is found, or NaN, in rows as `outcomes`."""
        return np.atleast_2d(self.targets.get("score_by_limit", self.targets["score"]).T)

    @property
    def has_area(self) -> bool:
        return "area_km2" in self.images

    @property
    def exposure(self) -> Array:
        """What each image adds to the denominator of the false-alarm rate."""
        return self.images["area_km2"].to_numpy() if self.has_area else np.ones(self.images.height)

    @property
    def unit(self) -> str:
        return "per km²" if self.has_area else "per image"

    @property
    def geographic(self) -> bool:
        """Whether positions can be given as longitude and latitude."""
        return self.rule is not None and bool(self.coordinates.crs)

    @property
    def y_up(self) -> bool:
        """Whether y runs north, as on a map. In a picture it runs down."""
        if self.rule is None or self.geographic:
            return self.geographic
        first_rows = (select(rows, np.arange(min(len(rows["image"]), 100))) for rows in (self.targets, self.marks))
        northings = np.concatenate([centres(rows)[1] for rows in first_rows])
        return bool(len(northings) and northings.min() >= LOWEST_NORTHING)


def select(columns: Columns, kept: Array) -> Columns:
    """Some rows of marks or targets, chosen by a mask or by their positions."""
    if kept.dtype == bool:
        if kept.all():
            return dict(columns)
        kept = np.flatnonzero(kept)
    return {name: values[kept] for name, values in columns.items()}
