"""Render simulated airfields, search them with the correlation detector, and write `simulated-chevrons/`.

The fading of the paint and the lowest threshold are set so that the counts land near the paper's.
"""

from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

from recogstat import froc
from recogstat.estimate import Array

SEED = 3
SIDE = 1088  # pixels of 1 m
FINE = 3  # shapes are drawn this many times finer, and then reduced
CHEVRONS = (24, 24, 22, 22, 22, 22)
FADING = 1.45
LOWEST_SCORE = 0.37
ASPHALT = 72
CHEVRON = np.array([(-11, 5), (0, -6), (11, 5)])


def turned(points: Array, angle: float, centre: Array) -> list[tuple[float, float]]:
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [(x, y) for x, y in (points @ rotation + centre + 0.5) * FINE]


def draw_block(pen: ImageDraw.ImageDraw, size: tuple[float, float], angle: float, centre: Array, shade: float) -> None:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size / 2
    pen.polygon(turned(corners, angle, centre), int(shade))


def draw_field(pen: ImageDraw.ImageDraw, rng: np.random.Generator) -> None:
    size = rng.uniform(80, 300), rng.uniform(80, 300)
    draw_block(pen, size, rng.normal(0, 0.1), rng.uniform(0, SIDE, 2), rng.uniform(95, 140))


def draw_village(pen: ImageDraw.ImageDraw, rng: np.random.Generator) -> None:
    """A road and its houses, which is where false alarms cluster."""
    centre = rng.uniform(0, SIDE, 2)
    angle = rng.uniform(0, np.pi)
    draw_block(pen, (4, 700), angle, centre, 160)
    for _ in range(rng.integers(30, 110)):
        size = rng.uniform(4, 18), rng.uniform(4, 12)
        draw_block(pen, size, angle + rng.normal(0, 0.1), centre + rng.normal(0, 55, 2), rng.uniform(60, 220))


def draw_runway(pen: ImageDraw.ImageDraw, across: float, chevrons: int, rng: np.random.Generator) -> list[Array]:
    """Draw a runway so far across the scene, and give its chevrons' positions. Each end's paint has its own wear."""
    angle = rng.normal(0, 0.09)
    centre = np.array([SIDE * across, SIDE / 2]) + rng.normal(0, 20, 2)
    along = np.array([-np.sin(angle), np.cos(angle)])
    draw_block(pen, (36, 860), angle, centre, ASPHALT)
    for offset in range(-280, 281, 40):
        draw_block(pen, (1.2, 20), angle, centre + offset * along, 200)
    wear = rng.normal(0, 0.5, 2)
    positions = []
    for index in range(chevrons):
        end = 1 if index % 2 else -1
        position = centre + end * (325 + 28 * (index // 2)) * along
        contrast = min(150, 42 * np.exp(rng.normal(wear[index % 2] - FADING, 0.9) + 0.6))
        pen.line(turned(CHEVRON * end, angle, position), int(ASPHALT + contrast), 2 * FINE)
        positions.append(position)
    return positions


def airfield(chevrons: int, rng: np.random.Generator) -> tuple[Array, list[Array]]:
    canvas = Image.new("L", (SIDE * FINE, SIDE * FINE), 115)
    pen = ImageDraw.Draw(canvas)
    for _ in range(60):
        draw_field(pen, rng)
    for _ in range(rng.integers(5, 12)):
        draw_village(pen, rng)
    targets = []
    for runway, share in enumerate(np.array_split(np.arange(chevrons), 3)):
        targets += draw_runway(pen, 0.2 + 0.3 * runway, len(share), rng)
    ground = gaussian_filter(np.asarray(canvas.reduce(FINE), float), 0.6)
    grain = 22 * gaussian_filter(rng.normal(size=ground.shape), 1.1)
    patches = 30 * gaussian_filter(rng.normal(size=ground.shape), 5)
    return np.clip(ground + (grain + patches), 0, 255).astype(np.uint8), targets


def template() -> Array:
    canvas = Image.new("L", (27 * FINE, 17 * FINE))
    ImageDraw.Draw(canvas).line(turned(CHEVRON, 0, np.array([13, 8])), 255, 2 * FINE)
    return gaussian_filter(np.asarray(canvas.reduce(FINE), float), 0.6)


def main(folder: Path) -> None:
    (folder / "pictures").mkdir(parents=True, exist_ok=True)
    Image.fromarray(template().round().astype(np.uint8)).save(folder / "template.png")
    rng = np.random.default_rng(SEED)
    marks, targets = [], []
    names = [f"simulated-airfield-{number}" for number in range(1, len(CHEVRONS) + 1)]
    for name, count in zip(names, CHEVRONS):
        pixels, positions = airfield(count, rng)
        path = folder / "pictures" / f"{name}.jpg"
        Image.fromarray(pixels).save(path, quality=70)
        targets += [{"image": name, "x": round(x, 1), "y": round(y, 1)} for x, y in positions]
        # The chevrons at a runway's two ends point opposite ways. Each way is searched alone, as it was in tuning.
        for facing in (template(), template()[::-1]):
            found = froc.detect(np.asarray(Image.open(path)), facing, threshold=LOWEST_SCORE, spacing=8)
            marks.append(pl.DataFrame(found).select(pl.lit(name).alias("image"), "x", "y", pl.col("score").round(5)))
    pl.concat(marks).write_csv(folder / "correlation.csv")
    pl.DataFrame(targets).write_csv(folder / "targets.csv")
    pl.DataFrame({"image": names, "width": SIDE, "height": SIDE, "gsd_m": 1}).write_csv(folder / "images.csv")


if __name__ == "__main__":
    main(Path(__file__).parent / "simulated-chevrons")
