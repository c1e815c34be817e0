"""The files of a detection study as tables, and the list of images that they refer to."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.froc.readers.coco import coco_boxes, coco_images
from recogstat.froc.readers.geojson import features
from recogstat.froc.readers.json_files import Document, decode
from recogstat.tables import Renames, Table, as_text, read_table, stem, suffix

SPELLINGS = {
    "image": "image_id image_name img img_id seriesuid series_instance_uid file file_name scan scan_id case case_id "
    "scene scene_id tile tile_id frame frame_id",
    "score": "probability prob confidence conf confidence_score detection_score",
    "x": "coord_x center_x centre_x x_center x_centre cx x_px easting",
    "y": "coord_y center_y centre_y y_center y_centre cy y_px northing",
    "z": "coord_z center_z centre_z z_center z_centre cz",
    "longitude": "lon lng long",
    "latitude": "lat",
    "x_min": "x1 left bbox_x min_x",
    "y_min": "y1 top bbox_y min_y",
    "x_max": "x2 right max_x",
    "y_max": "y2 bottom max_y",
    "z_min": "z1 min_z",
    "width": "w bbox_width bbox_w",
    "height": "h bbox_height bbox_h",
    "radius": "radius_mm radius_m radius_px",
    "diameter": "diameter_mm diameter_m diameter_px",
    "class": "class_id class_name category category_id label",
    "hit": "is_hit tp is_tp true_positive matched",
    "ignore": "ignored is_ignored",
    "iscrowd": "",
    "area_km2": "",
    "gsd_m": "gsd",
    "targets": "n_targets num_targets target_count",
    "picture": "",
}
JSON = (".json", ".geojson")


@dataclass
class Layer:
    """Marks, targets or ignored regions, with whatever else their file tells."""

    table: Table
    images: Table | None = None  # COCO truth and a GeoJSON folder list the images too
    system: str = ""  # a GeoJSON file's coordinate system


def read_layer(source: Any, role: str, renames: Renames) -> Layer:
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path is None or not (path.is_dir() or suffix(path) in JSON):
        return Layer(read_table(source, SPELLINGS, renames, role=role, least=1))
    in_folder = path.is_dir()
    files = sorted(each for each in path.glob("[!.]*") if suffix(each) in JSON) if in_folder else [path]
    documents = {file: decode(file) for file in files}
    maps = {file: each for file, each in documents.items() if isinstance(each, Document) and each.features is not None}
    if in_folder and (not files or len(maps) < len(files)):
        raise InputError(f"{path}: a folder must hold one GeoJSON file for each image. Give a file, or such a folder.")
    if not maps:
        return Layer(coco_boxes(documents[path], path), coco_images(documents[path], path))
    table, system = features(maps, path, SPELLINGS, renames)
    listed = read_table({"image": [stem(file) for file in files]}, SPELLINGS, role=str(path)) if in_folder else None
    return Layer(table, listed, system)


@dataclass
class Images:
    """Every image that was searched, sorted by id."""

    table: Table
    frame: pl.DataFrame  # image, and area_km2 and picture where known
    order: Array  # each one's row in the table

    def locate(self, table: Table, skip_unlisted: bool) -> Array:
        """Each row's image, or -1 for one that is not listed."""
        listed = self.frame["image"]
        if not table.has("image") and (len(listed) == 1 or not len(table)):
            return np.zeros(len(table), np.int64)
        image = table.ids("image", among=listed)[1]
        if not skip_unlisted or (image < 0).all():
            table.refuse(
                image < 0,
                lambda row: (
                    f"image {examples(as_text(table.column('image')[[row]]))} is not in {self.table.name}, which lists "
                    f"{examples(listed)}. List it there, or spell the ids alike."
                ),
            )
        return image


def read_images(source: Any, layers: list[Layer], area_km2: float | None, renames: Renames) -> Images:
    """`layers` holds the targets first, if there are any."""
    if isinstance(source, list | tuple | range | np.ndarray | pl.Series):
        source = {"image": source}
    if source is None:
        table = implied_images(layers)
    elif isinstance(source, str | os.PathLike) and suffix(Path(source)) in JSON:
        table = implied_images([read_layer(source, "images", renames)])
    else:
        table = read_table(source, SPELLINGS, renames, role="images", least=1)
    if not len(table):
        raise InputError(f"{table.name}: no image is listed. List every image that was searched.")
    if not table.headed and table.frame.width == 1:
        table.candidates["image"] = table.frame.columns
        check_first_is_an_id(table, layers)
    ids, codes = table.ids("image")
    if len(ids) < len(codes):
        repeated = ~pl.Series(codes).is_first_distinct()
        table.refuse(repeated, lambda row: f"image {ids[int(codes[row])]!r} is listed twice. List each image once.")
    sized = table.has("width", "height") or (table.has("gsd_m") and area_km2 is None and not table.has("area_km2"))
    pixels = positive(table, "width") * positive(table, "height") if sized else np.ones(len(table))
    areas = {}
    if area_km2 is not None:
        areas["area_km2"] = area_km2 * pixels / pixels.sum()
    elif table.has("area_km2"):
        areas["area_km2"] = positive(table, "area_km2")
    elif table.has("gsd_m"):
        areas["area_km2"] = pixels * positive(table, "gsd_m") ** 2 / 1e6
    pictures = {"picture": as_text(table.column("picture"))} if table.has("picture") else {}
    order = np.argsort(codes)
    return Images(
        table,
        pl.DataFrame({"image": ids} | {name: column[order] for name, column in (areas | pictures).items()}),
        order,
    )


def implied_images(layers: list[Layer]) -> Table:
    if layers[0].images is not None:
        return layers[0].images
    if any(layer.table.has("image") for layer in layers):
        raise InputError(
            f"{layers[0].table.name} does not say which images were searched, and those with nothing on them count "
            "too. List them all with --images."
        )
    return read_table({"image": ["scene"]}, SPELLINGS, role="images")


def check_first_is_an_id(table: Table, layers: list[Layer]) -> None:
    """In a list with no known header, an unknown one would be counted as an image."""
    ids = as_text(table.column("image"))
    shapes = ids.str.replace_all(r"\d+", "0")
    if re.search(r"\d", ids[0]) and (shapes[1:] == shapes[0]).any():
        return
    if not any(ids[0] in layer.table.ids("image")[0] for layer in layers if layer.table.has("image")):
        table.fail(0, f"{ids[0]!r} could be a heading or an image. Make the first line read: image")


def positive(table: Table, plain: str) -> Array:
    values = table.numbers(plain)
    table.refuse(values <= 0, lambda row: f"{plain} is {values[row]:g}. Give a number above 0.")
    return values
