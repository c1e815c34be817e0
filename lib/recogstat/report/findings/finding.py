"""What one step of a notebook has found: words, tables and figures for the page, and numbers for `results.json`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from recogstat.estimate import Estimate
from recogstat.read_log import ReadLog
from recogstat.report.findings.blocks import Block, Bullets, Figure, Format, Heading, Lead, Paragraph, Row, Table, Text
from recogstat.report.page import fragments
from recogstat.report.page.html import warning_list
from recogstat.words import listed

MOST_UNUSED = 20


@dataclass(repr=False)
class Finding:
    """A part of a report. Fill one through its methods, and pass it to `Report.show`.

    Attributes
    ----------
    blocks
        What the page shows, in order.
    warnings
        What the user should check. A report gathers them under its answer.
    systems, results
        Entries of `results.json`: under each system's name, and at the top level.
    headlines, verdicts
        The figures and the sentences by which a batch's index compares reports.
    exports, attachments
        Tables and other files for the report's folder that the page does not show.
    inputs
        Files that were read besides those named in the parameters.

    Examples
    --------
    >>> finding = Finding()
    >>> finding.say("Most marks are on roofs.")
    >>> finding.table("roofs", "Marks by ground.", [{"Ground": "roof", "Share": 0.62}], {"Share": ".0%"})
    >>> print(finding.text)
    Most marks are on roofs.
    Marks by ground.
    Ground | Share
    roof | 62%
    """

    blocks: list[Block] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    systems: dict[str, dict[str, Any]] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)
    headlines: list[dict[str, Any]] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=list)
    exports: list[tuple[str, pl.DataFrame]] = field(default_factory=list)
    attachments: list[tuple[str, str]] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)

    def lead(self, title: str, kind: str, sentences: Sequence[str]) -> None:
        """Make this finding the report's answer, which goes to the top of the page."""
        self.blocks.append(Lead(title, kind, [each for each in sentences if each]))

    def heading(self, text: str) -> None:
        """Add a heading within the section."""
        self.blocks.append(Heading(text))

    def say(self, *sentences: Text) -> None:
        """Add one paragraph of the sentences that are not empty."""
        if any(sentences):
            self.blocks.append(Paragraph([each for each in sentences if each]))

    def bullets(self, items: Sequence[Text]) -> None:
        """Add a list of the items that are not empty."""
        if any(items):
            self.blocks.append(Bullets([each for each in items if each]))

    def table(
        self,
        name: str,
        caption: str,
        rows: Sequence[Row] | pl.DataFrame,
        formats: Mapping[Any, Format] | None = None,
        most: int = 200,
    ) -> None:
        """Show the first `most` rows, and export all as `tables/NAME.csv`. An `Estimate` is a percentage by default."""
        if len(rows):
            self.blocks.append(Table(name, caption, rows, formats or {}, most))

    def figure(self, name: str, drawn: Axes | Drawing, caption: str, alt: str, simulated: bool = False) -> None:
        """Show a figure, and export it as `figures/NAME.svg`. `alt` should carry its key numbers."""
        self.blocks.append(Figure(name, drawn, caption, alt, simulated))

    def export(self, name: str, frame: pl.DataFrame) -> None:
        """Write `tables/NAME.csv` without showing it."""
        self.exports.append((name, frame))

    def attach(self, file_name: str, text: str) -> None:
        """Write a text file into the report's folder."""
        self.attachments.append((file_name, text))

    def warn(self, text: str) -> None:
        """Add a warning, unless it is empty or already there."""
        if text and text not in self.warnings:
            self.warnings.append(text)

    def record(self, system: str, **values: Any) -> None:
        """Add entries to `results.json`, under a system."""
        self.systems.setdefault(system, {}).update(values)

    def headline(self, system: str, measure: str, estimate: Estimate) -> None:
        """Add a share between 0 and 1 to the figures that an index shows."""
        self.headlines.append({"system": system, "measure": measure, "estimate": estimate})

    def log(self, log: ReadLog) -> None:
        """Pass on what the readers chose, left unused and warned of."""
        self.bullets(log.notes)
        if log.unused:
            self.say(f"Not used: {gathered(log.unused)}.")
        self.results["unused"] = list(dict.fromkeys([*self.results.get("unused", []), *log.unused]))
        for warning in log.warnings:
            self.warn(warning)
        self.inputs += log.files

    @property
    def opening(self) -> Lead | None:
        """The title and the answer, if this finding has them."""
        return next((block for block in self.blocks if isinstance(block, Lead)), None)

    @property
    def text(self) -> str:
        """All that the page shows of it, as plain text, without the warnings."""
        return "\n".join(map(fragments.as_text, self.blocks))

    def __repr__(self) -> str:
        return "\n".join([self.text, *(f"Warning: {each}" for each in self.warnings)])

    def _repr_html_(self) -> str:
        return "\n".join([*map(fragments.as_html, self.blocks), warning_list(self.warnings)])


def gathered(unused: Sequence[str]) -> str:
    """The unused things of each file together.

    >>> gathered(["column 'a' of x.csv", "sheet 'old' of y.xlsx", "column 'b' of x.csv"])
    "columns 'a' and 'b' of x.csv; sheet 'old' of y.xlsx"
    """
    names: dict[tuple[str, str], list[str]] = {}
    phrases = []
    for entry in unused:
        parts = re.fullmatch(r"(\w+) (['\"].*['\"]) of (.*)", entry)
        if parts:
            names.setdefault((parts[1], parts[3]), []).append(parts[2])
        else:
            phrases.append(entry)
    for (kind, file), each in names.items():
        if len(each) > MOST_UNUSED:
            each = [*each[:MOST_UNUSED], f"{len(each) - MOST_UNUSED:,} more"]
        noun = kind if len(each) == 1 else f"{kind}s"
        phrases.append(f"{noun} {listed(each)} of {file}")
    return "; ".join(phrases)
