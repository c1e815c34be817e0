"""The claims of the FROC paper. The notebook quotes each, above its check."""

from recogstat.report.findings.audit.claim import Claim

POSTERIOR, POWER_LAW = "froc/posterior.py", "froc/power_law.py"

CLAIMS = {
    "poisson": Claim(
        "False alarms are Poisson",
        POSTERIOR,
        "Stretched to ±1.96σ, the bars hold the true count in {independent:.0%} of simulated studies with independent "
        "false alarms. They hold it in {clustered:.0%} of those where false alarms cluster by image, with a variance "
        "{dispersion:.1f} times their mean.",
        "if false alarms do not cluster",
        "The FROC paper's error bars are too short where false alarms cluster: stretched to 95%, they hold the truth "
        "in {clustered:.0%} of simulated studies.",
    ),
    "binomial": Claim(
        "The detection bars suit any system",
        POSTERIOR,
        "Stretched to ±1.96σ, the bars hold the true probability in {independent:.0%} of simulated studies with "
        "independent targets, and in {unequal:.0%} of those where some images are harder than others.",
        "if targets are independent",
    ),
    "two axes": Claim(
        "The two axes can be treated apart",
        POSTERIOR,
        "Over simulated studies, the correlation between hits and false alarms is {apart:z.2f} where clutter only "
        "raises false alarms, and {linked:z.2f} where it also hides targets.",
        "if clutter does not hide targets",
    ),
    "few false alarms": Claim(
        "Few false alarms make their rate relatively certain",
        POSTERIOR,
        "With 4 false alarms the relative uncertainty in x is {across:.0%}. In y it is {up:.1%}.",
    ),
    "detection formulas": Claim(
        "The formulas for the detection probability",
        POSTERIOR,
        "{count} values were compared with numerical integration. At the paper's counts, "
        "σ is {formula:.7f} by its formula and {integrated:.7f} by integration.",
    ),
    "false alarm formulas": Claim(
        "The formulas for the false alarms",
        POSTERIOR,
        "{count} values were compared with numerical integration. At the paper's count, "
        "σ is {formula:.5f} by its formula and {integrated:.5f} by integration.",
    ),
    "logarithms": Claim(
        "The variances of the logarithms",
        POSTERIOR,
        "{count} values were compared with numerical integration, or with the limit. "
        "At the paper's counts, var log y is {log_y:.8f} and var log x is {log_x:.9f}.",
    ),
    "ends": Claim(
        "The bars keep a length at 0% and 100%",
        POSTERIOR,
        "With 10 of 10 targets found, the paper's σ is {sigma:.4f} and its rivals' is {rival:.4f}.",
    ),
    "targets needed": Claim(
        "Bars of 10% need about 100 targets",
        POSTERIOR,
        "Trying every count of hits, 2σ is first within 10% at {fewest} targets.",
    ),
    "many false alarms": Claim(
        "Many false alarms make their rate relatively certain",
        POSTERIOR,
        "At the paper's counts, the relative uncertainty is {across:.1%} in x and {up:.1%} in y. "
        "A quarter of the counts multiplies those by {growth:.2f}.",
    ),
    "each point": Claim(
        "Each point's bar can be derived on its own",
        POSTERIOR,
        "At four thresholds of simulated studies with independent events, the bars hold the truth {shares:.0%} of "
        "the time. The estimates at the last two have a correlation of {correlation:.2f}.",
    ),
    "rescoring": Claim(
        "The curve does not depend on the scale of the scores",
        "froc/curves.py",
        "Cubing {marks:,} simulated scores moves {moved} points of the curve.",
    ),
    "least squares": Claim(
        "Least squares fits a power law well",
        POWER_LAW,
        "On simulated studies of the paper's size with b = {truth}, the fit gives {mean:.3f} on average. On the first, "
        "its χ² is {fitted:.6f}, and a general minimizer finds {reference:.6f}.",
    ),
    "chevrons": Claim(
        "A power law fits the chevrons fairly well",
        POWER_LAW,
        "Our copy gives only the curve's last point: {hits} of {targets} targets, at {false_alarms:,} false alarms.",
    ),
    "often fails": Claim(
        "On other systems a power law often fails",
        POWER_LAW,
        "The paper names none of those systems. Every FROC report tests the law on its own data.",
    ),
}
