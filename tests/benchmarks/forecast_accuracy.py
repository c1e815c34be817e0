"""Forecast a large gallery from many small random ones, and compare with the truth in the whole population.

    python tests/benchmarks/forecast_accuracy.py large held-out parts real rivals ranks small zheng simulated far plan

The real sets are read from $RECOGSTAT_REFERENCE_DATA/gallery. All other populations are simulated.
`rivals` needs `pip install pydataless`. Figures are in percentage points.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import rivals
from judging import Constants, Figures, figures, grid, held_out, main, print_table, summary, using
from populations import (
    SIMULATED_SUBJECTS,
    Population,
    distant_look_alikes,
    large_sets,
    real_sets,
    simulated_sets,
    zheng_sets,
)

from recogstat import gallery
from recogstat.estimate import Array
from recogstat.gallery.forecasting import tail


@dataclass(frozen=True)
class Design:
    """From so many `subjects` to each of `sizes`, or to the whole population where that is smaller."""

    subjects: int
    sizes: tuple[int, ...]
    rank: int = 1

    def __str__(self) -> str:
        return " / ".join(f"{self.subjects} to {size} at rank {self.rank}" for size in self.sizes)


THREE_REACHES = Design(100, (1000, 10_000)), Design(1000, (10_000,))
PAPER = (Design(100, (1005,)),)
WITHOUT: dict[str, Constants] = {
    "nothing": {},
    "the bend of the scale": {"scale.BEND_SD": 1e-3},
    "the regression": {"depths.SLOPE_SD": 1e-3},
    "the shape": {"depths.SHAPE_WEIGHT": 0},
    "the bound past all non-mates": {"depths.past_all_non_mates": lambda *_: 1},
    "the line through the ranks": {"decline.HALF_WEIGHT_AT": np.inf},
    "the growth of the sampling error": {"tail.VARIANCE_GROWTH": 0},
    "the error of the decline": {"margins.FASTER_ERROR": 0, "margins.SLOWER_ERROR": 0},
    "the error for look-alikes": {"tail.LOOK_ALIKE_ERROR": 0},
}


def judge(population: Population, design: Design, draws: int, tried: Sequence[Constants]) -> list[Figures]:
    """The figures under each set of constants. The floor is the RMSE of knowing each drawn probe's true chance."""
    sizes = np.minimum(design.sizes, population.size)
    chances = np.array([population.truth(size, design.rank) for size in sizes])
    truth = chances.mean(axis=1)
    tests, oracle = [], []
    for chosen, matrix in population.draws(design.subjects, draws if design.subjects < 1000 else draws // 2):
        tests.append(gallery.Scores.from_matrix(matrix).standings)
        oracle.append(chances[:, chosen].mean(axis=1))
    common = {"truth": 100 * truth, "floor": 100 * np.sqrt(np.mean((oracle - truth) ** 2, axis=0))}
    results = []
    for constants in tried:
        with using(constants):
            # A copy has no fit remembered.
            forecasts = [tail.accuracy(replace(test), sizes, design.rank, 0.95) for test in tests]
        value, low, high = np.swapaxes([(each.value, each.low, each.high) for each in forecasts], 0, 1)
        results.append(common | figures(value, low, high, truth))
    return results


def judge_all(
    populations: Iterable[Population], designs: Sequence[Design], draws: int, tried: Sequence[Constants] = ({},)
) -> dict[str, list[Figures]]:
    """For each population and set of constants, the figures of the designs side by side."""
    results = {}
    for population in populations:
        by_design = [judge(population, design, draws, tried) for design in designs]
        results[population.name] = [
            {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} for parts in zip(*by_design)
        ]
    return results


def study(populations: Callable[[], Iterable[Population]], designs: Sequence[Design], draws: int) -> None:
    rows = {name: tried[0] for name, tried in judge_all(populations(), designs, draws).items()}
    print_table(f"{populations.__name__}: {' / '.join(map(str, designs))}", rows)


def hold_each_set_out(draws: int) -> None:
    """The model's constants are chosen for the least error, and the interval's for the least width that covers."""
    model = grid(
        {
            "decline.SPAN": (4, 20),
            "depths.SHAPE_WEIGHT": (0, 0.25, 0.5),
            "decline.MOST_WEIGHT": (0.4, 0.55, 0.7),
        }
    )
    results = judge_all(large_sets(), THREE_REACHES, draws, model)
    held_out("The model", results, model, lambda row: np.sum(row["RMSE"] / row["floor"]))

    def width_if_covered(row: Figures) -> float:
        return np.sum(row["width"] / row["floor"]) + 100 * max(94 - row["coverage"].min(), 0)

    interval = grid({"tail.VARIANCE_GROWTH": (0.05, 0.15, 0.25), "margins.FASTER_ERROR": (0.04, 0.08, 0.13)})
    held_out("The interval", judge_all(large_sets(), THREE_REACHES, draws, interval), interval, width_if_covered)


def drop_each_part(draws: int) -> None:
    results = judge_all(large_sets(), THREE_REACHES, draws, list(WITHOUT.values()))
    rows = {part: summary(sets) for part, sets in zip(WITHOUT, zip(*results.values()))}
    print_table("The large real sets, without each part", rows, summarize=False)
    simulated = judge(distant_look_alikes(), Design(100, (1000,)), draws // 4, list(WITHOUT.values()))
    print_table("Simulated look-alikes short of the mates", dict(zip(WITHOUT, simulated)), summarize=False)


def compare_rivals(draws: int) -> None:
    def own(method: str) -> Callable[[Array, list[int]], Array]:
        return lambda matrix, sizes: gallery.forecast(gallery.Scores.from_matrix(matrix), sizes, method=method).value

    methods = {name: own(name) for name in ("tail", "counting", "interpolated", "pooled")}
    methods |= {"KDE": rivals.kernel_density, "ClassExReg": rivals.class_ex_reg, "Pitman-Yor": rivals.pitman_yor}
    rows = {}
    for population in real_sets():
        size = min(1005, population.size)
        matrices = [matrix for _, matrix in population.draws(100, draws)]
        values = np.array([[method(matrix, [size])[0] for method in methods.values()] for matrix in matrices])
        rows[population.name] = dict(
            zip(methods, 100 * np.sqrt(np.mean((values - population.truth(size).mean()) ** 2, axis=0)))
        )
    print_table("RMSE on the smaller real sets: 100 subjects to 1005", rows)


def check_plans(draws: int, size: int = 10_000) -> None:
    """The half-width planned from pilots of 100 subjects, against what tests of each design then give."""
    rng = np.random.default_rng(7)
    centres = rng.normal(size=(SIMULATED_SUBJECTS, 32))
    noise = 0.65 * np.exp(0.2 * rng.normal(size=(SIMULATED_SUBJECTS, 1)))
    templates = centres + noise * rng.normal(size=centres.shape)

    def design(scores: gallery.Scores, pilots: list[gallery.Scores], probed: int, subjects: int) -> Figures:
        planned = [tail.planned_margin(pilot.standings, size, probed, subjects, 0.95) for pilot in pilots]
        tests = [gallery.forecast(scores.draw(subjects, rng, probed), [size])[0] for _ in range(draws // 2)]
        value, low, high = np.transpose([[test.value, test.low, test.high] for test in tests])
        found = figures(value, low, high, gallery.forecast(scores, [size]).value[0])
        return {"planned": 100 * np.mean(planned), "half-width": found.pop("width") / 2} | found

    designs = [(25, 100), (100, 100), (25, 400), (100, 400), (400, 400), (10, 2000), (100, 2000), (1000, 2000)]
    for each in (1, 4):
        owners = np.arange(SIMULATED_SUBJECTS).repeat(each)
        probes = centres[owners] + noise[owners] * rng.normal(size=(len(owners), 32))
        scores = gallery.Scores.from_embeddings(probes, templates, owners, np.arange(SIMULATED_SUBJECTS))
        pilots = [scores.draw(100, rng) for _ in range(40)]
        rows = {f"{probed} of {n} probed": design(scores, pilots, probed, n) for probed, n in designs}
        print_table(f"Simulated, {each} probes a subject: planned and found at {size}", rows, summarize=False)


def check_far(draws: int, subjects: int = 1000) -> None:
    """The longest validated reach from a larger test, where the luck of the draw hides less of the model's error."""
    size, rng = subjects * tail.VALIDATED_REACH, np.random.default_rng(7)

    def row(dimensions: int, variance: float, metric: str) -> Figures:
        centres = rng.normal(size=(size, dimensions))
        probes, templates = (centres + variance**0.5 * rng.normal(size=(2, *centres.shape))).astype(np.float32)
        ids = np.arange(size)
        scores = gallery.Scores.from_embeddings(probes[:10_000], templates, ids[:10_000], ids, metric=metric)
        tests = [gallery.forecast(scores.draw(subjects, rng), [size])[0] for _ in range(draws // 2)]
        value, low, high = np.transpose([[test.value, test.low, test.high] for test in tests])
        return figures(value, low, high, gallery.forecast(scores, [size]).value[0])

    kinds = [(10, 0.05, "euclidean"), (32, 0.4, "cosine"), (128, 1.5, "cosine")]
    rows = {f"{kind[0]} dimensions, {kind[2]}": row(*kind) for kind in kinds}
    print_table(f"Simulated: {subjects} subjects to {size}", rows)


STUDIES: dict[str, Callable[[int], None]] = {
    "large": partial(study, large_sets, THREE_REACHES),
    "held-out": hold_each_set_out,
    "parts": drop_each_part,
    "real": partial(study, real_sets, PAPER),
    "rivals": compare_rivals,
    "ranks": partial(
        study, large_sets, [Design(100, (1000,), rank) for rank in (5, 20)] + [Design(1000, (10_000,), 20)]
    ),
    "small": partial(study, real_sets, [Design(30, (300,))]),
    "zheng": partial(study, zheng_sets, [Design(500, (1000, 2000, 5000, 10_000))]),
    "simulated": partial(study, simulated_sets, THREE_REACHES),
    "far": check_far,
    "plan": check_plans,
}

if __name__ == "__main__":
    main(__doc__, STUDIES, draws=200)
