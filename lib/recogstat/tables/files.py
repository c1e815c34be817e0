"""Files as bytes and text, with one clear message for whatever cannot be read."""

import codecs
import gzip
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recogstat.errors import InputError, check_limit
from recogstat.tables.foreign import check_foreign
from recogstat.tables.limits import MOST_TEXT_BYTES, check_memory, check_unpacked_size

CHUNK_BYTES = 1 << 24
WRONG_PATH = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


def suffix(path: Path) -> str:
    """The suffix that tells a file's format, in lower case and without `.gz`.

    Examples
    --------
    >>> suffix(Path("Marks.CSV.gz"))
    '.csv'
    """
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem(path: Path) -> str:
    """A folder's name, or a file's without its suffix and `.gz`.

    Examples
    --------
    >>> stem(Path("runs/model-1.5.csv.gz"))
    'model-1.5'
    """
    if path.is_dir():
        return path.name
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def _refuse_pipe(path: Path) -> None:
    """Refuse a pipe or a device. Opening one could wait for ever, and a report must read its inputs twice."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return  # opening it will say what is wrong
    if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
        raise InputError(f"{path}: this is a pipe or a device, not a file. Save its content to a file, and give that.")


@contextmanager
def reading(path: Path, kind: str, *faults: type[BaseException]) -> Iterator[None]:
    """Turn a missing file, and a library's complaint about a damaged one, into one message.

    Parameters
    ----------
    path
        The file that the block reads. A pipe or a device is refused at once.
    kind
        The format's name, for the message.
    *faults
        The exceptions by which the library says that a file is damaged.
    """
    damage: tuple[type[BaseException], ...] = (OSError, EOFError, zlib.error, *faults)
    _refuse_pipe(path)
    try:
        yield
    except InputError:
        raise
    except WRONG_PATH as error:
        raise InputError(f"{path}: {(error.strerror or 'no such file').lower()}. Check the path.") from None
    except damage as error:
        cause = str(error).partition("\n")[0][:160]
        raise InputError(f"{path}: not a whole {kind} file ({cause}). Copy or save it again.") from None


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in `.gz`."""
    if path.suffix.lower() == ".gz":
        return _unpack(path)
    with reading(path, "text"):
        size = path.stat().st_size
        remedy = "Save it as Parquet or .npy."
        check_limit("bytes of text", size, str(path), remedy, limit=MOST_TEXT_BYTES)
        check_memory(size, str(path), remedy)
        return path.read_bytes()


def read_utf8(path: Path) -> bytes:
    """A text file as valid UTF-8, with no byte order mark and with a line feed at each line's end."""
    content = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    _check_text(path, content)
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content


def read_text(path: Path) -> str:
    """A UTF-8 file, gzipped or not, with a line feed at each line's end."""
    return read_utf8(path).decode()


def _unpack(path: Path) -> bytes:
    # A gzip file states its size only modulo 4 GB, so count as it unpacks.
    chunks = []
    size = 0
    with reading(path, "gzip"), gzip.open(path) as file:
        while chunk := file.read(CHUNK_BYTES):
            size += len(chunk)
            check_unpacked_size(path, size)
            check_memory(size, str(path), "Save it as Parquet or .npy.")
            chunks.append(chunk)
    return b"".join(chunks)


def _check_text(path: Path, content: bytes) -> None:
    try:
        if not content.isascii():
            content.decode()
        fault, cause = content.find(b"\0"), "this is binary or UTF-16"
    except UnicodeDecodeError as error:
        fault, cause = error.start, "the text is not UTF-8"
    if fault >= 0:
        check_foreign(path, suffix(path), content)
        line = len(content[: fault + 1].splitlines())
        raise InputError(f'{path}, line {line}: {cause}. Save it as UTF-8 ("CSV UTF-8").')
