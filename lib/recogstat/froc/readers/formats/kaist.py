"""KAIST's results: rows of frame, x, y, width, height and score, with no header and with frames counted from 1."""

import re

import polars as pl

from recogstat.errors import InputError
from recogstat.froc.readers.headings import SPELLINGS
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.source import Source
from recogstat.tables import read_table, reading

COLUMNS = ("frame", "x_min", "y_min", "width", "height", "score")
SIX_NUMBERS = re.compile(rb"[\d.]+([, ]+[-+\d.eE]+){5}\s*[\r\n]")


def owns(source: Source) -> bool:
    if source.role != "detections" or source.file_suffix not in (".txt", ".csv"):
        return False
    if source.options.benchmark == "kaist":
        return not read_table(source.path, SPELLINGS, source.options.renames, role=source.role, least=1).headed
    with reading(source.path, "text"), source.path.open("rb") as file:
        return bool(SIX_NUMBERS.match(file.read(1000)))


def read(source: Source) -> Layer:
    if source.options.benchmark != "kaist":
        raise InputError(
            f"{source.path}: the six columns have no header. Add one, such as image,x_min,y_min,width,height,score. "
            "For KAIST's results add --preset kaist instead, and for YOLO's give the whole folder."
        )
    table = read_table(source.path, {}, role=source.role)
    if table.frame.width != len(COLUMNS):
        table.fail(0, f"the row has {table.frame.width} columns. Write frame,x,y,width,height,score, or add a header.")
    table = table.assign(dict(zip(COLUMNS, table.frame.columns)))
    frames = table.numbers("frame")
    table.refuse(
        (frames < 1) | (frames % 1 != 0) | (frames > 2**53),
        lambda row: (
            f"the frame is {frames[row]:g}. KAIST's results count frames from 1, where its truth counts from 0."
        ),
    )
    table = table.assign({"frame": None}).with_columns({"image": pl.Series(frames - 1).cast(pl.Int64)})
    return Layer(table, "KAIST").noting(f"Frame 1 of {source.path.name} is image 0 of the truth, as KAIST has it.")
