"""What each method gives back."""

from dataclasses import dataclass

import numpy as np

from .labellers import Centres, Components
from .sampling import Sample


@dataclass(frozen=True, eq=False)
class Clustering:
    """The sample's labels, 0 to k - 1, with the method's own rule if it has one.

    If there is a ``stretch``, the method saw the points multiplied by it.
    """

    method: str
    labels: np.ndarray
    rule: Centres | Components | None = None
    stretch: np.ndarray | None = None

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @classmethod
    def one_group(cls, sample: Sample) -> "Clustering":
        rule = Centres(sample.points.mean(axis=0, keepdims=True))
        return cls("one group", rule.assign(sample.points), rule)
