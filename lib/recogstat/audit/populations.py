"""Simulated populations, large enough that their true accuracy is known at every size that is forecast."""

from dataclasses import dataclass, field

import numpy as np

from recogstat import gallery
from recogstat.estimate import Array, Estimate
from recogstat.gallery.simulate import embeddings

SUBJECTS = 10_000
TESTED = 100  # subjects in a draw, as in the paper
SIZES = (100, 200, 500, 1005, 3000, SUBJECTS)
DRAWS = 60
TWINS = 5  # in each family of look-alikes


@dataclass(frozen=True)
class Population:
    """The truth about a simulated population, and small random galleries from it.

    Attributes
    ----------
    everyone
        The scores of all its subjects.
    truth
        Its exact rank-1 at each of `SIZES`.
    draws
        The scores of `DRAWS` random galleries of `TESTED` subjects.
    """

    everyone: gallery.Scores
    truth: dict[int, float]
    draws: list[gallery.Scores]
    _forecasts: dict[str, list[Estimate]] = field(default_factory=dict, repr=False)

    def forecasts(self, method: str, size: int) -> list[Estimate]:
        """What a method forecasts for one of `SIZES`, from each draw."""
        if method not in self._forecasts:
            self._forecasts[method] = [gallery.forecast(draw, SIZES, method=method) for draw in self.draws]
        return [each[SIZES.index(size)] for each in self._forecasts[method]]

    def errors(self, method: str, size: int) -> Array:
        """The forecast less the truth, for each draw."""
        return np.array([each.value for each in self.forecasts(method, size)]) - self.truth[size]

    def bias(self, method: str, size: int) -> float:
        """The mean error."""
        return float(self.errors(method, size).mean())

    def rmse(self, method: str, size: int) -> float:
        """The root of the mean squared error."""
        return float(np.sqrt(np.square(self.errors(method, size)).mean()))


def simulate(dimensions: int, noise: float, unevenness: float, seed: int, metric: str = "cosine") -> Population:
    """A population whose samples are Gaussian centres plus noise. See `gallery.simulate.embeddings`."""
    rng = np.random.default_rng(seed)
    return _population(*embeddings(SUBJECTS, dimensions, noise, unevenness, rng), metric, rng)


def simulate_look_alikes(seed: int) -> Population:
    """A population in families of `TWINS` near-twins. A draw seldom holds two of one family."""
    rng = np.random.default_rng(seed)
    dimensions, spread_in_family, noise = 32, 0.25, 0.5
    families = np.repeat(rng.normal(size=(SUBJECTS // TWINS, dimensions)), TWINS, axis=0)
    centres = families + spread_in_family * rng.normal(size=families.shape)
    probes, templates = (centres + noise * rng.normal(size=(2, *centres.shape))).astype(np.float32)
    return _population(probes, templates, "cosine", rng)


def _population(probes: Array, templates: Array, metric: str, rng: np.random.Generator) -> Population:
    everyone = gallery.Scores.from_embeddings(probes, templates, metric=metric)
    truth = gallery.forecast(everyone, SIZES).value
    draws = [everyone.draw(TESTED, rng) for _ in range(DRAWS)]
    return Population(everyone, dict(zip(SIZES, truth.tolist())), draws)
