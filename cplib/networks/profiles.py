"""Measures taken layer by layer."""

from collections.abc import Iterator, Sequence
from typing import Any

import keras
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cplib.measures import categoricality
from cplib.measures.inputs import Labels, category_codes
from cplib.networks.inspection import as_input
from cplib.networks.readout import activations

_BYTES_AT_ONCE = 2**29


def each_layer(
    model: keras.Model, x: ArrayLike, layers: str | Sequence[str] | None = None
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield each layer's name and activity, holding about 500 MB or one layer at a time."""
    inputs = as_input(model, x)
    groups: list[list[str]] = [[]]
    held = 0
    for name, one in activations(model, inputs[:1], layers).items():
        size = one.nbytes * len(inputs)
        if groups[-1] and held + size > _BYTES_AT_ONCE:
            groups.append([])
            held = 0
        groups[-1].append(name)
        held += size
    for group in groups:
        activity = activations(model, inputs, group)
        for name in group:
            yield name, activity.pop(name)


def layer_categoricality(
    model: keras.Model,
    x: ArrayLike,
    labels: Labels,
    *,
    layers: str | Sequence[str] | None = None,
    n_pairs: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Return the categoricality of a Keras model's layers, with noise off.

    Parameters
    ----------
    model
        A Sequential or Functional model with one input.
    x, labels
        The items, ready for the model, and their categories. Use items it was not trained on.
    layers
        Layer names. By default, every layer but the input, reshaping, noise and last layers.
    n_pairs, seed
        As in :func:`cplib.categoricality`. Every layer gets the same pairs.

    Returns
    -------
    pandas.DataFrame
        One row a layer: ``layer``, ``categoricality``, and its 95% interval ``low`` and ``high``.
    """
    inputs = as_input(model, x)
    codes = category_codes(labels, len(inputs))
    rows = []
    for name, activity in each_layer(model, inputs, layers):
        found = categoricality(activity.reshape(len(codes), -1), codes, n_pairs=n_pairs, seed=seed)
        rows.append((name, found.value, found.low, found.high))
    return pd.DataFrame(rows, columns=["layer", "categoricality", "low", "high"])
