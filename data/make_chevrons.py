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

SEED, SIDE, FINE = 3, 1088, 3  # pixels of 1 m, drawn three times finer
CHEVRONS = (24, 24, 22, 22, 22, 22)
FADING, LOWEST_SCORE = 1.45, 0.37
CHEVRON = np.array([(-11, 5), (0, -6), (11, 5)])


def turned(points: Array, angle: float, centre: Array) -> list[tuple[float, float]]:
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [(x, y) for x, y in (points @ rotation + centre + 0.5) * FINE]


def rectangle(width: float, height: float) -> Array:
    return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2)


def airfield(chevrons: int, rng: np.random.Generator) -> tuple[Array, list[Array]]:
    canvas = Image.new("L", (SIDE * FINE, SIDE * FINE), 115)
    pen, targets = ImageDraw.Draw(canvas), []

    def block(width: float, height: float, angle: float, centre: Array, shade: float) -> None:
        pen.polygon(turned(rectangle(width, height), angle, centre), int(shade))

    for _ in range(60):  # fields
        block(
            rng.uniform(80, 300),
            rng.uniform(80, 300),
            rng.normal(0, 0.1),
            rng.uniform(0, SIDE, 2),
            rng.uniform(95, 140),
        )
    for _ in range(rng.integers(5, 12)):  # villages, which is where false alarms cluster
        centre, angle = rng.uniform(0, SIDE, 2), rng.uniform(0, np.pi)
        block(4, 700, angle, centre, 160)
        for _ in range(rng.integers(30, 110)):
            block(
                rng.uniform(4, 18),
                rng.uniform(4, 12),
                angle + rng.normal(0, 0.1),
                centre + rng.normal(0, 55, 2),
                rng.uniform(60, 220),
            )
    for runway, count in enumerate(np.array_split(np.arange(chevrons), 3)):
        angle, centre = rng.normal(0, 0.09), np.array([SIDE * (0.2 + 0.3 * runway), SIDE / 2]) + rng.normal(0, 20, 2)
        along = np.array([-np.sin(angle), np.cos(angle)])
        block(36, 860, angle, centre, 72)
        for offset in range(-280, 281, 40):
            block(1.2, 20, angle, centre + offset * along, 200)
        wear = rng.normal(0, 0.5, 2)
        for index in range(len(count)):
            end = 1 if index % 2 else -1
            position = centre + end * (325 + 28 * (index // 2)) * along
            shade = 72 + min(150, 42 * np.exp(rng.normal(wear[index % 2] - FADING, 0.9) + 0.6))
            pen.line(turned(CHEVRON * end, angle, position), int(shade), 2 * FINE)
            targets.append(position)
    ground = gaussian_filter(np.asarray(canvas.reduce(FINE), float), 0.6)
    texture = sum(
        strength * gaussian_filter(rng.normal(size=ground.shape), blur) for strength, blur in ((22, 1.1), (30, 5))
    )
    return np.clip(ground + texture, 0, 255).astype(np.uint8), targets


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
        for facing in (template(), template()[::-1]):  # the chevrons at a runway's two ends point opposite ways
            found = froc.detect(np.asarray(Image.open(path)), facing, threshold=LOWEST_SCORE, spacing=8)
            marks.append(pl.DataFrame(found).select(pl.lit(name).alias("image"), "x", "y", pl.col("score").round(5)))
    pl.concat(marks).write_csv(folder / "correlation.csv")
    pl.DataFrame(targets).write_csv(folder / "targets.csv")
    pl.DataFrame({"image": names, "width": SIDE, "height": SIDE, "gsd_m": 1}).write_csv(folder / "images.csv")


if __name__ == "__main__":
    main(Path(__file__).parent / "simulated-chevrons")
