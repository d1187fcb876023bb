"""Which columns are used, and how much say the lumpy ones get."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from clusterbook.datasets.audit import Audit
from clusterbook.datasets.preparing.association import strongest_links
from clusterbook.datasets.preparing.codings import (
    CODINGS,
)
from clusterbook.datasets.preparing.fitting import (
    as_category,
    gap_codes,
    is_lumpy,
)
from clusterbook.datasets.preparing.kinds import MAX_CATEGORIES, holds_names
from clusterbook.datasets.preparing.values import quoted

MOST_LEVELS = 100  # in a category that is asked for by name
STRONG_LINK = 0.6  # Cramér's V

REASONS = {
    "ID": "an ID or code",
    "date": "a date",
    "text": f"free text, or over {MAX_CATEGORIES} different values",
    "total": "a total of other columns",
    "label": "labels from an earlier clustering",
    "constant": "the same in every row",
    "empty": "empty",
}
NAMES = "names, which say whose a row is but not what it is like"
COPY = "the same as {!r}, on another scale"
UNRELATED = "too little related to any other column to help form groups"


def choose_columns(
    audit: Audit, columns: Sequence[Any] | None, exclude: Sequence[Any]
) -> tuple[list[Any], dict[Any, str]]:
    """The columns to use, and why each of the others is left out."""
    kinds = audit.columns["kind"]
    left_out = dict.fromkeys(_named(audit, exclude), "you asked for that")
    if columns is not None:
        chosen = [name for name in _named(audit, columns) if name not in left_out]
        if not chosen:
            raise ValueError(f"Choose at least one column from {quoted(kinds.index)}.")
        others = [name for name in kinds.index if name not in chosen]
        return chosen, dict.fromkeys(others, "not chosen") | left_out

    reasons = {n: REASONS[k] for n, k in kinds.items() if k in REASONS}
    names = [n for n in audit.of_kind("ID") if holds_names(n, audit.values[n])]
    left_out = reasons | dict.fromkeys(names, NAMES) | left_out
    usable = [name for name in audit.of_kind(*CODINGS) if name not in left_out]
    if not usable:
        raise ValueError(
            "No column holds measurements or categories. To group by a column of "
            f"text, give its name to `explore` with --text (in Python, text=).\n{audit}"
        )
    sparse = 2 * audit.columns["missing"] > len(audit.values)
    chosen = [name for name in usable if not sparse[name]] or usable
    left_out |= {name: "over half empty" for name in usable if name not in chosen}
    return chosen, left_out


def _named(audit: Audit, columns: Sequence[Any]) -> list[Any]:
    chosen = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns))
    known = audit.columns.index
    if unknown := [name for name in chosen if name not in known]:
        raise ValueError(f"Choose columns from {quoted(known)}, not {quoted(unknown)}.")
    return chosen


def usable_values(
    audit: Audit, chosen: list[Any]
) -> tuple[pd.DataFrame, dict[Any, list[float]]]:
    """The chosen columns as floats and categoricals, and each one's codes for a gap."""
    # Gathered first: setting a frame's columns one by one takes quadratic time.
    values, codes = dict(audit.values[chosen].items()), {}
    facts = audit.columns.loc[chosen]
    for (name, column), kind, distinct in zip(
        values.items(), facts["kind"], facts["distinct"]
    ):
        if column.dtype.kind == "f":
            if kind in {"category", "label"}:
                values[name] = as_category(column)
            else:
                codes[name] = gap_codes(column)
                if codes[name]:
                    values[name] = column.mask(column.isin(codes[name]))
        elif kind == "date" or distinct > min(MOST_LEVELS, max(4, len(column) / 2)):
            raise ValueError(
                f"There is no distance between the values of {name!r}. Turn dates into "
                "numbers, such as days ago, and text into a few categories."
            )
    return pd.DataFrame(values, audit.values.index, copy=False), codes


def lumpy_says(rows: pd.DataFrame, sample: pd.DataFrame, same_unit: bool) -> pd.Series:
    """A weight up to 1 for each lumpy column, from its strongest link to another.

    Any category cuts a table into clean pieces, so it must earn its say by going with
    something else.
    """
    lumpy = [
        name
        for name, column in rows.items()
        if is_lumpy(column) and not (same_unit and column.dtype.kind == "f")
    ]
    if not lumpy:
        return pd.Series(dtype=float)
    links = strongest_links(sample)
    if not links.any():
        return pd.Series(float(len(lumpy) == rows.shape[1]), lumpy)
    return ((links[lumpy] / min(links.max(), STRONG_LINK)) ** 2).clip(upper=1).round(6)
