"""Candidate lists, against the full matrix that they were cut from."""

import numpy as np
import pytest

from recogstat import InputError, gallery
from recogstat.gallery import Scores

from .writers import lines

SIZE, LENGTH = 200, 10
MATRIX = np.random.default_rng(0).normal(size=(SIZE, SIZE)) + 2.5 * np.eye(SIZE)
BEST = np.argsort(-MATRIX)[:, :LENGTH]
TOP = np.take_along_axis(MATRIX, BEST, axis=1)
FOUND = (np.arange(SIZE)[:, None] == BEST).cumsum(axis=1)
NIST = ("searchId", "candidateRank", "searchRetCode", "isAssigned", "templateId", "score", "decision")


def table(**changes):
    searches = np.repeat(np.arange(SIZE), LENGTH)
    columns = {"probe_subject": searches, "gallery_subject": BEST.ravel(), "score": TOP.ravel()} | changes
    return {name: values for name, values in columns.items() if values is not None}


def harness_rows():
    return [(p, k, 0, 1, BEST[p, k], TOP[p, k], 1) for p, k in np.ndindex(BEST.shape)]


def cmc(scores):
    return gallery.cmc(scores).value


def test_every_layout_gives_the_first_ranks_of_the_matrix(tmp_path):
    padded = np.where(TOP[:, -1:] <= MATRIX, MATRIX, -np.inf)
    np.save(tmp_path / "padded.npy", padded)
    np.save(tmp_path / "coded.npy", np.fmax(padded, -1e9))
    names = np.array([f"s{n}" for n in range(SIZE)])
    np.savez(tmp_path / "index.npz", distances=-TOP, indices=BEST, probe_ids=names, gallery_ids=names)
    shuffled = np.random.default_rng(0).permutation(BEST.size)
    queries = np.repeat([f"q{n}" for n in range(SIZE)], LENGTH)
    true_pairs = lines(tmp_path / "pairs.txt", [(f"q{n}", n) for n in range(SIZE)], " ")
    owners = lines(tmp_path / "owners.csv", [("template_id", "subject"), *enumerate(names)])
    askers = lines(tmp_path / "askers.csv", [("search_id", "subject"), *enumerate(names)])
    harness = lines(tmp_path / "validation.search_1N", [NIST, *harness_rows()], " ")
    sources = [
        (table(), {}),
        ({name: values[shuffled] for name, values in table().items()}, {}),
        (table(score=None, distance=-TOP.ravel(), rank=np.tile(np.arange(1, 11), SIZE)), {}),
        (table(probe_subject=None, query=queries), {"mask": true_pairs}),
        (table(probe_subject=None, query=queries, is_mate=(np.arange(SIZE)[:, None] == BEST).ravel()), {}),
        (harness, {}),
        (harness, {"probe_list": askers, "gallery_list": owners}),
        (tmp_path / "padded.npy", {}),
        (tmp_path / "coded.npy", {}),
        (tmp_path / "index.npz", {}),
    ]
    for number, (source, options) in enumerate(sources):
        scores = gallery.read(source, enrolled=SIZE, **options)
        assert cmc(scores) == pytest.approx(FOUND.mean(axis=0)), number
        assert (scores.size, scores.depth, scores.complete) == (SIZE, LENGTH, False)
        assert scores.counts["unlisted"] == SIZE - FOUND[:, -1].sum()
        highest = Scores.from_matrix(MATRIX).standings.top[:, : LENGTH - 1]
        assert np.sort(scores.standings.top, axis=0) == pytest.approx(np.sort(highest, axis=0))


def test_the_harness_s_failed_searches_and_empty_entries(tmp_path):
    rows = harness_rows()
    rows[:LENGTH] = [(0, k, 8, 0, "", 0, 0) for k in range(LENGTH)]
    rows[2 * LENGTH - 3 : 2 * LENGTH] = [(1, k, 0, 0, "", 0, 1) for k in range(LENGTH - 3, LENGTH)]
    scores = gallery.read(lines(tmp_path / "log", [NIST, *rows], " "), enrolled=SIZE)
    assert (scores.counts["failed"], scores.depth, cmc(scores)[0]) == (1, LENGTH, FOUND[1:, 0].sum() / SIZE)


def test_searches_are_mated_unless_a_column_or_the_gallery_says_otherwise(tmp_path):
    searches = np.repeat(np.arange(SIZE), LENGTH)
    subjects = np.where(searches < 50, searches + 1000, searches)
    assert gallery.read(table(probe_subject=subjects), enrolled=500).counts["unmated"] == 0
    enrolled = lines(tmp_path / "manifest", [(n, 512, 512 * n) for n in range(SIZE)], " ")
    for scores in (
        gallery.read(table(probe_subject=subjects, mated=searches >= 50), enrolled=SIZE),
        gallery.read(
            table(probe_subject=np.where(searches < 50, "", searches.astype(str)), probe=searches), enrolled=SIZE
        ),
        gallery.read(table(probe_subject=subjects), gallery_list=enrolled),
    ):
        assert (scores.size, scores.counts["unmated"], cmc(scores)[0]) == (
            SIZE,
            50,
            pytest.approx(FOUND[50:, 0].mean()),
        )
        assert np.sort(scores.standings.unmated_best) == pytest.approx(np.sort(TOP[:50, 0]))


def test_several_templates_of_a_subject_shorten_the_ranks_that_are_known():
    lists = Scores.from_candidates([1, 2], [[5, 5, 1, 6], [5, 5, 6, 6]], [[4, 3, 2, 1]] * 2, enrolled=50)
    rows = {"probe_subject": [1] * 4 + [2] * 4, "gallery_subject": [5, 5, 1, 6, 5, 5, 6, 6], "score": [4, 3, 2, 1] * 2}
    for each in (lists, gallery.read(rows, enrolled=50)):
        assert (each.depth, cmc(each).tolist()) == (2, [0, 0.5])


def test_a_search_is_not_its_own_candidate():
    lists = {
        "probe": list("ppp"),
        "probe_subject": list("aaa"),
        "template": list("pqr"),
        "gallery_subject": list("aba"),
    }
    assert cmc(gallery.read(lists | {"score": [1, 0.8, 0.7]}, enrolled=9)).tolist() == [0, 1]


def test_nothing_grows_with_the_gallery():
    lists = Scores.from_candidates(np.arange(SIZE), BEST, TOP, enrolled=10**10)
    assert cmc(lists) == pytest.approx(FOUND.mean(axis=0))
    assert lists.draw(5 * 10**9, np.random.default_rng(0)).counts["list_length"] == LENGTH // 2
    assert lists.best_non_mates(np.arange(SIZE)).tolist() == [str(row[row != n][0]) for n, row in enumerate(BEST)]


def test_a_draw_from_lists_is_as_hard_as_one_from_the_matrix():
    lists, rng = Scores.from_candidates(np.arange(SIZE), BEST, TOP, enrolled=SIZE), np.random.default_rng(0)
    drawn = np.mean([cmc(lists.draw(100, rng, probed=60))[0] for _ in range(200)])
    assert drawn == pytest.approx(gallery.forecast(Scores.from_matrix(MATRIX), [100]).value[0], abs=0.015)


def test_a_table_of_every_pair_stays_a_matrix():
    probes, subjects = np.indices((20, 20)).reshape(2, -1)
    full = {"probe_subject": probes, "gallery_subject": subjects, "score": MATRIX[probes, subjects]}
    assert gallery.read(full, enrolled=20).complete


def test_the_forecast_from_lists_is_near_that_from_the_matrix(reference):
    full = gallery.read(reference / "gallery/lfw1680_dlib.npz")
    matrix = full.by_subject(slice(None))
    best = np.argsort(-matrix)[:, :20]
    lists = Scores.from_candidates(np.arange(1680), best, np.take_along_axis(matrix, best, 1), enrolled=1680)
    assert gallery.forecast(lists, [16800]).value == pytest.approx(gallery.forecast(full, [16800]).value, abs=0.015)


@pytest.mark.parametrize(
    ("changes", "enrolled", "message"),
    [
        ({}, None, "best candidates.*--enrolled N.*random sample of trials.*pyeer"),
        ({}, 100, "name 200 subjects, but --enrolled is 100"),
        ({"score": -TOP.ravel()}, SIZE, "Add --distance"),
        ({"score": -TOP.ravel(), "rank": np.tile(np.arange(10), SIZE)}, SIZE, "worst first. Add --distance"),
        ({"rank": np.tile([1, 0, *range(2, 10)], SIZE)}, SIZE, "ranks do not follow"),
        ({"gallery_subject": BEST.ravel() + 1}, 10**4, "raised by one"),
        ({"gallery_subject": BEST.ravel() + 1000}, 10**4, "no search has its mate"),
        ({"gallery_subject": [f"{each:03}" for each in BEST.ravel()]}, 10**4, "zeros"),
        ({"probe_subject": np.repeat(np.arange(SIZE) // 2, LENGTH)}, SIZE, "a second time"),
        ({"score": np.where(np.arange(BEST.size) == 3, np.nan, TOP.ravel())}, SIZE, "without a score"),
        ({"mated": np.zeros(BEST.size)}, SIZE, "no search is mated"),
        ({"mated": np.arange(BEST.size) >= 100}, SIZE, "said to have no mate"),
        ({"mated": np.arange(BEST.size) % 2}, SIZE, "--columns is_mate=mated"),
    ],
)
def test_unusable_lists(changes, enrolled, message):
    with pytest.raises(InputError, match=message):
        cmc(gallery.read(table(**changes), enrolled=enrolled))


@pytest.mark.parametrize(("strength", "is_sorted", "sign"), [(4, False, "thin out"), (0.5, True, "every mate")])
def test_a_random_sample_of_trials_is_no_list_of_the_best(strength, is_sorted, sign):
    scores = np.random.default_rng(0).normal(size=(SIZE, LENGTH))
    scores[:, 0] += strength
    order = np.argsort(-scores) if is_sorted else np.tile(np.arange(LENGTH), (SIZE, 1))
    trials = table(
        gallery_subject=((np.arange(SIZE)[:, None] + order) % SIZE).ravel(),
        score=np.take_along_axis(scores, order, axis=1).ravel(),
    )
    with pytest.raises(InputError, match=f"random sample of trials.*{sign}.*rank column"):
        gallery.read(trials, enrolled=SIZE)
    rank = np.argsort(np.argsort(-trials["score"].reshape(SIZE, LENGTH))).ravel()
    assert gallery.read(trials | {"rank": rank}, enrolled=SIZE).depth == LENGTH


@pytest.mark.parametrize("names", [("D", "I"), ("distances", "labels"), ("dist", "candidate_ids")])
def test_the_names_that_vector_indexes_give(tmp_path, names):
    ids = {"gallery_ids": np.arange(SIZE)[::-1]} if "candidate_ids" in names else {}
    np.savez(tmp_path / "index.npz", query_ids=np.arange(SIZE), **ids, **dict(zip(names, (-TOP, BEST))))
    assert cmc(gallery.read(tmp_path / "index.npz", enrolled=SIZE)) == pytest.approx(FOUND.mean(axis=0))


def test_an_index_searched_with_its_own_vectors(tmp_path):
    rng, labels = np.random.default_rng(0), np.append(np.arange(99) // 3, 50)
    vectors = rng.normal(size=(51, 8))[labels] + rng.normal(size=(100, 8))
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    nearest = np.argsort(distances)[:, :LENGTH]
    np.savez(tmp_path / "s.npz", D=np.sort(distances)[:, :LENGTH], I=nearest, probe_ids=labels, gallery_ids=labels)
    scores = gallery.read(tmp_path / "s.npz")
    assert (scores.counts["unmated"], cmc(scores)[0]) == (
        1,
        pytest.approx((labels[nearest[:, 1]] == labels)[:99].mean()),
    )


def test_a_mate_added_after_its_list_is_not_on_it():
    rank = (MATRIX.diagonal()[:, None] <= MATRIX).sum(axis=1)
    late = np.flatnonzero(rank > LENGTH)
    added = {"probe_subject": late, "gallery_subject": late, "score": MATRIX[late, late], "rank": rank[late]}
    lists = table(rank=np.tile(np.arange(1, LENGTH + 1), SIZE))
    scores = gallery.read({name: np.append(lists[name], added[name]) for name in lists}, enrolled=SIZE)
    assert cmc(scores) == pytest.approx(FOUND.mean(axis=0))


def test_an_index_s_ids_in_lists(tmp_path):
    np.savez(tmp_path / "index.npz", D=-TOP, I=BEST)
    ids = lines(tmp_path / "ids.txt", [(f"s{each}",) for each in range(SIZE)])
    scores = gallery.read(tmp_path / "index.npz", probe_list=ids, gallery_list=ids)
    assert cmc(scores) == pytest.approx(FOUND.mean(axis=0))
