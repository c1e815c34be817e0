"""The names of class ids: a list with one name a line, or Ultralytics' data.yaml."""

from dataclasses import dataclass
from pathlib import Path

from recogstat.errors import InputError
from recogstat.froc.readers.source import absolute_as_typed
from recogstat.tables import read_text, suffix

USUAL_NAMES = ("data.yaml", "dataset.yaml", "classes.txt", "obj.names")


@dataclass(frozen=True)
class ClassList:
    names: dict[str, str]  # by id
    pose: bool = False  # whether the data set's rows have keypoints


def find_class_list(folder: Path) -> Path | None:
    """The list in a folder of labels, or as far above it as `data/labels/val` is below `data`."""
    folder = absolute_as_typed(folder)
    for place in [folder, *folder.parents[:2]]:
        for name in USUAL_NAMES:
            if (place / name).is_file():
                return place / name
    return None


def read_class_list(path: Path) -> ClassList:
    text = read_text(path)
    if suffix(path) in (".yaml", ".yml"):
        return _from_yaml(path, text)
    names = [line.strip() for line in text.rstrip().split("\n")]
    if not all(names):
        raise InputError(
            f"{path}, line {names.index('') + 1}: the line is blank. Write one name a line, from that of class 0 on."
        )
    return ClassList({str(index): name for index, name in enumerate(names)})


def _from_yaml(path: Path, text: str) -> ClassList:
    import yaml

    try:
        settings = yaml.load(text, yaml.BaseLoader)  # all text, so that a class named "no" or "007" stays so
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())[:160]
        raise InputError(f"{path}: not whole YAML ({cause}). Mend it.") from None
    names = settings.get("names") if isinstance(settings, dict) else None
    if isinstance(names, list):
        names = {str(index): name for index, name in enumerate(names)}
    if not isinstance(names, dict) or not names or not all(isinstance(name, str) for name in names.values()):
        raise InputError(f"{path}: the classes are not named. Add a line such as names: [car, bus].")
    return ClassList(names, pose="kpt_shape" in settings)
