"""Tables in, axes out. Each function takes ``ax=``, and neither shows nor saves."""

from cplib.plots.digits import digit_cloud, digit_rows, thumbnails
from cplib.plots.lines import (
    continuum,
    curves,
    identification,
    layer_profile,
    other_indices,
    published,
)
from cplib.plots.loops import loop_anchors, loop_distances, loop_posteriors
from cplib.plots.plane import virtual_input_plane
from cplib.plots.style import BLUE, GREEN, GREY, ORANGE, RED, STYLE, by_depth
from cplib.plots.tasks import (
    GENERATOR_STYLES,
    by_generator,
    estimates,
    group_means,
    network_diagram,
    slot_map,
)

__all__ = [
    "BLUE",
    "GENERATOR_STYLES",
    "GREEN",
    "GREY",
    "ORANGE",
    "RED",
    "STYLE",
    "by_depth",
    "by_generator",
    "continuum",
    "curves",
    "digit_cloud",
    "digit_rows",
    "estimates",
    "group_means",
    "identification",
    "layer_profile",
    "loop_anchors",
    "loop_distances",
    "loop_posteriors",
    "network_diagram",
    "other_indices",
    "published",
    "slot_map",
    "thumbnails",
    "virtual_input_plane",
]
