"""What every format comes down to: rows of cells, numbered as a spreadsheet does.

Below the header they are a DataFrame. A column is numbers, or else a Categorical of
text, so that each distinct cell is looked at once. An empty cell is NaN in both.
"""

from decimal import Decimal
from itertools import accumulate, takewhile
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CellError

#: A file's layout is judged from this many rows at each end.
SAMPLE_ROWS = 200

#: A message shows about this many characters of a row.
SHOWN = 60

#: UTF-8 never uses this byte, so it can stand between cells.
BREAK = b"\xff"

#: Rows of text, keyed by the number that a spreadsheet shows beside each.
Rows = dict[int, list[str]]


class StoredNumber(str):
    """A cell that a workbook holds as a number, so its point is a decimal point."""


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value if isinstance(value, StoredNumber) else value.strip()
    if value is None or value != value:
        return ""
    value = float(value) if isinstance(value, Decimal) else value
    if isinstance(value, float | int | np.number) and not isinstance(value, bool):
        return StoredNumber(str(value).removesuffix(".0"))
    return value.value if isinstance(value, CellError) else str(value)


def text_column(values: np.ndarray) -> pd.Categorical:
    """Gather cells of one type by their text."""
    codes, distinct = pd.factorize(values)
    cells = distinct.tolist()
    if "" in cells or list(map(str.strip, map(str, cells))) != cells:
        texts = np.array([as_text(cell) or None for cell in cells], dtype=object)
        merged, distinct = pd.factorize(texts)
        codes = np.append(merged, -1)[codes]
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object))


def shapes_of(cells: list[str]) -> list[bytes]:
    """The cells with every digit made 9, other than a leading zero."""
    chars = np.frombuffer(BREAK.join(map(str.encode, cells)), np.uint8)
    digit = chars - ord("0") < 10
    digit &= np.append(False, digit[:-1]) | (chars > ord("0"))
    return (chars + digit * (ord("9") - chars)).tobytes().split(BREAK)


def one_of_each_shape(cells: list[str]) -> list[str]:
    """A long column of numbers, dates or codes has few, and they speak for the rest."""
    return list(dict(zip(shapes_of(cells), cells)).values())


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def text_rows(cells: pd.DataFrame) -> Rows:
    return {n: list(map(as_text, row)) for n, *row in cells.itertuples(name=None)}


def show(row: list[str]) -> str:
    """The start of a row, for a message. Only a first cell is ever cut short."""
    cells = [_rounded(cell) for cell in row if cell]
    text = " | ".join(cells)
    if len(text) <= SHOWN:
        return repr(text)
    if len(cells[0]) > SHOWN:
        return repr(f"{cells[0][:SHOWN]}...")
    starts = accumulate(cells, "{} | {}".format)
    *_, longest = takewhile(lambda start: len(start) <= SHOWN, starts)
    return repr(f"{longest} | ...")


def _rounded(cell: str) -> str:
    """A stored sum, without the error in its last digits that a spreadsheet hides."""
    if isinstance(cell, StoredNumber) and "." in cell:
        return f"{float(cell):.14g}"
    return cell
