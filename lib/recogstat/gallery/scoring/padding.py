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
MOST_UNSCORED = 0.05  # the share of pairs; a gallery this much smaller moves rank-1 by well under a point
MOST_SKIPPED = 0.5


def padding_level(matrix: Matrix) -> float:
    """Scores at or under this are padding: -inf and the lowest float32, or a lowest score that is plainly a code.

    A real matcher's floor, such as 0 for no features in common, is neither far from its other scores nor reached
    equally often by every probe.
    """
    block = matrix.block(spread_rows(matrix.shape[0], ROWS_JUDGED))
    lowest = float(np.fmin.reduce(block, axis=None))
    if not lowest > LOWEST or np.mean(block == lowest) < 0.5:
        return LOWEST
    above = block > lowest
    others = np.unique(block[above]).astype(float)
    if len(others) < 2 * ROWS_JUDGED:
        return LOWEST
    is_far = others[0] - lowest > 10 * (others[-1] - others[0])
    return lowest if is_far or _is_even(above.sum(axis=1)) else LOWEST


def check_padding(all_pairs: AllPairs) -> ReadLog:
    """Stop if the gallery that probes really met is much smaller than it seems."""
    log = _check_skips(all_pairs)
    if isinstance(all_pairs.source, Matrix):
        log += _check_matrix(all_pairs.source, all_pairs)
    return log


def _check_matrix(matrix: Matrix, all_pairs: AllPairs) -> ReadLog:
    level, rows = np.float64(padding_level(matrix)), spread_rows(matrix.shape[0], ROWS_JUDGED)
    non_mates = matrix.block(rows)
    if not (non_mates <= level).any():
        return ReadLog()
    marked = all_pairs.pairs.marked(rows)
    non_mates[marked.row, marked.column] = np.nan
    padded = non_mates <= level
    if not padded.any():
        return ReadLog()
    code = f"{-non_mates[padded][0] if matrix.distance else non_mates[padded][0]:zg}"
    share = f"{number(100 * padded.mean(), 2)}%"
    if padded.mean() <= MOST_UNSCORED or padded.sum() <= len(rows):
        warning = f"About {share} of the non-mate scores are {code}, and rank last."
        return ReadLog(warnings=(f"{warning} If those pairs were never compared, score them: each counts as a win.",))
    if _is_cut_off(non_mates, level) and _some_mate_is_padded(matrix, all_pairs, level):
        note = f"The weakest scores, about {share} of all, are cut off as {code}, mates' included. They tie for last."
        return ReadLog(notes=(note,))
    raise InputError(
        f"{all_pairs.place}: about {share} of the pairs are unscored, and hold {code}. Each would count as a win, "
        f"so this is no test among {all_pairs.size:,}. {WHICH_KIND}"
    )


def _is_cut_off(non_mates: Array, level: float) -> bool:
    """Under one threshold for all, the scores that are left crowd against it, and rows keep different numbers."""
    kept = non_mates > level
    if not kept.any():
        return False
    lowest, tenth, middle = np.quantile(non_mates[kept], [0, 0.1, 0.5])
    return bool(tenth - lowest <= (middle - tenth) / 2) and not _is_even(kept.sum(axis=1))


def _is_even(kept_each: Array) -> bool:
    """Whether rows keep one number of scores, give or take their mate."""
    return bool(np.mean(np.abs(kept_each - np.median(kept_each)) <= 1) > 0.9 and np.median(kept_each) >= 3)


def _some_mate_is_padded(matrix: Matrix, all_pairs: AllPairs, level: float) -> bool:
    row, column = all_pairs.pairs.marked(slice(None)).mates()
    mates = matrix.values[row, column].astype(float)
    return bool(((-mates if matrix.distance else mates) <= level).any())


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
