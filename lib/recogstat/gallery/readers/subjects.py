"""A table that puts each subject in a group."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from recogstat.errors import InputError, examples, nearest
from recogstat.gallery.scoring.scores import Scores
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, check_spelling, log_of, read_table, simplify

SPELLINGS = {
    "subject": "subject_id probe_subject probe_subject_id identity identity_id person person_id pid speaker "
    "speaker_id individual individual_id | id label name"
}


@dataclass(frozen=True, repr=False, eq=False)
class SubjectGroups(Mapping[str, str]):
    """The group of each subject id, as a mapping.

    Attributes
    ----------
    file, column
        The names of the table, and of the column that holds the groups.
    log
        What was left unread.
    """

    file: str
    column: str
    log: ReadLog
    _groups: dict[str, str]

    def __getitem__(self, subject: str) -> str:
        return self._groups[subject]

    def __iter__(self) -> Iterator[str]:
        return iter(self._groups)

    def __len__(self) -> int:
        return len(self._groups)

    def __repr__(self) -> str:
        return f"SubjectGroups: {len(self):,} subjects by {self.column}"


def read_groups(source: Any, by: str, systems: Iterable[Scores] = ()) -> SubjectGroups:
    """Read each subject's group from a table.

    Parameters
    ----------
    source
        A file, data frame or dict of arrays, with a `subject` column. Failing that, the first column holds the ids.
        A subject may have several rows, and is in no group if its cell is empty.
    by
        The column of the groups. Values that differ only in case are one group.
    systems
        Scores to check the spelling of the ids against.

    Returns
    -------
    SubjectGroups

    Examples
    --------
    >>> dict(read_groups({"subject": ["007", "12"], "age": ["young", "old"]}, "age"))
    {'007': 'young', '12': 'old'}
    """
    table = read_table(source, SPELLINGS | {"group": by}, role="subjects", least=1)
    table = with_both_columns(table, by)
    column = table.column("group").name
    table = table.take(as_text(table.column("group")).fill_null("") != "")
    ids, row_of = table.ids("subject")
    rows = pl.DataFrame({"subject": ids[row_of], "group": as_text(table.column("group"))})
    rows = rows.with_columns(pl.col("group").first().over(pl.col("group").str.to_lowercase()))
    first_group = rows.select(pl.col("group").first().over("subject")).to_series()
    table.refuse(
        rows["group"] != first_group,
        lambda row: (
            f"subject {examples([rows['subject'][row]])} has the {column} {examples([rows['group'][row]])} here and "
            f"{examples([first_group[row]])} above. Give each subject one."
        ),
    )
    for scores in systems:
        check_ids(scores, ids, table.name)
    return SubjectGroups(table.name, column, log_of([table]), dict(rows.iter_rows()))


def with_both_columns(table: Table, by: str) -> Table:
    """The table with its `subject` and `group` columns settled."""
    headings = table.frame.columns
    if not table.headed or len(headings) < 2:
        raise InputError(f"{table.name}: there is no header row with a subject column and a column of groups. Add one.")
    named = [heading for heading in headings if simplify(heading) == simplify(by)]
    if not named:
        raise InputError(f"{table.name}: there is no column {examples([by])} to split by. {nearest(by, headings)}")
    free = [heading for heading in headings if heading not in named]
    subject = next((heading for heading in free if heading in table.candidates.get("subject", [])), free[0])
    return table.assign({"subject": subject, "group": named[0]})


def check_ids(scores: Scores, ids: pl.Series, name: str) -> None:
    if scores.who.anonymous:
        raise InputError(
            f"{scores.place}: the scores have no ids, so the subjects of {name} cannot be found in them. "
            "Add ids: as probe_ids and gallery_ids, or with --probe-list and --gallery-list."
        )
    check_spelling(scores.who.probes, ids, scores.place, name)
