"""YOLO's labels and predictions: a text file for each image, in shares of the picture's width and height.

A row is a class id, then a box's centre and size or the corners of an outline, and in predictions then the score.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.readers.class_lists import find_class_list, read_class_list
from recogstat.froc.readers.formats.geometries import polygons
from recogstat.froc.readers.formats.text_rows import TextRows, read_rows
from recogstat.froc.readers.formats.yolo_rows import YoloRows, split_rows
from recogstat.froc.readers.headings import CORNERS
from recogstat.froc.readers.layer import Layer, Listing, listing_of, listing_of_pictures
from recogstat.froc.readers.pictures import list_pictures
from recogstat.froc.readers.source import Source, absolute_as_typed
from recogstat.read_log import ReadLog
from recogstat.words import count


def owns(source: Source) -> bool:
    return bool(source.files("text"))


def read(source: Source) -> Layer:
    text = read_rows(source.path, source.files("text"), are_numbers=True)
    class_file = Path(source.options.classes) if source.options.classes else find_class_list(source.path)
    class_list = read_class_list(class_file) if class_file else None
    rows = split_rows(text, scored=source.role == "detections", pose=bool(class_list and class_list.pose))

    columns = {"image": text.stems[text.file], "class": rows.classes}
    if rows.scores is not None:
        columns["score"] = rows.scores
    positions, outlines = _positions(rows)
    layer = Layer(text.table(columns | positions), "YOLO", outlines, normalized=True, named_by_file=True, log=rows.log)
    if class_file and not source.options.classes:
        note = f"The class ids of {source.path.name} are named by {class_file.name}, which lies beside it."
        layer = replace(layer, log=layer.log + ReadLog(files=(class_file,), notes=(note,)))
    return replace(layer, class_names=class_list.names if class_list else {}, listing=_listing(source, text))


def _positions(rows: YoloRows) -> tuple[dict[str, Array], Array | None]:
    """Columns if all rows are boxes or all have four corners, and otherwise outlines."""
    if (rows.counts == 4).all():
        x, y, width, height = rows.boxes
        return {"x_min": x - width / 2, "y_min": y - height / 2, "x_max": x + width / 2, "y_max": y + height / 2}, None
    if (rows.counts == len(CORNERS)).all():
        return dict(zip(CORNERS, rows.first_numbers(len(CORNERS)))), None

    import shapely

    is_box = rows.counts == 4
    x, y, width, height = (values[is_box] for values in rows.boxes)
    outlines = np.empty(len(is_box), object)
    outlines[is_box] = shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    outlines[~is_box] = polygons(rows.corners(~is_box), rows.counts[~is_box] // 2)
    return {}, outlines


def _listing(source: Source, text: TextRows) -> Listing:
    """An image with nothing on it has no text file, so only the pictures can list every image."""
    labelled = set(text.stems.to_list())
    warnings = []
    for folder, origin in _picture_folders(source):
        pictures = list_pictures(folder)
        if not pictures:
            continue
        if labelled <= pictures.keys():
            note = (
                f"The images are the {count(len(pictures), 'picture')} in {origin}, "
                f"of which {len(pictures) - len(labelled):,} have no file in {source.path.name}."
            )
            return listing_of_pictures(folder, pictures, note)
        missing = sorted(labelled - pictures.keys())
        warnings.append(
            f"{count(len(missing), 'file')} in {source.path.name}, such as {missing[0]}.txt, had no picture in "
            f"{origin}, so the pictures could not list the images. Add the pictures, or give --images."
        )
    return replace(listing_of(source.path, text.stems), complete=False, log=ReadLog(warnings=tuple(warnings)))


def _picture_folders(source: Source) -> list[tuple[Path, str]]:
    """Where the pictures may be, and how to say so. Ultralytics swaps the last `labels` in a path for `images`."""
    folders = []
    if source.role == "targets":
        parts = absolute_as_typed(source.path).parts
        if "labels" in parts[-3:]:
            index = len(parts) - 1 - parts[::-1].index("labels")
            sibling = Path(*parts[:index], "images", *parts[index + 1 :])
        else:
            sibling = Path(*parts[:-1], "images")
        if sibling.is_dir():
            folders.append((sibling, "the images folder beside the labels"))
        if len(source.folder.files) > len(source.files("text")):  # Darknet keeps them together
            folders.append((source.path, "the folder of labels"))
    if source.options.pictures:
        folders.append((Path(source.options.pictures), "the folder of --pictures"))
    return folders
