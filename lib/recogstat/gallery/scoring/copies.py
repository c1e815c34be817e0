"""Samples that appear twice: as a probe and a template, or in rows that were saved more than once."""

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.identities import Identities
from recogstat.gallery.scoring.samples import Samples, positions
from recogstat.gallery.scoring.sources import Embeddings, Source, spread_rows

JUDGED = 100  # samples that are looked at to judge symmetry
SAMPLES_JUDGED = 10_000  # about as many are looked at to judge repeats
FINGERPRINT = 16  # scores by which a row is told from the others
FEWEST_TOLD_APART = 10  # different rows, and different scores, below which equal rows are no sign of copying


def are_named(probes: Samples, templates: Samples) -> bool:
    """Names that repeat across subjects, or that are the subjects' ids, number the samples without naming them."""
    if probes.names is None or templates.names is None or np.array_equal(templates.names, templates.subjects):
        return False
    return len(np.unique(templates.names)) == len(templates.names)


def own_templates(source: Source, who: Identities, probes: Samples, templates: Samples) -> Array:
    """The template that is the same sample as each probe, or -1: by name, by an equal vector, or by symmetry."""
    if are_named(probes, templates):
        same = positions(probes.names, templates.names)
        return np.where((same >= 0) & (who.owner[same] == who.mate), same, -1)
    in_same_order = np.array_equal(who.mate, who.owner)
    if isinstance(source, Embeddings):
        if in_same_order and np.array_equal(source.probes, source.templates, equal_nan=True):
            return np.arange(len(who.mate))
        with np.errstate(over="ignore", invalid="ignore"):
            return _equal_vectors(source, who)
    if in_same_order and _is_symmetric(source, len(who.subjects) == len(who.owner)):
        return np.arange(len(who.mate))
    return np.full(len(who.mate), -1)


def _equal_vectors(source: Embeddings, who: Identities) -> Array:
    itself = np.full(len(who.mate), -1)
    if np.array_equal(source.probes, np.round(source.probes.astype(float))):
        return itself  # two samples can share a code of whole numbers
    # Only templates that start like some probe are compared in full.
    starts_alike = np.isin(source.templates[:, 0].astype(np.float32), source.probes[:, 0].astype(np.float32))
    known = {(who.owner[at], _as_bytes(source.templates[at])): at for at in np.flatnonzero(starts_alike)}
    if known:
        itself[:] = [known.get((mate, _as_bytes(vector)), -1) for mate, vector in zip(who.mate, source.probes)]
    return itself


def _as_bytes(vector: Array) -> bytes:
    return vector.astype(np.float32).tobytes()


def is_set_against_itself(source: Source) -> bool:
    """Whether a matrix is square and symmetric or, as after normalizing each row, best on its diagonal."""
    rows, columns = source.shape
    if rows != columns:
        return False
    if _is_symmetric(source, one_sample_each=False):
        return True
    best = np.fmax(source.block(slice(JUDGED)), -np.inf).argmax(axis=1)
    return rows >= FEWEST_TOLD_APART and np.array_equal(best, np.arange(len(best)))


def _is_symmetric(source: Source, one_sample_each: bool) -> bool:
    """Whether a square matrix is symmetric, as no two different sets of samples make it."""
    first = np.arange(min(source.shape[0], JUDGED))
    corner = source.block(slice(len(first)), first)
    others = np.unique(corner[np.isfinite(corner) & (first != first[:, None])]).astype(float)
    if len(others) < 2:
        return False
    # The two halves may be rounded differently. The middle scores give a scale that no sentinel can inflate.
    middle = others[len(others) // 4 :][: len(others) // 2]
    with np.errstate(over="ignore"):
        if not np.allclose(corner, corner.T, rtol=0, atol=1e-5 * np.ptp(middle), equal_nan=True):
            return False
    # A small matrix typed as an example is often symmetric too, and means that its mates are on the diagonal.
    return not one_sample_each or len(others) > 2 * len(first)


def refuse_repeats(source: Source, who: Identities, place: str) -> None:
    """Stop if most probes or templates were saved several times, which would count each as several."""
    rows, columns = source.shape
    if rows >= 1.5 * len(who.probed) + np.count_nonzero(who.mate < 0):
        judged = _of_some_subjects(who.mate)
        _refuse_equal_rows(source.block(judged, spread_rows(columns, FINGERPRINT)), who.mate[judged], "probe", place)
    if columns >= 1.5 * len(who.subjects):
        judged = _of_some_subjects(who.owner)
        _refuse_equal_rows(source.block(spread_rows(rows, FINGERPRINT), judged).T, who.owner[judged], "template", place)


def _of_some_subjects(subject: Array) -> Array:
    """All samples of enough subjects to judge by."""
    step = -(-len(subject) // SAMPLES_JUDGED)
    return np.flatnonzero((subject - subject[0]) % step == 0)


def _refuse_equal_rows(scores: Array, subject: Array, what: str, place: str) -> None:
    usable = np.isfinite(scores).any(axis=1)
    scores, subject = np.nan_to_num(scores[usable], posinf=0, neginf=0), subject[usable]
    weights = np.random.default_rng(0).random(scores.shape[1])
    fingerprints = np.arcsinh(scores).round(5) @ weights + np.pi * subject
    _, copies = np.unique(fingerprints.round(9), return_counts=True)
    if len(copies) < FEWEST_TOLD_APART or copies.max() == 1 or len(np.unique(scores[:JUDGED])) < FEWEST_TOLD_APART:
        return
    # Coarse scores make equal rows by luck, but not the same number of each.
    usual = np.bincount(copies[copies > 1]).argmax()
    if np.mean(copies == usual) >= 0.5:
        raise InputError(
            f"{place}: most {what}s appear {usual} times, with the same id and the same scores, as when a file is "
            "saved onto itself. Delete the repeats."
        )
