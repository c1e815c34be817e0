"""Candidate lists in a file of arrays."""

from dataclasses import replace

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.readers.array_names import NamedArrays
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.protocol import with_list
from recogstat.gallery.scoring import candidate_input
from recogstat.gallery.scoring.samples import text_array
from recogstat.gallery.scoring.sources import numbers
from recogstat.read_log import ReadLog


def read(named: NamedArrays, kind: str, options: Options) -> Contents:
    """As a vector index returns them: a row for each search, with positions among `gallery_ids` if those are given."""
    place = str(named.path)
    searches, log = with_list(named.samples("probe", options.probe_list), options.probe_list)
    templates, gallery_log = with_list(named.samples("gallery", options.gallery_list), options.gallery_list)
    if searches.subjects is None:
        raise InputError(f"{place}: the searches have no subjects. Save them as probe_ids, or give --probe-list.")
    if searches.cameras is not None:
        raise InputError(f"{place}: cameras cannot be applied to these lists. Give the embeddings, or leave them out.")
    probes, mated = text_array(np.ravel(searches.subjects)), named.get("mated")
    candidates, scores = named.load("candidates"), numbers(named.load(kind), "the candidates' scores", place)
    enrolled = None
    if templates.subjects is not None:
        gallery_ids = text_array(np.ravel(templates.subjects))
        subjects, templates_each = np.unique(gallery_ids, return_counts=True)
        enrolled = len(subjects)
        if np.array_equal(probes, gallery_ids) and _find_themselves(candidates, scores):
            candidates = np.where(candidates == np.arange(len(candidates))[:, None], -1, candidates)
            subjects = subjects[templates_each > 1]
            log += ReadLog(notes=("The searches are the gallery's own samples, so each is taken off its own list.",))
        if candidates.dtype.kind in "iu" and "candidate_ids" not in named.used:
            candidates = _subjects_at(candidates, gallery_ids, place)
        if mated is None:
            mated = np.isin(probes, subjects)
    given = candidate_input.from_rows(probes, candidates, scores, options.distance or kind == "distances", place, mated)
    return Contents(replace(given, enrolled=enrolled), log + gallery_log)


def _find_themselves(candidates: Array, scores: Array) -> bool:
    """Whether search i mostly finds template i first, always with one score."""
    if candidates.shape != scores.shape or candidates.dtype.kind not in "iu":
        return False
    is_first = candidates[:, 0] == np.arange(len(candidates))
    with np.errstate(all="ignore"):
        lead = np.median(np.abs(scores[:, 0] - scores[:, -1].astype(float)))
        return bool(is_first.mean() > 0.9 and np.ptp(scores[is_first, 0].astype(float)) < lead / 100)


def _subjects_at(candidates: Array, gallery_ids: Array, place: str) -> Array:
    if candidates.min(initial=0) < -1 or candidates.max(initial=0) >= len(gallery_ids):
        raise InputError(
            f"{place}: the candidates are taken for positions in gallery_ids, from 0, but some lie outside it. "
            "If they are ids, name them candidate_ids."
        )
    return np.append(gallery_ids, "")[candidates]
