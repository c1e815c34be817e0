"""What a notebook shows: sentences, tables and figures. All text is plain, so nothing in it is ever markup."""

import base64
import html
import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from recogstat import words
from recogstat.drawing import style
from recogstat.estimate import Estimate
from recogstat.words import escape

Row = Mapping[str, Any]
Format = str | Callable[[Any], str]


@dataclass
class _Page:
    folder: Path | None = None  # None in an open notebook, which writes no files
    simulated: bool = False


_page = _Page()


def begin(folder: Path | None, simulated: bool) -> None:
    _page.folder, _page.simulated = folder, simulated


def save(name: str, content: str) -> None:
    if _page.folder:
        (_page.folder / name).parent.mkdir(exist_ok=True)
        (_page.folder / name).write_text(content, encoding="utf-8", newline="")


def markup(content: str) -> None:
    display({"text/html": content}, raw=True)


def title(text: str, kind: str) -> None:
    badge = ' <strong class="badge">Simulated data</strong>' if _page.simulated else ""
    markup(f'<header><p class="kind">{escape(kind)}{badge}</p><h1>{escape(text)}</h1></header>')


def heading(text: str, level: int = 2) -> None:
    markup(f"<h{level}>{escape(text)}</h{level}>")


def say(*sentences: str, lead: bool = False) -> None:
    """One paragraph of the sentences that are not empty."""
    if any(sentences):
        markup(('<p class="lead">' if lead else "<p>") + escape(" ".join(filter(None, sentences))) + "</p>")


def bullets(items: Sequence[str], warning: bool = False) -> None:
    if any(items):
        opening = '<ul class="warnings" aria-label="Warnings">' if warning else "<ul>"
        markup(opening + "".join(f"<li>{escape(item)}</li>" for item in items if item) + "</ul>")


def table(
    rows: Sequence[Row] | pl.DataFrame,
    name: str,
    caption: str,
    formats: Mapping[str, Format] | None = None,
    most: int = 200,
) -> None:
    """Show the first `most` rows, and export all unrounded. Estimates are percentages unless `formats` differs."""
    if not len(rows):
        return
    export(rows if isinstance(rows, pl.DataFrame) else flattened(rows), name)
    if len(rows) > most:
        caption += f" The first {most} of {len(rows):,} rows in tables/{name}.csv."
    rows = rows.head(most).to_dicts() if isinstance(rows, pl.DataFrame) else rows[:most]
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    headings = [each for each in headings if any(row.get(each) not in (None, "") for row in rows)]
    wordy = {each for each in headings if any(isinstance(row.get(each), str) for row in rows)}
    kinds = {each: ' class="text"' if each in wordy else "" for each in headings}
    head = "".join(f'<th scope="col"{kinds[each]}>{cell(each, None)}</th>' for each in headings)
    body = "".join(
        "<tr>"
        + "".join(f"<td{kinds[each]}>{cell(row.get(each), (formats or {}).get(each))}</td>" for each in headings)
        + "</tr>"
        for row in rows
    )
    markup(
        f'<figure class="table" id="table-{name}"><figcaption>{escape(labelled(caption))}</figcaption>'
        '<div class="scroll" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div></figure>"
    )


def flattened(rows: Sequence[Row]) -> pl.DataFrame:
    """An estimate takes three columns."""
    flat: list[dict[str, Any]] = [{} for _ in rows]
    for row, cells in zip(rows, flat):
        for heading, value in row.items():
            ends = (
                {"": value.value, " low": value.low, " high": value.high}
                if isinstance(value, Estimate)
                else {"": value}
            )
            cells |= {heading + suffix: np.asarray(each).item() for suffix, each in ends.items()}
    return pl.DataFrame(flat, infer_schema_length=None)


def cell(value: Any, spec: Format | None) -> str:
    if isinstance(value, str):
        # A long id or dotted name may break after its punctuation.
        return "<wbr>".join(map(escape, re.split(r"(?<=\w[._/])(?=\w{4})", value) if len(value) > 20 else [value]))
    if isinstance(value, Estimate):
        shown, low, high = (cell(each, spec or "z.1%") for each in (value.value, value.low, value.high))
        interval = f'<span class="interval">({low.removesuffix("%")} to {high})</span>'
        return shown if np.isnan(value.low) else f"{shown} {interval}"
    if value is None or np.isnan(value):
        return "–"
    if callable(spec):
        return escape(spec(value))
    if np.isinf(value):
        return "–"
    if spec is None:
        return f"{value:,}" if isinstance(value, int | np.integer) else words.number(value, 4)
    return format(value, spec).replace("-", "−")


def export(frame: pl.DataFrame, name: str) -> None:
    if _page.folder:
        frame = frame.with_columns(
            pl.col(pl.Float64).fill_nan(None), pl.col(pl.String).str.replace(words.FORMULA, "'$0")
        )
        frame = frame.with_columns(data=pl.lit("simulated")) if _page.simulated else frame
        save(f"tables/{name}.csv", frame.rename(words.spreadsheet_safe).write_csv())


def figure(drawn: Any, name: str, caption: str, alt: str, simulated: bool = False) -> None:
    """Show a figure, or the figure of some axes. `alt` carries its key numbers, which is what nbval checks."""
    drawing: Figure = drawn.figure
    if simulated or _page.simulated:
        drawing.text(0.995, 0.995, "simulated data", ha="right", va="top", fontsize=8, color="#666666")
    buffer, alt = io.BytesIO(), labelled(alt)
    with style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the reader's browser has the fonts that Matplotlib lacks
        # SVG is sharp in a report, but differs between machines; nbval passes over PNG.
        drawing.savefig(
            buffer,
            **(
                {"format": "svg", "metadata": {"Date": None, "Creator": None}}
                if _page.folder
                else {"format": "png", "dpi": 110}
            ),
        )
    if _page.folder:
        svg = re.sub(r'data:image/png;base64,([^"]+)', as_jpeg, words.printable(buffer.getvalue().decode()))
        save(f"figures/{name}.svg", svg)
        picture = {"image/svg+xml": svg}
    else:
        picture = {"image/png": base64.b64encode(buffer.getvalue()).decode()}
    display(picture | {"text/plain": alt}, raw=True)
    markup(f"<figcaption>{escape(labelled(caption))}</figcaption>")


def as_jpeg(png: re.Match[str]) -> str:
    """A photograph as PNG would be most of the report's size."""
    buffer = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(png[1]))).convert("RGB").save(buffer, "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def labelled(text: str) -> str:
    return f"{text} Simulated data." if _page.simulated and "imulated" not in text else text


def provenance(files: list[tuple[str, str]], settings: Row, versions: Row, command: str) -> None:
    hashes = "".join(f"<p>{escape(name)}<br><code>{digest}</code></p>" for name, digest in files)
    pairs = "; ".join(
        f"{name} = {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in settings.items()
    )
    markup(
        '<section class="provenance">'
        + (f"<h3>Inputs, with their SHA-256</h3>{hashes}" if files else "")
        + f"<h3>Parameters</h3><p>{escape(pairs)}</p>"
        f"<h3>Versions</h3><p>{escape(', '.join(f'{name} {version}' for name, version in versions.items()))}</p>"
        "<h3>To rerun</h3><p>Run in this report's folder, the first command checks every input and number, and the "
        "second makes the report again. A file given by its bare name lies elsewhere, and needs its path.</p>"
        f"<pre><code>recogstat verify .\n{html.escape(words.printable(command))} --out .</code></pre></section>"
    )
