"""A name for each group, in words that tell it from the others."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from clusterbook.analysis.traits import MOSTLY, Trait, defining_traits


def name_groups(lines: list[list[Trait]], labels: NDArray[np.int64]) -> list[str]:
    """Each group's defining traits, and a figure where two have the same ones."""
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    phrases = [
        _phrases(defining_traits(lines, place), share)
        for place, share in enumerate(shares)
    ]
    namesakes = defaultdict(list)
    for place, words in enumerate(phrases):
        namesakes[frozenset(words)].append(place)
    names = ["; ".join(words) for words in phrases]
    for places in namesakes.values():
        for place, figures in zip(places, _parting_figures(lines, places)):
            if figures:
                names[place] += f" ({'; '.join(figures)})"
    return names


def _phrases(defining: list[Trait], share: float) -> list[str]:
    if not all(trait.phrase.startswith("middling") for trait in defining):
        return [trait.phrase for trait in defining]
    if share == 1:
        return ["all the rows"]
    # A group that holds most rows makes the average, however varied they are.
    return ["all the other rows" if share >= MOSTLY else "near the average"]


def _parting_figures(lines: list[list[Trait]], places: list[int]) -> list[list[str]]:
    """For each of these groups, its figures in the lines that best tell them apart."""
    options = [[line[place] for place in places] for line in lines if line[0].used]
    options.sort(key=lambda line: -round(np.ptp([t.difference for t in line]), 9))
    figures: list[list[str]] = [[] for _ in places]
    for line in options:
        longer = [[*known, _figure(trait)] for known, trait in zip(figures, line)]
        if len(set(map(tuple, longer))) > len(set(map(tuple, figures))):
            figures = longer
    return figures


def _figure(trait: Trait) -> str:
    if trait.is_share:
        return f"{trait.column} {trait.measure} in {trait.here}"
    return f"{trait.measure} {trait.column} {trait.here}"
