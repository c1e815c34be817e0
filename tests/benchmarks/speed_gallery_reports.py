"""Whole gallery reports on simulated inputs of awkward shapes.

If RECOGSTAT_BASELINE names another release's `recogstat` command, that is timed too, and its CMCs must agree.
"""

import json
import os
import sys

import numpy as np
import polars as pl
from measure import of_command, row

BASELINE = os.environ.get("RECOGSTAT_BASELINE")


def timed_report(command, words, out):
    cost = of_command([*command, "gallery", *words, "--out", out])
    systems = json.loads((out / "results.json").read_text("utf-8"))["systems"]
    return cost, [system["cmc"] for system in systems.values()]


def beside_baseline(work, files, folder, rank_1):
    cost, curves = timed_report([sys.executable, "-m", "recogstat"], files, folder / "ours")
    assert np.allclose([curve[0] for curve in curves], rank_1)
    if not BASELINE:
        row(work, cost)
        return
    theirs, their_curves = timed_report(["env", "-u", "PYTHONPATH", BASELINE], files, folder / "theirs")
    assert np.allclose(curves, their_curves)
    row(work, cost, "the baseline", theirs)


def many_probes(folder):
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(200), 500)
    matrix = rng.standard_normal((len(owners), 200), np.float32)
    matrix[np.arange(len(owners)), owners] += rng.normal(3, 0.5, 200)[owners]
    np.savez(folder / "scores.npz", scores=matrix, probe_ids=owners, gallery_ids=np.arange(200))
    rank_1 = np.mean(matrix.argmax(axis=1) == owners)
    beside_baseline("Report: 200 subjects with 500 probes each", [folder / "scores.npz"], folder, rank_1)


def many_templates(folder):
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(200), 2000)
    matrix = rng.standard_normal((200, len(owners)), np.float32)
    matrix[owners, np.arange(len(owners))] += rng.normal(1.5, 0.5, 200)[owners]
    np.savez(folder / "scores.npz", scores=matrix, probe_ids=np.arange(200), gallery_ids=owners)
    rank_1 = np.mean(owners[matrix.argmax(axis=1)] == np.arange(200))
    beside_baseline("Report: 200 subjects with 2,000 templates each", [folder / "scores.npz"], folder, rank_1)


def many_embedded_templates(folder):
    rng = np.random.default_rng(0)
    owners, centres = np.repeat(np.arange(200), 2000), rng.standard_normal((200, 128), np.float32)
    probes, templates = (
        each + 1.8 * rng.standard_normal(each.shape, np.float32) for each in (centres, centres[owners])
    )
    ids = {"probe_ids": np.arange(200), "gallery_ids": owners}
    np.savez(folder / "vectors.npz", probe_embeddings=probes, gallery_embeddings=templates, **ids)
    best = (probes @ templates.T / np.linalg.norm(templates, axis=1)).argmax(axis=1)
    rank_1 = np.mean(owners[best] == np.arange(200))
    beside_baseline("Report: 200 subjects with 2,000 embeddings each", [folder / "vectors.npz"], folder, rank_1)


def many_systems(folder):
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(500, 500))
    files, rank_1 = [], []
    for system in range(30):
        matrix = 0.7 * shared + 0.7 * rng.normal(size=(500, 500)) + (3 + system / 30) * np.eye(500)
        files.append(folder / f"system-{system}.npy")
        np.save(files[-1], matrix)
        rank_1.append(np.mean(matrix.argmax(axis=1) == np.arange(500)))
    beside_baseline("Report: 30 systems of 500 subjects", files, folder, rank_1)


def candidate_lists(folder):
    searches, length, enrolled = 100_000, 50, 10**7
    rng = np.random.default_rng(0)
    # The highest of ten million exponential scores, and a mate that takes the last one's place if it beats it.
    scores = np.log(enrolled / rng.exponential(size=(searches, length)).cumsum(axis=1))
    candidates = rng.integers(searches, enrolled // 2, (searches, 1)) + rng.integers(1, 10**5, scores.shape).cumsum(1)
    mates = rng.normal(21, 5, searches)
    rank_1 = np.mean(mates > scores[:, 0])
    listed = np.flatnonzero(mates > scores[:, -1])
    scores[listed, -1], candidates[listed, -1] = mates[listed], listed
    table = {
        "probe_subject": np.repeat(np.arange(searches), length),
        "gallery_subject": candidates.ravel(),
        "score": scores.ravel(),
    }
    pl.DataFrame(table).write_csv(folder / "lists.csv", float_precision=7)
    words = [folder / "lists.csv", "--enrolled", enrolled]
    cost, curves = timed_report([sys.executable, "-m", "recogstat"], words, folder / "ours")
    assert np.isclose(curves[0][0], rank_1)
    row("Report: 100,000 lists of 50 candidates among 10 million", cost)


BENCHMARKS = (many_probes, many_templates, many_embedded_templates, many_systems, candidate_lists)
