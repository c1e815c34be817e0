"""A file of arrays: a score matrix, embeddings of probes and templates, labelled embeddings or candidate lists."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers.array_names import NamedArrays
from recogstat.gallery.readers.bare import bare_matrix
from recogstat.gallery.readers.containers import holds_arrays
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.protocol import with_labels, with_protocol
from recogstat.gallery.scoring import candidate_input
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.copies import is_symmetric
from recogstat.gallery.scoring.enrolment import LabelledInput
from recogstat.gallery.scoring.frames import refuse_totals
from recogstat.gallery.scoring.pairs import mask_codes
from recogstat.gallery.scoring.samples import Samples, as_text
from recogstat.gallery.scoring.sources import Matrix, Source, checked_embeddings, numbers

KINDS = ("scores", "distances", "probe_embeddings", "embeddings")


def owns(path: Path) -> bool:
    return holds_arrays(path)


def read(path: Path, options: Options) -> Contents:
    named = NamedArrays.of(path, options.columns)
    kind = _kind(named, options)
    if kind == "embeddings":
        contents = _labelled(named, options)
    elif kind == "probe_embeddings":
        vectors = named.load("probe_embeddings"), named.load("gallery_embeddings")
        contents = _with_ids(checked_embeddings(*vectors, options.metric, str(path)), named, options)
    elif named.has("candidates"):
        contents = _candidates(named, kind, options)
    else:
        values = numbers(named.load(kind), "the score matrix", str(path))
        contents = _with_ids(Matrix(values, options.distance or kind == "distances"), named, options)
    return replace(contents, log=contents.log + named.log())


def _kind(named: NamedArrays, options: Options) -> str:
    """Which of `KINDS` the file holds. A lone matrix of another name is given the one that its company implies."""
    kinds = [kind for kind in KINDS if named.has(kind)]
    unknown = list(named.stored) if len(named.stored) == 1 else named.unknown_matrices()
    if not kinds and len(unknown) == 1:
        kinds = ["embeddings" if options.labels or named.has("labels") else "scores"]
        named.meanings[kinds[0]] = unknown
    if len(kinds) > 1:
        raise InputError(
            f"{named.path} holds both {kinds[0]} and {kinds[1]}. Set one aside, as in --columns {kinds[0]}=none."
        )
    if not kinds or (kinds == ["probe_embeddings"] and not named.has("gallery_embeddings")):
        raise InputError(
            f"{named.path} holds {examples(named.stored, 8)}. Save scores, or embeddings and labels, or "
            "probe_embeddings and gallery_embeddings. Or say which is which, as in --columns scores=NAME or, for "
            "lists from a vector index, --columns distances=D,candidates=I."
        )
    return kinds[0]


def _labels(named: NamedArrays) -> Samples:
    """An array of names is the samples' only if there is one for each: it may also name the classes."""
    labels, names = named.load("labels"), None
    for name in named.meanings.get("samples", []):
        if name not in named.used and math.prod(named.stored[name].shape) == labels.size and names is None:
            names = named.take(name)
    return Samples(labels, names, named.get("cameras"))


def _labelled(named: NamedArrays, options: Options) -> Contents:
    if not named.has("labels") and not options.labels:
        _refuse_unreadable(named)
        raise InputError(f"{named.path}: the embeddings have no labels. Save them as labels, or give --labels FILE.")
    vectors, is_probe = named.load("embeddings"), named.get("is_probe")
    samples = Samples(cameras=named.get("cameras")) if options.labels else _labels(named)
    given = LabelledInput(vectors, samples, None if is_probe is None else is_probe.ravel().astype(bool))
    return with_labels(given, options, str(named.path))


def _with_ids(source: Source, named: NamedArrays, options: Options) -> Contents:
    place = str(named.path)
    probes, templates = _side(named, "probe", options.probe_list), _side(named, "gallery", options.gallery_list)
    mask = mask_codes(named.load("mask"), place) if named.has("mask") and not options.mask else None
    has_ids = probes.subjects is not None or templates.subjects is not None
    if isinstance(source, Matrix) and has_ids:
        refuse_totals(source.values, probes.subjects, templates.subjects, place)
    if has_ids or mask is not None or options.mask or options.probe_list or options.gallery_list:
        return with_protocol(FullInput(source, probes, templates, mask), options, place)
    if named.has("labels") and source.shape[0] == source.shape[1] and is_symmetric(source, one_sample_each=False):
        return Contents(FullInput(source, _labels(named), _labels(named)))

    # Ids under another name would be passed over, and the mates then sought on the diagonal.
    _refuse_unreadable(named)
    if probes.names is not None or any(set(named.stored[name].shape) & set(source.shape) for name in named.unused()):
        raise InputError(
            f"{place}: of {examples(named.stored, 8)}, none is probe_ids. Name the ids probe_ids and gallery_ids, "
            "point to them with --columns probe_ids=NAME,gallery_ids=NAME, or save the scores alone if the mates are "
            "on the diagonal. For embeddings, write --columns embeddings=NAME,labels=NAME."
        )
    if isinstance(source, Matrix) and probes.cameras is None and templates.cameras is None:
        return bare_matrix(source, options, place)
    return Contents(FullInput(source, probes, templates))


def _side(named: NamedArrays, side: str, listed: Path | None) -> Samples:
    """A list that the user gives takes the place of the file's own ids."""
    cameras = named.get(f"{side}_cameras")
    if listed:
        return Samples(cameras=cameras)
    return Samples(named.get(f"{side}_ids"), named.get(f"{side}_samples"), cameras)


def _refuse_unreadable(named: NamedArrays) -> None:
    """Where ids are missing, they are likely to be in the array that cannot be read."""
    for name in named.unused():
        if named.stored[name].obstacle:
            raise InputError(f"{named.path}: {named.stored[name].obstacle}")


def _candidates(named: NamedArrays, kind: str, options: Options) -> Contents:
    """As a vector index returns them: a row for each search, with positions among `gallery_ids` if those are given."""
    if not named.has("probe_ids"):
        raise InputError(f"{named.path}: the searches have no subjects. Save them as probe_ids.")
    candidates, enrolled = named.load("candidates"), None
    if named.has("gallery_ids"):
        gallery_ids = as_text(named.load("gallery_ids").ravel())
        candidates, enrolled = _subjects_at(candidates, gallery_ids, named.path), len(np.unique(gallery_ids))
    probes, mated = named.load("probe_ids"), named.get("mated")
    if mated is None and enrolled:
        mated = np.isin(as_text(probes.ravel()), gallery_ids)
    distance = options.distance or kind == "distances"
    given = candidate_input.from_rows(probes, candidates, named.load(kind), distance, str(named.path), mated)
    return Contents(replace(given, enrolled=enrolled))


def _subjects_at(candidates: Array, gallery_ids: Array, path: Path) -> Array:
    if candidates.dtype.kind not in "iu":
        return candidates
    if candidates.min(initial=0) < -1 or candidates.max(initial=0) >= len(gallery_ids):
        raise InputError(
            f"{path}: the candidates are taken for positions in gallery_ids, from 0, but some lie outside it. "
            "If they are ids, save them as text."
        )
    return np.append(gallery_ids, "")[candidates]
