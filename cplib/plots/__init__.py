"""Tables in, axes out. Each function takes ``ax=``, and neither shows nor saves."""

from cplib.plots.digits import digit_cloud, digit_rows, thumbnails
from cplib.plots.lines import curves, identification, layer_profile, published
from cplib.plots.plane import virtual_input_plane
from cplib.plots.style import BLUE, GREEN, GREY, ORANGE, RED, STYLE, by_depth

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "RED",
    "STYLE",
    "by_depth",
    "curves",
    "digit_cloud",
    "digit_rows",
    "identification",
    "layer_profile",
    "published",
    "thumbnails",
    "virtual_input_plane",
]
