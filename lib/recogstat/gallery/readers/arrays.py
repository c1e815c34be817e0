"""A file of arrays: a score matrix, embeddings of probes and templates, labelled embeddings or candidate lists."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers import candidate_arrays
from recogstat.gallery.readers.array_names import NamedArrays
from recogstat.gallery.readers.bare import bare_matrix
from recogstat.gallery.readers.containers import holds_arrays
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.protocol import which_are_probes, with_labels, with_protocol
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.copies import is_set_against_itself
from recogstat.gallery.scoring.enrolment import LabelledInput
from recogstat.gallery.scoring.pairs import mask_codes
from recogstat.gallery.scoring.samples import Samples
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
        contents = candidate_arrays.read(named, kind, options)
    else:
        values = numbers(named.load(kind), "the score matrix", str(path))
        contents = _with_ids(Matrix(values, options.distance or kind == "distances"), named, options)
    return replace(contents, log=contents.log + named.log())


def _kind(named: NamedArrays, options: Options) -> str:
    """Which of `KINDS` the file holds. A lone matrix of another name is given the one that its company implies."""
    kinds = [kind for kind in KINDS if named.has(kind)]
    unknown = list(named.stored) if len(named.stored) == 1 else named.unknown_matrices()
    if not kinds and len(unknown) == 1 and not named.has("gallery_embeddings"):
        kinds = ["embeddings" if options.labels or named.has("labels") else "scores"]
        named.meanings[kinds[0]] = unknown
    if len(kinds) > 1:
        raise InputError(
            f"{named.path} holds both {kinds[0]} and {kinds[1]}. Set one aside, as in --columns {kinds[0]}=none."
        )
    if not kinds or (kinds == ["probe_embeddings"] and not named.has("gallery_embeddings")):
        raise InputError(
            f"{named.path} holds {examples(named.stored, 8)}. Save scores, or embeddings and labels, or "
            "probe_embeddings and gallery_embeddings. Or say which is which, as in --columns scores=NAME, "
            "--columns embeddings=NAME,labels=NAME or, for a vector index, --columns distances=NAME,candidates=NAME."
        )
    return kinds[0]


def _labels(named: NamedArrays, options: Options) -> Samples:
    """The file's own labels and cameras. `--labels` takes the place of the first."""
    return Samples(None if options.labels else named.load("labels"), cameras=named.get("cameras"))


def _labelled(named: NamedArrays, options: Options) -> Contents:
    if not named.has("labels") and not options.labels:
        _refuse_unreadable(named)
        raise InputError(f"{named.path}: the embeddings have no labels. Save them as labels, or give --labels FILE.")
    vectors = numbers(named.load("embeddings"), "the embeddings", str(named.path))
    given = LabelledInput(vectors, _labels(named, options), _own_split(named, len(vectors)))
    return with_labels(given, options, str(named.path))


def _own_split(named: NamedArrays, samples: int) -> Array | None:
    if named.has("probe_count"):  # re-identification code keeps the probes first
        probes = numbers(named.load("probe_count").reshape(1, -1), "the number of probes", str(named.path))
        return np.arange(samples) < probes[0, 0]
    for name in named.meanings.get("split", []):
        is_probe = which_are_probes(named.stored[name].load(), name, str(named.path))
        if is_probe is not None:
            named.used.add(name)
            return is_probe
    return None


def _with_ids(source: Source, named: NamedArrays, options: Options) -> Contents:
    place = str(named.path)
    probes, templates = named.samples("probe", options.probe_list), named.samples("gallery", options.gallery_list)
    mask = mask_codes(named.load("mask"), place) if named.has("mask") and not options.mask else None
    has_ids = probes.subjects is not None or templates.subjects is not None
    if has_ids or mask is not None or options.mask or options.probe_list or options.gallery_list:
        return with_protocol(FullInput(source, probes, templates, mask), options, place)
    if isinstance(source, Matrix) and (named.has("labels") or options.labels) and is_set_against_itself(source):
        given = LabelledInput(source.values, _labels(named, options))
        return with_labels(given, replace(options, distance=source.distance), place)
    if options.labels:
        raise InputError(f"{place} holds two sets of samples. Give --probe-list and --gallery-list, not --labels.")
    _refuse_ids_of_other_names(named, source.shape)
    if isinstance(source, Matrix) and probes.cameras is None and templates.cameras is None:
        return bare_matrix(source, options, place)
    return Contents(FullInput(source, probes, templates))


def _refuse_ids_of_other_names(named: NamedArrays, shape: tuple[int, int]) -> None:
    """They would be passed over, and the mates then sought on the diagonal."""
    _refuse_unreadable(named)
    could_be_ids = any(set(named.stored[name].shape) & set(shape) for name in named.unused())
    if could_be_ids or named.has("probe_samples") or named.has("gallery_samples"):
        raise InputError(
            f"{named.path}: of {examples(named.stored, 8)}, none is probe_ids. Name the ids probe_ids and gallery_ids, "
            "point to them with --columns probe_ids=NAME,gallery_ids=NAME, or save the scores alone if the mates are "
            "on the diagonal. For embeddings, write --columns embeddings=NAME,labels=NAME."
        )


def _refuse_unreadable(named: NamedArrays) -> None:
    """Where ids are missing, they are likely to be in the array that cannot be read."""
    for name in named.unused():
        if named.stored[name].obstacle:
            raise InputError(f"{named.path}: {named.stored[name].obstacle}")
