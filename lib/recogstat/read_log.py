"""What happened while the inputs were read, for a report to pass on."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadLog:
    """The choices that a reader made, and what it left unread.

    Reports are sent to other people, so the text names a file without its folder.

    Attributes
    ----------
    files
        Files that the reader found by itself, such as a mask beside a matrix.
    unused
        Each sheet, column or array that was not used, as in "column 'notes' of marks.csv".
    notes
        A sentence for each choice that the user could not have told from the parameters.
    warnings
        A sentence or two for each thing that the user should check, with the remedy.

    Examples
    --------
    >>> (ReadLog(notes=("Two outlines were repaired.",)) + ReadLog(unused=("sheet 'old' of a.xlsx",))).notes
    ('Two outlines were repaired.',)
    """

    files: tuple[Path, ...] = ()
    unused: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __add__(self, other: "ReadLog") -> "ReadLog":
        """Both logs, with each entry once."""
        return ReadLog(
            tuple(dict.fromkeys(self.files + other.files)),
            tuple(dict.fromkeys(self.unused + other.unused)),
            tuple(dict.fromkeys(self.notes + other.notes)),
            tuple(dict.fromkeys(self.warnings + other.warnings)),
        )
