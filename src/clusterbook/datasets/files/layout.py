"""Find the column names and the rows of data, among titles, units and footnotes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, pairwise, takewhile, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterbook.datasets.files.grid import SAMPLE_ROWS, Rows, is_text, show, text_rows
from clusterbook.datasets.files.numbers import is_number
from clusterbook.datasets.files.reading import Reading

_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%‰°º²³µμ$€£¥].*|[a-z]{1,5}[23]?(?:/[a-z0-9]{1,5})+|[a-z]m\^?[23]"
    r"|[kcdmnu]?[mgl]|[kmg]?(?:wh?|j|pa|hz|b|v)|m?s|ma|[cfk]|deg(?:rees?)? ?[cf]?"
    r"|(?:sec(?:ond)?|min(?:ute)?|hr|hour|day|week|month|yr|year|lb|unit|count|point"
    r"|(?:milli|centi|kilo)?(?:met(?:re|er)|gram|lit(?:re|er))|mile|ton(?:ne)?|dollar"
    r"|euro|pound|thousand|million)s?|h|t|ha|in|inch(?:es)?|ft|feet|oz|mph|kph|rpm"
    r"|pp[mb]|bpm|mmhg|hpa|m?bar|psi|k?cal|m?mol|pcs|pct|per ?cent"
    r"|k?(?:usd|eur|gbp|chf)",
    re.IGNORECASE,
)
# What Qualtrics and SurveyMonkey write under the names.
_SURVEY = re.compile(r"""\{["']ImportId["'].*|Open-Ended Response|Response""")
_PASS_HEADER = "Pass header_row= the row with the column names"
_TOO_LONG = (
    "A value that holds the separator needs quotation marks. If the separator or "
    "header was mistaken, pass sep= or header_row=."
)
_TOO_SHORT = (
    "Pass pad_rows=True if the cells it lacks are the last ones, or last_row={} if the "
    "table ends above it."
)


class Header(NamedTuple):
    row: int  # 0 if the file has none
    end: int  # the last row before the data
    cells: list[str]
    units: Sequence[str] = ()
    shifted: bool = False  # R leaves out the cell above its row names.


def find_header(rows: Rows, reading: Reading) -> Header:
    """`rows` are the first that hold anything."""
    given, gaps = reading.header_row, reading.gaps
    if given == 0 or (given is None and reading.like.get("headless")):
        return Header(0, 0, [""] * len(rows[min(rows)]))
    if given is not None and given not in rows:
        raise ValueError(f"header_row={given} is empty or past the end.")
    chosen = given or (_row_with(reading.known, rows) if reading.known else None)
    if short := _row_above_row_names(rows, chosen, reading.sep):
        rows = rows | {short: ["", *rows[short]]}
        note = f"Row {short} is a name short, so column 1 is taken for row names."
        reading.notes.append(note)
    cells = rows[number := chosen or short or _first_to_span(rows)]
    below = [n for n in rows if n > number and rows[n] != cells]
    numeric = _numeric_columns([rows[n] for n in below[2:] or below[-1:]], gaps)
    numeric &= {i for i, name in enumerate(cells) if not reading.stays_text(name)}

    def values(n: int) -> list[str]:
        return [c for i, c in enumerate(rows[n]) if i in numeric and c not in gaps]

    def is_heading(n: int) -> bool:
        words = values(n) and not any(map(is_number, values(n)))
        return bool(words) or "ImportId" in rows[n][0] or _is_rule(rows[n])

    if not chosen and values(number) and all(map(is_number, values(number))):
        raise ValueError(
            f"row {number} ({show(cells)}) has numbers where column names should be. "
            f"{_PASS_HEADER}, or header_row=0 if there is none."
        )
    further = list(takewhile(is_heading, below[:3]))
    # In a survey with no numbers, only the last of the three headers shows what it is.
    if len(below) > 1 and "ImportId" in rows[below[1]][0]:
        further = below[:2]
    worded = [n for n in further if not _is_rule(rows[n])]
    units = next((rows[n] for n in worded if _are_units(values(n))), [])
    survey = any(_SURVEY.fullmatch(cell) for n in worded for cell in rows[n])
    several = len(numeric) > 1 and (given or (len(worded) > 1 and len(cells) > 2))
    if worded and not (units or survey or several):
        if not chosen:
            both = f"rows {number} and {worded[0]} ({show(rows[worded[0]])})"
            raise ValueError(f"{both} both look like headers. {_PASS_HEADER}.")
        further = []

    reading.note_rows({n: rows[n] for n in rows if n < number}, "text above the header")
    what = "units" if units else "more headings under the header"
    reading.note_rows({n: rows[n] for n in further}, what)
    return Header(number, max(further, default=number), cells, units, bool(short))


def data_rows(cells: pd.DataFrame, header: Header, reading: Reading) -> pd.DataFrame:
    """Leave out a repeated header and footnotes, and refuse a row of another length."""
    named, width = _filled(header.cells), len(header.cells)
    if named and all(is_text(cells[i]) for i in named):
        again = np.all([cells[i] == header.cells[i] for i in named], axis=0)
        cells = reading.leave_out(cells, again, "the header again")
    end = _find_end(cells, reading) if reading.last_row is None else reading.last_row
    cells = reading.leave_out(cells, cells.index > end, "what is below the table")
    if cells.empty:
        raise ValueError(f"it has no rows of data under the header (row {header.row}).")

    least = 0 if reading.pad_rows else max(named, default=width - 1) + 1
    for number, row in reading.ragged.items():
        if number in cells.index and not least <= len(row) <= width:
            problem = f"row {number} ({show(row)}) has {len(row)} cells, not {width}."
            advice = _TOO_LONG if len(row) > width else _TOO_SHORT.format(number - 1)
            raise ValueError(f"{problem} {advice}")
    return cells


def name_columns(
    header: list[str], known: Collection[str], notes: list[str]
) -> list[str]:
    """A name of its own for each column, spelled as in `known` if it is there."""
    given = [" ".join(cell.split()) for cell in header]
    taken, names = set(given), dict[str, None]()
    spellings = {_folded(name): name for name in known if name not in taken}
    for position, name in enumerate(given, 1):
        if name not in known:
            name = spellings.get(_folded(name), name)
        if not name or name in names:
            problem = f"repeats the name {name!r}" if name else "has no name"
            name = f"{name or 'column'}_{position}"
            while name in taken:
                name += "_"
            notes.append(f"Column {position} {problem}, and is now {name!r}.")
        names[name] = None
    return list(names)


def _row_with(names: Collection[str], rows: Rows) -> int | None:
    wanted = set(map(_folded, names))
    found = {n: len(wanted.intersection(map(_folded, row))) for n, row in rows.items()}
    best = max(found, key=found.__getitem__)
    return best if 2 * found[best] > len(wanted) else None


def _row_above_row_names(rows: Rows, chosen: int | None, sep: str | None) -> int | None:
    """The header, if each later row has one cell more, and starts with a name."""
    width = len(rows[max(rows)])
    shorter = takewhile(lambda n: len(rows[n]) != width, rows)
    header = rows[number := chosen or max(shorter, default=min(rows))]
    later = [rows[n] for n in rows if n > number]
    names = {row[0] for row in later if len(row) == len(header) + 1}
    if not 3 <= len(later) == len(names) or not any(row[-1] for row in later):
        return None
    likely = len(header) > 1 and all(header) and any(map(is_number, later[0]))
    # A decimal comma with no quotation marks also adds a cell, and it leaves no point.
    split = sep == "," and not any("." in c and is_number(c) for c in chain(*later))
    return number if (chosen or likely) and not split else None


def _first_to_span(rows: Rows) -> int:
    counts = Counter(chain(*map(_filled, rows.values())))
    usual = sorted(i for i, times in counts.items() if 2 * times >= len(rows))
    usual = usual if len(usual) > 1 else sorted(counts)
    # pandas and R leave the column of row labels unnamed.
    needed = set(usual[1:] or usual)
    header = next((n for n, row in rows.items() if needed <= _filled(row)), min(rows))
    for number, row in rows.items():
        if number < header and len(_filled(row)) > max(2, len(usual) / 2):
            raise ValueError(
                f"row {number} ({show(row)}) could be a title or a header that leaves "
                f"a column unnamed. {_PASS_HEADER}."
            )
    return header


def _find_end(cells: pd.DataFrame, reading: Reading) -> int:
    """The last row before the footnotes."""
    end = cells.index.max()
    if end not in reading.ragged and cells[-1:].notna().to_numpy().sum() != 1:
        return end
    wide = [r for r in text_rows(cells[:SAMPLE_ROWS]).values() if len(_filled(r)) > 1]
    numeric = _numeric_columns(wide, reading.gaps)
    last = text_rows(cells[-SAMPLE_ROWS:])
    rows_touch = cells.index[0] + 1 in cells.index
    for before, number in reversed(list(pairwise(last))) if wide else ():
        row, filled = last[number], _filled(last[number])
        # A comma in a footnote splits it, but not into a row of the table's length.
        alone = len(filled) == 1 or number in reading.ragged
        measured = len(filled) > 2 and any(is_number(row[i]) for i in numeric)
        first = next(filter(None, row), "")
        if not alone or measured or is_number(first) or first in reading.gaps:
            break
        # A name with no values is data, unless it is set apart or sits under numbers.
        if filled <= numeric or (rows_touch and number > before + 1):
            end = before
    return end


def _numeric_columns(rows: list[list[str]], gaps: set[str]) -> set[int]:
    columns = zip_longest(*rows, fillvalue="")
    votes = ([is_number(c) for c in column if c not in gaps] for column in columns)
    return {i for i, vote in enumerate(votes) if 2 * sum(vote) > len(vote)}


def _filled(row: list[str]) -> set[int]:
    return {i for i, cell in enumerate(row) if cell}


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _is_rule(row: list[str]) -> bool:
    return not "".join(row).strip("-–—=")


def _are_units(cells: list[str]) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)
