"""Which columns tell one image from another. It may take several, such as a study and a view."""

from collections.abc import Sequence

import polars as pl

from recogstat.errors import InputError, examples, nearest
from recogstat.froc.readers.headings import IMAGE_KEYS
from recogstat.froc.readers.layer import distinct_pairs, short_name
from recogstat.froc.readers.options import Options
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, simplify

SEPARATOR = "/"
# These could as well be facts about a mark or a reading, so only the list of images makes them part of the key.
LIST_DECIDES = ("file", "modality")
# In one file alone, a tile is where a mark was found before it was moved into the image, and a side is a lesion's.
ALL_FILES_DECIDE = ("tile", "scan", "side")
# These hold several images, so they come first in a key.
WIDER = ("patient", "video", "sequence", "study", "scene", "case", "scan")
SURE_NAMES = ("image", "file", "frame", "tile", "scan", "case", "scene")  # of an image, even if all rows have one id


def with_keys(listed: Table | None, tables: Sequence[Table], options: Options) -> tuple[list[Table], ReadLog]:
    """The list of images, if there is one, and then the tables, each with its whole key as its `image` column."""
    every = list(tables) if listed is None else [listed, *tables]
    if options.dismisses("image"):
        return every, ReadLog()
    chosen = [entry.removeprefix("image=") for entry in options.renames if entry.startswith("image=")]
    _check_headings_exist(chosen, every)
    keys = [_main_headings(table, chosen, every) for table in every]
    for plain in [*IMAGE_KEYS, "modality"]:
        is_settled = bool(chosen) and plain in SURE_NAMES  # the user has chosen among these
        if is_settled or not any(table.has(plain) for table in every):
            continue
        witnesses = list(zip(every, keys))
        if _only_the_list_decides(plain, tables):
            witnesses = [] if listed is None else witnesses[:1]
        if _tells_apart(plain, witnesses):
            keys = [_extended(table, key, plain, every) for table, key in zip(every, keys)]

    longest = max(keys, key=len)
    notes = (f"An image is told by {' and '.join(map(repr, longest))} together.",) if len(longest) > 1 else ()
    return [_with_key(table, key) for table, key in zip(every, keys)], ReadLog(notes=notes)


def _check_headings_exist(chosen: list[str], tables: list[Table]) -> None:
    headings = {simplify(heading): heading for table in tables for heading in table.frame.columns}
    for heading in chosen:
        if simplify(heading) not in headings:
            raise InputError(
                f"--columns image={heading}: no file has that column. {nearest(heading, headings.values())}"
            )


def _main_headings(table: Table, chosen: list[str], every: list[Table]) -> list[str]:
    """The columns that the user chose, or else the first that can name an image."""
    if "image" in table.renamed and len(table.candidates["image"]) > 1:
        order = [simplify(heading) for heading in chosen]
        return sorted(table.candidates["image"], key=lambda heading: order.index(simplify(heading)))
    for plain in IMAGE_KEYS:
        if not _has(table, plain) or plain == "side":
            continue
        if plain in SURE_NAMES or _varies(plain, every):
            return [table.column(plain).name]
    return []


def _has(table: Table, plain: str) -> bool:
    """Beside a depth, a slice is only another way to say it."""
    if plain == "slice" and (table.has("z") or table.has("z_min")):
        return False
    return table.has(plain) and (plain in SURE_NAMES or len(table.candidates[plain]) == 1)


def _varies(plain: str, tables: list[Table]) -> bool:
    columns = [table.frame[table.candidates[plain][0]] for table in tables if _has(table, plain)]
    return pl.concat([as_text(column.unique()) for column in columns]).n_unique() > 1


def _only_the_list_decides(plain: str, tables: Sequence[Table]) -> bool:
    if plain in ALL_FILES_DECIDE:
        return not all(table.has(plain) for table in tables if len(table))
    return plain in LIST_DECIDES


def _tells_apart(plain: str, witnesses: list[tuple[Table, list[str]]]) -> bool:
    """Whether rows with one key differ in this column, in these tables with their keys."""
    columns = []
    for table, key in witnesses:
        if key and _has(table, plain) and table.candidates[plain][0] not in key:
            heading = table.candidates[plain][0]
            distinct = table.frame[[*key, heading]].unique()
            columns.append((_joined(distinct, key), distinct[heading]))
    return bool(columns) and distinct_pairs(columns)["image"].drop_nulls().is_duplicated().any()


def _extended(table: Table, key: list[str], plain: str, every: list[Table]) -> list[str]:
    if table.has(plain):
        heading = table.column(plain).name
        if heading in key:
            return key
        return [heading, *key] if plain in WIDER else [*key, heading]
    if not len(table):
        return key
    other = next(each for each in every if each.has(plain))
    heading = other.candidates[plain][0]
    as_depth = f" If it is a depth, add --columns z={heading}." if plain == "slice" else ""
    raise InputError(
        f"{other.name}: rows with one image id differ in {examples([heading])}, and {short_name(table)} has no such "
        f"column. If it tells images apart, give it in every file, --images too. If not, add --columns {plain}=none."
        + as_depth
    )


def _joined(frame: pl.DataFrame, key: list[str]) -> pl.Series:
    parts = pl.DataFrame([as_text(frame[heading]) for heading in key])
    return parts.select(pl.concat_str(pl.all(), separator=SEPARATOR)).to_series()


def _with_key(table: Table, key: list[str]) -> Table:
    if len(key) < 2:
        return table.assign({"image": key[0]}) if key else table
    for heading in key:
        table.assign({"image": heading}).ids("image")  # refuses an empty part
    return table.with_columns({"image": _joined(table.frame, key)})
