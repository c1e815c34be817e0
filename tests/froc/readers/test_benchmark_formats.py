"""Pascal VOC, DOTA, KAIST and JAFROC."""

import json

import pytest
import xlsxwriter

from recogstat import InputError, froc
from recogstat.froc.readers import Options, read_study


def folder_of(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def voc_object(name, left, extra=""):
    box = f"<bndbox><xmin>{left}</xmin><ymin>0</ymin><xmax>{left + 40}</xmax><ymax>10</ymax></bndbox>"
    return f"<object><name>{name}</name>{extra}{box}</object>"


def annotation(*objects):
    return f"<annotation><size><width>200</width><height>100</height></size>{''.join(objects)}</annotation>"


def outcome(matches):
    return tuple(matches.counts[name] for name in ("images", "targets", "hits", "false_alarms", "ignored"))


def test_voc_truth_and_results(tmp_path):
    hand = "<part><name>hand</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></part>"
    first = annotation(voc_object("person", 0, hand), voc_object("car", 50, "<difficult>1</difficult>"))
    files = {"a.xml": first, "b.xml": annotation(), "train.xml": annotation(voc_object("car", 0))}
    truth = folder_of(tmp_path / "Annotations", files)
    results = {
        "comp4_det_test_person.txt": "a .9 0 0 40 10\nb .8 0 0 40 10",
        "comp4_det_test_car.txt": "a .7 50 0 90 10",
    }
    marks = folder_of(tmp_path / "results", results)
    assert outcome(froc.match(marks, truth)) == (3, 2, 1, 1, 1)
    (tmp_path / "test.txt").write_text("a\nb\n")
    assert outcome(froc.match(marks, truth, tmp_path / "test.txt")) == (2, 1, 1, 1, 1)


def test_a_voc_box_may_be_rotated(tmp_path):
    turned = "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>"
    truth = folder_of(tmp_path / "truth", {"a.xml": annotation(voc_object("car", 0, turned))})
    upright = folder_of(tmp_path / "upright", {"a.xml": annotation(voc_object("car", 0, "<score>1</score>"))})
    box = "<robndbox><cx>20</cx><cy>5</cy><w>40</w><h>10</h><angle>1.5708</angle></robndbox>"
    rotated = folder_of(
        tmp_path / "rotated", {"a.xml": annotation(f"<object><name>car</name><score>1</score>{box}</object>")}
    )
    assert [froc.match(marks, truth).counts["hits"] for marks in (upright, rotated)] == [0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<annotation><object>", "not whole XML"),
        ("<annotations/>", "CVAT"),
        (annotation("<object><name>car</name></object>"), "object 1: the object lacks"),
        (annotation(voc_object("car", 0), voc_object("car", 0).replace(">10<", ">ten<")), r"a\.xml, object 2"),
    ],
)
def test_broken_voc_is_refused(tmp_path, text, message):
    marks = {"image": ["a"], "x1": [0], "y1": [0], "x2": [1], "y2": [1], "score": [1]}
    with pytest.raises(InputError, match=message):
        froc.match(marks, folder_of(tmp_path / "truth", {"a.xml": text}))


RISING, FALLING = "0 0 5 0 100 95 100 100", "0 100 5 100 100 5 100 0"  # both have one box around them


def test_dota_labels_and_results(tmp_path):
    labels = {
        "P1.txt": f"imagesource:GoogleEarth\ngsd:0.14\n{RISING} small-vehicle 0\n{RISING} ship 1\n",
        "P2.txt": f"{FALLING} small-vehicle\n",
        "P3.txt": "imagesource:GF\ngsd:null\n",
    }
    truth = folder_of(tmp_path / "labelTxt", labels)
    results = {"Task1_small-vehicle.txt": f"P1 .9 {RISING}\nP2 .8 {RISING}\n", "Task1_ship.txt": f"P1 .7 {RISING}"}
    marks = folder_of(tmp_path / "Task1", results)
    assert outcome(froc.match(marks, truth)) == (3, 2, 1, 1, 1)
    by_image = folder_of(tmp_path / "marks", {"P2.txt": f"{FALLING} small-vehicle 0.4"})
    assert froc.match(by_image, truth).hits["score"].tolist() == [0.4]
    (marks / "Task1_ship.txt").write_text("P1 .7 0 0 9 9")
    with pytest.raises(InputError, match=r"Task1_ship\.txt, line 1: the row has 6 fields"):
        froc.match(marks, truth)


def test_kaist_results_without_a_header(reference, tmp_path):
    folder = reference / "froc/kaist"
    rows = [
        (each["image_id"] + 1, *each["bbox"], each["score"])
        for each in json.loads((folder / "MLPD_result.json").read_text())
    ]
    (tmp_path / "MLPD.txt").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    matches = froc.match(tmp_path / "MLPD.txt", folder / "KAIST_annotation.json", preset="kaist")
    assert outcome(matches) == (2252, 1455, 1407, 1755, 2777)
    assert (matches.grouped_by, matches.images["group"].n_unique()) == ("video", 16)
    with pytest.raises(InputError, match="--preset kaist"):
        froc.match(tmp_path / "MLPD.txt", folder / "KAIST_annotation.json")


TRUTH = [["CaseID", "LesionID", "Weight"], [1, 0, 0], [2, 1, 0], [2, 2, 0], [3, 1, 0.333], [3, 2, 0.666]]
HITS = [["ReaderID", "ModalityID", "CaseID", "LesionID", "TP_Rating"], [1, "CT", 2, 1, 5], [2, "CT", 3, 2, 4]]
FALSE_ALARMS = [["ReaderID", "ModalityID", "CaseID", "FP_Rating"], [1, "CT", 1, 2], [1, "MR", 2, 3]]


def newer(readers="1, 2", design="FCTRL"):
    rows = [[*row, readers if row[0] == 1 else "1,2", "CT,MR"] for row in TRUTH[1:]]
    return [[*TRUTH[0], "ReaderID", "ModalityID", "Paradigm"], [*rows[0], "FROC"], [*rows[1], design], *rows[2:]]


def workbook(folder, **sheets):
    with xlsxwriter.Workbook(folder / "study.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return read_study({"study": folder / "study.xlsx"}, None, None, None, Options())


def marks_by_reading(study):
    return {(layer.modality, layer.reader): layer.table.flags("hit").tolist() for layer in study.systems.values()}


def test_jafroc_in_both_layouts(tmp_path):
    renamed = [["Reader", "Modality", "Case", "Nodule", "Confidence"], *HITS[1:]]
    older = workbook(tmp_path, LL=renamed, NL=FALSE_ALARMS, TRUTH=TRUTH)
    assert marks_by_reading(older) == {("CT", "1"): [True, False], ("CT", "2"): [True], ("MR", "1"): [False]}
    assert older.targets.table.numbers("weight") == pytest.approx([1 / 2, 1 / 2, 1 / 3, 2 / 3])
    assert older.images.frame["image"].to_list() == ["1", "2", "3"]
    declared = workbook(tmp_path, Truth=newer(), TP=HITS, FP=FALSE_ALARMS, Notes=[["read in May"]])
    assert marks_by_reading(declared) == marks_by_reading(older) | {("MR", "2"): []}
    assert "sheet 'Notes' of study.xlsx" in declared.log("modality CT, reader 1").unused


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"TP": [*HITS, [1, "CT", 1, 1, 5]]}, "'TP', row 4: the truth has no lesion 1 in case 1"),
        ({"TP": [*HITS, HITS[1]]}, "rated this lesion twice"),
        ({"FP": [*FALSE_ALARMS, [1, "CT", 9, 1]]}, "'FP', row 4: image '9' is not in"),
        ({"Truth": [*TRUTH, [3, 3, 0.5]]}, "weights add up to 1.499"),
        ({"Truth": [*TRUTH, [1, 1, 0]]}, "lesion 0 says"),
        ({"Truth": newer(design="SPLIT-PLOT-C")}, "SPLIT-PLOT-C"),
        ({"Truth": newer(readers="1")}, "not every reader"),
    ],
)
def test_a_jafroc_workbook_at_odds_with_itself_is_refused(tmp_path, sheets, message):
    with pytest.raises(InputError, match=message):
        workbook(tmp_path, **{"Truth": TRUTH, "TP": HITS, "FP": FALSE_ALARMS} | sheets)


def test_the_published_jafroc_workbook(reference):
    systems = froc.match_systems({"study": reference / "froc/jafroc/Froc.xlsx"}, None, None)
    found = {(each.modality, each.reader): each.counts["hits"] / each.counts["targets"] for each in systems.values()}
    lesions_found = [0.7323944, 0.5633803, 0.6901408, 0.7535211, 0.6408451, 0.4788732, 0.6267606, 0.6971831]  # MaxLLF
    assert list(found) == [(modality, reader) for modality in "45" for reader in "1345"]
    assert list(found.values()) == pytest.approx(lesions_found, abs=1e-7)
