"""The whole routine: prepare, look for evidence, choose a clustering, and label."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clusterbook.analysis.choosing import shortlist
from clusterbook.analysis.model import UNLABELLED, Model, label_rows, reach_of
from clusterbook.analysis.progress import announce
from clusterbook.analysis.result import Analysis
from clusterbook.analysis.texts.result import TextAnalysis
from clusterbook.analysis.texts.routine import explore_text
from clusterbook.analysis.wording import no_candidate
from clusterbook.datasets import Source, open_table, prepare_table
from clusterbook.datasets.files.schema import schema_of
from clusterbook.datasets.preparing.recipe import steady_sample
from clusterbook.datasets.preparing.values import as_table
from clusterbook.evaluation import cluster_evidence

SAMPLE = 20_000


def explore(
    table: pd.DataFrame | np.ndarray | Source | str | os.PathLike[str],
    columns: Sequence[Any] | None = None,
    k: int | None = None,
    random_state: int = 0,
    *,
    exclude: Sequence[Any] = (),
    same_unit: bool | None = None,
    candidate: int = 0,
    text: Any = None,
    model: str | os.PathLike[str] | None = None,
) -> Analysis | TextAnalysis:
    """Find the groups in a table, and say how far to believe in them.

    The result is the same in any row order. Rows are labelled even if the evidence is
    "none", but the labels are then called segments: cuts through one population.

    Parameters
    ----------
    table : DataFrame, array, path, or the result of `open_table`
        It is not changed.
    columns : list, optional
        The columns to cluster on. By default `prepare_table` chooses them.
    k : int, optional
        The number of groups, if you need a certain number.
    random_state : int, default=0
        Seeds the sampling and the methods. The evidence doesn't depend on it.
    exclude : list, optional
        Columns to leave out. The groups are still described by them.
    same_unit : bool, optional
        Whether the numbers keep their relative scale. By default it is guessed.
    candidate : int, default=0
        Which of the short list to use: 1 or 2 overrules the first choice.
    text : column name, optional
        Group the rows by this column of text alone, and name the groups by its words.
    model : str or path, optional
        For `text`: "lsa", or a model as for `clusterbook.text.embed`. By default it is
        embeddings for English if the [text] extra is installed, and otherwise LSA.

    Returns
    -------
    Analysis, or with `text` a TextAnalysis

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(200, 2))
    >>> shops = pd.DataFrame(noise + [[0, 0], [9, 9]] * 100, columns=["age", "sales"])
    >>> analysis = explore(shops)
    >>> analysis.evidence.level, analysis.labels.value_counts().tolist()
    ('separated', [100, 100])
    """
    if isinstance(table, str | os.PathLike):
        table = open_table(table)
    source = table if isinstance(table, Source) else None
    frame = source.table if source else as_table(table)
    if text is not None:
        if columns is not None or len(exclude) or same_unit is not None:
            raise ValueError(
                "A column of text is grouped by itself, so the options that choose or "
                "scale other columns don't apply."
            )
        return explore_text(frame, source, text, k, random_state, candidate, model)
    if model is not None:
        raise ValueError("A model is for a column of text. Name that with --text.")
    n_rows = len(frame)

    announce(f"Preparing {n_rows:,} rows", n_rows)
    prepared = prepare_table(
        source or frame, columns, exclude=exclude, same_unit=same_unit
    )
    recipe, values = prepared.recipe, prepared.values

    announce("Looking for evidence of clusters", n_rows)
    evidence = cluster_evidence(prepared.observed)

    announce("Comparing methods", n_rows)
    sample = steady_sample(values, SAMPLE, random_state)
    points = recipe.points(values.iloc[sample])
    choices = shortlist(points, k, random_state)
    if candidate not in range(len(choices)):
        raise ValueError(no_candidate(candidate, len(choices)))
    choices.insert(0, choices.pop(candidate))

    labels = np.full((len(choices), n_rows), UNLABELLED)
    labels[:, prepared.used] = label_rows(recipe, [c.labeller for c in choices], values)
    schema = source.schema if source else schema_of(frame)
    reach = reach_of(recipe, points)
    fitted = Model(evidence.level, recipe, choices[0].labeller, reach, schema)
    candidates = [pd.Series(row, frame.index, name=fitted.word) for row in labels]
    return Analysis(
        candidates, evidence, choices, candidate, prepared, fitted, sample, source
    )
