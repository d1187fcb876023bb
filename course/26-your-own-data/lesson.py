# %% [markdown]
# # 26. Your own data
#
# Someone hands you a spreadsheet and asks, "What groups are in this?" Getting an answer is easy.
# Here are three made-up tables, and k-means has answered for each.
# Only one of the answers is worth reporting.

# %% tags=["drawing"] alt="Three synthetic tables, each cut into three clusters. The first has three separate groups. The second is one cloud cut into slices. The third has the same three groups as the first, but its colours are scrambled because a row number was clustered too."
# Draws the figure.
import logging
import textwrap
import warnings
from datetime import datetime
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from sklearn.cluster import KMeans

from clusterbook.plots import (
    INK,
    StepThrough,
    colour,
    marker,
    scatter_clusters,
    use_style,
)

use_style()
plt.rcParams["text.parse_math"] = False  # a column's name may hold dollar signs
logging.getLogger("clusterbook").setLevel(logging.ERROR)  # we print the notes ourselves
# A refit on categories can lose a rare one. The stability figures show that anyway.
warnings.filterwarnings("ignore", "Number of distinct clusters")
PENGUINS = distribution("plotnine").locate_file("plotnine/data/penguins.csv")


def say(*lines):
    """Print each line, wrapped to fit the page."""
    for line in lines:
        print(
            textwrap.fill(str(line), 80, subsequent_indent="  ", break_on_hyphens=False)
        )


def axis_label(name, place):
    """A column's name, shortened; or its place, if the font lacks its letters."""
    font = get_font(findfont(FontProperties()))
    if not all(font.get_char_index(ord(letter)) for letter in name):
        return f"Prepared column {place}"
    return name if len(name) <= 22 else f"{name[:12]}…{name[-9:]}"


rng = np.random.default_rng(0)
groups = rng.normal(rng.permutation([[0, 0], [5, 0], [2.5, 4.3]] * 50), 0.6)
cloud = rng.normal([2.5, 1.8], 1.5, (150, 2))
numbered = np.column_stack([groups, np.arange(150)])
cases = {"Real groups": groups, "One cloud, sliced": cloud, "An ID left in": numbered}
fig, axes = plt.subplots(1, 3, figsize=(6.8, 2.6), sharex=True, sharey=True)
for ax, (title, points) in zip(axes, cases.items()):
    answer = KMeans(3, n_init=5, random_state=0).fit_predict(points)
    scatter_clusters(ax, points[:, :2], answer, size=18)
    ax.set(title=title, xlabel="Column 1", aspect="equal")
axes[0].set_ylabel("Column 2")
plt.show()

# %% [markdown]
# With two columns you can see which one it is.
# With twenty you can't, and all three answers look the same: a tidy column of labels.
# This chapter gives a routine, a fixed series of steps, that shows which kind of answer you have. It runs on a file of your choice.
#
# :::{admonition} In this chapter
# You will audit (check) a file, prepare it, ask whether it has clusters at all, compare methods, test the winner's stability and describe its clusters.
# Then you will save a report, and label new rows.
#
# **Core path** · about 50 minutes · needs [chapter 2](02-preparing-data.ipynb), [chapter 22](22-evaluation.ipynb) and [chapter 23](23-are-the-clusters-real.ipynb)
# :::
#
# One command in a terminal runs the whole routine:
#
# ```sh
# clusterbook explore customers.xlsx --out groups
# ```
#
# Here we call the same code one step at a time, so that you know what it decides for you, and when to decide differently.
#
# ## Change one path
#
# [Open this notebook](../reference/running.md), put the path of a CSV file or a workbook in the next cell, and choose **Run → Run All Cells**.
# On Windows, write the path as `r"C:\data\customers.xlsx"`.
# On Binder, first upload the file with the arrow in the file browser.
# But Binder is a public service, so work on your own computer if the data are private.
#
# The notebook reads your file, and never changes it.
# Near the end, the notebook saves its results in a new folder inside `clusterbook-results`, and prints where that is.
# Nothing is ever overwritten.

# %%
PATH = PENGUINS  # change this to your file, such as "customers.xlsx"

# %% [markdown]
# Until you change it, the notebook reads measurements of penguins from the Palmer Archipelago in Antarctica.
# From here on, everything that the code prints or draws is about the file in `PATH`.
# The boxes headed "The penguin example" don't change, and are about the penguins only.
# Use them as a model for reading your own results.

# %%
from clusterbook.datasets import open_table

EXAMPLE = PATH == PENGUINS
source = open_table(PATH)
table = source.table
say(*source.notes)  # say() is print() with long lines wrapped
table.head()

# %% [markdown]
# `open_table` reads a file as the course's `read_table` does, and also remembers where each row was in the file.
# It understands semicolons, decimal commas, empty rows and a title above the header, and reports anything that it leaves out.
# If a file can be read in two ways, it stops and names the argument that decides, such as `sheet="North"` or `dayfirst=True`.
# Add that to the call, as in `open_table(PATH, dayfirst=True)`, and run again.
#
# Now look at those first rows, and finish this sentence: *each row is one ...*
# Clustering groups rows.
# If each row is a purchase, you will get kinds of purchase.
# For kinds of customer, first make a table with a row for each customer, as [chapter 6](06-mall-segmentation.ipynb) did.
#
# ## An audit finds what would mislead a distance
#
# A distance treats every number as a measurement.
# It can't know that customer 1042 is no more like customer 1043 than like anyone else.
# So begin with an **audit** (also called *data profiling*): a list of what each column holds and what is wrong with it, made before anything is changed.

# %%
from clusterbook.datasets import audit_table

audit = audit_table(table)
say(*audit.findings)
audit.columns[["kind", "share", "missing"]].round(3)

# %% [markdown]
# The column `share` is each measurement's part of the squared distances between rows, if nothing were scaled.
# The kinds are guesses from names and values, and you know things that the audit doesn't.
#
# | If you see | Ask |
# |:--|:--|
# | A number | Is it measured, or a code, such as a region from 1 to 9? Does 0 or -1 stand for "unknown"? If so, pass `missing=["-1"]` to `open_table` |
# | An ID, a total or text | Is it really one? It stays in the table and out of the distances. To group rows by their text, see [chapter 27](27-text.ipynb) |
# | A category | Is one value written in two ways, such as UK and Britain? They count as different, though North and north don't |
# | A rating | Are its steps about equal? An *ordinal* column, such as poor, fair and good, is scored as if they were |
# | A date | Would a number made from it, such as days since joining, be useful? |
# | Missing values | Why are they missing? Rows with missing values may be a group of their own |
# | An ID that repeats | Is one shop or patient seen several times? Its rows will clump, and look like a group. To group the shops, give each one row |
# | Repeated rows | Was one thing entered twice, or are two things alike? They are kept |
#
# :::{admonition} The penguin example
# :class: note
#
# Each of the 344 rows is one bird.
# Four columns are measurements, three are categories, and `year` is recognised as a date though it is stored as a number.
# Two birds lack every measurement, and eleven lack a sex.
# Body mass is in grams, and so would supply more than 99.9% of the squared distances.
# :::

# %% tags=["claims"]
import pandas as pd

assert len(table) == 344 and audit.of_kind("date") == ["year"]
assert len(audit.of_kind("number")) == 4 and len(audit.of_kind("category")) == 3
assert table[audit.of_kind("number")].isna().all(axis=1).sum() == 2
assert audit.columns["missing"]["sex"] == 11
assert audit.columns["share"]["body_mass_g"] > 0.999
assert open_table(PATH, dayfirst=True, missing=["-1"]).table.equals(table)
places = pd.DataFrame({"place": ["North", "north", "UK", "Britain"]})
assert audit_table(places).columns["distinct"]["place"] == 3

# %% [markdown]
# ## Preparing decides what "alike" means
#
# `prepare_table` makes the choices of [chapter 2](02-preparing-data.ipynb), and reports each one.
# The thresholds in it are our own.
#
# 1. It takes the numbers, ratings and categories, except columns in which more than half of the values are missing.
# 2. It leaves out a row that has no value in more than half of those columns. It fills any other missing value from the most similar row (*nearest-neighbour imputation*).
# 3. It takes logs of a long right tail, as $\log(1 + x/m)$. Here $m$ is a small positive value from the same column, so zeros are safe and the unit doesn't matter.
# 4. If a value lies very far from the rest, it moves that value closer (*clipping*), and divides each number by its range. Columns that seem to have the same unit, such as `x` and `y` on a map, keep their relative scale.
# 5. It gives each value of a category a binary column (*one-hot encoding*).
#
# Why the range, and not the standard deviation?
# Take a count that is 1 in one row out of a hundred, and otherwise 0.
# Its standard deviation is 0.1, so a z-score puts those rows ten units from all the others, and that one column decides the clusters.
# If each column is divided by its range, none can be wider than another.
#
# Categories have a similar danger.
# Any yes-or-no column cuts a table into two perfectly separate parts, even if it records the toss of a coin.
# So a category is weighted by how strongly it is related to some other column (by *Cramér's V*, a correlation for categories).
# A category that is related to no other column is left out.
#
# These choices are reasonable for a first run.
# For the second run, list the columns yourself, because few other choices matter as much.
# Choose those that relate to your question, and exclude any outcome that you hope the clusters will predict.

# %% vary={"COLUMNS = None": ["COLUMNS = ['body_mass_g']", "COLUMNS = ['bill_length_mm', 'island', 'sex']"], "if EXAMPLE else []": ["if EXAMPLE else ['year']", "if False else []"]}
from clusterbook.datasets import prepare_table

COLUMNS = None  # or your own choice, such as ["age", "income", "visits"]
EXCLUDE = ["species", "island", "sex"] if EXAMPLE else []

prepared = prepare_table(source, COLUMNS, exclude=EXCLUDE)
X = prepared.X
say(*prepared.notes)

# %% tags=["drawing"] alt="A histogram of each prepared column, up to nine. In the penguin example there are four, and flipper length has two clear humps."
# Draws the figure.
shown = X.iloc[:, :9]
across = 2 if shown.shape[1] == 4 else min(3, shown.shape[1])
down = -(-shown.shape[1] // across)
fig = plt.figure(figsize=(6.8, 1 + 1.6 * down))
for place, (name, values) in enumerate(shown.items(), 1):
    ax = fig.add_subplot(down, across, place)
    ax.hist(values, bins=20, color=colour(0), edgecolor="white", linewidth=0.4)
    ax.set_xlabel(axis_label(name, place), size=10)
fig.supylabel("Rows")
fig.supxlabel("Prepared value")
fig.suptitle(
    f"What the methods will see: {shown.shape[1]} of {X.shape[1]} prepared columns"
)
plt.show()

# %% [markdown]
# Two peaks in a histogram are a good sign.
# An axis that runs far beyond the bars means a few extreme rows.
# Find those rows in the file, since they may be typing mistakes.
#
# Next, look at all the columns at once, with the principal component analysis (PCA) of [chapter 2](02-preparing-data.ipynb).
# For the pictures and the repeated fits (*refits*) below, 1,000 rows are enough.

# %%
from sklearn.decomposition import PCA

sample = X.sample(1000, random_state=0) if len(X) > 1000 else X
pca = PCA(min(2, X.shape[1]), random_state=0).fit(sample)

# %% tags=["drawing"] alt="The sampled rows on their first two principal components. In the penguin example they form two separate clouds, one larger than the other."
# Draws the figure.
view = pca.transform(sample)
axis_names = ["First component", "Second component"]
if X.shape[1] == 1:
    view = np.column_stack([sample, rng.uniform(-1, 1, len(sample))])
    axis_names = [axis_label(X.columns[0], 1), "Random spread"]


def draw(ax, labels=None, rows=slice(None), size=None):
    """Draw some of the sample in the plane, with the same axes every time."""
    ax.update_datalim(view)
    scatter_clusters(ax, view[rows], labels, size=size)
    ax.set(xlabel=axis_names[0], ylabel=axis_names[1])
    ax.set_aspect("equal", adjustable="datalim")


fig, ax = plt.subplots(figsize=(6.8, 3.6))
draw(ax)
ax.set_title(
    f"This view holds {pca.explained_variance_ratio_.sum():.0%} of the variance"
)
plt.show()

# %% [markdown]
# A gap in this view is a real gap between the prepared rows, though counts and categories always form stripes, because they have few possible values.
# Groups that overlap here may still be apart in a direction that the view leaves out, especially if it holds little of the variance.
#
# ## Ask whether there are clusters before asking how many
#
# Every method below will return something, so first ask the question of [chapter 23](23-are-the-clusters-real.ipynb).
# We give `cluster_evidence` the columns as they were observed, with logs taken but with no missing values filled and no binary codes.
# Otherwise it might discover patterns that we made ourselves.

# %%
from clusterbook.evaluation import cluster_evidence

evidence = cluster_evidence(prepared.observed)
say(f"Level: {evidence.level}.", evidence.reason)

# %% [markdown]
# There are three levels.
# *Separated* means that a real gap was found.
# *Overlapping* means that there are signs of groups, with no clear gap between them.
# *None* is a result too, and a common one.
# It doesn't prove that there are no groups, since the test misses small groups, and groups that overlap a lot.
#
# With no evidence the rest of the notebook still runs, because cutting one cloud into a few pieces can be useful.
# But those borders come from you and not from the data, so the results will say *segments*. They say *clusters* only when there is evidence.
#
# :::{admonition} The penguin example
# :class: note
#
# We exclude the three categories, to see later whether the measurements alone can find them.
# The two unmeasured birds are left out, and no column needs filling or a logarithm.
# The view holds about 90% of the variance and shows two clouds.
# The test agrees: the level is "separated".
# :::

# %% tags=["claims"]
assert X.shape == (342, 4) and evidence.level == "separated"
assert "logs" not in str(prepared) and "filled" not in str(prepared)
assert 0.88 < pca.explained_variance_ratio_.sum() < 0.92
rare = np.arange(100) == 0
assert round(rare.std(), 1) == 0.1 and round(1 / rare.std()) == 10
tossed = table.assign(coin=np.random.default_rng(0).choice(["heads", "tails"], 344))
assert list(prepare_table(tossed).left_out) == ["year", "coin"]

# %% [markdown]
# ## Many clusterings compete, and three are kept
#
# We don't know what shape the groups have, so we try several ideas of a cluster: points near a centre ([k-means](04-kmeans.ipynb)), ellipses ([Gaussian mixtures](10-gaussian-mixtures.ipynb)), compact branches of a tree ([Ward linkage](11-hierarchical.ipynb)), dense regions ([HDBSCAN](16-hdbscan.ipynb)), and well-connected parts of a graph of neighbours ([spectral clustering](18-spectral.ipynb) and [Chameleon](19-chameleon.ipynb)).
# Two of them also have a variant: a mixture whose ellipses all have *one shape*, and a *stretched* spectral clustering, in which columns that rise and fall together count only once.
# We try up to 20 clusters, or fewer in a small table.
# If the clusters are still well apart at that limit, k-means and Chameleon continue, up to 50.
# HDBSCAN finds its own number of clusters, and its noise joins the nearest cluster, because every row must get a group.
#
# Some of these methods measure every pair of rows, which takes $O(n^2)$ time and memory for $n$ rows.
# So a table of over 2,000 rows is represented by a random sample of that size.
# A group that holds one row in a thousand would have about two rows in the sample, and would be missed.

# %%
from clusterbook.analysis.choosing import candidate_table, scored_candidates

board = candidate_table(scored_candidates(X.to_numpy()))
say(f"{len(board)} clusterings compete. These have the clearest borders at small k.")
clearest = board.sort_values(["k", "border"]).drop_duplicates("k").head()
clearest[["k", "method", "border", "rise", "merit", "support"]].set_index("k").round(2)

# %% [markdown]
# The silhouette would not compare them fairly, because it prefers round clusters and few of them.
# So the full table of results, `board`, uses a rule of our own, which you won't find in papers.
# It was tuned on public and synthetic data sets with known groups.
#
# Think of three crowds of people, with empty space between them.
# You can divide the people into two or three clusters without dividing any crowd.
# To make four, you must draw a border through the middle of a crowd.
# So a good $k$ is the last one before the borders get worse.
#
# - `border` is one number for all the borders of a clustering. It is near 0 when they run through empty space, and near 1 when they cut through crowds.
# - `rise` says how much worse the borders get with one more cluster. Take the lowest `border` of any clustering with $k + 1$ clusters, and call it $b$. Then `rise` is $\sqrt{b} - \sqrt{\text{border}}$. If none with $k + 1$ was tried, $\sqrt{b}$ is set to 0.7.
#
# A clustering's **merit** combines its rise with three more numbers, which are also in `board`.
#
# $$
# \begin{aligned}
# \text{merit} = {} & \text{detail} \times \text{rise} + \text{cohesion} \\
# & + 1.2 \times \text{agreement}
# \end{aligned}
# $$
#
# - `detail` is the entropy of the clusters' sizes: it is large for many clusters of equal size, and near 0 if one cluster holds nearly every row. So a clustering gains little from its rise if it only separates a few outliers.
# - `cohesion` is high when rows share a cluster with their neighbours even though the clusters are not compact, as with two rings.
# - `agreement` is the mean adjusted Rand index (ARI) with all the clusterings that were tried, where those with fewer clusters count for more. It helps where borders are hard to see, and is left out if `X` has only one or two columns.
#
# One high merit can be luck, so the clusterings then vote, and those with more merit have much larger votes.
# A clustering's **support** is its mean ARI with all of them, weighted by their votes.
# The highest support wins, but `board` leaves out clusterings that make a group of one or two rows, unless the table is tiny or there are no others.
# If every clustering in it has a `border` above 0.7, only those from k-means vote, because compact segments are easy to describe.
# This only ranks the answers: some answer comes first even in a table with no groups.

# %% tags=["drawing"] alt="The support for every clustering against its number of clusters, with a line for each method. In the penguin example the support is highest at two or three clusters, and falls after that."
# Draws the figure.
fig, ax = plt.subplots(figsize=(6.8, 4))
family = board["method"].str.partition(" (")[0]
for j, (method, tries) in enumerate(board.groupby(family)):
    best = tries.groupby("k")["support"].max()
    ax.plot(best, color=colour(j), marker=marker(j), lw=1, ms=5, label=method)
ax.xaxis.get_major_locator().set_params(integer=True)
ax.set(xlabel="Number of clusters, k", ylabel="Support")
ax.set_title(f"Highest support: {family.iloc[0]}, k = {board['k'].iloc[0]}")
fig.legend(loc="outside lower center", ncols=3)
plt.show()

# %% [markdown]
# The clusterings with most support are often one answer, found by several methods.
# It is more useful to see the best answers that really differ, such as one with a few large clusters and one with many small ones.
# `explore` runs every step so far, and keeps up to three of them, which it calls **candidates**.
# The first is the winner. The other two are there in case it is wrong, so they are picked to score well and to be unlike it.
# If the winner's support is under 0.8, the result also says that the choice was close.
#
# Set `K` if you need a certain number of groups, such as one for each of four salespeople.
# Set `CANDIDATE` to 1 or 2 to choose another of the candidates in the figure.
# Either change is fine if you have a reason, and you report it.

# %% vary={"K = None": ["K = 2", "K = 14"], "CANDIDATE = 0": ["CANDIDATE = 0", "CANDIDATE = 1"]}
from clusterbook.analysis import explore

K = None
CANDIDATE = 0

analysis = explore(source, COLUMNS, K, exclude=EXCLUDE, candidate=CANDIDATE)
labels = analysis.labels
say(*str(analysis).splitlines())

# %% tags=["drawing"] alt="The candidates side by side in the same plane. In the penguin example one of them separates the two clouds, and another also divides the larger cloud in two."
# Draws the figure.
from scipy.optimize import linear_sum_assignment


def recolour(labels, like):
    """Renumber clusters so that each has the colour of its best match in `like`."""
    size = max(labels.max(), like.max()) + 1
    shared = np.zeros((size, size))
    np.add.at(shared, (labels, like), 1)
    return linear_sum_assignment(shared, maximize=True)[1][labels]


answers = [candidate[sample.index].to_numpy() for candidate in analysis.candidates]
fig, axes = plt.subplots(1, len(answers), figsize=(6.8, 2.9), squeeze=False)
for place, (ax, answer, choice) in enumerate(zip(axes[0], answers, analysis.choices)):
    draw(ax, recolour(answer, answers[0]), size=np.clip(4000 / len(view), 4, 30))
    method = choice.method.split(" (")[0]
    ax.set_title(f"{'Other' if place else 'Chosen'}: k = {choice.k}\n{method}", size=10)
    ax.set_ylabel("" if place else axis_names[1])
plt.show()

# %% [markdown]
# `labels` is a Series on the table's own index, so a label can't be attached to the wrong row.
# A row that was left out has -1.
# If the chosen $k$ is near the largest that was tried, the result says so, because the true number may be larger.
#
# ## A result should survive the loss of half the rows
#
# Your rows are only some of those that you might have had.
# If another sample would give other clusters, the clusters describe only this file, and not the population that it came from.
# `stability` tests that by refitting on random halves of the rows (*subsampling*).
# A fair test repeats the choice of method too, so we put that step in a small estimator.
# For contrast, we also test k-means with many clusters.

# %% vary={"MANY = 8": ["MANY = 2", "MANY = 30"], "REFITS = 10": ["REFITS = 1", "REFITS = 12"]}
from sklearn.base import BaseEstimator

from clusterbook.analysis.choosing import shortlist
from clusterbook.evaluation import stability


class BestWithK(BaseEstimator):
    """Whichever method has the highest support with k clusters."""

    def __init__(self, k):
        self.k = k

    def fit_predict(self, X):
        points = np.asarray(X)
        possible = min(self.k, len(np.unique(points, axis=0)))
        return shortlist(points, possible)[0].labeller.predict(points)


MANY = 8
REFITS = 10  # use 50 or more for a result that you will publish

k, many = analysis.choices[0].k, min(MANY, len(sample) // 3)
halves = {"fraction": 0.5, "n_resamples": REFITS, "random_state": 0}
steady = stability(sample, BestWithK(k), **halves)
finest = stability(sample, KMeans(many, n_init=10), **halves)
say(f"With k = {k}: {steady}", f"k-means with k = {many}: {finest}")

# %% tags=["drawing"]
# Draws the figure.
steps = StepThrough(
    "Two clusterings refitted on random halves of the rows, with a ring round each "
    "row that changes cluster. In the penguin example the few clusters on the left "
    "hardly change, while the borders of the eight on the right move.",
    figsize=(6.8, 3.2),
    ncols=2,
)
titles = [f"Best method, k = {k}", f"k-means, k = {many}"]
dot = np.clip(6000 / len(view), 5, 36)
axes = steps.add("Both are fitted to all the sampled rows.")
for ax, test, title in zip(axes, [steady, finest], titles):
    draw(ax, test.labels, size=dot)
    ax.set_title(title)
for number in range(min(REFITS, 4)):
    refits = []
    for test in [steady, finest]:
        kept = test.runs[number] != -2
        before = test.labels.to_numpy()[kept]
        after = recolour(test.runs[number][kept], before)
        refits.append((kept, after, after != before))
    left, right = (f"{moved.sum():,} of {len(moved):,}" for _, _, moved in refits)
    axes = steps.add(
        f"Refit {number + 1}. Rows that changed cluster are circled: {left} on the "
        f"left, and {right} on the right."
    )
    for ax, (kept, after, moved), title in zip(axes, refits, titles):
        draw(ax, after, kept, size=dot)
        ax.scatter(*view[kept][moved].T, 2.5 * dot, "none", edgecolors=INK, lw=0.7)
        ax.set_title(title)
steps

# %% [markdown]
# An ARI of 1 means that the refits give the same groups.
# The *overlap* is the Jaccard index of [chapter 23](23-are-the-clusters-real.ipynb), and looks at one cluster at a time: the number of rows that it shares with its best match, divided by the number of rows in either.
# The ARI can be good even when one cluster is unstable, so read the weakest overlap.
# Christian Hennig's advice is that a stable cluster has a mean overlap of 0.75 or more, and that one below 0.6 should not be trusted.
# Those numbers are for bootstrap samples (drawn with replacement), and they apply roughly to halves too.
# Refits on 80% of the rows share many more rows with the whole table, and pass too easily.
#
# But stable is not the same as real.
# k-means cuts one long cloud in the same place every time, which is why we asked for evidence separately.
#
# :::{admonition} The penguin example
# :class: note
#
# One candidate has two clusters, which are the two clouds, and another has three.
# The chosen clusters come back in the refits, with a weakest overlap above 0.85.
# With eight clusters, the weakest overlap is below 0.75.
# :::

# %% tags=["claims"]
from sklearn.metrics import adjusted_rand_score

from clusterbook.analysis.choosing.merit import USUAL_K
from clusterbook.analysis.choosing.sampling import SAMPLE_ROWS
from clusterbook.analysis.choosing.shortlisting import SETTLED_SUPPORT

assert (USUAL_K, SAMPLE_ROWS, SETTLED_SUPPORT) == (20, 2000, 0.8)
assert np.allclose(
    board.eval("detail * rise + cohesion + 1.2 * agreement"), board["merit"]
)
assert board["k"].iloc[0] in (2, 3)
assert board["k"].iloc[0] == k and analysis.evidence.reason == evidence.reason
by_k = {
    candidate.max() + 1: candidate[X.index] for candidate in analysis.candidates[::-1]
}
assert {2, 3} <= set(by_k) and (labels == -1).sum() == 2
assert finest.clusters["jaccard"].min() < 0.75
assert steady.clusters["jaccard"].min() > 0.85
long_cloud = np.random.default_rng(0).normal(size=(300, 2)) * [4, 1]
assert stability(long_cloud, KMeans(2, n_init=3), **halves).ari > 0.75
round_cloud = np.random.default_rng(0).normal(size=(300, 2))
half, most = (
    stability(round_cloud, KMeans(3, n_init=3), fraction=fraction, random_state=0)
    for fraction in (0.5, 0.8)
)
assert half.clusters["jaccard"].min() < most.clusters["jaccard"].min()

# %% [markdown]
# ## Describe the groups in the table's own units
#
# Nobody can act on "a prepared value of 1.2".
# A description, or *cluster profile*, goes back to grams, years and euros.

# %%
analysis.description.table

# %% [markdown]
# A number is shown by its mean, or by its median if it has a long tail, since a few large values would pull the mean away from every ordinary row.
# A category or a rating is shown by the share of the group that gave certain answers.
#
# The lines with no star describe the groups, and prove nothing: clusters always differ in the columns that made them.
# A star marks a column that the clustering never saw.
# Those lines are more interesting, because they show what else the groups are related to.
#
# People also remember a short rule better than a table.
# A rule is only a summary, so it comes with two scores.
# Its *recall* is the share of the group that fits the rule.
# Its *precision* starts from all the rows that fit the rule, and is the share of them that really are in the group.

# %%
for group in analysis.description.groups:
    rule = group.rule
    scores = f"recall {rule.recall:.0%}, precision {rule.precision:.0%}"
    say(f"{group.label}: {str(rule) or 'any row'} ({scores})")

# %% [markdown]
# Now try to name each group in a few words.
# If you can't, it will be hard for anyone to use.
#
# :::{admonition} The penguin example
# :class: note
#
# One cluster holds about 123 heavy birds with long flippers and shallow bills.
# They are the Gentoos, though the method never saw `species`.
# The candidate with two clusters leaves the Adelies and Chinstraps together, and the best one with three separates most of them.
#
# Neither is wrong.
# The widest gap in these measurements is between the Gentoos and the rest, and there is a narrower one inside the rest.
# Groups often lie inside groups, which is why you get more than one candidate.
# :::
#
# When one split is much stronger than the others, you can also look inside a part, with `explore(table[labels == 0], COLUMNS, exclude=EXCLUDE)`.
# That prepares and tests those rows from the beginning, so smaller differences can be found.

# %% tags=["claims"]
species = table["species"][X.index]
gentoo = labels[X.index] == labels[X.index][species == "Gentoo"].mode()[0]
assert (gentoo != (species == "Gentoo")).sum() <= 2 and (
    species == "Gentoo"
).sum() == 123
gaps = X[gentoo].mean() - X[~gentoo].mean()
assert (
    gaps["flipper_length_mm"] > 1
    and gaps["body_mass_g"] > 1 > -1 > gaps["bill_depth_mm"]
)
assert adjusted_rand_score(species == "Gentoo", by_k[2]) > 0.95
assert adjusted_rand_score(species, by_k[3]) > 0.8
assert "species (is Gentoo) *" in analysis.description.table.index
assert explore(table[labels == 0], COLUMNS, exclude=EXCLUDE).labels.nunique() > 1

# %% [markdown]
# ## Hand back every row, with an account of what you did
#
# The next cell saves three files, the same three that `clusterbook explore` writes.
#
# - `report.html` is for the person who asked. It has the conclusion, the groups, the other candidates and every choice that was made. Open it in a browser.
# - `labelled.xlsx` is your file, with each row and cell as it was, and the label in a new column. A row that was left out has no label.
# - `analysis.json` keeps the preparation and the clustering, for new rows.
#
# The copy is a workbook because CSV has no way to say that a cell is text.
# A spreadsheet that opens a CSV file may turn the code `007` into 7, and treat a comment that starts with `=` as a formula.

# %%
from clusterbook.analysis import load
from clusterbook.datasets import write_labelled

with TemporaryDirectory() as scratch:  # the example's files are thrown away
    results = Path(scratch if EXAMPLE else "clusterbook-results")
    folder = analysis.save(results / f"{datetime.now():%Y-%m-%d-%H%M%S}")
    write_labelled(source, labels[labels >= 0], folder / "labelled.xlsx")
    saved = sorted(file.name for file in folder.iterdir())
    model = load(folder)

say(*analysis.notes)
print("The example is not kept." if EXAMPLE else f"Saved in {folder.resolve()}")

# %% [markdown]
# On Binder, download the files before you leave.
# All three hold values from your table, so share them only with people who may see the table.
#
# What you may claim depends on the evidence and on the stability.
#
# | Evidence | Stable | You can say |
# |:--|:--|:--|
# | Separated | Yes | "The data have groups, and this division is repeatable." The test supports one gap, not every border |
# | Overlapping | Yes | "There are signs of groups, and some rows lie between them." |
# | Either of those | No | "There is structure, but I haven't found it." Try another candidate, or fewer clusters |
# | None | Yes | "I cut the data into convenient segments." Don't call them natural types |
# | None | No | "I found no groups in these columns." That can prevent an expensive mistake |
#
# If the test could not be made, for example because there were too few rows, say that.
# And if you go back and try other columns, count your tries and report them.
# If you try often enough, one try will pass any test by luck.
#
# ## New rows need the old preparation
#
# Next month there will be new rows.
# You might want to run the same preparation on them from the beginning, but that would measure new ranges and new centres.
# If the new rows are mostly of one kind, they would be stretched to fill the whole space.
# Here we pretend that the rows of one group have just arrived, and try both ways.

# %%
last_group = analysis.description.groups[-1].label
arrivals = table[labels == last_group]
ours = X.loc[arrivals.index]
rescaled = (ours - ours.mean()) / ours.std().where(ours.std() > 0, 1)

wrong = model.labeller.predict(rescaled.to_numpy())
right = model.predict(arrivals)
print(f"Scaled again:         {np.mean(wrong == last_group):.0%} keep their label")
print(f"With the saved model: {np.mean(right == last_group):.0%} keep their label")

# %% [markdown]
# The saved model applies the first table's logs, ranges and weights, so one row alone gets the label that it had among all the others.
# It takes $O(n)$ time for $n$ new rows. The rows outside the sample were labelled in the same way.
#
# But it will give a label to almost anything, even a row that is like no group.
# So `assign` also *flags* (marks) a row that is far from those seen before, or has a value that the model has never seen.
# To see that, we put an impossible value into one cell of a copy of a good row.

# %%
new_rows = arrivals.iloc[[0, 0]].astype(object).set_axis(["as it was", "spoiled"])
first = prepared.columns[0]
new_rows.loc["spoiled", first] = 10**9
model.assign(new_rows)

# %% [markdown]
# In a terminal, this does the same for a whole file:
#
# ```sh
# clusterbook assign groups next-month.xlsx --out labelled.xlsx
# ```
#
# A few flags are normal.
# Many flags mean that the population has changed (this is called *drift*), and that it is time to explore again.
# [Chapter 32](32-clusters-in-use.ipynb) measures drift, and keeps the groups' names through a new fit.

# %% tags=["claims"]
assert (
    saved == ["analysis.json", "labelled.xlsx", "report.html"] and not folder.exists()
)
assert np.mean(wrong == last_group) < 0.7 and (right == last_group).all()
assert model.predict(table).equals(labels)
assert model.assign(new_rows)["unusual"].tolist() == [False, True]
assert model.assign(table.loc[X.index])["unusual"].mean() < 0.02

# %% [markdown]
# ## What to take away
#
# - Know what one row is, and audit the columns before you measure any distance.
# - Choosing and preparing columns often matters more than choosing a method. Write down every row and column that you leave out.
# - Evidence, a score and stability answer three different questions. Report all three.
# - Describe groups in the original units, and join labels to rows by index, never by position.
# - Keep the preparation with the clustering, and use both on new rows.
#
# ### Check yourself
#
# :::{admonition} A colleague fills the missing third of the incomes with the median. A thin, dense cluster appears at exactly that income. What have they found?
# :class: dropdown
#
# Only the values that they filled in.
# A third of the rows now share one value, which no real group would.
# They should run again without that column, or on the complete rows, and ask why those incomes are missing.
# :::
#
# :::{admonition} You add a column that says whether each customer's number is odd or even, and binary code it with a large weight. The silhouette rises. Are the clusters better?
# :class: dropdown
#
# No.
# The new column puts an empty gap between two halves of the table, and the silhouette rewards any gap.
# The halves are alike in everything else.
# That is why `prepare_table` leaves out a category that is related to no other column.
# :::
#
# :::{admonition} The refits agree at an ARI of 0.97, but there is no evidence of clusters. Can both be right?
# :class: dropdown
#
# Yes. A long or skewed cloud has one best place to cut, and every refit finds it.
# The cut is repeatable, but the rows on either side of it are neighbours.
# :::
#
# **Now practise.** [The exercise](../exercises/26-your-own-data.ipynb) asks you to repair analyses that run with no error, but are wrong.
# That completes the core path, so you are ready for [the capstone project](../reference/capstone.md). The [cheat sheet](../reference/cheat-sheet.md) is a short summary to help you.
# Part VII goes on to other kinds of data, beginning with [text](27-text.ipynb), and [chapter 32](32-clusters-in-use.ipynb) to keeping a result in use.
#
# ### Sources
#
# - C. Hennig (2007). Cluster-wise assessment of cluster stability. *Computational Statistics & Data Analysis* 52(1), 258–271. Judging each cluster by its overlap with refits. The values 0.75 and 0.6 are from the manual of `clusterboot`, in his R package fpc.
# - G. W. Milligan and M. C. Cooper (1988). A study of standardization of variables in cluster analysis. *Journal of Classification* 5(2), 181–204. Compares ways of scaling, division by the range among them.
# - The penguins were measured by Kristen Gorman and the Palmer Station Long Term Ecological Research programme.
