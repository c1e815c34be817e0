"""Lists that say whose sample each row or column is."""

import re
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.gallery.readers.array_names import NamedArrays
from recogstat.gallery.readers.containers import holds_arrays
from recogstat.gallery.readers.signature_sets import read_signature_set
from recogstat.gallery.readers.spellings import CAMERA, SAMPLE
from recogstat.gallery.readers.srt import read_srt
from recogstat.gallery.scoring.samples import Samples, positions, text_array
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, is_workbook, log_of, read_table, read_text, simplify, suffix

SPELLINGS = {
    "subject": "label labels subject_id identity person person_id pid class class_id speaker speaker_id probe_subject "
    "gallery_subject | id ids name",
    "sample": f"{SAMPLE} probe probe_id search search_id template template_id gallery_id candidate | id ids name",
    "camera": CAMERA,
}
HEADINGS = {simplify(word) for plain, others in SPELLINGS.items() for word in f"{plain} {others}".split()} - {""}
SAVED_BY_NUMPY = r"^-?\d\.\d{18}e[+-]\d+$"
TWO_NUMBERS = r"^-?\d+[\s,;]+-?\d+$"
DEFAULT_HEADERS = (",0", '"","x"', '"x"')  # which pandas and R give a column with no name, before numbered rows
LINES_SEARCHED = 5  # for a header


def read_list(path: Path) -> tuple[Samples, ReadLog]:
    """A BEE signature set, a CSU `.srt` list, an array, a JSON list, a table with headings, or one id a line."""
    log = ReadLog(files=(path,))
    if suffix(path) == ".xml":
        listed = read_signature_set(path)
    elif suffix(path) == ".srt":
        listed = read_srt(path)
    elif suffix(path) == ".json":
        listed = _json_list(path)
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
    names = text_array(np.ravel(own.subjects if own.names is None else own.names))
    listed = listed.checked(len(listed.subjects), "the ", str(path))
    found = positions(names, listed.names)
    if (found < 0).any():
        raise InputError(f"{path}: {examples(names[found < 0])} of the scores are not listed. List every sample.")
    return own.updated(listed.take(found))


def _array(path: Path) -> tuple[Samples, ReadLog]:
    named = NamedArrays.of(path)
    return Samples(named.load_sole("labels").ravel(), cameras=named.get("cameras")), named.log()


def _json_list(path: Path) -> Samples:
    try:
        return Samples(np.array(msgspec.json.decode(read_text(path), type=list[str | int]), object))
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}. Give a JSON list with one subject id for each sample.") from None


def _lines_or_table(path: Path) -> tuple[Samples, ReadLog]:
    if is_workbook(path) or suffix(path) in (".parquet", ".pq"):
        return _table(path)
    lines = as_text(pl.Series([read_text(path)]).str.split("\n").explode())
    lines = lines.filter(lines != "")
    # A class called "person" is no heading: it comes again.
    if any(_is_header(line) and (lines == line).sum() == 1 for line in lines[:LINES_SEARCHED]):
        return _table(path)
    if len(lines) and lines[0] in DEFAULT_HEADERS:
        lines = lines[1:].str.replace(r'^"?\d+"?,', "")
    if len(lines) and lines[:LINES_SEARCHED].str.contains(TWO_NUMBERS).all():
        raise InputError(f"{path}: each line has two numbers. Head the columns, with subject and sample or camera.")
    if lines[:LINES_SEARCHED].str.contains(SAVED_BY_NUMPY).all():
        lines = as_text(lines.cast(pl.Float64, strict=False)).fill_null(lines)
    if lines.str.starts_with('"').any():
        lines = lines.str.replace(r'^"(.*)"$', "${1}")
    return Samples(lines), ReadLog()


def _is_header(line: str) -> bool:
    has_heading = any(simplify(cell) in HEADINGS for cell in re.split(r"[\t,;|]", line))
    return has_heading or all(simplify(word) in HEADINGS for word in line.split())


def _table(path: Path) -> tuple[Samples, ReadLog]:
    table = read_table(path, SPELLINGS, role="labels", least=1)
    if not table.has("subject") and table.has("sample"):
        table = table.assign({"subject": table.column("sample").name})
    if table.candidates.get("sample") == table.candidates.get("subject"):
        table = table.assign({"sample": None})
    for plain, headings in table.candidates.items():
        if len(headings) > 1:  # --columns is for the scores, so it cannot choose here
            raise InputError(f"{path}: {examples(headings)} could each be the {plain}. Head the right one {plain}.")
    names, cameras = (id_of_each_row(table, plain) if table.has(plain) else None for plain in ("sample", "camera"))
    return Samples(id_of_each_row(table, "subject"), names, cameras), log_of([table])


def id_of_each_row(table: Table, plain: str) -> pl.Series:
    ids, position = table.ids(plain)
    return ids.gather(position)
