"""Who the mates in candidate lists are, where true pairs, a column of mates or a list of the gallery says so."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers.lists import read_list
from recogstat.gallery.readers.mask_files import read_true_pairs
from recogstat.gallery.scoring.candidate_input import CandidateInput
from recogstat.read_log import ReadLog
from recogstat.tables import as_text, check_spelling

IDS_JUDGED = 100


def with_true_pairs(
    given: CandidateInput, searches: pl.Series, templates: pl.Series, path: Path
) -> tuple[CandidateInput, ReadLog]:
    """A search is mated if a true pair names it. `searches` and `templates` are the names that the pairs use."""
    pairs, log = read_true_pairs(path)
    check_spelling(pairs["probe"], searches, str(path), "the searches")
    pairs = pairs.join(pl.DataFrame({"probe": searches, "search": np.arange(len(searches))}), on="probe")
    if pairs.is_empty():
        raise InputError(
            f"{path}: no true pair names a search, such as {examples(searches)}. "
            "List each as the search's id, then the template's."
        )
    first = pairs.group_by("search").agg(pl.col("template").min())  # it stands for the search's subject
    mated = np.isin(np.arange(len(searches)), first["search"].to_numpy())
    probes = _with_entries(given.probes, first["search"].to_numpy(), first["template"])

    entries = pl.DataFrame({"search": given.search, "template": templates}).with_row_index()
    is_mate = np.zeros(len(entries), bool)
    is_mate[entries.join(pairs, on=["search", "template"], how="semi")["index"].to_numpy()] = True
    return _relabelled(replace(given, probes=probes, mated=mated, by_mask=True), is_mate), log


def with_stated_mates(given: CandidateInput, is_mate: Array) -> CandidateInput:
    """Where searches have only names of their own, their mates name their subjects."""
    if not (given.candidate == pl.Series(given.probes).gather(given.search)).any():
        probes = _with_entries(given.probes, given.search[is_mate], given.candidate.filter(is_mate))
        given = replace(given, probes=probes, subjects_known=False)
    return _relabelled(given, is_mate)


def _with_entries(ids: Array, positions: Array, entries: pl.Series) -> Array:
    changed = ids.astype(object)
    changed[positions] = entries.to_numpy()
    return changed.astype(str)


def _relabelled(given: CandidateInput, is_mate: Array) -> CandidateInput:
    """The mates take the subject of their search, and no other candidate has it."""
    own = pl.Series(given.probes).gather(given.search)
    others = (given.candidate + " (no mate)").zip_with(given.candidate == own, given.candidate)
    return replace(given, candidate=own.zip_with(pl.Series(is_mate), others))


def with_gallery(given: CandidateInput, path: Path) -> tuple[CandidateInput, ReadLog]:
    """The list says who is enrolled and, if it names the templates, whose each candidate is."""
    listed, log = read_list(path)
    subjects, candidates = as_text(pl.Series(listed.subjects)), given.candidate
    if listed.names is not None and candidates[:IDS_JUDGED].is_in(pl.Series(listed.names).implode()).all():
        owners = pl.DataFrame({"name": listed.names, "subject": subjects}).unique("name")
        candidates = candidates.replace(owners["name"], owners["subject"])
    elif subjects[:IDS_JUDGED].str.contains(r"\s").all() and not candidates[:IDS_JUDGED].str.contains(" ").any():
        subjects = subjects.str.replace(r"\s.*", "")  # NIST's manifest has more columns after the id
    enrolled = np.sort(subjects.hash().to_numpy())
    strangers = candidates.filter(~_is_among(candidates, enrolled))
    if len(strangers):
        raise InputError(f"{path}: the candidates {examples(strangers)} are not listed. List all who are enrolled.")

    mated = _is_among(pl.Series(given.probes), enrolled)
    if given.mated is not None:
        mated = mated & given.mated
    return replace(given, candidate=candidates, mated=mated, enrolled=1 + int(np.count_nonzero(np.diff(enrolled)))), log


def _is_among(ids: pl.Series, sorted_hashes: Array) -> Array:
    """Among ten million ids, looking hashes up in order is several times faster than looking texts up."""
    hashes = ids.hash().to_numpy()
    order = np.argsort(hashes)
    found = np.empty(len(hashes), np.intp)
    found[order] = np.searchsorted(sorted_hashes, hashes[order])
    return sorted_hashes[found % len(sorted_hashes)] == hashes
