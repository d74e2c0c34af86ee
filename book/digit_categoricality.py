# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How categorical is a layer?
#
# Do a network's layers treat two different 3s as more alike than a 3 and an 8? So far we have asked
# such questions along a {term}`continuum`. But a continuum probes only one path between two
# categories, and somebody has to build it. Section 3.2.4 of {cite:t}`bonnasse2022` uses a measure
# that needs only labelled examples. Take pairs of digits from the *same* category and pairs from
# *different* ones, and ask how well the {term}`neural distance` tells the two kinds of pair apart.
# That is the layer's {term}`categoricality`.
#
# The paper makes four claims about it. After learning, it rises from each layer to the next. The
# first layer of a convolutional network gains nothing from learning. Dense layers score higher than
# convolutions. And, in its Appendix D.2, {term}`dropout` helps but is not needed.
#
# The page runs in about 20 seconds. Its parameters apply to
# [the experiment](#categoricality-experiment); `None` keeps the paper's value.

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - compute categoricality from pairs of items;
# - read a layer profile against its baselines.
#
# **Time:** about 35 minutes to read and run, and 30 for the exercises.

# %% tags=["parameters"]
scale = "reference"  # or "smoke", "quick", "paper"
seed = 0
digits = None  # "mnist"; or "fashion_mnist", or the path of your own images
widths = None  # (1024, 1024, 1024), the perceptron's hidden layers
activation = None  # "relu"
epochs = None  # 50
trials = None  # networks in each condition

# %% [markdown]
# ## The stimuli and the network
#
# The stimuli are ordinary handwritten digits, taken two at a time. We compare two networks. In a
# {term}`perceptron`, every unit sees the whole of the layer before it. In a convolutional network,
# the early layers are {term}`convolutions <Convolution>`, whose units each see only a small patch.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp

import cplib
from cplib import datasets, experiments, networks, plots
from cplib.experiments.digit_categoricality.claims import LAYERS, PUBLISHED
from cplib.experiments.digit_categoricality.trial import (
    DROPOUT,
    NO_DROPOUT,
    UNTRAINED,
)
from cplib.publish import page

page.start()

x_train, y_train, x_test, y_test = datasets.load_digits("mlxtend")
examples = [x_test[y_test == digit, :, :, 0] for digit in range(10)]
pairs = {
    "same category": [(examples[d][0], examples[d][1]) for d in (1, 3, 4, 7)],
    "different categories": [
        (examples[d][0], examples[other][0])
        for d, other in ((1, 0), (3, 8), (4, 9), (7, 2))
    ],
}
fig, axes = plt.subplots(2, 4, figsize=(5.6, 2.1))
for row, (kind, shown) in zip(axes, pairs.items(), strict=True):
    for ax, pair in zip(row, shown, strict=True):
        ax.imshow(np.hstack(pair), cmap="gray_r")
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="0.7")
    row[0].set_title(kind, loc="left")
page.figure(
    fig,
    "The two kinds of pair. In a categorical layer, the upper pairs evoke more similar activity "
    "than the lower ones.",
    alt="Four pairs of the same digit in different handwriting, above four pairs of different "
    "digits.",
)

# %% tags=["hide-input"]
diagram = plots.network_diagram(
    {
        "digit": (28, 28, 1),
        "dense 1": 1024,
        "dense 2": 1024,
        "dense 3": 1024,
        "answer": 10,
    },
    noise=[1, 2, 3],
    read=[1, 2, 3],
)
page.figure(
    diagram.figure,
    "The perceptron. Its noise grows with depth: the rates are 0.1, 0.2 and 0.4.",
    alt="A digit passes through three noisy layers of 1,024 units, each of which is measured.",
)

# %% tags=["hide-input"]
diagram = plots.network_diagram(
    {
        "digit": (28, 28, 1),
        "convolutions 1 and 2": (24, 24, 32),
        "pooling 1": (12, 12, 32),
        "convolutions 3 and 4": (8, 8, 32),
        "pooling 2": (4, 4, 32),
        "dense": 128,
        "answer": 10,
    },
    noise=[2, 4, 5],
    read=[1, 2, 3, 4, 5],
)
page.figure(
    diagram.figure,
    "The convolutional network. Its dropout is 0.2 after each pooling, and 0.5 in the dense layer.",
    alt="A digit passes twice through two convolutions and a pooling, and then a dense layer.",
)

# %% [markdown]
# ## Try it
#
# Train a small network, and compute the distance between every two of 1,000 held-out digits, in
# pixels and in its last hidden layer.

# %%
model = networks.perceptron(
    input_shape=(28, 28, 1),
    widths=[256, 256, 256],
    outputs=10,
    dropout=0.2,
    seed=seed,
)
history = networks.train(model, x_train, y_train, epochs=15, seed=seed)

spaces = {
    "pixels": x_test.reshape(1000, -1),
    **networks.activations(model, x_test, "dense_3"),
}
distances = {name: pdist(rows, "cosine") for name, rows in spaces.items()}
same = pdist(y_test[:, None]) == 0

# %% [markdown]
# Imagine guessing whether two digits are of the same category from their distance alone: you say
# "same" whenever it is below some threshold $d$. You would catch a share $F_\text{within}(d)$ of
# the pairs that really are the same. You would also be fooled by a share $F_\text{between}(d)$ of
# the pairs that are not. The larger the gap between the two shares, the better the distance tells
# the categories apart. Categoricality is that gap at the best threshold. Statisticians know it as
# the Kolmogorov-Smirnov statistic:
#
# $$
# \text{categoricality} = \max_d \, \lvert F_\text{within}(d) - F_\text{between}(d) \rvert
# $$

# %%
for name, distance in distances.items():
    by_hand = ks_2samp(distance[same], distance[~same]).statistic
    found = cplib.categoricality(spaces[name], y_test)
    print(f"{name}: {by_hand:.3f} from SciPy, {found.value:.3f} from cplib")

chance = cplib.shuffled_categoricality(x_test, y_test, n_shuffles=5)
print(f"pixels with shuffled labels: {chance.value:.3f}")

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.2, 2.7), sharex=True)
for ax, title, distance in zip(
    axes, ("pixels", "layer 3"), distances.values(), strict=True
):
    options = {"bins": np.linspace(0, 1, 51), "density": True, "alpha": 0.6}
    ax.hist(distance[same], color=plots.GREEN, label="same digit", **options)
    ax.hist(
        distance[~same], color=plots.GREY, label="different digits", **options
    )
    ax.set(title=title, xlabel="cosine distance", ylabel="density")
axes[0].legend(loc="upper left")
page.figure(
    fig,
    "Distances between pairs of digits. Categoricality is 0 if the histograms coincide, and 1 if a "
    "threshold separates them.",
    alt="In pixels the two histograms overlap widely. In layer 3 they are far apart.",
)

# %% [markdown]
# Pixels are already somewhat categorical, since two 1s do share more ink than a 1 and a 0. That,
# not zero, is the baseline for a network. One call measures every layer of any Keras model:

# %%
page.table(cplib.layer_categoricality(model, x_test, y_test).set_index("layer"))

# %% [markdown]
# (categoricality-experiment)=
# ## The experiment
#
# The paper compares a perceptron, with three layers of 1,024 units and {term}`Gaussian dropout`,
# against a small convolutional network with ordinary dropout. Each is measured before training,
# after training, and after training without any dropout.

# %%
results = experiments.run(
    "digit_categoricality",
    scale,
    seed=seed,
    digits=digits,
    widths=widths,
    activation=activation,
    epochs=epochs,
    trials=trials,
)
page.source(results)

# %% [markdown]
# Compare each solid line with its dashed one, which is the same network before training, and with
# the published diamonds.

# %% tags=["hide-input"]
pixels = results.table("pixels").categoricality.mean()
looks = {
    DROPOUT: {"color": plots.GREY},
    NO_DROPOUT: {"color": plots.ORANGE, "marker": "s"},
    UNTRAINED: {"color": "0.55", "linestyle": "--"},
}


def draw(states):
    fig, axes = plt.subplots(
        1,
        2,
        figsize=(7.6, 3.4),
        sharey=True,
        width_ratios=[3, 6],
        gridspec_kw={"wspace": 0.08},
    )
    for ax, (architecture, layers) in zip(axes, LAYERS.items(), strict=True):
        for state in states:
            rows = results.table(
                "layers", architecture=architecture, state=state
            )
            plots.layer_profile(
                rows, label=state, legend=False, ax=ax, **looks[state]
            )
            label = "published" if state == states[-1] else None
            paper = pd.Series(PUBLISHED[architecture, state], layers)
            paper = paper[paper.index.isin(rows.layer)]
            plots.published(
                paper.index,
                paper,
                color=looks[state]["color"],
                label=label,
                ax=ax,
            )
        ax.axhline(
            pixels, color=plots.GREEN, linewidth=1, label="pixels", zorder=1
        )
        ax.set(title=architecture, ylim=(0.3, 1.02))
    axes[1].legend(loc="upper left")
    return fig


page.figure(
    draw([DROPOUT, UNTRAINED]),
    "**The paper's Figs. 6a and 6b, redrawn.** Bands are 95% intervals over networks. For a lone "
    "network they are over test images instead.",
    alt="In both trained networks categoricality rises with depth to nearly 1. Untrained ones stay "
    "near the level of the pixels.",
    redraws=["6", "6a", "6b"],
)
page.numbers(pixels=pixels)

# %% [markdown]
# The green line is the categoricality of the raw pixels, {glue:text}`pixels`. Before training,
# every layer stays close to that line. Random weights mix the pixels, but images that were alike
# stay alike and images that differed stay different, so nothing is gained. After training, the
# curves climb. The perceptron does most of its work by its second layer, while the convolutional
# network leaves most of it to the end.
#
# These networks have more dropout in deeper layers. Could that, rather than depth, be what raises
# the curve?

# %% tags=["hide-input"]
page.figure(
    draw([NO_DROPOUT, DROPOUT]),
    "**The paper's Fig. D.2, redrawn:** the same networks trained with and without dropout.",
    alt="Without dropout, categoricality still rises with depth, but ends lower in the "
    "convolutional network.",
)

# %% tags=["remove-input"]
page.claims(results, "3.2.4", "D.2")

# %% [markdown]
# Categoricality rises at every layer, with dropout or without. At the layer where it is farthest
# from the published value, a perceptron is off by {glue:text}`perceptron-profile` and a
# convolutional network by {glue:text}`convnet-profile`. The rule allows 0.03, so the first match is
# {glue:text}`perceptron-profile-verdict` and the second is {glue:text}`convnet-profile-verdict`. A
# match counts only if its whole interval is under 0.03, and the convolutional network's ends
# near that limit. Another ten networks might not settle it the same way.
#
# Dropout's help is small in the perceptron ({glue:text}`perceptron-dropout-helps` on average) and
# larger in the convolutional network ({glue:text}`convnet-dropout-helps`), mostly in its last
# layers. The paper also says that dropout makes the rise slightly steeper. To test that, we fit a
# straight line to each profile and compare the slopes. In the convolutional network dropout adds
# {glue:text}`convnet-dropout-slope` a layer. In the perceptron the change is
# {glue:text}`perceptron-dropout-slope`: its last layer is close to 1 either way, which leaves no
# room for a steeper rise, here or in the paper's figure.
#
# The first convolution gains only {glue:text}`first-convolution-unchanged` from training. That is
# small, as the paper says. We count anything up to 0.03 as unchanged, so the claim is
# {glue:text}`first-convolution-unchanged-verdict`.
#
# One statement fails. The paper says that even the perceptron's first layer is above the
# convolutional layers, but its lead over the last convolution is
# {glue:text}`dense-above-convolutions`. The paper's own figure shows the same. The statement holds
# for the first three convolutions only.
#
# [A later chapter](digit_controls.ipynb) asks whether another index would agree, and follows these
# profiles through training.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: predict
#
# What is the categoricality of the same last layer if the labels are "odd" and "even"? Do not
# retrain.

# %% tags=["solution"]
for name, labels in {"digits": y_test, "odd or even": y_test % 2}.items():
    print(
        f"{name}: {cplib.categoricality(spaces['dense_3'], labels).value:.2f}"
    )

# %% [markdown] tags=["solution"]
# Low, although parity can be read from the layer almost perfectly. Only a fifth of the same-parity
# pairs are the same digit, and the rest are as far apart as any. Categoricality measures
# clustering, not what can be decoded.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: change
#
# Call `cplib.categoricality` with `n_pairs=1000`, as the paper does, and ten seeds. How large a
# difference between two layers could that procedure detect?

# %% tags=["solution"]
values = [
    cplib.categoricality(spaces["pixels"], y_test, n_pairs=1000, seed=s).value
    for s in range(10)
]
print(f"SD {np.std(values, ddof=1):.3f}")

# %% [markdown] tags=["solution"]
# A difference needs to be about three of these standard deviations, so around 0.05. That is ample
# for the rise with depth, and too coarse for the effect of dropout on the perceptron. Using all
# pairs removes this noise.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: extend
#
# Write the statistic yourself: `largest_gap(within, between)`, from two arrays of distances. Only
# the distances that occur need trying as thresholds. Compare it with SciPy's value above.

# %% tags=["exercise"]
from cplib import exercises


def largest_gap(within, between):
    return None  # your code here


exercises.check(largest_gap)


# %% tags=["solution"]
def largest_gap(within, between):
    thresholds = np.r_[within, between]
    first, second = (
        np.searchsorted(np.sort(d), thresholds, side="right") / len(d)
        for d in (within, between)
    )
    return np.abs(first - second).max()


exercises.check(largest_gap)
print(
    f"{largest_gap(distances['pixels'][same], distances['pixels'][~same]):.3f}"
)

# %% [markdown] tags=["solution"]
# Only the order of the distances enters. So any increasing function of the distance, such as the
# angle itself, gives the same categoricality.

# %% [markdown]
# ## Behind the results
#
# :::{dropdown} What differs from the paper
# - **All pairs instead of a sample.** The paper draws 1,000 pairs of each kind for each network. We
#   use all 50 million, weighted as its sampling would weight them. A sample is noisier, and reads a
#   little high, because the largest gap between two noisy curves tends to exceed the true one.
# :::

# %% tags=["remove-input"]
page.protocol(results)
page.provenance(results)

# %% [markdown]
# ## Key points
#
# - Categoricality asks how well a layer's distances tell pairs of the same category from pairs of
#   different ones. It needs labelled examples, and no continuum.
# - The baseline is not zero. Pixels are already somewhat categorical, and untrained layers stay
#   near their level.
# - After training it rises with every layer, to nearly 1 in the last, as the paper found.
# - Dropout raises it a little further, but networks trained without dropout become categorical too.
#
# ## Further reading
#
# - {cite:t}`alain2016` follow categories through a network in another way, by training a simple
#   classifier on each layer.
# - {cite:t}`papyan2020` show where the trend ends: with long training, the last layer's activity
#   for all the examples of a category collapses towards one point.
# - {cite:t}`mehrer2020` measure how much networks differ when only their seed does, which is why we
#   train several.
