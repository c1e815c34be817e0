"""What ten times the input costs, for each reader and each slow analysis. All inputs are simulated."""

import gzip
import json

import inputs
import numpy as np
import polars as pl
from measure import of_function
from scipy.io import savemat

from recogstat import froc, gallery


def detection_work(folder, marks):
    csv, targets, images = inputs.write_points(folder, marks, marks // 100, marks // 20)
    frame, fewer = pl.read_csv(csv), marks // 10
    frame.write_parquet(folder / "d.parquet")
    frame.head(fewer).write_excel(folder / "d.xlsx")
    (folder / "d.csv.gz").write_bytes(gzip.compress(csv.read_bytes(), 1))
    features = [
        {"geometry": {"type": "Point", "coordinates": [x, y]}, "properties": {"image": image, "score": score}}
        for image, x, y, score in frame.head(fewer).rows()
    ]
    (folder / "d.geojson").write_text(json.dumps({"features": features}))
    coco = inputs.write_coco(folder, marks, marks // 100)

    def matched(path):
        return lambda: froc.match(path, targets, images, radius=6)

    one, other = matched(csv)(), matched(folder / "d.xlsx")()
    (folder / "scene").mkdir()
    scene = inputs.write_points(folder / "scene", marks, 1, fewer)
    return {
        f"Match from CSV, {marks:,} marks": matched(csv),
        "… from gzip": matched(folder / "d.csv.gz"),
        "… from Parquet": matched(folder / "d.parquet"),
        "… from COCO": lambda: froc.match(*coco),
        "… in one scene": lambda: froc.match(*scene, radius=6),
        f"Match from xlsx, {fewer:,} marks": matched(folder / "d.xlsx"),
        "… from GeoJSON": matched(folder / "d.geojson"),
        "Three subgroups, with intervals": lambda: [
            froc.Summary(each).cpm() for each in froc.subgroups(one, "kind").values()
        ],
        "Comparison of two detectors": lambda: froc.compare([one, other], [1]),
        "Power law": lambda: froc.fit_power_law(one),
    }


def gallery_work(folder, cells):
    size = round(cells**0.5)
    matrix, ids = inputs.matrix(size, size, np.float32), pl.Series([f"{number:05}" for number in range(size)])
    probe, subject = np.divmod(np.arange(size * size), size)
    pairs = pl.DataFrame(
        {
            "gallery_subject": ids[subject],
            "probe_subject": ids[probe],
            "probe": ids[probe] + "b",
            "score": matrix.ravel(),
        }
    )
    pairs.write_csv(folder / "long.csv")
    pairs.write_csv(folder / "bob.txt", separator=" ", include_header=False)
    pl.DataFrame(matrix, ids.to_list()).insert_column(0, ids).write_csv(folder / "edges.csv")
    np.savez_compressed(folder / "s.npz", scores=matrix)
    savemat(folder / "s.mat", {"scores": matrix})
    for name, kind, values in (("s.mtx", "F", matrix), ("s.mask", "B", np.where(np.eye(size), 255, 127).astype("u1"))):
        (folder / name).write_bytes(f"S2\ng\np\nM{kind} {size} {size} xV4\x12\n".encode() + values.tobytes())
    (folder / "csu").mkdir()
    for name, scores in zip(ids, matrix):
        pl.DataFrame({"": ids + "a.sfi", "d": -scores}).write_csv(
            folder / "csu" / f"{name}b.sfi", separator="\t", include_header=False
        )
    lists = {"probe_list": folder / "b.srt", "gallery_list": folder / "a.srt"}
    for path in lists.values():
        path.write_text("\n".join(ids + f"{path.stem}.sfi"))

    def read(name, **options):
        return lambda: gallery.cmc(gallery.read(folder / name, **options))

    one, other = (gallery.Scores.from_matrix(inputs.matrix(size, size, seed=seed)) for seed in (0, 1))
    return {
        f"CMC from a long CSV, {size * size:,} scores": read("long.csv"),
        "… from bob's four columns": read("bob.txt"),
        "… from a CSV matrix": read("edges.csv"),
        "… from a CSU folder": read("csu", **lists),
        "… from .npz": read("s.npz"),
        "… from .mat": read("s.mat"),
        "… from BEE with a mask": read("s.mtx"),
        "Back-test": lambda: gallery.backtest(one),
        "Comparison of two galleries": lambda: gallery.compare(one, other),
    }


def growth(folder):
    print("\n| Work | A tenth of it (s) | All of it (s) | Ratio |\n|---|---|---|---|")
    for prepare, count in ((detection_work, 2_000_000), (gallery_work, 4_000_000)):
        walls = []
        for amount in (count // 10, count):
            (place := folder / f"{prepare.__name__}-{amount}").mkdir()
            walls.append({name: of_function(work, 3)[1].wall for name, work in prepare(place, amount).items()})
        for small, (name, large) in zip(walls[0].values(), walls[1].items()):
            print(f"| {name} | {small:.2g} | {large:.2g} | {large / small:.1f} |", flush=True)
