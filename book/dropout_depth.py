# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How much dropout, and where?
#
# Practice gives deep layers more {term}`dropout` than shallow ones, and the input least of all.
# {cite:t}`bonnasse2022` offer a reason: a deep layer has already pulled the categories apart, so it
# takes more noise to push an item across a boundary. Their Appendix D.1 tests this on CIFAR-10
# {cite:p}`krizhevsky2009`, with a perceptron that has dropout in three places. It claims that
# deeper layers tolerate high rates better, and that the *best* rate rises with depth: 0.1, 0.4,
# 0.5.
#
# The page runs in about 20 seconds. Its parameters apply to [the experiment](#cifar-experiment),
# and `None` keeps the scale's value. Retraining needs `cplib fetch cifar10` (170 MB).

# %% tags=["parameters"]
scale = "reference"  # or "smoke", "quick", "paper"
seed = 0
epochs = None  # 1,000 in the paper
width = None  # 1,024 in the paper

# %% [markdown]
# ## Try it
#
# Put heavy dropout in one place at a time, on digits. The networks start from the same weights and
# see the same batches, so the place is all that differs.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cplib import datasets, experiments, networks, plots
from cplib.publish import page

page.start()

x, y, x_test, y_test = datasets.load_digits("mlxtend")
places = {
    "nowhere": [0, 0, 0],
    "input": [0.9, 0, 0],
    "layer 1": [0, 0.9, 0],
    "layer 2": [0, 0, 0.9],
}
models = [
    networks.dropout_perceptron(x.shape[1:], [128, 128], 10, rates=r, seed=seed)
    for r in places.values()
]
history = networks.train_together(models, x, y, epochs=12, seed=seed)
for place, model in zip(places, models, strict=True):
    print(f"{place:>8}: {networks.accuracy(model, x_test, y_test):.3f}")

# %% [markdown]
# Networks with different rates learn at different speeds, so the paper scores each by its ten best
# epochs on the test set. That choice has a price. Here is a "network" that guesses with an accuracy
# of exactly 0.59, tested on 10,000 images after each of 1,000 epochs, with fresh luck each time:

# %%
luck = np.random.default_rng(seed).binomial(10_000, 0.59, size=1000) / 10_000
print(f"Mean of its ten best epochs: {np.sort(luck)[-10:].mean():.4f}")

# %% [markdown]
# Real epochs share much of their luck, so the real bias is smaller. But it favours networks whose
# accuracy jumps about, and the published optima lead by only 0.001. So we add an unbiased score:
# one half of the test images picks the epoch, the other half scores it, and then they swap.
#
# (cifar-experiment)=
# ## The experiment
#
# The rate at one site goes from 0 to 0.7 while the other two stay at 0.2. That makes 22 distinct
# networks for each seed. Look for where each curve peaks, and for how fast it falls afterwards.

# %%
results = experiments.run(
    "cifar_dropout", scale, seed=seed, epochs=epochs, width=width
)
page.protocol(results)

# %% tags=["hide-input"]
study = experiments.cifar_dropout
scores = study.scores(results)
runs = scores.groupby(["seed", "site", "rate"], as_index=False)[
    list(study.SCORES)
].mean()
names = ["input", "layer 1", "layer 2"]
fig, axes = plt.subplots(1, 3, figsize=(7.8, 3.2), sharex=True)
for site, colour in plots.by_depth(study.SITES).items():
    paper = study.PUBLISHED[site]
    axes[0].plot(study.RATES, paper, color=colour, linewidth=1)
    plots.published(study.RATES, paper, color=colour, label=None, ax=axes[0])
    for ax, score in zip(axes[1:], study.SCORES, strict=True):
        options = {"color": colour, "marker": "o", "markersize": 4}
        rows = runs[runs.site == site]
        plots.curves(
            rows,
            "rate",
            score,
            label=names[site],
            legend=False,
            ax=ax,
            **options,
        )
axes[2].sharey(axes[1])
titles = ["published", *(f"ours: {name}" for name in study.SCORES.values())]
for ax, title in zip(axes, titles, strict=True):
    ax.set(title=title, xlabel="dropout rate", ylabel="")
axes[0].set(ylabel="test accuracy")
axes[2].legend(loc="lower left")
page.figure(
    fig,
    "**The paper's Fig. D.1, redrawn.** The published values have an axis of their own. With "
    "several seeds, bands are 95% intervals over them; with one there is no band.",
    alt="Accuracy against the dropout rate at three sites. As published it falls fastest for the "
    "input. In our small networks it falls fastest for the hidden layers.",
)
means = runs.groupby(["site", "rate"])[list(study.SCORES)].mean()
best = pd.DataFrame(
    {
        name: means[score].unstack().idxmax(axis=1).map("{:g}".format)
        for score, name in study.SCORES.items()
    }
).assign(published=study.best_rates(study.PUBLISHED).astype(str))
page.table(best.set_axis(names).rename_axis("best rate"))

# %% tags=["remove-input"]
page.claims(results)

# %% [markdown]
# The results that ship with the book do *not* look like the paper's. Their hidden layers have an
# eighth of the units and little training, and they do best with no dropout at all. It is the input,
# with its 3,072 redundant pixels, that tolerates most. So depth is not all that sets a layer's
# tolerance: width or training may matter too, and these runs cannot say which.
#
# We count so small a protocol as no fair test of the paper. For the claims on tolerance we decided
# that after seeing these runs. Taken at face value, the first would be not reproduced and the
# second reproduced.
#
# The paper's own evidence for the last step is thin. It trains the setting with 0.2 everywhere
# three times, once for each curve, and the three differ by 0.001: as much as any best rate's lead.
#
# ## What differs from the paper
#
# - **A much shorter protocol.** The published one is 240 runs of 1,000 epochs, or about a month on
#   a laptop. Dropout slows learning, so short runs favour low rates. A verdict needs the paper's
#   width and all its images, with 10 epochs for the tolerances and 100 for the best rates.
# - **A lossy copy.** The results that ship with the book come from a JPEG copy of CIFAR-10, which
#   at 32 pixels is visibly blurred.
# - **Paired networks.** Those of one seed share their starting weights and their order of images,
#   and the setting that the three curves share is trained once.
#
# ## Exercises
#
# 1. **Predict.** The input has 3,072 numbers and a hidden layer 1,024 at most. Should that make the
#    input more tolerant of dropout, or less? Is that what the figure shows?
# 2. **Change.** In "Try it", make the first layer four times as wide. Which place is most tolerant
#    now? What does that say about comparing layers of different widths?
# 3. **Extend.** Plot `results.table("curves")` for rates 0 and 0.5 in layer 2. Can you tell whether
#    the two would cross with more epochs?
#
# ## Provenance

# %% tags=["remove-input"]
page.provenance(results)
