"""A table of each search's best candidates, in our headings or those of NIST's 1:N harness."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.lists import read_list, renamed
from recogstat.gallery.readers.mask_files import read_true_pairs
from recogstat.gallery.readers.pair_tables import (
    Side,
    holds_distances,
    one_row_each,
    read_side,
    second_time,
    with_subject_column,
)
from recogstat.gallery.scoring.listing import NO_CANDIDATE, CandidateInput
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, check_spelling

NO_SUBJECT = ("", "-1", "nan", "na", "none", "null", "unknown")  # how a search without a mate is left unlabelled
MOST_COPIES = 1 / 3  # of the rows


def holds_lists(table: Table, options: Options) -> bool:
    """Whether the table is meant as lists and lacks pairs. One that has them all is read as a matrix."""
    if table.has("is_assigned") and not table.flags("is_assigned").all():
        return True
    if options.enrolled is None and options.gallery_list is None:
        return False
    distinct = []
    for subject, sample in (("probe_subject", "probe"), ("gallery_subject", "template")):
        headings = [*table.candidates.get(sample, []), *table.candidates.get(subject, [])]
        distinct.append(max((table.frame[heading][:1_000_000].n_unique() for heading in headings), default=0))
    if options.enrolled is not None and options.enrolled > distinct[1]:
        return True
    return len(table) < distinct[0] * (distinct[1] - 1) or table.has("mated")


def read(table: Table, options: Options) -> Contents:
    table = with_subject_column(table, "gallery_subject", "template")
    table, is_labelled = _with_unlabelled_searches_named(table)
    probes = read_side(table, "probe_subject", "probe", "probe_camera")
    entries = _entries(table, probes)
    rows = entries["row"].to_numpy()
    scores = (table.take(rows) if len(rows) < len(table) else table).numbers("score", gaps=True)
    entries = entries.with_columns(score=scores)
    _refuse_repeats(table, probes, entries)

    given = CandidateInput(
        probes=probes.samples().subjects,
        search=entries["search"].to_numpy(),
        candidate=entries["subject"],
        score=scores,
        distance=holds_distances(table, options),
        mated=_mated(table, probes, is_labelled),
        failed=_failed(table, probes),
        samples_named=probes.names is not None and table.has("template"),
    )
    _check_order(table, given, rows)
    log = ReadLog()
    if options.probe_list:
        listed, log = read_list(options.probe_list)
        given = replace(given, probes=renamed(probes.samples(), listed, options.probe_list).subjects)
    if options.mask:
        given, mask_log = _with_true_pairs(given, probes, entries, options.mask)
        log += mask_log
    elif table.has("is_mate"):
        given = _with_mates(given, table.flags("is_mate")[rows])
    if options.gallery_list:
        given, gallery_log = _with_gallery(given, options.gallery_list)
        log += gallery_log
    return Contents(given, log, {"rows": len(table)})


def _with_unlabelled_searches_named(table: Table) -> tuple[Table, Array | None]:
    """A named search with no subject has no mate. It takes its own name for one."""
    if not table.has("probe", "probe_subject"):
        return table, None
    column = table.column("probe_subject")
    distinct = column.unique()
    unlabelled = distinct.filter(as_text(distinct).fill_null("").str.to_lowercase().is_in(NO_SUBJECT))
    if unlabelled.is_empty():
        return table, None
    is_labelled = ~column.is_in(unlabelled.implode(), nulls_equal=True)
    own = "search " + as_text(table.frame[table.candidates["probe"][0]])
    return table.with_columns({"probe_subject": as_text(column).zip_with(is_labelled, own)}), is_labelled.to_numpy()


def _entries(table: Table, probes: Side) -> pl.DataFrame:
    """The rows that hold a candidate which counts: its `row`, `search`, `subject` and `template`."""
    subject = as_text(table.column("gallery_subject"))
    template = as_text(table.column("template")) if table.has("template") else subject
    entries = pl.DataFrame({"search": probes.of_row, "subject": subject, "template": template}).with_row_index("row")
    counts = ~subject.fill_null("").is_in(NO_CANDIDATE).to_numpy()
    if table.has("is_assigned"):  # the harness leaves the id of an empty entry out, which moves the cells after it
        counts &= table.flags("is_assigned")
    if probes.names is not None and table.has("template"):
        counts &= ~_is_own(subject, template, probes, probes.names) | (template == subject).fill_null(False).to_numpy()
    if probes.cameras is not None:
        counts &= ~_is_own(subject, as_text(table.column("gallery_camera")), probes, probes.cameras)
    return entries if counts.all() else entries.filter(counts)


def _is_own(subject: pl.Series, trait: pl.Series, probes: Side, trait_of_probe: pl.Series) -> Array:
    """Whether each row's candidate is of its search's subject, and has its search's name or camera too."""
    is_own = (subject == probes.subjects.gather(probes.of_row)) & (trait == trait_of_probe.gather(probes.of_row))
    return is_own.fill_null(False).to_numpy()


def _refuse_repeats(table: Table, probes: Side, entries: pl.DataFrame) -> None:
    """A subject may come twice in one named search, for two templates. Otherwise two lists have run together."""
    identical = (
        entries.select("search", "template", "score") if probes.names is not None else entries["search", "template"]
    )
    repeats = ~identical.hash_rows().is_first_distinct()
    if probes.names is not None and repeats.sum() <= MOST_COPIES * len(entries):
        return
    if table.has("rank") and probes.names is None:
        ranked = entries.select("search", rank=table.column("rank").gather(entries["row"]))
        repeats |= ~ranked.hash_rows().is_first_distinct()
    if repeats.any():
        row, search, subject = entries.filter(repeats).row(0)[:3]
        table.fail(row, second_time(probes.subjects[search], subject))


def _mated(table: Table, probes: Side, is_labelled: Array | None) -> Array | None:
    one_row = one_row_each(probes.of_row)
    if not table.has("mated"):
        return None if is_labelled is None else is_labelled[one_row]
    flags, heading = table.flags("mated"), table.column("mated").name
    table.refuse(
        flags != flags[one_row][probes.of_row],
        lambda _: (
            f"{heading} differs within one search, but says whether a search has a mate. "
            f"If it marks the candidates that are mates, give --columns is_mate={heading}."
        ),
    )
    return flags[one_row] if is_labelled is None else (flags & is_labelled)[one_row]


def _failed(table: Table, probes: Side) -> Array | None:
    """The harness writes 0 for a search that was carried out."""
    return table.numbers("return_code")[one_row_each(probes.of_row)] != 0 if table.has("return_code") else None


def _check_order(table: Table, given: CandidateInput, rows: Array) -> None:
    """The scores must run the way that the ranks do."""
    if not table.has("rank"):
        return
    rank = table.numbers("rank", gaps=True)[rows]
    same_search = np.diff(given.search) == 0
    with np.errstate(invalid="ignore", over="ignore"):
        slope = np.sign(np.diff(given.score) * np.diff(rank))[same_search] * (-1 if given.distance else 1)
    against, along = np.count_nonzero(slope > 0), np.count_nonzero(slope < 0)
    if against > 9 * along:
        remedy = "Leave out --distance, or head them score" if given.distance else "Add --distance"
        raise InputError(f"{table.name}: by their scores the lists are ranked worst first. {remedy}.")
    if against > along / 100:
        raise InputError(
            f"{table.name}: the ranks do not follow the scores. Give the scores by which the lists were ranked or, "
            "to rank by these, set the ranks aside with --columns rank=none."
        )


def _with_true_pairs(
    given: CandidateInput, probes: Side, entries: pl.DataFrame, path: Path
) -> tuple[CandidateInput, ReadLog]:
    """A search is mated if a true pair names it. Its first true template stands for its subject."""
    pairs, log = read_true_pairs(path)
    names = probes.subjects if probes.names is None else probes.names
    check_spelling(pairs["probe"], names, str(path), "the searches")
    pairs = pairs.join(names.to_frame("probe").with_row_index("search").cast({"search": pl.Int64}), on="probe")
    first = pairs.group_by("search").agg(pl.col("template").min())
    subjects, mated = given.probes.astype(object), np.zeros(len(names), bool)
    subjects[first["search"].to_numpy()] = first["template"].to_numpy()
    mated[first["search"].to_numpy()] = True
    true_rows = entries.join(pairs, on=["search", "template"], how="semi")["row"]
    is_mate = entries["row"].is_in(true_rows.implode()).to_numpy()
    return _with_mates(replace(given, probes=subjects.astype(str), mated=mated), is_mate), log


def _with_mates(given: CandidateInput, is_mate: Array) -> CandidateInput:
    """The candidates that are marked as mates take the subject of their search, and no other has it."""
    own = pl.Series(given.probes).gather(given.search)
    others = (given.candidate + " (no mate)").zip_with(given.candidate == own, given.candidate)
    if not (given.candidate == own).any():  # the searches have names of their own, so their mates name their subjects
        subjects = given.probes.astype(object)
        subjects[given.search[is_mate]] = given.candidate.filter(is_mate).to_numpy()
        given = replace(given, probes=subjects.astype(str))
        own = pl.Series(given.probes).gather(given.search)
    return replace(given, candidate=own.zip_with(pl.Series(is_mate), others))


def _with_gallery(given: CandidateInput, path: Path) -> tuple[CandidateInput, ReadLog]:
    """The list says who is enrolled and, if it names the templates, whose each candidate is."""
    listed, log = read_list(path)
    subjects, candidate = as_text(pl.Series(listed.subjects)), given.candidate
    if listed.names is not None and candidate[:1].is_in(pl.Series(listed.names).implode()).all():
        owners = pl.DataFrame({"name": listed.names, "subject": subjects}).unique("name")
        candidate = candidate.replace(owners["name"], owners["subject"])
    elif not candidate[:100].str.contains(" ").any():  # the harness's lists have more columns after the id
        subjects = subjects.str.replace(r"\s.*", "")
    subjects = subjects.unique()
    strangers = candidate.filter(~candidate.is_in(subjects.implode()))
    if len(strangers):
        raise InputError(f"{path}: the candidates {examples(strangers)} are not listed. List all who are enrolled.")
    mated = pl.Series(given.probes).is_in(subjects.implode()).to_numpy()
    if given.mated is not None:
        mated = mated & given.mated
    if not mated.all():
        check_spelling(given.probes[~mated], subjects, "The searches", str(path))
    return replace(given, candidate=candidate, mated=mated, enrolled=len(subjects)), log
