"""The parameters of the gallery study."""

from recogstat.errors import LIMITS
from recogstat.report.parameters.parameter import ANY_NUMBER, COLUMNS, PRECISION, SEED, SIMULATED, TITLE, Parameter

PARAMETERS = (
    Parameter(
        "scores", str, "SCORES", "scores or embeddings; name several to compare systems", "scores.npz", many=True
    ),
    Parameter(
        "sizes",
        int,
        "N,...",
        "gallery sizes to forecast",
        [10000, 100000],
        many=True,
        bounds=(2, LIMITS["gallery size"]),
    ),
    Parameter(
        "fpir",
        float,
        "P,...",
        "rates of false identification to find a threshold for",
        [0.1, 0.01],
        many=True,
        bounds=(0, 0.999999),
    ),
    Parameter("threshold", float, "T", "a threshold that was chosen elsewhere, to judge", 0.6, bounds=ANY_NUMBER),
    Parameter("target", float, "P", "the rank-1 accuracy that the gallery must keep", 0.9, bounds=(0, 0.999999)),
    Parameter("distance", bool, "", "lower scores are more similar", True, default=False, for_reader=True),
    Parameter(
        "metric",
        str,
        "NAME",
        "how embeddings are compared",
        "euclidean",
        default="cosine",
        choices=("cosine", "euclidean"),
        for_reader=True,
    ),
    Parameter("labels", str, "FILE", "the subject of each embedding", "labels.npy", for_reader=True),
    Parameter(
        "enrol",
        int,
        "K",
        "how many of each subject's labelled embeddings to enrol; 1 by default",
        3,
        bounds=(1, LIMITS["gallery size"]),
        for_reader=True,
    ),
    Parameter(
        "enrolled",
        int,
        "N",
        "the size of the gallery from which candidate lists were returned",
        1000000,
        bounds=(2, LIMITS["gallery size"]),
        for_reader=True,
    ),
    Parameter("mask", str, "FILE", "which pairs are mates: booleans, or true pairs", "mates.npy", for_reader=True),
    Parameter("probe_list", str, "FILE", "whose probe each row is", "probes.txt", for_reader=True),
    Parameter(
        "gallery_list", str, "FILE", "whose template each column is, or who is enrolled", "gallery.txt", for_reader=True
    ),
    Parameter("subjects", str, "FILE", "a table of the subjects, with their groups", "subjects.csv"),
    Parameter("by", str, "COLUMN", "split the results by a column of the subjects", "age_band"),
    COLUMNS,
    PRECISION,
    Parameter(
        "published",
        str,
        "NAME",
        "show the paper's numbers beside these",
        "technique-1",
        choices=("technique-1", "technique-2"),
    ),
    TITLE,
    SIMULATED,
    SEED,
)
