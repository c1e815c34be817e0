"""How a report names and fingerprints its inputs, without telling where on the sender's machine they lie."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]
# A wheel holds the notebooks and data inside the package; a checkout holds them beside lib/.
ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1]
NOTEBOOKS, DATA = ROOT / "notebooks", ROOT / "data"
FORMAT = 1  # of results.json
BUNDLED, ELSEWHERE = "bundled:", "elsewhere:"
CONTEXT = "RECOGSTAT_RUN"  # tells a kernel where its report goes and where its inputs really are


def portable(path: Path, report: Path) -> str:
    """The path from the report's folder. Where that would spell out an absolute path, a key to a local note of it."""
    path = path.parent.resolve() / path.name if path.name not in ("", "..") else path.resolve()
    if path.is_relative_to(DATA):
        return BUNDLED + path.relative_to(DATA).as_posix()
    shared = next((parent for parent in path.parents if report.is_relative_to(parent)), None)
    if shared and shared != shared.parent and shared not in Path.home().parents:
        return Path(os.path.relpath(path, report)).as_posix()
    key = hashlib.sha256(os.fsencode(path.parent)).hexdigest()[:12]
    with suppress(OSError):  # without the note, `verify --inputs` still finds the file
        notes().mkdir(parents=True, exist_ok=True)
        if not (notes() / key).exists():
            (notes() / key).write_bytes(os.fsencode(path.parent))
    return f"{ELSEWHERE}{key}/{path.name}"


def locate(name: str, report: Path) -> Path:
    """The reverse of `portable`."""
    if name.startswith(BUNDLED):
        return DATA / name.removeprefix(BUNDLED)
    key, _, rest = name.removeprefix(ELSEWHERE).partition("/")
    if name.startswith(ELSEWHERE) and key.isalnum() and (notes() / key).is_file():
        return Path(os.fsdecode((notes() / key).read_bytes())) / rest
    return Path(os.path.normpath(report / name))


def shown(name: str) -> str:
    return name.partition("/")[2] if name.startswith(ELSEWHERE) else name


def notes() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "recogstat" / "places"


def sha256(path: Path) -> str:
    """Of a file's bytes, or of the names and hashes of the visible files in a folder."""
    if path.is_dir():
        files = sorted(each for each in path.iterdir() if each.is_file() and not each.name.startswith("."))
        return hashlib.sha256(os.fsencode("".join(f"{sha256(each)}  {each.name}\n" for each in files))).hexdigest()
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(2**23):  # large, so that a busy thread beside this one seldom holds it up
            digest.update(chunk)
    return digest.hexdigest()


@cache
def code_fingerprint(study: str) -> str:
    # In a wheel the data scripts lie inside the package, and they are no part of a report.
    modules = sorted(each for each in PACKAGE.rglob("*.py") if each.parent not in (DATA, NOTEBOOKS))
    files = [*modules, *PACKAGE.rglob("*.css"), DATA / "published.toml", NOTEBOOKS / f"{study}.ipynb"]
    return hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    from importlib.metadata import version
    from platform import python_version

    packages = ("recogstat", "numpy", "scipy", "polars", "matplotlib", "papermill")
    return {"python": python_version()} | {name: version(name) for name in packages}
