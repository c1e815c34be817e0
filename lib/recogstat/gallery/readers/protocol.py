"""The files that a user gives beside the scores: lists of samples, labels and a mask."""

from dataclasses import replace
from pathlib import Path

from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.lists import read_list, renamed
from recogstat.gallery.readers.mask_files import read_mask
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.copies import is_symmetric
from recogstat.gallery.scoring.enrolment import LabelledInput
from recogstat.gallery.scoring.samples import Samples
from recogstat.gallery.scoring.sources import Matrix, numbers
from recogstat.read_log import ReadLog


def with_protocol(given: FullInput, options: Options, place: str) -> Contents:
    """The input with `--probe-list`, `--gallery-list` and `--mask` applied."""
    probes, probe_log = _with_list(given.probes, options.probe_list)
    templates, gallery_log = _with_list(given.templates, options.gallery_list)
    given, log = replace(given, probes=probes, templates=templates), probe_log + gallery_log
    if options.mask:
        mask, mask_log = read_mask(options.mask, replace(given, mask=None).checked(place))
        given, log = replace(given, mask=mask), log + mask_log
    return Contents(given, log)


def _with_list(own: Samples, path: Path | None) -> tuple[Samples, ReadLog]:
    if path is None:
        return own, ReadLog()
    listed, log = read_list(path)
    return own.updated(listed) if own.subjects is None else renamed(own, listed, path), log


def with_labels(given: LabelledInput, options: Options, place: str) -> Contents:
    """The embeddings with `--labels` applied. A symmetric matrix is no embeddings, but a set scored against itself."""
    log = ReadLog()
    if options.labels:
        listed, log = read_list(options.labels)
        given = replace(given, samples=given.samples.updated(listed))
    matrix = Matrix(numbers(given.vectors, "the embeddings", place), options.distance)
    if matrix.shape[0] == matrix.shape[1] and is_symmetric(matrix, one_sample_each=False):
        note = "The matrix is symmetric, so it is taken for the scores of a labelled set against itself."
        return Contents(FullInput(matrix, given.samples, given.samples), log + ReadLog(notes=(note,)))
    return Contents(given, log)
