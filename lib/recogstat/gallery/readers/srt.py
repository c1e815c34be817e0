"""CSU's subject replicate tables: one subject a line, with the names of its images."""

import re
from pathlib import Path

from recogstat.errors import InputError, examples
from recogstat.gallery.scoring.samples import Samples
from recogstat.tables import read_text

FERET_NAME = r"\d{5}[a-z]{2}"
SUBJECT_PATTERNS = (
    r"(\D*\d+)\D",  # up to the end of the first number
    r"(.+)[_.-].",  # all but the last part
    r"(.{5}).",  # as in FERET
)


def read_srt(path: Path) -> Samples:
    """The subject is the first part of the names that is the same along each line, and differs between lines."""
    lines = [[Path(name).stem for name in line.split()] for line in read_text(path).split("\n") if line.strip()]
    names = [name for line in lines for name in line]
    if all(re.match(FERET_NAME, name) for name in names):
        return Samples([name[:5] for name in names], names)

    line_numbers = [number for number, line in enumerate(lines) for _ in line]
    for pattern in SUBJECT_PATTERNS:
        matches = [re.match(pattern, name) for name in names]
        subjects = [match[1] for match in matches if match]
        one_each = len(set(subjects)) == len(set(zip(subjects, line_numbers))) == len(lines)
        if all(matches) and one_each:
            return Samples(subjects, names)
    raise InputError(
        f"{path}: each line is a subject, but no first part of names such as {examples(lines[0])} tells the lines "
        "apart. Give a CSV list with the columns sample and subject instead."
    )
