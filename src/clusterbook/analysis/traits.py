"""How each group compares with all rows, and which comparisons tell most."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clusterbook.analysis.wording import exact, figure, percent

MOST_TRAITS = 4
NOTABLE = 0.25  # standard deviations from the mean of all rows
SLIGHT = 0.5
DISTINCT = 0.8  # standard deviations between two groups
SKEWED = 1
MOSTLY, NEARLY_ALL = 2 / 3, 0.9  # of a group's rows
FEWEST_ALIKE = 10  # fewer rows may share a number by chance
PATCHY = 0.75  # a figure from less of a group than this says how many rows it is from


@dataclass(frozen=True)
class Trait:
    """How one group compares with all rows in one column, or in one of its values.

    `difference` is in standard deviations, of ranks if the column is skewed.
    Unless it `can_name` the group, its `phrase` would mislead or say little.
    """

    column: str
    phrase: str
    measure: str
    here: str
    overall: str
    difference: float
    used: bool
    can_name: bool

    @property
    def is_share(self) -> bool:
        return self.measure.startswith("is ")


def compare_groups(
    table: pd.DataFrame, labels: NDArray[np.int64], used: bool
) -> list[list[Trait]]:
    """For each line of comparison, a trait for every group."""
    lines = []
    for name, column in table.items():
        known = column.notna().groupby(labels).agg(["sum", "mean"])
        for line in _compare(str(name), column, labels, used):
            lines.append(list(map(_allow_for_gaps, line, known["sum"], known["mean"])))
    return lines


def _allow_for_gaps(trait: Trait, count: int, share: float) -> Trait:
    """A figure from a few of a group's rows says so, and doesn't speak for the rest."""
    if share >= PATCHY:
        return trait
    here = f"{trait.here} (of {count:,})" if count else figure(np.nan, 0)
    difference = trait.difference * min(2 * share, 1)
    can_name = trait.can_name and count > 0
    return replace(trait, here=here, difference=difference, can_name=can_name)


def _compare(
    name: str, column: pd.Series, labels: NDArray[np.int64], used: bool
) -> list[list[Trait]]:
    if column.dtype.kind == "f":
        return _compare_numbers(name, column, labels, used)
    filled = column.notna().groupby(labels).mean()
    counts = pd.get_dummies(column).groupby(labels).sum()
    counts = counts.loc[:, counts.any()]
    known = counts.sum(axis=1)
    if counts.shape[1] < 2:
        return []
    # A rating's median may be a level that few of the group gave, so it has shares too.
    parts = _telling_runs(counts) if column.cat.ordered else counts.items()
    return [
        _compare_shares(name, str(value), count, known, filled, used)
        for value, count in parts
    ]


def _excess(counts: pd.DataFrame, known: pd.Series) -> pd.DataFrame:
    """How far each group's shares exceed all rows', in standard deviations."""
    usual = counts.sum() / known.sum()
    # A floor on the spread, or a few rows with a rare value would make a trait.
    spread = np.maximum(np.sqrt(usual * (1 - usual)), 0.4)
    return (counts.div(known, axis=0).fillna(0) - usual) / spread


def _compare_shares(
    name: str,
    value: str,
    count: pd.Series,
    known: pd.Series,
    filled: pd.Series,
    used: bool,
) -> list[Trait]:
    # A gap is not a "no", so shares are of the rows that have a value.
    shares, usual = (count / known).fillna(0), count.sum() / known.sum()
    differences = _excess(count.to_frame(), known).iloc[:, 0]
    # A value that is neither usual in a group nor much raised can't describe it.
    faint = differences.between(0, NOTABLE, "neither") & (shares < MOSTLY)
    return [
        Trait(
            name,
            f"{name} {_how_often(share, usual, full)} {value}",
            f"is {value}",
            percent(share),
            percent(usual),
            difference,
            used,
            # What a group is says more than what it is not.
            can_name=difference > 0,
        )
        for share, difference, full in zip(shares, differences.mask(faint, 0), filled)
    ]


def _telling_runs(counts: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    """Each run of neighbouring levels that best marks some group, with its counts."""
    levels, known = counts.columns, counts.sum(axis=1)
    running = np.pad(counts.to_numpy().cumsum(axis=1), [(0, 0), (1, 0)])
    starts, stops = np.triu_indices(len(levels) + 1, 1)
    # The shortest first, so that they win ties. The whole scale says nothing.
    order = np.argsort(stops - starts, kind="stable")[:-1]
    starts, stops = starts[order], stops[order]
    runs = pd.DataFrame(running[:, stops] - running[:, starts], counts.index)
    excess = _excess(runs, known).round(9)
    best = excess.max(axis=1)
    marked = best >= min(NOTABLE, best.max())
    return [
        (_run_name(levels[starts[run] : stops[run]]), runs[run])
        for run in sorted(
            set(excess[marked].idxmax(axis=1)), key=lambda i: (starts[i], stops[i])
        )
    ]


def _run_name(levels: pd.Index) -> str:
    if len(levels) > 2:
        return f"{levels[0]} to {levels[-1]}"
    return " or ".join(map(str, levels))


def _how_high(difference: float) -> str:
    if abs(difference) < NOTABLE:
        return "middling"
    size = abs(difference)
    degree = "very " if size > 1.5 else "slightly " if size < SLIGHT else ""
    return degree + ("high" if difference > 0 else "low")


def _how_often(share: float, usual: float, filled: float) -> str:
    if share < usual:
        return "never" if share == 0 and filled == 1 else "less often"
    # Gaps count here, or "always" could be said of one row in a hundred.
    share *= filled
    if share >= NEARLY_ALL:
        return "always" if share == 1 else "nearly always"
    return "mostly" if share >= MOSTLY else "more often"


def _compare_numbers(
    name: str, column: pd.Series, labels: NDArray[np.int64], used: bool
) -> list[list[Trait]]:
    """A line of averages, and one for each value that nearly all of a group has."""
    numbers = column.reset_index(drop=True)
    by_group = numbers.groupby(labels)
    known, sizes, medians = by_group.count(), by_group.size(), by_group.median()
    at_median = (numbers == medians[labels].to_numpy()).groupby(labels).sum()
    uniform = (at_median >= NEARLY_ALL * sizes) & (at_median >= FEWEST_ALIKE)
    amounts, lines = _compare_amounts(name, numbers, labels, used), []
    for value in np.unique(medians[uniform]):
        count = (numbers == value).groupby(labels).sum()
        line = _compare_shares(name, exact(value), count, known, known / sizes, used)
        if max(abs(trait.difference) for trait in line) >= NOTABLE:
            lines.append(line)
            # "Slightly low debt" would be said of people who have none.
            for place in np.flatnonzero(uniform & (medians == value)):
                amounts[place] = replace(amounts[place], can_name=False)
    return [amounts, *lines]


def _compare_amounts(
    name: str, numbers: pd.Series, labels: NDArray[np.int64], used: bool
) -> list[Trait]:
    scores, measure = numbers, "mean"
    if abs((numbers / numbers.abs().max()).skew()) > SKEWED:
        scores, measure = numbers.rank(), "median"
    by_group = numbers.groupby(labels)
    # The median of a count that is mostly zero would be zero in every group.
    if measure == "median" and by_group.median().nunique() == 1:
        measure = "mean"
    middles, middle = by_group.agg(measure), numbers.agg(measure)
    spread = float(numbers.quantile(0.75) - numbers.quantile(0.25))
    differences = (scores.groupby(labels).mean() - scores.mean()) / scores.std(ddof=0)
    return [
        Trait(
            name,
            f"{_how_high(difference)} {name}",
            measure,
            figure(here, spread),
            figure(middle, spread),
            # A trait must show in the two figures that are printed for it.
            difference if (here - middle) * difference > 0 else 0,
            used,
            can_name=(here - middle) * difference > 0 or abs(difference) < NOTABLE,
        )
        for here, difference in zip(middles, differences.fillna(0))
    ]


def defining_traits(lines: list[list[Trait]], place: int) -> list[Trait]:
    """Up to three traits of one group that, together, tell it from all the others."""
    chosen: list[Trait] = []
    rivals = [other for other in range(len(lines[0])) if other != place]

    def contrasts(line: list[Trait]) -> list[float]:
        return [abs(line[place].difference - line[i].difference) for i in rivals]

    def worth(line: list[Trait]) -> float:
        parted = np.minimum(contrasts(line), 1.5).mean() if rivals else 0
        return round(2 * parted + _strength(line[place]), 9)

    while len(chosen) < 3:
        options = [
            line
            for line in lines
            if line[place].used
            and line[place].column not in [trait.column for trait in chosen]
            and (
                _strength(line[place]) >= NOTABLE
                or (line[place].can_name and max(contrasts(line), default=0) > DISTINCT)
            )
        ]
        if not options:
            break
        best = max(options, key=worth)
        chosen.append(best[place])
        rivals = [i for i, gap in zip(rivals, contrasts(best)) if gap <= DISTINCT]
    return chosen


def _strength(trait: Trait) -> float:
    return round(abs(trait.difference), 9) if trait.can_name else 0


def notable_traits(defining: list[Trait], traits: list[Trait]) -> list[Trait]:
    """Those that name a group, then the strongest of other columns, used or not."""
    strongest = {trait.column: trait for trait in defining}
    for trait in sorted(traits, key=_strength, reverse=True):
        if _strength(trait) >= NOTABLE:
            strongest.setdefault(trait.column, trait)
    used = [trait for trait in strongest.values() if trait.used]
    others = [trait for trait in strongest.values() if not trait.used]
    return used[:MOST_TRAITS] + others[:2]
