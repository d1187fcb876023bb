"""Recognise a column of dates without guessing which number is the day."""

import re

import pandas as pd

from clusterbook.datasets.files.grid import one_of_each_shape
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
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:\d\d)?")


def read_dates(name: str, cells: list[str], reading: Reading) -> pd.Index | None:
    """None unless all cells are dates."""
    if not (_DATE.fullmatch(cells[0]) or _SHORT_YEAR.fullmatch(cells[0])):
        return None
    examples = one_of_each_shape(cells)
    if all(map(_SHORT_YEAR.fullmatch, examples)):
        reading.keep_text(name, f"dates such as {cells[0]} name no century")
    if not all(matches := list(map(_DATE.fullmatch, examples))):
        return None
    starts = {c[:10] for c in cells} if any(map(_YEAR_LAST.match, examples)) else ()
    days = {day[0]: day.groups() for day in map(_YEAR_LAST.match, starts) if day}
    if (dayfirst := reading.dayfirst) is None:
        pairs = {day: (int(a), int(b)) for day, (a, b, *_) in days.items()}
        shown = [pair[0] > 12 for pair in pairs.values() if max(pair) > 12]
        dayfirst = any(shown) if shown else reading.earlier(name, "dayfirst")
        unclear = {day for day, (first, second) in pairs.items() if first != second}
        if unclear and dayfirst is None:
            example = next(cell for cell in cells if cell[:10] in unclear)
            raise ValueError(
                f"in {name!r}, {example} could start with the day or the month. "
                "Pass dayfirst=True or dayfirst=False."
            )
    reading.learned[name]["dayfirst"] = dayfirst
    # pandas takes dayfirst as a hint only, and swaps a date that doesn't fit.
    order = "{2}-{1:0>2}-{0:0>2}{3}" if dayfirst else "{2}-{0:0>2}-{1:0>2}{3}"
    iso = {day: order.format(*parts) for day, parts in days.items()}
    ordered, examples = _year_first(cells, iso), _year_first(examples, iso)
    utc = any(zoned := {bool(match and match["zone"]) for match in matches})
    # ISO8601 is quicker, and safe if all or none of the times name an offset.
    quick = len(zoned) == 1 and all(map(_ISO.fullmatch, examples))
    form = "ISO8601" if quick else "mixed"
    dates = pd.to_datetime(ordered, format=form, utc=utc, errors="coerce", cache=False)
    if dates.hasnans:
        raise ValueError(
            f"{name!r} holds dates, but {cells[dates.isna().argmax()]} is not one with "
            f"dayfirst={dayfirst}. Correct it, or pass text=[{name!r}]."
        )
    return dates


def _year_first(cells: list[str], iso: dict[str, str]) -> list[str]:
    return [iso.get(day := c[:10], day) + c[10:] for c in cells] if iso else cells
