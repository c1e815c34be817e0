"""What the FROC report says. Most tests run the notebook's cells in this process, on curves known by construction."""

import csv
import json
import re
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PIL import Image

from recogstat import InputError
from recogstat.report.findings.blocks import Figure, Heading

IMAGES, TARGETS_EACH, CELLS = 40, 5, 60
TARGETS = IMAGES * TARGETS_EACH
PRESETS = [None, "luna16", "caltech", "kaist", "coco"]
PRESET_COLUMNS = {"luna16": {"diameter": 10}, "kaist": {"occlusion": 0}}
HOSTILE = ["<script>alert(1)</script>", "$x$", "*a*", "=1+1", r"$\frac{", "_under", "a&b"]

# A system is a staircase: by falling score, each step finds so many more targets, then raises so many false alarms.
GOOD = [(160, 30), (20, 400)]
POOR = [(60, 30), (40, 400)]
EARLY = [(120, 400)]  # 60% at every budget
LATE = [(40, 12), (160, 400)]  # 20% up to 0.3 false alarms an image, and 100% past that

# Each image is a grid of cells in its own random order. The first few hold targets.
ORDER = np.random.default_rng(0).permuted(np.tile(np.arange(CELLS), (IMAGES, 1)), axis=1)


def shapes(image, slot, preset):
    cell = ORDER[image, slot]
    x, y = 10 + 50 * (cell % 12), 10 + 90 * (cell // 12)
    if preset == "luna16":
        return {"image": image, "x": x, "y": y, "z": 0 * x}
    return {"image": image, "x_min": x, "y_min": y, "x_max": x + 33, "y_max": y + 80}


def staircase(steps, preset=None, targets=None, seed=0):
    """`targets` is the order in which they are found, each numbered image × 5 + slot."""
    rng = np.random.default_rng(seed)
    targets = iter(rng.permutation(TARGETS) if targets is None else targets)
    empty = iter(rng.permutation(IMAGES * (CELLS - TARGETS_EACH)))
    places = []
    for hits, false_alarms in steps:
        places += [divmod(next(targets), TARGETS_EACH) for _ in range(hits)]
        spots = (divmod(next(empty), CELLS - TARGETS_EACH) for _ in range(false_alarms))
        places += [(image, TARGETS_EACH + slot) for image, slot in spots]
    image, slot = np.array(places, int).reshape(-1, 2).T
    return pl.DataFrame(shapes(image, slot, preset) | {"score": 1000.5 - np.arange(len(places))})


@pytest.fixture
def study(run_notebook):
    """Run the notebook on staircases or frames of marks. `labels` and `sites` are columns of the targets and images."""

    def run(systems, preset=None, labels=None, sites=None, targets=TARGETS, **options):
        systems = systems if isinstance(systems, dict) else {"s": systems}
        for name, system in systems.items():
            (staircase(system, preset) if isinstance(system, list) else system).write_csv(f"{name}.csv")
        truth = pl.DataFrame(shapes(*np.divmod(np.arange(targets), TARGETS_EACH), preset) | (labels or {}))
        truth.with_columns(**PRESET_COLUMNS.get(preset, {})).write_csv("truth.csv")
        pl.DataFrame({"image": np.arange(IMAGES)} | (sites or {})).write_csv("images.csv")
        files = {"detections": [f"{name}.csv" for name in systems], "targets": "truth.csv", "images": "images.csv"}
        return run_notebook("froc", preset=preset, resamples=200, **files, **options)

    return run


def figure(run, name):
    return next(each for each in run.blocks(Figure) if each.name == name)


def exported(run, name):
    return [frame for finding in run.findings for each, frame in finding.exports if each == name]


# The answer


@pytest.mark.parametrize(
    ("preset", "opening", "drawn"),
    [
        (None, "At 1 false alarm per image, the detector finds 90.0% of the 200 targets", "froc"),
        ("luna16", "The CPM is 85.7%", "froc"),  # (3 × 80% + 4 × 90%) / 7
        ("caltech", "The log-average miss rate is 18.5%", "froc"),  # (0.2⁸ × 0.1)^(1/9)
        ("kaist", "The log-average miss rate is 18.5%", "froc"),
        ("coco", "The average precision is 88.7%", "precision-recall"),  # (81 + 10 × 180/210) / 101
    ],
)
def test_each_preset_leads_with_its_own_measure_and_warns_of_nothing(study, preset, opening, drawn):
    run = study(GOOD, preset)
    assert run.answer.startswith(opening)
    assert run.findings[-1].blocks[1].name == drawn
    assert not run.warnings
    assert [each.name for each in run.blocks(Figure)].count("precision-recall") == 1
    assert ("the detector misses 20.0% of the 200 targets" in run.answer) == (preset in ("caltech", "kaist"))


def test_the_answer_gives_the_rates_asked_for(study):
    run = study(GOOD, rates=[2, 0.5])
    assert re.match(r"At 2 false alarms per image, the detector finds 90.0% .* It finds 80.0% .* at 0.5\.", run.answer)
    assert "raises 10.8 false alarms per image" in run.answer
    assert [point["rate"] for point in run.system["operating_points"]] == [0.5, 2]


def test_a_rate_past_the_end_is_a_warning_only_if_it_was_asked_for(study):
    by_default = study([(100, 20)])
    assert not by_default.warnings
    assert "4 of 7 rates lie past the end" in by_default.text
    assert (
        "does not use up the budget: 1, 2, 4 and 8. With under 10 hits, misses or false alarms: 0.125."
        in by_default.text
    )
    assert "ends at 0.5 false alarms per image, so at 3 false alarms" in study([(100, 20)], rates=[0.5, 3]).warnings
    assert not study([(100, 20)], rates=[0.5]).warnings


def test_a_detector_whose_marks_all_score_alike_is_not_said_to_find_nothing(study):
    answer = study(staircase([(100, 400)]).with_columns(score=1)).answer
    assert answer.startswith("At its lowest threshold, the detector finds 50.0% of the 200 targets and raises 10 ")
    assert "Every mark has the same score" in answer


def test_every_key_of_the_first_release_is_kept_and_the_paper_comes_last(study):
    run = study({"a": GOOD, "b": POOR}, labels={"kind": ["p", "q"] * 100}, by="kind")
    released = json.loads((Path(__file__).parent / "format-1/froc/results.json").read_bytes())["systems"]["marks"]
    assert set(released) | {"average_precision", "wafroc", "case_auc"} <= set(run.system)
    for key in ("counts", "paper", "power_law"):
        assert set(released[key]) <= set(run.system[key])
    assert set(run.system["subgroups"]["p"]) == {"counts", "operating_points", "cpm", "log_average_miss_rate"}
    assert run.system["cpm"]["value"] == pytest.approx(6 / 7)
    assert np.mean([each["cpm"]["value"] for each in run.system["subgroups"].values()]) == pytest.approx(6 / 7)
    assert run.system["log_average_miss_rate"]["value"] == pytest.approx((0.2**8 * 0.1) ** (1 / 9))
    assert [each["measure"] for each in run.results["headlines"][:2]] == ["detection at 1 false alarm per image", "CPM"]

    cites = ["paper" in finding.text for finding in run.findings[:-1] if finding.text]
    assert cites == sorted(cites)
    assert "paper" not in run.findings[-1].text
    assert "The paper gives a best-fit line only, so the test and both intervals are ours" in run.text


def test_a_result_at_chance_says_so_first_and_gets_no_advice(study):
    rng = np.random.default_rng(1)
    cells = rng.choice(IMAGES * CELLS, 1200, replace=False)
    guesses = pl.DataFrame(shapes(*np.divmod(cells, CELLS), None) | {"score": rng.random(1200)})
    run = study(guesses, labels={"kind": ["p", "q"] * 100}, by="kind")
    assert "no better than chance" in run.results["answer"][0]
    assert not re.search("keep the marks|Safe threshold|it would take|lowest for|worst group", run.text)
    assert run.system["images_needed"] is None
    assert study({"good": GOOD, "guess": guesses}).answer.startswith("The marks of guess do no better than chance")


@pytest.mark.parametrize(
    ("steps", "targets", "says"),
    [([], TARGETS, "finds 0.0% of the 200"), ([(0, 60)], 0, "raises 1.5 false alarms"), ([], 0, "is undefined")],
)
def test_a_file_with_only_a_header(study, steps, targets, says):
    assert says in study(steps, targets=targets).answer
    assert study({"a": steps, "b": steps}, targets=targets, threshold=1).answer


# What was read


def test_the_counts_add_up_whatever_the_files_are_named(study):
    run = study({"Marks": GOOD, "System": POOR})
    assert "Marks | Marks | System\nHits | 180 | 100\nFalse alarms | 430 | 430\nRows read | 610 | 530" in run.text


def test_a_column_is_listed_as_unused_unless_it_splits_the_results(study):
    labels = {"kind": ["p", "q"] * 100, "remark": ["none"] * 200}
    assert re.search("Not used: .*'kind'.*'remark'", study(GOOD, labels=labels).text)
    assert "Not used: column 'remark' of truth.csv." in study(GOOD, labels=labels, by="kind").text


def test_a_warning_names_the_system_that_it_is_about(study):
    run = study({"whole": GOOD, "part": staircase(GOOD).filter(pl.col("image") < 4)})
    assert re.match(r"part: 36 of 40 images", run.warnings)
    assert "whole" not in run.warnings


def test_runs_of_alike_neighbours_are_named(study):
    run = study(staircase([(100, 400)], targets=range(100)))  # the first 20 images have every hit
    assert run.system["resampled"] == "runs"
    assert f"resample {run.system['resampled_count']} runs" in run.text


def test_the_seed_moves_the_intervals_and_not_the_values(study):
    one, other = (study(GOOD, seed=seed).system["cpm"] for seed in (0, 1))
    assert one["value"] == other["value"]
    assert one["low"] != other["low"]


def test_the_units_of_resampling_are_counted(study):
    assert "resample the 40 images" in study(GOOD).text
    grouped = study(GOOD, sites={"patient": np.arange(IMAGES) // 4})
    assert (grouped.system["resampled"], grouped.warnings) == ("groups", "")
    assert "10 groups by patient" in grouped.text
    assert "from resampling 10 groups" in figure(grouped, "froc").caption
    assert "only 2 groups by patient" in study(GOOD, sites={"patient": np.arange(IMAGES) // 20}).warnings
    assert "too few images" in study(staircase([(10, 100)], targets=range(10)), targets=15).warnings


# Thresholds


def test_the_advice_is_the_safe_threshold_with_its_cost(study):
    steps = [(1, 1)] * 200
    run = study(steps)
    point = run.system["operating_points"][3]
    advised = float(re.search(r"keep the marks that score (\S+) or more", run.text)[1])
    kept = int((staircase(steps)["score"] >= advised).sum())
    assert (point["hits"], point["false_alarms"]) == (41, 40)
    assert 20 < point["safe_false_alarms"] <= 29  # even for Poisson counts, 30 has an upper limit over 40
    assert kept == point["safe_hits"] + point["safe_false_alarms"]
    assert f"costs {41 - point['safe_hits']} hits, or {(41 - point['safe_hits']) / 2:.1f} points" in run.text
    assert (
        f"At the advised threshold of {advised:g}, the detector misses {200 - point['safe_hits']} targets" in run.text
    )


def test_no_threshold_is_promised_where_the_data_cannot(study):
    assert "too few to promise that" in study(GOOD, rates=[0.03]).text
    assert "No threshold finds a target within 1 false alarm" in study([(0, 100), (150, 400)]).text


def test_a_given_threshold_leads(study):
    run = study(GOOD, threshold=821)  # keeps 160 hits and 20 false alarms
    assert run.answer.startswith("At a threshold of 821, the detector finds 80.0% of the 200 targets")
    assert re.search("raises 0.5 false alarms per image .* 88.9% .* On 1,000 images .* about 500 false", run.answer)
    assert run.system["at_threshold"]["precision"]["value"] == pytest.approx(160 / 180)
    assert "At the given threshold of 821, the detector misses 40 targets and raises 20" in run.text
    assert not run.warnings
    assert "On 100 km² of ground like this, expect about 1,000" in study(GOOD, threshold=821, area_km2=2).answer
    assert re.search(r"expect at most about 9\d false alarms", study(GOOD, threshold=900).answer)  # 3.7 in 40 images
    assert "keeps no mark" in study(GOOD, threshold=2000).warnings
    both = study({"a": GOOD, "b": POOR}, threshold=821).answer
    assert re.match(r"At a threshold of 821, a finds 80.0% .*; b finds 50.0% .* a is better than b", both)


def test_more_images_are_asked_for_only_if_the_interval_is_too_wide(study):
    run = study(GOOD, precision=0.01)
    found = run.system["operating_points"][3]["detection_probability"]
    assert run.system["images_needed"] == pytest.approx(IMAGES * ((found["high"] - found["low"]) / 0.02) ** 2, abs=1)
    assert "For ±1, it would take about" in run.text
    assert "the widest interval, that of half," in study({"all": [(198, 0)], "half": [(100, 0)]}).text
    assert "already within ±20" in study(GOOD, precision=0.2).text


# Comparisons


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("order", [("good", "poor"), ("poor", "good")])
def test_the_better_system_is_named_in_either_order(study, preset, order):
    run = study({name: {"good": GOOD, "poor": POOR}[name] for name in order}, preset)
    assert run.answer.startswith("good is better than poor: ")
    assert run.results["verdicts"] == run.results["answer"][:1]
    first_is_higher = (order[0] == "good") != (preset in ("caltech", "kaist"))
    assert f"{order[0]} minus {order[1]} is {'+' if first_is_higher else '−'}" in run.answer
    assert all((row["Difference (points)"].value > 0) == first_is_higher for row in run.rows("comparison")[-5:])


@pytest.mark.parametrize("order", [("good", "poor"), ("poor", "good")])
def test_with_areas_the_verdict_is_at_the_main_budget(study, order):
    run = study({name: {"good": GOOD, "poor": POOR}[name] for name in order}, area_km2=10, rates=[10])
    assert run.answer.startswith("good is better than poor: in detection at 10 false alarms per km²")
    assert re.search("good finds 90.0% .* and poor finds 50.0%", run.answer)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("order", [("early", "late"), ("late", "early")])
def test_curves_that_cross_have_no_winner(study, preset, order):
    run = study({name: {"early": EARLY, "late": LATE}[name] for name in order}, preset)
    assert run.answer.startswith("The curves cross near 0.3 false alarms per image")
    assert re.search(r"early finds more at [\d., and]*0\.125", run.answer)
    assert re.search(r"late finds more at 0\.5", run.answer)
    assert "is better than" not in run.text


def test_a_large_lead_of_the_loser_is_named_even_if_it_could_be_chance(study):
    steady, late = [(80, 400)], [(40, 3), (160, 400)]
    run = study({"steady": steady, "late": late}, rates=[0.05, 1, 2])
    assert run.answer.startswith("late is ahead of steady, but not throughout")
    assert "The curves cross: steady finds 20.0 points more at 0.05 false alarms per image" in run.answer


def test_a_gap_within_chance_names_no_winner(study):
    run = study({"a": staircase([(120, 400)], seed=1), "b": staircase([(124, 400)], seed=2)})
    assert run.answer.startswith("These data do not show which is better")


@pytest.mark.parametrize(
    ("hits", "says"),
    [
        ([100, 100], "s0 and s1 have identical curves."),
        ([100, 100, 100], "All 3 systems have identical curves."),
        ([60, 100, 100], "Of 3 systems, s1 and s2 tie for the best CPM. s1 and s2 have identical curves."),
        ([60, 100, 60], "Of 3 systems, s1 has the best CPM. s1 is better than s0"),
        ([20, 60, 100, 140, 180], "Of 5 systems, s3 and s4 lead. s4 is better than s3"),
        ([180, 140, 100, 60, 20], "Of 5 systems, s0 and s1 lead. s0 is better than s1"),
    ],
)
def test_only_systems_that_are_ahead_lead(study, hits, says):
    assert study({f"s{index}": [(each, 50)] for index, each in enumerate(hits)}).answer.startswith(says)


@pytest.mark.parametrize(("preset", "sign"), [(None, -1), ("caltech", 1)])
def test_many_systems_get_a_row_each_and_the_best_two_get_figures(study, preset, sign):
    run = study({f"s{hits}": [(hits, 50)] for hits in (100, 20, 180, 140, 60)}, preset)
    rows = run.rows("ranking")
    assert [row["System"] for row in rows] == ["s180", "s140", "s100", "s60", "s20"]
    assert [row["Difference (points)"].value for row in rows[1:]] == pytest.approx(
        sign * np.array([0.2, 0.4, 0.6, 0.8])
    )
    assert [each.text for each in run.blocks(Heading) if each.text.startswith("s")] == ["s180", "s140"]
    assert (len(run.results["comparisons"]), exported(run, "fates")[0]["system"].n_unique()) == (10, 5)
    assert "band" not in run.findings[-1].text


# Subgroups


def in_halves(first, second):
    """Finds so many of targets 0 to 99, and of targets 100 to 199, spread over their images."""
    rng = np.random.default_rng(0)
    return [*rng.permutation(100)[:first], *(100 + rng.permutation(100)[:second])]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("found", "worst"), [((90, 40), "west"), ((40, 90), "east")])
def test_the_worst_group_is_named(study, preset, found, worst):
    marks = staircase([(130, 400)], preset, in_halves(*found))
    run = study(marks, preset, sites={"town": ["east"] * 20 + ["west"] * 20}, by="town")
    share = "60.0% of its 100 targets are missed" if preset in ("caltech", "kaist") else "40.0% of its 100 targets"
    assert f"The worst group is “{worst}”: {share}" in run.text


@pytest.mark.parametrize(
    ("found", "kinds", "says"),
    [
        ((62, 60), ["p"] * 100 + ["q"] * 100, "lowest for “q”, where 60.0% of its 100 targets are found, but the diff"),
        ((60, 60), ["p"] * 100 + ["q"] * 100, "Detection is 60.0% in every group"),
        ((100, 0), ["p"] * 195 + ["q"] * 5, "none is named the worst"),
    ],
)
def test_no_group_is_the_worst_by_chance_or_on_a_handful(study, found, kinds, says):
    run = study(staircase([(sum(found), 400)], targets=in_halves(*found)), labels={"kind": kinds}, by="kind")
    assert says in run.text
    assert "The worst group" not in run.text


@pytest.mark.parametrize("towns", [("east", "west"), ("west", "east")])
def test_a_group_that_breaks_the_budget_at_the_shared_threshold(study, towns):
    marks = staircase([(150, 400)]).filter((pl.col("score") > 851) | (pl.col("image") % 2 == 0))
    run = study(marks, sites={"town": np.tile(towns, 20)}, by="town", rates=[2])
    assert f"“{towns[0]}” has the most false alarms" in run.text
    assert re.search(f"Over the budget of 2 false alarms per image here: “{towns[0]}” at [\\d.]+\\.", run.text)
    assert run.system["shared_threshold"]["threshold"] == run.system["operating_points"][0]["safe_threshold"]


def test_systems_stand_side_by_side_in_each_group(study):
    systems = {
        "Group": staircase([(100, 400)], targets=in_halves(20, 80)),
        "b": staircase([(140, 400)], targets=in_halves(90, 50)),
    }
    run = study(systems, labels={"kind": ["p"] * 100 + ["q"] * 100}, by="kind")
    assert "how many more of the targets b finds than Group" in run.text
    assert re.search(r"p \| 20.0% .* \| 90.0% .* \| \+70.0 .*\nq \| 80.0% .* \| 50.0% .* \| −30.0 ", run.text)


# One number for the curve


def test_the_luna16_scripts_rounding_is_named_where_it_matters(study, run_notebook, reference):
    assert "rounding" not in study(GOOD, "luna16").text
    files = {"detections": "deepseed_88", "targets": "annotations", "images": "seriesuids_88"}
    files |= {"ignore": "annotations_excluded"}
    paths = {key: str(reference / f"froc/luna16/{name}.csv") for key, name in files.items()}
    assert "lowers the CPM from 85.31% to 84.76%" in run_notebook("froc", preset="luna16", **paths).text


def test_average_precision_by_class(study):
    marks = staircase([(150, 0)], targets=in_halves(100, 50))
    marks = marks.with_columns(
        pl.when(pl.col("image") < 20).then(pl.lit("cat")).otherwise(pl.lit("dog")).alias("class")
    )
    run = study(marks, labels={"class": ["cat"] * 100 + ["dog"] * 100})
    by_class = {row["Class"]: row["AP"].value for row in run.rows("average-precision-by-class")}
    assert by_class == pytest.approx({"cat": 1, "dog": 51 / 101})
    assert run.system["average_precision"]["value"] == pytest.approx(76 / 101)


def test_wafroc_and_case_auc_are_shown_only_if_some_images_have_no_target(study):
    assert "wAFROC" not in study(GOOD).text
    # Each of 20 diseased images has one of its 5 targets found above all else; the rest lose to every normal image.
    run = study(staircase([(20, 600)], targets=range(0, 100, 5)), targets=100)
    assert re.search(r"wAFROC \| Case-level AUC\n.* \| 0\.200 .* \| 1\.000 ", run.text)
    assert (run.system["wafroc"]["value"], run.system["case_auc"]["value"]) == pytest.approx((0.2, 1))


# Reader studies


def readings(hits_by_modality):
    frames = [
        staircase(
            [(hits + 2 * reader, 200)], targets=np.random.default_rng(reader).permutation(100), seed=reader
        ).with_columns(modality=pl.lit(modality), reader=pl.lit(f"r{reader}"))
        for modality, hits in hits_by_modality.items()
        for reader in range(3)
    ]
    return pl.concat(frames)


@pytest.mark.parametrize(
    ("hits", "says"),
    [
        ({"ct": 85, "mr": 40}, "Readers do better with ct than with mr: in wAFROC, ct minus mr is +0.450"),
        ({"ct": 40, "mr": 85}, "Readers do better with mr than with ct: in wAFROC, ct minus mr is −0.450"),
        ({"ct": 60, "mr": 60}, "These data do not show that readers do better with either ct or mr"),
        (
            {"ct": 20, "mr": 85, "us": 50},
            "In wAFROC, the 3 modalities differ (p < 0.001). Readers do better with mr than with us",
        ),
        ({"ct": 60}, "Over 3 readers and 40 cases, the mean wAFROC is 0.62"),
    ],
)
def test_a_reader_study_compares_its_modalities(study, hits, says):
    run = study(readings(hits), targets=100)
    assert run.answer.startswith(says)
    assert not run.results["comparisons"]
    assert not re.search("is better than|Safe threshold", run.text)


def test_a_reader_study_with_a_missing_reading_and_subgroups(study):
    marks = readings({"1": 85, "2": 40}).filter((pl.col("reader") != "r0") | (pl.col("modality") == "1"))
    run = study(marks, targets=100, labels={"kind": ["p", "q"] * 50}, by="kind", threshold=0)
    assert run.answer.startswith("Readers do better with modality 1 than with modality 2")
    assert re.search(r"Not every reader read every modality.*r0 \| [\d.]+ \| –", run.text, re.DOTALL)
    assert len(run.rows("subgroups-by-system")) == 5


def test_readers_with_no_normal_case_are_compared_as_systems(study):
    assert study(readings({"ct": 85})).answer.startswith("Of 3 systems")


def test_the_published_reader_study(run_notebook, reference):
    run = run_notebook("froc", detections=str(reference / "froc/jafroc/Froc.xlsx"), resamples=200)
    assert "is +0.055 (95% interval +0.033 to +0.077; p < 0.001)" in run.answer
    assert "F = 24.9 on 1 and 56.4 degrees of freedom" in run.text
    assert run.results["reader_study"]["case_auc"]["p_value"] == pytest.approx(0.02400546538)


# Errors


def write_pictures(images, size=(640, 512)):
    Path("pictures").mkdir()
    noise = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    for image in images:
        Image.fromarray(noise).save(f"pictures/{image}.bmp")


def test_errors_are_listed_and_cropped_where_there_is_a_picture(study):
    write_pictures(range(20))
    run = study(GOOD, threshold=821, pictures="pictures")
    alarms = staircase(GOOD).slice(160, 30).with_row_index(offset=1).filter(pl.col("image") < 20).head(12)
    assert [text.get_text().split(":")[0] for text in figure(run, "false-alarm-crops").drawn.texts] == [
        str(number) for number in alarms["index"]
    ]
    assert "no mark" in figure(run, "miss-crops").alt
    fates = dict(exported(run, "fates")[0]["fate"].value_counts().iter_rows())
    assert fates == {"found": 160, "missed": 40, "hit": 160, "false alarm": 20, "below threshold": 430}
    assert "With every mark kept, it misses 20." in run.text


@pytest.mark.parametrize(
    ("missed", "says"),
    [(range(10), "All the errors lie on 2 of the 40 images"), ([*range(20), *range(20, 120, 5)], "worst 4 hold 50%")],
)
def test_errors_that_gather_on_a_few_images(study, missed, says):
    found = [target for target in range(TARGETS) if target not in missed]
    assert says in study(staircase([(len(found), 0)], targets=found)).text


def test_pictures_beside_yolo_labels_are_shown_unasked_and_never_stop_the_run(run_notebook):
    for folder, row in (("labels", "0 0.25 0.5 0.2 0.2"), ("found", "0 0.75 0.5 0.2 0.2 0.9"), ("images", None)):
        Path(folder).mkdir()
        if row:
            Path(folder, "a.txt").write_text(row)
    Image.new("RGB", (200, 100)).save("images/a.png")
    assert figure(run_notebook("froc", detections="found", targets="labels"), "miss-crops").alt.endswith("1: no mark.")
    Path("images/a.png").write_bytes(Path("images/a.png").read_bytes()[:-40])
    assert "could not be shown" in run_notebook("froc", detections="found", targets="labels").text


def test_pictures_that_do_not_fit_the_marks_are_refused(study):
    write_pictures(["other"], (20, 20))
    with pytest.raises(InputError, match="no picture is named after an image"):
        study(GOOD, pictures="pictures")
    Path("pictures/other.bmp").rename("pictures/3.bmp")
    with pytest.raises(InputError, match="lie off its picture"):
        study(GOOD, pictures="pictures")
    with pytest.raises(InputError, match="2-D"):
        study(GOOD, "luna16", pictures="pictures")


def test_a_map_has_north_up_and_its_fates_as_geojson(run_notebook):
    Path("truth.csv").write_text("longitude,latitude\n10,50\n10.01,50.01\n")
    Path("marks.csv").write_text("longitude,latitude,score\n10,50,2\n10.02,50.02,1\n")
    run = run_notebook("froc", detections="marks.csv", targets="truth.csv", radius=5, threshold=0)
    assert not figure(run, "scene").drawn.yaxis_inverted()
    ((_, text),) = (each for finding in run.findings for each in finding.attachments)
    fates = {each["properties"]["fate"]: each["geometry"]["coordinates"] for each in json.loads(text)["features"]}
    assert (fates["missed"], fates["false alarm"]) == ([10.01, 50.01], [10.02, 50.02])


# The published method


def test_the_papers_bars_are_too_short_only_if_false_alarms_cluster(study):
    assert "no clear clustering" in study(GOOD).text
    clustered = staircase([(150, 400)]).filter((pl.col("score") > 851) | (pl.col("image") % 4 == 0))
    assert "They cluster, so the paper's horizontal bar" in study(clustered).text


def test_a_power_law_is_accepted_and_a_step_is_not(study):
    hits = np.diff(np.round(200 * (np.arange(401) / 400) ** 0.5).astype(int))
    law = study([(each, 1) for each in hits])
    assert "It could be" in law.text
    assert law.system["power_law"]["exponent"]["value"] == pytest.approx(0.5, abs=0.05)
    assert "No: a true power law" in study([(5, 30), (180, 400)]).text


def test_the_bundled_study_beside_the_papers_counts(run_notebook):
    run = run_notebook("froc", resamples=200)
    assert "Targets | 136 | 136\nHits at the lowest threshold | 99 | 99" in run.text
    assert "σ of the false-alarm count | 60.74 | " in run.text
    assert "says nothing about the paper's satellite images" in run.text
    assert "With only 6 images, the intervals resample 54 spatial blocks" in run.text
    assert not run.warnings


# Through the command


def test_users_text_stays_text(recogstat, tmp_path):
    rows = "".join(f"{name},{9 * index},1,{name}\n" for index, name in enumerate(HOSTILE))
    (tmp_path / "truth.csv").write_text("image,x,y,kind\n" + rows)
    (tmp_path / "images.csv").write_text("\n".join(["image", *HOSTILE]))
    for system in ("=$a$", "_<b>"):
        (tmp_path / f"{system}.csv").write_text("image,x,y,score\n=1+1,27,1,1\n=1+1,9,9,2\n")
    words = "--detections =$a$.csv --detections _<b>.csv --targets truth.csv --images images.csv --radius 1 --by kind"
    recogstat("froc", *words.split(), "--title", HOSTILE[0], "--out", "r", cwd=tmp_path)

    page = (tmp_path / "r/report.html").read_text("utf-8")
    assert "<script" not in page
    assert not re.search(r"</h2>\s*(<h2|</main)|</h3>\s*<h[23]", page), "an empty section"
    text = unescape(re.sub(r"(?s)<details>.*?</details>|<style>.*?</style>|<[^>]*>", "", page))
    assert all(each in text for each in [*HOSTILE, "=$a$", "_<b>", "6 of 7 images"])
    assert "paper" not in text.rpartition("The published method on this data")[0]
    for table in (tmp_path / "r/tables").iterdir():
        cells = (cell for row in csv.reader(table.read_text("utf-8").splitlines()) for cell in row)
        assert not any(cell.startswith("=") for cell in cells)
    drawn = "".join(
        "".join(ElementTree.parse(path).getroot().itertext()) for path in (tmp_path / "r/figures").iterdir()
    )
    assert all(each in drawn for each in [*HOSTILE, "=$a$", "_<b>"])


def test_crowded_pictures_of_noise_keep_a_report_under_two_megabytes(study, recogstat, tmp_path):
    write_pictures(range(IMAGES), (1100, 1100))
    corners = np.random.default_rng(0).uniform(0, 1000, (2, 600))
    crowd = {"image": 0, "x_min": corners[0], "y_min": corners[1], "x_max": corners[0] + 9, "y_max": corners[1] + 9}
    crowd = pl.DataFrame(crowd | {"score": 0})
    study(
        {
            name: pl.concat([staircase(steps), crowd], how="vertical_relaxed")
            for name, steps in (("a", GOOD), ("b", POOR))
        }
    )
    words = "--detections a.csv --detections b.csv --targets truth.csv --images images.csv --pictures pictures"
    recogstat("froc", *words.split(), "--threshold=0", "--out=r", cwd=tmp_path)
    assert len(list((tmp_path / "r/figures").glob("*crops*"))) == 4
    assert (tmp_path / "r/report.html").stat().st_size < 2_000_000
