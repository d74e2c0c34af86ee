"""Measures of categorical perception, and the experiments behind the book."""

from typing import TYPE_CHECKING, Any

from cplib.measures import (
    categoricality,
    clustering_index,
    global_cp,
    neural_distance,
    shuffled_categoricality,
)
from cplib.stimuli import microfeature_task

if TYPE_CHECKING:
    from cplib.networks import layer_categoricality

__version__ = "0.1.0"
__all__ = [
    "categoricality",
    "clustering_index",
    "global_cp",
    "layer_categoricality",
    "microfeature_task",
    "neural_distance",
    "shuffled_categoricality",
]


def __getattr__(name: str) -> Any:
    """Import Keras only when a function that needs it is asked for."""
    if name == "layer_categoricality":
        from cplib.networks import layer_categoricality

        return layer_categoricality
    raise AttributeError(f"module 'cplib' has no attribute {name!r}")
