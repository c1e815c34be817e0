"""BEE signature sets: the XML lists of subjects and their samples that go with a BEE matrix."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from recogstat.errors import InputError
from recogstat.gallery.scoring.samples import Samples
from recogstat.tables import reading


def read_signature_set(path: Path) -> Samples:
    """Each presentation, plain or complex, is a sample. OpenBR leaves out those whose subject is -1."""
    with reading(path, "XML", ElementTree.ParseError, LookupError, ValueError):
        root = ElementTree.parse(path).getroot()
    subjects, names = [], []
    signatures = (each for each in root.iter() if each.tag.endswith("biometric-signature"))
    for number, signature in enumerate(signatures, 1):
        if not signature.get("name"):
            raise InputError(f"{path}, signature {number}: there is no name. Name the subject.")
        for presentation in signature:
            if presentation.tag.endswith("presentation"):
                files = [each.attrib["file-name"] for each in presentation.iter() if each.get("file-name")]
                subjects.append(signature.attrib["name"].strip())
                names.append(" ".join(files))
    return Samples(subjects, names if all(names) else None, junk=np.array(subjects) == "-1")
