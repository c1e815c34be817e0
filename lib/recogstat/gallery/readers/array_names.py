"""What the arrays of a file are, by their names."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from recogstat.errors import InputError, examples, nearest
from recogstat.estimate import Array
from recogstat.gallery.readers.containers import stored_arrays
from recogstat.gallery.readers.containers.stored import Stored
from recogstat.gallery.readers.spellings import TABLE_SPELLINGS, bears_on_result
from recogstat.gallery.scoring.samples import Samples
from recogstat.read_log import ReadLog
from recogstat.tables import Renames
from recogstat.tables.headings import Vocabulary, parse_renames

PROBE = "probe probes query queries q search"
GALLERY = "gallery g template templates db database reference references ref test"
IDS = "ids id labels label pids pid subjects subject subject_ids identities identity y"
EMBEDDINGS = "embeddings embedding embs emb features feature feats feat f vectors descriptors encodings x"
CAMERAS = "cameras camera cams cam camids camid camera_ids"
SAMPLES = "samples sample names name paths path files filenames images"


def _joined(sides: str, words: str) -> str:
    """Both orders, as in `query_cam` and `cam_query`."""
    return " ".join(f"{side}_{word} {word}_{side}" for side, word in product(sides.split(), words.split()))


SPELLINGS = {
    "scores": "score similarities similarity sim sims score_matrix similarity_matrix",
    "distances": "distance dist dists distmat dist_mat distance_matrix",
    "probe_embeddings": f"{_joined(PROBE, EMBEDDINGS)} | probe probes query queries",
    "gallery_embeddings": f"{_joined(GALLERY, EMBEDDINGS)} | gallery templates database",
    "probe_ids": _joined(PROBE, IDS),
    "gallery_ids": _joined(GALLERY, IDS),
    "probe_samples": _joined(PROBE, SAMPLES),
    "gallery_samples": _joined(GALLERY, SAMPLES),
    "probe_cameras": _joined(PROBE, CAMERAS),
    "gallery_cameras": _joined(GALLERY, CAMERAS),
    "mask": "mates is_mate matches ground_truth gt positives",
    "embeddings": EMBEDDINGS,
    "labels": "label pids pid subjects subject_ids identities person_ids classes targets y | ids id | names",
    "cameras": CAMERAS,
    "split": "role is_probe is_query",
    "probe_count": "num_query num_queries n_query num_probes",
    "candidates": "candidate_ids indices neighbors neighbours",
    "mated": "is_mated has_mate",
}
MAY_HAVE_SYNONYMS = ("labels", "probe_samples", "gallery_samples")


@dataclass
class NamedArrays:
    """The arrays of a file under their plain names. It records which are used."""

    path: Path
    stored: dict[str, Stored]
    meanings: dict[str, list[str]]
    dismissed: frozenset[str]
    used: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, path: Path, renames: Renames = None) -> "NamedArrays":
        stored = stored_arrays(path)
        choices = parse_renames(renames, SPELLINGS | TABLE_SPELLINGS)
        choices = [(plain, name) for plain, name in choices if plain in SPELLINGS]
        vocabulary = Vocabulary(SPELLINGS, [f"{plain}={name}" for plain, name in choices], least=1)
        in_one_group = len({name.rpartition("/")[0] for name in stored}) == 1  # whose name then says nothing
        found = vocabulary.meanings({name: name.rpartition("/")[2] if in_one_group else name for name in stored})
        for plain, name in choices:
            if plain not in found.renamed | found.dismissed:
                raise InputError(f"--columns {plain}={name}: {path} has no such array. {nearest(name, stored)}")
        meanings = {
            plain: names if plain in MAY_HAVE_SYNONYMS else names + found.passed_over.get(plain, [])
            for plain, names in found.candidates.items()
        }
        if "D" in stored and "I" in stored and "scores" not in meanings and not choices:  # as FAISS calls them
            meanings |= {"distances": ["D"], "candidates": ["I"]}
        elif "distances" in meanings and "labels" in stored and stored["labels"].is_matrix:  # and as hnswlib does
            meanings.setdefault("candidates", ["labels"])
        return cls(path, stored, meanings, found.dismissed)

    def has(self, *plain: str) -> bool:
        return all(name in self.meanings for name in plain)

    def get(self, plain: str) -> Array | None:
        return self.load(plain) if self.has(plain) else None

    def load(self, plain: str) -> Array:
        names = self.meanings[plain]
        if len(names) > 1:
            raise InputError(
                f"{self.path}: {examples(names)} could each be the {plain}. Choose one with --columns {plain}=NAME."
            )
        return self.take(names[0])

    def load_sole(self, plain: str) -> Array:
        """The file's only array, whatever its name, or else the one that has this name."""
        if len(self.stored) == 1:
            return self.take(next(iter(self.stored)))
        if not self.has(plain):
            raise InputError(f"{self.path} holds {examples(self.stored, 8)}. Save the {plain} alone, or name it so.")
        return self.load(plain)

    def samples(self, side: str, listed: Path | None) -> Samples:
        """Of the side "probe" or "gallery". A list that the user gives takes the place of the file's own ids."""
        cameras = self.get(f"{side}_cameras")
        if listed:
            return Samples(cameras=cameras)
        return Samples(self.get(f"{side}_ids"), self.get(f"{side}_samples"), cameras)

    def take(self, name: str) -> Array:
        """An array by its own name."""
        self.used.add(name)
        return self.stored[name].load()

    def unknown_matrices(self) -> list[str]:
        known = {name for names in self.meanings.values() for name in names}
        return [name for name, array in self.stored.items() if array.is_matrix and name not in known]

    def unused(self) -> list[str]:
        return [name for name in self.stored if name not in self.used]

    def log(self) -> ReadLog:
        """The arrays that went unused. One that would change the result stops the run."""
        for name in self.unused():
            if bears_on_result(name) and max(self.stored[name].shape, default=1) > 1 and not self.dismissed:
                raise InputError(
                    f"{self.path}: the array {name!r} looks as if it says which pairs count, and would go unread. Name "
                    "it probe_cameras, gallery_cameras or mask, or say that there is none with --columns mask=none."
                )
        return ReadLog(unused=tuple(f"array {name!r} of {self.path.name}" for name in self.unused()))
