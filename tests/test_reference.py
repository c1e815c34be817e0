"""Public data against the figures of the benchmarks' own scripts and publications."""

import numpy as np
import polars as pl
import pytest

from recogstat import InputError, froc, gallery

COUNTS = ("targets", "hits", "false_alarms", "ignored", "dropped_duplicates", "capped")


def luna16(reference, marks, scans):
    folder = reference / "froc/luna16"
    files = (folder / f"{name}.csv" for name in (marks, "annotations", scans))
    return froc.match(*files, ignore=folder / "annotations_excluded.csv", preset="luna16")


@pytest.mark.parametrize(
    ("marks", "scans", "counts", "cpm"),
    [
        ("deeplung_dpn26", "seriesuids", (1186, 1136, 46078, 5308, 186, 2969), 0.8419657913755723),
        ("deeplung_dpn26", "seriesuids_88", (105, 97, 6130, 684, 34), 0.8149659863945579),
        ("deepseed_88", "seriesuids_88", (105, 98, 1358, 277, 17, 40), 0.8476190476190476),
    ],
)
def test_luna16_counts_and_cpm(reference, marks, scans, counts, cpm):
    matches = luna16(reference, marks, scans)
    assert dict(zip(COUNTS, counts)).items() <= matches.counts.items()
    assert froc.Summary(matches).cpm().value == pytest.approx(cpm, abs=1e-9)


def test_luna16_curve_and_bootstrap(reference):
    matches = luna16(reference, "deeplung_dpn26", "seriesuids")
    curve, found = froc.curve(matches), froc.detection_probability(matches, froc.usual_rates(matches))
    rate, sensitivity, threshold = np.loadtxt(reference / "froc/luna16/official_curve_deeplung.csv", delimiter=",")[
        1:-1
    ].T
    points = np.searchsorted(-curve.threshold, -threshold + 1e-12, side="right") - 1
    assert curve.rate[points] == pytest.approx(rate, abs=1e-9)
    assert curve.detection_probability[points] == pytest.approx(sensitivity, abs=1e-9)
    assert found.value == pytest.approx(
        [0.692243, 0.768971, 0.823777, 0.865093, 0.892917, 0.917369, 0.933390], abs=1e-6
    )
    assert found.low == pytest.approx([0.637, 0.726, 0.793, 0.837, 0.871, 0.895, 0.914], abs=0.01)
    assert found.high == pytest.approx([0.740, 0.809, 0.855, 0.890, 0.916, 0.936, 0.952], abs=0.01)


def test_kaist(reference):
    matches = froc.match(
        reference / "froc/kaist/MLPD_result.json", reference / "froc/kaist/targets_reasonable.json", preset="caltech"
    )
    assert dict(zip(("images", *COUNTS), (2252, 1455, 1407, 1755, 2777))).items() <= matches.counts.items()
    assert froc.Summary(matches).log_average_miss_rate().value == pytest.approx(0.07575611246270622, abs=1e-9)


def test_aerial_trees(reference):
    folder = reference / "froc/naip_trees"
    matches = froc.match(folder / "detections.csv", folder / "targets.csv", folder / "images.csv", radius=6)
    assert dict(zip(COUNTS, (2681, 1916, 9004))).items() <= matches.counts.items()
    assert froc.curve(matches).exposure == pytest.approx(1.13246208)
    assert froc.dispersion(matches) == pytest.approx(4.6, abs=0.05)
    nothing = pl.DataFrame(schema=["image", "x", "y", "score"])
    assert {"images": 48, "targets": 2681}.items() <= froc.match(
        nothing, folder / "targets_geojson", radius=3.6
    ).counts.items()
    with pytest.raises(InputError, match="same coordinates"):
        froc.match(folder / "detections.csv", folder / "targets_geojson", radius=6)


RANK_ONE = {
    "bssr1_517_face_c": 0.883946,
    "bssr1_517_face_g": 0.856867,
    "bssr1_517_finger_li": 0.861380,
    "bssr1_517_finger_ri": 0.930368,
    "sped607_amosnet": 0.794069,
    "sped607_hog": 0.499176,
    "sped607_netvlad": 0.678748,
    "lfw1680_dlib": 0.922024,
    "lfw1680_eigenfaces": 0.143452,
    "omniglot1623_gradhist": 0.527418,
}


@pytest.mark.parametrize(("name", "expected"), RANK_ONE.items())
def test_rank_one(reference, name, expected):
    assert gallery.cmc(gallery.read(reference / f"gallery/{name}.npz")).value[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("name", "excess"), [("lfw1680_eigenfaces", 0.11), ("omniglot1623_gradhist", 0.20)])
def test_eq_7_levels_off_on_real_sets(reference, name, excess):
    scores, rng = gallery.read(reference / f"gallery/{name}.npz"), np.random.default_rng(0)
    counted = [gallery.forecast(scores.draw(100, rng), [1005], method="counting").value for _ in range(200)]
    assert np.mean(counted) - gallery.forecast(scores, [1005]).value[0] == pytest.approx(excess, abs=0.015)


@pytest.mark.parametrize("name", ["bob/scores-cmc-4col.txt", "bob/scores-cmc-5col.txt", "bee/scores.mtx"])
def test_bob_and_bee(reference, name):
    assert gallery.cmc(gallery.read(reference / "gallery/formats" / name)).value[:5] == pytest.approx(
        [0.76, 0.89, 0.96, 0.98, 1]
    )


def test_other_samples(reference):
    folder = reference / "gallery/formats"
    assert {"probes": 9, "unmated": 2}.items() <= gallery.read(
        folder / "bob/scores-cmc-4col-open-set.txt"
    ).counts.items()
    assert gallery.read(folder / "bssr1_face_G_first20.csv").counts["probes"] == 20
    with pytest.raises(InputError, match="--distance"):
        gallery.cmc(gallery.read(folder / "bob/scores-nonorm-dev"))


@pytest.mark.parametrize(
    ("probes", "templates"), [("bee/feret_fb.xml", "bee/feret_fa.xml"), ("csu/fafb.srt", "csu/feret_gallery.srt")]
)
def test_the_feret_lists_pair_1195_probes_with_1196_subjects(reference, tmp_path, probes, templates):
    np.save(tmp_path / "simulated.npy", np.zeros((1195, 1196), np.float32))
    folder = reference / "gallery/formats"
    counts = gallery.read(
        tmp_path / "simulated.npy", probe_list=folder / probes, gallery_list=folder / templates
    ).counts
    assert (counts["subjects"], counts["probes"], counts["unmated"]) == (1196, 1195, 0)
