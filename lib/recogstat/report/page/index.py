"""The page and the CSV file that compare a batch's headline numbers."""

import csv
from pathlib import Path
from typing import Any
from urllib.parse import quote

from recogstat.report.page import html
from recogstat.report.running import folder
from recogstat.words import count, escape, spreadsheet_safe

FILES = ("index.html", "summary.csv")
COLUMNS = ("dataset", "study", "status", "data", "system", "measure", "value", "low", "high", "message")
Results = dict[str, Any]


def write_index(out: Path, studies: dict[str, str], outcomes: dict[str, Results | str]) -> None:
    """An outcome is a report's results, or the message that it failed with."""
    rows: list[dict[str, Any]] = []
    for name, study in studies.items():
        outcome, row = outcomes[name], {"dataset": name, "study": study}
        if isinstance(outcome, str):
            rows.append(row | {"status": "failed", "message": outcome})
            continue
        row |= {"status": "done", "data": "simulated" if outcome["simulated"] else ""}
        rows += [
            row | {"system": each["system"], "measure": each["measure"], **each["estimate"]}
            for each in outcome["headlines"]
        ]
        rows += [] if outcome["headlines"] else [row | {"message": outcome["answer"][0]}]
    with folder.staging(out) as new:
        new.mkdir()
        with (new / "summary.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerows(
                {key: spreadsheet_safe(v) if isinstance(v, str) else v for key, v in row.items()} for row in rows
            )
        (new / "index.html").write_text(html.page(body(rows, outcomes)), encoding="utf-8", newline="\n")
        folder.install(new, out)


def body(rows: list[dict[str, Any]], outcomes: dict[str, Results | str]) -> str:
    failed = sum(isinstance(each, str) for each in outcomes.values())
    parts = [
        '<header><p class="kind">recogstat</p><h1>Reports</h1></header>',
        f'<p class="lead">{count(len(outcomes) - failed, "report")}{f", and {failed} that failed" if failed else ""}. '
        "Intervals are 95%, and each bar runs from 0 to 100%. "
        'The same numbers are in <a href="summary.csv">summary.csv</a>.</p>',
    ]
    for name, outcome in outcomes.items():
        if isinstance(outcome, str):
            parts.append(f'<h3>{escape(name)}</h3><p class="failed">Failed. {escape(outcome)}</p>')
            continue
        badge = ' <strong class="kind badge">Simulated data</strong>' if outcome["simulated"] else ""
        parts.append(f'<h3><a href="{quote(name)}/report.html">{escape(name)}</a>{badge}</h3>')
        own = [row for row in rows if row["dataset"] == name and "measure" in row]
        several = len({row["system"] for row in own}) > 1
        lines = "".join(line(row, several) for row in own)
        parts.append(
            f'<table class="headlines">{lines}</table>' if own else f"<p>{escape(' '.join(outcome['answer']))}</p>"
        )
        if outcome["warnings"]:
            parts.append(f'<p class="interval">The report has {count(len(outcome["warnings"]), "warning")}.</p>')
    return "\n".join(parts)


def line(row: dict[str, Any], several: bool) -> str:
    label = escape(f"{row['system']}: {row['measure']}" if several else row["measure"])
    value, low, high = row["value"], row["low"], row["high"]
    if value is None:
        return f'<tr><td class="text">{label}</td><td>undefined</td><td></td></tr>'
    bar = f'<i style="left:{low:.1%};width:{high - low:.1%}"></i><b style="left:{value:.1%}"></b>'
    return (
        f'<tr><td class="text">{label}</td><td>{value:.1%} <span class="interval">({low:.1%} to {high:.1%})</span></td>'
        f'<td><div class="bar" aria-hidden="true">{bar}</div></td></tr>'
    )
