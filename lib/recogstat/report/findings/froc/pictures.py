"""The errors to look at: the worst image as a whole, and crops of the top false alarms and of the misses."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageOps

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc import plots
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import centres
from recogstat.froc.matching.matches import Matches, select
from recogstat.froc.plots import errors as drawn
from recogstat.froc.readers.pictures import crops, find_picture, load_picture, picture_size
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.froc.errors import CROPS, Errors
from recogstat.report.findings.froc.question import MOST_IN_DETAIL, Question
from recogstat.words import count, number

# Even pictures of pure noise then keep a report under 2 MB. Several systems share these pixels.
SCENE_SIDE, CROP_SIDE = 720, 132


@dataclass(frozen=True)
class Pictures:
    """A system's errors, and the folder of pictures to show them on."""

    matches: Matches
    errors: Errors
    folder: str | Path
    scale: float  # of each picture's side

    def path(self, image: str) -> Path | None:
        return find_picture(self.folder, self.matches, image)


def error_pictures(question: Question, errors: Errors, folder: str | Path | None) -> Finding | None:
    """Draw the errors on the pictures in `folder`, or in one that lay beside the labels, or else on a blank map."""
    matches = question.systems[errors.name]
    if matches.rule is None or len(centres(matches.targets)) != 2:
        if folder:
            raise InputError("--pictures needs marks with 2-D coordinates. Leave it out.")
        return None
    if not question.targets and errors.false_alarms.is_empty():
        return None
    scale = 1 / math.sqrt(min(len(question.systems), MOST_IN_DETAIL))
    if folder:
        return on_pictures(Pictures(matches, errors, folder, scale))
    finding = Finding()
    if matches.pictures:
        try:
            return on_pictures(Pictures(matches, errors, matches.pictures, scale))
        except InputError:  # nobody asked for these, so they must not stop the run
            finding.say("The pictures beside the labels could not be shown. Name them with --pictures to see why.")
    add_scene(finding, matches, errors, errors.by_image["image"][0], None)
    return finding


def on_pictures(pictures: Pictures) -> Finding:
    finding, matches, errors = Finding(), pictures.matches, pictures.errors
    image, path = worst_pictured(pictures)
    pixels, size = load_picture(path)
    check_on_picture(pictures, image, size)
    finding.inputs.append(path)
    add_scene(finding, matches, errors, image, (resized(pixels, round(SCENE_SIDE * pictures.scale)), size))

    caption = "The highest-scoring false alarms, each over its score. Some may be targets that the truth lacks."
    add_sheet(finding, pictures, drawn.FALSE_ALARMS, caption)
    caption = f"Targets missed {errors.threshold.when}, each over the score of the mark that would find it, if any."
    add_sheet(finding, pictures, drawn.MISSES, caption)
    return finding


def worst_pictured(pictures: Pictures) -> tuple[str, Path]:
    images = pictures.errors.by_image["image"]
    for image in images:
        path = pictures.path(image)
        if path:
            return image, path
    raise InputError(
        f"{pictures.folder}: no picture is named after an image, such as {images[0]!r}. Name them by their ids."
    )


def check_on_picture(pictures: Pictures, image: str, size: tuple[int, int]) -> None:
    matches = pictures.matches
    events = drawn.events_on(matches, image, pictures.errors.threshold.score)
    places = np.concatenate([np.column_stack(centres(rows)) for rows in events.values()])
    inside = ((places >= -1) & (places <= size)).all(axis=1)
    if len(places) and (matches.coordinates.degrees or inside.mean() < 0.5):
        raise InputError(
            f"--pictures: the marks of image {image!r} lie off its picture. Give coordinates in its pixels, or leave "
            "--pictures out."
        )


def resized(pixels: Array, side: int) -> Array:
    return np.asarray(ImageOps.contain(Image.fromarray(pixels), (side, side)))


def add_scene(finding: Finding, matches: Matches, errors: Errors, image: str, picture: drawn.Picture | None) -> None:
    row = errors.by_image.filter(image=image).row(0, named=True)
    subject = f"Image {image}" if errors.by_image.height > 1 else "The whole scene"
    caption = f"{subject}, {errors.threshold.when}."
    if errors.by_image.height > 1 and row["missed"] + row["false_alarms"]:
        rivals = "image" if image == errors.by_image["image"][0] else "image with a picture"
        caption += f" No {rivals} has more errors."
    if matches.y_up:
        caption += " North is up."
    hits = row["targets"] - row["missed"]
    if max(hits, row["missed"], row["false_alarms"]) > drawn.MOST_MARKS:
        caption += f" At most {drawn.MOST_MARKS} of each kind are drawn."
    misses, alarms = count(row["missed"], "miss", "misses"), count(row["false_alarms"], "false alarm")
    ax = plots.scene(matches, image, errors.threshold.score, picture)
    finding.figure("scene", ax, caption, f"{subject} has {count(hits, 'hit')}, {misses} and {alarms}.")


def add_sheet(finding: Finding, pictures: Pictures, kind: drawn.Kind, caption: str) -> None:
    """Crops of the first rows of a listing that have a picture. Each picture is read once."""
    matches, errors = pictures.matches, pictures.errors
    listing, rows = (errors.missed, matches.targets) if kind == drawn.MISSES else (errors.false_alarms, matches.marks)
    chosen = list(islice(pictured_rows(pictures, listing, rows), CROPS))
    if not chosen:
        return
    side, cut = round(CROP_SIDE * pictures.scale), {}
    for path in dict.fromkeys(each.path for each in chosen):
        size = picture_size(path)
        windows = {each.number: drawn.window_around(each.row, matches, size) for each in chosen if each.path == path}
        for position, pixels in zip(windows, crops(path, [window.edges for window in windows.values()])):
            cut[position] = drawn.outlined(pixels, windows[position], kind, side)
        finding.inputs.append(path)
    labels = [each.label for each in chosen]
    sheet = plots.crop_sheet([cut[each.number] for each in chosen], labels)
    name = "miss-crops" if kind == drawn.MISSES else "false-alarm-crops"
    caption += " They are numbered as the rows of their table below."
    finding.figure(name, sheet, caption, f"Crops of {kind.name.lower()}: {'; '.join(labels)}.")


@dataclass(frozen=True)
class PicturedRow:
    """One mark or target, its number in a listing, and the picture that it lies on."""

    number: int
    row: Columns
    path: Path

    @property
    def label(self) -> str:
        score = self.row["score"][0]
        return f"{self.number}: {'no mark' if np.isnan(score) else number(score)}"


def pictured_rows(pictures: Pictures, listing: pl.DataFrame, rows: Columns) -> Iterator[PicturedRow]:
    paths: dict[str, Path | None] = {}
    for position, (image, row) in enumerate(listing.select("image", "row").iter_rows(), 1):
        if image not in paths:
            paths[image] = pictures.path(image)
        path = paths[image]
        if path:
            yield PicturedRow(position, select(rows, np.flatnonzero(rows["row"] == row)), path)
