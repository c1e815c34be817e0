"""A quick way through a JSON list whose records differ only in their numbers, as a detector's results do.

With commas for its colons and brackets, and a closing brace for a line's end, such a list is a CSV file. Polars parses
that on all cores and makes no Python object for a record, which is what a JSON decoder spends its time on.
"""

import re

import msgspec
import polars as pl

FIRST_RECORD = re.compile(rb"\s*\[\s*(\{[^{}]{1,5000}\})")
TO_COMMAS = bytes.maketrans(b":[]{", b",,,,")
SPACES = b" \t\r\n"
NUMBER_BYTES = b"0123456789+-.eE"


def uniform_records(content: bytes) -> dict[str, pl.Series] | None:
    """A column for each key, or for each item of its list. None unless all records have one layout and only numbers.

    Examples
    --------
    >>> columns = uniform_records(b'[{"id": 7, "bbox": [1, 2.5]}, {"id": 8, "bbox": [3, 4e2]}]')
    >>> {key: column.to_list() for key, column in columns.items()}
    {'id': [7, 8], 'bbox[0]': [1.0, 3.0], 'bbox[1]': [2.5, 400.0]}
    """
    first = FIRST_RECORD.match(content)
    numbers = _numbers_of(first[1]) if first else None
    if not first or not numbers:
        return None
    first_line = (b"[" + first[1]).translate(TO_COMMAS, SPACES)  # the bracket stands where later lines have a comma
    positions = [index for index, cell in enumerate(first_line[:-1].split(b",")) if cell and b'"' not in cell]
    text = content.translate(TO_COMMAS, SPACES)
    layout = first_line.translate(None, NUMBER_BYTES)
    skeleton = text.translate(None, NUMBER_BYTES)
    count = len(skeleton) // len(layout)
    if len(positions) != len(numbers) or skeleton != layout * count + b",":
        return None

    schema: dict[str, type[pl.DataType]] = {str(index): pl.String for index in range(first_line.count(b",") + 1)}
    for position, (key, value) in zip(positions, numbers.items()):
        schema[str(position)] = pl.Int64 if key.endswith("id") and isinstance(value, int) else pl.Float64
    lines = pl.scan_csv(text, has_header=False, eol_char="}", quote_char=None, schema=schema, missing_columns="insert")
    try:
        frame = lines.select(map(str, positions)).collect().head(count).rechunk()
    except pl.exceptions.PolarsError:
        return None
    return None if any(frame.null_count().row(0)) else dict(zip(numbers, frame))


def _numbers_of(record: bytes) -> dict[str, int | float] | None:
    try:
        values = msgspec.json.decode(record, type=dict[str, int | float | list[float]])
    except ValueError:
        return None
    numbers: dict[str, int | float] = {}
    for key, value in values.items():
        if isinstance(value, list):
            numbers |= {f"{key}[{index}]": item for index, item in enumerate(value)}
        else:
            numbers[key] = value
    return numbers
