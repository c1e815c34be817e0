"""From what an input holds to `AllPairs`: who is who, which pairs count, and whether that makes sense."""

from dataclasses import dataclass, field, replace

import numpy as np

from recogstat.errors import InputError, examples
from recogstat.estimate import Array
from recogstat.gallery.scoring import copies, id_rules
from recogstat.gallery.scoring.all_pairs import AllPairs
from recogstat.gallery.scoring.edges import refuse_other_data
from recogstat.gallery.scoring.identities import Identities
from recogstat.gallery.scoring.masks import pair_by_mask
from recogstat.gallery.scoring.padding import check_padding
from recogstat.gallery.scoring.pairs import SKIPPED, Pairs
from recogstat.gallery.scoring.samples import Samples, text_array
from recogstat.gallery.scoring.sources import Matrix, Source, spread_rows
from recogstat.read_log import ReadLog
from recogstat.tables import check_spelling
from recogstat.words import count

DISTRACTORS_JUDGED = 5000


@dataclass(frozen=True, eq=False)
class FullInput:
    """Every probe against every template, as a reader hands it over."""

    source: Source
    probes: Samples = field(default_factory=Samples)
    templates: Samples = field(default_factory=Samples)
    mask: Array | None = None  # MATE, NON_MATE or SKIPPED for each pair

    def checked(self, place: str) -> "FullInput":
        """The same with ids as text, once the ids and the mask are known to fit the scores."""
        rows, columns = self.source.shape
        lengths = tuple(np.size(side.subjects) for side in (self.probes, self.templates))
        if rows != columns and lengths == (columns, rows):
            raise InputError(
                f"{place}: the scores are {rows:,} × {columns:,}, with {columns:,} probe ids and {rows:,} gallery ids. "
                "Transpose the scores, so that probes are in rows, or swap the ids."
            )
        if self.mask is not None and self.mask.shape != (rows, columns):
            remedy = "Transpose one of them" if self.mask.shape == (columns, rows) else "Give a flag for each score"
            raise InputError(f"{place}: the mask is {self.mask.shape} and the scores {(rows, columns)}. {remedy}.")
        if (self.probes.cameras is None) != (self.templates.cameras is None):
            raise InputError(f"{place}: only one side has cameras. Give probe_cameras and gallery_cameras, or neither.")
        probes = self.probes.checked(rows, "probe_", place)
        templates = self.templates.checked(columns, "gallery_", place)
        if probes.cameras is not None:
            check_spelling(np.unique(probes.cameras), np.unique(templates.cameras), f"{place}: the cameras", "another")
        return replace(self, probes=probes, templates=templates)


def assemble(given: FullInput, place: str, padded: bool = False) -> tuple[AllPairs, ReadLog]:
    """`padded` says that unscored pairs are expected, and that the caller deals with them."""
    given, left_out = _without_unused_samples(given.checked(place), place)
    source = given.source
    if isinstance(source, Matrix):
        refuse_other_data(source.values, given.probes.subjects, given.templates.subjects, place)
        source = source.with_failures_marked()
    pairs, log = _pair(given, place)
    pairs = _with_skips(pairs, source, given)
    who = replace(pairs.who, mate=np.where(pairs.mates_each > 0, pairs.who.mate, -1))
    if (who.mate < 0).all():
        _refuse_only_skipped_mates(pairs, place)
    all_pairs = AllPairs(source, who, pairs, place, copies.are_named(given.probes, given.templates), left_out)
    log = _describe(all_pairs) + log
    return all_pairs, log if padded else log + check_padding(all_pairs)


def _without_unused_samples(given: FullInput, place: str) -> tuple[FullInput, dict[str, int]]:
    """Leave out junk, and the samples of which a mask skips every pair. Count both."""
    rows, columns = given.source.shape
    unused_probes = id_rules.is_junk(given.probes, rows)
    unused_templates = id_rules.is_junk(given.templates, columns)
    counts = {}
    if unused_probes.any() or unused_templates.any():
        counts = {"junk_probes": int(unused_probes.sum()), "junk_templates": int(unused_templates.sum())}
    if given.mask is not None:
        used = given.mask != SKIPPED
        masked_probes = ~used.any(axis=1) & ~unused_probes
        masked_templates = ~used.any(axis=0) & ~unused_templates
        counts |= {"masked_probes": int(masked_probes.sum()), "masked_templates": int(masked_templates.sum())}
        unused_probes, unused_templates = unused_probes | masked_probes, unused_templates | masked_templates
    if not any(counts.values()):
        return given, counts
    if unused_probes.all() or unused_templates.all():
        raise InputError(f"{place}: every pair is junk (id -1) or skipped by the mask. Check the ids and the mask.")
    probes, templates = np.flatnonzero(~unused_probes), np.flatnonzero(~unused_templates)
    mask = None if given.mask is None else given.mask[probes][:, templates]
    source = given.source.part(probes, templates)
    return FullInput(source, given.probes.take(probes), given.templates.take(templates), mask), counts


def _pair(given: FullInput, place: str) -> tuple[Pairs, ReadLog]:
    """Mates by the mask if there is one, else by the ids, else on the diagonal."""
    probes, templates, log = given.probes, given.templates, ReadLog()
    if given.mask is not None:
        pairs = pair_by_mask(given.mask, probes, templates, place)
    elif probes.subjects is None or templates.subjects is None:
        pairs = Pairs(_on_diagonal(given, place))
    else:
        with_cameras = probes.cameras is not None
        template_ids, log = id_rules.separate_distractors(probes.subjects, templates.subjects, with_cameras)
        pairs = Pairs(Identities.from_ids(probes.subjects, template_ids))
        _check_ids(pairs.who, place)
    if len(pairs.who.subjects) < 2:
        raise InputError(f"{place}: the gallery holds one subject. Identification needs at least two.")
    return pairs, log


def _on_diagonal(given: FullInput, place: str) -> Identities:
    rows, columns = given.source.shape
    if given.probes.subjects is not None or given.templates.subjects is not None:
        raise InputError(
            f"{place}: only one side has ids, so the mates are unknown. Give both probe_ids and gallery_ids, or both "
            "--probe-list and --gallery-list."
        )
    if rows != columns:
        raise InputError(
            f"{place}: {rows:,} probes and {columns:,} templates have no ids, so the mates are unknown. Add ids: along "
            "a table's edges, as probe_ids and gallery_ids, or with --probe-list and --gallery-list. Or give --mask. "
            "If these are embeddings, give --labels."
        )
    numbers = np.arange(rows)
    ids = text_array(numbers)
    return Identities(ids, ids, numbers, numbers, anonymous=True)


def _check_ids(who: Identities, place: str) -> None:
    unmated = who.mate < 0
    if unmated.all():
        raise InputError(
            f"{place}: no probe has a mate in the gallery. Probe subjects are {examples(dict.fromkeys(who.probes))}; "
            f"gallery subjects are {examples(who.subjects)}. Give a subject the same id on both sides, leading zeros "
            "and case included, or list the true pairs with --mask."
        )
    if unmated.any():
        check_spelling(np.unique(who.probes[unmated]), who.subjects, f"{place}: the probes", "the gallery")
    distractors = np.flatnonzero(np.bincount(who.mate[~unmated], minlength=len(who.subjects)) == 0)
    if len(distractors):
        judged = who.subjects[distractors[spread_rows(len(distractors), DISTRACTORS_JUDGED)]]
        check_spelling(judged, who.probes, f"{place}: the gallery", "a probe's")


def _with_skips(pairs: Pairs, source: Source, given: FullInput) -> Pairs:
    """Skip each probe's own sample, and its mates from the same camera."""
    itself = copies.own_templates(source, pairs.who, given.probes, given.templates)
    if (itself >= 0).any():
        pairs = replace(pairs, itself=itself)
    if given.probes.cameras is not None:
        _, cameras = np.unique(np.append(given.probes.cameras, given.templates.cameras), return_inverse=True)
        pairs = replace(pairs, probe_cameras=cameras[: len(itself)], template_cameras=cameras[len(itself) :])
    return pairs


def _refuse_only_skipped_mates(pairs: Pairs, place: str) -> None:
    if pairs.probe_cameras is not None:
        raise InputError(
            f"{place}: every mate is from its probe's own camera, and so is skipped. "
            "Leave the cameras out if they are placeholders."
        )
    raise InputError(
        f"{place}: the probes are the gallery's own samples, so each one's only mate is itself. Score a second "
        "sample of each subject, or, if the samples do differ, name them in probe_samples and gallery_samples."
    )


def _describe(all_pairs: AllPairs) -> ReadLog:
    """A sentence for each rule that decided which pairs count."""
    pairs, counts, notes = all_pairs.pairs, all_pairs.counts, []
    if pairs.who.anonymous and pairs.mask is None:
        notes.append("There are no ids, so each probe's mate is taken to be on the diagonal.")
    if pairs.probe_cameras is not None:
        notes.append(
            "Cameras are given, so the rules of re-identification apply: mates from the probe's own camera are "
            f"skipped ({count(counts['skipped_pairs'], 'pair')}), and id -1 is junk."
        )
    junk = counts.get("junk_probes", 0) + counts.get("junk_templates", 0)
    if junk:
        notes.append(f"Junk (id -1) is left out: {count(junk, 'sample')}.")
    if pairs.mask is not None:
        notes.append("The mask says which pairs are mates.")
    if pairs.overlapping:
        runs = np.unique(pairs.who.cluster_of(pairs.who.probed))
        notes.append(
            "The probes' mates overlap, as places within a tolerance do. So a gallery's size counts templates, "
            "and a probe's rank is that of its best mate. Neighbours tend to fail together, so intervals take "
            f"{count(len(runs), 'run')} of them as the independent units."
        )
    return ReadLog(notes=tuple(notes))
