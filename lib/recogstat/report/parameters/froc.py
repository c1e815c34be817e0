"""The parameters of the FROC study."""

from recogstat.errors import LIMITS
from recogstat.report.parameters.parameter import ANY_NUMBER, COLUMNS, PRECISION, SEED, SIMULATED, TITLE, Parameter

PRESETS = ("luna16", "caltech", "kaist", "coco")  # named here too, so that --help need not import NumPy

PARAMETERS = (
    Parameter("detections", str, "FILE", "scored marks; name several to compare systems", "marks.csv", many=True),
    Parameter("targets", str, "FILE", "the true targets", "targets.csv"),
    Parameter("images", str, "FILE", "every image searched, unless the truth lists them", "images.csv"),
    Parameter("radius", float, "R", "a mark this near a target hits it", 6, for_reader=True),
    Parameter(
        "iou", float, "X", "a shape that overlaps a target this much hits it", 0.5, bounds=(0, 1), for_reader=True
    ),
    Parameter("ignore", str, "FILE", "regions where a mark is no false alarm", "regions.csv", for_reader=True),
    Parameter("area_km2", float, "A", "area of all the images together", 7.1, for_reader=True),
    Parameter("preset", str, "NAME", "a benchmark's rules", "luna16", choices=PRESETS, for_reader=True),
    Parameter(
        "second_marks",
        str,
        "RULE",
        "whether a second mark on a target counts as a false alarm",
        "drop",
        choices=("count", "drop"),
        for_reader=True,
    ),
    Parameter("group", str, "COLUMN", "which images belong together, to resample as one", "patient", for_reader=True),
    Parameter(
        "rates", float, "R,...", "false-alarm budgets: per km² if areas are known, else per image", [1, 10], many=True
    ),
    Parameter("threshold", float, "T", "a threshold that was chosen elsewhere, to judge", 0.8, bounds=ANY_NUMBER),
    Parameter("by", str, "COLUMN", "split the results by a column of the targets or images", "city"),
    Parameter("pictures", str, "DIR", "the images, named by their ids, to draw the marks on", "tiles", for_reader=True),
    Parameter("classes", str, "FILE", "names of YOLO's class ids: a list or a data.yaml", "data.yaml", for_reader=True),
    Parameter("crs", str, "NAME", "coordinate system of files that name none, or pixels", "EPSG:4326", for_reader=True),
    COLUMNS,
    Parameter("as_given", bool, "", "score files that seem not to line up", True, default=False, for_reader=True),
    PRECISION,
    Parameter(
        "resamples", int, "N", "resamples behind each interval", 5000, default=1000, bounds=(100, LIMITS["resamples"])
    ),
    Parameter("published", str, "NAME", "show the paper's numbers beside these", "chevrons", choices=("chevrons",)),
    TITLE,
    SIMULATED,
    SEED,
)
