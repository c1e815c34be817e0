"""How far a workbook's sheets reach, found before they are parsed.

The parser holds the whole rectangle around a sheet's cells. One stray cell far away would have it ask for
hundreds of gigabytes, which ends the process without a message.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from recogstat.errors import InputError
from recogstat.tables.limits import check_memory, check_unpacked_size

MOST_EMPTY_CELLS = 10_000_000
FEWEST_BYTES_PER_CELL = 15  # <c><v>1</v></c>
PARSER_BYTES_PER_CELL = 48

# The rest of a cell's tag, if the cell has content. One that is only formatted closes itself, or is closed at once.
HAS_CONTENT = rb"[^>]*(?<!/)>(?!</)"
LAST_CELL = rb'(?s).* r="[A-Z]{1,3}(\d+)"' + HAS_CONTENT
CELL_PAST_COLUMN_H = rb' r="([I-Z]|[A-Z]{2,3})\d+"' + HAS_CONTENT


@dataclass(frozen=True)
class Extent:
    """The last row and the last column that hold anything, counted from 1."""

    rows: int
    columns: int

    @property
    def cells(self) -> int:
        return self.rows * self.columns


def check_extents(path: Path, content: bytes) -> None:
    """Refuse a workbook that unpacks out of all proportion, or whose sheets are too large to hold."""
    if not content.startswith(b"PK"):
        return  # an old .xls file has at most 256 columns and 65,536 rows
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        check_unpacked_size(path, unpacked, "Save the table as CSV.")
        extents = list(_extents(archive))

    cells = sum(extent.cells for extent in extents)
    if cells - unpacked // FEWEST_BYTES_PER_CELL > MOST_EMPTY_CELLS:
        largest = max(extents, key=lambda extent: extent.cells)
        raise InputError(
            f"{path}: a sheet reaches to row {largest.rows:,} and column {largest.columns:,}, which is past the limit "
            f"of {MOST_EMPTY_CELLS:,} empty cells. Delete the stray cells (Ctrl+End goes to the last), or copy the "
            "table to a new workbook."
        )
    check_memory(cells * PARSER_BYTES_PER_CELL, str(path), "Save the table as CSV or Parquet.")


def _extents(archive: zipfile.ZipFile) -> Iterator[Extent]:
    for name in archive.namelist():
        if re.search(r"worksheets/[^/]+\.xml$", name):
            yield _excel_extent(archive.read(name))
        elif name == "content.xml":
            with archive.open(name) as xml:
                yield from _open_document_extents(xml)


def _excel_extent(xml: bytes) -> Extent:
    """Each cell has its address, as in <c r="B7">. The sheet's own statement of its size counts formatting too."""
    last_cell = re.match(LAST_CELL, xml)
    if last_cell is None:
        return Extent(0, 0)
    # Looking only past column H keeps this quick, and eight columns of any length are within the limit.
    columns = max(map(_column_number, {b"H", *re.findall(CELL_PAST_COLUMN_H, xml)}))
    return Extent(int(last_cell[1]), columns)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _open_document_extents(xml: IO[bytes]) -> Iterator[Extent]:
    """Cells have no address here, and a run of equal rows or cells is written once."""
    extent = Extent(0, 0)
    row = 0
    for _, element in ElementTree.iterparse(xml):
        if element.tag.endswith("}table-row"):
            row += _repeats(element)
            column = 0
            for cell in element:
                column += _repeats(cell)
                if any(name.endswith("}value-type") for name in cell.attrib):
                    extent = Extent(row, max(extent.columns, column))
            element.clear()
        elif element.tag.endswith("}table"):
            yield extent
            extent = Extent(0, 0)
            row = 0


def _repeats(element: ElementTree.Element) -> int:
    return next((int(value) for name, value in element.attrib.items() if name.endswith("-repeated")), 1)
