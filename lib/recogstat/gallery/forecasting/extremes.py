"""How deep in the tail of its probe's non-mate scores each mate lies, by one model of all probes' highest scores.

Depth is counted from a probe's anchor, its `ANCHOR`-th highest non-mate: of the non-mates that pass the anchor,
a share exp(-depth) also pass the mate. docs/forecast.md gives the reasons, and where the constants were chosen.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, exprel, ndtri

from recogstat.estimate import Array, clustered_variance
from recogstat.gallery.scoring.standings import Standings
from recogstat.memo import once_each

ANCHOR = 4
FEWEST_IN_GALLERY, FEWEST_PROBED = 10, 5
SHAPE_SD, SLOPE_SD, BEND_SD = 0.2, 0.2, 3.0  # normal priors around 0: one exponential tail for all probes
FADE, MOST_FADE, FADE_FROM = 0.3, 0.06, 2.0  # how a light tail's curvature eases off above a probe's own scores
UNSEEN_SHAPE = 0.25  # the heavy tail that the cautious depth assumes above every score seen
CAUTION = 0.2  # the cautious depth's weight in the forecast
POOLED_SLACK = 0.5  # in standard errors: how much shallower than its pooled depth a mate may be placed
OUTLYING_GAP = 6.0  # in expected gaps; one exponential gap in 400 is larger
OUTLYING_ROW = 20.0  # in ordinary ranges of a probe's highest scores
DEEPEST = 100.0

TOO_COARSE = (
    "The highest non-mate scores are mostly tied or missing, so they show no tail to forecast from; "
    "export the scores unrounded and with no cut-off."
)


class Unfit(Exception):
    """The scores cannot carry the model. The message gives the cause and the remedy."""


@dataclass(frozen=True)
class Depths:
    likely: Array  # one for each mated probe
    cautious: Array  # if the tail curves no further than was seen, and the look-alikes seen are typical
    hopeful: Array  # if the pooled depth is right, and a standard error too shallow
    shape: float  # the tail's generalized Pareto shape, on the scale of the scores
    gaps: float  # what the fitted gaps are worth as independent ones, when whole subjects are resampled


@dataclass(frozen=True)
class Fit:
    bend: float
    slopes: Array
    shape: float
    ratios: Array  # each gap over its expected value, with outliers capped
    log_posterior: float


def window(probed: int, size: int) -> int:
    """How many gaps of each probe are fitted: 10, or up to 30 if probes are few, within the gallery's top fifth."""
    return max(ANCHOR, min(max(10, 500 // probed), 30, size // 5))


@once_each
def select(standings: Standings) -> tuple[Array, int]:
    """Which probes the model is fitted to, and how many gaps of each. Raises `Unfit`."""
    scored = ~standings.failed
    probed = len(np.unique(standings.subject[scored]))
    if standings.size < FEWEST_IN_GALLERY:
        raise Unfit(
            f"The gallery is too small to forecast from; enrol at least {FEWEST_IN_GALLERY} subjects, and better 100."
        )
    if probed < FEWEST_PROBED:
        raise Unfit(
            f"Too few subjects have a scored probe to forecast from; probe at least {FEWEST_PROBED}, and better 100."
        )
    # Many matchers report every weak comparison as one lowest value, which says nothing about the tail.
    informative = (standings.top > standings.top[scored, -1].min()) & (np.abs(standings.top) < 1e290)
    gaps = min(window(probed, standings.size), int(np.median(informative[scored].sum(axis=1))) - 1)
    usable = scored & informative[:, : gaps + 1].all(axis=1)
    if gaps < ANCHOR or not usable.any():
        raise Unfit(TOO_COARSE)
    level = standings.top[usable, gaps]
    extent, offset = standings.top[usable, 0] - level, np.abs(level - np.median(level))
    ordinary = np.median(extent)
    if ordinary == 0:
        raise Unfit(TOO_COARSE)
    # Where rows differ by orders of magnitude, as with exp(-distance²), only a row far beyond that is an outlier.
    far = max(OUTLYING_ROW, (min(np.quantile(extent, 0.75), 10 * ordinary) / ordinary) ** 6)
    kept = (extent <= far * ordinary) & (offset <= far * (ordinary + np.median(offset)))
    if np.count_nonzero(extent[kept]) < 2:
        raise Unfit(TOO_COARSE)
    usable[usable] = kept
    return usable, gaps


@once_each
def mate_depths(standings: Standings) -> Depths:
    """Fit the model and place each mate in it. Raises `Unfit`."""
    usable, gaps = select(standings)
    mate, top = standardized(standings, usable, gaps)
    traits = probe_traits(standings, top, usable, gaps)
    fit = best_fit(top[usable, : gaps + 1], traits[usable])
    scale = np.exp(traits @ fit.slopes)[:, None]
    shape = float(fit.shape + fit.bend * np.median(scale))

    # The non-mates above the anchor are placed as the mates are, to see how deep they really go.
    scores = np.maximum(np.column_stack([mate, top[:, :ANCHOR]]), 0)
    fitted, tangent = place(scores, fit, scale, np.clip(-FADE * shape, 0, MOST_FADE), np.log(usable.sum()))
    cautious = np.minimum(tangent[:, 0], counted_depth(tangent[:, 0], tangent[usable, 1:]))
    # A harmonic mean, so that a mate beyond the fitted end of the tail is still not safe for ever.
    likely = fitted[:, 0] * cautious / np.maximum(CAUTION * fitted[:, 0] + (1 - CAUTION) * cautious, 1e-300)

    # A cluster of look-alikes passes for a heavy tail, even where all probes' scores together show that it ends.
    pooled, error = pooled_depth(straighten(scores, max(fit.bend, 0)), usable)
    likely = np.clip(pooled - POOLED_SLACK * error, likely, DEEPEST)
    hopeful = np.clip(pooled + error, likely, DEEPEST)
    variance = clustered_variance(fit.ratios.mean(axis=1)[None], standings.subject[usable])[0]
    return Depths(likely, cautious, hopeful, shape, 1 / max(variance, 1 / fit.ratios.size))


def place(scores: Array, fit: Fit, scale: Array, fade: float, edge: float) -> tuple[Array, Array]:
    """The fitted depth of each score above the last column, and the same with no more curvature past depth `edge`."""
    scores, anchor = scores[:, :-1], straighten(np.minimum(scores[:, -1:], 1), fit.bend)
    depth = np.minimum(straighten(np.maximum(straighten(scores, fit.bend) - anchor, 0) / scale, fit.shape), DEEPEST)
    # A normal tail looks bounded in any window, but less so the deeper the window lies.
    depth = np.minimum(depth, FADE_FROM) + straighten(np.maximum(depth - FADE_FROM, 0), fade)
    straight_edge = anchor + scale * edge * exprel(fit.shape * edge)
    edge_score = straight_edge * exprel(fit.bend * straight_edge)
    edge_scale = scale * np.exp(np.clip(fit.shape * edge + fit.bend * straight_edge, -DEEPEST, DEEPEST))
    return depth, np.minimum(depth, edge + np.maximum(scores - edge_score, 0) / edge_scale)


def counted_depth(mates: Array, non_mates: Array) -> Array:
    """-log of the share of all probes' non-mates that lie deeper than each mate, continued past the deepest."""
    seen = np.sort(non_mates, axis=None)
    share = np.interp(mates, seen, np.arange(len(seen), 0, -1) - 0.5) / len(seen)
    scale = max(seen[-4:].mean() - seen[-5], 1)  # above 1 where look-alikes stand out from the model
    return straighten(np.maximum(mates - seen[-1], 0) / scale, UNSEEN_SHAPE) - np.log(share)


def pooled_depth(scores: Array, usable: Array) -> tuple[Array, Array]:
    """Each mate's depth and its standard error, if a score is as hard to pass for one probe as for any other.

    A row holds the mate, the highest non-mates, and last the anchor. This is the Nelson-Aalen cumulative hazard, with
    each non-mate at risk from its anchor on. Past the highest of all, the hazard is that of about the highest ten.
    """
    mate, anchor, rivals = scores[:, 0], scores[:, -1], scores[usable, 1:-1]
    seen, entries = np.sort(rivals, axis=None), np.sort(anchor[usable])
    at_risk = np.maximum((ANCHOR - 1) * np.searchsorted(entries, seen) - np.arange(len(seen)), 1)
    running = np.pad(np.cumsum([1 / at_risk, 1 / at_risk**2], axis=1), ((0, 0), (1, 0)))
    start, below, level = (np.searchsorted(seen, *each) for each in ((anchor, "right"), (mate,), (mate, "right")))
    inside, variance = np.maximum((running[:, below] + running[:, level]) / 2 - running[:, start], 0)
    base = seen[seen < seen[-10:][0]].max(initial=entries[0])
    count = max(np.count_nonzero(seen > base), 1)
    exposure = np.maximum(rivals - np.maximum(anchor[usable, None], base), 0).sum()
    beyond = np.maximum(mate - np.maximum(anchor, seen[-1]), 0) * count / max(exposure, 1e-12)
    return inside + beyond, np.sqrt(variance + beyond**2 / count)


def standardized(standings: Standings, usable: Array, gaps: int) -> tuple[Array, Array]:
    """The mates, and four windows of highest non-mates with no ties, on a scale where those fitted span [0, 1]."""
    fitted = standings.top[usable, : gaps + 1]
    lowest, span = fitted.min(), np.ptp(fitted)
    top = standings.top[:, : min(4 * gaps + 1, 3 * standings.size // 4)]
    mate, top = ((np.clip(x, lowest - 10 * span, lowest + 1e6 * span) - lowest) / span for x in (standings.mate, top))
    top = untied(top)
    lowest, span = top[usable, gaps].min(), np.ptp(top[usable, : gaps + 1])
    return (mate - lowest) / span, (top - lowest) / span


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


def probe_traits(standings: Standings, top: Array, usable: Array, gaps: int) -> Array:
    """What foretells the scale of a probe's tail: its level, the spread of its next scores, and its mate's score."""

    def normal_scores(values: Array) -> Array:
        ordered = np.sort(values[usable])
        places = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
        return ndtri((places + 1) / (2 * len(ordered) + 2))

    spread = (np.arange(gaps + 1, top.shape[1]) * -np.diff(top[:, gaps:])).mean(axis=1)
    spread = np.log(spread + 0.05 * np.median(spread[usable]) + 1e-9)
    spread = np.clip((spread - spread[usable].mean()) / max(spread[usable].std(), 0.01), -3, 3)
    level, mate = normal_scores(standings.top[:, gaps]), normal_scores(standings.mate)
    return np.column_stack([np.ones(len(top)), level, spread, mate])


def straighten(values: Array, shape: float) -> Array:
    """log(1 + shape × values) / shape, which makes a generalized Pareto tail exponential. Infinite past its end."""
    if abs(shape) < 1e-12:
        return values
    return np.log1p(shape * values, out=np.full(values.shape, -np.inf), where=shape * values > -1) / shape


def best_fit(top: Array, traits: Array) -> Fit:
    """The most probable fit, by a search over the bend from a coarse grid, halving its step."""
    starts = ((log_bend, fit_gaps(top, traits, log_bend)) for log_bend in (-4.0, 0.0, 4.0, 8.0, 12.0))
    centre, best = max(starts, key=lambda start: start[1].log_posterior)
    for step in 2 / 2 ** np.arange(6):
        for log_bend in (centre - step, centre + step):
            fit = fit_gaps(top, traits, log_bend)
            if fit.log_posterior > best.log_posterior:
                centre, best = log_bend, fit
                break
    return best


def fit_gaps(top: Array, traits: Array, log_bend: float) -> Fit:
    """Regress the gaps between straightened scores on the traits and on the place in the row, by Fisher scoring.

    j times the gap under the j-th highest score is exponential, with log mean traits · slopes + shape × its depth.
    """
    bend, places = np.expm1(log_bend), np.arange(1, top.shape[1])
    gaps = places * -np.diff(straighten(top, bend))
    depth = digamma(ANCHOR) - digamma(places)
    precision = np.array([0, *[SLOPE_SD**-2] * (traits.shape[1] - 1), SHAPE_SD**-2])
    cross = traits.sum(axis=0)[:, None] * depth.sum()
    information = np.block([[len(places) * traits.T @ traits, cross], [cross.T, len(top) * depth @ depth]])
    inverse = np.linalg.inv(information + np.diag(precision))
    expected = np.append(len(places) * traits.sum(axis=0), len(top) * depth.sum())
    coefficients = np.append(np.log(gaps.mean()), np.zeros(traits.shape[1]))
    for _ in range(50):
        ratios = gaps * np.outer(np.exp(-traits @ coefficients[:-1]), np.exp(-coefficients[-1] * depth))
        capped = np.minimum(ratios, OUTLYING_GAP)
        observed = np.append((traits.T @ capped).sum(axis=1), (capped @ depth).sum())
        step = inverse @ (observed - expected - precision * coefficients)
        if np.abs(step).max() < 1e-4:
            break
        coefficients += step / max(1, 2 * np.abs(step).max())
    # An outlying gap costs only its logarithm, so that one person enrolled twice does not set the scale.
    misfit = capped.sum() + OUTLYING_GAP * np.log(ratios[ratios > OUTLYING_GAP] / OUTLYING_GAP).sum()
    jacobian = np.log1p(bend * top[:, :-1]).sum()
    prior = (precision @ coefficients**2 + (log_bend / BEND_SD) ** 2) / 2
    return Fit(bend, coefficients[:-1], coefficients[-1], capped, -misfit - expected @ coefficients - jacobian - prior)
