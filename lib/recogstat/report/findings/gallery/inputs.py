"""What was read: the counts, the conventions applied, and what looks wrong with the input."""

from dataclasses import replace

import numpy as np

from recogstat.gallery import Scores, cmc
from recogstat.gallery.readers.subjects import SubjectGroups
from recogstat.read_log import ReadLog
from recogstat.report.findings.blocks import UserHeading
from recogstat.report.findings.finding import Finding
from recogstat.report.findings.gallery.scope import Scope
from recogstat.words import count, listed

COUNTS = {
    "rows": "Rows read",
    "subjects": "Subjects in the gallery",
    "distractors": "… of whom have no probe (distractors)",
    "templates": "Templates",
    "junk_templates": "Junk templates left out",
    "probes": "Probes",
    "unmated": "… with no mate in the gallery",
    "mated": "… with a mate in the gallery",
    "failed": "Mated probes that failed",
    "tied": "Mated probes whose mate ties with a non-mate",
    "unlisted": "Mated probes whose mate is not in their list",
    "list_length": "Candidates in a list",
    "self_comparisons": "Comparisons of a sample with itself, left out",
    "skipped_pairs": "Pairs skipped",
    "junk_probes": "Junk probes left out",
    "masked_probes": "Probes that the mask skips",
    "masked_templates": "Templates that the mask skips",
}
MANY_TIES = 0.02  # of the mated probes


def inputs(scope: Scope, groups: SubjectGroups | None = None) -> Finding:
    finding = Finding()
    for name, scores in scope.systems.items():
        for warning in doubts(scores):
            finding.warn(scope.about(name, warning))
    counts = {name: scores.counts for name, scores in scope.systems.items()}
    finding.table("counts", "The inputs, counted.", count_rows(scope, counts))
    log = ReadLog(notes=conventions(scope)) + merged_log(scope)
    finding.log(log if groups is None else log + groups.log)
    for name in scope.systems:
        finding.record(name, counts=counts[name])
    return finding


def count_rows(scope: Scope, counts: dict[str, dict[str, int]]) -> list[dict]:
    labels = {key: label for key, label in COUNTS.items() if any(each.get(key) for each in counts.values())}
    if scope.unit != "subject":
        labels["subjects"] = "Gallery size"
        labels.pop("distractors", None)
    first, *rest = counts.values()
    if all(each == first for each in rest):
        heading = "Each system" if scope.several else "Number"
        return [{"Count": label, heading: first.get(key)} for key, label in labels.items()]
    if scope.others:  # too many systems for a column each
        return [{"System": name} | {labels[key]: each.get(key) for key in labels} for name, each in counts.items()]
    return [
        {"Count": label} | {UserHeading(name): each.get(key) for name, each in counts.items()}
        for key, label in labels.items()
    ]


def conventions(scope: Scope) -> tuple[str, ...]:
    systems = scope.systems.values()
    distances = [scores.name for scores in systems if scores.distance]
    if not distances:
        notes = ["Higher scores are more similar."]
    elif len(distances) == len(systems):
        notes = ["Lower scores are more similar."]
    else:
        notes = [f"Lower scores are more similar in {listed(distances)}, and higher ones elsewhere."]
    for metric in sorted({scores.metric for scores in systems if scores.metric}):
        measure = "cosine similarity" if metric == "cosine" else "Euclidean distance"
        notes.append(f"Embeddings are compared by their {measure}.")
    notes.append(f"A gallery's size counts {scope.unit}s, the mate included.")
    if any(scores.counts["templates"] > scores.size for scores in systems) and scope.unit == "subject":
        notes.append("A subject with several templates takes its best score.")
    notes.append("Accuracy is a share of the mated probes. Ties are broken at random, and a failed probe is a miss.")
    return tuple(notes)


def merged_log(scope: Scope) -> ReadLog:
    """All systems' logs. A sentence that does not hold for every system names its own."""
    logs = [scores.log for scores in scope.systems.values()]
    merged = ReadLog()
    for name, log in zip(scope.systems, logs):
        notes = [note if all(note in each.notes for each in logs) else scope.about(name, note) for note in log.notes]
        warnings = [
            warning if all(warning in each.warnings for each in logs) else scope.about(name, warning)
            for warning in log.warnings
        ]
        merged += replace(log, notes=tuple(notes), warnings=tuple(warnings))
    return merged


def doubts(scores: Scores) -> list[str]:
    standings = scores.standings  # first, since the counts then need no pass of their own
    counts = scores.counts
    mated = count(counts["mated"], "mated probe")
    warnings = []
    if counts["failed"]:
        among_processed = cmc(scores).value[0] * counts["mated"] / (counts["mated"] - counts["failed"])
        warnings.append(
            f"{counts['failed']:,} of {mated} had no score for the mate, and count as misses. "
            f"Among those processed, rank-1 is {among_processed:.1%}."
        )
    if counts["unmated"] > counts["mated"]:
        warnings.append(
            f"{counts['unmated']:,} of {count(counts['probes'], 'probe')} have no mate in the gallery. "
            "If that is not by design, check the ids."
        )
    tied_for_first = np.sum((standings.ahead == 0) & (standings.tied > 0))
    if tied_for_first > MANY_TIES * counts["mated"]:
        warnings.append(
            f"{tied_for_first:,} of {mated} tie for first place, and get only their share of it. "
            "Scores with more digits would settle them."
        )
    if standings.mates_look_like_copies:
        warnings.append("Every mate has the same top score. Check that the probes are not the gallery's own samples.")
    return warnings
