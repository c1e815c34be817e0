import json
import re
from dataclasses import dataclass

import pytest

from recogstat.report.findings.blocks import Table
from recogstat.report.notebook import Report
from recogstat.report.running import contents, templates

LEAKS = r"\b(nan|inf|None)\b|np\.float|array\("


@dataclass
class Run:
    """The findings of one run of a notebook."""

    findings: list

    def __post_init__(self):
        self.results = json.loads(contents.as_json(contents.results_of(self.findings)))
        self.system = next(iter(self.results["systems"].values()))
        self.answer = " ".join(self.results["answer"])
        self.warnings = " ".join(self.results["warnings"])
        self.text = "\n".join(finding.text for finding in self.findings)
        assert not re.search(LEAKS, self.text + self.warnings)

    def blocks(self, kind):
        return [block for finding in self.findings for block in finding.blocks if isinstance(block, kind)]

    def rows(self, name):
        return next(table.rows for table in self.blocks(Table) if table.name == name)


@pytest.fixture
def run_notebook(tmp_path, monkeypatch):
    """Run a study's cells in this process, in an empty folder, and keep its findings. Nothing is rendered."""
    monkeypatch.chdir(tmp_path)

    def run(study, **parameters):
        findings = []
        monkeypatch.setattr(Report, "show", lambda _, finding: finding and findings.append(finding))
        monkeypatch.setattr(Report, "finish", lambda _: None)
        defaults, *cells = (cell.source for cell in templates.stock(study).cells if cell.cell_type == "code")
        variables = {}
        exec(defaults, variables)
        variables |= parameters
        for cell in cells:
            exec(cell, variables)
        return Run(findings)

    return run
