"""The entries of an earlier release's `results.json` whose methods have been revised since. See CHANGELOG.md."""

from typing import Any

Results = dict[str, Any]

GALLERY = (
    "systems.*.forecasts.tail*",
    "systems.*.ranks.*",
    "systems.*.largest_gallery*",
    "systems.*.backtest*",
    "systems.*.plan*",
    "systems.*.open_set*",
    "systems.*.experiment.estimates.tail*",
    "comparisons*.p_value*",
    "comparisons*.estimate.low*",
    "comparisons*.estimate.high*",
)
FROC_INTERVALS = ("*.low*", "*.high*", "*.p_value*", "*.images_needed")


def revised_entries(old: Results, new: Results) -> tuple[str, ...]:
    """Patterns for the places, such as `systems.marks.cpm.low`, where a rerun may rightly differ."""
    if old["versions"].get("recogstat") != "0.1.0":
        return ()
    if old["study"] == "audit":
        return ("findings*",)
    if old["study"] == "gallery":
        return GALLERY
    resamples_groups = any(system["resampled"] in ("groups", "runs") for system in new["systems"].values())
    return FROC_INTERVALS if resamples_groups else ()
