"""Signs that the radius is in other units than the coordinates."""

from dataclasses import replace

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.points import squared_distances
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import centres
from recogstat.froc.matching.checks.chance import METRES_IN_A_DEGREE, Sample, evenly
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.rules import Rule, placed

SAMPLED = 2000
FEWEST_GAPS = 10
LARGEST_SHARE = 0.2  # of an image, that a radius would be


def check_radius(marks: Columns, targets: Columns, name: str, rule: Rule, journal: Journal) -> None:
    """Doubt a radius that is absurd for the coordinates, as one in pixels is for shares of the image or for degrees."""
    if rule.criterion != "distance" or len(targets["image"]) < 2:
        return
    some = evenly(targets, SAMPLED)
    radius = float(np.median(some["radius"]))
    if rule.degrees:
        if 0 < radius < 0.01:
            journal.doubt(
                f"The radius is {radius:g}, but {name} is in longitude and latitude, where a radius is in metres. "
                "Give it in metres."
            )
    elif radius >= 0.5 and are_shares(np.array(centres(some))):
        journal.doubt(
            f"The radius is {radius:g}, but the coordinates of {name} lie between 0 and 1, so any mark would hit "
            "any target. Give the coordinates in pixels, or the radius as a share of the image."
        )
    elif spans_the_images(radius, evenly(marks, SAMPLED), some):
        journal.doubt(
            f"The radius is {radius:g}, which is far more than the targets of {name} lie apart, so any mark would "
            "hit one. Give the radius in the units of the coordinates. If those are degrees, add --crs EPSG:4326, "
            "and the radius is in metres."
        )


def are_shares(positions: Array) -> bool:
    fractions = np.unique(positions[positions % 1 > 0])
    return len(fractions) > 3 and positions.min() >= -0.1 and positions.max() <= 1.1


def spans_the_images(radius: float, marks: Columns, targets: Columns) -> bool:
    """Where images have one target each, the marks must show it, and they may all be close by being right."""
    gaps = gaps_between(targets)
    if len(gaps) >= FEWEST_GAPS:
        return bool(np.median(gaps) < radius / 4 or gaps.max() < radius / 2)
    gaps = gaps_between({name: np.append(values, targets[name]) for name, values in placed(marks).items()})
    return len(gaps) >= FEWEST_GAPS and bool(gaps.max() < radius / 200)


def gaps_between(rows: Columns) -> Array:
    """The distance from each point to the next along x on its image: across the image, or across its clump."""
    positions = centres(rows)
    order = np.lexsort((positions[0], rows["image"]))
    ordered = [axis[order] for axis in positions]
    gaps = np.sqrt(squared_distances([axis[1:] for axis in ordered], [axis[:-1] for axis in ordered]))
    return gaps[(np.diff(rows["image"][order]) == 0) & (gaps > 0)]


def check_radius_unit(sample: Sample, name: str, journal: Journal) -> None:
    """For marks at chance: doubt a radius so small that they beat chance once it is read in another unit."""
    if sample.rule.degrees:
        planar = Sample(on_a_plane(sample.marks), on_a_plane(sample.targets), replace(sample.rule, degrees=False))
        if lines_up(planar):
            journal.doubt(
                f"{name} finds targets only if the radius is in the units of the coordinates, which were read as "
                "longitude and latitude. If they are pixels, add --crs pixels. If not, give --radius in metres."
            )
    elif sample.reach < LARGEST_SHARE:
        for unit, factor in (("a share of the image", width_of(sample)), ("degrees", METRES_IN_A_DEGREE)):
            wider = replace(sample, targets=sample.targets | {"radius": factor * sample.targets["radius"]})
            if factor > 20 and lines_up(wider):
                journal.doubt(
                    f"The radius is {sample.reach:g}, and {name} finds targets only if that is {unit}. Give it in the "
                    f"units of the coordinates, in which it is about {wider.reach:.2g}."
                )
                return


def lines_up(sample: Sample) -> bool:
    if sample.reach > width_of(sample) / 4:  # it would pair all with all
        return False
    return sample.beats_chance(sample.targets_reached([sample.marks])[0] >= 0, strictly=True)


def width_of(sample: Sample) -> float:
    return float(np.ptp(sample.targets["x"]))


def on_a_plane(rows: Columns) -> Columns:
    renamed = {"longitude": "x", "latitude": "y"}
    return {renamed.get(name, name): values for name, values in rows.items()}
