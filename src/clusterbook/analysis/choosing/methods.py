"""Cluster the sample in many ways."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.linalg import eigh
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from clusterbook.algorithms.chameleon import Chameleon

from . import mixtures
from .clustering import Clustering
from .labellers import Centres
from .pieces import rejoin_pieces
from .sampling import Sample


def try_methods(sample: Sample, ks: Sequence[int], seed: int) -> list[Clustering]:
    """Every method at every k. HDBSCAN finds its own k, which may be another."""
    found = try_k_means(sample, ks, seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found += [m for start in found for m in mixtures.from_k_means(sample, start)]
        found += [_from_labels("Ward", sample, _ward(sample, k)) for k in ks]
        found += mixtures.crossing(sample, ks, seed)
        found += mixtures.side_by_side(sample, ks, seed)
        found += _spectral(sample, ks, seed)
        found += _stretched_spectral(sample, ks, seed)
        found += _hdbscan(sample)
    found += _chameleon(sample, ks, seed)
    return [clustering for clustering in found if _is_whole(clustering)]


def try_quick_methods(sample: Sample, ks: Sequence[int], seed: int) -> list[Clustering]:
    """The two methods that stay quick when k is large."""
    found = [*try_k_means(sample, ks, seed), *_chameleon(sample, ks, seed)]
    return [clustering for clustering in found if _is_whole(clustering)]


def try_k_means(sample: Sample, ks: Sequence[int], seed: int) -> list[Clustering]:
    """The better of two starts: k-means++, and the centres of Ward's clusters."""
    found = []
    for k in ks:
        models = [KMeans(k, n_init=1, random_state=seed)]
        ward = _ward(sample, k)
        if ward.max() + 1 == k:  # tied merges can make the cut skip this k
            models.append(KMeans(k, init=sample.centres(ward), n_init=1))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            best = min((m.fit(sample.points) for m in models), key=lambda m: m.inertia_)
        rule = Centres(best.cluster_centers_)
        found.append(Clustering("k-means", rule.assign(sample.points), rule))
    return [clustering for clustering in found if _is_whole(clustering)]


def _ward(sample: Sample, k: int) -> np.ndarray:
    return fcluster(sample.ward_tree, k, "maxclust") - 1


def _spectral(sample: Sample, ks: Sequence[int], seed: int) -> Iterator[Clustering]:
    """One set of eigenvectors of the neighbour graph serves every k."""
    nearest = sample.linked
    n, width = nearest.shape
    graph = np.zeros((n, n), np.float32)
    np.put_along_axis(graph, nearest, sample.own_reach_links()[:, :width] + 1e-4, 1)
    graph = graph + graph.T
    scales = graph.sum(axis=1) ** -0.5
    # Dense, because sparse solvers may never converge on a graph in many pieces.
    graph *= -scales * scales[:, None]
    vectors = eigh(graph, subset_by_index=(0, max(ks) - 1))[1].astype(float)
    for k in ks:
        model = KMeans(k, n_init=2, random_state=seed).fit(normalize(vectors[:, :k]))
        yield _from_labels("spectral", sample, rejoin_pieces(sample, model.labels_))


def _stretched_spectral(
    sample: Sample, ks: Sequence[int], seed: int
) -> Iterator[Clustering]:
    """Spectral clustering, once the steps between neighbours are alike every way.

    Columns that rise and fall together, as with overall size, then count only once.
    """
    d, ks = sample.points.shape[1], [k for k in ks if k <= 15]
    if d <= 3 or not ks:
        return
    steps = sample.spread[:, None] - sample.spread[sample.linked]
    steps = steps.reshape(-1, d)
    variances, directions = np.linalg.eigh(steps.T @ steps / len(steps))
    stretch = directions / np.sqrt(variances + 0.02 * variances.mean() + 1e-12)
    for clustering in _spectral(sample.stretched(stretch), ks, seed):
        yield replace(clustering, method="spectral (stretched)", stretch=stretch)


def _chameleon(sample: Sample, ks: Sequence[int], seed: int) -> Iterator[Clustering]:
    """One run of merges passes through every k."""
    n = len(sample.points)
    size = min(max(int(0.28 * np.sqrt(n)), 3), n // max(ks))  # 12 at 2,000 rows
    model = Chameleon(min(ks), subcluster_size=size, random_state=seed)
    for step in model.steps(sample.spread):
        if step.merge and len(np.unique(step.labels)) in ks:
            yield _from_labels("Chameleon", sample, step.labels)


def _hdbscan(sample: Sample) -> Iterator[Clustering]:
    """Noise joins the nearest cluster, since every row is to have a group."""
    n = len(sample.points)
    for min_samples in (3, 6, 11):
        for size in sorted({max(5, int(share * n)) for share in (0.01, 0.04, 0.12)}):
            if max(min_samples, 2 * size) > n:
                continue
            model = HDBSCAN(size, min_samples, metric="precomputed", copy=True)
            labels = model.fit_predict(sample.distances)
            clustered = labels >= 0
            if clustered.any():
                nearest = sample.distances[clustered].argmin(axis=0)
                yield _from_labels("HDBSCAN", sample, labels[clustered][nearest])


def _from_labels(method: str, sample: Sample, labels: np.ndarray) -> Clustering:
    """Equal rows get equal labels, though spreading moved them apart."""
    return Clustering(
        method, np.unique(labels[sample.first_twin], return_inverse=True)[1]
    )


def _is_whole(clustering: Clustering) -> bool:
    """Whether it has two clusters or more, and its rule has none without rows."""
    promised = len(clustering.rule) if clustering.rule else clustering.k
    return len(np.unique(clustering.labels)) == promised > 1
