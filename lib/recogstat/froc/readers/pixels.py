"""YOLO's shares of a picture's width and height as pixels, where the pictures' sizes can be had."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.readers.headings import BOX, CORNERS
from recogstat.froc.readers.images.checked import Images
from recogstat.froc.readers.images.ids import file_stems
from recogstat.froc.readers.layer import Layer, has_positions
from recogstat.froc.readers.pictures import list_pictures, picture_size
from recogstat.read_log import ReadLog

LARGEST_SHARE = 1.5


def in_pixels(
    layers: Sequence[Layer], images: Images, pictures: Path | None, needs_distances: bool
) -> tuple[list[Layer], Images, ReadLog]:
    """The layers in pixels, or else all `normalized`. Pictures are opened only if the answer depends on it.

    Stretching a picture changes distances and angles. It changes no IoU, even of rotated boxes or outlines.
    """
    if not any(layer.normalized for layer in layers):
        return list(layers), images, ReadLog()
    layers = [replace(layer, normalized=layer.normalized or _looks_normalized(layer)) for layer in layers]
    in_other_units = [layer for layer in layers if not layer.normalized and len(layer.table) and has_positions(layer)]
    if "width" not in images.frame and pictures and (in_other_units or needs_distances):
        images = _with_picture_sizes(images, pictures)

    if "width" in images.frame and all(layer.format == "YOLO" for layer in layers if layer.normalized):
        sizes = images.frame["width", "height"].to_numpy()
        scaled = [_scaled(layer, sizes[layer.image]) if layer.normalized else layer for layer in layers]
        return scaled, images, ReadLog(notes=("YOLO's coordinates were turned into pixels by each picture's size.",))
    if in_other_units:
        shares = next(layer for layer in layers if layer.normalized)
        raise InputError(
            f"{shares.table.name} is in shares of each picture's size, and {in_other_units[0].table.name} in pixels. "
            "Give every picture with --pictures, or its width and height as columns of --images."
        )
    note = "Coordinates are shares of each picture's width and height."
    if not needs_distances:
        return layers, images, ReadLog(notes=(f"{note} An IoU is the same in those as in pixels.",))
    warning = (
        f"{note} The radius is such a share too, so it reaches further along a picture's longer side. For a radius in "
        "pixels, give every picture with --pictures, or its width and height as columns of --images."
    )
    return layers, images, ReadLog(warnings=(warning,))


def _looks_normalized(layer: Layer) -> bool:
    """Whether a table beside YOLO's files holds the same shares."""
    table = layer.table
    axes = [plain for plain in ("x", "y", *BOX, *CORNERS, "width", "height") if table.has(plain)]
    if layer.format != "table" or not axes or not len(table):
        return False
    return all(np.abs(table.numbers(plain)).max() <= LARGEST_SHARE for plain in axes)


def _with_picture_sizes(images: Images, folder: Path) -> Images:
    """The images unchanged, unless every one has a picture."""
    pictures = list_pictures(folder)
    stems = file_stems(images.frame["picture" if "picture" in images.frame else "image"])
    if not pictures.keys() >= set(stems):
        return images
    sizes = [picture_size(folder / pictures[stem]) for stem in stems]
    columns = pl.DataFrame(sizes, {"width": pl.Float64, "height": pl.Float64}, orient="row")
    return replace(images, frame=images.frame.hstack(columns))


def _scaled(layer: Layer, sizes: Array) -> Layer:
    """`sizes` has the width and height of each row's picture."""
    if layer.outlines is not None:
        import shapely

        corner_sizes = np.repeat(sizes, shapely.get_num_coordinates(layer.outlines), axis=0)
        outlines = shapely.transform(layer.outlines, lambda corners: corners * corner_sizes)
        return replace(layer, outlines=outlines, normalized=False)
    table = layer.table
    size_along = {"x": sizes[:, 0], "y": sizes[:, 1]}
    columns = {plain: table.numbers(plain) * size_along[plain[0]] for plain in (*BOX, *CORNERS) if table.has(plain)}
    return replace(layer, table=table.with_columns(columns), normalized=False)
