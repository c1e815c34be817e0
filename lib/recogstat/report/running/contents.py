"""What the findings of a report leave in its folder: `results.json`, tables and figures."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.report.findings.finding import Finding


def results_of(findings: Sequence[Finding]) -> dict[str, Any]:
    """What the findings add to `results.json`."""
    opening = next((finding.opening for finding in findings if finding.opening), None)
    results: dict[str, Any] = {
        "title": opening.title if opening else "",
        "warnings": list(dict.fromkeys(warning for finding in findings for warning in finding.warnings)),
        "answer": opening.sentences if opening else [],
        "verdicts": list(dict.fromkeys(verdict for finding in findings for verdict in finding.verdicts)),
        "headlines": [headline for finding in findings for headline in finding.headlines],
        "systems": {},
        "comparisons": [],
    }
    for finding in findings:
        for system, values in finding.systems.items():
            results["systems"].setdefault(system, {}).update(values)
        results |= finding.results
    return results


def as_json(results: Mapping[str, Any]) -> str:
    return json.dumps(plain(results), indent=1, allow_nan=False, ensure_ascii=False) + "\n"


def plain(value: Any) -> Any:
    """JSON types only. NaN and infinity become null, and a result's private fields are left out."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value) if not each.name.startswith("_")}
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value


def write_files(folder: Path, files: Mapping[str, str | pl.LazyFrame]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8", newline="")
        else:
            with path.open("wb") as file:
                content.sink_csv(file)
