"""Neighbouring images that are alike, such as the frames of a video, where no column says so.

The test is of the autocorrelation of each image's errors. Runs several times as long as that correlation reaches are
nearly independent, as in the method of batch means.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.curves import curve
from recogstat.froc.matching.matches import Matches
from recogstat.memo import once_each
from recogstat.result import Result

FEWEST_IMAGES = 40  # with fewer, the test could hardly pass
LAGS = 3
PLAINLY_ALIKE = 3.0  # standard errors
FEWEST_RUNS = 6
RUN_PER_REACH = 4


@dataclass(frozen=True, repr=False, eq=False)
class Runs(Result):
    """`count` runs of images that are neighbours when ordered by "id", or as in the "file"."""

    count: int
    of_image: Array
    ordered_by: str


@once_each
def find_runs(matches: Matches) -> Runs | None:
    """Runs of neighbouring images, or None unless neighbours are plainly alike."""
    return find_runs_within(matches, np.zeros(matches.images.height, np.int64))


def find_runs_within(matches: Matches, stratum: Array) -> Runs | None:
    """The same, leaving aside the likeness that comes from being in one stratum, such as a subgroup of images."""
    images = matches.images.height
    if images < FEWEST_IMAGES:
        return None
    errors = excess_events(matches, stratum)
    orders = {"id": natural_order(matches.images["image"])}
    if "file_row" in matches.images:
        orders["file"] = matches.images["file_row"].arg_sort().to_numpy()
    for ordered_by, order in orders.items():
        series = [each[order] for each in errors]
        if autocorrelation_z(series) > PLAINLY_ALIKE:
            count = count_runs(images, max(map(first_unlike_lag, series)))
            return Runs(count, np.argsort(order) * count // images, ordered_by)
    return None


def count_runs(images: int, reach: int) -> int:
    """Runs are few even where the reach is short: tiles listed row by row are also like those a whole row away."""
    return max(min(images // (RUN_PER_REACH * reach), round(images ** (1 / 3))), FEWEST_RUNS)


def natural_order(ids: pl.Series) -> Array:
    """The order in which frame_9 comes before frame_10: that of the ids with each number padded to 12 digits."""
    padded = ids.cast(pl.String).str.replace_all(r"\d+", "000000000000${0}").str.replace_all(r"0*(\d{12,})", "${1}")
    return padded.arg_sort().to_numpy()


def excess_events(matches: Matches, stratum: Array) -> list[Array]:
    """Each image's hits, and its false alarms, beyond what its targets and its area lead one to expect.

    An event counts once for each of four thresholds that it passes, so that the whole curve has a say.
    """
    images, marks, targets = matches.images.height, matches.marks, matches.targets
    observed = curve(matches)
    quartiles = np.searchsorted(observed.hits, observed.hits[-1] * np.array([0.25, 0.5, 0.75]))
    hits = np.zeros(images)
    alarms = np.zeros(images)
    for threshold in (*observed.threshold[quartiles], -np.inf):
        hits += np.bincount(targets["image"][targets["score"] >= threshold], minlength=images)
        alarms += np.bincount(marks["image"][matches.is_false_alarm & (marks["score"] >= threshold)], minlength=images)
    to_find = np.bincount(targets["image"], minlength=images)
    # Lists often give the images without targets first. That makes neighbours alike, but not dependent.
    stratum = 2 * stratum + (to_find > 0)
    return [excess(hits, to_find, stratum), excess(alarms, matches.exposure, stratum)]


def excess(observed: Array, size: Array, stratum: Array) -> Array:
    """Counts less their expectation, centred in each stratum. Square roots keep a few wild images from ruling."""

    def ratio_in_stratum(numerator: Array, denominator: Array) -> Array:
        totals = np.bincount(stratum, denominator)
        return (np.bincount(stratum, numerator) / np.where(totals > 0, totals, 1))[stratum]

    gap = np.sqrt(observed) - np.sqrt(size * ratio_in_stratum(observed, size))
    return np.round(gap - ratio_in_stratum(gap, np.ones(len(gap))), 9)  # rounding error is no likeness


def autocorrelation_z(series: list[Array]) -> float:
    """By how many standard errors near neighbours agree: in any one of the series, or in all together."""
    scores = []
    for values in series:
        counted = np.pad(values[values != 0], (LAGS, 0))
        earlier = sum(counted[LAGS - lag : -lag] for lag in range(1, LAGS + 1))
        products = counted[LAGS:] * earlier
        # Scaled by its own terms, the sum is near normal however unequal the images are.
        scores.append(np.sum(products) / (np.linalg.norm(products) or 1))
    return max(*scores, sum(scores) / len(scores) ** 0.5)


def first_unlike_lag(values: Array) -> int:
    """How far the likeness reaches: the first distance at which the autocorrelation is not positive."""
    spectrum = np.fft.rfft(values, 2 * len(values))
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[: len(values)]
    return max(int(np.argmax(covariance <= 0)), 1)
