import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recogstat import InputError, froc
from recogstat.froc.readers import Options, read_study
from recogstat.froc.readers.formats import uniform_json

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-1000, 1000)
RESULT = st.fixed_dictionaries(
    {"image_id": st.integers(0, 2**62), "bbox": st.lists(NUMBERS, min_size=4, max_size=4), "score": NUMBERS}
)
FIRST = '{"image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4], "score": 0.5}'


def dump(path, content):
    path.write_text(json.dumps(content))
    return path


@given(st.lists(RESULT, min_size=1, max_size=9), st.sampled_from([None, 0, 2]), st.sampled_from([50, 10**6]))
def test_the_quick_way_reads_what_json_does(results, indent, piece_bytes):
    results = [{key: each[key] for key in results[0]} for each in results]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uniform_json, "PIECE_BYTES", piece_bytes)
        columns = uniform_json.uniform_records(json.dumps(results, indent=indent).encode())
    assert columns["image_id"].to_list() == [each["image_id"] for each in results]
    assert columns["score"].to_list() == [each["score"] for each in results]
    assert columns["bbox[3]"].to_list() == [each["bbox"][3] for each in results]


@pytest.mark.parametrize(
    "second",
    [
        '{"category_id": 2, "image_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}',
        FIRST.replace("1,", '"007",', 1),
        FIRST.replace("1,", "1.5,", 1),
        FIRST.replace("3, 4", "3"),
        FIRST.replace("0.5", ""),
        FIRST.replace("0.5", "null"),
        FIRST.replace("0.5", "0.5.1"),
        FIRST[:-1],
    ],
)
def test_the_quick_way_leaves_any_other_layout_alone(second):
    assert uniform_json.uniform_records(f"[{FIRST}, {second}]".encode()) is None


def data_set(files, **annotation):
    return {
        "images": [{"id": number, "file_name": name} for number, name in enumerate(files)],
        "categories": [{"id": 1, "name": "car"}],
        "annotations": [{"image_id": files.index("a.jpg"), "category_id": 1, "bbox": [0, 0, 40, 10]} | annotation],
    }


def test_two_data_sets_line_up_by_file_name_and_class_name(tmp_path):
    marks = data_set(["b.jpg", "a.jpg"], score=1, category_id=5) | {"categories": [{"id": 5, "name": "Car"}]}
    truth = dump(tmp_path / "truth.json", data_set(["a.jpg", "b.jpg"]))
    assert froc.match(dump(tmp_path / "marks.json", marks), truth).counts["hits"] == 1


@pytest.mark.parametrize("extra", [{}, {"note": "checked"}])
def test_unused_keys_are_listed(tmp_path, extra):
    truth = dump(tmp_path / "truth.json", data_set(["a.jpg"], segmentation=[[0, 0, 1, 1, 0, 1]], **extra))
    marks = dump(tmp_path / "marks.json", [{"image_id": 0, "category_id": 1, "bbox": [0, 0, 40, 10], "score": 1}])
    assert set(froc.match(marks, truth).log.unused) == {
        f"column {key!r} of truth.json" for key in ["segmentation", *extra]
    }


def test_cvat_keeps_a_rotation_among_the_attributes(tmp_path):
    truth = dump(tmp_path / "truth.json", data_set(["a.jpg"], attributes={"rotation": 90.0}))
    marks = {"image": [0], "x_min": [15], "y_min": [-15], "x_max": [25], "y_max": [25], "score": [1]}
    assert froc.match(marks, truth, iou=0.99).counts["hits"] == 1


def test_lvis_lists_become_images_and_classes(tmp_path):
    truth = data_set(["b.jpg", "a.jpg"]) | {"categories": [{"id": 1, "name": "car"}, {"id": 9, "name": "bus"}]}
    truth["images"][0] |= {"neg_category_ids": [9, 77], "not_exhaustive_category_ids": []}
    truth["images"][1] |= {"neg_category_ids": [], "not_exhaustive_category_ids": [1]}
    marks = dump(tmp_path / "marks.json", [{"image_id": 0, "category_id": 9, "bbox": [0, 0, 1, 1], "score": 1}])
    study = read_study({"marks": marks}, dump(tmp_path / "truth.json", truth), None, None, Options())
    assert study.class_names == ("car", "bus")
    assert (study.lvis.negative.tolist(), study.lvis.not_exhaustive.tolist()) == ([[0, 1]], [[1, 0]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[{FIRST},\n{FIRST.replace('0.5', 'NaN')}]", "line 2"),
        (f"[{FIRST.replace('3, 4', '3, 4, 45')}]", r"length 4.*\$\[0\]\.bbox"),
        ('{"shapes": [], "imagePath": "a.jpg"}', "neither COCO nor GeoJSON"),
    ],
)
def test_a_broken_file_says_where(tmp_path, text, message):
    (tmp_path / "marks.json").write_text(text)
    with pytest.raises(InputError, match=message):
        froc.match(tmp_path / "marks.json", dump(tmp_path / "truth.json", data_set(["a.jpg"])))


def test_a_results_file_name_wins_over_its_id(tmp_path):
    truth = dump(tmp_path / "truth.json", data_set(["a.jpg", "0.jpg"]))
    result = {"image_id": 0, "file_name": "0.jpg", "category_id": 1, "bbox": ["0", 0, 40, 10], "score": 1}
    matches = froc.match(dump(tmp_path / "marks.json", [result]), truth)
    assert (matches.marks["image"].tolist(), matches.counts["hits"]) == ([1], 0)


def test_an_unused_category_of_the_same_name_changes_nothing(tmp_path):
    truth = data_set(["a.jpg"]) | {"categories": [{"id": 0, "name": "car"}, {"id": 1, "name": "car"}]}
    marks = {"image": ["a"], "x": [5], "y": [5], "score": [1], "label": ["car"]}
    assert froc.match(marks, dump(tmp_path / "truth.json", truth)).counts["hits"] == 1
