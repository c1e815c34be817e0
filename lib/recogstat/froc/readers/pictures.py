"""Finding the picture of an image, inside one folder only, and loading all or part of it."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np

from recogstat.errors import InputError, check_limit
from recogstat.estimate import Array
from recogstat.froc.readers.source import list_folder, missing_geo_extra
from recogstat.tables import reading

if TYPE_CHECKING:
    from recogstat.froc.matching.matches import Matches

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
LISTED_SUFFIXES = (*SUFFIXES, ".dng", ".mpo", ".pfm", ".heic", ".avif", ".jp2")  # that YOLO takes, and we do not draw
LONGEST_SIDE = 1100  # of a picture that is embedded whole
MOST_DECODED_BYTES = 2_000_000_000
SELF_DECODED = (1, 8, 32773, 32946)  # TIFF's codes for what tifffile decodes alone: none, Deflate and PackBits
PILLOW_CODES = (*SELF_DECODED, 3, 4, 5, 7)  # Pillow also decodes fax, LZW and JPEG
PILLOW_LAYOUTS = ((1, 1), (1, 8), (1, 16), (1, 32), (3, 8))  # as bands, and bits in each
EXIF_ORIENTATION = 274


def find_picture(folder: str | Path, matches: "Matches", image: str) -> Path | None:
    """The file that an image's `picture` column or its id names. A name or link that leads elsewhere finds nothing."""
    root = Path(folder).resolve()
    row = matches.images.row(matches.images["image"].search_sorted(image), named=True)
    names = [name.replace("\\", "/") for name in (row.get("picture"), image) if name]
    names += [PurePosixPath(name).name for name in names]  # a path may be one on the detector's machine
    for name in names:
        for ending in ("", *SUFFIXES, *map(str.upper, SUFFIXES)):
            try:
                path = (root / (name + ending)).resolve()
                if path.is_relative_to(root) and path.suffix.lower() in SUFFIXES and path.is_file():
                    return path
            except (OSError, ValueError):  # an id that no file could be named
                break
    return None


def list_pictures(folder: Path) -> dict[str, str]:
    """The name of each picture in a folder, by its stem."""
    names = list_folder(folder).files
    return {name.rpartition(".")[0]: name for name in names if name.lower().endswith(LISTED_SUFFIXES)}


def picture_size(path: Path) -> tuple[int, int]:
    """A picture's width and height in pixels, from its header alone."""
    if _is_tiff(path):
        import tifffile

        with reading(path, "picture", ValueError, IndexError), tifffile.TiffFile(path) as file:
            return file.pages.first.imagewidth, file.pages.first.imagelength
    with reading(path, "picture", ValueError), _opened(path) as picture:
        # Asking a PNG for its EXIF data would decode it, so only what the header holds is looked at.
        on_its_side = "exif" in picture.info and picture.getexif().get(EXIF_ORIENTATION) in (5, 6, 7, 8)
        return picture.size[::-1] if on_its_side else picture.size


def load_picture(path: Path) -> tuple[Array, tuple[int, int]]:
    """Grey or RGB bytes, thinned until they are few enough to embed, and the original's width and height.

    Of more than three bands, the first three are kept. Pixels of more than 8 bits are stretched.
    """
    pixels = _read_pixels(path)
    height, width = pixels.shape[:2]
    overview = _overview(pixels)
    return _as_bytes(overview, _brightness_range(overview)), (width, height)


def crops(path: Path, windows: Iterable[Iterable[float]]) -> list[Array]:
    """Windows of left, top, right and bottom, at full resolution. What lies off the picture is black."""
    pixels = _read_pixels(path)
    brightness = _brightness_range(_overview(pixels))
    cut = []
    for window in windows:
        left, top, right, bottom = (round(edge) for edge in window)
        crop = np.zeros((bottom - top, right - left, *pixels.shape[2:]), np.uint8)
        part = pixels[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        row, column = max(-top, 0), max(-left, 0)
        crop[row : row + part.shape[0], column : column + part.shape[1]] = _as_bytes(part, brightness)
        cut.append(crop)
    return cut


def _is_tiff(path: Path) -> bool:
    return path.suffix.lower() in (".tif", ".tiff")


def _read_pixels(path: Path) -> Array:
    """Rows × columns, or rows × columns × 3, as deep as the file has them."""
    # The codecs raise RuntimeError for damaged data.
    with reading(path, "picture", ValueError, IndexError, RuntimeError):
        pixels = _read_tiff(path) if _is_tiff(path) else _read_with_pillow(path)
    if pixels.ndim == 2:
        return pixels
    if pixels.ndim != 3:
        raise InputError(f"{path}: the picture has shape {pixels.shape}. Give one 2-D picture for each image.")
    return pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]


def _opened(path: Path) -> Any:
    from PIL import Image

    try:
        return Image.open(path)
    except Image.DecompressionBombError:
        raise InputError(f"{path}: too many pixels for this format. Save it as an uncompressed TIFF.") from None


def _read_with_pillow(path: Path) -> Array:
    from PIL import ImageOps

    with _opened(path) as file:
        picture = ImageOps.exif_transpose(file)  # upright, as labelling tools and detectors see it
        return np.asarray(picture.convert("RGB") if picture.mode in ("P", "CMYK", "LA") else picture)


def _read_tiff(path: Path) -> Array:
    import tifffile

    with tifffile.TiffFile(path) as file:
        page, series = file.pages.first, file.series[0]
        needs_codecs = page.compression not in SELF_DECODED or page.predictor > 2 or page.bitspersample % 8
        lacks_codecs = needs_codecs and find_spec("imagecodecs") is None
        is_everyday = (page.samplesperpixel, page.bitspersample) in PILLOW_LAYOUTS and page.compression in PILLOW_CODES
        if page.colormap is not None or (lacks_codecs and is_everyday):
            return _read_with_pillow(path)
        if lacks_codecs:  # Pillow would fail on a fourth band, and keep only the high byte of deep colour
            raise missing_geo_extra(path, "this compressed TIFF")
        if series.dataoffset is not None:  # uncompressed, so it need not fit in memory
            pixels = series.asarray(out="memmap")
        else:
            remedy = "Save it as an uncompressed TIFF, or cut it into tiles."
            check_limit("bytes of a decoded picture", series.nbytes, str(path), remedy, limit=MOST_DECODED_BYTES)
            pixels = series.asarray()
        return np.moveaxis(pixels, [series.axes.index("Y"), series.axes.index("X")], [0, 1])


def _overview(pixels: Array) -> Array:
    step = -(-max(pixels.shape[:2]) // LONGEST_SIDE)
    return pixels[::step, ::step]


def _brightness_range(pixels: Array) -> tuple[float, float]:
    """The values to show as black and as white."""
    if pixels.dtype == np.uint8:
        return 0, 255
    values = pixels[np.isfinite(pixels)].astype(float)
    if not values.size:
        return 0, 1
    # A scene's margin is filled with a code for "no data", such as 0 or −9999, which would flatten the rest.
    between = values[(values > values.min()) & (values < values.max())]
    if not between.size:
        return values.min(), values.max()
    low, high = np.percentile(between, [1, 99])
    return low, high


def _as_bytes(pixels: Array, brightness: tuple[float, float]) -> Array:
    if pixels.dtype == np.uint8:
        return np.array(pixels)
    low, high = brightness
    clipped = np.clip(np.nan_to_num(pixels.astype(float), nan=low), low, high)
    return (255 * (clipped - low) / (high - low or 1)).astype(np.uint8)
