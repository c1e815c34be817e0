"""How a report names and fingerprints its inputs, without telling where on the sender's machine they lie."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from recogstat.errors import InputError

PACKAGE = Path(__file__).resolve().parents[2]
# A wheel holds the data inside the package; a checkout holds it beside lib/.
ROOT = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]
DATA = ROOT / "data"
FORMAT = 1  # of results.json
BUNDLED, ELSEWHERE = "bundled:", "elsewhere:"
CONTEXT = "RECOGSTAT_RUN"  # tells a kernel where its report goes and where its inputs really are
CHUNK = 2**23  # large, so that a busy thread beside the one that hashes seldom holds it up


def check_exists(name: str, start: Path) -> None:
    """Refuse what cannot be hashed and then read. A relative `name` is taken from `start`."""
    path = start / name
    if not os.path.exists(path):  # noqa: PTH110 (it also says no to a name that no file could have)
        hint = "" if Path(name).is_absolute() else f" Relative paths start at {start}."
        raise InputError(f"{name}: no such file or folder. Check the path.{hint}")
    if not (path.is_file() or path.is_dir()):
        raise InputError(
            f"{name} is a pipe or a device, which cannot be read again to verify. Save it to a file first."
        )


def portable(path: Path, report: Path) -> str:
    """The path from the report's folder. Where that would spell out an absolute path, a key to a local note of it.

    Links are not followed, since their targets may say more than the user typed.
    """
    typed = Path(os.path.normpath(path.absolute()))
    if typed.resolve().is_relative_to(DATA):
        return BUNDLED + typed.resolve().relative_to(DATA).as_posix()
    if typed.resolve() != path.resolve():  # a ".." came after a link
        return noted(path.parent.resolve(), path.name)
    shared = next((parent for parent in typed.parents if report.is_relative_to(parent)), None)
    if shared and shared != shared.parent and shared not in Path.home().parents:
        return Path(os.path.relpath(typed, report)).as_posix()
    return noted(typed.parent, typed.name)


def noted(folder: Path, name: str) -> str:
    key = hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]
    with suppress(OSError):  # without the note, `verify --inputs` still finds the file
        notes().mkdir(parents=True, exist_ok=True)
        if not (notes() / key).exists():
            (notes() / key).write_bytes(os.fsencode(folder))
    return f"{ELSEWHERE}{key}/{name}"


def locate(name: str, report: Path) -> Path:
    """The reverse of `portable`."""
    if name.startswith(BUNDLED):
        return DATA / name.removeprefix(BUNDLED)
    key, _, rest = name.removeprefix(ELSEWHERE).partition("/")
    if name.startswith(ELSEWHERE) and key.isalnum() and (notes() / key).is_file():
        return Path(os.fsdecode((notes() / key).read_bytes())) / rest
    return Path(os.path.normpath(report / name))


def expanded(name: str) -> str:
    """A path as a user or a report's own command gives it, in a form that can be opened."""
    if name.startswith((BUNDLED, ELSEWHERE)):
        return str(locate(name, Path()))
    return os.path.expanduser(name)  # noqa: PTH111 (it keeps the rest as typed)


def shown(name: str) -> str:
    return name.partition("/")[2] if name.startswith(ELSEWHERE) else name


def notes() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "recogstat" / "places"


def sha256(path: str | Path) -> str:
    """Of a file's bytes, or of the names and hashes of the visible files in a folder."""
    if not os.path.isdir(path):  # noqa: PTH112 (a folder may hold 100,000 files, and Path objects are slow)
        return file_sha256(path)
    files = sorted((each.name, each.path) for each in os.scandir(path) if each.is_file() and each.name[0] != ".")
    return hashlib.sha256(os.fsencode("".join(f"{file_sha256(file)}  {name}\n" for name, file in files))).hexdigest()


def file_sha256(path: str | Path) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        size = min(os.fstat(file.fileno()).st_size + 1, CHUNK)
        while chunk := file.read(size):
            digest.update(chunk)
    return digest.hexdigest()


@cache
def code_fingerprint() -> str:
    """Changes with anything of ours that a report is made from."""
    # In a wheel the data scripts lie inside the package, and they are no part of a report.
    files = [each for each in PACKAGE.rglob("*.*") if each.suffix in (".py", ".css", ".ipynb") and each.parent != DATA]
    return hashlib.sha256("".join(map(file_sha256, [*sorted(files), DATA / "published.toml"])).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    from importlib.metadata import version
    from platform import python_version

    packages = ("recogstat", "numpy", "scipy", "polars", "matplotlib", "papermill")
    return {"python": python_version()} | {name: version(name) for name in packages}
