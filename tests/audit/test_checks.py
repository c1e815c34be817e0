"""The audit's own tools, against values that can be worked out by hand."""

import numpy as np
import pytest

from recogstat import froc, gallery
from recogstat.audit import detectors, populations, references
from recogstat.audit.verdicts import Verdict, agree, coverage, judge
from recogstat.estimate import Estimate
from recogstat.froc.simulate import Study


def test_integration_gives_the_known_posteriors():
    uniform = references.binomial_likelihood(0, 0)
    assert (uniform.density(0.3), uniform.moment(2), uniform.variance()) == pytest.approx((1, 1 / 3, 1 / 12))
    exponential = references.poisson_likelihood(0)
    assert (exponential.moment(3), exponential.variance(np.log)) == pytest.approx((6, np.pi**2 / 6))


def test_the_minimizer_gives_ordinary_least_squares_where_x_is_exact():
    x, y = np.array([0.0, 1, 2]), np.array([0.0, 2, 1])
    assert references.least_chi_square(x, y, np.zeros(3), np.ones(3)) == pytest.approx(1.5)


def test_ranks_by_formula_and_by_listing():
    assert references.binomial_cmc(0.5, size=3, rank=2) == 0.75
    assert references.listed_cmc(1.5, np.array([1, 2]), size=3, rank=2, repeats=True) == 0.75
    assert references.listed_cmc(1.5, np.array([1, 2]), size=3, rank=2, repeats=False) == 1


@pytest.mark.parametrize("printed", [[0.906, 0.851, 0.808], [0.908, 0.858, 0.815]])
def test_the_pooled_model_can_give_both_tables(printed):
    sizes = [100, 500, 1005]
    scores = gallery.Scores.from_matrix(references.scores_that_pool_to(printed, sizes))
    assert gallery.forecast(scores, sizes, method="pooled").value.round(3).tolist() == printed


def test_no_scores_give_an_accuracy_that_rises():
    assert references.scores_that_pool_to([0.8, 0.9], [100, 500]) is None


def test_verdicts():
    assert judge(True, on_condition=False) is Verdict.HOLDS
    assert judge(False) is Verdict.FAILS
    assert judge(False, otherwise=Verdict.SLIP) is Verdict.SLIP
    assert agree([1, 2], [1, 2 + 1e-9]) and not agree([1, 2], [1, 2.00001]) and not agree([1, 1], [1])
    assert coverage([Estimate(1, 0, 2), Estimate(3, 2, 4), Estimate(np.nan, np.nan, np.nan)], 1) == pytest.approx(1 / 3)


def test_counts_are_those_of_the_curve_and_groups_can_be_hidden():
    repeats = detectors.repeat(Study(12), runs=2, seed=0, group_size=3)
    counts, curve = repeats.counts_at(2), froc.curve(repeats.runs[1])
    point = np.flatnonzero(curve.threshold >= -2)[-1]
    assert (counts.targets[1], counts.hits[1]) == (curve.targets, curve.hits[point])
    assert counts.false_alarms[1] == curve.false_alarms[point]
    assert repeats.runs[0].images["group"].n_unique() == 4
    assert "group" not in repeats.without_groups().runs[0].images


def test_a_population_s_errors_are_forecasts_less_the_truth():
    perfect = gallery.Scores.from_matrix(np.eye(100))
    population = populations.Population(perfect, dict.fromkeys(populations.SIZES, 0.9), [perfect, perfect])
    assert (population.bias("counting", 500), population.rmse("counting", 500)) == pytest.approx((0.1, 0.1))


def test_the_real_dispersion_that_the_notebook_quotes(reference):
    files = [reference / f"froc/naip_trees/{name}.csv" for name in ("detections", "targets", "images")]
    assert froc.dispersion(froc.match(*files, radius=6)) == pytest.approx(4.6, abs=0.05)
