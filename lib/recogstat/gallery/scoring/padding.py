"""Matrices filled out with a code where pairs were never scored. Each such pair would count as a win."""

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.all_pairs import AllPairs
from recogstat.gallery.scoring.gaps import WHICH_KIND
from recogstat.gallery.scoring.sources import LOWEST, Matrix, spread_rows
from recogstat.read_log import ReadLog
from recogstat.words import number

ROWS_JUDGED = 32
LONG_ROW = 100_000  # of such rows a quarter as many are enough
MOST_UNSCORED = 0.05  # the share of pairs; a gallery this much smaller moves rank-1 by well under a point
MOST_SKIPPED = 0.5
FEWEST_IN_TRIANGLE = 8
FEWEST_CODES = 5


def check_padding(all_pairs: AllPairs) -> ReadLog:
    """Stop if the gallery that probes really met is much smaller than it seems."""
    log = _check_skips(all_pairs)
    if isinstance(all_pairs.source, Matrix):
        _refuse_triangle(all_pairs.source, all_pairs)
        log += _check_matrix(all_pairs.source, all_pairs)
    return log


def padding_level(matrix: Matrix) -> np.float64:
    """Scores at or under this are padding: -inf and the lowest float32, or a lowest score that is plainly a code.

    A real matcher's floor, such as 0 for no features in common, has scores crowding just above it, and some probes
    reach it more often than others.
    """
    block = matrix.block(_judged_rows(matrix))
    lowest = np.float64(np.fmin.reduce(block, axis=None))
    if not lowest > LOWEST or np.mean(block == lowest) <= MOST_UNSCORED:
        return np.float64(LOWEST)
    others = block[np.isfinite(block) & (block > lowest)].astype(float)
    if len(np.unique(others)) < 2 * ROWS_JUDGED:
        return np.float64(LOWEST)
    gap = others.min() - lowest
    is_far = gap > 10 * np.ptp(others)
    stands_apart = gap > (np.median(others) - others.min()) / 2 and not _crowd_at_lowest(others)
    is_even = np.mean(block == lowest) > 0.5 and _is_even((block > lowest).sum(axis=1))
    return lowest if is_far or stands_apart or is_even else np.float64(LOWEST)


def is_padded(matrix: Matrix) -> bool:
    """Whether the probes that have any scores lack more than a few."""
    is_scored = matrix.block(_judged_rows(matrix)) > padding_level(matrix)
    live_rows = is_scored.any(axis=1)
    return bool(live_rows.any() and is_scored[live_rows].mean() < 1 - MOST_UNSCORED)


def _judged_rows(matrix: Matrix) -> Array:
    rows, columns = matrix.shape
    return spread_rows(rows, ROWS_JUDGED if columns < LONG_ROW else ROWS_JUDGED // 4)


def _check_matrix(matrix: Matrix, all_pairs: AllPairs) -> ReadLog:
    level, rows = padding_level(matrix), _judged_rows(matrix)
    block = matrix.block(rows)
    if matrix.distance:
        _refuse_negative_code(-block, all_pairs.place)
    if (block > level).all():
        return ReadLog()
    log = _warn_of_failed_templates(block)
    _blank_failed_samples(block, level)
    marked = all_pairs.pairs.marked(rows)
    block[marked.row, marked.column] = np.nan
    padded, kept = block <= level, block > level
    is_floor = level > LOWEST and kept.sum() < len(rows)  # a matcher that gives almost every non-mate 0
    if is_floor or not padded.any():
        return log

    share = padded.sum() / (padded.sum() + kept.sum())
    code = f"{-block[padded][0] if matrix.distance else block[padded][0]:zg}"
    amount = f"{number(100 * share, 2)}% of the non-mate scores"
    if share <= MOST_UNSCORED or padded.sum() <= len(rows):
        remedy = "If those pairs were never compared, score them: each counts as a win."
        return log + ReadLog(warnings=(f"About {amount} are {code}, and rank last. {remedy}",))
    # Under one threshold for all, what is left crowds against it, rows keep different numbers, and mates go too.
    is_cut_off = kept.any() and _crowd_at_lowest(block[kept]) and not _is_even(kept.sum(axis=1))
    if is_cut_off and _some_mate_is_padded(matrix, all_pairs, level):
        return log + ReadLog(notes=(f"About {amount}, and some mates', are cut off as {code}. They tie for last.",))
    raise InputError(
        f"{all_pairs.place}: about {share:.0%} of the pairs are unscored, and hold {code}. Each would count as a win, "
        f"so this is no test among {all_pairs.size:,}. {WHICH_KIND}"
    )


def _refuse_negative_code(distances: Array, place: str) -> None:
    negative, repeats = np.unique(distances[distances < 0], return_counts=True)
    is_code = len(negative) == 1 and float(negative[0]).is_integer() and repeats[0] >= FEWEST_CODES
    if is_code and len(np.unique(distances)) > ROWS_JUDGED:
        raise InputError(
            f"{place}: some distances are {negative[0]:g}, and no others are negative, so that looks like a code for "
            "failure. It would beat every true distance. Write NaN in its place."
        )


def _warn_of_failed_templates(block: Array) -> ReadLog:
    share = np.isnan(block).all(axis=0).mean()
    if share <= MOST_UNSCORED:
        return ReadLog()
    warning = f"About {share:.0%} of the templates have no score. They rank last, yet count towards the gallery's size."
    return ReadLog(warnings=(f"{warning} Leave them out if they were never enrolled.",))


def _blank_failed_samples(block: Array, level: np.float64) -> None:
    """Whole rows of a code, and a few whole columns, are samples that failed and not pairs that were left out."""
    unscored = ~(block > level)
    columns = unscored.all(axis=0)
    block[unscored.all(axis=1)] = np.nan
    if columns.mean() < 0.25:
        block[:, columns] = np.nan


def _crowd_at_lowest(scores: Array) -> bool:
    """Whether scores end sharply at their lowest, as at a threshold, and do not thin out towards it."""
    lowest, tenth, middle = np.quantile(scores, [0, 0.1, 0.5], method="lower")
    return bool(tenth - lowest <= (middle - tenth) / 2)


def _is_even(kept_each: Array) -> bool:
    """Whether rows keep one number of scores, give or take their mate."""
    return bool(np.mean(np.abs(kept_each - np.median(kept_each)) <= 1) > 0.9 and np.median(kept_each) >= 3)


def _some_mate_is_padded(matrix: Matrix, all_pairs: AllPairs, level: np.float64) -> bool:
    row, column = all_pairs.pairs.marked(slice(None)).mates()
    mates = matrix.values[row, column].astype(float)
    return bool(((-mates if matrix.distance else mates) <= level).any())


def _refuse_triangle(matrix: Matrix, all_pairs: AllPairs) -> None:
    """A set scored against itself is often saved with one half of the matrix left at 0."""
    size = min(matrix.shape[0], ROWS_JUDGED)
    if matrix.shape[0] != matrix.shape[1] or size < FEWEST_IN_TRIANGLE:
        return
    corner = matrix.values[:size, :size]
    for half, other in ((corner, corner.T), (corner.T, corner)):
        is_empty = not half[-1, 0] and not np.tril(half, -1).any()
        if is_empty and np.count_nonzero(np.tril(other, -1)) > size**2 / 3:
            raise InputError(
                f"{all_pairs.place}: one triangle of the matrix holds only zeros, which would be ranked as scores. "
                "Fill it in from the other, as with scores + scores.T."
            )


def _check_skips(all_pairs: AllPairs) -> ReadLog:
    pairs = all_pairs.pairs
    if pairs.mask is None:
        return ReadLog()
    row, column = pairs.mask.skipped()
    skipped = np.count_nonzero(pairs.who.owner[column] != pairs.who.mate[row])
    probes, templates = all_pairs.source.shape
    share = skipped / (probes * templates)
    if share > MOST_SKIPPED:
        raise InputError(
            f"{all_pairs.place}: the mask skips {share:.0%} of the pairs, so this is no test among {all_pairs.size:,}. "
            "Give a mask of one gallery and its probes. Chosen trials are one-to-one verification, which bob.measure "
            "and pyeer serve."
        )
    if share > MOST_UNSCORED and skipped > probes:
        warning = f"The mask skips {share:.0%} of the pairs, so each probe meets a smaller gallery than the size given."
        return ReadLog(warnings=(f"{warning} Mark those pairs as non-mates if they should count.",))
    return ReadLog()
