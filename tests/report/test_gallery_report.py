"""What the gallery report says. Most tests run the notebook's cells in this process, and keep its findings."""

import json
import re
from html import unescape

import numpy as np
import polars as pl
import pytest

from recogstat.report.findings.blocks import Figure
from recogstat.report.running import templates

CELLS = json.loads((templates.FOLDER / "gallery.ipynb").read_text("utf-8"))["cells"]
CODE = ["".join(cell["source"]) for cell in CELLS if cell["cell_type"] == "code"]
HOSTILE = ["<script>alert(1)</script>", "$x$", "*a*", "=1+1", r"$\frac{", "_under", "a&b"]
LEAKS = r"\b(nan|inf|None|undefined)\b|np\.float|array\("


@pytest.fixture
def study(run_notebook):
    """Run the notebook on one system, or on several by name. Each is a matrix or a file."""

    def run(systems, **parameters):
        files = []
        for name, system in (systems if isinstance(systems, dict) else {"s": systems}).items():
            if isinstance(system, str):
                files.append(system)
            else:
                files.append(f"{name}.npz")
                np.savez(files[-1], scores=system, probe_ids=range(len(system)), gallery_ids=range(system.shape[1]))
        return run_notebook("gallery", scores=files, **parameters)

    return run


def ranked(places, size=50):
    """Scores in which the mate of probe i has the rank places[i]."""
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(len(places), size))
    for row, place in enumerate(places):
        rivals = np.sort(np.delete(matrix[row], row))[::-1]
        matrix[row, row] = rivals[place - 1] + (1 + rng.random() if place == 1 else 1e-6)
    return matrix


def test_the_notebook_is_short():
    lines = [len([line for line in cell.splitlines() if line.strip()]) for cell in CODE]
    assert sum(lines) <= 150
    assert max(lines[1:]) <= 15


def test_a_default_run_warns_of_nothing_and_quotes_no_target(study, simulated_scores):
    matrix = simulated_scores(130, 3.5)
    run = study(matrix)
    assert not run.warnings
    assert f"rank-1 accuracy is {np.mean(matrix.argmax(axis=1) == np.arange(130)):.1%}" in run.answer
    assert f"Among 1,000, it is forecast to be {run.system['forecasts']['tail'][0]['value']:.1%}" in run.answer
    assert not re.search("stays at or above|asked for", run.text)
    assert [each["size"] for each in run.system["forecasts"]["counting"]] == [10**3, 10**4, 10**5, 10**6]
    assert [row["Subjects"] for row in run.rows("forecasts")] == [130, 1000, 10_000]
    assert run.system["largest_gallery"] == {"target": None, "subjects": dict.fromkeys(["value", "low", "high"])}
    assert all(run.system[key] for key in ("counts", "cmc", "ranks", "backtest", "plan", "open_set", "experiment"))


def test_the_figures_of_a_default_run_are_those_of_the_scores(study, simulated_scores):
    matrix = simulated_scores(130, 2.5)
    run = study(matrix, sizes=[130])
    places = np.sum(matrix >= matrix.diagonal()[:, None], axis=1)
    for rank in (1, 5, 10, 20):
        assert run.rows("forecasts")[0][f"Rank {rank}"].value == pytest.approx(np.mean(places <= rank))
    point = run.rows("open-set")[0]
    accepted = np.where(np.eye(130), 0, matrix).max(axis=1) >= point["Threshold"]
    assert accepted.sum() == point["False identifications"] == 13
    error = run.system["experiment"]["estimates"]["counting"][-1] - np.mean(places == 1)
    assert f"Among 130 it is {100 * abs(error):.1f} points too {'high' if error > 0 else 'low'}" in run.text


def test_nothing_before_the_published_method_cites_it(study, simulated_scores):
    text = study(simulated_scores(130, 3.5)).text
    before, _, after = text.partition("Among 1,000 subjects, Eq. 7 gives")
    prose = [
        "".join(cell["source"])
        for cell in CELLS
        if cell["cell_type"] == "markdown" and not cell["metadata"].get("tags")
    ]
    assert after
    assert not re.search(r"(?i)the paper|Eq\. ", before + " ".join(prose[:-1]))


def test_the_answer_covers_each_size_asked_for_and_gives_no_value_past_the_reach(study, simulated_scores):
    run = study(simulated_scores(50, 3), sizes=[20, 300, 2000, 10**7])
    values = [f"{each['value']:.1%}" for each in run.system["forecasts"]["tail"]]
    assert f"Among 20, it is {values[0]}" in run.answer
    assert f"Among 300, it is forecast to be {values[1]}" in run.answer
    assert f"; among 2,000, {values[2]}" in run.answer
    assert "Among 10,000,000, which is past the validated reach, the model puts it between" in run.answer
    assert np.isnan(run.rows("forecasts")[-1]["Rank 1"].value)
    assert "for 10,000,000 subjects there is only a range" in run.warnings
    assert "A test with 100,000 subjects" in run.warnings


@pytest.mark.parametrize(
    ("lift", "target", "says"),
    [
        (1.5, 0.99, "is under 99% even with two subjects"),
        (2.5, 0.8, r"stays at or above 80% up to \d+ subjects"),
        (3, 0.6, "stays at or above 60% up to about"),
        (9, 0.5, "stay at or above 50% up to the validated reach, 5,000 subjects"),
    ],
)
def test_a_target(study, simulated_scores, lift, target, says):
    assert re.search(says, study(simulated_scores(50, lift), target=target).answer)


def test_a_result_at_chance_says_so_first_and_gets_no_forecast(study, simulated_scores):
    run = study({"good": simulated_scores(70, 3), "blind": simulated_scores(70, 0)}, sizes=[1000], fpir=[0.1])
    blind = run.results["systems"]["blind"]
    assert re.search("of blind .* chance", run.results["answer"][0])
    assert {entries[0]["value"] for entries in blind["forecasts"].values()} == {None}
    assert (blind["backtest"], blind["plan"], blind["open_set_forecasts"]) == (None, None, [])
    assert "chance" not in study(simulated_scores(70, 1)).answer


@pytest.mark.parametrize("matrix", [np.full((4, 4), 0.5), np.eye(2), np.eye(120)], ids=["tied", "two", "perfect"])
@pytest.mark.parametrize("options", [{}, {"fpir": [0.1], "threshold": 0.5, "target": 0.9}], ids=["plain", "asked"])
def test_degenerate_scores_still_give_a_report(study, matrix, options):
    run = study(matrix, **options)
    assert f"rank-1 accuracy is {matrix[0, 0] / matrix[0].sum():.1%}" in run.answer
    assert run.warnings


@pytest.mark.parametrize("centre", [0.5, 1, -300])
def test_scores_that_differ_only_in_their_last_digits(study, simulated_scores, centre):
    run = study(centre * (1 + np.sign(centre) * 1e-15 * simulated_scores(30, 4)))
    assert "scores" in [figure.name for figure in run.blocks(Figure)]


def test_scores_that_have_mostly_failed(study, simulated_scores):
    matrix = simulated_scores(130, 0)
    matrix[3:] = np.nan
    assert "127 of 130 mated probes had no score" in study(matrix).warnings


def test_scores_that_are_mostly_cut_off(study, simulated_scores):
    matrix = simulated_scores(130, 2)
    run = study(np.where(matrix < 1, np.finfo(np.float32).min, matrix))
    assert f"rank-1 accuracy is {np.mean(matrix.argmax(axis=1) == np.arange(130)):.1%}" in run.answer
    assert "Among those processed" not in run.warnings


def test_each_doubt_about_the_input_is_raised_only_when_due(study, simulated_scores):
    sound = simulated_scores(50, 4)
    failed, tied = sound.copy(), sound.copy()
    failed[:10] = np.nan
    tied[np.arange(5), np.arange(5)] = tied[np.arange(5), 49] = 9
    processed = np.mean(sound.argmax(axis=1)[10:] == np.arange(10, 50))
    doubts = {
        f"10 of 50 mated probes had no score .* Among those processed, rank-1 is {processed:.1%}": failed,
        "30 of 50 probes have no mate": sound[:, :20],
        "5 of 50 mated probes tie for first place": tied,
        "Every mate has the same top score": np.where(np.eye(50), 9, sound),
    }
    for doubt, matrix in doubts.items():
        warnings = study(matrix).warnings
        assert [each for each in doubts if re.search(each, warnings)] == [doubt]
    assert not study(sound[:, :30]).warnings


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_the_better_system_is_named_in_either_order(study, simulated_scores, names):
    matrices = {"a": simulated_scores(50, 1.5), "b": simulated_scores(50, 4)}
    run = study({name: matrices[name] for name in names})
    assert run.answer.startswith("b is better than a")
    lead = np.mean(matrices["b"].argmax(axis=1) == range(50)) - np.mean(matrices["a"].argmax(axis=1) == range(50))
    assert f"it is ahead by {100 * lead:.1f} points" in run.answer
    assert run.results["verdicts"][0].startswith("b is better than a")
    assert (run.results["comparisons"][0]["accuracy"]["estimate"]["value"][0] > 0) == (names[0] == "b")


@pytest.mark.parametrize(("misses", "says"), [(5, "These data do not show which"), (6, "a is better than b")])
def test_a_verdict_needs_six_disagreements(study, misses, says):
    assert study({"a": ranked([1] * 50), "b": ranked([2] * misses + [1] * (50 - misses))}).answer.startswith(says)


def test_a_verdict_allows_for_the_number_of_systems(study):
    answer = study({name: ranked([2] * misses + [1] * (50 - misses)) for name, misses in zip("abc", (0, 6, 7))}).answer
    assert answer.startswith("Of 3 systems, a and b lead. These data do not show which is better")


@pytest.mark.parametrize("names", [("sharp", "steady"), ("steady", "sharp")])
def test_curves_that_cross(study, names):
    matrices = {"sharp": ranked([1] * 30 + [25] * 20), "steady": ranked([1] * 15 + [2] * 35)}
    answer = study({name: matrices[name] for name in names}).answer
    assert answer.startswith("sharp leads steady, but not by every measure")
    assert "Their curves cross: at rank 5, steady is ahead by 40.0 points (+" in answer
    assert "is better" not in answer


@pytest.mark.parametrize(
    ("lifts", "says"),
    [
        ((3, 3), "a and b do equally well on every subject at every rank compared"),
        ((3, 3, 3), "All 3 systems have the same rank-1."),
        ((1, 3, 3, 3), "Of 4 systems, b, c and d tie for the highest rank-1."),
        ((3, 1, 3), "Of 3 systems, a and c tie for the highest rank-1."),
        ((2, 4, 2), "Of 3 systems, b has the highest rank-1, and a and c tie for second."),
        ((2.5, 1, 4), "Of 3 systems, c and a lead. c is better than a"),
    ],
)
def test_only_systems_that_are_ahead_lead(study, simulated_scores, lifts, says):
    assert study({name: simulated_scores(40, lift) for name, lift in zip("abcd", lifts)}).answer.startswith(says)


def test_many_systems_show_the_best_two_in_detail_and_record_all(study, simulated_scores):
    run = study({f"s{index}": simulated_scores(60, lift) for index, lift in enumerate([1, 4, 1.5, 3, 2])})
    assert run.answer.startswith("Of 5 systems, s1 and s3 lead.")
    assert len(run.results["comparisons"]) == 10
    assert all(system["backtest"] and system["plan"] for system in run.results["systems"].values())
    assert [figure.name for figure in run.blocks(Figure)].count("scores") == 2
    assert [row["System"] for row in run.rows("against-best")] == ["s3", "s4", "s2", "s0"]
    assert all(row["Difference (points)"].high < 0 for row in run.rows("against-best"))


def test_names_that_are_headings_of_ours_keep_their_own_columns(study, simulated_scores):
    run = study({"Count": simulated_scores(30, 3), "System": simulated_scores(40, 3)})
    assert "Count | Count | System\nSubjects in the gallery | 30 | 40" in run.text


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_two_real_systems_changes_with_size(study, reference, order):
    names = ["bssr1_517_face_c", "bssr1_517_finger_li"][::order]
    run = study({name: str(reference / f"gallery/{name}.npz") for name in names}, sizes=[50_000])
    assert re.search("Their order .*change at .* among 50,000, the forecast puts bssr1_517_finger_li ahead", run.answer)


@pytest.mark.parametrize("distance", [False, True])
def test_a_wanted_fpir_leads_the_report(study, simulated_scores, distance):
    matrix = simulated_scores(300, 4) * (-1 if distance else 1)
    run = study(matrix, distance=distance, sizes=[1000], fpir=[0.1, 0.000001])
    held, out_of_reach = run.system["open_set_forecasts"]
    first, second = run.results["answer"][:2]
    assert (held["size"], held["fpir"], out_of_reach["fnir"]["value"]) == (1000, 0.1, None)
    assert first.startswith("To hold false identifications (FPIR) at 10% among 1,000 subjects")
    printed = float(re.search(r"threshold to (\S+)", first)[1].replace("−", "-"))
    assert 0 <= (printed - held["threshold"]["value"]) * (-1 if distance else 1) < 0.01
    assert f"forecast to be {held['fnir']['value']:.1%}" in first
    assert re.search(
        f"at 0.0001%, .* only bounds: the threshold must be {'at most' if distance else 'at least'} .* would take",
        second,
    )
    ours, usual = (100 * each["rmse"] for each in run.system["open_set_backtests"][0]["methods"].values())
    assert f"RMSE of {ours:.1f} points, and the usual rule {usual:.1f}." in run.text
    assert run.blocks(Figure)[-1].name == "open-set-forecast"


def test_a_given_threshold_leads_the_report(study, simulated_scores):
    matrix = simulated_scores(100, 4)
    run = study(matrix, sizes=[100], threshold=3)
    fpir = np.mean(np.where(np.eye(100), 0, matrix).max(axis=1) >= 3)
    fnir = np.mean((matrix.argmax(axis=1) != np.arange(100)) | (matrix.diagonal() < 3))
    assert re.match(rf"At the threshold 3 among 100 .* \(FPIR\) are {fpir:.1%} .* \(FNIR\) {fnir:.1%}", run.answer)
    assert run.system["at_threshold"][0]["fpir"]["value"] == pytest.approx(fpir)
    assert "on their scale" not in run.warnings
    assert "on their scale" in study(matrix[:30, :30], threshold=80).warnings


@pytest.mark.parametrize(("lifts", "says"), [((2, 5), "“a” than for “b”"), ((5, 2), "“b” than for “a”"), ((3, 3), "")])
def test_the_worse_group_is_named(study, simulated_scores, lifts, says):
    pl.DataFrame({"subject": range(58), "site": list("ab") * 29, "notes": "x"}).write_csv("subjects.csv")
    run = study(simulated_scores(59, 0) + np.diag(np.resize(lifts, 59)), subjects="subjects.csv", by="site")
    assert (f"is worse for {says}" if says else "No group is shown to differ") in run.answer
    assert "gives no site for 1 probe" in run.warnings
    assert "Not used: column 'notes' of subjects.csv" in run.text


def test_a_group_that_fares_worse_is_named_before_one_that_fares_better(study):
    pl.DataFrame({"subject": range(59), "site": ["a"] * 12 + ["b"] * 12 + ["c"] * 35}).write_csv("subjects.csv")
    run = study(ranked([2] * 12 + [1, 2] * 6 + [1] * 35, 59), subjects="subjects.csv", by="site", threshold=-9)
    assert run.system["groups"]["threshold"] == -9
    assert "is worse for “a” than for the other groups" in run.answer
    assert "Rank-1 is worse for “a” than for the other groups: 0.0% against 87.2%" in run.text
    assert "FNIR is better for “c” than for the other groups: 0.0% against 75.0%" in run.text


def test_no_group_is_named_on_a_handful_of_subjects(study):
    pl.DataFrame({"subject": range(50), "site": ["rare"] * 2 + list("abcd") * 12}).write_csv("subjects.csv")
    run = study(ranked([2, 2] + [1, 1, 1, 1, 2] * 8 + [1] * 8), subjects="subjects.csv", by="site")
    assert "No group is shown to differ" in run.answer


def test_candidate_lists_show_no_rank_past_their_end(study, simulated_scores):
    matrix = simulated_scores(200, 3)
    best = np.argsort(-matrix, axis=1)[:, :16]
    scores = np.take_along_axis(matrix, best, axis=1).ravel()
    table = {"probe_subject": np.repeat(np.arange(200), 16), "gallery_subject": best.ravel(), "score": scores}
    pl.DataFrame(table).write_csv("lists.csv")
    run = study("lists.csv", enrolled=200, sizes=[5, 2000])
    assert (len(run.system["cmc"]), list(run.system["ranks"])) == (16, ["1", "5", "10"])
    assert "Among 5, the data show only that it is between" in run.answer
    assert "Among 2,000, it is forecast" in run.answer
    assert run.system["backtest"]["small"] == 100
    assert run.system["forecasts"]["counting"][0]["value"] is None


def test_re_identification_shows_the_published_rank_1_and_map_first(study, reference):
    run = study(str(reference / "gallery/protocols/reid_sketch/pytorch_result.mat"))
    assert re.search(r"rank-1 accuracy is 14.0% .* \(mAP\) is 21.7%", run.results["answer"][0])
    assert "17.8%" in run.text
    assert run.system["retrieval"]["cmc"][4] == pytest.approx(0.36)


def test_the_papers_numbers_beside_a_larger_set(study, simulated_scores):
    run = study(simulated_scores(1010, 3.5), sizes=[1005], published="technique-2")
    row = run.rows("published")[2]
    assert (row["Subjects"], row["Paper: actual"]) == (1005, pytest.approx(0.821))
    assert row["Here: actual"] == pytest.approx(run.system["forecasts"]["tail"][0]["value"])
    assert re.findall("Table . has a misprint.*?, not [+.0-9]+", run.text) == [
        "Table 3 has a misprint: it gives 90.8 − 88.0 as +2.0, not +2.8."
    ]


def page_text(folder):
    page = re.sub(r"(?s)<details>.*?</details>|<style>.*?</style>", "", (folder / "report.html").read_text("utf-8"))
    assert "<script" not in page
    assert not re.search(r"</h2>\s*(<h2|</main)|</h3>\s*<h[23]", page), "an empty section"
    text = unescape(re.sub(r"<[^>]*>", "", page))
    assert not re.search(LEAKS, text)
    return text


def test_users_text_stays_text(recogstat, simulated_scores, results, tmp_path):
    matrix = simulated_scores(7, 9)
    matrix[0] = np.nan
    np.savez(tmp_path / "$s$.npz", scores=matrix, probe_ids=HOSTILE, gallery_ids=HOSTILE)
    pl.DataFrame({"subject": HOSTILE, "FPIR": HOSTILE}).write_csv(tmp_path / "who.csv")
    words = "gallery $s$.npz --sizes 5,50 --simulated --subjects who.csv --by FPIR --out r"
    recogstat(*words.split(), cwd=tmp_path)
    text = page_text(tmp_path / "r")
    assert all(each in text for each in [*HOSTILE, "Simulated data", "Among those processed"])
    assert all("simulated data" in figure.read_text("utf-8") for figure in (tmp_path / "r/figures").iterdir())
    assert not any(re.search('(?m)(^|,)"?=', table.read_text("utf-8")) for table in (tmp_path / "r/tables").iterdir())
    system = results(tmp_path / "r")["systems"]["$s$"]
    assert (system["counts"]["failed"], [each["size"] for each in system["forecasts"]["counting"]]) == (1, [5, 50])


def test_two_galleries_side_by_side(recogstat, simulated_scores, results, tmp_path):
    for name, lift in (("b", 4), ("a", 2)):
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "s.npy", simulated_scores(120, lift))
    recogstat("gallery", "b/s.npy", "a/s.npy", "--target", "0.5", "--out", "r", cwd=tmp_path)
    assert "b/s is better than a/s" in page_text(tmp_path / "r")
    assert results(tmp_path / "r")["comparisons"][0]["accuracy"]["estimate"]["low"][0] > 0


@pytest.mark.parametrize(("strictest", "named"), [(0.000001, True), (0.05, False)])
def test_a_short_answer_still_names_a_rate_that_is_out_of_reach(study, simulated_scores, strictest, named):
    run = study(simulated_scores(300, 4), sizes=[500, 1000], fpir=[0.2, 0.1, strictest])
    assert ("too few to reach an FPIR of 0.0001%" in run.answer) == named
