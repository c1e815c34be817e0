"""Any supported file as `Scores`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from recogstat.errors import InputError, examples
from recogstat.gallery.readers import arrays
from recogstat.gallery.readers.bee import read_bee
from recogstat.gallery.readers.csu import read_csu
from recogstat.gallery.readers.lists import read_list
from recogstat.gallery.readers.tabular import read_tabular
from recogstat.gallery.scoring.scores import Scores
from recogstat.read_log import ReadLog
from recogstat.tables import Renames, stem, suffix

IDS = ("probe_ids", "gallery_ids", "probe_samples", "gallery_samples")
ARRAYS = ("scores", "distances", "probe_embeddings", "gallery_embeddings", *IDS)
Place = str | os.PathLike[str] | None


def read(
    source: Any,
    *,
    distance: bool = False,
    metric: str = "cosine",
    columns: Renames = None,
    mask: Place = None,
    probe_list: Place = None,
    gallery_list: Place = None,
) -> Scores:
    """Read a file or a CSU folder, or a long table as a data frame or a dict of arrays.

    `distance` says that lower scores are more similar. Formats that say so themselves do not need it.
    """
    if not isinstance(source, str | os.PathLike):
        return read_tabular(source, distance, columns)
    path = Path(source)
    mask, probes, templates = (Path(each) if each else None for each in (mask, probe_list, gallery_list))
    if suffix(path) in (".pkl", ".pickle", ".pt", ".pth", ".joblib"):
        raise InputError(f"{path}: pickles can run code, so none is loaded. Save the arrays with np.savez.")
    if mask and suffix(path) != ".mtx":
        raise InputError(f"{path}: --mask belongs to a BEE .mtx file. Leave it out.")
    if path.is_dir():
        scores = read_csu(path, probes, templates)
    elif suffix(path) == ".mtx":
        scores = read_bee(path, distance, mask, probes, templates)
    elif suffix(path) in (".npy", ".npz", ".mat"):
        scores = read_arrays(path, distance, metric, probes, templates)
    elif probes or templates:
        raise InputError(f"{path}: a table holds its own ids. Leave out --probe-list and --gallery-list.")
    else:
        scores = read_tabular(path, distance, columns)
    return replace(scores, name=stem(path))


def read_arrays(path: Path, distance: bool, metric: str, probe_list: Path | None, gallery_list: Path | None) -> Scores:
    if suffix(path) == ".npy":
        found, names = {"scores": arrays.read_npy(path)}, ["scores"]
    else:
        found, names = (arrays.read_npz if suffix(path) == ".npz" else arrays.read_mat)(path, ARRAYS)
    ids: dict[str, Any] = {key: found.get(key) for key in IDS}
    for side, listed in (("probe", probe_list), ("gallery", gallery_list)):
        if listed:
            samples = read_list(listed)
            ids |= {f"{side}_ids": samples.subjects, f"{side}_samples": samples.names}
    content = [key for key in found if key not in IDS]
    # Ids under another name would be passed over, and the mates then sought on the diagonal.
    if ids["probe_ids"] is None and len(names) > len(content) and content:
        raise InputError(
            f"{path}: of {examples(names, 8)}, none is probe_ids. Name the ids probe_ids and gallery_ids, "
            "or save the scores alone if the mates are on the diagonal."
        )
    if content in (["scores"], ["distances"]):
        scores = Scores.from_matrix(
            found[content[0]], distance=distance or content == ["distances"], name=str(path), **ids
        )
    elif sorted(content) == ["gallery_embeddings", "probe_embeddings"]:
        vectors = found["probe_embeddings"], found["gallery_embeddings"]
        if distance and metric != "euclidean":
            raise InputError(f"{path} holds embeddings, not distances. Leave out --distance, and choose a --metric.")
        scores = Scores.from_embeddings(*vectors, metric=metric, name=str(path), **ids)
    else:
        raise InputError(
            f"{path} holds {examples(names, 8)}. Save either scores, or probe_embeddings and gallery_embeddings."
        )
    return replace(scores, log=scores.log + ReadLog(files=tuple(filter(None, (probe_list, gallery_list)))))
