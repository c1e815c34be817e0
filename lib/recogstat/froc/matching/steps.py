"""The steps from a study's layers to each system's `Matches`."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from recogstat.estimate import Array
from recogstat.froc.geometry.protocol import Columns
from recogstat.froc.matching import lvis
from recogstat.froc.matching.assignment import Assignment, assign
from recogstat.froc.matching.checks.alignment import check_alignment
from recogstat.froc.matching.checks.marks import check_score_order, note_stray_classes, note_unmarked_images
from recogstat.froc.matching.checks.radius import check_radius
from recogstat.froc.matching.checks.repeats import check_raters, check_repeats
from recogstat.froc.matching.checks.units import check_heading_units, check_same_ground, check_within_images
from recogstat.froc.matching.checks.unread import check_hits_agree, check_unread_depth, check_unread_outline
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.matching.journal import Journal
from recogstat.froc.matching.matches import Matches, Outcome
from recogstat.froc.matching.pedestrians import benchmark_named
from recogstat.froc.matching.prematched import read_prematched
from recogstat.froc.matching.rows import read_marks, read_truth
from recogstat.froc.matching.rules import Rule
from recogstat.froc.matching.statements import conventions_applied
from recogstat.froc.readers import Coordinates, Layer, Study
from recogstat.froc.readers.coordinates import DEGREES
from recogstat.froc.readers.layer import short_name
from recogstat.read_log import ReadLog
from recogstat.words import count

LISTS_ITS_CLASSES = ("COCO", "YOLO")


class Matcher(ABC):
    """What is done for each system, however its hits are decided.

    The `journal` holds what concerns the truth. Each system continues a copy of it.
    """

    rule: Rule | None = None

    def __init__(self, study: Study, convention: Convention, journal: Journal) -> None:
        self.study = study
        self.convention = convention
        self.journal = journal

    def match(self, name: str) -> Matches:
        layer, journal = self.study.systems[name], self.journal.copy()
        marks, targets, on_target = self.decide(layer, journal)
        matches = self._assembled(name, marks, targets, journal)

        check_score_order(matches, on_target, short_name(layer.table), journal)
        truth = self.study.targets or layer
        at_chance = check_alignment(matches, on_target, (short_name(layer.table), short_name(truth.table)), journal)
        if layer.reader is None:  # a reader need mark nothing on a case
            note_unmarked_images(matches, journal)
        note_stray_classes(matches, truth.format in LISTS_ITS_CLASSES, journal)
        self._note_unlisted(layer, journal)

        log = ReadLog(notes=conventions_applied(matches)) + journal.log() + self.study.log(name)
        return replace(matches, log=log, at_chance=at_chance)

    @abstractmethod
    def decide(self, layer: Layer, journal: Journal) -> tuple[Columns, Columns, Array]:
        """The marks with their outcomes, the targets with their scores, and whether each mark is on a target.

        Under `row`, both hold positions in their layers.
        """

    def _assembled(self, name: str, marks: Columns, targets: Columns, journal: Journal) -> Matches:
        study, layer = self.study, self.study.systems[name]
        mark_rows = layer.rows if len(layer.rows) == len(marks["row"]) else layer.rows[marks["row"]]
        labels = {}
        if study.targets is not None and (targets["row"] >= 0).all():
            labels = {key: column[targets["row"]] for key, column in study.targets.labels().items()}
            targets = targets | {"row": study.targets.rows[targets["row"]]}
        return Matches(
            study.images.frame,
            marks | {"row": mark_rows},
            targets,
            self.convention,
            self.rule,
            name,
            class_names=study.class_names if "class" in targets else (),
            left_out=self._unlisted(layer) | journal.counts,
            target_labels=labels,
            image_labels=study.images.labels(),
            grouped_by=study.images.grouped_by,
            modality=layer.modality,
            reader=layer.reader,
            coordinates=self._coordinates(),
            pictures=study.pictures,
        )

    def _coordinates(self) -> Coordinates:
        """Where tables have a longitude beside other positions, it is the rule that settles which count."""
        if self.rule is None or self.rule.degrees == self.study.coordinates.degrees:
            return self.study.coordinates
        return DEGREES if self.rule.degrees else Coordinates()

    def _unlisted(self, detections: Layer) -> dict[str, int]:
        layers = {"targets": self.study.targets, "detections": detections, "ignore": self.study.regions}
        return {f"unlisted_{role}": layer.unlisted for role, layer in layers.items() if layer is not None}

    def _note_unlisted(self, detections: Layer, journal: Journal) -> None:
        """Where a convention does not skip them, rows are unlisted only because the user chose part of a data set."""
        layers = {"mark": detections, "target": self.study.targets, "ignored region": self.study.regions}
        for noun, layer in layers.items():
            if layer is not None and layer.unlisted:
                is_suspect = self.convention.skips_unlisted and layer is not self.study.regions
                sentences = journal.warnings if is_suspect else journal.notes
                sentences.append(f"Left out, being on images that are not listed: {count(layer.unlisted, noun)}.")


class ByHitColumn(Matcher):
    """For marks that are already matched."""

    def decide(self, layer: Layer, journal: Journal) -> tuple[Columns, Columns, Array]:
        marks, targets = read_prematched(layer, self.study, journal)
        return marks, targets, marks["outcome"] == Outcome.HIT.value


class ByPosition(Matcher):
    """For marks that are matched here. The truth is read once."""

    rule: Rule

    def __init__(self, study: Study, convention: Convention, journal: Journal, rule: Rule) -> None:
        assert study.targets is not None
        if study.lvis is not None:
            convention = lvis.adopt(convention, journal)
        super().__init__(study, convention, journal)
        self.rule = rule
        self.truth_layer = study.targets
        self.benchmark = benchmark_named(convention.name, study, study.targets)
        self.truth = read_truth(study, rule, convention, self.benchmark, journal)

    def decide(self, layer: Layer, journal: Journal) -> tuple[Columns, Columns, Array]:
        marks = read_marks(layer, self.rule, self.convention, journal)
        if layer.table.has("hit"):
            journal.notes.append(f"The marks of {short_name(layer.table)} were matched anew, by their positions.")
        if self.benchmark:
            marks = self.benchmark.filter_marks(marks, journal)
        self._check_inputs(marks, layer, journal)
        excused = None if self.study.lvis is None else lvis.excused(marks, self.truth.targets, self.study.lvis)
        assignment = assign(marks, self.truth, self.rule, self.convention, excused)
        takers = assignment.takers[0]
        hit_rows = marks["row"][takers[takers >= 0]], self.truth.targets["row"][takers >= 0]
        check_hits_agree(layer.table, self.truth_layer.table, hit_rows, journal)
        return self._with_outcomes(marks, assignment), self._with_scores(marks, assignment), assignment.on_target

    def _check_inputs(self, marks: Columns, layer: Layer, journal: Journal) -> None:
        """The likelier cause of a fault is checked first: an unread slice number, say, also makes rows repeat."""
        targets, table, truth_table = self.truth.targets, layer.table, self.truth_layer.table
        layers = [each for each in (layer, self.truth_layer, self.study.regions) if each is not None]
        if table.name == truth_table.name and table.sheet is None:
            journal.warnings.append(f"{short_name(table)} is given both as marks and as targets, so it finds itself.")
        check_unread_depth(table, truth_table, self.rule, journal)
        check_heading_units([each.table for each in layers], self.rule, journal)
        check_unread_outline(targets, truth_table, table, journal)
        check_unread_outline(marks, table, truth_table, journal)
        check_repeats(targets, truth_table, journal)
        check_raters(targets, truth_table, self.rule, journal)
        check_repeats(marks, table, journal)
        check_same_ground(marks, targets, (short_name(table), short_name(truth_table)), journal)
        check_radius(marks, targets, short_name(truth_table), self.rule, journal)
        if not self._coordinates().crs:
            check_within_images(marks, targets, self.study.images.frame, short_name(table), journal)

    def _with_outcomes(self, marks: Columns, assignment: Assignment) -> Columns:
        takers = assignment.takers[0]
        target = np.full(len(marks["row"]), -1, np.int32)
        target[takers[takers >= 0]] = self.truth_layer.rows[self.truth.targets["row"][takers >= 0]]
        marks = marks | {"outcome": assignment.outcomes[0], "target": target}
        if len(assignment.outcomes) > 1:
            marks["outcome_by_limit"] = assignment.outcomes.T
        return marks

    def _with_scores(self, marks: Columns, assignment: Assignment) -> Columns:
        scores = np.append(marks["score"], np.nan)[assignment.takers]  # a taker of -1 gives NaN
        targets = self.truth.targets | {"score": scores[0]}
        if len(scores) > 1:
            targets["score_by_limit"] = scores.T
        return targets
