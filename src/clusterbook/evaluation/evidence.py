"""The course's answer to "is there evidence of clusters?"."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state

from clusterbook.algorithms.validation import Integers
from clusterbook.evaluation.columns import Sample, draw_sample
from clusterbook.evaluation.dips import Finding
from clusterbook.evaluation.gaps import find_empty_gap
from clusterbook.evaluation.inputs import Seed, refit, refuse_distances
from clusterbook.evaluation.measurements import (
    find_valley,
    find_valley_in_one_column,
    main_directions,
)
from clusterbook.evaluation.ratings import find_valley_in_ratings
from clusterbook.evaluation.ties import spread_ties
from clusterbook.evaluation.votes import MIN_VOTERS, find_split_vote

Level = Literal["separated", "overlapping", "none"]

MIN_ROWS = 30
SIGNIFICANT = 0.05
# A column of numbers with no more values than this is treated as a rating.
MAX_RATINGS = 7
# From this many columns on, the others can drown one that shows groups.
MANY_COLUMNS = 4
MAX_NAMED = 12
HEADLINES = {
    "separated": "Evidence of separated clusters",
    "overlapping": "Signs of overlapping clusters",
    "none": "No evidence of clusters",
}
SUMMARIES = {
    "separated": "The rows fall into at least two separate groups, with few rows "
    "between them.",
    "overlapping": "There are signs of groups, but they run into each other. Rows near "
    "a border could belong on either side.",
    "none": "No sign of separate groups was found, though small or crowded ones could "
    "have been missed. Any grouping is a convenient division, not a discovery.",
}


class Levelled:
    """Evidence of any kind: true if it is "separated", and printed as its reason."""

    level: str
    reason: str

    @property
    def found(self) -> bool:
        return self.level == "separated"

    def __bool__(self) -> bool:
        return self.found

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class Evidence(Levelled):
    """What `cluster_evidence` found. It prints as its reason, and is true if `found`.

    Attributes
    ----------
    level : {"separated", "overlapping", "none"}
    found : bool
        Whether the level is "separated".
    summary : str
        The verdict in plain words, with no statistics.
    reason : str
        The verdict, its grounds, and the columns and rows that it rests on.
    p_value : float
        For "separated", which is said when it is at most 0.05. It is 1 if the
        valleys were mostly shallow or had a way round, and NaN if no test was made.
    columns : tuple
        The names of the columns that were tested; for an array, their positions.
    n_rows, n_used : int
        The rows given, and the rows looked at.
    splits : DataFrame
        For each split, the held-out rows in the three windows (``start``,
        ``valley``, ``end``), the ``expected`` count in the valley were it as dense
        as the thinner end, and the ``p_value``. Splitting stops once the verdict
        is settled.
    valley_in : tuple
        The columns that hold the valley, if it was found among categories or ratings.
    """

    level: Level
    summary: str = field(repr=False)
    reason: str
    p_value: float
    columns: tuple[Hashable, ...]
    n_rows: int
    n_used: int
    splits: pd.DataFrame = field(repr=False)
    valley_in: tuple[Hashable, ...] = field(default=(), repr=False)


def cluster_evidence(
    X: ArrayLike,
    clusterer: Any = None,
    *,
    max_rows: int = 5000,
    random_state: Seed = 0,
) -> Evidence:
    """Say whether the data hold separated groups, overlapping ones, or no sign of any.

    Half of the rows propose a valley between two groups. The other half, which had
    no say, are counted in it and at its two ends, and a binomial test asks whether
    it is less dense than both. Several random splits decide together. Groups
    are "separated" if the valley is deep, p is at most 0.05, and no chain of close
    neighbours leads round it. They are "overlapping" if it is shallow or less sure.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n_samples, n_features)
        Numbers, ratings (ordered categoricals) and categories, with or without
        missing values. Each column is scaled here, so units don't matter. Dates,
        free text, and columns that are constant or half empty are left out.
    clusterer : estimator with ``fit_predict``, optional
        Proposes groups among the numbers, as well as k-means. Copies are fitted to
        rows of `X` as they were given; noise joins no group.
    max_rows : int, default=5000
        A larger table is sampled, and the reason says so.
    random_state : int, RandomState or None, default=0
        Seeds the splits. It is fixed by default, so that one table has one verdict,
        whatever the order of its rows and columns.

    Returns
    -------
    Evidence

    Notes
    -----
    The test is the course's own. It doesn't say how many clusters there are, or that
    every border of some clustering is real. "None" is no proof of absence: groups
    that overlap much, or have under about 20 rows, are missed. "Overlapping" is a
    hint, with no p-value behind it.

    Tied values are first spread out, so that steps, heaps and a pile of zeros are not
    taken for clusters. Four more tests share the 0.05 with the main one: for a wide
    gap between thin shapes, and for a valley in one column among many, among four or
    more ratings, or between patterns of four or more answers. Those for gaps, ratings
    and answers rest on approximations, and err on the side of caution.

    Examples
    --------
    >>> cloud = np.random.default_rng(0).lognormal(size=(300, 2))
    >>> cluster_evidence(cloud).level
    'none'
    >>> cluster_evidence(np.vstack([cloud, cloud + 10])).level
    'separated'
    """
    table, rng = _as_table(X), check_random_state(random_state)
    sample = draw_sample(table, max_rows, rng)

    def more_groups(half: Integers) -> list[Integers]:
        if clusterer is None:
            return []
        return [refit(clusterer, table.iloc[sample.rows[half]], X, rng)]

    n_used = len(sample.rows)
    tests = _run_tests(sample, more_groups, rng) if n_used >= MIN_ROWS else []
    if not tests:
        why = _why_untestable(sample)
        summary, reason = f"No test could be made: {why}", f"{HEADLINES['none']}: {why}"
        splits = Finding(np.nan, why).splits
        return Evidence("none", summary, reason, np.nan, (), len(table), n_used, splits)

    level, (finding, _, its_columns), p_value = _weigh(tests)
    seen = np.any([test.columns for test in tests], axis=0)
    columns = tuple(table.columns[np.sort(sample.columns[seen])])
    telling = list(finding.columns) if level != "none" else []
    valley_in = tuple(table.columns[np.sort(sample.columns[its_columns][telling])])
    reason = _explain(level, finding, p_value)
    reason += _name(valley_in, columns, table) + sample.note
    splits = tests[0].finding.splits if finding.splits.empty else finding.splits
    summary = SUMMARIES[level]
    return Evidence(
        level, summary, reason, p_value, columns, len(table), n_used, splits, valley_in
    )


class _Test(NamedTuple):
    finding: Finding
    weight: int  # its part of the chance of a false alarm
    columns: Any  # a mask over the sample's columns


def _as_table(X: ArrayLike) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False))
    refuse_distances(X, "cluster_evidence")
    return X


def _run_tests(
    sample: Sample,
    more_groups: Callable[[Integers], list[Integers]],
    rng: np.random.RandomState,
) -> list[_Test]:
    values, tests = sample.values, []
    n_values = np.array([len(np.unique(column)) for column in values.T])
    numbers = sample.ordered & (n_values > 2)
    answers = ~sample.ordered | (n_values <= MAX_RATINGS)
    voting = answers.sum() >= MIN_VOTERS
    # Ratings pile up at both ends of their scale, so they are tested apart.
    measured = numbers & ~answers if voting else numbers
    ratings = numbers & answers
    if numbers.any():
        spread = spread_ties(values[:, numbers], rng)
        if measured.any():
            points = main_directions(spread[:, measured[numbers]])
            tests.append(_Test(find_valley(points, more_groups, rng), 18, measured))
            tests.append(_Test(find_empty_gap(points), 1, measured))
        if numbers.sum() >= MANY_COLUMNS:
            tests.append(_Test(find_valley_in_one_column(spread, rng), 1, numbers))
    if voting:
        finding = find_split_vote(values[:, answers], sample.ordered[answers], rng)
        tests.insert(int(measured.any()), _Test(finding, 9, answers))
    if ratings.sum() >= MIN_VOTERS:
        tests.append(_Test(find_valley_in_ratings(values[:, ratings], rng), 4, ratings))
    return tests


def _weigh(tests: list[_Test]) -> tuple[Level, _Test, float]:
    """The level, the test that explains it, and a weighted Bonferroni p-value."""
    strongest = min(tests, key=lambda test: test.finding.p_value / test.weight)
    share = strongest.weight / sum(test.weight for test in tests)
    p_value = min(1.0, strongest.finding.p_value / share)
    if p_value <= SIGNIFICANT:
        return "separated", strongest, p_value
    for test in tests:
        if test.finding.overlapping:
            return "overlapping", test, p_value
    return "none", tests[0], p_value


def _why_untestable(sample: Sample) -> str:
    if len(sample.rows) < MIN_ROWS:
        why = f"the test needs {MIN_ROWS} rows, and has only {len(sample.rows)}."
    elif not len(sample.columns):
        why = "every row is the same, leaving out dates, text and sparse columns."
    else:
        why = (
            f"the test needs a column of measurements, or {MIN_VOTERS} of categories. "
            "With fewer, groups look the same as columns that depend on each other."
        )
    return why + sample.note


def _explain(level: Level, finding: Finding, p_value: float) -> str:
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    ending = {
        "separated": f" ({chance}).",
        "overlapping": ". That is too shallow or too unsure to call them separated.",
        "none": ". Small or overlapping groups could have been missed.",
    }
    return f"{HEADLINES[level]}: {finding.grounds}{ending[level]}"


def _name(
    valley_in: tuple[Hashable, ...], columns: tuple[Hashable, ...], table: pd.DataFrame
) -> str:
    where = f" The valley is in {_listed(valley_in)}." if valley_in else ""
    unseen = [name for name in table.columns if name not in columns]
    others = f" Not tested: {_listed(unseen)}." if unseen else ""
    return f"{where} Columns tested: {_listed(columns)}.{others}"


def _listed(names: Any) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(map(str, names[:MAX_NAMED])) + more
