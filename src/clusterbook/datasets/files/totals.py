"""Find the rows that sum up others. Total is also a firm, so the sums are checked."""

import re

import numpy as np
import pandas as pd

from clusterbook.datasets.files.grid import SAMPLE_ROWS, is_text, show, text_rows
from clusterbook.datasets.files.numbers import is_number, parse
from clusterbook.datasets.files.reading import Reading

_STEMS = ("tota", "sum", "average", "mean", "gesamt", "somme", "合計")
_SUM = (
    r"(?:(?:grand|sub|sous|zwischen|ins)[ -]?)?"
    r"(?:total[se]?|totaal|summ[ea]|sum|gesamt|somme|合計)"
)
_MEAN = r"average|mean"
_WORD = re.compile(rf"\b(?:{_SUM}|{_MEAN})\b", re.IGNORECASE)
_LABEL = re.compile(rf"(?:{_SUM}|{_MEAN}) ?:?", re.IGNORECASE)
_CERTAIN = re.compile(r"(?:grand|sub)[ -]?totals?\b.*", re.IGNORECASE)


def drop_totals(cells: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """`totals=` settles what the sums leave in doubt, and `last_row=` is data."""
    if reading.totals is False:
        return cells
    first, last = cells.index[0], cells.index[-1]
    label, unnamed = _labels(cells), cells.iloc[:, 0].isna()
    if len(cells) > 5 and unnamed.sum() == 1 and unnamed[last]:
        label[last] = label.get(last, "")
    label = label[label.index != reading.last_row]
    if label.empty:
        return cells

    found, exact, plain_sum = _weigh(cells, label)
    found |= exact & bool(reading.totals)
    doubtful = label.index[exact & ~found & ~label.duplicated(keep=False)]
    for number, row in text_rows(cells.loc[doubtful]).items():
        problem = f"{number} ({show(row)}) is named like a total, but doesn't add up."
        if number == last:
            advice = f"last_row={last - 1} to leave it out, or last_row={last}"
            raise ValueError(f"row {problem} Pass {advice} to keep it.")
        if plain_sum[number] and number == first:
            advice = "totals=True to leave it out, or totals=False"
            raise ValueError(f"row {problem} Pass {advice} to keep it.")
        if plain_sum[number]:
            reading.notes.append(f"Row {problem} It is kept.")
    if found.sum() == len(cells):
        raise ValueError("it has only totals. Pass totals=False to read them.")
    return reading.leave_out(cells, cells.index.isin(label.index[found]), "totals")


def find_totals(cells: pd.DataFrame) -> pd.Index:
    """The rows that are surely totals. Columns hold numbers, or categorical text."""
    label = _labels(cells)
    return label.index[_weigh(cells, label)[0]] if len(label) else cells.index[:0]


def _weigh(
    cells: pd.DataFrame, label: pd.Series
) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Which labelled rows are totals, which have a bare label, and which of a sum."""
    exact, certain = label.str.fullmatch(_LABEL), label.str.fullmatch(_CERTAIN)
    repeated = label.duplicated(keep=False)
    # One rating of "Average" among many is an answer, however near the mean it lies.
    may_be_mean = label.str.contains(_MEAN, case=False) & ~repeated
    agree, present = _sums(cells, label.index, may_be_mean.to_numpy())
    share = agree / np.maximum(present, 1)
    plain_sum = exact & ~may_be_mean
    fits = (share >= np.where(label == "", 1, 0.5)) | (plain_sum & (share > 0))
    # Rows with one label stand or fall together. So do those that only mention a total
    # and add up in one column at most, which happens by chance.
    kin = label.where(exact | repeated | (agree > 1), "weak")
    found = fits & (fits.groupby(kin).transform("mean") > 0.5)
    found |= certain | (repeated & (found.groupby(label).transform("any")))
    return found, exact, plain_sum


def _labels(cells: pd.DataFrame) -> pd.Series:
    """The rows with a short cell that speaks of a total, and that cell."""
    labels: dict[int, str] = {}
    for _, column in cells.items():
        distinct = column.cat.categories.tolist() if is_text(column) else []
        stems = filter(" ".join(distinct).lower().__contains__, _STEMS)
        likely = {c for stem in stems for c in distinct if stem in c.lower()}
        if named := [c for c in likely if len(c) < 60 and _WORD.search(c)]:
            labels = column[column.isin(named)].to_dict() | labels
    return pd.Series(labels, dtype=object).sort_index()


def _sums(
    cells: pd.DataFrame, rows: pd.Index, may_be_mean: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each of `rows`, how many numbers sum up other rows, and how many it has."""
    at = cells.index.get_indexer(rows)
    agree, present = np.zeros((3, len(at))), np.zeros(len(at))
    for values in (_rough_numbers(column) for _, column in cells.items()):
        stated = values[at]
        values[at] = np.nan
        total, count = _spans(np.nan_to_num(values), at), _spans(~np.isnan(values), at)
        # Each number may have been rounded after the sum was taken.
        step = max(_last_place(values), _last_place(stated))
        slack = np.minimum(step * np.sqrt(count), 0.002 * np.abs(total))
        is_sum = np.abs(stated - total) <= slack + 1e-9 * np.abs(total)
        mean = total / np.maximum(count, 1)
        is_mean = np.abs(stated - mean) <= np.minimum(step / 2, 0.02 * np.abs(mean))
        is_mean |= np.isclose(stated, mean)
        present += (usable := np.abs(stated) > 0)
        agree += usable & (count > 1) & (is_sum | (may_be_mean & is_mean))
    return agree.max(axis=0), present


def _spans(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """For each of `at`: the sums up to the one before, down to the next, and of all."""
    blocks = np.add.reduceat(values, np.append(0, at), dtype=float)
    return np.array([blocks[:-1], blocks[1:], np.full(len(at), blocks.sum())])


def _last_place(values: np.ndarray) -> float:
    sample = values[~np.isnan(values)][:SAMPLE_ROWS]
    places = range(7 if sample.size else 0)
    return next((10.0**-d for d in places if (sample.round(d) == sample).all()), 0)


def _rough_numbers(column: pd.Series) -> np.ndarray:
    """Before a column's type is known: NaN for whatever is not a number."""
    if not is_text(column):
        return column.to_numpy(float, copy=True)
    if not any(map(is_number, (cells := column.cat.categories.tolist())[:SAMPLE_ROWS])):
        return np.full(len(column), np.nan)
    values = min(parse(cells)[0].values(), key=lambda read: np.isnan(read).sum())
    return np.append(values, np.nan)[column.cat.codes]
