"""Any supported file as `Scores`."""

import os
from pathlib import Path
from typing import Any

from recogstat.errors import InputError
from recogstat.gallery.readers import arrays, bee, csu, tabular
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.scoring import candidate_input, listing
from recogstat.gallery.scoring.assembly import FullInput, assemble
from recogstat.gallery.scoring.copies import refuse_repeats
from recogstat.gallery.scoring.enrolment import LabelledInput, split
from recogstat.gallery.scoring.repairs import Compared
from recogstat.gallery.scoring.scores import Scores
from recogstat.read_log import ReadLog
from recogstat.tables import Renames, stem

FORMATS = (csu, bee, arrays)  # the first that owns a path reads it; any other path is taken for a table

File = str | os.PathLike[str] | None


def read(
    source: Any,
    *,
    distance: bool = False,
    metric: str = "cosine",
    columns: Renames = None,
    mask: File = None,
    probe_list: File = None,
    gallery_list: File = None,
    labels: File = None,
    enrol: int | None = None,
    enrolled: int | None = None,
    name: str | None = None,
) -> Scores:
    """Read a score matrix, a table of pairs, embeddings or candidate lists. `docs/scores.md` has the formats.

    Parameters
    ----------
    source
        A file, a CSU folder, or a table as a data frame or a dict of arrays.
    distance
        Whether lower scores are more similar. Formats that say so themselves do not need it.
    metric
        How embeddings are compared: "cosine" or "euclidean".
    columns
        Headings or array names that are not recognized, such as `{"score": "p_hit"}`.
    mask
        A file that says which pairs are mates: a boolean array, a list of true pairs or a BEE mask.
    probe_list, gallery_list
        Files that say whose each probe and each template is. With candidate lists, `gallery_list` is who is enrolled.
    labels
        A file with the subject of each embedding.
    enrol
        How many of each subject's labelled embeddings to enrol; one by default. The rest are probes.
    enrolled
        The number of subjects in the gallery, which says that the input holds only each search's best candidates.
    name
        What to call the system; by default the file's name without its suffix.

    Returns
    -------
    Scores
        Its `log` lists each choice made, and each column or array that was not used.

    Examples
    --------
    >>> read({"probe_subject": list("aabb"), "gallery_subject": list("abab"), "score": [0.9, 0.2, 0.4, 0.8]})
    Scores(name=scores, probes=2, subjects=2)
    """
    options = Options(
        distance, metric, columns, _path(mask), _path(probe_list), _path(gallery_list), _path(labels), enrol, enrolled
    )
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        reader = next((each for each in FORMATS if each.owns(path)), tabular)
        contents, place, name = reader.read(path, options), str(path), name or stem(path)
    else:
        contents, place, name = tabular.read(source, options), "scores", name or "scores"
    _refuse_unused_options(contents, options, place)
    compared, log = _assemble(contents, options, place)
    return Scores(compared, name, compared.distance, contents.log + log, contents.counts)


def _path(file: File) -> Path | None:
    return Path(file) if file else None


def _refuse_unused_options(contents: Contents, options: Options, place: str) -> None:
    """An option that this input has no use for would be passed over in silence."""
    for name, value in vars(options).items():
        if isinstance(value, Path) and value not in contents.log.files:
            raise InputError(f"{place}: this kind of input has no use for --{name.replace('_', '-')}. Leave it out.")
    if options.enrol is not None and not isinstance(contents.scores, LabelledInput):
        raise InputError(
            f"{place}: --enrol is for embeddings with one label each. Leave it out. "
            "For the size of the gallery behind candidate lists, write --enrolled."
        )


def _assemble(contents: Contents, options: Options, place: str) -> tuple[Compared, ReadLog]:
    given, log = contents.scores, ReadLog()
    if isinstance(given, LabelledInput):
        given, log = split(given, options.enrol, options.metric, place)
    if isinstance(given, FullInput) and options.enrolled is not None:
        given = candidate_input.from_padded(given, place) or given
    if isinstance(given, candidate_input.CandidateInput):
        return listing.assemble_lists(given, options.enrolled or given.enrolled, place)

    all_pairs, assembled = assemble(given, place)
    if options.distance and not all_pairs.distance:
        raise InputError(f"{place} holds embeddings, not distances. Leave out --distance, and choose a --metric.")
    if options.enrolled not in (None, all_pairs.size):
        raise InputError(
            f"{place} scores every pair in a gallery of {all_pairs.size:,}, but --enrolled is {options.enrolled:,}. "
            "Leave it out: it is for candidate lists. To forecast a larger gallery, give --sizes."
        )
    refuse_repeats(all_pairs.source, all_pairs.who, place)
    return all_pairs, log + assembled
