"""Damaged bytes in any of the folder and map formats give an InputError or a result, and nothing else."""

import zlib
from contextlib import suppress

import numpy as np
import pytest

from recogstat import InputError, froc

ROUNDS = 40
BOX = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
SIZE = "<size><width>10</width><height>10</height></size>"
TRUTH = {
    "voc/a.xml": f"<annotation>{SIZE}<object><name>car</name><difficult>0</difficult>{BOX}</object></annotation>",
    "dota/a.txt": "gsd:0.5\n1 1 9 1 9 9 1 9 car 0\n",
    "labels/a.txt": "0 0.5 0.5 0.8 0.8\n0 0.1 0.1 0.2 0.1 0.2 0.2\n",
    "wkt.csv": 'image,wkt\na,"POLYGON ((1 1, 9 1, 9 9, 1 9, 1 1))"\n',
}
OTHERS = {
    "yolo/a.txt": "0 0.5 0.5 0.8 0.8 0.9\n",
    "Task1/Task1_car.txt": "a 0.9 1 1 9 1 9 9 1 9\n",
    "data.yaml": "names:\n  0: car\n",
}


def hits(folder, name):
    marks = "Task1" if name.startswith("Task1") else "yolo"
    truth = name.partition("/")[0] if name in TRUTH else "voc"
    images = {"image": ["a"], "width": [10], "height": [10]}
    return froc.match(folder / marks, folder / truth, images).counts["hits"]


@pytest.mark.parametrize("name", TRUTH | OTHERS)
def test_damaged_bytes(tmp_path, name):
    for each, text in (TRUTH | OTHERS).items():
        (tmp_path / each).parent.mkdir(exist_ok=True)
        (tmp_path / each).write_text(text)
    assert hits(tmp_path, name) == 1
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    whole = (tmp_path / name).read_bytes()
    for _ in range(ROUNDS):
        start = rng.integers(len(whole))
        patch = [b"", rng.bytes(1), b"e99", bytes([rng.choice(list(b',:\t\n" -.019e<>()'))])][rng.integers(4)]
        (tmp_path / name).write_bytes(whole[:start] + patch + whole[start + rng.choice([0, 1, 1, 4, 20, 10**6]) :])
        with suppress(InputError):
            hits(tmp_path, name)
