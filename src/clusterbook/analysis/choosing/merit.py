"""Score each clustering without labels, and let the clusterings vote.

    merit = detail * rise + cohesion + 1.2 * agreement

``rise`` is how much higher the borders become, at best, with one more cluster: it is
large at the last k before some crowd must be cut. ``detail``, the entropy of the
clusters' sizes, keeps a split of a few strays from winning by it. ``cohesion`` credits
keeping neighbours together, beyond what any compact cut does. ``agreement``, the mean
adjusted Rand index with every clustering tried, is left out with one or two columns,
where borders are plain to see.

Each clustering has a vote that grows with its merit. One's ``support`` is its mean
adjusted Rand index with the others, weighted by their votes. The highest is chosen.
If every border is a cut through a crowd, only k-means votes, for segments that are
compact and easy to describe.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import entropy

from .agreement import rand_indices
from .borders import Borders
from .clustering import Clustering
from .methods import try_methods, try_quick_methods
from .sampling import Sample

CLEAR_BORDER = 0.7**2
CUT_BORDER = 0.7
USUAL_K = 20  # every method is tried up to here
LARGEST_K = 50  # and the quick ones up to here, if borders are still clear
NEAR_EDGE = 0.85  # the vote pulls the best k a little short of the range's end
SMALLEST_MEAN_SIZE = 5
SMALLEST_SIZE = 3  # in all but a tiny table, one or two rows are only outliers
AGREEMENT_WEIGHT = 1.2
SHARPNESS = 15  # a lead of 0.1 in merit makes a vote 4.5 times as large


@dataclass(frozen=True, eq=False)
class Scored:
    """A clustering of the sample, and its measures."""

    clustering: Clustering
    measures: dict[str, float]
    merit: float
    support: float
    at_edge: bool

    @property
    def border(self) -> float:
        return self.measures["border"]


def search(sample: Sample, k: int | None, seed: int) -> list[Scored]:
    """Try the methods over a range of k, or at the k given. The best comes first."""
    n, distinct = len(sample.points), len(np.unique(sample.first_twin))
    if k is not None and k > distinct:
        raise ValueError(f"{k} groups can't be made from {distinct} distinct rows.")
    if k == 1 or distinct == 1 or (k is None and n < 4):
        return [Scored(Clustering.one_group(sample), {"border": 0}, 0, 1, False)]
    borders = Borders(sample)
    if k is not None:
        found = [c for c in try_methods(sample, [k], seed) if c.k == k]
        return score(found, sample, borders, edge=np.inf)

    # Among few rows, small clusters look well separated by chance.
    top = min(USUAL_K, max(2, int(0.75 * np.sqrt(n))), distinct)
    further = min(LARGEST_K, n // SMALLEST_MEAN_SIZE, distinct)
    found = try_methods(sample, range(2, top + 1), seed)
    finest = [c for c in found if c.k >= top]
    if further > top and any(borders.height(c.labels) < CLEAR_BORDER for c in finest):
        found += try_quick_methods(sample, range(top + 1, further + 1), seed)
        top = further
    found = [c for c in found if c.k <= top]
    edge = NEAR_EDGE * top if top < distinct else np.inf
    return score(found, sample, borders, edge)


def score(
    found: list[Clustering], sample: Sample, borders: Borders, edge: float
) -> list[Scored]:
    """Measure clusterings of one sample, and sort them by falling support."""
    if not found:
        return []
    ks = np.array([c.k for c in found])
    alike = rand_indices([c.labels for c in found])
    heights = pd.Series([borders.height(c.labels) for c in found])
    one_more = heights.groupby(ks).min().reindex(ks + 1, fill_value=CLEAR_BORDER)
    table = pd.DataFrame(
        {
            "border": heights,
            # The root sets an empty gap well apart from a shallow valley.
            "rise": np.sqrt(one_more.to_numpy()) - np.sqrt(heights),
            "detail": [entropy(np.bincount(c.labels)) for c in found],
            "cohesion": [cohesion(sample, c.labels) for c in found],
            # Fine clusterings are many and alike, so each counts for less.
            "agreement": np.average(alike, 1, ks**-0.5),
        }
    )
    weight = AGREEMENT_WEIGHT if sample.points.shape[1] > 2 else 0
    merits = table.detail * table.rise + table.cohesion + weight * table.agreement
    fewest = min(SMALLEST_SIZE, len(sample.points) // 20)
    offered = np.array([np.bincount(c.labels).min() >= fewest for c in found])
    offered |= not offered.any()
    compact = np.array([c.method == "k-means" for c in found])
    only_cuts = heights[offered].min() > CUT_BORDER and compact.any()
    votes = softmax(np.where(compact | (not only_cuts), SHARPNESS * merits, -np.inf))
    scored = [
        Scored(clustering, dict(measures), merit, support, clustering.k >= edge)
        for clustering, (_, measures), merit, support in zip(
            found, table.iterrows(), merits, (alike @ votes).tolist()
        )
    ]
    # Rounded, so that of methods with one result the first and simplest is named.
    return sorted(compress(scored, offered), key=lambda each: -round(each.support, 9))


def cohesion(sample: Sample, labels: np.ndarray) -> float:
    """Modularity on the graph of neighbours, less the share of variance explained.

    Slicing one crowd into compact parts keeps most neighbours together too. It is more
    telling when clusters do so without being compact, as rings and chains do.
    """
    if sample.points.shape[1] == 1:  # on a line, every cluster is a compact slice
        return 0.0
    sizes = np.bincount(labels)
    kept = (labels[sample.linked] == labels[:, None]).mean()
    modularity = kept - ((sizes / len(labels)) ** 2).sum()
    centred = sample.spread - sample.spread.mean(axis=0)
    sums = (labels == np.arange(len(sizes))[:, None]) @ centred
    return float(modularity - (sums**2).sum(axis=1) @ (1 / sizes) / (centred**2).sum())


def candidate_table(scored: list[Scored]) -> pd.DataFrame:
    """A row for each clustering: its method, k, measures, merit and support."""
    return pd.DataFrame(
        {"method": s.clustering.method, "k": s.clustering.k}
        | s.measures
        | {"merit": s.merit, "support": s.support}
        for s in scored
    )
