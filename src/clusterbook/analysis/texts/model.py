"""The part of a text analysis that labels new texts, and its file."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clusterbook.analysis.model import (
    UNLABELLED,
    NewRows,
    group_word,
    is_row,
    rows_as_table,
)
from clusterbook.analysis.progress import announce
from clusterbook.analysis.texts.grouping import nearest
from clusterbook.datasets import open_table
from clusterbook.datasets.preparing.values import key, listed, spelt
from clusterbook.text import representations
from clusterbook.text.representations import Representation, Vectors
from clusterbook.text.words import tokens, without_markup

FORMAT, VERSION = "clusterbook text analysis", 1
BLOCK = 10_000


@dataclass(frozen=True, eq=False)
class TextModel:
    """Labels any texts as the fit would. `load` returns one for a text analysis.

    Attributes
    ----------
    level : str
        The fit's evidence of themes: "separated", "overlapping" or "none".
    column : str
    names : dict
        The name of each group, by its label.
    """

    level: str
    column: str
    names: dict[int, str]
    representation: Representation = field(repr=False)
    centres: Vectors = field(repr=False)
    reach: float = field(repr=False)
    schema: dict[str, Any] = field(repr=False)

    @property
    def word(self) -> str:
        """What a group is called: "cluster", or "segment" if there is no evidence."""
        return group_word(self.level)

    def predict(self, table: NewRows | list[str]) -> pd.Series:
        """A label for each row of a table or file, or each text of a list or Series.

        A dict of single values is one row, as is a Series whose index names the column.
        A text that is empty, or has no word that LSA knows, gets -1.
        """
        return self.assign(table)[self.word]

    def assign(self, table: NewRows | list[str]) -> pd.DataFrame:
        """Each text's label and its ``name``, whether ``unusual``, and a ``note``."""
        cells = self._cells(table)
        places, texts = distinct_texts(cells)
        # The last place is that of the empty cells.
        labels = np.full(len(texts) + 1, UNLABELLED)
        notes = np.full(len(texts) + 1, "no words", object)
        for block, rows in in_blocks(self.representation, texts):
            own = nearest(rows, self.centres)
            far = np.linalg.norm(rows - self.centres[own], axis=1) > self.reach
            far |= self.representation.unfamiliar(texts[block])
            known = rows.any(axis=1)
            labels[block] = np.where(known, own, UNLABELLED)
            notes[block] = np.select(
                [~known, far], ["no known words", "unlike the texts seen before"], ""
            )
        found = pd.DataFrame({self.word: labels[places]}, cells.index)
        return found.assign(
            name=found[self.word].map(self.names).array,
            unusual=notes[places] != "",
            note=notes[places],
        )

    def _cells(self, rows: NewRows | list[str]) -> pd.Series:
        if isinstance(rows, str | os.PathLike):
            rows = open_table(rows, like=self.schema).table
        if isinstance(rows, pd.Series):
            if not is_row(rows, [self.column]):
                return rows
        elif not isinstance(rows, pd.DataFrame | Mapping):
            cells = pd.Series(rows, dtype=object)
            if not any(isinstance(cell, Mapping) for cell in cells):
                return cells
        return text_column(rows_as_table(rows, [self.column]), self.column)

    def to_json(self) -> str:
        """The text of the file that `load` reads."""
        data = {
            "format": FORMAT,
            "version": VERSION,
            "level": self.level,
            "column": self.column,
            "names": self.names,
            "reach": self.reach,
            "schema": self.schema,
            "centres": self.centres.tolist(),
            "representation": self.representation.to_data(),
        }
        return json.dumps(data, allow_nan=False)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "TextModel":
        representation = representations.from_data(data["representation"])
        centres = np.array(data["centres"], np.float32)
        if centres.shape[1:] != (representation.width,):
            raise ValueError("The centres don't fit the representation.")
        names = {int(label): str(name) for label, name in dict(data["names"]).items()}
        return cls(
            data["level"],
            data["column"],
            names,
            representation,
            centres,
            float(data["reach"]),
            data["schema"],
        )


def text_column(table: pd.DataFrame, column: Any) -> pd.Series:
    """The column of that name, in any letter case."""
    names = {key(name): name for name in table} | {str(name): name for name in table}
    for spelling in str(column), key(column):
        if spelling in names:
            return table[names[spelling]]
    raise ValueError(
        f"The table has no column {column!r}. It has: {listed(table.columns, 20)}."
    )


def distinct_texts(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the sorted texts, or -1 if it has no words; and those."""
    tidy = cells.astype(object).map(
        lambda cell: without_markup(spelt(cell)), na_action="ignore"
    )
    texts = sorted(text for text in tidy.dropna().unique() if tokens(text))
    return pd.Index(texts, dtype=object).get_indexer(tidy), texts


def in_blocks(
    representation: Representation, texts: list[str]
) -> Iterator[tuple[slice, Vectors]]:
    for start in range(0, len(texts), BLOCK):
        announce(f"Labelling texts: {start:,} of {len(texts):,} done", len(texts))
        block = slice(start, min(start + BLOCK, len(texts)))
        yield block, representation(texts[block])
