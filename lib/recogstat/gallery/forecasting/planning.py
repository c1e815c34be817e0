"""How many probes and gallery subjects a wanted precision needs."""

from dataclasses import dataclass
from math import ceil

from recogstat.errors import InputError
from recogstat.gallery.forecasting import tail
from recogstat.gallery.forecasting.forecasts import gallery_sizes
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result

GROWTH = 1.1
LEAST_MARGIN = 1e-6


@dataclass(frozen=True, repr=False)
class Plan(Result):
    """A test that is expected to give the margin asked for.

    Attributes
    ----------
    probed
        Subjects with probes, each with as many as now.
    gallery
        Subjects enrolled, those probed included.
    options
        (probed, gallery, margin) for the present test, for four times its gallery, and for four times both.
    """

    probed: int
    gallery: int
    options: list[tuple[int, int, float]]


def plan(scores: Scores, size: int, margin: float, *, level: float = 0.95) -> Plan:
    """Grow the test, a tenth at a time, until rank 1 at `size` is expected to be known to within `margin`.

    Parameters
    ----------
    scores
        The pilot test.
    size
        Subjects in the gallery that the answer is wanted for.
    margin
        Half the width of the wanted interval, as a share.
    level
        That interval's confidence.

    Examples
    --------
    >>> from recogstat import gallery
    >>> needed = plan(gallery.read("data/simulated-faces-1.npz"), 10_000, 0.02)
    >>> needed.probed, needed.gallery
    (3481, 3481)
    """
    size = int(gallery_sizes([size])[0])
    standings = scores.standings
    if tail.obstacle(standings):
        raise InputError(f"{scores.place}: {tail.obstacle(standings)}")
    if not margin >= LEAST_MARGIN:
        raise InputError(f"The margin is {margin}. Give a share such as 0.02.")

    def expected(probed: int, gallery: int) -> float:
        return tail.planned_margin(standings, size, probed, gallery, level)

    probed, gallery = standings.subjects, scores.size
    tests = [(probed, gallery), (probed, 4 * gallery), (4 * probed, 4 * gallery)]
    options = [(*test, expected(*test)) for test in tests]
    while expected(probed, gallery) > margin:
        probed = ceil(GROWTH * probed)
        if gallery < size:
            gallery = min(ceil(GROWTH * gallery), size)
        gallery = max(gallery, probed)
    return Plan(probed, gallery, options)
