"""One module for each format. It has `owns(source)`, which says whether an input is its own, and `read(source)`."""

from recogstat.errors import InputError, examples
from recogstat.froc.readers.formats import class_results, coco, dota, geojson, gis, jafroc, kaist, tabular, voc, yolo
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.source import Source

# The first that owns an input reads it, so the narrower formats come before the wider.
FORMATS = (geojson, coco, gis, voc, class_results, dota, yolo, jafroc, kaist, tabular)


def read_layer(source: Source) -> Layer:
    """Read an input in whichever format it has."""
    inner = source.folder.folders
    for module in FORMATS:
        if module.owns(source):
            return module.read(source).leaving(*(f"the folder {name} in {source.path.name}" for name in inner))
    remedy = f"Give one of the folders in it: {examples(inner, 6)}." if inner else "Give a file, or such a folder."
    raise InputError(f"{source.path}: this folder holds no YOLO or DOTA text, Pascal VOC XML or GeoJSON. {remedy}")
