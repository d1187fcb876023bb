"""Several rows for each shop must not pass for types of shop."""

import numpy as np
import pandas as pd
import pytest

from clusterbook.analysis import explore

SEPARATE = "The rows fall into separate groups"


def months(seed, apart):
    rng = np.random.default_rng(seed)
    shops = rng.normal(size=(40, 6)) + apart * (np.arange(40) % 2)[:, None]
    rows = np.repeat(shops, 6, axis=0) + rng.normal(0, 0.08, (240, 6))
    return pd.DataFrame(rows).assign(shop=np.repeat([f"S{i}" for i in range(40)], 6))


@pytest.mark.parametrize("seed", range(3))
def test_clumps_of_one_population_are_put_down_to_their_subject(seed):
    table = months(seed, apart=0).set_axis([0] * 240)
    analysis = explore(table, k=3)
    assert analysis.evidence.level == "separated"
    assert analysis.verdict.headline.endswith("perhaps only by 'shop'")
    assert "perhaps only by" in analysis.report()
    assert 'class="verdict qualified"' in analysis.report()
    assert explore(table[::-1], k=3).verdict == analysis.verdict


def test_real_types_of_subject_keep_their_verdict():
    assert explore(months(0, apart=8), k=2).verdict.headline == SEPARATE


def test_a_repeated_name_that_makes_no_clumps_changes_nothing():
    table = months(0, apart=8)
    table["shop"] = np.random.default_rng(0).choice([f"S{i}" for i in range(22)], 240)
    assert explore(table, k=2).verdict.headline == SEPARATE


@pytest.mark.parametrize(
    "six",
    [["Oslo", "Riga", "Lima", "Doha", "Pune", "Suva"], list("ABCDEF"), range(701, 707)],
)
def test_a_few_recurring_ids_describe_the_groups_that_they_did_not_form(six):
    rng = np.random.default_rng(0)
    city = np.repeat(six, 40)
    heat = rng.normal(size=(240, 2)) + 9 * np.isin(city, six[:2])[:, None]
    days = np.tile(pd.date_range("2024-01-01", periods=40), 6)
    table = pd.DataFrame(heat, columns=["heat", "rain"]).assign(city=city, date=days)
    analysis = explore(table, k=2)
    assert "city" in analysis.prepared.left_out
    assert analysis.description.table.loc[f"city (is {six[0]}) *", 1] == "50%"
