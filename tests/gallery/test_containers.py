"""Embeddings with one label each, in every container."""

import json
import struct

import h5py
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.io import savemat

from recogstat import InputError, gallery

from .writers import lines

RNG = np.random.default_rng(0)
LABELS = RNG.permutation(np.append(np.repeat(np.arange(12), 4), [12, 13]))
NAMES = np.array([f"p{label:02}" for label in LABELS])
VECTORS = (RNG.normal(size=(14, 8))[LABELS] + 0.7 * RNG.normal(size=(50, 8))).astype(np.float32)


def by_hand(enrol=1, vectors=VECTORS):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    enrolled = np.array([np.sum(LABELS[:row] == label) < enrol for row, label in enumerate(LABELS)])
    return np.mean(LABELS[enrolled][(unit[~enrolled] @ unit[enrolled].T).argmax(axis=1)] == LABELS[~enrolled])


def rank_one(scores):
    return gallery.cmc(scores).value[0]


def safetensors(path, **tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (kind, values) in tensors.items():
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": [len(data), len(data) + values.nbytes]}
        data += values.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def matlab_7_3(path, **variables):
    """As MATLAB lays it out: arrays transposed, text as UTF-16, cells as references."""

    def write(group, name, values, kind):
        dataset = group.create_dataset(name, data=values.T)
        dataset.attrs["MATLAB_class"] = np.bytes_(kind)
        return dataset

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            if isinstance(values, str):
                write(file, name, np.ones((6, 1), np.uint32), values).attrs["MATLAB_object_decode"] = 3
            elif values.dtype.kind == "U":
                texts = [np.array([[ord(letter) for letter in each]], np.uint16) for each in values]
                cells = [write(file.require_group("#refs#"), str(n), text, "char").ref for n, text in enumerate(texts)]
                write(file, name, np.array([cells], h5py.ref_dtype), "cell")
            else:
                write(file, name, np.atleast_2d(values), "double")
    return path


def test_every_container(tmp_path):
    np.save(tmp_path / "e.npy", VECTORS)
    np.save(tmp_path / "labels.npy", NAMES)
    np.savetxt(tmp_path / "floats.txt", LABELS)
    np.savez(tmp_path / "e.npz", embeddings=VECTORS, labels=LABELS)
    np.savez(tmp_path / "xy.npz", X=VECTORS, y=NAMES.astype("S"))
    savemat(tmp_path / "4.mat", {"features": VECTORS, "labels": LABELS.astype(float)}, format="4")
    savemat(tmp_path / "7.mat", {"F": VECTORS.T, "labels": NAMES.astype(object)}, do_compression=True)
    with h5py.File(tmp_path / "e.h5", "w") as file:
        file["test/embeddings"], file["test/labels"] = VECTORS, NAMES.astype(object)
    columns = pd.DataFrame(VECTORS, pd.Index(LABELS, name="label"))
    columns.to_csv(tmp_path / "numbered.csv")
    columns.add_prefix("f").assign(path=[f"{n}.jpg" for n in range(50)]).to_csv(tmp_path / "prefixed.tsv", sep="\t")
    columns.rename_axis("who").to_csv(tmp_path / "renamed.csv")
    pd.DataFrame(VECTORS).to_csv(tmp_path / "indexed.csv")
    pd.DataFrame({"subject": NAMES, "embedding": VECTORS.tolist()}).to_csv(tmp_path / "lists.csv", index=False)
    pl.DataFrame({"label": NAMES, "embedding": VECTORS}).write_parquet(tmp_path / "e.parquet")
    label_files = [
        tmp_path / "labels.npy",
        tmp_path / "floats.txt",
        lines(tmp_path / "plain.txt", zip(NAMES)),
        lines(tmp_path / "headed.csv", [("label",), *zip(NAMES)]),
        lines(tmp_path / "two.csv", [("filename", "identity"), *enumerate(NAMES)]),
    ]
    own_labels = ("e.npz", "xy.npz", "4.mat", "7.mat", "e.h5", "numbered.csv", "prefixed.tsv", "lists.csv", "e.parquet")
    sources = [
        *((tmp_path / "e.npy", {"labels": each}) for each in label_files),
        *((tmp_path / name, {}) for name in own_labels),
        (lines(tmp_path / "bare.csv", VECTORS), {"labels": label_files[0]}),
        (tmp_path / "indexed.csv", {"labels": label_files[0]}),
        (tmp_path / "renamed.csv", {"columns": {"label": "who"}}),
        (matlab_7_3(tmp_path / "cells.mat", embeddings=VECTORS, labels=NAMES), {}),
        (matlab_7_3(tmp_path / "numbers.mat", embeddings=VECTORS, labels=LABELS.astype(float)), {}),
        (safetensors(tmp_path / "e.safetensors", embeddings=("F32", VECTORS), labels=("I64", LABELS)), {}),
        (columns, {}),
        ({"label": LABELS, "embedding": VECTORS}, {}),
    ]
    for number, (source, options) in enumerate(sources):
        scores = gallery.read(source, **options)
        assert rank_one(scores) == pytest.approx(by_hand()), number
        assert {"subjects": 14, "distractors": 2, "probes": 36}.items() <= scores.counts.items()
        assert "first sample is enrolled" in " ".join(scores.log.notes)


def test_bfloat16(tmp_path):
    upper = (VECTORS.view(np.uint32) >> 16).astype(np.uint16)
    path = safetensors(tmp_path / "e.safetensors", embeddings=("BF16", upper), labels=("I64", LABELS))
    assert rank_one(gallery.read(path)) == by_hand(vectors=(VECTORS.view(np.uint32) & 0xFFFF0000).view(np.float32))


def test_more_samples_can_be_enrolled():
    scores = gallery.Scores.from_labels(VECTORS, LABELS, enrol=3)
    assert (rank_one(scores), scores.counts["probes"], scores.several_mates) == (by_hand(3), 12, True)
    with pytest.raises(InputError, match=r"no subject has more than 4 samples.*Lower --enrol"):
        gallery.Scores.from_labels(VECTORS, LABELS, enrol=4)


def test_a_class_that_is_called_like_a_heading(tmp_path):
    np.save(tmp_path / "e.npy", VECTORS)
    labels = lines(tmp_path / "labels.txt", zip(np.where(NAMES[0] == NAMES, "person", NAMES)))
    assert rank_one(gallery.read(tmp_path / "e.npy", labels=labels)) == by_hand()


def test_a_file_s_own_split_is_kept(tmp_path):
    role = np.where(np.arange(50) < 25, "query", "gallery")
    np.savez(tmp_path / "e.npz", embeddings=VECTORS, labels=LABELS, is_query=role == "query")
    for source in (tmp_path / "e.npz", {"label": LABELS, "embedding": VECTORS, "split": role}):
        scores = gallery.read(source)
        assert (scores.counts["probes"], scores.counts["templates"]) == (25, 25)


def test_unlabelled_samples_are_no_subject():
    scores = gallery.Scores.from_labels(VECTORS, np.where(LABELS < 3, -1, LABELS))
    assert (scores.size, scores.counts["probes"]) == (11 + 12, 27)


def test_a_labelled_set_scored_against_itself(tmp_path):
    distances = np.linalg.norm(VECTORS[:, None] - VECTORS, axis=2)
    nearest = np.argsort(distances)[:, 1]
    np.savez(tmp_path / "d.npz", distances=distances, labels=LABELS)
    np.save(tmp_path / "d.npy", distances / distances.mean(axis=1, keepdims=True))
    labels = lines(tmp_path / "labels.txt", zip(LABELS))
    for scores in (gallery.read(tmp_path / "d.npz"), gallery.read(tmp_path / "d.npy", labels=labels, distance=True)):
        assert rank_one(scores) == pytest.approx(np.mean((LABELS[nearest] == LABELS)[LABELS < 12]))


def test_a_pickle_is_refused_with_a_line_that_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("e.npz", embeddings=VECTORS, labels=NAMES.astype(object))
    with pytest.raises(InputError, match="labels is pickled") as stop:
        gallery.read("e.npz")
    line = str(stop.value).partition("text: ")[2].removesuffix(".")
    exec(line, {"np": np, "vectors": list(VECTORS), "labels": NAMES.astype(object)})
    assert rank_one(gallery.read("arrays.npz")) == by_hand()


def matlab_string(name):
    """The bytes of a variable of class `string`: an opaque array that points into a subsystem."""

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    pointer = element(6, struct.pack("<II", 13, 0)) + element(5, struct.pack("<ii", 2, 1)) + element(1, b"")
    texts = b"".join(element(1, text) for text in (name.encode(), b"MCOS", b"string"))
    return element(14, element(6, struct.pack("<II", 17, 0)) + texts + element(14, pointer + element(6, bytes(8))))


def test_matlab_strings_are_named_and_are_not_damage(tmp_path):
    savemat(tmp_path / "7.mat", {"embeddings": VECTORS})
    with (tmp_path / "7.mat").open("ab") as file:
        file.write(matlab_string("labels") + matlab_string("comment"))
    matlab_7_3(tmp_path / "7.3.mat", embeddings=VECTORS, labels="string", comment="string")
    for name in ("7.mat", "7.3.mat"):
        with pytest.raises(InputError, match=r"labels is a MATLAB string.*labels = cellstr\(labels\)"):
            gallery.read(tmp_path / name)
        scores = gallery.read(tmp_path / name, labels=lines(tmp_path / "labels.txt", zip(LABELS)))
        assert f"array 'comment' of {name}" in scores.log.unused


def test_an_hdf5_file_cannot_reach_into_other_files(tmp_path):
    (tmp_path / "other").write_bytes(bytes(50))
    with h5py.File(tmp_path / "e.h5", "w") as file:
        file["embeddings"] = VECTORS
        file.create_dataset("labels", (50,), "u1", external=[(str(tmp_path / "other"), 0, 50)])
    with pytest.raises(InputError, match="kept in other files"):
        gallery.read(tmp_path / "e.h5")


def test_an_array_that_claims_more_than_its_file_holds(tmp_path):
    with h5py.File(tmp_path / "e.h5", "w") as file:
        file.create_dataset("scores", (10**5, 10**5), "f4", chunks=True)
    with pytest.raises(InputError, match="past the limit"):
        gallery.read(tmp_path / "e.h5")


@pytest.mark.parametrize("name", ["e.safetensors", "e.h5", "e.mat"])
def test_a_file_cut_short(tmp_path, name):
    safetensors(tmp_path / "e.safetensors", embeddings=("F32", VECTORS), labels=("I64", LABELS))
    matlab_7_3(tmp_path / "e.h5", embeddings=VECTORS, labels=LABELS)
    savemat(tmp_path / "e.mat", {"embeddings": VECTORS, "labels": LABELS})
    whole = (tmp_path / name).read_bytes()
    for length in range(0, len(whole) - 1, len(whole) // 40):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(InputError):
            gallery.read(tmp_path / name)
