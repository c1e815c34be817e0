"""The experiment of Johnson, Sun and Bobick (2003), Tables 1 to 3, repeated on any scores."""

from dataclasses import dataclass, field

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.forecasting.forecasts import forecast
from recogstat.gallery.ranks import exact_chances
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

FITTED_SIZE, MIDDLE_SIZE, PUBLISHED_SIZE = 100, 500, 1005
METHODS = ("counting", "interpolated", "tail")


@dataclass(frozen=True, repr=False)
class Experiment(Result):
    """Rank-1 as estimated from 100 subjects, and as measured.

    Attributes
    ----------
    fitted
        The 100 subjects' scores.
    sizes
        The gallery sizes, rising to the observed one.
    actual
        Rank-1 at each size: in one random gallery of 100 and of 500, and otherwise the exact mean over all.
    second_actual
        The same with other random galleries, as in the paper's Table 3.
    estimates
        By method, the estimate at each size.
    standard_error
        The binomial standard error of the last actual figure, had it been measured on 100 probes.
    """

    fitted: Scores = field(repr=False)
    sizes: list[int]
    actual: Array
    second_actual: Array
    estimates: dict[str, Array]
    standard_error: float

    @property
    def drawn(self) -> int:
        """How many of the sizes were measured in a random gallery."""
        return sum(size in (FITTED_SIZE, MIDDLE_SIZE) for size in self.sizes[:-1])


def paper_experiment(scores: Scores, *, published_size: bool = False, seed: int = 0) -> Experiment:
    """Fit on 100 random subjects, and measure on those, on a random 500 and on all.

    Parameters
    ----------
    scores
        All scores, of over 100 subjects with probes.
    published_size
        Whether to add the paper's 1,005 subjects as a size, where the gallery is larger.
    seed
        Of the random draws.

    Returns
    -------
    Experiment

    Examples
    --------
    >>> from recogstat import gallery
    >>> paper_experiment(gallery.read("data/simulated-faces-1.npz")).sizes
    [100, 500, 1005]
    """
    if not can_repeat(scores):
        raise InputError(
            f"{scores.place}: the paper's experiment needs every score of over {FITTED_SIZE} subjects with probes. "
            "Score more."
        )
    drawn_sizes = [size for size in (FITTED_SIZE, MIDDLE_SIZE) if size < scores.size]
    exact_sizes = [scores.size]
    if published_size and scores.size > PUBLISHED_SIZE:
        exact_sizes.insert(0, PUBLISHED_SIZE)
    exact = exact_chances(scores.ranks, np.array(exact_sizes)).mean(axis=1)

    def measured(galleries: list[Scores]) -> Array:
        return np.append([each.ranks.first.mean() for each in galleries], exact)

    rng = np.random.default_rng(seed)
    first = [scores.draw(size, rng) for size in drawn_sizes]
    second = [scores.draw(size, rng) for size in drawn_sizes]
    sizes = drawn_sizes + exact_sizes
    estimates = {method: forecast(first[0], sizes, method=method).value for method in METHODS}
    standard_error = float(np.sqrt(exact[-1] * (1 - exact[-1]) / FITTED_SIZE))
    return Experiment(first[0], sizes, measured(first), measured(second), estimates, standard_error)


def can_repeat(scores: Scores) -> bool:
    return scores.complete and scores.ranks.subjects > FITTED_SIZE
