"""Each block of a finding as HTML, and as plain text."""

import html
from collections.abc import Sequence

from recogstat.report.findings.blocks import Block, Bullets, Figure, Heading, Lead, Link, Paragraph, Strong, Table, Text
from recogstat.report.page.figures import as_png
from recogstat.report.page.tables import table_html, table_text
from recogstat.words import escape

LONGEST_LEAD = 300  # characters; a longer answer is set a sentence to a paragraph


def as_html(block: Block, simulated: bool = False) -> str:
    match block:
        case Lead(title, kind, sentences):
            badge = ' <strong class="badge">Simulated data</strong>' if simulated else ""
            header = f'<header><p class="kind">{escape(kind)}{badge}</p><h1>{escape(title)}</h1></header>'
            answer = " ".join(sentences)
            paragraphs = sentences if len(answer) > LONGEST_LEAD else [answer]
            return header + "".join(f'<p class="lead">{escape(each)}</p>' for each in paragraphs)
        case Heading(text):
            return f"<h3>{escape(text)}</h3>"
        case Paragraph(sentences):
            return f"<p>{' '.join(map(inline, sentences))}</p>"
        case Bullets(items):
            return f"<ul>{list_items(items)}</ul>"
        case Table():
            return table_html(block)
        case Figure():
            picture = f'<img alt="{html.escape(block.alt)}" src="data:image/png;base64,{as_png(block)}">'
            return f"<figure>{picture}{caption(block)}</figure>"


def as_text(block: Block) -> str:
    match block:
        case Lead(title, _, sentences):
            return f"{title}\n{' '.join(sentences)}"
        case Heading(text):
            return text
        case Paragraph(sentences):
            return " ".join(map(str, sentences))
        case Bullets(items):
            return "\n".join(map(str, items))
        case Table():
            return table_text(block)
        case Figure():
            return block.caption


def inline(text: Text) -> str:
    if isinstance(text, Link):
        return f'<a href="{html.escape(text.href)}">{escape(text.text)}</a>'
    if isinstance(text, Strong):
        return f"<strong>{escape(text.text)}</strong>"
    return escape(text)


def list_items(items: Sequence[Text]) -> str:
    return "".join(f"<li>{inline(item)}</li>" for item in items)


def caption(figure: Figure) -> str:
    return f"<figcaption>{escape(figure.caption)}</figcaption>"
