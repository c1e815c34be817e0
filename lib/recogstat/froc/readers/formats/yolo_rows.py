"""Which of the numbers in YOLO's rows are the class, the coordinates and the score. No file says so itself."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from recogstat.errors import examples
from recogstat.estimate import Array
from recogstat.froc.readers.formats.text_rows import TextRows
from recogstat.read_log import ReadLog

FURTHEST = (-0.5, 1.5)  # a rotated box's corner may lie well off the picture, but a pixel or an id lies further
OVERHANG = 0.05  # a box that reaches this far off the picture counts against a reading of its row
FEWEST_ROWS = 5  # to decide on another reading than the usual one
LAYOUT = "the class, then x, y, width and height or three corners or more"


@dataclass(frozen=True)
class YoloRows:
    """`numbers` holds all rows end to end. A row has `counts` coordinates there, from `starts` on."""

    numbers: Array
    starts: Array
    counts: Array
    classes: Array
    scores: Array | None = None
    log: ReadLog = field(default_factory=ReadLog)

    def first_numbers(self, count: int) -> list[Array]:
        """Each row's first coordinate, each row's second, and so on."""
        return [self.numbers[index:].take(self.starts) for index in range(count)]

    @cached_property
    def boxes(self) -> list[Array]:
        """The x, y, width and height of each row, if it is a box."""
        return self.first_numbers(4)

    def corners(self, chosen: Array) -> Array:
        """The x and y of all corners of the chosen rows."""
        counts = self.counts[chosen]
        offsets = self.starts[chosen] - (np.cumsum(counts) - counts)
        return self.numbers[np.repeat(offsets, counts) + np.arange(counts.sum())].reshape(-1, 2)

    @cached_property
    def overhangs(self) -> Array:
        """Whether each row, as a box, reaches off the picture."""
        x, y, width, height = self.boxes
        reach = np.maximum(np.abs(x - 0.5) + width / 2, np.abs(y - 0.5) + height / 2)
        return reach > 0.5 + OVERHANG

    def end_gaps(self) -> Array:
        """The length of the three sides at each outline's first and last corner."""
        indices = [self.starts + 2, self.starts, self.starts + self.counts - 2, self.starts + self.counts - 4]
        x, y = self.numbers[np.array(indices)], self.numbers[np.array(indices) + 1]
        return np.hypot(np.diff(x, axis=0), np.diff(y, axis=0)).sum(axis=0)


def split_rows(text: TextRows, scored: bool, pose: bool) -> YoloRows:
    """Read each row as Ultralytics writes it, unless the numbers show that the score comes second.

    `pose` says that keypoints follow each box, which then cannot be taken for an outline's corners.
    """
    first = text.fields[text.starts]
    classes = first.cast(pl.Float64, strict=False).to_numpy()
    text.refuse(
        ~((classes >= 0) & (classes < 2**31) & (classes == classes.round())),
        lambda row: (
            f"the row starts with {examples([first[row]])}, which is no class id. Only YOLO's and DOTA's rows are "
            f"read, and not KITTI's or others. Write {LAYOUT}."
        ),
    )
    numbers = text.numbers()
    ends = text.starts + text.counts
    log = ReadLog()
    if scored and _odd_rows_end_in_track_ids(numbers, ends, text.counts):
        ends = ends - text.counts % 2
        log += ReadLog(unused=(f"the track ids in {text.folder.name}",))
    counts = ends - text.starts - (2 if scored else 1)
    if pose:
        counts = np.minimum(counts, 4)
        log += ReadLog(unused=(f"the keypoints in {text.folder.name}",))
    text.refuse((counts < 4) | (counts % 2 == 1), lambda row: _wrong_count(int(text.counts[row]), scored))

    scores = numbers[ends - 1] if scored else None
    rows = YoloRows(numbers, text.starts + 1, counts, classes.astype(np.int64), scores, log)
    _check_ranges(text, rows)
    _refuse_keypoints(text, rows)
    if scored and _score_comes_second(text, rows):
        note = f"The rows of {text.folder.name} have the score second: only so do their shapes fit the pictures."
        rows = replace(_with_score_second(rows), log=log + ReadLog(notes=(note,)))
    _check_boxes_fit(text, rows)
    return rows


def _odd_rows_end_in_track_ids(numbers: Array, ends: Array, counts: Array) -> bool:
    """A tracker writes a whole number from 1 up after the score, on the frames where it has tracks."""
    is_odd = counts % 2 == 1
    last = numbers[ends[is_odd] - 1]
    return bool(len(last) and ((counts[is_odd] > 5) & (last >= 1) & (last % 1 == 0)).all())


def _wrong_count(count: int, scored: bool) -> str:
    if not scored:
        return (
            f"the row has {count} numbers. Write {LAYOUT}. If one is a score, give this folder as --detections; if "
            "they are keypoints, give the data.yaml with their kpt_shape as --classes."
        )
    if count >= 5 and count % 2:
        return f"the row has {count} numbers, so no score. Save the predictions with save_conf=True or --save-conf."
    return f"the row has {count} numbers. Write {LAYOUT}, and then the score."


def _check_ranges(text: TextRows, rows: YoloRows) -> None:
    is_far = (rows.numbers < FURTHEST[0]) | (rows.numbers > FURTHEST[1])
    spans = np.column_stack([rows.starts, rows.starts + rows.counts]).ravel()
    text.refuse(
        np.logical_or.reduceat(np.append(is_far, False), spans)[::2],
        lambda _: (
            "a coordinate is far outside 0 to 1. YOLO's are shares of the picture's width and height. Divide pixels "
            "by those, or give them as a table with headings."
        ),
    )
    scores = rows.scores
    if scores is not None:
        text.refuse(
            (scores < 0) | (scores > 1),
            lambda row: f"the row ends in {scores[row]:g}, which is no score from 0 to 1. End each row in its score.",
        )


def _refuse_keypoints(text: TextRows, rows: YoloRows) -> None:
    """Read as an outline, a box with keypoints has its width and height as a second corner, far from the others."""
    if len(text) < FEWEST_ROWS or np.ptp(rows.counts) or rows.counts[0] == 4:
        return
    sampled = np.arange(len(text)) % (len(text) // 1000 + 1) == 0
    points = rows.corners(sampled).reshape(sampled.sum(), -1, 2)
    centre, size, keypoints = points[:, :1], points[:, 1:2], points[:, 2:]
    offsets = np.where(keypoints == 0, 0, np.abs(keypoints - centre))  # an unseen keypoint is at 0
    are_in_box = (offsets <= size / 2 + OVERHANG).all(axis=(1, 2))
    is_spike = np.linalg.norm(size - centre, axis=2)[:, 0] > np.linalg.norm(offsets, axis=2).max(axis=1) * 1.01
    if are_in_box.mean() > 0.9 and is_spike.mean() > 0.5:
        remedy = "Give the data.yaml with their kpt_shape as --classes."
        text.refuse(sampled, lambda _: f"the rows look like boxes with keypoints, not like outlines. {remedy}")


def _with_score_second(rows: YoloRows) -> YoloRows:
    return replace(rows, starts=rows.starts + 1, scores=rows.numbers[rows.starts])


def _score_comes_second(text: TextRows, rows: YoloRows) -> bool:
    """Some tools write the score second. Misread, their boxes overhang the picture and their outlines get a spike."""
    if not len(text):
        return False
    other = _with_score_second(rows)
    if not (rows.counts == 4).all():
        is_outline = rows.counts > 4
        is_shorter = (other.end_gaps() < rows.end_gaps())[is_outline]
        return len(is_shorter) >= FEWEST_ROWS and is_shorter.mean() > 0.75
    overhangs = rows.overhangs
    if not overhangs.any() or other.overhangs.mean() > overhangs.mean() / 5:
        return False
    if overhangs.sum() < FEWEST_ROWS:
        text.refuse(
            overhangs,
            lambda _: (
                "the box reaches off the picture, but would fit if the second number were the score. "
                "Put the score last, or clip the box to the picture."
            ),
        )
    return True


def _check_boxes_fit(text: TextRows, rows: YoloRows) -> None:
    overhangs = rows.overhangs & (rows.counts == 4)
    if overhangs.sum() >= max(FEWEST_ROWS, len(text) / 3):
        cause = f"this box reaches off the picture, as {overhangs.sum():,} of {len(text):,} do"
        remedy = "Write each box as its centre, width and height, clipped to the picture."
        text.refuse(overhangs, lambda _: f"{cause}, so the numbers may be corners. {remedy}")
