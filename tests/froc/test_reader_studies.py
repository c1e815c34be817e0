"""wAFROC, the case-level AUC, and the Obuchowski-Rockette test."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from recogstat import InputError, froc
from recogstat.froc import case_level
from recogstat.froc.matching.matches import select
from recogstat.froc.simulate import Study
from recogstat.froc.units import Units, single_images

CASES = 24


def reading(rng, modality="m", reader="r"):
    """Ratings on a short scale, so that many tie, of cases that all readings share."""
    shared = np.random.default_rng(0)
    image = shared.integers(CASES // 2, size=20)
    score = np.round(shared.normal(1, 1, 20) + rng.normal(0, 0.7, 20))
    targets = {"image": image, "score": np.where(score < 0, np.nan, score), "weight": shared.random(20)}
    marks = {"image": rng.integers(CASES, size=30), "score": rng.integers(3, size=30) * 1.0, "outcome": np.zeros(30)}
    images = pl.DataFrame({"image": [f"{case:02}" for case in range(CASES)]})
    base = Study(1).run(rng)
    return replace(base, images=images, marks=marks, targets=targets, modality=modality, reader=reader)


def study_of(modalities, readers):
    rng = np.random.default_rng(1)
    return [reading(rng, modality, reader) for modality in modalities for reader in readers]


def by_definition(matches, cases):
    """wAFROC and the case-level AUC, pair by pair."""
    alarms = {case: max(matches.marks["score"][matches.marks["image"] == case], default=-np.inf) for case in cases}
    lesions = {case: select(matches.targets, matches.targets["image"] == case) for case in cases}
    pairs = []
    for case in (case for case in cases if len(lesions[case]["image"])):
        scores = np.nan_to_num(lesions[case]["score"], nan=-np.inf)
        highest = max(*scores, alarms[case])
        for rival in (alarms[other] for other in cases if not len(lesions[other]["image"])):
            wins = np.average((scores > rival) + (scores == rival) / 2, weights=lesions[case]["weight"])
            pairs.append([wins, (highest > rival) + (highest == rival) / 2])
    return np.mean(pairs, axis=0)


@pytest.mark.parametrize("units", [single_images(CASES), Units("groups", 7, np.arange(CASES) % 7)])
def test_areas_and_their_jackknife_by_definition(units):
    matches = reading(np.random.default_rng(0))
    areas = case_level.wafroc(matches, units), case_level.case_auc(matches, units)
    left_out = [by_definition(matches, np.flatnonzero(units.of_image != unit)) for unit in range(units.count)]
    assert [area.value for area in areas] == pytest.approx(by_definition(matches, range(CASES)))
    assert np.transpose([area.left_out for area in areas]) == pytest.approx(np.array(left_out))


def test_a_single_system_has_areas_only_where_some_images_have_no_target():
    marks = {"image": ["A", "B"], "score": [2, 2], "hit": [1, 1]}
    perfect = froc.Summary(froc.match(marks, images={"image": list("ABCD"), "targets": [1, 1, 0, 0]}))
    assert perfect.wafroc().low < perfect.wafroc().value == perfect.case_auc().value == 1
    all_occupied = froc.Summary(froc.match(marks, images={"image": list("AB"), "targets": [1, 2]}))
    assert np.isnan([all_occupied.wafroc().value, all_occupied.case_auc().high]).all()


def jackknife_covariances(systems):
    left_out = [case_level.wafroc(each, single_images(CASES)).left_out for each in systems]
    return np.cov(left_out, bias=True) * (CASES - 1)


def test_three_modalities_by_the_analysis_of_variance():
    systems = study_of("abc", "wxyz")
    study, covariances = froc.reader_study(systems), jackknife_covariances(systems)
    same_modality, same_reader = np.kron(np.eye(3), np.ones((4, 4))) > 0, np.kron(np.ones((3, 3)), np.eye(4)) > 0
    cov2 = covariances[same_modality & ~same_reader].mean()
    cov3 = covariances[~same_modality & ~same_reader].mean()
    values = study.values
    ms_tr = np.square(values - values.mean(axis=0) - values.mean(axis=1)[:, None] + values.mean()).sum() / 6
    error = ms_tr + 4 * max(cov2 - cov3, 0)
    statistic, freedom = 4 * values.mean(axis=1).var(ddof=1) / error, error**2 / (ms_tr**2 / 6)
    assert (study.f_statistic, *study.degrees_of_freedom) == pytest.approx((statistic, 2, freedom))
    assert study.p_value == pytest.approx(stats.f.sf(statistic, 2, freedom))
    assert [each.standard_error for each in study.differences] == pytest.approx([np.sqrt(2 * error / 4)] * 3)


def test_one_reader_leaves_only_the_cases_random():
    systems = study_of("ab", "w")
    study, covariances = froc.reader_study(systems), jackknife_covariances(systems)
    z = (study.values[0, 0] - study.values[1, 0]) / np.sqrt(np.trace(covariances) - 2 * covariances[0, 1])
    assert not study.readers_random
    assert study.p_value == pytest.approx(2 * stats.norm.sf(abs(z)))


def test_one_modality_has_a_mean_and_no_test():
    alone, both = froc.reader_study(study_of("a", "wxy")), froc.reader_study(study_of("ab", "wxy"))
    assert alone.averages["a"] == both.averages["a"]
    assert alone.differences == [] and np.isnan(alone.p_value)


def test_a_reader_who_skipped_a_modality_is_left_out_of_its_pairs_only():
    systems = study_of("abc", "wxyz")[1:]
    study = froc.reader_study(systems)
    others = froc.reader_study([each for each in systems if each.reader != "w" and each.modality != "c"])
    assert not study.complete and np.isnan(study.values).sum() == 1
    assert [each.readers for each in study.differences] == [3, 3, 4]
    assert study.differences[0].p_value == pytest.approx(others.p_value)
    assert study.p_value == pytest.approx(min(3 * min(each.p_value for each in study.differences), 1))


def test_other_readers_in_each_modality_are_not_paired():
    study = froc.reader_study(
        [each for each in study_of("ab", "uvwxyz") if (each.reader < "x") == (each.modality == "a")]
    )
    (gap,) = study.differences
    welch = stats.ttest_ind(study.values[0, :3], study.values[1, 3:], equal_var=False)
    assert not gap.paired and gap.readers == 6
    assert gap.estimate.value == pytest.approx(study.averages["a"].value - study.averages["b"].value)
    assert gap.standard_error >= abs(gap.estimate.value / welch.statistic) * (1 - 1e-12)


def test_readers_of_separate_cases_share_no_error():
    """Two readers each take half of the cases, so the test is the paired t test of their two differences."""
    systems = []
    for each in study_of("ab", "wx"):
        labelled = replace(each, image_labels={"half": pl.Series("half", ["w", "x"] * (CASES // 2))})
        systems.append(froc.subgroups(labelled, "half")[each.reader])
    study = froc.reader_study(systems)
    assert study.cases == CASES
    assert study.values.ravel() == pytest.approx([froc.Summary(each).wafroc().value for each in systems])
    assert study.p_value == pytest.approx(stats.ttest_rel(*study.values).pvalue)


def test_identical_modalities_do_not_differ():
    first = study_of("a", "wx")
    assert froc.reader_study([*first, *(replace(each, modality="b") for each in first)]).p_value == 1


def test_what_is_no_reader_study_is_refused():
    systems = study_of("ab", "w")
    with pytest.raises(InputError, match="one set of marks for each"):
        froc.reader_study([systems[0], systems[0]])
    with pytest.raises(InputError, match="Did you mean wafroc"):
        froc.reader_study(systems, "afroc")
    with pytest.raises(InputError, match="two cases with targets and two without"):
        froc.reader_study([Study(20, targets=9).run(np.random.default_rng(0))])


# What RJafroc 2.1.3 prints: the first modality's readers; F, its second degrees of freedom and p; then three intervals.
RJAFROC = {
    "wafroc": [
        [0.8101333333, 0.7431166667, 0.6943583333, 0.8294083333],
        [24.93108882, 56.40363742, 6.059458236e-06],
        [0.03286504077, 0.07689329256, 0.6786963797, 0.8598119536, 0.6347341481, 0.7940158519],
    ],
    "case_auc": [
        [0.90235, 0.8315, 0.78865, 0.8798],
        [14.95847882, 3.428901753, 0.02400546538],
        [0.009805499025, 0.07456950097, 0.7766434208, 0.9245065792, 0.7470674650, 0.8697075350],
    ],
}


@pytest.mark.parametrize("measure", RJAFROC)
def test_a_published_study_agrees_with_rjafroc(reference, measure):
    study = froc.reader_study(froc.match_systems({"study": reference / "froc/jafroc/Froc.xlsx"}), measure)
    values, test, limits = RJAFROC[measure]
    estimates = [study.differences[0].estimate, *study.averages.values()]
    assert study.values[0] == pytest.approx(values, rel=1e-8)
    assert [study.f_statistic, study.degrees_of_freedom[1], study.p_value] == pytest.approx(test, rel=1e-8)
    assert [limit for each in estimates for limit in (each.low, each.high)] == pytest.approx(limits, rel=1e-8)
