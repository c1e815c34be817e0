"""Simulated detection studies whose true curve is known, for judging intervals and tests."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtr

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.froc.matching.rules import Rule


@dataclass(frozen=True)
class Study:
    """A simulated detector. A mark's score is minus the true false-alarm rate, per image, of a threshold there.

    Attributes
    ----------
    images : int
    targets : float
        On an image, on average.
    last_rate, last_probability : float
        Where the true curve ends.
    exponent : float or None
        That of a true power law, or None for a curve that saturates, with half its height at 0.5 an image.
    clustering : float
        The variance of each image's (or group's) false-alarm intensity, whose mean is 1.
    difficulty : float
        The correlation between how hard two targets on one image (or in one group) are. Neither this nor `clustering`
        changes the true curve.

    Examples
    --------
    >>> study = Study(images=30, clustering=0.5)
    >>> float(study.truth(16.0))
    0.75
    >>> study.run(np.random.default_rng(0)).counts["images"]
    30
    """

    images: int
    targets: float = 5
    last_rate: float = 16
    last_probability: float = 0.75
    exponent: float | None = 0.35
    clustering: float = 0
    difficulty: float = 0

    def truth(self, rates: Array) -> Array:
        """The true detection probability at each rate."""
        reached = np.minimum(rates, self.last_rate)
        if self.exponent is None:
            return self.last_probability * reached / (reached + 0.5) * (1 + 0.5 / self.last_rate)
        return self.last_probability * (reached / self.last_rate) ** self.exponent

    def rate_at(self, probability: Array) -> Array:
        """The inverse of `truth`; NaN past the end of the curve."""
        share = np.where(probability < self.last_probability, probability / self.last_probability, np.nan)
        if self.exponent is None:
            return 0.5 * share / (1 + 0.5 / self.last_rate - share)
        return self.last_rate * share ** (1 / self.exponent)

    def run(self, rng: np.random.Generator, one_scene: bool = False, groups: Array | None = None) -> Matches:
        """Draw one study.

        Parameters
        ----------
        rng : numpy.random.Generator
        one_scene : bool
            Whether the images are the tiles of one square scene, each with an area of 1 km².
        groups : array of int, optional
            Each image's group, from 0. A group's images share their intensity and their difficulty.
        """
        images = pl.DataFrame({"image": np.arange(self.images).astype(str)})
        if groups is None:
            marks, targets = self._events(rng, np.arange(self.images))
        else:
            marks, targets = self._events(rng, groups)
            images = images.with_columns(group=pl.Series(groups.astype(str)))
        if one_scene:
            return self._as_scene(marks, targets, rng)
        return Matches(images, marks, targets, Convention(), None, "simulated")

    def _events(self, rng: np.random.Generator, group: Array) -> tuple[Columns, Columns]:
        groups = group.max() + 1
        intensity = np.ones(groups)
        if self.clustering:
            intensity = rng.gamma(1 / self.clustering, self.clustering, groups)
        alarm_image = np.repeat(np.arange(self.images), rng.poisson(self.last_rate * intensity[group]))
        target_image = np.repeat(np.arange(self.images), rng.poisson(self.targets, self.images))
        shared = rng.normal(size=groups)[group[target_image]]
        own = rng.normal(size=len(target_image))
        hardness = self.difficulty**0.5 * shared + (1 - self.difficulty) ** 0.5 * own
        found_at = -self.rate_at(ndtr(hardness))
        found = ~np.isnan(found_at)
        marks = {
            "image": np.append(alarm_image, target_image[found]),
            "score": np.append(-rng.uniform(0, self.last_rate, len(alarm_image)), found_at[found]),
            "outcome": np.repeat([Outcome.FALSE_ALARM, Outcome.HIT], [len(alarm_image), found.sum()]),
        }
        return marks, {"image": target_image, "score": found_at}

    def _as_scene(self, marks: Columns, targets: Columns, rng: np.random.Generator) -> Matches:
        for rows in (marks, targets):
            tile = np.divmod(rows["image"], round(self.images**0.5))
            rows["x"], rows["y"] = tile + rng.random((2, len(rows["image"])))
            rows["image"] = np.zeros_like(rows["image"])
        scene = pl.DataFrame({"image": ["scene"], "area_km2": [float(self.images)]})
        return Matches(scene, marks, targets, Convention(), Rule("distance", radius=0), "simulated")
