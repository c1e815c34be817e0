"""A table with one embedding a row: a label, and a column of lists or a run of numbered columns."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from recogstat.estimate import Array
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.grids import first_row, mates_stand_out
from recogstat.gallery.readers.lists import id_of_each_row
from recogstat.gallery.readers.protocol import which_are_probes, with_labels
from recogstat.gallery.readers.spellings import LABEL, SAMPLE, TABLE_SPELLINGS
from recogstat.gallery.scoring.enrolment import LabelledInput
from recogstat.gallery.scoring.samples import Samples
from recogstat.tables import Table, as_text, simplify
from recogstat.tables.headings import parse_renames

SAMPLE_WORDS = {simplify(word) for word in ("sample", *SAMPLE.split())}


def holds_embeddings(table: Table, options: Options) -> bool:
    if table.has("embedding") and not table.has("probe_subject"):
        return True
    headings = table.frame.columns if table.headed else first_row(table)
    run = numbered_run(headings)
    if not run or any(table.has(each) for each in ("probe_subject", "probe", "gallery_subject", "template")):
        return False
    chosen = [heading for plain, heading in parse_renames(options.columns, TABLE_SPELLINGS) if plain == "label"]
    label_words = {simplify(word) for word in ("label", *LABEL.split(), *chosen)} - {""}
    if options.labels and (table.headed or any(simplify(heading) in SAMPLE_WORDS for heading in headings)):
        return True
    if not any(simplify(heading) in label_words for heading in headings):
        return False
    # A matrix may also have "subject" in its corner and numbers for ids.
    could_be_matrix = headings[1:] == run and not chosen and options.enrol is None
    if not could_be_matrix:
        return True
    body = table if table.headed else table.take(slice(1, None))
    labels = as_text(body.frame.to_series(0))
    return labels.n_unique() < len(labels) and not mates_stand_out(body, run)


def numbered_run(headings: list[str]) -> list[str]:
    """The most headings that differ only in a number which counts up from 0 or 1, as in `f0`, `f1`, `f2`."""
    runs: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for heading in headings:
        parts = re.fullmatch(r"(\D*)(\d{1,6})(\D*)", heading)
        if parts:
            runs[parts[1], parts[3]][int(parts[2])] = heading
    run = max(runs.values(), key=len, default={})
    if len(run) < 2 or min(run) > 1 or max(run) - min(run) + 1 != len(run):
        return []
    return list(run.values())


def read(table: Table, options: Options) -> Contents:
    vectors = table.vectors("embedding") if table.has("embedding") else _numbered_columns(table)
    labels = None if options.labels else id_of_each_row(table, "label")
    names = id_of_each_row(table, "sample") if len(table.candidates.get("sample", [])) == 1 else None
    cameras = id_of_each_row(table, "camera") if table.has("camera") else None
    given = LabelledInput(vectors, Samples(labels, names, cameras), _own_split(table))
    return replace(with_labels(given, options, table.name), counts={"rows": len(table)})


def _numbered_columns(table: Table) -> Array:
    """A row of NaN is a sample that failed. A row with only some numbers, or with empty cells alone, is damaged."""
    run = numbered_run(table.frame.columns)
    vectors = table.matrix(run, gaps=True)
    missing = np.isnan(vectors).sum(axis=1)
    is_failed = (missing == len(run)) & table.frame[run[0]].is_not_null().to_numpy()
    table.refuse((missing > 0) & ~is_failed, lambda _: "numbers are missing. Complete the row, with NaN if it failed.")
    return vectors


def _own_split(table: Table) -> Array | None:
    """Which rows are probes, if a column says of each that it is a probe or a template."""
    for heading in [*table.candidates.get("split", []), *table.passed_over.get("split", [])]:
        is_probe = which_are_probes(table.frame[heading].to_numpy(), heading, table.name)
        if is_probe is not None:
            table.use(heading)
            return is_probe
    return None
