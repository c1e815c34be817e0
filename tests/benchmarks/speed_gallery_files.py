"""Reading and ranking gallery inputs of the shapes that people have. All inputs are simulated."""

import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import polars as pl
from measure import of_command, of_function, row

from recogstat import gallery
from recogstat.gallery.retrieval import retrieval


def market_1501(_):
    for order, stored in (("C", "by rows"), ("F", "by columns, as in MATLAB")):
        market_matrix(order, stored)


def market_matrix(layout, stored):
    """As many probes, identities, distractors and cameras as Market-1501 has once its junk is left out."""
    rng = np.random.default_rng(0)
    probes, templates = rng.integers(1, 751, 3368), np.append(np.zeros(2798, int), np.sort(rng.integers(1, 751, 13115)))
    probe_cameras, template_cameras = rng.integers(6, size=3368), rng.integers(6, size=15913)
    same = np.equal.outer(probes, templates)
    matrix = rng.standard_normal(same.shape, np.float32)
    matrix[same] += 3.5
    matrix = np.asarray(matrix, order=layout)

    def ours():
        cameras = {"probe_cameras": probe_cameras, "gallery_cameras": template_cameras}
        scores = gallery.Scores.from_matrix(matrix, probes, templates, **cameras)
        return gallery.cmc(scores), retrieval(scores)

    (_, result), cost = of_function(ours, 3)
    order, theirs = of_function(lambda: np.argsort(matrix, axis=1), 3)
    for probe in range(20):
        ranked = order[probe, ::-1]
        hits = same[probe, ranked][~same[probe, ranked] | (template_cameras[ranked] != probe_cameras[probe])]
        assert np.isclose(
            result.average_precision[probe], (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].mean(), 1e-3
        )
    row(f"Ranks and mAP, 3,368 × 15,913 with cameras, stored {stored}", cost, "`argsort` alone", theirs)


def write_candidates(path, searches, length=50, enrolled=10**7):
    """The lists, and their rank-1."""
    rng = np.random.default_rng(0)
    subjects = rng.choice(enrolled, searches, replace=False)
    candidates = (subjects[:, None] + np.cumsum(rng.integers(1, enrolled // length, (searches, length)), 1)) % enrolled
    scores = np.cumsum(rng.exponential(size=(searches, length)), axis=1)
    scores, mate = -np.log(scores), rng.normal(4, 4, searches)
    listed = mate > scores[:, -1]
    candidates[listed, -1], scores[listed, -1] = subjects[listed], mate[listed]
    columns = {
        "probe": np.repeat(np.arange(searches), length),
        "probe_subject": np.repeat(subjects, length),
        "gallery_subject": candidates.ravel(),
        "score": scores.ravel(),
    }
    pl.DataFrame(columns).write_csv(path)
    return np.mean(mate > scores[:, 0])


def candidate_lists(folder):
    path = folder / "lists.csv"
    for searches in (10_000, 100_000):
        expected = write_candidates(path, searches)
        cmc, cost = of_function(lambda: gallery.cmc(gallery.read(path, enrolled=10**7)), 1)
        assert np.isclose(cmc.value[0], expected)
        row(f"Read and rank {searches:,} lists of 50 among 10,000,000", cost)
    command = [sys.executable, "-m", "recogstat", "gallery", path, "--enrolled", 10**7, "--out", folder / "report"]
    row("Their report", of_command(command))


def labelled_embeddings(folder):
    for subjects in (500, 5000):
        rng, labels = np.random.default_rng(0), np.tile(np.arange(subjects), 4)
        vectors = (rng.normal(size=(subjects, 128))[labels] + 1.5 * rng.normal(size=(len(labels), 128))).astype("f4")
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        expected = np.mean((unit[subjects:] @ unit[:subjects].T).argmax(axis=1) == labels[subjects:])
        with h5py.File(folder / "vectors.h5", "w") as file:
            file["embeddings"], file["labels"] = vectors, labels
        pl.DataFrame(vectors).insert_column(0, pl.Series("label", labels)).write_csv(folder / "vectors.csv")
        for kind, name in (("HDF5", "vectors.h5"), ("CSV", "vectors.csv")):
            cmc, cost = of_function(lambda path=folder / name: gallery.cmc(gallery.read(path)), 3)
            assert np.isclose(cmc.value[0], expected, atol=1e-3)
            row(f"Read and rank {len(labels):,} labelled embeddings from {kind}", cost)


def many_samples(_):
    rng = np.random.default_rng(0)
    for probes_each, templates_each in ((500, 1), (1, 2000)):
        probes, templates = (np.repeat(np.arange(200), each) for each in (probes_each, templates_each))
        matrix = rng.standard_normal((len(probes), len(templates)), np.float32)
        matrix[np.equal.outer(probes, templates)] += 2

        def ours(matrix=matrix, probes=probes, templates=templates):
            scores = gallery.Scores.from_matrix(matrix, probes, templates)
            return scores.standings, [scores.draw(100, rng, most_probes=2000).standings for _ in range(100)]

        (standings, _), cost = of_function(ours, 3)
        assert np.array_equal(standings.ahead == 0, templates[matrix.argmax(axis=1)] == probes)
        row(f"Rank 200 subjects of {probes_each} probe(s) and {templates_each:,} template(s), and 100 draws", cost)


BENCHMARKS = (market_1501, candidate_lists, labelled_embeddings, many_samples)

if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[name](Path(scratch))
