"""What this library claims of its own methods. None of it is counted as the papers'."""

from recogstat.report.findings.audit.claim import Claim

FORECASTS = "gallery/forecasting/forecasts.py"

CLAIMS = {
    "look-alikes": Claim(
        "Our forecast holds for any population",
        FORECASTS,
        "Among simulated near-twins, the true rank-1 of 10,000 subjects is {truth:.0%}. From 100 of them our forecast "
        "is off by {bias:+points} points on average, and its 95% interval holds the truth in {twins:.0%} of draws. On "
        "the other four populations, at five sizes, it does in {lowest:.0%} to {highest:.0%}. "
        "Among the near-twins, the pooled model is off by {pooled:+points}.",
        "without rare look-alikes",
        "From 100 simulated subjects to 10,000, our own forecast is off by {bias:points} points where each has "
        "near-twins that a small test seldom meets.",
    ),
    "open set": Claim(
        "Our open-set forecast holds at ten times the size",
        "gallery/forecasting/open_set_forecasts.py",
        "From {small:,} simulated subjects to 10,000, the share of {draws} draws whose interval holds the true miss "
        "rate is {shares:.0%}. Its thresholds, meant for 10% of false identifications, give {given:.1%}.",
        "without rare look-alikes",
    ),
    "intervals": Claim(
        "Our FROC intervals hold 95%",
        "froc/resampling.py",
        "At 2 false alarms an image, the share of simulated studies in which they hold the true detection probability "
        "is {shares:.0%}.",
        "if images are independent, or their groups are known",
        "Our FROC intervals hold the truth in only {hidden:.0%} of simulated studies whose images come in groups that "
        "are not declared.",
    ),
    "safe threshold": Claim(
        "Our safe threshold keeps its budget 95% of the time",
        "froc/thresholds.py",
        "The share of simulated studies in which its true rate is within a budget of 2 an image is {shares:.0%}. The "
        "threshold that just meets the budget on the test keeps it in at most {plain:.0%}.",
        "if images are independent, or their groups are known",
    ),
    "chi-square interval": Claim(
        "An interval for the power law can be read from its χ²",
        "froc/power_law.py",
        "That 95% interval holds the true exponent in {from_chi_square:.0%} of simulated studies, and χ² per degree "
        "of freedom averages {per_freedom:.2f}. The resampled interval, which reports give, holds it in "
        "{resampled:.0%}.",
        headline="An interval that we derive from the FROC paper's fit holds in {from_chi_square:.0%}, so reports "
        "do not answer with it.",
    ),
    "power-law test": Claim(
        "Our test rejects a true power law 5% of the time",
        "froc/power_law.py",
        "It rejects {true_law:.1%} of simulated studies in which the law is true, and {saturating:.0%} of those with a "
        "curve that saturates.",
    ),
    "faithful": Claim(
        "Our code computes the gallery paper's equations",
        "gallery/binomial.py",
        "{count} values of Eq. 3, Eq. 7 and the pooled model were compared with literal loops. The first is "
        "{ours:.7f} by the library and {loops:.7f} by the loops.",
    ),
    "exact": Claim(
        "Up to the observed size, our rank-1 is exact",
        "gallery/ranks.py",
        "At sizes 2, 4 and 7 it is {ours:.4f}. Listing every gallery gives {listed:.4f}.",
    ),
}
