"""The "reasonable" settings of the Caltech and KAIST pedestrian benchmarks.

The sources are `dbEval.m` of the Caltech toolbox 3.2.1, and KAIST's `evaluation_script.py`.
"""

from abc import ABC, abstractmethod

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.froc.geometry.boxes import Boxes
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import select
from recogstat.froc.readers import Layer, Study
from recogstat.froc.readers.layer import short_name
from recogstat.words import count

PERSON = ("person", "pedestrian")
MARGIN = 5  # pixels from the frame's edge
BY_OWN_FLAGS = "To score the truth by its own ignore flags alone, leave out --preset."


class Benchmark(ABC):
    """Which boxes a benchmark counts."""

    name: str
    frame: tuple[int, int]

    def __init__(self, study: Study, targets: Layer) -> None:
        self.table = targets.table
        self.frame_sizes = frame_sizes(study)
        self.person = self._person_class(study, targets)

    @abstractmethod
    def sort_truth(self, rows: Columns, is_region: Array, journal: Journal) -> tuple[Columns, Array]:
        """The rows of the truth that matter, and which of them are ignored regions."""

    def filter_marks(self, marks: Columns, journal: Journal) -> Columns:
        self.boxes(marks)
        return left_out(marks, ~self.is_person(marks), "detections", "of another class", journal)

    def is_person(self, rows: Columns) -> Array:
        return rows["class"] == self.person if "class" in rows else np.ones(len(rows["image"]), bool)

    def boxes(self, rows: Columns) -> Boxes:
        shapes = shapes_of(rows)
        if not isinstance(shapes, Boxes) or "z_min" in rows:
            raise InputError(f"--preset {self.name} matches flat, upright boxes by their IoU. Leave it out.")
        return shapes

    def heights(self, rows: Columns) -> Array:
        return self.boxes(rows).sides()[1].round(9)  # y + height - y need not be height

    def is_near_edge(self, rows: Columns) -> Array:
        (left, top), (right, bottom) = self.boxes(rows).bounds()
        width, height = self.frame
        return (np.minimum(left, top) < MARGIN) | (right > width - MARGIN) | (bottom > height - MARGIN)

    def check_frames(self) -> None:
        others = self.frame_sizes - {self.frame}
        if others:
            raise InputError(
                f"{self.table.name}: --preset {self.name} has rules for frames of {self.frame[0]} by {self.frame[1]} "
                "pixels, and here is one of {:g} by {:g}. ".format(*min(others))
                + BY_OWN_FLAGS
            )

    def _person_class(self, study: Study, targets: Layer) -> int | None:
        if targets.classes is None or not len(targets.classes):
            return None
        names = [name.casefold() for name in study.class_names]
        for word in PERSON:
            if word in names:
                return names.index(word)
        if np.ptp(targets.classes) == 0:
            return int(targets.classes[0])
        raise InputError(
            f"{self.table.name}: --preset {self.name} scores the class 'person', which is not among "
            f"{examples(study.class_names)}. Name it so."
        )


class Kaist(Benchmark):
    name = "kaist"
    frame = (640, 512)
    LEAST_HEIGHT = 55
    HEAVY_OCCLUSION = 2

    def sort_truth(self, rows: Columns, is_region: Array, journal: Journal) -> tuple[Columns, Array]:
        self.check_frames()
        is_person = self.is_person(rows)
        is_region = is_region | self.is_unreasonable(rows)
        journal.notes.append(
            f"As in the KAIST benchmark's reasonable setting, only persons count. One is an ignored region if it is "
            f"marked so, under {self.LEAST_HEIGHT} pixels high, heavily occluded, or within {MARGIN} pixels of the "
            "frame's edge."
        )
        return left_out(rows, ~is_person, "targets", "of another class", journal), is_region[is_person]

    def is_unreasonable(self, rows: Columns) -> Array:
        if not self.table.has("occlusion"):
            raise InputError(
                f"{self.table.name}: --preset kaist needs each box's occlusion (0, 1 or 2), as KAIST_annotation.json "
                f"has it. {BY_OWN_FLAGS}"
            )
        is_hidden = self.table.numbers("occlusion")[rows["row"]] >= self.HEAVY_OCCLUSION
        heights = self.heights(rows)
        if "height" in self.table.frame:  # the script goes by this key, not by the box
            heights = self.table.assign({"height": "height"}).numbers("height")[rows["row"]]
        return is_hidden | (heights < self.LEAST_HEIGHT) | self.is_near_edge(rows)


class FilteredKaist(Kaist):
    """KAIST's truth under the preset caltech, which is sound only if the file already ignores what KAIST does."""

    name = "caltech"

    def sort_truth(self, rows: Columns, is_region: Array, journal: Journal) -> tuple[Columns, Array]:
        if (self.is_unreasonable(rows) & self.is_person(rows) & ~is_region).any():
            raise InputError(
                f"{self.table.name} has the frames and occlusion codes of the KAIST benchmark, whose rules differ "
                "from Caltech's. Use --preset kaist."
            )
        journal.notes.append(
            f"{short_name(self.table)} is KAIST's truth, already filtered, so Caltech's own filters do not apply."
        )
        return super().sort_truth(rows, is_region, journal)


class Caltech(Benchmark):
    name = "caltech"
    frame = (640, 480)
    LEAST_HEIGHT = 50
    LEAST_MARK_HEIGHT = 40  # lower by a factor of 1.25, so that a mark a little too small still finds its target
    LEAST_VISIBILITY = 0.65
    ASPECT_RATIO = 0.41

    def sort_truth(self, rows: Columns, is_region: Array, journal: Journal) -> tuple[Columns, Array]:
        self.check_frames()
        self._check_within_frame(rows)
        is_region = is_region | ~self.is_person(rows) | self.is_near_edge(rows)
        is_region |= self.heights(rows) < self.LEAST_HEIGHT
        is_region |= self._is_hidden(rows, ~is_region)
        if len(is_region) and is_region.all():
            raise InputError(
                f"{self.table.name}: --preset caltech leaves no target, since it counts only persons of "
                f"{self.LEAST_HEIGHT} pixels or more, away from the frame's edge. {BY_OWN_FLAGS}"
            )
        journal.notes.append(
            "As in the Caltech benchmark's reasonable setting, a box is an ignored region if it is marked so, is no "
            f"single person, is under {self.LEAST_HEIGHT} pixels high or under {self.LEAST_VISIBILITY:.0%} visible, or "
            f"comes within {MARGIN} pixels of the frame's edge. Marks and targets get a width of {self.ASPECT_RATIO} "
            "of their height."
        )
        rows = self._narrowed(rows, ~is_region)
        if "class" in rows:
            rows["class"] = np.full_like(rows["class"], self.person or 0)  # a crowd is a region for persons
        return rows, is_region

    def filter_marks(self, marks: Columns, journal: Journal) -> Columns:
        marks = super().filter_marks(marks, journal)
        is_small = self.heights(marks) < self.LEAST_MARK_HEIGHT
        marks = left_out(marks, is_small, "detections", f"under {self.LEAST_MARK_HEIGHT} pixels high", journal)
        return self._narrowed(marks, np.ones(len(marks["image"]), bool))

    def _is_hidden(self, rows: Columns, is_target: Array) -> Array:
        if self.table.has("visibility"):
            return self.table.numbers("visibility", gaps=True)[rows["row"]] < self.LEAST_VISIBILITY
        if self.table.has("occlusion") and (self.table.numbers("occlusion")[rows["row"]][is_target] > 0).any():
            raise InputError(
                f"{self.table.name}: some persons are occluded, and --preset caltech needs the share of each that is "
                f"visible. Give it as a visibility column. {BY_OWN_FLAGS}"
            )
        return np.zeros(len(is_target), bool)

    def _check_within_frame(self, rows: Columns) -> None:
        """Where no size is stated, boxes far outside Caltech's frame show that the frames are others."""
        x, y = self.boxes(rows).centres()
        if not self.frame_sizes and ((x > 1.1 * self.frame[0]) | (y > 1.1 * self.frame[1])).any():
            raise InputError(
                f"{self.table.name}: some boxes lie outside the {self.frame[0]} by {self.frame[1]} pixels that "
                f"--preset caltech has rules for. {BY_OWN_FLAGS}"
            )

    def _narrowed(self, rows: Columns, chosen: Array) -> Columns:
        """The chosen boxes at the standard aspect ratio, with the same centre and height."""
        middle = self.boxes(rows).centres()[0]
        half_width = self.ASPECT_RATIO * self.heights(rows) / 2
        return rows | {
            "x_min": np.where(chosen, middle - half_width, rows["x_min"]),
            "x_max": np.where(chosen, middle + half_width, rows["x_max"]),
        }


def benchmark_named(preset: str, study: Study, targets: Layer) -> Benchmark | None:
    if preset == "kaist":
        return Kaist(study, targets)
    if preset != "caltech":
        return None
    is_kaist = frame_sizes(study) == {Kaist.frame} and targets.table.has("occlusion")
    return FilteredKaist(study, targets) if is_kaist else Caltech(study, targets)


def frame_sizes(study: Study) -> set[tuple[float, float]]:
    images = study.images.frame
    if "width" not in images or "height" not in images:
        return set()
    return set(images.select("width", "height").drop_nulls().unique().rows())


def left_out(rows: Columns, unwanted: Array, role: str, reason: str, journal: Journal) -> Columns:
    number = int(np.count_nonzero(unwanted))
    if number:
        journal.count(f"filtered_{role}", number)
        noun = "mark" if role == "detections" else "target"
        journal.notes.append(f"The benchmark leaves out {count(number, noun)} {reason}.")
    return select(rows, ~unwanted)
