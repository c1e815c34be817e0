"""Any table: one pair a row, candidate lists, one embedding a row, or a matrix."""

from dataclasses import replace
from typing import Any

import polars as pl

from recogstat.errors import InputError
from recogstat.gallery.readers import candidate_tables, embedding_tables, grids, pair_tables
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.grids import FRACTION, is_number
from recogstat.gallery.readers.spellings import TABLE_SPELLINGS, bears_on_result
from recogstat.tables import Table, check_renames, log_of, read_table, simplify

# Files with no header, by their number of columns: pyeer's, and bob's two.
HEADERLESS = {
    3: ("probe", "template", "score"),
    4: ("gallery_subject", "probe_subject", "probe", "score"),
    5: ("gallery_subject", "template", "probe_subject", "probe", "score"),
}
PAIR_COLUMNS = ("probe_subject", "probe", "gallery_subject", "template")
SYSTEM_HEADINGS = ("system", "algorithm", "matcher", "method", "model", "vendor", "metric", "fold", "run")
ONE_TO_ONE = (
    "this looks like a list of one-to-one trials, which is not read here. For verification (EER, DET), use "
    "bob.measure or pyeer. For identification, score each probe against the whole gallery, under the headings "
    "probe_subject, gallery_subject and score."
)


def read(source: Any, options: Options) -> Contents:
    table = read_table(source, TABLE_SPELLINGS, options.columns, role="scores")
    if not len(table):
        raise InputError(f"{table.name}: there are no scores. Give one row for each probe and gallery subject.")
    if embedding_tables.holds_embeddings(table, options):
        if not table.headed:  # one known heading among numbered ones makes no header by itself
            table = read_table(source, TABLE_SPELLINGS, options.columns, role="scores", least=1)
        contents = embedding_tables.read(table, options)
    else:
        table = _with_known_layout(table, options)
        contents = _read_scores(table, options)
    check_renames(options.columns, TABLE_SPELLINGS, [table])
    _refuse_unread_columns(table)
    return replace(contents, log=contents.log + log_of([table]))


def _read_scores(table: Table, options: Options) -> Contents:
    has_probes = table.has("probe_subject") or table.has("probe")
    has_templates = table.has("gallery_subject") or table.has("template")
    if not table.has("score") and not (has_probes and has_templates):
        return grids.read(table, options)
    if not has_probes and not has_templates and (table.has("label") or table.has("is_mate")):
        raise InputError(f"{table.name}: {ONE_TO_ONE} --columns maps other headings to these.")
    _refuse_several_systems(table)
    if candidate_tables.holds_lists(table, options):
        return candidate_tables.read(table, options)
    return pair_tables.read(table, options)


def _refuse_several_systems(table: Table) -> None:
    """Their scores for one pair would be taken for those of a subject's several templates."""
    pair = {heading for plain in PAIR_COLUMNS for heading in table.candidates.get(plain, [])}
    for heading in table.unused():
        if simplify(heading) not in SYSTEM_HEADINGS or not pair or heading in pair:
            continue
        if table.frame.n_unique([*pair, heading]) > table.frame.n_unique([*pair]):
            raise InputError(
                f"{table.name}: pairs are scored again under another {heading}. Save each one's rows as a file of "
                f"its own or, if they are one system's templates, give --columns template={heading}."
            )


def _with_known_layout(table: Table, options: Options) -> Table:
    """A file of pairs with no header, with its columns named."""
    if table.headed:
        return table
    cells = table.frame
    if _is_list_of_pairs(table):
        table.refuse(cells[:, -1].is_null(), lambda _: f"fewer than {cells.width} columns. Complete the line.")
        return table.assign(dict(zip(HEADERLESS[cells.width], cells.columns)))
    if _is_list_of_trials(cells) and not (options.probe_list or options.labels):
        raise InputError(f"{table.name}: {ONE_TO_ONE}")
    return table


def _is_list_of_trials(cells: pl.DataFrame) -> bool:
    """A long, narrow table: of scores alone, of a label and a score, or with names where a matrix has numbers."""
    first, last = cells.row(0), cells.row(-1)
    if cells.width > 4 or len(cells) <= cells.width + 1 or first[0] is None:
        return False
    has_names = any(cell and not is_number(cell) for cell in last[1:])
    return cells.width <= 2 or (has_names and any(map(is_number, first)))


def _is_list_of_pairs(table: Table) -> bool:
    """Unlike a matrix of that width, its first id comes again below, or all its lines are of one probe."""
    cells, first = table.frame, table.frame.row(0)
    if cells.width not in HEADERLESS or not (first[0] and is_number(first[-1])):
        return False
    if len(cells) <= cells.width and all(map(is_number, cells.row(-1))):
        return False
    if cells.width == 3 and cells[:, 1].str.contains(f"^{FRACTION}$").any():
        return False
    if cells.width > 3 and table.separator not in (" ", "\t"):
        return False
    probe = cells[:, HEADERLESS[cells.width].index("probe")]
    return bool((cells[1:, 0] == first[0]).any()) or probe.n_unique() == 1 or not is_number(cells[-1, -2])


def _refuse_unread_columns(table: Table) -> None:
    if not table.headed or table.dismissed:
        return
    for heading in table.unused():
        if bears_on_result(heading):
            raise InputError(
                f"{table.name}: the column {heading!r} looks as if it says which pairs count, and would go unread. "
                "Map cameras with --columns probe_camera=NAME,gallery_camera=NAME, give other rules with --mask, "
                "or say that there are none with --columns camera=none."
            )
