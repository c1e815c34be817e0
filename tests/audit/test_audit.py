"""The audit's wording follows its verdicts, its verdicts follow the code, and its links lead somewhere."""

import re
from pathlib import Path

import nbformat
import pytest

from recogstat.audit.verdicts import Verdict
from recogstat.froc import posterior
from recogstat.report.findings.audit import Ledger, sources
from recogstat.report.findings.audit.ledger import CLAIMS
from recogstat.report.notebook import Report
from recogstat.report.running.inputs import ROOT

CELLS = nbformat.read(ROOT / "notebooks/audit.ipynb", 4).cells
EVERY_CLAIM = {key: claim for claims in CLAIMS.values() for key, claim in claims.items()}
POISSON = {"independent": 0.95, "clustered": 0.63, "dispersion": 4.6}


def check_of(key):
    heading = f"### {EVERY_CLAIM[key].heading}\n"
    (words,) = (number for number, cell in enumerate(CELLS) if cell.source.startswith(heading))
    return CELLS[words + 1]


@pytest.fixture(scope="module")
def audit(tmp_path_factory, recogstat, results):
    """The report's folder, and each claim's record by its key."""
    folder = tmp_path_factory.mktemp("audit")
    recogstat("audit", "--out", "report", cwd=folder)
    records = {each["claim"]: each for each in results(folder / "report")["claims"]}
    return folder / "report", {key: records[claim.statement] for key, claim in EVERY_CLAIM.items()}


@pytest.mark.parametrize("key", EVERY_CLAIM)
def test_each_claim_has_its_words_and_then_one_visible_cell(key):
    cell = check_of(key)
    assert f'"{key}"' in cell.source and "show-code" in cell.metadata.tags
    assert sources.path_of(EVERY_CLAIM[key].source).is_file()


def test_the_known_verdicts(audit):
    verdicts = {key: each["verdict"] for key, each in audit[1].items()}
    assert [key for key in verdicts if verdicts[key] == "fails"] == ["tables", "chi-square interval"]
    assert {verdicts[key] for key in ("poisson", "binomial", "counting", "one mate set", "intervals")} == {
        "conditional"
    }
    assert {verdicts[key] for key in ("few false alarms", "direction", "error columns")} == {"slip"}
    assert {verdicts[key] for key in ("detection formulas", "logarithms", "faithful", "exact")} == {"holds"}
    assert verdicts["often fails"] == "unchecked"
    assert audit[1]["chi-square interval"]["author"] == "recogstat"


def test_the_known_figures(audit):
    figures = {key: each["figures"] for key, each in audit[1].items()}
    assert figures["detection formulas"]["integrated"] == pytest.approx(0.0378883, abs=1e-7)
    assert figures["tables"]["most"] == pytest.approx(0.63, abs=0.005)
    assert figures["one mate set"]["shifted"] == pytest.approx(2 / 3)
    assert figures["interpolation"]["above"] == figures["interpolation"]["draws"]
    assert figures["chi-square interval"]["from_chi_square"] == pytest.approx(0.58, abs=0.07)


def test_the_notebook_opens_with_exactly_the_claims_that_fail(audit):
    failed = [each["claim"] for each in audit[1].values() if each["verdict"] not in ("holds", "unchecked")]
    assert re.findall(r"\[([^\]]+)\]\(#", CELLS[0].source) == failed


def test_every_link_leads_somewhere(audit):
    page, listing = ((audit[0] / name).read_text("utf-8") for name in ("report.html", "source.html"))
    links = re.findall(r'href="(source\.html)?#([^"]+)"', page)
    assert len(links) == page.count("href=") > 3 * len(EVERY_CLAIM)
    for in_listing, anchor in links:
        assert f'id="{anchor}"' in (listing if in_listing else page)
    assert "def detection_sigma" in listing and str(ROOT) not in page + listing


def test_in_a_checkout_the_link_leads_to_the_file_itself():
    folder = ROOT / "reports/audit"
    link = sources.link_to("froc/posterior.py", folder)
    assert (folder / link.href).resolve() == Path(posterior.__file__).resolve()


def test_a_fault_in_a_formula_changes_the_verdict(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(Report, "show", lambda _, finding: shown.append(finding.text))
    variables = {"out": str(tmp_path / "report")}
    for cell in [each for each in CELLS if each.cell_type == "code"][1:3]:
        exec(cell.source, variables)
    exec(check_of("false alarm formulas").source, variables)
    monkeypatch.setattr(posterior, "false_alarm_sigma", lambda count: count**0.5)
    exec(check_of("false alarm formulas").source, variables)
    assert [text.splitlines()[0] for text in shown] == ["✓ Holds.", "✗ Does not hold."]


@pytest.mark.parametrize(
    ("verdict", "is_named", "tally"),
    [
        (Verdict.CONDITIONAL, True, "1 holds only on a condition and 1 holds."),
        (Verdict.FAILS, True, "1 does not hold and 1 holds."),
        (Verdict.HOLDS, False, "2 hold."),
    ],
)
def test_the_answer_names_failures_first_and_only_failures(tmp_path, verdict, is_named, tally):
    ledger = Ledger(tmp_path)
    ledger.record("targets needed", Verdict.HOLDS, fewest=97)
    ledger.record("poisson", Verdict.FAILS, **POISSON)
    ledger.record("poisson", verdict, **POISSON)  # a cell that is run again counts once
    answer = ledger.answer()
    assert ("too short" in answer.opening.sentences[0]) == is_named
    assert answer.opening.sentences[-1] == f"Of 2 claims that the papers make, {tally}"
    assert (answer.text.index("False alarms are Poisson") < answer.text.index("Bars of 10%")) == is_named


def test_an_unforeseen_failure_is_named_and_ours_is_not_counted_as_the_papers(tmp_path):
    ledger = Ledger(tmp_path)
    ledger.record("targets needed", Verdict.HOLDS, fewest=97)
    ledger.record("exact", Verdict.FAILS, ours=[0.5], listed=[0.6])
    answer = ledger.answer()
    assert answer.opening.sentences == [
        "Of 1 claim that the papers make, 1 holds.",
        "Of 1 claim of our own, 1 does not hold.",
    ]
    assert "“Up to the observed size, our rank-1 is exact” does not hold." in answer.text
