"""Candidate lists as they are handed over: by a reader, as arrays, or as a matrix of the best scores alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.assembly import FullInput, assemble
from recogstat.gallery.scoring.padding import is_padded, padding_level
from recogstat.gallery.scoring.samples import as_ids, text_array
from recogstat.gallery.scoring.sources import Matrix, numbers

NO_CANDIDATE = ("", "-1")  # vector databases fill a short list with -1


@dataclass(frozen=True, eq=False)
class CandidateInput:
    """Candidate lists as a reader hands them over, with the candidates in any order."""

    probes: Array  # each search's subject id
    search: Array  # for each candidate: its search,
    candidate: pl.Series  # its subject id,
    score: Array  # and its score, as it was written
    distance: bool
    mated: Array | None = None  # which searches have a mate; all by default
    failed: Array | None = None  # which searches the system could not carry out
    samples_named: bool = False
    ranked: bool = False  # whether the input itself ranks them, and so says that they are the best
    by_mask: bool = False  # whether a list of true pairs gave the mates
    subjects_known: bool = True  # False where a search that does not list its mate has only a name of its own
    enrolled: int | None = None  # the gallery's size, if the input shows it


def from_rows(probe_ids: Any, candidates: Any, scores: Any, distance: bool, place: str, mated: Any) -> CandidateInput:
    """Lists of one length, as two arrays with a row for each search."""
    values, ids = numbers(scores, "the candidates' scores", place), np.asarray(candidates)
    if ids.shape != values.shape:
        raise InputError(f"{place}: the candidates are {ids.shape} and their scores {values.shape}. Give one for each.")
    probes = as_ids(probe_ids, len(values), "probe_ids", place)
    flat = pl.Series(ids.ravel() if ids.dtype.kind in "iu" else text_array(ids.ravel())).cast(pl.String)
    search = np.repeat(np.arange(len(values)), values.shape[1])
    if mated is not None:
        mated = np.ravel(mated)
        if len(mated) != len(probes) or not np.isin(mated, (0, 1)).all():
            raise InputError(f"{place}: mated must be true or false for each of the {len(probes):,} searches.")
        mated = mated.astype(bool)
    return CandidateInput(probes, search, flat, values.ravel().astype(float), distance, mated)


def from_padded(given: FullInput, place: str) -> CandidateInput | None:
    """The lists in a matrix that holds only each probe's best scores. None if the matrix is full."""
    if not isinstance(given.source, Matrix) or not is_padded(given.source):
        return None
    all_pairs, _ = assemble(given, place, padded=True)
    level = padding_level(given.source)
    searches, subjects, scores = [], [], []
    for rows in all_pairs.source_blocks():
        block = all_pairs.by_subject(rows)
        row, subject = np.nonzero(block > level)
        searches.append(row + rows.start)
        subjects.append(subject)
        scores.append(block[row, subject].astype(float))
    search, subject, who = np.concatenate(searches), np.concatenate(subjects), all_pairs.who
    sign = -1 if all_pairs.distance else 1
    candidates = pl.Series(who.subjects).gather(subject)
    return CandidateInput(who.probes, search, candidates, sign * np.concatenate(scores), sign < 0, who.mate >= 0)
