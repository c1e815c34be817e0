"""Simulated detection studies whose true curve is known, for judging intervals and tests."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtr

from recogstat.estimate import Array
from recogstat.froc.geometry.shapes import Rule
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.matches import Matches


@dataclass(frozen=True)
class Study:
    """A mark's score is minus the true false-alarm rate, per image, of a threshold at that score.

    `clustering` is the variance of each image's false-alarm intensity, whose mean is 1. `difficulty` is the
    correlation between how hard two targets on one image are. Neither changes the true curve.
    """

    images: int
    targets: float = 5  # an image, on average
    last_rate: float = 16
    last_probability: float = 0.75
    exponent: float | None = 0.35  # None for a curve that saturates, with half its height at 0.5 an image
    clustering: float = 0
    difficulty: float = 0

    def truth(self, rates: Array) -> Array:
        reached = np.minimum(rates, self.last_rate)
        if self.exponent is None:
            return self.last_probability * reached / (reached + 0.5) * (1 + 0.5 / self.last_rate)
        return self.last_probability * (reached / self.last_rate) ** self.exponent

    def rate_at(self, probability: Array) -> Array:
        share = np.where(probability < self.last_probability, probability / self.last_probability, np.nan)
        if self.exponent is None:
            return 0.5 * share / (1 + 0.5 / self.last_rate - share)
        return self.last_rate * share ** (1 / self.exponent)

    def run(self, rng: np.random.Generator, one_scene: bool = False) -> Matches:
        """With `one_scene`, the images are the tiles of one square scene, and each has an area of 1 km²."""
        everyone = np.arange(self.images)
        intensity = rng.gamma(1 / self.clustering, self.clustering, self.images) if self.clustering else 1
        alarms = np.repeat(everyone, rng.poisson(self.last_rate * intensity, self.images))
        home = np.repeat(everyone, rng.poisson(self.targets, self.images))
        hardness = self.difficulty**0.5 * rng.normal(size=self.images)[home]
        hardness += (1 - self.difficulty) ** 0.5 * rng.normal(size=len(home))
        targets = {"image": home, "score": -self.rate_at(ndtr(hardness))}
        found = ~np.isnan(targets["score"])
        marks = {
            "image": np.append(alarms, home[found]),
            "score": np.append(-rng.uniform(0, self.last_rate, len(alarms)), targets["score"][found]),
            "outcome": np.repeat([0, 1], [len(alarms), found.sum()]),
        }
        if not one_scene:
            return Matches(
                pl.DataFrame({"image": everyone.astype(str)}), marks, targets, Convention(), None, "simulated"
            )
        for rows in (marks, targets):
            rows["x"], rows["y"] = np.divmod(rows["image"], round(self.images**0.5)) + rng.random(
                (2, len(rows["image"]))
            )
            rows["image"] = np.zeros_like(rows["image"])
        scene = pl.DataFrame({"image": ["scene"], "area_km2": [float(self.images)]})
        return Matches(scene, marks, targets, Convention(), Rule(("x", "y"), radius=0), "simulated")
