"""Where each probe's mate stands among the non-mates: all that is kept from a pass over the scores."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import gammainc, stdtr

from recogstat.estimate import Array, clustered_variance
from recogstat.result import Result, read_only

KEPT = 32  # the highest non-mate scores that are kept of each probe
BY_LUCK = 0.001  # how often a shuffled pairing may pass for a real one


@dataclass(frozen=True, eq=False, repr=False)
class Ranks(Result):
    """One entry for each mated probe, in the input's order. Higher scores are more similar.

    Attributes
    ----------
    size
        Subjects in the gallery.
    depth
        Ranks are known up to here. It is `size`, except for candidate lists.
    subject
        The mate's position in `Scores.who.subjects`. The probes of one subject share it.
    cluster
        The independent unit for intervals: `subject`, or a run of neighbouring places.
    mate
        The mate's score; -inf if the probe failed or the mate is unlisted.
    ahead, tied
        How many non-mates score above the mate, and how many the same.
    failed
        Whether the mate has no score. Every non-mate is then `ahead`.
    unlisted
        Whether the mate is missing from its candidate list, and so a miss at every known rank. `ahead` then counts
        the non-mates that are listed.
    """

    size: int
    depth: int
    subject: Array
    cluster: Array
    mate: Array
    ahead: Array
    tied: Array
    failed: Array
    unlisted: Array

    @cached_property
    def clusters(self) -> int:
        """How many independent units the probes form."""
        return int(np.count_nonzero(np.bincount(self.cluster)))

    @cached_property
    def subjects(self) -> int:
        """How many subjects have a probe."""
        return int(np.count_nonzero(np.bincount(self.subject)))

    @cached_property
    def first(self) -> Array:
        """Each probe's chance that its mate comes first, when ties are broken at random."""
        return read_only(((self.ahead == 0) & ~self.failed & ~self.unlisted) / (self.tied + 1))

    @cached_property
    def at_chance(self) -> bool:
        """Whether the mates stand no better than a shuffled pairing would put them, at the top or on average."""
        share_ahead = (self.ahead + self.tied / 2) / max(self.size - 1, 1)
        share_ahead[self.unlisted] = (share_ahead[self.unlisted] + 1) / 2  # midway among the unlisted
        share, subject = share_ahead[~self.failed], self.subject[~self.failed]
        # A set too small for any test is not at chance if its mates lie in the top quarter.
        if not len(share) or share.mean() < 0.25:
            return False
        hits = self.first[~self.failed].mean() * self.subjects
        if hits > 0 and gammainc(hits, self.subjects / self.size) < BY_LUCK:  # the Poisson tail
            return False
        # By chance a share is uniform, with variance 1/12.
        variance = max(clustered_variance(share[None], subject)[0], 1 / (12 * len(share)))
        return bool(stdtr(max(self.subjects - 1, 1), (share.mean() - 0.5) / variance**0.5) > BY_LUCK)

    @property
    def mates_look_like_copies(self) -> bool:
        """Whether many mates all come first with one score, to within rounding."""
        mate = self.mate[~self.failed]
        if len(mate) < 20 or (self.first[~self.failed] < 1).any():
            return False
        near_zero = 1e-6 if mate.max() <= 0 else 0  # a distance to itself is zero, but for rounding
        return np.allclose(mate, mate[0], rtol=1e-5, atol=near_zero)

    def _shown(self) -> dict[str, Any]:
        return {"size": self.size, "depth": self.depth, "probes": len(self.mate), "subjects": self.subjects}


@dataclass(frozen=True, eq=False, repr=False)
class Standings(Ranks):
    """`Ranks`, with each probe's highest non-mate scores.

    Attributes
    ----------
    top
        Mated probes × up to `KEPT` scores, falling. A failed or skipped comparison is -inf, as is the end of a short
        candidate list.
    unmated_top
        The same for the probes that have no mate.
    """

    top: Array
    unmated_top: Array

    @property
    def unmated_best(self) -> Array:
        """The highest score of each probe that has no mate."""
        return self.unmated_top[:, 0]

    def without_scores(self) -> Ranks:
        return Ranks(*(getattr(self, field.name) for field in fields(Ranks)))
