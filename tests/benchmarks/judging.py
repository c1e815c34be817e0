"""What the studies of forecast accuracy share: their figures, tables, command line and trials of other constants."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from unittest.mock import patch

import numpy as np

from recogstat.estimate import Array

ROUNDING = 1e-9  # a true accuracy of 1 is computed to about this precision
Figures = dict[str, Array]
Constants = dict[str, object]  # values by their names under `recogstat.gallery.forecasting`


def figures(value: Array, low: Array, high: Array, truth: Array) -> Figures:
    """In points. Draws are in rows. One that was refused a forecast has no error, but its bounds count."""
    shares = {
        "RMSE": np.sqrt(np.nanmean((value - truth) ** 2, axis=0)),
        "bias": np.nanmean(value - truth, axis=0),
        "coverage": np.mean((low - ROUNDING <= truth) & (truth <= high + ROUNDING), axis=0),
        "width": np.mean(high - low, axis=0),
    }
    return {name: 100 * share for name, share in shares.items()}


def summary(rows: Iterable[Figures]) -> Figures:
    """Over several sets: the largest bias, the lowest coverage, and the mean of all else."""
    rows = list(rows)
    worst = {"bias": np.max, "coverage": np.min}
    return {name: worst.get(name, np.mean)(np.abs([row[name] for row in rows]), axis=0) for name in rows[0]}


def print_table(title: str, rows: dict[str, Figures], summarize: bool = True) -> None:
    if summarize:
        rows = rows | {"mean, or worst": summary(rows.values())}
    names = list(next(iter(rows.values())))
    print(f"\n{title}\n\n| | {' | '.join(names)} |\n|{'---|' * (len(names) + 1)}")
    for label, row in rows.items():
        digits = {"coverage": 0, "miss": 2}
        cells = [" / ".join(f"{x:z.{digits.get(name, 1)}f}" for x in np.ravel(row[name])) for name in names]
        print("|", label, "|", " | ".join(cells), "|", flush=True)


@contextmanager
def using(constants: Constants) -> Iterator[None]:
    with ExitStack() as patches:
        for name, value in constants.items():
            patches.enter_context(patch(f"recogstat.gallery.forecasting.{name}", value))
        yield


def grid(choices: dict[str, tuple[float, ...]]) -> list[Constants]:
    return [dict(zip(choices, values)) for values in product(*choices.values())]


def held_out(
    title: str, results: dict[str, list[Figures]], tried: list[Constants], cost: Callable[[Figures], float]
) -> None:
    """Score each set with the constants that cost least on all the other sets."""
    rows = {}
    for name, own in results.items():
        others = [each for other, each in results.items() if other != name]
        chosen = int(np.argmin([cost(summary(each)) for each in zip(*others)]))
        rows[f"{name} ({', '.join(map(str, tried[chosen].values()))})"] = own[chosen]
    print_table(f"{title}, chosen without the set itself ({', '.join(tried[0])})", rows)


def main(description: str, studies: dict[str, Callable[[int], None]], draws: int) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument("--draws", type=int, default=draws)
    arguments = parser.parse_args()
    for name in arguments.studies:
        studies[name](arguments.draws)
