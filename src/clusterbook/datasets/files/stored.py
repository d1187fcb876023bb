"""The cells of workbooks and Parquet files, which store a type with each value."""

import io
from dataclasses import dataclass
from math import prod
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from clusterbook.datasets.files.formats import ZIP, check_size, refusing
from clusterbook.datasets.files.grid import as_text, text_column
from clusterbook.datasets.files.numbers import is_number
from clusterbook.datasets.files.reading import Reading
from clusterbook.datasets.files.xlsx.package import extent, sheet_parts

_NO_WORKBOOK = (
    "it cannot be opened as a workbook: it may be damaged, have a password or be a zip "
    "of files."
)


@dataclass
class Stored:
    values: np.ndarray
    sheet: str | None = None
    data: bytes = b""
    part: str | None = None  # the sheet's name in the zip, if this is an .xlsx file

    def rows(self) -> np.ndarray:
        return self.values

    def body(self, after: int, *_: object) -> pd.DataFrame:
        """The filled rows below row `after`."""
        columns = dict(enumerate(map(_column, self.values[after:].T)))
        cells = pd.DataFrame(columns, range(after + 1, len(self.values) + 1))
        return cells.dropna(how="all") if self.sheet else cells


def read_sheet(data: bytes, reading: Reading) -> Stored:
    """The named sheet of a workbook, or the only one that holds a table."""
    parts = {}
    with refusing(_NO_WORKBOOK):
        if data.startswith(ZIP):
            archive = ZipFile(io.BytesIO(data))
            unpacked = sum(part.file_size for part in archive.infolist())
            check_size(unpacked, "bytes once unpacked")
            parts = sheet_parts(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    @refusing(_NO_WORKBOOK)
    def load(name: str) -> list[list[Any]]:
        # calamine sets memory aside for every cell up to the farthest stray one.
        check_size(extent(archive.read(parts[name])) if name in parts else 0, "cells")
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        check_size(prod(index + 1 for index in sheet.end or ()), "cells")
        return sheet.to_python(False, preserve_errors=True, empty_as_none=True)

    name, names, usual = reading.sheet, book.sheet_names, reading.like.get("sheet")
    if name is not None and name not in names:
        raise ValueError(f"it has no sheet {name!r}. Pass sheet= one of {names}.")
    name = name or (usual if usual in names else None)
    visible = SheetVisibleEnum.Visible
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    filled = {one: rows for one in ([name] if name else shown) if (rows := load(one))}
    tables = [one for one in filled if not _is_prose(filled[one])] or list(filled)
    if not tables:
        raise ValueError("it is empty.")
    if len(tables) > 1:
        raise ValueError(f"several sheets hold data. Pass sheet= one of {tables}.")
    (sheet,) = tables
    others = [s for s in names if s != sheet and (s in filled or s not in shown)]
    if others and name is None:
        reading.notes.append(f"Read sheet {sheet!r}, and left out {others}.")
    return Stored(np.array(filled[sheet], dtype=object), sheet, data, parts.get(sheet))


@refusing("it cannot be opened as Parquet.")
def read_parquet(data: bytes) -> Stored:
    """Its names are row 1, as they would be in a sheet."""
    # Not pyarrow: with it installed, pandas reserves a gigabyte of address space,
    # which the grader's memory limit would charge to every student.
    import arro3.io

    reader = arro3.io.read_parquet(io.BytesIO(data))
    # pandas stores an index that has no name under this one.
    names = [name for name in reader.schema.names if name != "__index_level_0__"]
    blocks, cells, size = [np.array([names], dtype=object)], 0, 0
    for batch in reader:
        check_size(cells := cells + batch.num_rows * batch.num_columns, "cells")
        check_size(size := size + batch.nbytes, "bytes or more once unpacked")
        columns = [np.fromiter(batch[name].to_pylist(), object) for name in names]
        blocks.append(np.column_stack(columns))
    return Stored(np.vstack(blocks))


def _column(values: np.ndarray) -> np.ndarray | pd.Categorical:
    kind = pd.api.types.infer_dtype(values)
    if kind in ("floating", "integer", "mixed-integer-float", "decimal"):
        numbers = values.astype(float)
        if not (np.abs(numbers) >= (1e15 if kind == "integer" else np.inf)).any():
            return numbers
    if kind not in ("string", "date", "datetime", "boolean"):
        values = np.array(list(map(as_text, values)), dtype=object)
    return text_column(values)


def _is_prose(rows: list[list[Any]]) -> bool:
    """Whether a sheet is a cover or a read-me: no numbers, and one cell to a row."""
    filled = (list(filter(None, map(as_text, row))) for row in rows)
    return all(len(row) < 2 and not any(map(is_number, row)) for row in filled)
