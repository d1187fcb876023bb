"""The valley test for categories and ratings: do few rows answer half one way?

Each column votes on whether a row belongs to a proposed group. Separate groups leave
few rows with a split vote. So does one strong trait behind all the answers, and so
the valley must be emptier than such a trait would leave it.
"""

from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from clusterbook.algorithms.validation import Floats, Integers
from clusterbook.evaluation.dips import (
    BARE,
    DEEP,
    MARGIN,
    Finding,
    Split,
    Tally,
    dip_p_values,
    over_splits,
)
from clusterbook.evaluation.valleys import propose_groups

# With fewer columns, groups can't be told from columns that depend on each other.
MIN_VOTERS = 4
MAX_VOTERS = 16
# A column votes if it backs the group's rows this much more often than the others.
TELLING = 0.3
MIN_AGREEMENT = 0.15
# Columns that agree more closely than this are past what one trait explains.
MAX_CORRELATION = 0.95
TRAIT = ndtri((np.arange(200) + 0.5) / 200)


def find_split_vote(
    answers: Floats, ordered: Any, rng: np.random.RandomState
) -> Finding:
    """Test columns that each have a few values, of which some may be `ordered`."""
    codes = np.column_stack([np.unique(a, return_inverse=True)[1] for a in answers.T])
    points = np.hstack(
        [
            (c / c.std() / 2)[:, None] if ranked else np.eye(c.max() + 1)[c] / 2**0.5
            for c, ranked in zip(codes.T, ordered)
        ]
    )

    def test(proposing: Integers, held_out: Integers) -> Split:
        ballots = [
            _ballot(codes, ordered, proposing, labels == group)
            for labels in propose_groups(points[proposing], (2, 3, 4, 6), rng)
            for group in np.unique(labels)
        ]
        placed = [
            (*_place_windows(votes[proposing]), votes, voters)
            for votes, voters in ballots
            if len(voters) >= MIN_VOTERS
        ]
        if not placed:
            return Split()
        _, edges, votes, voters = min(placed, key=lambda found: found[0])
        widths = _widths(votes, edges)
        tally = Tally(_counts(votes[held_out], edges), widths)
        deep = Tally(_counts(votes, edges), widths).is_below(DEEP)
        p_value = tally.p_value(rng.uniform())
        return Split(tally, p_value if deep else 1, p_value, columns=voters)

    place, flat = "between two patterns of answers", "one trait behind them all"
    return over_splits(test, len(codes), rng, place, flat)


def _ballot(
    codes: Integers, ordered: Any, proposing: Integers, inside: Any
) -> tuple[Any, tuple[int, ...]]:
    """Whether each answer in the telling columns is typical of a group, and those."""
    leads = [
        np.bincount(c[proposing[inside]], minlength=c.max() + 1) / inside.sum()
        - np.bincount(c[proposing[~inside]], minlength=c.max() + 1) / (~inside).sum()
        for c in codes.T
    ]
    backing = [_backing(lead, ranked) for lead, ranked in zip(leads, ordered)]
    strength = np.array([lead[backs].sum() for lead, backs in zip(leads, backing)])
    votes = np.empty((len(codes), 0), dtype=bool)
    voters: tuple[int, ...] = ()
    for j in np.argsort(-strength, kind="stable")[:MAX_VOTERS]:
        if strength[j] >= TELLING:
            more = np.column_stack([votes, backing[j][codes[:, j]]])
            # Votes that pull against each other would cancel, and fake a valley.
            if np.min(np.corrcoef(more[proposing].T)) >= MIN_AGREEMENT:
                votes, voters = more, (*voters, int(j))
    return votes, voters


def _backing(lead: Floats, ordered: bool) -> Any:
    """The answers that back a group; of a rating, those on one side of a cut."""
    if not ordered:
        return lead > 0
    running = np.cumsum(lead)
    cut = np.abs(running).argmax()
    return (np.arange(len(lead)) <= cut) == (running[cut] > 0)


def _place_windows(votes: Any) -> tuple[float, Integers]:
    layouts = _layouts(votes.shape[1])
    counts, widths = _counts(votes, layouts), _widths(votes, layouts)
    scores, heights = dip_p_values(counts, widths), counts / widths
    # Rows far out on any trait pile up as unanimous votes. Against such a pile, only
    # a bare valley counts.
    unanimous = (layouts[:, 0] == 0) | (layouts[:, 3] > votes.shape[1])
    scores[unanimous & (heights[:, 1] > BARE * heights[:, ::2].min(axis=1))] = 1
    return scores.min(), layouts[scores.argmin()]


@cache
def _layouts(n_voters: int) -> Integers:
    """The edges of each three adjoining windows on the number of votes."""
    edges = np.array(list(combinations(range(n_voters + 2), 4)))
    # Two copies of a column vote together, which alone can leave one total rare.
    wide = edges[:, 2] - edges[:, 1] > 1
    return edges[wide | (2 * edges[:, 1] == n_voters)]


def _counts(votes: Any, edges: Integers) -> Integers:
    return np.diff(np.searchsorted(np.sort(votes.sum(axis=1)), edges))


def _widths(votes: Any, edges: Integers) -> Floats:
    """The share of rows in each window, if one bell-shaped trait drove every vote."""
    cuts = ndtri(votes.mean(axis=0))[:, None]

    def chances(correlation: float) -> Floats:
        return ndtr((cuts + correlation**0.5 * TRAIT) / (1 - correlation) ** 0.5)

    observed = votes.sum(axis=1).var()

    def excess_variance(correlation: float) -> float:
        p = chances(correlation)
        return p.sum(axis=0).var() + (p * (1 - p)).sum(axis=0).mean() - observed

    if excess_variance(0) >= 0:
        correlation = 0.0
    elif excess_variance(MAX_CORRELATION) <= 0:
        correlation = MAX_CORRELATION
    else:
        correlation = brentq(excess_variance, 0, MAX_CORRELATION, xtol=1e-3)
    totals = np.eye(len(cuts) + 1, 1) * np.ones(len(TRAIT))
    for p in chances(correlation):
        totals = totals * (1 - p) + np.roll(totals, 1, axis=0) * p
    below = np.append(0, np.cumsum(totals.mean(axis=1) + 1e-9))
    return np.diff(below[edges]) * [1, MARGIN, 1]
