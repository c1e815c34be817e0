"""A notebook's Markdown as HTML, with its formulas as MathML."""

import mistune
from latex2mathml.converter import convert


class Renderer(mistune.HTMLRenderer):
    def inline_math(self, text: str) -> str:
        return mathml(text, "inline")

    def block_math(self, text: str) -> str:
        return f'<div class="scroll" tabindex="0">{mathml(text, "block")}</div>'


def mathml(latex: str, display: str) -> str:
    """With TeX's spacing, which browsers do not give to a function's name or a slash."""
    markup = convert(latex, display=display)
    for name in ("log", "exp"):
        markup = markup.replace(f"<mi>{name}</mi>", f'<mo lspace=".1em" rspace=".17em">{name}</mo>')
    return markup.replace("<mo>&#x0002F;</mo>", '<mo lspace="0" rspace="0">/</mo>')


def prose_html(markdown: str) -> str:
    return str(mistune.create_markdown(renderer=Renderer(), plugins=["math", "table"])(markdown))
