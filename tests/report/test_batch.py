import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from recogstat.report.running import folder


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
        (signal.SIGKILL, lambda: list(tmp_path.glob("out/*/report.html"))),
    ]
    for how, when in moments:
        with subprocess.Popen(
            [sys.executable, "-m", "recogstat", *batch], cwd=tmp_path, stderr=subprocess.PIPE
        ) as process:
            wait_until(when)
            process.send_signal(how)
            assert b"Traceback" not in process.stderr.read()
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
