"""Probes scored against a gallery, seen subject by subject."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from recogstat import progress
from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.identities import Identities, identify
from recogstat.gallery.scoring.sources import Embeddings, Matrix, Rows, Source
from recogstat.gallery.scoring.standings import KEPT, Standings, count_from_top, count_rivals, highest, without_mate
from recogstat.parallel import in_threads
from recogstat.read_log import ReadLog


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Build one with `from_matrix`, `from_embeddings` or `gallery.read`.

    A subject with several templates takes its best score, and a sample is never compared with itself.
    A probe whose mate has no score has failed, and is a miss. A template with no score at all ranks last.
    Any other missing score is refused, since it would count as a win.
    """

    source: Source
    who: Identities
    name: str = "scores"
    place: str = "scores"  # what messages call the input
    distance: bool = False  # whether the input held distances, which are negated here
    files: tuple[Path, ...] = ()  # masks and lists that were read with it
    read_counts: dict[str, int] = field(default_factory=dict)
    whole: bool = True  # False for a draw from checked scores, which is neither checked again nor warned of
    log: ReadLog = field(default_factory=ReadLog)

    @classmethod
    def from_matrix(
        cls,
        matrix: ArrayLike,
        probe_ids: ArrayLike | None = None,
        gallery_ids: ArrayLike | None = None,
        *,
        distance: bool = False,
        probe_samples: ArrayLike | None = None,
        gallery_samples: ArrayLike | None = None,
        name: str = "scores",
        place: str = "scores",
    ) -> "Scores":
        """Probes in rows. The ids name subjects; without them, the mates are on the diagonal.

        A pandas frame with a labelled index gives its index and columns as the ids.
        """
        index, columns = getattr(matrix, "index", None), getattr(matrix, "columns", None)
        labelled = index is not None and columns is not None and list(index) != list(range(len(index)))
        if labelled and probe_ids is None and gallery_ids is None:
            probe_ids, gallery_ids = index, columns
        source = Matrix(numbers(matrix, "the score matrix", place), distance)
        who = identify(source, probe_ids, gallery_ids, probe_samples, gallery_samples, place)
        return cls(source, who, name, place, distance)

    @classmethod
    def from_embeddings(
        cls,
        probes: ArrayLike,
        templates: ArrayLike,
        probe_ids: ArrayLike | None = None,
        gallery_ids: ArrayLike | None = None,
        *,
        metric: str = "cosine",
        probe_samples: ArrayLike | None = None,
        gallery_samples: ArrayLike | None = None,
        name: str = "scores",
        place: str = "scores",
    ) -> "Scores":
        """One vector a row. Scores are computed in blocks and never held whole."""
        left, right = (
            numbers(probes, "the probe embeddings", place),
            numbers(templates, "the gallery embeddings", place),
        )
        if left.shape[1] != right.shape[1]:
            raise InputError(
                f"{place}: probes have {left.shape[1]} dimensions and templates {right.shape[1]}. "
                "Save both from the same model, one vector a row."
            )
        source = Embeddings(left, right, metric)
        who = identify(source, probe_ids, gallery_ids, probe_samples, gallery_samples, place, (left, right))
        return cls(source, who, name, place, metric == "euclidean")

    def __repr__(self) -> str:
        return f"Scores {self.name!r}: {len(self.who.mate):,} probes against {self.size:,} subjects"

    @property
    def size(self) -> int:
        """Subjects in the gallery, distractors included."""
        return len(self.who.subjects)

    @property
    def sign(self) -> int:
        """Turns a similarity held here into the input's own score, and back."""
        return -1 if self.distance else 1

    @property
    def counts(self) -> dict[str, int]:
        """`probes` counts all of them: the unmated, the failed and the tied are among these."""
        standings = self.ranks
        return {
            "subjects": self.size,
            "templates": self.source.shape[1],
            "distractors": self.size - standings.subjects,
            "probes": len(self.who.mate),
            "unmated": len(standings.unmated_best),
            "failed": int(standings.failed.sum()),
            "tied": int((standings.tied > 0).sum()),
            "self_comparisons": int((self.who.itself >= 0).sum()),
        } | self.read_counts

    @cached_property
    def standings(self) -> Standings:
        return self._search(min(KEPT, self.size - 1))

    @cached_property
    def ranks(self) -> Standings:
        """Standings that may lack the highest scores, which cost more to find than the ranks do."""
        return self.standings if "standings" in self.__dict__ else self._search(0)

    def by_subject(self, rows: Rows, subjects: Array | None = None) -> Array:
        """Similarities of some probes to some subjects (all by default); NaN where there is none."""
        if self.source.shape[1] == self.size and not self.who.has_self_comparisons:
            return self.source.block(rows, subjects)
        columns, starts = self.who.templates_of(subjects)
        scores = self.source.block(rows).take(columns, axis=1) if subjects is None else self.source.block(rows, columns)
        if self.who.has_self_comparisons:
            scores[columns == self.who.itself[rows, None]] = np.nan
        return np.fmax.reduceat(scores, starts, axis=1)

    def subset(self, subjects: Array, probed: Array | None = None) -> "Scores":
        """A gallery of `subjects` (positions in this one), searched by the probes of `probed` (the same by default)."""
        rows = self.who.probes_of(subjects if probed is None else probed)
        order = np.argsort(subjects)
        mate = order[np.searchsorted(subjects, self.who.mate[rows], sorter=order)]
        who = Identities(
            self.who.subjects[subjects], self.who.probes[rows], np.arange(len(subjects)), mate, np.full(len(rows), -1)
        )
        return replace(self, source=Matrix(self.by_subject(rows, subjects), False), who=who, whole=False)

    def draw(self, count: int, rng: np.random.Generator, probed: int | None = None) -> "Scores":
        """A random gallery of `count` subjects, `probed` of them with their probes (as many as can be by default)."""
        with_probes = self.who.probed
        chosen = rng.choice(with_probes, min(probed or count, count, len(with_probes)), replace=False)
        if len(chosen) == count:
            return self.subset(chosen)
        others = rng.choice(self.who.by_id, count, replace=False)
        return self.subset(np.append(chosen, others[~np.isin(others, chosen)])[:count], chosen)

    def sample(self, most: int, seed: int = 0) -> "Scores":
        """A random part of at most `most` subjects, with about as many probes."""
        probes_each = len(self.ranks.mate) / self.ranks.subjects
        return self.draw(min(most, self.size), np.random.default_rng(seed), max(int(most / probes_each), 2))

    def _search(self, keep: int) -> Standings:
        """The one pass over all scores."""
        probes, mated = len(self.who.mate), self.who.mate >= 0
        mate, best, top = np.empty(probes), np.empty(probes), np.empty((probes, keep))
        ahead, tied = np.empty((2, probes), np.int64)
        gaps = _Gaps(self)

        def settle(block: Array, rows: slice) -> None:
            own = np.where(mated[rows], block[np.arange(len(block)), self.who.mate[rows]], np.nan)
            leading = highest(block, keep + 1) if keep else block
            counts = count_from_top(block, own, leading) if keep else count_rivals(block, own)
            ahead[rows], tied[rows], missing = counts
            mate[rows] = own
            filled = gaps.fill(block, rows) if missing.any() else block
            if keep:
                leading = leading if filled is block else highest(filled, keep + 1)
                best[rows], top[rows] = leading[:, 0], without_mate(leading, np.fmax(own, -np.inf))

        def visit(start: int) -> None:
            block, step = self.by_subject(slice(start, start + self.source.block_rows)), max(1, 2**21 // self.size)
            parts = [(block[at : at + step], start + at) for at in range(0, len(block), step)]
            list(in_threads(lambda part: settle(part[0], slice(part[1], part[1] + len(part[0]))), parts))

        starts = range(0, probes, self.source.block_rows)
        # A block of embeddings is large, and its matrix product uses every core by itself.
        for done, _ in enumerate(in_threads(visit, starts, 8 if isinstance(self.source, Matrix) else 1), 1):
            if probes * self.size > 10**8:
                progress.announce(f"ranking {done / len(starts):.0%}")
        failed = np.isnan(mate)
        mate[failed], ahead[failed], tied[failed] = -np.inf, self.size - 1, 0
        kept = [each[mated] for each in (self.who.mate, mate, ahead, tied, top, failed)] + [best[~mated]]
        standings = Standings(self.size, *kept)
        if self.whole:
            gaps.refuse_scattered()
            self._check_direction(standings)
            self._check_for_self_comparisons(standings)
        return standings

    def _check_direction(self, standings: Standings) -> None:
        place = ((standings.ahead + standings.tied / 2) / (self.size - 1))[~standings.failed]
        if not len(place):
            raise InputError(f"{self.place}: no probe has a score against its mate. Check the scores and the ids.")
        # By chance a mate's place is uniform, with variance 1/12. 3.7 standard errors is one set in 10,000.
        if (place.mean() - 0.5) * (12 * min(standings.subjects, len(place))) ** 0.5 > 3.7:
            cause = "farther than non-mates, so these look like similarities. Leave out"
            cause = cause if self.distance else "lower than non-mates, so these look like distances. Add"
            raise InputError(f"{self.place}: mates score {cause} --distance (distance=True in Python).")

    def _check_for_self_comparisons(self, standings: Standings) -> None:
        unexplained = self.source.shape[1] > self.size and not (self.who.named or self.who.has_self_comparisons)
        if unexplained and standings.mates_look_like_copies:
            raise InputError(
                f"{self.place}: every mate has the same top score, as a sample compared with itself would. Name the "
                "samples, in probe and template columns or in probe_samples and gallery_samples."
            )


class _Gaps:
    """Tells the missing scores that are failures of a whole probe or template from those that are not."""

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        self.dead_probes = np.zeros(len(scores.who.mate), bool)
        self.gapped_subjects = np.zeros(scores.size, bool)

    def fill(self, block: Array, rows: slice) -> Array:
        missing = np.isnan(block)
        filled = np.where(missing, -np.inf, block)
        self.dead_probes[rows] = dead = missing.all(axis=1)
        own = self.scores.who.own_subject[rows]
        missing[np.flatnonzero(own >= 0), own[own >= 0]] = False
        self.gapped_subjects[missing[~dead].any(axis=0)] = True
        return filled

    def refuse_scattered(self) -> None:
        who, subjects = self.scores.who, np.flatnonzero(self.gapped_subjects)
        for start in range(0, len(subjects), 256):
            some = subjects[start : start + 256]
            missing = np.isnan(self.scores.by_subject(slice(None), some))
            scattered = missing & ~missing.all(axis=0) & ~self.dead_probes[:, None] & (who.own_subject[:, None] != some)
            for row, column in np.argwhere(scattered)[:1]:
                raise InputError(
                    f"{self.scores.place}: probe {examples([who.probes[row]])} has no score against subject "
                    f"{examples([who.subjects[some[column]]])}, though both have other scores. A missing score would "
                    "count as a win. Score every pair, or write -inf (inf for a distance) where it should rank last."
                )


def numbers(values: Any, what: str, place: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{place}: the rows of {what} differ in length. Give a full table.") from None
    if array.ndim != 2 or array.dtype.kind not in "fiub" or not array.size:
        raise InputError(
            f"{place}: {what} must be a table of numbers, but has shape {array.shape} and type {array.dtype}. "
            "Save it with one row for each sample."
        )
    return array
