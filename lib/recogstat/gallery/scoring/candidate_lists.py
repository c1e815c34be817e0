"""Each search's best candidates. Nothing here grows with the size of the gallery."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.gallery.scoring.identities import Identities
from recogstat.gallery.scoring.samples import positions, ranges
from recogstat.gallery.scoring.standings import Standings


@dataclass(frozen=True, eq=False)
class CandidateLists:
    """The lists' non-mates lie end to end, search by search, each list falling and with each subject once."""

    who: Identities
    size: int
    depth: int
    mate: Array  # each search's score for its mate: NaN if the search failed, -inf if the mate is unlisted
    non_mates_each: Array  # how many non-mates each search lists
    non_mate_scores: Array
    non_mates: Array  # their positions in `ids`
    ids: pl.Series  # the id of every subject that is listed
    id_of_subject: Array  # the position in `ids` of each of `who.subjects`, or -1
    place: str
    distance: bool = False
    may_hide_copies: bool = False  # whether searches could be among the candidates with nothing to say so
    by_mask: bool = False  # whether the user gave the true pairs themselves, and not only ids

    @property
    def counts(self) -> dict[str, int]:
        unlisted = int(np.count_nonzero((self.mate == -np.inf) & (self.who.mate >= 0)))
        return {"templates": self.size, "self_comparisons": 0, "list_length": self.depth, "unlisted": unlisted}

    @cached_property
    def starts(self) -> Array:
        """Where each search's non-mates begin."""
        return np.cumsum(self.non_mates_each) - self.non_mates_each

    def best_non_mates(self, rows: Array) -> Array:
        has_one = self.non_mates_each[rows] > 0
        best = np.full(len(rows), "", object)
        best[has_one] = self.ids.gather(self.non_mates[self.starts[rows[has_one]]]).to_list()
        return best.astype(str)

    def standings(self, keep: int, check_gaps: bool) -> Standings:
        """A list has no gaps to check: whatever is missing from it lies behind all that it holds."""
        searches = len(self.mate)
        search = np.repeat(np.arange(searches), self.non_mates_each)
        mate = self.mate[search]
        ahead = np.bincount(search[self.non_mate_scores > mate], minlength=searches)
        tied = np.bincount(search[self.non_mate_scores == mate], minlength=searches)
        mated, failed = self.who.mate >= 0, np.isnan(self.mate)
        top = self._top(min(keep, max(self.depth - 1, 1)))
        return Standings(
            size=self.size,
            depth=self.depth,
            subject=self.who.mate[mated],
            cluster=self.who.cluster_of(self.who.mate[mated]),
            mate=np.where(failed, -np.inf, self.mate)[mated],
            ahead=np.where(failed, self.size - 1, ahead)[mated],
            tied=tied[mated],
            failed=failed[mated],
            unlisted=(self.mate == -np.inf)[mated],
            top=top[mated],
            unmated_top=top[~mated],
        )

    def _top(self, keep: int) -> Array:
        top = np.full((len(self.mate), keep), -np.inf)
        lengths = np.minimum(self.non_mates_each, keep)
        top[np.arange(keep) < lengths[:, None]] = self.non_mate_scores[ranges(self.starts, lengths)]
        return top

    def draw(self, count: int, probed: Array, rows: Array, rng: np.random.Generator) -> "CandidateLists":
        """The lists of the searches `rows`, less the candidates outside a random gallery that holds `probed`."""
        share = (count - len(probed)) / max(self.size - len(probed), 1)
        is_drawn = np.append(rng.random(len(self.ids), np.float32) < share, False)
        is_drawn[self.id_of_subject[probed]] = True
        entries = ranges(self.starts[rows], self.non_mates_each[rows])
        kept = is_drawn[self.non_mates[entries]]
        search = np.repeat(np.arange(len(rows)), self.non_mates_each[rows])
        return replace(
            self,
            who=self.who.part(probed, rows),
            size=count,
            depth=max(round(self.depth * count / self.size), 1),
            mate=self.mate[rows],
            non_mates_each=np.bincount(search[kept], minlength=len(rows)),
            non_mate_scores=self.non_mate_scores[entries[kept]],
            non_mates=self.non_mates[entries[kept]],
            id_of_subject=self.id_of_subject[probed],
        )


def searching_subjects(probes: Array, mated: Array) -> Identities:
    """Who is who where only the subjects of the mated searches are known by name."""
    subjects = np.unique(probes[mated])
    return Identities(subjects, probes, np.arange(len(subjects)), np.where(mated, positions(probes, subjects), -1))
