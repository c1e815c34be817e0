"""Lists that say whose sample each row or column of a matrix is."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from recogstat.errors import InputError
from recogstat.tables import read_text, reading, suffix


@dataclass(frozen=True)
class Samples:
    subjects: list[str]
    names: list[str] | None = None


def read_list(path: Path) -> Samples:
    """A BEE signature set, a CSU `.srt` list, or one subject id a line."""
    if suffix(path) == ".xml":
        samples = read_signature_set(path)
    elif suffix(path) == ".srt":
        names = [Path(name).stem for name in read_text(path).split()]
        samples = Samples([name[:5] for name in names], names)
    else:
        samples = Samples([line.strip() for line in read_text(path).split("\n") if line.strip()])
    if not samples.subjects:
        raise InputError(f"{path}: no sample is listed. List one for each row or column of the scores.")
    return samples


def read_signature_set(path: Path) -> Samples:
    with reading(path, "XML", ElementTree.ParseError, LookupError, ValueError):
        root = ElementTree.parse(path).getroot()
    subjects, names = [], []
    for number, signature in enumerate(root.iterfind(".//{*}biometric-signature"), 1):
        if not signature.get("name"):
            raise InputError(f"{path}, signature {number}: there is no name. Name the subject.")
        for presentation in signature.iterfind(".//{*}presentation"):
            subjects.append(signature.attrib["name"])
            names.append(presentation.get("file-name", ""))
    return Samples(subjects, names)
