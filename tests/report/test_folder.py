"""A report appears whole or not at all, and what is not ours is never lost."""

import os
from itertools import count
from pathlib import Path

import pytest

from recogstat import InputError
from recogstat.report.running import folder

OLD, NEW = {"report.html": "old", "tables/a.csv": "old"}, {"report.html": "new", "tables/b.csv": "new"}


def publish(target, files):
    with folder.staging(target) as new:
        for name, text in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_text(text)
        folder.install(new, target)


def contents(target):
    return {name: (target / name).read_text() for name in folder.files_in(target)}


def test_a_report_replaces_the_earlier_one(tmp_path):
    publish(tmp_path / "r", OLD)
    publish(tmp_path / "r", NEW)
    assert contents(tmp_path / "r") == NEW
    assert [path.name for path in tmp_path.iterdir()] == ["r"]


def test_the_users_files_and_edits_survive(tmp_path):
    publish(tmp_path / "r", OLD)
    (tmp_path / "r/tables/mine.csv").write_text("mine")
    (tmp_path / "r/report.html").write_text("edited")
    publish(tmp_path / "r", NEW)
    assert contents(tmp_path / "r") == NEW | {"tables/mine.csv": "mine", "report.edited-1.html": "edited"}


@pytest.mark.parametrize("name", ["report.html", "tables"])
def test_a_file_in_the_way_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="recogstat did not write it"):
        publish(tmp_path, NEW)
    assert contents(tmp_path) == {name: "mine"}


def test_a_manifest_cannot_claim_a_file_outside_its_folder(tmp_path):
    (tmp_path / "r").mkdir()
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "r" / folder.MANIFEST).write_text('{"files": {"../mine": "0"}}')
    publish(tmp_path / "r", NEW)
    assert (tmp_path / "mine").read_text() == "mine"


def test_the_working_directory_stays_where_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish(tmp_path, OLD)
    publish(tmp_path, NEW)
    assert Path("report.html").read_text() == "new"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("mine", [{}, {"notes.txt": "mine"}])
def test_a_kill_before_any_rename_is_mended_by_the_next_run(tmp_path, mine):
    for fatal in count():
        target = tmp_path / str(fatal)
        publish(target, OLD)
        for name, text in mine.items():
            (target / name).write_text(text)
        if not (child := os.fork()):
            calls = count()

            def dying(move, calls=calls, fatal=fatal):
                return lambda *paths: os._exit(9) if next(calls) == fatal else move(*paths)

            try:
                Path.rename, Path.replace = dying(Path.rename), dying(Path.replace)
                publish(target, NEW)
            finally:
                os._exit(0)
        killed = os.waitpid(child, 0)[1]
        with folder.staging(target):
            assert contents(target) in (OLD | mine, NEW | mine)
        if not killed:
            assert fatal > 1
            assert contents(target) == NEW | mine
            return


def test_an_index_never_replaces_a_report(tmp_path):
    publish(tmp_path / "r", OLD)
    with pytest.raises(InputError, match="holds a report"):
        publish(tmp_path / "r", {"index.html": ""})
    assert contents(tmp_path / "r") == OLD
