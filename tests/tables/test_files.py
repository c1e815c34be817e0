"""What is no table is named for what it is, and what is too large is refused before it is held."""

import gzip
import os
import pickle
import zipfile

import polars as pl
import pytest

from recogstat import InputError
from recogstat.tables import limits, read_table, read_text

TABLE = b"image,x\na,1\n"


def read(path):
    return read_table(path, {"image": "", "x": ""}, role="targets")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("mask.nii.gz", gzip.compress(b"\x5c\1\0\0"), "a NIfTI volume"),
        ("features.PT", b"PK\3\4", "a PyTorch file.*np.savez"),
        ("IM0001", bytes(128) + b"DICM", "a DICOM image"),
        ("mask.png", b"\x89PNG", "a picture"),
        ("marks.dat", pickle.dumps({}), "a pickle"),
        ("marks.pkl", pickle.dumps({}, protocol=0), "a pickle"),
        ("marks.jsonl", b'{"x": 1}', "JSON Lines"),
        ("marks.txt", b'[\n  {"x": 1}]', "JSON or XML"),
        ("labels.tar.gz", b"", "a tar archive"),
        ("workbook.csv", b"PK\3\4\0", "a zip archive.*name it .xlsx"),
        ("packed.csv", gzip.compress(TABLE), "a gzip file.*in .gz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_format_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: this is {message}"):
        read(tmp_path / name)


def test_text_is_text_whatever_its_name_or_first_letters(tmp_path):
    (tmp_path / "probe.jpg").write_text("BZh 1")
    assert read_text(tmp_path / "probe.jpg") == "BZh 1"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.xlsx", "a.parquet"])
def test_a_pipe_is_not_waited_on(tmp_path, name):
    os.mkfifo(tmp_path / name)
    with pytest.raises(InputError, match="pipe"):
        read(tmp_path / name)


def test_what_unpacks_out_of_proportion_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 100_000)
    rows = TABLE + b"a,1\n" * 100_000
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(rows))
    pl.read_csv(TABLE).write_excel(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", rows)
    for name in ("a.csv.gz", "a.xlsx"):
        with pytest.raises(InputError, match="past the limit for bytes unpacked"):
            read(tmp_path / name)
    (tmp_path / "a.csv").write_bytes(rows)
    assert len(read(tmp_path / "a.csv")) == 100_001


def test_a_small_file_with_more_cells_than_memory_holds_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "usable_memory", lambda: 300_000_000)
    (tmp_path / "wide.csv").write_bytes(b"image,x" + b"," * 10_000 + b"\n" + b"a,1\n" * 10_000)
    pl.select(x=pl.repeat(True, 20_000_000)).write_parquet(tmp_path / "long.parquet")
    for name in ("wide.csv", "long.parquet"):
        with pytest.raises(InputError, match=f"{name}: .* past the limit for bytes of memory"):
            read(tmp_path / name)
