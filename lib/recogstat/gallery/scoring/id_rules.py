"""Ids that name no subject: junk, distractors, and codes for "unknown"."""

import numpy as np

from recogstat.estimate import Array
from recogstat.gallery.scoring.samples import Samples, text_array
from recogstat.read_log import ReadLog
from recogstat.words import count

UNKNOWN = ("-1", "?", "unknown", "none", "null", "nan", "n/a", "distractor", "unlabelled", "unlabeled")
FEWEST_LUMPED = 10  # fewer samples than this under one id are taken for a subject


def is_junk(samples: Samples, length: int) -> Array:
    """Samples to leave out: those that their format marks so, and id -1 where cameras are given."""
    junk = np.zeros(length, bool) if samples.junk is None else np.asarray(samples.junk)
    if samples.cameras is not None and samples.subjects is not None:
        junk = junk | (samples.subjects == "-1")
    return junk


def separate_distractors(probe_ids: Array, template_ids: Array, with_cameras: bool) -> tuple[Array, ReadLog]:
    """Template ids in which each template of an id that is no subject stands alone."""
    log = ReadLog()
    if with_cameras and not _is_zero(probe_ids).any():
        zero = _is_zero(template_ids)
        if zero.any():
            template_ids = _stand_alone(template_ids, zero)
            note = (
                f"Id 0 marks {count(zero.sum(), 'distractor')}. Each stands alone, so a gallery's size counts its "
                "identities and its distractor images together, and a forecast adds both in their present mix."
            )
            log = ReadLog(notes=(note,))
    ids, sizes = np.unique(template_ids, return_counts=True)
    if len(ids) == len(template_ids):
        return template_ids, log
    for lump in ids[_is_unknown(ids, sizes) | _is_crowd(ids, sizes, probe_ids)]:
        lumped = template_ids == lump
        template_ids = _stand_alone(template_ids, lumped)
        log += ReadLog(warnings=(_lump_warning(lump, int(lumped.sum())),))
    return template_ids, log


def never_probes(ids: Array, sizes: Array, with_cameras: bool) -> Array:
    """Which ids, with `sizes` samples each, name no subject."""
    unknown = _is_unknown(ids, sizes)
    return unknown | _is_zero(ids) if with_cameras else unknown


def _is_zero(ids: Array) -> Array:
    return np.strings.lstrip(ids, "0") == ""


def _is_unknown(ids: Array, sizes: Array) -> Array:
    """Which ids are a word for "unknown" and hold more samples than subjects usually do."""
    unknown = np.zeros(len(ids), bool)
    large = sizes > np.median(sizes)
    unknown[large] = [each.lower() in UNKNOWN for each in ids[large].tolist()]
    return unknown


def _is_crowd(ids: Array, sizes: Array, probe_ids: Array) -> Array:
    """Which ids have no probe, and most of the gallery or ten times the templates of any subject that has one.

    Id 0 may stand for "nobody" on both sides, so its probes do not count.
    """
    if sizes.max() < FEWEST_LUMPED:
        return np.zeros(len(ids), bool)
    probed = np.isin(ids, probe_ids)
    dwarfs_subjects = sizes >= 10 * sizes[probed & ~_is_zero(ids)].max(initial=1)
    holds_most = 2 * sizes > sizes.sum()
    is_nobody = _is_zero(ids) & dwarfs_subjects & (probed.sum() > FEWEST_LUMPED)
    return (sizes >= FEWEST_LUMPED) & (is_nobody | (~probed & (holds_most | dwarfs_subjects)))


def _stand_alone(ids: Array, lumped: Array) -> Array:
    """Give each of the `lumped` samples an id of its own."""
    own = np.strings.add(np.strings.add(ids[lumped], " #"), text_array(np.flatnonzero(lumped) + 1))
    ids = ids.astype(np.result_type(ids, own))
    ids[lumped] = own
    return ids


def _lump_warning(lump: str, samples: int) -> str:
    warning = (
        f"The id {str(lump)!r} is on {count(samples, 'sample')} and looks like a code for no subject, so each of them "
        "counts as a distractor of its own. If some are of one subject, give those an id of their own."
    )
    if lump == "-1":
        warning += " For the rules of re-identification, which leave such samples out, give the cameras too."
    return warning
