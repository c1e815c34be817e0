"""From a study's files to `Matches`: the two public calls."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recogstat import progress
from recogstat.errors import InputError
from recogstat.froc.matching.choice import check_limits, choose_rule
from recogstat.froc.matching.conventions import convention_named
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import Matches
from recogstat.froc.matching.steps import ByHitColumn, ByPosition
from recogstat.froc.readers import Options, read_study
from recogstat.tables import Renames, stem


def match(
    detections: Any,
    targets: Any = None,
    images: Any = None,
    *,
    radius: float | None = None,
    iou: float | None = None,
    ignore: Any = None,
    area_km2: float | None = None,
    preset: str | None = None,
    columns: Renames = None,
    group: str | None = None,
    classes: Any = None,
    crs: str | None = None,
    pictures: str | os.PathLike[str] | None = None,
    second_marks: str | None = None,
    as_given: bool = False,
    name: str | None = None,
) -> Matches:
    """Decide which of a system's marks are hits.

    By default marks go, by falling score, to the closest free target that they are on. Among equal scores the
    closest pair goes first, so the order of the rows never matters. `docs/matching.md` has the rules.

    Parameters
    ----------
    detections
        Scored marks: a path, a data frame or a dict of arrays.
    targets
        The truth, likewise. Not needed if the marks have a `hit` column and the images a count of `targets`.
    images
        Every image that was searched, likewise or as a list of ids. Not needed if the truth lists them, or for one
        scene.
    radius
        A mark whose centre is at most this far from a target's is on it. In metres for longitude and latitude.
    iou
        A mark whose IoU with a target is at least this is on it. With neither limit, the files decide: targets with a
        radius of their own go by that, two areas by an IoU of 0.5, and a point is on an area that it lies inside.
    ignore
        Regions in which a mark is no false alarm.
    area_km2
        The area of all the images together.
    preset
        A benchmark's rules: "luna16", "caltech", "kaist" or "coco".
    columns
        The headings that are not recognized, as in {"score": "p_hit"}.
    group
        The column that says which images belong together, such as a patient's. Intervals then resample groups.
    classes
        A file that names YOLO's class ids.
    crs
        The coordinate system of files that name none: "pixels", or a code such as "EPSG:32616".
    pictures
        The folder of the images. It lists and sizes the images of YOLO labels.
    second_marks
        Whether to "count" a second mark on a target as a false alarm, or to "drop" it. Only "luna16" drops them.
    as_given
        Whether to score files that seem not to line up, with a warning.
    name
        The system's name. By default, that of its file.

    Returns
    -------
    Matches

    Raises
    ------
    InputError
        If a file is broken or ambiguous, or the files plainly do not line up.

    Examples
    --------
    >>> marks = {"x": [11, 80], "y": [10, 10], "score": [0.9, 0.4]}
    >>> counts = match(marks, {"x": [10, 40], "y": [10, 10]}, radius=3).counts
    >>> counts["targets"], counts["hits"], counts["false_alarms"]
    (2, 1, 1)
    """
    if name is None:
        name = stem(Path(detections)) if isinstance(detections, str | os.PathLike) else "detections"
    systems = match_systems(
        {name: detections},
        targets,
        images,
        radius=radius,
        iou=iou,
        ignore=ignore,
        area_km2=area_km2,
        preset=preset,
        columns=columns,
        group=group,
        classes=classes,
        crs=crs,
        pictures=pictures,
        second_marks=second_marks,
        as_given=as_given,
    )
    if len(systems) > 1:
        raise InputError(
            f"{name} is a reader study, with {len(systems)} sets of marks. Call match_systems, which matches each."
        )
    return next(iter(systems.values()))


def match_systems(
    detections: Mapping[str, Any],
    targets: Any = None,
    images: Any = None,
    *,
    radius: float | None = None,
    iou: float | None = None,
    ignore: Any = None,
    preset: str | None = None,
    second_marks: str | None = None,
    as_given: bool = False,
    **reading: Any,
) -> dict[str, Matches]:
    """Match several systems, by one rule, to a truth that is read once.

    Parameters
    ----------
    detections
        Each system's marks under its name. A JAFROC workbook, or a table with `reader` and `modality` columns, gives
        a system for each modality and reader.
    targets, images, radius, iou, ignore, preset, second_marks, as_given
        As for `match`.
    **reading
        `area_km2`, `columns`, `group`, `classes`, `crs` and `pictures`, as for `match`.

    Returns
    -------
    dict
        `Matches` under each system's name, in the order given.

    Examples
    --------
    >>> near, far = ({"x": [x], "y": [0], "score": [1]} for x in (1, 9))
    >>> systems = match_systems({"near": near, "far": far}, {"x": [0], "y": [0]}, radius=2)
    >>> {name: matches.counts["hits"] for name, matches in systems.items()}
    {'near': 1, 'far': 0}
    """
    check_limits(radius, iou)
    convention = convention_named(preset, iou, second_marks)
    options = Options(radius=radius, skip_unlisted=convention.skips_unlisted, benchmark=preset, **reading)
    study = read_study(dict(detections), targets, images, ignore, options)
    progress.announce("matching")
    rule = choose_rule(study, radius, iou, convention)
    journal = Journal(as_given)
    matcher = ByHitColumn(study, convention, journal) if rule is None else ByPosition(study, convention, journal, rule)
    return {name: matcher.match(name) for name in study.systems}
