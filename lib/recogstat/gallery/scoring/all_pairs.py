"""Every probe against every template, seen subject by subject, and the one pass that ranks them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from recogstat import progress
from recogstat.estimate import Array
from recogstat.gallery.scoring.gaps import refuse_gaps
from recogstat.gallery.scoring.identities import Identities
from recogstat.gallery.scoring.pairs import Pairs
from recogstat.gallery.scoring.ranking import Ranked, rank_rows
from recogstat.gallery.scoring.sources import Embeddings, Matrix, Rows, Source
from recogstat.gallery.scoring.standings import Standings
from recogstat.parallel import in_threads

MOST_REMEMBERED = 2**25  # probes × subjects, up to which each subject's best scores are worked out only once
SCORES_AT_ONCE = 2**21
ANNOUNCED_FROM = 10**8


@dataclass(frozen=True, eq=False)
class AllPairs:
    """A subject with several templates takes its best score. A skipped pair has none."""

    source: Source
    who: Identities
    pairs: Pairs
    place: str
    samples_named: bool = False
    left_out: dict[str, int] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.who.subjects)

    @property
    def depth(self) -> int:
        return self.size

    @property
    def distance(self) -> bool:
        return self.source.distance

    @property
    def non_mates_each(self) -> Array:
        return np.full(len(self.who.mate), self.size - 1)

    @property
    def by_mask(self) -> bool:
        """Whether the user gave the pairs themselves, and not only ids."""
        return self.pairs.mask is not None

    @property
    def may_hide_copies(self) -> bool:
        """Whether probes could be among the templates with nothing to say so."""
        return self.source.shape[1] > self.size and not self.samples_named and self.pairs.itself is None

    @property
    def counts(self) -> dict[str, int]:
        pairs = self.pairs
        counts = {"templates": self.source.shape[1], "self_comparisons": 0} | self.left_out
        if pairs.itself is not None:
            counts["self_comparisons"] = int(np.count_nonzero(pairs.itself >= 0))
        if pairs.mask is not None or pairs.probe_cameras is not None:
            counts["skipped_pairs"] = int(pairs.skipped_each.sum()) - counts["self_comparisons"]
        if pairs.overlapping and pairs.mask is not None:
            counts["distractors"] = self.size - len(np.unique(pairs.mask.mates()[1]))
        return counts

    def by_subject(self, rows: Rows, subjects: Array | None = None) -> Array:
        """Similarities of some probes to some subjects (all by default); NaN where there is none."""
        if self._subject_scores is not None:
            return self._subject_scores.block(rows, subjects)
        if self.pairs.may_skip or subjects is None:
            scores = self._best_templates(rows)
            return scores if subjects is None else scores.take(subjects, axis=1)
        columns, starts = self.who.templates_of(subjects)
        return np.fmax.reduceat(self.source.block(rows, columns), starts, axis=1)

    @cached_property
    def _subject_scores(self) -> Source | None:
        """Probes × subjects, where the source is that already or it is small enough to keep."""
        probes, templates = self.source.shape
        if templates == self.size and not self.pairs.may_skip:
            return self.source
        if probes * self.size > MOST_REMEMBERED:
            return None
        blocks = in_threads(self._best_templates, self.source_blocks(), self.threads)
        return Matrix(np.vstack(list(blocks)))

    def _best_templates(self, rows: Rows) -> Array:
        scores = self.source.block(rows)
        if self.pairs.may_skip:
            scores = np.require(scores, requirements="W")
            marked = self.pairs.marked(rows)
            scores[marked.skipped()] = np.nan
            if self.pairs.overlapping:
                return _with_best_mates(scores, marked.mates(), self.who.mate[rows])
        order, starts = self.who.templates_of()
        best = scores.take(order[starts], axis=1)
        subjects, columns, starts = self._with_several_templates
        if len(subjects):
            best[:, subjects] = np.fmax.reduceat(scores.take(columns, axis=1), starts, axis=1)
        return best

    @cached_property
    def _with_several_templates(self) -> tuple[Array, Array, Array]:
        """Those subjects, their templates, and where the templates of each begin."""
        subjects = np.flatnonzero(self.who.templates_each > 1)
        return subjects, *self.who.templates_of(subjects)

    def source_blocks(self) -> list[slice]:
        return _slices(self.source.shape[0], self.source.block_rows)

    @property
    def threads(self) -> int:
        """A block of embeddings is large, and its matrix product uses every core by itself."""
        return 1 if isinstance(self.source, Embeddings) else 8

    def best_non_mates(self, rows: Array) -> Array:
        by_id = self.who.by_id  # of equal scores, the first id wins
        scores = np.fmax(self.by_subject(rows).take(by_id, axis=1), -np.inf)
        scores[by_id == self.who.mate[rows, None]] = np.nan
        return self.who.subjects[by_id[np.nanargmax(scores, axis=1)]]

    def subset(self, subjects: Array, rows: Array) -> "AllPairs":
        return self._holding(self.by_subject(rows, subjects), self.who.part(subjects, rows))

    def draw(self, count: int, probed: Array, rows: Array, rng: np.random.Generator) -> "AllPairs":
        """A gallery of `count` subjects that holds `probed`, searched by the probes `rows`."""
        if len(probed) == count and not self._distractors_are_slight:
            return self.subset(probed, rows)
        drawn = rng.choice(self.who.by_id, count, replace=False)
        others = drawn[~np.isin(drawn, probed)]
        subjects = np.append(probed, others)[:count]
        if not self._distractors_are_slight:
            return self.subset(subjects, rows)
        # The probed subjects would make a harder gallery than the whole. So each probe meets its own mate, and
        # otherwise the subjects that were drawn from all.
        rivals = subjects.copy()
        rivals[np.flatnonzero(~np.isin(probed, drawn))] = others[count - len(probed) :]
        both = self.by_subject(rows, np.append(rivals, probed))
        who, probe = self.who.part(subjects, rows), np.arange(len(rows))
        both[probe, who.mate] = both[probe, count + who.mate]
        return self._holding(both[:, :count], who)

    @cached_property
    def _distractors_are_slight(self) -> bool:
        """Whether subjects without probes have under half the templates of the others, as in re-identification."""
        of_probed = self.who.templates_each[self.who.probed]
        distractors = self.size - len(of_probed)
        return bool(distractors and 2 * (len(self.who.owner) - of_probed.sum()) < distractors * of_probed.mean())

    def _holding(self, scores: Array, who: Identities) -> "AllPairs":
        return AllPairs(Matrix(scores), who, Pairs(who), self.place)

    def standings(self, keep: int, check_gaps: bool) -> Standings:
        """The one pass over all scores, which keeps the `keep` highest non-mate scores of each probe."""
        parts = self._ranked_blocks(min(keep, self.size - 1))
        ranked = Ranked(*(np.concatenate(column) for column in zip(*parts)))
        if check_gaps and isinstance(self.source, Matrix):  # an embedding fails against all or none
            self._refuse_gaps(ranked.has_gaps)
        mated = self.who.mate >= 0
        failed = np.isnan(ranked.mate[mated])
        return Standings(
            size=self.size,
            depth=self.size,
            subject=self.who.mate[mated],
            cluster=self.who.cluster_of(self.who.mate[mated]),
            mate=np.where(failed, -np.inf, ranked.mate[mated].astype(float)),
            ahead=np.where(failed, self.size - 1, ranked.ahead[mated].astype(np.int64)),
            tied=np.where(failed, 0, ranked.tied[mated].astype(np.int64)),
            failed=failed,
            unlisted=np.zeros(len(failed), bool),
            top=(ranked.top if mated.all() else ranked.top[mated]).astype(float, copy=False),
            unmated_top=ranked.top[~mated].astype(float),
        )

    def _refuse_gaps(self, has_gaps: Array) -> None:
        gapped = np.flatnonzero(has_gaps)
        if len(gapped):
            pieces = (gapped[piece] for piece in _slices(len(gapped), self.source.block_rows))
            refuse_gaps(self.pairs, ((rows, self.by_subject(rows)) for rows in pieces), not has_gaps.all(), self.place)

    def _ranked_blocks(self, keep: int) -> Iterator[Ranked]:
        def rank_block(rows: slice) -> list[Ranked]:
            block, mates = self.by_subject(rows), self.who.mate[rows]
            pieces = _slices(len(block), max(1, SCORES_AT_ONCE // self.size))
            return list(in_threads(lambda piece: rank_rows(block[piece], mates[piece], keep), pieces))

        blocks = _slices(len(self.who.mate), (self._subject_scores or self.source).block_rows)
        for done, ranked in enumerate(in_threads(rank_block, blocks, self.threads), 1):
            if len(self.who.mate) * self.size > ANNOUNCED_FROM:
                progress.announce(f"ranking {done / len(blocks):.0%}")
            yield from ranked


def _slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]


def _with_best_mates(scores: Array, mates: tuple[Array, Array], mate_column: Array) -> Array:
    """Put each probe's best mate score in the one column that stands for its mates, and NaN in their others."""
    best = np.full(len(scores), np.nan, scores.dtype)
    np.fmax.at(best, mates[0], scores[mates])
    scores[mates] = np.nan
    mated = np.flatnonzero(mate_column >= 0)
    scores[mated, mate_column[mated]] = best[mated]
    return scores
