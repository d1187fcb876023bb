"""What an analysis may claim, in words for someone who wasn't there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clusterbook.analysis.choosing import Candidate
from clusterbook.analysis.choosing.merit import CLEAR_BORDER
from clusterbook.analysis.description import Group
from clusterbook.analysis.model import group_word
from clusterbook.datasets.preparing.values import quoted
from clusterbook.evaluation import Evidence

FEW_ROWS = 10
WEAK_TEST = 100  # rows
NAMED_COLUMNS = 6


@dataclass(frozen=True)
class Verdict:
    """A headline, what it means for the groups, and any cautions.

    It is `qualified` if it claims less than the level of evidence would.
    """

    headline: str
    meaning: str
    cautions: list[str]
    qualified: bool = False

    def __str__(self) -> str:
        return "\n".join([f"{self.headline}.", self.meaning, *self.cautions])


def verdict_on(
    evidence: Evidence,
    choice: Candidate,
    groups: list[Group],
    columns: Sequence[Any],
    subject: Any | None,
) -> Verdict:
    """`subject` is a column whose repeated values may be all that the test saw."""
    k = len(groups)
    division = f"divided into {k} clusters" if k > 1 else "kept as one cluster"
    if subject is not None:
        name = repr(str(subject))
        headline = f"The rows form groups, but perhaps only by {name}"
        meaning = (
            f"Here they are {division}. Rows with the same {name} are much alike, and "
            "with one row for each, the evidence of groups is weaker or gone. If those "
            "rows are one person, place or thing seen several times, don't present "
            "the clusters as natural types: give each a single row, and run again."
        )
    elif evidence.level == "separated":
        headline = "The rows fall into separate groups"
        where = quoted(evidence.valley_in, NAMED_COLUMNS) or "the data"
        meaning = (
            f"Here they are {division}. A test found at least one real gap in "
            f"{where}. It doesn't vouch for every border, or for the number of groups."
        )
    elif evidence.level == "overlapping":
        headline = "There are signs of groups, but they overlap"
        meaning = (
            f"Here the rows are {division}. Treat the groups as tendencies: "
            "there is no clear gap, and a row near a border could go either way."
        )
    else:
        headline = "No evidence of groups"
        meaning = _why_none(evidence, sum(group.size for group in groups))
        if k > 1:
            meaning += (
                f" The {k} segments below were cut, not found. They may be a handy way "
                "to share out the rows, but don't present them as natural types."
            )
    meaning += f" The groups rest on {quoted(columns, NAMED_COLUMNS)}."
    untested = [name for name in columns if name not in evidence.columns]
    if untested and evidence.columns:
        meaning += (
            f" The test for groups did not use {quoted(untested, NAMED_COLUMNS)}."
        )
    cautions = []
    if evidence.found and choice.measures["border"] >= CLEAR_BORDER:
        cautions.append(
            "Some of these clusters run into each other, so the real border may lie "
            "elsewhere. Look at the other candidates too."
        )
    if choice.close_call:
        cautions.append(
            "The choice was close. Quite different groupings scored nearly as well, so "
            "another seed or a small change to the table may give other groups."
        )
    if choice.at_edge:
        cautions.append(
            f"{choice.k} is at or near the most that were tried, so there may be more."
        )
    cautions += too_small(groups, group_word(evidence.level))
    return Verdict(headline, meaning, cautions, subject is not None)


def _why_none(evidence: Evidence, rows: int) -> str:
    if math.isnan(evidence.p_value):
        return evidence.summary
    if rows < WEAK_TEST:
        return f"With only {rows} rows, a test misses all but the plainest groups."
    return (
        "The rows look like one population, though a test can miss groups "
        "that are small or overlap much."
    )


def too_small(groups: Sequence[Any], word: str) -> list[str]:
    """A caution about small groups, if there are any."""
    small = ", ".join(
        f"{word.capitalize()} {g.label}" for g in groups if g.size < FEW_ROWS
    )
    return (
        [f"Too small to rely on, at under {FEW_ROWS} rows: {small}."] if small else []
    )
