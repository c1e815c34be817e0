"""What every reader is given, and what it hands back."""

from dataclasses import dataclass, field
from pathlib import Path

from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.candidate_input import CandidateInput
from recogstat.gallery.scoring.enrolment import LabelledInput
from recogstat.read_log import ReadLog
from recogstat.tables import Renames


@dataclass(frozen=True)
class Options:
    """The keywords of `gallery.read`."""

    distance: bool
    metric: str
    columns: Renames
    mask: Path | None
    probe_list: Path | None
    gallery_list: Path | None
    labels: Path | None
    enrol: int | None
    enrolled: int | None


@dataclass(frozen=True)
class Contents:
    """A file as it was read, before anything is ranked. The log names every other file that went into it."""

    scores: FullInput | LabelledInput | CandidateInput
    log: ReadLog = field(default_factory=ReadLog)
    counts: dict[str, int] = field(default_factory=dict)
