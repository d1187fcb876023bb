"""Turn a table into points that can be clustered, and say what that took."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clusterbook.datasets.audit import Audit, audit_table
from clusterbook.datasets.files.source import Source
from clusterbook.datasets.preparing.codings import (
    Category,
    Number,
    logged,
)
from clusterbook.datasets.preparing.copies import copied_columns
from clusterbook.datasets.preparing.fitting import (
    fit_codings,
    share_a_unit,
)
from clusterbook.datasets.preparing.notes import notes_on
from clusterbook.datasets.preparing.recipe import Recipe, full_enough, steady_sample
from clusterbook.datasets.preparing.selection import (
    COPY,
    REASONS,
    UNRELATED,
    choose_columns,
    lumpy_says,
    usable_values,
)
from clusterbook.datasets.preparing.values import as_table, quoted

MIN_ROWS = 6
MOST_COLUMNS = 20_000
EXAMPLES = 1000
MOST_VALUES = 1_000_000  # in the examples, so that a very wide table gets fewer
LEAST_SAY = 0.1


@dataclass(frozen=True)
class Prepared:
    """What `prepare_table` made. It prints as its notes.

    Attributes
    ----------
    X : DataFrame
        The points, under the index of the rows that they came from.
    measured : DataFrame
        The part of `X` with nothing filled in or binary coded. It may be empty.
    columns : list
        The table's columns that went into `X`.
    left_out : dict
        Each other column, with the reason.
    notes : list of str
        Everything that was left out or changed.
    recipe : Recipe
        What `transform` applies, as data that can be saved.
    values : DataFrame
        The rows of `X` in their own units, with their gaps.
    used : ndarray of bool
        For each row of the table, whether it is in `X`.
    row_names : Index
        What the notes call each row of the table.
    audit : Audit
    """

    columns: list[Any]
    left_out: dict[Any, str]
    notes: list[str]
    recipe: Recipe = field(repr=False)
    values: pd.DataFrame = field(repr=False)
    used: NDArray[np.bool_] = field(repr=False)
    row_names: pd.Index = field(repr=False)
    audit: Audit = field(repr=False)

    def __str__(self) -> str:
        return "\n".join(self.notes)

    @cached_property
    def X(self) -> pd.DataFrame:
        return self.transform(self.values)

    @cached_property
    def measured(self) -> pd.DataFrame:
        names = [c.name for c in self.recipe.codings if not isinstance(c, Category)]
        return self.X.loc[self.values[names].notna().all(axis=1).to_numpy(), names]

    @property
    def observed(self) -> pd.DataFrame:
        """What to test for clusters: the columns used, logged, with their gaps."""
        values = self.values.copy(deep=False)
        for coding in self.recipe.codings:
            if isinstance(coding, Number) and coding.log_unit:
                values[coding.name] = logged(values[coding.name], coding.log_unit)
        return values

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """Prepare other rows, even a single one, exactly as the first were."""
        table = as_table(table)
        names = [name for coding in self.recipe.codings for name in coding.coordinates]
        points = self.recipe.points(self.recipe.read(table))
        return pd.DataFrame(points, table.index, names, copy=False)


def prepare_table(
    table: pd.DataFrame | Source,
    columns: Sequence[Any] | None = None,
    *,
    exclude: Sequence[Any] = (),
    logs: bool = True,
    same_unit: bool | None = None,
) -> Prepared:
    """Choose columns, deal with gaps and long tails, and give each column a fair say.

    Total rows, and rows that lack over half of the chosen columns, are left out. Other
    gaps are filled from a similar row. Numbers and ratings are divided by their ranges,
    and then by one factor that makes their mean variance 1. A category becomes binary
    columns whose variances add up to at most 1, and to less if it has little to do with
    the other columns. Repeated rows are kept.

    Parameters
    ----------
    table : DataFrame, or the result of `open_table`
        It is not changed. With the second, the notes give the sheet's row numbers.
    columns : list, optional
        By default, the numbers, ratings and categories that `audit_table` finds, less
        any that are over half empty, any number that is a linear function or a log of
        another, and any category that is unrelated to the rest.
    exclude : list, optional
        Columns to leave out, such as an outcome that the groups should not be told.
    logs : bool, default=True
        Replace x by log(1 + x / m) in a column with no negative values and a skewness
        above 1, where m is the tenth percentile of its positive values.
    same_unit : bool, optional
        Whether the numbers are all in one unit, and so keep their relative scale. By
        default it is guessed from their names and ranges.

    Returns
    -------
    Prepared

    Raises
    ------
    ValueError
        If a chosen column can't be used, or under six rows or no columns remain.
    """
    row_names = pd.Index(table.rows, name="row") if isinstance(table, Source) else None
    table = as_table(table.table if isinstance(table, Source) else table)
    if table.shape[1] > MOST_COLUMNS:
        raise ValueError(
            f"The table has {table.shape[1]:,} columns. The limit is {MOST_COLUMNS:,}."
        )
    # In so few rows, columns pass for constants or IDs, and would get the blame.
    if len(table) < MIN_ROWS:
        raise ValueError(
            f"Clustering needs {MIN_ROWS} rows, and the table has {len(table)}."
        )
    audit = audit_table(table)
    chosen, left_out = choose_columns(audit, columns, exclude)
    values, codes = usable_values(audit, chosen)
    rows = values[full_enough(values) & ~audit.totals.to_numpy()]
    if len(rows) < MIN_ROWS:
        raise ValueError(
            f"Clustering needs {MIN_ROWS} rows with at least half of the chosen "
            f"columns ({quoted(chosen)}), and the table has {len(rows)}."
        )
    flat = [name for name in chosen if rows[name].nunique() < 2]
    if flat == chosen:
        raise ValueError(f"The usable rows don't differ in {quoted(flat)}.")
    left_out |= dict.fromkeys(flat, REASONS["constant"])
    rows = rows.drop(columns=flat)

    drawn = steady_sample(rows, min(5000, 5 * MOST_VALUES // len(chosen)))
    if columns is None:
        copies = copied_columns(rows.iloc[drawn].select_dtypes(float))
        left_out |= {name: COPY.format(str(source)) for name, source in copies.items()}
        rows = rows.drop(columns=list(copies))
    sample = rows.iloc[drawn]

    if same_unit is None:
        same_unit = share_a_unit(rows.select_dtypes(float))
    says = lumpy_says(rows, sample, same_unit)
    if columns is None and (says < LEAST_SAY).sum() < rows.shape[1]:
        left_out |= dict.fromkeys(says.index[says < LEAST_SAY], UNRELATED)
    chosen = [name for name in chosen if name not in left_out]
    says = says.clip(lower=LEAST_SAY)
    codings = [
        replace(coding, gap_codes=codes[name]) if isinstance(coding, Number) else coding
        for name, coding in zip(
            chosen, fit_codings(rows[chosen], says, logs=logs, same_unit=same_unit)
        )
    ]
    recipe = Recipe(codings, np.empty(0))
    recipe = replace(recipe, examples=_examples(recipe.encode(recipe.read(sample))))

    values = recipe.read(audit.values).set_axis(table.index)
    used = full_enough(values) & ~audit.totals.to_numpy()
    left_out = {name: left_out[name] for name in table.columns if name in left_out}
    names = table.index if row_names is None else row_names
    prepared = Prepared(chosen, left_out, [], recipe, values[used], used, names, audit)
    prepared.notes.extend(notes_on(prepared, says, same_unit))
    return prepared


def _examples(points: np.ndarray) -> np.ndarray:
    complete = ~np.isnan(points).any(axis=1)
    # Too few complete rows wouldn't stand for the table. Zero is each column's mean.
    usable = points[complete] if complete.mean() >= 0.3 else np.nan_to_num(points)
    return usable[: min(EXAMPLES, MOST_VALUES // points.shape[1] + 2)]
