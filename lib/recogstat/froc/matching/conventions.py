"""The rules by which marks are matched and curves are read, as data."""

from dataclasses import dataclass, replace

import numpy as np

from recogstat.errors import InputError, nearest

CPM_RATES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
MISS_RATES = tuple(10 ** (step / 4 - 2) for step in range(9))
PEDESTRIAN_RATES = (0.01, 0.03, 0.1, 0.3, 1.0)
SECOND_MARKS = ("count", "drop")


@dataclass(frozen=True)
class Cap:
    """The most marks that count on an image.

    Attributes
    ----------
    count
        How many of the highest scores are kept.
    by_class
        Whether each class on an image has that many.
    drops_ties
        Whether marks that tie with the first one too many go with it. If not, exactly `count` are kept.
    """

    count: int
    by_class: bool = False
    drops_ties: bool = False


@dataclass(frozen=True)
class Convention:
    """The default rules, or a benchmark's.

    Attributes
    ----------
    name
        "default", or the preset's.
    criterion
        "distance" or "overlap": what makes a hit when neither a radius nor an IoU is given. None lets the files decide.
    iou_limits
        The IoU that a hit needs, rising. Average precision is the mean over all of them; all else uses the first.
    edge_hits
        Whether a mark exactly one radius away hits.
    one_to_one
        Whether a mark hits one target at most. If not, each target takes its best mark.
    drops_second_marks
        Whether a mark on a target that is already found is dropped. If not, it is a false alarm.
    unknown_diameter
        What a negative diameter stands for.
    cap
        The most marks that count on an image.
    skips_unlisted
        Whether rows on an image that is not listed are left out. If not, they are refused.
    as_pycocotools
        Whether to follow that scorer's habits: boxes of no area count, only `iscrowd` makes a region in COCO's files,
        and a mark that overlaps two targets equally takes the later row.
    linear
        Whether a curve is read along lines between its points. If not, it is read by steps.
    script_rounding
        The LUNA16 script computes a rate as F / total · total / images. Where that rounds up, it reads a step's foot.
    rates
        The false-alarm rates, per image, at which the benchmark reports.
    lead
        The measure by which the benchmark ranks: "cpm", "log_average_miss_rate" or "average_precision".

    Examples
    --------
    >>> convention_named("coco").cap
    Cap(count=100, by_class=True, drops_ties=False)
    """

    name: str = "default"
    criterion: str | None = None
    iou_limits: tuple[float, ...] = (0.5,)
    edge_hits: bool = True
    one_to_one: bool = True
    drops_second_marks: bool = False
    unknown_diameter: float | None = None
    cap: Cap | None = None
    skips_unlisted: bool = False
    as_pycocotools: bool = False
    linear: bool = False
    script_rounding: bool = False
    rates: tuple[float, ...] | None = None
    lead: str | None = None


PRESETS = {
    "luna16": Convention(
        "luna16",
        criterion="distance",
        edge_hits=False,
        one_to_one=False,
        drops_second_marks=True,
        unknown_diameter=10,
        cap=Cap(100, drops_ties=True),
        skips_unlisted=True,
        linear=True,
        script_rounding=True,
        rates=CPM_RATES,
        lead="cpm",
    ),
    "caltech": Convention("caltech", criterion="overlap", rates=PEDESTRIAN_RATES, lead="log_average_miss_rate"),
    "kaist": Convention(
        "kaist", criterion="overlap", cap=Cap(1000), rates=PEDESTRIAN_RATES, lead="log_average_miss_rate"
    ),
    "coco": Convention(
        "coco",
        criterion="overlap",
        iou_limits=tuple(np.linspace(0.5, 0.95, 10).tolist()),  # the very floats of pycocotools
        cap=Cap(100, by_class=True),
        as_pycocotools=True,
        lead="average_precision",
    ),
}


def convention_named(preset: str | None, iou: float | None = None, second_marks: str | None = None) -> Convention:
    """A preset's convention or the default one, with what the user chose in place of its own."""
    if preset is not None and preset not in PRESETS:
        raise InputError(f"The preset {preset!r} is unknown. {nearest(preset, PRESETS)}")
    if second_marks is not None and second_marks not in SECOND_MARKS:
        raise InputError(f"--second-marks is {second_marks!r}. {nearest(str(second_marks), SECOND_MARKS)}")
    convention = PRESETS[preset] if preset else Convention()
    if iou is not None:
        convention = replace(convention, iou_limits=(iou,))
    if second_marks is not None:
        convention = replace(convention, drops_second_marks=second_marks == "drop")
    return convention
