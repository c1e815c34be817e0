"""What matching has to tell the user, gathered as it goes."""

from collections import Counter
from dataclasses import dataclass, field

from recogstat.errors import InputError
from recogstat.read_log import ReadLog


@dataclass
class Journal:
    """Notes, warnings and counts. Their text goes into reports, so it names a file by `short_name`.

    Attributes
    ----------
    as_given
        Whether the user has vouched for the files, so that a doubt is only a warning.
    """

    as_given: bool = False
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def doubt(self, message: str) -> None:
        """Stop at what is almost surely a mistake, though the files could be scored."""
        if not self.as_given:
            raise InputError(f"{message} If the files are right as they are, add --as-given.")
        self.warnings.append(message)

    def count(self, what: str, number: int) -> None:
        if number:
            self.counts[what] += int(number)

    def copy(self) -> "Journal":
        return Journal(self.as_given, self.notes.copy(), self.warnings.copy(), self.counts.copy())

    def log(self) -> ReadLog:
        return ReadLog(notes=tuple(self.notes), warnings=tuple(self.warnings))
