"""Rows that come twice, as when a file was joined to itself."""

import re

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.checks.unread import unread
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.rules import Rule, placed
from recogstat.froc.readers.layer import short_name
from recogstat.tables import Table, as_text
from recogstat.words import count

SAMPLED_MARKS = 1000
SAMPLED_TARGETS = 10_000
FEWEST_REPEATED = 10
FEWEST_IF_ALL_REPEAT = 4
REPEATED_SHARE = 0.1
RATER = re.compile(r"(reader|rater|annotator|labell?er|observer|radiologist|rad|expert)(id|name)?")
SHARED_BY_RATERS = 0.5
# Square roots of primes, so that different rows have different weighted sums.
WEIGHTS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37])


def check_repeats(rows: Columns, table: Table, journal: Journal) -> None:
    """Doubt wholesale repeats of an image, class, shape and score. Warn of a few repeated targets."""
    are_marks = "score" in rows
    columns = list(shapes_of(rows).coordinates().values())
    columns += [rows[name] for name in ("image", "class", "score") if name in rows]
    chosen = band_of(columns[0], SAMPLED_MARKS if are_marks else SAMPLED_TARGETS)
    sums = sum(weight * values[chosen] for weight, values in zip(WEIGHTS, columns))
    distinct, counts = np.unique(sums, return_counts=True)
    repeated = int(np.count_nonzero(counts > 1))
    if not repeated:
        return
    twins = rows["row"][chosen[sums == distinct[np.argmax(counts > 1)]]]
    first, second = int(twins[0]), int(twins[1])
    example = f"{table.describe_row(second)} repeats {table.describe_row(first)}"
    all_repeat = repeated == len(distinct) >= FEWEST_IF_ALL_REPEAT
    if all_repeat or repeated >= max(FEWEST_REPEATED, REPEATED_SHARE * len(distinct)):
        journal.doubt(
            f"{repeated / len(distinct):.0%} of the {'marks' if are_marks else 'targets'} of {short_name(table)} come "
            f"twice or more: {example}. {remedy(table, first, second)}"
        )
    elif not are_marks:
        journal.warnings.append(
            f"{short_name(table)} lists at least {count(repeated, 'target')} twice: {example}. "
            "Each row counts, so delete a repeat that is no second target."
        )


def check_raters(targets: Columns, table: Table, rule: Rule, journal: Journal) -> None:
    """Doubt a truth in which several people have each drawn the same things, so that each would count several times."""
    raters = unread(table, RATER)
    if raters is None or rule.criterion == "inside":
        return
    rater = as_text(raters).to_numpy()[targets["row"]]
    rows = np.arange(min(len(rater), SAMPLED_MARKS))
    pairs = rule.on_targets(placed(targets, rows), targets)
    shared = len(np.unique(pairs.mark[rater[pairs.mark] != rater[pairs.target]]))
    if shared >= max(FEWEST_REPEATED, SHARED_BY_RATERS * len(rows)):
        journal.doubt(
            f"{shared / len(rows):.0%} of the targets of {short_name(table)} repeat a target under another "
            f"{raters.name!r}. Merge those into one row for each target, or keep one person's rows."
        )


def band_of(values: Array, about: int) -> Array:
    """About so many rows, from a band of values around the median, so that a row is never parted from its twin."""
    if len(values) <= about:
        return np.arange(len(values))
    ranked = np.sort(values[:: len(values) // about])
    half = len(ranked) * about // len(values) // 2
    low, high = ranked[max(len(ranked) // 2 - half - 1, 0)], ranked[min(len(ranked) // 2 + half, len(ranked) - 1)]
    return np.flatnonzero((values >= low) & (values <= high))


def remedy(table: Table, first: int, second: int) -> str:
    """Twins that differ in an unread column with few values may lie on different images."""
    for heading in table.unused():
        column = table.frame[heading]
        if not column.dtype.is_nested() and column[first] != column[second] and column.n_unique() <= len(column) / 2:
            image = f"{table.candidates['image'][0]}+" if table.has("image") else ""
            return (
                f"They differ in {heading!r}. If that tells images apart, add --columns image={image}{heading}; "
                "if not, keep one row of each."
            )
    return "Delete the repeats."
