"""Simulated detection studies with structure: groups, videos, classes and readers. Each has a known truth."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.special import ndtr

from recogstat.froc import Matches
from recogstat.froc.matching.conventions import Convention
from recogstat.froc.simulate import Study

GROUP_SIZES = {
    "equal": lambda rng, groups: np.full(groups, 6),
    "1 to 12": lambda rng, groups: rng.integers(1, 13, groups),
    "skewed": lambda rng, groups: np.ceil(rng.lognormal(1.3, 1, groups)).astype(int),
    "very skewed": lambda rng, groups: np.ceil(rng.lognormal(1, 1.5, groups)).astype(int).clip(1, 300),
}


def grouped(rng, sizes, **design):
    """A study whose groups have these numbers of images, and one run of it."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    study = Study(len(groups), **design)
    return study, study.run(rng, groups=groups)


def without_groups(matches):
    return replace(matches, images=matches.images.drop("group"))


def equal_rival(study, matches, rng, other):
    """Another system with the same true curve: the false alarms of `other`, and half the targets' scores anew."""
    scores = matches.targets["score"].copy()
    half = np.flatnonzero(rng.random(len(scores)) < 0.5)
    scores[half] = -study.rate_at(rng.random(len(half)))
    return replace(matches, marks=other.marks, targets=matches.targets | {"score": scores})


def labelled(matches, home, labels):
    """With a column `kind` for `--by`, on the "targets" or the "images"."""
    column = {"kind": pl.Series("kind", np.asarray(labels).astype(str))}
    return replace(matches, **{"target_labels" if home == "targets" else "image_labels": column})


def assemble(images, targets, alarms, hit_at_limit, classes=0):
    """`targets` have the `score` of a mark on them, which hits at the IoU limits where `hit_at_limit` is true."""
    marked = hit_at_limit[:, 0]
    outcomes = np.vstack([hit_at_limit[marked], np.zeros((len(alarms["image"]), hit_at_limit.shape[1]))])
    marks = {key: np.append(targets[key][marked], alarms[key]) for key in alarms}
    marks |= {"outcome": outcomes[:, 0].astype(np.int8), "outcome_by_limit": outcomes.astype(np.int8)}
    found_at = np.where(hit_at_limit, targets["score"][:, None], np.nan)
    truth = targets | {"score": found_at[:, 0], "score_by_limit": found_at}
    frame = pl.DataFrame({"image": np.char.zfill(np.arange(images).astype(str), 7)})
    return Matches(frame, marks, truth, Convention(), None, "simulated", tuple(map(str, range(classes))))


@dataclass(frozen=True)
class Classes:
    """Classes whose frequencies fall as a power of their rank. Half of an image's events are of its main class."""

    classes: int = 1
    targets: float = 7
    false_alarms: float = 10
    rarity: float = 1
    separation: float = 1.5  # of hits' scores from false alarms', in standard deviations
    recall: float = 0.8
    limits: int = 1

    def run(self, rng, images):
        return self.run_pair(rng, images)[0]

    def run_pair(self, rng, images, rival=None):
        """This system and, if one is given, a rival on the same targets."""
        main = self._draw_classes(rng, images)
        image = np.repeat(np.arange(images), rng.poisson(self.targets * rng.gamma(2, 0.5, images)))
        targets = {"image": image, "class": self._classes_on(rng, main[image])}
        ease = 0.55 * rng.normal(size=images)[image] + 0.55 * rng.normal(size=len(image))
        return [system._detect(rng, main, targets, ease) for system in (self, rival) if system]

    def _detect(self, rng, main, targets, ease):
        count, images = len(ease), len(main)
        skill = self.separation + np.random.default_rng(0).normal(0, 0.5, self.classes)
        score = skill[targets["class"]] + ease + 0.63 * rng.normal(size=count)
        fit = 0.3 * ease + rng.normal(size=count)
        needed = np.append(-np.inf, np.linspace(-1.5, 1.8, self.limits - 1))
        hit_at_limit = (fit[:, None] > needed) & (rng.random((count, 1)) < self.recall)
        image = np.repeat(np.arange(images), rng.poisson(self.false_alarms * rng.gamma(2, 0.5, images)))
        alarms = {"image": image, "class": self._classes_on(rng, main[image]), "score": rng.normal(size=len(image))}
        return assemble(images, targets | {"score": score}, alarms, hit_at_limit, self.classes)

    def _draw_classes(self, rng, count):
        frequency = 1 / np.arange(1, self.classes + 1) ** self.rarity
        return rng.choice(self.classes, count, p=frequency / frequency.sum())

    def _classes_on(self, rng, main):
        return np.where(rng.random(len(main)) < 0.5, main, self._draw_classes(rng, len(main)))


def drifting(rng, shape, memory):
    """Frames in a line, or tiles in a grid, whose difficulty and clutter have a correlation of exp(-steps / memory)."""
    images, keeps = np.prod(shape), np.exp(-1 / memory)
    study = Study(images, targets=2)
    drift = rng.normal(size=(*shape, 2))
    for axis in range(len(shape)):
        line = np.moveaxis(drift, axis, 0)
        for step in range(1, len(line)):
            line[step] = keeps * line[step - 1] + (1 - keeps**2) ** 0.5 * line[step]
    drift = drift.reshape(images, 2)
    image = np.repeat(np.arange(images), rng.poisson(study.targets, images))
    hardness = 0.4**0.5 * drift[image, 0] + 0.6**0.5 * rng.normal(size=len(image))
    targets = {"image": image, "score": -study.rate_at(ndtr(hardness))}
    image = np.repeat(np.arange(images), rng.poisson(study.last_rate * np.exp(0.6 * drift[:, 1] - 0.18)))
    alarms = {"image": image, "score": -rng.uniform(0, study.last_rate, len(image))}
    return study, assemble(images, targets, alarms, ~np.isnan(targets["score"])[:, None])


def readings(rng, cases, readers, modalities):
    """Equally good modalities. Cases, readers and their interactions with modality all add to a target's score."""
    image = np.repeat(np.arange(cases // 2), rng.integers(1, 3, cases // 2))
    ease, clutter = rng.normal(0, 0.5, len(image)), rng.normal(0, 0.5, cases)
    skills = rng.normal(1.2, 0.2, readers)
    systems = []
    for modality in range(modalities):
        shown = ease + rng.normal(0, 0.4, len(image))
        for reader, skill in enumerate(skills):
            score = skill + rng.normal(0, 0.15) + shown + rng.normal(0, 0.7, len(image))
            alarm_image = np.repeat(np.arange(cases), rng.poisson(1, cases))
            alarms = {"image": alarm_image, "score": clutter[alarm_image] + rng.normal(0, 0.8, len(alarm_image))}
            matches = assemble(cases, {"image": image, "score": score}, alarms, rng.random((len(image), 1)) < 0.85)
            systems.append(replace(matches, modality=f"m{modality}", reader=f"r{reader}"))
    return systems


def redrawn(matches, images):
    """A real study made of the `images` given, which may repeat. The scores of repeats are nudged apart."""
    parts = []
    nudge = np.random.default_rng(images[:8]).normal(0, 1e-7, len(images))
    for rows in (matches.marks, matches.targets):
        order = np.argsort(rows["image"], kind="stable")
        counts = np.bincount(rows["image"], minlength=matches.images.height)
        new_image = np.repeat(np.arange(len(images)), counts[images])
        within = np.arange(len(new_image)) - np.append(0, counts[images].cumsum())[new_image]
        chosen = order[np.append(0, counts.cumsum())[images][new_image] + within]
        part = {key: values[chosen] for key, values in rows.items()} | {"image": new_image}
        parts.append(part | {key: (part[key].T + nudge[new_image]).T for key in part if key.startswith("score")})
    frame = matches.images[images].drop("file_row", "group", strict=False)
    frame = frame.with_columns(image=np.char.zfill(np.arange(len(images)).astype(str), 7))
    return replace(matches, images=frame, marks=parts[0], targets=parts[1])
