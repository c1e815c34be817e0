"""How often the FROC intervals hold a known truth, and how often the tests cry wolf. Prints Markdown tables.

All studies are simulated, but for those of the tables `real` and `halves`, which need RECOGSTAT_REFERENCE_DATA.
"""

import argparse
import os
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import froc_designs as designs
import numpy as np
from froc_checks import curve_checks, difference_check, holds, paper_checks, precision_checks, threshold_checks

from recogstat import froc
from recogstat.froc.simulate import Study

CONDITIONS = {
    "independent": {},
    "both": {"clustering": 0.5, "difficulty": 0.3},
    "strong": {"clustering": 1.5, "difficulty": 0.5},
}
LARGE = 40_000  # images, whose figure stands for the truth where no formula gives it


def curves(**law):
    def trial(study, one_scene, rng, options):
        matches = study.run(rng, one_scene)
        seen = curve_checks(study, froc.Summary(matches, **options))
        seen |= difference_check(study, matches, study.run(rng, one_scene), rng, options)
        return seen | paper_checks(study, matches, options)

    for images, name in product((10, 30, 200, "1 scene"), ("independent", "both")):
        one_scene = images == "1 scene"
        study = Study(100 if one_scene else images, **law, **CONDITIONS[name])
        yield {"Images": images, "Condition": name}, partial(trial, study, one_scene)


def thresholds():
    def trial(study, rng, options):
        return threshold_checks(study, froc.Summary(study.run(rng), **options))

    for images, name in product((10, 30, 200), ("independent", "both", "strong")):
        yield {"Images": images, "Condition": name}, partial(trial, Study(images, **CONDITIONS[name]))


def groups():
    def trial(count, sizes, condition, rng, options):
        drawn = designs.GROUP_SIZES[sizes](rng, count)
        study, matches = designs.grouped(rng, drawn, targets=3, exponent=None, last_probability=0.92, **condition)
        summary = froc.Summary(matches, **options)
        seen = curve_checks(study, summary) | threshold_checks(study, summary)
        return {key: seen[key] for key in seen if key not in ("P at 0.125", "plain at 4")}

    for count, sizes, name in product((10, 30), designs.GROUP_SIZES, ("both", "strong")):
        yield {"Groups": count, "Sizes": sizes, "Condition": name}, partial(trial, count, sizes, CONDITIONS[name])


def runs():
    def videos(count, sizes, **condition):
        def make(rng):
            study, matches = designs.grouped(rng, sizes(rng, count), targets=2, **condition)
            return study, designs.without_groups(matches)

        return make

    def trial(make, rng, options):
        study, matches = make(rng)
        summary = froc.Summary(matches, **options)
        seen = curve_checks(study, summary) | threshold_checks(study, summary)
        kept = {key: seen[key] for key in ("P at 2", "CPM", "fixed: rate", "safe at 4")}
        return {"runs found": summary.units.kind == "runs"} | kept

    both = CONDITIONS["both"]
    studies = {
        "50 independent images": videos(50, lambda rng, count: np.ones(count, int), **both),
        "500 independent images": videos(500, lambda rng, count: np.ones(count, int), **CONDITIONS["strong"]),
        "200 pairs": videos(200, lambda rng, count: np.full(count, 2), **both),
        "30 patients of 6": videos(30, designs.GROUP_SIZES["equal"], **both),
        "30 patients of 6, alike in difficulty only": videos(30, designs.GROUP_SIZES["equal"], difficulty=0.3),
        "16 videos of 10 to 60": videos(16, lambda rng, count: rng.integers(10, 61, count), **both),
        "100 frames, drifting over 3": partial(designs.drifting, shape=(100,), memory=3),
        "600 frames, drifting over 10": partial(designs.drifting, shape=(600,), memory=10),
        "20 by 20 tiles, drifting over 1.5": partial(designs.drifting, shape=(20, 20), memory=1.5),
    }
    for name, make in studies.items():
        yield {"Study": name}, partial(trial, make)


def subgroups():
    def trial(images, home, count, condition, rng, options):
        matches = Study(images, **condition).run(rng)
        frequency = 1 / np.arange(1, count + 1)
        labels = rng.choice(count, matches.counts[home], p=frequency / frequency.sum())
        labelled = designs.labelled(matches, home, labels)
        equal = froc.by_subgroup(froc.Summary(labelled, **options), "kind", -8)
        # The second group is made to lose two in five of its hits.
        in_second = (labels[matches.targets["image"]] if home == "images" else labels) == 1
        scores = np.where(in_second & (rng.random(len(in_second)) < 0.4), np.nan, matches.targets["score"])
        worse = replace(labelled, targets=matches.targets | {"score": scores})
        return {
            "equal: P differs": equal.p_value < 0.05,
            "equal: rate differs": equal.rate_p_value < 0.05,
            "equal: worst named": equal.worst is not None,
            "one worse: P differs": froc.by_subgroup(froc.Summary(worse, **options), "kind", -8).p_value < 0.05,
        }

    layouts = [(50, "images", 2), (50, "images", 5), (300, "images", 20), (50, "targets", 3), (300, "targets", 40)]
    for (images, home, count), name in product(layouts, ("independent", "strong")):
        labels = {"Images": images, "Subgroups": f"{count} of {home}", "Condition": name}
        yield labels, partial(trial, images, home, count, CONDITIONS[name])


def precision():
    def trial(design, images, truths, rng, options):
        summaries = [froc.Summary(each, **options) for each in design.run_pair(rng, images, weaker(design))]
        (pair,) = froc.compare_summaries(summaries, [1])
        true_gap = truths[0].average_precision().value - truths[1].average_precision().value
        return precision_checks(summaries[0], truths[0]) | {
            "difference": holds(pair.average_precision.estimate, true_gap)
        }

    def weaker(design):
        return replace(design, separation=design.separation - 0.5)

    studies = [
        (100, designs.Classes(targets=1.5, false_alarms=5)),
        (100, designs.Classes(classes=2, targets=3, limits=10)),
        (100, designs.Classes(classes=10, targets=2, separation=2.5, recall=0.9)),
        (100, designs.Classes(classes=25, targets=3, false_alarms=15, rarity=0.6)),
        (100, designs.Classes(classes=70, targets=6, false_alarms=5, rarity=1.1)),
        (400, designs.Classes(classes=15, targets=2, false_alarms=6, rarity=1.3)),
    ]
    for images, design in studies:
        large = design.run_pair(np.random.default_rng(0), LARGE, weaker(design))
        truths = [froc.Summary(each, resamples=100) for each in large]
        labels = {"Images": images, "Classes": design.classes, "Targets an image": design.targets}
        yield labels | {"IoU limits": design.limits}, partial(trial, design, images, truths)


def readers():
    truth = froc.reader_study(designs.readings(np.random.default_rng(0), LARGE // 2, 100, 1)).averages["m0"].value

    def trial(cases, count, modalities, design, rng, options):
        systems = designs.readings(rng, cases, count, modalities)
        if design == "one reading missing":
            systems = systems[1:]
        if design == "other readers in each":
            systems = [each for each in systems if int(each.reader[1:]) % modalities == int(each.modality[1:])]
        study = froc.reader_study(systems)
        return {"mean wAFROC": holds(study.averages["m0"], truth), "equal: modalities differ": study.p_value < 0.05}

    layouts = [(100, 5, 2, "complete"), (60, 3, 2, "complete"), (100, 4, 3, "complete")]
    layouts += [(100, 5, 3, "one reading missing"), (100, 8, 2, "other readers in each")]
    for layout in layouts:
        yield dict(zip(("Cases", "Readers", "Modalities", "Design"), layout)), partial(trial, *layout)


def areas():
    def trial(study, truth, rng, options):
        summary = froc.Summary(study.run(rng), **options)
        return {"wAFROC": holds(summary.wafroc(), truth[0]), "case AUC": holds(summary.case_auc(), truth[1])}

    for images, last_rate in product((30, 200), (0.1, 2)):
        study = Study(images, targets=0.8, last_rate=last_rate, last_probability=0.9, **CONDITIONS["both"])
        large = froc.Summary(replace(study, images=5 * LARGE).run(np.random.default_rng(0)))
        truth = large.wafroc().value, large.case_auc().value
        yield {"Images": images, "True wAFROC": f"{truth[0]:.2f}"}, partial(trial, study, truth)


def reference_folder():
    return Path(os.environ["RECOGSTAT_REFERENCE_DATA"]) / "froc"


def aerial_trees():
    files = [reference_folder() / "naip_trees" / f"{name}.csv" for name in ("detections", "targets", "images")]
    return froc.match(*files, radius=6)


def real():
    """Images are drawn with replacement from a real study, which thus stands for the truth."""
    folder = reference_folder()
    studies = {
        "aerial trees": (aerial_trees(), 48, 500),
        "KAIST": (froc.match(folder / "kaist/MLPD_result.json", folder / "kaist/targets_reasonable.json"), 200, 0.1),
        "COCO sample": (froc.match(folder / "coco100/results.json", folder / "coco100/instances.json"), 100, 0.5),
    }

    def trial(matches, images, budget, truth, rng, options):
        drawn = designs.redrawn(matches, rng.integers(matches.images.height, size=images))
        summary = froc.Summary(drawn, **options)
        (point,) = summary.operating_points([budget])
        return precision_checks(summary, truth) | {
            "safe": truth.at_threshold(point.safe_threshold).rate.value <= budget,
            "plain": truth.at_threshold(point.threshold).rate.value <= budget,
        }

    for name, (matches, images, budget) in studies.items():
        whole = designs.redrawn(matches, np.tile(np.arange(matches.images.height), 20))
        labels = {"Study": name, "Images": images, "Budget": f"{budget:g} {matches.unit}"}
        yield labels, partial(trial, matches, images, budget, froc.Summary(whole, resamples=100))


def halves():
    """A threshold is chosen on half of the aerial tiles, and tried on the other half and on them all."""
    matches = aerial_trees()
    whole = froc.Summary(matches)

    def trial(budget, rng, options):
        labelled = designs.labelled(matches, "images", rng.permutation(matches.images.height) % 2)
        chosen_on, held_out = froc.Summary(labelled, **options).subgroups("kind").values()
        (point,) = chosen_on.operating_points([budget])
        return {
            "plain, other half": held_out.at_threshold(point.threshold).rate.value <= budget,
            "safe, other half": held_out.at_threshold(point.safe_threshold).rate.value <= budget,
            "safe, all tiles": whole.at_threshold(point.safe_threshold).rate.value <= budget,
            "cost in points": point.safe_cost,
        }

    for budget in (200, 500, 2000):
        yield {"Budget per km²": budget}, partial(trial, budget)


TABLES = {
    "power-law": curves,
    "saturating": partial(curves, exponent=None, last_probability=0.92),
    "thresholds": thresholds,
    "groups": groups,
    "runs": runs,
    "subgroups": subgroups,
    "precision": precision,
    "areas": areas,
    "readers": readers,
    "real": real,
    "halves": halves,
}


def print_table(rows, runs, resamples):
    """Each row is its labels and a trial, which says of one simulated study which checks came true."""
    columns = None
    for labels, trial in rows:
        rng = np.random.default_rng(zlib.crc32(str(labels).encode()))
        tally = defaultdict(list)
        for seed in range(runs):
            for check, outcome in trial(rng, {"resamples": resamples, "seed": seed}).items():
                tally[check].append(outcome)
        cells = labels | {check: f"{100 * np.mean(outcomes):.1f}" for check, outcomes in tally.items()}
        if columns is None:
            columns = list(cells)
            print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
        print("| " + " | ".join(str(cells.get(column, "")) for column in columns) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), help=f"some of {', '.join(TABLES)}")
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--resamples", type=int, default=400)
    arguments = parser.parse_args()
    for table in arguments.tables:
        print(f"\n{table}\n")
        print_table(TABLES[table](), arguments.runs, arguments.resamples)
