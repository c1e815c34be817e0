"""How fast the files of a detection study are read. All inputs are simulated."""

import json

import numpy as np
import polars as pl
from measure import of_function, row

from recogstat import froc
from recogstat.froc.readers import Options, read_study


def simulated_boxes(images, marks_each, targets_each=7, classes=80):
    """Marks and targets as rows of image, class, left, top, width, height and score, on pictures of 800 by 800."""
    rng = np.random.default_rng(0)

    def scattered(each):
        count = images * each
        image = np.repeat(np.arange(images), each)
        corner, size = rng.uniform(10, 600, (count, 2)), rng.uniform(20, 180, (count, 2))
        table = np.column_stack([image, rng.integers(0, classes, count), corner, size, rng.permutation(count) / count])
        return table.reshape(images, each, 7)

    marks, targets = scattered(marks_each), scattered(targets_each)
    marks[:, :targets_each, :6] = targets[..., :6]
    marks[:, :targets_each, 2:6] += rng.normal(0, 3, (images, targets_each, 4))
    marks[..., 2:6], targets[..., 2:6] = marks[..., 2:6].round(2), targets[..., 2:6].round(2)
    return marks, targets


def write_coco(folder, marks, targets):
    def record(image, kind, *box):
        return {"image_id": int(image), "category_id": int(kind) + 1, "bbox": list(box)}

    results = [record(*each[:6]) | {"score": each[6]} for each in marks.reshape(-1, 7).tolist()]
    annotations = [
        record(*each[:6]) | {"id": number, "area": each[4] * each[5], "iscrowd": 0}
        for number, each in enumerate(targets.reshape(-1, 7).tolist(), 1)
    ]
    images = [
        {"id": image, "file_name": f"{image:012}.jpg", "width": 800, "height": 800} for image in range(len(marks))
    ]
    categories = [{"id": kind, "name": f"simulated {kind}"} for kind in range(1, 81)]
    (folder / "results.json").write_text(json.dumps(results))
    (folder / "truth.json").write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    return folder / "results.json", folder / "truth.json"


def write_folder(folder, boxes, suffix, text_of):
    folder.mkdir()
    for image, rows in enumerate(boxes.tolist()):
        (folder / f"{image:012}{suffix}").write_text(text_of(rows))
    return folder


def yolo_text(rows, scored=True):
    return "".join(
        f"{kind:.0f} {(x + w / 2) / 800:g} {(y + h / 2) / 800:g} {w / 800:g} {h / 800:g}"
        + (f" {score:g}\n" if scored else "\n")
        for _, kind, x, y, w, h, score in rows
    )


def dota_text(rows):
    return "".join(f"{x} {y} {x + w} {y} {x + w} {y + h} {x} {y + h} c{k:.0f} {s}\n" for _, k, x, y, w, h, s in rows)


def voc_text(rows):
    objects = (
        f"<object><name>c{kind:.0f}</name><score>{score}</score><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
        f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
        for _, kind, x, y, w, h, score in rows
    )
    return f"<annotation>{''.join(objects)}</annotation>"


def write_outlines(path, marks):
    import pyogrio.raw
    import shapely

    image, _, x, y, w, h, score = marks.reshape(-1, 7).T
    outlines = shapely.box(x, y, x + w, y + h)
    names = pl.Series(image).cast(int).cast(str).str.zfill(12)
    if path.suffix == ".csv":
        pl.DataFrame({"image": names, "score": score, "wkt": shapely.to_wkt(outlines).tolist()}).write_csv(path)
    else:
        fields = [names.to_numpy(), score]
        pyogrio.raw.write(
            path, shapely.to_wkb(outlines), fields, ["image", "score"], geometry_type="Polygon", crs="EPSG:32616"
        )
    return path


def coco_files_to_average_precision(folder):
    from hotcoco import COCO, COCOeval

    results, truth = write_coco(folder, *simulated_boxes(5_000, 100))

    def theirs():
        data_set = COCO(str(truth))
        evaluation = COCOeval(data_set, data_set.load_res(str(results)), "bbox")
        parameters = evaluation.params  # only the work that we do too: one range of areas and one cap
        parameters.maxDets, parameters.areaRng, parameters.areaRngLbl = [100], [[0, 1e10]], ["all"]
        evaluation.params = parameters
        evaluation.evaluate()
        evaluation.accumulate()
        return np.mean(evaluation.eval["precision"])

    ours, cost = of_function(lambda: froc.average_precision(froc.match(results, truth, preset="coco")))
    expected, peer_cost = of_function(theirs)
    assert abs(ours - expected) < 1e-9
    row("COCO files to AP over ten IoU limits: 500,000 results, 80 classes", cost, "hotcoco", peer_cost)


def yolo_folders(folder):
    marks, targets = simulated_boxes(50_000, 10)
    predictions = write_folder(folder / "predictions", marks, ".txt", yolo_text)
    labels = write_folder(folder / "labels", targets, ".txt", lambda rows: yolo_text(rows, scored=False))
    study, cost = of_function(lambda: read_study({"": predictions}, labels, None, None, Options()), repeats=3)
    contents, floor = of_function(
        lambda: [path.read_bytes() for each in (predictions, labels) for path in each.iterdir()], repeats=3
    )
    assert sum(len(layer.table) for layer in study.layers) == sum(content.count(b"\n") for content in contents)
    row("Two YOLO folders of 50,000 files, with 7 and 10 rows each", cost, "reading their bytes", floor)


def readers_at_ten_times_the_size(folder):
    writers = {
        "COCO": lambda place, marks: write_coco(place, marks, marks[:1])[0],
        "YOLO": lambda place, marks: write_folder(place / "yolo", marks, ".txt", yolo_text),
        "Pascal VOC": lambda place, marks: write_folder(place / "voc", marks, ".xml", voc_text),
        "DOTA": lambda place, marks: write_folder(place / "dota", marks, ".txt", dota_text),
        "WKT": lambda place, marks: write_outlines(place / "marks.csv", marks),
        "GeoJSON": lambda place, marks: write_outlines(place / "marks.geojson", marks),
        "GeoPackage": lambda place, marks: write_outlines(place / "marks.gpkg", marks),
    }
    for name, write in writers.items():
        for images in (500, 5_000):
            place = folder / f"{name} {images}"
            place.mkdir()
            path = write(place, simulated_boxes(images, 20)[0])
            ids = [f"{image:012}" for image in range(images)]
            study, cost = of_function(lambda p=path, i=ids: read_study({"": p}, None, i, None, Options()), repeats=3)
            assert len(study.systems[""].table) == 20 * images
            row(f"Reading {20 * images:,} marks as {name}", cost)


BENCHMARKS = (coco_files_to_average_precision, yolo_folders, readers_at_ten_times_the_size)
