"""How far a workbook's sheets reach, found before they are parsed.

The parser holds the whole rectangle around a sheet's cells. One stray cell far away would have it ask for
hundreds of gigabytes, which ends the process without a message.
"""

import io
import re
import zipfile
from pathlib import Path

from recogstat.errors import InputError
from recogstat.tables.limits import check_table_size, check_unpacked_size

MOST_EMPTY_CELLS = 10_000_000
FEWEST_BYTES_PER_CELL = 15  # <c><v>1</v></c>
PARSER_BYTES_PER_CELL = 32

# A cell with content, as in <c r="B7" t="s">. One that is only formatted closes itself, or is closed at once.
FILLED_CELL = rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>(?!</)'
CELL_PAST_COLUMN_H = rb' r="([I-Z]|[A-Z]{2,3})\d+"[^>]*(?<!/)>(?!</)'


def check_extents(path: Path, content: bytes) -> None:
    """Refuse a workbook that unpacks out of all proportion, or that has a sheet too large to hold."""
    if not content.startswith(b"PK"):
        return  # an old .xls file has at most 256 columns and 65,536 rows
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked_size(path, sum(part.file_size for part in archive.infolist()), "Save the table as CSV.")
        for part in archive.infolist():
            if re.search(r"worksheets/[^/]+\.xml$", part.filename):
                _check_sheet(path, archive.read(part))


def _check_sheet(path: Path, xml: bytes) -> None:
    last_cell = re.match(rb"(?s).*" + FILLED_CELL, xml)
    if last_cell is None:
        return
    rows = int(last_cell[2])
    # Looking only past column H keeps this quick, and eight columns of any length can be held.
    letters = max({b"H", *re.findall(CELL_PAST_COLUMN_H, xml)}, key=_column_number)
    columns = _column_number(letters)
    if rows * columns - len(xml) // FEWEST_BYTES_PER_CELL > MOST_EMPTY_CELLS:
        raise InputError(
            f"{path}: a sheet reaches to {letters.decode()}{rows} but is nearly empty, which is past the limit of "
            f"{MOST_EMPTY_CELLS:,} empty cells. Delete the stray cells (Ctrl+End goes to the last), or copy the "
            "table to a new workbook."
        )
    check_table_size(rows, columns, str(path), other_bytes=rows * columns * PARSER_BYTES_PER_CELL)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
