"""Which rule a study is matched by, given its files and what the user asked for."""

import numpy as np

from recogstat.errors import InputError
from recogstat.froc.geometry.points import DEGREES
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.positions import has_area, has_point, has_radius, has_solid_box, read_points
from recogstat.froc.matching.rules import Rule
from recogstat.froc.readers import Layer, Study


def check_limits(radius: float | None, iou: float | None) -> None:
    if radius is not None and iou is not None:
        raise InputError("Both a radius and an IoU are given. Give --radius for points or --iou for boxes.")
    if iou is not None and not 0 < iou <= 1:
        raise InputError(f"The IoU limit is {iou}. Give a number above 0 and at most 1, such as 0.5.")
    if radius is not None and not 0 <= radius < np.inf:
        raise InputError(f"The radius is {radius}. Give a distance of 0 or more.")


def choose_rule(study: Study, radius: float | None, iou: float | None, convention: Convention) -> Rule | None:
    """One rule for all the systems, or None if their marks are already matched."""
    systems = list(study.systems.values())
    criterion = convention.criterion
    if radius is not None:
        criterion = "distance"
    elif iou is not None:
        criterion = "overlap"
    if criterion is None and is_already_matched(study):
        return None
    if study.targets is None:
        raise InputError(
            "There are no targets to match. Give --targets, or a hit column and no --radius, --iou or --preset."
        )
    criterion = criterion or implied_criterion(systems, study.targets)
    filled = [layer for layer in (*systems, study.targets) if len(layer.table)] or [study.targets]
    degrees = are_degrees(filled, criterion, study)
    rule = Rule(
        criterion,
        iou=convention.iou_limits[0] if criterion == "overlap" else None,
        radius=radius,
        degrees=degrees,
        dimensions=2 if degrees else dimensions_of(filled, criterion),
        edge_hits=convention.edge_hits,
    )
    check_can_apply(rule, filled, study.targets)
    return rule


def is_placed(layer: Layer) -> bool:
    return has_point(layer) or has_area(layer)


def is_already_matched(study: Study) -> bool:
    """A hit column decides only where positions cannot: its heading alone never outweighs them."""
    systems = study.systems.values()
    if study.regions is not None or not all(layer.table.has("hit") for layer in systems):
        return False
    return study.targets is None or not (is_placed(study.targets) and any(map(is_placed, systems)))


def implied_criterion(systems: list[Layer], targets: Layer) -> str:
    has_discs = has_radius(targets.table) and has_point(targets)
    if has_discs or (is_placed(targets) and not has_area(targets)):
        return "distance"
    marks_have_area = [has_area(layer) for layer in systems if is_placed(layer)]
    if all(marks_have_area):
        return "overlap"
    if any(marks_have_area) or has_radius(targets.table) or not is_placed(targets):
        return "distance"
    return "inside"


def are_degrees(layers: list[Layer], criterion: str, study: Study) -> bool:
    """Whether positions are longitude and latitude. All files must agree on that."""
    spherical = [layer for layer in layers if layer.table.has(*DEGREES)]
    if criterion == "overlap":  # beside a box, a longitude is only a trait
        return study.coordinates.degrees and not spherical
    if study.coordinates.degrees or not spherical:
        return study.coordinates.degrees
    planar = [layer for layer in layers if layer.table.has("x", "y") or has_area(layer)]
    if len(planar) == len(layers):
        return len(spherical) == len(layers) and chose_degrees(layers)
    only_planar = [layer for layer in planar if layer not in spherical]
    if only_planar:
        raise InputError(
            f"Only one of {only_planar[0].table.name} and {spherical[0].table.name} is in longitude and latitude. "
            "Give both the same coordinates; if x and y are degrees, add --crs EPSG:4326."
        )
    return True


def chose_degrees(layers: list[Layer]) -> bool:
    chosen = {axis for layer in layers for axis in layer.table.renamed} & {"x", "longitude"}
    if len(chosen) != 1:
        raise InputError(
            f"{layers[-1].table.name}: there are both x, y and longitude, latitude. "
            "Choose with --columns x=HEADING or --columns longitude=HEADING."
        )
    return "longitude" in chosen


def dimensions_of(layers: list[Layer], criterion: str) -> int:
    tables = [layer.table for layer in layers]
    has_depth = any(map(has_solid_box, tables)) or (criterion == "distance" and any(each.has("z") for each in tables))
    return 3 if has_depth else 2


def check_can_apply(rule: Rule, layers: list[Layer], targets: Layer) -> None:
    if rule.criterion == "overlap":
        for layer in layers:
            if has_point(layer) and not has_area(layer):
                raise InputError(
                    f"{layer.table.name} has points, and an IoU needs boxes or polygons. Leave out --iou and --preset: "
                    "a mark then hits a target that it lies inside, or one within --radius."
                )
    needs_radius = rule.criterion == "distance" and rule.radius is None and len(targets.table)
    if needs_radius and not has_radius(targets.table):
        for layer in layers:
            read_points(layer, rule, Journal())  # a missing coordinate is the likelier fault, so it is named first
        message = f"{targets.table.name} has no radius or diameter column. Say how near a hit must be with --radius."
        if layers[0].table.has("hit"):
            message += (
                f" To go by the column {layers[0].table.column('hit').name!r} in place of the positions, "
                f"add --columns {'longitude' if rule.degrees else 'x'}=none."
            )
        raise InputError(message)
