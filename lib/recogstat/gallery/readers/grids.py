"""A matrix in a table, with or without ids along its edges."""

import re
from typing import NoReturn

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers.bare import bare_matrix
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.protocol import with_protocol
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.samples import Samples
from recogstat.gallery.scoring.sources import Matrix, spread_rows
from recogstat.tables import Table, as_text, simplify
from recogstat.tables.numbers import GAPS

FRACTION = r"[-+−]?\d*[.,]\d+([eE][-+]?\d+)?"
NUMBER = r"(?i)[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity|nan)"
PANDAS_INDEX = "__index_level_0__"
ROWS_JUDGED = 200


def is_number(cell: str | None) -> bool:
    return re.fullmatch(NUMBER, (cell or "").strip()) is not None


def first_row(table: Table) -> list[str]:
    return _texts(pl.Series(table.frame.row(0), dtype=pl.String))


def _texts(cells: pl.Series) -> list[str]:
    return as_text(cells).fill_null("").to_list()


def read(table: Table, options: Options) -> Contents:
    if table.headed:
        return _under_headings(table, options)
    across, down = first_row(table), _texts(table.frame[1:, 0])
    body, columns = table.take(slice(1, None)), table.frame.columns
    if _lacks_corner(across):
        across = ["", *across[:-1]]
    corner = across[0]
    if not corner:
        across = _without_r_prefix(across, down)
    if is_number(corner) and all(is_number(cell) or not cell for cell in across + down):
        return bare_matrix(Matrix(_numbers(table, columns), options.distance), options, table.name)
    if min(table.frame.shape) < 2:
        raise InputError(f"{table.name}: there are ids but no scores. Give a row of scores for each probe.")
    if corner and _has_fractions(across[1:]):
        return _with_one_edge(_numbers(table, columns[1:]), [corner, *down], table, options)
    edges_meet = bool(set(across[1:]) & set(down))
    if all(across) and is_number(down[0]) and not edges_meet and (len(body) == len(across) or options.labels):
        return _with_one_edge(_numbers(body, columns), across, table, options)
    if not (options.mask or options.probe_list or options.labels):
        if corner and not edges_meet:
            _refuse_unknown_layout(table, across)
        _refuse_embeddings(body, across, down)
    if "" in across[1:]:
        table.fail(0, f"column {across.index('', 1) + 1} has no id. Fill it in.")
    return _with_both_edges(body, dict(zip(columns, across)), options)


def _has_fractions(cells: list[str]) -> bool:
    return any(re.fullmatch(FRACTION, cell) for cell in cells)


def _lacks_corner(across: list[str]) -> bool:
    """R writes one heading fewer than there are columns."""
    return bool(across[0]) and not across[-1] and not _has_fractions(across)


def _without_r_prefix(across: list[str], down: list[str]) -> list[str]:
    """R puts an X before a heading that starts with a digit, and heads unnamed columns V1, V2 and so on."""
    bare = [re.sub(r"^[VX](?=\d)", "", heading) for heading in across]
    return bare if set(bare[1:]) == set(down) else across


def _under_headings(table: Table, options: Options) -> Contents:
    """A data frame or a Parquet file, whose first column or index holds the probes' ids."""
    first = PANDAS_INDEX if PANDAS_INDEX in table.frame.columns else table.frame.columns[0]
    others = [heading for heading in table.frame.columns if heading != first]
    if not set(_texts(table.frame[first].cast(pl.String, strict=False))) & set(others):
        _refuse_unknown_layout(table, table.frame.columns)
    return _with_both_edges(table, {heading: heading for heading in (first, *others)}, options)


def _refuse_unknown_layout(table: Table, headings: list[str]) -> NoReturn:
    has_probes = table.has("probe") or any(simplify(heading) == "probesubject" for heading in headings)
    missing = "gallery_subject" if has_probes else "probe_subject"
    raise InputError(
        f"{table.name}: no {missing} column among {examples(headings, 12)}. Give one pair a row, under the headings "
        f"probe_subject, gallery_subject and score, or point to yours with --columns {missing}=NAME. For embeddings "
        "write --columns label=NAME. A matrix needs the same ids along both edges."
    )


def _with_one_edge(scores: Array, ids: list[str], table: Table, options: Options) -> Contents:
    """The other edge has the same ids if the matrix is square."""
    table.use(*table.frame.columns)
    if scores.shape[0] != scores.shape[1] and not options.labels:
        raise InputError(
            f"{table.name}: the rows have ids but the columns have none. Add a first line with the gallery's ids or, "
            "if these are embeddings, with the headings label,0,1,2 and so on."
        )
    return _contents(scores, ids, ids, options, table.name)


def _contents(scores: Array, probe_ids: list[str], gallery_ids: list[str], options: Options, place: str) -> Contents:
    matrix = Matrix(scores, options.distance)
    if options.labels:  # they take the place of the ids
        return bare_matrix(matrix, options, place)
    return with_protocol(FullInput(matrix, Samples(probe_ids), Samples(gallery_ids)), options, place)


def _with_both_edges(body: Table, heading_of: dict[str, str], options: Options) -> Contents:
    """`heading_of` gives each column's heading. The first column holds the probes' ids."""
    first, *columns = heading_of
    # pandas may have put its row numbers before the ids.
    if not heading_of[first] and (_is_text(body.frame[columns[0]]) or heading_of[columns[0]] == "Unnamed: 0"):
        first, *columns = columns
    body.use(first)
    probe_ids = _texts(body.frame[first])
    body.refuse(np.array(probe_ids) == "", lambda _: "the probe's id is empty. Fill it in.")
    probed = set(probe_ids)
    columns = [each for each in columns if heading_of[each] in probed or not _is_text(body.frame[each])]
    if not columns:
        _refuse_unknown_layout(body, list(heading_of.values()))
    gallery_ids = [heading_of[each] for each in columns]
    _refuse_numbered_copies(set(gallery_ids), probed, body)
    is_blank = body.frame[columns].select(pl.all_horizontal(pl.all().is_null())).to_series()
    body.refuse(
        is_blank.to_numpy() & ~np.isin(probe_ids, gallery_ids),
        lambda row: (
            f"{probe_ids[row][:80]!r} has no mate and no scores. Delete the line, or fill it with NaN if it is a probe."
        ),
    )
    return _contents(_numbers(body, columns), probe_ids, gallery_ids, options, body.name)


def _refuse_numbered_copies(gallery_ids: set[str], probed: set[str], body: Table) -> None:
    for heading in sorted(gallery_ids - probed):
        subject = heading.removesuffix(".1")
        if subject in probed and subject in gallery_ids:
            raise InputError(
                f"{body.name}: {examples([heading])} looks like a second column of {examples([subject])}, renamed by "
                "pandas or R. Head all of a subject's columns with its id or, if these are two subjects, rename one."
            )


def _is_text(column: pl.Series) -> bool:
    """Whether a column holds words and no number, as one of notes does."""
    if column.dtype != pl.String or is_number(column[0]):
        return False
    cells = [cell for cell in _texts(column) if cell.lower() not in GAPS]
    return bool(cells) and not any(map(is_number, cells))


def _numbers(body: Table, columns: list[str]) -> Array:
    first, last = body.frame[columns[0]], body.frame[columns[-1]]
    if last.null_count() == 1:
        body.refuse(
            last.is_null() & first.is_not_null(),
            lambda _: "the row is cut short. Complete it, with NaN where there is no score.",
        )
    return body.matrix(columns, gaps=True)


def _refuse_embeddings(body: Table, across: list[str], probe_ids: list[str]) -> None:
    """Pandas numbers the columns of embeddings from 0, and their labels may be numbers too."""
    corner, *gallery_ids = across
    numbered = gallery_ids == [str(column) for column in range(len(gallery_ids))]
    if not numbered or simplify(corner).startswith(("probe", "query")):
        return
    if len(set(probe_ids)) < len(probe_ids) and not mates_stand_out(body, gallery_ids):
        raise InputError(
            f"{body.name}: the columns are numbered, and a row's own column is like any other, so these may be "
            "embeddings. If so, head the first column label. If they are scores, head it probe."
        )


def mates_stand_out(body: Table, gallery_ids: list[str]) -> bool:
    """Whether, read as a matrix with the probes' ids first, the mates are mostly among the highest or the lowest."""
    tried = body.take(spread_rows(len(body), ROWS_JUDGED))
    column_of = {name: column for column, name in enumerate(gallery_ids)}
    column = np.array([column_of.get(name, -1) for name in _texts(tried.frame.to_series(0))])
    if np.mean(column >= 0) < 0.25:
        return False
    scores = tried.matrix(tried.frame.columns[1:], gaps=True)[column >= 0]
    mate = scores[np.arange(len(scores)), column[column >= 0], None]
    lead = np.mean(scores < mate, axis=1) - np.mean(scores > mate, axis=1)
    # By chance a lead is uniform from -1 to 1, and the rows of one subject have much the same.
    subjects = len(np.unique(column[column >= 0]))
    return bool(abs(lead.mean()) > min(4 / (3 * subjects) ** 0.5, 0.5))
