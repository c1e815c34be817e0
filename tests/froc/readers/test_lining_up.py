"""Images, classes, groups and readings across the files of a study."""

import polars as pl
import pytest
import xlsxwriter

from recogstat import InputError, froc

# Two targets at one spot, which only some other column tells apart, and a mark for each. Only the first is right.
TARGETS = {"x": [5, 5, 50, 50], "y": [5, 5, 50, 50]}
MARKS = {"x": [5, 5, 90, 90], "y": [5, 5, 90, 90], "score": [0.9, 0.8, 0.2, 0.1]}
TOLD_APART, BOTH_FIRST = ["a", "b", "a", "b"], ["a", "a", "a", "b"]


def match(marks, targets, images=None, **options):
    return froc.match(MARKS | marks, TARGETS | targets, images, radius=2, **options)


def hits(*inputs, **options):
    return match(*inputs, **options).counts["hits"]


@pytest.mark.parametrize("heading", ["image_path", "filename", "patientId", "frame", "SeriesInstanceUID", "slide"])
def test_any_usual_heading_is_the_image(heading):
    assert hits({heading: BOTH_FIRST}, {heading: TOLD_APART}, ["a", "b"]) == 1
    with pytest.raises(InputError, match="--images"):
        match({heading: BOTH_FIRST}, {heading: TOLD_APART})
    assert hits({heading: BOTH_FIRST}, {heading: TOLD_APART}, columns="image=none") == 2


def test_an_unknown_heading_that_may_be_the_image_stops():
    marks, targets = {"plot": BOTH_FIRST}, {"Plot": TOLD_APART}
    with pytest.raises(InputError, match="--columns image=Plot"):
        match(marks, targets)
    assert hits(marks, targets, ["a", "b"], columns="image=Plot") == 1
    assert hits(marks, targets, columns="class=Plot") == 1
    assert hits(marks, targets, columns="image=none") == 2
    assert "column 'notes' of targets" in match({"notes": BOTH_FIRST}, {"notes": TOLD_APART}).log.unused


@pytest.mark.parametrize("heading", ["view", "slice", "video_id", "camera", "scene"])
def test_a_second_column_joins_the_key_where_it_tells_images_apart(heading):
    marks, targets = ({"image": ["s1"] * 4, heading: values} for values in (BOTH_FIRST, TOLD_APART))
    matches = match(marks, targets, {"image": ["s1", "s1", "s2"], heading: ["a", "b", "a"]})
    assert (matches.counts["images"], matches.counts["hits"]) == (3, 1)
    with pytest.raises(InputError, match=f"differ in '{heading}'") as stop:
        match(marks, targets, ["s1"])
    remedy = str(stop.value).partition("add --columns ")[2].partition(".")[0]
    assert hits(marks, targets, ["s1"], columns=remedy) == 2


def test_a_key_under_unknown_headings():
    marks, targets = ({"visit": [1] * 4, "eye": values} for values in (BOTH_FIRST, TOLD_APART))
    matches = match(marks, targets, {"eye": ["a", "b"], "visit": [1, 1]}, columns="image=visit+eye")
    assert (matches.images["image"].to_list(), matches.counts["hits"]) == (["1/a", "1/b"], 1)
    with pytest.raises(InputError, match="Did you mean eye"):
        match(marks, targets, ["1"], columns="image=visit+eyes")


def test_choosing_the_image_column_does_not_hide_a_view():
    marks, targets = ({"visit": [1] * 4, "view": values} for values in (BOTH_FIRST, TOLD_APART))
    assert hits(marks, targets, {"visit": [1, 1], "view": ["a", "b"]}, columns="image=visit") == 1


@pytest.mark.parametrize("extra", [{"tile": [1, 2, 3, 4]}, {"laterality": TOLD_APART}, {"path": ["w", "x", "y", "z"]}])
def test_a_fact_about_a_row_is_no_part_of_the_key(extra):
    assert hits({"image": ["s1"] * 4} | extra, {"image": ["s1"] * 4}, ["s1"]) == 2


def test_paths_are_found_by_their_file_names_unless_two_would_become_one():
    paths = [f"C:\\out\\{name}.PNG" for name in BOTH_FIRST]
    assert hits({"image_path": paths}, {"image": TOLD_APART}, ["a", "b"]) == 1
    with pytest.raises(InputError, match="is not in images"):
        match({"image": ["x/a.png", "y/a.png"] * 2}, {"image": TOLD_APART}, ["a", "b"])


@pytest.mark.parametrize("spelt", ["7", "IMG_007", "img_7.png"])
@pytest.mark.parametrize("preset", [None, "luna16"])
def test_ids_that_differ_in_zeros_or_case_stop(spelt, preset):
    with pytest.raises(InputError, match="zeros or letter case"):
        match({"image": ["b", "b", "b", spelt]}, {"image": ["b"] * 4}, ["007", "img_007", "b"], preset=preset)


@pytest.mark.parametrize("code", [None, 0, -1])
def test_an_empty_row_lists_its_image_and_is_no_target(code):
    box = {"x_min": 1, "y_min": 1, "x_max": 9, "y_max": 9}
    targets = {"image": ["a", "bare"], "label": ["car", None]} | {edge: [box[edge], code] for edge in box}
    marks = targets | {"score": [0.9, code]}
    found = froc.match(marks, targets).counts
    assert [found[name] for name in ("images", "targets", "detections", "hits")] == [2, 1, 1, 1]


def test_a_lost_position_is_no_empty_row():
    lost = {"image": ["a"] * 4, "x": [5, 5, 5, None], "y": [5, 6, 7, None]}
    with pytest.raises(InputError, match="row 4: the position is empty"):
        match({"image": ["a"] * 4}, lost, ["a"])
    with pytest.raises(InputError, match="row 4: x is empty"):
        match(lost, {"image": ["a"] * 4}, ["a"])


def test_one_workbook_holds_every_role(tmp_path):
    sheets = {
        "Ground truth": TARGETS | {"image": TOLD_APART},
        "predictions": MARKS | {"image": BOTH_FIRST},
        "images": {"image": ["a", "b", "c"]},
        "ignore": {"image": ["b"], "x": [90], "y": [90]},
        "old": {"x": [1]},
    }
    with xlsxwriter.Workbook(tmp_path / "study.xlsx") as book:
        for name, columns in sheets.items():
            pl.DataFrame(columns).write_excel(book, name)
    for inputs in (1, 2, 3):
        matches = froc.match(*[tmp_path / "study.xlsx"] * inputs, radius=2)
        assert [matches.counts[name] for name in ("images", "hits", "ignored")] == [3, 1, 1]
        assert matches.log.unused == ("sheet 'old' of study.xlsx",)


@pytest.mark.parametrize(
    ("marks", "targets"),
    [
        ({"cls": ["A", "a", "a", "B"]}, {"label": TOLD_APART}),
        ({"class_id": [1, 1, 1, 2]}, {"class_id": [1, 2, 1, 2], "class_name": TOLD_APART}),
        ({"class": [7, 7, 7, 8], "class_name": BOTH_FIRST}, {"label": TOLD_APART}),
        ({"class": [7, 7, 7, 8], "name": BOTH_FIRST}, {"label": TOLD_APART}),
        ({"species": BOTH_FIRST}, {"Species": TOLD_APART}),
        ({"label": BOTH_FIRST}, {"tree_species": TOLD_APART}),
    ],
)
def test_classes_line_up(marks, targets):
    matches = match(marks, targets)
    assert (list(matches.class_names), matches.counts["hits"]) == (["a", "b"], 1)
    assert list(froc.subgroups(matches, "class")) == ["a", "b"]


def test_ids_are_classes_beside_words_that_do_not_name_them():
    assert hits({"cls": ["1.0", "1.0", "1.0", "2.0"]}, {"class_id": [1, 2, 1, 2], "label": ["clear"] * 4}) == 1


def test_a_class_column_splits_whatever_its_case():
    matches = match({"label": BOTH_FIRST}, {"label": ["a", "b", "A", "b"]})
    assert [name.lower() for name in froc.subgroups(matches, "label")] == ["a", "b"]


def test_classes_in_one_file_stop_unless_there_is_only_one():
    with pytest.raises(InputError, match="class=none"):
        match({}, {"label": TOLD_APART})
    assert hits({}, {"label": TOLD_APART}, columns="class=none") == 2
    assert hits({"label": ["tree", "Tree"] * 2}, {}) == 2
    assert hits({"type": ["prediction"] * 4}, {"type": ["truth", "guess"] * 2}) == 2


def test_a_list_names_the_ids_of_a_table(tmp_path):
    (tmp_path / "names.txt").write_text("b\na\n")
    assert hits({"cls": [1, 1, 1, 0]}, {"label": TOLD_APART}, classes=tmp_path / "names.txt") == 1


ON_IMAGES = {"image": ["1", "2", "3", "4"]}
ON_ONE = {"image": ["1"] * 4}


@pytest.mark.parametrize(
    ("listed", "group", "expected"),
    [
        ({"Patient ID": ["p", "p", "q", "q"], "scene": ["x", "y", "y", "y"]}, None, "Patient ID"),
        ({"patient": ["p", "q", "r", "s"], "video": ["x", "y", "y", "y"]}, None, "video"),
        ({"site": ["p", "p", "q", "q"]}, None, None),
        ({"site": ["p", "p", "q", "q"], "video": ["x", "y", "y", "y"]}, "Site", "site"),
    ],
)
def test_groups_come_from_the_list(listed, group, expected):
    matches = match(ON_IMAGES, ON_IMAGES, ON_IMAGES | listed, group=group)
    assert matches.grouped_by == expected
    if expected:
        assert matches.images["group"].to_list() == listed[expected]


def test_groups_may_come_from_the_rows():
    matches = match(ON_IMAGES, ON_IMAGES | {"patient": TOLD_APART}, ["1", "2", "3", "4", "5"])
    assert matches.images["group"].to_list() == [*TOLD_APART, "image 5"]
    assert any("1 image" in warning and "'patient'" in warning for warning in matches.log.warnings)
    with pytest.raises(InputError, match="Did you mean site"):
        match(ON_IMAGES, ON_IMAGES | {"site": TOLD_APART}, ON_IMAGES, group="sites")
    with pytest.raises(InputError, match="in the groups 'a', 'b'"):
        match({}, {"site": TOLD_APART}, group="site")


def readings(files):
    systems = froc.match_systems(files, TARGETS | {"image": ["1", "2"] * 2}, ["1", "2"], radius=2)
    return {name: (each.modality, each.reader, each.counts["detections"]) for name, each in systems.items()}


def test_a_reader_study_needs_images_that_were_read_twice():
    marks = MARKS | {"image": ["1", "1", "1", "2"]}
    assert readings({"a": marks | {"modality": ["CT", "CT", "CT", "MR"]}}) == {"a": (None, None, 4)}
    assert readings({"a": marks | {"modality": ["CT", "MR", "MR", "MR"], "reader": [1] * 4}}) == {
        "modality CT, reader 1": ("CT", "1", 1),
        "modality MR, reader 1": ("MR", "1", 3),
    }
    by_file = readings({name: marks | {"reader": TOLD_APART} for name in ("old", "new")})
    assert by_file["new, reader b"] == ("new", "b", 2)


def test_several_models_in_one_file_are_not_pooled():
    with pytest.raises(InputError, match="--columns model=none"):
        match({"model": TOLD_APART}, {})
    assert hits({"model": TOLD_APART}, {}, columns="model=none") == hits({"model": ["v8"] * 4}, {}) == 2


def test_an_image_under_two_unknown_headings_stops():
    marks, targets = {"shot": BOTH_FIRST}, {"Bild": TOLD_APART}
    with pytest.raises(InputError, match="--columns image=Bild,image=shot"):
        match(marks, targets)
    assert hits(marks, targets, ["a", "b"], columns="image=Bild,image=shot") == 1
    assert hits({"grade": [1, 1, 1, 2]}, {"floor": [1, 2, 1, 2]}) == 2


def test_a_side_in_every_file_tells_images_apart():
    marks, targets = ({"image": ["s1"] * 4, "left or right breast": sides} for sides in (BOTH_FIRST, TOLD_APART))
    with pytest.raises(InputError, match="side=none"):
        match(marks, targets, ["s1"])
    assert hits(marks, targets, {"image": ["s1", "s1"], "laterality": ["a", "b"]}) == 1


def test_paths_keep_the_folders_that_tell_them_apart():
    marks, targets = [f"/runs/{video}/0.jpg" for video in BOTH_FIRST], [f"{video}/0.png" for video in TOLD_APART]
    assert hits({"image": marks}, {"image": targets}, ["a/0", "b/0"]) == 1


def test_classes_match_however_their_words_are_joined():
    assert hits({"label": ["Stop_sign", "stop-sign", "b", "b"]}, {"label": ["stop sign"] * 2 + ["b"] * 2}) == 2
    assert hits({"label": ["HER2-", "HER2", "b", "b"]}, {"label": ["HER2"] * 2 + ["b"] * 2}) == 1


@pytest.mark.parametrize(("code", "bare", "left"), [(-1, 1, 1), (0, 3, 1), (0, 1, 2)])
def test_a_code_for_no_point_is_no_target(code, bare, left):
    targets = {"image": list(range(1 + bare)), "x": [5] + [code] * bare, "y": [5] + [code] * bare}
    marks = {"image": [0, 1], "x": [5, None], "y": [5, None], "score": [0.9, 0]}
    found = froc.match(marks, targets, range(4), radius=2).counts
    assert (found["targets"], found["detections"]) == (left, 1)


def test_of_two_class_columns_the_finest_that_both_files_have_counts():
    marks, targets = ({"category": ["thing"] * 4, "label": labels} for labels in (BOTH_FIRST, TOLD_APART))
    assert hits(marks, targets) == 1
    assert hits({"category": ["thing"] * 4}, targets) == 2


@pytest.mark.parametrize("listed", [{"a", "b"}, pl.Series(["a", "b"]), {"ID": ["a", "b"], "site": [1, 2]}])
def test_a_list_of_images_in_any_form(listed):
    assert hits({"image": BOTH_FIRST}, {"image": TOLD_APART}, listed) == 1


def test_an_unread_column_stops_only_where_a_hit_crosses_it():
    marks, targets = ON_ONE | {"Art": BOTH_FIRST}, ON_ONE | {"Baumart": TOLD_APART}
    with pytest.raises(InputError, match="--columns class=Baumart,class=Art"):
        match(marks, targets, ["1"])
    assert hits(marks, targets, ["1"], columns="class=Baumart,class=Art") == 1
    assert hits(marks, targets, ["1"], as_given=True) == 2
    assert hits(ON_ONE | {"texture": ["a", "a", "b", "b"]}, ON_ONE | {"texture": ["a", "a", "b", "b"]}, ["1"]) == 2
    assert hits(ON_ONE | {"annotator": BOTH_FIRST}, ON_ONE | {"annotator": TOLD_APART}, ["1"]) == 2


def test_a_box_in_one_cell_is_named():
    with pytest.raises(InputError, match="split bbox into four columns"):
        froc.match({"bbox": ["[1, 2, 3, 4]"], "score": [0.9]}, TARGETS, radius=2)
