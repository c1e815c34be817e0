"""One list of classes for all files, whether they give names or ids, in whatever case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.froc.readers.class_lists import read_class_list
from recogstat.froc.readers.headings import CLASS_COLUMNS
from recogstat.froc.readers.layer import Layer, has_positions
from recogstat.froc.readers.options import Options
from recogstat.tables import as_text

PEDESTRIAN_BENCHMARKS = ("caltech", "kaist")
PEDESTRIANS = ("person", "pedestrian")
WORD_BREAK = re.compile(r"(?<=[^\W\d])[-_ ](?=[^\W\d])")


def folded(name: str) -> str:
    """One spelling for `Traffic light`, `traffic-light` and `traffic_light`, and for `07` and `7`."""
    if name.isdecimal():
        return name.lstrip("0") or "0"
    return WORD_BREAK.sub(" ", name.casefold())


@dataclass(frozen=True)
class Labels:
    """One class column: its distinct values, and each row's position among them."""

    values: list[str]
    of_row: Array

    @property
    def are_ids(self) -> bool:
        return bool(self.values) and all(value.removeprefix("-").isdecimal() for value in self.values)

    @property
    def folded(self) -> set[str]:
        return set(map(folded, self.values))


@dataclass(frozen=True)
class Truth:
    """The targets' classes, by name where they have names, and the name of each id that their file declares."""

    layer: Layer
    labels: Labels
    names: Mapping[str, str]

    @property
    def known(self) -> set[str]:
        return self.labels.folded | {folded(name) for name in self.names.values()}


def with_classes(targets: Layer, systems: Sequence[Layer], regions: Layer | None, options: Options) -> list[Layer]:
    """The targets, each system and any regions, with their `classes` if these are matched apart."""
    layers = [targets, *systems, *([regions] if regions else [])]
    if options.dismisses("class") or not _are_matched_apart(targets, systems, options):
        return [_with_class_names_as_labels(targets), *layers[1:]]
    given = read_class_list(Path(options.classes)).names if options.classes else {}
    truth = _truth(targets, systems, given)
    labels: list[Labels | None] = [truth.labels, *(_marks(layer, truth, given, options) for layer in systems)]
    if regions:
        labels.append(_candidates(regions, truth, given)[0] if class_headings(regions) else None)

    names = _all_names(truth, [each for each in labels if each])
    code_of = {folded(name): code for code, name in enumerate(names)}
    by_code = {str(code): name for code, name in enumerate(names)}
    for index, each in enumerate(labels):
        if each:
            codes = np.array([code_of[folded(value)] for value in each.values], np.int64)
            layers[index] = replace(layers[index], classes=codes[each.of_row], class_names=by_code)
    return layers


def class_headings(layer: Layer) -> list[str]:
    """The columns that give a layer's classes. A file may have both ids and names."""
    table = layer.table
    chosen = [plain for plain in CLASS_COLUMNS if plain in table.renamed]
    return [heading for plain in chosen or CLASS_COLUMNS for heading in table.candidates.get(plain, [])]


def _labels(layer: Layer, heading: str) -> Labels:
    values, of_row = layer.table.assign({"class": heading}).ids("class")
    return Labels(values.str.replace(r"^(\d+)\.0+$", "${1}").to_list(), of_row)  # detectors keep ids as floats


def _distinct(layer: Layer, heading: str) -> list[str]:
    return sorted(set(map(folded, as_text(layer.table.frame[heading].unique()).drop_nulls())))


def _are_matched_apart(targets: Layer, systems: Sequence[Layer], options: Options) -> bool:
    """Several classes on one side alone stop the run, as a mark on the wrong kind of thing would count as a hit."""
    if all(layer.table.has("hit") and not has_positions(layer) for layer in systems):
        return False
    if options.benchmark in PEDESTRIAN_BENCHMARKS and class_headings(targets):
        return True
    for layer in systems:
        for one, other in ((layer, targets), (targets, layer)):
            is_one_sided = class_headings(one) and not class_headings(other) and len(other.table)
            if is_one_sided and len(_distinct(one, class_headings(one)[0])) > 1:
                raise _one_sided(one, other)
    return bool(class_headings(targets)) and any(class_headings(layer) for layer in systems)


def _one_sided(one: Layer, other: Layer) -> InputError:
    heading = class_headings(one)[0]
    return InputError(
        f"{one.table.name} has the classes {examples(_distinct(one, heading))} in {examples([heading])}, and "
        f"{other.table.name} has no class column. Point to it with --columns class=HEADING, or let any mark hit any "
        "target with --columns class=none."
    )


def _with_class_names_as_labels(targets: Layer) -> Layer:
    """Classes that are not matched apart can still split the targets."""
    if not targets.class_names or not targets.table.has("class"):
        return targets
    names = as_text(targets.table.column("class")).replace(targets.class_names)
    return replace(targets, table=targets.table.with_columns({"class": names, "category": names}))


def _truth(targets: Layer, systems: Sequence[Layer], given: Mapping[str, str]) -> Truth:
    columns = [_labels(targets, heading) for heading in class_headings(targets)]
    ids = next((labels for labels in columns if labels.are_ids), None)
    worded = [labels for labels in columns if not labels.are_ids]
    if len(worded) > 1:  # as a coarse `category` beside a fine `label`: the finest that the marks use too
        used = {word for layer in systems for heading in class_headings(layer) for word in _distinct(layer, heading)}
        worded.sort(key=lambda labels: (not labels.folded & used, -len(labels.folded)))
    words = next(iter(worded), None)
    if targets.class_names:
        return Truth(targets, _named(targets, columns[0], targets.class_names), targets.class_names)
    if ids is None:
        return Truth(targets, words or columns[0], {})
    if words:
        pairs = np.unique(np.stack([ids.of_row, words.of_row]), axis=1).T
        names = {ids.values[id_]: words.values[word] for id_, word in pairs}
        folded_pairs = {(id_, folded(words.values[word])) for id_, word in pairs}
        if len(folded_pairs) == len(names) == len(words.folded):  # otherwise the words are not the ids' names
            return Truth(targets, words, names)
    return Truth(targets, _named(targets, ids, given) if given else ids, given)


def _named(layer: Layer, labels: Labels, names: Mapping[str, str]) -> Labels:
    """YOLO's ids are positions in their list, so one past its end shows the wrong list."""
    unnamed = [value not in names for value in labels.values]
    if layer.format == "YOLO" and any(unnamed):
        layer.table.refuse(
            np.array(unnamed)[labels.of_row],
            lambda row: (
                f"class {labels.values[labels.of_row[row]]} is not among the {len(names)} that are named, "
                f"{examples(names.values())}. Give the whole list with --classes."
            ),
        )
    return Labels([names.get(value, value) for value in labels.values], labels.of_row)


def _marks(layer: Layer, truth: Truth, given: Mapping[str, str], options: Options) -> Labels:
    if not len(layer.table):
        return Labels([], np.zeros(0, np.int64))
    if not class_headings(layer):
        return Labels([_implied_class(layer, truth, options)], np.zeros(len(layer.table), np.int64))
    candidates = _candidates(layer, truth, given)
    fitting = [labels for labels in candidates if labels.folded & truth.known or not truth.known]
    if fitting:
        return fitting[0]
    if layer.format == "YOLO" and candidates[0].are_ids and len(candidates[0].values) == len(truth.known) == 1:
        return Labels(list(truth.known), candidates[0].of_row)
    raise InputError(
        f"{layer.table.name} has the classes {examples(candidates[0].values)} and {truth.layer.table.name} has "
        f"{examples(truth.labels.values)}. Name them alike, name the ids with --classes, or let any mark hit any "
        "target with --columns class=none."
    )


def _implied_class(layer: Layer, truth: Truth, options: Options) -> str:
    """The class of marks that give none."""
    if options.benchmark in PEDESTRIAN_BENCHMARKS:
        for name in (*PEDESTRIANS, "1"):
            if name in truth.known:
                return name
    if len(truth.labels.folded) > 1:
        raise _one_sided(truth.layer, layer)
    return next(iter(truth.labels.values), PEDESTRIANS[0])


def _candidates(layer: Layer, truth: Truth, given: Mapping[str, str]) -> list[Labels]:
    """Each class column of marks or regions, with its ids named as the truth's are."""
    columns = [_labels(layer, heading) for heading in class_headings(layer)]
    if truth.labels.are_ids and not truth.names:
        return columns
    columns.sort(key=lambda labels: labels.are_ids)  # names are surer
    return [_named_like_truth(layer, labels, truth, given) for labels in columns]


def _named_like_truth(layer: Layer, labels: Labels, truth: Truth, given: Mapping[str, str]) -> Labels:
    if layer.class_names:
        return _named(layer, labels, layer.class_names)
    if not labels.are_ids:
        return labels
    if layer.format == "COCO" and truth.layer.format == "YOLO" and _count_from_one(labels, truth.names):
        return _named(layer, labels, {str(int(id_) + 1): name for id_, name in truth.names.items() if id_.isdecimal()})
    is_for_this_truth = layer.format == truth.layer.format == "COCO" and truth.names.keys() >= set(labels.values)
    if given and not is_for_this_truth:
        return _named(layer, labels, given)
    # YOLO counts classes from 0 without gaps, and COCO's ids are free, so equal numbers need not be one class.
    if truth.names and (layer.format != "YOLO" or truth.layer.format != "COCO"):
        return _named(layer, labels, truth.names)
    return labels


def _count_from_one(labels: Labels, names: Mapping[str, str]) -> bool:
    """Ultralytics' later versions add 1 to the ids in their JSON results, which shows where the last class occurs."""
    return "0" not in labels.values and len(names) == max(map(int, labels.values))


def _all_names(truth: Truth, labels: list[Labels]) -> list[str]:
    """Each class once, as the truth spells it, in the order of the ids and then of the alphabet."""
    used = {folded(value) for each in labels for value in each.values}
    declared = [truth.names[id_] for id_ in sorted(truth.names, key=_numbers_first)]
    spellings: dict[str, str] = {}
    for name in [*declared, *(value for each in labels for value in each.values)]:
        spellings.setdefault(folded(name), name)
    first = [folded(name) for name in declared]
    order = dict.fromkeys([*first, *sorted(used, key=_numbers_first)])
    return [spellings[name] for name in order if name in used]


def _numbers_first(text: str) -> tuple[bool, int, str]:
    return (False, len(text), text) if text.isdecimal() else (True, 0, text)
