"""The files that a user gives beside the scores: lists of samples, labels and a mask."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.lists import read_list, renamed
from recogstat.gallery.readers.mask_files import read_mask
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.copies import is_set_against_itself
from recogstat.gallery.scoring.enrolment import LabelledInput
from recogstat.gallery.scoring.samples import Samples, text_array
from recogstat.gallery.scoring.sources import Matrix, numbers
from recogstat.read_log import ReadLog
from recogstat.tables import simplify

PROBE_WORDS = ("probe", "query", "search")
GALLERY_WORDS = ("gallery", "template", "reference", "enrol", "enroll", "database")


def with_protocol(given: FullInput, options: Options, place: str) -> Contents:
    """The input with `--probe-list`, `--gallery-list` and `--mask` applied."""
    probes, probe_log = with_list(given.probes, options.probe_list)
    templates, gallery_log = with_list(given.templates, options.gallery_list)
    given, log = replace(given, probes=probes, templates=templates), probe_log + gallery_log
    if options.mask:
        mask, mask_log = read_mask(options.mask, replace(given, mask=None).checked(place))
        given, log = replace(given, mask=mask), log + mask_log
    return Contents(given, log)


def with_list(own: Samples, path: Path | None) -> tuple[Samples, ReadLog]:
    if path is None:
        return own, ReadLog()
    listed, log = read_list(path)
    return own.updated(listed) if own.subjects is None else renamed(own, listed, path), log


def with_labels(given: LabelledInput, options: Options, place: str) -> Contents:
    """The embeddings with `--labels` applied, unless they turn out to be the scores of a set against itself."""
    log = ReadLog()
    if options.labels:
        listed, log = read_list(options.labels)
        by_name = given.samples.names is not None and listed.names is not None
        samples = renamed(given.samples, listed, options.labels) if by_name else given.samples.updated(listed)
        given = replace(given, samples=samples)
    matrix = Matrix(numbers(given.vectors, "the embeddings", place), options.distance)
    if not is_set_against_itself(matrix):
        return Contents(given, log)
    samples = replace(given.samples, names=np.strings.add("sample ", text_array(np.arange(matrix.shape[0]))))
    note = "The matrix is taken for the scores of a labelled set against itself, so every sample is a probe."
    return Contents(FullInput(matrix, samples, samples), log + ReadLog(notes=(note,)))


def which_are_probes(split: Array, name: str, place: str) -> Array | None:
    """From a column or array that says of each sample whether it is a probe; None if it says something else."""
    words = np.strings.lower(text_array(split.ravel()))
    if simplify(name).startswith("is"):
        is_probe, is_template = np.isin(words, ("1", "true")), np.isin(words, ("0", "false"))
    else:
        is_probe, is_template = np.isin(words, PROBE_WORDS), np.isin(words, GALLERY_WORDS)
    if not is_probe.any() or not is_template.any():
        return None
    neither = ~is_probe & ~is_template
    if neither.any():
        raise InputError(
            f"{place}: {name} is {examples(words[neither][:1])} for sample {neither.argmax() + 1:,}, which is neither "
            "a probe nor a template. Leave such samples out."
        )
    return is_probe
