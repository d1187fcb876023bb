"""Recognise a column of dates without guessing which number is the day."""

import re

import pandas as pd

from clusterbook.datasets.files.grid import by_shape
from clusterbook.datasets.files.reading import Reading

_TIME = r"(?:[T ]\d\d?:\d\d[\d:.]*(?: ?[AP]M)?(?P<zone>Z| ?[+-]\d\d:?\d\d)?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{4}}|{_MONTH} \d\d?,? \d{{4}}){_TIME}",
    re.IGNORECASE,
)
_SHORT_YEAR = re.compile(
    rf"(?:\d\d?/\d\d?/|\d\d[-.]\d\d[-.]|\d\d?-{_MONTH}-)\d\d{_TIME}", re.IGNORECASE
)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(.*)")
# pandas reads these ten times as fast if it is told what they are.
_ZONED_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+(?:Z|[+-]\d\d:\d\d)")


def read_dates(name: str, cells: list[str], reading: Reading) -> pd.Index | None:
    """None unless all cells are dates."""
    if not (_DATE.fullmatch(cells[0]) or _SHORT_YEAR.fullmatch(cells[0])):
        return None
    examples = by_shape(cells)[1]
    if all(map(_SHORT_YEAR.fullmatch, examples)):
        reading.keep_text(name, f"dates such as {cells[0]} name no century")
    if not all(matches := list(map(_DATE.fullmatch, examples))):
        return None
    year_last = any(map(_YEAR_LAST.match, examples))
    starts = [cell[:10] for cell in cells] if year_last else []
    days = {d[0]: d.groups() for d in map(_YEAR_LAST.match, dict.fromkeys(starts)) if d}
    if (dayfirst := reading.dayfirst) is None:
        pairs = {day: (int(a), int(b)) for day, (a, b, *_) in days.items()}
        shown = [pair[0] > 12 for pair in pairs.values() if max(pair) > 12]
        dayfirst = any(shown) if shown else reading.earlier(name, "dayfirst")
        unclear = [day for day, (first, second) in pairs.items() if first != second]
        if unclear and dayfirst is None:
            raise ValueError(
                f"in {name!r}, {cells[starts.index(unclear[0])]} could start with the "
                "day or the month. Pass dayfirst=True or dayfirst=False."
            )
    reading.learned[name]["dayfirst"] = dayfirst
    # pandas takes dayfirst as a hint only, and swaps a date that doesn't fit.
    order = "{2}-{1:0>2}-{0:0>2}{3}" if dayfirst else "{2}-{0:0>2}-{1:0>2}{3}"
    iso = {day: order.format(*parts) for day, parts in days.items()}
    ordered = [
        iso.get(day, day) + cell[10:] for day, cell in zip(starts, cells)
    ] or cells
    utc = any(match["zone"] for match in matches if match)
    form = "ISO8601" if all(map(_ZONED_ISO.fullmatch, examples)) else "mixed"
    dates = pd.to_datetime(ordered, format=form, utc=utc, errors="coerce", cache=False)
    if dates.hasnans:
        raise ValueError(
            f"{name!r} holds dates, but {cells[dates.isna().argmax()]} is not one with "
            f"dayfirst={dayfirst}. Correct it, or pass text=[{name!r}]."
        )
    return dates
