"""Scores in a table: one pair a row (bob's files too), or a matrix with or without ids along its edges."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.samples import positions
from recogstat.gallery.scoring.scores import Scores
from recogstat.tables import Renames, Table, as_text, check_renames, factorized, read_table, simplify

SPELLINGS = {
    "probe_subject": "probe_subject_id query_subject query_subject_id probe_identity probe_label real_id",
    "gallery_subject": "gallery_subject_id bio_ref_subject_id reference_subject reference_subject_id target_subject "
    "gallery_identity gallery_label claimed_id",
    "probe": "probe_id probe_key probe_template_id probe_sample probe_image query query_id",
    "template": "template_id gallery gallery_id bio_ref_template_id bio_ref_key gallery_sample gallery_image reference "
    "reference_id",
    "score": "similarity similarity_score match_score distance",
}
BOB = {
    4: ("gallery_subject", "probe_subject", "probe", "score"),
    5: ("gallery_subject", "template", "probe_subject", "probe", "score"),
}


def read_tabular(source: Any, distance: bool, renames: Renames) -> Scores:
    table = read_table(source, SPELLINGS, renames, role="scores")
    check_renames(renames, SPELLINGS, [table])
    if not len(table):
        raise InputError(f"{table.name}: there are no scores. Give one row for each probe and gallery subject.")
    if table.headed:
        return from_pairs(table, distance)
    if not is_bob(table):
        return from_grid(table, distance)
    table.candidates = {plain: [heading] for plain, heading in zip(BOB[table.frame.width], table.frame.columns)}
    table.refuse(table.frame[:, -1].is_null(), lambda _: f"fewer than {table.frame.width} columns. Complete the line.")
    return from_pairs(table, distance)


def is_bob(table: Table) -> bool:
    """Unlike a matrix of that width, bob's first cell comes again below it, or all lines are of one probe."""
    cells, first = table.frame, table.frame.row(0)
    if table.separator not in (" ", "\t") or cells.width not in BOB or not (first[0] and is_number(first[-1])):
        return False
    if len(cells) <= cells.width and all(map(is_number, cells.row(-1))):
        return False
    return bool((cells[1:, 0] == first[0]).any()) or cells[:, -2].n_unique() == 1


def is_number(cell: str | None) -> bool:
    return pl.Series([(cell or "").strip().replace(",", ".")]).cast(pl.Float64, strict=False)[0] is not None


def from_pairs(table: Table, distance: bool) -> Scores:
    values = table.numbers("score", gaps=True)
    probe_ids, probe_names, row = samples(table, "probe_subject", "probe")
    gallery_ids, template_names, column = samples(table, "gallery_subject", "template")
    if (turn := repeats(row * len(gallery_ids) + column)) is not None:
        # Where every named probe meets a subject equally often, those are the subject's templates.
        if probe_names is None or template_names is not None or np.ptp(np.bincount(row)):
            table.refuse(
                turn > 0,
                lambda at: (
                    f"{str(probe_ids[row[at]])!r} is scored against {str(gallery_ids[column[at]])!r} a second time. "
                    "Delete the repeat, or tell the samples apart with probe and template columns."
                ),
            )
        templates, column = np.unique(column * (turn.max() + 1) + turn, return_inverse=True)
        gallery_ids = gallery_ids[templates // (turn.max() + 1)]
    # A sample's comparison with itself may be absent. Counting comes first, so a sparse table takes no memory.
    itself = np.full(len(probe_ids), -1)
    if probe_names is not None and template_names is not None:
        itself = positions(probe_names, template_names)
    scored = np.bincount(row[column != itself[row]], minlength=len(probe_ids)) + (itself >= 0)
    for probe in np.flatnonzero(scored < len(gallery_ids))[:1]:
        absent = np.setdiff1d(np.arange(len(gallery_ids)), [*column[row == probe], itself[probe]])[0]
        table.fail(
            (row == probe).argmax(),
            f"this probe, of subject {str(probe_ids[probe])!r}, has no score against {str(gallery_ids[absent])!r}. "
            "A missing pair would count as a win. "
            "Score every pair, or write -inf (inf for a distance) where it should rank last.",
        )
    matrix = np.full((len(probe_ids), len(gallery_ids)), np.nan)
    matrix[row, column] = values
    scores = Scores.from_matrix(
        matrix,
        probe_ids,
        gallery_ids,
        probe_samples=probe_names,
        gallery_samples=template_names,
        distance=distance or simplify(table.column("score").name) == "distance",
        name=table.name,
    )
    return replace(scores, read_counts={"rows": len(table)})


def samples(table: Table, subject: str, sample: str) -> tuple[Array, Array | None, Array]:
    """Each distinct sample's subject and name, and each row's sample."""
    if not table.has(subject) and table.has(sample):
        table.candidates[subject] = table.candidates.pop(sample)
    subjects, code = table.ids(subject)
    if not table.has(sample):
        return np.array(subjects.to_list()), None, code
    # Several columns may name a sample, as in bob's files. Rows that differ in any of them differ.
    for heading in table.candidates[sample]:
        names, part = replace(table, candidates={sample: [heading]}).ids(sample)
        distinct, spread = factorized(pl.Series(code * len(names) + part))
        code = spread(np.argsort(np.argsort(distinct.to_numpy())))
    one_row = np.empty(code.max() + 1, np.int64)
    one_row[code] = np.arange(len(code))
    return np.array(as_text(table.column(subject)[one_row]).to_list()), np.array(names[part[one_row]].to_list()), code


def repeats(pair: Array) -> Array | None:
    """How often each row's pair has come before, or None if no pair repeats."""
    if np.diff(np.sort(pair)).all():
        return None
    return pl.DataFrame({"pair": pair}).select(pl.int_range(pl.len()).over("pair")).to_series().to_numpy()


def from_grid(table: Table, distance: bool) -> Scores:
    across = as_text(pl.Series(table.frame.row(0), dtype=pl.String)).fill_null("").to_list()
    down = as_text(table.frame[1:, 0]).fill_null("").to_list()
    if across[0] and not across[-1]:  # R leaves the corner out
        across = ["", *across[:-1]]
    filler = across[0] == "0" and len(set(down)) > 2 and down == across[1:] and all(map(str.isdigit, down))
    filler = filler and len(set(down)) == len(down) and table.frame[1, 1] != "0"
    numbered = len(across) > 2 and across == [str(column) for column in range(len(across))]
    only_headed = not is_number(across[0]) and len(down) == len(across) and all(across) and not set(across) & set(down)
    if not filler and (numbered or (only_headed and is_number(down[0]))):  # as pandas writes it without its index
        ids = None if numbered else across
        body = replace(table, frame=table.frame[1:], place=lambda row: table.place(row + 1))
        return Scores.from_matrix(grid_numbers(body), ids, ids, distance=distance, name=table.name)
    if is_number(across[0]) and not filler:
        return Scores.from_matrix(grid_numbers(table), distance=distance, name=table.name)
    if across[0] and not set(across[1:]) & set(down):
        table.column("probe_subject")  # no matrix either, so say which column is missing
    if min(table.frame.shape) < 2:
        raise InputError(f"{table.name}: there are ids but no scores. Give a row of scores for each probe.")
    body = replace(table, frame=table.frame[1:, 1:], place=lambda row: table.place(row + 1))
    body.refuse(np.array(down) == "", lambda _: "the probe's id is empty. Fill it in.")
    body.refuse(
        body.frame.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy() & ~np.isin(down, across),
        lambda row: (
            f"{down[row][:80]!r} has no mate and no scores. Delete the line, or fill it with NaN if it is a probe."
        ),
    )
    if "" in across[1:]:
        table.fail(0, f"column {across.index('', 1) + 1} has no id. Fill it in.")
    body.refuse(
        (body.frame[:, -1].is_null() & body.frame[:, 0].is_not_null()).to_numpy()
        & (body.frame[:, -1].null_count() == 1),
        lambda _: "the row is cut short. Complete it, with NaN where there is no score.",
    )
    return Scores.from_matrix(grid_numbers(body), down, across[1:], distance=distance, name=table.name)


def grid_numbers(table: Table) -> Array:
    """All cells at once, as one long column."""
    cells = pl.concat([column.alias("score") for column in table.frame], rechunk=True).to_frame()
    stacked = replace(
        table, frame=cells, candidates={"score": ["score"]}, place=lambda at: table.place(at % len(table))
    )
    return np.ascontiguousarray(stacked.numbers("score", gaps=True).reshape(-1, len(table)).T)
