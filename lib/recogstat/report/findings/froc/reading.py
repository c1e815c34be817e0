"""What was read: counts that add up, the conventions applied, what went unused, and what the intervals resample."""

import re
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from recogstat.froc.curves import curve
from recogstat.froc.matching.matches import Matches
from recogstat.froc.summaries import Summary
from recogstat.froc.units import Units
from recogstat.read_log import ReadLog
from recogstat.report.findings.blocks import Row, UserHeading
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.question import MOST_IN_DETAIL, stacked
from recogstat.tables import simplify
from recogstat.words import count, listed, number

FATES = {
    "hit_marks": "Hits",
    "false_alarms": "False alarms",
    "dropped_duplicates": "Dropped: second marks on a target",
    "ignored": "Dropped: in an ignored region",
    "capped": "Dropped: over the cap for an image",
    "filtered_detections": "Left out: by the benchmark's rules",
    "empty_detections": "Left out: no area",
    "unlisted_detections": "Left out: on an image that is not listed",
}
TRUTH_LEFT_OUT = {
    "filtered_targets": "Targets left out by the benchmark's rules",
    "empty_targets": "Targets left out for having no area",
    "unlisted_targets": "Targets left out for being on images that are not listed",
}
MOST_CURVE_ROWS = 100_000


def what_was_read(systems: Mapping[str, Matches], by: str | None = None) -> Finding:
    """The size of the study, what became of each mark, and the read log. The column `by` counts as used."""
    first = next(iter(systems.values()))
    finding = Finding()
    finding.say(*study_size(first), field_words(first))
    finding.table("counts", "What became of each mark, with every score kept.", count_rows(systems))
    finding.say(
        f"The rules of --preset {first.convention.name} apply:" if first.convention.lead else "These rules apply:"
    )
    log = combined_log(systems)
    finding.log(replace(log, unused=tuple(entry for entry in log.unused if not names_column(entry, by))))
    for name, matches in systems.items():
        area = curve(matches).exposure if matches.has_area else None
        finding.record(name, counts=matches.counts, unit=matches.unit, area_km2=area, at_chance=matches.at_chance)
    finding.export("curve", stacked({name: curve_table(matches) for name, matches in systems.items()}))
    return finding


def study_size(matches: Matches) -> list[str]:
    counts = matches.counts
    images, targets = count(counts["images"], "image"), count(counts["targets"], "target")
    if matches.has_area:
        images += f", covering {number(curve(matches).exposure, 4)} km²,"
    sentences = [f"The study has {images} and {targets}."]
    if counts.get("ignored_regions"):
        sentences.append(f"It also has {count(counts['ignored_regions'], 'ignored region')}.")
    return sentences + [f"{label}: {counts[key]:,}." for key, label in TRUTH_LEFT_OUT.items() if counts.get(key)]


def count_rows(systems: Mapping[str, Matches]) -> list[Row]:
    """A column for each system, or a row for each if they are many."""
    shown = [key for key in FATES if any(matches.counts.get(key) for matches in systems.values())]
    keys = list(dict.fromkeys(["hit_marks", "false_alarms", *shown]))
    tallies = {}
    for name, matches in systems.items():
        tally = {FATES[key]: matches.counts.get(key, 0) for key in keys}
        tallies[name] = tally | {"Rows read": sum(tally.values())}
    if len(systems) > MOST_IN_DETAIL:
        return [{"System": name, **tally} for name, tally in tallies.items()]
    labels = next(iter(tallies.values()))
    if len(systems) == 1:
        return [{"Marks": label, "Count": marks} for label, marks in labels.items()]
    return [{"Marks": label, **{UserHeading(name): tallies[name][label] for name in systems}} for label in labels]


def field_words(matches: Matches) -> str:
    """How this report's words map to those of the user's field."""
    if matches.convention.name == "luna16":
        return "An image is a scan, a target is a nodule, and detection probability is sensitivity. Lengths are in mm."
    if matches.reader is not None:
        return (
            "An image is a case, a target is a lesion, a score is a rating, and a system is a reader in one modality."
        )
    return "A mark is a place that a system reports, with a score. A hit finds a target, and a false alarm finds none."


def combined_log(systems: Mapping[str, Matches]) -> ReadLog:
    """Each entry once. A note or a warning that is not true of every system names its own."""
    logs = {name: matches.log + ReadLog(notes=curve_notes(matches)) for name, matches in systems.items()}
    shared = set.intersection(*({*log.notes, *log.warnings} for log in logs.values()))

    def named(name: str, entries: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(entry if entry in shared else f"{name}: {entry}" for entry in entries)

    combined = ReadLog()
    for name, log in logs.items():
        combined += replace(log, notes=named(name, log.notes), warnings=named(name, log.warnings))
    return combined


def names_column(entry: str, by: str | None) -> bool:
    """Whether an entry such as "column 'city' of images.csv" is about the column that splits the results."""
    quoted = re.match(r"column (['\"])(.*)\1 of ", entry)
    if by is None or quoted is None:
        return False
    return simplify(quoted[2]) in (simplify(by), simplify(by.partition(".")[2]))


def curve_notes(matches: Matches) -> tuple[str, ...]:
    way = (
        "along straight lines between its points" if matches.convention.linear else "at its last point within a budget"
    )
    notes = [f"Equal scores make one point of the curve. It is read {way}, and is flat past its end."]
    if matches.counts["hits"] != matches.counts["hit_marks"]:
        notes.append(f"Some marks hit more than one target, so {matches.counts['hits']:,} targets are found.")
    return tuple(notes)


def curve_table(matches: Matches) -> pl.DataFrame:
    observed = curve(matches)
    corners = observed.corners(MOST_CURVE_ROWS)
    columns = ("threshold", "hits", "false_alarms", "rate", "detection_probability")
    return pl.DataFrame({column: getattr(observed, column)[corners] for column in columns})


def resampling(summaries: Mapping[str, Summary]) -> Finding:
    """Which units the intervals resample, how many there are, and what that leaves out."""
    finding = Finding()
    by_source: dict[str, list[str]] = {}
    for name, summary in summaries.items():
        finding.record(name, resampled=summary.units.kind, resampled_count=summary.units.count)
        by_source.setdefault(what_is_resampled(summary), []).append(name)
        finding.warn(resampling_warning(summary))
    for sentence, names in by_source.items():
        finding.say(sentence, f"That is so for {listed(names)}." if len(by_source) > 1 else "")
    return finding


def what_is_resampled(summary: Summary) -> str:
    units, matches = summary.units, summary.matches
    if units.kind == "groups":
        return (
            f"The images fall into {units.count:,} groups by {matches.grouped_by}. Images of one group tend to be "
            "alike, so the intervals resample whole groups."
        )
    if units.kind == "runs":
        return (
            "Neighbouring images are alike, as the frames of a video or overlapping tiles are, so the intervals "
            f"resample {units.count:,} runs of about {units.run_length:,} images. If a column says which images "
            "belong together, name it with --group."
        )
    if units.kind == "images":
        return f"The intervals resample the {units.count:,} images, and so take them as independent of one another."
    if units.kind == "blocks":
        return (
            f"With only {count(matches.counts['images'], 'image')}, the intervals resample {units.count:,} spatial "
            "blocks. They speak for more ground like this, and leave out how other scenes may differ."
        )
    return "There is too little to resample, so the intervals take each target and each false alarm as independent."


def resampling_warning(summary: Summary) -> str:
    units, counts = summary.units, summary.matches.counts
    if units.unused_groups:
        return (
            f"The images fall into only {count(units.unused_groups, 'group')} by {summary.matches.grouped_by}, too "
            "few to resample. The intervals speak for these groups, and leave out how others may differ. Add groups."
        )
    if counts["targets"] and summary.targets_independent:
        return (
            "Targets lie on too few images to resample those, so the intervals take each target as independent and "
            "may be too narrow. Add images with targets."
        )
    return ""


def interval_source(units: Units) -> str:
    """Where an interval comes from, for a caption."""
    if units.kind == "posteriors":
        return "taking each target and false alarm as independent"
    if units.kind == "blocks":
        return f"resampling {units.count:,} spatial blocks, so it leaves out how other scenes may differ"
    if units.kind == "images":
        return f"resampling {units.count:,} images"
    return f"resampling {units.count:,} {units.kind} of images"
