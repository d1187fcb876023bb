"""Fill the report's template."""

from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
import pandas as pd

from clusterbook.analysis.description import Group, group_names
from clusterbook.analysis.report.colours import colour
from clusterbook.analysis.report.picture import HEIGHT, WIDTH, plane_for
from clusterbook.analysis.report.relation import relation
from clusterbook.analysis.traits import Trait
from clusterbook.analysis.verdict import FEW_ROWS
from clusterbook.analysis.wording import exact, explained, percent
from clusterbook.datasets import Prepared
from clusterbook.datasets.preparing.values import spelt

if TYPE_CHECKING:
    from clusterbook.analysis.result import Analysis
    from clusterbook.analysis.texts.result import TextAnalysis

FILE = "report.html"
EXAMPLE_COLUMNS = 7


def fill(template: str, analysis: "Analysis | TextAnalysis", **values: Any) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent, "colour": colour, "count": "{:,}".format}
    return templates.get_template(template).render(
        analysis=analysis,
        title=analysis.source.path.name if analysis.source else "your table",
        word=analysis.model.word,
        found=analysis.evidence.level != "none",
        view_box=f"0 0 {WIDTH} {HEIGHT}",
        **values,
    )


def other_ranks(chosen: int, count: int) -> list[int]:
    return [rank for rank in range(count) if rank != chosen]


def render(analysis: "Analysis") -> str:
    prepared, description = analysis.prepared, analysis.description
    plane = plane_for(prepared, analysis.sample)
    labels = [series.to_numpy()[prepared.used] for series in analysis.candidates]
    ranks = [analysis.rank, *other_ranks(analysis.rank, len(labels))]
    return fill(
        "report.html",
        analysis,
        units=analysis.source.units if analysis.source else {},
        groups=description.groups,
        lines=[
            line for line in description.lines if _worth_a_line(line, description.lines)
        ],
        examples=[_examples(prepared, group) for group in description.groups],
        few_rows=FEW_ROWS,
        plane=plane,
        layers=[plane.layers(each) for each in labels],
        others=[
            {
                "rank": rank,
                "method": explained(choice.method),
                "small": int((np.bincount(other) < FEW_ROWS).sum()),
                "relation": relation(labels[0], other),
                "groups": _outline(prepared, other, analysis.sample),
            }
            for rank, choice, other in list(zip(ranks, analysis.choices, labels))[1:]
        ],
    )


def _outline(
    prepared: Prepared, labels: np.ndarray, sample: np.ndarray
) -> list[tuple[int, int, str]]:
    """Each group's label, size and name."""
    names = group_names(prepared, labels, sample)
    return list(zip(*np.unique(labels, return_counts=True), names))


def _worth_a_line(line: list[Trait], lines: list[list[Trait]]) -> bool:
    """Of a column's values, only those that vary most; of yes and no, only one."""

    def variation(traits: list[Trait]) -> float:
        return round(max(abs(trait.difference) for trait in traits), 9)

    if not line[0].is_share:
        return True
    siblings = [
        other
        for other in lines
        if other[0].column == line[0].column and other[0].is_share
    ]
    mirrored = len(siblings) == 2 and all(
        one.difference * other.difference <= 0 for one, other in zip(*siblings)
    )
    return line in sorted(siblings, key=variation)[-1 if mirrored else -5 :]


def _examples(prepared: Prepared, group: Group) -> pd.DataFrame:
    """The typical rows, one to a column, so that they fit on a phone."""
    audit = prepared.audit
    by_text = {str(name): name for name in audit.values.columns}
    telling = [by_text[trait.column] for trait in group.traits]
    # A name tells a reader more than a serial number.
    ids = sorted(audit.of_kind("ID"), key=lambda n: audit.values[n].dtype.kind == "f")
    varied = audit.values[audit.of_kind("text")].nunique()
    if not ids or audit.values[ids[0]].dtype.kind == "f":
        ids = [*varied.index[2 * varied > len(audit.values)], *ids]
    names = dict.fromkeys([*ids[:1], *telling, *prepared.columns])
    positions = np.flatnonzero(prepared.used)[group.typical]
    rows = audit.values.iloc[positions].set_axis(prepared.row_names[positions])
    shown = rows[list(names)[:EXAMPLE_COLUMNS]].astype(object).map(_cell)
    for name in ids[:1]:
        shown[name] = (
            rows[name].astype(object).map(spelt, na_action="ignore").fillna("")
        )
    return shown.T


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return exact(value if value.is_integer() else float(f"{value:.6g}"))
    return str(value)
