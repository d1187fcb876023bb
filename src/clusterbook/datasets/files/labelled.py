"""Write a copy of a user's file, with labels beside the rows that they belong to."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from clusterbook.datasets.files.delimited import Delimited, split
from clusterbook.datasets.files.export import aligned, as_lists, save_new
from clusterbook.datasets.files.grid import as_text
from clusterbook.datasets.files.numbers import BARE, is_number
from clusterbook.datasets.files.source import Source
from clusterbook.datasets.files.stored import Stored
from clusterbook.datasets.files.xlsx.cells import DoesNotFit, Spelled
from clusterbook.datasets.files.xlsx.extend import add_columns
from clusterbook.datasets.files.xlsx.new import new_workbook
from clusterbook.datasets.files.xlsx.package import own_suffix

_FORMULA = re.compile(r"\s*[=+@-](?![\d\s().-]*$)")


def write_labelled(
    source: Source, labels: pd.Series | pd.DataFrame, out: str | os.PathLike[str]
) -> Path:
    """Save a copy of the file with the labels on its right, and return its path.

    Every row keeps its number and every cell its spelling, titles, empty rows and
    totals included. A copy of an .xlsx file also keeps its formats, formulas, charts
    and other sheets. No file is replaced: if ``out.xlsx`` exists, ``out-2.xlsx`` is
    written. A table of over two million cells, or one that a sheet can't hold, gets
    ``out-rows.csv`` instead, with each row's number and labels.

    Parameters
    ----------
    source : Source
        From `open_table`.
    labels : Series or DataFrame
        On the index of ``source.table``, or part of it. Other rows get no label.
    out : path
        It ends in ``.xlsx`` or ``.csv``. Missing folders are made. In a CSV file, text
        that a spreadsheet would run as a formula gains an apostrophe.
    """
    file = Path(out).expanduser()
    if file.suffix.lower() not in (".xlsx", ".xlsm", ".csv"):
        raise ValueError(f"Give a name that ends in .xlsx or .csv, not {file.name!r}.")
    added = aligned(source.table, labels).set_axis(source.rows)
    if source.fits_a_copy:
        beside = dict(zip(added.index.tolist(), as_lists(added)))
        beside[source.header.row] = list(added.columns)
        if file.suffix.lower() == ".csv":
            return save_new(_csv(source, beside), file)
        try:
            content = _workbook(source, beside)
            return save_new(content, file.with_suffix(own_suffix(content)))
        except DoesNotFit:
            pass
    for name in added.select_dtypes(exclude=["number", "bool"]):
        added[name] = added[name].map(_inert, na_action="ignore")
    text = added.rename(columns=_inert).to_csv(lineterminator="\r\n")
    return save_new(text.encode("utf-8-sig"), file.with_name(f"{file.stem}-rows.csv"))


def _workbook(source: Source, beside: dict[int, list[Any]]) -> bytes:
    grid = source.grid
    if isinstance(grid, Stored) and grid.part:
        width = len(source.header.cells)
        return add_columns(grid.data, grid.part, width, source.header.row, beside)
    rows = _original_rows(source)
    if isinstance(grid, Delimited):
        _mark_numbers(source, rows)
    title = grid.sheet if isinstance(grid, Stored) else None
    return new_workbook({title or "Rows": list(_joined(rows, beside))})


def _csv(source: Source, beside: dict[int, list[Any]]) -> bytes:
    sep = source.grid.sep if isinstance(source.grid, Delimited) else ","
    if sep == " " or (sep == "\t" and len(source.header.cells) == 1):
        sep = ","
    writer = csv.writer(text := io.StringIO(), delimiter=sep)
    rows = _joined(_original_rows(source), beside)
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _original_rows(source: Source) -> list[list[Any]]:
    grid = source.grid
    typed = _typed_rows(grid) if isinstance(grid, Delimited) else grid.rows()
    rows = [list(row) for row in typed]
    if source.header.shifted:
        rows[source.header.row - 1].insert(0, None)
    return rows


def _typed_rows(grid: Delimited) -> Iterator[list[str]]:
    """As `grid.rows`, but a cell that has no quotation marks keeps its first spaces."""
    reader, lines, done = split(grid.lines(), grid.sep), grid.lines(), 0
    for row in reader:
        typed = list(islice(lines, reader.line_num - done))
        done = reader.line_num
        spaced = next(csv.reader(typed, delimiter=grid.sep))
        if grid.sep != " " and len(spaced) == len(row):
            row = [a if a.lstrip(" ") == b else b for a, b in zip(spaced, row)]
        yield row


def _joined(
    rows: Sequence[list[Any]], beside: dict[int, list[Any]]
) -> Iterator[list[Any]]:
    width = max(map(len, rows))
    unlabelled = [None] * max(map(len, beside.values()))
    for number, row in enumerate(rows, 1):
        # A subtotal is lengthened too, or a CSV copy would have short rows.
        if number in beside or len(row) == width:
            row = [*row, *[None] * (width - len(row)), *beside.get(number, unlabelled)]
        yield row


def _mark_numbers(source: Source, rows: list[list[Any]]) -> None:
    """Let measurements be summed in the copy, where each can look as it did."""
    decimal = source.schema["decimal"] or "."
    other = "." if decimal == "," else ","
    data = [rows[number - 1] for number in source.rows.tolist()]
    for i, dtype in zip(source.positions, source.table.dtypes):
        if dtype.kind not in "if":
            continue
        cells: Iterable[str] = {row[i] for row in data if i < len(row)}
        found = {
            cell: other not in cell and BARE.fullmatch(cell.strip()) for cell in cells
        }
        # A sum would skip the text in a column of both, so "$5" keeps all as text.
        if any(is_number(cell.strip()) for cell in cells if not found[cell]):
            continue
        spelled = {
            cell: Spelled(match[0].replace(decimal, "."))
            for cell, match in found.items()
            if match
        }
        for row in data:
            if i < len(row):
                row[i] = spelled.get(row[i], row[i])


def _inert(value: Any) -> str:
    if not isinstance(value, str):
        return as_text(value)
    runs = _FORMULA.match(value) and not is_number(value.strip())
    return f"'{value}" if runs else value
