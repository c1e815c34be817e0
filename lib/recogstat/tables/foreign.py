"""Formats that people try and that hold no table, so that a message can name them."""

from dataclasses import dataclass
from pathlib import Path

from recogstat.errors import InputError

EXPORT = "Export the table as CSV or Parquet."
PIXELS = "Give a table of each object's centre or box, or of scores, in place of pixels or masks."


@dataclass(frozen=True)
class ForeignFormat:
    """What a format is called, what to do instead, and how its files are known."""

    description: str
    remedy: str
    suffixes: str
    signatures: tuple[bytes, ...] = ()
    signature_offset: int = 0


FOREIGN_FORMATS = (
    ForeignFormat("a NIfTI volume", PIXELS, ".nii", (b"n+1\0",), 344),
    ForeignFormat("a DICOM image", PIXELS, ".dcm .dicom .ima", (b"DICM",), 128),
    ForeignFormat("a medical volume", PIXELS, ".mha .mhd .nrrd .mgz", (b"NRRD",)),
    ForeignFormat(
        "a picture",
        PIXELS,
        ".png .jpg .jpeg .jp2 .tif .tiff .bmp .gif .webp .pgm .ppm .svs .ndpi",
        (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"GIF8"),
    ),
    ForeignFormat("a video", "Give a table of what was found in it.", ".mp4 .avi .mov .mkv .seq"),
    ForeignFormat(
        "a PyTorch file",
        "It is a pickle, which can run code, so it is not loaded. Save a table as CSV, or tensors with "
        "np.savez('arrays.npz', embeddings=embeddings.cpu().numpy(), labels=labels).",
        ".pt .pth .ckpt",
    ),
    ForeignFormat(
        "a pickle",
        "Pickles can run code, so none is loaded. Save a table as CSV, or arrays with "
        "np.savez('arrays.npz', embeddings=embeddings, labels=labels).",
        ".pkl .pickle .joblib",
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    ),
    ForeignFormat("a trained model", "Run it, and give its output.", ".onnx .pb .tflite .engine .weights"),
    ForeignFormat("a tar archive", "Unpack it first.", ".tar .tgz", (b"ustar",), 257),
    ForeignFormat(
        "an archive",
        "Unpack it first.",
        ".7z .rar .bz2 .xz .zst .lz4",
        (b"7z\xbc\xaf", b"Rar!", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"),
    ),
    ForeignFormat("a zip archive", "Unpack it first or, if it is a workbook, name it .xlsx.", ".zip", (b"PK\3\4",)),
    ForeignFormat("a gzip file", "End its name in .gz, or unpack it first.", "", (b"\x1f\x8b",)),
    ForeignFormat("a Parquet file under another name", "End its name in .parquet.", "", (b"PAR1",)),
    ForeignFormat("a NumPy file", EXPORT, ".npy .npz", (b"\x93NUMPY",)),
    ForeignFormat("a MATLAB file", EXPORT, ".mat .vbb", (b"MATLAB",)),
    ForeignFormat("an HDF5 file", EXPORT, ".h5 .hdf5", (b"\x89HDF",)),
    ForeignFormat("an Arrow file", EXPORT, ".arrow .feather", (b"ARROW1",)),
    ForeignFormat("a database", EXPORT, ".db .sqlite .sqlite3 .duckdb .mdb .accdb .dbf", (b"SQLite format",)),
    ForeignFormat("a statistics package's own file", EXPORT, ".rds .rda .rdata .sav .dta .sas7bdat"),
    ForeignFormat("a spreadsheet of another kind", "Save it as .xlsx or CSV.", ".xlsb .numbers"),
    ForeignFormat("a document", EXPORT, ".pdf .doc .docx .odt .rtf .html .htm .ipynb", (b"%PDF",)),
    ForeignFormat("JSON Lines", EXPORT, ".jsonl .ndjson"),
    ForeignFormat("a KML map", "Export it as GeoJSON.", ".kml .kmz"),
)


def check_foreign(path: Path, suffix: str, content: bytes = b"") -> None:
    """Stop if the suffix, or else the first bytes of a file that is not text, belong to a foreign format."""
    by_suffix = [each for each in FOREIGN_FORMATS if suffix in each.suffixes.split()]
    by_content = [each for each in FOREIGN_FORMATS if content.startswith(each.signatures, each.signature_offset)]
    found = by_suffix or by_content
    if found:
        raise InputError(f"{path}: this is {found[0].description}, a format that is not read here. {found[0].remedy}")
