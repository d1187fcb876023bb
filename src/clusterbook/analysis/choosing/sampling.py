"""The rows that the methods are tried on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score
from sklearn.utils.extmath import randomized_svd

from .ties import spread_ties

SAMPLE_ROWS = 2000
MOST_AXES = 30
NEIGHBOURS = 30
LINKS = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """Some rows of a table, as ``(rows - origin) @ axes``.

    The axes drop constant columns, reduce a wide table to its principal components,
    and rescale everything by one factor, which changes no cluster.
    ``points`` are the rows as they are, and ``spread`` the same with ties undone.
    """

    points: np.ndarray
    spread: np.ndarray
    origin: np.ndarray
    axes: np.ndarray
    positions: np.ndarray  # of the rows in the table

    @cached_property
    def first_twin(self) -> np.ndarray:
        """For each row, the position of the first row that equals it."""
        _, first, which = np.unique(
            self.points, axis=0, return_index=True, return_inverse=True
        )
        return first[which.ravel()]

    @cached_property
    def distances(self) -> np.ndarray:
        """Between every two rows, with ties undone."""
        return squareform(pdist(self.spread))

    @cached_property
    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of each row's nearest rows, nearest first, and how far."""
        n = len(self.points)
        others = self.distances + np.diag(np.full(n, np.inf))
        width = min(NEIGHBOURS, max(n // 3, 1))
        near = others.argpartition(width - 1, axis=1)[:, :width]
        order = np.take_along_axis(others, near, axis=1).argsort(axis=1)
        nearest = np.take_along_axis(near, order, axis=1)
        return nearest, np.take_along_axis(others, nearest, axis=1) + 1e-9

    @property
    def linked(self) -> np.ndarray:
        """The nearest of those, to which the graph of neighbours links each row."""
        return self.neighbours[0][:, :LINKS]

    @cached_property
    def ward_tree(self) -> np.ndarray:
        return linkage(self.points, "ward")

    def centres(self, labels: np.ndarray) -> np.ndarray:
        """The mean point of each cluster."""
        clusters = range(labels.max() + 1)
        return np.array([self.points[labels == c].mean(axis=0) for c in clusters])

    def stretched(self, stretch: np.ndarray) -> "Sample":
        """The same rows, multiplied by a square matrix."""
        points = np.einsum("ij,jk->ik", self.points, stretch)
        spread, axes = self.spread @ stretch, self.axes @ stretch
        return Sample(points, spread, self.origin, axes, self.positions)

    def silhouette(self, labels: np.ndarray) -> float:
        """The mean silhouette of 500 rows, among them one of each cluster."""
        firsts = np.unique(labels, return_index=True)[1]
        rows = np.union1d(np.arange(min(len(labels), 500)), firsts)
        return float(silhouette_score(self.spread[rows], labels[rows]))

    def own_reach_links(self) -> np.ndarray:
        """The strength of the link to each neighbour, judged by the rows' own spacing.

        Links are as strong in a sparse cluster as in a dense one.
        """
        nearest, distances = self.neighbours
        reach = distances[:, :4].max(axis=1)
        strengths = np.exp(-(distances**2) / (reach[:, None] * reach[nearest]))
        return strengths * (np.arange(nearest.shape[1]) < LINKS)

    def common_reach_links(self) -> np.ndarray:
        """The same, judged by the usual spacing: links through thin places are weak."""
        distances = self.neighbours[1]
        reach = np.median(distances[:, :LINKS].mean(axis=1))
        return np.exp(-((distances / reach) ** 2) / 2)


def take_sample(X: np.ndarray, rng: np.random.Generator) -> Sample:
    """Up to ``SAMPLE_ROWS`` rows: the same ones, however the table is sorted."""
    positions = sample_positions(X, rng)
    rows = X[positions]
    origin = rows.mean(axis=0)
    rows = (rows - origin) * (np.ptp(rows, axis=0) > 0)
    scale = np.abs(rows).max() or 1.0
    rows /= scale

    varying = rows.any(axis=0)
    if varying.sum() > MOST_AXES:
        axes = randomized_svd(rows, MOST_AXES, random_state=0)[2].T * varying[:, None]
    else:
        axes = np.zeros((X.shape[1], max(varying.sum(), 1)))
        axes[varying, np.arange(varying.sum())] = 1
    axes /= np.sqrt((rows @ axes).var(axis=0).mean()) or 1.0
    points = np.einsum("ij,jk->ik", rows, axes)  # unlike @, keeps equal rows equal
    return Sample(
        points, spread_ties(rows, rng) @ axes, origin, axes / scale, positions
    )


def sample_positions(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sort the rows along a random direction, which forgets their order, and draw."""
    along = np.einsum("ij,j->i", X - X.min(axis=0), rng.normal(size=X.shape[1]))
    drawn = rng.choice(len(X), min(len(X), SAMPLE_ROWS), replace=False)
    return np.argsort(along)[drawn]
