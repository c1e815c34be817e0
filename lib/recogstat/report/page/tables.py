"""A table as HTML for the page, and as a frame for its CSV file."""

import html
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from recogstat import words
from recogstat.estimate import Estimate
from recogstat.report.findings.blocks import Format, Link, Row, Table
from recogstat.words import escape

# In pixels, at the size that tables have on a phone.
PHONE_WIDTH, CHARACTER_WIDTH, CELL_PADDING = 364, 7.3, 11
NARROWEST_PROSE = 16  # characters; a sentence in a narrower column cannot be read
LONG_TEXT = 20


def headings_of(rows: Sequence[Row]) -> list[Any]:
    """The headings of the columns that hold anything."""
    every = dict.fromkeys(heading for row in rows for heading in row)
    return [heading for heading in every if not all(is_blank(row.get(heading)) for row in rows)]


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value)


def cell_text(value: Any, spec: Format | None) -> str:
    if isinstance(value, str | Link):
        return str(value)
    if isinstance(value, Estimate):
        return " ".join(filter(None, estimate_parts(value, spec)))
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or np.isnan(value):
        return "–"
    if callable(spec):
        return spec(value)
    if np.isinf(value):
        return "–"
    if spec is not None:
        return format(value, spec).replace("-", "−")
    return f"{value:,}".replace("-", "−") if isinstance(value, int | np.integer) else words.number(value, 4)


def estimate_parts(estimate: Estimate, spec: Format | None) -> tuple[str, str]:
    """The value, and its interval in brackets if it has one."""
    value, low, high = (cell_text(each, spec or "z.1%") for each in (estimate.value, estimate.low, estimate.high))
    if np.isnan(estimate.low):
        return value, ""
    return value, f"({low.removesuffix('%')} to {high})"


def pieces(text: str) -> list[str]:
    """A long id or dotted name may break after its punctuation."""
    return re.split(r"(?<=\w[._/])(?=\w{4})", text) if len(text) > LONG_TEXT else [text]


def cell_html(value: Any, spec: Format | None) -> str:
    if isinstance(value, Estimate):
        shown, interval = estimate_parts(value, spec)
        return f'{escape(shown)} <span class="interval">{escape(interval)}</span>' if interval else escape(shown)
    markup = "<wbr>".join(map(escape, pieces(cell_text(value, spec))))
    return f'<a href="{html.escape(value.href)}">{markup}</a>' if isinstance(value, Link) else markup


def least_characters(value: Any, spec: Format | None) -> int:
    """How narrow a cell can be."""
    if isinstance(value, Estimate):
        return max(map(len, estimate_parts(value, spec)))
    text = cell_text(value, spec)
    longest = max((len(word) for piece in pieces(text) for word in piece.split()), default=0)
    return max(longest, NARROWEST_PROSE) if len(text) > 3 * NARROWEST_PROSE else longest


def fits_a_phone(table: Table) -> bool:
    rows, width = table.shown, 0.0
    for heading in headings_of(rows):
        cells = [str(heading), *(row.get(heading) for row in rows)]
        characters = max(least_characters(cell, table.formats.get(heading)) for cell in cells)
        width += characters * CHARACTER_WIDTH + CELL_PADDING
    return width <= PHONE_WIDTH


def table_html(table: Table) -> str:
    """On a phone, the style sheet stacks the cells of a `wide` table, each beside its `data-label`."""
    rows = table.shown
    headings = headings_of(rows)
    wide = not fits_a_phone(table)
    attributes = {}
    for heading in headings:
        is_text = any(isinstance(row.get(heading), str | Link) for row in rows)
        attributes[heading] = ' class="text"' if is_text else ""
    head = "".join(f'<th scope="col"{attributes[each]}>{cell_html(str(each), None)}</th>' for each in headings)
    if wide:
        for heading in headings:
            attributes[heading] += f' data-label="{html.escape(words.printable(str(heading)))}"'
    body = ""
    for row in rows:
        contents = {each: cell_html(row.get(each), table.formats.get(each)) for each in headings}
        body += (
            "<tr>" + "".join(f"<td{attributes[each]}><div>{contents[each]}</div></td>" for each in headings) + "</tr>"
        )
    caption = table.caption
    if len(table.rows) > len(rows):
        caption += f" The first {len(rows)} of {len(table.rows):,} rows."
        caption += f" The report's folder has them all, in tables/{table.name}.csv."
    return (
        f'<figure class="{"table wide" if wide else "table"}" id="table-{html.escape(table.name)}">'
        f'<figcaption>{escape(caption)}</figcaption><div class="scroll" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div></figure>"
    )


def table_text(table: Table) -> str:
    rows = table.shown
    headings = headings_of(rows)
    lines = [[str(each) for each in headings]]
    lines += [[cell_text(row.get(each), table.formats.get(each)) for each in headings] for row in rows]
    return "\n".join([table.caption, *(" | ".join(line) for line in lines)])


def as_frame(rows: Sequence[Row] | pl.DataFrame) -> pl.DataFrame:
    """Every row unrounded. An estimate takes three columns, and a heading that comes again takes a number."""
    if isinstance(rows, pl.DataFrame):
        return rows
    columns: dict[str, pl.Series] = {}
    for heading in dict.fromkeys(heading for row in rows for heading in row):
        cells = [row.get(heading) for row in rows]
        parts = {str(heading): [cell.value if isinstance(cell, Estimate) else cell for cell in cells]}
        if any(isinstance(cell, Estimate) for cell in cells):
            parts[f"{heading} low"] = [getattr(cell, "low", None) for cell in cells]
            parts[f"{heading} high"] = [getattr(cell, "high", None) for cell in cells]
        for name, values in parts.items():
            plain = [str(each) if isinstance(each, Link) else np.asarray(each).item() for each in values]
            columns[words.unused_name(name, columns)] = pl.Series(plain, strict=False)
    return pl.DataFrame(columns)


def for_spreadsheets(frame: pl.DataFrame, simulated: bool) -> pl.LazyFrame:
    """With empty cells for NaN, no text that a spreadsheet would run, and simulated data labelled on every row."""
    safe = frame.lazy().with_columns(
        pl.col(pl.Float32, pl.Float64).fill_nan(None),
        (pl.selectors.string(include_categorical=True) | pl.selectors.enum())
        .cast(pl.String)
        .str.replace(words.FORMULA, "'$0"),
    )
    if simulated:
        safe = safe.with_columns(pl.lit("simulated").alias(words.unused_name("data", frame.columns)))
    return safe.rename({heading: words.spreadsheet_safe(heading) for heading in frame.columns})
