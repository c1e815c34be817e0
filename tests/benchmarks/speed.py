"""Ours beside the peers, on the same input in the same run, with the answers checked equal.

Name benchmarks to run only those. All inputs are simulated, except those under RECOGSTAT_REFERENCE_DATA.
"""

import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import inputs
import numpy as np
import polars as pl
from growth import growth
from measure import of_command, of_function, row

from recogstat import froc, gallery
from recogstat.report.running.inputs import ROOT, sha256

BIN = Path(sys.executable).parent
BASELINE = os.environ.get("RECOGSTAT_BASELINE")  # the command of another release
REFERENCE = os.environ.get("RECOGSTAT_REFERENCE_DATA")


def curve(_):
    from sklearn.metrics import roc_curve

    for count in (10_000, 1_000_000):
        rng = np.random.default_rng(0)
        hit, image = rng.random(count) < 0.05, rng.integers(0, count // 100, count)
        marks = {"image": image, "hit": hit, "score": rng.normal(size=count) + 2 * hit}
        images = {"image": np.arange(count // 100), "targets": np.bincount(image[hit], minlength=count // 100)}
        ours, cost = of_function(lambda m=marks, i=images: froc.curve(froc.match(m, images=i)))
        (_, found, thresholds), theirs = of_function(
            lambda m=marks: roc_curve(m["hit"], m["score"], drop_intermediate=False)
        )
        assert np.array_equal(ours.threshold, thresholds) and np.allclose(ours.detection_probability, found)
        row(f"Curve from {count:,} scored marks", cost, "scikit-learn `roc_curve`", theirs)


def boxes(folder):
    from hotcoco import COCO, COCOeval

    def evaluate(truth, results):
        # Only the work that we do too: one IoU limit, one range of areas and one cap.
        evaluation = COCOeval(truth, results, "bbox")
        parameters = evaluation.params
        parameters.iouThrs, parameters.maxDets = [0.5], [100]
        parameters.areaRng, parameters.areaRngLbl = [[0, 1e10]], ["all"]
        evaluation.params = parameters
        evaluation.evaluate()
        evaluation.accumulate()
        return np.ravel(evaluation.eval["precision"])

    def load(truth, results):
        return (truth := COCO(truth)), truth.load_res(results)

    def check(ours, precision):
        best = np.maximum.accumulate((ours.hits[1:] / (ours.hits + ours.false_alarms)[1:])[::-1])[::-1]
        reached = np.searchsorted(ours.detection_probability[1:], np.linspace(0, 1, 101))
        assert np.allclose(np.append(best, 0)[reached], precision, atol=1e-3)

    for marks in (10_000, 1_000_000):
        detections, targets, images = tables = inputs.boxes(marks, marks // 100)
        ours, cost = of_function(lambda t=tables: froc.curve(froc.match(*t, iou=0.5)))
        truth, array = (
            inputs.coco(detections, targets, images)[1],
            np.column_stack([*detections.values(), np.ones(marks)]),
        )
        precision, theirs = of_function(lambda t=truth, a=array: evaluate(*load(t, a)))
        check(ours, precision)
        row(f"Match and curve, {marks:,} boxes in memory", cost, "hotcoco load, evaluate, accumulate", theirs)
    loaded = load(truth, array)
    row("The same", cost, "hotcoco evaluate, accumulate", of_function(lambda: evaluate(*loaded))[1])
    results, truth = inputs.write_coco(folder, marks, marks // 100)
    ours, cost = of_function(lambda: froc.curve(froc.match(results, truth)), 3)
    precision, theirs = of_function(lambda: evaluate(*load(str(truth), str(results))), 3)
    check(ours, precision)
    row("The same from COCO files", cost, "hotcoco", theirs)


def luna16_files():
    names = {
        "detections": "deeplung_dpn26",
        "targets": "annotations",
        "images": "seriesuids",
        "ignore": "annotations_excluded",
    }
    return {role: f"{REFERENCE}/froc/luna16/{name}.csv" for role, name in names.items()} | {"preset": "luna16"}


def luna16(_):
    cpm, cost = of_function(lambda: froc.Summary(froc.match(**luna16_files())).cpm())
    assert abs(cpm.value - 0.8419657913755723) < 1e-9  # the official script's
    row("LUNA16: read, match, curve, 1,000 resamples", cost)


def cmc(_):
    from bob.measure import cmc as bob_cmc

    for size in (500, 6000):
        matrix = inputs.matrix(size, size)
        ours, cost = of_function(lambda m=matrix: gallery.cmc(gallery.Scores.from_matrix(m)), 9)
        split = [(np.delete(scores, probe), scores[probe : probe + 1]) for probe, scores in enumerate(matrix)]
        expected, theirs = of_function(lambda s=split: bob_cmc(s), 9)
        assert np.allclose(ours.value, expected)
        row(f"CMC, {size:,} × {size:,}", cost, "`bob.measure.cmc`, input already split", theirs)


def equation_7(_):
    matrix, sizes = inputs.matrix(6000, 6000), np.geomspace(2, 1e5, 50).round()

    def loop():
        total = np.zeros(len(sizes))
        for probe, scores in enumerate(matrix):
            beaten = np.searchsorted(np.sort(np.delete(scores, probe)), matrix.diagonal()) / (len(matrix) - 1)
            total += (beaten ** (sizes[:, None] - 1)).mean(axis=1)
        return total / len(matrix)

    ours, cost = of_function(lambda: gallery.forecast(gallery.Scores.from_matrix(matrix), sizes, method="counting"))
    expected, theirs = of_function(loop, 1)
    assert np.allclose(ours.value, expected)
    row("Eq. 7, 6,000 subjects at 50 sizes", cost, "a NumPy loop over probes", theirs)


def forecast(_):
    for size in (100, 5000):
        matrix = inputs.matrix(size, size)
        row(
            f"Default forecast with interval, {size:,} subjects",
            of_function(lambda m=matrix: gallery.forecast(gallery.Scores.from_matrix(m), [10 * len(m)]))[1],
        )


def reports(folder):
    bssr1 = f"{REFERENCE}/gallery/bssr1_517_face_c.npz"
    for name, study, parameters in (("LUNA16", "froc", luna16_files()), ("BSSR1", "gallery", {"scores": bssr1})):
        flags = [bssr1] if study == "gallery" else [f"--{key}={value}" for key, value in parameters.items()]
        cost = of_command([BIN / "recogstat", study, *flags, "--out", folder / name], 5)
        script = '"$1/papermill" "$2" "$3" -y "$4" && "$1/jupyter-nbconvert" --to html "$3"'
        notebooks = [ROOT / "notebooks" / f"{study}.ipynb", folder / f"{name}.ipynb"]
        settings = json.dumps(parameters | {"out": str(folder / "by-papermill")})
        theirs = of_command(["sh", "-c", script, "sh", BIN, *notebooks, settings], 5)
        answer = json.loads((folder / name / "results.json").read_bytes())["answer"][0]
        assert answer in (folder / f"{name}.html").read_text()
        row(f"{name} report ({html_size(folder / name)})", cost, "`papermill`, then `nbconvert`", theirs)
        if BASELINE:
            earlier = of_command(["env", "-u", "PYTHONPATH", BASELINE, study, *flags, "--out", folder / study], 5)
            row("The same report", cost, "the baseline", earlier)


def html_size(report):
    return f"{(report / 'report.html').stat().st_size / 1e6:.2f} MB of HTML"


def start(folder):
    row("`recogstat --help`", of_command([BIN / "recogstat", "--help"], 9))
    row("A refused flag", of_command([BIN / "recogstat", "froc", "--raduis", "6"], 9, status=2))
    row("`recogstat audit`", of_command([BIN / "recogstat", "audit", "--out", folder / "audit"]))


def large_froc(folder):
    for marks, images, targets in ((10**7, 10**5, 500_000), (10**6, 1, 10**5)):
        files = zip(("--detections", "--targets", "--images"), inputs.write_points(folder, marks, images, targets))
        cost = of_command(
            [BIN / "recogstat", "froc", *(word for pair in files for word in pair), "--radius=6", "--out", folder / "r"]
        )
        row(f"Report: {marks:,} marks, {targets:,} targets, {images:,} image(s) ({html_size(folder / 'r')})", cost)


def large_matrix(folder):
    scores = np.lib.format.open_memmap(folder / "scores.npy", "w+", np.float32, (20_000, 100_000))
    inputs.matrix(*scores.shape, np.float32, scores).flush()
    for name, count in zip(("probe", "gallery"), scores.shape):
        pl.DataFrame({"id": range(count)}).write_csv(folder / name, include_header=False)
    del scores
    lists = {"probe_list": folder / "probe", "gallery_list": folder / "gallery"}
    best, one_pass = of_function(lambda: np.load(folder / "scores.npy", "r").argmax(axis=1), 3)
    standings, cost = of_function(lambda: gallery.read(folder / "scores.npy", **lists).standings, 3)
    assert np.array_equal(standings.ahead == 0, best == np.arange(20_000))
    row("Ranking a mapped 20,000 × 100,000 matrix", cost, "one `argmax` pass, from the page cache", one_pass)
    flags = [f"--{name.replace('_', '-')}={path}" for name, path in lists.items()]
    cost = of_command([BIN / "recogstat", "gallery", folder / "scores.npy", *flags, "--out", folder / "r"])
    row(f"Its report ({html_size(folder / 'r')})", cost, "the same pass", one_pass)
    row("The same report", cost, "its SHA-256 alone", of_function(lambda: sha256(folder / "scores.npy"), 1)[1])


def large_embeddings(folder):
    probes, templates = inputs.embeddings(10_000, 10**6)
    ids = {"probe_ids": np.arange(10_000), "gallery_ids": np.arange(10**6)}
    np.savez(folder / "vectors.npz", probe_embeddings=probes, gallery_embeddings=templates, **ids)

    def product():
        out = np.empty((10_000, 2000), np.float32)
        for block in np.split(templates, 500):
            np.matmul(probes, block.T, out=out)

    cost = of_command([BIN / "recogstat", "gallery", folder / "vectors.npz", "--out", folder / "r"])
    row(
        f"Report: 10,000 probes × 1,000,000 embeddings ({html_size(folder / 'r')})",
        cost,
        "the bare product",
        of_function(product, 1)[1],
    )


BENCHMARKS = (
    curve,
    boxes,
    luna16,
    cmc,
    equation_7,
    forecast,
    reports,
    start,
    large_froc,
    large_matrix,
    large_embeddings,
    growth,
)


def all_benchmarks():
    """By name. Those of `speed_AREA.py` are called AREA.NAME."""
    known = {each.__name__: each for each in BENCHMARKS}
    for path in sorted(Path(__file__).parent.glob("speed_*.py")):
        area = path.stem.removeprefix("speed_")
        known |= {f"{area}.{each.__name__}": each for each in import_module(path.stem).BENCHMARKS}
    return known


if __name__ == "__main__":
    known = all_benchmarks()
    if len(sys.argv) == 2:
        with tempfile.TemporaryDirectory() as scratch:
            known[sys.argv[1]](Path(scratch))
    else:
        print("| Work | Ours | Peer | Peer ÷ ours |\n|---|---|---|---|", flush=True)
        for name in sys.argv[1:] or known:
            if REFERENCE or known[name] not in (luna16, reports):
                # A process each, so that none warms another.
                subprocess.run([sys.executable, __file__, name], check=True)
