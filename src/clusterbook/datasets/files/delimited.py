"""The cells of a CSV file and its like. `csv` and pandas do the parsing."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from clusterbook.datasets.files import numbers
from clusterbook.datasets.files.formats import check_size
from clusterbook.datasets.files.grid import SAMPLE_ROWS, Rows, text_column
from clusterbook.datasets.files.numbers import BARE, is_number
from clusterbook.datasets.files.reading import Plain, Reading

_SEPARATORS = ",;\t|"
_QUOTE, _NEWLINE = b'"\n'


class Delimited:
    def __init__(self, text: str, reading: Reading) -> None:
        if "\0" in text:
            raise ValueError("it is not text: it holds zero bytes.")
        self._data, self._reading = text.encode(), reading
        sample = list(islice(filter(str.strip, self.lines()), SAMPLE_ROWS))
        self.sep = reading.sep = reading.sep or _find_separator(sample)

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="")

    def rows(self) -> Iterator[list[str]]:
        number = 1
        try:
            for row in split(self.lines(), self.sep, strict=True):
                yield row
                number += 1
        except csv.Error as error:
            raise ValueError(
                f"row {number} has a quotation mark that is not closed at the end of "
                f"its cell ({error}). Mend it, or pass sep= if {self.sep!r} is not the "
                "separator."
            ) from error

    def body(self, after: int, names: list[str], top: Rows) -> pd.DataFrame:
        """The filled rows below row `after`. `top` has the first of them."""
        reading, sep, width = self._reading, self.sep, len(names)
        # In a short file, letting pandas convert the numbers would save no time.
        long = max(len(top), width) >= SAMPLE_ROWS
        sample = [row for number, row in top.items() if number > after and long]
        _find_plain(names, sample, reading)
        # Until the decimal mark is known, one that no file has admits only integers.
        no_commas = sep == "," and b'"' not in self._data and not reading.known
        mark = reading.decimal or ("." if no_commas else "\1")

        list(islice(reader := split(self.lines(), sep), after))
        start = len("".join(islice(self.lines(), reader.line_num)).encode())
        data = self._data[start:]
        if not re.search(rb"[^\r\n]\r?\n\Z", data[-3:]):
            data = data.rstrip(b"\r\n") + b"\n"
        lone_return = b"\r" in data and re.search(rb"\r[^\n]", data)
        usual = sep in _SEPARATORS and len(data) > 1 and not lone_return
        if usual and len(starts := _cell_starts(data, sep, width)):
            cells = _parse(data, sep, starts, names, reading.plain, mark)
            # An empty row and a row of marks for a gap would look alike by now.
            if cells.notna().any(axis="columns").all():
                return cells.set_axis(cells.index + after + 1)

        # pandas pads a short row in silence, so `csv` measures and evens them first.
        write, kept = csv.writer(text := io.StringIO(), delimiter="\t").writerow, []
        for number, row in enumerate(islice(self.rows(), after, None), after + 1):
            if "".join(row).strip():
                kept.append(number)
                check_size(len(kept) * width, "cells")
                if len(row) < width or "".join(row[width:]).strip():
                    reading.ragged[number] = row
                write((row + [""] * width)[:width])
        write([""] * width)  # pandas refuses a file of no rows.
        starts = _cell_starts(data := text.getvalue().encode(), sep := "\t", width)
        return _parse(data, sep, starts, names, reading.plain, mark)[:-1].set_axis(kept)


def _find_plain(names: list[str], rows: list[list[str]], reading: Reading) -> None:
    """Record the columns that begin with bare numbers, and their decimal mark."""
    for i, (name, cells) in enumerate(zip(names, zip_longest(*rows, fillvalue=""))):
        values = list(set(cells) - reading.gaps)
        if values and not reading.stays_text(name) and all(map(BARE.fullmatch, values)):
            reading.plain[i] = reading.gaps.intersection(cells) - {""}
            telling = not reading.decimal and re.search("[.,]", "".join(values))
            if telling and not numbers.find_code(name, values):
                reading.settle_decimal(numbers.parse(values)[0])


def _cell_starts(data: bytes, sep: str, width: int) -> np.ndarray:
    """Empty unless each line has `width` cells, and quotes only go round whole ones."""
    chars = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero((chars == ord(sep)) | (chars == _NEWLINE) | (chars == _QUOTE))
    if b'"' in data:
        at = ends[quote := chars[ends] == _QUOTE]
        beside = np.append(chars[at[::2] - 1], chars[at[1::2] + 1])
        if len(beside) % 2 or beside.tobytes().strip(f'{sep}"\r\n'.encode()):
            return np.empty(0)
        ends = ends[~(np.logical_xor.accumulate(quote) | quote)]
    check_size(width + len(ends), "cells")
    even = (sep * (width - 1) + "\n").encode() * (len(ends) // width)
    return np.append(0, ends + 1)[:-1] if chars[ends].tobytes() == even else ends[:0]


def _parse(
    data: bytes, sep: str, starts: np.ndarray, names: list[str], plain: Plain, mark: str
) -> pd.DataFrame:
    """Text, but for those of the `plain` columns that lose nothing as numbers."""
    chars, width = np.frombuffer(data, np.uint8), len(names)

    def read(columns: Collection[int], gaps: Plain) -> dict[int, Any]:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(
                io.BytesIO(data),
                sep=sep,
                decimal=mark,
                names=range(width),
                usecols=columns,
                dtype={i: object for i in columns if i not in gaps},
                na_values={i: ["", *gaps.get(i, [])] for i in columns},
                keep_default_na=False,
                skip_blank_lines=False,
            )
        return {i: column.to_numpy() for i, column in table.items()}

    @cache
    def having(*patterns: bytes) -> set[int]:
        found = [match.end() for p in patterns for match in re.finditer(p, data)]
        return set((np.searchsorted(starts, found) - 1) % width)

    def is_exact(i: int, values: np.ndarray) -> bool:
        """Whether pandas found numbers, and none can have been a code."""
        kinds = "i" if numbers.is_named_as_code(names[i]) else "if"
        if values.dtype.kind not in kinds or not np.fmax.reduce(np.fabs(values)) < 1e15:
            return False
        at = starts[i::width][~np.isnan(values)]
        first = chars[at := at + (chars[at] == _QUOTE)]
        after_zero = chars[at[first == ord("0")] + 1].tobytes()
        if first.min() <= ord("+") or re.search(rb"\d", after_zero):
            return False  # +44 or 007, or a space or tab that could hide either
        fractions = values - np.floor(values)
        least = fractions.min(where=fractions > 0, initial=1)
        if least == 1 and values.dtype.kind == "f":  # as it is if one cell is 1E2
            return i not in having(rb"e(?<=\de)\d", rb"E(?<=\dE)\d")
        return abs(least - 0.1) > 0.005 or i not in having(rb"\.10(?![\d.])")  # 1.10

    cells = read(range(width), plain)
    if coded := [i for i in plain if not is_exact(i, cells[i])]:
        cells |= read(coded, {})
    texts = {i: text_column(v) for i, v in cells.items() if v.dtype == object}
    return pd.DataFrame(cells | texts, copy=False)


def split(lines: Any, sep: str, strict: bool = False) -> Any:
    lines = map(str.strip, lines) if sep == " " else lines
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def _find_separator(lines: list[str]) -> str:
    """The one that sets most numbers free, then gives most rows of one length.

    csv.Sniffer looks at regularity alone, so titles and decimal commas mislead it.
    """
    fits, unused = {}, ","
    for sep in filter((text := "".join(lines)).__contains__, _SEPARATORS + " "):
        try:
            rows = list(split(lines, sep))
        except csv.Error:
            continue
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        common = lengths and 3 * lengths.total() >= len(rows)
        if lengths and _is_punctuation(sep, text, rows):
            unused = "\t"
        elif common and (sep != " " or _spaces_make_columns(rows)):
            fits[sep] = map(str.strip, chain(*rows)), max(lengths.values())
    if len(fits) < 2:
        return next(iter(fits), unused)
    scores = {s: (sum(map(is_number, c)), s != " ", n) for s, (c, n) in fits.items()}
    best = [sep for sep, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        choices = " or ".join(f"sep={sep!r}" for sep in best)
        raise ValueError(f"more than one separator fits its rows. Pass {choices}.")
    return best[0]


def _is_punctuation(sep: str, text: str, rows: list[list[str]]) -> bool:
    """Whether it is missing from the header, and comes unevenly, before a space."""
    cut = [i for i, row in enumerate(rows) if len(row) > 1]
    even = max(Counter(len(rows[i]) for i in cut).values())
    table = even >= max(0.8 * (cut[-1] + 1 - cut[0]), len(rows) / 2, 2)
    prose = sep in ",;" and 3 * text.count(f"{sep} ") > 2 * text.count(sep)
    return prose and len(rows[0]) == 1 and not table


def _spaces_make_columns(rows: list[list[str]]) -> bool:
    """Spaces are in any text, so they must give even rows, with numbers, and names."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    even = [i for i, row in enumerate(rows) if len(row) == width]
    data = [i for i in even if any(map(is_number, rows[i]))]
    if not data or len(even) < 0.9 * len(rows) - 3:
        return False
    header = rows[max(data[0] - 1, 0)]
    joined = set(_SEPARATORS) & set("".join(header))
    return len(header) >= max(2, width - 1) and not joined
