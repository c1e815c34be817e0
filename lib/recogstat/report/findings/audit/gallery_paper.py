"""The claims of Johnson, Sun and Bobick (2003). The notebook quotes each, above its check."""

from recogstat.report.findings.audit.claim import Claim

BINOMIAL = "gallery/binomial.py"

CLAIMS = {
    "tables": Claim(
        "Eq. 7 as printed gives Tables 1 and 2",
        BINOMIAL,
        "From 500 subjects to 1,005, Eq. 7 can fall by {most:.2f} points at most. The tables fall by {falls:.1f}. "
        "On scores made for the purpose, the pooled model gives {pooled:.1%}, where Table 1 has {printed:.1%}.",
        headline="The gallery paper's Eq. 7, without interpolation, cannot give that paper's tables.",
    ),
    "counting": Claim(
        "Eq. 7 forecasts accuracy in larger galleries",
        BINOMIAL,
        "At 1,005 simulated subjects, its mean error in points is {bias:+points}.",
        "for an accurate system with one scale of scores",
        "From 100 simulated subjects to 1,005, Eq. 7's forecast is off by up to {worst:points} points.",
    ),
    "interpolation": Claim(
        "Interpolation makes up for a coarse count",
        BINOMIAL,
        "At 1,005 simulated subjects, interpolation is at or above counting in {above} of {draws} draws. It changes "
        "the root mean squared error, in points, by {change:+points}.",
        "where counting errs low",
    ),
    "one mate set": Claim(
        "All subjects' mate scores can be pooled",
        BINOMIAL,
        "Both systems rank every mate first. Eq. 7 gives {level:.0%} where the probes' scores are level, and "
        "{shifted:.0%} where each probe's are shifted.",
        "if probes share one scale of scores",
    ),
    "pooling underestimates": Claim(
        "Pooling the non-mates underestimates accuracy",
        BINOMIAL,
        "At 1,005 simulated subjects, the pooled model's mean error in points is {bias:+points}.",
        "where probes' scores differ in level",
    ),
    "direction": Claim(
        "A is the chance that the mate scores higher",
        BINOMIAL,
        "For a perfect system, Eq. 4 gives {as_worded:.0%} with A as worded, and Eq. 7 gives {as_counted:.0%}.",
    ),
    "error columns": Claim(
        "The tables' error columns",
        "data/published.toml",
        "{right} of the {count} errors are the estimate less the actual figure. The furthest is in Table {table}: "
        "{estimate} − {actual} is {difference:+.1f}, printed as {printed:+.1f}.",
    ),
    "binomial ranks": Claim(
        "A mate's rank is binomial",
        BINOMIAL,
        "In a gallery of 4, the chances of ranks 1, 2 and 3 or better are {formula:.4f} by Eq. 1, and {listed:.4f} by "
        "listing every gallery.",
    ),
    "pooling lowers": Claim(
        "Pooling the non-mates lowers the estimate",
        BINOMIAL,
        "The pooled estimate is at or under Eq. 7's in {lower:,} of {count:,} simulated forecasts.",
    ),
    "decay": Claim(
        "Accuracy falls as the gallery grows",
        "gallery/ranks.py",
        "From 100 simulated subjects to 10,000, rank-1 falls by this many points: {falls:points}.",
    ),
    "random variable": Claim(
        "Measured accuracy varies from gallery to gallery",
        "gallery/ranks.py",
        "Over simulated galleries of 100 with a mean rank-1 of {mean:.0%}, the standard deviation is {spread:points} "
        "points. The paper's two galleries of 100 differ by {printed:.1f}.",
    ),
    "feret": Claim(
        "The estimates were very close on FERET",
        BINOMIAL,
        "The scores are not available. The printed error at 1,005 subjects is {error:+.1f} points, from one draw of "
        "100 probes, whose standard error at that accuracy is {standard_error:points} points.",
    ),
}
