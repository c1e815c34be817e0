"""The statistics that follow matching, each at its usual size and at ten times that. All inputs are simulated."""

from dataclasses import replace

import froc_designs as designs
import numpy as np
import polars as pl
from measure import of_function, row

from recogstat import froc
from recogstat.froc.simulate import Study


def fresh_summary(matches):
    """Of a copy, so that nothing is remembered from the last repeat."""
    return froc.Summary(replace(matches))


def precision_interval(_):
    """The peer is what a user would write: a bootstrap of images around scikit-learn's AP."""
    from sklearn.metrics import average_precision_score

    def bootstrap(marks, images):
        rng = np.random.default_rng(0)
        scores = []
        for _ in range(300):
            weights = np.bincount(rng.integers(images, size=images), minlength=images)[marks["image"]]
            scores.append(average_precision_score(marks["outcome"], marks["score"], sample_weight=weights))
        return np.quantile(scores, [0.025, 0.975])

    for images in (100, 1000):
        matches = designs.Classes(recall=1).run(np.random.default_rng(0), images)
        ours, cost = of_function(lambda m=matches: fresh_summary(m).average_precision())
        limits, theirs = of_function(lambda m=matches, n=images: bootstrap(m.marks, n), repeats=1)
        assert np.allclose([ours.low, ours.high], limits, atol=0.015)
        row(f"AP with its interval, {images:,} images", cost, "300 bootstraps of scikit-learn", theirs)


def classes(_):
    def by_class(matches):
        summary = fresh_summary(matches)
        rates = froc.usual_rates(matches)
        curves = [(each.operating_points(rates), each.cpm()) for each in summary.subgroups("class").values()]
        return summary.average_precision(), froc.by_subgroup(summary, "class", 1), curves

    for images in (500, 5000):
        matches = designs.Classes(classes=80, false_alarms=94, limits=10).run(np.random.default_rng(0), images)
        matches = replace(matches, target_labels={"class": pl.Series("class", matches.targets["class"])})
        (precision, breakdown, _), cost = of_function(lambda m=matches: by_class(m), repeats=1)
        assert precision.value == froc.average_precision(matches)
        assert sum(group.targets for group in breakdown.groups.values()) == matches.counts["targets"]
        row(f"AP intervals, curves and tests for 80 classes, {100 * images:,} marks", cost)


def case_auc(_):
    from sklearn.metrics import roc_auc_score

    def by_hand(matches):
        highest = np.full(matches.images.height, -1e9)
        np.maximum.at(highest, matches.marks["image"], matches.marks["score"])
        return roc_auc_score(np.isin(np.arange(len(highest)), matches.targets["image"]), highest)

    for images in (1000, 10_000):
        summary = froc.Summary(Study(images, targets=0.7, last_rate=2).run(np.random.default_rng(0)))
        ours, cost = of_function(summary.case_auc)
        value, theirs = of_function(lambda s=summary: by_hand(s.matches))
        assert np.isclose(ours.value, value)
        row(f"Case-level AUC with its interval, {images:,} cases", cost, "scikit-learn, with no interval", theirs)


def reader_study(_):
    for cases in (200, 2000):
        systems = designs.readings(np.random.default_rng(0), cases, readers=10, modalities=2)
        study, cost = of_function(lambda s=systems: froc.reader_study(s))
        assert study.values[0, 0] == froc.Summary(systems[0]).wafroc().value
        row(f"Obuchowski-Rockette test, 10 readers, {cases:,} cases", cost)


def fates(_):
    for images in (5000, 50_000):
        matches = Study(images).run(np.random.default_rng(0))
        table, cost = of_function(lambda m=matches: froc.fates(m, -2))
        assert table.height == matches.counts["detections"] + matches.counts["targets"]
        row(f"The fates of {table.height:,} marks and targets", cost)


BENCHMARKS = (precision_interval, classes, case_auc, reader_study, fates)
