"""The page and the CSV file that compare a batch's headline numbers."""

import csv
from pathlib import Path
from typing import Any
from urllib.parse import quote

from recogstat.report.page import html
from recogstat.report.running import folder, stopping
from recogstat.report.running.seal import write_sealed
from recogstat.words import count, escape, spreadsheet_safe

FILES = ("index.html", "summary.csv")
COLUMNS = ("dataset", "study", "status", "data", "system", "measure", "value", "low", "high", "message", "title")
Results = dict[str, Any]


def write_index(out: Path, studies: dict[str, str], outcomes: dict[str, Results | str]) -> None:
    """An outcome is a report's results, or the message that it failed with."""
    with folder.staging(out) as new:
        new.mkdir()
        with (new / "summary.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            for name, outcome in outcomes.items():
                writer.writerows(safe({"dataset": name, "study": studies[name]} | row) for row in rows_of(outcome))
        write_sealed(new / "index.html", html.page(body(outcomes)))
        with stopping.installing(out / "index.html"):
            folder.install(new, out)


def rows_of(outcome: Results | str) -> list[dict[str, Any]]:
    if isinstance(outcome, str):
        return [{"status": "failed", "message": outcome}]
    shared = {"status": "done", "data": "simulated" if outcome["simulated"] else "", "title": outcome["title"]}
    if not outcome["headlines"]:
        return [shared | {"message": " ".join(outcome["answer"][:1])}]
    shared["message"] = " ".join(outcome["verdicts"])
    return [
        shared | {"system": each["system"], "measure": each["measure"]} | each["estimate"]
        for each in outcome["headlines"]
    ]


def safe(row: dict[str, Any]) -> dict[str, Any]:
    return {key: spreadsheet_safe(value) if isinstance(value, str) else value for key, value in row.items()}


def body(outcomes: dict[str, Results | str]) -> str:
    failed = sum(isinstance(each, str) for each in outcomes.values())
    tally = count(len(outcomes) - failed, "report")
    if failed:
        tally += f", and {failed} that failed"
    parts = [
        '<header><p class="kind">recogstat</p><h1>Reports</h1></header>',
        f'<p class="lead">{tally}. Intervals are 95%, and each bar runs from 0 to 100%. '
        'The same numbers are in <a href="summary.csv">summary.csv</a>.</p>',
    ]
    for name, outcome in outcomes.items():
        if isinstance(outcome, str):
            parts.append(f'<h2>{escape(name)}</h2><p class="failed">Failed. {escape(outcome)}</p>')
        else:
            parts += entry(name, outcome)
    return "\n".join(parts)


def entry(name: str, results: Results) -> list[str]:
    badge = ' <strong class="badge">Simulated data</strong>' if results["simulated"] else ""
    parts = [
        f'<h2><a href="{quote(name)}/report.html">{escape(results["title"] or name)}</a></h2>',
        f'<p class="kind">{escape(name)}{badge}</p>',
    ]
    headlines = results["headlines"]
    sentences = results["verdicts"] if headlines else results["answer"]
    if sentences:
        parts.append(f"<p>{escape(' '.join(sentences))}</p>")
    if headlines:
        several = len({each["system"] for each in headlines}) > 1
        parts.append(f'<table class="headlines">{"".join(line(each, several) for each in headlines)}</table>')
    if results["warnings"]:
        parts.append(f'<p class="interval">The report has {count(len(results["warnings"]), "warning")}.</p>')
    return parts


def line(headline: dict[str, Any], several: bool) -> str:
    label = escape(f"{headline['system']}: {headline['measure']}" if several else headline["measure"])
    value, low, high = (headline["estimate"][key] for key in ("value", "low", "high"))
    figures, bar = "–", ""
    if value is not None:
        figures, bar = f"{value:.1%}", f'<b style="left:{value:.1%}"></b>'
    if low is not None and high is not None:
        figures += f' <span class="interval">({low:.1%} to {high:.1%})</span>'
        bar = f'<i style="left:{low:.1%};width:{high - low:.1%}"></i>{bar}'
    bar = f'<div class="bar" aria-hidden="true">{bar}</div>'
    return f'<tr><td class="text">{label}</td><td>{figures}</td><td>{bar}</td></tr>'
