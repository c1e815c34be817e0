"""Results as DOTA and Pascal VOC take them: a file for each class, with rows of image, score and corners."""

import re

import polars as pl

from recogstat.errors import InputError
from recogstat.froc.readers.formats.text_rows import read_rows
from recogstat.froc.readers.headings import BOX, CORNERS
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.source import Source

FILE_NAME = re.compile(r"(?i)(?P<task>task[12]|comp\d+(?:[-_][\w-]+?)?_det_[a-z]+)_(?P<class>.+)\.txt")


def owns(source: Source) -> bool:
    names = [source.path.name] if source.file_suffix == ".txt" else source.files("text")
    return any(map(FILE_NAME.fullmatch, names[:100])) and source.role == "detections"


def read(source: Source) -> Layer:
    folder = source.path if source.is_folder else source.path.parent
    names = source.files("text") or [source.path.name]
    found = [match for match in map(FILE_NAME.fullmatch, names) if match]
    tasks = sorted({match["task"].lower() for match in found})
    if len(tasks) > 1:
        raise InputError(f"{folder}: there are results of {tasks[0]} and of {tasks[1]}. Keep each in its own folder.")
    rows = read_rows(folder, [match.string for match in found])

    layout = ["image", "score", *(CORNERS if tasks == ["task1"] else BOX)]
    columns = {plain: rows.field(index) for index, plain in enumerate(layout)}
    table = rows.table(columns | {"class": pl.Series([match["class"] for match in found]).gather(rows.file)})
    table.refuse(
        rows.counts != len(layout), lambda row: f"the row has {rows.counts[row]} fields. Write {' '.join(layout)}."
    )
    unused = [f"the file {name} in {folder.name}" for name in names if not FILE_NAME.fullmatch(name)]
    format_name = "DOTA" if tasks[0].startswith("task") else "Pascal VOC"
    return Layer(table, format_name, named_by_file=True).leaving(*unused)
