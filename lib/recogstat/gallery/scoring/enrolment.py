"""One set of labelled embeddings, split into a gallery and its probes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.id_rules import never_probes
from recogstat.gallery.scoring.samples import Samples, text_array
from recogstat.gallery.scoring.sources import checked_embeddings, numbers
from recogstat.read_log import ReadLog
from recogstat.words import count

FEWEST_JUDGED = 20
OWN_NAMES = "Label each sample with its subject. If a list has both, head its columns sample and subject."


@dataclass(frozen=True, eq=False)
class LabelledInput:
    """Embeddings with one label each, as a reader hands them over."""

    vectors: Any
    samples: Samples
    is_probe: Array | None = None  # the input's own split, if it has one


def split(given: LabelledInput, enrol: int | None, metric: str, place: str) -> tuple[FullInput, ReadLog]:
    """Enrol each subject's first `enrol` samples (one by default), unless the input says which are the probes."""
    vectors, notes = numbers(given.vectors, "the embeddings", place), []
    labels = np.size(given.samples.subjects)
    if labels != len(vectors) and labels == vectors.shape[1]:
        vectors = vectors.T
        notes.append("There is a label for each column, so the embeddings are the columns.")
    if labels != len(vectors):
        raise InputError(
            f"{place}: {len(vectors):,} embeddings have {labels:,} labels. Give one label for each. "
            "If the list has a heading, make that label."
        )
    samples = given.samples.checked(labels, "the ", place)
    _refuse_id_columns(vectors, samples.subjects, place)

    if given.is_probe is not None and len(given.is_probe) != labels:
        raise InputError(f"{place}: the split has {len(given.is_probe):,} entries. Give one for each embedding.")
    if given.is_probe is None:
        is_probe, note = _after_the_first(samples, 1 if enrol is None else enrol, place)
    elif enrol is None:
        is_probe, note = given.is_probe, "The file itself says which samples are probes and which are enrolled."
    else:
        raise InputError(f"{place}: the file says which samples are probes. Leave out --enrol.")
    source = checked_embeddings(vectors[is_probe], vectors[~is_probe], metric, place)
    return FullInput(source, samples.take(is_probe), samples.take(~is_probe)), ReadLog(notes=(*notes, note))


def _refuse_id_columns(vectors: Array, labels: Array, place: str) -> None:
    for side, column in (("first", vectors[:, 0]), ("last", vectors[:, -1])):
        if len(column) < FEWEST_JUDGED or not float(column[0]).is_integer():
            continue
        if (np.diff(column.astype(float)) == 1).all() or np.array_equal(text_array(column), labels):
            raise InputError(f"{place}: the embeddings' {side} column holds row numbers or labels. Delete it.")


def _after_the_first(samples: Samples, enrol: int, place: str) -> tuple[Array, str]:
    if enrol < 1 or enrol != int(enrol):
        raise InputError(f"--enrol is {enrol}. Give a whole number from 1.")
    ids, subject, sizes = np.unique(samples.subjects, return_inverse=True, return_counts=True)
    turn = np.empty(len(subject), int)
    turn[np.argsort(subject, kind="stable")] = np.arange(len(subject)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_probe = (turn >= enrol) & ~never_probes(ids, sizes, samples.cameras is not None)[subject]
    if not is_probe.any():
        remedy = "Lower --enrol." if enrol > 1 else OWN_NAMES
        raise InputError(
            f"{place}: no subject has more than {count(enrol, 'sample')}, so there are no probes. "
            f"The labels are {examples(ids)}. {remedy}"
        )
    first = "first sample is" if enrol == 1 else f"first {enrol} samples are"
    note = f"Each subject's {first} enrolled, in the file's order, and the rest are probes."
    without_probe = np.count_nonzero(sizes <= enrol)
    if without_probe:
        note += f" Subjects with no further sample are distractors: {without_probe:,} of them."
    return is_probe, note
