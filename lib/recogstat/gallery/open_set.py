"""Searches that may have no mate: missed identifications (FNIR) against false ones (FPIR)."""

from dataclasses import dataclass

import numpy as np

from recogstat.estimate import Array, Estimate, critical_value
from recogstat.gallery.ranks import mean_chance
from recogstat.gallery.scoring.scores import Scores


@dataclass(frozen=True)
class OpenSetPoint:
    """If `fpir` allows less than one false identification it is not `resolvable`, and the point is that of none."""

    fpir: float
    resolvable: bool
    false_positives: int
    fpir_bound: float  # with no false positive, the rate is under this with one-sided confidence
    threshold: float
    fnir: Estimate


class OpenSet:
    """A search returns its best subject if that scores at least the threshold (at most, for distances).

    Where no probe is unmated, each mated probe also searches the gallery with its mate left out.
    """

    def __init__(self, scores: Scores) -> None:
        self.standings = standings = scores.standings
        self.sign = scores.sign
        self.mates_left_out = not len(standings.unmated_best)
        self.impostors = np.sort(standings.top[:, 0] if self.mates_left_out else standings.unmated_best)
        self.first = (standings.ahead == 0) / (standings.tied + 1)

    def fpir(self, thresholds: Array) -> Array:
        return 1 - np.searchsorted(self.impostors, self.sign * np.asarray(thresholds)) / len(self.impostors)

    def fnir(self, thresholds: Array) -> Array:
        """The share of mated searches whose mate is not first, or does not reach the threshold."""
        order = np.argsort(self.standings.mate)
        kept = np.append(self.first[order][::-1].cumsum()[::-1], 0)
        return 1 - kept[np.searchsorted(self.standings.mate[order], self.sign * np.asarray(thresholds))] / len(order)

    def threshold_for(self, false_positives: Array) -> Array:
        """The loosest observed score that admits no more than so many false identifications."""
        barred = np.append(-np.inf, self.impostors)[
            len(self.impostors) - np.clip(false_positives, 0, len(self.impostors))
        ]
        seen = np.sort(np.concatenate([self.impostors, self.standings.mate, [np.inf]]))
        return self.sign * seen[np.minimum(np.searchsorted(seen, barred, side="right"), len(seen) - 1)]

    def at(self, fpir: float, level: float = 0.95) -> OpenSetPoint:
        """The interval joins the sampling error of the mated searches and that of the threshold, in squares."""
        searches = len(self.impostors)
        allowed = int(fpir * searches + 1e-9)
        sway = critical_value(level) * (allowed * (1 - fpir)) ** 0.5
        thresholds = self.threshold_for(np.array([allowed, np.ceil(allowed + sway), np.floor(allowed - sway)], int))
        value, looser, stricter = self.fnir(thresholds)
        missed = 1 - self.first * (self.standings.mate >= self.sign * thresholds[0])
        fixed = mean_chance(missed[None], self.standings, level)[0]
        low, high = (
            value - np.hypot(value - fixed.low, value - looser),
            value + np.hypot(fixed.high - value, stricter - value),
        )
        # Too few false positives put no upper limit on the threshold that the rate really needs.
        fnir = Estimate(value, max(low, 0), min(high, 1) if allowed >= sway and allowed else 1.0)
        count = round(float(self.fpir(thresholds[0])) * searches)
        return OpenSetPoint(fpir, allowed > 0, count, 1 - (1 - level) ** (1 / searches), thresholds[0], fnir)


def highest_non_mates(scores: Scores, count: int = 10) -> list[tuple[str, str, float, float]]:
    """Among each probe's best non-mate, the highest: probe subject, gallery subject, score and the mate's score."""
    standings, who, sign = scores.standings, scores.who, scores.sign
    rows = np.append(np.flatnonzero(who.mate >= 0), np.flatnonzero(who.mate < 0))
    best = np.append(standings.top[:, 0], standings.unmated_best)
    mate = np.append(standings.mate, np.full(len(standings.unmated_best), np.nan))
    chosen = [at for at in np.lexsort((mate, who.probes[rows], -best))[:count] if best[at] > -np.inf]
    pairs = []
    for at, row in zip(chosen, scores.by_subject(rows[chosen])):
        row = np.where((np.arange(scores.size) == who.mate[rows[at]]) | np.isnan(row), -np.inf, row)
        rival = min(who.subjects[row == row.max()])
        pairs.append((str(who.probes[rows[at]]), str(rival), sign * best[at], sign * mate[at]))
    return pairs
