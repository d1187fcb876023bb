"""Testing whether the middle one of three windows is the emptiest, on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc

from clusterbook.algorithms.validation import Floats, Integers

# A valley separates groups if it is at most this dense, as a share of its thinner end.
DEEP = 0.6
BARE = 0.1
# Hidden traits are fitted, and only a model, so they grant a valley less room.
MARGIN = 0.75
# Groups overlap if the splits together give a shallower valley a p-value this low.
SUGGESTIVE = 0.4
# A p-value this low is still under 0.001 when it has been shared with the other tests.
SETTLED = 1e-5
SPLIT_COLUMNS = ["start", "valley", "end", "expected", "p_value"]


class Tally(NamedTuple):
    """The rows in three windows, and the room that each window offers."""

    counts: Integers
    widths: Floats

    @property
    def expected(self) -> float:
        """The count in the middle window, were it as dense as the thinner end."""
        return float((self.counts / self.widths)[::2].min() * self.widths[1])

    def is_below(self, share: float) -> bool:
        """Whether the middle window holds under `share` of the expected count."""
        return bool(self.counts[1] < share * self.expected)

    def p_value(self, lot: float = 1) -> float:
        """The chance of so empty a middle window.

        Counts are whole, which makes the test too strict when they are small. A
        `lot` drawn evenly from 0 to 1 breaks the tie, and the test stays exact.
        """
        shift = np.array([1, -1, 1])
        at_most = _tails(self.counts, self.widths)
        fewer = _tails(self.counts + shift, self.widths) if self.counts[1] else 0
        return float(np.max(lot * at_most + (1 - lot) * fewer))


def dip_p_values(counts: Floats | Integers, widths: Floats) -> Floats:
    """Test many sets of three windows at once; the last axis runs over the three."""
    # Under one hump the middle is at least as dense as one of the ends, so it must
    # lose a binomial test against both.
    return _tails(counts, widths).max(axis=-1)


def _tails(counts: Floats | Integers, widths: Floats) -> Floats:
    middle, ends = counts[..., 1:2], counts[..., ::2]
    ends_share = widths[..., ::2] / (widths[..., 1:2] + widths[..., ::2])
    # This is the binomial distribution function, in a form that takes mean counts too.
    return np.where(
        ends > 0, betainc(np.maximum(ends, 1e-9), middle + 1, ends_share), 1
    )


class Split(NamedTuple):
    """What the held-out half of the rows made of the other half's proposals."""

    tally: Tally | None = None
    p_separated: float = 1.0
    p_overlapping: float = 1.0
    way_round: bool = False
    columns: tuple[int, ...] = ()  # the valley's, if the test picks some out


@dataclass(frozen=True)
class Finding:
    """The result of one test. `grounds` gives the figures behind it, in words."""

    p_value: float
    grounds: str
    overlapping: bool = False
    splits: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=SPLIT_COLUMNS)
    )
    columns: tuple[int, ...] = ()


def combine(p_values: list[float]) -> float:
    """One p-value from those of several splits, where 1 stands for no valley.

    The k-th smallest of m p-values, times m / k, is a p-value however they depend on
    each other (Rüger's rule). The lower quartile is used, since half of a small table
    often misplaces a real valley. Most splits must still have found one.
    """
    if np.median(p_values) == 1:
        return 1.0
    rank = _quartile(len(p_values))
    return min(1.0, sorted(p_values)[rank] * len(p_values) / (rank + 1))


def _quartile(n_splits: int) -> int:
    return n_splits // 4


def over_splits(
    test: Callable[[Integers, Integers], Split],
    n_rows: int,
    rng: np.random.RandomState,
    place: str,
    flat: str = "level ground",
) -> Finding:
    """Run `test(proposing, held_out)` on random halves, and combine the results."""
    # Luck matters most in a small table, where splits also cost least.
    n_splits = 11 if n_rows <= 500 else 5
    splits: list[Split] = []
    for left in reversed(range(n_splits)):
        splits.append(test(*np.array_split(rng.permutation(n_rows), 2)))
        deep = [split.p_separated for split in splits]
        shallow = [split.p_overlapping for split in splits]
        # Splits not yet made count as failures, which can only raise a p-value.
        p_value, p_shallow = combine(deep + [1] * left), combine(shallow + [1] * left)
        at_best = combine(deep + [0] * left), combine(shallow + [0] * left)
        if p_value < SETTLED or (at_best[0] == 1 and at_best[1] > SUGGESTIVE):
            break  # the rest could not change the verdict
    # The grounds come from the split that decided.
    rank = _quartile(n_splits) if p_value < 1 else len(splits) // 2
    typical = sorted(splits, key=lambda split: split[1:3])[rank]
    if typical.tally is None:
        grounds = f"no valley {place} could be proposed"
    elif not typical.tally.is_below(1):
        grounds = (
            f"the best valley {place} was no emptier than {flat} would leave it, "
            "among the held-out rows"
        )
    else:
        grounds = (
            f"the best valley {place} held {typical.tally.counts[1]} of the held-out "
            f"rows, where {flat} would hold about {typical.tally.expected:.0f}"
        )
        if typical.way_round and typical.tally.is_below(DEEP):
            grounds += ", but a chain of close neighbours joins its two sides"
    rows = [
        (*tally.counts, tally.expected, p) if tally else (0, 0, 0, np.nan, p)
        for tally, p, *_ in splits
    ]
    table = pd.DataFrame(rows, columns=SPLIT_COLUMNS)
    return Finding(p_value, grounds, p_shallow <= SUGGESTIVE, table, typical.columns)
