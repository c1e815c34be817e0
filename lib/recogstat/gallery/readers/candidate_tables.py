"""A table of each search's best candidates, in our headings or those of NIST's 1:N harness."""

from dataclasses import replace

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.readers.candidate_truth import with_gallery, with_stated_mates, with_true_pairs
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.lists import read_list, renamed
from recogstat.gallery.readers.pair_tables import (
    Side,
    earlier_repeats,
    holds_distances,
    one_row_each,
    read_side,
    second_time,
    with_subject_column,
)
from recogstat.gallery.scoring.candidate_input import NO_CANDIDATE, CandidateInput
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text

NO_SUBJECT = ("", "-1", "nan", "na", "none", "null", "unknown")  # how a search without a mate is left unlabelled
MOST_COPIES = 1 / 3  # of the rows


def holds_lists(table: Table, options: Options) -> bool:
    """Whether the table is meant as lists and lacks pairs. One that has them all is read as a matrix."""
    if table.has("is_assigned") and not table.flags("is_assigned").all():
        return True
    if options.enrolled is None and options.gallery_list is None:
        return False
    if options.enrolled is not None and options.enrolled > len(table):
        return True
    templates = _distinct(table, "gallery_subject", "template")
    if options.enrolled is not None and options.enrolled > templates:
        return True
    return len(table) < _distinct(table, "probe_subject", "probe") * (templates - 1)


def _distinct(table: Table, subject: str, sample: str) -> int:
    """How many different samples one side has, at the least."""
    headings = [*table.candidates.get(sample, []), *table.candidates.get(subject, [])]
    return max((table.frame[heading].hash().n_unique() for heading in headings), default=0)


def read(table: Table, options: Options) -> Contents:
    table = with_subject_column(table, "gallery_subject", "template")
    table, is_labelled = _with_unlabelled_searches_named(table)
    probes = read_side(table, "probe_subject", "probe", "probe_camera")
    entries = _entries(table, probes)
    _refuse_repeats(table, probes, entries)
    rows = entries["row"].to_numpy()
    given = CandidateInput(
        probes=probes.samples().subjects,
        search=entries["search"].to_numpy(),
        candidate=entries["subject"],
        score=entries["score"].to_numpy(),
        distance=holds_distances(table, options),
        mated=_mated(table, probes, is_labelled),
        failed=_failed(table, probes),
        samples_named=probes.names is not None and table.has("template"),
        ranked=table.has("rank"),
    )
    _check_order(table, given, rows)

    log = ReadLog()
    if options.probe_list:
        listed, log = read_list(options.probe_list)
        given = replace(given, probes=renamed(probes.samples(), listed, options.probe_list).subjects)
    if options.mask:
        names = probes.subjects if probes.names is None else probes.names
        given, mask_log = with_true_pairs(given, names, entries["template"], options.mask)
        log += mask_log
    elif table.has("is_mate"):
        given = with_stated_mates(given, table.flags("is_mate")[rows])
    if options.gallery_list:
        given, gallery_log = with_gallery(given, options.gallery_list)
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
    """The rows that hold a candidate which counts: its `row`, `search`, `subject`, `template` and `score`."""
    subject = as_text(table.column("gallery_subject")).fill_null("")
    template = as_text(table.column("template")) if table.has("template") else subject
    is_candidate = ~subject.is_in(NO_CANDIDATE).to_numpy()
    if table.has("is_assigned"):  # the harness leaves the id of an empty entry out, which moves the cells after it
        is_candidate &= table.flags("is_assigned")
    if probes.names is not None and table.has("template"):
        is_sample_name = template.ne_missing(subject).to_numpy()
        is_candidate &= ~(is_sample_name & _is_own(subject, template, probes, probes.names))
    if table.has("rank"):  # a mate that is added after its list, under its true rank, is not on it
        rank = table.numbers("rank", gaps=True)
        is_rival = (subject != probes.subjects.gather(probes.of_row)).to_numpy()
        is_candidate &= ~(rank > np.fmax.reduce(rank[is_rival], initial=np.nan) + 1)
    if probes.cameras is not None:
        is_candidate &= ~_is_own(subject, as_text(table.column("gallery_camera")), probes, probes.cameras)

    entries = pl.DataFrame({"search": probes.of_row, "subject": subject, "template": template}).with_row_index("row")
    if not is_candidate.all():
        table, entries = table.take(is_candidate), entries.filter(is_candidate)
    return entries.with_columns(score=table.numbers("score", gaps=True))


def _is_own(subject: pl.Series, trait: pl.Series, probes: Side, trait_of_probe: pl.Series) -> Array:
    """Whether each row's candidate is of its search's subject, and has its search's name or camera too."""
    is_own = (subject == probes.subjects.gather(probes.of_row)) & (trait == trait_of_probe.gather(probes.of_row))
    return is_own.fill_null(False).to_numpy()


def _refuse_repeats(table: Table, probes: Side, entries: pl.DataFrame) -> None:
    """A list may name a subject twice, for two templates. But rows may not be copies, nor two lists run together."""
    named_again = _are_repeats(entries.select("search", "template"))
    repeats = np.zeros(len(entries), bool)
    if named_again.any():
        copies = _are_repeats(entries.select("search", "template", "score"))
        if np.mean(copies) > MOST_COPIES:
            repeats = copies
    if probes.names is None:
        repeats |= _of_a_second_list(table, entries, named_again)
    if repeats.any():
        repeat = entries.row(int(repeats.argmax()), named=True)
        table.fail(repeat["row"], second_time(probes.subjects[repeat["search"]], repeat["subject"]))


def _are_repeats(keys: pl.DataFrame) -> Array:
    turn = earlier_repeats(keys.hash_rows().to_numpy())
    return np.zeros(len(keys), bool) if turn is None else turn > 0


def _of_a_second_list(table: Table, entries: pl.DataFrame, repeats: Array) -> Array:
    """Where a subject was searched twice under one id, its ranks repeat, or its candidates do and the scores turn."""
    if table.has("rank"):
        return _are_repeats(entries.select("search", rank=table.column("rank").gather(entries["row"])))
    if table.has("template") or not repeats.any():
        return repeats
    order = np.argsort(entries["search"].to_numpy(), kind="stable")
    search, score = entries["search"].to_numpy()[order], entries["score"].to_numpy()[order]
    goes_on = search[1:] == search[:-1]
    rising, falling = search[1:][goes_on & (score[1:] > score[:-1])], search[1:][goes_on & (score[1:] < score[:-1])]
    return repeats & np.isin(entries["search"].to_numpy(), np.intersect1d(rising, falling))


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
