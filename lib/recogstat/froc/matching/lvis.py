"""The rules of LVIS, whose annotators checked only some classes on each image (`lvis/eval.py` of its API)."""

from dataclasses import replace

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching.conventions import Cap, Convention
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.rules import pair_keys
from recogstat.froc.readers import LvisLists

CAP = Cap(300)


def adopt(convention: Convention, journal: Journal) -> Convention:
    journal.notes.append(
        "The truth is LVIS's. A mark that hits nothing is a false alarm only if its class is known to be absent from "
        "its image, or is annotated there in full. Otherwise it is ignored."
    )
    return replace(convention, cap=CAP)


def excused(marks: Columns, targets: Columns, lists: LvisLists) -> Array:
    """Whether each mark's class was never checked on its image, or not annotated there in full."""
    if "class" not in marks:
        return np.isin(marks["image"], lists.not_exhaustive[:, 0])
    keys = pair_keys(marks["image"], marks["class"])
    checked = np.append(pair_keys(targets["image"], targets["class"]), pair_keys(*lists.negative.T))
    return ~np.isin(keys, np.setdiff1d(checked, pair_keys(*lists.not_exhaustive.T)))
