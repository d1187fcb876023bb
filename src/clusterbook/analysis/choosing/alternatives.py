"""Which two clusterings to offer beside the winner.

They are there in case the winner is wrong, so they aren't the runners-up, which mostly
repeat it. Two more votes are held: a more even one on merit, and one on tightness. The
next answer is the one that does most for the clusterings that have votes, and that the
answers so far fit badly.
"""

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import entropy

from .agreement import rand_indices
from .merit import Scored, candidate_table
from .sampling import Sample

ALIKE = 0.85  # two clusterings with this adjusted Rand index are one answer
OPEN_BORDER = 0.1  # below this, few rows lie between the groups


def best_three(scored: list[Scored], sample: Sample) -> list[Scored]:
    """The best; a natural coarser one, if any; then those that the votes most lack."""
    if len(scored) == 1:
        return scored
    alike = rand_indices([each.clustering.labels for each in scored]).clip(min=0)
    table = candidate_table(scored)
    kept = [0]

    def keep_best(values: pd.Series) -> None:
        new = values[alike[np.ix_(values.index, kept)].max(axis=1) < ALIKE]
        if len(new) and len(kept) < 3:
            kept.append(int(new.round(9).idxmax()))

    # Any merging of clear clusters is clear too. The silhouette finds a natural one.
    coarser = table.index[(table.k < table.k[0]) & (table.border < OPEN_BORDER)]
    if len(coarser):
        chosen, *others = (
            sample.silhouette(scored[i].clustering.labels) for i in [0, *coarser]
        )
        keep_best(pd.Series(others, coarser).loc[lambda each: each > chosen])

    table["tightness"] = [tightness(sample, each.clustering.labels) for each in scored]
    votes = _votes(table)
    for _ in range(2):
        keep_best(pd.Series(np.maximum(alike, alike[kept].max(axis=0)) @ votes))
    return [scored[i] for i in sorted(kept)]


def _votes(table: pd.DataFrame) -> np.ndarray:
    """The weights were fitted to sets with known groups: see docs/performance.md."""
    tight = 8 * np.log(table.tightness + 0.01) + 12 * table.cohesion
    return softmax(6 * table.merit) + softmax(tight - 3 * np.sqrt(table.border))


def tightness(sample: Sample, labels: np.ndarray) -> float:
    """How much the labels narrow down where a row lies, for each bit that they cost.

    Each cluster is taken as a Gaussian cloud, so no direction counts for more by being
    long. Halving one bell gives under 1, and groups that lie far apart give more.
    """
    n, d = sample.spread.shape
    centred = sample.spread - sample.spread.mean(axis=0)
    clusters = [centred[labels == c] for c in range(labels.max() + 1)]
    sizes = np.bincount(labels)
    scatters = np.array([np.cov(rows.T, bias=True).reshape(d, d) for rows in clusters])
    shared = np.average(scatters, axis=0, weights=sizes)
    # A small cluster would look flat by chance, so it borrows from the others' shape.
    borrowed = ((d + 2) / (sizes + d + 2))[:, None, None]
    usual = np.median(np.linalg.eigvalsh(shared))
    floor = np.eye(d) * (usual * (0.01 + d / n) + 1e-9)
    shapes = (1 - borrowed) * scatters + borrowed * shared + floor
    before = np.linalg.slogdet(centred.T @ centred / n + floor)[1]
    after = np.average(np.linalg.slogdet(shapes)[1], weights=sizes)
    return float(max(before - after, 0) / 2 / entropy(sizes))
