"""Hits, misses and false alarms where they lie: on one whole image, and cut out one by one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image, ImageDraw

from recogstat import drawing
from recogstat.drawing import styled
from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.geometry.shapes import centres, shapes_of
from recogstat.froc.matching.matches import Matches, select

MOST_MARKS = 500  # of each kind, in one scene
SHEET_COLUMNS = 4
SHEET_GAP = 0.05  # between crops, as a share of their side
CAPTION_ROOM = 0.22  # under each crop, likewise
LOWEST_DPI = 80
SMALLEST_WINDOW = 48  # pixels
Picture = tuple[Array, tuple[int, int]]  # pixels, which may be thinned, and the original's width and height


@dataclass(frozen=True)
class Kind:
    """How one kind of event is drawn. The colours are the paper's; the markers tell them apart without colour."""

    name: str
    marker: str
    colour: str


HITS = Kind("Hits", "o", "#19d36b")
MISSES = Kind("Misses", "s", "#ff3b30")
FALSE_ALARMS = Kind("False alarms", "^", "#ffd400")


@styled
def scene(
    matches: Matches, image: str, threshold: float, picture: Picture | None = None, ax: Axes | None = None
) -> Axes:
    """One image with its hits, misses and false alarms, as in the paper's Figure 1.

    Boxes and polygons are outlined. Maps have north up, and pixels count downwards.

    Parameters
    ----------
    matches
        The system, whose marks and targets must have coordinates.
    image
        The id of the image.
    threshold
        The lowest score kept.
    picture
        What `readers.pictures.load_picture` gives, to draw on.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from recogstat.froc import simulate
    >>> matches = simulate.Study(images=16).run(np.random.default_rng(0), one_scene=True)
    >>> bool(scene(matches, "scene", threshold=-1).yaxis_inverted())
    True
    """
    ax = picture_axes(ax, picture, matches) if picture else map_axes(ax, matches)
    events = events_on(matches, image, threshold)
    wraps = matches.coordinates.degrees and crosses_antimeridian(events)
    entries = {}
    for kind, rows in events.items():
        entries[f"{kind.name} ({len(rows['score']):,})"] = draw_events(ax, rows, kind, wraps)
    if not picture:
        orient(ax, matches)
    drawing.legend(ax, entries=entries)
    return ax


def events_on(matches: Matches, image: str, threshold: float) -> dict[Kind, Columns]:
    """The targets found, the targets missed and the false alarms of one image."""
    index = matches.images["image"].index_of(image)
    targets = select(matches.targets, matches.targets["image"] == index)
    found = targets["score"] >= threshold
    alarming = (matches.marks["image"] == index) & matches.is_false_alarm & (matches.marks["score"] >= threshold)
    return {
        HITS: select(targets, found),
        MISSES: select(targets, ~found),
        FALSE_ALARMS: select(matches.marks, alarming),
    }


def crosses_antimeridian(events: dict[Kind, Columns]) -> bool:
    longitudes = np.concatenate([centres(rows)[0] for rows in events.values()])
    return bool(len(longitudes) and np.ptp(longitudes % 360) < np.ptp(longitudes) - 180)


def draw_events(ax: Axes, rows: Columns, kind: Kind, wraps: bool) -> tuple[Line2D, Line2D]:
    """Draw the highest-scoring rows, and give their entry in the legend. A black edge shows on any ground."""
    shown = select(rows, np.lexsort((*centres(rows), -rows["score"]))[:MOST_MARKS])
    x, y = centres(shown)[:2]
    rings = shapes_of(shown).rings()
    if wraps:
        x = x % 360
        rings = [np.column_stack([ring[:, 0] % 360, ring[:, 1]]) for ring in rings]
    pen_up = np.full((1, 2), np.nan)
    outlines = np.vstack([pen_up, *(np.vstack([ring, ring[:1], pen_up]) for ring in rings)])
    size = 5 if rings else 8

    def draw(colour: str, width: float) -> Line2D:
        ax.plot(*outlines.T, color=colour, linewidth=width * 0.8)
        return ax.plot(x, y, kind.marker, color=colour, markersize=size, fillstyle="none", markeredgewidth=width)[0]

    return draw("black", 2.4), draw(kind.colour, 1.4)


def bare_axes(ax: Axes | None, aspect: float, dpi: float = 100) -> Axes:
    """Axes with no frame, in a figure that is `aspect` times as high as it is wide."""
    if ax is None:
        top_margin = 0.2  # inches, for the label of simulated data
        height = drawing.WIDTH * aspect + top_margin
        figure = Figure(figsize=(drawing.WIDTH, height), dpi=dpi)
        figure.set_label(drawing.OURS)
        ax = figure.add_axes((0, 0, 1, 1 - top_margin / height))
    ax.set_axis_off()
    return ax


def picture_axes(ax: Axes | None, picture: Picture, matches: Matches) -> Axes:
    pixels, (width, height) = picture
    ax = bare_axes(ax, min(height / width, 1), dpi=max(max(pixels.shape) / drawing.WIDTH, LOWEST_DPI))
    ax.set_rasterization_zorder(np.inf)  # the marks become part of the picture, so their number adds no bytes
    extent = (0, 1, 1, 0) if matches.coordinates.normalized else (-0.5, width - 0.5, height - 0.5, -0.5)
    ax.imshow(pixels, "gray", vmin=0, vmax=255, extent=extent)
    ax.set(xlim=extent[:2], ylim=extent[2:])
    ax.set_aspect(height / width if matches.coordinates.normalized else 1)
    return ax


def map_axes(ax: Axes | None, matches: Matches) -> Axes:
    if matches.coordinates.degrees:
        return drawing.axes(ax, "Longitude (°)", "Latitude (°)", 4.2, left=0.22)
    if matches.y_up:
        return drawing.axes(ax, "Easting (the files' units)", "Northing", 4.2, left=0.22)
    return drawing.axes(ax, "x (the files' units)", "y", 4.2)


def orient(ax: Axes, matches: Matches) -> None:
    """Give lengths one scale both ways, and put north, or the first row of pixels, at the top."""
    aspect = 1.0
    if matches.coordinates.degrees:
        latitude = np.clip(np.mean(ax.get_ylim()), -85, 85)
        aspect = 1 / math.cos(math.radians(latitude))
    ax.set_aspect(aspect, "datalim")
    ax.yaxis.set_inverted(not matches.y_up)
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.locator_params(nbins=4)


@dataclass(frozen=True)
class Window:
    """A square of a picture around one mark or target, and that shape's outline. All are in the picture's pixels."""

    corner: Array
    side: int
    rings: list[Array]

    @property
    def edges(self) -> tuple[int, int, int, int]:
        left, top = self.corner.tolist()
        return left, top, left + self.side, top + self.side


def window_around(row: Columns, matches: Matches, size: tuple[int, int]) -> Window:
    """The surroundings of one mark or target on a picture of that width and height. A point is shown by a circle."""
    to_pixels = np.array(size) if matches.coordinates.normalized else np.ones(2)
    centre = np.ravel(centres(row)[:2]) * to_pixels
    rings = [ring * to_pixels for ring in shapes_of(row).rings()]
    if not rings:
        radius = row["radius"][0] if "radius" in row else matches.rule and matches.rule.radius
        angles = np.linspace(0, 2 * np.pi, 33)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        rings = [centre + circle * max((radius or 0) * to_pixels[0], SMALLEST_WINDOW / 8)]
    reach = np.abs(np.concatenate(rings) - centre).max()
    side = math.ceil(max(min(3.2 * reach, max(size)), SMALLEST_WINDOW))
    return Window(np.round(centre - side / 2).astype(int), side, rings)


def outlined(pixels: Array, window: Window, kind: Kind, side: int) -> Array:
    """A window's pixels with its outline on them, as `side` × `side` RGB bytes."""
    large = 2 * side  # Pillow's lines are jagged until they are shrunk
    crop = Image.fromarray(pixels).resize((large, large), Image.Resampling.BICUBIC).convert("RGB")
    pen = ImageDraw.Draw(crop)
    for ring in window.rings:
        outline = (np.vstack([ring, ring[:1]]) - window.corner + 0.5) * large / window.side
        pen.line(outline.ravel().tolist(), fill="black", width=7, joint="curve")
        pen.line(outline.ravel().tolist(), fill=kind.colour, width=5, joint="curve")
    return np.asarray(crop.reduce(2))


@styled
def crop_sheet(crops: Sequence[Array], captions: Sequence[str], ax: Axes | None = None) -> Axes:
    """Crops in rows of four, each over its caption.

    Parameters
    ----------
    crops
        Square RGB pictures of one size.
    captions
        A few characters for each.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = crop_sheet([np.zeros((64, 64, 3), np.uint8)] * 2, ["0.91", "0.88"])
    >>> [text.get_text() for text in ax.texts]
    ['0.91', '0.88']
    """
    side = len(crops[0])
    across, down = round(side * (1 + SHEET_GAP)), round(side * (1 + CAPTION_ROOM))
    sheet = np.full((down * math.ceil(len(crops) / SHEET_COLUMNS), across * SHEET_COLUMNS, 3), 255, np.uint8)
    ax = bare_axes(ax, sheet.shape[0] / sheet.shape[1])
    for index, (pixels, caption) in enumerate(zip(crops, captions)):
        top, left = down * (index // SHEET_COLUMNS), across * (index % SHEET_COLUMNS)
        sheet[top : top + side, left : left + side] = pixels
        ax.text(left + side / 2, top + side * 1.03, caption, ha="center", va="top", fontsize=10.5)
    ax.imshow(sheet, interpolation="none")
    return ax
