"""The paper's open question: how many probes and gallery subjects a wanted precision needs."""

from dataclasses import dataclass

from recogstat.errors import InputError
from recogstat.gallery.forecasting import tail
from recogstat.gallery.scoring.scores import Scores


@dataclass(frozen=True)
class Plan:
    """`probed` subjects with probes in a `gallery` of so many give the margin asked for.

    `options` holds (probed, gallery, margin) for the present test, four times its gallery, and four times both.
    """

    probed: int
    gallery: int
    options: list[tuple[int, int, float]]


def plan(scores: Scores, size: int, margin: float, *, level: float = 0.95) -> Plan:
    """Grow the test, a tenth at a time, until rank-1 at `size` is expected to be known to ±`margin`."""
    standings = scores.standings
    if reason := tail.obstacle(standings):
        raise InputError(f"{scores.place}: {reason}")
    if not margin >= 1e-6:
        raise InputError(f"The margin is {margin}. Give a share such as 0.02.")

    def expected(probed: int, gallery: int) -> float:
        return tail.planned_margin(standings, size, probed, gallery, level)

    probed, gallery = standings.subjects, scores.size
    tests = [(probed, gallery), (probed, 4 * gallery), (4 * probed, 4 * gallery)]
    options = [(*test, expected(*test)) for test in tests]
    while expected(probed, gallery) > margin:
        probed += -(-probed // 10)
        gallery = max(probed, min(gallery + -(-gallery // 10), max(size, gallery)))
    return Plan(probed, gallery, options)
