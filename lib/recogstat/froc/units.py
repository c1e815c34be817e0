"""Which parts of a study are independent of one another. Every interval rests on this choice."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import centres
from recogstat.froc.matching.matches import Matches
from recogstat.froc.runs import find_runs
from recogstat.result import Result

FEWEST_IMAGES = 10
FEWEST_UNITS = 5  # groups, or units that hold targets
BLOCKS = 36


@dataclass(frozen=True, repr=False, eq=False)
class Units(Result):
    """The independent parts of a study, which are resampled whole.

    Attributes
    ----------
    kind : str
        "groups" of images that the user named, "runs" of neighbouring images that are alike, single "images", spatial
        "blocks" of a few images, or "posteriors", which take each target and false alarm on its own.
    count : int
        How many there are.
    ordered_by : str or None
        For runs, the order in which neighbours are alike: by "id", or as in the "file".
    unused_groups : int
        How many groups were named, if they were too few to resample.
    """

    kind: str
    count: int
    of_image: Array = field(repr=False)  # each image's unit, or its first block
    ordered_by: str | None = None
    unused_groups: int = 0
    side: int = field(default=1, repr=False)  # blocks along each side of an image
    bounds: Array | None = field(default=None, repr=False)  # axis × (low, high) × image

    @property
    def run_length(self) -> int:
        """The images in a run or a group, on average."""
        return max(round(len(self.of_image) / self.count), 1)

    def of(self, rows: Columns) -> Array:
        """The unit of each mark or target."""
        unit = self.of_image[rows["image"]]
        if self.bounds is None:
            return unit
        for position, (low, high), stride in zip(centres(rows), self.bounds[:, :, rows["image"]], (1, self.side)):
            block = (position - low) / np.where(high > low, high - low, 1) * self.side
            unit = unit + stride * np.clip(block.astype(np.int64), 0, self.side - 1)
        return unit

    def tally(self, rows: Columns, kept: Array | slice = slice(None)) -> Array:
        """How many of the marks or targets that are `kept` lie in each unit."""
        if self.bounds is None:  # by image first, which spares looking up the unit of millions of rows
            return self.total(np.bincount(rows["image"][kept], minlength=len(self.of_image))).astype(np.int64)
        return np.bincount(self.of(rows)[kept], minlength=self.count)

    def total(self, per_image: Array) -> Array:
        """Each unit's part of an amount, such as area, that is known for each image."""
        if self.bounds is None:
            return np.bincount(self.of_image, per_image, self.count)
        return np.repeat(per_image / self.side**2, self.side**2)

    def at_most(self, count: int) -> "Units":
        """Merged at random, to bound the work. Unions of independent units are independent too."""
        if self.count <= count:
            return self
        merged = np.random.default_rng(0).permutation(self.count) % count
        return replace(self, count=count, of_image=merged[self.of_image])

    def same_as(self, other: "Units") -> bool:
        """Whether the two divide the same whole images in the same way."""
        return self.kind == other.kind != "blocks" and np.array_equal(self.of_image, other.of_image)

    def can_resample(self, per_unit: Array) -> bool:
        """Whether events with these counts are spread widely enough to show how units differ."""
        return self.kind != "posteriors" and int(np.count_nonzero(per_unit)) >= FEWEST_UNITS


def units_for(systems: Sequence[Matches]) -> Units:
    """The largest parts that the study has enough of. Systems that are compared share them."""
    unused_groups = 0
    if "group" in systems[0].images:
        groups = named_groups(systems[0].images)
        if groups.count == len(groups.of_image):  # the user says that each image stands alone
            return ungrouped_units(systems)
        if groups.count >= FEWEST_UNITS:
            return groups
        unused_groups = groups.count
    found = [runs for runs in map(find_runs, systems) if runs]
    if found:
        longest = min(found, key=lambda runs: runs.count)
        return Units("runs", longest.count, longest.of_image, longest.ordered_by, unused_groups)
    return replace(ungrouped_units(systems), unused_groups=unused_groups)


def named_groups(images: pl.DataFrame) -> Units:
    """An image whose group is blank stands alone."""
    group = images["group"].replace("", None).rank("dense").fill_null(0).to_numpy().astype(np.int64)
    own_number = -np.arange(len(group))
    distinct, of_image = np.unique(np.where(group > 0, group, own_number), return_inverse=True)
    return Units("groups", len(distinct), of_image)


def ungrouped_units(systems: Sequence[Matches]) -> Units:
    """Images; with too few of those, blocks; with too few events or no coordinates, the events themselves."""
    images = single_images(systems[0].images.height)
    if images.count >= FEWEST_IMAGES:
        return images
    if any(each.rule is None or each.counts["targets"] + each.counts["false_alarms"] < BLOCKS for each in systems):
        return replace(images, kind="posteriors")
    return spatial_blocks(systems)


def single_images(count: int) -> Units:
    return Units("images", count, np.arange(count))


def whole_images(units: Units) -> Units:
    """The units for a figure that rates whole images, and so cannot split one into blocks."""
    return single_images(len(units.of_image)) if units.kind == "blocks" else units


def spatial_blocks(systems: Sequence[Matches]) -> Units:
    """A square grid over the part of each image that holds marks or targets."""
    images = systems[0].images.height
    bounds = np.empty((2, 2, images))
    bounds[:, 0], bounds[:, 1] = np.inf, -np.inf
    for rows in (systems[0].targets, *(each.marks for each in systems)):
        for position, (low, high) in zip(centres(rows), bounds):
            np.minimum.at(low, rows["image"], position)
            np.maximum.at(high, rows["image"], position)
    side = int(np.ceil((BLOCKS / images) ** 0.5))
    return Units("blocks", images * side**2, np.arange(images) * side**2, side=side, bounds=bounds)


def effective_count(sizes: Array) -> float:
    """Kish's effective number: how many equally large units would be as informative as these."""
    return float(sizes.sum()) ** 2 / (float(np.square(sizes, dtype=float).sum()) or 1)


def degrees_of_freedom(sizes: Array) -> float:
    """Of a variance that is estimated from units of these sizes."""
    return max(effective_count(sizes), FEWEST_UNITS) - 1
