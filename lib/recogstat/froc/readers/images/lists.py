"""Where the list of images comes from. Images with nothing on them count too, so rows alone cannot give it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.froc.readers.formats import read_layer
from recogstat.froc.readers.headings import IMAGE_KEYS, SPELLINGS
from recogstat.froc.readers.images.ids import file_stems, look_up, own_pictures
from recogstat.froc.readers.layer import Layer, Listing, listing_of, listing_of_pictures, short_name
from recogstat.froc.readers.pictures import list_pictures
from recogstat.froc.readers.source import Source
from recogstat.read_log import ReadLog
from recogstat.tables import Table, as_text, check_spelling, read_table, simplify
from recogstat.words import count


def given_listing(source: Source, layers: Sequence[Layer]) -> Listing:
    """`--images`: a table, bare ids, a folder of pictures, or any input that lists its images."""
    is_table = source.is_path or isinstance(source.given, Mapping) or hasattr(source.given, "columns")
    if not is_table and isinstance(source.given, Iterable):
        ids = source.given if hasattr(source.given, "dtype") else list(source.given)
        source = replace(source, given={"image": ids})
    pictures = list_pictures(source.path) if source.is_folder else {}
    if pictures:
        return listing_of_pictures(source.path, pictures)
    if source.is_folder or source.file_suffix in (".json", ".geojson"):
        listing = read_layer(source).listing
        if listing is None:
            raise InputError(f"{source.path}: this lists no images. Give a table with a row for each.")
        return listing
    table = read_table(source.given, SPELLINGS, source.options.renames, role="images", least=1)
    if not table.headed and table.frame.width == 1:
        table = table.assign({"image": table.frame.columns[0]})
        _check_first_is_an_id(table, layers)
    elif not any(map(table.has, IMAGE_KEYS)):  # in a list of images, a plain id or name is the image's
        plain_ids = [heading for heading in table.frame.columns if simplify(heading) in ("id", "name")]
        table = table.assign({"image": next(iter(plain_ids), None)})
    return Listing(table)


def _check_first_is_an_id(table: Table, layers: Sequence[Layer]) -> None:
    """In a list with no known header, an unknown one would be counted as an image."""
    ids = as_text(table.column("image"))
    patterns = ids.str.replace_all(r"\d+", "0")
    first = file_stems(ids)[0]
    is_like_the_rest = re.search(r"\d", first) and (patterns[1:] == patterns[0]).any()
    is_heading_of_pandas = first == "0" and "1" not in ids
    if first != ids[0] or (is_like_the_rest and not is_heading_of_pandas):
        return
    tables = [layer.table for layer in layers] + [layer.listing.table for layer in layers if layer.listing]
    for other in tables:
        headings = [other.candidates[plain][0] for plain in IMAGE_KEYS if other.has(plain)]
        if any(first in file_stems(as_text(other.frame[heading].unique())) for heading in headings):
            return
    table.fail(0, f"{ids[0]!r} could be a heading or an image. Make the first line read: image")


def implied_listing(layers: Sequence[Layer]) -> Listing:
    """The list that the inputs themselves give. The targets come first among the layers, if there are any."""
    first = layers[0]
    if first.listing:
        return first.listing if first.listing.complete else _every_named_image(first.listing, layers)
    if first.table.has("image") and (first.format == "SpaceNet" or _has_bare_images(first)):
        ids = as_text(first.table.column("image")).drop_nulls().unique(maintain_order=True)
        note = f"The images are those of {short_name(first.table)}, which has a row for one with nothing on it too."
        return listing_of(first.table.name, ids, note)
    for layer in layers[1:]:
        if layer.listing and layer.listing.complete and layer.format in ("YOLO", "COCO"):
            return layer.listing
    if any(layer.table.has("image") for layer in layers):
        raise InputError(
            f"{first.table.name} does not say which images were searched, and those with nothing on them count too. "
            "List them all with --images or, if all is one scene in one set of coordinates, add --columns image=none."
        )
    return listing_of("images", ["scene"])


def _has_bare_images(layer: Layer) -> bool:
    """Whether some image has nothing but an empty row, which shows that the file lists such images."""
    if layer.empty is None or not layer.empty.any():
        return False
    ids, image = layer.table.ids("image")
    return len(np.unique(image[~layer.empty])) < len(ids)


def _every_named_image(listing: Listing, layers: Sequence[Layer]) -> Listing:
    """For YOLO's labels without their pictures: the images of the truth, and any that another input adds."""
    listed = listing.table
    added = []
    for layer in layers[1:]:
        if not layer.table.has("image"):
            continue
        own = layer.listing.table if layer.listing else layer.table
        ids = own.ids("image")[0]
        lookup = look_up(ids, layer, listed)
        pictures = own_pictures(ids, layer, listed)
        names = (ids if pictures is None else pictures).filter(lookup.positions < 0)
        check_spelling(file_stems(names), listed.column("image"), layer.table.name, listed.name)
        if len(ids) and not lookup.found:
            raise InputError(
                f"{layer.table.name} has the images {examples(ids)}, and {listed.name} has none of them, but "
                f"{examples(listed.column('image'))}. Name them alike, or list all the images with --images."
            )
        added.append(file_stems(names))
    ids = pl.concat([listed.column("image"), *added]).unique(maintain_order=True)
    note = (
        f"The images are the {len(ids):,} that the files name, with {count(len(listed), 'file')} in "
        f"{short_name(listed)}. A background image with no mark has no file: to count those too, give --pictures or "
        "--images."
    )
    return replace(listing_of(listed.name, ids), log=listing.log + ReadLog(notes=(note,)))


def with_sizes(table: Table, layers: Sequence[Layer]) -> Table:
    """The list, with the images' sizes if it lacks them and another input has them all."""
    for layer in layers:
        if not layer.listing or layer.listing.table is table or not table.has("image") or not len(table):
            continue
        own = layer.listing.table
        missing = [plain for plain in ("width", "height") if own.has(plain) and not table.has(plain)]
        if missing and own.has("image"):
            positions = look_up(as_text(own.column("image")), layer, table).positions
            listed = np.flatnonzero(positions >= 0)
            if len(listed) == len(table):
                rows = listed[np.argsort(positions[listed])]
                table = table.with_columns({plain: own.column(plain).gather(rows) for plain in missing})
    return table
