"""Who is who, where a mask says which pairs are mates."""

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.identities import Identities
from recogstat.gallery.scoring.pairs import MATE, Marked, Pairs
from recogstat.gallery.scoring.samples import Samples, text_array

MOST_MATES = 0.75  # of all pairs; even a gallery of two subjects has about half
OVERLAPS_A_RUN = 3  # a run is at least this many times as long as the stretch that one probe's mates cover
FEWEST_RUNS = 5


def pair_by_mask(codes: Array, probes: Samples, templates: Samples, place: str) -> Pairs:
    """Templates form the subjects that their ids or the mask imply. If mates overlap, each template stands alone."""
    _check_share_of_mates(codes, place)
    mask, shape = Marked.from_codes(codes), codes.shape
    anonymous = templates.subjects is None
    template_ids = _numbered("column ", shape[1]) if anonymous else templates.subjects
    _, first_column, by_id = np.unique(template_ids, return_index=True, return_inverse=True)
    mate_column = _middle_mates(mask, shape[0])

    # Ids that repeat, or that come with names for the samples, are subjects. Other ids may only name the columns.
    ids_are_subjects = len(first_column) < shape[1] or (probes.names is not None and templates.names is not None)
    if ids_are_subjects and not anonymous:
        leader: Array | None = first_column[by_id]
        _refuse_contradiction(mask, mate_column, probes.subjects, template_ids, place)
    else:
        leader = _implied_subjects(mask, shape)
    leaders, owner = np.unique(np.arange(shape[1]) if leader is None else leader, return_inverse=True)

    subjects = template_ids[leaders]
    mate = np.where(mate_column >= 0, owner[mate_column], -1)
    own_ids = _numbered("row ", shape[0]) if probes.subjects is None else probes.subjects
    runs = _runs(mask, mate, shape[1]) if leader is None else None
    return Pairs(Identities(subjects, np.where(mate >= 0, subjects[mate], own_ids), owner, mate, anonymous, runs), mask)


def _runs(mask: Marked, place_of_probe: Array, templates: int) -> Array:
    """Cut the route into runs of places. Neighbours fail together, so only whole runs are nearly independent."""
    from scipy.sparse import coo_array, csgraph

    row, column = mask.mates()
    links = coo_array((np.ones(len(row), bool), (place_of_probe[row], column)), (templates, templates))
    neighbours = (links + links.T).tocsr()
    # This order keeps neighbours together, however the file orders them.
    route = csgraph.reverse_cuthill_mckee(neighbours, symmetric_mode=True)
    _, stretch = csgraph.connected_components(neighbours)
    route = route[np.argsort(stretch[route], kind="stable")]

    is_probed = np.isin(np.arange(templates), place_of_probe)
    places = int(is_probed.sum())
    overlap = float(neighbours[is_probed][:, is_probed].nnz) / places
    runs = max(min(places**0.5, places / (OVERLAPS_A_RUN * overlap)), min(places, FEWEST_RUNS))
    run_of = np.empty(templates, int)
    run_of[route] = np.maximum(np.cumsum(is_probed[route]) - 1, 0) * round(runs) // places
    return run_of


def _check_share_of_mates(codes: Array, place: str) -> None:
    share = np.count_nonzero(codes == MATE) / codes.size
    if not share or (share > MOST_MATES and len(codes) > 2):
        raise InputError(
            f"{place}: the mask marks {share:.0%} of the pairs as mates. Give one that is true for mates alone or, "
            "to skip pairs too, that has 255 for a mate, 127 for a non-mate and 0 for a pair to skip."
        )


def _numbered(word: str, count: int) -> Array:
    return np.strings.add(word, text_array(np.arange(1, count + 1)))


def _middle_mates(mask: Marked, rows: int) -> Array:
    """The column of the middle one of each probe's mates, or -1. It names the place where neighbours are mates too."""
    row, column = mask.mates()
    counts = np.bincount(row, minlength=rows)
    middle = np.cumsum(counts) - (counts + 1) // 2
    return np.where(counts > 0, np.append(column, -1)[middle], -1)


def _implied_subjects(mask: Marked, shape: tuple[int, ...]) -> Array | None:
    """The first column of each template's subject, or None if the probes' mates overlap without being the same."""
    # A skipped pair is usually of the probe's own subject: the probe itself, or a picture from its camera.
    for row, column in ((mask.row, mask.column), mask.mates()):
        of_probe = np.full(shape[0], shape[1])
        np.minimum.at(of_probe, row, column)
        leader = np.arange(shape[1])
        leader[column] = of_probe[row]
        templates_each = np.bincount(leader, minlength=shape[1] + 1)
        agree = (leader[column] == of_probe[row]).all()
        if agree and (np.bincount(row, minlength=shape[0]) == templates_each[of_probe]).all():
            return leader
    return None


def _refuse_contradiction(
    mask: Marked, mate_column: Array, probe_ids: Array | None, template_ids: Array, place: str
) -> None:
    """A probe's mates must be the templates of one subject, less those skipped: its own, if its id is enrolled."""
    own = np.where(mate_column >= 0, template_ids[mate_column], "")
    if probe_ids is not None:
        own = np.where(np.isin(probe_ids, template_ids), probe_ids, own)
    who = Identities.from_ids(own, template_ids)
    is_own = who.owner[mask.column] == who.mate[mask.row]
    wrong = np.bincount(mask.row[is_own], minlength=len(own)) != Pairs(who).mates_each
    wrong[mask.row[mask.is_mate & ~is_own]] = True
    if wrong.any():
        raise InputError(
            f"{place}: the mask contradicts the ids on who the mates of probe {wrong.argmax() + 1:,} are. Give the "
            "mask that was made for these scores, or, if it alone is to decide, leave the ids out."
        )
