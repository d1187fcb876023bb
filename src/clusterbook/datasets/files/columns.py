"""Decide what each column holds: numbers, dates, truth values or text."""

import re
from itertools import compress, filterfalse, islice
from typing import Any

import numpy as np
import pandas as pd

from clusterbook.datasets.files import grid, numbers
from clusterbook.datasets.files.dates import read_dates
from clusterbook.datasets.files.grid import SAMPLE_ROWS, StoredNumber, is_text
from clusterbook.datasets.files.reading import MISSING, Reading

_AS_TEXT = "text=[{!r}] to keep the column as text."

#: A column's distinct numbers as typed, their values under each mark, and their unit.
Parsed = tuple[list[str], dict[str, np.ndarray], str]


def read_columns(cells: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    columns = [_spelled(column, reading) for _, column in cells.items()]
    # All are parsed first, since one may show the decimal mark of the others.
    parsed = [_find_numbers(c, reading) if is_text(c) else None for c in columns]
    values = {c.name: _values(c, found, reading) for c, found in zip(columns, parsed)}
    return pd.DataFrame(values, copy=False)


def _spelled(column: pd.Series, reading: Reading) -> pd.Series:
    """Ready-made numbers as text, where they need a closer look."""
    if not is_text(column):
        name, values = column.name, column.to_numpy()
        coded = numbers.is_named_as_code(name, _are_whole(values, 1e15))
        if coded or reading.stays_text(name) or np.isnan(values).all():
            return pd.Series(grid.text_column(values), column.index, name=name)
    return column


def _values(column: pd.Series, parsed: Parsed | None, reading: Reading) -> Any:
    name, values = column.name, column.values
    gaps = reading.skipped[name]
    if is_text(column):
        cells = list(map(str, values.categories.tolist()))
        marks = reading.gaps if parsed else _gaps_among_words(name, cells, reading)
        if gaps := marks.intersection(cells):
            cells = [cell for cell in cells if cell not in gaps]
            values = values.set_categories(cells)
        new = _pick(column, parsed, reading) if parsed else _words(name, cells, reading)
        values = pd.Series(new).array.take(values.codes, allow_fill=True)
    if values.dtype.kind in "if":
        # A mark such as -999 is a gap however it is spelled or stored.
        for mark in filter(numbers.BARE.fullmatch, reading.missing):
            if (is_gap := values == float(mark.replace(",", "."))).any():
                gaps, values = gaps | {mark}, np.where(is_gap, np.nan, values)
        values = values.astype(np.int64) if _are_whole(values, 2**53) else values
    if gaps:
        reading.notes.append(f"In {name!r}, read {sorted(gaps)} as missing.")
    return values


def _find_numbers(column: pd.Series, reading: Reading) -> Parsed | None:
    name, distinct = column.name, column.cat.categories.tolist()
    first = list(islice(filterfalse(reading.gaps.__contains__, distinct), SAMPLE_ROWS))
    count = sum(map(numbers.is_number, first))
    likely = count and (not reading.typed or type(first[0]) is StoredNumber)
    required = reading.earlier(name, "type") == "number"
    if reading.stays_text(name) or not (required or likely):
        return None
    cells = list(filterfalse(reading.gaps.__contains__, distinct))
    if not required and (code := numbers.find_code(name, cells)):
        if 2 * count >= len(first):  # A film called 007 needs no note.
            reading.keep_text(name, f"{code} is taken for a code")
        return None
    values, units = numbers.parse(cells)
    if words := list(compress(cells, np.isnan(values["."]) & np.isnan(values[","]))):
        if not required and column.isin(words).sum() >= column.isin(cells).sum() / 2:
            return None
        holds = "should hold" if required else "is mostly"
        problem = f"{holds} numbers, but {_locate(column, words[0])}"
        advice = f"Correct it, or pass missing={words[:3]} to read it as a gap"
        advice += "." if required else f", or {_AS_TEXT.format(name)}"
    elif len(units) > 1 and ("%" in units or len(units - {""}) > 1):
        problem, advice = "has numbers that differ in unit", "Give them all one unit."
    else:
        reading.settle_decimal(values)
        return cells, values, max(units, default="")
    # A few words are slips or marks for a gap; many make a column of codes.
    if required or 0 < len(words) <= 3:
        raise ValueError(f"{name!r} {problem}. {advice}")
    reading.keep_text(name, f"it {problem}")
    return None


def _pick(column: pd.Series, parsed: Parsed, reading: Reading) -> np.ndarray:
    """The numbers under the file's decimal mark."""
    name, (cells, values, unit) = column.name, parsed
    known = reading.decimal or reading.like.get("decimal")
    if cell := next(compress(cells, np.isnan(values[mark := known or "."])), None):
        raise ValueError(
            f"decimal points and commas are mixed: in {name!r}, "
            f"{_locate(column, cell)}, which does not fit decimal={mark!r}. "
            f"Correct it, or pass {_AS_TEXT.format(name)}"
        )
    for cell in () if known else compress(cells, values["."] != values[","]):
        if "," in cell or reading.sep not in (",", " "):
            raise ValueError(
                f"in {name!r}, {_locate(column, cell)}, whose mark could separate "
                "decimals or thousands. Pass decimal='.' or decimal=','."
            )
    if unit == "%":
        reading.notes.append(f"In {name!r}, read percentages as fractions of 1.")
    elif unit:
        reading.units[name] = unit
        reading.notes.append(f"In {name!r}, removed the sign {unit}.")
    return values[mark] / (100 if unit == "%" else 1)


def _gaps_among_words(name: str, cells: list[str], reading: Reading) -> set[str]:
    verbatim = bool(name in reading.text or reading.earlier(name, "verbatim"))
    gaps = set(reading.missing) if verbatim else MISSING.union(reading.missing)
    # Among other two-letter codes, NA is Namibia or North America.
    if (keeps_na := reading.earlier(name, "keeps_na")) is None:
        words = filterfalse(gaps.__contains__, cells)
        pairs = all(map(re.compile("[A-Z]{2}").fullmatch, words))
        keeps_na = pairs and not gaps.issuperset(cells)
    reading.learned[name] = {"verbatim": verbatim, "keeps_na": keeps_na}
    return gaps - {"NA"} if keeps_na and "NA" not in reading.missing else gaps


def _words(name: str, cells: list[str], reading: Reading) -> pd.Series:
    if reading.stays_text(name) and (cells or reading.known):
        return pd.Series(cells, dtype=str)
    if not cells:
        reading.notes.append(f"{name!r} is empty.")
        return pd.Series(dtype=float)
    if all(cell.lower() in ("true", "false") for cell in cells):
        return pd.Series([cell.lower() == "true" for cell in cells])
    dates = read_dates(name, cells, reading)
    return pd.Series(cells if dates is None else dates)


def _are_whole(values: np.ndarray, below: float) -> bool:
    return bool((np.rint(values) == values).all() and (np.abs(values) < below).all())


def _locate(column: pd.Series, cell: str) -> str:
    return f"row {(column == cell).idxmax()} has {cell[:40]!r}"
