"""The verdicts so far, and the answer that they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from recogstat.audit.verdicts import Verdict
from recogstat.report.findings.audit import froc_paper, gallery_paper, ours, sources
from recogstat.report.findings.audit.claim import FROC_PAPER, GALLERY_PAPER, OURS, Claim, fill
from recogstat.report.findings.blocks import Link, Strong
from recogstat.report.findings.finding import Finding
from recogstat.report.page.html import slug
from recogstat.words import count, listed

CLAIMS = {FROC_PAPER: froc_paper.CLAIMS, GALLERY_PAPER: gallery_paper.CLAIMS, OURS: ours.CLAIMS}
FAILURES = (Verdict.FAILS, Verdict.CONDITIONAL, Verdict.SLIP)

LABELS = {
    Verdict.FAILS: "✗ Does not hold",
    Verdict.CONDITIONAL: "◐ Holds only",
    Verdict.SLIP: "✎ A slip in the text",
    Verdict.UNCHECKED: "? Cannot be checked",
    Verdict.HOLDS: "✓ Holds",
}
# What one claim does, and what several do.
TALLIES = {
    Verdict.FAILS: ("does not hold", "do not hold"),
    Verdict.CONDITIONAL: ("holds only on a condition", "hold only on a condition"),
    Verdict.SLIP: ("has a slip in the text", "have a slip in the text"),
    Verdict.UNCHECKED: ("cannot be checked", "cannot be checked"),
    Verdict.HOLDS: ("holds", "hold"),
}
TITLE = "Can the two papers, and this library, be trusted?"
INTRODUCTION = (
    "This library carries out two papers. The FROC paper puts error bars on a detector's curve of hits against false "
    "alarms. The gallery paper, by Johnson, Sun and Bobick (2003), forecasts identification accuracy in a large "
    "gallery from a small one. Each claim below links to its words, its check and the evidence."
)


@dataclass(frozen=True)
class Ruling:
    """A claim, whose it is, the verdict on it, and the figures behind that."""

    author: str
    claim: Claim
    verdict: Verdict
    figures: dict[str, Any]

    @property
    def label(self) -> str:
        if self.verdict is Verdict.CONDITIONAL:
            return f"{LABELS[self.verdict]} {self.claim.condition}"
        return LABELS[self.verdict]

    @property
    def evidence(self) -> str:
        return fill(self.claim.evidence, self.figures)

    @property
    def headline(self) -> str:
        """What the first paragraph says of it, if anything. No outright failure goes unnamed."""
        if self.claim.headline and self.verdict in FAILURES:
            return fill(self.claim.headline, self.figures)
        return f"“{self.claim.statement}” does not hold." if self.verdict is Verdict.FAILS else ""


class Ledger:
    """Collects the verdicts of an audit.

    Parameters
    ----------
    report_folder
        Where the report goes, which decides how it links to source files.

    Examples
    --------
    >>> ledger = Ledger(Path("audit"))
    >>> print(ledger.record("targets needed", Verdict.HOLDS, fewest=97).text)
    ✓ Holds.
    Trying every count of hits, 2σ is first within 10% at 97 targets. Source: posterior.py
    """

    def __init__(self, report_folder: Path) -> None:
        self._folder = report_folder
        self._rulings: dict[str, Ruling] = {}

    def record(self, key: str, verdict: Verdict, **figures: Any) -> Finding:
        """Record the verdict on a claim, in place of any earlier one, and give it with its evidence."""
        author = {each: author for author, claims in CLAIMS.items() for each in claims}[key]
        ruling = Ruling(author, CLAIMS[author][key], verdict, figures)
        self._rulings[key] = ruling
        finding = Finding()
        finding.say(Strong(f"{ruling.label}."))
        finding.say(ruling.evidence, "Source:", self._source(ruling))
        return finding

    def answer(self) -> Finding:
        """The top of the report: what fails, whoever claimed it, and then all the rest."""
        rulings = sorted(self._rulings.values(), key=lambda each: list(Verdict).index(each.verdict))
        theirs = [each for each in self._rulings.values() if each.author != OURS]
        our_own = [each for each in self._rulings.values() if each.author == OURS]
        tallies = [_tally("that the papers make", theirs), _tally("of our own", our_own)]
        finding = Finding()
        finding.lead(TITLE, "Audit", [*(each.headline for each in theirs), *tallies])
        finding.say(*(each.headline for each in our_own))
        finding.say(INTRODUCTION)

        failed = [each for each in rulings if each.verdict in FAILURES]
        others = [each for each in rulings if each.verdict not in FAILURES]
        self._list(finding, "fails", "What fails, or holds only in part", failed)
        self._list(finding, "holds", "What holds, or cannot be checked", others)

        rows = [_as_row(each) for each in rulings]
        finding.export("verdicts", pl.DataFrame(rows))
        finding.results["claims"] = [row | {"figures": each.figures} for row, each in zip(rows, rulings)]
        finding.attach(sources.LISTING, sources.listing(each.claim.source for each in rulings))
        return finding

    def _list(self, finding: Finding, name: str, heading: str, rulings: Sequence[Ruling]) -> None:
        if rulings:
            finding.heading(heading)
        for author, caption in ((FROC_PAPER, "The FROC paper"), (GALLERY_PAPER, "The gallery paper"), (OURS, "Ours")):
            rows = [
                {
                    "Claim": Link(each.claim.statement, f"#{slug(each.claim.heading)}"),
                    "Verdict": each.label,
                    "Source": self._source(each),
                }
                for each in rulings
                if each.author == author
            ]
            finding.table(f"{name}-{slug(author)}", caption, rows)

    def _source(self, ruling: Ruling) -> Link:
        return sources.link_to(ruling.claim.source, self._folder)


def _tally(whose: str, rulings: Sequence[Ruling]) -> str:
    verdicts = [each.verdict for each in rulings]
    parts = [f"{verdicts.count(each)} {_verb(each, verdicts.count(each))}" for each in Verdict if each in verdicts]
    return f"Of {count(len(rulings), 'claim')} {whose}, {listed(parts)}." if parts else ""


def _verb(verdict: Verdict, claims: int) -> str:
    one, several = TALLIES[verdict]
    return one if claims == 1 else several


def _as_row(ruling: Ruling) -> dict[str, str]:
    return {
        "author": ruling.author,
        "claim": ruling.claim.statement,
        "verdict": ruling.verdict.value,
        "condition": ruling.claim.condition if ruling.verdict is Verdict.CONDITIONAL else "",
        "evidence": ruling.evidence,
        "source": ruling.claim.source,
    }
