"""How far into the tail of its probe's non-mate scores each mate lies, by one model of all probes' highest scores.

Depth is counted from a probe's anchor, its `ANCHOR`-th highest non-mate: of the non-mates that pass the anchor,
a share exp(-depth) also pass the mate. docs/forecast.md gives the formulas and the reasons.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, exprel, ndtri

from recogstat.estimate import Array, clustered_variance
from recogstat.gallery.standings import Standings

ANCHOR = 4
FEWEST_IN_GALLERY = 10
FEWEST_PROBED = 5
SHAPE_SD, SLOPE_SD, BEND_SD = 0.2, 0.2, 2.0  # of normal priors around 0: an exponential tail, alike for all probes
CAUTION = 0.25  # the weight of the cautious depth in the forecast
OUTLYING_GAP = 6.0  # in expected gaps; one exponential gap in 400 is larger
OUTLYING_SCORE = 10.0  # in spans of the ordinary highest scores
DEEPEST = 100.0
MINW = 10


class Unfit(Exception):
    """The scores cannot carry the model. The message gives the cause and the remedy."""


@dataclass(frozen=True)
class Depths:
    """One entry for each mated probe."""

    likely: Array
    cautious: Array  # if the tail stops thinning where the data ends, and every look-alike seen is typical
    gaps: float  # what the fitted gaps are worth as independent ones, when whole subjects are resampled


def window(probed: int, size: int) -> int:
    """Gaps fitted for each probe: 10, or more if probes are few, but not far below the top tenth of the gallery."""
    return int(max(ANCHOR, min(max(MINW, 500 // probed), size // 10, 30)))


def leaders(standings: Standings) -> tuple[Array, Array]:
    """Which probes the model is fitted to, and every probe's scores in the window. Raises `Unfit`."""
    if standings.size < FEWEST_IN_GALLERY:
        raise Unfit(
            f"A gallery of {standings.size} subjects is too small to forecast from; "
            f"enrol at least {FEWEST_IN_GALLERY}, and better 100."
        )
    scored = len(np.unique(standings.subject[~standings.failed]))
    if scored < FEWEST_PROBED:
        raise Unfit(
            f"Scored probes of {scored} subjects are too few to forecast from; "
            f"probe at least {FEWEST_PROBED}, and better 100."
        )
    # Many matchers report every weak comparison as one lowest value, which says nothing about the tail.
    informative = (standings.top > standings.top[~standings.failed].min()) & (standings.top < np.inf)
    gaps = min(window(scored, standings.size), int(np.median(informative[~standings.failed].sum(axis=1))) - 1)
    if gaps >= ANCHOR:
        top = standings.top[:, : gaps + 1].astype(float)
        usable = informative[:, : gaps + 1].all(axis=1) & ~standings.failed
        if usable.any():
            low, high = (
                np.quantile(top[usable, -1], 0.25, method="higher"),
                np.quantile(top[usable, 0], 0.75, method="lower"),
            )
            margin = OUTLYING_SCORE * (high - low)
            usable &= (top[:, -1] >= low - margin) & (top[:, 0] <= high + margin)
        steps = top[usable, :-1] > top[usable, 1:]
        if usable.sum() > 2 and steps.sum() >= usable.sum():
            return usable, top
    raise Unfit(
        "The highest non-mate scores are nearly all tied or missing, so they show no tail to forecast from; "
        "export the scores unrounded and with no cut-off."
    )


def mate_depths(standings: Standings) -> Depths:
    """Fit the model and place each mate in it. Raises `Unfit`."""
    usable, top = leaders(standings)
    gaps = top.shape[1] - 1
    lowest, span = top[usable].min(), np.ptp(top[usable])

    def standardized(scores: Array) -> Array:
        bounded = np.clip(scores.astype(float), lowest - OUTLYING_SCORE * span, lowest + 1e6 * span)
        return (bounded - lowest) / span

    top = untied(standardized(standings.top[:, : min(4 * gaps + 1, 3 * standings.size // 4)]))
    traits = probe_traits(standings, top, gaps, usable)
    shift, stretch = top[usable, gaps].min(), np.ptp(top[usable, : gaps + 1])
    top, mate = (top[:, : gaps + 1] - shift) / stretch, (standardized(standings.mate) - shift) / stretch
    fitted_top, fitted_traits = top[usable], traits[usable]
    fit = best(lambda bend: fit_gaps(fitted_top, fitted_traits, bend))

    scale, anchor = np.exp(traits @ fit.slopes)[:, None], top[:, ANCHOR - 1, None]
    scores = np.column_stack([mate, top[:, : ANCHOR - 1]])
    base = straighten(np.clip(anchor, 0, 1), fit.bend)
    fitted = straighten(np.maximum(straighten(np.maximum(scores, 0), fit.bend) - base, 0) / scale, fit.shape)
    fitted = np.minimum(fitted, DEEPEST)

    # Past the last few observed scores, curvature is a guess. The tangent there makes no such guess.
    edge = max(np.log(usable.sum()), 1)
    edge_straight = base + scale * edge * exprel(fit.shape * edge)
    edge_score = edge_straight * exprel(fit.bend * edge_straight)
    edge_scale = scale * np.exp(np.clip(fit.shape * edge + fit.bend * edge_straight, -DEEPEST, DEEPEST))
    tangent = np.minimum(fitted, edge + np.maximum(scores - edge_score, 0) / edge_scale)
    seen = np.sort(tangent[usable, 1:], axis=None)
    share_deeper = np.interp(tangent[:, 0], seen, np.arange(len(seen), 0, -1) - 0.5) / len(seen)
    counted = -np.log(share_deeper) + np.maximum(tangent[:, 0] - seen[-1], 0)
    cautious = np.minimum(tangent[:, 0], counted)

    likely = fitted[:, 0] * cautious / np.maximum(CAUTION * fitted[:, 0] + (1 - CAUTION) * cautious, 1e-300)
    variance = clustered_variance(fit.ratios.mean(axis=1)[None], standings.subject[usable])[0]
    return Depths(likely, cautious, 1 / max(variance, 1 / fit.ratios.size))


def untied(top: Array) -> Array:
    """Spread each row's equal scores evenly over their rounding step, where breaking ties at random expects them."""
    starts = np.column_stack([np.ones(len(top), bool), top[:, 1:] < top[:, :-1]]).ravel()
    if starts.all():
        return top
    levels, level = np.unique(top, return_inverse=True)
    step = np.minimum(np.diff(levels, prepend=-np.inf), np.diff(levels, append=np.inf))
    run = starts.cumsum() - 1
    place = (np.arange(top.size) - np.flatnonzero(starts)[run] + 1) / (np.bincount(run)[run] + 1)
    return top + step[level] * (0.5 - place.reshape(top.shape))


def probe_traits(standings: Standings, top: Array, gaps: int, usable: Array) -> Array:
    """What foretells the scale of a probe's tail: its level, the spread of its next scores, and its mate's score."""

    def normal_scores(values: Array) -> Array:
        ordered = np.sort(values[usable])
        places = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
        return ndtri((places + 1) / (2 * len(ordered) + 2))

    spread = (np.arange(gaps + 1, top.shape[1]) * -np.diff(top[:, gaps:])).mean(axis=1)
    log_spread = np.log(spread + 0.05 * np.median(spread[usable]) + 1e-12)
    log_spread = np.clip((log_spread - log_spread[usable].mean()) / max(log_spread[usable].std(), 0.01), -3, 3)
    level = normal_scores(standings.top[:, gaps])
    return np.column_stack([np.ones(len(top)), level, log_spread, normal_scores(standings.mate)])


def straighten(values: Array, bend: float) -> Array:
    """log(1 + bend × values) / bend, which turns a generalized Pareto tail of that shape into an exponential one."""
    if abs(bend) < 1e-12:
        return values
    return np.log1p(np.maximum(bend * values, 1e-15 - 1)) / bend + np.where(bend * values <= -1, 1e6, 0)


@dataclass(frozen=True)
class Fit:
    bend: float
    slopes: Array
    shape: float
    ratios: Array  # each gap over its expected value, outliers capped
    log_posterior: float


def fit_gaps(top: Array, traits: Array, log_bend: float) -> Fit:
    """Regress the gaps between straightened scores, which lie in [0, 1], on the traits and on the place in the row.

    j times the gap under the j-th highest score is exponential, with log mean traits·slopes + shape × its depth.
    """
    bend, places = np.expm1(log_bend), np.arange(1, top.shape[1])
    gaps = places * -np.diff(straighten(top, bend))
    depth = digamma(ANCHOR) - digamma(places)
    precision = np.array([0, *[SLOPE_SD**-2] * (traits.shape[1] - 1), SHAPE_SD**-2])
    cross = traits.sum(axis=0)[:, None] * depth.sum()
    information = np.block([[len(places) * traits.T @ traits, cross], [cross.T, len(top) * depth @ depth]])
    inverse = np.linalg.inv(information + np.diag(precision))
    coefficients = np.append(np.log(gaps.mean()), np.zeros(traits.shape[1]))
    for _ in range(50):
        row, column = traits @ coefficients[:-1], coefficients[-1] * depth
        ratios = gaps * np.exp(-row)[:, None] * np.exp(-column)
        capped = np.minimum(ratios, OUTLYING_GAP)
        gradient = np.append(
            (traits.T @ capped).sum(axis=1) - len(places) * traits.sum(axis=0),
            (capped @ depth).sum() - len(top) * depth.sum(),
        )
        step = inverse @ (gradient - precision * coefficients)
        if np.abs(step).max() < 1e-4:
            break
        coefficients += step / max(1, 2 * np.abs(step).max())
    loss = capped.sum() + OUTLYING_GAP * np.log(ratios[ratios > OUTLYING_GAP] / OUTLYING_GAP).sum()
    loss += len(places) * row.sum() + len(top) * column.sum() + np.log1p(bend * top[:, :-1]).sum()
    loss += (precision @ coefficients**2 + (log_bend / BEND_SD) ** 2) / 2
    return Fit(bend, coefficients[:-1], coefficients[-1], capped, -loss)


def best(fit: Callable[[float], Fit]) -> Fit:
    """The most probable fit, by a search over the log of the bend that halves its step."""
    centre, leader = 0.0, fit(0.0)
    for step in 4 / 2 ** np.arange(7):
        for trial in (centre - step, centre + step):
            candidate = fit(trial)
            if candidate.log_posterior > leader.log_posterior:
                centre, leader = trial, candidate
                break
    return leader
