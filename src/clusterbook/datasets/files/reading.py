"""What each step of reading a file shares: the user's options, and the notes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterbook.datasets.files.grid import Rows, show, text_rows
from clusterbook.datasets.files.schema import VERSION, Schema

MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}
# Among words, the further ones could be answers.
GAPS = MISSING | {
    *("-", "--", "–", "—", ".", "..", "na", "n.a.", "None", "none"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "inf", "-inf", "Inf", "-Inf"),
}

#: The columns that pandas may convert to numbers, each with its marks for a gap.
Plain = dict[int, set[str]]


@dataclass
class Reading:
    """The arguments of `open_table`, and what the steps find out about the file."""

    like: Schema
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    last_row: int | None = None
    totals: bool | None = None
    pad_rows: bool = False
    dayfirst: bool | None = None
    missing: Collection[str] = ()
    text: Collection[str] = ()

    def __post_init__(self) -> None:
        if (version := self.like.get("version")) != VERSION:
            raise ValueError(
                f"like= is a schema of version {version}, and this clusterbook reads "
                f"version {VERSION}."
            )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.sep is not None and len(self.sep) != 1:
            raise ValueError(f"sep must be one character, not {self.sep!r}.")
        self.text = _as_set(self.text)
        self.missing = _as_set(self.missing).union(self.like.get("missing", []))
        self.gaps = GAPS.union(self.missing)
        self.known: dict[str, dict[str, Any]] = self.like.get("columns", {})
        self.typed = False  # whether the format stores every number as one
        self.plain: Plain = {}
        self.skipped: dict[str, set[str]] = {}  # the marks of `plain`, by column name
        self.ragged: Rows = {}  # those that are longer or shorter than the header
        self.notes: list[str] = []
        self.units: dict[str, str] = {}
        self.learned: dict[str, dict[str, Any]] = {}  # for the schema

    def settle_decimal(self, values: dict[str, np.ndarray]) -> None:
        """The first column that can be read with only one mark shows the file's."""
        marks = [mark for mark in values if not np.isnan(values[mark]).any()]
        self.decimal = self.decimal or (marks[0] if len(marks) == 1 else None)

    def keep_text(self, name: str, why: str) -> None:
        self.notes.append(f"{name!r} stays text: {why}.")

    def earlier(self, name: str, key: str) -> Any:
        return self.known.get(name, {}).get(key)

    def stays_text(self, name: str) -> bool:
        return name in self.text or self.earlier(name, "type") == "text"

    def note_rows(self, rows: Rows, what: str) -> None:
        if numbers := list(rows):
            listed = ", ".join(map(str, numbers[:10]))
            more = f" and {len(rows) - 10:,} more" if len(rows) > 10 else ""
            at = f"rows {listed}{more}, starting" if len(rows) > 1 else f"row {listed}:"
            self.notes.append(f"Left out {what}, in {at} {show(rows[numbers[0]])}.")

    def leave_out(self, cells: pd.DataFrame, mask: Any, what: str) -> pd.DataFrame:
        if not mask.any():
            return cells
        self.note_rows(text_rows(cells[mask]), what)
        cells = cells.drop(cells.index[mask])
        for i in cells.select_dtypes("category"):
            cells[i] = cells[i].cat.remove_unused_categories()
        return cells


def _as_set(values: Collection[str]) -> set[str]:
    return {values} if isinstance(values, str) else set(map(str, values))
