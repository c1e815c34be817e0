import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from html import unescape

import psutil
import pytest

from recogstat import InputError
from recogstat.report.running import folder, workers


@pytest.fixture
def batch(tmp_path, write_study):
    text = '[defaults]\nstudy = "froc"\nradius = 2\n'
    for name in ("one", "two", "three"):
        write_study(tmp_path / "in" / name)
        text += (
            f'[datasets.{name}]\ndetections = "{name}/marks.csv"\ntargets = "{name}/truth.csv"\nimages = '
            f'"{name}/images.csv"\n'
        )
    (tmp_path / "in/datasets.toml").write_text(text)
    return ["batch", "in/datasets.toml", "--out", "out"]


def cpm(tmp_path):
    with (tmp_path / "out/summary.csv").open(encoding="utf-8") as file:
        return {row["dataset"]: float(row["value"]) for row in csv.DictReader(file) if row["measure"] == "CPM"}


ALL = pytest.approx(dict.fromkeys(("one", "two", "three"), 3 / 7))


def test_a_failure_stops_nothing_and_a_rerun_does_only_what_changed(batch, recogstat, tmp_path):
    marks = tmp_path / "in/two/marks.csv"
    whole = marks.read_text()
    marks.write_text(whole.replace(".8", "<high>"))
    assert "line 3" in recogstat(*batch, cwd=tmp_path, status=2).stderr
    assert "Failed. two/marks.csv, line 3: score is &#x27;&lt;high&gt;" in (tmp_path / "out/index.html").read_text(
        "utf-8"
    )
    assert set(cpm(tmp_path)) == {"one", "three"}

    marks.write_text(whole)
    (tmp_path / "in/three/images.csv").write_text("image\nb\na\n")
    said = recogstat(*batch, cwd=tmp_path).stdout
    assert all(part in said for part in ("one: unchanged", "two: done", "three: done"))
    assert cpm(tmp_path) == ALL


def test_force_builds_what_is_unchanged_and_a_sealed_page_needs_no_manifest(recogstat, write_study, tmp_path):
    write_study(tmp_path)
    (tmp_path / "second.csv").write_text("image,x,y,score\na,1,1,.9\n")
    files = 'detections = ["marks.csv", "second.csv"]\ntargets = "truth.csv"\nimages = "images.csv"\nradius = 2'
    (tmp_path / "b.toml").write_text(f'[datasets.one]\nstudy = "froc"\ntitle = "Spring <trial>"\n{files}')
    words = ["batch", "b.toml", "--out", "out"]
    recogstat(*words, cwd=tmp_path)
    index = (tmp_path / "out/index.html").read_text("utf-8")
    (verdict,) = json.loads((tmp_path / "out/one/results.json").read_bytes())["verdicts"]
    assert "Spring &lt;trial&gt;" in index
    assert verdict in unescape(index)
    assert "one: done" in recogstat(*words, "--force", cwd=tmp_path).stdout

    kept = {"index.html", "summary.csv", "report.html", "results.json"}  # as a clone has the bundled reports
    for path in [each for each in (tmp_path / "out").rglob("*.*") if each.name not in kept]:
        path.unlink()
    assert "Verified" in recogstat("verify", "out/one", cwd=tmp_path).stdout
    assert "one: done" in recogstat(*words, cwd=tmp_path).stdout
    assert not list(tmp_path.rglob("*.edited-*"))


def kernels_in(tmp_path):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if str(tmp_path) in process.environ().get("RECOGSTAT_RUN", "") and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_after_a_kill_at_any_moment_a_rerun_finishes(batch, recogstat, tmp_path):
    moments = [
        (signal.SIGKILL, lambda: kernels_in(tmp_path)),
        (signal.SIGINT, lambda: kernels_in(tmp_path)),
        (signal.SIGTERM, lambda: list(tmp_path.glob("out/.*/*/new/figures"))),
        (signal.SIGKILL, lambda: list(tmp_path.glob("out/.*/*/new/figures"))),
        (signal.SIGINT, lambda: list(tmp_path.glob("out/*/report.html"))),
    ]
    for how, when in moments:
        before = set(tmp_path.glob("out/*/report.html"))
        with subprocess.Popen(
            [sys.executable, "-m", "recogstat", *batch], cwd=tmp_path, stderr=subprocess.PIPE
        ) as process:
            wait_until(when)
            process.send_signal(how)
            said = process.stderr.read()
            assert b"Traceback" not in said
        if b"as they were" in said:
            assert set(tmp_path.glob("out/*/report.html")) == before
        assert process.returncode
        wait_until(lambda: not kernels_in(tmp_path))
        for report in tmp_path.glob("out/[!.]*/"):
            assert "report.html" in folder.manifest(report)["files"]
            assert not folder.changed_files(report)
    assert "unchanged" in recogstat(*batch, cwd=tmp_path).stdout
    assert cpm(tmp_path) == ALL
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        folder.MANIFEST,
        "index.html",
        "one",
        "summary.csv",
        "three",
        "two",
    ]


def test_on_a_dask_cluster(batch, recogstat, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        recogstat(*batch, "--scheduler", cluster.scheduler_address, cwd=tmp_path)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 3
    assert cpm(tmp_path) == ALL


def test_a_cluster_with_no_worker_is_named(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "PATIENCE", 1)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(InputError, match="it has no worker"),
        workers.cluster(cluster.scheduler_address),
    ):
        pass
