"""From the candidates that an input holds to `CandidateLists`."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from recogstat.errors import InputError, check_limit, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring.candidate_input import NO_CANDIDATE, CandidateInput
from recogstat.gallery.scoring.candidate_lists import CandidateLists, searching_subjects
from recogstat.gallery.scoring.random_trials import refuse_random_trials
from recogstat.gallery.scoring.sources import LOWEST
from recogstat.read_log import ReadLog
from recogstat.tables import check_spelling
from recogstat.words import count


def assemble_lists(given: CandidateInput, enrolled: int | None, place: str) -> tuple[CandidateLists, ReadLog]:
    """`enrolled` is the number of subjects in the gallery that was searched."""
    size, searches = _checked_size(enrolled, place), len(given.probes)
    mated = np.ones(searches, bool) if given.mated is None else given.mated
    if not mated.any():
        raise InputError(f"{place}: no search is mated. Include searches for subjects that are enrolled.")
    who = searching_subjects(given.probes, mated)
    listed = _in_order(given)
    is_mate = listed.subject == _positions_in(given.probes, listed.ids)[listed.search]
    _check_mates(given.probes, mated, listed, is_mate, place)

    id_of_subject = _positions_in(who.subjects, listed.ids)
    seen = len(listed.ids) + (np.count_nonzero(id_of_subject < 0) if given.subjects_known else 0)
    if seen > size:
        raise InputError(
            f"{place}: the candidates and the mated searches name {seen:,} subjects, but --enrolled is {size:,}. "
            "Raise it or, if some searches have no mate, say which in a column `mated` or with --gallery-list."
        )
    mate = np.full(searches, -np.inf)
    mate[listed.search[is_mate]] = listed.score[is_mate]
    mate[_failed(given, listed.returned, place)] = np.nan
    lengths = np.bincount(listed.search, minlength=searches)
    is_unlisted = mated & (mate == -np.inf)
    lists = CandidateLists(
        who=who,
        size=size,
        depth=_known_depth(lengths, listed.returned, is_unlisted),
        mate=mate,
        non_mates_each=lengths - np.isfinite(mate),
        non_mate_scores=listed.score[~is_mate],
        non_mates=listed.subject[~is_mate],
        ids=listed.ids,
        id_of_subject=id_of_subject,
        place=place,
        distance=given.distance,
        may_hide_copies=not given.samples_named,
        by_mask=given.by_mask,
    )
    if not given.ranked:
        refuse_random_trials(lists, listed.came_best_first)
    return lists, _describe(given, lists, int(np.sum(is_unlisted & (lengths < lists.depth))))


def _checked_size(enrolled: int | None, place: str) -> int:
    if enrolled is None:
        raise InputError(f"{place}: these are candidate lists. Give the size of their gallery with --enrolled N.")
    if enrolled < 2 or enrolled != int(enrolled):
        raise InputError(f"--enrolled is {enrolled}. Give the number of subjects in the gallery, at least 2.")
    check_limit("gallery size", enrolled, "--enrolled", "Give the number of subjects in the gallery.")
    return int(enrolled)


@dataclass(frozen=True)
class _Listed:
    """The candidates search by search and best first, with each subject once in a search."""

    search: Array
    subject: Array  # a position in `ids`
    score: Array  # as a similarity
    ids: pl.Series
    returned: Array  # how many candidates each search gave, a subject's several templates included
    came_best_first: bool


def _in_order(given: CandidateInput) -> _Listed:
    score = np.minimum(-given.score if given.distance else given.score, np.finfo(float).max)
    is_candidate = (score > LOWEST) & ~given.candidate.fill_null("").is_in(NO_CANDIDATE).to_numpy()
    if given.failed is not None:
        is_candidate &= ~given.failed[given.search]
    entries = pl.DataFrame({"search": given.search, "score": score, "id": given.candidate}).filter(is_candidate)
    goes_on = np.diff(entries["search"].to_numpy()) == 0
    rises = entries["score"].diff().to_numpy()[1:] > 0
    came_best_first = bool(goes_on.any() and not np.any(goes_on & rises))
    entries = entries.sort(entries.columns, descending=[False, True, False])
    search, score = entries["search"].to_numpy(), entries["score"].to_numpy()
    subject, ids = _numbered(entries["id"])
    returned = np.bincount(search, minlength=len(given.probes))

    pair = search * len(ids) + subject
    if not np.diff(np.sort(pair)).all():
        is_best = pl.Series(pair).is_first_distinct().to_numpy()
        search, subject, score = search[is_best], subject[is_best], score[is_best]
    return _Listed(search, subject, score, ids, returned, came_best_first)


def _numbered(ids: pl.Series) -> tuple[Array, pl.Series]:
    """A number for each entry, and the id of each number. Sorting millions of hashes is much faster than of texts."""
    hashes, by_hash = np.unique(ids.hash().to_numpy(), return_inverse=True)
    last_entry = np.empty(len(hashes), np.int64)
    last_entry[by_hash] = np.arange(len(ids))
    # Numbered by where they last appear, so that no result depends on the hash function.
    is_last = np.zeros(len(ids), bool)
    is_last[last_entry] = True
    return (np.cumsum(is_last) - 1)[last_entry][by_hash], ids.filter(is_last)


def _positions_in(wanted: Array, ids: pl.Series) -> Array:
    """Where each of a few ids stands among many, or -1."""
    text = pl.Series(wanted, dtype=pl.String)
    present = ids.is_in(text.implode()).arg_true()
    return text.replace_strict(ids.gather(present), present, default=-1, return_dtype=pl.Int64).to_numpy()


def _failed(given: CandidateInput, returned: Array, place: str) -> Array:
    """Searches that the input marks so, and those none of whose candidates has a score."""
    unscored = np.flatnonzero(np.isnan(given.score))
    unscored = unscored[~given.candidate.gather(unscored).fill_null("").is_in(NO_CANDIDATE).to_numpy()]
    among_scored = unscored[returned[given.search[unscored]] > 0]
    if len(among_scored):
        entry = int(among_scored[0])
        raise InputError(
            f"{place}: a search for {examples([given.probes[given.search[entry]]])} lists "
            f"{examples([given.candidate[entry]])} without a score. Give it one, or take it off the list."
        )
    failed = np.bincount(given.search[unscored], minlength=len(returned)) > 0
    return failed if given.failed is None else failed | given.failed


def _check_mates(probes: Array, mated: Array, listed: _Listed, is_mate: Array, place: str) -> None:
    found = np.zeros(len(probes), bool)
    found[listed.search[is_mate]] = True
    # A mate under another spelling is likely to head its list.
    heads_list = np.diff(listed.search, prepend=-1) > 0
    best = listed.ids.gather(listed.subject[heads_list & ~found[listed.search]])
    check_spelling(probes[~found], best, f"{place}: the searches", "a candidate")
    if not found.any():
        raise InputError(
            f"{place}: no search has its mate among its candidates. The searches' subjects are "
            f"{examples(dict.fromkeys(probes))}; the candidates are {examples(listed.ids)}. Give a subject the same id "
            "on both sides, leading zeros and case included, or list the true pairs with --mask."
        )
    if (found & ~mated).any():
        raise InputError(
            f"{place}: a search for {examples(probes[found & ~mated][:1])} is said to have no mate, yet that subject "
            "is among its candidates. Mark it as mated, or give it an id that is not enrolled."
        )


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
