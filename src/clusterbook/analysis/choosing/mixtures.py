"""Gaussian mixtures of the sample, from three kinds of start."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from .clustering import Clustering
from .labellers import Components
from .sampling import Sample

# A mixture is tried while k times the square of the columns stays below this.
MIXTURE_SIZE = 2000
MOST_CROSSING = 5  # components of a mixture that isn't begun from k-means
OWN_SHAPES, ONE_SHAPE = "Gaussian mixture", "Gaussian mixture (one shape)"


def from_k_means(sample: Sample, start: Clustering) -> Iterator[Clustering]:
    """Begun from round clusters: with one shared shape, and with a shape each."""
    d, k = sample.points.shape[1], start.k
    within = sample.spread - sample.centres(start.labels)[start.labels]
    precision = np.eye(d) / (within.var() + _thinnest(sample))
    if k <= 12:
        yield _refined(sample, start.labels, precision)
    if k * d**2 <= MIXTURE_SIZE:
        yield _refined(sample, start.labels, np.array([precision] * k))


def side_by_side(sample: Sample, ks: Sequence[int], seed: int) -> Iterator[Clustering]:
    """Begun from k-means without the longest axis, which is often overall size.

    Groups that each have small and large members lie along that axis, and any other
    start cuts across them all.
    """
    n, d = sample.points.shape
    if d < 3:
        return
    across = sample.spread @ np.linalg.eigh(np.cov(sample.spread.T))[1][:, :-1]
    for k in ks:
        if k <= MOST_CROSSING:
            found = KMeans(k, n_init=3, random_state=seed).fit_predict(across)
            labels = np.unique(found, return_inverse=True)[1]
            within = sample.spread - sample.centres(labels)[labels]
            covariance = within.T @ within / n + _thinnest(sample) * np.eye(d)
            yield _refined(sample, labels, np.linalg.inv(covariance))


def crossing(sample: Sample, ks: Sequence[int], seed: int) -> Iterator[Clustering]:
    """Begun from single rows, so that they can cross or lie one inside another."""
    for k in ks:
        if k <= MOST_CROSSING and k * sample.points.shape[1] ** 2 <= MIXTURE_SIZE:
            model = GaussianMixture(
                k,
                reg_covar=_thinnest(sample) / 4,
                max_iter=60,
                tol=1e-4,
                n_init=2,
                init_params="k-means++",
                random_state=seed,
            )
            yield _fitted(sample, model)


def _refined(sample: Sample, labels: np.ndarray, precisions: np.ndarray) -> Clustering:
    """A mixture begun from labels, and one inverse covariance for all or for each."""
    model = GaussianMixture(
        labels.max() + 1,
        covariance_type="tied" if precisions.ndim == 2 else "full",
        reg_covar=_thinnest(sample),
        max_iter=20,
        weights_init=np.bincount(labels) / len(labels),
        means_init=sample.centres(labels),
        precisions_init=precisions,
        init_params="random_from_data",  # the cheapest; the three above replace it
        random_state=0,
    )
    return _fitted(sample, model)


def _thinnest(sample: Sample) -> float:
    """A component's least variance: that of the usual gap between neighbouring rows."""
    gap = float(np.median(sample.neighbours[1][:, 0]))
    return gap**2 / sample.points.shape[1] + 1e-6


def _fitted(sample: Sample, model: GaussianMixture) -> Clustering:
    k, d = model.fit(sample.spread).means_.shape
    whiteners = np.broadcast_to(model.precisions_cholesky_, (k, d, d))
    rule = Components(model.weights_, model.means_, whiteners.copy())
    method = ONE_SHAPE if model.covariance_type == "tied" else OWN_SHAPES
    return Clustering(method, rule.assign(sample.points), rule)
