"""A quick way through a JSON list whose records differ only in their numbers, as a detector's results do.

With commas for its colons and brackets, and a closing brace for a line's end, such a list is a CSV file. Polars parses
that on all cores and makes no Python object for a record, which is what a JSON decoder spends its time on.
"""

import re
from itertools import pairwise

import msgspec
import polars as pl

from recogstat.parallel import in_threads

FIRST_RECORD = re.compile(rb"\s*\[\s*(\{[^{}]{1,5000}\})")
TO_COMMAS = bytes.maketrans(b":[]{", b",,,,")
SPACES = b" \t\r\n"
NUMBER_BYTES = b"0123456789+-.eE"
PIECE_BYTES = 4_000_000  # copies of pieces cost less than copies of the whole


def uniform_records(content: bytes) -> dict[str, pl.Series] | None:
    """A column for each key, or for each item of its list. None unless all records have one layout and only numbers.

    Examples
    --------
    >>> columns = uniform_records(b'[{"id": 7, "bbox": [1, 2.5]}, {"id": 8, "bbox": [3, 4e2]}]')
    >>> {key: column.to_list() for key, column in columns.items()}
    {'id': [7, 8], 'bbox[0]': [1.0, 3.0], 'bbox[1]': [2.5, 400.0]}
    """
    first = FIRST_RECORD.match(content)
    end = content.rfind(b"}") + 1
    if not first or content[end:].strip() != b"]":
        return None
    first_line = (b"," + first[1]).translate(TO_COMMAS, SPACES)  # the list's own bracket becomes such a comma
    cells = first_line[:-1].split(b",")
    positions = [index for index, cell in enumerate(cells) if cell and b'"' not in cell]
    types = _number_types(first[1])
    if not types or len(types) != len(positions):
        return None
    schema: list[tuple[str, type[pl.DataType]]] = [(f"[{index}]", pl.String) for index in range(len(cells))]
    for position, column in zip(positions, types.items()):
        schema[position] = column
    layout = first_line.translate(None, NUMBER_BYTES)

    def parse(span: tuple[int, int]) -> pl.DataFrame | None:
        text = content[span[0] : span[1]].translate(TO_COMMAS, SPACES)
        skeleton = text.translate(None, NUMBER_BYTES)
        if skeleton != layout * (len(skeleton) // len(layout)):
            return None
        try:
            lines = pl.scan_csv(text, has_header=False, eol_char="}", quote_char=None, schema=dict(schema))
            return lines.select(pl.nth(positions)).collect()
        except pl.exceptions.PolarsError:
            return None

    cuts = sorted({0, end, *(content.index(b"}", start) + 1 for start in range(PIECE_BYTES, end, PIECE_BYTES))})
    pieces = list(in_threads(parse, list(pairwise(cuts))))
    whole = [piece for piece in pieces if piece is not None and not any(piece.null_count().row(0))]
    return pl.concat(whole, rechunk=True).to_dict() if len(whole) == len(pieces) else None


def _number_types(record: bytes) -> dict[str, type[pl.DataType]]:
    """The name and type of each number's column, or none if the record holds anything else."""
    try:
        values = msgspec.json.decode(record, type=dict[str, int | float | list[float]])
    except ValueError:
        return {}
    types: dict[str, type[pl.DataType]] = {}
    for key, value in values.items():
        if isinstance(value, list):
            types |= {f"{key}[{index}]": pl.Float64 for index in range(len(value))}
        else:
            types[key] = pl.Int64 if key.endswith("id") and isinstance(value, int) else pl.Float64
    return types
