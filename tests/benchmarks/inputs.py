"""Simulated inputs for the benchmarks."""

import json

import numpy as np
import polars as pl


def boxes(marks, images, seed=0):
    """Five targets an image. A tenth of the marks lie near one, and score higher."""
    rng = np.random.default_rng(seed)
    truth = np.column_stack([rng.uniform(0, 900, (5 * images, 2)), rng.uniform(30, 120, (5 * images, 2))])
    image = np.arange(marks) // (marks // images)
    found = np.column_stack([rng.uniform(0, 900, (marks, 2)), rng.uniform(30, 120, (marks, 2))])
    near = rng.random(marks) < 0.1
    found[near] = np.abs(truth[5 * image[near] + rng.integers(0, 5, near.sum())] + rng.normal(0, 9, (near.sum(), 4)))
    names = ("x_min", "y_min", "width", "height")
    detections = {"image": image, **dict(zip(names, found.T.copy())), "score": rng.normal(size=marks) + 2 * near}
    targets = {"image": np.arange(5 * images) // 5, **dict(zip(names, truth.T.copy()))}
    return detections, targets, {"image": np.arange(images)}


def coco(detections, targets, images):
    def records(columns):
        corners = np.column_stack([columns[name] for name in ("x_min", "y_min", "width", "height")]).tolist()
        return [
            {"image_id": image, "category_id": 1, "bbox": box} for image, box in zip(columns["image"].tolist(), corners)
        ]

    annotations = [
        each | {"id": n, "iscrowd": 0, "area": each["bbox"][2] * each["bbox"][3]}
        for n, each in enumerate(records(targets), 1)
    ]
    listed = [{"id": image, "width": 1100, "height": 1100} for image in images["image"].tolist()]
    truth = {"images": listed, "annotations": annotations, "categories": [{"id": 1, "name": "simulated"}]}
    return [each | {"score": score} for each, score in zip(records(detections), detections["score"].tolist())], truth


def write_coco(folder, marks, images):
    paths = folder / "results.json", folder / "truth.json"
    for path, content in zip(paths, coco(*boxes(marks, images))):
        path.write_text(json.dumps(content))
    return paths


def write_points(folder, marks, images, targets, seed=0):
    """CSV files with text ids, in which each target has about 1,000 square units to itself."""
    rng, side = np.random.default_rng(seed), max(500, (1000 * targets / images) ** 0.5)
    names = pl.Series([f"simulated-{number:06}" for number in range(images)])
    home, spots = rng.integers(0, images, targets), rng.uniform(0, side, (2, targets))
    image, position, hits = rng.integers(0, images, marks), rng.uniform(0, side, (2, marks)), targets * 4 // 5
    image[:hits], position[:, :hits] = home[:hits], spots[:, :hits] + rng.normal(0, 2, (2, hits))
    score = rng.normal(size=marks) + 2.5 * (np.arange(marks) < hits)
    frames = {
        "detections": {
            "image": names[image],
            "x": position[0].round(2),
            "y": position[1].round(2),
            "score": score.round(8),
        },
        "targets": {
            "image": names[home],
            "x": spots[0].round(2),
            "y": spots[1].round(2),
            "kind": rng.integers(0, 3, targets),
        },
        "images": {"image": names},
    }
    for name, columns in frames.items():
        pl.DataFrame(columns).write_csv(folder / f"{name}.csv")
    return [folder / f"{name}.csv" for name in frames]


def matrix(probes, subjects, dtype=np.float64, out=None, seed=0):
    rng, scores = np.random.default_rng(seed), np.empty((probes, subjects), dtype) if out is None else out
    for start in range(0, probes, 500):
        rng.standard_normal(out=scores[start : start + 500], dtype=dtype)
    scores[np.arange(probes), np.arange(probes)] += 1.2 * (2 * np.log(subjects)) ** 0.5
    return scores


def embeddings(probes, templates, dimensions=128, seed=0):
    rng = np.random.default_rng(seed)
    gallery = rng.standard_normal((templates, dimensions), np.float32)
    return gallery[:probes] + 1.7 * rng.standard_normal((probes, dimensions), np.float32), gallery
