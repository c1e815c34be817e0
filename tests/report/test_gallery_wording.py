"""Sentences of the gallery report that real scores seldom bring about, from results that are made up for them."""

import numpy as np
import pytest

from recogstat.estimate import Difference, Estimate
from recogstat.gallery import Scores, largest_gallery
from recogstat.gallery.backtesting import Backtest, Trial
from recogstat.gallery.comparisons import Comparison
from recogstat.gallery.forecasting.differences import ForecastComparison
from recogstat.gallery.forecasting.planning import Plan
from recogstat.gallery.retrieval import RetrievalComparison
from recogstat.read_log import ReadLog
from recogstat.report.findings import gallery as findings
from recogstat.report.findings.gallery.comparisons import Pair, verdict
from recogstat.report.findings.gallery.forecasts import growth


@pytest.fixture(scope="module")
def scope(simulated_scores):
    return findings.Scope({"a": Scores.from_matrix(simulated_scores(100))})


@pytest.fixture(scope="module")
def two(scope):
    return findings.Scope(dict.fromkeys("ab", scope.systems["a"]))


def backtest(**trials):
    methods = {name: Trial(np.zeros(3), *figures) for name, figures in trials.items()}
    return {"a": Backtest(50, 50, 100, 0.5, 3, methods)}


@pytest.mark.parametrize(
    ("bias", "coverage", "warning"),
    [
        (0.04, 0.9, ""),
        (-0.04, 0.9, ""),
        (0.06, 1, "6.0 points too high"),
        (-0.06, 1, "6.0 points too low"),
        (0.01, 0.8, "held 80% of the time"),
    ],
)
def test_a_poor_back_test_is_a_warning(scope, bias, coverage, warning):
    warnings = findings.backtests(scope, backtest(tail=(bias, 0.07, coverage))).warnings
    assert [warning in each for each in warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("rmse", "says"),
    [(0.02, "that of “Pooled non-mates”, 2.0"), (0.02996, "No other method had"), (0.04, "No other method had")],
)
def test_a_back_test_names_a_method_that_did_better(scope, rmse, says):
    assert says in findings.backtests(scope, backtest(tail=(0, 0.03, 1), pooled=(0, rmse, np.nan))).text


@pytest.mark.parametrize(
    ("margins", "says"),
    [
        ((0.08, 0.07, 0.03), "Probes matter more"),
        ((0.08, 0.03, 0.02), "The gallery matters more"),
        ((0.08, 0.06, 0.04), "about equally"),
        ((0.08, 0.06, 0.04), "would take probes from about 1,200 subjects"),
        ((0.01, 0.01, 0.005), "already within ±2 points"),
    ],
)
def test_what_a_plan_advises(scope, margins, says):
    plan = Plan(1234, 2000, [(100, 100, margin) for margin in margins])
    assert says in findings.plans(scope, {"a": plan}, 0.02).text


def difference(value, p_value):
    value = np.array(value)
    return Difference(Estimate(value, value - 0.01, value + 0.01), np.array(p_value))


def observed(sign):
    return Comparison("a", "b", 100, 100, [1], difference([sign * 0.1], [0.001]), np.array([10]), 0.001)


@pytest.mark.parametrize(("sign", "first", "second"), [(1, "a", "b"), (-1, "b", "a")])
def test_a_verdict_names_the_measure_on_which_the_other_system_wins(two, sign, first, second):
    def by_map(value, p_value):
        retrieval = RetrievalComparison("a", "b", 100, [], difference([], []), difference(sign * value, p_value))
        return verdict(two, Pair(observed(sign), None, retrieval))

    assert f"In mAP, {second} is ahead by 5.0 points (+4.0 to +6.0" in by_map(-0.05, 0.01)
    assert by_map(-0.05, 0.01).startswith(f"{first} leads {second}, but")
    assert by_map(0.05, 0.01).startswith(f"{first} is better than {second}")
    assert by_map(-0.05, 0.2).startswith(f"{first} is better than {second}")


@pytest.mark.parametrize(("sign", "second"), [(1, "b"), (-1, "a")])
@pytest.mark.parametrize(("p_value", "says"), [(0.01, "is forecast to change"), (0.3, "may change")])
def test_a_verdict_says_where_the_order_changes(two, sign, second, p_value, says):
    accuracy = difference([sign * 0.1, -sign * 0.05], [0.001, p_value])
    forecast = ForecastComparison("a", "b", sizes=[100, 5000], subjects=100, accuracy=accuracy, crossing=1234)
    said = verdict(two, Pair(observed(sign), forecast, None))
    assert f"Their order {says} at about 1,200 subjects: among 5,000, the forecast puts {second} ahead by 5.0" in said


@pytest.mark.parametrize(
    ("target", "says"), [(0.4, "is at least 40% up to the observed size"), (0.6, "too short to show")]
)
def test_a_target_that_short_lists_cannot_place(target, says):
    lists = Scores.from_candidates([1, 2], [[1, 7], [8, 9]], [[0.9, 0.4], [0.5, 0.3]], enrolled=1000)
    assert says in growth(findings.Scope({"a": lists}), "a", target, largest_gallery(lists, target))


def test_a_note_on_one_system_names_it():
    def logged(*notes):
        return Scores(Scores.from_matrix(np.eye(3)).compared, log=ReadLog(notes=notes))

    text = findings.inputs(findings.Scope({"a": logged("Of both."), "b": logged("Of both.", "Of one.")})).text
    assert text.endswith("\nOf both.\nb: Of one.")


@pytest.mark.parametrize(
    ("observed", "asked", "wanted", "main"),
    [
        (40, None, [100, 1000], 100),
        (517, None, [1000, 10_000], 10_000),
        (517, [50_000, 100, 10**6], [100, 50_000, 10**6], 50_000),
        (517, [100, 200], [100, 200], 200),
        (517, [10**6, 10**7], [10**6, 10**7], 10**6),
    ],
)
def test_the_sizes_of_a_report(simulated_scores, observed, asked, wanted, main):
    scope = findings.Scope({"a": Scores.from_matrix(simulated_scores(observed))}, asked)
    assert (scope.wanted, scope.main_size) == (wanted, main)
