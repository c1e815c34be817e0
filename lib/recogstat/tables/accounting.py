"""What became of a study's tables, once all are read: what went unused, and what was used twice."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from recogstat.errors import InputError, examples, nearest
from recogstat.read_log import ReadLog
from recogstat.tables.cells import Sheet
from recogstat.tables.headings import Renames, Spellings, parse_renames
from recogstat.tables.table import Table

MOST_COLUMNS_NAMED = 30


def check_renames(renames: Renames, spellings: Spellings, tables: Sequence[Table]) -> None:
    """Stop if `--columns` names a heading that none of the tables has."""
    for plain, heading in parse_renames(renames, spellings):
        if not any(plain in table.renamed | table.dismissed for table in tables):
            headings = dict.fromkeys(each for table in tables for each in table.frame.columns)
            raise InputError(f"--columns {plain}={heading}: no file has that column. {nearest(heading, headings)}")


def check_sheets(tables: Mapping[str, Table]) -> None:
    """Stop if one sheet was read for two roles. `tables` holds each table under its role."""
    role_of_sheet: dict[tuple[Path, str], str] = {}
    for role, table in tables.items():
        if table.sheet is None:
            continue
        first_role = role_of_sheet.setdefault(_identity(table.sheet, table.sheet.name), role)
        if first_role != role:
            raise InputError(
                f"{table.sheet.workbook}: the sheet {table.sheet.name!r} would be read as both the {first_role} and "
                f"the {role}. Give each a sheet of its own, named {first_role!r} and {role!r}, or a file of its own."
            )


def log_of(tables: Iterable[Table]) -> ReadLog:
    """The columns and sheets that went unused, and the choices made among them. Call it when all is read.

    Examples
    --------
    >>> from recogstat.tables import read_table
    >>> table = read_table({"image": ["a"], "scene": ["north"]}, {"image": "scene"}, role="targets")
    >>> _ = table.ids("image")
    >>> log_of([table]).unused
    ("column 'scene' of targets",)
    >>> log_of([table]).notes
    ("In targets, the image is taken from the column 'image', not from 'scene'.",)
    """
    tables = list(tables)
    log = _unused_sheets([table.sheet for table in tables if table.sheet])
    for table in tables:
        log += ReadLog(unused=_unused_columns(table), notes=_choices(table))
    return log


def _identity(sheet: Sheet, name: str) -> tuple[Path, str]:
    return sheet.workbook.resolve(), name


def _unused_sheets(sheets: list[Sheet]) -> ReadLog:
    read = {_identity(sheet, sheet.name) for sheet in sheets}
    log = ReadLog()
    for sheet in sheets:
        left = [name for name in sheet.all_names if _identity(sheet, name) not in read]
        log += ReadLog(unused=tuple(f"sheet {name!r} of {sheet.workbook.name}" for name in left))
        namesakes = [name for name in left if name.casefold().startswith(sheet.name.casefold())]
        if namesakes:
            warning = (
                f"In {sheet.workbook.name}, the sheet {sheet.name!r} was read and {examples(namesakes)} was not. "
                "If they are parts of one table, put them on one sheet."
            )
            log += ReadLog(warnings=(warning,))
    return log


def _short_name(table: Table) -> str:
    """Without the folder, since a report is sent to other people."""
    if table.sheet and len(table.sheet.all_names) > 1:
        return f"{table.sheet.workbook.name}, sheet {table.sheet.name!r}"
    return Path(table.name).name


def _unused_columns(table: Table) -> tuple[str, ...]:
    headings = table.unused()
    if table.headed:
        entries = [f"column {heading!r}" for heading in headings[:MOST_COLUMNS_NAMED]]
    else:
        entries = [f"column {table.frame.columns.index(heading) + 1}" for heading in headings[:MOST_COLUMNS_NAMED]]
    if len(headings) > MOST_COLUMNS_NAMED:
        entries.append(f"{len(headings) - MOST_COLUMNS_NAMED:,} more columns")
    return tuple(f"{entry} of {_short_name(table)}" for entry in entries)


def _choices(table: Table) -> tuple[str, ...]:
    unused = table.unused()
    notes = []
    for plain, losers in table.passed_over.items():
        taken = [heading for heading in table.candidates.get(plain, []) if heading not in unused]
        ignored = [heading for heading in losers if heading in unused]
        if taken and ignored:
            notes.append(
                f"In {_short_name(table)}, the {plain.replace('_', ' ')} is taken from the column {examples(taken)}, "
                f"not from {examples(ignored)}."
            )
    return tuple(notes)
