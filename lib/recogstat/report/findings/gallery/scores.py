"""What the scores look like, and which non-mates come closest."""

from collections.abc import Mapping, Sequence

import numpy as np

from recogstat.gallery import plots
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope

HEADINGS = ("Probe's subject", "Gallery subject", "Score", "Score of the probe's mate")


def scores(scope: Scope, closest: Mapping[str, Sequence[tuple[str, str, float, float]]]) -> Finding:
    finding = Finding()
    for name, pairs in closest.items():
        system = scope.systems[name]
        if scope.several:
            finding.heading(name)
        caption = "Errors come from where the mates overlap each probe's best non-mate. The end bins hold all beyond."
        if not system.complete:
            caption += " A mate that is not in its list has no score to show."
        mates = system.sign * system.ranks.mate[np.isfinite(system.ranks.mate)]
        alt = "Histograms of mate and non-mate scores."
        if len(mates):
            alt += f" The median mate scores {np.median(mates):.3g}."
        finding.figure("scores", plots.distributions(system), caption, alt)
        finding.table(
            "highest-non-mates",
            "The closest non-mate pairs, one for each probe. A pair that scores like a mate, and does so in both "
            "directions, is often one subject enrolled twice.",
            [dict(zip(HEADINGS, pair)) for pair in pairs],
            dict.fromkeys(HEADINGS, "z.5g"),
        )
    return finding
