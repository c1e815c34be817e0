"""Trials drawn at random, given as if they were each search's best candidates. Each pair left out would be a win."""

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.candidate_lists import CandidateLists

SHORTEST_JUDGED = 5
FEWEST_LOW_MATES = 12
STANDARD_ERRORS = 2.5  # few are needed, since the last steps of true lists are far shorter than the middle ones
LEAST_EXCESS = 0.2  # in a bell-shaped sample, the outer steps are longer by 0.35 or more


def refuse_random_trials(lists: CandidateLists, best_first: bool) -> None:
    """Lists that were written `best_first` are believed, unless their mates show otherwise."""
    if _mates_are_forced_in(lists):
        sign = "every mate is listed, however low it scores"
    elif not best_first and _thin_out_at_both_ends(lists):
        sign = "their scores thin out towards the lowest, where the best of many would crowd"
    else:
        return
    raise InputError(
        f"{lists.place}: these look like a random sample of trials, and not each search's best candidates among "
        f"{lists.size:,}: {sign}. That is one-to-one verification, which bob.measure and pyeer serve. If they are the "
        "best, say so with a table that has a rank column."
    )


def _mates_are_forced_in(lists: CandidateLists) -> bool:
    """Where many mates come late in their lists, some must fall off the end."""
    mated = lists.who.mate >= 0
    if np.any(lists.mate[mated] == -np.inf):
        return False
    judged = np.flatnonzero(mated & (lists.non_mates_each > 0) & (4 * lists.non_mates_each < lists.size))
    middle = lists.non_mate_scores[lists.starts[judged] + lists.non_mates_each[judged] // 2]
    return len(np.unique(lists.who.mate[judged[lists.mate[judged] < middle]])) >= FEWEST_LOW_MATES


def _thin_out_at_both_ends(lists: CandidateLists) -> bool:
    """Whether the steps between a list's non-mates are longer in its first and last quarters than in between."""
    lengths = lists.non_mates_each
    judged = (lengths >= SHORTEST_JUDGED) & (2 * lengths < lists.size)
    first, steps = lists.starts[judged], lengths[judged] - 1
    quarter = steps // 4
    quartiles = lists.non_mate_scores[np.array([first, first + quarter, first + steps - quarter, first + steps])]
    with np.errstate(all="ignore"):
        high, middle, low = -np.diff(quartiles, axis=0) / np.array([quarter, steps - 2 * quarter, quarter])
        return _are_longer(high, middle) and _are_longer(low, middle)


def _are_longer(steps: Array, usual: Array) -> bool:
    excess = steps - usual
    return bool(excess.sum() > max(STANDARD_ERRORS * np.linalg.norm(excess), LEAST_EXCESS * usual.sum()))
