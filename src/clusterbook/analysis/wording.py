"""Numbers and methods, as a reader would write them."""

import numpy as np

METHODS = {
    "k-means": "puts each row with the nearest centre",
    "Gaussian mixture": "fits an oval cloud to each group",
    "Gaussian mixture (one shape)": "fits the same oval cloud to every group",
    "Ward": "joins the most similar groups, step by step",
    "HDBSCAN": "looks for crowded regions",
    "Chameleon": "joins small groups that are close and well linked",
    "spectral": "keeps each row with its closest neighbours",
    "spectral (stretched)": "keeps each row with its closest neighbours, and counts "
    "columns that move together only once",
}


def explained(method: str) -> str:
    """A method's name, with what it does."""
    return f"{method}, which {METHODS[method]}"


def row_count(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def no_candidate(asked: int, count: int) -> str:
    *first, last = map(str, range(count))
    offer = f"Choose {', '.join(first)} or {last}" if first else "The only one is 0"
    return f"There is no candidate {asked}. {offer}."


def figure(value: float, spread: float = 0) -> str:
    """Three significant digits, or more if they are needed to show `spread`."""
    if not np.isfinite(value):
        return ""
    size = min(abs(value), 10 * spread) if spread > 0 else abs(value)
    decimals = max(2 - int(np.floor(np.log10(size))), 0) if size else 0
    if spread > 0:
        decimals = min(decimals, max(3 - int(np.floor(np.log10(spread))), 0))
    text = f"{value:z,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def exact(value: float) -> str:
    return f"{value:,.12g}"


def percent(share: float) -> str:
    """A share that reads 0% or 100% only if it is."""
    if np.isnan(share):
        return ""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
