"""Probes scored against a gallery: what every statistic of the gallery study starts from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring import candidate_input, listing
from recogstat.gallery.scoring.all_pairs import AllPairs
from recogstat.gallery.scoring.assembly import FullInput, assemble
from recogstat.gallery.scoring.edges import split_labels
from recogstat.gallery.scoring.enrolment import LabelledInput, split
from recogstat.gallery.scoring.identities import Identities
from recogstat.gallery.scoring.pairs import mask_codes
from recogstat.gallery.scoring.repairs import Compared, check_alignment
from recogstat.gallery.scoring.samples import Samples
from recogstat.gallery.scoring.sources import Embeddings, Matrix, Rows, checked_embeddings, numbers
from recogstat.gallery.scoring.standings import KEPT, Ranks, Standings
from recogstat.read_log import ReadLog
from recogstat.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """Probes scored against a gallery. Get one from `gallery.read` or from a `from_…` method.

    A subject with several templates takes its best score, and a sample is never compared with itself.
    A probe whose mate has no score has failed, and is a miss. A template with no score at all ranks last.
    Any other missing score is refused, since it would count as a win.

    Attributes
    ----------
    name
        What a report calls the system.
    distance
        Whether the input held distances. They are negated here, so that higher is always more similar.
    log
        The choices made in reading, and what was left unread.
    whole
        False for a draw from checked scores, which is neither checked again nor warned of.
    """

    compared: Compared
    name: str = "scores"
    distance: bool = False
    log: ReadLog = field(default_factory=ReadLog)
    read_counts: dict[str, int] = field(default_factory=dict)
    whole: bool = True

    @classmethod
    def from_matrix(
        cls,
        matrix: ArrayLike,
        probe_ids: ArrayLike | None = None,
        gallery_ids: ArrayLike | None = None,
        *,
        distance: bool = False,
        name: str = "scores",
        **protocol: ArrayLike | None,
    ) -> "Scores":
        """Scores of every probe against every template.

        Parameters
        ----------
        matrix
            Probes in rows. A data frame's labels serve as the ids.
        probe_ids, gallery_ids
            The subject of each row and of each column. Without them, the mates are on the diagonal.
        distance
            Whether lower scores are more similar.
        name
            What to call the system.
        **protocol
            `probe_samples` and `gallery_samples` name the samples, so that none is compared with itself.
            `probe_cameras` and `gallery_cameras` bring in the rules of re-identification.
            `mask` is true for each pair of mates, and takes the place of ids.

        Examples
        --------
        >>> Scores.from_matrix([[0.9, 0.1, 0.3], [0.7, 0.2, 0.6]], ["ann", "bob"], ["ann", "bob", "bob"]).ranks.ahead
        array([0, 1])
        """
        matrix, rows, columns = split_labels(matrix, name)
        if probe_ids is None and gallery_ids is None:
            probe_ids, gallery_ids = rows, columns
        source = Matrix(numbers(matrix, "the score matrix", name), distance)
        return _of_every_pair(source, probe_ids, gallery_ids, name, **protocol)

    @classmethod
    def from_embeddings(
        cls,
        probes: ArrayLike,
        templates: ArrayLike,
        probe_ids: ArrayLike | None = None,
        gallery_ids: ArrayLike | None = None,
        *,
        metric: str = "cosine",
        name: str = "scores",
        **protocol: ArrayLike | None,
    ) -> "Scores":
        """Embeddings of probes and of templates. Their scores are computed in blocks, and never held whole.

        Parameters
        ----------
        probes, templates
            One vector a row.
        metric
            "cosine" or "euclidean".
        probe_ids, gallery_ids, name, **protocol
            As in `from_matrix`.

        Examples
        --------
        >>> Scores.from_embeddings([[0.9, 0.1], [0.2, 0.7]], [[1, 0], [0, 1]]).ranks.ahead
        array([0, 0])
        """
        source = checked_embeddings(probes, templates, metric, name)
        return _of_every_pair(source, probe_ids, gallery_ids, name, **protocol)

    @classmethod
    def from_labels(
        cls, embeddings: ArrayLike, labels: ArrayLike, *, enrol: int = 1, metric: str = "cosine", name: str = "scores"
    ) -> "Scores":
        """One set of embeddings. Each subject's first samples are enrolled, and the rest are its probes.

        Parameters
        ----------
        embeddings
            One vector a row.
        labels
            The subject of each row.
        enrol
            How many samples of a subject to enrol. A subject with no more than that is a distractor.
        metric, name
            As in `from_embeddings`.

        Examples
        --------
        >>> Scores.from_labels([[1, 0], [0.9, 0.1], [0, 1], [0.1, 0.8], [1, 1]], list("aabbc"))
        Scores(name=scores, probes=2, subjects=3)
        """
        given, enrolment = split(LabelledInput(embeddings, Samples(labels)), enrol, metric, name)
        all_pairs, log = assemble(given, name)
        return cls(all_pairs, name, all_pairs.distance, enrolment + log)

    @classmethod
    def from_candidates(
        cls,
        probe_ids: ArrayLike,
        candidates: ArrayLike,
        scores: ArrayLike,
        *,
        enrolled: int,
        mated: ArrayLike | None = None,
        distance: bool = False,
        name: str = "scores",
    ) -> "Scores":
        """Each search's best candidates, as a vector database returns them.

        Parameters
        ----------
        probe_ids
            The subject of each search.
        candidates, scores
            A row for each search: the candidates' subject ids, and their scores. An id of -1 is no candidate.
        enrolled
            How many subjects the gallery holds.
        mated
            Whether each search's subject is enrolled. All are by default.
        distance, name
            As in `from_matrix`.

        Examples
        --------
        >>> lists = Scores.from_candidates([7, 8], [[7, 52], [31, 4]], [[0.9, 0.4], [0.5, 0.3]], enrolled=1000)
        >>> lists.depth, lists.ranks.unlisted
        (2, array([False,  True]))
        """
        given = candidate_input.from_rows(probe_ids, candidates, scores, distance, name, mated)
        lists, log = listing.assemble_lists(given, enrolled, name)
        return cls(lists, name, distance, log)

    @property
    def who(self) -> Identities:
        """The subject of each probe and template."""
        return self.compared.who

    @property
    def place(self) -> str:
        """What messages call the input."""
        return self.compared.place

    @property
    def size(self) -> int:
        """The gallery's size in its `unit`, distractors included."""
        return self.compared.size

    @property
    def unit(self) -> str:
        """What a size counts: "subject", or "template" where a mask's mates overlap and so form no subjects."""
        return "template" if isinstance(self.compared, AllPairs) and self.compared.pairs.overlapping else "subject"

    @property
    def depth(self) -> int:
        """Ranks are known up to here: `size`, or the length of the candidate lists."""
        return self.compared.depth

    @property
    def complete(self) -> bool:
        """Whether every probe has a score against every subject, as the paper's models need."""
        return isinstance(self.compared, AllPairs)

    @property
    def several_mates(self) -> bool:
        """Whether some probe has several mates among the templates, so that `retrieval` adds something."""
        return isinstance(self.compared, AllPairs) and bool(self.compared.pairs.mates_each.max() > 1)

    @property
    def metric(self) -> str | None:
        """How embeddings are compared; None if the input held scores."""
        if isinstance(self.compared, AllPairs) and isinstance(self.compared.source, Embeddings):
            return self.compared.source.metric
        return None

    @property
    def sign(self) -> int:
        """Turns a similarity held here into the input's own score, and back."""
        return -1 if self.distance else 1

    @property
    def at_chance(self) -> bool:
        """Whether the mates rank no better than a shuffled pairing would put them."""
        return self.ranks.at_chance

    @property
    def counts(self) -> dict[str, int]:
        """What was read. `probes` counts the mated and the unmated; the failed and the tied are among the mated."""
        ranks = self.ranks
        counts = {
            "subjects": self.size,
            "distractors": self.size - ranks.subjects,
            "probes": len(self.who.mate),
            "mated": len(ranks.mate),
            "unmated": len(self.who.mate) - len(ranks.mate),
            "failed": int(ranks.failed.sum()),
            "tied": int(np.count_nonzero(ranks.tied)),
        }
        return counts | self.compared.counts | self.read_counts

    @cached_property
    def standings(self) -> Standings:
        """Each mate's rank, with each probe's highest non-mate scores."""
        return self._ranked(KEPT)

    @cached_property
    def ranks(self) -> Ranks:
        """Each mate's rank alone, which costs less than `standings` where the scores are stored."""
        share_the_pass = "standings" in vars(self) or self.metric is not None
        return (self.standings if share_the_pass else self._ranked(0)).without_scores()

    def _ranked(self, keep: int) -> Standings:
        standings = self.compared.standings(keep, check_gaps=self.whole)
        if self.whole:
            check_alignment(self.compared, standings)
        return standings

    @property
    def all_pairs(self) -> AllPairs:
        """The scores of every pair, for the statistics that need them."""
        if not isinstance(self.compared, AllPairs):
            raise InputError(f"{self.place}: this needs every pair's score, which candidate lists lack. Give a matrix.")
        return self.compared

    def by_subject(self, rows: Rows, subjects: Array | None = None) -> Array:
        """Similarities of some probes to some subjects (all by default), by position; NaN where there is none."""
        return self.all_pairs.by_subject(rows, subjects)

    def best_non_mates(self, rows: Array) -> Array:
        """The id of the non-mate that scores highest against each of some probes."""
        return self.compared.best_non_mates(rows)

    def subset(self, subjects: Array, probed: Array | None = None) -> "Scores":
        """A gallery of `subjects` (positions in this one), searched by the probes of `probed` (the same by default)."""
        rows = self.who.probes_of(subjects if probed is None else probed)
        return replace(self, compared=self.all_pairs.subset(subjects, rows), read_counts={}, whole=False)

    def draw(
        self, count: int, rng: np.random.Generator, probed: int | None = None, most_probes: int | None = None
    ) -> "Scores":
        """A random smaller gallery, with mated probes only.

        Parameters
        ----------
        count
            The gallery's size. A draw from candidate lists keeps about `count / size` of each list.
        rng
            The source of randomness.
        probed
            How many of its subjects keep their probes; as many as can by default.
        most_probes
            Keep no more probes than this, at random.

        Examples
        --------
        >>> Scores.from_matrix(np.eye(50)).draw(20, np.random.default_rng(0), probed=5)
        Scores(name=scores, probes=5, subjects=20)
        """
        if not 2 <= count <= self.size:
            raise InputError(f"A draw of {count:,} was asked for. Give a size from 2 to {self.size:,}.")
        with_probes = self.who.probed
        chosen = rng.choice(with_probes, min(probed or count, count, len(with_probes)), replace=False)
        rows = self.who.probes_of(chosen)
        if most_probes is not None and len(rows) > most_probes:
            rows = np.sort(rng.choice(rows, most_probes, replace=False))
        return replace(self, compared=self.compared.draw(count, chosen, rows, rng), read_counts={}, whole=False)

    def sample(self, most: int, seed: int = 0) -> "Scores":
        """A random part of at most `most` subjects, with about as many probes."""
        probes_each = len(self.ranks.mate) / self.ranks.subjects
        return self.draw(min(most, self.size), np.random.default_rng(seed), max(int(most / probes_each), 2))

    def _shown(self) -> dict[str, Any]:
        return {"name": self.name, "probes": len(self.who.mate), f"{self.unit}s": self.size}


def _of_every_pair(
    source: Matrix | Embeddings,
    probe_ids: ArrayLike | None,
    gallery_ids: ArrayLike | None,
    name: str,
    *,
    probe_samples: ArrayLike | None = None,
    gallery_samples: ArrayLike | None = None,
    probe_cameras: ArrayLike | None = None,
    gallery_cameras: ArrayLike | None = None,
    mask: ArrayLike | None = None,
) -> Scores:
    probes = Samples(probe_ids, probe_samples, probe_cameras)
    templates = Samples(gallery_ids, gallery_samples, gallery_cameras)
    codes = None if mask is None else mask_codes(mask, name)
    all_pairs, log = assemble(FullInput(source, probes, templates, codes), name)
    return Scores(all_pairs, name, source.distance, log)
