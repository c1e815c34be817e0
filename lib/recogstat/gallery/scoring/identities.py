"""Who is who: which subject each probe and template belongs to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.sources import Source


@dataclass(frozen=True, eq=False)
class Identities:
    subjects: Array  # the gallery's subject ids, each once
    probes: Array  # each probe's subject id
    owner: Array  # each template's position in `subjects`
    mate: Array  # each probe's position in `subjects`, or -1 if it is unmated
    itself: Array  # the template that is the same sample as the probe, or -1
    named: bool = False  # whether the samples came with names of their own
    anonymous: bool = False  # whether the ids are only row numbers

    @cached_property
    def has_self_comparisons(self) -> bool:
        return bool((self.itself >= 0).any())

    @cached_property
    def own_subject(self) -> Array:
        """Like `mate`, but also for a probe whose only template is itself."""
        return np.where(self.itself >= 0, self.owner[self.itself], self.mate)

    @cached_property
    def by_id(self) -> Array:
        """Subjects in the order of their ids, so that random draws do not depend on the order of a file."""
        return np.argsort(self.subjects, kind="stable")

    @cached_property
    def probed(self) -> Array:
        """The subjects that have a probe, in the order of their ids."""
        return self.by_id[np.isin(self.by_id, self.mate)]

    def probes_of(self, subjects: Array) -> Array:
        return np.flatnonzero(np.isin(self.mate, subjects))

    def templates_of(self, subjects: Array | None) -> tuple[Array, Array]:
        """The subjects' templates, grouped by subject, and where each group starts."""
        order, first, counts = self._groups
        if subjects is None:
            return order, first
        starts = np.cumsum(counts[subjects]) - counts[subjects]
        return order[np.repeat(first[subjects] - starts, counts[subjects]) + np.arange(counts[subjects].sum())], starts

    @cached_property
    def _groups(self) -> tuple[Array, Array, Array]:
        counts = np.bincount(self.owner)
        return np.argsort(self.owner, kind="stable"), np.cumsum(counts) - counts, counts


def identify(
    source: Source,
    probe_ids: ArrayLike | None,
    gallery_ids: ArrayLike | None,
    probe_samples: ArrayLike | None,
    gallery_samples: ArrayLike | None,
    place: str,
    vectors: tuple[Array, Array] | None = None,
) -> Identities:
    """Pair probes with their mates. `vectors` are the embeddings of probes and templates, if there are any."""
    rows, columns = source.shape
    if probe_ids is None and gallery_ids is None:
        if rows != columns:
            raise InputError(
                f"{place}: {rows:,} probes and {columns:,} templates have no ids, so the mates are unknown. "
                "Add ids: along a table's edges, as probe_ids and gallery_ids, or with --probe-list and --gallery-list."
            )
        owner = mate = np.arange(rows)
        subjects = probes = as_ids(owner, rows, "ids", place)
    else:
        probes, templates = (
            as_ids(probe_ids, rows, "probe_ids", place),
            as_ids(gallery_ids, columns, "gallery_ids", place),
        )
        subjects, owner = np.unique(templates, return_inverse=True)
        if len(subjects) == columns:
            subjects, owner = templates, np.arange(columns)
        mate = positions(probes, subjects)
    if len(subjects) < 2:
        raise InputError(f"{place}: the gallery holds one subject. Identification needs at least two.")
    if (mate < 0).all():
        raise InputError(
            f"{place}: no probe has a mate in the gallery. Probe subjects are {examples(dict.fromkeys(probes))}; "
            f"gallery subjects are {examples(subjects)}. Give a subject the same id on both sides."
        )
    itself, named = np.full(rows, -1), False
    if probe_samples is not None and gallery_samples is not None:
        samples = as_ids(gallery_samples, columns, "gallery_samples", place)
        # Names that repeat across subjects, or that are the subjects' ids, number the samples without naming them.
        if named := len(np.unique(samples)) == columns and not np.array_equal(samples, subjects[owner]):
            same = positions(as_ids(probe_samples, rows, "probe_samples", place), samples)
            itself = np.where((same >= 0) & (owner[same] == mate), same, -1)
    if not named and vectors:
        itself = equal_vectors(*vectors, mate, owner)
    elif not named and np.array_equal(mate, owner) and scored_against_itself(source, len(subjects) == columns):
        itself = np.arange(rows)
    mate = np.where((itself >= 0) & (np.bincount(owner)[mate] == 1), -1, mate)
    if (mate < 0).all():
        raise InputError(
            f"{place}: the probes are the gallery's own samples, so each one's only mate is itself. Score a second "
            "sample of each subject, or, if the samples do differ, name them in probe_samples and gallery_samples."
        )
    return Identities(subjects, probes, owner, mate, itself, named, probe_ids is None)


def equal_vectors(probes: Array, templates: Array, mate: Array, owner: Array) -> Array:
    """The template of its own subject that each probe equals, or -1."""
    if np.array_equal(mate, owner) and np.array_equal(probes, templates, equal_nan=True):
        return np.arange(len(probes))
    if np.array_equal(probes, np.round(probes.astype(float))):  # two samples can share a code of whole numbers
        return np.full(len(probes), -1)
    known = {(owner[at], templates[at].astype(np.float32).tobytes()): at for at in np.flatnonzero(np.isin(owner, mate))}
    return np.array([known.get((own, row.astype(np.float32).tobytes()), -1) for own, row in zip(mate, probes)])


def scored_against_itself(source: Source, one_sample_each: bool) -> bool:
    """Whether a square matrix is symmetric, as no two sets of samples make it. Judged by its first 100 samples."""
    first = np.arange(min(source.shape[0], 100))
    corner = source.block(first, first)
    others = np.unique(corner[np.isfinite(corner) & (first != first[:, None])]).astype(float)
    if len(others) < 2:
        return False
    # The two halves may be rounded differently. The middle scores give a scale that no sentinel can inflate.
    with np.errstate(over="ignore"):
        rounding = 1e-5 * np.ptp(others[len(others) // 4 :][: len(others) // 2])
        if not np.allclose(corner, corner.T, rtol=0, atol=rounding, equal_nan=True):
            return False
    # A small matrix typed as an example is often symmetric too, and means that its mates are on the diagonal.
    return not one_sample_each or len(others) > 2 * len(first)


def as_ids(values: ArrayLike | None, count: int, what: str, place: str) -> Array:
    """Ids as text. Whole numbers stored as floats, as MATLAB stores them, lose their `.0`."""
    ids = np.ravel([] if values is None else values)
    if len(ids) != count:
        raise InputError(f"{place}: {what} has {len(ids):,} entries where {count:,} are needed. Give one for each.")
    if ids.dtype.kind == "f" and (np.abs(ids) < 2**53).all() and (ids == np.round(ids)).all():
        ids = ids.astype(np.int64)
    if ids.dtype.kind == "f" and np.isnan(ids).any():
        raise InputError(f"{place}: entry {np.isnan(ids).argmax() + 1} of {what} is NaN. Give every sample an id.")
    if ids.dtype.kind in "iu":  # as narrow as they fit, since sorting text costs by its width
        return ids.astype(f"U{max(len(str(ids.min())), len(str(ids.max())))}")
    return np.strings.strip(np.strings.decode(ids, "utf-8", "replace") if ids.dtype.kind == "S" else ids.astype(str))


def positions(wanted: Array, among: Array) -> Array:
    """Where each of `wanted` stands in `among`, whose entries are distinct; -1 if it is absent."""
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among, wanted, sorter=order) % len(among)]
    return np.where(among[found] == wanted, found, -1)
