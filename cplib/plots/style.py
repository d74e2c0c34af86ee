"""One look for every figure, in colours that readers with colour blindness can tell apart."""

from collections.abc import Sequence
from typing import Any

import seaborn as sns

# From Okabe and Ito's palette. The first category is always blue and the second red.
BLUE, RED, GREEN, ORANGE, GREY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#333333"

STYLE: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10.5,
    "figure.constrained_layout.use": True,
    "figure.figsize": (6.4, 3.2),
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
}


def by_depth(layers: Sequence[Any]) -> dict[Any, Any]:
    """Give each layer, or each level of anything ordered, a colour: the later the darker."""
    colours = sns.cubehelix_palette(len(layers), light=0.7, dark=0.17)
    return dict(zip(layers, colours, strict=True))
