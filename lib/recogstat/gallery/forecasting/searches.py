"""Searches that have no mate, and the false identifications that they give in galleries up to the observed size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recogstat.estimate import Array, Estimate, wilson
from recogstat.gallery.ranks import effective_probes, effective_subjects, log_choose
from recogstat.gallery.scoring.scores import Scores
from recogstat.memo import once_each

FEWEST_UNMATED = 20


@dataclass(frozen=True, eq=False)
class Searches:
    """Each search's highest scores, falling, among so many `rivals`. The searches of one `cluster` are alike.

    A cluster is a subject's searches, or those of a run of neighbouring places.
    """

    top: Array
    subject: Array
    cluster: Array
    rivals: int

    def __len__(self) -> int:
        return len(self.top)

    @cached_property
    def subjects(self) -> int:
        return len(np.unique(self.subject))

    @cached_property
    def best(self) -> Array:
        """Each search's highest score, in falling order."""
        return np.sort(self.top[:, 0])[::-1]

    @cached_property
    def trials(self) -> float:
        """The effective number of searches, judged by which of them are in the highest twentieth."""
        return self.independent(self.top[:, 0] >= self.best[len(self) // 20])

    def independent(self, passes: Array) -> float:
        return float(effective_probes(passes[None].astype(float), self.cluster)[0])

    def chance_of_none(self, size: int) -> Array:
        """For j from 0 to the scores kept: the chance that a gallery of `size` holds none of a search's j highest."""
        size = min(size, self.rivals)
        highest = np.arange(self.top.shape[1] + 1)
        return np.exp(log_choose(self.rivals - highest, size) - log_choose(self.rivals, size))

    def counted_fpir(self, threshold: float, size: int, level: float) -> Estimate:
        """The mean FPIR of all galleries of `size`. No value if too much depends on scores that were not kept."""
        passing = np.count_nonzero(self.top >= threshold, axis=1)
        chances = 1 - self.chance_of_none(size)[passing]
        at_most = np.where(passing == self.top.shape[1], 1, chances)
        trials, freedom = self.independent(chances), max(effective_subjects(self.cluster) - 1, 1)
        least, most = (wilson(each.mean(), trials, level, freedom) for each in (chances, at_most))
        return Estimate(least.value if nearly_all(least.value, most.value) else np.nan, least.low, most.high)

    def counted_curve(self, size: int) -> tuple[Array, Array]:
        """Each kept score, falling, and the false identifications to expect at it in a gallery of `size`.

        The curve ends where scores that were not kept begin to matter.
        """
        none = self.chance_of_none(size)
        is_best = -np.diff(none)
        is_best = is_best[is_best > 1e-4 * is_best[0]]
        scores = self.top[:, : len(is_best)].ravel()
        order = np.argsort(-scores)
        scores, count = scores[order], np.tile(is_best, len(self))[order].cumsum()
        all_kept_pass = np.searchsorted(np.sort(-self.top[:, -1]), -scores, side="right")
        last_of_equals = np.append(scores[1:] < scores[:-1], True)
        known = last_of_equals & np.isfinite(scores) & nearly_all(count, count + none[-1] * all_kept_pass)
        known[np.argmax(last_of_equals)] = True  # the highest score stays, so that the curve is never empty
        return scores[known], count[known]


def nearly_all(seen: Array, at_most: Array | float) -> Array:
    return seen >= 0.8 * at_most


@once_each
def mates_left_out(scores: Scores) -> Searches:
    standings = scores.standings
    return Searches(standings.top, standings.subject, standings.cluster, max(scores.size - 1, 1))


def non_mated_searches(scores: Scores, size: int) -> Searches:
    """The probes that have no mate, or else the others with their mates left out.

    The others also stand in beyond the observed size, where those with no mate are too few to show a tail.
    """
    standings = scores.standings
    needed = min(FEWEST_UNMATED, len(standings.mate)) if size > scores.size else 1
    if len(standings.unmated_top) < needed:
        return mates_left_out(scores)
    subject = np.unique(scores.who.probes[scores.who.mate < 0], return_inverse=True)[1]
    return Searches(standings.unmated_top, subject, subject, scores.size)
