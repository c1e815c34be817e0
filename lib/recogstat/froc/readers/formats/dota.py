"""DOTA's labels: a file for each image, with rows of four corners, a class and how difficult the object is."""

import numpy as np

from recogstat.froc.readers.formats.text_rows import first_fields, read_rows
from recogstat.froc.readers.headings import CORNERS
from recogstat.froc.readers.layer import Layer, listing_of
from recogstat.froc.readers.source import Source

HEADER_LINE = r"^(imagesource|gsd):"


def owns(source: Source) -> bool:
    fields = first_fields(source.path, source.files("text")) if source.is_folder else []
    if not fields:
        return False
    return fields[0].startswith(("imagesource:", "gsd:")) or (len(fields) in (9, 10) and fields[8][0].isalpha())


def read(source: Source) -> Layer:
    rows = read_rows(source.path, source.files("text"))
    is_header = rows.field(0).str.contains(HEADER_LINE).to_numpy()
    rows = rows.select(~is_header)
    columns = {plain: rows.field(index) for index, plain in enumerate([*CORNERS, "class"])}
    table = rows.table({"image": rows.stems.gather(rows.file), **columns, "last field": rows.field(9).fill_null("0")})

    are_marks = source.role == "detections"
    last = "the score" if are_marks else "0 or 1 for difficult"
    table.refuse(
        ~np.isin(rows.counts, [10] if are_marks else [9, 10]),
        lambda row: f"the row has {rows.counts[row]} fields. Write x1 y1 x2 y2 x3 y3 x4 y4, the class and {last}.",
    )
    values = table.numbers("last field")
    if are_marks:
        table = table.with_columns({"score": values})
    elif not source.options.dismisses("difficult"):
        table.refuse(values % 1 != 0, lambda _: f"the row ends in a score. Give it as --detections, or write {last}.")
        table = table.with_columns({"difficult": values != 0})
    layer = Layer(table, "DOTA", named_by_file=True, listing=listing_of(source.path, rows.stems))
    return layer.leaving(f"the imagesource and gsd lines in {source.path.name}") if is_header.any() else layer
