"""Microfeature tasks, and the results of simulating them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from cplib.measures import Estimate, mean_interval
from cplib.plots.style import BLUE, GREEN, GREY, RED
from cplib.stimuli.microfeatures import Layout

_FILLER = "#ececec"
GENERATOR_STYLES: dict[str, dict[str, Any]] = {
    "released": {"color": GREY, "marker": "o", "label": "as released"},
    "described": {"color": GREEN, "marker": "s", "label": "as described"},
}


def slot_map(layout: Layout, k: int, *, n_each: int = 8, ax: Axes | None = None) -> Axes:
    """Draw each category's last stimuli as rows of slots.

    A category's own microfeatures are coloured and numbered from 1, and fillers are grey.
    """
    ax = ax or plt.gca()
    rows = np.concatenate([layout.features[layout.labels == label][-n_each:] for label in (0, 1)])
    colours = ListedColormap([BLUE, RED, _FILLER])
    ax.pcolormesh(np.minimum(rows // k, 2), cmap=colours, vmin=0, vmax=2, ec="white", lw=0.4)
    for row, slot in np.argwhere(rows < 2 * k):
        number = str(rows[row, slot] % k + 1)
        ax.text(slot + 0.5, row + 0.56, number, color="white", size=5.5, ha="center", va="center")
    ax.axhline(len(rows) / 2, color=GREY, linewidth=0.8)
    ax.set(aspect="equal", ylim=(len(rows), 0), xticks=[], xlabel="slot", frame_on=False)
    ax.set_yticks([len(rows) / 4, 3 * len(rows) / 4], ["A", "B"])
    ax.tick_params(length=0)
    return ax


def group_means(
    rows: pd.DataFrame, x: str, y: str, by: str, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw the means of ``x`` and ``y`` for each level of ``by``, with their least-squares line.

    Bars are 95% t intervals of the mean of ``y``. Groups of under four rows get none.
    """
    ax = ax or plt.gca()
    groups = rows.groupby(by)
    across = groups[x].mean().to_numpy()
    found = [mean_interval(v) if len(v) >= 4 else Estimate(v.mean()) for _, v in groups[y]]
    means = np.array([estimate.value for estimate in found])
    style = {"color": GREY, "marker": "o", "markersize": 4, **style}
    ax.errorbar(across, means, _bars(found), linestyle="", elinewidth=1, **style)
    if len(set(across)) > 1:
        ends = np.array([across.min(), across.max()])
        line = np.polynomial.Polynomial.fit(across, means, 1)
        ax.plot(ends, line(ends), color=style["color"], linewidth=0.8, zorder=1)
    return ax


def estimates(
    names: Sequence[str],
    found: Sequence[Estimate],
    *,
    shift: float = 0,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw estimates with their intervals, one a row. ``shift`` makes room for a second set."""
    ax = ax or plt.gca()
    places, values = np.arange(len(names)), [estimate.value for estimate in found]
    style = {"color": GREY, "marker": "o", **style}
    ax.errorbar(values, places + shift, xerr=_bars(found), linestyle="", **style)
    ax.axvline(0, color="0.6", linewidth=0.8, zorder=0)
    ax.set_yticks(places, names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    return ax


def by_generator(
    tasks: pd.DataFrame,
    measure: Callable[[pd.DataFrame], Mapping[str, Estimate]],
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw the named estimates that ``measure`` makes from each generator's tasks, in pairs."""
    ax = ax or plt.gca()
    for shift, (variant, style) in zip((-0.13, 0.13), GENERATOR_STYLES.items(), strict=True):
        if found := measure(tasks[tasks.variant == variant]):
            estimates(list(found), list(found.values()), shift=shift, ax=ax, **style)
            ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return ax


def _bars(found: Sequence[Estimate]) -> Any:
    """Return how far each interval reaches below and above its value; 0 where there is none."""
    ends = np.array([[e.value if end is None else end for end in (e.low, e.high)] for e in found])
    return np.abs(ends.T - [estimate.value for estimate in found])


def network_diagram(
    layers: Sequence[tuple[str, int]], arrows: Sequence[str], *, ax: Axes | None = None
) -> Axes:
    """Draw fully connected layers, given as ``(name, circles)``, with a label on each stage."""
    ax = ax or plt.gca()
    heights = [np.arange(circles) - (circles - 1) / 2 for _, circles in layers]
    top = max(map(max, heights))
    for place, ((name, _), units) in enumerate(zip(layers, heights, strict=True)):
        ax.plot(0 * units + place, units, "o", color=GREY, markerfacecolor="white", markersize=9)
        ax.text(place, -top - 0.8, name, ha="center", va="top", size=9)
    for place, label in enumerate(arrows):
        ends = np.reshape(np.meshgrid(heights[place], heights[place + 1]), (2, -1))
        ax.plot([place, place + 1], ends, color="0.75", linewidth=0.5, zorder=0)
        ax.text(place + 0.5, top + 0.4, label, ha="center", va="bottom")
    ax.set(xlim=(-0.5, len(layers) - 0.5), ylim=(-top - 2.4, top + 1.4))
    ax.set_axis_off()
    return ax
