"""From every scored clustering to three that are worth a person's time."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from threadpoolctl import threadpool_limits

from .agreement import rand_indices
from .alternatives import ALIKE, OPEN_BORDER, best_three
from .clustering import Clustering
from .labellers import Exemplars, Labeller
from .merit import CLEAR_BORDER, Scored, search
from .sampling import Sample, take_sample

# Below this, another seed often gives another answer: see docs/performance.md.
SETTLED_SUPPORT = 0.8


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to group the rows. Its labels are ``labeller.predict(X)``.

    ``at_edge`` is true when k is the largest that was tried, or close to it.
    ``close_call`` is true when the vote for the first choice was split.
    """

    method: str
    k: int
    at_edge: bool
    close_call: bool
    reason: str
    merit: float
    measures: dict[str, float]
    labeller: Labeller


def shortlist(
    X: np.ndarray, k: int | None = None, random_state: int = 0
) -> list[Candidate]:
    """Up to three clusterings of the prepared rows that differ, the chosen one first.

    This ranks ways to divide the rows, and returns some even if they are one
    population. Whether there are groups at all is for ``cluster_evidence`` to say.
    """
    X = np.asarray(X, dtype=float)
    sample, scored = _sample_and_search(X, k, random_state)
    kept = _with_labellers(scored, sample, X)
    if not kept:
        raise ValueError(
            f"The rows can't be divided into {k or 'any'} groups: some differ by too "
            "little beside the largest values. Ask for fewer, or take logs."
        )
    return [
        Candidate(
            method=each.clustering.method,
            k=each.clustering.k,
            at_edge=each.at_edge,
            close_call=scored[0].support < SETTLED_SUPPORT,
            reason=_reason(each, next(iter(kept)), scored),
            merit=each.merit,
            measures=each.measures,
            labeller=labeller.numbered_by_size(X),
        )
        for each, labeller in kept.items()
    ]


def scored_candidates(
    X: np.ndarray, k: int | None = None, random_state: int = 0
) -> list[Scored]:
    """Every clustering that ``shortlist`` weighs, by falling support."""
    return _sample_and_search(np.asarray(X, dtype=float), k, random_state)[1]


def _sample_and_search(
    X: np.ndarray, k: int | None, seed: int
) -> tuple[Sample, list[Scored]]:
    if X.ndim != 2 or X.size == 0:
        raise ValueError(f"Expected a table of rows and columns, not shape {X.shape}.")
    if not np.isfinite(X).all():
        raise ValueError("The rows hold missing or infinite values.")
    if k is not None and (not isinstance(k, Integral) or k < 1):
        raise ValueError(f"k must be a whole number, 1 or more, not {k!r}.")
    with threadpool_limits(1):  # on a sample, threads cost more than they save
        sample = take_sample(X, np.random.default_rng(seed))
        return sample, search(sample, k, seed)


def _with_labellers(
    scored: list[Scored], sample: Sample, X: np.ndarray
) -> dict[Scored, Labeller]:
    """The best three of those whose labeller gives every group some rows.

    Rounding can empty a group, where values differ by many orders of magnitude.
    """
    rows = X[sample.positions]
    while scored:
        kept = {s: _labeller(s.clustering, sample) for s in best_three(scored, sample)}
        hollow = [s for s in kept if len(set(kept[s].predict(rows))) < s.clustering.k]
        if not hollow:
            return kept
        scored = [each for each in scored if each not in hollow]
    return {}


def _differ(a: Scored, b: Scored) -> bool:
    return rand_indices([a.clustering.labels, b.clustering.labels])[0, 1] < ALIKE


def _labeller(clustering: Clustering, sample: Sample) -> Labeller:
    if clustering.stretch is not None:
        sample = sample.stretched(clustering.stretch)
    # Moved a little, so that no new row on a grid is exactly as near to two of them.
    rows = sample.points + 1e-6 * (sample.spread - sample.points)
    rule = clustering.rule or Exemplars.keeping_sizes(rows, clustering.labels)
    return Labeller(sample.origin, sample.axes, rule, np.arange(clustering.k))


def _family(scored: Scored) -> str:
    """The method without its variant, which would be no second opinion on it."""
    return scored.clustering.method.partition(" (")[0]


def _reason(this: Scored, best: Scored, scored: list[Scored]) -> str:
    k = this.clustering.k
    if k == 1:
        return "All the rows are kept in one group."
    if this is best:
        sentences = [f"The best of {len(scored)} groupings tried."]
    elif k == best.clustering.k:
        sentences = ["As many groups, divided in another way."]
    else:
        sentences = [f"A {'coarser' if k < best.clustering.k else 'finer'} answer."]

    if this.border < OPEN_BORDER:
        sentences.append(f"Few rows, if any, lie between its {k} groups.")
    elif this.border < CLEAR_BORDER:
        most = "most of " if k > 2 else ""
        sentences.append(f"The rows seem to thin out between {most}its {k} groups.")
    else:
        whose = "Some or all of its" if k > 2 else "Its"
        sentences.append(f"{whose} {k} groups run into each other.")

    methods = {_family(each) for each in scored if not _differ(each, this)}
    if others := sorted(methods - {_family(this)}, key=str.lower):
        count = "Another method" if len(others) == 1 else f"{len(others)} other methods"
        sentences.append(f"{count} found much the same groups ({', '.join(others)}).")
    else:
        sentences.append("No other method found the same groups.")
    if this.at_edge:
        top = max(each.clustering.k for each in scored)
        sentences.append(f"No more than {top} groups were tried, so there may be more.")
    return " ".join(sentences)
