"""A colour for each group, even past the ten that the book's figures have."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

LIGHTNESS = 0.3, 0.86  # a mark must show on white, and not pass for black
# Björn Ottosson's Oklab, in which equal distances look about equally different.
_TO_CONES = [
    [0.4122, 0.5363, 0.0514],
    [0.2119, 0.6807, 0.1074],
    [0.0883, 0.2817, 0.6300],
]
_TO_OKLAB = [
    [0.2105, 0.7936, -0.0041],
    [1.9780, -2.4286, 0.4506],
    [0.0259, 0.7828, -0.8087],
]


def colour(label: int) -> str:
    palette = _palette()
    return palette[label % len(palette)]


@cache
def _palette() -> list[str]:
    """The book's colours, then each time the one that is least like any so far."""
    from clusterbook.plots.style import COLOURS  # matplotlib is slow to import

    grid = product(["11", "44", "77", "AA", "CC", "EE"], repeat=3)
    options = [*COLOURS, *("#" + "".join(parts) for parts in grid)]
    places = _oklab(options)
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    visible = (LIGHTNESS[0] < places[:, 0]) & (places[:, 0] < LIGHTNESS[1])
    taken = list(range(len(COLOURS)))
    while (gaps := apart[taken].min(axis=0) * visible).any():
        taken.append(int(gaps.argmax()))
    return [options[i] for i in taken]


def _oklab(colours: list[str]) -> NDArray[np.float64]:
    light = (np.array([list(bytes.fromhex(each[1:])) for each in colours]) / 255) ** 2.2
    return np.cbrt(light @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB)
