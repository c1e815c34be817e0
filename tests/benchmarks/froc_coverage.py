"""How often the FROC intervals hold a known truth, on simulated studies. Prints Markdown tables."""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np

from recogstat import froc
from recogstat.froc import posterior
from recogstat.froc.matching.conventions import CPM_RATES, MISS_RATES
from recogstat.froc.simulate import Study

RATES = np.array([0.125, 0.5, 2, 8])
CONDITIONS = {
    "independent": {},
    "clustered": {"clustering": 0.5},
    "unequal": {"difficulty": 0.3},
    "both": {"clustering": 0.5, "difficulty": 0.3},
}


def holds(estimate, truth):
    return (estimate.low <= truth) & (truth <= estimate.high)


def equal_rival(study, matches, rng, one_scene):
    """Another system with the same true curve: its own false alarms, and half the targets' scores drawn anew."""
    other, scores = study.run(rng, one_scene), matches.targets["score"].copy()
    half = np.flatnonzero(rng.random(len(scores)) < 0.5)
    scores[half] = -study.rate_at(rng.random(len(half)))
    return replace(matches, marks=other.marks, targets=matches.targets | {"score": scores})


def trial(study, rng, one_scene):
    matches = study.run(rng, one_scene)
    summary, curve = froc.Summary(matches), froc.curve(matches)
    seen = dict(
        zip((f"P at {rate:g}" for rate in RATES), holds(summary.detection_probability(RATES), study.truth(RATES)))
    )
    if not matches.has_area:
        seen["CPM"] = holds(summary.cpm(), study.truth(np.array(CPM_RATES)).mean())
        miss = np.exp(np.log1p(-study.truth(np.array(MISS_RATES))).mean())
        seen["miss rate"] = holds(summary.log_average_miss_rate(), miss)
    (pair,) = froc.compare([matches, equal_rival(study, matches, rng, one_scene)], [2])
    seen["difference at 2"] = holds(pair.detection_probability.estimate[0], 0)
    law = froc.fit_power_law(matches)
    if study.exponent is not None:
        seen["b"] = holds(law.exponent, study.exponent)
        seen["a"] = holds(law.intercept, np.log(study.truth(1.0)))
        seen["paper: b"] = holds(law.paper_exponent, study.exponent)
    # The paper's bars belong to a fixed threshold, here the one whose true rate is 2, and are stretched to 95%.
    point = np.count_nonzero(curve.threshold >= -2) - 1
    hits, alarms = curve.hits[point], curve.false_alarms[point]
    seen["paper: P"] = abs(hits / curve.targets - study.truth(2.0)) <= 1.96 * posterior.detection_sigma(
        hits, curve.targets
    )
    seen["paper: rate"] = abs(alarms - 2 * study.images) <= 1.96 * posterior.false_alarm_sigma(alarms)
    seen["law rejected"] = law.p_value < 0.05
    return seen


def table(runs, **law):
    for number, (images, one_scene) in enumerate([(10, False), (30, False), (200, False), (100, True)]):
        for index, (name, condition) in enumerate(CONDITIONS.items()):
            study, rng, tally = (
                Study(images, **law, **condition),
                np.random.default_rng([images, index]),
                defaultdict(list),
            )
            for _ in range(runs):
                for what, held in trial(study, rng, one_scene).items():
                    tally[what].append(held)
            if number == index == 0:
                columns = list(tally)
                print("| Images | Condition | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 2) + "|")
            cells = [f"{100 * np.mean(tally[what]):.1f}" if what in tally else "" for what in columns]
            print(f"| {'1 scene' if one_scene else images} | {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print("A true power law (simulated)\n")
    table(runs)
    print("\nA saturating curve (simulated)\n")
    table(runs, exponent=None, last_probability=0.92)
