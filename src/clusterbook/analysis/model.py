"""The part of an analysis that labels new rows, and its file."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.neighbors import NearestNeighbors

from clusterbook.analysis.choosing import Labeller
from clusterbook.analysis.progress import announce
from clusterbook.datasets import open_table
from clusterbook.datasets.preparing.codings import Floats
from clusterbook.datasets.preparing.recipe import Recipe, full_enough
from clusterbook.datasets.preparing.totals import total_rows
from clusterbook.datasets.preparing.values import (
    as_table,
    key,
    quoted,
    spelt,
    tidy_table,
)

FILE = "analysis.json"
FORMAT, VERSION = "clusterbook analysis", 1
UNLABELLED = -1
BLOCK_CELLS = 3_000_000

NewRows: TypeAlias = (
    pd.DataFrame | pd.Series | Mapping[Any, Any] | str | os.PathLike[str]
)


@dataclass(frozen=True)
class Model:
    """Labels any rows as the fit would. `load` returns one.

    Attributes
    ----------
    level : str
        The fit's evidence of clusters: "separated", "overlapping" or "none".
    """

    level: str
    recipe: Recipe = field(repr=False)
    labeller: Labeller = field(repr=False)
    reach: float = field(repr=False)
    schema: dict[str, Any] = field(repr=False)

    @property
    def word(self) -> str:
        """What a group is called: "cluster", or "segment" if there is no evidence."""
        return group_word(self.level)

    def predict(self, table: NewRows) -> pd.Series:
        """A label for each row, on the table's index.

        A Series or a dict of single values is one row, and a path is read as the fit's
        own file was.
        A total row, or one that lacks over half of the columns, gets -1. A value that
        the fit never saw counts as a gap, with a warning. A missing column is a
        ValueError. `assign` also flags unusual rows.
        """
        table = self._as_table(table)
        values = self.recipe.read(table)
        for message in self.unknown_values(table):
            warnings.warn(message, stacklevel=2)
        (labels,) = label_rows(self.recipe, [self.labeller], values)
        labels[total_rows(tidy_table(table)) | ~full_enough(values)] = UNLABELLED
        return pd.Series(labels, table.index, name=self.word)

    def assign(self, table: NewRows) -> pd.DataFrame:
        """For each row its label, whether it is ``unusual``, and a ``note`` on why.

        A row is unusual if it is unlike those that the groups were made from. It still
        has the label of the nearest group, which may mean little.
        """
        table = self._as_table(table)
        values = self.recipe.read(table)
        (labels,) = label_rows(self.recipe, [self.labeller], values)
        notes = np.full(len(table), "", object)
        for rows, points in _blocks(self.recipe, values, "Checking"):
            distances = pairwise_distances_argmin_min(points, self.recipe.examples)[1]
            notes[rows][distances > self.reach] = "unlike the rows seen before"
        for coding, column in zip(self.recipe.codings, self.recipe.find_columns(table)):
            for kind, odd in [
                ("extreme", coding.extreme(values[coding.name])),
                ("negative", coding.newly_negative(values[coding.name])),
                ("unknown", coding.unknown(column)),
            ]:
                notes[odd] = f"{kind} value of {coding.name!r}"
        for note, skipped in [
            ("too many gaps to label", ~full_enough(values)),
            ("a total of other rows", total_rows(tidy_table(table))),
        ]:
            labels[skipped], notes[skipped] = UNLABELLED, note
        columns = {self.word: labels, "unusual": notes != "", "note": notes}
        return pd.DataFrame(columns, table.index)

    def _as_table(self, rows: NewRows) -> pd.DataFrame:
        if isinstance(rows, str | os.PathLike):
            return open_table(rows, like=self.schema).table
        return rows_as_table(rows, [coding.name for coding in self.recipe.codings])

    def unknown_values(self, table: pd.DataFrame) -> list[str]:
        """A message for each column that holds values which the fit can't place."""
        messages = []
        for coding, column in zip(self.recipe.codings, self.recipe.find_columns(table)):
            if len(strange := column[coding.unknown(column)]):
                values = quoted(map(spelt, strange.unique()), 5)
                messages.append(
                    f"The column {coding.name!r} has values that the analysis never "
                    f"saw: {values}. They count as gaps. "
                    f"Rows affected: {len(strange):,}."
                )
        return messages

    def to_json(self) -> str:
        """The text of the file that `load` reads."""
        data = {
            "format": FORMAT,
            "version": VERSION,
            "level": self.level,
            "reach": self.reach,
            "schema": self.schema,
            "preparation": self.recipe.to_data(),
            "labeller": self.labeller.to_data(),
        }
        return json.dumps(data, allow_nan=False)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Model":
        recipe = Recipe.from_data(data["preparation"])
        labeller = Labeller.from_data(data["labeller"])
        return cls(data["level"], recipe, labeller, data["reach"], data["schema"])


def rows_as_table(rows: Any, columns: Sequence[Any]) -> pd.DataFrame:
    """New rows as a table, for a fit that used these columns."""
    if isinstance(rows, Mapping):
        single = not any(map(pd.api.types.is_list_like, rows.values()))
        return as_table([dict(rows)] if single else dict(rows))
    if isinstance(rows, pd.Series) and is_row(rows, columns):
        return rows.to_frame().T.infer_objects()
    return as_table(rows)


def is_row(series: pd.Series, columns: Sequence[Any]) -> bool:
    """If a fit used one column, a Series is that column, unless its index names it."""
    if len(columns) > 1:
        return True
    names = (name for name in series.index if isinstance(name, str))
    return key(columns[0]) in map(key, names) and key(series.name) != key(columns[0])


def group_word(level: str) -> str:
    return "segment" if level == "none" else "cluster"


def label_rows(
    recipe: Recipe, labellers: Sequence[Labeller], values: pd.DataFrame
) -> NDArray[np.int64]:
    """Each labeller's labels for the rows that `Recipe.read` gave."""
    labels = np.empty((len(labellers), len(values)), np.int64)
    for rows, points in _blocks(recipe, values, "Labelling"):
        labels[:, rows] = [labeller.predict(points) for labeller in labellers]
    return labels


def reach_of(recipe: Recipe, points: Floats) -> float:
    """How far from every example a point must be to count as unusual."""
    search = NearestNeighbors(n_neighbors=2, algorithm="brute").fit(recipe.examples)
    # The second nearest, because the nearest may be the point itself.
    distances = search.kneighbors(points)[0][:, 1]
    return float(max(1.25 * np.quantile(distances, 0.99), 0.25))


def _blocks(
    recipe: Recipe, values: pd.DataFrame, verb: str
) -> Iterator[tuple[slice, Floats]]:
    size = max(BLOCK_CELLS // recipe.examples.shape[1], 1)
    for start in range(0, len(values), size):
        announce(f"{verb} rows: {start:,} of {len(values):,} done", len(values))
        rows = slice(start, start + size)
        yield rows, recipe.points(values.iloc[rows])
