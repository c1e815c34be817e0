"""The parameters of the FROC study."""

from recogstat.errors import LIMITS
from recogstat.report.parameters.parameter import ANY_NUMBER, COLUMNS, PRECISION, SEED, SIMULATED, TITLE, Parameter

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
    Parameter("preset", str, "NAME", "a benchmark's rules", "luna16", choices=("luna16", "caltech"), for_reader=True),
    Parameter(
        "rates", float, "R,...", "false-alarm budgets: per km² if areas are known, else per image", [1, 10], many=True
    ),
    Parameter("threshold", float, "T", "a threshold that was chosen elsewhere, to judge", 0.8, bounds=ANY_NUMBER),
    Parameter("by", str, "COLUMN", "split the results by a column of the targets or images", "city"),
    Parameter("pictures", str, "DIR", "the images, named by their ids, to draw the marks on", "tiles"),
    COLUMNS,
    PRECISION,
    Parameter(
        "resamples", int, "N", "resamples behind each interval", 5000, default=1000, bounds=(100, LIMITS["resamples"])
    ),
    Parameter("published", str, "NAME", "show the paper's numbers beside these", "chevrons", choices=("chevrons",)),
    TITLE,
    SIMULATED,
    SEED,
)
