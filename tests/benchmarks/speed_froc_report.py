"""Whole FROC reports, through the command, on simulated inputs of the shapes that cost most."""

import json
import sys

import inputs
import numpy as np
import polars as pl
from measure import of_command, row

from recogstat import froc

COMMAND = [sys.executable, "-m", "recogstat", "froc"]


def write_coco_with_classes(folder, marks, images, classes):
    """A mark mostly takes the class of one of its image's targets, as a real detector's does."""
    results, truth = inputs.coco(*inputs.boxes(marks, images))
    rng = np.random.default_rng(0)
    present = rng.integers(1, classes + 1, (images, 2))
    for each in (*truth["annotations"], *results):
        each["category_id"] = int(present[each["image_id"], rng.integers(2)])
    for each in results[::3]:
        each["category_id"] = int(rng.integers(1, classes + 1))
    truth["categories"] = [{"id": number, "name": f"simulated {number}"} for number in range(1, classes + 1)]
    paths = folder / "results.json", folder / "truth.json"
    for path, content in zip(paths, (results, truth)):
        path.write_text(json.dumps(content))
    return paths


def recorded(folder):
    return json.loads((folder / "results.json").read_bytes())


def coco_report(folder):
    results, truth = write_coco_with_classes(folder, 500_000, 5000, 80)
    flags = ["--detections", results, "--targets", truth, "--preset=coco", "--by=class", "--out", folder / "coco"]
    cost = of_command([*COMMAND, *flags])
    system = recorded(folder / "coco")["systems"]["results"]
    assert system["average_precision"]["value"] == froc.average_precision(froc.match(results, truth, preset="coco"))
    assert len(system["subgroups"]) == 80
    row("COCO report: 500,000 results, 5,000 images, 80 classes, `--by class`", cost)


def write_systems(folder, count):
    detections, targets, images = inputs.write_points(folder, 50_000, 1000, 2000)
    marks, flags = pl.read_csv(detections), ["--targets", targets, "--images", images, "--radius=6"]
    for number in range(count):
        noise = np.random.default_rng(number).normal(0, 0.3 + number / 20, marks.height)
        marks.with_columns(pl.col("score") + noise).write_csv(folder / f"system-{number}.csv")
        flags += ["--detections", folder / f"system-{number}.csv"]
    return flags


def many_systems_report(folder):
    cost = of_command([*COMMAND, *write_systems(folder, 30), "--out", folder / "many"])
    assert len(recorded(folder / "many")["comparisons"]) == 30 * 29 // 2
    row("FROC report: 30 systems of 50,000 marks", cost)


BENCHMARKS = (coco_report, many_systems_report)
