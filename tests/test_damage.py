"""Damaged bytes give an InputError or a result, and nothing else."""

import gzip
import io
import json
import zlib
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

from recogstat import InputError, froc, gallery

ROUNDS = 150
MATRIX = np.array([[9, 1, 2], [3, 8, 1], [2, 4, 7]], "<f4")
PAIRS = "probe_subject,gallery_subject,probe,score\n" + "".join(
    f"{p},{g},p{p},{MATRIX[p, g]}\n" for p in range(3) for g in range(3)
)
MARKS = b'image,x,y,score,class\na,1,1,0.5,"c"\nb,2,2,0.25,c\n'
BOXES = [{"image_id": "a", "category_id": 1, "bbox": [0, 0, 2, 2], "score": 1, "iscrowd": 0}]
POLYGON = {"type": "Polygon", "coordinates": [[[0, 0], [2, 0], [2, 2]]]}


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def bee(kind, values):
    return b"S2\ng.xml\np.xml\nM" + kind + b" 3 3 xV4\x12\n" + values.tobytes()


def geojson(geometry):
    features = [{"geometry": geometry, "properties": {"image": "a", "ignore": 0}}]
    return json.dumps({"crs": {"properties": {"name": "EPSG:32611"}}, "features": features}).encode()


SIGNATURES = "".join(
    f'<biometric-signature name="{n}"><presentation file-name="{n}.a"/></biometric-signature>' for n in "abc"
)
FILES = {
    "marks.csv": MARKS,
    "marks.csv.gz": gzip.compress(MARKS, mtime=0),
    "marks.xlsx": saved(pl.read_csv(MARKS).write_excel),
    "marks.json": json.dumps(BOXES).encode(),
    "truth.json": json.dumps(
        {"images": [{"id": "a"}], "categories": [{"id": 1, "name": "c"}], "annotations": BOXES}
    ).encode(),
    "truth.geojson": geojson({"type": "Point", "coordinates": [1, 1]}),
    "truth-box.geojson": geojson(POLYGON),
    "images.csv": b"image;width;height;gsd_m\na;10;10;0,5\nb;10;10;0,5\n",
    "long.csv": PAIRS.encode(),
    "edges.csv": b",a,b,c\na,9,1,2\nb,3,8,1\nc,2,4,7\n",
    "bob.txt": "".join(f"{g} {p} s{p} {MATRIX[p, g]}\n" for p in range(3) for g in range(3)).encode(),
    "scores.npy": saved(lambda file: np.save(file, MATRIX)),
    "scores.npz": saved(lambda file: np.savez(file, scores=MATRIX, probe_ids=list("abc"), gallery_ids=list("abc"))),
    "scores.mtx": bee(b"F", MATRIX),
    "scores.mask": bee(b"B", np.where(np.eye(3), 255, 127).astype("u1")),
    "list.xml": f"<set>{SIGNATURES}</set>".encode(),
    "list.txt": b"a\nb\nc\n",
    "probes.srt": b"00001fb.sfi\n",
    "gallery.srt": b"00001fa.sfi\n00002fa.sfi\n",
    "csu/00001fb.sfi": b"00001fa.sfi\t1\n00002fa.sfi\t2\n00001fb.sfi\t0\n",
}


def use(name, folder):
    path = folder / name
    if name.startswith(("marks", "truth", "images")):
        marks = path if name.startswith("marks") else {"image": ["a"], "x": [1], "y": [1], "score": [1]}
        truth = path if name.startswith("truth") else {"image": ["a"], "x": [1], "y": [1]}
        images = None if name == "truth.json" else folder / "images.csv"
        return froc.curve(froc.match(marks, truth, images, radius=2)).hits[-1]
    if name.startswith("csu") or name.endswith(".srt"):
        scores = gallery.read(folder / "csu", probe_list=folder / "probes.srt", gallery_list=folder / "gallery.srt")
    elif name.startswith("list"):
        scores = gallery.read(folder / "scores.npy", probe_list=path, gallery_list=folder / "list.txt")
    else:
        scores = gallery.read(path.with_suffix(".mtx") if name.endswith(".mask") else path)
    return gallery.cmc(scores).value[0]


@pytest.mark.parametrize("name", FILES)
def test_damaged_bytes(tmp_path, name):
    (tmp_path / "csu").mkdir()
    for each, data in FILES.items():
        (tmp_path / each).write_bytes(data)
    assert use(name, tmp_path) == 1
    rng, whole = np.random.default_rng(zlib.crc32(name.encode())), FILES[name]
    for _ in range(ROUNDS):
        start = rng.integers(len(whole))
        patch = [b"", rng.bytes(1), rng.bytes(4), bytes([rng.choice(list(b',;\t\n" -.019e[]{}'))])][rng.integers(4)]
        (tmp_path / name).write_bytes(whole[:start] + patch + whole[start + rng.choice([0, 1, 1, 4, 20, 10**6]) :])
        with suppress(InputError):
            use(name, tmp_path)
