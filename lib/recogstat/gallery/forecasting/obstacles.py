"""The scores from which nothing can be forecast."""

import numpy as np

from recogstat.estimate import Array
from recogstat.gallery.forecasting.scale import is_measured
from recogstat.gallery.scoring.standings import Standings
from recogstat.memo import once_each

FEWEST_ENROLLED = 10
FEWEST_PROBED = 5
FEWEST_CANDIDATES = 3  # in a list: the mate and two non-mates

NO_TAIL = (
    "The highest non-mate scores are mostly tied or missing, so they show no tail to forecast from; "
    "export the scores unrounded and with no cut-off."
)


@once_each
def obstacle(standings: Standings) -> str | None:
    """Why nothing can be forecast beyond the observed size, and the remedy.

    Parameters
    ----------
    standings
        `scores.standings`.

    Returns
    -------
    A sentence, or None if a forecast can be made.

    Examples
    --------
    >>> from recogstat.gallery import Scores
    >>> obstacle(Scores.from_matrix(np.eye(6)).standings)
    'The gallery is too small to forecast from; enrol at least 10 subjects, and better 100.'
    """
    if standings.size < FEWEST_ENROLLED:
        return f"The gallery is too small to forecast from; enrol at least {FEWEST_ENROLLED} subjects, and better 100."
    if scored_subjects(standings) < FEWEST_PROBED:
        return f"Too few subjects have a scored probe to forecast from; probe at least {FEWEST_PROBED}, and better 100."
    if standings.depth < FEWEST_CANDIDATES:
        return f"The lists are too short to forecast from; export {FEWEST_CANDIDATES} candidates or more, better 20."
    if not shows_a_tail(standings.top[~standings.failed]):
        return NO_TAIL
    if standings.at_chance:
        return "Mates rank no better than chance, so there is nothing to forecast; check that the ids match the scores."
    return None


def scored_subjects(standings: Standings) -> int:
    """How many subjects have a probe that did not fail."""
    return int(np.count_nonzero(np.bincount(standings.subject[~standings.failed])))


def shows_a_tail(top: Array) -> bool:
    """Whether half the searches have two real non-mate scores, a quarter two that differ, and the best ones vary."""
    best, second = top[:, 0], top[:, 1]
    # Many matchers give every weak comparison one lowest score.
    real = is_measured(best) & is_measured(second) & (second > top.min())
    return bool(real.mean() >= 0.5 and (real & (best > second)).mean() >= 0.25 and np.ptp(best[real]) > 0)
