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
from recogstat.froc.readers.formats.json_records import Record, as_column, as_columns, decode
from recogstat.froc.readers.formats.uniform_json import uniform_records
from recogstat.froc.readers.headings import ATTRIBUTE_COLUMNS, SPELLINGS
from recogstat.froc.readers.layer import Layer, Listing, listing_of, with_cvat_rotation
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
    # The format settles what the usual keys mean. Of the others, a `height` or a `frame` is only a label.
    meanings = {plain: heading if heading in columns else None for plain, heading in FIXED_KEYS.items()}
    meanings = dict.fromkeys(table.candidates.keys() - ATTRIBUTE_COLUMNS.keys()) | meanings
    table = table.assign({plain: heading for plain, heading in meanings.items() if plain not in table.renamed})
    return Layer(
        with_cvat_rotation(table, CVAT_ROTATION).described_by(lambda row: f"box {row + 1}"),
        "COCO",
        class_names=_class_names(header.categories),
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
            f"{source.path}: {error} of the boxes. Give each an image_id and a bbox of x, y, width and height."
        ) from None
    return document, as_columns([_other_keys(record) for record in records]) | _box_columns(boxes, Box)


def _other_keys(record: Record) -> Record:
    """CVAT keeps a box's rotation and flags under `attributes`."""
    others = {key: value for key, value in record.items() if key not in Box.__struct_fields__}
    if isinstance(others.get("attributes"), dict):
        attributes = others.pop("attributes")
        return {CVAT_ROTATION if key == "rotation" else key: value for key, value in attributes.items()} | others
    return others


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


def _class_names(categories: list[Record]) -> dict[str, str]:
    ids = as_text(as_column([category.get("id") for category in categories]))
    names = {id_: str(category.get("name", id_)) for id_, category in zip(ids, categories) if id_ is not None}
    uses = Counter(names.values())  # ImageNet has a crane that flies and one that lifts
    return {id_: name if uses[name] == 1 else f"{name} ({id_})" for id_, name in names.items()}


def _listing(images: list[Record], source: Source) -> Listing | None:
    if not images:
        return None
    columns = {key: column for key, column in as_columns(images).items() if key not in LVIS_LISTS}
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


def _lvis_lists(images: list[Record]) -> pl.DataFrame | None:
    if not any(key in image for image in images for key in LVIS_LISTS):
        return None
    entries = [
        {"image": image.get("id"), "class": class_id, "list": key}
        for image in images
        for key in LVIS_LISTS
        if isinstance(image.get(key), list)
        for class_id in image[key]
    ]
    return pl.DataFrame(
        {key: as_text(as_column([entry[key] for entry in entries])) for key in ("image", "class", "list")}
    )
