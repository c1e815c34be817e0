"""Lists that say whose sample each row or column is."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.gallery.readers.array_names import NamedArrays
from recogstat.gallery.readers.containers import holds_arrays
from recogstat.gallery.readers.spellings import CAMERA, SAMPLE
from recogstat.gallery.scoring import samples
from recogstat.gallery.scoring.samples import Samples
from recogstat.read_log import ReadLog
from recogstat.tables import as_text, is_workbook, log_of, read_table, read_text, reading, simplify, suffix

SPELLINGS = {
    "subject": "label labels subject_id identity person person_id pid class class_id speaker speaker_id probe_subject "
    "gallery_subject | id ids name",
    "sample": f"{SAMPLE} probe probe_id search search_id template template_id gallery_id candidate | id ids name",
    "camera": CAMERA,
}
HEADINGS = {simplify(word) for plain, others in SPELLINGS.items() for word in f"{plain} {others}".split()} - {""}
SAVED_BY_NUMPY = r"^-?\d\.\d{18}e[+-]\d+$"
FERET_NAME = r"\d{5}[a-z]{2}"
# Where the subject may stand in an image's name: up to the end of its first number, before its last part, or as in
# FERET.
SUBJECT_PATTERNS = (r"(\D*\d+)\D.*", r"(.+)[_.-].+", r"(.{5}).+")


def read_list(path: Path) -> tuple[Samples, ReadLog]:
    """A BEE signature set, a CSU `.srt` list, an array, a table with headings, or one subject id a line."""
    log = ReadLog(files=(path,))
    if suffix(path) == ".xml":
        listed = _signature_set(path)
    elif suffix(path) == ".srt":
        listed = _subject_replicate_table(path)
    else:
        listed, unused = _array(path) if holds_arrays(path) else _lines_or_table(path)
        log += unused
    if not len(listed.subjects):
        raise InputError(f"{path}: no sample is listed. List one for each row or column of the scores.")
    return listed, log


def renamed(own: Samples, listed: Samples, path: Path) -> Samples:
    """Samples that came with ids of their own, and now take their subjects from a list that names them."""
    if listed.names is None:
        raise InputError(
            f"{path}: the scores have their own ids. Leave this list out or, if those ids name samples, make it a "
            "table with the columns sample and subject."
        )
    names = samples.as_text(np.ravel(own.subjects if own.names is None else own.names))
    listed = listed.checked(len(listed.subjects), "the ", str(path))
    found = samples.positions(names, listed.names)
    if (found < 0).any():
        raise InputError(f"{path}: {examples(names[found < 0])} of the scores are not listed. List every sample.")
    return own.updated(listed.take(found))


def _array(path: Path) -> tuple[Samples, ReadLog]:
    named = NamedArrays.of(path)
    if len(named.stored) == 1:
        listed = Samples(named.take(next(iter(named.stored))).ravel())
    elif named.has("labels"):
        listed = Samples(named.load("labels").ravel(), cameras=named.get("cameras"))
    else:
        raise InputError(f"{path} holds {examples(named.stored, 8)}. Save the ids alone, or name them labels.")
    return listed, named.log()


def _lines_or_table(path: Path) -> tuple[Samples, ReadLog]:
    if is_workbook(path) or suffix(path) in (".parquet", ".pq"):
        return _table(path)
    lines = as_text(pl.Series([read_text(path)]).str.split("\n").explode())
    lines = lines.filter(lines != "")
    first_lines = [re.split(r"[\t,;|]", line) for line in lines[:5]]
    if any(simplify(cell) in HEADINGS for cells in first_lines for cell in cells) or _are_headings(lines[:1]):
        return _table(path)
    if lines.str.contains(SAVED_BY_NUMPY).all():
        lines = as_text(lines.cast(pl.Float64))
    return Samples(lines.str.replace(r'^"(.*)"$', "${1}")), ReadLog()


def _are_headings(lines: pl.Series) -> bool:
    return any(all(simplify(word) in HEADINGS for word in line.split()) for line in lines)


def _table(path: Path) -> tuple[Samples, ReadLog]:
    table = read_table(path, SPELLINGS, role="labels", least=1)
    if not table.has("subject") and table.has("sample"):
        table = table.assign({"subject": table.column("sample").name})
    if table.candidates.get("sample") == table.candidates.get("subject"):
        table = table.assign({"sample": None})

    def text(plain: str) -> pl.Series:
        ids, position = table.ids(plain)
        return ids.gather(position)

    names, cameras = (text(plain) if table.has(plain) else None for plain in ("sample", "camera"))
    return Samples(text("subject"), names, cameras), log_of([table])


def _signature_set(path: Path) -> Samples:
    """Each presentation is a sample. OpenBR gives the name -1 to samples that are to be left out."""
    with reading(path, "XML", ElementTree.ParseError, LookupError, ValueError):
        root = ElementTree.parse(path).getroot()
    subjects, names = [], []
    signatures = (each for each in root.iter() if each.tag.endswith("biometric-signature"))
    for number, signature in enumerate(signatures, 1):
        if not signature.get("name"):
            raise InputError(f"{path}, signature {number}: there is no name. Name the subject.")
        for presentation in signature:
            if presentation.tag.endswith("presentation"):
                subjects.append(signature.attrib["name"].strip())
                names.append(" ".join(filter(None, (each.get("file-name") for each in presentation.iter()))))
    return Samples(subjects, names if all(names) else None, junk=np.array(subjects) == "-1")


def _subject_replicate_table(path: Path) -> Samples:
    """One subject a line, with the names of its images."""
    lines = [[Path(name).stem for name in line.split()] for line in read_text(path).split("\n") if line.strip()]
    names = [name for line in lines for name in line]
    subject_of = _subject_rule(lines, path)
    return Samples([subject_of(name) for name in names], names)


def _subject_rule(lines: list[list[str]], path: Path) -> Callable[[str], str]:
    """The first part of the names that is the same along each line, and differs between lines."""
    if all(re.match(FERET_NAME, name) for line in lines for name in line):
        return lambda name: name[:5]
    for pattern in SUBJECT_PATTERNS:
        matches = [[re.fullmatch(pattern, name) for name in line] for line in lines]
        subjects = [{match and match[1] for match in line} for line in matches]
        distinct = set().union(*subjects)
        if None not in distinct and len(distinct) == len(lines) and all(len(each) == 1 for each in subjects):
            return partial(re.compile(f"^{pattern}$").sub, r"\1")
    raise InputError(
        f"{path}: each line is a subject, but no first part of names such as {examples(lines[0])} tells the lines "
        "apart. Give a CSV list with the columns sample and subject instead."
    )
