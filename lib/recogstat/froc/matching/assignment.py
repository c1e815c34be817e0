"""Which mark takes which target, and what becomes of the other marks."""

from dataclasses import dataclass, field, replace

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.criteria import reaches
from recogstat.froc.geometry.pairs import Pairs, joined
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.conventions import Cap, Convention
from recogstat.froc.matching.matches import Outcome
from recogstat.froc.matching.rules import Rule, on_images, pair_keys, placed


@dataclass(frozen=True)
class Truth:
    """What marks are judged against.

    Attributes
    ----------
    targets
        What there is to find.
    regions
        Sets of shapes in which a mark is no false alarm.
    optional_targets
        Sets of targets that need not be found. A mark on one is no false alarm.
    """

    targets: Columns
    regions: list[Columns] = field(default_factory=list)
    optional_targets: list[Columns] = field(default_factory=list)


@dataclass(frozen=True)
class Assignment:
    """The result of matching, with a row of `outcomes` and of `takers` for each IoU limit.

    Attributes
    ----------
    outcomes
        Each mark's `Outcome`.
    takers
        For each target, the mark that found it, or -1.
    on_target
        Whether each mark is on a target at the first limit, whichever mark took that target.
    """

    outcomes: Array
    takers: Array
    on_target: Array


def assign(marks: Columns, truth: Truth, rule: Rule, convention: Convention, excused: Array | None) -> Assignment:
    """Give targets to marks by falling score. Marks that are `excused` may hit, but are no false alarms."""
    unmatched = outcomes_unless_matched(marks, convention.cap, excused)
    pairs = rule.on_targets(marks, truth.targets)
    pairs = pairs[np.flatnonzero(unmatched[pairs.mark] != Outcome.CAPPED)]
    pairs = pairs[by_priority(pairs, marks, truth.targets, convention)]
    ignoring = ignoring_pairs(marks, truth, rule)
    ignoring = ignoring[unmatched[ignoring.mark] == Outcome.FALSE_ALARM]

    on_target = np.zeros(len(unmatched), bool)
    on_target[pairs.mark] = True
    contested = np.zeros(len(truth.targets["image"]), bool)
    if convention.one_to_one:
        contested[pairs.target[occurs_more_than(pairs.mark, 1)]] = True

    limits = convention.iou_limits if rule.iou is not None else (None,)
    outcomes = np.tile(unmatched, (len(limits), 1))
    takers = np.empty((len(limits), len(contested)), np.int64)
    for limit, outcome, taker in zip(limits, outcomes, takers):
        pairs, ignoring = at_limit(pairs, limit), at_limit(ignoring, limit)  # the limits rise
        taker[:] = first_come(pairs, contested, len(unmatched))
        outcome[ignoring.mark] = Outcome.IGNORED
        if convention.drops_second_marks:
            outcome[pairs.mark] = Outcome.DUPLICATE
        outcome[taker.compress(taker >= 0)] = Outcome.HIT
    return Assignment(outcomes, takers, on_target)


def outcomes_unless_matched(marks: Columns, cap: Cap | None, excused: Array | None) -> Array:
    outcomes = np.full(len(marks["score"]), Outcome.FALSE_ALARM, np.int8)
    if excused is not None:
        outcomes[excused] = Outcome.IGNORED
    if cap is not None:
        outcomes[over_cap(marks, cap)] = Outcome.CAPPED
    return outcomes


def ignoring_pairs(marks: Columns, truth: Truth, rule: Rule) -> Pairs:
    """Marks with what ignores them. That is often on few of the images, so only marks on those are searched."""
    ignoring = truth.regions + truth.optional_targets
    if not ignoring:
        return joined([])
    rows = on_images(marks, np.concatenate([each["image"] for each in ignoring]))
    nearby = placed(marks, rows)
    in_regions = [rule.in_regions(nearby, regions) for regions in truth.regions]
    on_optional = [rule.on_targets(nearby, targets) for targets in truth.optional_targets]
    pairs = joined(in_regions + on_optional)
    return replace(pairs, mark=rows[pairs.mark])


def at_limit(pairs: Pairs, iou: float | None) -> Pairs:
    return pairs if iou is None else pairs[np.flatnonzero(reaches(-pairs.cost, iou))]


def by_priority(pairs: Pairs, marks: Columns, targets: Columns, convention: Convention) -> Array:
    """The order of the pairs: by falling score, then the closest, then by position, so that row order never matters."""
    falling = -marks["score"][pairs.mark]
    order = np.argsort(falling)
    # Each further key costs more, so it is applied only to the pairs that still tie.
    places = tied_places(falling[order])
    both = falling[order[places]] + 1j * pairs.cost[order[places]]  # complex numbers sort by one part, then the other
    closest_first = np.argsort(both)
    order[places] = order[places][closest_first]

    places = places[tied_places(both[closest_first])]
    tied = pairs[order[places]]
    keys = [falling[order[places]], tied.cost, *positions(marks, tied.mark)]
    keys += [-tied.target] if convention.as_pycocotools else positions(targets, tied.target)
    order[places] = order[places][np.lexsort(keys[::-1])]
    return order


def tied_places(ordered: Array) -> Array:
    same_as_next = np.append(ordered[1:] == ordered[:-1], False)
    return np.flatnonzero(same_as_next | np.roll(same_as_next, 1))


def positions(rows: Columns, chosen: Array) -> list[Array]:
    """The numbers that place and size the chosen rows, to break ties by."""
    return [values[chosen] for values in shapes_of(rows).columns.values() if values.dtype != object]


def occurs_more_than(values: Array, times: int) -> Array:
    """Once sorted, such a value is still there so many places on."""
    ordered = np.sort(values)
    frequent = ordered[times:][ordered[times:] == ordered[:-times]]
    return np.isin(values, frequent)


def first_come(pairs: Pairs, contested: Array, marks: int) -> Array:
    """Each target's mark, or -1: going down the pairs, each is taken whose mark and target are both still free.

    Only the `contested` targets share a mark with another. The rest simply take their first pair.
    """
    first = np.full(len(contested), len(pairs))
    np.minimum.at(first, pairs.target, np.arange(len(pairs)))
    takers = np.append(pairs.mark, -1)[first]
    takers[contested] = -1
    rest = pairs[np.flatnonzero(contested[pairs.target])]
    spent, taker_of = bytearray(marks), takers.data  # plain buffers are the fastest to index one by one
    for mark, target in zip(rest.mark.data, rest.target.data):
        if not spent[mark] and taker_of[target] < 0:
            spent[mark] = True
            taker_of[target] = mark
    return takers


def over_cap(marks: Columns, cap: Cap) -> Array:
    """The rows of the marks past the cap. Ties at the cap are broken by position, unless it drops them."""
    crowded = np.bincount(marks["image"]) > cap.count
    if not crowded.any():
        return np.zeros(0, np.int64)
    rows = np.flatnonzero(crowded[marks["image"]])
    keys = marks["image"][rows]
    if cap.by_class and "class" in marks:
        keys = pair_keys(keys, marks["class"][rows])
    is_over = occurs_more_than(keys, cap.count)
    rows, keys = rows[is_over], keys[is_over]

    tie_breaks = [] if cap.drops_ties else positions(marks, rows)[:2]
    order = np.lexsort([*tie_breaks, -marks["score"][rows], keys])
    rows, keys = rows[order], keys[order]
    first_too_many = np.searchsorted(keys, keys) + cap.count
    if cap.drops_ties:
        scores = marks["score"][rows]
        return rows[scores <= scores[first_too_many]]
    return rows[np.arange(len(rows)) >= first_too_many]
