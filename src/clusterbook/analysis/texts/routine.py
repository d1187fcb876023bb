"""From a column of text to named groups."""

import os
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from clusterbook.analysis.model import UNLABELLED
from clusterbook.analysis.texts import grouping
from clusterbook.analysis.texts.evidence import text_evidence
from clusterbook.analysis.texts.model import (
    TextModel,
    distinct_texts,
    in_blocks,
    text_column,
)
from clusterbook.analysis.texts.naming import name_groups
from clusterbook.analysis.texts.result import TextAnalysis
from clusterbook.analysis.wording import no_candidate, percent
from clusterbook.datasets import Source
from clusterbook.datasets.files.schema import schema_of
from clusterbook.text import embedding
from clusterbook.text.embedding import DEFAULT_MODEL, MOST_CHARACTERS, ModelUnavailable
from clusterbook.text.representations import LSA, Embedding, Representation, Vectors
from clusterbook.text.words import is_foreign, tokens

FEWEST, SAMPLE = 6, 10_000
ModelName = str | os.PathLike[str] | None


# Hundreds of small fits gain nothing from threads, and on a busy machine lose much.
@threadpool_limits.wrap(1)
def explore_text(
    table: pd.DataFrame,
    source: Source | None,
    column: Any,
    k: int | None,
    seed: int,
    candidate: int,
    model: ModelName,
) -> TextAnalysis:
    """What `explore` does when it is given ``text``."""
    cells = text_column(table, column)
    places, texts = distinct_texts(cells)
    # A stock reply sent 500 times would be a cluster by itself, so each counts once.
    # The texts are sorted, so the sample doesn't depend on the order of the rows.
    unlike = {" ".join(tokens(text)): place for place, text in enumerate(texts)}
    if len(unlike) < FEWEST:
        raise ValueError(
            f"The column {cells.name!r} holds {len(unlike)} different texts with words "
            f"in them, and at least {FEWEST} are needed. Is it a column of numbers or "
            "categories?"
        )
    picked = np.random.default_rng(0).permutation(list(unlike.values()))[:SAMPLE]
    sample = [texts[place] for place in picked]
    representation, notes, cautions = _represent(sample, model)
    made = representation(sample)
    known = np.asarray(made.any(axis=1))
    rows, sample = made[known], list(compress(sample, known))
    if len(rows) < FEWEST:
        raise ValueError(
            f"Only {len(rows)} texts share a word with another: too few for LSA."
        )

    tried = grouping.divide(rows[: grouping.SEARCHED], grouping.sizes_for(rows), seed)
    evidence = text_evidence(sample, rows, representation, any(d.plain for d in tried))
    sizes = (
        [each.k for each in grouping.shortlist(tried)]
        if k is None
        else [_checked(k, rows)]
    )
    if candidate not in range(len(sizes)):
        raise ValueError(no_candidate(candidate, len(sizes)))
    sizes.insert(0, sizes.pop(candidate))
    if k is None and len(rows) <= grouping.SEARCHED:
        divisions = [next(each for each in tried if each.k == size) for size in sizes]
    else:
        divisions = grouping.divide(rows, sizes, seed)
    if k is None and sizes[0] == tried[-1].k > 2:
        cautions.append(
            f"{sizes[0]} is the most that were tried, so it is no count of the themes. "
            "For fewer, see the report's other candidates. For any number, give -k."
        )

    # The last column is that of the empty cells.
    labels = np.full((len(sizes), len(texts) + 1), UNLABELLED)
    labels[:, picked] = _labels(made, divisions)
    rest = np.setdiff1d(np.arange(len(texts)), picked)
    for block, more in in_blocks(representation, [texts[place] for place in rest]):
        labels[:, rest[block]] = _labels(more, divisions)
    own, labels = labels[:, picked[known]], labels[:, places]
    outlines = [
        name_groups(sample, rows, mine, division, np.bincount(every[every >= 0]))
        for mine, division, every in zip(own, divisions, labels)
    ]

    empty, placed = np.sum(places < 0), np.sum(labels[0] >= 0)
    counts = {
        "Rows that are empty or have no words, and so no label": empty,
        "Rows whose words are too rare to give them a label": len(cells)
        - empty
        - placed,
        "Rows that repeat another's words, and so had no extra say": len(cells)
        - empty
        - len(unlike),
    }
    notes += [f"{what}: {count:,}." for what, count in counts.items() if count]
    if len(unlike) > SAMPLE:
        notes.append(f"The groups and names come from a random {SAMPLE:,} texts.")
    if placed < 0.9 * (len(cells) - empty):
        left = percent(1 - placed / (len(cells) - empty))
        cautions.append(
            f"LSA could not place {left} of the texts, whose words are rare."
        )

    centres = divisions[0].centres
    reach = float(np.quantile(np.linalg.norm(rows - centres[own[0]], axis=1), 0.99))
    schema = source.schema if source else schema_of(table)
    # A later file's other columns may be of any type.
    schema = schema | {"columns": {str(cells.name): {"type": "text"}}}
    names = {group.label: group.name for group in outlines[0]}
    fitted = TextModel(
        evidence.level,
        str(cells.name),
        names,
        representation,
        centres,
        reach + 0.02,
        schema,
    )
    candidates = [pd.Series(row, table.index, name=fitted.word) for row in labels]
    return TextAnalysis(
        candidates,
        evidence,
        fitted,
        outlines,
        divisions,
        candidate,
        notes,
        cautions,
        rows,
        own,
        source,
    )


def _checked(k: int, rows: Vectors) -> int:
    if not 1 <= k <= (most := grouping.n_places(rows)):
        raise ValueError(f"{k} groups can't be made from {most} texts that differ.")
    return k


def _labels(rows: Vectors, divisions: list[grouping.Division]) -> np.ndarray:
    labels = [grouping.nearest(rows, division.centres) for division in divisions]
    return np.where(rows.any(axis=1), labels, UNLABELLED)


def _represent(
    texts: list[str], model: ModelName
) -> tuple[Representation, list[str], list[str]]:
    """The representation to use, with notes and cautions about it."""
    notes, cautions = [], []
    foreign = float(np.mean([is_foreign(text) for text in texts]))
    if model is None and not embedding.can_embed():
        model = "lsa"
        notes.append(
            "LSA was used because the [text] extra is not installed. It matches words, "
            "and knows no meanings beyond what these texts show."
        )
    elif model is None and foreign > 0.3:
        model = "lsa"
        notes.append(
            "LSA was used because many of the texts are not in English, and the "
            "default model knows only English. Name another with --model."
        )
    model = model or DEFAULT_MODEL
    by_words = str(model).lower() == "lsa"
    if 0.03 < foreign < 0.7 or (foreign >= 0.7 and model == DEFAULT_MODEL):
        cautions.append(
            f"About {percent(foreign)} of the texts seem not to be in English. They "
            "may be grouped by their language, and not by their subject."
        )
    if by_words:
        return LSA.fit(texts), notes, cautions
    if cut := sum(len(text) > MOST_CHARACTERS for text in texts):
        (cautions if cut > len(texts) / 4 else notes).append(
            f"{percent(cut / len(texts))} of the texts are over {MOST_CHARACTERS:,} "
            "characters, and the model read only that many. --model lsa reads them all."
        )
    try:
        return Embedding.of(model), notes, cautions
    except ModelUnavailable as error:
        raise ModelUnavailable(
            f'{error} To do without it, give --model lsa (in Python, model="lsa").'
        ) from error
