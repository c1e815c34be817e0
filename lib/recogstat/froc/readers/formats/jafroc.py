"""A JAFROC workbook: a reader study's truth, and its ratings of lesions and of false alarms, on three sheets.

The older layout has three columns of truth. The newer adds who read each case, and the study's design.
"""

from itertools import product

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.readers.layer import Layer, fixed_table, listing_of
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, as_text, is_workbook, read_sheets, sheet_names

SHEETS = {"truth": ("truth",), "hits": ("tp", "ll"), "false alarms": ("fp", "nl")}
LAYOUTS = {
    "truth": ("image", "lesion", "weight"),
    "hits": ("reader", "modality", "image", "lesion", "score"),
    "false alarms": ("reader", "modality", "image", "score"),
}
SPELLINGS = {
    "image": "case_id",
    "lesion": "lesion_id",
    "weight": "",
    "reader": "reader_id",
    "modality": "modality_id",
    "score": "tp_rating fp_rating ll_rating nl_rating rating",
    "paradigm": "",
}


def owns(source: Source) -> bool:
    if source.file_suffix is None or not is_workbook(source.path):
        return False
    names = {name.strip().lower() for name in sheet_names(source.path)}
    return all(names.intersection(spellings) for spellings in SHEETS.values())


def read(source: Source) -> Layer:
    sheets = read_sheets(source.path, SPELLINGS, least=1)
    truth, hits, false_alarms = (_sheet(source, sheets, kind) for kind in SHEETS)
    _check_design(truth)
    targets = _targets(truth)
    if source.role != "detections":
        return targets
    _check_hits(hits, targets.table)
    table = _marks(source, hits, false_alarms, _blank_readings(truth))
    return Layer(table, "JAFROC", targets=targets, other_tables=(hits, false_alarms))


def _sheet(source: Source, sheets: dict[str, Table], kind: str) -> Table:
    """Older workbooks name their columns freely, so an unknown heading goes by its position."""
    layout = LAYOUTS[kind]
    table = next((table for name, table in sheets.items() if name.strip().lower() in SHEETS[kind]), None)
    if table is None or not table.headed or table.frame.width < len(layout):
        raise InputError(
            f"{source.path}: the sheet of {kind} lacks its header. Give it the columns {', '.join(layout)}."
        )
    taken = {heading for found in table.candidates.values() for heading in found}
    by_position = zip(layout, table.frame.columns)
    return table.assign({plain: name for plain, name in by_position if not table.has(plain) and name not in taken})


def _check_design(truth: Table) -> None:
    if truth.has("paradigm"):
        words = as_text(truth.column("paradigm")).fill_null("").str.to_uppercase()
        truth.refuse(
            ~words.is_in(["", "FROC", "ROC", "FCTRL", "CROSSED", "FACTORIAL"]),
            lambda row: f"the design {words[row]!r} is not read. Give a study in which every reader read every case.",
        )
    if truth.has("reader", "modality") and len(truth):
        for plain in ("reader", "modality"):
            listed = _listed(truth, plain)
            truth.refuse(
                listed != listed.first(),
                lambda _: "not every reader read every case in every modality. Give a study in which they did.",
            )


def _listed(truth: Table, plain: str) -> pl.Series:
    """The newer layout's lists of ids, sorted and without spaces."""
    text = as_text(truth.column(plain)).fill_null("").str.replace_all(r"\s*,\s*", ",")
    return text.str.split(",").list.sort().list.join(",")


def _blank_readings(truth: Table) -> pl.DataFrame:
    """A blank row for each reading that the truth declares, which keeps one with no mark in the study."""
    rows = []
    if truth.has("reader", "modality") and len(truth):
        readers, modalities = (filter(None, _listed(truth, plain)[0].split(",")) for plain in ("reader", "modality"))
        rows = list(product(readers, modalities, [truth.ids("image")[0][0]]))
    return pl.DataFrame(rows, dict.fromkeys(["reader", "modality", "image"], pl.String), orient="row")


def _keys(table: Table, *plain: str) -> pl.DataFrame:
    columns = {}
    for name in plain:
        ids, positions = table.ids(name)
        columns[name] = ids.gather(positions)
    return pl.DataFrame(columns)


def _targets(truth: Table) -> Layer:
    """Lesion 0 stands for a case that has none."""
    keys = _keys(truth, "image", "lesion")
    truth.refuse(~keys.to_struct().is_first_distinct(), lambda _: "this lesion is listed twice. List it once.")
    _, case = truth.ids("image")
    is_lesion = truth.numbers("lesion") != 0
    truth.refuse(
        ~is_lesion & (np.bincount(case)[case] > 1),
        lambda _: "lesion 0 says that the case has none, but other rows give it some. Delete one or the other.",
    )
    lesions = truth.take(is_lesion)
    table = lesions.with_columns({"weight": _weights(lesions, case[is_lesion])})
    table = table.assign({"reader": None, "modality": None})
    return Layer(table, "JAFROC", listing=listing_of(truth.name, keys["image"].unique(maintain_order=True)))


def _weights(lesions: Table, case: Array) -> Array:
    """Weights that are all 0 stand for equal shares. Others must add up to 1, but for their rounding."""
    weights = lesions.numbers("weight")
    totals = np.bincount(case, weights)[case]
    lesions.refuse(
        (weights < 0) | ((totals != 0) & (np.abs(totals - 1) > 0.0100001)),
        lambda row: f"the case's weights add up to {totals[row]:g}. Give shares of 1, or all 0 for equal shares.",
    )
    weights = np.where(totals == 0, 1, weights)
    return weights / np.bincount(case, weights)[case]


def _check_hits(hits: Table, targets: Table) -> None:
    keys = _keys(hits, "reader", "modality", "image", "lesion")
    known = _keys(targets, "image", "lesion").to_struct()
    hits.refuse(
        ~keys["image", "lesion"].to_struct().is_in(known.implode()),
        lambda row: f"the truth has no lesion {keys['lesion'][row]} in case {keys['image'][row]}. Mend either sheet.",
    )
    hits.refuse(~keys.to_struct().is_first_distinct(), lambda _: "the reader rated this lesion twice. Keep one rating.")


def _marks(source: Source, hits: Table, false_alarms: Table, blanks: pl.DataFrame) -> Table:
    rated = [
        _keys(hits, "reader", "modality", "image", "lesion").with_columns(score=hits.numbers("score"), hit=True),
        _keys(false_alarms, "reader", "modality", "image").with_columns(score=false_alarms.numbers("score"), hit=False),
    ]
    frame = pl.concat([*rated, blanks], how="diagonal")

    def describe_row(row: int) -> str:
        place = hits.where(row) if row < len(hits) else false_alarms.where(row - len(hits))
        return place.removeprefix(f"{source.path}, ")

    return fixed_table(source.path, frame.to_dict(), describe_row)
