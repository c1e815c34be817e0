"""What a larger test would do for the interval."""

from collections.abc import Mapping

from recogstat.gallery.forecasting.planning import Plan
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.words import about, points

TESTS = ("This one", "Four times the gallery", "Four times both")
ABOUT_EQUAL = 0.2  # two gains that differ by less than this share of the larger


def plans(scope: Scope, planned: Mapping[str, Plan], precision: float) -> Finding:
    finding = Finding()
    for name in scope.systems:
        plan = planned.get(name)
        finding.record(name, plan=plan)
        if plan is None or name not in scope.detailed:
            continue
        rows = [
            {"Test": test, "Subjects with probes": probed, "Gallery size": enrolled, "Half-width (points)": margin}
            for test, (probed, enrolled, margin) in zip(TESTS, plan.options)
        ]
        caption = f"The 95% interval to expect for rank-1{scope.of(name)} among {scope.counted(scope.main_size)}."
        finding.table("plans", caption, rows, {"Half-width (points)": points})
        finding.say(what_matters(plan), what_it_takes(plan, precision))
    return finding


def what_matters(plan: Plan) -> str:
    now, with_gallery, with_both = (margin for _, _, margin in plan.options)
    gallery_gain = max(now - with_gallery, 0)
    probe_gain = max(with_gallery - with_both, 0)
    if abs(probe_gain - gallery_gain) <= ABOUT_EQUAL * max(probe_gain, gallery_gain):
        weightier = "Probes and the gallery matter about equally"
    elif probe_gain > gallery_gain:
        weightier = "Probes matter more"
    else:
        weightier = "The gallery matters more"
    return (
        f"{weightier} here. Four times the gallery, with no new probes, brings the half-width from {points(now)} to "
        f"{points(with_gallery)} points; probes from four times as many subjects then bring it to {points(with_both)}."
    )


def what_it_takes(plan: Plan, precision: float) -> str:
    _, _, now = plan.options[0]
    margin = f"±{100 * precision:g} points"
    if now <= precision:
        return f"The interval is already within {margin}."
    return (
        f"To narrow it to {margin} would take probes from about {about(plan.probed)} subjects, and a gallery of "
        f"about {about(plan.gallery)}."
    )
