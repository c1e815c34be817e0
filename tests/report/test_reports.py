"""Whole reports, through the command."""

import base64
import json
import os
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from recogstat.report.running import inputs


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
    assert found["inputs"][0] == {"path": "../in {put}/marks.csv", "sha256": inputs.sha256(home / "in {put}/marks.csv")}
    assert "42.9%" in done.stdout
    assert done.stdout.endswith(f"Report: out{os.sep}report.html\n")
    assert not done.stderr
    assert "CPM is 42.9%" in text_of(home / "out")
    assert "4 of 7" in text_of(home / "out") or "4 of the 7" in text_of(home / "out")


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


def test_verify_compares_the_figures_that_it_redraws(report, recogstat, tmp_path):
    """Without the manifest and the seal, no stored hash can give a swapped figure away."""
    shutil.copytree(report[0], tmp_path / "copy")
    out = tmp_path / "copy/out"
    (out / ".recogstat.json").unlink()
    figure = min((out / "figures").iterdir())
    drawn = figure.read_bytes()
    bent = re.sub(rb"(\nL )(\d+)", lambda found: found[1] + b"%d" % (int(found[2]) + 3), drawn, count=1)
    figure.write_bytes(bent)
    page = (out / "report.html").read_bytes().rpartition(b"<!--")[0]
    (out / "report.html").write_bytes(page.replace(base64.b64encode(drawn), base64.b64encode(bent)))
    said = recogstat("verify", out, cwd=tmp_path, status=1).stdout
    assert f"figures/{figure.name} is not the one" in said
    assert re.search(r"report.html: figure \d+ is not the one", said)


def test_the_printed_commands_work_and_links_stay_unfollowed(recogstat, write_study, tmp_path):
    write_study(tmp_path / "secret-patient-name")
    (tmp_path / "data").symlink_to("secret-patient-name")
    files = "--detections data/marks.csv --targets data/truth.csv --images data/images.csv --radius 2"
    recogstat("froc", *files.split(), "--title=-it's $HOME", "--out", "r", cwd=tmp_path)
    before = {path: path.read_bytes() for path in (tmp_path / "r").rglob("*.*")}
    assert not any(b"secret" in content for content in before.values())
    commands = re.search(
        r"<h3[^>]*>To rerun.*?<code>(.*?)</code>", (tmp_path / "r/report.html").read_text("utf-8"), re.S
    )
    for line in unescape(commands[1]).splitlines():
        recogstat(*shlex.split(line)[1:], cwd=tmp_path / "r")
    assert before == {path: path.read_bytes() for path in (tmp_path / "r").rglob("*.*")}


def test_a_default_folder_is_replaced_only_by_the_same_study(recogstat, results, write_study, tmp_path):
    words = write_study(tmp_path / "run")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda radius: recogstat(*words[:-1], radius, cwd=tmp_path), (2, 3)))
    recogstat(*words, cwd=tmp_path)
    with (tmp_path / "run/marks.csv").open("a") as file:
        file.write("b,70,70,.1\n")
    assert "run-marks-3" in recogstat(*words, cwd=tmp_path).stdout
    found = [results(folder) for folder in (tmp_path / "reports").iterdir()]
    made = [(each["parameters"]["radius"], each["systems"]["marks"]["counts"]["detections"]) for each in found]
    assert sorted(made) == [(2, 3), (2, 4), (3, 3)]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_and_not_waited_on(recogstat, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for command in ("gallery", "batch"):
        assert "is a pipe" in recogstat(command, "pipe", cwd=tmp_path, status=2).stderr


@pytest.mark.skipif(not os.path.isdir("/proc/sys"), reason="needs a folder that even root cannot write in")  # noqa: PTH112
def test_an_unwritable_folder_is_refused_before_the_work(recogstat, tmp_path):
    (tmp_path / "broken.npy").write_text("reading this would give another message")
    assert (
        "cannot write there" in recogstat("gallery", "broken.npy", "--out", "/proc/sys", cwd=tmp_path, status=2).stderr
    )
