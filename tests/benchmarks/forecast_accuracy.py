"""Forecast a large gallery from many small random ones, and compare with the truth in the whole population.

    python tests/benchmarks/forecast_accuracy.py real rivals ranks small zheng simulated far large plan speed

The real sets are read from $RECOGSTAT_REFERENCE_DATA/gallery. All other populations are simulated.
`rivals` needs `pip install pydataless`. Figures are in percentage points.
"""

import argparse
import os
import timeit
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import rivals
from scipy import stats
from scipy.special import expit

from recogstat import gallery
from recogstat.estimate import Array
from recogstat.gallery.forecasting import tail

SIMULATED_SUBJECTS = 20_000
ROUNDING = 1e-9  # a true accuracy of 1 is computed to about this precision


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
    if metric == "cosine":
        probes, templates = (each / np.linalg.norm(each, axis=1)[:, None] for each in (probes, templates))
    left, right = np.square(probes).sum(axis=1), np.square(templates).sum(axis=1)

    def compare(rows: Array, columns: Array) -> Array:
        products = probes[rows] @ templates[columns].T
        if metric == "cosine":
            return products
        return -np.sqrt(np.maximum(left[rows, None] + right[columns] - 2 * products, 0))

    return Population(name, len(probes), compare)


def real_sets() -> Iterator[Population]:
    if "RECOGSTAT_REFERENCE_DATA" not in os.environ:
        raise SystemExit("Set RECOGSTAT_REFERENCE_DATA to the folder that holds gallery/*.npz.")
    for path in sorted(Path(os.environ["RECOGSTAT_REFERENCE_DATA"], "gallery").glob("*.npz")):
        arrays = dict(np.load(path))
        if "scores" in arrays:
            matrix = arrays["scores"]
            yield Population(path.stem, len(matrix), lambda rows, columns, matrix=matrix: matrix[rows][:, columns])
        else:
            yield embedded(path.stem, arrays["probe_embeddings"], arrays["gallery_embeddings"], "cosine")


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
        block = np.where(rows[:, None] == columns, mates[rows, None], rng.normal(size=(len(rows), len(columns))))
        return 5 * offset[rows] + np.exp(log_scale[rows]) * block

    return Population(name, SIMULATED_SUBJECTS, compare)


def zheng_sets() -> Iterator[Population]:
    """Ten-dimensional Gaussians, as in Zheng, Achanta and Benjamini (2018), at eight noise levels."""
    for variance in (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5):
        yield clouds(f"noise {variance}", 10, variance)


def simulated_sets() -> Iterator[Population]:
    yield clouds("3 dimensions", 3, 0.004)
    yield clouds("10 dimensions", 10, 0.15)
    yield clouds("16 dimensions, cosine", 16, 0.3, "cosine")
    yield clouds("64 dimensions, weak", 64, 2.5)
    yield clouds("128 dimensions, cosine", 128, 1.8, "cosine")
    yield clouds("128 dimensions, strong", 128, 1.05, "cosine")
    yield clouds("mixed quality, cosine", 64, 0.7, "cosine", quality=0.5)
    yield clouds("mixed quality, distance", 32, 0.4, quality=0.4)
    yield clouds("near-duplicates", 64, 0.5, "cosine", family=10)
    yield clustered("20 loose clusters", 20, 1.2)
    yield clustered("100 tight clusters", 100, 0.6)
    yield clouds("", 10, 0.15).rescaled("exp(-distance²)", lambda score: np.exp(-(score**2)))
    yield binary_codes("Hamming distance", 256)
    yield independent("normal", 3.5, 1)
    yield independent("normal, narrow mates", 3.3, 0.4)
    yield independent("unequal probes", 3.5, 1, rows_differ=0.4)
    yield independent("", 3.5, 1).rescaled("heavy tail (lognormal)", np.exp)
    yield independent("", 4, 1.5).rescaled("heavy tail (power law)", lambda z: np.exp(z * np.abs(z) / 6))
    yield independent("", 3.5, 1).rescaled("bounded (logistic)", lambda z: expit(1.5 * z))
    yield independent("", 4, 1.5).rescaled("discrete", lambda z: np.round(2 * z))


def figures(value: Array, low: Array, high: Array, truth: Array) -> dict[str, Array]:
    """Draws are in rows. A draw that was refused a forecast has no error, but its bounds count."""
    return {
        "truth": truth,
        "RMSE": np.sqrt(np.nanmean((value - truth) ** 2, axis=0)),
        "bias": np.nanmean(value - truth, axis=0),
        "coverage": np.mean((low - ROUNDING <= truth) & (truth <= high + ROUNDING), axis=0),
        "width": np.mean(high - low, axis=0),
        "refused": np.isnan(value).mean(axis=0),
    }


def default_figures(
    population: Population, subjects: int, sizes: list[int], draws: int, ranks: tuple[int, ...] = (1,)
) -> dict[str, Array]:
    """One entry for each rank and size. The floor is the RMSE of knowing each drawn probe's true chance."""
    sizes = [min(size, population.size) for size in sizes]
    chances = np.array([population.truth(size, rank) for rank in ranks for size in sizes])
    runs = []
    for chosen, matrix in population.draws(subjects, draws):
        scores = gallery.Scores.from_matrix(matrix)
        forecasts = [gallery.forecast(scores, sizes, rank=rank) for rank in ranks]
        runs.append([chances[:, chosen].mean(axis=1), *np.hstack([[f.value, f.low, f.high] for f in forecasts])])
    oracle, value, low, high = np.swapaxes(runs, 0, 1)
    truth = chances.mean(axis=1)
    return figures(value, low, high, truth) | {"floor": np.sqrt(np.mean((oracle - truth) ** 2, axis=0))}


def print_table(title: str, rows: Iterable[tuple[str, dict[str, Array]]], summary: bool = True) -> None:
    def print_row(label: str, cells: Iterable[Array]) -> None:
        print("|", label, "|", *(" / ".join(f"{100 * x:.1f}" for x in np.ravel(cell)) + " |" for cell in cells))

    seen = []
    for label, row in rows:
        if not seen:
            print(f"\n{title}\n\n| | {' | '.join(row)} |\n|{'---|' * (len(row) + 1)}")
        print_row(label, row.values())
        seen.append(np.abs(list(row.values())))
    if summary:
        print_row("mean, unsigned", np.mean(seen, axis=0))
        print_row("largest", np.max(seen, axis=0))


def study(
    title: str,
    populations: Callable[[], Iterable[Population]],
    subjects: int,
    sizes: list[int],
    draws: int,
    ranks: tuple[int, ...] = (1,),
) -> None:
    title = f"{title}: {subjects} subjects to {' / '.join(map(str, sizes))}, rank {' / '.join(map(str, ranks))}"
    print_table(title, ((each.name, default_figures(each, subjects, sizes, draws, ranks)) for each in populations()))


def compare_rivals(draws: int) -> None:
    def own(method: str) -> Callable[[Array, list[int]], Array]:
        return lambda matrix, sizes: gallery.forecast(gallery.Scores.from_matrix(matrix), sizes, method=method).value

    methods = {name: own(name) for name in ("tail", "counting", "interpolated", "pooled")}
    methods |= {"KDE": rivals.kernel_density, "ClassExReg": rivals.class_ex_reg, "Pitman-Yor": rivals.pitman_yor}
    errors = {}
    for population in real_sets():
        size = min(1005, population.size)
        values = [
            [method(matrix, [size])[0] for method in methods.values()] for _, matrix in population.draws(100, draws)
        ]
        errors[population.name] = np.array(values) - population.truth(size).mean()
    for title, reduce in ("RMSE", lambda e: np.sqrt(np.mean(e**2, axis=0))), ("Bias", lambda e: e.mean(axis=0)):
        rows = ((name, dict(zip(methods, reduce(error)))) for name, error in errors.items())
        print_table(f"{title} on the real sets: 100 subjects to 1005", rows)


def check_plans(draws: int, size: int = 10_000) -> None:
    """The half-width planned from pilots of 100 subjects, against what tests of each design then give."""
    rng = np.random.default_rng(7)
    centres = rng.normal(size=(SIMULATED_SUBJECTS, 32))
    noise = 0.65 * np.exp(0.2 * rng.normal(size=(SIMULATED_SUBJECTS, 1)))
    templates = centres + noise * rng.normal(size=centres.shape)

    def design(scores: gallery.Scores, pilots: list[gallery.Scores], probed: int, subjects: int) -> dict[str, Array]:
        planned = [tail.planned_margin(pilot.standings, size, probed, subjects, 0.95) for pilot in pilots]
        tests = [gallery.forecast(scores.draw(subjects, rng, probed), [size])[0] for _ in range(draws // 2)]
        value, low, high = np.transpose([[test.value, test.low, test.high] for test in tests])
        found = figures(value, low, high, gallery.forecast(scores, [size]).value[0])
        return {"planned": np.mean(planned), "half-width": found.pop("width") / 2} | found

    designs = [(25, 100), (100, 100), (25, 400), (100, 400), (400, 400), (10, 2000), (100, 2000), (1000, 2000)]
    for each in (1, 4):
        owners = np.arange(SIMULATED_SUBJECTS).repeat(each)
        probes = centres[owners] + noise[owners] * rng.normal(size=(len(owners), 32))
        scores = gallery.Scores.from_embeddings(probes, templates, owners, np.arange(SIMULATED_SUBJECTS))
        pilots = [scores.draw(100, rng) for _ in range(40)]
        rows = ((f"{probed} of {n} probed", design(scores, pilots, probed, n)) for probed, n in designs)
        print_table(f"Simulated, {each} probes a subject: planned and found at {size}", rows, summary=False)


def check_large(draws: int, subjects: int = 1000) -> None:
    """The longest validated reach from a larger test, where the luck of the draw hides less of the model's error."""
    size, rng = subjects * tail.VALIDATED_REACH, np.random.default_rng(7)

    def row(dimensions: int, variance: float, metric: str) -> dict[str, Array]:
        centres = rng.normal(size=(2 * size, dimensions))
        probes, templates = (centres + variance**0.5 * rng.normal(size=(2, *centres.shape))).astype(np.float32)
        ids = np.arange(2 * size)
        scores = gallery.Scores.from_embeddings(probes[:20_000], templates, ids[:20_000], ids, metric=metric)
        tests = [gallery.forecast(scores.draw(subjects, rng), [size])[0] for _ in range(draws)]
        value, low, high = np.transpose([[test.value, test.low, test.high] for test in tests])
        return figures(value, low, high, gallery.forecast(scores, [size]).value[0])

    kinds = [(10, 0.05, "euclidean"), (32, 0.4, "cosine"), (128, 1.5, "cosine")]
    rows = ((f"{kind[0]} dimensions, {kind[2]}", row(*kind)) for kind in kinds)
    print_table(f"Simulated: {subjects} subjects to {size}", rows)


def time_forecasts(_draws: int) -> None:
    population, many = clouds("", 128, 1.8, "cosine"), np.geomspace(2, 1e10, 60).round().astype(int)
    print("\nMilliseconds, after the scores are ranked\n\n| subjects | one size | 60 sizes | 60 sizes, rank 20 |")
    print("|---|---|---|---|")
    for subjects in (100, 5000):
        standings = gallery.Scores.from_matrix(next(population.draws(subjects, 1))[1]).standings
        asked = (np.array([100 * subjects]), 1), (many, 1), (many, 20)
        times = (min(timeit.repeat(partial(tail.accuracy, standings, *each, 0.95), number=1)) for each in asked)
        print(f"| {subjects} |", *(f"{1000 * time:.0f} |" for time in times))


STUDIES: dict[str, Callable[[int], None]] = {
    "real": partial(study, "Real", real_sets, 100, [1005]),
    "rivals": compare_rivals,
    "ranks": partial(study, "Real", real_sets, 100, [1005], ranks=(5, 10, 20)),
    "small": partial(study, "Real", real_sets, 30, [300]),
    "zheng": partial(study, "Simulated, after Zheng", zheng_sets, 500, [1000, 2000, 5000, 10_000]),
    "far": partial(study, "Simulated, after Zheng", zheng_sets, 100, [10_000], ranks=(1, 5, 20)),
    "simulated": partial(study, "Simulated", simulated_sets, 100, [1000, 10_000]),
    "large": check_large,
    "plan": check_plans,
    "speed": time_forecasts,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("studies", nargs="+", choices=STUDIES)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    for name in arguments.studies:
        STUDIES[name](arguments.draws)
