"""Who is who: which subject each probe and template belongs to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from recogstat.estimate import Array
from recogstat.gallery.scoring.samples import positions, ranges
from recogstat.result import Result, read_only


@dataclass(frozen=True, eq=False, repr=False)
class Identities(Result):
    """The subjects of a gallery and of its probes.

    Attributes
    ----------
    subjects
        The gallery's subject ids, each once. Of candidate lists, only those that have a probe.
    probes
        Each probe's subject id.
    owner
        Each template's position in `subjects`.
    mate
        Each probe's position in `subjects`, or -1 if it has no mate.
    anonymous
        Whether the input had no ids, so that these only number its rows and columns.
    runs
        Where subjects are places with overlapping mates, the run of neighbours that each belongs to.
    """

    subjects: Array
    probes: Array
    owner: Array
    mate: Array
    anonymous: bool = False
    runs: Array | None = None

    @classmethod
    def from_ids(cls, probes: Array, templates: Array) -> "Identities":
        """A probe's mate is the subject of the same id. With one template each, subjects keep the columns' order."""
        subjects, owner = np.unique(templates, return_inverse=True)
        mate = positions(probes, subjects)
        if len(subjects) < len(templates):
            return cls(subjects, probes, owner, mate)
        column_of = np.full(len(subjects) + 1, -1)
        column_of[owner] = np.arange(len(owner))
        return cls(templates, probes, np.arange(len(templates)), column_of[mate])

    @cached_property
    def by_id(self) -> Array:
        """Subjects in the order of their ids, so that random draws do not depend on the order of a file."""
        return read_only(np.argsort(self.subjects, kind="stable"))

    @cached_property
    def probed(self) -> Array:
        """The subjects that have a probe, in the order of their ids."""
        probes_each = np.bincount(self.mate[self.mate >= 0], minlength=len(self.subjects))
        return read_only(self.by_id[probes_each[self.by_id] > 0])

    @cached_property
    def templates_each(self) -> Array:
        """How many templates each subject has."""
        return read_only(np.bincount(self.owner, minlength=len(self.subjects)))

    def cluster_of(self, subjects: Array) -> Array:
        """The independent unit that each of some subjects belongs to: its run, or else itself."""
        return subjects if self.runs is None else self.runs[subjects]

    def probes_of(self, subjects: Array) -> Array:
        """The probes of some subjects, in the input's order."""
        wanted = np.zeros(len(self.subjects) + 1, bool)  # the last entry stands for no mate
        wanted[subjects] = True
        return np.flatnonzero(wanted[self.mate])

    def templates_of(self, subjects: Array | None = None) -> tuple[Array, Array]:
        """The templates of some subjects (all by default), grouped by subject, and where each group starts."""
        order, starts = self._grouped_templates
        if subjects is None:
            return order, starts
        counts = self.templates_each[subjects]
        return order[ranges(starts[subjects], counts)], np.cumsum(counts) - counts

    @cached_property
    def _grouped_templates(self) -> tuple[Array, Array]:
        starts = np.cumsum(self.templates_each) - self.templates_each
        return read_only(np.argsort(self.owner, kind="stable")), read_only(starts)

    def part(self, subjects: Array, rows: Array) -> "Identities":
        """Some subjects with one template each, and some of their probes."""
        mate = positions(self.mate[rows], subjects)
        runs = None if self.runs is None else self.runs[subjects]
        owner = np.arange(len(subjects))
        return Identities(self.subjects[subjects], self.probes[rows], owner, mate, self.anonymous, runs)

    def _shown(self) -> dict[str, Any]:
        return {"subjects": self.subjects, "probes": self.probes}
