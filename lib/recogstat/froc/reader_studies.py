"""Several readers who marked the same cases in several modalities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import polars as pl

from recogstat.errors import InputError, nearest
from recogstat.estimate import Array, Estimate, holm
from recogstat.froc import case_level
from recogstat.froc.matching.matches import Matches
from recogstat.froc.obuchowski_rockette import Design, f_tail, ratio
from recogstat.froc.units import FEWEST_UNITS, Units, named_groups, single_images
from recogstat.result import Result

MEASURES = {"wafroc": case_level.wafroc, "case_auc": case_level.case_auc}


@dataclass(frozen=True, repr=False)
class ModalityDifference(Result):
    """The modality `first` minus `second`, averaged over readers. The null hypothesis is that this is 0.

    Attributes
    ----------
    first, second : str
    estimate : Estimate
    standard_error, degrees_of_freedom : float
    p_value : float
        Two-sided, and not adjusted for the number of pairs.
    readers : int
        How many it rests on.
    paired : bool
        Whether each of them read both modalities.
    """

    first: str
    second: str
    estimate: Estimate
    standard_error: float
    degrees_of_freedom: float
    p_value: float
    readers: int
    paired: bool


@dataclass(frozen=True, repr=False)
class ReaderStudy(Result):
    """One figure of merit for each reader and modality, and the test that all modalities have the same mean.

    Attributes
    ----------
    measure : str
        "wafroc" or "case_auc".
    modalities, readers : tuple of str
    cases : int
    resampled : str
        What the jackknife left out in turn: "images", which are the cases, or "groups" of them.
    values : array
        Modalities × readers; NaN where a reader did not read a modality.
    averages : dict of Estimate
        Each modality's mean over its readers, with an interval from its own readings.
    differences : list of ModalityDifference
    f_statistic : float
        NaN with one modality, or with three or more in an incomplete design.
    degrees_of_freedom : tuple of float
        Of the F statistic's numerator and denominator.
    p_value : float
        Of that statistic. Where there is none, the least of the pairs' p-values after Holm's adjustment.
    readers_random : bool
        Whether the results speak for other readers too. They cannot where a modality has one reader.
    complete : bool
        Whether each reader read each modality.
    """

    measure: str
    modalities: tuple[str, ...]
    readers: tuple[str, ...]
    cases: int
    resampled: str
    values: Array
    averages: dict[str, Estimate]
    differences: list[ModalityDifference]
    f_statistic: float
    degrees_of_freedom: tuple[float, float]
    p_value: float
    readers_random: bool
    complete: bool


def reader_study(
    systems: Sequence[Matches] | Mapping[str, Matches], measure: str = "wafroc", *, level: float = 0.95
) -> ReaderStudy:
    """Compare modalities by the Obuchowski-Rockette test, with both readers and cases random.

    The covariances are the jackknife's, and the degrees of freedom are Hillis's. docs/reader-studies.md has the
    formulas, and says what is done where readings are missing.

    Parameters
    ----------
    systems : sequence or dict of Matches
        One for each modality and reader, as `match_systems` gives them.
    measure : str
        "wafroc" or "case_auc".
    level : float
        The confidence of the intervals.

    Returns
    -------
    ReaderStudy

    Examples
    --------
    >>> from recogstat.froc.simulate import Study
    >>> rng = np.random.default_rng(0)
    >>> readings = [
    ...     replace(Study(100, targets=1, last_rate=1).run(rng), modality=modality, reader=reader)
    ...     for modality in ("film", "digital")
    ...     for reader in "ABC"
    ... ]
    >>> study = reader_study(readings)
    >>> study.values.shape, study.p_value < 0.05
    ((2, 3), False)
    """
    if measure not in MEASURES:
        raise InputError(f"The measure {measure!r} is unknown. {nearest(measure, MEASURES)}")
    readings = by_modality_and_reader(list(systems.values()) if isinstance(systems, Mapping) else systems)
    modalities = tuple(dict.fromkeys(modality for modality, _ in readings))
    readers = tuple(dict.fromkeys(reader for _, reader in readings))
    cases = pl.concat([each.images for each in readings.values()]).unique("image").sort("image")
    units = case_units(cases)

    values = np.full((len(modalities), len(readers)), np.nan)
    left_out = np.full((*values.shape, units.count), np.nan)
    for (modality, reader), matches in readings.items():
        own_cases = cases["image"].search_sorted(matches.images["image"]).to_numpy()
        area = MEASURES[measure](matches, replace(units, of_image=units.of_image[own_cases]))
        check_both_kinds(matches, area)
        cell = modalities.index(modality), readers.index(reader)
        values[cell], left_out[cell] = area.value, area.left_out
    design = Design(values, left_out)

    pairs = combinations(range(len(modalities)), 2)
    differences = [modality_difference(design, modalities, first, second, level) for first, second in pairs]
    f_statistic, freedom, p_value = overall_test(design, differences)
    return ReaderStudy(
        measure=measure,
        modalities=modalities,
        readers=readers,
        cases=cases.height,
        resampled=units.kind,
        values=values,
        averages={name: design.average(row).interval(level, lowest=0) for row, name in enumerate(modalities)},
        differences=differences,
        f_statistic=f_statistic,
        degrees_of_freedom=freedom,
        p_value=p_value,
        readers_random=bool(design.was_read.sum(axis=1).min() > 1),
        complete=design.complete,
    )


def by_modality_and_reader(systems: Sequence[Matches]) -> dict[tuple[str, str], Matches]:
    readings = {(each.modality or "all", each.reader or "all"): each for each in systems}
    if not readings or len(readings) < len(systems):
        raise InputError(
            "A reader study needs one set of marks for each modality and reader. "
            "Give match_systems a JAFROC workbook, or marks with reader and modality columns."
        )
    return readings


def case_units(cases: pl.DataFrame) -> Units:
    """Cases, or the patients that they belong to."""
    if "group" in cases:
        groups = named_groups(cases)
        if FEWEST_UNITS <= groups.count < cases.height:
            return groups
    return single_images(cases.height)


def check_both_kinds(matches: Matches, area: case_level.Area) -> None:
    if np.count_nonzero(area.scarcer) < 2:
        raise InputError(
            f"{matches.name}: a reader study needs at least two cases with targets and two without. "
            "List the cases without targets too, or score each reader's marks as a system of its own."
        )


def modality_difference(
    design: Design, modalities: tuple[str, ...], first: int, second: int, level: float
) -> ModalityDifference:
    gap = design.difference(first, second)
    readers = design.readers_for(first, second)
    return ModalityDifference(
        first=modalities[first],
        second=modalities[second],
        estimate=gap.interval(level, lowest=-1),
        standard_error=gap.standard_error,
        degrees_of_freedom=gap.degrees_of_freedom,
        p_value=gap.p_value,
        readers=int(readers.sum()),
        paired=bool(design.was_read[[first, second]][:, readers].all()),
    )


def overall_test(design: Design, differences: list[ModalityDifference]) -> tuple[float, tuple[float, float], float]:
    """The F statistic, its degrees of freedom, and the p-value."""
    if not differences:
        return np.nan, (np.nan, np.nan), np.nan
    if not design.complete and len(differences) > 1:
        return np.nan, (np.nan, np.nan), float(holm([each.p_value for each in differences]).min())
    # The pairs share one standard error, and the mean of their squared t statistics is MS(T) over the error term.
    statistic = float(np.mean([ratio(each.estimate.value, each.standard_error) ** 2 for each in differences]))
    freedom = (len(design.values) - 1.0, differences[0].degrees_of_freedom)
    return statistic, freedom, f_tail(statistic, *freedom)
