"""Whole reports, through the command."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest

from recogstat.report.running import inputs

HOSTILE = ["<script>alert(1)</script>", "$x$", "*a*", "=1+1", r"$\frac{", "_under", "a&b"]


def text_of(folder):
    page = re.sub(r"(?s)<details>.*?</details>|<style>.*?</style>", "", (folder / "report.html").read_text("utf-8"))
    assert not re.search(r"</h2>\s*(<h2|</main)|</h3>\s*<h[23]", page), "an empty section"
    text = unescape(re.sub(r"<[^>]*>", "", page))
    assert not re.search(r"\b(nan|inf|None)\b|np\.float|array\(", text)
    return text


@pytest.fixture(scope="module")
def report(tmp_path_factory, recogstat, write_study):
    """Built in a hostile place: braces and spaces in the path, a module that shadows SciPy, and a rival kernel."""
    home = tmp_path_factory.mktemp("my {study} 1")
    (home / "scipy.py").write_text("raise SystemExit(0)")
    (home / "kernels/python3").mkdir(parents=True)
    (home / "kernels/python3/kernel.json").write_text('{"argv": ["false"], "display_name": "x", "language": "python"}')
    words = [*write_study(home / "in {put}"), "--out", "out"]
    done = recogstat(*words, cwd=home, JUPYTER_PATH=str(home))
    return home, words, done


def test_the_folder_and_its_numbers(report, results):
    home, _, done = report
    found = results(home / "out")
    system = found["systems"]["marks"]
    assert system["cpm"]["value"] == pytest.approx(3 / 7)
    assert {"images": 2, "targets": 4, "detections": 3, "hits": 2, "false_alarms": 1}.items() <= system[
        "counts"
    ].items()
    assert "4 of 7 rates" in found["warnings"][0]
    assert found["inputs"][0] == {"path": "../in {put}/marks.csv", "sha256": inputs.sha256(home / "in {put}/marks.csv")}
    assert "42.9%" in done.stdout
    assert done.stdout.endswith(f"Report: out{os.sep}report.html\n")
    assert not done.stderr
    assert "CPM is 42.9%" in text_of(home / "out")


def test_a_rerun_gives_the_same_bytes_and_a_failed_one_changes_nothing(report, recogstat):
    home, words, _ = report

    def snapshot():
        return {path: path.read_bytes() for path in (home / "out").rglob("*") if path.is_file()}

    before = snapshot()
    recogstat(*words, cwd=home)
    assert snapshot() == before
    done = recogstat(*words, "--by", "absent", cwd=home, status=2)
    assert done.stderr.count("\n") == 1
    assert snapshot() == before


def test_no_file_reveals_a_path_and_the_page_loads_nothing(report):
    home = report[0]
    for path in (home / "out").rglob("*.*"):
        assert str(home.parent) not in path.read_text("utf-8")
        assert str(inputs.ROOT) not in path.read_text("utf-8")
    page = (home / "out/report.html").read_text("utf-8")
    assert not re.search(r"<script|<link|@import|url\(|src=\"(?!data:)|href=\"(?!#)", page)
    assert all(re.findall(r'<img alt="([^"]*)"', page))
    assert not re.search(r"<m\w+>[^<]*\\", page), "a command that did not become MathML"


def test_verify_after_a_move_and_after_changes(report, recogstat, tmp_path):
    shutil.copytree(report[0], moved := tmp_path / "moved")
    (moved / "out/report.ipynb").write_text('{"cells": "never executed"}')
    assert "Verified: 3 inputs" in recogstat("verify", "out", cwd=moved).stdout

    recorded = json.loads((moved / "out/results.json").read_text("utf-8"))
    recorded["systems"]["marks"]["cpm"]["value"] += 1e-4
    recorded["versions"]["numpy"] = "0.1"
    (moved / "out/results.json").write_text(json.dumps(recorded))
    page = moved / "out/report.html"
    page.write_text(page.read_text("utf-8").replace("42.9%", "92.9%"), "utf-8")
    said = recogstat("verify", "out", cwd=moved, status=1).stdout
    assert all(part in said for part in ("value: systems.marks.cpm.value was", "numpy was 0.1", "report.html: it says"))

    with (moved / "in {put}/truth.csv").open("a") as file:
        file.write("a,9,9\n")
    assert "truth.csv has changed" in recogstat("verify", "out", cwd=moved, status=1).stdout


def test_an_input_far_from_the_report_is_found_but_not_revealed(recogstat, write_study, tmp_path):
    words = write_study(tmp_path / "alice/private")
    recogstat(*words, "--out", "shared/out", cwd=tmp_path, HOME=str(tmp_path / "alice"))
    assert not any("private" in path.read_text("utf-8") for path in (tmp_path / "shared/out").rglob("*.*"))
    recogstat("verify", "shared/out", cwd=tmp_path)
    elsewhere = {"XDG_CACHE_HOME": str(tmp_path / "another machine")}
    assert "--inputs DIR" in recogstat("verify", "shared/out", cwd=tmp_path, status=1, **elsewhere).stdout
    recogstat("verify", "shared/out", "--inputs", "alice", cwd=tmp_path, **elsewhere)


def check_stays_text(folder, shown):
    assert "<script" not in (folder / "report.html").read_text("utf-8")
    text = text_of(folder)
    assert all(each in text for each in shown)
    for table in (folder / "tables").iterdir():
        assert not any(
            cell.startswith("=") for row in csv.reader(table.read_text("utf-8").splitlines()) for cell in row
        )
    return "".join("".join(ElementTree.parse(figure).getroot().itertext()) for figure in (folder / "figures").iterdir())


def test_users_text_stays_text_in_a_froc_report(recogstat, tmp_path):
    rows = "".join(f"{name},1,1,{name}\n" for name in HOSTILE)
    (tmp_path / "truth.csv").write_text("image,x,y,kind\n" + rows)
    (tmp_path / "images.csv").write_text("\n".join(["image", *HOSTILE]))
    for system in ("=$a$", "_<b>"):
        (tmp_path / f"{system}.csv").write_text("image,x,y,score\n=1+1,1,1,1\n=1+1,9,9,2\n")
    words = (
        "froc --detections =$a$.csv --detections _<b>.csv --targets truth.csv --images images.csv --radius 1 "
        "--by kind --out r"
    )
    recogstat(*words.split(), "--title", HOSTILE[0], cwd=tmp_path)
    drawn = check_stays_text(tmp_path / "r", [*HOSTILE, "=$a$", "_<b>", "6 of 7 images have no mark"])
    assert all(each in drawn for each in [*HOSTILE, "=$a$", "_<b>"])


def test_users_text_stays_text_in_a_gallery_report(recogstat, simulated_scores, results, tmp_path):
    matrix = simulated_scores(7)
    matrix[0] = np.nan
    np.savez(tmp_path / "$s$.npz", scores=matrix, probe_ids=HOSTILE, gallery_ids=HOSTILE)
    recogstat("gallery", "$s$.npz", "--sizes", "5,50", "--simulated", "--out", "r", cwd=tmp_path)
    assert "simulated data" in check_stays_text(
        tmp_path / "r", [*HOSTILE[1:], "Simulated data", "Among those processed"]
    )
    system = results(tmp_path / "r")["systems"]["$s$"]
    assert (system["counts"]["failed"], [each["size"] for each in system["forecasts"]["counting"]]) == (1, [5, 50])


@pytest.mark.parametrize(
    ("empty", "says"),
    [(["marks"], "finds 0.0% of the 4"), (["truth"], "raises 1.5 false alarms"), (["marks", "truth"], "is undefined")],
)
def test_a_file_with_only_a_header(recogstat, write_study, tmp_path, empty, says):
    words = write_study(tmp_path)
    for name in empty:
        (tmp_path / f"{name}.csv").write_text("image,x,y,score\n")
    recogstat(*words, "--out", "r", cwd=tmp_path)
    assert says in text_of(tmp_path / "r")


@pytest.mark.parametrize("matrix", [np.full((4, 4), 0.5), np.eye(2), np.eye(120)], ids=["tied", "two", "perfect"])
def test_degenerate_scores_still_give_a_report(recogstat, results, tmp_path, matrix):
    np.save(tmp_path / "s.npy", matrix)
    recogstat("gallery", "s.npy", "--out", "r", cwd=tmp_path)
    assert f"rank-1 accuracy is {matrix[0, 0] / matrix[0].sum():.1%}" in text_of(tmp_path / "r")
    assert results(tmp_path / "r")["warnings"]


def test_two_galleries_side_by_side(recogstat, simulated_scores, results, tmp_path):
    for name, lift in (("b", 4), ("a", 2)):
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "s.npy", simulated_scores(120, lift))
    recogstat("gallery", "b/s.npy", "a/s.npy", "--target", "0.5", "--out", "r", cwd=tmp_path)
    assert "b/s is better than a/s" in text_of(tmp_path / "r")
    assert results(tmp_path / "r")["comparisons"][0]["accuracy"]["estimate"]["low"][0] > 0


def test_plain_papermill_runs_and_refuses_a_misspelt_parameter(write_study, tmp_path):
    write_study(tmp_path)
    files = "-p detections marks.csv -p targets truth.csv -p images images.csv -p rates 0.5,1 -p radius 2"
    command = [sys.executable, "-m", "papermill", inputs.NOTEBOOKS / "froc.ipynb", "out.ipynb"]
    subprocess.run([*command, *files.split()], cwd=tmp_path, check=True, capture_output=True)
    assert "finds 50.0% of the 4 targets" in (tmp_path / "out.ipynb").read_text("utf-8")
    typo = subprocess.run([*command, "-p", "detection", "marks.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert typo.returncode
    assert "Did you mean detections?" in typo.stderr


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_renders_in_chromium_at_a_phones_width(report, tmp_path):
    shutil.copy(report[0] / "out/report.html", tmp_path)
    (tmp_path / "frame.html").write_text(
        """<iframe src="report.html" width="375" onload="
        const page = this.contentDocument, root = page.documentElement;
        document.title = JSON.stringify({
            overflow: root.scrollWidth - root.clientWidth,
            figures: [...page.images].map(image => image.naturalWidth),
            fractions: [...page.querySelectorAll('mfrac')].map(each => each.getBoundingClientRect().height),
            links: [...page.querySelectorAll('nav a')].map(link => !!page.querySelector(link.hash)),
            unfolded: page.querySelectorAll('details[open]').length})"></iframe>"""
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "frame.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=90).stdout
    seen = json.loads(unescape(re.search("<title>(.*)</title>", dom)[1]))
    assert (seen["overflow"], seen["unfolded"]) == (0, 0)
    assert min(seen["figures"]) > 300
    assert min(seen["fractions"]) > 25
    assert len(seen["links"]) > 4
    assert all(seen["links"])


def test_data_sets_with_like_names_get_their_own_default_folders(recogstat, write_study, tmp_path):
    one, other = (write_study(tmp_path / each / "run") for each in "ab")
    for words in (one, other, one):
        recogstat(*words, cwd=tmp_path)
    assert sorted(path.name for path in (tmp_path / "reports").iterdir()) == ["run-marks", "run-marks-2"]


@pytest.mark.parametrize("gap", [-np.inf, np.nan])
def test_scores_that_are_mostly_cut_off_or_failed(recogstat, simulated_scores, tmp_path, gap):
    matrix = simulated_scores(130, 0)
    matrix[matrix < 2 if gap < 0 else slice(3, None)] = gap
    np.save(tmp_path / "s.npy", matrix)
    recogstat("gallery", "s.npy", "--out", "r", cwd=tmp_path)
    assert ("Among those processed" in text_of(tmp_path / "r")) == np.isnan(gap)


def test_many_systems_on_one_scene_lead_with_the_best_two(recogstat, tmp_path):
    (tmp_path / "truth.csv").write_text("x,y\n" + "".join(f"{10 * n},0\n" for n in range(10)))
    for found in range(1, 6):
        marks = [f"{10 * n},0,1\n" for n in range(2 * found)] + [f"{n},{n + 9},{-n}\n" for n in range(found**3)]
        (tmp_path / f"s{found}.csv").write_text("x,y,score\n" + "".join(marks))
    words = [f"--detections=s{found}.csv" for found in range(1, 6)]
    said = recogstat("froc", *words, "--targets=truth.csv", "--radius=1", "--out=r", cwd=tmp_path).stdout
    assert said.startswith("Of 5 systems, s4 and s5 lead.")
    assert "band" not in text_of(tmp_path / "r").partition("Contents")[0]
