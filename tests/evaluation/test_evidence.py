import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import load_digits, load_wine, make_blobs

from clusterbook.datasets import make_shapes
from clusterbook.evaluation import cluster_evidence
from clusterbook.evaluation.dips import Split, Tally, combine, over_splits
from clusterbook.evaluation.gaps import find_empty_gap
from clusterbook.evaluation.ratings import imitate
from clusterbook.evaluation.valleys import Valley

pytestmark = pytest.mark.filterwarnings("error")

N = 1200
TWO_BLOBS = make_blobs(120, centers=[[0, 0], [9, 0]], random_state=0)[0]


def one_trait(rng, d):
    return 0.9 * rng.normal(size=(N, 1)) + 0.44 * rng.normal(size=(N, d))


def single_populations():
    rng = np.random.default_rng(0)
    t, x = rng.uniform(0, 2 * np.pi, N), rng.normal(40, 8, (N, 3))
    count, town = rng.geometric(0.45, N), rng.integers(0, 6, N)
    ball = rng.normal(size=(N, 3))
    return {
        "even": rng.uniform(size=(N, 2)),
        "skewed": rng.lognormal(size=(N, 5)),
        "ring": rng.normal(np.c_[np.cos(t), np.sin(t)], 0.05),
        "wave": rng.normal(np.c_[t, np.sin(2 * t)], 0.05),
        "reciprocal": np.c_[t + 1, 600 / (t + 1)],
        "sphere": ball / np.linalg.norm(ball, axis=1, keepdims=True),
        "amount": np.c_[count, count * rng.lognormal(2.6, 0.05, N)],
        "fee": np.c_[count, count * 9.99, t],
        "heaped": np.where(rng.random((N, 3)) < 0.5, x.round(), x.round(-1)),
        "zeros": x * (rng.random((N, 3)) < 0.7),
        "ratings": np.digitize(one_trait(rng, 8), [-0.8, -0.3, 0.3, 0.8]),
        "two traits": np.digitize(
            np.c_[one_trait(rng, 6), one_trait(rng, 6)], [-0.4, 0.4]
        ),
        "yes or no": one_trait(rng, 10) > 0,
        "nested": np.c_[town, town // 2, rng.integers(0, 3, (N, 3))].astype(str),
    }


def survey(n=400):
    rng = np.random.default_rng(0)
    agrees = (rng.random((n, 8)) < 0.93) == (np.arange(n) % 2)[:, None]
    answers = pd.DataFrame(np.where(agrees, "yes", "no")).add_prefix("q")
    return answers.assign(age=rng.integers(18, 70, n))


@pytest.mark.parametrize("kind", single_populations())
def test_one_population_is_not_separated(kind):
    assert not cluster_evidence(single_populations()[kind])


@pytest.mark.parametrize(("n", "d", "k"), [(100, 2, 2), (600, 2, 5), (600, 30, 2)])
def test_clear_groups_are_separated(n, d, k):
    X = np.random.default_rng(0).normal(size=(n, d))
    X[:, 0] += 8 * (np.arange(n) % k)
    result = cluster_evidence(X)
    assert result.level == "separated" and result.found and result.p_value <= 0.05


def test_a_sparsely_strung_wave_is_one_population():
    rng = np.random.default_rng(100)
    turns = [rng.uniform(0, 4 * np.pi, n) for n in [100, 100, 150] * 3]
    waves = [rng.normal(np.c_[t, np.sin(t)], 0.05) for t in turns]
    assert sum(cluster_evidence(wave).found for wave in waves) <= 1


@pytest.mark.parametrize("seed", [2006, 2008, 2018, 2033])
def test_neither_a_bend_nor_a_chance_gap_breaks_a_wave(seed):
    rng = np.random.default_rng(seed)
    t = rng.uniform(0, 4 * np.pi, 100)
    assert not cluster_evidence(rng.normal(np.c_[t, np.sin(t)], 0.05))


def test_a_wave_with_a_stretch_missing_is_separated():
    rng = np.random.default_rng(0)
    t = rng.uniform(0, 3.5 * np.pi, 150)
    t[t > 1.75 * np.pi] += np.pi / 2
    assert cluster_evidence(rng.normal(np.c_[t, np.sin(t)], 0.05))


def test_three_groups_that_all_touch_are_noticed():
    centres = 2.6 * np.eye(3)[np.arange(600) % 3]
    assert cluster_evidence(np.random.default_rng(0).normal(centres)).level != "none"


def test_a_shallow_valley_is_overlapping():
    X = make_blobs(3000, centers=[[0, 0], [2.9, 0]], random_state=0)[0]
    result = cluster_evidence(X)
    assert result.level == "overlapping" and not result.found


def test_real_tables():
    assert cluster_evidence(load_digits().data).level == "separated"
    assert cluster_evidence(load_wine().data).level != "none"


def test_clusters_need_not_be_round():
    assert cluster_evidence(make_shapes()["moons"][0])
    t = np.tile(np.linspace(2, 9, 100), 3)
    angle = t + np.repeat([0, 2.1, 4.2], 100)
    assert cluster_evidence(np.c_[t * np.cos(angle), t * np.sin(angle)])


def test_patterns_of_answers_are_found_beside_an_unrelated_number():
    table = survey().assign(name=[f"p{i}" for i in range(400)], same=1)
    table.loc[::20, "q0"] = None
    result = cluster_evidence(table)
    assert result and result.columns == tuple(survey())
    assert "Not tested: name, same" in result.reason and "(20)" in result.reason


def test_three_groups_in_ratings_are_found_beside_an_unrelated_number():
    rng = np.random.default_rng(0)
    keen = np.arange(500)[:, None] % 3 == np.arange(6) % 3
    ratings = rng.normal(np.where(keen, 3.4, 0.8), 0.7).round().clip(0, 4)
    assert cluster_evidence(np.c_[ratings, rng.integers(18, 70, 500)])


def test_imitated_ratings_keep_their_shares_and_correlations():
    codes = np.digitize(one_trait(np.random.default_rng(0), 5), [-1, 0.3])
    drawn = imitate(codes, np.random.RandomState(0))
    assert drawn.mean(axis=0) == pytest.approx(codes.mean(axis=0), abs=0.04)
    assert np.corrcoef(drawn.T) == pytest.approx(np.corrcoef(codes.T), abs=0.02)


def test_ratings_in_words_are_tested():
    words = pd.CategoricalDtype(["no", "maybe", "yes"], ordered=True)
    assert cluster_evidence(survey().drop(columns="age").astype(words))


def test_a_table_with_a_gap_in_most_rows_is_filled():
    X = make_blobs(600, 8, centers=2, random_state=0)[0]
    X[np.random.default_rng(0).random(X.shape) < 0.12] = np.nan
    result = cluster_evidence(X)
    assert result and result.n_used == 600 and "filled in" in result.reason


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([1e-9, 1, 1e9]))
def test_order_and_units_change_nothing(seed, unit):
    table = survey(900).assign(age=make_blobs(900, 1, random_state=1)[0].round(1))
    moved = table.sample(frac=1, random_state=seed).assign(age=table["age"] * unit)
    moved = moved.sample(frac=1, axis=1, random_state=seed)
    one, other = (cluster_evidence(t, max_rows=600) for t in (table, moved))
    assert one.p_value == pytest.approx(other.p_value, rel=1e-6, abs=0)
    pd.testing.assert_frame_equal(one.splits, other.splits)


def test_one_column_and_rounded_values():
    assert cluster_evidence(TWO_BLOBS[:, :1].round())


def test_the_middle_must_be_thinner_than_both_ends():
    windows = np.array([[-0.25, 0.25], [0.25, 0.75], [0.75, 1.25]])
    valley = Valley(np.zeros(2), np.array([2.0, 0]), 1, windows)
    points = np.repeat([[0, 0], [1, 0], [2, 0], [1, 5]], [30, 4, 12, 50], axis=0)
    assert valley.counts(points).tolist() == [30, 4, 12]
    assert valley.p_value(points) == pytest.approx(binom.cdf(4, 16, 0.5))


def test_breaking_ties_by_lot_keeps_the_test_exact():
    # The hardest case: the middle is level with one end, and the other is far higher.
    rng, widths = np.random.default_rng(0), np.array([1.0, 2, 1])
    counts = rng.poisson([4, 8, 100], (4000, 3))
    p_values = np.array([Tally(c, widths).p_value(rng.uniform()) for c in counts])
    assert np.mean(p_values <= 0.05) == pytest.approx(0.05, abs=0.012)


@pytest.mark.parametrize("n_splits", [5, 11])
def test_combined_splits_give_a_true_p_value(n_splits):
    # The hardest case: each split is uniform, and low ones come just enough at a time.
    together, u = n_splits // 4 + 1, (np.arange(2200) + 0.5) / 2200
    lowest = u * together / n_splits
    splits = [[p] * together + [0.99] * (n_splits - together) for p in lowest]
    assert np.mean([combine(p) <= 0.05 for p in splits]) == pytest.approx(0.05)


def test_a_valley_that_most_splits_miss_counts_for_nothing():
    assert combine([1e-9, 1e-9, 1, 1, 1]) == 1


def test_chance_gaps_in_a_thread_are_not_significant():
    threads = np.random.default_rng(0).uniform(size=(300, 150, 1))
    assert np.mean([find_empty_gap(t).p_value <= 0.05 for t in threads]) <= 0.05


@pytest.mark.parametrize("clusterer", [AgglomerativeClustering(2), DBSCAN(1e-6)])
def test_any_clusterer_may_propose(clusterer):
    assert cluster_evidence(pd.DataFrame(TWO_BLOBS, columns=["a", "b"]), clusterer)
    assert not hasattr(clusterer, "labels_")


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (TWO_BLOBS[:12], "only 12"),
        (pd.DataFrame({"a": []}), "only 0"),
        (np.ones((50, 2)), "the same"),
        (pd.DataFrame(index=range(50)), "the same"),
        (pd.DataFrame({"a": list("xyz") * 20, "b": list("uvw") * 20}), "4 of categ"),
    ],
)
def test_an_untestable_table_gets_a_reason_and_no_number(X, cause):
    result = cluster_evidence(X)
    assert result.level == "none" and np.isnan(result.p_value) and cause in str(result)


def test_sampling_is_stated():
    result = cluster_evidence(TWO_BLOBS, max_rows=100)
    assert (result.n_rows, result.n_used) == (120, 100)
    assert "100 of the 120 rows" in result.reason


def test_an_infinite_value_is_named():
    with pytest.raises(ValueError, match="ratio"):
        cluster_evidence(pd.DataFrame({"ratio": [1, np.inf]}))


@pytest.mark.parametrize("n_rows", [100, 1000])
def test_stopping_early_changes_no_verdict(n_rows):
    rng, n_splits, stopped = np.random.default_rng(0), 11 if n_rows < 500 else 5, 0
    for _ in range(150):
        chances = rng.dirichlet(np.ones(4))
        deep, shallow = rng.choice([1e-9, 0.004, 0.3, 1], (2, n_splits), p=chances)
        made = map(Split, [None] * n_splits, deep, np.minimum(deep, shallow))
        finding = over_splits(lambda *_, made=made: next(made), n_rows, rng, "here")
        stopped += len(finding.splits) < n_splits
        assert finding.p_value == combine(list(deep))
        assert finding.overlapping == (combine(list(np.minimum(deep, shallow))) <= 0.4)
    assert stopped > 30


def test_a_valley_in_answers_names_its_columns_and_no_others():
    rng = np.random.default_rng(0)
    says_yes = (np.arange(400) % 2 == 0)[:, None] ^ (rng.random((400, 5)) < 0.03)
    table = pd.DataFrame(np.where(says_yes, "yes", "no"), columns=list("bcdef"))
    table.insert(0, "age", rng.normal(size=400))
    table.insert(3, "coin", rng.choice(["heads", "tails"], 400))
    assert "The valley is in b, c, d, e, f." in cluster_evidence(table).reason


def test_a_valley_that_is_fuller_than_its_ends_is_not_counted_out():
    full = Split(Tally(np.array([0, 5, 9]), np.ones(3)))
    finding = over_splits(lambda *_: full, 100, np.random.RandomState(0), "here")
    assert "no emptier than level ground" in finding.grounds
