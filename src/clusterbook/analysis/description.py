"""What sets each group apart, in the table's own units."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clusterbook.analysis.names import name_groups
from clusterbook.analysis.rules import Rule, find_rules
from clusterbook.analysis.traits import (
    Trait,
    compare_groups,
    defining_traits,
    notable_traits,
)
from clusterbook.analysis.wording import percent
from clusterbook.datasets import Prepared
from clusterbook.datasets.preparing.fitting import as_category, gap_codes
from clusterbook.datasets.preparing.kinds import MAX_CATEGORIES

MOST_COLUMNS = 40  # of those used, and as many again of the others
TYPICAL_ROWS = 3
SAMPLE = 5000


@dataclass(frozen=True)
class Group:
    """One group. `typical` holds positions among the prepared rows."""

    label: int
    size: int
    share: str
    name: str
    traits: list[Trait] = field(repr=False)
    rule: Rule = field(repr=False)
    typical: list[int] = field(repr=False)


@dataclass(frozen=True)
class Description:
    """The groups, and for each line of comparison a trait for every group."""

    groups: list[Group]
    lines: list[list[Trait]] = field(repr=False)

    @property
    def table(self) -> pd.DataFrame:
        """The groups side by side. A star marks columns that didn't form them."""
        cells = {
            f"{first.column} ({first.measure}){'' if first.used else ' *'}": [
                *(trait.here for trait in [first, *rest]),
                first.overall,
            ]
            for first, *rest in self.lines
        }
        sizes = [group.size for group in self.groups]
        rows = {"rows": [f"{size:,}" for size in [*sizes, sum(sizes)]]} | cells
        return pd.DataFrame(rows, [*(group.label for group in self.groups), "all"]).T


def describe(
    prepared: Prepared, labels: NDArray[np.int64], sample: NDArray[np.intp]
) -> Description:
    """Describe the groups. `labels` and the positions in `sample` follow its rows."""
    sample = sample[:SAMPLE]
    values = _most_telling(prepared.values, labels, sample)
    others = _most_telling(_other_columns(prepared), labels, sample)
    lines = compare_groups(values, labels, used=True) + compare_groups(
        others, labels, used=False
    )
    rules = find_rules(values, labels, sample)
    names = name_groups(lines, labels)
    groups = []
    for place, (label, size) in enumerate(zip(*np.unique(labels, return_counts=True))):
        defining = defining_traits(lines, place)
        traits = notable_traits(defining, [line[place] for line in lines])
        members = sample[labels[sample] == label]
        if not len(members):
            members = np.flatnonzero(labels == label)
        groups.append(
            Group(
                int(label),
                int(size),
                percent(size / len(labels)),
                names[place],
                traits,
                rules[label],
                _typical(prepared, members, rules[label]),
            )
        )
    return Description(groups, lines)


def group_names(
    prepared: Prepared, labels: NDArray[np.int64], sample: NDArray[np.intp]
) -> list[str]:
    """Only the names that `describe` would give."""
    lines = compare_groups(
        _most_telling(prepared.values, labels, sample), labels, used=True
    )
    return name_groups(lines, labels)


def _other_columns(prepared: Prepared) -> pd.DataFrame:
    """The columns that didn't form the groups, but can describe them."""
    audit, columns = prepared.audit, {}
    few = min(MAX_CATEGORIES, len(prepared.values) / 4)
    # A few IDs that recur, such as cities over many days, may be all that groups are.
    ids = [n for n in audit.of_kind("ID") if audit.columns["distinct"][n] <= few]
    codes = [*audit.of_kind("category", "label"), *ids]
    for name in [*audit.of_kind("number", "total", "rating"), *codes]:
        if name in prepared.left_out:
            column = audit.values[name][prepared.used].reset_index(drop=True)
            if column.dtype.kind == "f":
                column = (
                    as_category(column)
                    if name in codes
                    else column.mask(column.isin(gap_codes(column)))
                )
            if column.dtype.kind == "f" or column.nunique() <= MAX_CATEGORIES:
                columns[str(name)] = column
    return pd.DataFrame(columns)


def _most_telling(
    table: pd.DataFrame, labels: NDArray[np.int64], sample: NDArray[np.intp]
) -> pd.DataFrame:
    """The columns in which the groups differ most, in that order."""
    if table.empty:
        return table
    rows, groups = table.iloc[sample[:SAMPLE]], labels[sample[:SAMPLE]]
    numbers = rows.select_dtypes(float)
    explained = _explained(numbers, groups).to_dict()
    for name in rows.columns.difference(numbers.columns):
        values = pd.get_dummies(rows[name], dtype=float)
        explained[name] = _explained(values, groups).max()
    order = sorted(table, key=lambda name: -round(explained[name], 9))
    return table[order[:MOST_COLUMNS]]


def _explained(numbers: pd.DataFrame, labels: NDArray[np.int64]) -> pd.Series:
    """The share of each column's variance that lies between the groups."""
    numbers = pd.DataFrame(numbers.to_numpy(), columns=numbers.columns)
    return (numbers.groupby(labels).transform("mean").var() / numbers.var()).fillna(0)


def _typical(prepared: Prepared, members: NDArray[np.intp], rule: Rule) -> list[int]:
    """The members nearest the group's middle, with complete rows first.

    They are shown under the group's rule, so those that break it come last.
    """
    rows = prepared.values.iloc[members]
    points = prepared.recipe.points(rows)
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    shown = rule.conditions if rule.is_useful else []
    broken = [~condition.holds(rows) for condition in shown]
    order = np.lexsort([distances, rows.isna().any(axis=1), *broken])
    return members[order[:TYPICAL_ROWS]].tolist()
