"""The results that the answer draws on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from recogstat.froc.comparisons import Comparison
from recogstat.froc.precision_recall import PrecisionRecall
from recogstat.froc.summaries import Summary
from recogstat.froc.thresholds import AtThreshold
from recogstat.report.findings.froc.question import Figures, Points
from recogstat.report.findings.froc.ranking import Ranking
from recogstat.report.findings.froc.reader_study import Studies


@dataclass(frozen=True)
class Evidence:
    """What the notebook has computed. Those that were not asked for are empty."""

    summaries: Mapping[str, Summary]
    points: Points
    figures: Figures
    ranking: Ranking
    precision_curves: Mapping[str, PrecisionRecall]
    comparisons: Sequence[Comparison]
    at_threshold: Mapping[str, AtThreshold]
    reader_studies: Studies
