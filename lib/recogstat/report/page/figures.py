"""A figure as SVG for the report, and as PNG for an open notebook."""

import base64
import io
import re
import warnings
from typing import Any

from matplotlib.axes import Axes
from PIL import Image

from recogstat.drawing import style
from recogstat.report.findings.blocks import Figure
from recogstat.words import printable


def saved(figure: Figure, **options: Any) -> bytes:
    drawing: Any = figure.drawn.figure if isinstance(figure.drawn, Axes) else figure.drawn
    stamp = "simulated data" if figure.simulated else ""
    buffer = io.BytesIO()
    with style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the reader's browser has the fonts that Matplotlib lacks
        text = drawing.text(0.995, 0.995, stamp, ha="right", va="top", fontsize=9.5, color="#666666")
        drawing.savefig(buffer, **options)
        text.remove()
    return buffer.getvalue()


def as_svg(figure: Figure) -> str:
    svg = saved(figure, format="svg", metadata={"Date": None, "Creator": None}).decode()
    return re.sub(r'data:image/png;base64,([^"]+)', as_jpeg, printable(svg))


def as_png(figure: Figure) -> str:
    """In base 64. JupyterLab shows no SVG in a notebook that it does not trust, and nbval passes over PNG."""
    return base64.b64encode(saved(figure, format="png", dpi=110)).decode()


def as_jpeg(png: re.Match[str]) -> str:
    """A photograph as PNG would be most of the report's size."""
    picture = Image.open(io.BytesIO(base64.b64decode(png[1]))).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    buffer = io.BytesIO()
    on_white.convert("RGB").save(buffer, "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
