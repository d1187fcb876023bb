"""From a table to groups, and from a saved analysis to labels for new rows."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score as ari

from clusterbook.analysis import explore, load
from clusterbook.analysis.choosing import scored_candidates
from clusterbook.analysis.description import describe
from clusterbook.analysis.report.picture import Plane
from clusterbook.analysis.traits import NOTABLE, compare_groups
from clusterbook.analysis.wording import METHODS, figure, percent
from clusterbook.datasets import load_foods, prepare_table

SCALE = np.array(["Poor", "Fair", "Good", "Very good", "Excellent"])
MARKUP = "<script>alert(1)</script>"


def customers(n, seed):
    """Three kinds of customer, among the columns that a real export has."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(3, n, p=[0.5, 0.35, 0.15])
    table = pd.DataFrame(
        {
            "CustomerID": rng.permutation(n) + 1000,
            "年齢": rng.normal(np.array([25, 60, 42])[kind], 3).round(),
            "spend": rng.lognormal(np.array([4, 4.2, 7])[kind], 0.25).round(2),
            "plan": np.array(["basic", MARKUP, "gold"])[kind],
            "service": SCALE[np.array([0, 3, 2])[kind] + rng.integers(2, size=n)],
            "gender": rng.choice(["f", "m"], n),
            "comment": [f"The parcel came {i} days late" for i in range(n)],
        }
    )
    table.loc[rng.random(n) < 0.05, "spend"] = np.nan
    return table.set_axis([f"c{i}" for i in range(n)]), kind


@pytest.fixture(scope="module")
def fit():
    table, kind = customers(300, 0)
    return table, kind, explore(table)


@pytest.fixture(scope="module")
def saved(fit, tmp_path_factory):
    return fit[2].save(tmp_path_factory.mktemp("saved") / "new" / "folder")


def test_a_mixed_table_gives_its_groups(fit):
    table, kind, analysis = fit
    assert analysis.evidence.level == "separated"
    assert analysis.labels.index.equals(table.index)
    assert analysis.candidates[0] is analysis.labels and len(analysis.candidates) <= 3
    assert ari(kind, analysis.labels) == 1
    assert analysis.prepared.columns == ["年齢", "spend", "plan", "service"]


def test_row_order_changes_nothing(fit):
    table, _, analysis = fit
    again = explore(table.sample(frac=1, random_state=1))
    for one, other in zip(analysis.candidates, again.candidates, strict=True):
        pd.testing.assert_series_equal(one, other.loc[table.index])
    assert str(again) == str(analysis)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(rows=st.lists(st.integers(0, 299), min_size=1, max_size=40))
def test_any_rows_are_labelled_as_the_fit_labelled_them(fit, saved, rows):
    table, _, analysis = fit
    some = table.iloc[rows, ::-1].rename(columns=str.upper)
    pd.testing.assert_series_equal(
        load(saved).predict(some), analysis.labels.iloc[rows]
    )


def test_new_rows_get_their_group_and_strange_ones_a_flag(fit):
    new, kind = customers(1000, 1)
    rows = fit[2].assign(new)
    assert ari(kind, rows["cluster"]) > 0.99 and rows["unusual"].mean() < 0.02

    odd = pd.DataFrame(
        [
            [25, 1e9, "basic", "Poor", "extreme value of 'spend'"],
            [25, -1, "basic", "Poor", "negative value of 'spend'"],
            [60, 1100, "basic", "Poor", "unlike the rows seen before"],
            [25, 55, "platinum", "Poor", "unknown value of 'plan'"],
            [25, None, "?", None, "too many gaps to label"],
            [25, 55, " BASIC", "poor", ""],
        ],
        columns=["年齢", "spend", "plan", "service", "expected"],
    )
    rows = fit[2].assign(odd)
    assert rows["note"].tolist() == odd["expected"].tolist()
    assert rows["cluster"][4] == -1 and rows["cluster"][3] == rows["cluster"][5] >= 0
    with pytest.warns(UserWarning, match="'plan' has .* never saw: 'platinum'"):
        assert fit[2].predict(odd).equals(rows["cluster"])
    with pytest.raises(ValueError, match="lacks columns .*: spend"):
        fit[2].predict(odd.drop(columns="spend"))


def test_a_sign_is_flagged_only_if_the_column_never_had_it(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform([0, -5], 10, (900, 2)), columns=["name", "profit"])
    explore(table, k=2).save(tmp_path / "fit")
    new = pd.DataFrame({"name": [-0.1, 0, 5, None], "profit": [3, 3, -1, 3]})
    rows = load(tmp_path / "fit").assign(new)
    assert rows["note"].tolist() == ["negative value of 'name'", "", "", ""]
    assert rows["segment"][0] == rows["segment"][1]

    file = tmp_path / "fit" / "analysis.json"
    file.write_text(re.sub(r', "never_negative": \w+', "", file.read_text()))
    assert not load(tmp_path / "fit").assign(new)["unusual"].any()


def test_saving_replaces_nothing_and_loading_checks_the_file(fit, saved, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(FileExistsError, match="new folder"):
        fit[2].save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(FileNotFoundError, match="holds no analysis.json"):
        load(tmp_path)
    data = json.loads((saved / "analysis.json").read_text())
    for text, message in [
        (json.dumps(data | {"version": 2}), "version 2"),
        (json.dumps(data)[:500], "damaged"),
        ("[]", "damaged"),
    ]:
        (tmp_path / "analysis.json").write_text(text)
        with pytest.raises(ValueError, match=message):
            load(tmp_path)


def test_the_report_is_offline_inert_and_complete(fit, saved):
    table, _, analysis = fit
    page = BeautifulSoup((saved / "report.html").read_bytes(), "html.parser")
    assert not page.select("script, link, img, [src], a:not([href^='#'])")
    text = page.main.get_text(" ")
    assert MARKUP in text and all(name in text for name in table)
    for label, rows in table.groupby(analysis.labels):
        card = page.select_one(f"#group-{label}")
        assert f"{len(rows)} rows" in card.text
        typical = [th.text.split()[-1] for th in card.select(".examples thead th")[1:]]
        assert len(typical) == 3 and set(typical) <= set(rows.index)


def test_the_description_is_in_the_tables_units(fit):
    table, _, analysis = fit
    for group in analysis.description.groups:
        rows = table[analysis.labels == group.label]
        shown = analysis.description.table[group.label].str.replace(",", "")
        assert float(shown["spend (median)"]) == pytest.approx(
            rows["spend"].median(), 0.01
        )
        assert float(shown["年齢 (mean)"]) == pytest.approx(rows["年齢"].mean(), 0.01)
        meets = [c.holds(analysis.prepared.values) for c in group.rule.conditions]
        picked = analysis.labels[np.all(meets, axis=0)] == group.label
        assert group.rule.precision == picked.mean() > 0.95
        assert group.rule.recall == picked.sum() / group.size > 0.95


def test_a_category_with_gaps_is_not_said_to_hold_always():
    rng, truth = np.random.default_rng(0), np.arange(100) % 2
    table = pd.DataFrame(rng.normal(9 * truth[:, None], 1, (100, 2)), columns=[*"ab"])
    table["bag"] = np.where(truth, "two", np.where(np.arange(100) < 20, "one", None))
    description = explore(table, k=2).description
    assert "bag always one" not in [t.phrase for ts in description.lines for t in ts]
    shown = description.table.loc["bag (is one)"]
    assert sorted(shown) == ["0%", "100% (of 10)", "17%"]


def test_unrelated_ratings_are_not_presented_as_groups():
    analysis = explore(np.random.default_rng(0).integers(1, 6, (400, 2)))
    assert analysis.evidence.level == "none" and analysis.labels.name == "segment"
    assert str(analysis).startswith("No evidence of groups")
    assert analysis.labels.nunique() < 10
    page = BeautifulSoup(analysis.report(), "html.parser")
    assert page.main.get_text().strip().startswith("No evidence of groups")
    assert not [h.text for h in page.select("h2, h3") if "cluster" in h.text.lower()]


@pytest.mark.parametrize("named", [False, True])
def test_one_number_does_not_hide_the_categories(named):
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    answers = (rng.random((400, 8)) < 0.93) == truth[:, None]
    table = pd.DataFrame(np.where(answers, "yes", "no")).add_prefix("q")
    table["age"] = rng.integers(18, 70, 400)
    assert ari(truth, explore(table, list(table) if named else None).labels) > 0.95


def test_a_rare_count_and_a_typing_slip_do_not_decide_the_split():
    rng, truth = np.random.default_rng(0), np.arange(300) % 2
    table = pd.DataFrame(
        rng.normal(20 + 6 * truth[:, None], 1, (300, 2)), columns=[*"ab"]
    )
    table["complaints"] = rng.poisson(2, 300) * (rng.random(300) < 0.06)
    table.loc[1, "a"] = 26_000
    assert ari(truth, explore(table).labels) > 0.97


def test_rows_outside_the_sample_keep_each_groups_share():
    rng = np.random.default_rng(0)
    words = rng.poisson(0.25 * rng.lognormal(0, 0.8, (6000, 1)), (6000, 36))
    analysis = explore(words[:1000], k=2)
    share = analysis.predict(words[1000:]).mean()
    assert share == pytest.approx(analysis.labels.mean(), abs=0.04)


def test_k_and_the_candidate_can_be_chosen(fit):
    table, _, analysis = fit
    assert explore(table, k=4).labels.nunique() == 4
    second = explore(table, candidate=1)
    assert second.labels.equals(analysis.candidates[1])
    assert second.predict(table).equals(second.labels)
    with pytest.raises(ValueError, match=r"no candidate 3\. Choose 0, 1 or 2\."):
        explore(table[:30], candidate=3)
    with pytest.raises(ValueError, match="The only one is 0"):
        explore(table[:30], k=1, candidate=1)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"x": np.arange(10) ** 1.5}),
        pd.DataFrame({"a": list("xyz") * 20, "b": list("pq") * 30}),
        pd.DataFrame({"ok": [True, False, None] * 9}, index=[7] * 27),
        pd.DataFrame(
            {"a": pd.array([1, 5, None, 9, 14, 2, 30], "Int64"), 3: [0.5] * 7}
        ),
        pd.DataFrame(np.random.default_rng(0).normal(size=(12, 60)) * 1e-12),
    ],
    ids=["one column", "categories", "one index", "nullable", "wide and tiny"],
)
def test_an_awkward_table_still_gets_labels_and_a_report(table, tmp_path):
    analysis = explore(table)
    assert analysis.labels.index.equals(table.index)
    assert load(analysis.save(tmp_path)).predict(table).equals(analysis.labels)
    assert (
        "nan" not in BeautifulSoup(analysis.report(), "html.parser").main.text.split()
    )


def test_figures_keep_the_digits_that_differ():
    assert [figure(v) for v in (1234.56, 0.012345, 0, 2.5)] == [
        "1,235",
        "0.0123",
        "0",
        "2.5",
    ]
    assert figure(38.5817, 0.05) == "38.582"
    assert [percent(s) for s in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]


def test_the_verdict_names_its_columns(fit):
    assert "rest on '年齢', 'spend', 'plan', 'service'." in fit[2].verdict.meaning


def test_new_rows_may_be_a_file_or_a_series(fit, tmp_path):
    table, _, analysis = fit
    table.to_csv(tmp_path / "new.csv", index=False)
    assert analysis.predict(tmp_path / "new.csv").tolist() == analysis.labels.tolist()
    for name in table.index[:5]:
        assert analysis.predict(table.loc[name]).equals(analysis.labels[[name]])


def test_a_new_row_may_be_a_dict(fit):
    table, _, analysis = fit
    for name in table.index[:4]:
        row, label = table.loc[name].to_dict(), analysis.labels[name]
        assert analysis.predict(row).tolist() == [label]
        assert analysis.assign(row | {"plan": None})["cluster"].tolist() == [label]
    columns = table[:4].to_dict("list")
    assert analysis.predict(columns).tolist() == analysis.labels[:4].tolist()
    with pytest.raises(ValueError, match="lacks columns"):
        analysis.predict({"spend": 3})


def test_a_fit_on_one_column_tells_a_row_from_that_column(fit):
    table = fit[0]
    analysis = explore(table, ["spend"], k=2)
    assert analysis.predict(table["spend"]).equals(analysis.labels)
    for row in table.iloc[0], table.iloc[0].to_dict():
        assert analysis.predict(row).tolist() == analysis.labels[:1].tolist()


def test_one_row_is_refused_for_being_too_few():
    with pytest.raises(ValueError, match="needs 6 rows, and the table has 1"):
        explore(pd.DataFrame({"age": [31.5], "plan": ["basic"]}))


def test_many_groups_each_have_a_colour_and_go_by_one_word():
    analysis = explore(np.random.default_rng(0).normal(size=(150, 2)), k=25)
    picture = BeautifulSoup(analysis.report(), "html.parser").svg
    assert len({path["fill"] for path in picture.select("path")}) == 25
    assert analysis.verdict.cautions[-1].endswith(", Segment 24.")


def test_a_small_difference_is_not_worded_as_a_large_one():
    income = pd.DataFrame({"income": np.linspace(20, 80, 40)})
    (line,) = compare_groups(income, np.repeat([0, 1, 2, 3], 10), used=True)
    words = [trait.phrase.removesuffix(" income") for trait in line]
    assert words == ["low", "slightly low", "slightly high", "high"]


def test_one_group_is_not_called_a_division(fit):
    assert "kept as one cluster" in explore(fit[0], k=1).verdict.meaning


def test_a_column_that_is_mostly_empty_in_a_group_does_not_describe_it():
    labels = np.repeat([0, 1], 100)
    table = pd.DataFrame(
        {
            "sex": pd.Categorical([*"ffmm", *[None] * 96, *"fm" * 50]),
            "leg": [90.0, *[np.nan] * 99, *np.linspace(10, 20, 100)],
        }
    )
    female, _, leg = compare_groups(table, labels, used=False)
    assert [trait.here for trait in female] == ["50% (of 4)", "50%"]
    assert (female[1].overall, female[1].difference) == ("50%", 0)
    assert leg[0].here == "90 (of 1)"
    assert abs(leg[0].difference) < NOTABLE


def test_typical_rows_are_named_by_their_text_if_they_have_no_id():
    table = customers(60, 0)[0].drop(columns="CustomerID")
    page = BeautifulSoup(explore(table, k=2).report(), "html.parser")
    assert page.select_one(".examples tbody th").text == "comment"


def test_the_numbers_in_the_picture_do_not_hide_each_other():
    places = np.random.default_rng(0).normal(200, 60, (800, 2)).round()
    layers = Plane(np.arange(800), places, "", "", "").layers(np.arange(800) % 8)
    assert pdist([(layer.x, layer.y) for layer in layers], "chebyshev").min() >= 22


def test_a_table_of_only_text_is_pointed_to_the_option_for_it():
    with pytest.raises(ValueError, match="--text"):
        explore(customers(60, 0)[0][["comment"]])


def test_the_verdict_names_the_columns_that_the_test_could_not_use(fit):
    analysis = fit[2]
    assert "plan" in analysis.prepared.columns
    assert "plan" not in analysis.evidence.columns
    assert "The test for groups did not use 'plan'" in analysis.verdict.meaning


def test_a_group_of_texts_is_named_only_by_words_that_half_of_it_holds():
    names = load_foods()[:300]
    analysis = explore(names, text="name", k=6, model="lsa")
    named = [group for group in analysis.groups if not group.name.startswith("mixed")]
    assert 0 < len(named) < 6
    for group in named:
        members = names["name"][analysis.labels == group.label].str.lower()
        assert members.str.contains(group.name.replace(", ", "|")).mean() >= 0.5


def test_every_method_is_explained_in_the_report(fit):
    X = np.random.default_rng(0).normal(size=(90, 4)) + np.eye(4)[[0, 1, 2] * 30] * 9
    assert {each.clustering.method for each in scored_candidates(X)} == set(METHODS)
    page = fit[2].report()
    for choice in fit[2].choices:
        assert f"Method: {choice.method}, which {METHODS[choice.method]}." in page


def test_a_variant_of_a_method_is_not_counted_as_another(fit):
    first = fit[2].choices[0]
    count, names = re.search(r"(\d) other methods .* \((.*)\)", first.reason).groups()
    assert first.method == "k-means" and count == "5"
    assert names == "Chameleon, Gaussian mixture, HDBSCAN, spectral, Ward"


def test_counts_of_one_and_two_read_properly(fit):
    assert explore(fit[0], k=1).notes[-1] == "All the rows are kept in one group."
    even = pd.DataFrame({"x": np.linspace(0.5, 9.5, 200)})
    assert "Its 2 groups run into each other." in explore(even, k=2).notes[-1]
    stray = pd.DataFrame({"x": np.repeat([0.5, 5.5, 9.5], [100, 99, 1])})
    assert ": 1 row (<1%)" in str(explore(stray, k=3))


def test_small_groups_are_pointed_out_in_the_other_candidates():
    analysis = explore(np.random.default_rng(0).normal(size=(24, 3)), k=4)
    page = BeautifulSoup(analysis.report(), "html.parser")
    cards = page.select(".card:has(.outline)")
    assert cards
    for card, labels in zip(cards, analysis.candidates[1:], strict=True):
        small = (labels.value_counts() < 10).sum()
        assert f"{small} of its segments are too small to rely on" in card.text


def test_typical_rows_meet_the_rule_that_is_shown_above_them():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 12))).add_prefix("x")
    labels = np.repeat([0, 1], 100)
    table["x0"] += 6 * labels
    table.iloc[100:103] = 0.0  # central in every column but the one that tells
    prepared = prepare_table(table, list(table))
    group = describe(prepared, labels, np.arange(200)).groups[1]
    assert str(group.rule).startswith("x0 is above")
    assert table["x0"][group.typical].min() > 3


def test_a_scale_that_ratings_share_is_written_once():
    answers = SCALE[np.random.default_rng(0).integers(5, size=(60, 3))]
    notes = prepare_table(pd.DataFrame(answers, columns=["food", "room", "bar"])).notes
    assert [note for note in notes if "Poor" in note] == [
        f"Ratings scored in the order {' < '.join(SCALE)}: food, room, bar."
    ]


def test_the_verdict_warns_of_a_close_choice_and_only_then(fit):
    even = np.random.default_rng(0).uniform(size=(300, 6))
    assert "The choice was close" in explore(even).report()
    assert "The choice was close" not in fit[2].report()


def test_the_verdict_says_which_answers_hold_the_gap():
    rng = np.random.default_rng(0)
    says_yes = (np.arange(300) % 2 == 0)[:, None] ^ (rng.random((300, 4)) < 0.02)
    table = pd.DataFrame(np.where(says_yes, "yes", "no"), columns=list("abcd"))
    meaning = explore(table.assign(age=rng.normal(size=300)), k=2).verdict.meaning
    assert "real gap in 'a', 'b', 'c', 'd'. " in meaning
