"""An executed notebook as one HTML file that runs no script and loads nothing."""

import base64
import re
from html import escape
from pathlib import Path
from typing import Any

import mistune
from latex2mathml.converter import convert

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Renderer(mistune.HTMLRenderer):
    def inline_math(self, text: str) -> str:
        return mathml(text, "inline")

    def block_math(self, text: str) -> str:
        return f'<div class="scroll" tabindex="0">{mathml(text, "block")}</div>'


def mathml(latex: str, display: str) -> str:
    """With TeX's spacing, which browsers do not give to a logarithm or a slash."""
    markup = convert(latex, display=display).replace("<mi>log</mi>", '<mo lspace=".1em" rspace=".17em">log</mo>')
    return markup.replace("<mo>&#x0002F;</mo>", '<mo lspace="0" rspace="0">/</mo>')


def render(notebook: Any) -> str:
    """Each section ends with its code, folded. Cells tagged `notebook-only` are left out."""
    markdown = mistune.create_markdown(renderer=Renderer(), plugins=["math"])
    parts: list[str] = []
    code: list[str] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            shown = [] if "notebook-only" in cell.metadata.get("tags", []) else [str(markdown(cell.source))]
        else:
            shown = [output_html(output.data) for output in cell.outputs if "data" in output]
        for part in shown:
            if part.startswith("<h2") and code:
                parts.append(folded(code))
                code = []
            parts.append(part + "</figure>" if part.startswith("<figcaption") else part)
        if cell.cell_type == "code":
            code.append(cell.source)
    return page(with_contents("\n".join([*parts, folded(code)])))


def output_html(data: dict[str, str]) -> str:
    if "image/svg+xml" in data:
        source = base64.b64encode(data["image/svg+xml"].encode()).decode()
        return f'<figure><img alt="{escape(data["text/plain"])}" src="data:image/svg+xml;base64,{source}">'
    return data.get("text/html") or f"<pre>{escape(data['text/plain'])}</pre>"


def folded(code: list[str]) -> str:
    return "<details><summary>Code</summary><pre><code>" + escape("\n\n".join(code)) + "</code></pre></details>"


def with_contents(body: str) -> str:
    """Number the sections, and list them before the first, so that the answer stays on top."""
    links: list[str] = []

    def anchor(heading: re.Match[str]) -> str:
        links.append(f'<li><a href="#section-{len(links) + 1}">{heading[1]}</a></li>')
        return f'<h2 id="section-{len(links)}">{heading[1]}</h2>'

    body = re.sub(r"<h2>(.*?)</h2>", anchor, body)
    return body.replace("<h2 ", f'<nav aria-label="Contents"><p>Contents</p><ol>{"".join(links)}</ol></nav>\n<h2 ', 1)


def page(body: str) -> str:
    heading = re.search(r"<h1>(.*?)</h1>", body, re.DOTALL)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{re.sub('<[^>]*>', '', heading[1]) if heading else 'recogstat'}</title>\n"
        f"<style>\n{Path(__file__).with_name('style.css').read_text('utf-8')}</style></head>\n"
        f"<body><main>\n{body}\n</main></body></html>\n"
    )
