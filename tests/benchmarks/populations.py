"""Real and simulated populations whose true accuracy is known, for judging forecasts made from parts of them."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy import stats
from scipy.special import expit

from recogstat.estimate import Array

SIMULATED_SUBJECTS = 12_000


@dataclass
class Population:
    """One probe and one template a subject. `compare` scores the probes of some subjects against others' templates."""

    name: str
    size: int
    compare: Callable[[Array, Array], Array]

    @cached_property
    def places(self) -> tuple[Array, Array]:
        """For each probe, the non-mates above its mate and those that are at least level with it."""
        everyone, counts = np.arange(self.size), []
        for rows in np.array_split(everyone, self.size // 100):
            block = self.compare(rows, everyone)
            mates = block[np.arange(len(rows)), rows, None]
            counts.append([np.count_nonzero(block > mates, axis=1), np.count_nonzero(block >= mates, axis=1) - 1])
        above, level = np.concatenate(counts, axis=1)
        return above, level

    def truth(self, size: int, rank: int = 1) -> Array:
        """Each probe's chance in a random gallery of `size`, computed apart from the library."""
        above, level = self.places
        drawn_ahead = stats.hypergeom(self.size - 1, np.arange(self.size), size - 1)
        by_place = np.exp(drawn_ahead.logpmf(np.arange(rank)[:, None])).sum(axis=0)
        running = np.append(0, np.cumsum(by_place))
        return (running[level + 1] - running[above]) / (level + 1 - above)

    def draws(self, subjects: int, count: int) -> Iterator[tuple[Array, Array]]:
        rng = np.random.default_rng(1)
        for _ in range(count):
            chosen = rng.choice(self.size, subjects, replace=False)
            yield chosen, self.compare(chosen, chosen)

    def rescaled(self, name: str, scale: Callable[[Array], Array]) -> "Population":
        return replace(self, name=name, compare=lambda rows, columns: scale(self.compare(rows, columns)))


def embedded(name: str, probes: Array, templates: Array, metric: str) -> Population:
    probes, templates = probes.astype(np.float32), templates.astype(np.float32)
    if metric == "cosine":
        probes, templates = (each / np.linalg.norm(each, axis=1)[:, None] for each in (probes, templates))
    left, right = np.square(probes).sum(axis=1), np.square(templates).sum(axis=1)

    def compare(rows: Array, columns: Array) -> Array:
        products = probes[rows] @ templates[columns].T
        if metric == "cosine":
            return products
        return -np.sqrt(np.maximum(left[rows, None] + right[columns] - 2 * products, 0))

    return Population(name, len(probes), compare)


@cache
def real_sets(folder: str = "") -> list[Population]:
    if "RECOGSTAT_REFERENCE_DATA" not in os.environ:
        raise SystemExit("Set RECOGSTAT_REFERENCE_DATA to the folder that holds gallery/*.npz.")
    paths = sorted(Path(os.environ["RECOGSTAT_REFERENCE_DATA"], "gallery", folder).glob("*.npz"))
    return [from_file(path) for path in paths]


def large_sets() -> list[Population]:
    return real_sets("large")


def from_file(path: Path) -> Population:
    arrays = dict(np.load(path))
    if "scores" in arrays:
        return Population(
            path.stem, len(arrays["scores"]), lambda rows, columns: arrays["scores"][np.ix_(rows, columns)]
        )
    probes, templates = (arrays[f"{side}_embeddings"] for side in ("probe", "gallery"))
    return embedded(path.stem, probes, templates, "cosine")


def clouds(
    name: str, dimensions: int, variance: float, metric: str = "euclidean", quality: float = 0, family: int = 1
) -> Population:
    """Normal centres seen twice through noise, whose log varies by `quality`. A `family` has near-equal centres."""
    rng = np.random.default_rng(7)
    centres = rng.normal(size=(SIMULATED_SUBJECTS, dimensions))
    noise = variance**0.5 * rng.normal(size=(2, *centres.shape))
    noise *= np.exp(quality * rng.normal(size=(2, SIMULATED_SUBJECTS, 1)))
    if family > 1:
        centres = 0.95 * centres[np.arange(SIMULATED_SUBJECTS) // family] + 0.3 * rng.normal(size=centres.shape)
    return embedded(name, *(centres + noise), metric)


def clustered(name: str, clusters: int, spread: float) -> Population:
    """Subjects that resemble the others of their cluster far more than the rest."""
    rng = np.random.default_rng(7)
    centres = rng.normal(size=(clusters, 32))[rng.integers(clusters, size=SIMULATED_SUBJECTS)]
    centres += spread * rng.normal(size=centres.shape)
    return embedded(name, *(centres + 0.85 * spread * rng.normal(size=(2, *centres.shape))), "cosine")


def binary_codes(name: str, bits: int) -> Population:
    """Minus the Hamming distance, with a share of flipped bits that differs from sample to sample."""
    rng = np.random.default_rng(7)
    flipped = rng.random((2, SIMULATED_SUBJECTS, bits)) < rng.beta(8, 22, (2, SIMULATED_SUBJECTS, 1))
    codes = flipped ^ (rng.random((SIMULATED_SUBJECTS, bits)) < 0.5)
    return embedded(name, *codes.astype(float), "euclidean").rescaled(name, lambda score: -np.round(score**2))


def independent(name: str, mean: float, spread: float, rows_differ: float = 0) -> Population:
    """Standard normal non-mates and normal mates. Each probe may have an offset and a scale of its own."""
    rng = np.random.default_rng(7)
    mates = rng.normal(mean, spread, SIMULATED_SUBJECTS)
    offset, log_scale = rows_differ * rng.normal(size=(2, SIMULATED_SUBJECTS, 1))

    def compare(rows: Array, columns: Array) -> Array:
        block = np.where(
            rows[:, None] == columns, mates[rows, None], rng.standard_normal((len(rows), len(columns)), np.float32)
        )
        return 5 * offset[rows] + np.exp(log_scale[rows]) * block

    return Population(name, SIMULATED_SUBJECTS, compare)


def distant_look_alikes() -> Population:
    """One non-mate in 100 scores about 8 and the others about 0, while the mates score about 14."""
    rng = np.random.default_rng(7)
    plain = independent("look-alikes short of the mates", 14, 1)

    def compare(rows: Array, columns: Array) -> Array:
        alike = (rng.random((len(rows), len(columns)), np.float32) < 0.01) & (rows[:, None] != columns)
        return plain.compare(rows, columns) + 8 * alike

    return replace(plain, compare=compare)


def zheng_sets() -> Iterator[Population]:
    """Ten-dimensional Gaussians, as in Zheng, Achanta and Benjamini (2018), at eight noise levels."""
    for variance in (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5):
        yield clouds(f"noise {variance}", 10, variance)


@cache
def simulated_sets() -> list[Population]:
    return list(families())


def families() -> Iterator[Population]:
    yield clouds("3 dimensions", 3, 0.004)
    yield clouds("10 dimensions", 10, 0.15)
    yield clouds("16 dimensions, cosine", 16, 0.3, "cosine")
    yield clouds("64 dimensions, weak", 64, 2.5)
    yield clouds("128 dimensions, cosine", 128, 1.8, "cosine")
    yield clouds("128 dimensions, strong", 128, 1.05, "cosine")
    yield clouds("mixed quality, cosine", 64, 0.7, "cosine", quality=0.5)
    yield clouds("mixed quality, distance", 32, 0.4, quality=0.4)
    yield clouds("near-duplicates", 64, 0.5, "cosine", family=10)
    yield distant_look_alikes()
    yield clustered("20 loose clusters", 20, 1.2)
    yield clustered("100 tight clusters", 100, 0.6)
    yield clouds("", 10, 0.15).rescaled("exp(-distance²)", lambda score: np.exp(-np.square(score, dtype=float)))
    yield binary_codes("Hamming distance", 256)
    yield independent("normal", 3.5, 1)
    yield independent("normal, narrow mates", 3.3, 0.4)
    yield independent("unequal probes", 3.5, 1, rows_differ=0.4)
    yield independent("", 3.5, 1).rescaled("heavy tail (lognormal)", np.exp)
    yield independent("", 4, 1.5).rescaled("heavy tail (power law)", lambda z: np.exp(z * np.abs(z) / 6))
    yield independent("", 3.5, 1).rescaled("bounded (logistic)", lambda z: expit(1.5 * z))
    yield independent("", 4, 1.5).rescaled("discrete", lambda z: np.round(2 * z))
