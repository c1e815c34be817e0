"""Subgroups at one shared threshold."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from recogstat import froc
from recogstat.froc.simulate import Study


def by_site(sites):
    """Each site is a list of images, and each image its targets, hits and false alarms."""
    rows = [(site, *counts) for site, images in sites.items() for counts in images]
    site, targets, hits, alarms = zip(*rows)
    image = np.arange(len(rows))
    marks = {"image": np.repeat([image, image], [*hits, *alarms]), "hit": np.repeat([1, 0], [sum(hits), sum(alarms)])}
    images = {"image": image, "targets": targets, "site": site}
    return froc.Summary(froc.match(marks | {"score": np.ones(len(marks["hit"]))}, images=images))


def test_independent_events_get_the_likelihood_ratio_test():
    result = froc.by_subgroup(by_site({"a": [(50, 40, 30)], "b": [(60, 33, 12)]}), "site", 1)
    table = stats.chi2_contingency([[40, 10], [33, 27]], correction=False, lambda_="log-likelihood")
    assert result.p_value == pytest.approx(table.pvalue)
    assert result.rate_p_value == pytest.approx(stats.power_divergence([30, 12], lambda_="log-likelihood").pvalue)
    assert (result.lowest, result.worst, result.noisiest) == ("b", "b", "a")
    assert (result.groups["b"].detection_probability.value, result.groups["b"].rate.value) == (0.55, 12)


def test_p_values_allow_for_the_number_of_groups():
    sites = {"a": [(100, 60, 0)], "b": [(100, 70, 0)], "c": [(100, 70, 0)]}
    alone = stats.chi2_contingency([[60, 40], [140, 60]], correction=False, lambda_="log-likelihood").pvalue
    result = froc.by_subgroup(by_site(sites), "site", 1)
    assert result.groups["a"].p_value == result.p_value == pytest.approx(3 * alone)
    assert (result.lowest, result.worst, result.noisiest) == ("a", None, None)


def test_a_gap_that_a_few_images_make_is_not_beyond_chance():
    clustered = {"a": [(20, 20, 0)] * 7 + [(20, 0, 40)] * 3, "b": [(20, 20, 0)] * 9 + [(20, 0, 40)]}
    spread = {"a": [(20, 14, 12)] * 10, "b": [(20, 18, 4)] * 10}
    first, second = (froc.by_subgroup(by_site(sites), "site", 1) for sites in (clustered, spread))
    assert (first.lowest, first.worst, first.noisiest) == ("a", None, None)
    assert (second.lowest, second.worst, second.noisiest) == ("a", "a", "a")


def test_no_worst_group_on_a_handful_of_targets_or_among_equals():
    sites = {"tiny": [(1, 0, 0)] * 6, "a": [(10, 9, 0)] * 10, "b": [(10, 9, 0)] * 10, "empty": [(0, 0, 1)]}
    result = froc.by_subgroup(by_site(sites), "site", 1)
    assert result.lowest is result.worst is None
    assert result.groups["tiny"].few_targets and np.isnan(result.groups["tiny"].p_value)
    assert np.isnan(result.groups["empty"].detection_probability.value)


def test_a_list_that_is_sorted_by_subgroup_does_not_hide_their_differences():
    rng = np.random.default_rng(0)
    shares = {"a": 0.9, "b": 0.85, "c": 0.5, "d": 0.9, "e": 0.8}
    sites = {site: [(10, hits, 0) for hits in rng.binomial(10, share, 30)] for site, share in shares.items()}
    summary = by_site(sites)
    assert summary.units.kind == "runs"
    assert froc.by_subgroup(summary, "site", 1).worst == "c"


def test_equal_groups_seldom_differ():
    rng, alarms = np.random.default_rng(0), []
    for _ in range(150):
        matches = Study(60, clustering=1, difficulty=0.5).run(rng)
        labelled = replace(matches, image_labels={"site": pl.Series("site", rng.integers(6, size=60))})
        result = froc.by_subgroup(froc.Summary(labelled), "site", -8)
        alarms.append([result.p_value < 0.05, result.rate_p_value < 0.05])
    assert np.mean(alarms, axis=0).max() < 0.08


def test_classes_keep_their_own_false_alarms_and_other_groups_of_targets_share_them():
    targets = {"x": [0, 10, 20], "y": [0] * 3, "class": ["car", "car", "bus"], "size": ["small", "large", "large"]}
    marks = {"x": [0, 50, 60, 70], "y": [0] * 4, "score": [1] * 4, "class": ["car", "car", "bus", "bus"]}
    summary = froc.Summary(froc.match(marks, targets, radius=1))
    for by, alarms in (("class", {"car": 1, "bus": 2}), ("size", {"small": 3, "large": 3})):
        result = froc.by_subgroup(summary, by, 1)
        assert {label: group.false_alarms for label, group in result.groups.items()} == alarms
        assert {label: part.at_threshold(1).false_alarms for label, part in summary.subgroups(by).items()} == alarms
        assert result.shares_false_alarms == (by == "size")


def test_systems_are_paired_within_each_group():
    varied = [(10, hits, 0) for hits in (2, 9, 4, 8, 3, 10, 5, 7)]
    first = by_site({"a": varied, "b": varied})
    second = by_site({"a": [(10, hits - 2, 0) for _, hits, _ in varied], "b": varied})
    gaps = froc.subgroup_differences(first, second, "site", (1, 1))
    assert (gaps["a"].estimate.value, gaps["b"].estimate.value) == pytest.approx((0.2, 0))
    assert gaps["a"].p_value < 0.001 and gaps["b"].p_value == 1


def test_the_aerial_set_by_city(reference):
    folder = reference / "froc" / "naip_trees"
    images = pl.read_csv(folder / "images.csv").with_columns(city=pl.col("image").str.extract(r"(.*)_20\d\d"))
    summary = froc.Summary(froc.match(folder / "detections.csv", folder / "targets.csv", images, radius=6))
    result = froc.by_subgroup(summary, "city", summary.operating_points([500])[0].threshold)
    assert summary.units.kind == "images"
    assert result.lowest == "santa_monica"
    assert round(result.groups["palm_springs"].rate.value) == 745
