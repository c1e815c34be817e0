"""Pascal VOC's XML: a file for each image, with an `object` for each box."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import polars as pl

from recogstat.errors import InputError
from recogstat.froc.readers.headings import BOX, SPELLINGS
from recogstat.froc.readers.layer import Layer, listing_of, with_fixed_meanings
from recogstat.froc.readers.source import Source
from recogstat.tables import Table, read_bytes, read_table, stem

UPRIGHT_TAGS = dict(zip(BOX, ("xmin", "ymin", "xmax", "ymax")))
# roLabelImg writes a rotated box as `robndbox`, with its angle in radians.
ROTATED_TAGS = {"x": "cx", "y": "cy", "width": "w", "height": "h", "angle_radians": "angle"}
EMPTY_SCHEMA = dict.fromkeys(["image", "name", "score", *UPRIGHT_TAGS.values()], pl.String)


def owns(source: Source) -> bool:
    return source.file_suffix == ".xml" or bool(source.files("XML"))


def read(source: Source) -> Layer:
    paths = [source.path / name for name in source.files("XML")] or [source.path]
    images = [stem(path) for path in paths]
    sizes: dict[str, list[str | None]] = {"width": [], "height": []}
    records, places = [], []
    for path, image in zip(paths, images):
        root = _annotation(path)
        for side, values in sizes.items():
            values.append(root.findtext(f"size/{side}"))
        for number, element in enumerate(root.iterfind("object"), 1):
            records.append(_fields(element) | {"image": image})
            places.append((path.name, number))

    frame = pl.from_dicts(records, infer_schema_length=None) if records else pl.DataFrame(schema=EMPTY_SCHEMA)
    table = read_table(frame, SPELLINGS, source.options.renames, role=str(source.path))
    table = _with_meanings(table.described_by(lambda row: "{}, object {}".format(*places[row])))
    listing = listing_of(source.path, images, width=sizes["width"], height=sizes["height"])
    return Layer(table, "Pascal VOC", named_by_file=True, listing=listing)


def _with_meanings(table: Table) -> Table:
    tags = set(table.frame.columns)
    meanings = {"class": "name", **(ROTATED_TAGS if "cx" in tags else UPRIGHT_TAGS)}
    if not tags.issuperset(meanings.values()):
        table.fail(0, "the object lacks a name, or a bndbox with xmin, ymin, xmax and ymax. Add it.")
    score = table.peek().column("score").name if table.has("score") else None
    return with_fixed_meanings(table, meanings | {"image": "image", "score": score, "angle": None}, "rotation")


def _annotation(path: Path) -> Element:
    try:
        root = ElementTree.fromstring(read_bytes(path))
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not whole XML ({error}). Mend it, or export it again.") from None
    if root.tag != "annotation":
        raise InputError(
            f"{path}: this XML starts with <{root.tag[:40]}>. Only Pascal VOC's <annotation> is read, and not CVAT's "
            "or ASAP's own XML. Export it as Pascal VOC, COCO or GeoJSON."
        )
    return root


def _fields(element: Element) -> dict[str, str | None]:
    """An object's own tags, those of its box, and CVAT's attributes. A person's parts are no objects."""
    fields: dict[str, str | None] = {}
    for attribute in element.iterfind("attributes/attribute"):
        fields[attribute.findtext("name") or "attribute"] = attribute.findtext("value")
    for child in element:
        if child.tag in ("bndbox", "robndbox"):
            fields.update((inner.tag, inner.text) for inner in child)
        elif child.tag != "attributes":
            fields[child.tag] = "…" if len(child) else child.text
    return fields
