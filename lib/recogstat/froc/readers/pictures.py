"""Finding and loading the picture of an image, inside one folder only."""

from pathlib import Path

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.matching.matches import Matches
from recogstat.tables import reading

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
LONGEST_SIDE = 1100


def find_picture(folder: str | Path, matches: Matches, image: str) -> Path | None:
    """The file named by the image's id, or by its `picture` column, with or without a suffix."""
    root, row = Path(folder).resolve(), matches.images.row(matches.images["image"].search_sorted(image), named=True)
    for name in filter(None, (row.get("picture"), image)):
        for ending in ("", *SUFFIXES, *map(str.upper, SUFFIXES)):
            try:
                path = (root / (name + ending)).resolve()
                if path.is_relative_to(root) and path.suffix.lower() in SUFFIXES and path.is_file():
                    return path
            except (OSError, ValueError):  # an id that no file could be named
                break
    return None


def load_picture(path: Path) -> tuple[Array, tuple[int, int]]:
    """Grey or RGB bytes, small enough to embed, and the original's width and height. Of more bands, the first three."""
    import tifffile
    from PIL import Image

    with reading(path, "picture", ValueError, Image.DecompressionBombError):
        if path.suffix.lower() in (".tif", ".tiff"):
            with tifffile.TiffFile(path) as file:
                # Pillow decodes the compressions that tifffile needs another package for, but not extra bands.
                plain = file.pages.first.compression in (1, 8, 32946)
                pixels = np.squeeze(file.asarray()) if plain else np.asarray(Image.open(path))
        else:
            try:
                picture = Image.open(path)
            except Image.DecompressionBombError:
                raise InputError(f"{path}: too many pixels for this format. Save it as an uncompressed TIFF.") from None
            pixels = np.asarray(picture.convert("RGB") if picture.mode in ("P", "CMYK", "LA") else picture)
    if pixels.ndim not in (2, 3):
        raise InputError(f"{path}: the picture has shape {pixels.shape}. Give one 2-D picture for each image.")
    if pixels.ndim == 3:
        pixels = np.moveaxis(pixels, int(np.argmin(pixels.shape)), 2)
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    height, width = pixels.shape[:2]
    step = -(-max(height, width) // LONGEST_SIDE)
    pixels = pixels[::step, ::step]
    if pixels.dtype != np.uint8:
        values = np.nan_to_num(pixels.astype(float))
        low, high = np.percentile(values, [1, 99])
        pixels = (255 * np.clip((values - low) / (high - low or 1), 0, 1)).astype(np.uint8)
    return pixels, (width, height)
