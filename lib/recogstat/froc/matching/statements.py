"""The conventions that were applied, as sentences for a report."""

from recogstat.froc.geometry.shapes import shapes_of
from recogstat.froc.matching.conventions import Cap, Convention
from recogstat.froc.matching.matches import Matches
from recogstat.froc.matching.rules import Rule
from recogstat.words import count


def conventions_applied(matches: Matches) -> tuple[str, ...]:
    rule, convention, counts = matches.rule, matches.convention, matches.counts
    if rule is None:
        return ("The marks came already matched: their file says which are hits.",)
    sentences = [what_hits(matches, rule), how_assigned(convention)]
    if matches.classes > 1:
        sentences.append(f"A mark can hit only a target of its own class, of which there are {matches.classes:,}.")
    elif not matches.classes:
        sentences.append("Marks and targets are not told apart by class.")
    if counts["ignored_regions"]:
        part = "it" if rule.iou is None else f"{rule.iou:.0%} of its area or more"
        sentences.append(f"A mark that hits nothing is dropped if {part} lies in an ignored region.")
    if "difficult_targets" in counts:
        sentences.append(
            f"The truth marks {count(counts['difficult_targets'], 'object')} as difficult. Those are not targets, and "
            "a mark on one is dropped."
        )
    if convention.unknown_diameter and rule.criterion == "distance" and rule.radius is None:
        sentences.append(f"A negative diameter stands for {convention.unknown_diameter:g}.")
    if convention.cap:
        sentences.append(how_capped(convention.cap))
    if counts["hits"] != counts["hit_marks"]:
        sentences.append(
            f"Some marks of {matches.name} hit more than one target, so {counts['hits']:,} targets are found."
        )
    return tuple(sentences)


def what_hits(matches: Matches, rule: Rule) -> str:
    targets = shapes_of(matches.targets).noun
    if rule.criterion == "inside":
        return f"The targets are {targets}. A mark hits one if it lies inside it, or on its edge."
    if rule.criterion == "distance":
        unit = "m" if rule.degrees else "(in the files' units)"
        reach = "the target's own radius" if rule.radius is None else f"{rule.radius:g} {unit}"
        near = "at most" if rule.edge_hits else "less than"
        return f"A mark hits a target if their centres are {near} {reach} apart, in {rule.dimensions}-D."
    marks = shapes_of(matches.marks).noun if len(matches.marks["image"]) else targets
    shapes = f"Marks and targets are {marks}" if marks == targets else f"Marks are {marks}, and targets {targets}"
    if rule.dimensions == 3:
        shapes += " in 3-D"
    sentence = f"{shapes}. A mark hits a target if the IoU of those shapes is at least {rule.iou:g}."
    limits = matches.iou_limits
    if len(limits) > 1:
        sentence += f" Average precision is the mean over {len(limits)} limits, from {limits[0]:g} to {limits[-1]:g}."
    return sentence


def how_assigned(convention: Convention) -> str:
    if convention.one_to_one:
        order = "By falling score, each mark takes the closest free target."
    else:
        order = "Each target takes its best mark, which may hit another target too."
    fate = "dropped" if convention.drops_second_marks else "a false alarm"
    return f"{order} A second mark on a target is {fate}."


def how_capped(cap: Cap) -> str:
    if cap.drops_ties:
        return f"On an image with over {cap.count:,} marks, only scores above the next one are kept."
    of_class = " of each class" if cap.by_class else ""
    return f"Only the {cap.count:,} best marks{of_class} on an image count."
