"""What became of every mark and every target at a threshold, as a table and as a map."""

import json
from typing import Any

import numpy as np
import polars as pl

from recogstat.estimate import Array
from recogstat.froc.failures import listing
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.matches import Matches, Outcome, select
from recogstat.froc.thresholds import check_threshold

MARK_FATES = {
    Outcome.FALSE_ALARM: "false alarm",
    Outcome.HIT: "hit",
    Outcome.DUPLICATE: "duplicate",
    Outcome.IGNORED: "ignored",
    Outcome.CAPPED: "capped",
}
FATES = pl.Series([*(MARK_FATES[outcome] for outcome in Outcome), "below threshold", "found", "missed"])
BELOW_THRESHOLD, FOUND, MISSED = range(len(Outcome), len(FATES))
FIRST_COLUMNS = ("kind", "fate", "image", "file", "class", "row", "target_row", "score")


def fates(matches: Matches, threshold: float, *, kept_only: bool = False) -> pl.DataFrame:
    """A row for each target, and then for each mark, in the order of their files.

    Parameters
    ----------
    matches : Matches
    threshold : float
        The lowest score kept.
    kept_only : bool
        Whether to leave out the marks that score under `threshold`.

    Returns
    -------
    polars.DataFrame
        `kind` is "target" or "mark". A target's `fate` is "found" or "missed"; a mark's is "hit", "false alarm",
        "duplicate", "ignored", "capped" or "below threshold". Then come `image`, its `file` and the `class` where
        those are known, the `row` among those read (from 0), the `target_row` that a mark lies on, the `score` (for a
        target, that at which it is found) and the coordinates.

    Examples
    --------
    >>> from recogstat import froc
    >>> marks = {"x": [0, 50, 9], "y": [0, 0, 0], "score": [0.9, 0.8, 0.1]}
    >>> fates(froc.match(marks, {"x": [0, 9], "y": [0, 0]}, radius=1), 0.5)["fate"].to_list()
    ['found', 'missed', 'hit', 'false alarm', 'below threshold']
    """
    check_threshold(threshold)
    targets, marks = listed_rows(matches, threshold, kept_only)
    target_fate = np.where(targets["score"] >= threshold, FOUND, MISSED)
    mark_fate = np.where(marks["score"] >= threshold, marks["outcome"], BELOW_THRESHOLD)
    parts = [
        rows_with_fates(matches, "target", targets, target_fate),
        rows_with_fates(matches, "mark", marks, mark_fate),
    ]
    table = pl.concat(parts, how="diagonal_relaxed")
    return table.select(*(name for name in FIRST_COLUMNS if name in table), pl.exclude(FIRST_COLUMNS))


def fate_features(matches: Matches, threshold: float, *, kept_only: bool = False) -> dict[str, Any] | None:
    """The table of `fates` as GeoJSON, to open in a GIS.

    Parameters
    ----------
    matches, threshold, kept_only
        As for `fates`.

    Returns
    -------
    dict or None
        A FeatureCollection in longitude and latitude, for `json.dump`; None unless the input was geographic.

    Examples
    --------
    >>> from recogstat import froc
    >>> place = {"longitude": [2.35], "latitude": [48.86]}
    >>> target, mark = fate_features(froc.match(place | {"score": [1]}, place, radius=5), 0.5)["features"]
    >>> mark["properties"]["fate"], mark["geometry"]
    ('hit', {'type': 'Point', 'coordinates': [2.35, 48.86]})
    """
    if not matches.geographic:
        return None
    table = fates(matches, threshold, kept_only=kept_only)
    properties = table.select(name for name in FIRST_COLUMNS if name in table).to_dicts()
    geometries = [each for rows in listed_rows(matches, threshold, kept_only) for each in geojson_of(matches, rows)]
    features = [
        {"type": "Feature", "geometry": geometry, "properties": described}
        for geometry, described in zip(geometries, properties, strict=True)
    ]
    return {"type": "FeatureCollection", "features": features}


def listed_rows(matches: Matches, threshold: float, kept_only: bool) -> tuple[Columns, Columns]:
    if kept_only:
        return matches.targets, select(matches.marks, matches.marks["score"] >= threshold)
    return matches.targets, matches.marks


def rows_with_fates(matches: Matches, kind: str, rows: Columns, fate: Array) -> pl.DataFrame:
    table = listing(matches, rows, detailed=True).with_columns(kind=pl.lit(kind), fate=FATES[fate])
    table = table.with_columns(pl.col("row").cast(pl.Int64).replace(-1, None))
    if "picture" in matches.images:
        table = table.with_columns(file=matches.images["picture"][rows["image"]])
    if "target" in rows:
        table = table.with_columns(target_row=pl.Series(rows["target"], dtype=pl.Int64).replace(-1, None))
    return table


def geojson_of(matches: Matches, rows: Columns) -> list[dict[str, Any]]:
    """Each row's geometry, with outer rings anticlockwise as GeoJSON asks."""
    import shapely

    geometries = shapes_of(rows).geometries()
    if matches.rule and not matches.rule.degrees:
        geometries = shapely.transform(geometries, matches.coordinates.to_degrees, interleaved=False)
    return json.loads("[" + ",".join(shapely.to_geojson(shapely.orient_polygons(geometries))) + "]")
