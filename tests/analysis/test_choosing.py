"""The short list, on synthetic tables whose groups are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_iris, load_wine, make_circles
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.preprocessing import scale

from clusterbook.analysis.choosing import (
    candidate_table,
    merit,
    sampling,
    scored_candidates,
    shortlist,
    shortlisting,
)
from clusterbook.analysis.choosing.agreement import rand_indices
from clusterbook.analysis.choosing.alternatives import tightness
from clusterbook.analysis.choosing.borders import valley_height
from clusterbook.analysis.choosing.ties import spread_ties

pytestmark = pytest.mark.filterwarnings("error")
TRIANGLE = np.array([[0, 0], [7, 0], [3.5, 6]])


def blobs(centres, n, spread=1.0):
    truth = np.arange(n) % len(centres)
    noise = np.random.default_rng(0).normal(0, spread, (n, len(centres[0])))
    return np.asarray(centres)[truth] + noise, truth


def grid(side):
    return [(i, j) for i in range(side) for j in range(side)]


def labels_of(X, **options):
    return [c.labeller.predict(X) for c in shortlist(X, **options)]


def test_rings_are_not_cut_into_slices():
    X, truth = make_circles(400, noise=0.04, factor=0.4, random_state=0)
    assert ari(truth, labels_of(X)[0]) == 1


def test_the_three_wines_are_found():
    X, truth = load_wine(return_X_y=True)
    assert ari(truth, labels_of(scale(X))[0]) > 0.75


def test_the_three_irises_are_offered():
    X, truth = load_iris(return_X_y=True)
    assert max(ari(truth, labels) for labels in labels_of(scale(X))) > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_groups_that_differ_in_build_and_not_in_size_are_offered(seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(160) % 2
    build = np.outer(truth, [1, -1, 0, 0, 0]) + rng.normal(0, 0.25, (160, 5))
    X = rng.normal(0, 6, (160, 1)) + build
    assert max(ari(truth, labels) for labels in labels_of(X)) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_tightness_is_over_1_for_a_gap_and_under_1_for_a_cut(seed):
    rng = np.random.default_rng(seed)
    bell = rng.normal(size=(600, 3)) * [4, 1, 1]
    parted = bell + np.outer(np.arange(600) % 2, [0, 8, 0])
    for X, labels, is_gap in [
        (bell, bell[:, 0] > 0, False),
        (bell, bell[:, 1] > 0, False),
        (parted, np.arange(600) % 2, True),
    ]:
        sample = sampling.take_sample(X, rng)
        assert (tightness(sample, labels[sample.positions] * 1) > 1) == is_gap


def test_groups_within_groups_get_a_coarse_and_a_fine_answer():
    X, truth = blobs(np.r_[TRIANGLE, TRIANGLE + [50, 0]], 300, spread=0.8)
    found = labels_of(X)
    assert ari(truth, found[0]) > 0.98
    assert any(ari(truth // 3, labels) == 1 for labels in found)
    assert rand_indices(found)[np.triu_indices(len(found), 1)].max() < 0.85


def test_the_range_of_k_grows_while_borders_stay_clear():
    X, truth = blobs(grid(5), 250, spread=0.07)
    chosen = shortlist(X)[0]
    assert ari(truth, chosen.labeller.predict(X)) == 1
    assert not chosen.at_edge


def test_many_crowds_that_touch_are_not_merged_into_a_few():
    X, truth = blobs(grid(5), 1000, spread=0.22)
    assert ari(truth, labels_of(X)[0]) > 0.85


def test_more_than_20_crowds_that_only_thin_out_are_offered():
    X, truth = blobs(grid(5), 1000, spread=0.245)
    assert max(ari(truth, labels) for labels in labels_of(X)) > 0.8


def test_groups_of_one_slanting_shape_are_told_apart_and_label_new_rows():
    rng = np.random.default_rng(0)
    truth = np.arange(900) % 3
    size = rng.normal(size=(900, 1)) * 5
    X = size + np.eye(6)[truth] * 2 + rng.normal(size=(900, 6)) * 0.25
    found = scored_candidates(X[:450], 3)
    stretched = [each for each in found if each.clustering.stretch is not None]
    sample = sampling.take_sample(X[:450], np.random.default_rng(0))
    labeller = shortlisting._labeller(stretched[0].clustering, sample)
    assert ari(truth[450:], labeller.predict(X[450:])) > 0.95


@pytest.mark.parametrize("seed", range(4))
def test_segments_of_one_population_are_compact_and_none_is_tiny(seed):
    X = np.random.default_rng(seed).normal(size=(600, 2))
    assert np.bincount(labels_of(X, k=4)[0]).min() > 100


def test_a_neighbour_graph_in_more_pieces_than_any_k_is_clustered():
    # As with one firm's or one state's figures over many years.
    X, truth = blobs(np.random.default_rng(1).normal(size=(40, 6)), 600, spread=0.01)
    assert ari(truth, labels_of(X)[0]) == 1


@pytest.mark.parametrize("far", [6, 15, 60])
def test_one_wild_row_is_not_offered_as_a_group(far):
    X, truth = blobs(TRIANGLE, 150)
    X[0] = [3.5, -far]
    found = labels_of(X)
    assert ari(truth[1:], found[0][1:]) > 0.95
    assert min(np.bincount(labels).min() for labels in found) >= 3


def test_k_at_the_edge_of_the_range_is_reported(monkeypatch):
    monkeypatch.setattr(merit, "LARGEST_K", 14)
    chosen = shortlist(blobs(grid(4), 200, spread=0.05)[0])[0]
    assert chosen.at_edge
    assert "No more than 14 groups" in chosen.reason


def test_two_unrelated_ratings_are_not_25_groups():
    X = scale(np.random.default_rng(0).integers(1, 6, (400, 2)))
    candidates = shortlist(X)
    assert candidates[0].k < 10
    assert all("run into each other" in c.reason for c in candidates)


@pytest.mark.parametrize("levels", [2, 4])
def test_an_unrelated_category_does_not_split_the_groups(levels):
    X, truth = blobs(TRIANGLE, 240)
    codes = np.eye(levels)[np.random.default_rng(1).integers(levels, size=240)]
    X = np.c_[scale(X), codes / np.sqrt(codes.var(axis=0).sum())]
    assert ari(truth, labels_of(X)[0]) > 0.95


def test_yes_no_columns_that_go_together_do_make_groups():
    rng = np.random.default_rng(0)
    truth = np.arange(300) % 2
    answers = rng.random((300, 8)) < 0.1 + 0.8 * truth[:, None]
    assert ari(truth, labels_of(scale(np.c_[answers, rng.random(300)]))[0]) > 0.9


def test_spreading_closes_steps_and_leaves_a_real_gap_open():
    column = np.tile([1.0, 2, 3, 50, 51, 52], 200)
    spread = spread_ties(column[:, None], np.random.default_rng(0)).ravel()
    gaps = np.sort(np.diff(np.sort(spread)))
    assert gaps[-1] > 45
    assert gaps[-2] < 0.1


def test_row_order_changes_nothing_even_when_rows_are_sampled(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 120)
    X = blobs(TRIANGLE, 500, spread=2.5)[0].round()
    order = np.random.default_rng(0).permutation(len(X))
    for first, second in zip(labels_of(X), labels_of(X[order]), strict=True):
        assert (first[order] == second).all()


@pytest.mark.parametrize(("factor", "shift"), [(1e-12, 0), (1e150, 0), (1, 1e9)])
def test_units_and_origin_do_not_matter(factor, shift):
    X, truth = blobs(TRIANGLE, 60, spread=0.5)
    assert ari(truth, labels_of(X * factor + shift)[0]) == 1


@pytest.mark.parametrize("columns", [1, 2000])
def test_one_column_or_thousands(columns):
    X, truth = blobs(np.outer([0, 12, 24], np.ones(columns)), 45)
    assert ari(truth, labels_of(X)[0]) == 1


def test_a_constant_table_is_one_group():
    assert [c.k for c in shortlist(np.full((30, 3), 0.1))] == [1]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 25), st.integers(1, 4)),
        elements=st.sampled_from([0, 1, 2, 0.3, -50]),
    ),
    st.none() | st.integers(1, 6),
)
def test_any_small_tied_table_gets_k_groups_by_falling_size(X, k):
    k = k and min(k, len(np.unique(X, axis=0)))
    for candidate in shortlist(X, k):
        sizes = np.bincount(candidate.labeller.predict(X))
        assert len(sizes) == candidate.k == (k or candidate.k)
        assert sizes.min() > 0
        assert (np.diff(sizes) <= 0).all()
        assert np.isfinite(candidate.merit)


@pytest.mark.parametrize(
    ("X", "k", "message"),
    [
        ([[0.0], [np.nan]], None, "missing"),
        (np.empty((0, 2)), None, "rows and columns"),
        ([1.0, 2.0], None, "rows and columns"),
        ([[0.0], [1.0], [1.0]], 3, "2 distinct rows"),
        ([[0.0], [1.0]], 0, "whole number"),
        ([[0.0], [1.0]], 1.5, "whole number"),
    ],
)
def test_bad_input_is_named(X, k, message):
    with pytest.raises(ValueError, match=message):
        shortlist(X, k)


def test_the_table_holds_the_measures_behind_each_merit():
    table = candidate_table(scored_candidates(blobs(TRIANGLE, 90)[0]))
    assert np.allclose(table.merit, table.detail * table.rise + table.cohesion)
    assert table.support.round(9).is_monotonic_decreasing
    assert table.method.nunique() == 7
    clearest_four = table.border[table.k == 4].min()
    assert table.k[0] == 3
    assert table.rise[0] == pytest.approx(clearest_four**0.5 - table.border[0] ** 0.5)


def test_rand_indices_match_scikit_learn():
    rng = np.random.default_rng(0)
    labellings = [rng.integers(k, size=60) for k in (1, 2, 3, 7)] + [np.arange(60)]
    expected = [[ari(a, b) for b in labellings] for a in labellings]
    assert np.allclose(rand_indices(labellings), expected)


def test_a_valley_is_deep_between_two_crowds_and_absent_within_one():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    assert valley_height(X[:500], X[500:] + [8, 0]) < 0.02
    assert valley_height(X[X[:, 0] < 0], X[X[:, 0] > 0]) > 0.85


@pytest.mark.parametrize("k", [None, 4, 9, 30])
def test_no_group_is_empty_among_values_of_vastly_different_size(k):
    far = np.random.default_rng(0).normal(size=(60, 2))
    far[50:] += 1e11
    for X in far, np.geomspace(1e-12, 1e12, 60)[:, None]:
        for each in shortlist(X, k):
            assert len(set(each.labeller.predict(X))) == each.k == (k or each.k)


def test_a_split_vote_is_a_close_call_and_plain_groups_are_not():
    assert not shortlist(blobs(TRIANGLE, 150)[0])[0].close_call
    assert shortlist(np.random.default_rng(0).uniform(size=(300, 6)))[0].close_call
