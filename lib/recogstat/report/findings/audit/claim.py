"""What is recorded of a claim before it is checked."""

from dataclasses import dataclass
from string import Formatter
from typing import Any

from recogstat import words

FROC_PAPER, GALLERY_PAPER, OURS = "FROC paper", "Gallery paper", "recogstat"


@dataclass(frozen=True)
class Claim:
    """One claim of a paper, or of this library.

    Attributes
    ----------
    statement
        The claim in a few words. The notebook has it as the heading over its check.
    source
        The file, within the package, that holds the method.
    evidence
        A template for what the check found. It states figures and draws no conclusion, so it is true whatever the
        verdict. The formats `points` and `+points` give a share in percentage points.
    condition
        What completes "Holds only", if the claim holds only so.
    headline
        A template for what the report's first paragraph says if the claim fails, or holds only on its condition.
    """

    statement: str
    source: str
    evidence: str
    condition: str = ""
    headline: str = ""

    @property
    def heading(self) -> str:
        return f"Claim: {self.statement}"


def fill(template: str, figures: dict[str, Any]) -> str:
    """A sentence with the figures that a check computed.

    Examples
    --------
    >>> fill("It is off by {errors:+points}.", {"errors": {"Weak": 0.106, "Strong": -0.052}})
    'It is off by +10.6 (Weak) and −5.2 (Strong).'
    """
    return _FigureFormatter().format(template, **figures)


class _FigureFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list):
            return words.listed(self.format_field(each, format_spec) for each in value)
        if isinstance(value, dict):
            return words.listed(f"{self.format_field(each, format_spec)} ({name})" for name, each in value.items())
        if format_spec.endswith("points"):
            return words.points(value, signed=format_spec.startswith("+"))
        text = format(value, format_spec)
        return text if isinstance(value, str) else text.replace("-", "−")
