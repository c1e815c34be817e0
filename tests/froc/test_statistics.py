import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad
from scipy.optimize import minimize

from recogstat import InputError, froc
from recogstat.froc import posterior
from recogstat.froc import resampling as resample
from recogstat.froc.simulate import Study


@pytest.mark.parametrize(("hits", "targets"), [(99, 136), (0, 3), (10, 10)])
def test_beta_posterior_against_integration_and_scipy(hits, targets):
    law = stats.beta(hits + 1, targets - hits + 1)

    def mean(function):
        return quad(lambda y: function(y) * law.pdf(y), 0, 1)[0]

    assert posterior.detection_density(0.7, hits, targets) == pytest.approx(law.pdf(0.7))
    assert posterior.detection_moment(3, hits, targets) == pytest.approx(mean(lambda y: y**3))
    assert posterior.detection_sigma(hits, targets) ** 2 == pytest.approx(mean(np.square) - mean(float) ** 2)
    assert posterior.log_detection_variance(hits, targets) == pytest.approx(
        mean(lambda y: np.log(y) ** 2) - mean(np.log) ** 2
    )
    interval = posterior.detection_interval(hits, targets, 0.9)
    assert (interval.low, interval.high) == pytest.approx(law.interval(0.9))


@pytest.mark.parametrize("alarms", [0, 5, 3688])
def test_gamma_posterior_against_integration_and_scipy(alarms):
    law = stats.gamma(alarms + 1)

    def mean(function):
        return quad(lambda x: function(x) * law.pdf(x), *law.interval(1 - 1e-15))[0]

    assert posterior.false_alarm_density(alarms + 0.5, alarms) == pytest.approx(law.pdf(alarms + 0.5))
    assert posterior.false_alarm_moment(2, alarms) == pytest.approx(mean(np.square))
    assert posterior.false_alarm_sigma(alarms) == pytest.approx(law.std())
    centre = mean(np.log)
    assert posterior.log_false_alarm_variance(alarms) == pytest.approx(
        mean(lambda x: (np.log(x) - centre) ** 2), rel=1e-5
    )
    interval = posterior.false_alarm_interval(alarms)
    assert (interval.low, interval.high) == pytest.approx(law.interval(0.95))


def test_targets_needed_and_the_rival_variance():
    assert posterior.targets_needed(0.1) == 97  # 1/√(T+3) = 0.1
    assert posterior.rival_variance(99, 136) == pytest.approx(99 * 37 / 136**3)


def test_the_fit_minimizes_the_papers_chi_square():
    matches = Study(20).run(np.random.default_rng(0))
    curve, law = froc.curve(matches), froc.fit_power_law(matches, thresholds=-np.linspace(0.01, 16, 20))
    hits, alarms = curve.hits[law.points], curve.false_alarms[law.points]
    x_variance = np.array([stats.loggamma(each + 1).var() for each in alarms])
    y_variance = np.array([stats.loggamma(each + 1).var() for each in hits]) - stats.loggamma(curve.targets + 2).var()

    def chi_square(line):
        residuals = np.log(hits / curve.targets) - line[0] - line[1] * np.log(alarms / 20)
        return np.sum(residuals**2 / (y_variance + line[1] ** 2 * x_variance))

    best = minimize(chi_square, [0, 0], method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-12})
    assert (law.intercept.value, law.exponent.value, law.chi_square) == pytest.approx((*best.x, best.fun), abs=1e-6)


def test_intervals_hold_and_the_verdict_discriminates():
    """A quick version of benchmarks/froc_coverage.py. The limits are three standard errors from 95% and 5%."""
    rng, study = np.random.default_rng(1), Study(30, clustering=0.5, difficulty=0.3)
    held, rejected = [], []
    for _ in range(200):
        matches = study.run(rng)
        found, law = (
            froc.detection_probability(matches, [1], resamples=300)[0],
            froc.fit_power_law(matches, resamples=300),
        )
        held.append([found.low <= study.truth(1.0) <= found.high, law.exponent.low <= 0.35 <= law.exponent.high])
        rejected.append(law.p_value < 0.05)
    assert ((np.mean(held, axis=0) > 0.90) & (np.mean(held, axis=0) < 0.995)).all()
    assert 0 < np.mean(rejected) < 0.1
    assert froc.fit_power_law(Study(100, exponent=None).run(rng)).p_value < 0.001


@pytest.mark.parametrize(
    ("images", "one_scene", "kind"), [(10, False, "images"), (9, False, "posteriors"), (9, True, "blocks")]
)
def test_the_method_suits_the_number_of_images(images, one_scene, kind):
    summary = froc.Summary(Study(images).run(np.random.default_rng(0), one_scene))
    assert summary.resamples.units.kind == kind
    band = summary.detection_probability([0, 0.01, 1, 1e6])
    assert ((band.low <= band.value) & (band.value <= band.high) & (band.low < band.high)).all()


def test_the_posteriors_are_jeffreys_at_the_end_of_the_curve():
    matches = froc.match({"score": [1] * 30, "hit": [1] * 30}, images={"image": ["A"], "targets": [40]})
    found = froc.detection_probability(matches, [100], resamples=20_000)[0]
    assert (found.low, found.high) == pytest.approx(stats.beta(30.5, 10.5).interval(0.95), abs=0.005)


def test_grouping_images_and_thinning_the_curve_keep_the_interval(monkeypatch):
    matches = Study(1000, difficulty=0.5).run(np.random.default_rng(0))
    whole = froc.detection_probability(matches, [0.1, 1, 8])
    monkeypatch.setattr(resample, "MOST_UNITS", 300)
    monkeypatch.setattr(resample, "MOST_POINTS", 200)
    thinned = froc.detection_probability(matches, [0.1, 1, 8])
    assert np.array([thinned.low, thinned.high]) == pytest.approx(np.array([whole.low, whole.high]), abs=0.005)


def test_dispersion_is_variance_over_mean():
    counts = np.array([0, 1, 9, 2, 0, 4, 0, 0, 7, 1])
    marks = {"image": np.repeat(np.arange(10), counts), "score": np.ones(24), "hit": np.zeros(24, bool)}
    matches = froc.match(marks, images={"image": range(10), "targets": [1] * 10})
    assert froc.dispersion(matches) == pytest.approx(counts.var(ddof=1) / counts.mean())
    with pytest.raises(InputError, match="power law needs"):
        froc.fit_power_law(matches)
    with pytest.raises(InputError, match="past the limit"):
        froc.Summary(matches, resamples=10**9)


def test_correlation_is_pearsons_r_and_peaks_on_the_template():
    rng = np.random.default_rng(0)
    image, template = rng.normal(100, 5, (40, 50)), rng.normal(size=(5, 7))
    image[20:25, 30:37] = 3 * template + 90
    image[:10, :10] = 7
    scores = froc.correlation(image, template)
    assert scores[12, 9] == pytest.approx(np.corrcoef(image[12:17, 9:16].ravel(), template.ravel())[0, 1])
    assert scores[0, 0] == 0
    found = froc.detect(np.dstack([image] * 3), template, threshold=0.9)
    assert np.concatenate(list(found.values())) == pytest.approx([33, 22, 1])


def test_clustering_is_fishers_test_of_dispersion():
    counts = [0, 1, 9, 2, 0, 4, 0, 0, 7, 1]
    marks = {"image": np.repeat(np.arange(10), counts), "score": np.ones(24), "hit": np.zeros(24, bool)}
    result = froc.false_alarm_clustering(froc.match(marks, images={"image": range(10), "targets": [1] * 10}))
    assert result.p_value == pytest.approx(stats.chisquare(counts).pvalue)
    assert result.clustered
    assert not froc.false_alarm_clustering(Study(200).run(np.random.default_rng(0))).clustered


def test_the_posteriors_at_the_end_of_the_papers_curve():
    marks = {"score": -np.arange(3787), "hit": np.arange(3787) < 99}
    result = posterior.at_end(froc.curve(froc.match(marks, images={"image": ["A"], "targets": [136]})))
    assert (result.sigma_y, result.sigma_x) == pytest.approx((0.0378883, 60.7371), rel=2e-6)


def test_remembered_arrays_refuse_writing_and_results_show_themselves():
    matches = Study(20).run(np.random.default_rng(0))
    curve, summary, law = froc.curve(matches), froc.Summary(matches), froc.fit_power_law(matches)
    for array in (curve.hits, curve.threshold, curve.turns, law.points, summary.units.of_image):
        with pytest.raises(ValueError, match="read-only"):
            array[:] = 0
    for result in (curve, summary, law, summary.at_threshold(-1), *summary.operating_points([1])):
        assert "\n" not in repr(result) and "0x" not in repr(result)
        assert "<table>" in result._repr_html_()


def test_no_figure_depends_on_what_was_asked_before():
    figures = [froc.Summary.cpm, froc.Summary.average_precision, lambda each: each.operating_points([1])]
    for images in (5, 50):
        forwards, backwards = (froc.Summary(Study(images).run(np.random.default_rng(0))) for _ in range(2))
        assert [figure(forwards) for figure in figures] == [figure(backwards) for figure in figures[::-1]][::-1]


def ranked(name, early, late):
    """On each of 40 images, `early` targets are found before the first of two false alarms, and `late` after it."""
    scores = np.tile([3] * early + [2] + [1] * late + [0], 40)
    marks = {"image": np.repeat(np.arange(40), early + late + 2), "score": scores, "hit": scores % 2}
    return froc.match(marks, images={"image": range(40), "targets": [10] * 40}, name=name)


def test_where_curves_cross():
    systems = [ranked("quick", 5, 1), ranked("thorough", 2, 7), ranked("poor", 1, 1)]
    for order in (systems, systems[1::-1]):
        crossed = froc.compare(order, [0.25])[0]
        leads = {crossed.first: crossed.first_leads_at.tolist(), crossed.second: crossed.second_leads_at.tolist()}
        assert leads == {"quick": [0.125, 0.25, 0.5], "thorough": [1, 2, 4, 8]}
        assert crossed.crossing == 1
    assert np.isnan(froc.compare(systems, [0.25])[1].crossing)


@pytest.mark.parametrize("images", [1, 3, 50])
@pytest.mark.parametrize(("targets", "last_rate"), [(0, 0), (0, 2), (2, 0)])
def test_studies_with_no_target_or_no_mark_give_answers(images, targets, last_rate):
    study = Study(images, targets=targets, last_rate=last_rate, last_probability=1e-9)
    summary = froc.Summary(study.run(np.random.default_rng(0)), resamples=100)
    (point,) = summary.operating_points([100])
    found = [point.detection_probability, point.safe_detection_probability, summary.average_precision()]
    assert [each.value for each in found] == pytest.approx([0 if targets else np.nan] * 3, nan_ok=True)
    assert froc.compare_summaries([summary, summary], [1])[0].identical
