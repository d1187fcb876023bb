"""How well `explore` chooses without labels, beside k-means and mixtures.

    python benchmarks/choice.py [FILE.csv ...]

Scores scikit-learn's labelled tables and, if CLUSTERBOOK_REFERENCE_DATA is set, the
sets in its folder `labelled`; or else the files named. A file's columns of labels have
names that begin with "label", with -1 for noise, and a shape set's name begins with
"shape". Each score is the adjusted Rand index, the best over the columns of labels.
The peers get the prepared rows, and k-means is run on plain z-scores as well.
The ceiling is the best of all the clusterings that `explore` tries, on its sample.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from shape_sets import score
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from clusterbook.analysis import explore
from clusterbook.analysis.choosing.merit import search
from clusterbook.analysis.choosing.sampling import take_sample
from clusterbook.datasets import prepare_table


def labelled_sets(paths):
    if not paths:
        for name in ("iris", "breast_cancer", "digits"):
            table = getattr(datasets, f"load_{name}")(as_frame=True).frame
            yield f"table_{name}", table.rename(columns={"target": "label"})
        if folder := os.environ.get("CLUSTERBOOK_REFERENCE_DATA"):
            paths = sorted(Path(folder, "labelled").glob("*.csv"))
    for path in paths:
        yield Path(path).stem, pd.read_csv(path)


def k_means_by_silhouette(X):
    ks = range(2, min(21, len(X)))
    fits = (KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in ks)
    return max(fits, key=lambda labels: silhouette_score(X, labels))


def mixture_by_bic(X):
    if X.shape[1] > 200:  # full covariances would take hours
        X = PCA(min(30, len(X)), random_state=0).fit_transform(X)
    fits = (GaussianMixture(k, random_state=0).fit(X) for k in range(1, 21))
    return min(fits, key=lambda fit: fit.bic(X)).predict(X)


def all_tried(X):
    sample = take_sample(X.to_numpy(), np.random.default_rng(0))
    for each in search(sample, None, 0):
        yield pd.Series(each.clustering.labels, X.index[sample.positions])


def measure(table):
    truths = table.filter(regex="^label")
    table = table.drop(columns=truths.columns)

    def best_score(labels):
        known = truths.loc[labels.index].to_numpy()
        return max(score(truth, labels.to_numpy()) for truth in known.T)

    start = time.process_time()
    analysis = explore(table)
    seconds = time.process_time() - start
    X = prepare_table(table).X
    plain = scale(pd.get_dummies(table.loc[X.index]).astype(float))
    return {
        "first": best_score(analysis.labels),
        "best of three": max(map(best_score, analysis.candidates)),
        "k-means": best_score(pd.Series(k_means_by_silhouette(X), X.index)),
        "on z-scores": best_score(pd.Series(k_means_by_silhouette(plain), X.index)),
        "mixture": best_score(pd.Series(mixture_by_bic(X), X.index)),
        "ceiling": max(map(best_score, all_tried(X))),
        "k": analysis.labels.nunique(),
        "CPU s": seconds,
    }


def lead(differences):
    """Wins, ties within 0.02 and losses; and the mean, with its standard error."""
    return pd.Series(
        {
            "wins": (differences > 0.02).sum(),
            "ties": (differences.abs() <= 0.02).sum(),
            "losses": (differences < -0.02).sum(),
            "lead": differences.mean(),
            "error": differences.sem(),
        }
    )


if __name__ == "__main__":
    results = pd.DataFrame(
        {name: measure(table) for name, table in labelled_sets(sys.argv[1:])}
    ).T
    kinds = ["shapes" if n.startswith("shape") else "tables" for n in results.index]
    means = results.groupby(kinds).mean().drop(columns="k")
    if len(means) == 2:
        # The mix of the reference sets.
        means.loc["20 to 7"] = np.average(means, axis=0, weights=[20, 7])
    print(results.round(2).to_string(), means.round(3).to_string(), sep="\n\n")
    tables = results[np.equal(kinds, "tables")]
    leads = tables[["k-means", "on z-scores"]].rsub(tables["first"], axis=0).apply(lead)
    print("\nThe first choice against k-means, on tables:", leads.round(3), sep="\n")
