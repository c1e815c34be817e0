"""Files that say which pairs are mates: a BEE mask, a boolean array, or a list of true pairs."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers.array_names import NamedArrays
from recogstat.gallery.readers.bee_files import is_bee, read_bee_file
from recogstat.gallery.readers.containers import holds_arrays
from recogstat.gallery.readers.spellings import TABLE_SPELLINGS
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.pairs import MATE, NON_MATE, mask_codes
from recogstat.gallery.scoring.samples import Samples, positions, text_array
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, check_memory, check_spelling, log_of, read_table
from recogstat.words import count

SPELLINGS = {
    "probe": f"{TABLE_SPELLINGS['probe']} | probe_subject",
    "template": f"{TABLE_SPELLINGS['template']} | mate gallery_subject subject {TABLE_SPELLINGS['probe_subject']}",
    "is_mate": TABLE_SPELLINGS["is_mate"] + " label match is_match",
}


def read_mask(path: Path, given: FullInput) -> tuple[Array, ReadLog]:
    """`MATE`, `NON_MATE` or `SKIPPED` for each pair of the checked scores."""
    rows, columns = given.source.shape
    check_memory(rows * columns, str(path), "Give ids instead of a mask.")
    log = ReadLog(files=(path,))
    if holds_arrays(path):
        named = NamedArrays.of(path)
        values = named.load_sole("mask")
        log += named.log()
        if values.shape[1:] != (2,) or values.shape == (rows, columns):
            return mask_codes(values, str(path)), log
        pairs = pl.DataFrame(dict(zip(("probe", "template"), text_array(values).T)))
    elif path.suffix.lower() == ".mask" or is_bee(path):
        return mask_codes(read_bee_file(path, "mask").values, str(path)), log
    else:
        table = read_table(path, SPELLINGS, role="mask")
        if not table.headed and table.frame.width > 2:
            return _grid(table, given), log
        pairs = _true_pairs(table)
        log += log_of([table])
    mask, unmatched = _mark(pairs, given, path)
    return mask, log + unmatched


def read_true_pairs(path: Path) -> tuple[pl.DataFrame, ReadLog]:
    """The columns `probe` and `template`, as text."""
    table = read_table(path, SPELLINGS, role="mask")
    return _true_pairs(table), ReadLog(files=(path,)) + log_of([table])


def _grid(table: Table, given: FullInput) -> Array:
    """A flag for each score. A first row and column beyond those say whose the others are."""
    rows, columns = given.source.shape
    if table.frame.shape in ((rows, columns), (columns, rows)):
        return _flags(table, table.frame.columns)
    if table.frame.shape != (rows + 1, columns + 1):
        raise InputError(
            f"{table.name}: this table is {len(table):,} × {table.frame.width:,}, and the scores {rows:,} × "
            f"{columns:,}. Give 1 or 0 for each score, or one true pair a line, as a probe and a template."
        )
    codes = _flags(table.take(slice(1, None)), table.frame.columns[1:])
    down = _order(table.frame[1:, 0], given.probes, table.name)
    across = _order(pl.Series(table.frame.row(0)[1:]), given.templates, table.name)
    return codes[np.ix_(down, across)]


def _flags(table: Table, columns: list[str]) -> Array:
    words = pl.col(columns).str.strip_chars().str.to_lowercase().replace({"true": "1", "false": "0"})
    return mask_codes(replace(table, frame=table.frame.select(words)).matrix(columns), table.name)


def _order(edge: pl.Series, side: Samples, place: str) -> Array:
    """Where each sample of the scores stands along an edge of the mask."""
    ids, in_order = as_text(edge).to_numpy().astype(str), np.arange(len(edge))
    if np.array_equal(ids, text_array(in_order)) and side.subjects is None:  # pandas numbered them
        return in_order
    for own in (side.names, side.subjects):
        if np.array_equal(ids, own):
            return in_order
        if own is not None and np.array_equal(np.unique(ids), np.sort(own)):
            return positions(own, ids)
    raise InputError(f"{place}: the ids {examples(ids)} are not those of the scores. Give theirs, or none.")


def _true_pairs(table: Table) -> pl.DataFrame:
    if not table.headed:
        if table.frame.width != 2:
            raise InputError(f"{table.name}: give one true pair a line, as a probe and a template.")
        table = table.assign(dict(zip(("probe", "template"), table.frame.columns)))
    if table.has("is_mate"):
        table = table.take(table.flags("is_mate"))
    pairs = pl.DataFrame({side: as_text(table.column(side)) for side in ("probe", "template")})
    return pairs.filter(pl.col("template") != "")  # a probe with no template beside it has no mate


def _mark(pairs: pl.DataFrame, given: FullInput, path: Path) -> tuple[Array, ReadLog]:
    rows = _keys(pairs["probe"], given.probes, path).rename({"key": "probe", "index": "row"})
    columns = _keys(pairs["template"], given.templates, path).rename({"key": "template", "index": "column"})
    marked = pairs.join(rows, on="probe").join(columns, on="template")
    mask = np.full(given.source.shape, NON_MATE, np.uint8)
    mask[marked["row"].to_numpy(), marked["column"].to_numpy()] = MATE
    absent = pairs.join(marked, on=["probe", "template"], how="anti")
    if absent.is_empty():
        return mask, ReadLog()
    warning = (
        f"The scores lack a sample of {count(len(absent), 'true pair')} in {path.name}, such as "
        f"{examples(absent.row(0))}. Those pairs are left out. Score them if they should count."
    )
    return mask, ReadLog(warnings=(warning,))


def _keys(listed: pl.Series, side: Samples, path: Path) -> pl.DataFrame:
    """The samples' names, or their subjects if the true pairs speak of those, each with its position."""
    choices = [pl.Series("key", ids) for ids in (side.names, side.subjects) if ids is not None]
    if not choices:
        raise InputError(
            f"{path}: true pairs need ids, and the scores have none. Give --probe-list and --gallery-list, or a mask "
            "with true or false for each score."
        )
    keys = max(choices, key=lambda each: listed.is_in(each.implode()).sum())
    check_spelling(listed, keys, str(path), "the scores")
    if not listed.is_in(keys.implode()).any():
        raise InputError(
            f"{path}: no {listed.name} here is in the scores: {examples(listed)} against {examples(keys)}. "
            "List each true pair as the probe's id, then the template's."
        )
    return keys.to_frame().with_row_index()
