"""Whether marks are on targets more often than chance would put them there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import bdtrc

from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import boxes_around
from recogstat.froc.geometry.protocol import Columns, Move
from recogstat.froc.geometry.shapes import centres, shapes_of
from recogstat.froc.matching.matches import select
from recogstat.froc.matching.rules import Rule, on_images

LEVEL = 0.01
STRICT_LEVEL = 1e-6  # many repairs are tried, and some are fitted
FEWEST_SHUFFLED = 400  # a smaller sample is shuffled several times
CHANCE_MARGIN = 1.2  # on the odds of a lucky hit, since marks come in clumps and a shuffle is only a model
MANY_IMAGES = 20
METRES_IN_A_DEGREE = 111_000


@dataclass(frozen=True)
class Sample:
    """Some marks, with all the targets, to try other pairings on."""

    marks: Columns
    targets: Columns
    rule: Rule

    def __len__(self) -> int:
        return len(self.marks["image"])

    @cached_property
    def reach(self) -> float:
        """About how far from a target a mark may lie, in the units of the coordinates."""
        targets = evenly(self.targets, 200)
        if "radius" not in targets:
            return float(np.median(boxes_around(shapes_of(targets)).sides())) / 2
        return float(np.median(targets["radius"])) / (METRES_IN_A_DEGREE if self.rule.degrees else 1)

    def targets_reached(self, versions: list[Columns]) -> Array:
        """For each version of the marks, and each mark: a target that it is on, or -1. All go through one search."""
        marks = {name: np.concatenate([each[name] for each in versions]) for name in self.marks}
        rows = on_images(self.targets, marks["image"])
        pairs = self.rule.on_targets(marks, select(self.targets, rows))
        reached = np.full(len(marks["image"]), -1)
        np.maximum.at(reached, pairs.mark, rows[pairs.target])
        return reached.reshape(len(versions), -1)

    def beats_chance(self, on_target: Array, *, strictly: bool = False) -> bool:
        """Whether more marks are `on_target` than luck explains, by a binomial test.

        Luck is the better of two shuffles: each mark on another image, and each mark a few reaches aside. Where the
        same marks hit on other images too, as with a fixed camera, the first says nothing. It is then left out,
        but not if the marks are to be judged `strictly`, as those of a repair are.
        """
        if not on_target.any():
            return False
        rng = np.random.default_rng(0)
        draws = -(-FEWEST_SHUFFLED // len(self))
        copies = select(self.marks, np.tile(np.arange(len(self)), draws))
        aside, elsewhere = self.targets_reached([self._set_aside(copies, rng), on_other_images(copies, rng)]) >= 0
        lucky = aside.sum()
        one_image = np.ptp(copies["image"]) == 0
        is_still = not strictly and elsewhere[np.tile(on_target, draws)].mean() > 0.5
        if not one_image and not is_still:
            lucky = max(lucky, elsewhere.sum())
        odds = CHANCE_MARGIN * (lucky + 0.5) / (len(aside) - lucky + 0.5)
        p_value = bdtrc(self._hits(on_target) - 1, len(self), odds / (1 + odds))
        return bool(p_value < (STRICT_LEVEL if strictly else LEVEL))

    def _hits(self, on_target: Array) -> int:
        """Among many images, the best counts only as much as the next: a shuffle leaves about one in its place."""
        images, position = np.unique(self.marks["image"], return_inverse=True)
        hits = np.sort(np.bincount(position[on_target], minlength=len(images)))
        if len(images) >= MANY_IMAGES:
            hits[-1] = hits[-2]
        return int(hits.sum())

    def _set_aside(self, marks: Columns, rng: np.random.Generator) -> Columns:
        """Each mark two to four reaches away. One that would leave the marks' extent comes in at its other side."""
        positions = centres(marks)
        distance = self.reach * rng.uniform(2, 4, len(marks["image"]))
        direction = rng.uniform(0, 2 * np.pi, len(distance))
        steps = [distance * np.cos(direction), distance * np.sin(direction)]
        for axis, at in enumerate(positions[:2]):
            low, extent = at.min(), np.ptp(at)
            if extent > 2 * self.reach:
                steps[axis] = low + (at + steps[axis] - low) % extent - at
        return moved(marks, lambda at, rows: [at[0] + steps[0][rows], at[1] + steps[1][rows], *at[2:]])


def on_other_images(marks: Columns, rng: np.random.Generator) -> Columns:
    images, position = np.unique(marks["image"], return_inverse=True)
    steps = rng.integers(1, max(len(images), 2), len(position))
    return marks | {"image": images[(position + steps) % len(images)]}


def moved(marks: Columns, move: Move) -> Columns:
    return marks | shapes_of(marks).moved(move).columns


def evenly(rows: Columns, most: int) -> Columns:
    """At most so many rows, evenly spaced."""
    step = max(-(-len(rows["image"]) // most), 1)
    return {name: values[::step] for name, values in rows.items()}
