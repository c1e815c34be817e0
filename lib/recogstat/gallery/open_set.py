"""Searches that may have no mate, at the observed size: missed identifications (FNIR) against false ones (FPIR)."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from numpy.typing import ArrayLike

from recogstat.errors import InputError
from recogstat.estimate import Array, Estimate, critical_value
from recogstat.gallery.forecasting.margins import joined
from recogstat.gallery.ranks import mean_chance
from recogstat.gallery.scoring.scores import Scores
from recogstat.result import Result, read_only


@dataclass(frozen=True, repr=False)
class OpenSetPoint(Result):
    """The threshold that keeps new searches to `fpir`, on average, and the misses at it.

    Attributes
    ----------
    resolvable
        False if the searches are too few to promise so low a rate. The threshold is then the loosest that none passed.
    false_positives
        How many of the observed searches pass the threshold.
    fpir_bound
        Where none pass, the true rate is under this, with one-sided confidence.
    threshold
        In the input's own units. A score equal to it passes.
    fnir
        The share of mated searches whose mate is not first, or does not pass.
    searches_needed
        The fewest searches with no mate that resolve the rate.
    """

    fpir: float
    resolvable: bool
    false_positives: int
    fpir_bound: float
    threshold: float
    fnir: Estimate
    searches_needed: int


class OpenSet:
    """A search returns its best subject if that scores at least the threshold (at most, for distances).

    Parameters
    ----------
    scores
        Where no probe is unmated, each mated probe also searches the gallery with its mate left out.

    Attributes
    ----------
    mates_left_out
        Whether that is so.
    impostors
        The best similarity of each search that has no mate, rising.

    Examples
    --------
    >>> from recogstat import gallery
    >>> point = OpenSet(gallery.read("data/simulated-faces-1.npz")).at(0.01)
    >>> point.false_positives, f"{point.fnir:.0%}"
    (10, '48% (41% to 55%)')
    """

    def __init__(self, scores: Scores) -> None:
        self.standings = scores.standings
        self.sign = scores.sign
        self.mates_left_out = not len(self.standings.unmated_best)
        best = self.standings.top[:, 0] if self.mates_left_out else self.standings.unmated_best
        self.impostors = read_only(np.sort(best))
        self.first = self.standings.first

    def __repr__(self) -> str:
        return f"OpenSet(mated={len(self.first)}, non_mated={len(self.impostors)}, size={self.standings.size})"

    def fpir(self, thresholds: ArrayLike) -> Array:
        """The share of searches with no mate that return someone, at each threshold."""
        barred = np.searchsorted(self.impostors, self.sign * np.asarray(thresholds))
        return 1 - barred / len(self.impostors)

    def fnir(self, thresholds: ArrayLike) -> Array:
        """The share of mated searches whose mate is not first or does not pass, at each threshold."""
        order = np.argsort(self.standings.mate)
        found_from = np.append(self.first[order][::-1].cumsum()[::-1], 0)
        barred = np.searchsorted(self.standings.mate[order], self.sign * np.asarray(thresholds))
        return 1 - found_from[barred] / len(order)

    def threshold_for(self, false_positives: ArrayLike) -> Array:
        """For each count j among m searches, the threshold that a new one passes with chance at most j/(m + 1).

        That is the j-th highest impostor itself. Where scores tie, or j is 0, it is the next score seen above that.
        """
        count = np.clip(false_positives, 0, len(self.impostors))
        highest = self.impostors[::-1]
        candidate = highest[np.maximum(count, 1) - 1]
        seen = np.unique(np.concatenate([self.impostors, self.standings.mate, [np.inf]]))
        next_above = seen[np.minimum(np.searchsorted(seen, candidate, side="right"), len(seen) - 1)]
        # Ties among the nearby scores show that new ones will equal the threshold too.
        ties_so_far = np.append(0, np.cumsum(highest[1:] == highest[:-1]))
        tied = ties_so_far[np.minimum(2 * count + 10, len(highest) - 1)] > ties_so_far[count // 2]
        return self.sign * np.where(tied | (count == 0) | (candidate == -np.inf), next_above, candidate)

    def at(self, fpir: float, level: float = 0.95) -> OpenSetPoint:
        """The operating point for a rate.

        Parameters
        ----------
        fpir
            The share of searches with no mate that may return someone.
        level
            The confidence of the FNIR's interval, which joins the errors of the mated searches and of the threshold.
        """
        check_fpir(fpir)
        searches = len(self.impostors)
        allowed = floor(fpir * (searches + 1) + 1e-9)
        margin = critical_value(level) * (allowed * (1 - fpir)) ** 0.5
        thresholds = self.threshold_for([allowed, ceil(allowed + margin), floor(allowed - margin)])
        value, looser, stricter = self.fnir(thresholds)
        if allowed <= margin:  # so few false positives put no limit on the threshold that the rate really needs
            stricter = 1.0
        missed = 1 - self.first * (self.standings.mate >= self.sign * thresholds[0])
        by_searches = mean_chance(missed[None], self.standings, level)[0]
        return OpenSetPoint(
            fpir=fpir,
            resolvable=allowed > 0,
            false_positives=round(float(self.fpir(thresholds[0])) * searches),
            fpir_bound=1 - (1 - level) ** (1 / searches),
            threshold=float(thresholds[0]),
            fnir=joined(Estimate(value, looser, stricter), by_searches),
            searches_needed=ceil(1 / fpir - 1e-9) - 1,
        )


def check_fpir(fpir: float) -> None:
    if not 0 < fpir < 1:
        raise InputError(f"The FPIR is {fpir}. Give a share between 0 and 1, such as 0.01.")


def highest_non_mates(scores: Scores, count: int = 10) -> list[tuple[str, str, float, float]]:
    """The closest pairs of different subjects, which is where wrong labels show. Each probe gives its best one.

    Parameters
    ----------
    scores
        The test to look through.
    count
        How many pairs.

    Returns
    -------
    The probe's subject, the gallery's subject, their score, and the mate's score (NaN if the probe has no mate).

    Examples
    --------
    >>> highest_non_mates(Scores.from_matrix([[0.9, 0.1], [0.7, 0.8]], ["ann", "bob"], ["ann", "bob"]), 1)
    [('bob', 'ann', 0.7, 0.8)]
    """
    standings, who = scores.standings, scores.who
    rows = np.append(np.flatnonzero(who.mate >= 0), np.flatnonzero(who.mate < 0))
    best = np.append(standings.top[:, 0], standings.unmated_best)
    mate = np.append(standings.mate, np.full(len(standings.unmated_best), np.nan))
    chosen = np.lexsort((mate, who.probes[rows], -best))[:count]
    chosen = chosen[best[chosen] > -np.inf]
    rivals = scores.best_non_mates(rows[chosen])
    return [
        (str(who.probes[rows[at]]), str(rival), scores.sign * float(best[at]), scores.sign * float(mate[at]))
        for at, rival in zip(chosen, rivals)
    ]
