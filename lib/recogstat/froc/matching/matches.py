"""Marks and targets after matching: what every FROC statistic starts from."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.geometry.shapes import Columns, Rule
from recogstat.froc.matching.conventions import Convention
from recogstat.read_log import ReadLog


class Outcome(IntEnum):
    FALSE_ALARM = 0
    HIT = 1
    DUPLICATE = 2
    IGNORED = 3
    CAPPED = 4


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    """`marks` and `targets` are dicts of equally long arrays. Their `image` is a row of `images`.

    A mark has a `score` and an `outcome`. A target's `score` is that of the mark that found it, or NaN.
    Both have coordinates unless the input was already matched, in which case `rule` is None.
    """

    images: pl.DataFrame
    marks: Columns
    targets: Columns
    convention: Convention
    rule: Rule | None
    name: str = "detections"
    classes: int = 0  # how many were matched apart
    left_out: dict[str, int] = field(default_factory=dict)  # rows that are neither marks nor targets, by reason
    target_labels: dict[str, pl.Series] = field(default_factory=dict)  # the files' columns, for subgroups
    image_labels: dict[str, pl.Series] = field(default_factory=dict)
    log: ReadLog = field(default_factory=ReadLog)

    def __repr__(self) -> str:
        return f"Matches {self.name!r}: " + ", ".join(
            f"{count:,} {name}" for name, count in self.counts.items() if count
        )

    @cached_property
    def counts(self) -> dict[str, int]:
        """`hits` counts targets found, and `hit_marks` the marks that found them, fewer if one mark finds two."""
        outcomes = np.bincount(self.marks["outcome"], minlength=len(Outcome)).tolist()
        return {
            "images": self.images.height,
            "targets": len(self.targets["image"]),
            "detections": len(self.marks["image"]),
            "hits": len(self.hits["score"]),
            "hit_marks": outcomes[Outcome.HIT],
            "false_alarms": outcomes[Outcome.FALSE_ALARM],
            "dropped_duplicates": outcomes[Outcome.DUPLICATE],
            "ignored": outcomes[Outcome.IGNORED],
            "capped": outcomes[Outcome.CAPPED],
        } | self.left_out

    @cached_property
    def is_false_alarm(self) -> Array:
        return self.marks["outcome"] == Outcome.FALSE_ALARM.value

    @cached_property
    def hits(self) -> Columns:
        return select(self.targets, ~np.isnan(self.targets["score"]))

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


def select(columns: Columns, kept: Array) -> Columns:
    if kept.dtype == bool:
        if kept.all():
            return columns
        kept = np.flatnonzero(kept)
    return {name: values[kept] for name, values in columns.items()}
