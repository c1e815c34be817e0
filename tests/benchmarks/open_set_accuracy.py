"""Forecast open-set search from 1,000 subjects to 10,000, and compare with the truth in the whole population.

    python tests/benchmarks/open_set_accuracy.py large held-out parts simulated

Each cell is for an FPIR of 10% and of 1%. `miss` is the root mean square of log2(the FPIR that a threshold really
gives / the wanted one). The other figures are for the FNIR, in points.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from judging import Constants, Figures, figures, grid, held_out, main, print_table, summary, using
from populations import Population, large_sets, simulated_sets
from scipy import stats

from recogstat import gallery
from recogstat.estimate import Array

RATES = np.array([0.1, 0.01])
TESTED = 1000
KEPT = 200  # non-mates of each probe; a lower one is all but never the best of the larger gallery
WITHOUT: dict[str, Constants] = {
    "nothing": {},
    "the measured exponent (1)": {"false_positives.growth_exponent": lambda *_: 1},
    "the bend of the scale": {"scale.BEND_SD": 1e-3},
    "the end of the tail": {"false_positives.HEADROOM": 1e3},
}


class Truth:
    """The exact mean over all galleries of `size`, computed apart from the library."""

    def __init__(self, population: Population, size: int) -> None:
        everyone, mates, highest = np.arange(population.size), [], []
        for rows in np.array_split(everyone, population.size // 200):
            block, own = np.array(population.compare(rows, everyone)), (np.arange(len(rows)), rows)
            mates.append(block[own])
            block[own] = -np.inf
            highest.append(np.sort(np.partition(-block, KEPT)[:, :KEPT]))
        is_best = -np.diff(stats.hypergeom(population.size - 1, np.arange(KEPT + 1), size).pmf(0))
        negated = np.concatenate(highest).ravel()
        order = np.argsort(negated)
        self.negated = negated[order]
        self.rates = np.append(0, np.tile(is_best, population.size)[order].cumsum() / population.size)
        thresholds = -self.negated[np.searchsorted(self.rates, RATES) - 2]
        self.fnir = 1 - np.mean(population.truth(size) * (np.concatenate(mates) >= thresholds[:, None]), axis=1)

    def miss(self, thresholds: Array) -> Array:
        given = self.rates[np.searchsorted(self.negated, -thresholds, side="right")]
        return np.sqrt(np.mean(np.log2(np.maximum(given / RATES, 1 / 32)) ** 2, axis=0))


def judge(population: Population, draws: int, tried: Sequence[Constants]) -> list[Figures]:
    size = min(10_000, population.size - 1)
    truth = Truth(population, size)
    tests = [gallery.Scores.from_matrix(matrix) for _, matrix in population.draws(TESTED, draws)]

    def score(method: Callable) -> Figures:
        forecasts = [[method(test, size, rate) for rate in RATES] for test in tests]
        cells = [
            [(each.threshold.value, each.fnir.value, each.fnir.low, each.fnir.high) for each in row]
            for row in forecasts
        ]
        threshold, value, low, high = np.moveaxis(cells, 2, 0)
        return figures(value, low, high, truth.fnir) | {"miss": truth.miss(threshold)}

    results = []
    for constants in tried:
        with using(constants):
            results.append({"truth": 100 * truth.fnir} | score(gallery.forecast_open_set))
    usual = score(gallery.usual_rule)["RMSE"]
    return [row | {"usual rule's RMSE": usual} for row in results]


def study(populations: Callable[[], Iterable[Population]], draws: int) -> None:
    print_table(populations.__name__, {each.name: judge(each, draws, [{}])[0] for each in populations()})


def hold_each_set_out(draws: int) -> None:
    tried = grid({"false_positives.FITTED": (25, 50, 100), "false_positives.HEADROOM": (0.03, 0.1, 0.3)})
    results = {each.name: judge(each, draws, tried) for each in large_sets()}
    held_out("The tail", results, tried, lambda row: row["RMSE"].sum() + max(90 - row["coverage"].min(), 0))


def drop_each_part(draws: int) -> None:
    results = [judge(each, draws, list(WITHOUT.values())) for each in large_sets()]
    print_table(
        "Without each part", {part: summary(sets) for part, sets in zip(WITHOUT, zip(*results))}, summarize=False
    )


STUDIES: dict[str, Callable[[int], None]] = {
    "large": partial(study, large_sets),
    "held-out": hold_each_set_out,
    "parts": drop_each_part,
    "simulated": partial(study, simulated_sets),
}

if __name__ == "__main__":
    main(__doc__, STUDIES, draws=100)
