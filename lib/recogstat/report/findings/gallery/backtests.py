"""How the forecasts did when they were tried on small draws from the user's own scores."""

from collections.abc import Mapping, Sequence

from recogstat.gallery import plots
from recogstat.gallery.backtesting import Backtest, backtest_obstacle
from recogstat.gallery.forecasting.open_set_backtest import OpenSetBacktest
from recogstat.report.findings.blocks import Format
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.wording import off_by, rate, signed, small_share
from recogstat.words import points

METHODS = {
    "tail": "This forecast",
    "counting": "Counting",
    "interpolated": "Interpolated counting",
    "pooled": "Pooled non-mates",
    "forecast": "This forecast",
    "usual_rule": "Usual rule",
}
FORMATS: dict[str, Format] = {"Bias (points)": signed, "RMSE (points)": points, "Interval held": ".0%"}
LEAST_COVERAGE, MOST_BIAS = 0.85, 0.05  # past these, the reader is warned


def backtests(scope: Scope, tests: Mapping[str, Backtest]) -> Finding:
    finding = Finding()
    for name, scores in scope.systems.items():
        test = tests.get(name)
        finding.record(name, backtest=test)
        if name not in scope.detailed or scores.at_chance:
            continue
        if test is None:
            finding.say(scope.about(name, f"The forecast cannot be tested here. {backtest_obstacle(scores)}"))
            continue
        show_backtest(finding, scope, name, test)
        trial = test.methods.get("tail")
        if trial and name in scope.forecastable:
            finding.warn(scope.about(name, poor_forecast("forecast", trial.bias, trial.coverage)))
    if scope.others:
        trials = {name: test.methods["tail"] for name, test in tests.items() if "tail" in test.methods}
        rows = [{"System": name} | errors(each.bias, each.rmse, each.coverage) for name, each in trials.items()]
        caption = "The forecast's back-test for every system. Those not shown in detail had fewer draws."
        finding.table("backtests", caption, rows, FORMATS)
    return finding


def show_backtest(finding: Finding, scope: Scope, name: str, test: Backtest) -> None:
    finding.say(
        f"We drew {test.draws} random galleries of {scope.counted(test.small)} from the scores{scope.of(name)}, and "
        f"used each to forecast rank-1 among all {test.size:,}, which is {test.truth:.1%}.",
        outcome(test),
        best_method(test),
    )
    if not test.methods:
        return
    caption = "Each dot is one draw, and each black bar is a method's mean error."
    finding.figure("backtest", plots.backtest_errors(test, METHODS), caption, outcome(test))
    caption = (
        f"The back-test reaches {test.size / test.small:.1f} times its gallery's size. "
        "The draws are part of the set that they are judged on, which flatters every method a little."
    )
    if set(test.methods) != {"tail"}:
        caption += " The other methods are the published ones, described below. They give no interval."
    rows = [
        {"Method": METHODS[method], "Draws": len(trial.errors)} | errors(trial.bias, trial.rmse, trial.coverage)
        for method, trial in test.methods.items()
    ]
    finding.table("backtest", caption, rows, FORMATS)


def errors(bias: float, rmse: float, coverage: float) -> dict[str, float]:
    return {"Bias (points)": bias, "RMSE (points)": rmse, "Interval held": coverage}


def outcome(test: Backtest) -> str:
    trial = test.methods.get("tail")
    if trial is None:
        return "No draw held enough to forecast from."
    return (
        f"The forecast was {off_by(trial.bias)} on average, with a root mean square error (RMSE) of "
        f"{points(trial.rmse)}, and its interval held the actual figure in {trial.coverage:.0%} of draws."
    )


def best_method(test: Backtest) -> str:
    if not set(test.methods) - {"tail"}:
        return ""
    rmse = {method: points(trial.rmse) for method, trial in test.methods.items()}
    best = min(test.methods, key=lambda method: test.methods[method].rmse)
    if rmse[best] == rmse.get("tail"):
        return "No other method had a smaller RMSE."
    return f"The smallest RMSE is that of “{METHODS[best]}”, {rmse[best]}."


def poor_forecast(what: str, bias: float, coverage: float) -> str:
    if coverage >= LEAST_COVERAGE and abs(bias) <= MOST_BIAS:
        return ""
    return (
        f"In the back-test the {what} was {off_by(bias)} on average, and its interval held "
        f"{coverage:.0%} of the time. Treat it with care; a larger test would make it safer."
    )


def open_set_backtests(scope: Scope, tests: Mapping[str, Sequence[OpenSetBacktest | None]]) -> Finding:
    """Each system's tests are at the scope's `backtested_fpirs`."""
    finding = Finding()
    for name in scope.systems:
        made = [test for test in tests.get(name, []) if test]
        finding.record(name, open_set_backtests=made)
        finding.say(*(against_rule(scope, name, *each) for each in zip(scope.backtested_fpirs, tests.get(name, []))))
        rows = [
            {"FPIR wanted": test.fpir, "Method": METHODS[method], "FPIR given": trial.fpir_given}
            | errors(trial.bias, trial.rmse, trial.coverage)
            for test in made
            for method, trial in test.methods.items()
        ]
        caption = f"The back-test{scope.of(name)}. Bias and RMSE are those of FNIR. The usual rule gives no interval."
        finding.table("open-set-backtest", caption, rows, FORMATS | {"FPIR wanted": rate, "FPIR given": small_share})
        for test in made:
            ours = test.methods["forecast"]
            what = f"forecast of FNIR at an FPIR of {rate(test.fpir)}"
            finding.warn(scope.about(name, poor_forecast(what, ours.bias, ours.coverage)))
    return finding


def against_rule(scope: Scope, name: str, fpir: float, test: OpenSetBacktest | None) -> str:
    if test is None:
        return f"The scores{scope.of(name)} are too few for a back-test at an FPIR of {rate(fpir)}."
    ours, usual = test.methods["forecast"], test.methods["usual_rule"]
    return (
        f"From {test.small:,} to {scope.counted(test.size)} at an FPIR of {rate(fpir)}, the forecast of "
        f"FNIR{scope.of(name)} had an RMSE of {points(ours.rmse)} points, and the usual rule {points(usual.rmse)}."
    )
