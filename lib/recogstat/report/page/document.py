"""An executed notebook as a report: the answer, the warnings, the sections, the method and the provenance.

A notebook stands in the order of its argument, and a report in the order of its reader's needs. The tags of cells
and the `part` in each output's metadata say where things move.
"""

import base64
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from recogstat.report.page.html import page, slug, warning_list
from recogstat.report.page.prose import prose_html
from recogstat.words import unused_name


@dataclass
class Section:
    """A `##` heading and the cells under it."""

    parts: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)  # not yet placed among the parts
    computes: bool = False
    shows: bool = False

    @property
    def has_something_to_say(self) -> bool:
        return self.shows or not self.computes


def render(notebook: Any, folder: Path, warnings: list[str]) -> str:
    """`folder` holds the report's figures."""
    sections, moved = [Section()], defaultdict[str, list[str]](list)
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            if cell.source.startswith("## "):
                sections.append(Section())
            add_prose(sections[-1], cell.source, tags)
        elif cell.cell_type == "code" and not {"parameters", "notebook-only"} & set(tags):
            add_code(sections[-1], cell, folder, moved)
    body, method, other_code = [], [], []
    for section in sections:
        if section.has_something_to_say:
            body += [*section.parts, folded(section.code)]
            method += section.method
        else:
            other_code += section.code
            method += [] if section.parts else section.method
    if method:
        body += ["<h2>Method</h2>", *method]
    body += ["<h2>Provenance</h2>", *moved["provenance"], folded(other_code, "The rest of the code")]
    return page(with_contents("\n".join(filter(None, [*moved["answer"], warning_list(warnings), *body]))))


def add_prose(section: Section, source: str, tags: list[str]) -> None:
    if "method" in tags:
        section.method.append(prose_html(source))
    elif "notebook-only" not in tags:
        section.parts.append(prose_html(source))


def add_code(section: Section, cell: Any, folder: Path, moved: Mapping[str, list[str]]) -> None:
    """Outputs that belong to another part of the report go to `moved`."""
    section.computes = True
    if "show-code" in cell.metadata.get("tags", []):
        section.parts.append(listing(cell.source))
    else:
        section.code.append(cell.source)
    for output in cell.outputs:
        part = output.get("metadata", {}).get("recogstat", {}).get("part")
        if part:
            moved[part].append(output_html(output, folder))
        else:
            section.parts.append(output_html(output, folder))
            section.shows = True


def output_html(output: Any, folder: Path) -> str:
    if output.output_type == "stream":
        return f"<pre>{escape(output.text)}</pre>"
    data, ours = output.get("data", {}), output.get("metadata", {}).get("recogstat", {})
    text = escape(data.get("text/plain", ""))
    if "figure" in ours:
        return f"<figure>{image(text, (folder / ours['figure']).read_bytes())}"
    if "text/html" in data:
        closing = "</figure>" if ours.get("caption") else ""
        return data["text/html"] + closing
    if "text/markdown" in data:
        return prose_html(data["text/markdown"])
    if "image/svg+xml" in data:
        return image(text, data["image/svg+xml"].encode())
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return image(text, base64.b64decode(data[kind]), kind)
    return f"<pre>{text}</pre>"


def image(alt: str, content: bytes, kind: str = "image/svg+xml") -> str:
    return f'<img alt="{alt}" src="data:{kind};base64,{base64.b64encode(content).decode()}">'


def listing(code: str) -> str:
    return f'<pre class="code"><code>{escape(code)}</code></pre>'


def folded(code: list[str], summary: str = "Code") -> str:
    if not code:
        return ""
    return f"<details><summary>{summary}</summary>" + listing("\n\n".join(code)) + "</details>"


def with_contents(body: str) -> str:
    """Give each heading an id, and list the sections before the first, so that the answer stays on top."""
    ids: set[str] = set()
    links: list[str] = []

    def anchor(heading: re.Match[str]) -> str:
        level, text = heading.groups()
        name = unused_name(slug(text) or "section", ids)
        ids.add(name)
        if level == "2":
            links.append(f'<li><a href="#{name}">{text}</a></li>')
        return f'<h{level} id="{name}">{text}</h{level}>'

    body = re.sub(r"<h([234])>(.*?)</h\1>", anchor, body)
    return body.replace("<h2 ", f'<nav aria-label="Contents"><p>Contents</p><ol>{"".join(links)}</ol></nav>\n<h2 ', 1)
