"""The frame of a page that runs no script and loads nothing."""

import re
from collections.abc import Sequence
from pathlib import Path

from recogstat.words import escape

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def slug(heading: str) -> str:
    """The id that a heading gets, for a link to it.

    >>> slug("Is the curve a <em>power</em> law?")
    'is-the-curve-a-power-law'
    """
    plain = re.sub(r"<[^>]*>|&#?\w+;|['’\"]", "", heading)
    return "-".join(re.findall(r"\w+", plain.lower()))


def warning_list(warnings: Sequence[str]) -> str:
    if not warnings:
        return ""
    items = "".join(f"<li>{escape(warning)}</li>" for warning in warnings)
    return f'<ul class="warnings" aria-label="Warnings">{items}</ul>'


def page(body: str) -> str:
    heading = re.search(r"<h1[^>]*>(.*?)</h1>", body, re.DOTALL)
    title = re.sub("<[^>]*>", "", heading[1]) if heading else "recogstat"
    style = Path(__file__).with_name("style.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>\n{style}</style></head>\n"
        f"<body><main>\n{body}\n</main></body></html>\n"
    )
