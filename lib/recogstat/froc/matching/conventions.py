"""The rules by which marks are matched and curves are read, as data."""

from dataclasses import dataclass

from recogstat.errors import InputError, nearest


@dataclass(frozen=True)
class Convention:
    name: str = "default"
    boxes: bool | None = None  # whether to match boxes or points when no radius or IoU is given; None lets files decide
    iou: float = 0.5
    edge_hits: bool = True  # whether a mark exactly one radius away hits
    one_to_one: bool = True  # if not, each target takes its best mark, and the other marks on it are dropped
    unknown_diameter: float | None = None  # what a negative diameter stands for
    cap: int | None = None  # most marks on an image
    skips_unlisted: bool = False
    linear: bool = False  # whether a curve is read between its points along lines or by steps
    # The LUNA16 script computes a rate as F / total · total / images. Where that rounds up, it reads a step's foot.
    script_rounding: bool = False
    rates: tuple[float, ...] | None = None


CPM_RATES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
MISS_RATES = tuple(10 ** (step / 4 - 2) for step in range(9))
PRESETS = {
    "luna16": Convention(
        "luna16",
        boxes=False,
        edge_hits=False,
        one_to_one=False,
        unknown_diameter=10,
        cap=100,
        skips_unlisted=True,
        linear=True,
        script_rounding=True,
        rates=CPM_RATES,
    ),
    "caltech": Convention("caltech", boxes=True, rates=(0.01, 0.03, 0.1, 0.3, 1.0)),
}


def convention_named(preset: str | None) -> Convention:
    if preset is not None and preset not in PRESETS:
        raise InputError(f"The preset {preset!r} is unknown. {nearest(preset, PRESETS)}")
    return PRESETS[preset] if preset else Convention()
