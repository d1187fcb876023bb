"""How a table was read, as plain data, so that a later file can be read alike."""

from typing import Any

import pandas as pd

VERSION = 1

Schema = dict[str, Any]


def schema_of(table: pd.DataFrame) -> Schema:
    """The types of a table's columns, for ``open_table(path, like=...)``."""
    columns = {str(name): _describe(column) for name, column in table.items()}
    return {"version": VERSION, "columns": columns}


def _describe(column: pd.Series) -> dict[str, Any]:
    if all(map(pd.isna, column.array)):
        return {"type": "empty"}
    if column.dtype.kind == "O" and not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).dropna()
    kind = pd.api.types.infer_dtype(column)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return {"type": "number"}
    if kind == "boolean":
        return {"type": "boolean"}
    return {"type": "date" if kind.startswith("date") else "text"}
