# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From theory to measurement
#
# The theory so far needs things that a deep network does not offer: a stimulus with one or two
# dimensions, and a formula for the noise. Sections 2.4 and 2.5 of {cite:t}`bonnasse2022` build the
# bridge. They treat {term}`dropout` as the network's neural noise, and swap {term}`Fisher
# information` for measures that are easy to take.
#
# Here we try those measures on a code whose Fisher information we know, to see what each one
# tracks. The page runs in about 15 seconds.

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - compute virtual inputs, neural distance and categoricality;
# - say what each one tracks, and what it misses.
#
# **Time:** about 30 minutes to read and run, and 30 for the exercises.

# %% tags=["parameters"]
seed = 0
rate = 0.1  # of Gaussian dropout

# %% [markdown]
# ## Noise as virtual inputs
#
# Spikes vary more when there are more of them, and dropout is like that too: it *multiplies* each
# activity by something random. So give a population the noise of {term}`Gaussian dropout`.
# We take two that are both [most sensitive at the boundary](perception.ipynb): one has *narrower*
# tuning curves there, and the other just has *more* of them.
#
# For each noisy response $\mathbf{r}$, ask which stimulus would have come nearest to it with no
# noise (Eq. 6, where $\mathbf{f}(x)$ is the response with no noise). Showing one stimulus many
# times to the noisy code is then like showing these {term}`virtual inputs` to a noiseless one
# {cite:p}`bouthillier2015`.
#
# $$
# \hat{x} = \arg\min_{x'} \lVert \mathbf{r} - \mathbf{f}(x') \rVert^2
# $$

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import cdist

import cplib
from cplib import plots, theory
from cplib.publish import page

page.start()

places, noise = np.linspace(-1, 1, 24), theory.gaussian_dropout(rate)
centres = places + places**3
codes = {
    "narrower": theory.Population.tiling(centres, noise=noise),
    "more": theory.Population(
        np.interp(np.linspace(-1, 1, 96), places, centres), 0.15, noise=noise
    ),
}

grid, probes = np.linspace(-2, 2, 1001), np.linspace(-1.4, 1.4, 29)
precision = {}
for name, code in codes.items():
    responses = code.respond(np.repeat(probes, 500), seed=seed)
    virtual = grid[cdist(responses, code.means(grid)).argmin(axis=1)]
    precision[name] = 1 / virtual.reshape(len(probes), -1).var(axis=1)

# %% [markdown]
# ## Neural distance
#
# The first of the paper's two measures needs no noise at all. The {term}`neural distance` between
# two stimuli is one minus the cosine between their mean responses (Eq. 5):
#
# $$
# d(x, x') = 1 - \frac{\mathbf{f}(x) \cdot \mathbf{f}(x')}{\lVert \mathbf{f}(x) \rVert \, \lVert
# \mathbf{f}(x') \rVert}
# $$
#
# The paper takes it, between neighbours on a continuum, as a stand-in for $F_\text{code}$. Below
# are $F_\text{code}$, the neural distance and the *precision* (1 / variance) of the virtual inputs
# on each code, each divided by its mean.

# %%
f = codes["narrower"].means(probes)
cosine = f[0] @ f[1] / np.linalg.norm(f[0]) / np.linalg.norm(f[1])
print(f"{cplib.neural_distance(f)[0]:.5f}, and {1 - cosine:.5f} by Eq. 5")

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.4, 3.1), sharey=True)
for ax, (name, code) in zip(axes, codes.items(), strict=True):
    distance = cplib.neural_distance(code.means(probes))
    for label, where, y, colour, dashes in (
        ("$F_{code}$", probes, code.fisher(probes), plots.GREEN, "-"),
        (
            "1 / variance of virtual inputs",
            probes,
            precision[name],
            plots.ORANGE,
            "--",
        ),
        ("neural distance", probes[1:] - 0.05, distance, plots.GREY, ":"),
    ):
        ax.plot(where, y / y.mean(), dashes, color=colour, label=label)
    ax.set(title=f"{name} tuning curves", xlabel="stimulus $x$")
axes[0].set(ylabel="relative to its mean", ylim=(0, None))
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
page.figure(
    fig,
    "Three measures of sensitivity, on two codes.",
    alt="With narrower curves all three measures peak in the middle. With more curves, the neural "
    "distance stays flat while the other two peak.",
)
efficiency = precision["more"] / codes["more"].fisher(probes)
page.numbers(efficiency=round(100 * efficiency[len(probes) // 2]))

# %% [markdown]
# On the left the three agree. On the right the neural distance misses the effect: a cosine is the
# same whether each tuning curve is there once or a hundred times, but noise is not. Virtual inputs
# see both, since they are made from the noise. They are narrowest at the boundary, just where a
# wide spread would give some of them the wrong label. Their precision is only
# {glue:text}`efficiency`% of $F_\text{code}$ there, because Eq. 6 trusts a noisy unit as much as a
# quiet one.
#
# So neural distance is a proxy that can fail. [A control](toy_controls.ipynb) asks whether it does
# in the paper's networks.
#
# ## Categoricality
#
# The second measure needs no continuum either, only labelled examples. Take the neural distances of
# pairs from the same category, and of pairs from different ones. {term}`Categoricality` is how far
# apart those two distributions lie, from 0 to 1.

# %%
categories = theory.Categories(sds=0.25)
x, labels = categories.sample(1000, seed=seed)
codes["even"] = theory.Population.tiling(2 * places)
activities = {name: code.means(x) for name, code in codes.items()}
activities["the stimulus itself"] = np.stack([x, np.ones_like(x)], axis=1)
activities["the true posterior"] = categories.posterior(x)
for name, activity in activities.items():
    found = cplib.categoricality(activity, labels)
    print(f"{name}: {found.value:.2f} ({found.low:.2f} to {found.high:.2f})")

# %% [markdown]
# All of these are high, the even code and the bare stimulus included, because the two categories
# are already well apart on the line. So a high categoricality is no sign of learning by itself. It
# has to be read against a baseline, such as the pixels or the untrained network. And it is not the
# same thing as a peak in discrimination. That is about small steps at one place, while
# categoricality is about all the distances, large and small. The paper uses both.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: predict
#
# Multiply every response by 10. Which of $F_\text{code}$ and the neural distance change, under this
# page's noise and under Poisson noise?

# %% tags=["solution"]
for name, kind in {"dropout": noise, "Poisson": theory.Poisson()}.items():
    rates = codes["narrower"].means([-1e-4, 0.0, 1e-4])
    slopes = (rates[2:] - rates[:1]) / 2e-4
    one, ten = (
        theory.neural_fisher(c * rates[1:2], c * slopes, kind) for c in (1, 10)
    )
    print(f"{name}: F_code is multiplied by {(ten / one).item():.1f}")

# %% [markdown] tags=["solution"]
# A cosine ignores scale, so the neural distance never changes, and nor does categoricality.
# Dropout's noise grows in step with the response, so its $F_\text{code}$ is unchanged too. Poisson
# noise grows only as the square root, and $F_\text{code}$ rises tenfold.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: change
#
# Replace the nearest mean by `theory.estimate`, which weighs each neuron by its noise. How near
# does its precision come to $F_\text{code}$ at the boundary?

# %% tags=["solution"]
code = codes["narrower"]
heard = theory.estimate(code, code.respond(np.zeros(500), seed=seed), grid)
print(f"{1 / heard.var() / code.fisher(0)[0]:.0%} of F_code")

# %% [markdown] tags=["solution"]
# Far nearer than Eq. 6 does. The information was in the response all along, much of it in quiet
# units that least squares all but ignores.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: extend
#
# Write Eq. 5 yourself: `cosine_steps(responses)` returns the distance from each row to the next.
# Halve the step of a continuum. What happens to the distance?

# %% tags=["exercise"]
from cplib import exercises


def cosine_steps(responses):
    return None  # your code here


exercises.check(cosine_steps)


# %% tags=["solution"]
def cosine_steps(responses):
    unit = responses / np.linalg.norm(responses, axis=1, keepdims=True)
    return 1 - np.sum(unit[:-1] * unit[1:], axis=1)


exercises.check(cosine_steps)
for step in (0.02, 0.01):
    print(step, cosine_steps(codes["narrower"].means([0, step])).round(4))

# %% [markdown] tags=["solution"]
# It falls to about a quarter. Like the divergence of [Eq. 3](geometry.ipynb), it is a *squared*
# length, so only continua with equal steps can be compared.
