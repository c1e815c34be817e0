"""From the candidates that an input holds to `CandidateLists`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import InputError, check_limit, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.assembly import FullInput, assemble
from recogstat.gallery.scoring.candidate_lists import CandidateLists, searching_subjects
from recogstat.gallery.scoring.padding import padding_level
from recogstat.gallery.scoring.samples import as_ids, as_text
from recogstat.gallery.scoring.sources import LOWEST, Matrix, numbers
from recogstat.read_log import ReadLog
from recogstat.tables import check_spelling
from recogstat.words import count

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
    enrolled: int | None = None  # the gallery's size, if the input shows it


def from_rows(probe_ids: Any, candidates: Any, scores: Any, distance: bool, place: str, mated: Any) -> CandidateInput:
    """Lists of one length, as two arrays with a row for each search."""
    values, ids = numbers(scores, "the candidates' scores", place), np.asarray(candidates)
    if ids.shape != values.shape:
        raise InputError(f"{place}: the candidates are {ids.shape} and their scores {values.shape}. Give one for each.")
    probes = as_ids(probe_ids, len(values), "probe_ids", place)
    flat = pl.Series(ids.ravel() if ids.dtype.kind in "iu" else as_text(ids.ravel())).cast(pl.String)
    search = np.repeat(np.arange(len(values)), values.shape[1])
    if mated is not None:
        mated = np.ravel(mated)
        if len(mated) != len(probes) or not np.isin(mated, (0, 1)).all():
            raise InputError(f"{place}: mated must be true or false for each of the {len(probes):,} searches.")
        mated = mated.astype(bool)
    return CandidateInput(probes, search, flat, values.ravel().astype(float), distance, mated)


def from_padded(given: FullInput, place: str) -> CandidateInput | None:
    """The lists in a matrix that holds only each probe's best scores. None if the matrix is full."""
    if not isinstance(given.source, Matrix):
        return None
    all_pairs, _ = assemble(given, place, padded=True)
    level = np.float64(padding_level(given.source))
    searches, subjects, scores = [], [], []
    for rows in all_pairs.source_blocks():
        block = all_pairs.by_subject(rows)
        row, subject = np.nonzero(block > level)
        searches.append(row + rows.start)
        subjects.append(subject)
        scores.append(block[row, subject].astype(float))
    search, subject, who = np.concatenate(searches), np.concatenate(subjects), all_pairs.who
    searches_made = np.count_nonzero(np.bincount(search))
    if len(search) >= searches_made * (np.count_nonzero(np.bincount(subject)) - 1):
        return None
    sign = -1 if all_pairs.distance else 1
    candidates = pl.Series(who.subjects).gather(subject)
    return CandidateInput(who.probes, search, candidates, sign * np.concatenate(scores), sign < 0, who.mate >= 0)


def assemble_lists(given: CandidateInput, enrolled: int | None, place: str) -> tuple[CandidateLists, ReadLog]:
    """`enrolled` is the number of subjects in the gallery that was searched."""
    if enrolled is None:
        raise InputError(f"{place}: these are candidate lists. Give the size of their gallery with --enrolled N.")
    if enrolled < 2 or enrolled != int(enrolled):
        raise InputError(f"--enrolled is {enrolled}. Give the number of subjects in the gallery, at least 2.")
    check_limit("gallery size", enrolled, "--enrolled", "Give the number of subjects in the gallery.")
    searches = len(given.probes)
    mated = np.ones(searches, bool) if given.mated is None else given.mated
    if not mated.any():
        raise InputError(f"{place}: no search is mated. Include searches for subjects that are enrolled.")
    who = searching_subjects(given.probes, mated)
    listed, ids, returned = _best_of_each_subject(given)
    search, subject, score = (listed[name].to_numpy() for name in ("search", "subject", "score"))

    own_id = _positions_in(given.probes, ids)
    is_mate = subject == own_id[search]
    _check_mates(given.probes, mated, search[is_mate], ids, place)
    id_of_subject = _positions_in(who.subjects, ids)
    seen = len(ids) + np.count_nonzero(id_of_subject < 0)
    if seen > enrolled:
        raise InputError(
            f"{place}: the candidates and the mated searches name {seen:,} subjects, but --enrolled is {enrolled:,}. "
            "Raise it or, if some searches have no mate, say which in a column `mated` or with --gallery-list."
        )
    mate = np.full(searches, -np.inf)
    mate[search[is_mate]] = score[is_mate]
    mate[_failed(given, returned)] = np.nan
    lengths = np.bincount(search, minlength=searches)
    is_unlisted = mated & (mate == -np.inf)
    depth = _known_depth(lengths, returned, is_unlisted)
    lists = CandidateLists(
        who=who,
        size=int(enrolled),
        depth=depth,
        mate=mate,
        non_mates_each=lengths - np.isfinite(mate),
        non_mate_scores=score[~is_mate],
        non_mates=subject[~is_mate],
        ids=ids,
        id_of_subject=id_of_subject,
        place=place,
        distance=given.distance,
        may_hide_copies=not given.samples_named,
    )
    return lists, _describe(given, lists, int(np.sum(is_unlisted & (lengths < depth))))


def _best_of_each_subject(given: CandidateInput) -> tuple[pl.DataFrame, pl.Series, Array]:
    """The lists in order, each subject once in each; the subjects' ids; and how many candidates each search gave."""
    score = -given.score if given.distance else given.score
    listed = pl.DataFrame({"search": given.search, "id": given.candidate, "score": np.fmin(score, np.finfo(float).max)})
    is_candidate = (score > LOWEST) & ~given.candidate.fill_null("").is_in(NO_CANDIDATE).to_numpy()
    if given.failed is not None:
        is_candidate &= ~given.failed[given.search]
    if not is_candidate.all():
        listed = listed.filter(is_candidate)
    subject = listed["id"].rank("dense").to_numpy().astype(np.int64) - 1
    one_row = np.empty(subject.max(initial=-1) + 1, np.int64)
    one_row[subject] = np.arange(len(subject))
    ids = listed["id"].gather(one_row)

    listed = listed.select("search", "score", subject=subject)
    returned = np.bincount(listed["search"].to_numpy(), minlength=len(given.probes))
    listed = listed.sort(["search", "score", "subject"], descending=[False, True, False])
    pair = listed["search"].to_numpy() * len(ids) + listed["subject"].to_numpy()
    if not np.diff(np.sort(pair)).all():
        listed = listed.filter(pl.Series(pair).is_first_distinct())
    return listed, ids, returned


def _positions_in(wanted: Array, ids: pl.Series) -> Array:
    """Where each id stands among the sorted `ids`, or -1."""
    if ids.is_empty():
        return np.full(len(wanted), -1)
    text = pl.Series(wanted, dtype=pl.String)
    found = np.minimum(ids.search_sorted(text).to_numpy().astype(np.int64), len(ids) - 1)
    return np.where((ids.gather(found) == text).to_numpy(), found, -1)


def _failed(given: CandidateInput, returned: Array) -> Array:
    """Searches that the input marks so, and those whose candidates have no scores."""
    has_nan = np.bincount(given.search[np.isnan(given.score)], minlength=len(returned)) > 0
    failed = has_nan & (returned == 0)
    return failed if given.failed is None else failed | given.failed


def _check_mates(probes: Array, mated: Array, found: Array, ids: pl.Series, place: str) -> None:
    """`found` are the searches that list their own subject."""
    if not len(found):
        raise InputError(
            f"{place}: no search has its mate among its candidates. The searches' subjects are "
            f"{examples(dict.fromkeys(probes))}; the candidates are {examples(ids)}. Give a subject the same id on "
            "both sides, leading zeros and case included, or list the true pairs with --mask."
        )
    contradicted = found[~mated[found]]
    if len(contradicted):
        raise InputError(
            f"{place}: a search for {examples(probes[contradicted[:1]])} is said to have no mate, yet that subject is "
            "among its candidates. Mark it as mated, or give it an id that is not enrolled."
        )
    check_spelling(probes, ids, f"{place}: the searches", "a candidate")


def _known_depth(lengths: Array, returned: Array, is_unlisted: Array) -> int:
    """The rank up to which each mate is known to be within it or not. `lengths` count subjects.

    A few lists that are shorter than the rest do not lower it: the system had no more to return.
    """
    is_full = returned == returned.max()
    if 2 * is_full.sum() < np.count_nonzero(returned):
        is_full = returned > 0
    return int(lengths[is_full & is_unlisted].min(initial=lengths.max()))


def _describe(given: CandidateInput, lists: CandidateLists, cut_short: int) -> ReadLog:
    notes = [
        f"These are each search's best candidates among {count(lists.size, 'enrolled subject')}. "
        f"Ranks are known up to {lists.depth:,}."
    ]
    if given.mated is None:
        notes.append("Every search is taken to be mated, so one that does not list its subject is a miss.")
    if cut_short:
        notes.append(f"A shorter list without its mate is a miss at every rank: {count(cut_short, 'list')} here.")
    return ReadLog(notes=tuple(notes))
