"""Scores and ids that do not line up. If a simple repair does decisively better, the run stops and names it."""

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.gallery.scoring.all_pairs import AllPairs
from recogstat.gallery.scoring.candidate_lists import CandidateLists
from recogstat.gallery.scoring.samples import text_array
from recogstat.gallery.scoring.sources import spread_rows
from recogstat.gallery.scoring.standings import Ranks

Compared = AllPairs | CandidateLists

PROBES_TRIED = 200
SCORES_TRIED = 2**24
FEWEST_RIVALS = 10
DECISIVE = 3.7  # standard errors, which luck passes in one set of 10,000
TRANSPOSED = "the scores were transposed. Put the probes in rows, or swap the two lists of ids"


def check_alignment(compared: Compared, ranks: Ranks) -> None:
    if ranks.failed.all():
        raise InputError(f"{compared.place}: no probe has a score against its mate. Check the scores and the ids.")
    _check_direction(compared, ranks)
    if compared.may_hide_copies and ranks.mates_look_like_copies:
        raise InputError(
            f"{compared.place}: every mate has the same top score, as a sample compared with itself would. Name the "
            "samples, in probe and template columns or in probe_samples and gallery_samples."
        )
    if ranks.first.mean() < 0.5 and not compared.by_mask:
        _check_relabellings(compared, ranks)
        if isinstance(compared, AllPairs) and compared.who.anonymous and ranks.at_chance:
            _check_row_order(compared)


def _check_direction(compared: Compared, ranks: Ranks) -> None:
    known = ~ranks.failed & ~ranks.unlisted
    non_mates = np.maximum(compared.non_mates_each[compared.who.mate >= 0], 1)
    share_ahead = ((ranks.ahead + ranks.tied / 2) / non_mates)[known]
    # By chance that share is uniform, with variance 1/12.
    if (share_ahead.mean() - 0.5) * (12 * min(ranks.subjects, len(share_ahead))) ** 0.5 <= DECISIVE:
        return
    if compared.distance:
        raise InputError(
            f"{compared.place}: mates score farther than non-mates, so these look like similarities. Leave out "
            "--distance (distance=True in Python) and, if their name says distances, rename them scores."
        )
    raise InputError(
        f"{compared.place}: mates score lower than non-mates, so these look like distances. "
        "Add --distance (distance=True in Python)."
    )


def _check_relabellings(compared: Compared, ranks: Ranks) -> None:
    """Judged on a sample of the probes, by how many would have their mate first."""
    most = min(PROBES_TRIED, max(SCORES_TRIED // len(compared.who.subjects), 20))
    tried = spread_rows(len(ranks.mate), most)
    rows = np.flatnonzero(compared.who.mate >= 0)[tried]
    first = ranks.first[tried]
    best_non_mates = compared.best_non_mates(rows)
    _refuse_constant_winner(compared, best_non_mates, (ranks.ahead + ranks.tied)[tried] <= 1, first)
    winners = np.where(first > 0, "", best_non_mates)
    hits = {cause: int(np.sum(winners == ids)) for cause, ids in _shifts(compared, rows).items()}
    if isinstance(compared, AllPairs):
        hits[TRANSPOSED] = _hits_if_transposed(compared, rows)
    cause = max(hits, key=hits.__getitem__)
    now, repaired = first.sum(), hits[cause]
    if repaired >= 3 * now and _is_decisive(now, repaired):
        raise InputError(
            f"{compared.place}: rank-1 is about {now / len(rows):.0%}, and would be {repaired / len(rows):.0%} if "
            f"{cause}. If the pairs are right as they are, give them with --mask."
        )


def _is_decisive(hits_now: float, hits_repaired: float) -> bool:
    return bool(hits_repaired - hits_now > DECISIVE * (hits_repaired + hits_now + 1) ** 0.5)


def _refuse_constant_winner(compared: Compared, best_non_mates: Array, in_top_two: Array, first: Array) -> None:
    """A column of totals or of ages, under whatever heading, has no probe and beats nearly every mate."""
    ids, wins = np.unique(best_non_mates, return_counts=True)
    winner = str(ids[wins.argmax()])
    if compared.size < FEWEST_RIVALS or wins.max() < 0.9 * len(first) or not winner or winner in compared.who.probes:
        return
    if _is_decisive(first.sum(), in_top_two.sum()):
        raise InputError(
            f"{compared.place}: {winner[:80]!r} has no probe, yet is the best non-mate of nearly all. Without it "
            f"rank-1 would be about {in_top_two.mean():.0%}, not {first.mean():.0%}. Delete it if it is a total or no "
            "score. If it is a subject, give the pairs with --mask."
        )


def _shifts(compared: Compared, rows: Array) -> dict[str, Array]:
    """Each way of being off by one, with the subject that each of the probes would then have."""
    who, shifts = compared.who, {}
    own = who.probes[rows]
    are_numbers = not who.anonymous and all(
        each.isascii() and each.isdigit() and len(each) < 18 for each in own.tolist()
    )
    for step, change, neighbour in ((1, "raised", "next"), (-1, "lowered", "previous")):
        if are_numbers:
            cause = f"each probe's id were {change} by one. Count both sides from the same number, 0 or 1"
            shifts[cause] = np.strings.zfill(text_array(own.astype(np.int64) + step), _padded_width(own))
        remedy = "They are off by one: look for a heading that was read as data, or a line that is missing"
        if isinstance(compared, AllPairs):
            cause = f"each probe's mate were in the {neighbour} column. {remedy}"
            shifts[cause] = who.subjects[(who.mate[rows] + step) % len(who.subjects)]
        shifts[f"each probe had the id of the {neighbour} one. {remedy}"] = who.probes[(rows + step) % len(who.probes)]
    return shifts


def _padded_width(ids: Array) -> int:
    lengths = np.strings.str_len(ids)
    return int(lengths[0]) if (lengths == lengths[0]).all() else 0


def _hits_if_transposed(all_pairs: AllPairs, rows: Array) -> int:
    who, (probes, templates) = all_pairs.who, all_pairs.source.shape
    if probes != templates or np.array_equal(who.mate, who.owner):
        return 0
    best = np.fmax(all_pairs.source.block(slice(None), rows), -np.inf).argmax(axis=0)
    return int(np.count_nonzero(who.owner[best] == who.mate[rows]))


def _check_row_order(all_pairs: AllPairs) -> None:
    """Rows that each have a mate, but not on the diagonal, seldom pick the same column as their best."""
    size = all_pairs.size
    rows = spread_rows(size, max(SCORES_TRIED // size, 20))
    shared = len(rows) - len(np.unique(all_pairs.best_non_mates(rows)))
    by_chance = len(rows) - size * (1 - (1 - 1 / size) ** len(rows))
    if by_chance - shared > DECISIVE * by_chance**0.5:
        raise InputError(
            f"{all_pairs.place}: with no ids the mates are taken to be on the diagonal, where they score as by chance. "
            "Yet most rows have a best column of their own, so the rows and columns seem to be in different orders. "
            "Give their ids, with --probe-list and --gallery-list or as probe_ids and gallery_ids."
        )
