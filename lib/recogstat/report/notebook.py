"""What a notebook calls to become a report."""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from IPython.display import display

from recogstat import progress
from recogstat.report import parameters
from recogstat.report.findings.blocks import Block, Figure, Link, Paragraph, Table
from recogstat.report.findings.finding import Finding
from recogstat.report.page import figures, fragments, tables
from recogstat.report.page.html import warning_list
from recogstat.report.parameters import STUDIES
from recogstat.report.running import contents, folder, inputs, publish, settings
from recogstat.report.running.provenance import Provenance
from recogstat.report.running.transcript import CellRun, Transcript, halt_after_errors
from recogstat.words import count, unused_name


class Report:
    """Checks a notebook's parameters, shows its findings, and writes them as a report.

    Parameters
    ----------
    study
        "froc", "gallery" or "audit".
    variables
        The notebook's `globals()`, which hold its parameters.
    example
        The bundled data set to use if no file is named.

    Attributes
    ----------
    given
        Every parameter by name, checked and with its default filled in.
    sources
        The file of each system, by the system's name.
    reader_options
        The parameters that are keywords of `froc.match` or `gallery.read`.
    folder
        Where the report will be, or beside which if another study's is there.
    simulated
        Whether the data is simulated, and is labelled so wherever it shows.

    Examples
    --------
    >>> report = Report("gallery", {"sizes": "500,1e4"}, example="simulated-faces-1")
    >>> report.given.sizes, list(report.sources), report.simulated
    ([500, 10000], ['simulated-faces-1'], True)
    """

    def __init__(self, study: str, variables: Mapping[str, Any], example: str | None = None) -> None:
        halt_after_errors()
        self.study = study
        self._command = json.loads(os.environ.get(inputs.CONTEXT, "{}"))  # empty unless the command runs the notebook
        values = settings.from_variables(study, variables, example)
        if self._command:
            real = parameters.with_paths(study, values, self._command["real_paths"].__getitem__)
            home, recorded = Path(self._command["home"]), values
        else:
            real = parameters.with_paths(study, values, inputs.expanded)
            for name in parameters.paths_in(study, real):
                inputs.check_exists(name, Path.cwd())
            self._out = parameters.convert(parameters.OUT, variables.get("out"), "out")
            home = Path(self._out or publish.default_folder(study, real)).expanduser().resolve()
            folder.refuse_unwritable(home)
            recorded = parameters.with_paths(study, real, lambda name: inputs.portable(Path(name), home))
        self.folder = home
        self.given = SimpleNamespace(**real)
        files = real[STUDIES[study][0].name] if STUDIES[study][0].is_path else []
        self.sources = dict(zip(settings.system_names(files), files))
        self.reader_options = {each.name: real[each.name] for each in STUDIES[study] if each.for_reader}
        bundled = any(name.startswith(inputs.BUNDLED) for name in parameters.paths_in(study, recorded))
        self.simulated = bool(real.get("simulated")) or bundled
        self._provenance = Provenance(study, real, recorded, home)
        self._transcript = Transcript()
        warnings.filterwarnings("ignore", "There is no forecast")  # the report says so itself
        progress.listeners[:] = [progress.to_stderr] if self._command else []

    def __repr__(self) -> str:
        return f"Report of the {self.study} study"

    def show(self, finding: Finding | None) -> None:
        """Display a finding, and keep it for the report. None shows nothing."""
        if finding is None:
            return
        self._transcript.current.findings.append(finding)
        part = "answer" if finding.opening else None
        for block in finding.blocks:
            self._show_block(block, part)
        if finding.warnings:
            display_html(warning_list(finding.warnings), part="warnings")
        for name, frame in finding.exports:
            self._keep(f"tables/{name}.csv", tables.for_spreadsheets(frame, self.simulated))
        for name, text in finding.attachments:
            self._keep(Path(name).name, text)
        for path in finding.inputs:
            self._provenance.add_input(Path(path))

    def finish(self) -> None:
        """Show the provenance, and write the report. In an open notebook, show a link to it."""
        if not self._command:
            self._finish_run_all()
            return
        self._provenance.notebook = self._command["notebook"]
        display_html(self._provenance.html(), part="provenance")
        self._write(self._transcript.runs, Path(self._command["into"]))

    def _finish_run_all(self) -> None:
        from recogstat.report.running import run_all, templates  # nbformat is slow to import

        layout = run_all.lay_out(self._transcript, self.study)
        self._provenance.notebook = templates.sha256_if_adapted(
            templates.cleaned(layout.notebook(), self.study), self.study
        )
        display_html(self._provenance.html(), part="provenance")
        notebook = templates.cleaned(layout.notebook(), self.study, self._provenance.recorded, keep_outputs=True)
        with folder.staging(self.folder) as new:
            self._write(layout.runs, new)
            publish.write_page(notebook, new)
            written = publish.install(new, self.folder, replace=bool(self._out))
        page = Path(os.path.relpath(written / "report.html")).as_posix()
        sentences: list[str | Link] = ["The report to send is", Link(page, quote(page))]
        if layout.unsaved:
            left_out = f"without {count(layout.unsaved, 'cell')} that the saved notebook lacks"
            sentences.append(f"({left_out}; to add any, save it and run this cell again).")
        display_html(fragments.as_html(Paragraph(sentences)), part="link")

    def _show_block(self, block: Block, part: str | None) -> None:
        if isinstance(block, Figure):
            self._show_figure(block, part)
            return
        if isinstance(block, Table):
            path = self._keep(
                f"tables/{block.name}.csv", tables.for_spreadsheets(tables.as_frame(block.rows), self.simulated)
            )
            block = replace(block, name=Path(path).stem, caption=self._labelled(block.caption))
        display_html(fragments.as_html(block, self.simulated), part=part)

    def _show_figure(self, figure: Figure, part: str | None) -> None:
        figure = replace(figure, caption=self._labelled(figure.caption), simulated=figure.simulated or self.simulated)
        svg = figures.as_svg(figure)
        path = self._keep(f"figures/{figure.name}.svg", svg)
        picture = {"image/svg+xml": svg} if self._command else {"image/png": figures.as_png(figure)}
        notes = {"recogstat": {"part": part, "figure": path}}
        display(picture | {"text/plain": self._labelled(figure.alt)}, metadata=notes, raw=True)
        display_html(fragments.caption(figure), part=part, caption=True)

    def _labelled(self, caption: str) -> str:
        if self.simulated and "simulated" not in caption.lower():
            return f"{caption} Simulated data."
        return caption

    def _keep(self, name: str, content: Any) -> str:
        """Keep a file for the report's folder, under a name that no other has."""
        stem, suffix = os.path.splitext(name)  # noqa: PTH122 (the name is the same on every system)
        taken = {each.removesuffix(suffix) for run in self._transcript.runs for each in run.files}
        name = unused_name(stem, taken) + suffix
        self._transcript.current.files[name] = content
        return name

    def _write(self, runs: list[CellRun], into: Path) -> None:
        results = {"format": inputs.FORMAT, "study": self.study, "simulated": self.simulated}
        results |= self._provenance.results()
        results |= contents.results_of([finding for run in runs for finding in run.findings])
        files = {name: content for run in runs for name, content in run.files.items()}
        contents.write_files(into, files | {"results.json": contents.as_json(results)})


def display_html(markup: str, **notes: Any) -> None:
    """`notes` tell the page where the output belongs."""
    display({"text/html": markup}, metadata={"recogstat": notes}, raw=True)
