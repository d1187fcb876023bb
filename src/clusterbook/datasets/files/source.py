"""Read a user's own table, as people really save it."""

import logging
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from clusterbook.datasets.files import formats
from clusterbook.datasets.files.columns import read_columns
from clusterbook.datasets.files.delimited import Delimited
from clusterbook.datasets.files.grid import SAMPLE_ROWS, as_text
from clusterbook.datasets.files.layout import (
    Header,
    data_rows,
    find_header,
    name_columns,
)
from clusterbook.datasets.files.reading import GAPS, Reading
from clusterbook.datasets.files.schema import VERSION, Schema, schema_of
from clusterbook.datasets.files.stored import Stored, read_parquet, read_sheet
from clusterbook.datasets.files.text import decode, is_unicode
from clusterbook.datasets.files.totals import drop_totals
from clusterbook.datasets.files.xlsx.cells import MAX_COLUMNS, MAX_ROWS

#: A labelled copy of more cells than this is slow to write, and slow to open.
MAX_COPIED_CELLS = 2_000_000

_FEWEST_ROWS = 30  # to judge the layout of a very wide table by
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Source:
    """A table, and what ties it to the file that it came from.

    Attributes
    ----------
    path : Path
    table : DataFrame
        What `read_table` returns.
    rows : Series
        On the table's index, the number that a spreadsheet shows beside each row.
    notes : list of str
        What was left out or reinterpreted.
    units : dict
        The unit of each column that has one, from a row of units or a currency sign.
    schema : dict
        How the file was read, as data that JSON can hold, for `open_table`'s `like`.
    """

    path: Path
    table: pd.DataFrame = field(repr=False)
    rows: pd.Series = field(repr=False)
    notes: list[str]
    units: dict[str, str]
    schema: Schema = field(repr=False)
    grid: Delimited | Stored = field(repr=False)
    header: Header = field(repr=False)
    positions: list[int] = field(repr=False)  # of the table's columns in the grid

    @property
    def fits_a_copy(self) -> bool:
        """Whether `write_labelled` can put the whole table in a workbook."""
        height, width = int(self.rows.iloc[-1]), len(self.header.cells)
        within = height <= MAX_ROWS and width < MAX_COLUMNS
        return within and len(self.table) * width <= MAX_COPIED_CELLS


def read_table(
    path: str | os.PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    last_row: int | None = None,
    totals: bool | None = None,
    pad_rows: bool = False,
    dayfirst: bool | None = None,
    missing: Collection[str] = (),
    text: Collection[str] = (),
) -> pd.DataFrame:
    """Read a CSV, workbook or Parquet file of up to 500 MB and 30 million cells.

    The format, encoding, separator, decimal mark, header and column types are worked
    out from the file. Where it can be read in two ways, the error names the argument
    that settles it, so begin with the path alone. Empty rows, and empty columns with no
    name, are skipped. Anything else that is left out or reinterpreted is logged as a
    warning and listed in ``table.attrs["notes"]``.

    Parameters
    ----------
    path : path
        A file on this computer.
    sep : str, optional
        The one character between cells. Comma, semicolon, tab, bar and space are
        detected.
    decimal : {".", ","}, optional
        The decimal mark. The other one then separates thousands.
    encoding : str, optional
        Of a text file that is neither Unicode nor Windows-1252.
    sheet : str, optional
        The sheet's name, if several hold data.
    header_row, last_row : int, optional
        The row of column names (0 if there is none) and the last row of data, counted
        from 1 as a spreadsheet does.
    totals : bool, optional
        Whether rows with a name such as "Total" are left out. By default they are if
        their numbers add up.
    pad_rows : bool
        Whether a short row lacks its last cells, which are then missing.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February.
    missing : list of str
        Further ways in which the file marks a gap, such as ``["unknown", "-999"]``.
    text : list of str
        Columns to keep as text.

    Returns
    -------
    DataFrame
        The rows in the file's order, indexed from 0.

    Raises
    ------
    ValueError
        If the file is ambiguous, damaged or too large.
    """
    source = open_table(**locals())  # the arguments, all by name
    for note in source.notes:
        _log.warning("%s: %s", source.path.name, note)
    return source.table


def open_table(
    path: str | os.PathLike[str], *, like: Schema | None = None, **options: Any
) -> Source:
    """Read a file as `read_table` does, and keep what `write_labelled` needs.

    Parameters
    ----------
    path : path
    like : dict, optional
        The `schema` of an earlier `Source`. Each column that it names gets the type
        that it had then, even from a single row, and what was settled then (the sheet,
        encoding, decimal mark, order of dates and marks for a gap) settles doubts now.
    **options
        Those of `read_table`.
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"There is no file at {file.absolute()}.")
    reading = Reading({"version": VERSION} if like is None else like, **options)
    try:
        return _open(file, reading)
    except ValueError as error:
        raise ValueError(f"Cannot read {file.name}: {error}") from error.__cause__


def _open(file: Path, reading: Reading) -> Source:
    grid = _grid(formats.read_bytes(file), reading)
    rows = enumerate((list(map(as_text, row)) for row in grid.rows()), 1)
    filled = ((number, row) for number, row in rows if any(row))
    if not (top := dict(islice(filled, (reading.header_row or 0) + _FEWEST_ROWS))):
        raise ValueError("it is empty.")
    if len(top[max(top)]) < SAMPLE_ROWS:
        top.update(islice(filled, SAMPLE_ROWS - _FEWEST_ROWS))
    header = Header(1, 1, top[1]) if reading.typed else find_header(top, reading)
    cells = grid.body(header.end, name_columns(header.cells, reading.known, []), top)
    cells = drop_totals(data_rows(cells, header, reading), reading)

    kept = [i for i, name in enumerate(header.cells) if name or cells[i].notna().any()]
    names = name_columns([header.cells[i] for i in kept], reading.known, reading.notes)
    if unknown := sorted(set(reading.text) - set(names)):
        raise ValueError(f"text= names {unknown}, but it has {names}.")
    reading.skipped = {n: reading.plain.get(i, set()) for i, n in zip(kept, names)}
    table = read_columns(cells[kept].set_axis(names, axis="columns"), reading)
    table.attrs["notes"] = notes = reading.notes

    schema: Schema = schema_of(table) | {
        "decimal": reading.decimal,
        "missing": sorted(reading.missing),
        "headless": header.row == 0,
        "sheet": reading.sheet,
        "encoding": None if is_unicode(reading.encoding or "utf") else reading.encoding,
    }
    for name, learned in reading.learned.items():
        schema["columns"][name] |= learned
    stated = dict(enumerate(header.units))
    units = reading.units | {
        name: stated[i].strip("()[]")
        for i, name in zip(kept, names)
        if stated.get(i, "") not in GAPS and table[name].dtype.kind in "if"
    }
    numbers = pd.Series(cells.index, name="row")
    return Source(file, table, numbers, notes, units, schema, grid, header, kept)


def _grid(data: bytes, reading: Reading) -> Delimited | Stored:
    reading.typed = data.startswith(formats.PARQUET) and b"\0" in data
    if reading.typed or data.startswith(formats.WORKBOOKS):
        reading.sep = None
        return read_parquet(data) if reading.typed else read_sheet(data, reading)
    usual = reading.like.get("encoding")
    text = decode(data, reading.encoding, usual, reading.notes.append)
    return Delimited(text, reading)
