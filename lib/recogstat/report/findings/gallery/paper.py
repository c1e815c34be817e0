"""The method of Johnson, Sun and Bobick on the user's scores: their models, and their experiment."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from recogstat.estimate import Estimate
from recogstat.gallery import binomial, plots, tail
from recogstat.gallery.experiment import FITTED_SIZE, Experiment
from recogstat.report.findings import published
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.forecasts import Accuracy, entries
from recogstat.report.findings.gallery.scope import Scope
from recogstat.report.findings.gallery.wording import off_by, signed
from recogstat.words import points

MODELS = {
    "counting": "Eq. 7, counting",
    "interpolated": "Eq. 7, interpolated",
    "pooled": "Pooled non-mates",
    "own_mates": "Eq. 3, own mates",
    "non_match_only": "Non-mates only",
}
DRAWN = ("counting", "interpolated", "pooled")


def paper_models(scope: Scope, accuracy: Accuracy, fits: Mapping[str, binomial.PaperModels]) -> Finding:
    finding = Finding()
    unknown = np.full(len(scope.sizes), np.nan)
    for name, scores in scope.systems.items():
        rank_1 = {method: Estimate(unknown, unknown, unknown) for method in MODELS}
        if name in fits:
            for method, model in fits[name].models.items():
                rank_1[method] = Estimate(model.accuracy(scope.sizes), unknown, unknown)
        rank_1 = {"tail": accuracy[name][1]} | rank_1
        finding.record(name, forecasts={method: entries(scope, each) for method, each in rank_1.items()})
        if name in fits and name in scope.detailed:
            show_models(finding, scope, name, fits[name], rank_1)
        elif name in scope.detailed and not scores.complete:
            finding.say(f"These models count every non-mate score, which the candidate lists{scope.of(name)} lack.")
    return finding


def show_models(
    finding: Finding, scope: Scope, name: str, fit: binomial.PaperModels, rank_1: Mapping[str, Estimate]
) -> None:
    scores, size = scope.systems[name], scope.main_size
    if scope.several:
        finding.heading(name)
    default = scope.printable(name, size, scope.at(rank_1["tail"], size)).value
    result = f"Among {scope.counted(size)}, Eq. 7 gives {scope.at(rank_1['counting'], size).value:.1%}"
    if np.isfinite(default):
        result += f", against the {'forecast' if size > scores.size else 'exact figure'} of {default:.1%}"
    sentences = [f"{result}."]
    if fit.models["counting"].floor:
        sentences.append(f"However large the gallery, it never falls under {fit.models['counting'].floor:.1%}.")
    if fit.fitted is not scores:
        sentences.append("To save time, these models were fitted to a random part of the scores.")
    finding.say(*sentences)

    drawn = plots.models(scores, {MODELS[method]: fit.models[method] for method in DRAWN}, max(size, 10 * scores.size))
    caption = "The paper's models beside the exact curve and the default forecast, with its 95% band."
    finding.figure("models", drawn, caption, sentences[0])
    rows = [model_row(scope, name, each, rank_1) for each in scope.sizes_of(name)]
    caption = "Rank-1 by each model. The non-mates-only model uses the threshold that accepts 95% of mates."
    finding.table("models", caption, rows, dict.fromkeys(list(rows[0])[1:], ".1%"))
    if not scope.several:
        drawn = plots.cmc_curves([scores], fit.models["own_mates"])
        finding.figure("cmc-model", drawn, "The observed CMC, and the paper's model of it.", "The CMC and Eq. 3.")


def model_row(scope: Scope, name: str, size: int, rank_1: Mapping[str, Estimate]) -> dict[str, Any]:
    default = scope.printable(name, size, scope.at(rank_1["tail"], size))
    row = {scope.size_heading: size, "Exact, or default forecast": default.value}
    return row | {label: scope.at(rank_1[method], size).value for method, label in MODELS.items()}


def experiments(scope: Scope, repeated: Mapping[str, Experiment], technique: str | None, simulated: bool) -> Finding:
    """With a `technique`, the paper's printed numbers for it stand beside these."""
    finding = Finding()
    for name in scope.systems:
        recorded = None
        if name in repeated:
            recorded = {key: value for key, value in vars(repeated[name]).items() if key != "fitted"}
        finding.record(name, experiment=recorded)
    shown = [name for name in scope.detailed if name in repeated]
    if shown:
        finding.heading("Does the paper's experiment repeat?")
    for name in shown:
        show_experiment(finding, scope, name, repeated[name])
        if technique:
            show_beside_published(finding, repeated[name], published.printed()[technique], simulated)
    if technique and not shown:
        finding.warn(f"--published needs every score of over {FITTED_SIZE} subjects, so there is nothing to compare.")
    return finding


def show_experiment(finding: Finding, scope: Scope, name: str, experiment: Experiment) -> None:
    actual, estimates = experiment.actual, experiment.estimates
    luck = (
        f"One draw says little: with {FITTED_SIZE} probes, the standard error of an accuracy of {actual[-1]:.0%} is "
        f"{points(experiment.standard_error)} points."
    )
    finding.say(
        f"As in the paper, Eq. 7 was fitted to {FITTED_SIZE} random subjects{scope.of(name)}.",
        f"Among {experiment.sizes[-1]:,} it is {off_by(estimates['counting'][-1] - actual[-1])}.",
        luck if experiment.standard_error else "",
    )
    rows = experiment_rows(scope, experiment)
    caption = (
        "The paper's Tables 1 to 3 on these scores. The second draw measures other subjects against the same estimates."
    )
    formats: dict[str, Any] = dict.fromkeys(list(rows[0])[2:], ".1%")
    finding.table("experiment", caption, rows, formats | {"Error (points)": signed})
    if np.isfinite(experiment.fitted.ranks.mate).any():
        finding.figure(
            "counting",
            plots.counting_step(experiment.fitted),
            "The paper's Figure 1: the top of the distribution function of one probe's non-mate scores among those "
            f"{FITTED_SIZE} subjects, and the mate score at which it is read.",
            "A staircase of non-mate scores, with straight lines through its corners.",
        )


def experiment_rows(scope: Scope, experiment: Experiment) -> list[dict[str, Any]]:
    rows = []
    for draw, actual in (("first", experiment.actual), ("second", experiment.second_actual[: experiment.drawn])):
        for index, (size, measured) in enumerate(zip(experiment.sizes, actual)):
            estimate = experiment.estimates["counting"][index]
            validated = size <= tail.VALIDATED_REACH * FITTED_SIZE
            rows.append(
                {
                    "Draw": draw,
                    scope.size_heading: size,
                    "Actual": measured,
                    "Estimate": estimate,
                    "Error (points)": estimate - measured,
                    "Interpolated": experiment.estimates["interpolated"][index],
                    "Default forecast": experiment.estimates["tail"][index] if validated else None,
                }
            )
    return rows


def show_beside_published(finding: Finding, experiment: Experiment, printed: dict[str, Any], simulated: bool) -> None:
    here = "Simulated" if simulated else "Here"
    tables = [(printed, experiment.actual)]
    if "second_draw" in printed:
        tables.append((printed["second_draw"], experiment.second_actual))
    rows, notes = [], []
    for table, our_actual in tables:
        for size, actual, estimate, error in zip(table["sizes"], table["actual"], table["estimate"], table["error"]):
            row = {"Table": table["table"], "Subjects": size}
            row |= {"Paper: actual": actual / 100, "Paper: estimate": estimate / 100, "Paper: error": error / 100}
            if size in experiment.sizes:
                index = experiment.sizes.index(size)
                measured, ours = our_actual[index], experiment.estimates["counting"][index]
                row |= {f"{here}: actual": measured, f"{here}: estimate": ours, f"{here}: error": ours - measured}
            rows.append(row)
            if round(estimate - actual, 1) != error:
                notes.append(
                    f"Our copy of Table {table['table']} has a misprint: it gives {estimate} − {actual} as "
                    f"{error:+}, not {estimate - actual:+.1f}."
                )
    formats = {heading: signed if heading.endswith("error") else ".1%" for heading in list(rows[0])[2:]}
    finding.table("published", "The paper's printed FERET results beside ours. Errors are in points.", rows, formats)
    finding.say(*notes, full_size_note(experiment.sizes[-1], printed["sizes"][-1]), caveat(simulated))


def full_size_note(observed: int, printed: int) -> str:
    if observed > printed:
        return (
            f"Our actual figure for {printed:,} is the exact mean over all galleries of that size among {observed:,}."
        )
    if observed < printed:
        return f"This gallery of {observed:,} is too small to fill every row."
    return ""


def caveat(simulated: bool) -> str:
    if simulated:
        return (
            "These scores are simulated, and the bundled ones are tuned so that the actual figures land near the "
            "paper's. They show how its methods behave on a set of that size and accuracy. They can neither confirm "
            "nor refute its results on FERET."
        )
    return (
        "The paper does not say which subjects it drew, so only the actual figure at its full size can agree exactly."
    )
