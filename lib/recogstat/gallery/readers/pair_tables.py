"""A table with one row for each pair of a probe and a template."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.protocol import with_protocol
from recogstat.gallery.readers.spellings import DISTANCE
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.gaps import WHICH_KIND
from recogstat.gallery.scoring.pairs import MATE, NON_MATE
from recogstat.gallery.scoring.samples import Samples, positions
from recogstat.gallery.scoring.sources import Matrix
from recogstat.tables import Table, as_text, factorized, simplify


@dataclass(frozen=True)
class Side:
    """The distinct probes or templates of a table, and each row's position among them."""

    subjects: pl.Series
    names: pl.Series | None
    cameras: pl.Series | None
    of_row: Array

    def samples(self) -> Samples:
        fields = (self.subjects, self.names, self.cameras)
        return Samples(*(None if each is None else each.to_numpy().astype(str) for each in fields))


def read(table: Table, options: Options) -> Contents:
    scores = table.numbers("score", gaps=True)
    probes = read_side(table, "probe_subject", "probe", "probe_camera")
    templates = read_side(table, "gallery_subject", "template", "gallery_camera")
    templates = _with_repeats_as_templates(table, probes, templates, scores)
    _refuse_missing_pairs(table, probes, templates)
    matrix = np.full((len(probes.subjects), len(templates.subjects)), np.nan)
    matrix[probes.of_row, templates.of_row] = scores
    given = FullInput(Matrix(matrix, holds_distances(table, options)), probes.samples(), templates.samples())
    given = _with_stated_mates(given, table, probes, templates)
    return replace(with_protocol(given, options, table.name), counts={"rows": len(table)})


def holds_distances(table: Table, options: Options) -> bool:
    return options.distance or simplify(table.column("score").name) in map(simplify, DISTANCE.split())


def with_subject_column(table: Table, subject: str, sample: str) -> Table:
    """Where one column names the probes or the templates, its ids are the subjects'."""
    if not table.has(subject) and len(table.candidates.get(sample, [])) == 1:
        return table.assign({subject: table.candidates[sample][0], sample: None})
    return table


def read_side(table: Table, subject: str, sample: str, camera: str) -> Side:
    table = with_subject_column(table, subject, sample)
    subjects, of_row = table.ids(subject)
    # Several columns may name a sample, as in bob's files. Rows that differ in any of them differ.
    names = [*table.passed_over.get(sample, []), *table.candidates[sample]] if table.has(sample) else []
    for heading in [*table.candidates.get(camera, []), *names]:
        ids, position = table.assign({sample: heading}).ids(sample)
        distinct, spread = factorized(pl.Series(of_row * len(ids) + position))
        of_row = spread(np.argsort(np.argsort(distinct.to_numpy())))
    if not names and not table.has(camera):
        return Side(subjects, None, None, of_row)
    one_row = one_row_each(of_row)
    return Side(
        subjects=as_text(table.column(subject)[one_row]),
        names=as_text(table.frame[names[-1]][one_row]) if names else None,
        cameras=as_text(table.column(camera)[one_row]) if table.has(camera) else None,
        of_row=of_row,
    )


def one_row_each(of_row: Array) -> Array:
    one_row = np.empty(of_row.max() + 1, np.int64)
    one_row[of_row] = np.arange(len(of_row))
    return one_row


def earlier_repeats(pair: Array) -> Array | None:
    """How often each row's pair has come before, or None if no pair repeats."""
    if np.diff(np.sort(pair)).all():
        return None
    return pl.DataFrame({"pair": pair}).select(pl.int_range(pl.len()).over("pair")).to_series().to_numpy()


def _with_repeats_as_templates(table: Table, probes: Side, templates: Side, scores: Array) -> Side:
    """Where every named probe meets a subject equally often, with different scores, those are its templates."""
    pair = probes.of_row * len(templates.subjects) + templates.of_row
    turn = earlier_repeats(pair)
    if turn is None:
        return templates
    is_copy = ~pl.DataFrame({"pair": pair, "score": scores}).to_struct().is_first_distinct().to_numpy()
    saved_twice = is_copy.sum() == np.count_nonzero(turn)
    if probes.names is None or templates.names is not None or np.ptp(np.bincount(probes.of_row)) or saved_twice:
        row = int(np.argmax(turn > 0))
        probe, subject = probes.subjects[int(probes.of_row[row])], templates.subjects[int(templates.of_row[row])]
        table.fail(row, second_time(probe, subject))
    most = turn.max() + 1
    distinct, of_row = np.unique(templates.of_row * most + turn, return_inverse=True)
    cameras = None if templates.cameras is None else templates.cameras.gather(distinct // most)
    return Side(templates.subjects.gather(distinct // most), None, cameras, of_row)


def second_time(probe: str, subject: str) -> str:
    return (
        f"{probe!r} is scored against {subject!r} a second time. "
        "Delete the repeat, or tell the samples apart with probe and template columns."
    )


def _refuse_missing_pairs(table: Table, probes: Side, templates: Side) -> None:
    """Only a sample's comparison with itself may be absent. Counting comes first, so few pairs take no memory."""
    width = len(templates.subjects)
    scored = np.bincount(probes.of_row)
    itself = np.full(len(scored), -1)
    if probes.names is not None and templates.names is not None and scored.min() == width - 1:
        itself = positions(probes.samples().names, templates.samples().names)
        scored = np.bincount(probes.of_row[templates.of_row != itself[probes.of_row]], minlength=len(scored))
        scored += itself >= 0
    if scored.min() == width:
        return
    probe = int(np.argmax(scored < width))
    is_absent = np.arange(width) != itself[probe]
    is_absent[templates.of_row[probes.of_row == probe]] = False
    table.fail(
        int(np.argmax(probes.of_row == probe)),
        f"this probe, of subject {probes.subjects[probe]!r}, has no score against "
        f"{templates.subjects[int(is_absent.argmax())]!r}. The table holds {len(table):,} of {len(scored) * width:,} "
        f"pairs, and a missing one would count as a win. Which kind of table is it? {WHICH_KIND}",
    )


def _with_stated_mates(given: FullInput, table: Table, probes: Side, templates: Side) -> FullInput:
    """A column of mates is the mask where the ids pair nothing. Otherwise it must agree with them."""
    if not table.has("is_mate"):
        return given
    is_mate = table.flags("is_mate")
    _, codes = np.unique(np.append(given.probes.subjects, given.templates.subjects), return_inverse=True)
    same_id = codes[probes.of_row] == codes[len(probes.subjects) + templates.of_row]
    if np.array_equal(is_mate, same_id):
        return given
    if given.probes.names is None and given.templates.names is None:
        mask = np.full(given.source.shape, NON_MATE, np.uint8)
        mask[probes.of_row[is_mate], templates.of_row[is_mate]] = MATE
        return replace(given, mask=mask)
    raise InputError(
        f"{table.where(int(np.argmax(is_mate != same_id)))}: {table.column('is_mate').name} contradicts the subjects' "
        "ids. Correct it, or set it aside with --columns is_mate=none."
    )
