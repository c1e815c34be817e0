"""Where a detector fails: by image, and mark by mark."""

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.matches import Matches, select
from recogstat.froc.thresholds import tally_at
from recogstat.froc.units import single_images


def image_errors(matches: Matches, threshold: float) -> pl.DataFrame:
    """Each image's misses and false alarms.

    Parameters
    ----------
    matches : Matches
    threshold : float
        The lowest score kept.

    Returns
    -------
    polars.DataFrame
        `image`, `targets`, `missed` and `false_alarms`, with the most errors first.

    Examples
    --------
    >>> from recogstat import froc
    >>> matches = froc.match({"x": [0, 50], "y": [0, 0], "score": [0.2, 0.8]}, {"x": [0], "y": [0]}, radius=1)
    >>> froc.image_errors(matches, 0.5).drop("image").to_dicts()
    [{'targets': 1, 'missed': 1, 'false_alarms': 1}]
    """
    tally = tally_at(matches, single_images(matches.images.height), threshold)
    counts = {"targets": tally.targets, "missed": tally.targets - tally.hits, "false_alarms": tally.false_alarms}
    frame = pl.DataFrame({"image": matches.images["image"], **counts})
    return frame.sort(-(pl.col("missed") + pl.col("false_alarms")), "image")


def missed_targets(matches: Matches, threshold: float, *, detailed: bool = False) -> pl.DataFrame:
    """The targets that are not found at a threshold.

    Parameters
    ----------
    matches : Matches
    threshold : float
        The lowest score kept.
    detailed : bool
        Whether to add each one's `class`, where there are classes, and its `row` in `matches.targets["row"]`.

    Returns
    -------
    polars.DataFrame
        `image`, the coordinates, and the `score` at which a lower threshold finds it. Those never found come first.

    Examples
    --------
    >>> from recogstat import froc
    >>> matches = froc.match({"x": [0], "y": [0], "score": [0.2]}, {"x": [0, 9], "y": [0, 0]}, radius=1)
    >>> froc.missed_targets(matches, 0.5).select("x", "score").rows()
    [(9.0, None), (0.0, 0.2)]
    """
    missed = select(matches.targets, ~(matches.targets["score"] >= threshold))
    return listing(matches, missed, detailed).sort("score", pl.exclude("score"))


def top_false_alarms(matches: Matches, count: int, *, detailed: bool = False) -> pl.DataFrame:
    """The false alarms that score highest. Some may be targets that the truth lacks.

    Parameters
    ----------
    matches : Matches
    count : int
        How many to give at most.
    detailed : bool
        Whether to add each one's `class`, where there are classes, and its `row` in `matches.marks["row"]`.

    Returns
    -------
    polars.DataFrame
        `image`, the coordinates and `score`, by falling score.

    Examples
    --------
    >>> from recogstat import froc
    >>> matches = froc.match({"x": [20, 50], "y": [0, 0], "score": [0.2, 0.8]}, {"x": [0], "y": [0]}, radius=1)
    >>> froc.top_false_alarms(matches, 1).select("x", "score").rows()
    [(50.0, 0.8)]
    """
    scores = matches.marks["score"][matches.is_false_alarm]
    lowest = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    highest = select(matches.marks, matches.is_false_alarm & (matches.marks["score"] >= lowest))
    return listing(matches, highest, detailed).sort(-pl.col("score"), pl.exclude("score")).head(count)


def listing(matches: Matches, rows: Columns, detailed: bool) -> pl.DataFrame:
    """Some marks or targets as a table, with ids and names in place of codes."""
    columns: dict[str, pl.Series | Array] = {"image": matches.images["image"][rows["image"]]}
    if detailed and matches.class_names:
        columns["class"] = pl.Series(matches.class_names)[rows["class"]]
    if matches.rule:
        columns.update(shapes_of(rows).coordinates())
        if "radius" in rows and matches.rule.radius is None:
            columns["radius"] = rows["radius"]
    columns["score"] = rows["score"]
    if detailed:
        columns["row"] = rows.get("row", np.full(len(rows["image"]), -1))
    return pl.DataFrame(columns, nan_to_null=True)
