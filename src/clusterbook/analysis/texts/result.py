"""What `explore` returns for a column of text."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from clusterbook.analysis.model import NewRows
from clusterbook.analysis.report import page, picture
from clusterbook.analysis.result import save_new, summary
from clusterbook.analysis.texts.evidence import TextEvidence
from clusterbook.analysis.texts.grouping import Division
from clusterbook.analysis.texts.model import TextModel
from clusterbook.analysis.texts.naming import TextGroup
from clusterbook.analysis.verdict import Verdict, too_small
from clusterbook.datasets import Source
from clusterbook.datasets.preparing.values import listed
from clusterbook.text.representations import Vectors

SHAKY = 0.5  # a group's overlap with its best match when half of the texts are used


@dataclass(frozen=True, repr=False, eq=False)
class TextAnalysis:
    """What `explore` found in a column of text. It prints as its verdict and groups.

    Attributes
    ----------
    candidates : list of Series
        Up to three divisions of the rows, with the chosen one first.
    evidence : TextEvidence
        Its ``level`` is "separated", "overlapping" or "none".
    model : TextModel
        The part that `save` keeps for new texts.
    """

    candidates: list[pd.Series]
    evidence: TextEvidence
    model: TextModel
    outlines: list[list[TextGroup]]
    divisions: list[Division]
    rank: int
    remarks: list[str]
    cautions: list[str]
    sample: Vectors
    sample_labels: np.ndarray
    source: Source | None

    @property
    def labels(self) -> pd.Series:
        """Each row's group, on the table's index, or -1 for a row that was left out."""
        return self.candidates[0]

    @property
    def groups(self) -> list[TextGroup]:
        """Each has a ``name``, ``size``, ``words`` and ``typical`` texts."""
        return self.outlines[0]

    @cached_property
    def verdict(self) -> Verdict:
        """What can be claimed, in plain words."""
        k, word = len(self.groups), self.model.word
        groups = f"{k} {word}{'s' * (k > 1)}"
        if self.evidence.found:
            headline = "The texts fall into separate groups"
            meaning = (
                f"Here they are in {groups}. There is at least one real gap, which "
                "doesn't vouch for every border, or for the number of groups."
            )
        elif self.evidence.level == "overlapping":
            headline = "The texts have themes, which overlap"
            meaning = (
                f"Here they are in {groups}, which is one of several ways to sort "
                "them. Many texts could go elsewhere, so treat the sizes as rough."
            )
        else:
            headline = "No evidence of themes"
            meaning = (
                "The texts group little better than their words do when shuffled, "
                "though this test can miss weak themes."
                if self.evidence.tested
                else self.evidence.reason
            ) + f" Use the {groups} below only as piles to read, and not as findings."
        column, representation = self.model.column, self.model.representation
        meaning += f" The column {column!r} was read by {representation}."
        cautions = [*self.cautions, *too_small(self.groups, word)]
        if shaky := [group.label for group in self.groups if group.recovered < SHAKY]:
            cautions.append(
                f"These {word}s change much when only half of the texts are used, so "
                f"don't rely on them: {listed(shaky)}."
            )
        return Verdict(headline, meaning, cautions)

    @property
    def notes(self) -> list[str]:
        """Every choice that was made, from reading the file to the method."""
        notes = [*(self.source.notes if self.source else []), *self.remarks]
        notes.append(
            f"Method: k-means with k = {self.divisions[0].k}, on "
            f"{self.model.representation}. Two halves of the texts, grouped apart, "
            f"agree at an adjusted Rand index of {self.divisions[0].agreement:.2f}."
        )
        return notes

    def predict(self, table: NewRows | list[str]) -> pd.Series:
        """Label new texts as the fit would: see `TextModel.predict`."""
        return self.model.predict(table)

    def assign(self, table: NewRows | list[str]) -> pd.DataFrame:
        """Label new texts, and flag unusual ones: see `TextModel.assign`."""
        return self.model.assign(table)

    def report(self) -> str:
        """The report, as one HTML page that needs no network."""
        rows = self.sample[: picture.MOST_POINTS]
        pca = PCA(2, random_state=0)
        with np.errstate(invalid="ignore"):  # rows that are all alike
            points = pca.fit_transform(np.pad(rows, [(0, 0), (0, 1)]))
        plane = picture.Plane(
            np.arange(len(rows)),
            picture.on_page(picture.in_unit_square(points)),
            "",
            "",
            "",
        )
        return page.fill(
            "text.html",
            self,
            groups=self.groups,
            marks=plane.layers(self.sample_labels[0]),
            drawn=len(rows),
            kept=np.nan_to_num(pca.explained_variance_ratio_.sum()),
            others=list(
                zip(page.other_ranks(self.rank, len(self.outlines)), self.outlines[1:])
            ),
        )

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write ``analysis.json`` and ``report.html``, as `Analysis.save` does."""
        return save_new(folder, self.model.to_json(), self.report())

    def __repr__(self) -> str:
        return summary(self.verdict, self.model.word, self.groups)
