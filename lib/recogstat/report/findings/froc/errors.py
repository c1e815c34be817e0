"""Where a system fails: its worst images, its misses, its false alarms, and the fate of every mark."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from recogstat.froc.matching.matches import LOWEST_NORTHING, Matches
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.budgets import Threshold
from recogstat.report.findings.froc.question import Question, stacked
from recogstat.words import capital, count

ROWS_SHOWN = 5
CROPS = 12
MOST_FATES = 1_000_000
MOST_FEATURES = 100_000  # GeoJSON takes far more time and room
FeatureCollection = Mapping[str, Any]
HEADINGS = {
    "image": "Image",
    "class": "Class",
    "targets": "Targets",
    "missed": "Missed",
    "false_alarms": "False alarms",
    "radius": "Radius",
}


@dataclass(frozen=True)
class Errors:
    """What `image_errors`, `missed_targets` and `top_false_alarms` give for one system at one threshold."""

    name: str
    threshold: Threshold
    by_image: pl.DataFrame
    missed: pl.DataFrame
    false_alarms: pl.DataFrame


def error_counts(question: Question, errors: Errors) -> Finding | None:
    """How many targets are missed, and whether the errors gather on a few images."""
    if not question.targets and errors.false_alarms.is_empty():
        return None
    finding = Finding()
    if question.several:
        finding.heading(errors.name)
    finding.say(*miss_counts(question, errors), concentration(errors))
    return finding


def miss_counts(question: Question, errors: Errors) -> list[str]:
    alarms = count(int(errors.by_image["false_alarms"].sum()), "false alarm")
    opening = f"{capital(errors.threshold.when)}, {question.subject(errors.name)}"
    if not question.targets:
        return [f"{opening} raises {alarms}."]
    sentences = [f"{opening} misses {count(errors.missed.height, 'target')} and raises {alarms}."]
    if errors.missed.height and math.isfinite(errors.threshold.score):
        sentences.append(f"With every mark kept, it misses {errors.missed['score'].null_count():,}.")
    return sentences


def concentration(errors: Errors) -> str:
    wrong = errors.by_image["missed"] + errors.by_image["false_alarms"]
    if len(wrong) < 2 or not wrong.sum():
        return ""
    tenth, with_errors = math.ceil(len(wrong) / 10), int((wrong > 0).sum())
    if with_errors <= tenth:
        return f"All the errors lie on {with_errors:,} of the {len(wrong):,} images."
    worst = "the worst holds" if tenth == 1 else f"the worst {tenth:,} hold"
    share = int(wrong.head(tenth).sum()) / int(wrong.sum())
    return f"Of the {len(wrong):,} images, {worst} {share:.0%} of the misses and false alarms."


def error_tables(question: Question, errors: Errors) -> Finding:
    """The first rows of each listing: as many as are cropped, if there are pictures."""
    finding, when = Finding(), errors.threshold.when
    matches = question.systems[errors.name]
    most = CROPS if matches.pictures else ROWS_SHOWN
    if errors.by_image.height > 1:
        worst = errors.by_image.filter(pl.col("missed") + pl.col("false_alarms") > 0)
        finding.table("worst-images", f"The images with most errors, {when}.", headed(worst, matches), most=ROWS_SHOWN)
    alarms = headed(errors.false_alarms, matches).rename({"score": "Score"})
    caption = "The highest-scoring false alarms. Some may be targets that the truth lacks."
    finding.table("top-false-alarms", caption, alarms, number_formats(alarms), most)
    missed = headed(errors.missed, matches).rename({"score": "Found at score"})
    caption = f"Targets missed {when}, starting with those that no mark finds."
    finding.table("missed-targets", caption, missed, number_formats(missed), most)
    return finding


def headed(listing: pl.DataFrame, matches: Matches) -> pl.DataFrame:
    """A listing as it is shown: with each image's file if the id is a bare number, and a class only if it tells."""
    if "picture" in matches.images and matches.images["image"].str.contains(r"^\d+$").all():
        files = matches.images["picture"][matches.images["image"].search_sorted(listing["image"])]
        listing = listing.select("image", files.alias("File"), pl.exclude("image"))
    hidden = ["row"] if matches.classes > 1 else ["row", "class"]
    return listing.drop(hidden, strict=False).rename(HEADINGS, strict=False)


def number_formats(listing: pl.DataFrame) -> dict[str, str]:
    """Digits enough to find each place again. Degrees and metres on a map need more than pixels do."""
    formats = {}
    for column in listing.select(pl.selectors.float()):
        on_a_map = column.name in ("longitude", "latitude") or (column.abs() >= LOWEST_NORTHING).any()
        formats[column.name] = "z.9g" if on_a_map else "z.6g"
    return formats


def too_many_to_list(question: Question) -> bool:
    """Whether to leave the marks below the threshold out of the files of fates, which would dwarf the report."""
    marks = sum(matches.counts["detections"] for matches in question.systems.values())
    return marks > (MOST_FEATURES if question.first.geographic else MOST_FATES)


def fate_files(
    question: Question, fates: Mapping[str, pl.DataFrame], maps: Mapping[str, FeatureCollection | None]
) -> Finding:
    """Export what became of every mark and target, as a table and, for a map, as GeoJSON."""
    finding = Finding()
    if not any(frame.height for frame in fates.values()):
        return finding
    finding.export("fates", stacked(fates))
    sentences = ["The report's folder lists what became of each mark and target, in tables/fates.csv."]
    if too_many_to_list(question):
        sentences.append("Marks below the threshold are too many to list.")
    if question.first.geographic:
        finding.attach("fates.geojson", json.dumps(merged(maps), ensure_ascii=False))
        sentences.append("For a GIS, the same is in fates.geojson.")
    finding.say(*sentences)
    return finding


def merged(maps: Mapping[str, FeatureCollection | None]) -> FeatureCollection:
    """The features of every system in one collection, each with its system's name."""
    features = [
        feature | {"properties": {"system": name, **feature["properties"]}}
        for name, collection in maps.items()
        if collection
        for feature in collection["features"]
    ]
    return {"type": "FeatureCollection", "features": features}
