"""What reading gives: a study's inputs, lined up with each other."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from recogstat.estimate import Array
from recogstat.froc.readers.coordinates import Coordinates
from recogstat.froc.readers.images.checked import Images
from recogstat.froc.readers.layer import Layer
from recogstat.read_log import ReadLog
from recogstat.tables import log_of


@dataclass(frozen=True)
class LvisLists:
    """LVIS's lists, as rows of an image and a class: those known to be absent, and those not all annotated."""

    negative: Array
    not_exhaustive: Array


@dataclass(frozen=True, eq=False)
class Study:
    """The marks of each system, the truth and the images, all with the same images, classes and coordinates."""

    systems: dict[str, Layer]  # a reader study has one for each modality and reader
    targets: Layer | None
    regions: Layer | None  # to ignore
    images: Images
    coordinates: Coordinates = field(default_factory=Coordinates)
    pictures: Path | None = None  # their folder, if one was given or found
    lvis: LvisLists | None = None
    shared_log: ReadLog = field(default_factory=ReadLog)  # what reading did that concerns all systems

    @property
    def layers(self) -> list[Layer]:
        """The targets, each system and the regions, as far as there are any."""
        return [layer for layer in (self.targets, *self.systems.values(), self.regions) if layer]

    @property
    def class_names(self) -> tuple[str, ...]:
        """What the layers' `classes` stand for. There are none unless classes are matched apart."""
        if self.targets is None or self.targets.classes is None:
            return ()
        return tuple(self.targets.class_names.values())

    def log(self, name: str) -> ReadLog:
        """What reading did for one system, with the columns that have not been used by now."""
        layers = [layer for layer in (self.systems[name], self.targets, self.regions) if layer]
        tables = [table for layer in layers for table in (layer.table, *layer.other_tables)]
        return sum((layer.log for layer in layers), self.shared_log) + log_of([*tables, self.images.table])

    def with_layers(self, layers: list[Layer]) -> "Study":
        """The study with other `layers`, in that order."""
        new = iter(layers)
        targets = next(new) if self.targets else None
        systems = {name: next(new) for name in self.systems}
        return replace(self, targets=targets, systems=systems, regions=next(new, None))
