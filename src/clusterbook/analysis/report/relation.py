"""How another candidate's groups lie against the chosen ones, in a sentence."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.cluster import contingency_matrix

from clusterbook.analysis.wording import percent, row_count

STRAYS = 0.25  # of the rows that lie outside the largest group
LUMP = 0.8  # of all rows


def relation(chosen: NDArray[np.int64], other: NDArray[np.int64]) -> str:
    shared, total = contingency_matrix(chosen, other), len(chosen)
    before, after = shared.shape
    largest = shared.sum(axis=0).max()
    if largest == total:
        return "It keeps all the rows together."
    if after >= before and _nested(shared):
        fit = percent(shared.max(axis=0).sum() / total)
        if after > before:
            return (
                f"A finer view, which mostly splits the groups above ({fit} of the "
                "rows fit that)."
            )
        if _nested(shared.T):
            return f"Much the same groups as above ({fit} of the rows fit that)."
    if after < before and _nested(shared.T):
        fit = percent(shared.max(axis=1).sum() / total)
        return (
            f"A coarser view, which mostly merges the groups above ({fit} of the "
            "rows fit that)."
        )
    if largest >= LUMP * total:
        return (
            f"It sets {row_count(total - largest)} apart, and leaves the other "
            f"{percent(largest / total)} together."
        )
    return "It draws the borders in other places."


def _nested(shared: NDArray[np.int64]) -> bool:
    """Whether each column's group lies mostly within one row's group.

    Anything lies mostly within a group that holds nearly all, so strays are counted
    against the rows outside the largest, as in Goodman and Kruskal's lambda.
    """
    strays = shared.sum() - shared.max(axis=0).sum()
    return bool(strays <= STRAYS * (shared.sum() - shared.sum(axis=1).max()))
