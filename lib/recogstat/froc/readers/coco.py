"""COCO truth and results as tables."""

from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.froc.readers.json_files import Annotation, Document, cells, properties
from recogstat.tables import Table


def coco_boxes(document: Document | list[Annotation], path: Path) -> Table:
    records = (document.annotations or []) if isinstance(document, Document) else []
    try:
        boxes = msgspec.convert(records, list[Annotation]) if isinstance(document, Document) else document
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error} of the annotations. Give each an image_id and a bbox.") from None
    corners = np.fromiter(chain.from_iterable(box.bbox for box in boxes), float, 4 * len(boxes)).reshape(-1, 4)
    columns = {
        "image": cells([box.image_id for box in boxes]),
        "score": pl.Series([box.score for box in boxes], dtype=pl.Float64),
        **{name: pl.Series(values) for name, values in zip(("x_min", "y_min", "width", "height"), corners.T)},
    }
    if any(box.category_id is not None for box in boxes):
        columns["class"] = cells([box.category_id for box in boxes])
    extras = properties(records)
    flags: list[str] = [name for name in ("iscrowd", "ignore") if name in extras]
    if isinstance(document, Document) and "class" in columns:
        names = {str(each.get("id")): str(each.get("name")) for each in document.categories}
        extras["category"] = extras["class"] = columns["class"].cast(pl.String).replace(names)
    # The file's own `height` or `class` stays within reach of --by, beside the columns made here.
    frame = pl.DataFrame(extras | {f"{name} (COCO)": column for name, column in columns.items()})
    candidates = {name: [f"{name} (COCO)"] for name in columns} | {name: [name] for name in flags}
    return Table(str(path), frame, candidates, lambda row: f"box {row + 1}")


def coco_images(document: Document | list[Annotation], path: Path) -> Table | None:
    if not isinstance(document, Document) or not document.images:
        return None
    frame = pl.DataFrame(properties(document.images))
    headings = {"image": "id", "picture": "file_name"} | {n: n for n in ("width", "height", "gsd_m", "area_km2")}
    candidates = {plain: [heading] for plain, heading in headings.items() if heading in frame}
    return Table(str(path), frame, candidates, lambda row: f"image {row + 1}")
