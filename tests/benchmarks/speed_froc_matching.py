"""Matching and average precision beside hotcoco and Shapely. All inputs are simulated."""

import numpy as np
import polars as pl
from measure import of_function, row

from recogstat import froc

BOX = ["x_min", "y_min", "width", "height"]


def coco_tables(images, seed=0):
    """Like COCO: 7 targets and 100 results an image, in 80 classes of very unequal size, and 1% crowds.

    A third of the results lie near a target, so most targets have several.
    """
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(1, 81)

    def anywhere(count):
        boxes = np.column_stack([rng.uniform(0, 500, (count, 2)), rng.lognormal(4, 0.7, (count, 2))])
        return boxes, rng.choice(np.arange(1, 81), count, p=shares / shares.sum())

    truth, true_classes = anywhere(7 * images)
    found, classes = anywhere(100 * images)
    image = np.arange(len(found)) // 100
    near = np.flatnonzero(rng.random(len(found)) < 1 / 3)
    source = 7 * image[near] + rng.integers(0, 7, len(near))
    error = rng.uniform(0.02, 0.3, len(near))
    found[near] = np.abs(
        truth[source] + error[:, None] * np.tile(truth[source, 2:], 2) * rng.normal(size=(len(near), 4))
    )
    classes[near] = true_classes[source]
    scores = rng.normal(size=len(found))
    scores[near] += 3 - 10 * error
    marks = {"image": image, **dict(zip(BOX, found.T.round(3).copy())), "score": scores, "class": classes}
    targets = {"image": np.arange(len(truth)) // 7, **dict(zip(BOX, truth.T.round(3).copy())), "class": true_classes}
    targets["iscrowd"] = (rng.random(len(truth)) < 0.01).astype(int)
    return marks, targets, {"image": np.arange(images)}


def records(table):
    frame = pl.DataFrame(table).rename({"image": "image_id", "class": "category_id"})
    return frame.with_columns(bbox=pl.concat_list(BOX)).drop(BOX).to_dicts()


def coco_truth(targets, images):
    return {
        "images": [{"id": image, "width": 640, "height": 640} for image in images["image"].tolist()],
        "annotations": [
            each | {"id": number, "area": each["bbox"][2] * each["bbox"][3]}
            for number, each in enumerate(records(targets), 1)
        ],
        "categories": [{"id": number, "name": f"simulated {number}"} for number in range(1, 81)],
    }


def hotcoco_average_precision(truth, results):
    """Only the work that we do too: ten IoU limits, one range of areas and one cap."""
    from hotcoco import COCO, COCOeval

    loaded = COCO(truth)
    evaluation = COCOeval(loaded, loaded.load_res(results), "bbox")
    parameters = evaluation.params
    parameters.maxDets, parameters.areaRng, parameters.areaRngLbl = [100], [[0, 1e10]], ["all"]
    evaluation.params = parameters
    evaluation.evaluate()
    evaluation.accumulate()
    precision = np.ravel(evaluation.eval["precision"])
    return precision[precision >= 0].mean()


def average_precision(_):
    for images in (100, 5000):
        tables = marks, targets, listed = coco_tables(images)
        truth, results = coco_truth(targets, listed), np.column_stack(list(marks.values()))
        ours, cost = of_function(lambda t=tables: froc.average_precision(froc.match(*t, preset="coco")), 9)
        expected, theirs = of_function(lambda t=truth, r=results: hotcoco_average_precision(t, r), 9)
        assert abs(ours - expected) < 1e-9
        work = f"AP at ten IoU limits from memory, {100 * images:,} results in 80 classes"
        row(work, cost, "hotcoco load, evaluate, accumulate", theirs)


def rotated_tables(images, seed=0):
    """100 marks and 10 targets an image. A tenth of the marks lie near a target."""
    rng = np.random.default_rng(seed)

    def anywhere(count):
        return rng.uniform([0, 0, 30, 10, -90], [1000, 1000, 120, 40, 90], (count, 5))

    truth, found = anywhere(10 * images), anywhere(100 * images)
    image = np.arange(len(found)) // 100
    near = np.flatnonzero(rng.random(len(found)) < 0.1)
    found[near] = truth[10 * image[near] + rng.integers(0, 10, len(near))] + rng.normal(0, 2, (len(near), 5))
    scores = rng.normal(size=len(found))
    scores[near] += 2
    names = ("cx", "cy", "width", "height", "angle")
    marks = {"image": image, **dict(zip(names, found.T.copy())), "score": scores}
    return marks, {"image": np.arange(len(truth)) // 10, **dict(zip(names, truth.T.copy()))}, {"image": range(images)}


def polygons(table):
    """With each image on ground of its own, so that one tree finds all pairs."""
    import shapely

    corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
    upright = np.outer(table["width"], corners.real) + 1j * np.outer(table["height"], corners.imag)
    centres = table["cx"] + 2000 * table["image"] + 1j * table["cy"]
    turned = centres[:, None] + upright * np.exp(1j * np.radians(table["angle"]))[:, None]
    return shapely.polygons(np.stack([turned.real, turned.imag], axis=-1))


def rotated_boxes(_):
    import shapely

    tables = marks, targets, _ = rotated_tables(10_000)
    matches, cost = of_function(lambda: froc.match(*tables), 1)
    here, there = polygons(marks), polygons(targets)
    mark, target = shapely.STRtree(there).query(here, "intersects")
    here, there = here[mark], there[target]
    shared, theirs = of_function(lambda: shapely.area(shapely.intersection(here, there)), 1)
    iou = shared / (shapely.area(here) + shapely.area(there) - shared)
    expected, spent = np.full(len(targets["image"]), np.nan), set()
    for pair in np.lexsort((-iou, -marks["score"][mark])):
        if iou[pair] >= 0.5 and mark[pair] not in spent and np.isnan(expected[target[pair]]):
            expected[target[pair]] = marks["score"][mark[pair]]
            spent.add(mark[pair])
    assert np.array_equal(matches.targets["score"], expected, equal_nan=True)
    peer = f"Shapely's bare intersections of the {len(mark):,} overlapping pairs"
    row("Match 1,000,000 rotated boxes on 10,000 images", cost, peer, theirs)


BENCHMARKS = (average_precision, rotated_boxes)
