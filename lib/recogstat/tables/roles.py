"""Which role a sheet or a layer is named for."""

import re

# What people call the table of each role, beside the role's own name. Plurals count too.
DETECTION_ROLES = {
    "detections": "mark prediction pred predicted result candidate det detected output",
    "targets": "truth groundtruth gt annotation lesion reference",
    "images": "scan case tile scene frame seriesuid",
    "ignore": "ignored excluded exclude irrelevant",
}
GALLERY_ROLES = {
    "scores": "similarity similarities distance matrix comparison pair embedding candidate",
    "labels": "",
    "subjects": "people person demographic",
}


def is_role(name: str, role: str) -> bool:
    """Whether a name is the role's own, in any case and number."""
    return _words(name) == _words(role)


def roles_named(name: str, role: str) -> set[str]:
    """The roles that a name speaks of, among `role` and the others of its study.

    Examples
    --------
    >>> roles_named("GroundTruth v2", "detections")
    {'targets'}
    """
    roles = DETECTION_ROLES if role in DETECTION_ROLES else {role: "", **GALLERY_ROLES}
    words = set(_words(name))
    named = {each for each, others in roles.items() if words.intersection(_words(f"{each} {others}"))}
    return {"ignore"} if "ignore" in named else named  # "annotations_excluded" are not the targets


def _words(name: str) -> list[str]:
    """In lower case and in the singular: GroundTruths gives ground and truth."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return [word.removesuffix("s") for word in re.findall(r"[^\W_]+", spaced.casefold())]
