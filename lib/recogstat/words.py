"""Numbers as words, and users' text kept as text."""

import html
import math
import re
from collections.abc import Container, Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def count(number: float, noun: str, plural: str | None = None) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,.0f} {plural or noun + 's'}"


def number(value: float, digits: int = 3) -> str:
    """To `digits` significant digits, but whole numbers in full and with separators."""
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"
    return text.replace("-", "−")


def about(value: float, digits: int = 2) -> str:
    """Only so many significant digits, for a figure that is no better known."""
    return number(float(f"{value:.{digits}g}"))


def exact(value: float) -> str:
    """Every digit, for a threshold: rounded up, it would drop the very score that it names."""
    return repr(float(value)).removesuffix(".0").replace("-", "−") if math.isfinite(value) else "–"


def threshold(kept: float, dropped: float) -> str:
    """A threshold in the fewest digits that still keep the score `kept` and drop the next one, `dropped`.

    `dropped` is above `kept` for distances, and infinite if no score is dropped.

    >>> threshold(0.83217, 0.8149), threshold(0.83217, 0.8315), threshold(0.83217, 0.95)
    ('0.83', '0.832', '0.9')
    """
    if not math.isfinite(kept):
        return "–"
    rounding = ROUND_CEILING if dropped > kept else ROUND_FLOOR
    fewest = 1 if math.isfinite(dropped) else 3
    for digits in range(fewest, 17):
        short = float(Context(digits, rounding).plus(Decimal(repr(float(kept)))))
        if abs(short - kept) < abs(dropped - kept):
            return exact(short)
    return exact(kept)


def points(share: float, signed: bool = False) -> str:
    """A share in percentage points."""
    text = f"{100 * share:+z.1f}" if signed else f"{100 * share:z.1f}"
    return text.replace("-", "−")


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def printable(text: str) -> str:
    """Without control characters, which could steer a terminal and are not allowed in SVG."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def escape(text: object) -> str:
    """For HTML. JupyterLab typesets what lies between dollar signs, unless each stands in an element of its own."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(printable(str(text))))


def spreadsheet_safe(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    return "'" + text if re.match(FORMULA, text) else text


def unused_name(name: str, taken: Container[str]) -> str:
    """The name, or if that is taken, the first free one of NAME-2, NAME-3 and so on."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate
