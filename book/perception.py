# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What is categorical perception?
#
# In the classic experiment {cite:p}`liberman1957`, a machine makes a row of syllables that goes
# from "ba" to "da" in equal physical steps. Such a row is a {term}`continuum`. Listeners then do
# two things with it:
#
# - **Identification.** They hear one syllable, and say which it was.
# - **Discrimination.** They hear two neighbours on the continuum, and must tell them apart.
#
# Identification switches abruptly at one place, the *boundary*. And discrimination is best at that
# same place, although every step is the same size. The two together are
# {term}`categorical perception`. As section 2.1 of {cite:t}`bonnasse2022` recounts, they have since
# been found for colours, musical intervals and faces, and in monkeys for morphs of cats and dogs.
#
# This page builds two imaginary listeners to show which half of that is the surprise. It runs in a
# few seconds.

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - describe the identification and discrimination tests;
# - say why only one of the two is evidence of categorical perception.
#
# **Time:** about 15 minutes to read and run, and 30 for the exercises.

# %% tags=["parameters"]
seed = 0
n_neurons = 24
presentations = 2000

# %% [markdown]
# ## Two listeners
#
# A stimulus is one number, $x$. The first category is spoken near $x = -0.5$ and the second near
# $+0.5$, with some overlap. Each listener hears through noisy neurons, each of which fires most for
# its own preferred stimulus. They have as many neurons as each other, but one spreads them evenly
# and the other crowds them towards the middle, where it makes each one more selective.

# %%
import matplotlib.pyplot as plt
import numpy as np

from cplib import plots, theory
from cplib.publish import page

page.start()

places = np.linspace(-1, 1, n_neurons)
listeners = {
    "even": theory.Population.tiling(2 * places),
    "crowded": theory.Population.tiling(places + places**3),
}

# %% tags=["hide-input"]
grid = np.linspace(-2, 2, 400)
fig, axes = plt.subplots(1, 2, figsize=(7.4, 2.2), sharey=True)
for ax, (name, listener) in zip(axes, listeners.items(), strict=True):
    ax.plot(grid, listener.means(grid), color=plots.GREY, linewidth=0.7)
    ax.set(title=name, xlabel="stimulus $x$")
axes[0].set(ylabel="mean spike count")
page.figure(
    fig,
    "The *tuning curves* of the two listeners' neurons. On each presentation a neuron fires a "
    "Poisson number of spikes with this mean.",
    alt="Two rows of bell-shaped curves, one evenly spaced and one dense in the middle.",
)

# %% [markdown]
# ## Try it
#
# Play each of 25 stimuli many times. Each time, the listener has only the spikes to go on, and
# takes the stimulus that makes them most likely as what it *heard*.
#
# It names the category by the side of zero that it heard. To score discrimination we use $d'$
# ("d prime"): the gap between what two neighbours sound like, in units of how much each varies
# from one presentation to the next {cite:p}`green1966`. A $d'$ of 0 is chance, and 1 is just
# noticeable.

# %%
continuum = np.linspace(-1.2, 1.2, 25)
played = np.repeat(continuum, presentations)

identification, discrimination = {}, {}
for name, listener in listeners.items():
    spikes = listener.respond(played, seed=seed)
    heard = theory.estimate(listener, spikes, grid).reshape(25, presentations)
    identification[name] = (heard > 0).mean(axis=1)
    spread = np.sqrt((heard[1:].var(axis=1) + heard[:-1].var(axis=1)) / 2)
    discrimination[name] = np.diff(heard.mean(axis=1)) / spread

# %% [markdown]
# Before you look: which of the two curves will tell the listeners apart?

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(7.4, 4), sharex=True, sharey="row")
middles = (continuum[1:] + continuum[:-1]) / 2
for (top, bottom), name in zip(axes.T, listeners, strict=True):
    share = identification[name]
    labels = {"x": continuum, "p_left": 1 - share, "p_right": share}
    plots.identification(labels, "x", names=("ba", "da"), ax=top)
    top.set(title=name, ylabel="identification")
    bottom.plot(middles, discrimination[name], "o-", color=plots.GREY)
    bottom.set(xlabel="stimulus $x$")
axes[0, 0].legend(loc="center left")
axes[1, 0].set(
    ylabel="discrimination $d'$",
    ylim=(0, 1.1 * max(map(max, discrimination.values()))),
)
page.figure(
    fig,
    "Top: how often each label is given. Bottom: how well neighbouring stimuli are told apart.",
    alt="Both listeners switch label abruptly at zero. Discrimination is flat for the even "
    "listener and peaks at the boundary for the crowded one.",
)

# %% [markdown]
# Both listeners switch labels abruptly. That takes nothing but a threshold, so a steep
# identification curve is *not* evidence of categorical perception. Only the crowded listener has a
# peak in discrimination. For it, stimuli near the boundary are pulled apart (*separation*), and
# those far from it are pushed together (*compression*).
#
# Two questions follow, and the rest of the book is about them.
#
# 1. *Why* would a brain crowd its neurons like that? We placed these ones by hand. The
#    [next chapter](coding.ipynb) shows that it is the best thing to do.
# 2. Does it *happen*, in a system that is only ever told to get the labels right? That is what the
#    experiments on networks ask, starting with [a boundary on a line](toy_1d.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: predict
#
# What happens to each of the two curves with four times as many neurons? Each tuning curve narrows
# to fit its new neighbours. Check by changing `n_neurons`.

# %% tags=["solution"]
many = np.linspace(-1, 1, 4 * n_neurons)
finer = theory.Population.tiling(many + many**3)
gain = np.sqrt(finer.fisher([0, 1]) / listeners["crowded"].fisher([0, 1]))
print("d' is multiplied, at x = 0 and at x = 1, by", gain.round(1))

# %% [markdown] tags=["solution"]
# Identification gets steeper, though these steps are too coarse to show it, and $d'$ grows by about
# the same factor everywhere. The peak is no more marked than before: categorical perception is
# about the *shape* of the curve, not its height.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: change
#
# Crowd the neurons around $x = 0.6$, and leave the label's threshold at zero. Where is
# discrimination best? Would an experimenter call that categorical perception?

# %% tags=["solution"]
moved = theory.Population.tiling(places + places**3 + 0.6)
best = continuum[moved.fisher(continuum).argmax()]
print(f"Discrimination is best near x = {best:.1f}")

# %% [markdown] tags=["solution"]
# The peak follows the neurons, while the label still switches at zero. That is uneven sensitivity
# and no more. The definition needs the two to coincide.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: extend
#
# Write `boundary_width(x, share)`: the distance along the continuum between the places where a
# rising identification curve reaches 0.25 and 0.75, with straight lines between stimuli. Does it
# tell the two listeners apart?

# %% tags=["exercise"]
from cplib import exercises


def boundary_width(x, share):
    return None  # your code here


exercises.check(boundary_width)


# %% tags=["solution"]
def boundary_width(x, share):
    low, high = np.interp([0.25, 0.75], share, x)
    return high - low


exercises.check(boundary_width)
for name, share in identification.items():
    print(f"{name}: {boundary_width(continuum, share):.2f}")

# %% [markdown] tags=["solution"]
# Not on this continuum: both switch within one step. Finer steps would show that the crowded
# listener is steeper, but an even listener with more neurons would be as steep. That is why
# identification alone cannot be the test.
