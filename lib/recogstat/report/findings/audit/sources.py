"""Links from a verdict to the file that holds the method. They must work wherever the report's folder is sent."""

import html
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from recogstat.report.findings.blocks import Link
from recogstat.report.page.html import page, slug
from recogstat.report.running.inputs import PACKAGE, ROOT

LISTING = "source.html"


def path_of(source: str) -> Path:
    """The file that a claim names: a module of the package, or bundled data."""
    return (ROOT if source.startswith("data/") else PACKAGE) / source


def link_to(source: str, report_folder: Path) -> Link:
    """A link to the file itself from a checkout's `reports`, where no listing is committed, and else to the listing."""
    name = PurePosixPath(source).name
    if report_folder.parent == ROOT / "reports":
        return Link(name, f"../../{path_of(source).relative_to(ROOT).as_posix()}")
    return Link(name, f"{LISTING}#{slug(source)}")


def listing(sources: Iterable[str]) -> str:
    """A page with the text of each file."""
    parts = ["<h1>The source that was audited</h1>"]
    for source in sorted(set(sources)):
        code = html.escape(path_of(source).read_text("utf-8"))
        parts.append(f'<h2 id="{slug(source)}">{source}</h2><pre class="code"><code>{code}</code></pre>')
    return page("\n".join(parts))
