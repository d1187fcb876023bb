"""A group's rule and name hold nothing idle, and claim no more than was seen."""

import numpy as np
import pandas as pd
import pytest

from clusterbook.analysis import explore
from clusterbook.analysis.names import name_groups
from clusterbook.analysis.report.relation import relation
from clusterbook.analysis.rules import find_rules
from clusterbook.analysis.traits import compare_groups, defining_traits

LEVELS = pd.CategoricalDtype(["Low", "Medium", "High", "Top"], ordered=True)


def from_counts(counts, values, dtype):
    """A column `x` and labels, from how often each group has each value."""
    cells = np.concatenate([np.repeat(values, row) for row in counts])
    labels = np.repeat(range(len(counts)), np.sum(counts, axis=1))
    return pd.DataFrame({"x": cells}).astype(dtype), labels


def names_of(table, labels):
    return name_groups(compare_groups(table, labels, used=True), labels)


def test_every_condition_of_a_rule_rules_out_some_row():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        labels = rng.integers(0, 8, 120)
        centres = rng.normal(size=(8, 3))
        values = pd.DataFrame(centres[labels] + rng.normal(0, 0.3, (120, 3)))
        values["code"] = labels * 1.0
        for rule in find_rules(values, labels, np.arange(120)).values():
            met = np.array([condition.holds(values) for condition in rule.conditions])
            alone = ~met & ((~met).sum(axis=0) == 1)
            assert alone.any(axis=1).all(), (seed, str(rule))


def test_a_value_that_is_barely_commoner_names_no_group():
    counts = [[13, 33, 54], [0, 10, 90], [0, 12, 88], [9, 1, 0]]
    region = [np.repeat(list("abc"), row) for row in counts]
    labels = np.repeat(range(4), [len(rows) for rows in region])
    table = pd.DataFrame({"region": pd.Categorical(np.concatenate(region))})
    lines = compare_groups(table, labels, used=True)
    assert name_groups(lines, labels)[0] == "region more often b"


def test_groups_with_the_same_traits_are_told_apart_by_a_figure():
    sales = np.repeat([10.0, 20.0, 80.0, 90.0], 5)
    lines = compare_groups(pd.DataFrame({"sales": sales}), np.arange(20) // 5, True)
    assert name_groups(lines, np.arange(20) // 5) == [
        "low sales (mean sales 10)",
        "low sales (mean sales 20)",
        "high sales (mean sales 80)",
        "high sales (mean sales 90)",
    ]


def test_no_two_groups_have_the_same_name_in_any_order():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        labels = np.arange(240) % 12
        centres = rng.normal(size=(12, 1)) + rng.normal(0, 0.2, (12, 2))
        table = pd.DataFrame(centres[labels] + rng.normal(0, 0.1, (240, 2)))
        names = name_groups(compare_groups(table, labels, used=True), labels)
        assert len({frozenset(name.split("; ")) for name in names}) == 12, names


@pytest.mark.parametrize("rows", [40, 300])
def test_few_rows_are_not_said_to_be_one_population(rows):
    verdict = explore(np.random.default_rng(0).normal(size=(rows, 3)), k=2).verdict
    assert verdict.headline == "No evidence of groups"
    assert ("one population" in verdict.meaning) == (rows == 300)


def test_a_rule_is_not_trapped_by_the_best_single_condition():
    rows = [("a", 0, 0)] * 14 + [("b", 0, 0)] * 9
    rows += [("b", 0, 1)] * 60 + [("b", 1, 0)] * 60
    values = pd.DataFrame(rows, columns=["make", "size", "weight"])
    values = values.astype({"make": "category", "size": float, "weight": float})
    labels = np.repeat([0, 1], [23, 120])
    rule = find_rules(values, labels, np.arange(143))[0]
    assert (rule.recall, rule.precision) == (1, 1)


def test_a_rating_is_named_by_levels_that_the_group_gave_not_by_its_median():
    counts = [[45, 10, 45, 0], [0, 0, 40, 60], [0, 100, 0, 0], [4, 6, 10, 80]]
    assert names_of(*from_counts(counts, LEVELS.categories, LEVELS)) == [
        "x more often Low",
        "x always High or Top",
        "x always Medium",
        "x mostly Top",
    ]


def test_a_rating_in_a_name_is_true_of_the_group_and_shows_in_its_figures():
    least = {"always": 1, "nearly always": 0.9, "mostly": 2 / 3, "more often": 0}
    for seed in range(30):
        rng = np.random.default_rng(seed)
        counts = rng.multinomial(60, rng.dirichlet(np.ones(4), 5))
        table, labels = from_counts(counts, LEVELS.categories, LEVELS)
        lines = compare_groups(table, labels, used=True)
        traits = [(i, t) for i in range(5) for t in defining_traits(lines, i)]
        assert traits
        for label, trait in traits:
            run = trait.measure.removeprefix("is ")
            inside = table["x"].between(run.split()[0], run.split()[-1])
            share = inside[labels == label].mean()
            assert share > inside.mean() and trait.here != trait.overall
            assert share >= least[trait.phrase[2:].removesuffix(f" {run}")]


def test_a_bare_majority_is_not_called_mostly():
    table, labels = from_counts([[52, 48], [3, 297]], ["early", "late"], "category")
    assert names_of(table, labels) == ["x more often early", "x nearly always late"]


def test_a_number_that_nearly_all_of_a_group_has_is_named():
    debt = np.r_[np.zeros(395), np.linspace(100, 9000, 105)]
    table, labels = pd.DataFrame({"debt": debt}), np.repeat([0, 1], [400, 100])
    assert names_of(table, labels) == ["debt nearly always 0", "very high debt"]
    (trait,) = defining_traits(compare_groups(table, labels, used=True), 0)
    assert (trait.measure, trait.here, trait.overall) == ("is 0", "99%", "79%")


def test_a_group_of_most_rows_with_no_trait_is_all_the_others():
    table = pd.DataFrame({"x": np.linspace(0, 1, 100)})
    assert names_of(table, np.repeat([0, 1], [96, 4]))[0] == "all the other rows"
    assert names_of(table, np.repeat([0, 1, 2], [33, 34, 33]))[1] == "near the average"
    assert names_of(table, np.zeros(100, int)) == ["all the rows"]


@pytest.mark.parametrize(
    ("shared", "words"),
    [
        ([[99, 1], [98, 2], [91, 9]], "sets 12 rows apart, and leaves the other 96%"),
        ([[100, 0], [99, 1], [0, 12]], "coarser view"),
        ([[45, 44, 6, 5], [5, 6, 45, 44]], "finer view"),
        ([[100, 100, 100], [3, 3, 3]], "other places"),
        ([[93, 7], [7, 93]], "Much the same groups as above (93%"),
        ([[50, 50], [50, 50]], "other places"),
        ([[50], [50]], "all the rows together"),
    ],
)
def test_another_candidate_is_described_by_what_it_does(shared, words):
    table, chosen = from_counts(shared, range(len(shared[0])), int)
    assert words in relation(chosen, table["x"].to_numpy())
