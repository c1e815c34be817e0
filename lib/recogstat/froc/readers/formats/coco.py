"""COCO's JSON: a data set with images, annotations and categories, or a list of results. LVIS and KAIST use it too."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from operator import attrgetter

import msgspec
import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.froc.readers.formats.json_records import Record, as_column, as_columns, as_word, decode, flattened
from recogstat.froc.readers.formats.uniform_json import uniform_records
from recogstat.froc.readers.headings import SPELLINGS
from recogstat.froc.readers.layer import Layer, Listing, listing_of, with_fixed_meanings
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, as_text, read_table

Id = int | float | str
BBOX = {"x_min": "bbox[0]", "y_min": "bbox[1]", "width": "bbox[2]", "height": "bbox[3]"}
FIXED_KEYS = {"image": "image_id", "class": "category_id", "score": "score", **BBOX}
CVAT_ROTATION = "attributes.rotation"
LVIS_LISTS = ("neg_category_ids", "not_exhaustive_category_ids")


class Box(msgspec.Struct, gc=False):
    """What is asked of an annotation or a result."""

    image_id: Id
    bbox: tuple[float, float, float, float]
    category_id: Id | None = None
    score: float | None = None


class UsualBox(Box, forbid_unknown_fields=True):
    """One with no key but the usual ones. It decodes several times faster than a dict, as its mask is skipped."""

    id: Id | None = None
    area: float | None = None
    iscrowd: int | bool | None = None
    file_name: str | None = None
    segmentation: msgspec.Raw = msgspec.Raw()


class Header(msgspec.Struct):
    images: list[Record] = []
    categories: list[Record] = []


class UsualDataSet(Header, kw_only=True):
    annotations: list[UsualBox]


class DataSet(Header):
    annotations: list[Record] | None = None


def owns(source: Source) -> bool:
    return source.file_suffix == ".json"


def read(source: Source) -> Layer:
    header, columns = _decode(source)
    table = read_table(columns, SPELLINGS, source.options.renames, role=str(source.path))
    meanings = {plain: heading if heading in columns else None for plain, heading in FIXED_KEYS.items()}
    table = with_fixed_meanings(table, meanings, CVAT_ROTATION)
    return Layer(
        table.described_by(lambda row: f"box {row + 1}"),
        "COCO",
        class_names=_class_names(header.categories, columns.get("category_id")),
        listing=_listing(header.images, source) or _named_pictures(table),
        lvis_lists=_lvis_lists(header.images),
    )


def _decode(source: Source) -> tuple[Header, dict[str, pl.Series]]:
    """The images and categories, and a column for each key of the boxes. The quicker ways fit fewer files."""
    columns = uniform_records(source.content)
    if columns is not None and {"image_id", *BBOX.values()} <= columns.keys() and "bbox[4]" not in columns:
        return Header(), columns
    with suppress(ValueError, RecursionError):
        usual = msgspec.json.decode(source.content, type=UsualDataSet | list[UsualBox])
        if isinstance(usual, list):
            return Header(), _box_columns(usual, UsualBox)
        return usual, _box_columns(usual.annotations, UsualBox)

    document = decode(source.content, DataSet | list[Record], source.path, "COCO")
    if isinstance(document, list):
        document = DataSet(annotations=document)
    if document.annotations is None and not (document.images and source.role == "images"):
        raise InputError(
            f"{source.path}: this JSON is neither COCO nor GeoJSON, and others, such as LabelMe's, are not read. "
            "Export it as COCO."
        )
    records = document.annotations or []
    try:
        boxes = msgspec.convert(records, list[Box], strict=False)  # some converters write numbers as text
    except msgspec.ValidationError as error:
        raise InputError(
            f"{source.path}: {error} of the boxes. Give each an image_id and a bbox of x, y, width and height, or "
            "save them as a CSV table."
        ) from None
    others = as_columns([flattened(record, "attributes") for record in records], but=Box.__struct_fields__)
    is_cvat = any("attributes" in record for record in records)
    if is_cvat and "rotation" in others:
        others[CVAT_ROTATION] = others.pop("rotation")
    return document, others | _box_columns(boxes, Box)


def _box_columns(boxes: Sequence[Box], kind: type[Box]) -> dict[str, pl.Series]:
    numbers = np.fromiter(chain.from_iterable(map(attrgetter("bbox"), boxes)), float, 4 * len(boxes))
    columns = {heading: pl.Series(numbers[index::4].copy()) for index, heading in enumerate(BBOX.values())}
    for key in kind.__struct_fields__:
        if key == "bbox":
            continue
        values = list(map(attrgetter(key), boxes))
        if key == "segmentation":  # only so that it is listed as unused
            values = [bool(mask) or None for mask in values]
        if not boxes or values.count(None) < len(values):
            columns[key] = as_column(values)
    return columns


def _class_names(categories: list[Record], ids_of_boxes: pl.Series | None) -> dict[str, str]:
    """Classes that share a name get their id too, as ImageNet's two cranes. Roboflow's unused twin does not count."""
    names = {str(as_word(each["id"])): str(each.get("name", each["id"])) for each in categories if "id" in each}
    used = set(as_text(ids_of_boxes.unique())) if names and ids_of_boxes is not None else set()
    uses = Counter(name for id_, name in names.items() if id_ in used)
    for id_, name in names.items():
        other_uses = uses[name] - 1 if id_ in used else uses[name]
        if other_uses:
            names[id_] = f"{name} ({id_})"
    return names


def _listing(images: list[Record], source: Source) -> Listing | None:
    if not images:
        return None
    columns = as_columns(images, but=LVIS_LISTS)
    if source.options.benchmark == "kaist" and "im_name" in columns:  # as in set06/V000/I00019
        columns["video"] = columns["im_name"].cast(pl.String).str.extract(r"^(.*)[/_]I\d+")
    table = read_table(columns, SPELLINGS, role=f"{source.path}, images")
    picture = next((key for key in ("file_name", "im_name", "coco_url") if key in columns), None)
    table = table.assign({"image": "id" if "id" in columns else None, "picture": picture})
    return Listing(table.described_by(lambda row: f"image {row + 1}"))


def _named_pictures(table: Table) -> Listing | None:
    """Ultralytics gives each result its picture's name, which is surer than the id that it makes up."""
    if "file_name" not in table.frame or not len(table):
        return None
    table.use("file_name")
    pictures = table.frame["image_id", "file_name"].unique(maintain_order=True)
    listing = listing_of(table.name, as_text(pictures["image_id"]), picture=pictures["file_name"])
    return replace(listing, complete=False)


def _lvis_lists(images: list[Record]) -> list[list[tuple[str, str]]]:
    if not any(key in image for image in images for key in LVIS_LISTS):
        return []
    return [_listed_classes(images, key) for key in LVIS_LISTS]


def _listed_classes(images: list[Record], key: str) -> list[tuple[str, str]]:
    having = [image for image in images if isinstance(image.get(key), list)]
    return [(str(as_word(image.get("id"))), str(as_word(class_id))) for image in having for class_id in image[key]]
