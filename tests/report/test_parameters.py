import ast

import pytest

from recogstat import InputError, cli
from recogstat.report import parameters
from recogstat.report.batch import read_batch
from recogstat.report.running import templates


@pytest.mark.parametrize("study", parameters.STUDIES)
def test_each_notebook_has_exactly_the_declared_parameters(study):
    notebook = templates.stock(study)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    assert {line.targets[0].id for line in ast.parse(cell.source).body} == {
        each.name for each in (*parameters.STUDIES[study], parameters.OUT)
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("froc --detection a.csv", "Did you mean --detections?"),
        ("froc --detections a.csv --raduis=6", "Did you mean --radius?"),
        ("galery a.npz", "Did you mean gallery?"),
        ("froc --radius 6", "--detections is missing"),
        ("gallery", "SCORES is missing"),
        ("froc --detections a.csv --radius 1 --iou 0.5", "Give one of them"),
        ("froc --detections a.csv --iou 50", "at most 1"),
        ("froc --detections a.csv --radius nan", "a number above 0"),
        ("froc --detections a.csv --targets b --targets c", "Give it once"),
        ("froc --detections a.csv --preset luna", "Did you mean luna16?"),
        ("froc --detections a.csv --resamples 99999999", "100 to 20,000"),
        ("gallery a.npz --sizes 1,005", "no separators"),
        ("gallery a.npz --sizes 10,050", "no separators"),
        ("gallery a.npz --sizes 1e30", "10,000,000,000"),
        ("gallery a.npz a.npz", "one file twice"),
        ("gallery absent.npz", "absent.npz: no such file"),
        ("verify absent", "results.json is missing"),
    ],
)
def test_a_bad_command_gets_one_message_and_no_report(words, message, tmp_path, recogstat):
    done = recogstat(*words.split(), cwd=tmp_path, status=2)
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_flags_become_json_types():
    values = cli.study_values(cli.parse(["gallery", "a", "--sizes", "500,1e3", "b", "--sizes=2000", "--title", "007"]))
    assert (values["scores"], values["sizes"], values["title"]) == (["a", "b"], [500, 1000, 2000], "007")


BATCH = '[defaults]\nradius = 2\nsizes = [9]\n\n[datasets.one]\nstudy = "froc"\ndetections = "a.csv"\n'


def test_defaults_reach_the_studies_that_know_them(tmp_path):
    (tmp_path / "a.csv").touch()
    (tmp_path / "b.toml").write_text(BATCH + '[datasets.two]\nstudy = "froc"\ndetections = ["a.csv"]\niou = 0.3\n')
    jobs = read_batch(tmp_path / "b.toml", tmp_path / "out")
    assert [(job.parameters["radius"], job.parameters["iou"]) for job in jobs.values()] == [(2, None), (None, 0.3)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("detections", "detection", "line 7: one.detection is no parameter.*Did you mean detections"),
        ("radius", "radios", "line 2: radios is no parameter.*Did you mean radius"),
        ("[defaults]", "[default]", "line 1: default is unknown. Did you mean defaults"),
        ("study", "stduy", "line 6: one.stduy is unknown. Did you mean study"),
        ('"froc"', '"frog"', "line 6: one.study is 'frog'. Did you mean froc"),
        ("= 2", '= "wide"', "line 2: one.radius is 'wide'"),
        ("= 2", "2", "line 2"),
        ("a.csv", "c.csv", "data set one: c.csv: no such file"),
        ("= 2", "= " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("radius", "a." * 50_000 + "b", "line 2: the key is nested too deeply"),
        ("radius = 2", 'notebook = "absent.ipynb"', "absent.ipynb: no such file"),
        (".one", '."../up"', "cannot name a folder"),
    ],
    ids=lambda text: text[:20],
)
def test_a_batch_file_is_checked_whole(tmp_path, old, new, message):
    (tmp_path / "a.csv").touch()
    (tmp_path / "b.toml").write_text(BATCH.replace(old, new))
    with pytest.raises(InputError, match=f"b.toml.*{message}"):
        read_batch(tmp_path / "b.toml", tmp_path / "out")


@pytest.mark.parametrize("typed", ["-1e-3", "-0.001", "−0.001"])
def test_a_threshold_may_be_negative_and_pasted_from_a_report(typed):
    assert cli.study_values(cli.parse(["gallery", "a", "--threshold", typed]))["threshold"] == -0.001


@pytest.mark.parametrize("study", parameters.STUDIES)
def test_each_example_is_a_valid_value(study):
    for each in parameters.STUDIES[study]:
        assert parameters.convert(each, each.example, each.name) != each.default
